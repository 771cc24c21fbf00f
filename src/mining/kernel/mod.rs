//! The search for seeds: HMACs or plain hashes of many candidates at once, sifted by the first words of their digests.

mod scalar;
mod sieve;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod wide;

use std::fmt;
use std::ops::Range;

pub use sieve::Sieve;

/// The hash, alone or under an HMAC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sha {
    /// SHA-256.
    Sha256,
    /// SHA-512.
    Sha512,
}

/// The instruction set that a search runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// Vectors of 512 bits.
    Avx512,
    /// Vectors of 256 bits.
    Avx2,
    /// One candidate at a time, through the `sha2` crate.
    Scalar,
}

impl Level {
    /// The widest level that this CPU has.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// The levels that this CPU has, widest first. `Scalar` is always among them.
    pub fn available() -> Vec<Self> {
        let levels = [
            #[cfg(target_arch = "x86_64")]
            wide::avx512::detected().then_some(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            wide::avx2::detected().then_some(Self::Avx2),
            Some(Self::Scalar),
        ];
        levels.into_iter().flatten().collect()
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Avx512 => "AVX-512",
            Self::Avx2 => "AVX2",
            Self::Scalar => "scalar",
        })
    }
}

/// How many bytes a candidate takes up in a key or a message.
pub const SLOT_LEN: usize = 12;

/// The low 48 bits of a candidate as lower-case hex digits, most significant first.
#[inline]
pub fn spell(candidate: u64) -> [u8; SLOT_LEN] {
    std::array::from_fn(|i| b"0123456789abcdef"[((candidate >> (4 * (SLOT_LEN - 1 - i))) & 15) as usize])
}

/// A fast offset for [`Slot::Message`].
///
/// The rounds before the slot's last four digits are done once, so later is better, as long as the message
/// and its padding fit one block: 55 bytes for SHA-256 and 111 for SHA-512. This offset leaves room for 11
/// bytes after the slot.
pub const fn best_offset(sha: Sha) -> usize {
    match sha {
        Sha::Sha256 | Sha::Sha512 => 32,
    }
}

/// The byte offset of the [`SLOT_LEN`] bytes that each candidate's spelling replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// In the key.
    Key(usize),
    /// In the message.
    Message(usize),
    /// In the message of a plain hash, which has no key.
    Plain(usize),
}

/// A hash with a slot for the candidate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Job {
    /// The hash.
    pub sha: Sha,
    /// The key, of any length.
    pub key: Vec<u8>,
    /// The message, of any length.
    pub message: Vec<u8>,
    /// Where the candidate goes.
    pub slot: Slot,
    /// If set, the digest is the key of a second HMAC over this message, and the second digest is tested.
    pub then: Option<Vec<u8>>,
}

/// Calls `hit` with each candidate whose digest passes the sieve, and that digest, in ascending order.
///
/// # Panics
///
/// If `level` is not among [`Level::available`], or the slot runs past the end of its key or message.
pub fn search(
    level: Level,
    job: &Job,
    sieve: &Sieve,
    candidates: Range<u64>,
    hit: &mut dyn FnMut(u64, &[u8]),
) {
    let (Slot::Key(offset) | Slot::Message(offset) | Slot::Plain(offset)) = job.slot;
    let text = if matches!(job.slot, Slot::Key(_)) { &job.key } else { &job.message };
    assert!(text.len().saturating_sub(offset) >= SLOT_LEN, "the slot runs past the end of its text");
    match level {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512 => wide::avx512::search(job, sieve, candidates, hit),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2 => wide::avx2::search(job, sieve, candidates, hit),
        #[cfg(not(target_arch = "x86_64"))]
        Level::Avx512 | Level::Avx2 => panic!("this CPU lacks {level}"),
        Level::Scalar => scalar::search(job, sieve, candidates, hit),
    }
}
