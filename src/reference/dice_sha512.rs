//! A dice roll from 0.00 to 99.99, read from one HMAC-SHA512.

use super::{Error, Seeds, hmac_sha512, sha256_hex, undefined_unless};

/// The side of the target that a bet is on (4.7).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Wins if roll < target.
    Under,
    /// Wins if roll > target.
    Over,
}

/// `dice-sha512/commit`: the SHA-256 of the server seed's text (2.3), in hex (2.6).
pub fn commit(server_seed: &str) -> Result<String, Error> {
    undefined_unless(!server_seed.is_empty())?;
    Ok(sha256_hex(server_seed.as_bytes()))
}

/// `dice-sha512/roll`: 0 to 9999, in hundredths.
pub fn roll(seeds: Seeds) -> u32 {
    roll_from(&digest(seeds))
}

/// The digest of a round. The key is the server seed's text, even when that looks like hex (2.3).
pub fn digest(Seeds { server_seed, client_seed, nonce }: Seeds) -> [u8; 64] {
    hmac_sha512(server_seed.as_bytes(), format!("{client_seed}-{nonce}").as_bytes())
}

/// The first window below 1,000,000, mod 10,000 (3.2), or 9999 if all 25 are rejected (3.4).
pub fn roll_from(digest: &[u8; 64]) -> u32 {
    let hex_digits: Vec<u8> = digest.iter().flat_map(|byte| [byte / 16, byte % 16]).collect();
    // A window is 5 hex digits (3.1). The 3 digits that are left over are never read (3.3).
    for window in hex_digits.chunks_exact(5) {
        let word = window.iter().fold(0, |word, &digit| word * 16 + u32::from(digit));
        if word < 1_000_000 {
            return word % 10_000;
        }
    }
    9999
}

/// `dice-sha512/win`: a tie loses on both sides (4.7). Undefined for a target that no roll can beat.
pub fn win(roll: u32, target: u32, side: Side) -> Result<bool, Error> {
    match (roll, target, side) {
        (0..=9999, 1..=9999, Side::Under) => Ok(roll < target),
        (0..=9999, 0..=9998, Side::Over) => Ok(roll > target),
        _ => Err(Error::Undefined),
    }
}

/// `dice-sha512/payout`: exact (4.2), with the multiplication first (4.3). The product stays below 2^113.
pub fn payout(amount: u128, chance_units: u32) -> Result<u128, Error> {
    undefined_unless(amount <= 10_u128.pow(30) && (1..=9999).contains(&chance_units))?;
    Ok(amount * 9900 / u128::from(chance_units))
}
