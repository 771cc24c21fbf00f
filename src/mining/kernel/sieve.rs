//! A quick first test of a digest, which may pass too much but never too little.

use std::ops::RangeInclusive;

/// The low bits of a word, which the sieve does not look at.
const IGNORED_BITS: u32 = 12;
const BUCKETS: usize = 1 << (u32::BITS - IGNORED_BITS);

/// Passes a digest if any of its first few big-endian 32-bit words lies in an admitted range.
///
/// The sieve looks only at the top 20 bits of a word, so words within 4,096 of a range may pass too.
#[derive(Clone)]
pub struct Sieve {
    words: usize,
    buckets: Box<[u64; BUCKETS / 64]>,
}

impl Sieve {
    /// A sieve on the first `words` words that admits nothing yet.
    ///
    /// # Panics
    ///
    /// Unless `words` is from 1 to 8.
    pub fn new(words: usize) -> Self {
        assert!((1..=8).contains(&words), "a sieve looks at 1 to 8 words, not {words}");
        Self { words, buckets: Box::new([0; _]) }
    }

    /// Lets the words in `range` pass.
    pub fn admit(&mut self, range: RangeInclusive<u32>) {
        for bucket in bucket(*range.start())..=bucket(*range.end()) {
            self.buckets[bucket / 64] |= 1 << (bucket % 64);
        }
    }

    /// Whether a digest passes, given its 32-bit words by index.
    #[inline(always)]
    pub(super) fn passes(&self, word: impl Fn(usize) -> u32) -> bool {
        self.admits(word(0)) || (1..self.words).any(|index| self.admits(word(index)))
    }

    #[inline(always)]
    fn admits(&self, word: u32) -> bool {
        let bucket = bucket(word);
        (self.buckets[bucket / 64] >> (bucket % 64)) & 1 == 1
    }
}

#[inline(always)]
fn bucket(word: u32) -> usize {
    (word >> IGNORED_BITS) as usize
}
