//! From digests to words (clause 3).

use super::{Round, WordPosition};
use crate::generator::{Algorithm, Generator, Output};
use crate::rule::expr::{Arithmetic, Expr, Note, Vars};
use crate::rule::{BlockEnd, DOUBLE_BITS, Digest, Draw, DrawView, Exhausted, Stream};
use crate::value::{NoResult, Outcome, Value};

/// A draw that rejects this many words is given up as undefined.
const MAX_REJECTIONS: usize = 10_000;
const USED_UP: NoResult = NoResult::Undefined("the digest is used up");

/// How far a stream has been read.
#[derive(Clone)]
pub(super) struct Cursor {
    digest: Digest,
    /// The index of the block that `digest` holds.
    index: u64,
    /// The next bit to read.
    at: usize,
    /// How many draws the stream has served.
    draws: usize,
    generator: Option<Box<Generator>>,
}

/// One step's reading of its stream.
pub(super) struct Reader<'r, 'a, 'h> {
    pub round: &'r mut Round<'a, 'h>,
    draw: &'r Draw,
    cursor: Cursor,
}

impl<'r, 'a, 'h> Reader<'r, 'a, 'h> {
    /// Goes on where the stream stands. Its first block is made at once, as that is when a bad seed is refused.
    pub fn open(round: &'r mut Round<'a, 'h>, draw: &'r Draw) -> Result<Self, NoResult> {
        let kept = round.cursors.get_mut(draw.stream).and_then(Option::take).filter(|_| !draw.restarts);
        let served = kept.as_ref().map_or(0, |cursor| cursor.draws);
        round.hooks.iter_mut().for_each(|hook| hook.drawing(draw.id, served, &round.named));
        if let Some(cursor) = kept {
            return Ok(Self { round, draw, cursor });
        }
        let cursor = Cursor {
            digest: Digest::new(&[]),
            index: 0,
            at: 0,
            draws: 0,
            generator: round.generator(draw.stream)?,
        };
        let mut reader = Self { round, draw, cursor };
        if reader.cursor.generator.is_none() {
            reader.enter_block(0)?;
        }
        Ok(reader)
    }

    /// Leaves the stream for a later step to go on with.
    pub fn close(self) {
        let cursors = &mut self.round.cursors;
        cursors.resize(cursors.len().max(self.draw.stream + 1), None);
        cursors[self.draw.stream] = Some(self.cursor);
    }

    /// Makes the next draw, from `range` things.
    pub fn draw(&mut self, range: i64) -> Outcome {
        let (read, nth) = (&self.draw.read, self.cursor.draws);
        self.cursor.draws += 1;
        if read.skip_range_one && range == 1 {
            return self.map(0, range);
        }
        if let Some((output, bound)) = &read.output {
            return self.generate(*output, bound, range).and_then(|x| self.map(x, range));
        }
        if nth > 0 && read.per_block.is_some_and(|draws| nth % draws == 0) {
            self.next_block()?;
        }
        let Some(bits) = read.bits else { return self.bytes(range) };
        let limit = read.limit(&Vars { range, ..self.round.vars() })?;
        let mut last = None;
        for _ in 0..read.tries.unwrap_or(MAX_REJECTIONS) {
            if !self.make_room(bits)? {
                break;
            }
            let word = self.word(bits, limit)?;
            if limit.is_none_or(|limit| word < limit) {
                return self.map(word, range);
            }
            last = Some(word);
        }
        let tail = self.cursor.digest.bits().saturating_sub(self.cursor.at).min(bits);
        match (&read.exhausted, last) {
            (Exhausted::Refuse, _) => Err(NoResult::Refused("every word was rejected")),
            (Exhausted::Result(value), _) => Ok(value.clone()),
            (Exhausted::Last, Some(word)) => self.map(word, range),
            (Exhausted::Tail, _) if tail > 0 => self.word(tail, None).and_then(|word| self.map(word, range)),
            (_, None) => Err(USED_UP),
            _ => Err(NoResult::Undefined("every word was rejected")),
        }
    }

    fn map(&mut self, x: i128, range: i64) -> Outcome {
        let (round, digest) = (&mut *self.round, Some(&self.cursor.digest));
        let vars =
            Vars { x, range, digest, named: &round.named, watcher: round.watcher, ..Vars::of(round.inputs) };
        let value = super::apply(&self.draw.map, &vars, round.hooks)?;
        match &self.draw.meaning {
            Some(meaning) => meaning.apply(&Vars { x: value.whole().ok_or(Expr::NO_NUMBER)?, ..vars }),
            None => Ok(value),
        }
    }

    /// A generator's next output.
    fn generate(&mut self, output: Output, bound: &Expr, range: i64) -> Result<i128, NoResult> {
        let vars = Vars { range, ..self.round.vars() };
        let generator = self.cursor.generator.as_mut().ok_or(USED_UP)?;
        let x = match output {
            Output::Word => Some(generator.word().into()),
            Output::Double => num_traits::cast(generator.double() * 2_f64.powi(DOUBLE_BITS)),
            Output::Below => bound
                .eval(Arithmetic::Exact, &vars)
                .and_then(|it| generator.below(it.whole()?.try_into().ok()?))
                .map(i128::from),
        };
        if let (Stream::Generated(Algorithm::Lcg { multiplier, .. }, _), Some(state)) =
            (&self.round.rule.streams[self.draw.stream], x)
        {
            vars.note(Note::Product(
                state
                    .unsigned_abs()
                    .saturating_mul((*multiplier).into())
                    .checked_ilog2()
                    .map_or(0, |log| log + 1),
            ));
        }
        x.ok_or(NoResult::Undefined("the generator cannot draw below that bound"))
    }

    fn is_endless(&self) -> bool {
        DrawView { draw: self.draw, stream: &self.round.rule.streams[self.draw.stream] }.is_endless()
    }

    fn next_block(&mut self) -> Result<(), NoResult> {
        self.enter_block(self.cursor.index + 1)
    }

    fn enter_block(&mut self, index: u64) -> Result<(), NoResult> {
        let (cursor, stream) = (&mut self.cursor, self.draw.stream);
        (cursor.index, cursor.at) = (index, self.draw.read.start);
        cursor.digest = self.round.digest(stream, index)?;
        self.round.hooks.iter_mut().for_each(|hook| hook.block(stream, &mut cursor.digest));
        if let Some(slide) = &self.draw.read.slide {
            let bits =
                slide.eval(Arithmetic::Exact, &Vars { digest: Some(&cursor.digest), ..self.round.vars() });
            let bits = bits.and_then(|bits| u16::try_from(bits.whole()?).ok());
            cursor.at += usize::from(bits.ok_or(NoResult::Undefined("the start is no bit of the digest"))?);
        }
        Ok(())
    }

    /// Moves to the next block if `bits` do not fit in this one, and says whether they can be read.
    fn make_room(&mut self, bits: usize) -> Result<bool, NoResult> {
        let (read, left) = (&self.draw.read, self.cursor.digest.bits().saturating_sub(self.cursor.at));
        let is_joined = read.block_end == BlockEnd::Join;
        let is_spent = if is_joined { left == 0 } else { left < bits }
            || self.cursor.at > read.start
                && self.round.hooks.iter_mut().any(|hook| hook.drops_block(left, bits));
        if is_spent && self.is_endless() {
            self.next_block()?;
        }
        Ok(is_joined || self.cursor.at + bits <= self.cursor.digest.bits())
    }

    /// Tells the hooks what is about to be read.
    fn announce(&mut self, bits: usize, limit: Option<i128>) -> WordPosition {
        let cursor = &mut self.cursor;
        let position =
            WordPosition { step: self.draw.id, draw: cursor.draws - 1, at: cursor.at, bits, limit };
        self.round.hooks.iter_mut().for_each(|hook| hook.reading(&position, &mut cursor.digest));
        position
    }

    fn word(&mut self, bits: usize, limit: Option<i128>) -> Result<i128, NoResult> {
        let (read, position) = (&self.draw.read, self.announce(bits, limit));
        let word = if position.at + bits <= self.cursor.digest.bits() {
            self.cursor.at += read.step.unwrap_or(bits);
            self.cursor.digest.word(position.at, bits, read.endian)
        } else {
            self.joined(bits)?.word(0, bits, read.endian)
        };
        self.round.hooks.iter_mut().try_fold(word.into(), |word, hook| hook.word(&position, word))
    }

    /// The next `bits`, in whole bytes, from as many blocks as it takes.
    fn joined(&mut self, bits: usize) -> Result<Digest, NoResult> {
        let mut bytes = Vec::new();
        while bytes.len() * 8 < bits {
            match self.cursor.digest.bytes().get(self.cursor.at / 8) {
                Some(&byte) => {
                    bytes.push(byte);
                    self.cursor.at += 8;
                }
                None if self.is_endless() && self.cursor.at > 0 => self.next_block()?,
                None => return Err(USED_UP),
            }
        }
        Ok(Digest::new(&bytes))
    }

    fn bytes(&mut self, count: i64) -> Outcome {
        let bits = usize::try_from(count).ok().filter(|&count| count <= 64).map(|count| count * 8);
        let bits = bits.ok_or(NoResult::Undefined("no read has that many bytes"))?;
        if !self.make_room(bits)? {
            return Err(NoResult::Undefined("the read is wider than a block"));
        }
        self.announce(bits, None);
        Ok(Value::Text(self.joined(bits)?.to_string()))
    }
}
