//! HMAC (RFC 2104) over any lanes.

use super::lanes::Lanes;
use super::rounds::{Schedule, State};
use super::text::Text;
use super::word::{INITIAL, Word};

pub fn initial<L: Lanes>() -> State<L> {
    INITIAL.map(L::from_top)
}

/// An HMAC that is given key after key and message after message, without moving or clearing its blocks.
pub struct Hmac<L> {
    initial: State<L>,
    /// The states of the two hashes after the block that holds the key.
    pub inner: State<L>,
    outer: State<L>,
    key_block: Schedule<L>,
    /// The outer hash's last block: the inner digest and padding.
    digest_block: Schedule<L>,
}

impl<L: Lanes> Hmac<L> {
    pub fn new(key: &[u8]) -> Self {
        let digest_block = Text::padded(&[0; 64][..8 * L::Word::BYTES], 1).blocks.remove(0);
        let (initial, key_block) = (initial(), Text::block(&[]));
        let mut hmac = Self { initial, inner: initial, outer: initial, key_block, digest_block };
        if key.len() <= Text::<L>::BLOCK_LEN {
            hmac.set_key(&Text::block(key).0[..16]);
        } else {
            let mut digest = initial;
            Text::padded(key, 0).hash(&initial, &mut digest);
            hmac.set_key(&digest);
        }
        hmac
    }

    /// Takes a key of up to sixteen words.
    #[inline(always)]
    pub fn set_key(&mut self, key: &[L]) {
        for (pad, state) in [(0x36, &mut self.inner), (0x5c, &mut self.outer)] {
            let pad = L::from_top(u64::from_be_bytes([pad; 8]));
            for (i, word) in self.key_block.0[..16].iter_mut().enumerate() {
                *word = if i < key.len() { key[i].xor(pad) } else { pad };
            }
            self.key_block.extend();
            self.key_block.compress(&self.initial, state);
        }
    }

    /// Sets `digest` to the HMAC of `message`.
    #[inline(always)]
    pub fn sign(&mut self, message: &Text<L>, digest: &mut State<L>) {
        message.hash(&self.inner, self.digest_block.head());
        self.finish(digest);
    }

    /// Where the inner hash goes before [`Self::finish`].
    #[inline(always)]
    pub fn inner_digest(&mut self) -> &mut State<L> {
        self.digest_block.head()
    }

    /// Sets `digest` to the outer hash.
    #[inline(always)]
    pub fn finish(&mut self, digest: &mut State<L>) {
        self.digest_block.extend();
        self.digest_block.compress(&self.outer, digest);
    }
}
