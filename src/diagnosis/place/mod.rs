//! Places the failures that no fault predicts: at which stage the verifier leaves the rule, and what is seen there.

pub(super) mod bench;
mod hashing;
mod inputs;
mod lists;
mod plain;
mod reading;
mod results;

use std::mem::discriminant;

use indexmap::IndexMap;

pub use hashing::joined;
pub(super) use hashing::parting;
pub(super) use plain::plain;

use super::clue::{Agreement, Clue};
use super::inquiry::Inquiry;
use crate::faults::{Mutant, Stage};
use crate::observation::Got;
use crate::vector::Reach;

/// Failures that are taken to have one cause, and what is known of it.
#[derive(Default)]
pub(super) struct Placed {
    /// The positions of its clues.
    pub clues: Vec<usize>,
    pub stage: Option<Stage>,
    pub cause: Option<Seen>,
    pub evidence: Vec<String>,
    /// A reach that has been measured in a way of its own.
    pub reach: Option<Reach>,
    /// Whether its clues part from the rule at a hash.
    pub is_of_hashes: bool,
}

/// A cause that is seen, and not predicted.
#[derive(Clone)]
pub(super) struct Seen {
    pub name: String,
    pub says: String,
    pub clause: &'static str,
    pub fix: &'static str,
}

impl Placed {
    fn at(stage: Stage) -> Self {
        Self { stage: Some(stage), ..Self::default() }
    }

    fn because(
        self,
        name: impl Into<String>,
        clause: &'static str,
        says: impl Into<String>,
        fix: &'static str,
    ) -> Self {
        Self { cause: Some(Seen { name: name.into(), says: says.into(), clause, fix }), ..self }
    }

    fn showing(mut self, evidence: impl Into<String>) -> Self {
        self.evidence.push(evidence.into());
        self
    }
}

/// Some failures of one kind, and the rule with the faults that have been named.
struct Group<'a> {
    inquiry: &'a Inquiry<'a>,
    rule: &'a Mutant,
    /// The simplest first.
    failures: Vec<&'a Clue>,
    /// The clues that the rule predicts.
    passing: &'a [&'a Clue],
}

impl Group<'_> {
    fn simplest(&self) -> &Clue {
        self.failures[0]
    }

    fn got(&self) -> Option<&Got> {
        self.simplest().seen.wrong.as_ref()
    }

    /// How many ordinary rounds fail in this way, and how many pass.
    fn ordinary(&self) -> (usize, usize) {
        let count = |clues: &[&Clue]| clues.iter().filter(|clue| clue.is_ordinary()).count();
        (count(&self.failures), count(self.passing))
    }

    fn place(&self) -> Placed {
        if self.got().is_some_and(Got::is_breakdown) {
            return plain::breakdown(self);
        }
        if !self.inquiry.has_evidence() {
            return Placed::default();
        }
        let tests = [inputs::place, lists::place, reading::place, results::place];
        let unsteady = plain::unsteady(self.inquiry, self.simplest());
        unsteady.or_else(|| tests.iter().find_map(|test| test(self))).unwrap_or_default()
    }
}

/// The failures among some clues that a rule does not predict, in groups, each with its place.
pub(super) fn groups(inquiry: &Inquiry<'_>, rule: &Mutant, clues: &[usize]) -> Vec<Placed> {
    let (mut parted, mut wrong, mut passing) = (Vec::new(), Vec::new(), Vec::new());
    for (at, clue) in clues.iter().map(|&at| (at, &inquiry.clues[at])) {
        let comparison = clue.compare(rule);
        let is_wrong = matches!(comparison.answer, Agreement::Contradicts | Agreement::Ignores)
            || comparison.answer == Agreement::Allows && inquiry.fits.is_empty() && comparison.hashes_alike();
        match (clue.is_failure() && !clue.is_fresh, is_wrong) {
            (true, _) => {
                parted.extend((!comparison.hashes_alike()).then_some(at));
                wrong.extend(is_wrong.then_some(at));
            }
            (false, true) => continue,
            (false, false) => {}
        }
        passing.extend((!is_wrong).then_some(clue));
    }
    // Of very many long rounds, the hashes of only some are read.
    if !parted.is_empty() {
        parted.extend(wrong.extract_if(.., |at| inquiry.clues[*at].view.is_none()));
    }

    let kind =
        |clue: &Clue| (clue.seen.wrong.as_ref().map(discriminant), clue.seen.vector.expected.is_some());
    let common: Vec<_> =
        wrong.iter().map(|&at| &inquiry.clues[at]).filter(|it| it.is_ordinary()).map(kind).collect();
    let mut kinds: IndexMap<_, Vec<usize>> = IndexMap::new();
    for at in wrong {
        let clue = &inquiry.clues[at];
        // Where ordinary rounds fail too, a round with an odd input may fail just as they do.
        let is_apart = !common.contains(&kind(clue)) && !clue.seen.wrong.iter().any(Got::is_breakdown);
        let input = clue.seen.vector.family().input.filter(|_| is_apart);
        kinds.entry((kind(clue), input)).or_default().push(at);
    }
    let at_hashes = hashing::groups(inquiry, rule, &parted).into_iter().map(|placed| {
        let unsteady = plain::unsteady(inquiry, &inquiry.clues[placed.clues[0]]);
        Placed { clues: placed.clues.clone(), ..unsteady.unwrap_or(placed) }
    });
    let others = kinds.into_values().map(|mut clues| {
        clues.sort_by_cached_key(|&at| inquiry.clues[at].seen.vector.complexity());
        let failures = clues.iter().map(|&at| &inquiry.clues[at]).collect();
        Placed { clues, ..Group { inquiry, rule, failures, passing: &passing }.place() }
    });
    merged(at_hashes.chain(others).collect())
}

/// One bug can show in several groups. Each joins a larger one of its stage, unless their causes differ.
fn merged(mut groups: Vec<Placed>) -> Vec<Placed> {
    groups.sort_by_key(|placed| std::cmp::Reverse(placed.clues.len()));
    let mut merged: Vec<Placed> = Vec::new();
    for new in groups {
        let name = |placed: &Placed| placed.cause.as_ref().map(|cause| cause.name.clone());
        let joins =
            |old: &&mut Placed| old.stage == new.stage && (new.cause.is_none() || name(old) == name(&new));
        match merged.iter_mut().find(joins) {
            Some(old) => old.clues.extend(new.clues),
            None => merged.push(new),
        }
    }
    merged
}
