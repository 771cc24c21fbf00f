//! Each fault of each op, against the default vectors. This is circular by itself: the planted bugs of
//! `tests/cli/diagnosis.rs` come from outside the catalogue.

use std::collections::BTreeMap;

use crate::diagnosis::{Case, Finding, Profile, Witness, diagnose};
use crate::engine::Trace;
use crate::faults::{self, Fault, Mutant};
use crate::implementation::Subject;
use crate::observation::{Got, Response, Tally};
use crate::scheme::{Library, Op};
use crate::suite::{RarityEstimator, Recipe};
use crate::value::{NoResult, Value};
use crate::vector::{Reach, Vector};
use rayon::prelude::*;

/// The edges and the first ordinary vectors of the default set, or of another seed's.
fn vectors(op: &Op, seed: Option<&str>, random: u64) -> Vec<Vector> {
    let mut recipe = Recipe { random, ..Recipe::default() };
    recipe.seed = seed.map_or(recipe.seed, str::to_owned);
    recipe.vectors(op).collect()
}

/// What `check` says of each fault of each built-in op, where it says anything.
fn complaints<T: Sync>(
    prepare: impl Fn(&'static Op) -> T + Sync,
    check: impl Fn(&Op, &T, &Fault) -> Option<String> + Sync,
) -> Vec<String> {
    let of_op = |op: &'static Op| {
        let prepared = prepare(op);
        let complaint =
            |fault: &Fault| Some(format!("{} {}: {}", op.name, fault.name, check(op, &prepared, fault)?));
        faults::of(op).par_iter().filter_map(complaint).collect::<Vec<_>>()
    };
    Library::built_in().ops().iter().flat_map(of_op).collect()
}

/// Whether an op is one of the plain draws that `docs/mining.md` says have been searched furthest.
fn is_plain_draw(op: &Op) -> bool {
    let schemes = ["dice-sha512", "yeet", "betkyo", "stake", "bustabit-v1", "bustabit-v2", "duel"];
    schemes.contains(&op.scheme_name()) && !op.rule.is_composite() && op.game() != "drill"
}

/// About how many times more work a round of an op is than a plain draw.
fn cost(op: &Op) -> u64 {
    let round = &Recipe::default().ordinary(op).next().unwrap();
    (Trace::of(&op.rule, &round.input, &[]).events.len() as u64).div_ceil(40).clamp(1, 20)
}

fn catch(vectors: &[Vector], faulty: &Mutant) -> bool {
    vectors.iter().any(|vector| vector.catches(faulty))
}

/// The findings for a verifier that follows `faulty`, and cannot be questioned.
fn findings(profile: &Profile<'_>, faulty: &Mutant, vectors: &[Vector]) -> Vec<Finding> {
    let (subject, mut tally) = (Subject::new(profile.op.clone(), String::new()), Tally::default());
    for mut vector in vectors.iter().cloned() {
        let mut outcome = faulty.run(&vector.input, &vector.forged);
        outcome.iter_mut().chain(&mut vector.expected).for_each(|result| subject.order(result));
        let got = match outcome {
            Err(NoResult::Refused(why)) => Got::Refusal(why.into()),
            outcome => Got::Answer(outcome.unwrap_or(Value::Null)),
        };
        let judgement = Response::Got(got).judge(&vector);
        tally.record(vector, judgement);
    }
    let mut witness = Witness::new(&None, 0, false, &tally);
    witness.can_forge = true;
    let case = Case {
        subject: &subject,
        profile,
        tally: &tally,
        replay: Box::new(|visit| vectors.iter().cloned().for_each(visit)),
        witness,
        recheck: Box::new(|_| None),
        only: &[],
        is_cut_short: false,
    };
    diagnose(&[case]).concat()
}

#[test]
fn the_edges_alone_catch_every_fault_that_other_seeds_and_many_more_rounds_do() {
    let prepare = |op: &Op| {
        let rounds = 4000 / cost(op);
        (vectors(op, None, 0), [vectors(op, Some("a"), rounds), vectors(op, Some("b"), 0)].concat())
    };
    let missed = complaints(prepare, |op, (edges, others), fault| {
        let faulty = fault.apply(&op.rule);
        (!catch(edges, &faulty) && catch(others, &faulty)).then(|| "missed".to_owned())
    });
    assert_eq!(missed, [""; 0]);
}

/// A fault is listed here only if it cannot change the result, or leaves open all that it changes.
#[test]
fn the_faults_that_nothing_catches_are_the_known_harmless_ones() {
    let harmless = complaints(
        |op| vectors(op, None, 100),
        |op, vectors, fault| (!catch(vectors, &fault.apply(&op.rule))).then(String::new),
    );
    let mut ops_by_fault: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (op, fault) in harmless.iter().filter_map(|line| line.strip_suffix(": ")?.split_once(' ')) {
        ops_by_fault.entry(fault).or_default().push(op);
    }
    let lines: String =
        ops_by_fault.iter().map(|(fault, ops)| format!("{fault}: {}\n", ops.join(" "))).collect();
    insta::assert_snapshot!("harmless", lines);
}

#[test]
fn diagnosis_names_every_fault_that_is_caught() {
    // Whole games take far longer, so a fault that no plain draw has is tried on just the first game that has it.
    let mut ops = Vec::from_iter(Library::built_in().ops());
    ops.sort_by_cached_key(|op| (!is_plain_draw(op), cost(op)));
    let names =
        ops.iter().rev().flat_map(|op| faults::of(op).into_iter().map(|fault| (fault.name, &op.name)));
    let first_op: BTreeMap<_, _> = names.collect();
    let unnamed = complaints(
        |op| (Profile::new(op, Library::built_in()), vectors(op, None, 30)),
        |op, (profile, vectors), fault| {
            (is_plain_draw(op) || *first_op[&fault.name] == op.name).then_some(())?;
            let faulty = fault.apply(&op.rule);
            let found = catch(vectors, &faulty).then(|| findings(profile, &faulty, vectors))?;
            // A fault that leaves one answer to everything is told as that.
            let names = |finding: &Finding| {
                [Some(&*fault.name), Some("constant-answer"), Some("always-throws")].contains(&finding.name())
                    || finding.also_fits.contains(&fault.name)
            };
            let causes: Vec<_> = found.iter().map(Finding::name).collect();
            // A fault that leaves many rounds undefined, or does nothing else, predicts too little to be named.
            let mut caught = vectors.iter().filter(|vector| vector.catches(&faulty));
            let is_undefined =
                |it: &Vector| matches!(faulty.run(&it.input, &it.forged), Err(NoResult::Undefined(_)));
            let is_vague = vectors.iter().filter(|it| is_undefined(it)).count() * 4 > vectors.len();
            let is_excused = causes == [None] && (is_vague || caught.all(is_undefined));
            (found.len() != 1 || !names(&found[0]) && !is_excused).then(|| format!("{causes:?}"))
        },
    );
    assert_eq!(unnamed, [""; 0]);
}

#[test]
fn a_verifier_that_follows_another_casinos_rule_is_caught_and_told_so() {
    for op in Library::built_in().ops() {
        let (default, more) = (vectors(op, None, 100), vectors(op, Some("a"), 1000));
        assert!(faults::of(op).iter().all(|it| !it.is_another_rule() || it.name.contains(op.scheme_name())));
        for other in faults::other_rules(op, Library::built_in().ops()) {
            let faulty = other.apply(&op.rule);
            assert_eq!(
                catch(&default, &faulty),
                catch(&default, &faulty) || catch(&more, &faulty),
                "{} {}",
                op.name,
                other.name
            );
            if other.name.starts_with("follows-") && other.name.ends_with("/dice") && op.game() == "dice" {
                assert_eq!(
                    findings(&Profile::new(op, Library::built_in()), &faulty, &default)[0].name(),
                    Some(&*other.name)
                );
            }
        }
    }
}

#[test]
fn real_seeds_catch_every_fault_down_to_the_reach_that_was_searched() {
    let mut missed = Vec::new();
    for op in Library::built_in().ops() {
        let least =
            if is_plain_draw(op) { crate::mining::TABLE_REACH.parse().unwrap() } else { Reach::SERIOUS };
        let real: Vec<Vector> =
            vectors(op, None, 0).into_iter().filter(|vector| vector.forged.is_empty()).collect();
        let (estimator, faults) = (RarityEstimator::new(op), faults::of(op));
        let uncaught = faults.par_iter().filter(|fault| !catch(&real, &fault.apply(&op.rule)));
        missed.par_extend(uncaught.filter_map(|fault| {
            let reach = estimator.reach(fault).filter(|reach| !reach.is_below(least))?;
            Some(format!("{} {}: {reach}", op.name, fault.name))
        }));
    }
    assert_eq!(missed, [""; 0]);
}
