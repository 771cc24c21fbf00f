//! Each fault of each op, against the default vectors. This is circular by itself: the planted bugs of
//! `tests/cli/diagnosis.rs` come from outside the catalogue.

use std::collections::BTreeMap;

use fairvec::check::{Judgement, Tally, judge};
use fairvec::diagnosis::{Case, diagnose};
use fairvec::faults::{self, Fault, Gauge};
use fairvec::reference::{Rule, Stop};
use fairvec::report::Finding;
use fairvec::scheme::{Library, Op};
use fairvec::vectors::{Reach, Recipe, Vector};
use fairvec::verifier::Check;
use fairvec_harness::Reply;
use rayon::prelude::*;

/// The edges and the first ordinary vectors of the default set, or of another seed's.
fn vectors(op: &Op, seed: Option<&str>, random: u64) -> Vec<Vector> {
    let mut recipe = Recipe { random, ..Recipe::default() };
    recipe.seed = seed.map_or(recipe.seed, str::to_owned);
    recipe.edges(op).into_iter().chain(recipe.ordinary(op)).collect()
}

/// What `check` says of each fault of each built-in op, where it says anything.
fn complaints<T: Sync>(
    prepare: impl Fn(&Op) -> T + Sync,
    check: impl Fn(&Op, &T, &Fault) -> Option<String> + Sync,
) -> Vec<String> {
    let of_op = |op: &Op| {
        let prepared = prepare(op);
        let complaint =
            |fault: &Fault| Some(format!("{} {}: {}", op.name, fault.name, check(op, &prepared, fault)?));
        faults::of(op).par_iter().filter_map(complaint).collect::<Vec<_>>()
    };
    Library::built_in().ops().iter().flat_map(of_op).collect()
}

fn catch(vectors: &[Vector], faulty: &Rule) -> bool {
    vectors.iter().any(|vector| vector.catches(faulty))
}

/// The findings for a verifier that follows `faulty`.
fn findings(op: &Op, faulty: &Rule, vectors: &[Vector]) -> Vec<Finding> {
    let library = Library::built_in();
    let subject =
        Check { command: vec!["verifier".into()], ..Check::default() }.subject(op, library).unwrap();
    let mut tally = Tally::default();
    for vector in vectors {
        let judgement: Judgement = match faulty.run(&vector.input, &vector.forged) {
            Ok(answer) => judge(&subject, vector, Reply::Result(&answer.to_string())),
            Err(Stop::Refused(why)) => judge(&subject, vector, Reply::Refusal(why.into())),
            Err(Stop::Undefined(_)) => judge(&subject, vector, Reply::Result("null")),
        };
        tally.record(vector.clone(), judgement);
    }
    let replay = || Box::new(vectors.iter().cloned()) as Box<dyn Iterator<Item = Vector> + Send>;
    diagnose(&[Case {
        subject: &subject,
        verifier: String::new(),
        tally: &tally,
        replay: &replay,
        library,
        unsteady: None,
        is_reaimed: false,
    }])
}

#[test]
fn the_edges_alone_catch_every_fault_that_other_seeds_and_many_more_rounds_do() {
    let prepare =
        |op: &Op| (vectors(op, None, 0), [vectors(op, Some("a"), 4000), vectors(op, Some("b"), 0)].concat());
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
    insta::assert_snapshot!(lines);
}

#[test]
fn diagnosis_names_every_fault_that_is_caught() {
    let unnamed = complaints(
        |op| vectors(op, None, 30),
        |op, vectors, fault| {
            let faulty = fault.apply(&op.rule);
            let found = catch(vectors, &faulty).then(|| findings(op, &faulty, vectors))?;
            let names = |finding: &Finding| {
                finding.name() == Some(&fault.name) || finding.also_fits.contains(&fault.name)
            };
            let causes: Vec<_> = found.iter().map(Finding::name).collect();
            (found.len() != 1 || !names(&found[0])).then(|| format!("{causes:?}"))
        },
    );
    assert_eq!(unnamed, [""; 0]);
}

#[test]
fn real_seeds_catch_every_fault_down_to_the_reach_of_the_table() {
    let least: Reach = fairvec::mine::TABLE_REACH.parse().unwrap();
    let mut missed = Vec::new();
    for op in Library::built_in().ops() {
        let real: Vec<Vector> =
            vectors(op, None, 0).into_iter().filter(|vector| vector.forged.is_empty()).collect();
        let gauge = Gauge::new(op);
        for fault in faults::of(op).iter().filter(|fault| !catch(&real, &fault.apply(&op.rule))) {
            let reach = gauge.reach(fault).filter(|reach| !reach.is_below(least));
            missed.extend(reach.map(|reach| format!("{} {}: {reach}", op.name, fault.name)));
        }
    }
    assert_eq!(missed, [""; 0]);
}

#[test]
fn any_two_faults_can_be_played_together() {
    for op in Library::built_in()
        .select(&["dice-sha512".into(), "yeet/{read,draw}".into(), "*/{limbo,crash,mines}".into()])
        .unwrap()
    {
        let (faults, edges) = (faults::of(op), vectors(op, None, 0));
        let extremes: Vec<_> = edges
            .iter()
            .filter(|vector| vector.family().name == "extreme-words")
            .take(2)
            .chain(edges.first())
            .collect();
        let wrong = |(at, first): (usize, &Fault)| {
            let both = faults[at + 1..].iter().map(|second| second.apply(&first.apply(&op.rule)));
            both.map(|rule| extremes.iter().filter(|vector| vector.catches(&rule)).count()).sum::<usize>()
        };
        assert!(faults.par_iter().enumerate().map(wrong).sum::<usize>() > 0, "{}", op.name);
    }
}
