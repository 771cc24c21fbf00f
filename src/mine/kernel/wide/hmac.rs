//! HMAC (RFC 2104) over any lanes.

use super::lanes::Lanes;
use super::rounds::{Block, State, compress, compress_inline};
use super::text::Text;
use super::word::{INITIAL, Word};

/// The states of the inner and the outer hash after the block that holds the key.
#[derive(Clone, Copy)]
pub struct Keyed<L> {
    pub inner: State<L>,
    pub outer: State<L>,
}

impl<L: Lanes> Keyed<L> {
    /// From a key of one block, or a padded key of several, which its digest stands for.
    #[inline(always)]
    pub fn from_text(key: &Text<L>, digits: L) -> Self {
        if key.blocks.len() == 1 {
            Self::from_block(&key.block(0, digits))
        } else {
            Self::from_digest(&absorb(initial(), key, 0, digits))
        }
    }

    #[inline(always)]
    pub fn from_digest(digest: &State<L>) -> Self {
        Self::from_block(&widen(digest))
    }

    #[inline(always)]
    fn from_block(key: &Block<L>) -> Self {
        Self { inner: absorb_key(key, 0x36), outer: absorb_key(key, 0x5c) }
    }

    /// The HMAC of `message`, of which `inner` has had the first `done` blocks.
    #[inline(always)]
    pub fn sign(&self, message: &Text<L>, done: usize, digits: L) -> State<L> {
        self.finish(&absorb(self.inner, message, done, digits))
    }

    #[inline(never)]
    fn finish(&self, inner_digest: &State<L>) -> State<L> {
        L::enabled(
            #[inline(always)]
            || self.finish_inline(inner_digest),
        )
    }

    /// The outer hash. Half of its block is padding, which folds into constants.
    #[inline(always)]
    pub fn finish_inline(&self, inner_digest: &State<L>) -> State<L> {
        let mut block = widen(inner_digest);
        block[8] = L::from_top(1 << 63);
        block[15] = L::splat(((16 + 8) * L::Word::BITS).into());
        compress_inline(&self.outer, &block)
    }
}

#[inline(always)]
fn initial<L: Lanes>() -> State<L> {
    let mut state = [L::from_top(0); 8];
    for i in 0..8 {
        state[i] = L::from_top(INITIAL[i]);
    }
    state
}

#[inline(always)]
fn widen<L: Lanes>(digest: &State<L>) -> Block<L> {
    let mut block = [L::from_top(0); 16];
    block[..8].copy_from_slice(digest);
    block
}

#[inline(always)]
fn absorb_key<L: Lanes>(key: &Block<L>, pad: u8) -> State<L> {
    let mut block = *key;
    for word in &mut block {
        *word = word.xor(L::from_top(u64::from_be_bytes([pad; 8])));
    }
    compress(&initial(), &block)
}

#[inline(always)]
fn absorb<L: Lanes>(mut state: State<L>, text: &Text<L>, done: usize, digits: L) -> State<L> {
    for index in done..text.blocks.len() {
        state = compress(&state, &text.block(index, digits));
    }
    state
}
