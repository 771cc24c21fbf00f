//! Real seeds on which the readings of an open point differ, to type into the casino's own calculator.

use std::collections::HashSet;
use std::fmt::Write;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::draft::{Point, toml};
use super::sample::Sample;
use super::shape::real;
use crate::edges::{self, DigestPattern, DigestTarget};
use crate::engine::WordPosition;
use crate::implementation::Unit;
use crate::mining;
use crate::random::SeededRng;
use crate::rule::Rule;
use crate::scheme::Op;
use crate::text::visible;
use crate::value::{NoResult, Value};
use crate::vector::Vector;

/// About how many words the ordinary rounds read, and the bounds on their number.
const WORK: usize = 8000;
const ORDINARY: [usize; 2] = [200, 2000];
/// The most seeds that are given for one point.
const MAX_SEEDS: usize = 3;

/// A round on which the readings of a point differ.
struct Parting {
    point: usize,
    inputs: Vec<Value>,
    /// The answer of each reading.
    answers: Vec<String>,
    /// Whether the readings of each other point agree on it.
    is_alone: bool,
}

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
        rounds.extend(mining::glance(&bare, &open_edges(&bare, &op.rule)));
    }
    let unit = Unit { places: sample.places, ..Unit::default() };
    let answer = |rule: &Rule, inputs: &[Value]| match rule.run(inputs, &[]) {
        Ok(result) => visible(&unit.express(&result).json()),
        Err(NoResult::Refused(_)) => "a refusal".to_owned(),
        Err(_) => "anything else".to_owned(),
    };
    let partings = |inputs: &Vec<Value>| {
        let main = answer(&bare.rule, inputs);
        let answers = op.rule.open.iter().enumerate().map(|(point, open)| {
            let rivals = open.rivals.iter().map(|rule| answer(rule, inputs));
            (point, Vec::from_iter([main.clone()].into_iter().chain(rivals)))
        });
        let all = Vec::from_iter(answers.filter(|(_, answers)| answers.iter().any(|it| *it != main)));
        let is_alone = all.len() == 1;
        Vec::from_iter(all.into_iter().map(|(point, answers)| Parting {
            point,
            inputs: inputs.clone(),
            answers,
            is_alone,
        }))
    };
    let all: Vec<Parting> = rounds.par_iter().flat_map_iter(partings).collect();
    let of_point = |(nth, point): (usize, &&Point)| {
        describe(point, &bare.rule, &Vec::from_iter(all.iter().filter(|parting| parting.point == nth)))
    };
    points.iter().enumerate().map(of_point).collect()
}

/// The edges of the first draw of `bare` on which the same rule with its open points has no result.
fn open_edges<'a>(bare: &'a Op, open: &Rule) -> Vec<DigestTarget<'a>> {
    let (mut targets, mut rng) = (edges::targets(bare), SeededRng::new(&["open edges"]));
    targets.retain(|target| {
        let is_open = |vector: &Vector| open.run(&vector.input, &vector.forged).is_err();
        !matches!(target.pattern, DigestPattern::Reads { draw: 1.., .. })
            && target.forge(&bare.rule, &mut rng).iter().any(is_open)
    });
    targets
}

/// The few rounds that tell the most readings apart, each with the answer of each reading.
fn describe(point: &Point, rule: &Rule, partings: &[&Parting]) -> String {
    // What each reading has answered on the seeds so far.
    let (mut so_far, mut text) = (vec![String::new(); point.readings.len()], String::new());
    let groups =
        |so_far: &[String], answers: &[String]| HashSet::<_>::from_iter(so_far.iter().zip(answers)).len();
    for nth in 0..MAX_SEEDS {
        let told = groups(&so_far, &so_far);
        let telling = partings
            .iter()
            .rev()
            .map(|&it| (groups(&so_far, &it.answers), it))
            .filter(|(more, _)| *more > told);
        // A seed that bears on this point alone is the easier to read, but the rarest ones bear on several.
        let best = telling.max_by_key(|(more, it)| (it.is_alone && nth == 0, *more, it.is_alone));
        let Some((_, Parting { inputs, answers, is_alone, .. })) = best else { break };
        let named =
            rule.params.iter().zip(inputs).map(|(param, input)| format!("{} = {}", param.name, toml(input)));
        _ = writeln!(text, "Try {}", Vec::from_iter(named).join(", "));
        if !is_alone {
            text +=
                "  Other open points bear on this seed too, so the casino's answer may be none of these.\n";
        }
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
