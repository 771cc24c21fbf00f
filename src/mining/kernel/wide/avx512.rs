//! The lanes of AVX-512.
#![expect(unsafe_code, reason = "vector instructions, run only once the CPU is known to have them")]

use std::arch::x86_64::*;
use std::marker::PhantomData;
use std::ops::Range;

use super::super::{Job, Sha, Sieve};
use super::interleaved::Interleaved;
use super::lanes::Lanes;
use super::word::Word;

pub fn detected() -> bool {
    is_x86_feature_detected!("avx512f")
}

pub fn search(job: &Job, sieve: &Sieve, candidates: Range<u64>, hit: &mut dyn FnMut(u64, &[u8])) {
    assert!(detected(), "this CPU lacks AVX-512");
    match job.sha {
        Sha::Sha256 => super::search::<Interleaved<Vector<u32>>>(job, sieve, candidates, hit),
        Sha::Sha512 => super::search::<Interleaved<Vector<u64>>>(job, sieve, candidates, hit),
    }
}

/// Private, and named only by [`search`] after its check, so no method runs on a CPU without AVX-512.
#[derive(Clone, Copy)]
struct Vector<W>(__m512i, PhantomData<W>);

impl<W: Word> Vector<W> {
    #[inline(always)]
    fn of(bits: __m512i) -> Self {
        Self(bits, PhantomData)
    }
}

impl<W: Word> Lanes for Vector<W> {
    type Word = W;
    const COUNT: usize = size_of::<Self>() / size_of::<W>();

    #[inline(always)]
    fn enabled<R>(work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f")]
        #[inline]
        fn run<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the CPU has the feature (see `Vector`).
        unsafe { run(work) }
    }

    #[inline(always)]
    fn splat(word: W) -> Self {
        let (narrow, wide) = (u32::from_top(word.to_top()).cast_signed(), word.to_top().cast_signed());
        // SAFETY: the CPU has the instruction (see `Vector`).
        unsafe { Self::of(if W::BITS == 32 { _mm512_set1_epi32(narrow) } else { _mm512_set1_epi64(wide) }) }
    }

    #[inline(always)]
    fn load(words: &[W]) -> Self {
        // SAFETY: the slice is as long as a vector, and any bits make a vector.
        unsafe { words[..Self::COUNT].as_ptr().cast::<Self>().read_unaligned() }
    }

    #[inline(always)]
    fn store(self, words: &mut [W]) {
        // SAFETY: the slice is as long as a vector, and any bits make a word.
        unsafe { words[..Self::COUNT].as_mut_ptr().cast::<Self>().write_unaligned(self) }
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: the CPU has the instruction (see `Vector`).
        unsafe {
            Self::of(if W::BITS == 32 {
                _mm512_add_epi32(self.0, other.0)
            } else {
                _mm512_add_epi64(self.0, other.0)
            })
        }
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: the CPU has the instruction (see `Vector`).
        unsafe { Self::of(_mm512_xor_si512(self.0, other.0)) }
    }

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        let bits = Self::splat(bits.into()).0;
        // SAFETY: the CPU has the instruction (see `Vector`).
        unsafe {
            Self::of(if W::BITS == 32 {
                _mm512_sllv_epi32(self.0, bits)
            } else {
                _mm512_sllv_epi64(self.0, bits)
            })
        }
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        let bits = Self::splat(bits.into()).0;
        // SAFETY: the CPU has the instruction (see `Vector`).
        unsafe {
            Self::of(if W::BITS == 32 {
                _mm512_srlv_epi32(self.0, bits)
            } else {
                _mm512_srlv_epi64(self.0, bits)
            })
        }
    }

    #[inline(always)]
    fn rotr(self, bits: u32) -> Self {
        let bits = Self::splat(bits.into()).0;
        // SAFETY: the CPU has the instruction (see `Vector`).
        unsafe {
            Self::of(if W::BITS == 32 {
                _mm512_rorv_epi32(self.0, bits)
            } else {
                _mm512_rorv_epi64(self.0, bits)
            })
        }
    }

    #[inline(always)]
    fn choose(self, y: Self, z: Self) -> Self {
        // SAFETY: the CPU has the instruction (see `Vector`).
        unsafe { Self::of(_mm512_ternarylogic_epi32::<0b1100_1010>(self.0, y.0, z.0)) }
    }

    #[inline(always)]
    fn majority(self, y: Self, z: Self) -> Self {
        // SAFETY: the CPU has the instruction (see `Vector`).
        unsafe { Self::of(_mm512_ternarylogic_epi32::<0b1110_1000>(self.0, y.0, z.0)) }
    }
}
