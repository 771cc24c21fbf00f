//! The compression function of SHA-256 and SHA-512 (FIPS 180-4, 6.2.2 and 6.4.2), over any lanes.

use super::lanes::Lanes;
use super::word::{K, Word};

pub type State<L> = [L; 8];
pub type Block<L> = [L; 16];

/// Compresses a block in the caller's own code, where the optimiser folds the words that are constant and
/// lifts out of the caller's loop the rounds and schedule terms that do not change in it.
#[inline(always)]
pub fn compress_inline<L: Lanes>(start: &State<L>, block: &Block<L>) -> State<L> {
    let (mut state, mut schedule) = (*start, *block);
    sixteen_rounds::<L, false>(&mut state, &mut schedule, 0);
    sixteen_rounds::<L, true>(&mut state, &mut schedule, 1);
    for pass in 2..L::Word::ROUNDS / 16 {
        sixteen_rounds::<L, true>(&mut state, &mut schedule, pass);
    }
    for i in 0..8 {
        state[i] = state[i].add(start[i]);
    }
    state
}

/// Compresses a block in code that all callers share.
#[inline(never)]
pub fn compress<L: Lanes>(start: &State<L>, block: &Block<L>) -> State<L> {
    L::enabled(
        #[inline(always)]
        || compress_inline(start, block),
    )
}

/// Written out, because only constant indices keep the schedule in registers.
#[inline(always)]
fn sixteen_rounds<L: Lanes, const EXTEND: bool>(state: &mut State<L>, w: &mut Block<L>, pass: usize) {
    let k = &K.as_chunks::<16>().0[pass];
    macro_rules! rounds {
        ($($i:literal)*) => { $(
            if EXTEND {
                w[$i] = extend(w[$i], w[($i + 1) % 16], w[($i + 9) % 16], w[($i + 14) % 16]);
            }
            round(state, w[$i], k[$i]);
        )* };
    }
    rounds!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}

/// The next word of the schedule, from those 16, 15, 7 and 2 rounds before it.
#[inline(always)]
fn extend<L: Lanes>(w16: L, w15: L, w7: L, w2: L) -> L {
    L::enabled(
        #[inline(always)]
        || w16.add(small_sigma(w15, 0)).add(w7).add(small_sigma(w2, 1)),
    )
}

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
