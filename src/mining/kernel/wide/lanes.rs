//! A vector of words, one for each candidate.

use super::word::Word;

/// The operations that the rounds need, on every lane at once.
///
/// Hot code is `#[inline(always)]` all the way from these methods up to a call of [`Lanes::enabled`]. Other
/// code is still right, but pays a call for each instruction.
pub trait Lanes: Copy {
    type Word: Word;
    /// At most [`MAX_LANES`].
    const COUNT: usize;

    /// Runs `work` in a function that is compiled for the instruction set.
    fn enabled<R>(work: impl FnOnce() -> R) -> R;

    fn splat(word: Self::Word) -> Self;
    /// Reads the first `COUNT` words.
    fn load(words: &[Self::Word]) -> Self;
    /// Writes the first `COUNT` words.
    fn store(self, words: &mut [Self::Word]);

    fn add(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn shl(self, bits: u32) -> Self;
    fn shr(self, bits: u32) -> Self;
    fn rotr(self, bits: u32) -> Self;
    /// Each bit from `y` where `self` has a 1, and from `z` elsewhere.
    fn choose(self, y: Self, z: Self) -> Self;
    /// Each bit as at least two of the three have it.
    fn majority(self, y: Self, z: Self) -> Self;

    /// As many of the top bits as fit, in every lane.
    #[inline(always)]
    fn from_top(bits: u64) -> Self {
        Self::splat(Self::Word::from_top(bits))
    }
}

/// The lanes of the widest type: three vectors of sixteen words.
pub const MAX_LANES: usize = 48;
