//! Keys and messages as blocks of words, with a gap for the digits that differ from lane to lane.

use super::super::{SLOT_LEN, spell};
use super::lanes::Lanes;
use super::rounds::Block;
use super::word::Word;

/// How many of a candidate's last digits change within a sweep.
pub const FAST_DIGITS: usize = 4;

/// Whole blocks, the same in every lane but for the gap.
pub struct Text<L> {
    pub blocks: Vec<Block<L>>,
    /// The byte offset of the fast digits, which `blocks` holds as zeros.
    pub gap: Option<usize>,
}

impl<L: Lanes> Text<L> {
    pub const BLOCK_LEN: usize = 16 * L::Word::BYTES;

    /// `bytes`, filled up with zeros to a block (RFC 2104, step 1).
    pub fn short_key(bytes: &[u8]) -> Self {
        let mut bytes = bytes.to_vec();
        bytes.resize(Self::BLOCK_LEN, 0);
        Self::of(&bytes)
    }

    /// `bytes` with the hash's padding (FIPS 180-4, 5.1), to be hashed after `blocks_before` others.
    pub fn padded(bytes: &[u8], blocks_before: usize) -> Self {
        let bit_len = 8 * (blocks_before * Self::BLOCK_LEN + bytes.len()) as u64;
        let padded_len = (bytes.len() + 1 + 2 * L::Word::BYTES).next_multiple_of(Self::BLOCK_LEN);
        let mut bytes = [bytes, &[0x80]].concat();
        bytes.resize(padded_len - size_of::<u64>(), 0);
        bytes.extend(bit_len.to_be_bytes());
        Self::of(&bytes)
    }

    fn of(bytes: &[u8]) -> Self {
        let word =
            |bytes: &[u8]| L::from_top(bytes.iter().rfold(0, |top, &byte| top >> 8 | u64::from(byte) << 56));
        let words: Vec<L> = bytes.chunks(L::Word::BYTES).map(word).collect();
        Self { blocks: words.as_chunks().0.to_vec(), gap: None }
    }

    /// Block `index`, with the top bytes of `digits` in whatever part of the gap it holds.
    #[inline(always)]
    pub fn block(&self, index: usize, digits: L) -> Block<L> {
        let mut block = self.blocks[index];
        if let Some(gap) = self.gap {
            let word = gap / L::Word::BYTES;
            #[expect(clippy::cast_possible_truncation, reason = "less than the bits of a word")]
            let shift = (8 * (gap % L::Word::BYTES)) as u32;
            for (word, part) in [(word, digits.shr(shift)), (word + 1, digits.shl(L::Word::BITS - shift))] {
                if word / 16 == index {
                    block[word % 16] = block[word % 16].xor(part);
                }
            }
        }
        block
    }
}

/// `bytes` with the slow digits of `candidate` in the slot at `offset`, and the offset of the gap after them.
pub fn with_slow_digits(bytes: &[u8], offset: usize, candidate: u64) -> (Vec<u8>, Option<usize>) {
    let (mut bytes, mut digits) = (bytes.to_vec(), spell(candidate));
    digits[SLOT_LEN - FAST_DIGITS..].fill(0);
    bytes[offset..][..SLOT_LEN].copy_from_slice(&digits);
    (bytes, Some(offset + SLOT_LEN - FAST_DIGITS))
}
