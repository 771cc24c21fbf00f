//! Two vectors as one. Each round waits on the last, so a lone vector leaves the CPU idle half of the time.

use super::lanes::Lanes;

#[derive(Clone, Copy)]
pub struct Pair<L>(L, L);

impl<L: Lanes> Lanes for Pair<L> {
    type Word = L::Word;
    const COUNT: usize = 2 * L::COUNT;

    #[inline(always)]
    fn enabled<R>(work: impl FnOnce() -> R) -> R {
        L::enabled(work)
    }

    #[inline(always)]
    fn splat(word: L::Word) -> Self {
        Self(L::splat(word), L::splat(word))
    }

    #[inline(always)]
    fn load(words: &[L::Word]) -> Self {
        Self(L::load(words), L::load(&words[L::COUNT..]))
    }

    #[inline(always)]
    fn store(self, words: &mut [L::Word]) {
        self.0.store(words);
        self.1.store(&mut words[L::COUNT..]);
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.add(other.0), self.1.add(other.1))
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(self.0.xor(other.0), self.1.xor(other.1))
    }

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self(self.0.shl(bits), self.1.shl(bits))
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self(self.0.shr(bits), self.1.shr(bits))
    }

    #[inline(always)]
    fn rotr(self, bits: u32) -> Self {
        Self(self.0.rotr(bits), self.1.rotr(bits))
    }

    #[inline(always)]
    fn choose(self, y: Self, z: Self) -> Self {
        Self(self.0.choose(y.0, z.0), self.1.choose(y.1, z.1))
    }

    #[inline(always)]
    fn majority(self, y: Self, z: Self) -> Self {
        Self(self.0.majority(y.0, z.0), self.1.majority(y.1, z.1))
    }
}
