//! How much some rounds say for a rule that gives them all.
//!
//! If the results have nothing to do with a rule, its hashes are as good as random, and it gives them all with the
//! product of the chances that it gives each. That holds whatever the results are, and however they were chosen.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use rayon::prelude::*;

use super::sample::Sample;
use super::shape::real;
use crate::engine::{HashCall, WordPosition};
use crate::random::SeededRng;
use crate::rule::{Digest, Kind, Rule};
use crate::value::Value;

/// A rule is accepted with this many bits to spare: chance does so well once in a million searches.
pub const MARGIN: f64 = 20.0;
/// About how many words are read to see how likely each result is, and the bounds on the rounds of one setting.
const WORK: usize = 200_000;
const TRIALS: [usize; 2] = [300, 20_000];
/// The most rounds that are counted.
const MAX_COUNTED: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    /// How many rounds were counted. No two of them share a digest.
    pub rounds: usize,
    /// The information in their results.
    pub bits: f64,
    /// The base-2 logarithm of the number of rules that were tried.
    pub cost: f64,
}

impl Evidence {
    pub fn spare(&self) -> f64 {
        self.bits - self.cost
    }

    pub fn of(rule: &Rule, sample: &Sample, cost: f64) -> Self {
        let (mut seen, mut words) = (HashSet::new(), Vec::<(WordPosition, i128)>::new());
        let (parameters, mut rounds) = (rule.inputs_where(Kind::is_game_parameter), 0);
        let mut settings: IndexMap<Vec<Value>, (Vec<Value>, Vec<Value>)> = IndexMap::new();
        for inputs in
            sample.rounds.iter().filter_map(|round| sample.inputs_for(rule, round)).take(MAX_COUNTED)
        {
            let mut hashes = Vec::<(usize, HashCall, Digest)>::new();
            let Ok(result) = rule.run_with(&inputs, &[], &mut [&mut hashes, &mut words]) else { continue };
            let last = hashes.iter().filter(|(stream, ..)| stream + 1 == rule.streams.len());
            let mut marks = Vec::from_iter(last.map(|(.., digest)| digest.to_string()));
            // The same seeds give the same words under any game parameters.
            let seeds = (0..inputs.len()).filter(|at| !parameters.contains(at));
            marks.push(Value::from_iter(seeds.map(|at| inputs[at].clone())).json());
            if marks.iter().all(|mark| !seen.contains(mark)) {
                seen.extend(marks);
                let setting = parameters.iter().map(|&at| inputs[at].clone()).collect();
                settings.entry(setting).or_insert((inputs, Vec::new())).1.push(result);
                rounds += 1;
            }
        }
        let work = settings.len().max(1) * (words.len() / rounds.max(1)).max(4);
        let (trials, settings) =
            ((WORK / work).clamp(TRIALS[0], TRIALS[1]), Vec::from_iter(settings.into_values()));
        let bits: Vec<f64> =
            settings.par_iter().map(|(inputs, results)| information(rule, inputs, results, trials)).collect();
        Self { rounds, bits: bits.iter().sum(), cost }
    }
}

/// The bits in some results, by how often random seeds give each under the game parameters of `setting`.
fn information(rule: &Rule, setting: &[Value], results: &[Value], trials: usize) -> f64 {
    let (mut rng, mut counts) = (SeededRng::new(&["evidence"]), HashMap::<Value, usize>::new());
    for _ in 0..trials {
        let outcome = rule.run_with(&rule.inputs_like(setting, &mut rng), &[], &mut []);
        outcome.into_iter().for_each(|result| *counts.entry(result).or_default() += 1);
    }
    // Each count is raised by two standard deviations, so that luck in these trials does not flatter the rule.
    let at_most = |count: usize| real(count) + 2.0 * real(count).sqrt() + 2.0;
    let alike =
        at_most(counts.values().map(|count| count * (count - 1) / 2).sum()) / real(trials * (trials - 1) / 2);
    let chance = |result: &Value| match counts.get(result) {
        Some(&count) => at_most(count) / real(trials),
        // A result that never came up is no likelier than the average one, which is how often two trials are alike.
        None => (at_most(0) / real(trials)).min(alike),
    };
    results.iter().map(|result| -chance(result).min(1.0).log2()).sum()
}
