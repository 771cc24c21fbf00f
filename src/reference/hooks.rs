//! The places between the stages, where a round can be watched or made to go wrong.

use std::fmt;
use std::sync::Arc;

use super::expr::Vars;
use super::{Answer, Digest, Hash, Input, Outcome, Spot, Stop};

/// Sees each step of a round. `()` sees nothing, at no cost.
#[expect(unused_variables, reason = "the names document the methods")]
pub trait Watch {
    /// A hash came out as `real`, which a forgery may yet replace.
    fn hashed(&mut self, hash: Hash, key: Option<&[u8]>, message: &[u8], real: &Digest) {}
    /// A block is about to be used, and may be changed.
    fn block(&mut self, digest: &mut Digest) {}
    /// A word or some bytes are about to be read from a block, which may be changed.
    fn reading(&mut self, spot: &Spot, digest: &mut Digest) {}
    /// A word was read.
    fn word(&mut self, spot: &Spot, word: i128) {}
    /// A word was mapped.
    fn mapped(&mut self, vars: &Vars<'_>, outcome: &Outcome) {}
}

impl Watch for () {}

/// Changes the inputs, or refuses them.
pub type InputSlip = Arc<dyn Fn(&mut [Input]) -> Result<(), Stop> + Send + Sync>;
/// Changes a word of some width, or refuses it.
pub type WordSlip = fn(u64, usize) -> Result<i128, Stop>;
/// Makes an index into so many items out of a draw that is none.
pub type IndexSlip = fn(&Answer, usize) -> Result<usize, Stop>;
/// Changes the result.
pub type ResultSlip = Arc<dyn Fn(Answer) -> Outcome + Send + Sync>;

/// Changes to the values that pass between stages. A right rule has none.
#[derive(Clone, Default)]
pub struct Slips {
    /// Before anything else.
    pub inputs: Vec<InputSlip>,
    /// In place of UTF-8.
    pub text: Option<fn(&str) -> Vec<u8>>,
    /// On the key of an HMAC.
    pub key: Option<fn(&mut Vec<u8>, Hash)>,
    /// On the message.
    pub message: Option<fn(&mut Vec<u8>)>,
    /// On the block counter.
    pub counter: Option<fn(u64) -> u64>,
    /// On each block.
    pub digest: Option<fn(&Digest) -> Digest>,
    /// On each word.
    pub word: Option<WordSlip>,
    /// On a draw that is not the index of an item.
    pub stray_index: Option<IndexSlip>,
    /// After everything else.
    pub results: Vec<ResultSlip>,
}

impl Slips {
    /// The value that a word is taken for.
    pub fn word(&self, word: u64, bits: usize) -> Result<i128, Stop> {
        self.word.map_or(Ok(word.into()), |slip| slip(word, bits))
    }
}

impl fmt::Debug for Slips {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Slips").finish_non_exhaustive()
    }
}
