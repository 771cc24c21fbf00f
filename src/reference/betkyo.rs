//! Betkyo: the first 64 bits of an HMAC-SHA256 become a double, and each game scales that double.

use super::{Error, Seeds, hmac_sha256, sha256_hex, undefined_unless};

/// `betkyo/commit`: the SHA-256 of the server seed's text (2.3), in hex (2.6).
pub fn commit(server_seed: &str) -> Result<String, Error> {
    undefined_unless(!server_seed.is_empty())?;
    Ok(sha256_hex(server_seed.as_bytes()))
}

/// `betkyo/u56`: the first 56 bits over 2^56. Rounding can make it exactly 1.0 (4.1).
pub fn u56(digest: &[u8; 32]) -> f64 {
    double(word(digest, 56)) / double(1 << 56)
}

/// `betkyo/u64`: the first 64 bits over 2^64. Rounding can make it exactly 1.0 (4.1).
pub fn u64(digest: &[u8; 32]) -> f64 {
    double(word(digest, 64)) / 18_446_744_073_709_551_616.0
}

/// `betkyo/h52`: the first 52 bits.
pub fn h52(digest: &[u8; 32]) -> u64 {
    word(digest, 52)
}

/// `betkyo/bust100`: a crash point in hundredths. The quotient is exact: doubles give other results (4.2).
pub fn bust100(digest: &[u8; 32]) -> u64 {
    const TWO_52: u64 = 1 << 52;
    let h = h52(digest);
    ((100 * TWO_52 - h) / (TWO_52 - h)).clamp(100, 1_000_000)
}

/// `betkyo/scale`: 0 to n − 1. No clamp is published, so it is undefined where u64 is 1.0 (6.4).
pub fn scale(digest: &[u8; 32], n: u32) -> Result<u32, Error> {
    undefined_unless((2..=1_000_000).contains(&n) && u64(digest) < 1.0)?;
    Ok(floor(u64(digest) * f64::from(n)))
}

/// Block k of a round (2.4). Each draw takes a block of its own (3.5).
pub fn block(Seeds { server_seed, client_seed, nonce }: Seeds, k: u32) -> [u8; 32] {
    hmac_sha256(server_seed.as_bytes(), format!("{client_seed}-{nonce}-{k}").as_bytes())
}

/// `betkyo/uniform`: [`u64()`] of the block at the cursor.
pub fn uniform(seeds: Seeds, cursor: u32) -> Result<f64, Error> {
    undefined_unless(cursor <= 1000)?;
    Ok(u64(&block(seeds, cursor)))
}

/// `betkyo/limbo`: a multiplier in hundredths.
pub fn limbo(seeds: Seeds) -> u32 {
    limbo_from(&block(seeds, 0))
}

/// [`limbo`] on the given block. The order of operations matters (4.3), and u = 1.0 gives the cap (4.5).
pub fn limbo_from(block: &[u8; 32]) -> u32 {
    floor((0.99 / (1.0 - u64(block))) * 100.0).clamp(100, 1_000_000)
}

/// `betkyo/roulette`: a pocket, 0 to 36.
pub fn roulette(seeds: Seeds) -> u32 {
    roulette_from(&block(seeds, 0))
}

/// [`roulette`] on the given block. Without the clamp, u = 1.0 would give 37 (4.5).
pub fn roulette_from(block: &[u8; 32]) -> u32 {
    floor(u64(block) * 37.0).min(36)
}

/// `betkyo/sicbo`: three dice, 1 to 6, as drawn (5.1).
pub fn sicbo(seeds: Seeds) -> [u32; 3] {
    sicbo_from([0, 1, 2].map(|k| block(seeds, k)))
}

/// [`sicbo`] on the given blocks, one for each die.
pub fn sicbo_from(blocks: [[u8; 32]; 3]) -> [u32; 3] {
    blocks.map(|block| floor(u64(&block) * 6.0).min(5) + 1)
}

/// `betkyo/koban`: a 0 or 1 for each flip (5.1).
pub fn koban(seeds: Seeds, flips: u32) -> Result<Vec<u32>, Error> {
    undefined_unless((1..=20).contains(&flips))?;
    Ok(koban_from((0..flips).map(|k| block(seeds, k))))
}

/// [`koban`] on the given blocks, one for each flip.
pub fn koban_from(blocks: impl Iterator<Item = [u8; 32]>) -> Vec<u32> {
    blocks.map(|block| if u64(&block) < 0.5 { 0 } else { 1 }).collect()
}

/// The big-endian word of up to 64 bits at the start of a digest (3.1).
fn word(digest: &[u8; 32], bits: u32) -> u64 {
    digest[..8].iter().fold(0, |word, &byte| word * 256 + u64::from(byte)) >> (64 - bits)
}

#[expect(clippy::cast_precision_loss, reason = "the rule rounds a word once, to nearest, ties to even (4.1)")]
fn double(word: u64) -> f64 {
    word as f64
}

/// The floor (4.4). Only limbo goes past 2^32, up to infinity, and its cap makes all such values equal.
#[expect(clippy::cast_possible_truncation, reason = "the cast saturates, far above limbo's cap (4.5)")]
#[expect(clippy::cast_sign_loss, reason = "no formula here gives a negative number")]
fn floor(x: f64) -> u32 {
    x.floor() as u32
}
