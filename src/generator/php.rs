//! How PHP's `mt_rand` draws from the Mersenne Twister. Words are those of PHP 7.1 and later. Ranges are those
//! of 7.2 and later, which mended a modulo bias.

use num_bigint::BigInt;

use super::twister::Twister;

/// `mt_srand(seed)`.
pub(super) fn seeded(seed: &BigInt) -> Result<Twister, &'static str> {
    i64::try_from(seed).map_err(|_| "mt_srand takes a signed integer of 64 bits")?;
    Twister::new(seed)
}

/// `mt_rand()`, which drops the lowest bit.
pub(super) fn word(twister: &mut Twister) -> u32 {
    twister.word() >> 1
}

/// `mt_rand(0, n - 1)` for the ranges that one word covers.
pub(super) fn below(twister: &mut Twister, n: u64) -> Option<u64> {
    const WORDS: u64 = 1 << 32;
    if !(1..=WORDS).contains(&n) {
        return None;
    }
    let accepted = WORDS - WORDS % n;
    std::iter::repeat_with(|| u64::from(twister.word())).find(|&word| word < accepted).map(|word| word % n)
}
