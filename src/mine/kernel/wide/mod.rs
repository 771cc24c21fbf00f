//! The search on vector instructions, with a candidate in each lane.

pub mod avx2;
pub mod avx512;
mod hmac;
mod lanes;
mod pair;
mod rounds;
mod sweep;
mod text;
mod word;

use std::ops::Range;

use self::hmac::Keyed;
use self::lanes::Lanes;
use self::rounds::{compress, compress_inline};
use self::sweep::{SWEEP_LEN, Sweeper};
use self::text::{FAST_DIGITS, Text, with_slow_digits};
use self::word::Word;
use super::{Job, SLOT_LEN, Sieve, Slot, best_offset};

fn search<L: Lanes>(job: &Job, sieve: &Sieve, candidates: Range<u64>, hit: &mut dyn FnMut(u64, &[u8])) {
    let mut sweeper = Sweeper::<L>::new(sieve, job.then.as_deref(), hit);
    let mut start = candidates.start;
    while start < candidates.end {
        let end = (start | (SWEEP_LEN - 1)).saturating_add(1).min(candidates.end);
        match job.slot {
            Slot::Key(offset) => sweep_key(&mut sweeper, job, offset, start..end),
            Slot::Message(offset) => sweep_message(&mut sweeper, job, offset, start..end),
        }
        start = end;
    }
}

fn sweep_key<L: Lanes>(sweeper: &mut Sweeper<L>, job: &Job, offset: usize, candidates: Range<u64>) {
    let (key, gap) = with_slow_digits(&job.key, offset, candidates.start);
    let (key, message) = (Text { gap, ..key_text(&key) }, Text::padded(&job.message, 1));
    sweeper.sweep(
        candidates,
        #[inline(always)]
        |digits| Keyed::from_text(&key, digits).sign(&message, 0, digits),
    );
}

fn sweep_message<L: Lanes>(sweeper: &mut Sweeper<L>, job: &Job, offset: usize, candidates: Range<u64>) {
    let (message, gap) = with_slow_digits(&job.message, offset, candidates.start);
    let message = Text { gap, ..Text::<L>::padded(&message, 1) };
    let mut keyed = Keyed::from_text(&key_text(&job.key), L::from_top(0));
    if let [block] = message.blocks[..]
        && offset == best_offset(L::Word::SHA)
    {
        // With the one word that changes known when compiling, all that precedes it leaves the loop.
        return sweeper.sweep(
            candidates,
            #[inline(always)]
            move |digits| {
                let word = (best_offset(L::Word::SHA) + SLOT_LEN - FAST_DIGITS) / L::Word::BYTES;
                let mut block = block;
                block[word] = block[word].xor(digits);
                keyed.finish_inline(&compress_inline(&keyed.inner, &block))
            },
        );
    }
    let done = offset / Text::<L>::BLOCK_LEN;
    for block in &message.blocks[..done] {
        keyed.inner = compress(&keyed.inner, block);
    }
    sweeper.sweep(
        candidates,
        #[inline(always)]
        |digits| keyed.sign(&message, done, digits),
    );
}

fn key_text<L: Lanes>(key: &[u8]) -> Text<L> {
    if key.len() <= Text::<L>::BLOCK_LEN { Text::short_key(key) } else { Text::padded(key, 0) }
}
