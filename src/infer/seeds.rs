//! Real seeds on which the readings of an open point differ, to type into the casino's own calculator.

use std::collections::HashSet;
use std::fmt::Write;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::draft::{Point, toml};
use super::sample::Sample;
use super::shape::real;
use crate::engine::WordPosition;
use crate::implementation::Unit;
use crate::random::SeededRng;
use crate::rule::Rule;
use crate::scheme::Op;
use crate::text::visible;
use crate::value::{NoResult, Value};
use crate::{edges, mining};

/// About how many words the ordinary rounds read, and the bounds on their number.
const WORK: usize = 8000;
const ORDINARY: [usize; 2] = [200, 2000];
/// The most seeds that are given for one point.
const MAX_SEEDS: usize = 3;

/// Ordinary rounds of a rule, fewer where each takes long.
pub fn ordinary_rounds(rule: &Rule) -> Vec<Vec<Value>> {
    let (mut rng, mut words) = (SeededRng::new(&["open points"]), Vec::<(WordPosition, i128)>::new());
    drop(rule.run_with(&rule.ordinary_inputs(&mut rng), &[], &mut [&mut words]));
    let count = (WORK / words.len().max(1)).clamp(ORDINARY[0], ORDINARY[1]);
    (0..count).map(|_| rule.ordinary_inputs(&mut rng)).collect()
}

/// The share of ordinary rounds that a rule leaves undefined.
pub fn open_share(rule: &Rule) -> f64 {
    let rounds = ordinary_rounds(rule);
    let open =
        rounds.par_iter().filter(|inputs| matches!(rule.run(inputs, &[]), Err(NoResult::Undefined(_))));
    real(open.count()) / real(rounds.len())
}

/// What to tell the user of each open point of an op. `points` are the same points, with their labels.
pub fn advice(op: &Op, points: &[&Point], sample: &Sample) -> Vec<String> {
    let mut bare = op.clone();
    bare.rule.open = Default::default();
    // A calculator for a crash game has its salt built in.
    let mut params = bare.rule.params.to_vec();
    for param in params.iter_mut().filter(|param| param.name == "salt") {
        let salts = sample.position("salt").map(|salt| sample.values(salt)).filter(|salts| salts.len() == 1);
        param.pinned = salts.map(|salts| salts[0].clone());
    }
    bare.rule.params = params.into();
    let mut rounds = ordinary_rounds(&bare.rule);
    if !points.is_empty() {
        rounds.extend(
            mining::search(&bare, None, &edges::targets(&bare), Vec::new()).into_iter().map(|(_, it)| it),
        );
    }
    let unit = Unit { places: sample.places, ..Unit::default() };
    let of_point = |(point, open): (&&Point, &crate::rule::OpenPoint)| {
        let rules = Vec::from_iter([&bare.rule].into_iter().chain(&open.rivals));
        let answer = |rule: &Rule, inputs: &[Value]| match rule.run(inputs, &[]) {
            Ok(result) => visible(&unit.express(&result).json()),
            Err(NoResult::Refused(_)) => "a refusal".to_owned(),
            Err(_) => "anything else".to_owned(),
        };
        let answers = |inputs: &Vec<Value>| Vec::from_iter(rules.iter().map(|rule| answer(rule, inputs)));
        let all = rounds.par_iter().map(|inputs| (inputs, answers(inputs)));
        let parting: Vec<_> = all.filter(|(_, answers)| answers.iter().any(|it| *it != answers[0])).collect();
        describe(point, &bare.rule, &parting)
    };
    points.iter().zip(op.rule.open.iter()).map(of_point).collect()
}

/// The few rounds that tell the most readings apart, each with the answer of each reading.
fn describe(point: &Point, rule: &Rule, parting: &[(&Vec<Value>, Vec<String>)]) -> String {
    // What each reading has answered on the seeds so far.
    let (mut so_far, mut text) = (vec![String::new(); point.readings.len()], String::new());
    let groups =
        |so_far: &[String], answers: &[String]| HashSet::<_>::from_iter(so_far.iter().zip(answers)).len();
    for _ in 0..MAX_SEEDS {
        let best = parting.iter().rev().max_by_key(|(_, answers)| groups(&so_far, answers));
        let Some((inputs, answers)) =
            best.filter(|(_, answers)| groups(&so_far, answers) > groups(&so_far, &so_far))
        else {
            break;
        };
        let named =
            rule.params.iter().zip(*inputs).map(|(param, input)| format!("{} = {}", param.name, toml(input)));
        _ = writeln!(text, "Try {}", Vec::from_iter(named).join(", "));
        let mut labels: IndexMap<&str, Vec<&str>> = IndexMap::new();
        for ((answer, reading), so_far) in answers.iter().zip(&point.readings).zip(&mut so_far) {
            labels.entry(answer).or_default().push(&reading.label);
            *so_far += &format!("{answer};");
        }
        let largest = labels.values().map(Vec::len).max().filter(|&most| most > 3);
        let rest = labels.values().position(|labels| Some(labels.len()) == largest);
        for (_, (answer, labels)) in labels.iter().enumerate().filter(|(nth, _)| Some(*nth) != rest) {
            _ = writeln!(text, "  {answer}: {}", labels.join("; "));
        }
        text.extend(
            rest.and_then(|nth| labels.get_index(nth))
                .map(|(answer, _)| format!("  {answer}: each other reading\n")),
        );
    }
    match groups(&so_far, &so_far) {
        1 => text + "No seed on which its readings differ is in reach of a short search.\n",
        told if told < so_far.len() => text + "Some readings agree on these seeds, and may stay open.\n",
        _ => text,
    }
}
