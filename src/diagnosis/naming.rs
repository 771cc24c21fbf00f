//! From an inquiry to its findings.
#![expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]

use std::mem::discriminant;

use super::clue::Clue;
use super::inquiry::Inquiry;
use super::pattern::patterns;
use super::place::{Placed, parting};
use super::shrink::shrink;
use super::{Cause, Example, Finding, refute};
use crate::engine::{Event, Trace};
use crate::faults::{Fault, Mutant, Scope, Stage};
use crate::observation::{Got, Observation};
use crate::suite::reach_of;
use crate::text::{counted, shortened};
use crate::value::NoResult;
use crate::vector::family::ORDINARY;
use crate::vector::{Reach, Vector};

/// How many other fits are named.
const MOST_OTHERS: usize = 24;

fn ordinary(clues: &[&Clue]) -> u64 {
    clues.iter().filter(|clue| clue.is_ordinary()).count() as u64
}

/// A finding for each fault of the best fit, and one for each group of the failures that it leaves.
pub(super) fn findings(inquiry: &Inquiry<'_>) -> Vec<Finding> {
    let failures: Vec<&Clue> =
        inquiry.clues.iter().filter(|clue| clue.is_failure() && !clue.is_fresh).collect();
    let unkept = inquiry.case.tally.failures.count - failures.len() as u64;
    let shared_out = if inquiry.explains_unkept { unkept } else { 0 };
    let fit = inquiry.fits.first().into_iter().flatten();
    let mut findings: Vec<Finding> = fit.map(|&at| named(inquiry, at, &failures, shared_out)).collect();

    let in_ordinary =
        |placed: &Placed| placed.clues.iter().filter(|&&at| inquiry.clues[at].is_ordinary()).count();
    let widest = inquiry.placed.iter().max_by_key(|placed| in_ordinary(placed));
    for placed in &inquiry.placed {
        let takes_unkept = widest.is_some_and(|widest| std::ptr::eq(widest, placed));
        findings.extend(seen(inquiry, placed, if takes_unkept { unkept - shared_out } else { 0 }));
    }
    findings
}

/// The finding for one fault of the best fit.
fn named(inquiry: &Inquiry<'_>, at: usize, failures: &[&Clue], unkept: u64) -> Finding {
    let (case, fit, fault) = (inquiry.case, &inquiry.fits[0], &inquiry.faults[at]);
    let partners: Vec<usize> = fit.iter().copied().filter(|&other| other != at).collect();
    let (faulty, without) = (inquiry.rule_with(fit), inquiry.rule_with(&partners));
    // A failure is this fault's doing if it would be otherwise without it.
    let acts = |vector: &Vector| {
        faulty.run(&vector.input, &vector.forged) != without.run(&vector.input, &vector.forged)
    };
    let is_own = |clue: &Clue| {
        let [with, without] = [&faulty, &without].map(|rule| clue.compare(rule));
        with.reading.outcome != without.reading.outcome || with.hashes_alike() != without.hashes_alike()
    };
    let own: Vec<&Clue> = failures.iter().copied().filter(|clue| is_own(clue)).collect();
    let is_clear = |clue: &Clue| !clue.compare(&faulty).contradicts() && !clue.seen.vector.catches(&without);
    let simplest = own.iter().min_by_key(|clue| (!is_clear(clue), clue.seen.vector.complexity()));

    let stand_ins = |fit: &Vec<usize>| {
        fit.iter().filter(|at| !partners.contains(at)).map(|&at| &inquiry.faults[at]).collect()
    };
    let others = inquiry.fits.iter().filter(|other| !other.contains(&at));
    let others: Vec<Vec<&Fault>> = others.map(stand_ins).take(MOST_OTHERS).collect();
    let joined =
        |faults: &Vec<&Fault>| faults.iter().map(|fault| &*fault.name).collect::<Vec<_>>().join(" with ");

    // A fault that shows only beside its partner has no reach of its own to measure.
    let observed = || reach_of(inquiry.clues.iter().map(|clue| (&clue.seen.vector, is_own(clue))), true);
    let estimator = case.profile.estimator();
    let reach = estimator.reach(fault).or_else(observed).unwrap_or(Reach::Share(1.0));
    let widest = others.iter().flatten().filter_map(|other| estimator.reach(other)).fold(reach, Reach::wider);
    let heading = match others.len() {
        0 => shortened(&fault.name, 100),
        count => format!("{}, or {}", fault.name, counted(count, "other fault")),
    };
    let example = simplest.and_then(|&simplest| {
        let is_alone = is_clear(simplest);
        let may_fail = |vector: &Vector| acts(vector) && !(is_alone && vector.catches(&without));
        let plainer = shrink(inquiry, simplest, &may_fail, &|clue| !clue.compare(&faulty).contradicts());
        let (example, vector) = (
            example(inquiry, simplest, plainer.as_ref())?,
            &plainer.as_ref().unwrap_or(simplest).seen.vector,
        );
        let faults = fit.iter().map(|&at| inquiry.faults[at].name.clone()).collect();
        Some(Box::new(Example {
            faults,
            faulty: Some(faulty.trace(&vector.input, &vector.forged)),
            ..example
        }))
    });
    let finding = Finding {
        cause: Some(Cause { name: fault.name.clone(), widest, is_predicted: true }),
        stage: Some(fault.stage),
        clause: Some(fault.clause),
        fix: Some(fault.fix),
        also_fits: others.iter().map(joined).collect(),
        set_aside: inquiry.set_aside.clone(),
        evidence: vec![predictions(inquiry, &faulty)],
        reach: Some(reach),
        count: own.len() as u64 + unkept * ordinary(&own) / ordinary(failures).max(1),
        example,
        failures: listed(inquiry, &own),
        ..Finding::new(&case.subject.op.name, &case.subject.label, heading, fault.says.clone())
    };
    let is_rival = |other: &&Vec<usize>| {
        let is_unlike = other.iter().all(|&at| inquiry.faults[at].group != fault.group);
        is_unlike && refute::could_part(inquiry, &faulty, &inquiry.rule_with(other))
    };
    let is_rare = fault.scope == Scope::Curve && ordinary(&own) == 0 && !case.witness.can_forge;
    if is_rare && inquiry.fits.iter().any(|other| is_rival(&other)) { undecided(finding) } else { finding }
}

/// A finding that does not choose among slight faults which only forged digests could tell apart.
fn undecided(mut finding: Finding) -> Finding {
    const NAME: &str = "slight-arithmetic-error";
    let first = finding.cause.iter_mut().map(|cause| std::mem::replace(&mut cause.name, NAME.to_owned()));
    finding.also_fits.splice(..0, first);
    Finding {
        heading: NAME.to_owned(),
        says:
            "On rare rounds your arithmetic gives another result. Real seeds cannot show which fault it is."
                .to_owned(),
        clause: Some("4.2"),
        fix: Some("Work the formula out in the rule's arithmetic and order, and round only where it does."),
        ..finding
    }
}

/// How much of what the verifier did a faulty rule predicts.
fn predictions(inquiry: &Inquiry<'_>, faulty: &Mutant) -> String {
    let (all, fresh) = (inquiry.clues.len(), inquiry.clues.iter().filter(|clue| clue.is_fresh).count());
    let missed = match inquiry.placed.is_empty() {
        true => 0,
        false => inquiry.clues.iter().filter(|clue| clue.compare(faulty).contradicts()).count(),
    };
    let faults = if inquiry.fits[0].len() == 1 { "this fault" } else { "the faults named" };
    let answers = if missed == 0 {
        format!("all {}", counted(all, "answer"))
    } else {
        format!("{} of {}", all - missed, counted(all, "answer"))
    };
    let hashes = if inquiry.alignment.is_some() { " and your hashes" } else { "" };
    let fresh =
        if fresh > 0 { format!("; {} asked to refute it", counted(fresh, "vector")) } else { String::new() };
    format!("the rule with {faults} gives {answers}{hashes}{fresh}")
}

/// The finding for failures that no fault predicts.
fn seen(inquiry: &Inquiry<'_>, placed: &Placed, unkept: u64) -> Option<Finding> {
    let (case, rule) = (inquiry.case, inquiry.best_rule());
    let (op, tally) = (&case.subject.op, case.tally);
    let own: Vec<&Clue> = placed.clues.iter().map(|&at| &inquiry.clues[at]).collect();
    let is_shown = |clue: &Clue| !placed.is_of_hashes || clue.view.is_some();
    let simplest = *own.iter().min_by_key(|clue| (!is_shown(clue), clue.seen.vector.complexity()))?;
    let passing: Vec<&Clue> =
        inquiry.clues.iter().filter(|clue| !clue.is_failure() && !clue.is_fresh).collect();
    let (by_chance, tried) = (ordinary(&own) + unkept, tally.family(ORDINARY.name));
    let by_edges =
        || reach_of(own.iter().chain(&passing).map(|clue| (&clue.seen.vector, clue.is_failure())), true);
    let counted_reach =
        (by_chance > 0).then(|| Reach::share(by_chance as f64 / (tried.passed + tried.diverged) as f64));
    let measured = placed.reach.or(counted_reach);

    let got = simplest.seen.wrong.as_ref()?;
    let is_steady = placed.stage != Some(Stage::State) && !got.is_breakdown() && inquiry.has_evidence();
    let name_at_hash = |clue: &Clue| parting(&rule, clue).map(|parting| parting.cause.name);
    let fails_alike = |clue: &Clue| {
        clue.seen.wrong.as_ref().map(discriminant) == Some(discriminant(got))
            && clue.compare(&rule).contradicts()
            && name_at_hash(clue) == name_at_hash(simplest)
    };
    let plainer = is_steady
        .then(|| shrink(inquiry, simplest, &|vector| !vector.catches(&rule), &fails_alike))
        .flatten();
    let mut example = example(inquiry, simplest, plainer.as_ref())?;
    example.needs_whole_run |= placed.stage == Some(Stage::State);
    let shown = plainer.as_ref().unwrap_or(simplest);
    let at_hash = parting(&rule, shown).filter(|_| placed.is_of_hashes);
    example.faulty = shown.view.as_ref().filter(|_| at_hash.is_some()).map(|view| Trace {
        events: view.aligned.iter().map(|hashed| Event::Hash(hashed.call.clone(), hashed.digest)).collect(),
        outcome: Err(NoResult::Unpredictable),
    });

    let says = match (&placed.cause, at_hash, placed.stage) {
        (_, Some(at_hash), _) => at_hash.cause.says,
        (Some(cause), ..) => cause.says.clone(),
        _ if case.is_cut_short || !inquiry.has_evidence() => {
            "The run was too short, or was cut short, to name a cause.".to_owned()
        }
        (_, _, Some(stage)) => {
            format!("No known fault predicts these answers. You leave the rule {}.", stage.place())
        }
        _ => "No known fault predicts these answers, and nothing shows where you leave the rule.".to_owned(),
    };
    let heading = match (&placed.cause, placed.stage) {
        (Some(cause), _) => cause.name.clone(),
        (_, Some(stage)) => format!("unknown cause at the stage {stage} of {}", op.name),
        _ => format!("unknown cause on {}", op.name),
    };
    let mut shared = match is_steady || got.is_breakdown() {
        true => patterns(&op.rule, &observations(&own), &observations(&passing)),
        false => Vec::new(),
    };
    if !op.is_built_in() && is_steady {
        shared.push("the scheme may be what is wrong: real rounds seldom show how an edge behaves".into());
    }
    let family_clause = simplest.seen.vector.edge.as_ref().map(|edge| edge.family.clause);
    Some(Finding {
        // Nothing bounds what else such a bug does, so no gate may tolerate it as rare.
        cause: placed.cause.as_ref().map(|it| Cause {
            name: it.name.clone(),
            widest: Reach::Typed,
            is_predicted: false,
        }),
        stage: placed.stage,
        clause: placed.cause.as_ref().map(|cause| cause.clause).or(family_clause.filter(|_| is_steady)),
        fix: placed.cause.as_ref().map(|cause| cause.fix),
        set_aside: inquiry.set_aside.clone(),
        evidence: placed.evidence.clone(),
        shared,
        reach: measured.or_else(by_edges),
        is_reach_guessed: measured.is_none(),
        count: own.len() as u64 + unkept,
        example: Some(Box::new(example)),
        failures: listed(inquiry, &own),
        ..Finding::new(&op.name, &case.subject.label, heading, says)
    })
}

fn observations<'a>(clues: &[&'a Clue]) -> Vec<&'a Observation> {
    clues.iter().map(|clue| &clue.seen).collect()
}

/// The family, id and wrong answer of each failure.
fn listed(inquiry: &Inquiry<'_>, failures: &[&Clue]) -> Vec<(&'static str, String, String)> {
    let failure = |Clue { seen, .. }: &&Clue| {
        let got = match seen.wrong.as_ref()? {
            Got::Answer(answer) => shortened(&answer.json(), 200),
            other => other.kind().to_owned(),
        };
        Some((seen.vector.family().name, seen.vector.id(&inquiry.case.subject.op), got))
    };
    failures.iter().filter_map(failure).collect()
}

/// The example for a vector of the run, or for the plainer input that it was shrunk to.
fn example(inquiry: &Inquiry<'_>, found: &Clue, plainer: Option<&Clue>) -> Option<Example> {
    let (case, seen) = (inquiry.case, &plainer.unwrap_or(found).seen);
    let (op, vector, unit) = (&case.subject.op, &seen.vector, &case.subject.unit);
    let params = op.rule.params.iter();
    let pins =
        params.clone().filter_map(|param| Some(format!("{}={}", param.name, param.pinned.as_ref()?.typed())));
    let is_spelt = plainer.is_some() || case.only.contains(&vector.spelt_id(op));
    let got = seen.wrong.clone()?;
    let given = if let Got::Answer(answer) = &got { Some(unit.express(answer)) } else { None };
    Some(Example {
        id: if is_spelt { vector.spelt_id(op) } else { vector.id(op) },
        family: vector.family().name,
        note: vector.edge.as_ref().filter(|_| !is_spelt).map(|edge| edge.note().to_owned()),
        input: params.map(|param| param.name.clone()).zip(vector.input.clone()).collect(),
        forged: vector.forged.clone(),
        expected: vector.expected.clone(),
        got,
        sides: None,
        in_unit: (!unit.is_the_ops()).then(|| super::finding::InUnit {
            expected: vector.expected.as_ref().map(|it| unit.express(it)),
            got: given,
        }),
        repeat: String::new(),
        explain: String::new(),
        needs_whole_run: case.witness.rehashed.is_some()
            && vector.edge.is_some()
            && !is_spelt
            && !is_of_inputs(vector),
        faults: Vec::new(),
        pins: pins.collect(),
        right: inquiry.right.trace(&vector.input, &vector.forged),
        faulty: None,
    })
}

/// Whether a vector aims at an input, and so is the same however the verifier hashes.
fn is_of_inputs(vector: &Vector) -> bool {
    vector.family().input.is_some() && vector.forged.is_empty()
}
