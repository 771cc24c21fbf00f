//! The points at which a round can be watched, or made to go another way.

use std::borrow::Cow;

use crate::rule::expr::Vars;
use crate::rule::{Digest, Formula, Hash, top_word};
use crate::value::{NoResult, Outcome, Value};

/// What is hashed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HashCall {
    pub hash: Hash,
    /// The key, if it is an HMAC.
    pub key: Option<Vec<u8>>,
    pub message: Vec<u8>,
}

impl HashCall {
    pub fn digest(&self) -> Digest {
        self.hash.of(self.key.as_deref(), &self.message)
    }
}

/// Where a word, or a run of raw bytes, is read.
#[derive(Clone, Copy, Debug)]
pub struct WordPosition {
    /// The id of the step that draws.
    pub step: usize,
    /// How many draws its stream has served before this one.
    pub draw: usize,
    /// The bit of the block at which the word starts.
    pub at: usize,
    pub bits: usize,
    /// The word is kept only if it is below this.
    pub limit: Option<i128>,
}

impl WordPosition {
    /// A word with this remainder that is as large as most are. The remainder itself is a word that real play
    /// hardly meets, and a fault of that word alone would be taken to be as common as the remainder.
    pub fn ordinary_word(&self, remainder: u64, period: Option<u64>) -> u64 {
        let kept = self.limit.and_then(|limit| u64::try_from(limit).ok()).unwrap_or(top_word(self.bits));
        period
            .filter(|&period| remainder < period)
            .map_or(remainder, |period| kept / 3 / period * period + remainder)
    }
}

/// Sees the values of a round in the order below. Several hooks compose: each gets what the one before it left.
#[expect(unused_variables, reason = "the names document the methods")]
pub trait Hooks {
    fn inputs(&mut self, inputs: &mut Cow<'_, [Value]>) -> Result<(), NoResult> {
        Ok(())
    }

    /// A stream's block counter is about to go into its key or message.
    fn counter(&mut self, counter: u64) -> u64 {
        counter
    }

    /// The bytes of some text in a key or a message, if they are not to be its UTF-8.
    fn encode(&mut self, text: &str) -> Option<Vec<u8>> {
        None
    }

    /// A step is about to draw, after its stream has served so many draws.
    fn drawing(&mut self, step: usize, served: usize, named: &[Value]) {}

    /// A hash is about to be computed.
    fn hashing(&mut self, call: &mut HashCall) {}

    /// A hash of a stream came out as `real`, which a forgery may yet replace.
    fn hashed(&mut self, stream: usize, call: &HashCall, real: &mut Digest) {}

    /// A block of a stream is about to be read from.
    fn block(&mut self, stream: usize, digest: &mut Digest) {}

    /// Whether to give up a block of which some is read, though the `left` bits would hold the `wanted`.
    fn drops_block(&mut self, left: usize, wanted: usize) -> bool {
        false
    }

    /// A word or some bytes are about to be read from this block.
    fn reading(&mut self, position: &WordPosition, digest: &mut Digest) {}

    /// The number that a word is taken for.
    fn word(&mut self, position: &WordPosition, word: i128) -> Result<i128, NoResult> {
        Ok(word)
    }

    fn worked_out(&mut self, formula: &Formula, vars: &Vars<'_>, outcome: &Outcome) {}

    /// What comes of a draw that is no index into a pool of `len` items, if not an undefined round.
    fn stray_index(&mut self, drawn: &Value, len: usize) -> Option<Result<usize, NoResult>> {
        None
    }

    /// A step has its value.
    fn named(&mut self, name: &str, value: &Value) {}

    fn result(&mut self, result: Value) -> Outcome {
        Ok(result)
    }
}

/// Keeps each hash of a round, with its stream and its real digest.
impl Hooks for Vec<(usize, HashCall, Digest)> {
    fn hashed(&mut self, stream: usize, call: &HashCall, real: &mut Digest) {
        self.push((stream, call.clone(), *real));
    }
}

/// Keeps each word of a round.
impl Hooks for Vec<(WordPosition, i128)> {
    fn word(&mut self, position: &WordPosition, word: i128) -> Result<i128, NoResult> {
        self.push((*position, word));
        Ok(word)
    }
}

/// Sees nothing.
impl Hooks for () {}
