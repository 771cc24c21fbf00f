//! The Mersenne Twister MT19937, after Matsumoto and Nishimura's reference.
//!
//! The crate rand_mt does not fit: it ignores a key's words past the 624th, and Python's long seeds have more.

use num_bigint::BigInt;

use super::{bit_pattern, fraction};

const WORDS: usize = 624;
const MIDDLE: usize = 397;

#[derive(Clone)]
pub(super) struct Twister {
    state: [u32; WORDS],
    next: usize,
}

impl Twister {
    /// `init_genrand`, which takes a C `long` and keeps its low 32 bits.
    #[expect(clippy::cast_possible_truncation, reason = "init_genrand drops the high bits")]
    pub(super) fn new(seed: &BigInt) -> Result<Self, &'static str> {
        let bits = bit_pattern(seed, 64).ok_or("init_genrand takes an integer of at most 64 bits")?;
        Ok(Self::from_word(bits as u32))
    }

    /// `init_by_array`. The key has at least one word.
    pub(super) fn from_key(key: &[u32]) -> Self {
        let mut twister = Self::from_word(19_650_218);
        let mut i = 1;
        for (&word, j) in key.iter().zip(0..).cycle().take(WORDS.max(key.len())) {
            i = twister.stir(i, 1_664_525, word.wrapping_add(j));
        }
        for _ in 1..WORDS {
            i = twister.stir(i, 1_566_083_941, u32::from(i).wrapping_neg());
        }
        twister.state[0] = 1 << 31;
        twister
    }

    /// `genrand_int32`. The reference twists all 624 words at once. Twisting each as it is drawn gives the same
    /// words, and a round draws only a few.
    pub(super) fn word(&mut self) -> u32 {
        let i = self.next;
        self.next = (i + 1) % WORDS;
        let joined = (self.state[i] & 0x8000_0000) | (self.state[self.next] & 0x7FFF_FFFF);
        self.state[i] = self.state[(i + MIDDLE) % WORDS] ^ (joined >> 1) ^ ((joined & 1) * 0x9908_B0DF);
        let mut word = self.state[i];
        word ^= word >> 11;
        word ^= (word << 7) & 0x9D2C_5680;
        word ^= (word << 15) & 0xEFC6_0000;
        word ^ (word >> 18)
    }

    /// `genrand_res53`: 27 bits of one word, then 26 bits of the next.
    pub(super) fn double(&mut self) -> f64 {
        let high = u64::from(self.word() >> 5);
        let low = u64::from(self.word() >> 6);
        fraction(high << 26 | low)
    }

    fn from_word(seed: u32) -> Self {
        let mut state = [0; WORDS];
        let mut word = seed;
        for (slot, position) in state.iter_mut().zip(1..) {
            *slot = word;
            word = (word ^ (word >> 30)).wrapping_mul(1_812_433_253).wrapping_add(position);
        }
        Self { state, next: 0 }
    }

    /// Mixes the word before `position` into the word at `position`, and returns the position to stir next.
    fn stir(&mut self, position: u16, multiplier: u32, addend: u32) -> u16 {
        let i = usize::from(position);
        let before = self.state[i - 1];
        self.state[i] =
            (self.state[i] ^ (before ^ (before >> 30)).wrapping_mul(multiplier)).wrapping_add(addend);
        if i + 1 < WORDS {
            return position + 1;
        }
        self.state[0] = self.state[i];
        1
    }
}
