//! From the faults that fit a case, if any, to its findings.

use std::mem::discriminant;

use super::fit::LEAST_EVIDENCE;
use super::shared::shared;
use super::suspects::Suspects;
use super::{Cause, Example, Finding, Unsteady};
use crate::faults::{Fault, Mutant};
use crate::observation::{Got, Observation};
use crate::suite::{RarityEstimator, reach_of};
use crate::text::{counted, shortened};
use crate::vector::Reach;
use crate::vector::family::ORDINARY;

/// How many other fits are named.
const MOST_OTHERS: usize = 24;

/// Some failures: those that were kept, and how many more ordinary ones there were.
#[derive(Clone, Copy)]
struct Failures<'a> {
    kept: &'a [&'a Observation],
    unkept: u64,
}

fn ordinary(observations: &[&Observation]) -> u64 {
    observations.iter().filter(|seen| seen.vector.edge.is_none()).count() as u64
}

/// A finding for each fault that fits, or one for all the wrong answers; and one for each kind of breakdown.
pub(super) fn findings(suspects: &Suspects<'_>) -> Vec<Finding> {
    let tally = suspects.case.tally;
    let failing = tally.observations.iter().filter(|seen| seen.wrong.is_some());
    let unkept = tally.failures.count - failing.clone().count() as u64;
    let (answered, broken): (Vec<_>, Vec<_>) = failing.partition(|seen| suspects.is_evidence(seen));

    let failures = Failures { kept: &answered, unkept };
    let mut findings: Vec<Finding> = match suspects.fits.first() {
        Some(fit) => fit.iter().map(|&at| named(suspects, at, failures)).collect(),
        None => Vec::from_iter(unnamed(suspects, failures).map(|finding| match suspects.case.unsteady {
            Some(how) => unsteady(finding, how),
            None => finding,
        })),
    };
    for kind in [Got::Crash, Got::Hang, Got::Unanswered].map(|got| Some(discriminant(&got(String::new())))) {
        let kept: Vec<_> =
            broken.iter().copied().filter(|seen| seen.wrong.as_ref().map(discriminant) == kind).collect();
        findings.extend(unnamed(
            suspects,
            Failures { kept: &kept, unkept: if answered.is_empty() { unkept } else { 0 } },
        ));
    }
    findings
}

/// The finding for one fault of the best fit.
fn named(suspects: &Suspects<'_>, at: usize, failures: Failures<'_>) -> Finding {
    let (case, fit, fault) = (suspects.case, &suspects.fits[0], &suspects.faults[at]);
    let partners: Vec<usize> = fit.iter().copied().filter(|&other| other != at).collect();
    let (faulty, without) = (suspects.rule_with(fit), suspects.rule_with(&partners));
    // A failure is this fault's doing if it would be otherwise without it.
    let is_own = |seen: &Observation| {
        let [with, without] =
            [&faulty, &without].map(|rule| rule.run(&seen.vector.input, &seen.vector.forged));
        with != without
    };
    let own: Vec<&Observation> = failures.kept.iter().copied().filter(|seen| is_own(seen)).collect();
    let simplest = own.iter().min_by_key(|seen| (seen.vector.catches(&without), seen.vector.complexity()));

    let stand_ins = |fit: &Vec<usize>| {
        fit.iter().filter(|at| !partners.contains(at)).map(|&at| &suspects.faults[at]).collect()
    };
    let others = suspects.fits.iter().filter(|other| !other.contains(&at));
    let others: Vec<Vec<&Fault>> = others.map(stand_ins).take(MOST_OTHERS).collect();
    let joined =
        |faults: &Vec<&Fault>| faults.iter().map(|fault| &*fault.name).collect::<Vec<_>>().join(" with ");

    // A fault that shows only beside its partner has no reach of its own to measure.
    let observed = || reach_of(case.tally.observations.iter().map(|seen| (&seen.vector, is_own(seen))), true);
    let estimator = RarityEstimator::new(&case.subject.op);
    let reach = estimator.reach(fault).or_else(observed).unwrap_or(Reach::Share(1.0));
    let widest = others.iter().flatten().filter_map(|other| estimator.reach(other)).fold(reach, Reach::wider);
    let played = fit.iter().map(|&at| suspects.faults[at].name.clone()).collect();
    let heading = match others.len() {
        0 => shortened(&fault.name, 100),
        count => format!("{}, or {}", fault.name, counted(count, "other fault")),
    };
    Finding {
        cause: Some(Cause { name: fault.name.clone(), widest }),
        clause: Some(fault.clause),
        fix: Some(fault.fix),
        also_fits: others.iter().map(joined).collect(),
        reach: Some(reach),
        count: own.len() as u64 + failures.unkept * ordinary(&own) / ordinary(failures.kept).max(1),
        example: simplest.and_then(|seen| example(suspects, seen, Some(&faulty), played)),
        ..Finding::new(&case.subject.op.name, &case.subject.label, heading, fault.says.clone())
    }
}

/// Names the cause of failures that come and go.
fn unsteady(finding: Finding, how: Unsteady) -> Finding {
    let (name, says, fix) = match how {
        Unsteady::DependsOnEarlierCalls => (
            "depends-on-earlier-calls",
            "Your answer depends on what was asked before: asked alone, the same input gets another.",
            "Keep no cursor from call to call, and key any cache by every input.",
        ),
        Unsteady::Varies => (
            "varies-between-calls",
            "Your answer to one input varies from call to call.",
            "Work the result out from the inputs alone, with no clock and no random number.",
        ),
    };
    // No measure of reach holds for such a bug, so no gate may tolerate it as rare.
    let cause = Some(Cause { name: name.to_owned(), widest: Reach::Typed });
    Finding {
        cause,
        heading: name.to_owned(),
        says: says.to_owned(),
        clause: Some("7.1"),
        fix: Some(fix),
        shared: Vec::new(),
        ..finding
    }
}

/// The finding for failures that no fault explains, if there are any.
#[expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]
fn unnamed(suspects: &Suspects<'_>, Failures { kept, unkept }: Failures<'_>) -> Option<Finding> {
    let (op, tally) = (&suspects.case.subject.op, suspects.case.tally);
    let simplest = kept.iter().min_by_key(|seen| seen.vector.complexity())?;
    let passing: Vec<&Observation> = tally.observations.iter().filter(|seen| seen.wrong.is_none()).collect();
    let (count, by_chance, tried) =
        (kept.len() as u64 + unkept, ordinary(kept) + unkept, tally.family(ORDINARY.name));
    let reach = match by_chance {
        0 => reach_of(kept.iter().chain(&passing).map(|seen| (&seen.vector, seen.wrong.is_some())), true),
        _ => Some(Reach::share(by_chance as f64 / (tried.passed + tried.diverged) as f64)),
    };
    let (says, clause) = match simplest.wrong.as_ref()? {
        Got::Crash(_) => ("The verifier crashes on", Some("7.6")),
        Got::Hang(_) => ("The verifier hangs on", Some("7.6")),
        Got::Unanswered(_) => ("The verifier ignores, and never answers,", Some("7.6")),
        _ if suspects.case.is_cut_short || tally.observations.len() < LEAST_EVIDENCE => {
            ("The run was too short, or was cut short, to name a cause for", None)
        }
        _ => (
            "No known fault, or pair of faults, predicts the answers to",
            simplest.vector.edge.as_ref().map(|edge| edge.family.clause),
        ),
    };
    let failure = |seen: &&Observation| {
        let got = match seen.wrong.as_ref()? {
            Got::Answer(answer) => shortened(&answer.json(), 200),
            other => other.kind().to_owned(),
        };
        Some((seen.vector.family().name, seen.vector.id(op), got))
    };
    let kind = simplest.wrong.as_ref().filter(|got| got.is_breakdown()).map_or("unknown cause", Got::kind);
    let mut shared = shared(&op.rule, kept, &passing);
    if !op.is_built_in() {
        shared
            .push("the scheme may be what is wrong: its real rounds seldom show how an edge behaves".into());
    }
    Some(Finding {
        clause,
        shared,
        reach,
        count,
        example: example(suspects, simplest, None, Vec::new()),
        failures: kept.iter().filter_map(failure).collect(),
        ..Finding::new(
            &op.name,
            &suspects.case.subject.label,
            format!("{kind} on {}", op.name),
            format!("{says} {}.", counted(count, "vector")),
        )
    })
}

fn example(
    suspects: &Suspects<'_>,
    seen: &Observation,
    faulty: Option<&Mutant>,
    faults: Vec<String>,
) -> Option<Box<Example>> {
    let (op, vector) = (&suspects.case.subject.op, &seen.vector);
    let params = op.rule.params.iter();
    let pins =
        params.clone().filter_map(|param| Some(format!("{}={}", param.name, param.pinned.as_ref()?.typed())));
    Some(Box::new(Example {
        id: vector.id(op),
        family: vector.family().name,
        note: vector.edge.as_ref().map(|edge| edge.note().to_owned()),
        input: params.map(|param| param.name.clone()).zip(vector.input.clone()).collect(),
        forged: vector.forged.clone(),
        expected: vector.expected.clone(),
        got: seen.wrong.clone()?,
        repeat: String::new(),
        explain: String::new(),
        needs_whole_run: suspects.case.unsteady.is_some()
            || suspects.case.is_reaimed && vector.edge.is_some(),
        faults,
        pins: pins.collect(),
        right: suspects.right.trace(&vector.input, &vector.forged),
        faulty: faulty.map(|faulty| faulty.trace(&vector.input, &vector.forged)),
    }))
}
