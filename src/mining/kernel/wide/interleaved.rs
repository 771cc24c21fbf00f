//! Several vectors as one. Each round waits on the last, so a lone vector leaves the CPU half idle.

use super::lanes::Lanes;

/// As many states as the 32 registers of AVX-512 hold. AVX2 spills them, and still does best with three.
const WAYS: usize = 3;

#[derive(Clone, Copy)]
pub struct Interleaved<L>([L; WAYS]);

/// A macro, because a closure that is not inlined loses the instruction set.
macro_rules! each {
    ($this:ident, $i:ident => $value:expr) => {{
        let mut result = $this;
        for $i in 0..WAYS {
            result.0[$i] = $value;
        }
        result
    }};
}

impl<L: Lanes> Lanes for Interleaved<L> {
    type Word = L::Word;
    const COUNT: usize = WAYS * L::COUNT;

    #[inline(always)]
    fn enabled<R>(work: impl FnOnce() -> R) -> R {
        L::enabled(work)
    }

    #[inline(always)]
    fn splat(word: L::Word) -> Self {
        Self([L::splat(word); WAYS])
    }

    #[inline(always)]
    fn load(words: &[L::Word]) -> Self {
        let zero = Self::from_top(0);
        each!(zero, i => L::load(&words[i * L::COUNT..]))
    }

    #[inline(always)]
    fn store(self, words: &mut [L::Word]) {
        for i in 0..WAYS {
            self.0[i].store(&mut words[i * L::COUNT..]);
        }
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        each!(self, i => self.0[i].add(other.0[i]))
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        each!(self, i => self.0[i].xor(other.0[i]))
    }

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        each!(self, i => self.0[i].shl(bits))
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        each!(self, i => self.0[i].shr(bits))
    }

    #[inline(always)]
    fn rotr(self, bits: u32) -> Self {
        each!(self, i => self.0[i].rotr(bits))
    }

    #[inline(always)]
    fn choose(self, y: Self, z: Self) -> Self {
        each!(self, i => self.0[i].choose(y.0[i], z.0[i]))
    }

    #[inline(always)]
    fn majority(self, y: Self, z: Self) -> Self {
        each!(self, i => self.0[i].majority(y.0[i], z.0[i]))
    }
}
