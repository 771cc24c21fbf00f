//! YEET: the seeds give a round seed, which gives a stream of bytes, which gives unbiased integers.

use super::{Error, Seeds, bytes, hmac_sha256, lower_case_hex, sha256_hex, undefined_unless};

/// `yeet/commit-bytes`: the SHA-256 of the server seed's 32 bytes (2.3).
pub fn commit_bytes(server_seed: &str) -> Result<String, Error> {
    Ok(sha256_hex(&bytes(server_seed)?))
}

/// `yeet/commit-text`: the SHA-256 of the server seed's 64 hex digits, as text (2.3).
pub fn commit_text(server_seed: &str) -> Result<String, Error> {
    bytes(server_seed).map(|_| sha256_hex(server_seed.as_bytes()))
}

/// `yeet/round-seed`, in hex (2.6). The server seed is pasted hex, and is refused if it is not (1.6).
pub fn round_seed(Seeds { server_seed, client_seed, nonce }: Seeds) -> Result<String, Error> {
    // ECMAScript's white space is Unicode's, less U+0085 and plus U+FEFF.
    let text = server_seed.trim_matches(|c: char| (c.is_whitespace() && c != '\u{85}') || c == '\u{feff}');
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    let mut key = [0; 32];
    hex::decode_to_slice(digits, &mut key).map_err(|_| Error::Refused)?;
    Ok(hex::encode(hmac_sha256(&key, format!("{client_seed}:{nonce}:0").as_bytes())))
}

/// Blocks 0, 1, 2 and so on (2.4). A round seed that is not 32 bytes is refused (1.5).
pub fn blocks(round_seed: &str) -> Result<impl Iterator<Item = [u8; 32]> + use<>, Error> {
    let key: [u8; 32] = lower_case_hex(round_seed)?.try_into().map_err(|_| Error::Refused)?;
    Ok((0..=u64::MAX).map(move |k| hmac_sha256(&key, &k.to_le_bytes())))
}

/// `yeet/read`: a run of bytes, in hex, for each count. A count outside 1 to 32 is refused (3.7).
pub fn read(round_seed: &str, counts: &[i64]) -> Result<Vec<String>, Error> {
    read_from(blocks(round_seed)?, counts)
}

/// [`read`] on the given blocks. Undefined if they run out.
pub fn read_from(mut blocks: impl Iterator<Item = [u8; 32]>, counts: &[i64]) -> Result<Vec<String>, Error> {
    undefined_unless((1..=4096).contains(&counts.len()))?;
    let mut unread = Vec::new();
    let mut runs = Vec::new();
    for &count in counts {
        let Ok(count @ 1..=32) = usize::try_from(count) else { return Err(Error::Refused) };
        if count > unread.len() {
            // A read never spans two blocks, so what is left of the old block is dropped (3.5).
            unread = blocks.next().ok_or(Error::Undefined)?.to_vec();
        }
        runs.push(hex::encode(&unread[..count]));
        unread.drain(..count);
    }
    Ok(runs)
}

/// `yeet/uints`: an integer from 0 to n − 1 for each range n (5.1). A range of 0 or less is refused.
pub fn uints(round_seed: &str, ranges: &[i64]) -> Result<Vec<i64>, Error> {
    uints_from(blocks(round_seed)?, ranges)
}

/// [`uints`] on the given blocks, of which it reads as many as it takes. Undefined if they run out.
pub fn uints_from(blocks: impl Iterator<Item = [u8; 32]>, ranges: &[i64]) -> Result<Vec<i64>, Error> {
    const TWO_32: i64 = 1 << 32;
    undefined_unless((1..=4096).contains(&ranges.len()) && ranges.iter().all(|&n| n <= TWO_32))?;
    // A block is exactly 8 little-endian words (3.1), so no byte is ever dropped.
    let mut words = blocks.flat_map(|block| block.as_chunks::<4>().0.to_vec()).map(u32::from_le_bytes);
    let draw = |&n: &i64| match n {
        ..=0 => Err(Error::Refused),
        1 => Ok(0), // Nothing is read (3.6).
        2.. => {
            let limit = TWO_32 - TWO_32 % n;
            let kept = words.find(|&word| i64::from(word) < limit).ok_or(Error::Undefined)?; // (3.2)
            Ok(i64::from(kept) % n)
        }
    };
    ranges.iter().map(draw).collect()
}

/// `yeet/draw`: [`uints`] of the [`round_seed`] (2.5).
pub fn draw(seeds: Seeds, ranges: &[i64]) -> Result<Vec<i64>, Error> {
    uints(&round_seed(seeds)?, ranges)
}
