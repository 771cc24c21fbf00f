//! Three schemes written out for people to read, with a function for each op.
//!
//! Each module follows its page in `spec/schemes/`, and numbers in brackets are clauses of `spec/stages.md`.
//! An input outside the range that the spec states gives an [`Error`], never a panic.
//!
//! A game comes in two halves: one makes the digests, and one, named `…_from`, takes them. To reach an edge
//! for which no seed can be found, give the second half a forged digest.
//!
//! ```
//! use fairvec::reference::{Seeds, dice_sha512};
//!
//! let server_seed = "293d5d2ddd365f54759283a8097ab2640cbe6f8864adc2b1b31e65c14c999f04";
//! let seeds = Seeds::new(server_seed, "ClientSeedForDiceSites.com", 6)?;
//! assert_eq!(dice_sha512::roll(seeds), 2795);
//! assert_eq!(dice_sha512::roll_from(&[0xff; 64]), 9999); // All 25 windows are rejected.
//! # Ok::<(), fairvec::reference::Error>(())
//! ```

pub mod betkyo;
pub mod dice_sha512;
pub mod yeet;

use std::fmt;

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256, Sha512};

/// Why an op gives no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The published rule ends in an error, so a verifier must refuse too (6.3).
    Refused,
    /// The rule defines no answer, so a verifier may do anything (6.4).
    Undefined,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Refused => "the rule refuses this input (clause 6.3)",
            Self::Undefined => "the rule defines no answer for this input (clause 6.4)",
        })
    }
}

impl std::error::Error for Error {}

/// The three inputs that decide a round.
#[derive(Clone, Copy, Debug)]
pub struct Seeds<'a> {
    server_seed: &'a str,
    client_seed: &'a str,
    nonce: u64,
}

impl<'a> Seeds<'a> {
    /// Undefined if the server seed is empty (1.1) or the nonce is 2^53 or more (1.3).
    pub fn new(server_seed: &'a str, client_seed: &'a str, nonce: u64) -> Result<Self, Error> {
        undefined_unless(!server_seed.is_empty() && nonce < 1 << 53)?;
        Ok(Self { server_seed, client_seed, nonce })
    }
}

/// The bytes of an input that is defined only as 64 lower-case hex digits, such as Betkyo's `digest` (1.5).
pub fn bytes(digits: &str) -> Result<[u8; 32], Error> {
    lower_case_hex(digits)?.try_into().map_err(|_| Error::Undefined)
}

fn lower_case_hex(digits: &str) -> Result<Vec<u8>, Error> {
    undefined_unless(!digits.contains(char::is_uppercase))?;
    hex::decode(digits).map_err(|_| Error::Undefined)
}

fn undefined_unless(condition: bool) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Undefined) }
}

fn sha256_hex(message: &[u8]) -> String {
    hex::encode(Sha256::digest(message))
}

fn hmac_sha256(key: &[u8], message: &[u8]) -> [u8; 32] {
    let hmac = Hmac::<Sha256>::new_from_slice(key).expect("an HMAC key may have any length (2.1)");
    hmac.chain_update(message).finalize().into_bytes().into()
}

fn hmac_sha512(key: &[u8], message: &[u8]) -> [u8; 64] {
    let hmac = Hmac::<Sha512>::new_from_slice(key).expect("an HMAC key may have any length (2.1)");
    hmac.chain_update(message).finalize().into_bytes().into()
}
