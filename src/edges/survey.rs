//! Walks the steps of a curve to find the words on which each fault changes the result.
//!
//! A fault that is off by a last bit can show only beside a step, so those are the only words to try.
#![expect(clippy::cast_precision_loss, reason = "counts of words are estimates")]

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::steps::{Stairs, first_true};
use crate::faults::Fault;
use crate::random::Dice;
use crate::reference::Rule;
use crate::reference::expr::{Arithmetic, Expr, Unary};

/// The steps are walked in this many runs of [`RUN`] each, from the lowest result: 2^20 in all.
const RUNS: u32 = 64;
const RUN: u32 = 1 << 14;
/// Beyond those, this many steps are sampled.
const SAMPLED: u32 = 2048;
/// A fault that shows this often in a run has shown enough, and the rest of the run is estimated.
const ENOUGH: usize = 128;
/// How many random words sort out the faults that show everywhere.
const RANDOM: usize = 1024;
/// How many traps are kept for a fault.
pub(super) const KEPT: usize = 4;
/// All traps are kept for doubles in place of exact arithmetic, up to this many.
const KEPT_WHOLE: usize = 400;

/// How much of what a survey finds is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thoroughness {
    /// A few words for each fault, to forge.
    Samples,
    /// All of them, to search for.
    Everything,
}

/// What the walk of one curve found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// Words whose exact value is a whole number.
    pub exact: Vec<u64>,
    /// Words on which faults that the traps below leave alike part from each other.
    pub telling: Vec<u64>,
    /// A trap for each fault that shows on few words.
    pub traps: Vec<Trap>,
}

/// The words on which one fault changes the result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trap {
    /// The name of the fault.
    pub fault: String,
    /// How many such words there are: counted where they are few, else estimated.
    pub count: f64,
    /// Runs of them, each as its first and last word, in ascending order.
    pub words: Vec<[u64; 2]>,
}

/// The start of a step.
struct Step {
    /// Its first place.
    at: u64,
    /// The results just before it and on it.
    heights: [f64; 2],
    /// How many steps like it it stands for.
    weight: f64,
}

impl Step {
    fn new(stairs: &Stairs<'_>, at: u64, weight: f64) -> Self {
        Self { at, heights: [stairs.height(at - 1), stairs.height(at)], weight }
    }
}

impl Survey {
    pub(super) fn take(
        stairs: &Stairs<'_>,
        site: &super::Site,
        faults: &[&Fault],
        thoroughness: Thoroughness,
    ) -> Self {
        let mut dice = Dice::new(&["survey"]);
        let random: Vec<(u64, f64)> =
            (0..RANDOM).map(|_| dice.word(&(0..=stairs.top))).map(|at| (at, stairs.height(at))).collect();
        let (mut traps, mut subtle) = (Vec::new(), Vec::new());
        for fault in faults {
            let faulty = fault.apply(stairs.rule);
            let shows = random
                .iter()
                .filter(|&&(at, right)| right.is_finite() && stairs.height_by(&faulty, at) != right);
            let shows: Vec<[u64; 2]> = shows.map(|&(at, _)| [at, at]).take(RANDOM / 4).collect();
            let count = shows.len() as f64 / RANDOM as f64 * stairs.top as f64;
            match shows.len() {
                ..16 => subtle.push((fault, faulty, shows)),
                few if few < RANDOM / 4 => {
                    traps.push(Trap { fault: fault.name.clone(), count, words: shows })
                }
                _ => {}
            }
        }

        let base = stairs.height(0);
        let unit =
            stairs.first(0, 0, |height| height > base).map_or(1.0, |at| (stairs.height(at) - base).min(1.0));
        let highest = stairs.height(stairs.top);
        let heights =
            smooth_numbers().flat_map(|n| [n * unit, (n + 1.0) * unit]).filter(|&height| height <= highest);
        let smooth: BTreeSet<u64> = heights.filter_map(|height| stairs.reaching(height)).collect();
        let try_all = |steps: Vec<Step>, enough| -> Vec<_> {
            subtle.iter().map(|(_, faulty, _)| try_steps(stairs, faulty, &steps, enough)).collect()
        };
        let start = |run: u32| stairs.reaching(base + (f64::from(run * RUN) + 0.5) * unit);
        let walk_run = |run| {
            // The steps of the first run differ too much from each other for some to stand for the rest.
            let enough = if run > 0 && thoroughness == Thoroughness::Samples { ENOUGH } else { usize::MAX };
            try_all(start(run).map_or(Vec::new(), |from| walk(stairs, from, start(run + 1))), enough)
        };
        let mut runs: Vec<_> = (0..RUNS).into_par_iter().map(walk_run).collect();
        if let Some(from) = start(RUNS) {
            runs.push(try_all(sampled(stairs, from, unit), usize::MAX));
            runs.push(try_all(
                smooth.range(from..).map(|&at| Step::new(stairs, at, 1.0)).collect(),
                usize::MAX,
            ));
        }
        let rules: Vec<Rule> = subtle.iter().map(|(_, faulty, _)| faulty.clone()).collect();
        for (nth, (fault, _, shows)) in subtle.into_iter().enumerate() {
            let count = runs.iter().map(|run| run[nth].0).sum();
            let words =
                runs.iter_mut().flat_map(|run| std::mem::take(&mut run[nth].1)).chain(shows).collect();
            traps.push(Trap { fault: fault.name.clone(), count, words });
        }

        traps.retain(|trap| !trap.words.is_empty());
        let spares: Vec<u64> =
            traps.iter().flat_map(|trap| spread(&trap.words, 200)).map(|[place, _]| place).collect();
        for trap in &mut traps {
            trap.count = trap.count.round().max(trap.words.len() as f64);
            trap.words.iter_mut().for_each(|run| *run = run.map(|place| stairs.word(place)));
            trap.words.iter_mut().for_each(|run| run.sort_unstable());
            trap.words.sort_unstable();
            trap.words.dedup();
            let whole = trap.fault == "doubles-for-exact" && trap.words.len() <= KEPT_WHOLE;
            if thoroughness == Thoroughness::Samples && !whole {
                trap.words = spread(&trap.words, KEPT);
            }
        }
        let kept = traps.iter().flat_map(|trap| &trap.words).map(|&[word, _]| stairs.word(word));
        let telling = telling_words(stairs, &rules, kept.take(1000), &spares);
        Self { exact: exact_words(stairs, site, &smooth), telling, traps }
    }
}

/// Up to `len` of the items, evenly spaced from the first to the last.
pub(super) fn spread<T: Clone>(items: &[T], len: usize) -> Vec<T> {
    match items.len() {
        all if all <= len => items.to_vec(),
        all => (0..len).map(|nth| items[nth * (all - 1) / (len - 1)].clone()).collect(),
    }
}

/// The products of the primes in casinos' constants (2^k, 100, 99), at which a quotient can be whole.
fn smooth_numbers() -> impl Iterator<Item = f64> {
    let powers = |base: f64, most: usize| {
        std::iter::successors(Some(1.0), move |power| Some(power * base)).take(most + 1)
    };
    let odd = powers(5.0, 8).flat_map(|five| [1.0, 3.0, 9.0, 11.0, 33.0, 99.0].map(|rest| five * rest));
    odd.flat_map(move |odd| powers(2.0, 40).map(move |two| odd * two))
}

fn exact_words(stairs: &Stairs<'_>, site: &super::Site, steps: &BTreeSet<u64>) -> Vec<u64> {
    let rounded = stairs.rule.map.iter().flat_map(|map| map.expr.parts()).find_map(|part| match part {
        Expr::Unary(Unary::Round(_), operand) => Some(operand),
        _ => None,
    });
    let is_whole = |word: &u64| {
        rounded.and_then(|value| value.eval(Arithmetic::Exact, &site.vars((*word).into()))?.whole()).is_some()
    };
    let mut words: Vec<u64> =
        steps.iter().flat_map(|&at| [at.saturating_sub(1), at]).map(|at| stairs.word(at)).collect();
    words.sort_unstable();
    words.dedup();
    words.retain(is_whole);
    spread(&words, 16)
}

/// Those of the `spares` that tell apart some rules that agree on all the `kept` places, as words.
fn telling_words(
    stairs: &Stairs<'_>,
    rules: &[Rule],
    kept: impl Iterator<Item = u64>,
    spares: &[u64],
) -> Vec<u64> {
    let mut classes = vec![0; rules.len()];
    let mut splits = |place: u64| {
        let before = classes.iter().max().copied();
        let mut seen = IndexSet::new();
        for (class, rule) in classes.iter_mut().zip(rules) {
            *class = seen.insert_full((*class, stairs.height_by(rule, place).to_bits())).0;
        }
        classes.iter().max().copied() > before
    };
    kept.for_each(|place| _ = splits(place));
    spares.iter().filter(|&&place| splits(place)).map(|&place| stairs.word(place)).collect()
}

/// Every step from `from` up to `end`.
fn walk(stairs: &Stairs<'_>, from: u64, end: Option<u64>) -> Vec<Step> {
    let mut steps = Vec::new();
    let (mut next, mut widths, mut before) = (Some(from), [1_u64; 2], stairs.height(from - 1));
    while let Some(at) = next.filter(|&at| end.is_none_or(|end| at < end) && steps.len() < 2 * RUN as usize) {
        // Each step is about as much narrower than the last as that was than the one before.
        let (height, width) = (stairs.height(at), widths[1].saturating_mul(2).saturating_sub(widths[0]));
        steps.push(Step { at, heights: [std::mem::replace(&mut before, height), height], weight: 1.0 });
        next = stairs.first(at, at.saturating_add(width), |found| found > height);
        widths = [widths[1], next.map_or(1, |next| next - at)];
    }
    steps
}

/// Steps from `from` to the top, closer together where the curve is steeper.
fn sampled(stairs: &Stairs<'_>, from: u64, unit: f64) -> Vec<Step> {
    let (mut steps, mut at) = (Vec::new(), from);
    for _ in 0..SAMPLED {
        let (height, left) = (stairs.height(at), stairs.top - at);
        let far = stairs.height(at + left.div_ceil(48).min(stairs.top / 512));
        let Some(next) = stairs.first(at, at, |found| found >= far && found > height) else { break };
        steps.push(Step::new(stairs, at, ((stairs.height(next) - height) / unit).min((next - at) as f64)));
        at = next;
    }
    steps
}

/// How many words beside these steps `faulty` gets wrong, and runs of them as places.
fn try_steps(stairs: &Stairs<'_>, faulty: &Rule, steps: &[Step], enough: usize) -> (f64, Vec<[u64; 2]>) {
    let (mut count, mut runs) = (0.0, Vec::new());
    for (nth, &Step { at, heights, weight }) in steps.iter().enumerate() {
        if runs.len() >= enough {
            return (count * steps.len() as f64 / nth as f64, runs);
        }
        for (place, right, room) in [(at - 1, heights[0], at - 1), (at, heights[1], stairs.top - at)] {
            if stairs.height_by(faulty, place) == right || !right.is_finite() {
                continue;
            }
            let away = |distance: u64| if place < at { place - distance } else { place + distance };
            let ends = |distance| {
                stairs.height(away(distance)) != right || stairs.height_by(faulty, away(distance)) == right
            };
            let guess = runs.last().map_or(1, |[first, last]: &[u64; 2]| first.abs_diff(*last) + 1);
            let len = first_true(0, guess, room, ends).unwrap_or(room).max(1);
            count += len as f64 * weight;
            runs.push([place, away(len - 1)]);
        }
    }
    (count, runs)
}
