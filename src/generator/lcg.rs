//! A linear congruential generator with given constants, in exact arithmetic.

use num_bigint::BigInt;

#[derive(Clone)]
pub(super) struct Lcg {
    multiplier: u64,
    increment: u64,
    modulus: u128,
    state: u64,
}

impl Lcg {
    pub(super) fn new(
        multiplier: u64,
        increment: u64,
        modulus: u128,
        seed: &BigInt,
    ) -> Result<Self, &'static str> {
        if !(1..=1 << 64).contains(&modulus) {
            return Err("an LCG's modulus is 1 to 2^64");
        }
        let state = seed
            .to_biguint()
            .and_then(|seed| u64::try_from(seed % modulus).ok())
            .ok_or("an LCG takes no negative seed, because languages differ on the sign of a remainder")?;
        Ok(Self { multiplier, increment, modulus, state })
    }

    #[expect(clippy::cast_possible_truncation, reason = "the modulus is at most 2^64")]
    pub(super) fn word(&mut self) -> u64 {
        let sum = u128::from(self.multiplier) * u128::from(self.state) + u128::from(self.increment);
        self.state = (sum % self.modulus) as u64;
        self.state
    }
}
