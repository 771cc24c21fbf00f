//! A draw: which words it reads (clause 3), and how several draws make a list (clause 5).
//!
//! A draw is declared and not computed, since edges are found by seeing its width, limit and steps.

use std::ops::Deref;
use std::sync::Arc;

use super::expr::{Arithmetic, Expr, Vars};
use super::{Endian, Formula, MAX_DRAWS, Stream};
use crate::generator::Output;
use crate::value::{NoResult, Value};

/// A generator's double is drawn as a word of this many bits, which holds it exactly.
pub const DOUBLE_BITS: i32 = 120;

/// A step that reads a word from a stream and maps it, once or for each item of a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    /// The position of this draw among the rule's draws.
    pub id: usize,
    /// The name of its step.
    pub name: Arc<str>,
    /// The index of its stream.
    pub stream: usize,
    /// Whether the stream is its own, and so starts anew each time that the step is run.
    pub restarts: bool,
    pub read: Read,
    /// What a word gives. Raw bytes are not mapped.
    pub map: Formula,
    /// What the whole number that `map` gives stands for, such as a label. In this formula that number is `x`.
    pub meaning: Option<Formula>,
    pub collect: Option<Collect>,
}

/// How words are read.
#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    /// The width of a word, or `None` to read `range` raw bytes (clause 3.7).
    pub bits: Option<usize>,
    pub endian: Endian,
    /// The bit of each block at which reading starts.
    pub start: usize,
    /// Further bits to skip, which depend on the block (clause 3.8).
    pub slide: Option<Arc<Expr>>,
    /// What is asked of a generator, and for [`Output::Below`], the bound (clause 2.7). Then there are no `bits`.
    pub output: Option<(Output, Arc<Expr>)>,
    /// The bits from the start of a word to the start of the next, if not its width.
    pub step: Option<usize>,
    /// The draws that a block serves before the next is taken, if it is not used up (clause 3.5).
    pub per_block: Option<usize>,
    /// A word is kept only if it is below this (clause 3.2).
    pub below: Option<Arc<Expr>>,
    /// The most words that a draw tries, if not all that there are (clause 3.3).
    pub tries: Option<usize>,
    pub exhausted: Exhausted,
    /// Whether a draw from a range of one reads nothing (clause 3.6).
    pub skip_range_one: bool,
    pub block_end: BlockEnd,
}

/// What a draw does when every word is rejected (clause 3.4).
#[derive(Clone, Debug, PartialEq)]
pub enum Exhausted {
    /// The publisher does not say.
    Undefined,
    Refuse,
    /// The draw gives this value, which is not mapped.
    Result(Value),
    /// The draw takes the bits after the last whole word.
    Tail,
    /// The draw keeps the last word all the same.
    Last,
}

/// What a read does that does not fit in the rest of its block (clause 3.5).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockEnd {
    /// The read drops the rest, and starts the next block.
    Drop,
    /// The read runs on into the next block.
    Join,
}

/// How a step's draws make a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Collect {
    pub count: Count,
    /// The items that each draw is an index into. With none, the draws themselves are listed (clause 5.1).
    pub pool: Option<Pool>,
}

/// How many results a step has.
#[derive(Clone, Debug, PartialEq)]
pub enum Count {
    Number(Arc<Expr>),
    /// One for each entry of this list, which is that draw's `range`.
    Each(Arc<Expr>),
}

/// Items that are drawn without replacement (clauses 5.3 and 5.4).
#[derive(Clone, Debug, PartialEq)]
pub struct Pool {
    pub items: Arc<Expr>,
    pub pick: Pick,
}

/// Gives an index below the range that it is called with.
pub type DrawIndex<'a> = &'a mut dyn FnMut(usize) -> Result<usize, NoResult>;

/// A way to pick from a pool.
#[derive(Clone, Copy, Debug)]
pub struct Pick {
    /// What tells it from other ways.
    pub name: &'static str,
    /// Whether every item costs a draw, however few are kept.
    pub draws_all: bool,
    /// Picks so many of these items.
    pub run: fn(Vec<usize>, usize, DrawIndex<'_>) -> Picked,
}

type Picked = Result<Vec<usize>, NoResult>;

impl PartialEq for Pick {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Pick {
    /// Each drawn item is removed, and the rest keep their order (clause 5.3).
    pub const REMOVE: Self = Self {
        name: "remove",
        draws_all: false,
        run: |mut items, count, index| (0..count).map(|_| Ok(items.remove(index(items.len())?))).collect(),
    };

    /// From the first place on, each swaps with one at or after it (clause 5.6).
    pub const FORWARD: Self = Self {
        name: "forward",
        draws_all: false,
        run: |mut items, count, index| {
            for place in 0..count {
                let other = place + index(items.len() - place)?;
                items.swap(place, other);
            }
            items.truncate(count);
            Ok(items)
        },
    };

    /// From the last place down to the second, each swaps with one at or before it (clause 5.4).
    pub const SHUFFLE: Self = Self {
        name: "shuffle",
        draws_all: true,
        run: |mut items, count, index| {
            for place in (1..items.len()).rev() {
                items.swap(place, index(place + 1)?);
            }
            items.truncate(count);
            Ok(items)
        },
    };
}

impl Read {
    /// Whether it reads runs of bytes, and no number.
    pub fn is_of_bytes(&self) -> bool {
        self.bits.is_none() && self.output.is_none()
    }

    /// How many whole words a block of this size holds.
    pub fn words_in(&self, block_bits: usize) -> usize {
        let bits = self.bits.unwrap_or(8);
        block_bits.saturating_sub(self.start + bits) / self.step.unwrap_or(bits) + 1
    }

    /// The bit at which a block's word of this index starts.
    pub fn start_of(&self, word: usize) -> usize {
        self.start + word * self.step.or(self.bits).unwrap_or(8)
    }

    /// The limit for a draw, if words can be rejected.
    pub fn limit(&self, vars: &Vars<'_>) -> Result<Option<i128>, NoResult> {
        let whole = |below: &Arc<Expr>| below.eval(Arithmetic::Exact, vars)?.whole();
        let undefined = NoResult::Undefined("the limit is not a whole number");
        self.below.as_ref().map(|below| whole(below).ok_or(undefined)).transpose()
    }
}

impl Count {
    /// How many results there are in a round.
    pub fn get(&self, vars: &Vars<'_>) -> Result<usize, NoResult> {
        let count = match self {
            Self::Number(count) => {
                count.value(Arithmetic::Exact, vars)?.integer().and_then(|it| it.try_into().ok())
            }
            Self::Each(list) => list.value(Arithmetic::Exact, vars)?.items().map(<[Value]>::len),
        };
        count
            .filter(|&count| count <= MAX_DRAWS)
            .ok_or(NoResult::Undefined("a round has from 0 to 4,096 draws"))
    }
}

/// A draw, with the stream that it reads.
#[derive(Clone, Copy, Debug)]
pub struct DrawView<'a> {
    pub draw: &'a Draw,
    pub stream: &'a Stream,
}

impl Deref for DrawView<'_> {
    type Target = Draw;

    fn deref(&self) -> &Draw {
        self.draw
    }
}

impl<'a> DrawView<'a> {
    /// Whether a draw that reaches the end of a block goes on in the next (clause 3.5).
    pub fn is_endless(&self) -> bool {
        self.stream.has_blocks() && self.read.per_block.is_none()
    }

    /// How many whole words a block holds.
    pub fn words_in_block(&self) -> usize {
        self.read.words_in(self.stream.block_bits())
    }

    /// How many draws a block serves if none rejects a word.
    pub fn draws_in_block(&self) -> usize {
        self.read.per_block.unwrap_or_else(|| self.words_in_block())
    }

    pub fn pool(&self) -> Option<&'a Pool> {
        self.draw.collect.as_ref()?.pool.as_ref()
    }

    /// The slot of the list that gives each draw its range, if there is such a list.
    pub fn ranges_slot(&self) -> Option<usize> {
        if let Count::Each(list) = &self.collect.as_ref()?.count { list.slot() } else { None }
    }
}
