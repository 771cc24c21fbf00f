//! The last digits of a candidate: the only bytes that differ from lane to lane.

use super::super::{SLOT_LEN, spell};
use super::lanes::{Lanes, MAX_LANES};
use super::rounds::State;
use super::text::{Text, absorb};
use super::word::Word;

const FAST_DIGITS: usize = 4;

/// How many candidates share their other digits, the slow ones.
pub const SWEEP_LEN: u64 = 1 << (4 * FAST_DIGITS);

/// The fast digits of `first` and the candidates after it, in the top bytes of a lane each.
#[inline(always)]
pub fn fast_digits<L: Lanes>(first: u64) -> L {
    let mut words = [L::Word::default(); MAX_LANES];
    for (word, lane) in words[..L::COUNT].iter_mut().zip(0..) {
        // Arithmetic where `spell` has a table, so that the loop is vectorised.
        let value = (first % SWEEP_LEN) as u32 + lane;
        let bytes = (value & 0xff00) << 8 | value & 0xff;
        let nibbles = (bytes << 4 | bytes) & 0x0f0f_0f0f;
        let letters = (nibbles + 0x0606_0606) >> 4 & 0x0101_0101;
        let digits = nibbles + u32::from_be_bytes(*b"0000") + letters * u32::from(b'a' - b'0' - 10);
        *word = L::Word::from_top(u64::from(digits) << 32);
    }
    L::load(&words)
}

/// `bytes` with the slow digits of `candidate` in the slot at `offset`, and zeros for the fast ones.
pub fn with_slow_digits(bytes: &[u8], offset: usize, candidate: u64) -> Vec<u8> {
    let (mut bytes, mut digits) = (bytes.to_vec(), spell(candidate));
    digits[SLOT_LEN - FAST_DIGITS..].fill(0);
    bytes[offset..][..SLOT_LEN].copy_from_slice(&digits);
    bytes
}

/// The place of the fast digits in a text: a word, or parts of two.
pub struct Gap<L> {
    first: usize,
    last: usize,
    shift: u32,
    /// The two words that hold the digits, with the digits zeroed.
    bare: [L; 2],
}

impl<L: Lanes> Gap<L> {
    pub fn new(text: &mut Text<L>, slot_offset: usize) -> Self {
        let (start, end) = (slot_offset + SLOT_LEN - FAST_DIGITS, slot_offset + SLOT_LEN);
        let (first, last) = (start / L::Word::BYTES, (end - 1) / L::Word::BYTES);
        #[expect(clippy::cast_possible_truncation, reason = "less than the bits of a word")]
        let shift = (8 * (start % L::Word::BYTES)) as u32;
        Self { first, last, shift, bare: [*text.word(first), *text.word(last)] }
    }

    /// Writes the digits. The schedules are then out of date.
    #[inline(always)]
    pub fn fill(&self, text: &mut Text<L>, digits: L) {
        *text.word(self.first) = self.bare[0].xor(digits.shr(self.shift));
        if self.last != self.first {
            *text.word(self.last) = self.bare[1].xor(digits.shl(L::Word::BITS - self.shift));
        }
    }
}

/// The hash of a text with a gap. All blocks and rounds before the gap are done once.
pub struct GappedHash<L> {
    text: Text<L>,
    gap: Gap<L>,
    before_block: State<L>,
    before_word: State<L>,
}

impl<L: Lanes> GappedHash<L> {
    pub fn new(start: &State<L>, mut text: Text<L>, slot_offset: usize) -> Self {
        let gap = Gap::new(&mut text, slot_offset);
        let (mut before_block, mut before_word) = (*start, *start);
        absorb(&text.blocks[..gap.first / 16], &mut before_block);
        text.blocks[gap.first / 16].run(
            0..gap.first % 16,
            &before_block,
            &[L::from_top(0); 8],
            &mut before_word,
        );
        Self { text, gap, before_block, before_word }
    }

    #[inline(always)]
    pub fn hash(&mut self, digits: L, digest: &mut State<L>) {
        let (block, round) = (self.gap.first / 16, self.gap.first % 16);
        self.gap.fill(&mut self.text, digits);
        for block in &mut self.text.blocks[block..=self.gap.last / 16] {
            block.extend();
        }
        self.text.blocks[block].run(round..L::Word::ROUNDS, &self.before_word, &self.before_block, digest);
        absorb(&self.text.blocks[block + 1..], digest);
    }
}
