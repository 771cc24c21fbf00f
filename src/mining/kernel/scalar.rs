//! The search on any CPU, one candidate at a time.

use std::ops::Range;

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256, Sha512};

use super::{Job, SLOT_LEN, Sha, Sieve, Slot, spell};

pub fn search(job: &Job, sieve: &Sieve, candidates: Range<u64>, hit: &mut dyn FnMut(u64, &[u8])) {
    match job.sha {
        Sha::Sha256 => search_with::<Sha256, Hmac<Sha256>>(job, sieve, candidates, hit),
        Sha::Sha512 => search_with::<Sha512, Hmac<Sha512>>(job, sieve, candidates, hit),
    }
}

fn search_with<D: Digest<OutputSize = M::OutputSize>, M: Mac + KeyInit + Clone>(
    job: &Job,
    sieve: &Sieve,
    candidates: Range<u64>,
    hit: &mut dyn FnMut(u64, &[u8]),
) {
    let keyed = |key: &[u8]| M::new_from_slice(key).expect("HMAC takes a key of any length");
    let (mut key, mut message) = (job.key.clone(), job.message.clone());
    let fixed = keyed(&key);
    for candidate in candidates {
        let (text, offset) = match job.slot {
            Slot::Key(offset) => (&mut key, offset),
            Slot::Message(offset) | Slot::Plain(offset) => (&mut message, offset),
        };
        text[offset..][..SLOT_LEN].copy_from_slice(&spell(candidate));
        let mut digest = match job.slot {
            Slot::Key(_) => keyed(&key).chain_update(&message).finalize().into_bytes(),
            Slot::Message(_) => fixed.clone().chain_update(&message).finalize().into_bytes(),
            Slot::Plain(_) => D::digest(&message),
        };
        if let Some(then) = &job.then {
            digest = keyed(&digest).chain_update(then).finalize().into_bytes();
        }
        if sieve.passes(|index| u32::from_be_bytes(digest.as_chunks().0[index])) {
            hit(candidate, &digest);
        }
    }
}
