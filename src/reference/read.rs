//! The read stage: from digests to words (clause 3).

use std::sync::Arc;

use super::derive::Blocks;
use super::expr::{Arithmetic, Expr, Vars};
use super::{Answer, Digest, Endian, Stop, Watch};

/// A draw that rejects this many words is given up as undefined.
const MAX_REJECTIONS: usize = 10_000;

/// How words are read.
#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    /// The width of a word, or `None` to read `range` raw bytes (clause 3.7).
    pub bits: Option<usize>,
    /// The order of a word's bytes.
    pub endian: Endian,
    /// The bit of each block at which reading starts.
    pub start: usize,
    /// The bits from the start of a word to the start of the next, if not its width.
    pub step: Option<usize>,
    /// The draws that a block serves before the next is taken, if it is not used up (clause 3.5).
    pub per_block: Option<usize>,
    /// A word is kept only if it is below this (clause 3.2).
    pub below: Option<Arc<Expr>>,
    /// The most words that a draw tries, if not all that there are (clause 3.3).
    pub tries: Option<usize>,
    /// What happens when no word is left to try (clause 3.4).
    pub exhausted: Exhausted,
    /// Whether a draw from a range of one reads nothing (clause 3.6).
    pub skip_range_one: bool,
    /// What happens at the end of a block (clause 3.5).
    pub block_end: BlockEnd,
}

/// What a draw does when every word is rejected.
#[derive(Clone, Debug, PartialEq)]
pub enum Exhausted {
    /// The publisher does not say.
    Undefined,
    /// It refuses.
    Refuse,
    /// It gives this, which is not mapped.
    Result(Answer),
    /// It takes the bits after the last whole word.
    Tail,
    /// It keeps the last word all the same.
    Last,
}

/// What a read does near the end of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockEnd {
    /// One that does not fit drops the rest and starts the next block.
    Drop,
    /// One that does not fit runs on into the next block.
    Join,
    /// As `Drop`, but also for one that fits exactly. Only a fault does this.
    DropEarly,
}

/// The place of a word.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    /// Which draw of the round reads it, from 0.
    pub draw: usize,
    /// The bit of its block at which it starts.
    pub at: usize,
    /// Its width.
    pub bits: usize,
    /// It is kept only if it is below this.
    pub limit: Option<i128>,
}

/// What a draw got.
pub(super) enum Drawn {
    /// A word to map.
    Word(i128),
    /// A finished result.
    Done(Answer),
}

impl Read {
    /// How many whole words a block of this size holds.
    pub fn words_in(&self, block_bits: usize) -> usize {
        let bits = self.bits.unwrap_or(8);
        block_bits.saturating_sub(self.start + bits) / self.step.unwrap_or(bits) + 1
    }

    /// The limit for a draw, if words can be rejected.
    pub fn limit(&self, vars: &Vars<'_>) -> Result<Option<i128>, Stop> {
        let whole = |below: &Arc<Expr>| below.eval(Arithmetic::Exact, vars)?.whole();
        self.below
            .as_ref()
            .map(|below| whole(below).ok_or(Stop::Undefined("the limit is not a whole number")))
            .transpose()
    }
}

/// The digests of one round, and how far they have been read.
pub(super) struct Stream<'a> {
    read: &'a Read,
    blocks: Blocks<'a>,
    /// The block being read. The first is made at once, as that is when a bad seed is refused.
    pub digest: Digest,
    index: u64,
    at: usize,
    draws: usize,
}

impl<'a> Stream<'a> {
    pub fn open(read: &'a Read, mut blocks: Blocks<'a>, watch: &mut impl Watch) -> Result<Self, Stop> {
        let digest = blocks.get(0, watch)?;
        Ok(Self { read, blocks, digest, index: 0, at: read.start, draws: 0 })
    }

    /// Makes the next draw.
    pub fn draw(&mut self, vars: &Vars<'_>, watch: &mut impl Watch) -> Result<Drawn, Stop> {
        let (read, draw) = (self.read, self.draws);
        self.draws += 1;
        if read.skip_range_one && vars.range == 1 {
            return Ok(Drawn::Word(0));
        }
        if draw > 0 && read.per_block.is_some_and(|draws| draw % draws == 0) {
            self.next_block(watch)?;
        }
        let Some(bits) = read.bits else { return self.bytes(draw, vars.range, watch) };
        let limit = read.limit(vars)?;
        let mut last = None;
        for _ in 0..read.tries.unwrap_or(MAX_REJECTIONS) {
            if !self.make_room(bits, watch)? {
                break;
            }
            let word = self.word(Spot { draw, at: self.at, bits, limit }, watch)?;
            if limit.is_none_or(|limit| word < limit) {
                return Ok(Drawn::Word(word));
            }
            last = Some(word);
        }
        let tail = self.digest.bits().saturating_sub(self.at).min(bits);
        match (&read.exhausted, last) {
            (Exhausted::Refuse, _) => Err(Stop::Refused("every word was rejected")),
            (Exhausted::Result(answer), _) => Ok(Drawn::Done(answer.clone())),
            (Exhausted::Last, Some(word)) => Ok(Drawn::Word(word)),
            (Exhausted::Tail, _) if tail > 0 => {
                self.word(Spot { draw, at: self.at, bits: tail, limit: None }, watch).map(Drawn::Word)
            }
            (_, None) => Err(Stop::Undefined("the digest is used up")),
            _ => Err(Stop::Undefined("every word was rejected")),
        }
    }

    fn next_block(&mut self, watch: &mut impl Watch) -> Result<(), Stop> {
        self.index += 1;
        self.digest = self.blocks.get(self.index, watch)?;
        self.at = self.read.start;
        Ok(())
    }

    /// Moves to the next block if `bits` do not fit in this one, and says whether they can be read.
    fn make_room(&mut self, bits: usize, watch: &mut impl Watch) -> Result<bool, Stop> {
        let left = self.digest.bits().saturating_sub(self.at);
        let spent = match self.read.block_end {
            BlockEnd::Drop => left < bits,
            BlockEnd::DropEarly => left <= bits && self.at > self.read.start,
            BlockEnd::Join => left == 0,
        };
        if spent && self.blocks.rule.is_endless() {
            self.next_block(watch)?;
        }
        Ok(self.at + bits <= self.digest.bits() || self.read.block_end == BlockEnd::Join)
    }

    fn word(&mut self, spot: Spot, watch: &mut impl Watch) -> Result<i128, Stop> {
        watch.reading(&spot, &mut self.digest);
        let word = if spot.at + spot.bits <= self.digest.bits() {
            self.at += self.read.step.unwrap_or(spot.bits);
            self.digest.word(spot.at, spot.bits, self.read.endian)
        } else {
            self.joined(spot.bits, watch)?.word(0, spot.bits, self.read.endian)
        };
        let word = self.blocks.rule.slips.word(word, spot.bits)?;
        watch.word(&spot, word);
        Ok(word)
    }

    /// The next `bits`, in whole bytes, from as many blocks as it takes.
    fn joined(&mut self, bits: usize, watch: &mut impl Watch) -> Result<Digest, Stop> {
        let mut bytes = Vec::new();
        while bytes.len() * 8 < bits {
            match self.digest.bytes().get(self.at / 8) {
                Some(&byte) => bytes.push(byte),
                None if self.blocks.rule.is_endless() && self.at > 0 => {
                    self.next_block(watch)?;
                    continue;
                }
                None => return Err(Stop::Undefined("the digest is used up")),
            }
            self.at += 8;
        }
        Ok(Digest::new(&bytes))
    }

    fn bytes(&mut self, draw: usize, count: i64, watch: &mut impl Watch) -> Result<Drawn, Stop> {
        let bits = usize::try_from(count).ok().filter(|&count| count <= 64).map(|count| count * 8);
        let bits = bits.ok_or(Stop::Undefined("no read has that many bytes"))?;
        if !self.make_room(bits, watch)? {
            return Err(Stop::Undefined("the read is wider than a block"));
        }
        watch.reading(&Spot { draw, at: self.at, bits, limit: None }, &mut self.digest);
        Ok(Drawn::Done(Answer::Text(self.joined(bits, watch)?.to_string())))
    }
}
