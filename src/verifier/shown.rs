//! Has a verifier show the hashes that it computes (clause 7.7).

use fairvec_harness::{Reply, Request, Session, Shown, ShownHash};

use super::Binding;
use crate::engine::HashCall;
use crate::observation::Hashed;
use crate::rule::{Digest, Hash};
use crate::secrets;
use crate::vector::Vector;

/// A request's place in its batch, and its body.
struct Numbered(usize, Vec<u8>);

impl Request for Numbered {
    fn op(&self) -> usize {
        0
    }

    fn body(&self) -> &[u8] {
        &self.1
    }
}

/// The hashes of each vector. One that cannot be asked has none.
pub(super) fn hashes(session: &mut Session, binding: &Binding, vectors: &[&Vector]) -> Vec<Vec<Hashed>> {
    let mut all = vec![Vec::new(); vectors.len()];
    let requests = vectors.iter().enumerate().filter_map(|(at, vector)| {
        Some(Numbered(at, [&binding.body(vector).ok()?[..], br#","show":["hashes"]"#].concat()))
    });
    session.ask(requests, |Numbered(at, _), reply| {
        if let Reply::Result(json) = reply
            && let Ok(Shown { hashes, .. }) = serde_json::from_str(json)
        {
            all[at] = hashes.iter().filter_map(|shown| read(shown, vectors[at])).collect();
        }
    });
    all
}

/// A shown hash, unless no rule can have its function, or it holds a secret that no report may.
fn read(shown: &ShownHash, vector: &Vector) -> Option<Hashed> {
    let plain = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_lowercase();
    let (_, hash) = Hash::NAMED.into_iter().find(|(name, _)| plain(name) == plain(&shown.algorithm))?;
    let key = shown.key.as_ref().map(hex::decode).transpose().ok()?;
    let call = HashCall { hash, key, message: hex::decode(&shown.message).ok()? };
    let is_secret = |bytes: &Vec<u8>| secrets::is_echoed_in(&String::from_utf8_lossy(bytes).as_ref().into());
    // The digest that is shown may be a forged one.
    let digest = Digest::from_hex(&shown.digest).filter(|_| vector.forged.is_empty());
    let digest = digest.unwrap_or_else(|| call.digest());
    let has_secret = call.key.iter().chain([&call.message]).any(is_secret);
    (!has_secret).then_some(Hashed { call, digest })
}
