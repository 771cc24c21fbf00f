//! Seeded randomness that no dependency update can change: only raw ChaCha words are drawn.

use std::ops::RangeInclusive;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sha2::{Digest, Sha256};

/// A named stream of random choices.
pub struct SeededRng(ChaCha8Rng);

impl SeededRng {
    /// The stream of this name. Each family of vectors has its own, so that a new one moves no other.
    pub fn new(name: &[&str]) -> Self {
        Self(ChaCha8Rng::from_seed(Sha256::digest(name.join("\0")).into()))
    }

    /// One of the stream's 2^64 independent parts, from its start.
    pub fn part(&self, number: u64) -> Self {
        let mut rng = ChaCha8Rng::from_seed(self.0.get_seed());
        rng.set_stream(number);
        Self(rng)
    }

    /// A word in a range.
    pub fn word(&mut self, range: &RangeInclusive<u64>) -> u64 {
        let size = u128::from(range.end() - range.start()) + 1;
        range.start() + ((u128::from(self.0.next_u64()) * size) >> 64) as u64
    }

    /// An integer in a range.
    pub fn integer(&mut self, range: RangeInclusive<i64>) -> i64 {
        range.start().saturating_add_unsigned(self.word(&(0..=range.end().abs_diff(*range.start()))))
    }

    /// An integer from 1 to `10^digits - 1`, each length as likely as another.
    pub fn magnitude(&mut self, digits: u8) -> i64 {
        let least = (1..self.integer(1..=digits.into())).fold(1, |power, _| power * 10);
        self.integer(least..=least * 10 - 1)
    }

    /// One of some items, of which there must be at least one.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[usize::try_from(self.word(&(0..=items.len() as u64 - 1))).unwrap_or(0)]
    }

    /// Fills `bytes`.
    pub fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }

    /// Lower-case hex digits.
    pub fn hex(&mut self, len: usize) -> String {
        self.text(b"0123456789abcdef", len)
    }

    /// Text of ASCII characters from `alphabet`.
    pub fn text(&mut self, alphabet: &[u8], len: usize) -> String {
        let mut bytes = vec![0; len];
        self.fill(&mut bytes);
        bytes.iter_mut().for_each(|byte| *byte = alphabet[(usize::from(*byte) * alphabet.len()) >> 8]);
        String::from_utf8(bytes).expect("the alphabet is ASCII")
    }
}
