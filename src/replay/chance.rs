//! How likely a wrong guess is to give a result by chance.
#![expect(clippy::cast_precision_loss, reason = "these are estimates")]

use std::collections::HashMap;

use super::check::Case;
use super::oracle::Oracle;
use super::reading::Reading;
use crate::edges::with_new_seeds;
use crate::random::SeededRng;
use crate::value::Value;

/// How many random rounds show how common each result is.
const ROUNDS: usize = 4096;
const SLOW_ROUNDS: usize = 64;
/// A result that comes up this often has its own count for its chance.
const COMMON: usize = 3;

/// How often each result came up under some game parameters.
pub(super) struct Odds {
    counts: HashMap<Value, usize>,
    rounds: usize,
}

impl Odds {
    /// The odds in rounds with the game parameters of a case.
    pub fn of(oracle: Oracle<'_>, reading: &Reading, case: &Case) -> Self {
        let (mut rng, mut counts) = (SeededRng::new(&["odds"]), HashMap::new());
        let rounds = if oracle.is_slow() { SLOW_ROUNDS } else { ROUNDS };
        let inputs =
            Vec::from_iter((0..rounds).map(|_| with_new_seeds(&oracle.op.rule, &case.inputs, &mut rng)));
        for answer in oracle.answers(&inputs).into_iter().flatten() {
            *counts.entry(reading.comparable(&answer)).or_default() += 1;
        }
        Self { rounds: counts.values().sum::<usize>().max(1), counts }
    }

    /// How many bits it takes to hit on what a case shows.
    pub fn bits(&self, reading: &Reading, case: &Case) -> f64 {
        let own: usize =
            self.counts.iter().filter(|(it, _)| reading.fits(it, &case.seen)).map(|(_, count)| count).sum();
        let seen = |times: usize| self.counts.values().filter(|&&count| count == times).count() as f64;
        // Good and Turing's estimate for a result that has come up once.
        let rare = ((2.0 * seen(2) + 1.0) / seen(1).max(1.0)).min(COMMON as f64);
        (self.rounds as f64 / if own >= COMMON { own as f64 } else { rare }).log2().max(0.0)
    }
}

/// The bits that it takes to say which `some` of `all` things are meant.
pub(super) fn bits_of_choice(all: usize, some: usize) -> f64 {
    (0..some.min(all - some)).map(|nth| ((all - nth) as f64 / (nth + 1) as f64).log2()).sum()
}

/// The bits that a match is worth in all, if each of `count` bets gives `each` and `tried` guesses had the chance.
pub(super) fn bits_of_fit(each: &[f64], count: usize, tried: usize) -> f64 {
    each.iter().sum::<f64>() / each.len().max(1) as f64 * count as f64 - (tried.max(1) as f64).log2()
}
