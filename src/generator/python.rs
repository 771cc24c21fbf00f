//! How Python's `random` module seeds the Mersenne Twister and draws integers from it.

use num_bigint::BigUint;
use sha2::{Digest, Sha512};

use super::Seed;
use super::twister::Twister;

/// `random.Random(seed)`. An integer loses its sign. Text is followed by its SHA-512 and read as one integer.
pub(super) fn seeded(seed: &Seed) -> Twister {
    let mut key = match seed {
        Seed::Integer(integer) => integer.magnitude().to_u32_digits(),
        Seed::Text(text) => {
            BigUint::from_bytes_be(&[text.as_bytes(), &Sha512::digest(text)].concat()).to_u32_digits()
        }
    };
    if key.is_empty() {
        key.push(0);
    }
    Twister::from_key(&key)
}

/// `randrange(n)`. It draws as many bits as `n` has, not `n - 1`, until they are below `n`.
pub(super) fn below(twister: &mut Twister, n: u64) -> Option<u64> {
    let count = n.checked_ilog2()? + 1;
    std::iter::repeat_with(|| random_bits(twister, count)).find(|&drawn| drawn < n)
}

/// `getrandbits` for 1 to 64 bits: the low word comes first, and the last word gives its top bits.
fn random_bits(twister: &mut Twister, count: u32) -> u64 {
    let first = u64::from(twister.word());
    if count <= 32 { first >> (32 - count) } else { u64::from(twister.word() >> (64 - count)) << 32 | first }
}
