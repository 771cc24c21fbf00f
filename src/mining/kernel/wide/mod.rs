//! The search on vector instructions, with a candidate in each lane.

pub mod avx2;
pub mod avx512;
mod gap;
mod hmac;
mod interleaved;
mod lanes;
mod rounds;
mod sweep;
mod text;
mod word;

use std::ops::Range;

use self::gap::{Gap, GappedHash, SWEEP_LEN, with_slow_digits};
use self::hmac::{Hmac, initial};
use self::lanes::Lanes;
use self::sweep::Sweeper;
use self::text::Text;
use super::{Job, Sieve, Slot};

fn search<L: Lanes>(job: &Job, sieve: &Sieve, candidates: Range<u64>, hit: &mut dyn FnMut(u64, &[u8])) {
    let mut sweeper = Sweeper::<L>::new(sieve, job.then.as_deref(), hit);
    let mut hmac = Hmac::new(&job.key);
    let mut start = candidates.start;
    while start < candidates.end {
        let end = (start | (SWEEP_LEN - 1)).saturating_add(1).min(candidates.end);
        let (sweep, offset): (Sweep<L>, _) = match job.slot {
            Slot::Message(offset) => (sweep_message, offset),
            Slot::Plain(offset) => (sweep_plain, offset),
            Slot::Key(offset) if job.key.len() <= Text::<L>::BLOCK_LEN => (sweep_short_key, offset),
            Slot::Key(offset) => (sweep_long_key, offset),
        };
        sweep(&mut sweeper, &mut hmac, job, offset, start..end);
        start = end;
    }
}

/// Tests candidates that share their slow digits, in the slot at an offset.
type Sweep<L> = fn(&mut Sweeper<L>, &mut Hmac<L>, &Job, usize, Range<u64>);

fn sweep_plain<L: Lanes>(
    sweeper: &mut Sweeper<L>,
    _: &mut Hmac<L>,
    job: &Job,
    offset: usize,
    candidates: Range<u64>,
) {
    let message = Text::padded(&with_slow_digits(&job.message, offset, candidates.start), 0);
    let mut message = GappedHash::new(&initial(), message, offset);
    sweeper.sweep(
        candidates,
        #[inline(always)]
        |digits, digest| message.hash(digits, digest),
    );
}

fn sweep_message<L: Lanes>(
    sweeper: &mut Sweeper<L>,
    hmac: &mut Hmac<L>,
    job: &Job,
    offset: usize,
    candidates: Range<u64>,
) {
    let message = Text::padded(&with_slow_digits(&job.message, offset, candidates.start), 1);
    let mut inner = GappedHash::new(&hmac.inner, message, offset);
    sweeper.sweep(
        candidates,
        #[inline(always)]
        |digits, digest| {
            inner.hash(digits, hmac.inner_digest());
            hmac.finish(digest);
        },
    );
}

fn sweep_short_key<L: Lanes>(
    sweeper: &mut Sweeper<L>,
    hmac: &mut Hmac<L>,
    job: &Job,
    offset: usize,
    candidates: Range<u64>,
) {
    let mut key = Text { blocks: vec![Text::block(&with_slow_digits(&job.key, offset, candidates.start))] };
    let (gap, message) = (Gap::new(&mut key, offset), Text::padded(&job.message, 1));
    sweeper.sweep(
        candidates,
        #[inline(always)]
        |digits, digest| {
            gap.fill(&mut key, digits);
            hmac.set_key(&key.blocks[0].0[..16]);
            hmac.sign(&message, digest);
        },
    );
}

/// The hash of a key longer than a block stands for it (RFC 2104, section 2).
fn sweep_long_key<L: Lanes>(
    sweeper: &mut Sweeper<L>,
    hmac: &mut Hmac<L>,
    job: &Job,
    offset: usize,
    candidates: Range<u64>,
) {
    let key = Text::padded(&with_slow_digits(&job.key, offset, candidates.start), 0);
    let (mut key, message) = (GappedHash::new(&initial(), key, offset), Text::padded(&job.message, 1));
    sweeper.sweep(
        candidates,
        #[inline(always)]
        |digits, digest| {
            key.hash(digits, digest);
            hmac.set_key(digest);
            hmac.sign(&message, digest);
        },
    );
}
