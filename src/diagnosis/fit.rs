//! Finds the faults with which the rule gives just what a verifier gave: in every round, or in a part of them.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::clue::{Agreement, Clue, Comparison};
use super::hashes::spread;
use crate::faults::{Fault, Mutant};
use crate::observation::Got;
use crate::value::{NoResult, Value};

/// With fewer answers than this, too many faults would fit by chance.
pub(super) const LEAST_EVIDENCE: usize = 16;
/// A fault that explains only some failures must predict this many bits of them, as a thousand are tried.
const LEAST_BITS: f64 = 18.0;

/// Some faults, by their places in the catalogue, in ascending order.
pub(super) type Fit = Vec<usize>;

/// The search for faults to add to some that are already known.
pub(super) struct Fitter<'a> {
    right: &'a Mutant,
    faults: &'a [Fault],
    known: &'a [usize],
    /// The clues that rule out the most faults come first.
    clues: Vec<&'a Clue>,
    /// The failures that the known faults leave unexplained: the ordinary and the short before the rest.
    pub open: Vec<&'a Clue>,
    /// The addresses of those.
    is_open: HashSet<usize>,
}

/// The rule with some faults.
pub(super) fn rule_with(right: &Mutant, faults: &[Fault], fit: &[usize]) -> Mutant {
    fit.iter().fold(right.clone(), |mutant, &at| faults[at].add_to(mutant))
}

impl<'a> Fitter<'a> {
    pub fn new(right: &'a Mutant, faults: &'a [Fault], known: &'a [usize], clues: &'a [Clue]) -> Self {
        let rule = rule_with(right, faults, known);
        let is_open = |clue: &&Clue| {
            let comparison = clue.is_failure().then(|| clue.compare(&rule));
            comparison.is_some_and(|it| it.contradicts() || it.answer == Agreement::Ignores)
        };
        let (mut open, rest): (Vec<&Clue>, Vec<&Clue>) = clues.iter().partition(is_open);
        open.sort_by_cached_key(|clue| {
            let is_breakdown = clue.seen.wrong.iter().any(Got::is_breakdown);
            (is_breakdown, !clue.is_ordinary(), clue.seen.vector.complexity())
        });
        // A few failures from all over, and a few passes, rule out nearly every fault.
        let first = [&open[..open.len().min(3)], &quick_sample(&open, 12), &quick_sample(&rest, 4)].concat();
        let mut seen = HashSet::new();
        let all = first.into_iter().chain(open.iter().copied()).chain(rest);
        let clues = all.filter(|clue| seen.insert(std::ptr::from_ref(*clue))).collect();
        let is_open = open.iter().map(|clue| std::ptr::from_ref(*clue).addr()).collect();
        Self { right, faults, known, clues, open, is_open }
    }

    /// The known faults and these, unless two of them exclude each other.
    fn with(&self, more: &[usize]) -> Option<(Fit, Mutant)> {
        let mut fit = [self.known, more].concat();
        fit.sort_unstable();
        let groups: HashSet<usize> = fit.iter().map(|&at| self.faults[at].group).collect();
        (groups.len() == fit.len()).then(|| (fit.clone(), rule_with(self.right, self.faults, &fit)))
    }

    /// How many outcomes a rule leaves open, if it contradicts none and truly predicts the failures.
    pub fn unpredicted(&self, rule: &Mutant) -> Option<usize> {
        let (mut open, mut ignored, mut open_failures, mut predicted, mut values) = (0, 0, 0, 0, 0);
        for clue in &self.clues {
            let comparison = Some(clue.compare(rule)).filter(|comparison| !comparison.contradicts())?;
            match comparison.answer {
                Agreement::Ignores => ignored += 1,
                // What the known faults predict is no credit to those that are added.
                _ if !self.is_open.contains(&std::ptr::from_ref(*clue).addr()) => {}
                // That a refusal is missing is a prediction, whatever comes in its place.
                Agreement::Allows if clue.seen.vector.expected.is_some() => open_failures += 1,
                _ => predicted += 1,
            }
            open += usize::from(comparison.answer == Agreement::Allows);
            values += usize::from(comparison.reading.outcome.is_ok());
            // A rule that says little would fit any verifier.
            let is_undefined = matches!(comparison.reading.outcome, Err(NoResult::Undefined(_)));
            if open * 4 > self.clues.len() || is_undefined && clue.is_ordinary() && values == 0 && open >= 3 {
                return None;
            }
        }
        (predicted > 0 && predicted * 3 >= open_failures && values > 0).then_some(open + ignored)
    }

    /// Of the ways to add some faults, those that fit every clue and leave the fewest outcomes open.
    fn tightest(&self, ways: impl ParallelIterator<Item = Vec<usize>>) -> Vec<Fit> {
        let fit =
            |more: Vec<usize>| self.with(&more).and_then(|(fit, rule)| Some((self.unpredicted(&rule)?, fit)));
        let fits: Vec<_> = ways.filter_map(fit).collect();
        let least = fits.iter().map(|(open, _)| *open).min();
        fits.into_iter().filter(|(open, _)| Some(*open) == least).map(|(_, fit)| fit).collect()
    }

    /// Each way to fit every clue with one more fault.
    pub fn singles(&self) -> Vec<Fit> {
        self.tightest((0..self.faults.len()).into_par_iter().map(|at| vec![at]))
    }

    /// Each way to do so with two more. A pair is tried only if one fault predicts a failure, or if both change one.
    /// On an edge vector it is enough that either does, since there one fault can expose the other.
    pub fn pairs(&self) -> Vec<Fit> {
        let witnesses = &self.open[..self.open.len().min(3)];
        let known = rule_with(self.right, self.faults, self.known);
        let before: Vec<Comparison> = witnesses.iter().map(|clue| clue.compare(&known)).collect();
        let role = |at: usize| {
            let (_, rule) = self.with(&[at])?;
            let after: Vec<Comparison> = witnesses.iter().map(|clue| clue.compare(&rule)).collect();
            // A fault that leaves these rounds with no result predicts nothing, and is slow to try with each other.
            let is_void = |it: &Comparison| matches!(it.reading.outcome, Err(NoResult::Undefined(_)));
            (witnesses.len() < 3 || !after.iter().all(is_void)).then_some(())?;
            let explains = after.iter().any(|it| !it.contradicts());
            let acts = before.iter().zip(&after).any(|(before, after)| has_changed(before, after));
            (explains || !self.faults[at].is_unusual).then_some((at, acts, explains))
        };
        let roles: Vec<_> = (0..self.faults.len()).into_par_iter().filter_map(role).collect();
        let are_ordinary = witnesses.len() == 3 && witnesses.iter().all(|clue| clue.is_ordinary());
        let pairs = (0..roles.len()).into_par_iter().flat_map_iter(|nth| {
            let (a, a_acts, a_explains) = roles[nth];
            roles[nth + 1..].iter().filter_map(move |&(b, b_acts, b_explains)| {
                let both_act = if are_ordinary { a_acts && b_acts } else { a_acts || b_acts };
                (a_explains || b_explains || both_act).then(|| vec![a, b])
            })
        });
        self.tightest(pairs).into_iter().filter(|fit| !self.cancels_out(fit)).collect()
    }

    /// Whether nearly all ordinary rounds pass, though each added fault would fail most of them by itself. Such a
    /// pair only spells one slight bug in a roundabout way.
    fn cancels_out(&self, fit: &Fit) -> bool {
        let ordinary = Vec::from_iter(self.clues.iter().copied().filter(|clue| clue.is_ordinary()));
        let passing = Vec::from_iter(ordinary.iter().copied().filter(|clue| !clue.is_failure()));
        let spoils = |at: &usize| {
            let (sample, alone) = (spread(&passing, 32), self.with(&[*at]));
            alone.is_some_and(|(_, rule)| {
                sample.iter().filter(|it| it.compare(&rule).contradicts()).count() * 2 > sample.len()
            })
        };
        passing.len() * 10 > ordinary.len() * 9
            && fit.iter().filter(|at| !self.known.contains(at)).all(spoils)
    }

    /// The faults that each explain the most of the open failures, though not all. `effort` is how many failures
    /// each is first tried on.
    pub fn partial(&self, effort: usize) -> Vec<usize> {
        let known = rule_with(self.right, self.faults, self.known);
        let before: HashMap<*const Clue, Comparison> =
            self.clues.iter().map(|&clue| (std::ptr::from_ref(clue), clue.compare(&known))).collect();
        let before = |clue: &Clue| &before[&std::ptr::from_ref(clue)];
        let mut edges = HashSet::new();
        let of_each_edge = self.open.iter().copied().filter(|clue| edges.insert(clue.seen.vector.edge_key()));
        let (few, many) = (quick_sample(&self.open, 12), quick_sample(&Vec::from_iter(of_each_edge), effort));
        let (many, chance) = ([&few[..], &many].concat(), self.chance_alike());
        let before: Vec<Vec<&Comparison>> = [&few, &many, &self.clues]
            .iter()
            .map(|clues| clues.iter().map(|it| before(it)).collect())
            .collect();
        let gain = |at: usize| {
            let (_, rule) = self.with(&[at])?;
            let (sample, earlier) =
                if self.faults[at].is_unusual { (&few, &before[0]) } else { (&many, &before[1]) };
            let mut undefined = 0;
            let tried = sample.iter().zip(earlier).map(|(clue, before)| (clue, before, clue.compare(&rule)));
            // A rule that rejects nearly every word takes long to find that a round is undefined.
            let mut tried = tried.take_while(|(.., after)| {
                undefined += usize::from(matches!(after.reading.outcome, Err(NoResult::Undefined(_))));
                undefined < 3
            });
            tried.any(|(clue, before, after)| mended(clue, before, &after, chance) > 0.0).then_some(())?;
            let (mut bits, mut mends, mut misses) = (0.0, 0_usize, 0);
            for (clue, before) in self.clues.iter().zip(&before[2]) {
                let after = clue.compare(&rule);
                let is_worse = before.hashes_alike() && !after.hashes_alike()
                    || before.answer != Agreement::Contradicts && after.answer == Agreement::Contradicts;
                (!is_worse).then_some(())?;
                let gained = mended(clue, before, &after, chance);
                (bits, mends) = (bits + gained, mends + usize::from(gained > 0.0));
                misses += usize::from(gained == 0.0 && after.contradicts() && has_changed(before, &after));
            }
            (bits >= LEAST_BITS && mends >= misses * 9).then_some((mends, at))
        };
        let gains: Vec<(usize, usize)> = (0..self.faults.len()).into_par_iter().filter_map(gain).collect();
        let most = gains.iter().map(|(mends, _)| *mends).max();
        let mut best: Vec<usize> =
            gains.into_iter().filter(|(mends, _)| Some(*mends) == most).map(|it| it.1).collect();
        best.sort_by_key(|&at| self.faults[at].is_unusual);
        best
    }

    /// How often two rounds have the same right answer.
    fn chance_alike(&self) -> f64 {
        let mut counts: HashMap<&Value, f64> = HashMap::new();
        let answers = self.clues.iter().filter_map(|clue| clue.seen.vector.expected.as_ref());
        answers.for_each(|answer| *counts.entry(answer).or_default() += 1.0);
        let all: f64 = counts.values().sum();
        counts.values().map(|count| (count / all).powi(2)).sum::<f64>().clamp(1e-3, 0.99)
    }
}

/// Some clues from all over, but none with a long list for an input if there are others: its round is long too.
fn quick_sample<'a>(clues: &[&'a Clue], count: usize) -> Vec<&'a Clue> {
    let is_quick =
        |clue: &&Clue| clue.seen.vector.input.iter().all(|it| it.items().is_none_or(|it| it.len() <= 40));
    let quick: Vec<&Clue> = clues.iter().copied().filter(is_quick).collect();
    spread(if quick.is_empty() { clues } else { &quick }, count)
}

fn has_changed(before: &Comparison, after: &Comparison) -> bool {
    before.reading.outcome != after.reading.outcome || before.reading.parted != after.reading.parted
}

/// How many bits of a failure a fault predicts that were not predicted before it.
fn mended(clue: &Clue, before: &Comparison, after: &Comparison, chance_alike: f64) -> f64 {
    if !before.hashes_alike() && after.hashes_alike() && after.reading.count > 0 {
        return LEAST_BITS;
    }
    if before.answer == Agreement::Predicts || after.answer != Agreement::Predicts || !clue.is_failure() {
        return 0.0;
    }
    let numbers = [before, after].map(|it| it.reading.outcome.as_ref().ok().and_then(Value::number));
    match (numbers, &after.reading.outcome) {
        // Beside a step, any slight fault gives the neighbouring result.
        ([Some(before), Some(after)], _) if (before - after).abs() <= 1.0 => 1.0,
        (_, Err(_)) => 6.0,
        _ => -chance_alike.log2(),
    }
}
