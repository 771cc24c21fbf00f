//! From digests to words (clause 3).

use super::{Round, WordPosition};
use crate::rule::expr::Vars;
use crate::rule::{BlockEnd, Digest, Draw, DrawView, Exhausted};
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
        if let Some(cursor) = round.cursors.get_mut(draw.stream).and_then(Option::take) {
            return Ok(Self { round, draw, cursor });
        }
        let mut digest = round.digest(draw.stream, 0)?;
        round.hooks.iter_mut().for_each(|hook| hook.block(draw.stream, &mut digest));
        Ok(Self { round, draw, cursor: Cursor { digest, index: 0, at: draw.read.start, draws: 0 } })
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
        let vars = Vars { x, range, digest, named: &round.named, ..Vars::of(round.inputs) };
        super::apply(&self.draw.map, &vars, round.hooks)
    }

    fn is_endless(&self) -> bool {
        DrawView { draw: self.draw, stream: &self.round.rule.streams[self.draw.stream] }.is_endless()
    }

    fn next_block(&mut self) -> Result<(), NoResult> {
        let (cursor, stream) = (&mut self.cursor, self.draw.stream);
        (cursor.index, cursor.at) = (cursor.index + 1, self.draw.read.start);
        cursor.digest = self.round.digest(stream, cursor.index)?;
        self.round.hooks.iter_mut().for_each(|hook| hook.block(stream, &mut cursor.digest));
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
