//! What went unasked of one op, and how often real play meets a bug that could hide there.

use std::collections::HashSet;

use rayon::prelude::*;

use super::{Exam, Unasked};
use crate::edges;
use crate::faults;
use crate::observation::{Gap, Skipped, Tally};
use crate::scheme::Op;
use crate::suite::Recipe;
use crate::suite::{RarityEstimator, reach_of};
use crate::value::Value;
use crate::vector::{Reach, Vector, family};

/// An edge that the ordinary rounds should have met this many times needs no vector of its own.
const SURELY_MET: f64 = 10.0;

/// All that went unasked of an exam. `is_named` says whether its wrong answers have a known cause.
pub(super) fn unasked(exam: &Exam<'_>, tally: &Tally, is_named: bool) -> Vec<Unasked> {
    let (op, verifier) = (&exam.subject.op, &exam.subject.label);
    // A verifier with an unknown bug may hash other bytes, and then no seed took it to its edge.
    let met_edges = is_named || exam.rehashed.get().is_some() || !tally.is_right_only_by_chance();
    let skipped = tally.skips.iter().map(|((gap, why), skipped)| {
        let (reach, hides) = match gap {
            Gap::Uncarried | Gap::Excused if skipped.ordinary == 0 => (None, None),
            Gap::Unforged | Gap::LeftOut => hidden(exam, tally, skipped, met_edges).unzip(),
            _ => (reached(tally, skipped), None),
        };
        Unasked { count: skipped.count, reach, hides, gap: *gap, ..Unasked::chosen(&op.name, verifier, why) }
    });
    let passed_over = [
        (exam.supply.is_repeat(), "the vectors that --vector does not choose"),
        (exam.subject.takes_digest, "the hashing, since the function is given its digest"),
        (
            exam.subject.is_sorted && !op.is_order_free && gives_list(op),
            "the order of the list, since it is sorted",
        ),
        (
            !exam.supply.is_repeat() && is_cut(exam, tally),
            "the vectors that have been cut from the vector file",
        ),
    ];
    let passed_over = passed_over.into_iter().filter(|(applies, _)| *applies);
    let unaimed = edges::has_unaimed_steps(op).then(|| Unasked {
        reach: None,
        ..Unasked::chosen(&op.name, verifier, "the steps of the formula, since it both rises and falls")
    });
    let beyond = edges::Turns::of(&op.rule).is_cut.then(|| Unasked {
        gap: Gap::LeftOut,
        ..Unasked::chosen(&op.name, verifier, "some cells or cases, since there are more than a suite holds")
    });
    skipped
        .chain(beyond)
        .chain(passed_over.map(|(_, why)| Unasked::chosen(&op.name, verifier, why)))
        .chain(unaimed)
        .collect()
}

fn gives_list(op: &Op) -> bool {
    let is_listed =
        |result: &Value| result.members().into_iter().chain([result]).any(|it| it.items().is_some());
    Recipe::default().ordinary(op).take(8).any(|round| round.expected.as_ref().is_some_and(is_listed))
}

/// Whether the stored files hold less than their headers say. One that says nothing may hold anything.
fn is_cut(exam: &Exam<'_>, tally: &Tally) -> bool {
    let (mut random, mut edges) = (0, 0);
    for declared in exam.supply.files().map(|file| &file.declared) {
        let mut families =
            family::ALL.iter().filter(|family| declared.flags.iter().any(|it| it == family.name));
        let is_missing = |name| name != family::ORDINARY.name && tally.family(name).total() == 0;
        let Some(count) = declared.random.filter(|_| !families.any(|family| is_missing(family.name))) else {
            return true;
        };
        (random, edges) = (random + count, edges + declared.edges.unwrap_or(0));
    }
    let ordinary = tally.family(family::ORDINARY.name).total();
    ordinary < random || tally.counts().total() - ordinary < edges
}

/// How often real play gets to the skipped vectors themselves.
#[expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]
fn reached(tally: &Tally, skipped: &Skipped) -> Option<Reach> {
    if skipped.ordinary > 0 {
        return Some(Reach::share(
            skipped.ordinary as f64 / tally.family(family::ORDINARY.name).total() as f64,
        ));
    }
    let asked = tally.observations.iter().map(|seen| &seen.vector).filter(|vector| vector.edge.is_some());
    reach_of(
        asked.map(|vector| (vector, false)).chain(skipped.edges.iter().map(|vector| (vector, true))),
        true,
    )
}

/// The widest edge, or catalogued fault, that only the skipped vectors would have shown: its reach and its name.
#[expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]
fn hidden(exam: &Exam<'_>, tally: &Tally, skipped: &Skipped, met_edges: bool) -> Option<(Reach, String)> {
    let asked: Vec<&Vector> = tally.observations.iter().map(|seen| &seen.vector).collect();
    let covered: HashSet<_> = asked.iter().filter(|_| met_edges).map(|vector| vector.edge_key()).collect();
    let rounds = tally.family(family::ORDINARY.name);
    let is_unmet = |reach: Reach| reach.weight() * ((rounds.passed + rounds.diverged) as f64) < SURELY_MET;
    // A trap stands for one fault, and `hidden_faults` weighs those.
    let edges = skipped.edges.iter().filter(|it| it.family() != &family::ARITHMETIC_TRAPS);
    let uncovered = edges.filter(|it| !covered.contains(&it.edge_key()) && is_unmet(it.reach()));
    let of_edges = uncovered
        .flat_map(|vector| &vector.edge)
        .map(|edge| (edge.reach, format!("the edge {:?}", edge.note())));
    let of_faults =
        (!exam.supply.is_repeat()).then(|| hidden_faults(&exam.subject.op, &asked, &skipped.edges));
    // Choosing an input does not choose the digest, so no player can type their way to a forged edge.
    let all = of_edges.chain(of_faults.into_iter().flatten()).filter(|(reach, _)| *reach != Reach::Typed);
    all.max_by(|a, b| a.0.weight().total_cmp(&b.0.weight()))
}

fn hidden_faults(op: &Op, asked: &[&Vector], skipped: &[Vector]) -> Vec<(Reach, String)> {
    let estimator = std::sync::LazyLock::new(|| RarityEstimator::new(op));
    // Forging changes no input, so a fault of the inputs shows as well without it.
    let faults = faults::of(op).into_iter().filter(|fault| fault.scope != faults::Scope::Inputs);
    let is_hidden = |fault: &faults::Fault| {
        let faulty = fault.apply(&op.rule);
        !skipped.is_empty()
            && !asked.iter().rev().any(|vector| vector.catches(&faulty))
            && skipped.iter().any(|vector| vector.catches(&faulty))
    };
    let hidden: Vec<_> = faults.collect::<Vec<_>>().into_par_iter().filter(is_hidden).collect();
    hidden
        .iter()
        .filter_map(|fault| Some((estimator.reach(fault)?, format!("the fault {}", fault.name))))
        .collect()
}
