//! Hashes, their digests, and the words in a digest.

use std::fmt;

use hmac::digest::common::BlockSizeUser;
use hmac::{Hmac, KeyInit, Mac, SimpleHmac};
use num_bigint::{BigInt, Sign};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Sha256, Sha512};

/// A hash function (clause 2.1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hash {
    Sha256,
    Sha512,
    Sha1,
    Md5,
    Sha384,
    Sha512To256,
    Sha3With256,
    Sha3With512,
    Keccak256,
}

/// The order of the bytes in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endian {
    /// The most significant first, as hex is read.
    Big,
    /// The least significant first.
    Little,
}

/// Up to 512 bits, in whole hex digits. Only a fault makes one of an odd size.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest {
    bytes: [u8; 64],
    bits: usize,
}

/// A digest to use in place of a real one (clause 7.5).
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Forgery {
    /// What the hash really gives.
    pub real: Digest,
    /// What stands in for it.
    pub digest: Digest,
}

impl Hash {
    /// Each hash, under its name in a scheme file.
    pub const NAMED: [(&str, Self); 9] = [
        ("sha256", Self::Sha256),
        ("sha512", Self::Sha512),
        ("sha1", Self::Sha1),
        ("md5", Self::Md5),
        ("sha384", Self::Sha384),
        ("sha512-256", Self::Sha512To256),
        ("sha3-256", Self::Sha3With256),
        ("sha3-512", Self::Sha3With512),
        ("keccak256", Self::Keccak256),
    ];

    /// A hash's name as people write it, the bits of its digest, and the bytes of its input block.
    fn facts(self) -> (&'static str, usize, usize) {
        match self {
            Self::Sha256 => ("SHA-256", 256, 64),
            Self::Sha512 => ("SHA-512", 512, 128),
            Self::Sha1 => ("SHA-1", 160, 64),
            Self::Md5 => ("MD5", 128, 64),
            Self::Sha384 => ("SHA-384", 384, 128),
            Self::Sha512To256 => ("SHA-512/256", 256, 128),
            Self::Sha3With256 => ("SHA3-256", 256, 136),
            Self::Sha3With512 => ("SHA3-512", 512, 72),
            Self::Keccak256 => ("Keccak-256", 256, 136),
        }
    }

    /// The size of its digest.
    pub fn bits(self) -> usize {
        self.facts().1
    }

    /// The longest key that an HMAC uses as it is.
    pub fn block_len(self) -> usize {
        self.facts().2
    }

    /// The HMAC of `message` under `key`, or with no key its plain hash.
    pub fn of(self, key: Option<&[u8]>, message: &[u8]) -> Digest {
        fn with<D: sha2::Digest, M: Mac + KeyInit>(key: Option<&[u8]>, message: &[u8]) -> Digest {
            let Some(key) = key else { return Digest::new(&D::digest(message)) };
            let keyed = M::new_from_slice(key).expect("HMAC takes a key of any length");
            Digest::new(&keyed.chain_update(message).finalize().into_bytes())
        }
        fn simply<D: sha2::Digest + BlockSizeUser>(key: Option<&[u8]>, message: &[u8]) -> Digest {
            with::<D, SimpleHmac<D>>(key, message)
        }
        match self {
            // `Hmac` is the faster, but not every hash supports it.
            Self::Sha256 => with::<Sha256, Hmac<Sha256>>(key, message),
            Self::Sha512 => with::<Sha512, Hmac<Sha512>>(key, message),
            Self::Sha1 => simply::<sha1::Sha1>(key, message),
            Self::Md5 => simply::<md5::Md5>(key, message),
            Self::Sha384 => simply::<sha2::Sha384>(key, message),
            Self::Sha512To256 => simply::<sha2::Sha512_256>(key, message),
            Self::Sha3With256 => simply::<sha3::Sha3_256>(key, message),
            Self::Sha3With512 => simply::<sha3::Sha3_512>(key, message),
            Self::Keccak256 => simply::<sha3::Keccak256>(key, message),
        }
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.facts().0)
    }
}

impl Digest {
    /// The first 64 of these bytes.
    pub fn new(given: &[u8]) -> Self {
        let (mut bytes, len) = ([0; 64], given.len().min(64));
        bytes[..len].copy_from_slice(&given[..len]);
        Self { bytes, bits: len * 8 }
    }

    /// From up to 128 hex digits.
    pub fn from_hex(text: &str) -> Option<Self> {
        let mut bytes = [0; 64];
        let padded = if text.len() % 2 == 1 { &format!("{text}0") } else { text };
        hex::decode_to_slice(padded, bytes.get_mut(..padded.len() / 2)?).ok()?;
        Some(Self { bytes, bits: text.len() * 4 })
    }

    pub fn bits(&self) -> usize {
        self.bits
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.bits.div_ceil(8)]
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.bits.div_ceil(8)]
    }

    /// The unsigned word of 1 to 64 `bits` that starts at bit `at` (clause 3.1).
    pub fn word(&self, at: usize, bits: usize, endian: Endian) -> u64 {
        let covering = &self.bytes[at / 8..(at + bits).div_ceil(8)];
        let joined = covering.iter().fold(0_u128, |sum, &byte| sum << 8 | u128::from(byte));
        #[expect(clippy::cast_possible_truncation, reason = "the bits above the word are not wanted")]
        let word = (joined >> ((8 - (at + bits) % 8) % 8)) as u64 & top_word(bits);
        endian.reorder(word, bits)
    }

    /// Changes the digest so that [`Digest::word`] gives `word`.
    pub fn set_word(&mut self, at: usize, bits: usize, endian: Endian, word: u64) {
        let word = endian.reorder(word, bits);
        for (place, bit) in (at..at + bits).rev().enumerate() {
            let mask = 0x80 >> (bit % 8);
            let byte = &mut self.bytes[bit / 8];
            *byte = if word >> place & 1 == 1 { *byte | mask } else { *byte & !mask };
        }
    }

    /// The first `bits` of the digest, or all of it, as one integer (clause 4.6).
    pub fn leading(&self, bits: Option<usize>) -> BigInt {
        let bits = bits.map_or(self.bits, |bits| bits.min(self.bits));
        BigInt::from_bytes_be(Sign::Plus, self.bytes()) >> (self.bytes().len() * 8 - bits)
    }
}

/// The largest word of this many bits.
pub fn top_word(bits: usize) -> u64 {
    u64::MAX >> (64 - bits)
}

impl Endian {
    /// Turns a word as it lies in the digest into its value, or back.
    pub fn reorder(self, word: u64, bits: usize) -> u64 {
        match self {
            Self::Big => word,
            Self::Little => word.swap_bytes() >> (64 - bits),
        }
    }
}

/// In lower-case hex (clause 2.6).
impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = [0; 128];
        hex::encode_to_slice(self.bytes(), &mut digits[..self.bytes().len() * 2]).map_err(|_| fmt::Error)?;
        f.write_str(str::from_utf8(&digits[..self.bits / 4]).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_hex(&String::deserialize(deserializer)?)
            .filter(|digest| Hash::NAMED.iter().any(|(_, hash)| hash.bits() == digest.bits))
            .ok_or_else(|| serde::de::Error::custom("a digest is 32, 40, 64, 96 or 128 hex digits"))
    }
}
