//! Keys and messages as blocks of words, and their hashes.

use super::lanes::Lanes;
use super::rounds::{Schedule, State};
use super::word::Word;

/// Whole blocks. Each keeps its schedule, so a block that never changes is extended once.
pub struct Text<L> {
    pub blocks: Vec<Schedule<L>>,
}

impl<L: Lanes> Text<L> {
    pub const BLOCK_LEN: usize = 16 * L::Word::BYTES;

    /// `bytes` with the hash's padding (FIPS 180-4, 5.1), to be hashed after `blocks_before` others.
    pub fn padded(bytes: &[u8], blocks_before: usize) -> Self {
        let bit_len = 8 * (blocks_before * Self::BLOCK_LEN + bytes.len()) as u64;
        let padded_len = (bytes.len() + 1 + 2 * L::Word::BYTES).next_multiple_of(Self::BLOCK_LEN);
        let mut bytes = [bytes, &[0x80]].concat();
        bytes.resize(padded_len - size_of::<u64>(), 0);
        bytes.extend(bit_len.to_be_bytes());
        Self { blocks: bytes.chunks(Self::BLOCK_LEN).map(Self::block).collect() }
    }

    /// `bytes`, filled up with zeros to a block.
    pub fn block(bytes: &[u8]) -> Schedule<L> {
        let mut block = Schedule([L::from_top(0); _]);
        for (word, bytes) in block.0.iter_mut().zip(bytes.chunks(L::Word::BYTES)) {
            *word = L::from_top(bytes.iter().rfold(0, |top, &byte| top >> 8 | u64::from(byte) << 56));
        }
        block.extend();
        block
    }

    /// Sets `digest` to the hash of the blocks from `start`.
    #[inline(always)]
    pub fn hash(&self, start: &State<L>, digest: &mut State<L>) {
        self.blocks[0].compress(start, digest);
        absorb(&self.blocks[1..], digest);
    }

    #[inline(always)]
    pub fn word(&mut self, index: usize) -> &mut L {
        &mut self.blocks[index / 16].0[index % 16]
    }
}

#[inline(always)]
pub fn absorb<L: Lanes>(blocks: &[Schedule<L>], state: &mut State<L>) {
    for block in blocks {
        let start = *state;
        block.compress(&start, state);
    }
}
