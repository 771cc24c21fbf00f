//! The loop over candidates that share their slow digits: spell, hash, sift.

use std::ops::Range;

use super::super::{SLOT_LEN, Sieve, spell};
use super::hmac::Keyed;
use super::lanes::{Lanes, MAX_LANES};
use super::rounds::State;
use super::text::{FAST_DIGITS, Text};
use super::word::Word;

/// How many candidates share their slow digits.
pub const SWEEP_LEN: u64 = 1 << (4 * FAST_DIGITS);

/// The digests of a batch, by word and then by lane.
type Digests<W> = [[W; MAX_LANES]; 8];

/// What every sweep of a search shares.
pub struct Sweeper<'a, L: Lanes> {
    sieve: &'a Sieve,
    then: Option<Text<L>>,
    hit: &'a mut dyn FnMut(u64, &[u8]),
    /// The last two digits for each value of a byte, in their place among the fast digits.
    last_digits: [L::Word; 256],
}

impl<'a, L: Lanes> Sweeper<'a, L> {
    pub fn new(sieve: &'a Sieve, then: Option<&[u8]>, hit: &'a mut dyn FnMut(u64, &[u8])) -> Self {
        let last_digits = std::array::from_fn(|byte| L::Word::from_top(spell_byte(byte as u64) >> 16));
        Self { sieve, then: then.map(|message| Text::padded(message, 1)), hit, last_digits }
    }

    /// Tests `candidates`, given the function from their fast digits to their first HMAC.
    #[inline(always)]
    pub fn sweep(&mut self, candidates: Range<u64>, hmac: impl Fn(L) -> State<L>) {
        L::enabled(
            #[inline(always)]
            || {
                let mut digests: Digests<L::Word> = Default::default();
                let aligned = candidates.start - candidates.start % L::COUNT as u64;
                for first in (aligned..candidates.end).step_by(L::COUNT) {
                    let last_digits = L::load(&self.last_digits[(first % 256) as usize..]);
                    let digits = last_digits.xor(L::from_top(spell_byte(first >> 8)));
                    let mut digest = hmac(digits);
                    if let Some(then) = &self.then {
                        digest = Keyed::from_digest(&digest).sign(then, 0, digits);
                    }
                    for i in 0..8 {
                        digest[i].store(&mut digests[i]);
                    }
                    self.sift(&digests, first, &candidates);
                }
            },
        );
    }

    #[inline(never)]
    fn sift(&mut self, digests: &Digests<L::Word>, first: u64, candidates: &Range<u64>) {
        let halves = L::Word::BYTES / 4;
        for lane in 0..L::COUNT {
            let word = |i: usize| u32::from_top(digests[i / halves][lane].to_top() << (32 * (i % halves)));
            let candidate = first + lane as u64;
            if self.sieve.passes(word) && candidates.contains(&candidate) {
                let mut bytes = [0; 64];
                for (bytes, words) in bytes.chunks_exact_mut(L::Word::BYTES).zip(digests) {
                    bytes.copy_from_slice(&words[lane].to_top().to_be_bytes()[..L::Word::BYTES]);
                }
                (self.hit)(candidate, &bytes[..8 * L::Word::BYTES]);
            }
        }
    }
}

/// The two digits of the low byte of `value`, in the top bits of 64.
#[inline(always)]
fn spell_byte(value: u64) -> u64 {
    let digits = spell(value);
    u64::from_be_bytes([digits[SLOT_LEN - 2], digits[SLOT_LEN - 1], 0, 0, 0, 0, 0, 0])
}
