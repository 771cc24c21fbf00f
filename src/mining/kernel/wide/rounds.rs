//! The compression function of SHA-256 and SHA-512 (FIPS 180-4, 6.2.2 and 6.4.2), over any lanes.
//!
//! Both halves are short loops that all callers share. Unrolled and inlined, they would outgrow the CPU's
//! cache of decoded instructions, which costs far more than folding their constants saves.

use std::ops::Range;

use super::lanes::Lanes;
use super::word::{K, Word};

pub type State<L> = [L; 8];

/// The sixteen words of a block, and then the rest of its schedule.
pub struct Schedule<L>(pub [L; 80]);

impl<L: Lanes> Schedule<L> {
    /// Brings the rest of the schedule in line with the block.
    #[inline(never)]
    pub fn extend(&mut self) {
        let w = &mut self.0;
        L::enabled(
            #[inline(always)]
            || {
                for t in 16..L::Word::ROUNDS {
                    w[t] =
                        w[t - 16].add(small_sigma(w[t - 15], 0)).add(w[t - 7]).add(small_sigma(w[t - 2], 1));
                }
            },
        );
    }

    /// Sets `end` to the state after this block.
    #[inline(always)]
    pub fn compress(&self, start: &State<L>, end: &mut State<L>) {
        self.run(0..L::Word::ROUNDS, start, start, end);
    }

    /// The first half of the block, for a digest to be written to.
    #[inline(always)]
    pub fn head(&mut self) -> &mut State<L> {
        &mut self.0.as_chunks_mut().0[0]
    }

    /// Runs `rounds` on `state`, and sets `sum` to the result plus `addend`.
    #[inline(never)]
    pub fn run(&self, rounds: Range<usize>, state: &State<L>, addend: &State<L>, sum: &mut State<L>) {
        L::enabled(
            #[inline(always)]
            || {
                let mut state = *state;
                let (odd_w, w) = self.0[rounds.clone()].as_rchunks::<4>();
                let (odd_k, k) = K[rounds].as_rchunks::<4>();
                for (w, k) in odd_w.iter().zip(odd_k) {
                    round(&mut state, *w, *k);
                }
                // Four at a time, so that the state seldom moves between registers.
                for (w, k) in w.iter().zip(k) {
                    round(&mut state, w[0], k[0]);
                    round(&mut state, w[1], k[1]);
                    round(&mut state, w[2], k[2]);
                    round(&mut state, w[3], k[3]);
                }
                for i in 0..8 {
                    sum[i] = state[i].add(addend[i]);
                }
            },
        );
    }
}

/// Has its own `enabled`, so that it is optimised once before it is inlined, which keeps the build short.
#[inline(always)]
fn round<L: Lanes>(state: &mut State<L>, word: L, k: u64) {
    L::enabled(
        #[inline(always)]
        || {
            let [a, b, c, d, e, f, g, h] = *state;
            let t1 = word.add(L::from_top(k)).add(h).add(e.choose(f, g)).add(big_sigma(e, 1));
            let t2 = a.majority(b, c).add(big_sigma(a, 0));
            *state = [t1.add(t2), a, b, c, d.add(t1), e, f, g];
        },
    );
}

#[inline(always)]
fn big_sigma<L: Lanes>(x: L, which: usize) -> L {
    let [p, q, r] = L::Word::BIG_SIGMA[which];
    x.rotr(p).xor(x.rotr(q)).xor(x.rotr(r))
}

#[inline(always)]
fn small_sigma<L: Lanes>(x: L, which: usize) -> L {
    let [p, q, shift] = L::Word::SMALL_SIGMA[which];
    x.rotr(p).xor(x.rotr(q)).xor(x.shr(shift))
}
