//! A verifier that hashes the wrong bytes never meets the digests that the vectors aim at, so that bug would
//! hide any later one. This aims the vectors at the hashes that it does compute.

use crate::faults::{self, Mutant};
use crate::observation::{Got, Observation, Tally};
use crate::rule::{Digest, Forgery};
use crate::scheme::Op;
use crate::value::Value;
use crate::vector::Vector;
use crate::{edges, mining};

/// How many ordinary rounds show what a verifier hashes.
const ROUNDS: usize = 32;

/// The op as a verifier hashes it.
pub(super) struct Rehashed<'a> {
    right: &'a Op,
    faulty: Mutant,
}

/// What each hash of a round comes out as, before any forging.
fn digests(mutant: &Mutant, input: &[Value], forged: &[Forgery]) -> Vec<Digest> {
    let mut hashes = Vec::<(_, _, Digest)>::new();
    drop(mutant.run_watched(input, forged, &mut hashes));
    hashes.into_iter().map(|(.., real)| real).collect()
}

impl<'a> Rehashed<'a> {
    /// The fault in the hashing that explains most of a verifier's ordinary rounds, if there is one.
    pub fn find(op: &'a Op, tally: &Tally) -> Option<Self> {
        let ordinary = tally.observations.iter().filter(|seen| seen.vector.edge.is_none());
        let wrong: Vec<_> = ordinary.take(ROUNDS).filter(|seen| seen.wrong.is_some()).collect();
        if wrong.len() < ROUNDS / 4 {
            return None;
        }
        let right = Mutant::from(&op.rule);
        let explained = |faulty: &Mutant| {
            let is_explained = |seen: &&&Observation| {
                let input = &seen.vector.input;
                faulty.run(input, &[]).ok().map(Got::Answer) == seen.wrong
                    && digests(faulty, input, &[]) != digests(&right, input, &[])
            };
            wrong.iter().filter(is_explained).count()
        };
        let rules = faults::of(op).into_iter().map(|fault| fault.apply(&op.rule));
        let (count, faulty) = rules.map(|rule| (explained(&rule), rule)).min_by_key(|(count, _)| !count)?;
        (count * 4 >= wrong.len() * 3).then(|| Self { right: op, faulty })
    }

    /// A forged vector, with each of the verifier's hashes forged into the digest that the rule has there.
    pub fn aim(&self, mut vector: Vector) -> Vector {
        let forged_into = |real: Digest| {
            vector.forged.iter().find(|forgery| forgery.real == real).map_or(real, |forgery| forgery.digest)
        };
        let wanted: Vec<_> = digests(&(&self.right.rule).into(), &vector.input, &vector.forged)
            .into_iter()
            .map(forged_into)
            .collect();
        // A forged digest decides whether there is a next hash, and may be part of its key.
        for (nth, wanted) in wanted.iter().enumerate() {
            let Some(&real) = digests(&self.faulty, &vector.input, &vector.forged).get(nth) else {
                break;
            };
            let mut digest = real;
            digest.bytes_mut().iter_mut().zip(wanted.bytes()).for_each(|(byte, wanted)| *byte = *wanted);
            if digest != real && vector.forged.iter().all(|forgery| forgery.real != real) {
                vector.forged.push(Forgery { real, digest });
            }
        }
        vector
    }

    /// Real seeds that reach the op's edges under the verifier's hashing.
    pub fn real_seeds(&self) -> impl Iterator<Item = Vector> + Send {
        let found = mining::search(self.right, Some(&self.faulty), &edges::targets(self.right), Vec::new());
        found
            .into_iter()
            .filter_map(|(edge, input)| Vector::new(&self.right.rule, input, Vec::new(), Some(edge)))
    }
}
