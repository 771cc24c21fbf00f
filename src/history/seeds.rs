//! Commitments, and seeds that stand in a list of their own.

use std::collections::HashMap;
use std::ops::ControlFlow::Continue;

use anyhow::{Result, ensure};

use super::layout::Layout;
use crate::rule::{Digest, Hash, Param, pasted_digits};
use crate::text::grouped;
use crate::value::Value;

const MAX_SEEDS: usize = 1_000_000;

/// The hashes of a seed that a casino may publish: of its text, and of the bytes that its hex spells.
pub fn hashes_of(seed: &str, hash: Hash) -> impl Iterator<Item = Digest> {
    let of_bytes =
        std::iter::once_with(move || hex::decode(pasted_digits(seed)).ok().map(|it| hash.of(None, &it)));
    [hash.of(None, seed.as_bytes())].into_iter().chain(of_bytes.flatten())
}

/// The digest that a cell holds, if it has the length of one.
pub fn as_digest(text: &str) -> Option<Digest> {
    Digest::from_hex(pasted_digits(text))
        .filter(|it| Hash::NAMED.iter().any(|(_, hash)| hash.bits() == it.bits()))
}

/// Whether a commitment is a hash of a seed, by any hash of its length.
pub fn commits_to(commitment: &Digest, seed: &str) -> bool {
    let hashes = Hash::NAMED.iter().filter(|(_, hash)| hash.bits() == commitment.bits());
    hashes.flat_map(|(_, hash)| hashes_of(seed, *hash)).any(|digest| digest == *commitment)
}

/// One record of a list of seeds.
pub(super) struct Listed {
    /// The inputs that it has, and [`Value::Null`] for each other.
    pub inputs: Vec<Value>,
    /// The commitment that stands beside them.
    pub commitment: String,
}

#[derive(Default)]
pub(super) struct Seeds {
    pub listed: Vec<Listed>,
    /// Each record, under the start of each hash of its seed.
    by_hash: HashMap<u64, usize>,
    /// Records under a commitment beside them that is no hash of their seed.
    pub by_broken_hash: HashMap<u64, usize>,
    by_id: HashMap<String, usize>,
}

/// The first 64 bits of a commitment, which tell it from any other in a file.
pub(super) fn key(digest: &Digest) -> u64 {
    digest.word(0, 64, crate::rule::Endian::Big)
}

impl Seeds {
    /// Adds the revealed seeds of a table. `seed_at` is the position of the server seed among the inputs.
    pub fn add(&mut self, layout: &Layout, params: &[Param], seed_at: usize) -> Result<()> {
        layout.table.read(&mut |row| {
            let (inputs, at) = (layout.inputs(params, row)?, self.listed.len());
            let Some(seed) = inputs[seed_at].text() else { return Ok(Continue(())) };
            ensure!(at < MAX_SEEDS, "it lists over {} seeds, the limit", grouped(MAX_SEEDS));
            let commitment = layout.trimmed(layout.commitment.as_ref(), row)?;
            let hashes = [Hash::Sha256, Hash::Sha512].into_iter().flat_map(|hash| hashes_of(seed, hash));
            self.by_hash.extend(hashes.map(|digest| (key(&digest), at)));
            if let Some(digest) = as_digest(&commitment) {
                let is_kept = commits_to(&digest, seed);
                if is_kept { &mut self.by_hash } else { &mut self.by_broken_hash }.insert(key(&digest), at);
            }
            let id = layout.trimmed(layout.seed_id.as_ref(), row)?;
            let earlier =
                Some(id.clone()).filter(|id| !id.is_empty()).and_then(|id| self.by_id.insert(id, at));
            ensure!(
                earlier.is_none_or(|it| self.listed[it].inputs == inputs),
                "two seeds have the id {id:?}"
            );
            self.listed.push(Listed { inputs, commitment });
            Ok(Continue(()))
        })
    }

    /// The record whose seed truly hashes to a commitment.
    pub fn hashing_to(&self, commitment: &str) -> Option<usize> {
        self.by_hash.get(&key(&as_digest(commitment)?)).copied()
    }

    /// The record of a bet with this commitment and this id, either of which may be empty.
    pub fn of(&self, commitment: &str, id: &str) -> Option<&Listed> {
        let beside = || self.by_broken_hash.get(&key(&as_digest(commitment)?)).copied();
        let only = || (self.listed.len() == 1 && commitment.is_empty() && id.is_empty()).then_some(0);
        let at =
            self.hashing_to(commitment).or_else(|| self.by_id.get(id).copied()).or_else(beside).or_else(only);
        at.map(|at| &self.listed[at])
    }
}
