//! The places in a digest at which casinos read a word.

use super::draft::{Keys, keys};
use crate::rule::{Digest, Endian, Hash};

/// The widths of words, the commonest first.
pub const WIDTHS: [usize; 16] = [32, 52, 20, 64, 40, 48, 56, 60, 53, 24, 16, 28, 36, 44, 12, 8];
/// A sliding word starts at the hex digit that so many leading bits give, modulo so many places.
const SLIDE: (usize, u64) = (60, 47);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word {
    pub start: usize,
    pub bits: usize,
    pub endian: Endian,
    /// Whether the digest itself says where the word starts.
    pub slides: bool,
    /// What the word is reduced by before it is taken for a fraction, if anything.
    pub modulus: Option<u64>,
}

impl Word {
    pub fn new(start: usize, bits: usize) -> Self {
        Self { start, bits, endian: Endian::Big, slides: false, modulus: None }
    }

    /// The words of one rarity, from 0 to 2, in the digests of a hash.
    pub fn all(hash: Hash, rarity: usize) -> Vec<Self> {
        let size = hash.bits();
        let little = |start, bits| Self { endian: Endian::Little, ..Self::new(start, bits) };
        let mut usual = Vec::from_iter(WIDTHS.map(|bits| Self::new(0, bits)));
        usual.extend([little(0, 32), little(0, 64)]);
        usual.extend((size >= 256).then_some(Self { slides: true, ..Self::new(0, 53) }));
        // The whole digest is slow to try, so it counts as usual only with the hash of smart contracts.
        usual.extend((hash == Hash::Keccak256).then_some(Self::new(0, size)));

        let mut rare = Vec::from_iter([size, 256, 128].map(|bits| Self::new(0, bits)));
        rare.extend([Self::new(1, 31), Self { modulus: Some(100_000_000), ..Self::new(0, 32) }]);
        rare.extend([16, 24, 40, 48, 56].map(|bits| little(0, bits)));
        rare.extend([32, 52, 64, 20, 16, 8].map(|bits| Self::new(size - bits, bits)));
        let starts = [4, 8, 16, 32, 64, 96, 128, size / 2 - 16];
        rare.extend(starts.into_iter().flat_map(|start| [32, 52].map(|bits| Self::new(start, bits))));

        let starts = (4..size).step_by(4).filter(|start| start % 8 == 0 || *start < 64);
        let at = |start| {
            let big = WIDTHS[..11].iter().map(move |&bits| Self::new(start, bits));
            big.chain([little(start, 32), little(start, 64)].into_iter().filter(move |_| start % 32 == 0))
        };
        let tiers = [usual, rare, starts.flat_map(at).collect()];
        let mut words = Vec::new();
        for word in tiers[rarity].iter().filter(|word| word.start + word.bits <= size) {
            let is_new = !words.contains(word) && tiers[..rarity].iter().all(|tier| !tier.contains(word));
            words.extend(is_new.then_some(*word));
        }
        words
    }

    /// Whether it is too wide for [`Word::read`].
    pub fn is_wide(&self) -> bool {
        self.bits > 64
    }

    /// How many values it can have.
    #[expect(clippy::cast_precision_loss, reason = "a power of two or a small number is exact")]
    pub fn count(&self) -> f64 {
        self.modulus.map_or((1_u128 << self.bits.min(64)) as f64, |modulus| modulus as f64)
    }

    /// The word of this index in a digest, if it has so many.
    pub fn read(&self, digest: &Digest, nth: usize) -> Option<u64> {
        let slide = if self.slides { digest.word(0, SLIDE.0, Endian::Big) % SLIDE.1 * 4 } else { 0 };
        let at = self.start + usize::try_from(slide).ok()? + nth * self.bits;
        let word = (at + self.bits <= digest.bits()).then(|| digest.word(at, self.bits, self.endian))?;
        match self.modulus {
            Some(modulus) if word >= (1 << self.bits) / modulus * modulus => self.read(digest, nth + 1),
            Some(modulus) => Some(word % modulus),
            None => Some(word),
        }
    }

    /// Its keys, all but its width.
    pub fn keys(&self) -> Keys {
        let mut all = Keys::new();
        if self.slides {
            all.extend(keys([("read.start", format!("\"digest({}) % {} * 4\"", SLIDE.0, SLIDE.1))]));
        } else if self.start > 0 {
            all.extend(keys([("read.start", self.start)]));
        }
        all.extend(
            keys([("read.endian", "\"little\"")]).into_iter().filter(|_| self.endian == Endian::Little),
        );
        all
    }
}
