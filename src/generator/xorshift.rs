//! Marsaglia's xorshift with given shifts. The right shift is logical.

use num_bigint::BigInt;

use super::bit_pattern;

#[derive(Clone)]
pub(super) struct Xorshift {
    mask: u64,
    shifts: [u32; 3],
    state: u64,
}

impl Xorshift {
    pub(super) fn new(bits: u32, shifts: [u32; 3], seed: &BigInt) -> Result<Self, &'static str> {
        if bits != 32 && bits != 64 {
            return Err("a xorshift has 32 or 64 bits");
        }
        if !shifts.iter().all(|shift| (1..bits).contains(shift)) {
            return Err("each shift of a xorshift is at least 1 and less than its bits");
        }
        match bit_pattern(seed, bits) {
            None => Err("the seed has more bits than the xorshift's state"),
            Some(0) => Err("a xorshift that is seeded with 0 gives 0 for ever"),
            Some(state) => Ok(Self { mask: u64::MAX >> (64 - bits), shifts, state }),
        }
    }

    pub(super) fn word(&mut self) -> u64 {
        let [first, second, third] = self.shifts;
        self.state ^= (self.state << first) & self.mask;
        self.state ^= self.state >> second;
        self.state ^= (self.state << third) & self.mask;
        self.state
    }
}
