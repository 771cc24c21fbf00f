//! `java.util.Random`, whose algorithms its Javadoc fixes for every JVM.

use num_bigint::BigInt;

use super::{bit_pattern, fraction};

const MULTIPLIER: u64 = 0x5_DEEC_E66D;
const INCREMENT: u64 = 0xB;
const STATE_BITS: u32 = 48;
const STATE_MASK: u64 = (1 << STATE_BITS) - 1;

#[derive(Clone)]
pub(super) struct Random {
    state: u64,
}

impl Random {
    /// A seed from 2^63 up stands for the negative `long` with the same bits, as when it is read from a digest.
    pub(super) fn new(seed: &BigInt) -> Result<Self, &'static str> {
        let bits = bit_pattern(seed, 64).ok_or("java.util.Random takes an integer of at most 64 bits")?;
        Ok(Self { state: (bits ^ MULTIPLIER) & STATE_MASK })
    }

    /// `nextInt()`, unsigned.
    pub(super) fn word(&mut self) -> u64 {
        self.next(32)
    }

    /// `nextDouble()`.
    pub(super) fn double(&mut self) -> f64 {
        fraction(self.next(26) << 27 | self.next(27))
    }

    /// `nextInt(n)`: the top bits for a power of two, and otherwise a remainder with rejection.
    pub(super) fn below(&mut self, n: u64) -> Option<u64> {
        const WORDS: u64 = 1 << 31;
        if !(1..WORDS).contains(&n) {
            return None;
        }
        if n.is_power_of_two() {
            return Some((n * self.next(31)) >> 31);
        }
        let accepted = WORDS - WORDS % n;
        std::iter::repeat_with(|| self.next(31)).find(|&word| word < accepted).map(|word| word % n)
    }

    fn next(&mut self, bits: u32) -> u64 {
        self.state = self.state.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT) & STATE_MASK;
        self.state >> (STATE_BITS - bits)
    }
}
