//! The loop over candidates that share their slow digits: spell, hash, sift.

use std::ops::Range;

use super::super::Sieve;
use super::gap::fast_digits;
use super::hmac::Hmac;
use super::lanes::{Lanes, MAX_LANES};
use super::rounds::State;
use super::text::Text;
use super::word::Word;

/// The digests of a batch, by word and then by lane.
type Digests<W> = [[W; MAX_LANES]; 8];

/// What every sweep of a search shares.
pub struct Sweeper<'a, L> {
    sieve: &'a Sieve,
    then: Option<(Hmac<L>, Text<L>)>,
    hit: &'a mut dyn FnMut(u64, &[u8]),
}

impl<'a, L: Lanes> Sweeper<'a, L> {
    pub fn new(sieve: &'a Sieve, then: Option<&[u8]>, hit: &'a mut dyn FnMut(u64, &[u8])) -> Self {
        Self { sieve, then: then.map(|message| (Hmac::new(&[]), Text::padded(message, 1))), hit }
    }

    /// Tests `candidates`, given the function that writes the first digest for their fast digits.
    #[inline(always)]
    pub fn sweep(&mut self, candidates: Range<u64>, mut first_digest: impl FnMut(L, &mut State<L>)) {
        L::enabled(
            #[inline(always)]
            || {
                let mut digest = [L::from_top(0); 8];
                let mut digests = [[L::Word::default(); MAX_LANES]; 8];
                for first in candidates.clone().step_by(L::COUNT) {
                    first_digest(fast_digits(first), &mut digest);
                    if let Some((hmac, message)) = &mut self.then {
                        hmac.set_key(&digest);
                        hmac.sign(message, &mut digest);
                    }
                    for i in 0..8 {
                        digest[i].store(&mut digests[i]);
                    }
                    self.sift(&digests, first..candidates.end);
                }
            },
        );
    }

    /// Reports the hits among as many of `candidates` as there are lanes.
    #[inline(never)]
    fn sift(&mut self, digests: &Digests<L::Word>, candidates: Range<u64>) {
        let halves = L::Word::BYTES / 4;
        for (lane, candidate) in (0..L::COUNT).zip(candidates) {
            let word = |i: usize| u32::from_top(digests[i / halves][lane].to_top() << (32 * (i % halves)));
            if self.sieve.passes(word) {
                let mut bytes = [0; 64];
                for (bytes, words) in bytes.chunks_exact_mut(L::Word::BYTES).zip(digests) {
                    bytes.copy_from_slice(&words[lane].to_top().to_be_bytes()[..L::Word::BYTES]);
                }
                (self.hit)(candidate, &bytes[..8 * L::Word::BYTES]);
            }
        }
    }
}
