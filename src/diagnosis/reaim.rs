//! A verifier that hashes the wrong bytes never meets the digests that the vectors aim at, so that bug would
//! hide any later one. This aims the vectors at the hashes that it does compute.

use super::Witness;
use super::hashes::{Alignment, Reading, Show};
use crate::faults::{self, Mutant};
use crate::observation::{Got, Observation, Tally};
use crate::rule::{Digest, Forgery};
use crate::scheme::Op;
use crate::vector::Vector;
use crate::{edges, mining};

/// How many ordinary rounds show what a verifier hashes.
const ROUNDS: usize = 32;
/// How often a verifier shows its hashes for one vector. A forged digest decides whether there is a next hash, and
/// may be part of its key, so each time can bring more to light.
const PASSES: usize = 3;

/// The op as a verifier hashes it.
pub struct Rehashed<'a> {
    op: &'a Op,
    by: Hashing,
}

enum Hashing {
    Fault(Mutant),
    Shown(Alignment),
}

/// What each hash of a round comes out as, before any forging.
fn digests(rule: &Mutant, vector: &Vector) -> Vec<Digest> {
    let mut hashes = Vec::<(_, _, Digest)>::new();
    drop(rule.run_watched(&vector.input, &vector.forged, &mut [&mut hashes]));
    hashes.into_iter().map(|(.., real)| real).collect()
}

impl<'a> Rehashed<'a> {
    /// How a verifier hashes, if that is why its ordinary rounds are wrong.
    pub fn find(op: &'a Op, tally: &Tally, witness: &Witness<'_>) -> Option<Self> {
        let ordinary = tally.observations.iter().filter(|seen| seen.vector.edge.is_none());
        let wrong: Vec<_> = ordinary.take(ROUNDS).filter(|seen| seen.wrong.is_some()).collect();
        if wrong.len() < ROUNDS / 4 {
            return None;
        }
        let by = by_fault(op, &wrong).map(Hashing::Fault).or_else(|| by_showing(op, &wrong, witness))?;
        Some(Self { op, by })
    }

    pub(super) fn alignment(&self) -> Option<Alignment> {
        if let Hashing::Shown(alignment) = self.by { Some(alignment) } else { None }
    }

    /// Gives each forged vector a forgery of each of the verifier's hashes, into the digest that the rule has there.
    pub fn aim(&self, show: Show<'_>, vectors: &mut [Vector]) {
        let right = Mutant::from(&self.op.rule);
        let forged = vectors.iter_mut().filter(|vector| !vector.forged.is_empty());
        let mut pending: Vec<_> = forged.map(|vector| (used_digests(&right, vector), vector)).collect();
        let passes = if self.alignment().is_some() { PASSES } else { usize::MAX };
        for _ in 0..passes {
            let theirs: Vec<Vec<Digest>> = match &self.by {
                Hashing::Fault(faulty) => pending.iter().map(|(_, vector)| digests(faulty, vector)).collect(),
                Hashing::Shown(alignment) => {
                    let shown = show(&Vec::from_iter(pending.iter().map(|(_, vector)| &**vector)));
                    let views = shown.iter().flatten().map(|shown| alignment.view(shown));
                    views.map(|view| view.aligned.iter().map(|hashed| hashed.digest).collect()).collect()
                }
            };
            let mut theirs = theirs.into_iter();
            pending.retain_mut(|(wanted, vector)| {
                forge_into(vector, &theirs.next().unwrap_or_default(), wanted)
            });
            if pending.is_empty() {
                break;
            }
        }
    }

    /// Real seeds that reach the op's edges under the verifier's hashing, if a fault predicts that.
    pub fn real_seeds(&self) -> Vec<Vector> {
        let Hashing::Fault(faulty) = &self.by else { return Vec::new() };
        let found = mining::search(self.op, Some(faulty), &edges::targets(self.op), Vec::new()).into_iter();
        found.filter_map(|(edge, input)| Vector::new(&self.op.rule, input, Vec::new(), Some(edge))).collect()
    }
}

/// The digests that the rule goes on with in a vector's round.
fn used_digests(rule: &Mutant, vector: &Vector) -> Vec<Digest> {
    let used = |real| vector.forged.iter().find(|it| it.real == real).map_or(real, |it| it.digest);
    digests(rule, vector).into_iter().map(used).collect()
}

/// Forges each of `theirs` that is not forged yet into its digest of `wanted`, and says whether there was any.
fn forge_into(vector: &mut Vector, theirs: &[Digest], wanted: &[Digest]) -> bool {
    let before = vector.forged.len();
    for (&real, wanted) in theirs.iter().zip(wanted) {
        let mut digest = real;
        digest.bytes_mut().iter_mut().zip(wanted.bytes()).for_each(|(byte, wanted)| *byte = *wanted);
        if digest != real && vector.forged.iter().all(|forgery| forgery.real != real) {
            vector.forged.push(Forgery { real, digest });
        }
    }
    vector.forged.len() > before
}

/// The fault in the hashing that explains most of these wrong rounds.
fn by_fault(op: &Op, wrong: &[&Observation]) -> Option<Mutant> {
    let right = Mutant::from(&op.rule);
    let explained = |faulty: &Mutant| {
        let is_explained = |seen: &&&Observation| {
            faulty.run(&seen.vector.input, &[]).ok().map(Got::Answer) == seen.wrong
                && digests(faulty, &seen.vector) != digests(&right, &seen.vector)
        };
        wrong.iter().filter(is_explained).count()
    };
    let before_digest = faults::of(op).into_iter().filter(|fault| fault.stage.is_before_digest());
    let rules = before_digest.map(|fault| fault.apply(&op.rule));
    let (count, faulty) = rules.map(|rule| (explained(&rule), rule)).min_by_key(|(count, _)| !count)?;
    (count * 8 >= wrong.len() * 7).then_some(faulty)
}

/// The alignment under which the verifier's hashes are not the rule's, and forging them changes its answers.
fn by_showing(op: &Op, wrong: &[&Observation], witness: &Witness<'_>) -> Option<Hashing> {
    let (right, vectors) = (Mutant::from(&op.rule), Vec::from_iter(wrong.iter().map(|seen| &seen.vector)));
    let shown = witness.can_forge.then(|| witness.hashes(&vectors))??;
    let evidence = |alignment: Alignment| {
        let (mut predicted, mut forged) = (0, Vec::new());
        for (seen, shown) in wrong.iter().zip(&shown) {
            let view = alignment.view(shown);
            let reading = Reading::of(&right, &seen.vector, Some(&view));
            reading.parted?;
            predicted += usize::from(reading.outcome.ok().map(Got::Answer) == seen.wrong);
            let theirs = Vec::from_iter(view.aligned.iter().map(|hashed| hashed.digest));
            forged.push(seen.vector.clone());
            forge_into(forged.last_mut()?, &theirs, &digests(&right, &seen.vector));
        }
        Some((predicted, forged, alignment))
    };
    let mut candidates = Alignment::all().filter_map(evidence);
    // With a second bug after the digest no alignment predicts the answers, and only the plainest may be tried.
    let predicting = candidates.find(|(predicted, ..)| predicted * 2 >= wrong.len());
    let (_, forged, alignment) = predicting.or_else(|| evidence(Alignment::all().next()?))?;
    let answers = witness.ask(forged).into_iter().zip(wrong);
    let changed = answers.filter(|(now, before)| now.as_ref().is_some_and(|now| now.wrong != before.wrong));
    (changed.count() * 3 >= wrong.len()).then_some(Hashing::Shown(alignment))
}
