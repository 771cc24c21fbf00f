//! Walks the steps of a curve to find the words on which each fault changes the result.
//!
//! A fault that is off by a last bit can show only beside a step, so those are the only words to try.
#![expect(clippy::cast_precision_loss, reason = "counts of words are estimates")]

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::steps::{FaultyCurve, Stairs, first_true};
use super::walk::{STRETCHES, StepStart, Walk};
use crate::faults::Fault;
use crate::random::SeededRng;
use crate::rule::Rule;
use crate::rule::expr::Arithmetic;

/// A fault that shows this often in a stretch has shown enough, and the rest of the stretch is estimated.
const ENOUGH: usize = 128;
/// How many random words sort out the faults that show everywhere.
const RANDOM: usize = 1024;
/// How many traps are kept for a fault.
pub(super) const KEPT: usize = 4;
/// All traps are kept for doubles in place of exact arithmetic, up to this many.
const KEPT_WHOLE: usize = 400;

/// Neighbouring words or places: the first and the last.
type Run = [u64; 2];

/// How much of what a scan finds is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thoroughness {
    /// A few words for each fault, to forge.
    Samples,
    /// All of those beside the lowest steps, which are the widest, for a quick search.
    LowestSteps,
    /// All of them, to search for.
    Everything,
}

/// What the walk of one curve found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoundaryScan {
    /// Words whose exact value is a whole number.
    pub exact: Vec<u64>,
    /// Extra words that tell apart faults which agree on all the kept ones.
    #[serde(rename = "telling")]
    pub distinguishing: Vec<u64>,
    /// A trap for each fault that shows on few words.
    pub traps: Vec<FaultWitnesses>,
}

/// The words on which one fault changes the result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FaultWitnesses {
    /// The name of the fault.
    pub fault: String,
    /// How many such words there are: counted where they are few, else estimated.
    pub count: f64,
    /// Runs of them, in ascending order.
    pub words: Vec<Run>,
}

/// A fault that random words seldom or never show: its name, its curve, and the places where they did.
struct Subtle<'a> {
    name: &'a str,
    curve: FaultyCurve,
    shown: Vec<Run>,
}

impl BoundaryScan {
    pub(super) fn take(
        rule: &Rule,
        stairs: &Stairs<'_>,
        faults: &[&Fault],
        thoroughness: Thoroughness,
    ) -> Self {
        let (mut traps, subtle) = try_random_words(rule, stairs, faults);
        let walk = Walk::new(stairs, subtle.len());
        let try_all = |steps: Vec<StepStart>, enough| -> Vec<_> {
            subtle.iter().map(|fault| try_steps(stairs, &fault.curve, &steps, enough)).collect()
        };
        let stretch = |nth| {
            // The steps of the first stretch differ too much from each other for some to stand for the rest.
            let enough = if nth > 0 && thoroughness == Thoroughness::Samples { ENOUGH } else { usize::MAX };
            try_all(walk.stretch(nth), enough)
        };
        let stretches = if thoroughness == Thoroughness::LowestSteps { 1 } else { STRETCHES };
        let mut found: Vec<_> = (0..stretches).into_par_iter().map(stretch).collect();
        found.push(try_all(walk.beyond(), usize::MAX));
        for (nth, fault) in subtle.iter().enumerate() {
            let count = found.iter().map(|stretch| stretch[nth].0).sum();
            let words = found.iter_mut().flat_map(|stretch| std::mem::take(&mut stretch[nth].1));
            traps.push(FaultWitnesses {
                fault: fault.name.to_owned(),
                count,
                words: words.chain(fault.shown.clone()).collect(),
            });
        }

        traps.retain(|trap| !trap.words.is_empty());
        let spares: Vec<Run> = traps.iter().flat_map(|trap| spread(&trap.words, 200)).collect();
        for trap in &mut traps {
            trap.tidy(stairs);
            let is_doubles =
                faults.iter().any(|fault| fault.is_doubles_for_exact && fault.name == trap.fault);
            if thoroughness == Thoroughness::Samples && !(is_doubles && trap.words.len() <= KEPT_WHOLE) {
                trap.words = spread(&trap.words, KEPT);
            }
        }
        let kept = traps.iter().flat_map(|trap| &trap.words).map(|&[word, _]| stairs.word(word));
        let distinguishing = distinguishing_words(stairs, &subtle, kept.take(1000), &spares);
        Self { exact: exact_words(stairs, &walk.smooth), distinguishing, traps }
    }
}

impl FaultWitnesses {
    /// Turns its places into words, in order.
    fn tidy(&mut self, stairs: &Stairs<'_>) {
        self.count = self.count.round().max(self.words.len() as f64) * stairs.repeats() as f64;
        for run in &mut self.words {
            *run = run.map(|place| stairs.word(place));
            run.sort_unstable();
        }
        self.words.sort_unstable();
        self.words.dedup();
    }
}

/// The traps of the faults that random words show now and then, and the faults that need the walk.
/// A fault that shows on a quarter of all words needs no witnesses of its own.
fn try_random_words<'a>(
    rule: &Rule,
    stairs: &Stairs<'_>,
    faults: &[&'a Fault],
) -> (Vec<FaultWitnesses>, Vec<Subtle<'a>>) {
    let mut rng = SeededRng::new(&["scan"]);
    let places = (0..RANDOM).map(|_| rng.word(&(0..=stairs.top)));
    let random: Vec<(u64, f64)> =
        places.map(|at| (at, stairs.height(at))).filter(|(_, right)| right.is_finite()).collect();
    let (mut traps, mut subtle) = (Vec::new(), Vec::new());
    for fault in faults {
        let curve = FaultyCurve::new(fault.apply(rule), stairs.site);
        let wrong = random.iter().filter(|&&(at, right)| stairs.height_by(&curve, at) != right);
        let shown: Vec<Run> = wrong.map(|&(at, _)| [at, at]).take(RANDOM / 4).collect();
        let count = shown.len() as f64 / RANDOM as f64 * stairs.top as f64;
        match shown.len() {
            ..16 => subtle.push(Subtle { name: &fault.name, curve, shown }),
            few if few < RANDOM / 4 => {
                traps.push(FaultWitnesses { fault: fault.name.clone(), count, words: shown })
            }
            _ => {}
        }
    }
    (traps, subtle)
}

/// Up to `len` of the items, evenly spaced from the first to the last.
pub(super) fn spread<T: Clone>(items: &[T], len: usize) -> Vec<T> {
    match items.len() {
        all if all <= len => items.to_vec(),
        all => (0..len).map(|nth| items[nth * (all - 1) / (len - 1)].clone()).collect(),
    }
}

fn exact_words(stairs: &Stairs<'_>, steps: &BTreeSet<u64>) -> Vec<u64> {
    let rounded = stairs.map.expr.unrounded();
    let is_whole = |word: &u64| {
        rounded
            .and_then(|value| value.eval(Arithmetic::Exact, &stairs.site.vars((*word).into()))?.whole())
            .is_some()
    };
    let mut words: Vec<u64> =
        steps.iter().flat_map(|&at| [at.saturating_sub(1), at]).map(|at| stairs.word(at)).collect();
    words.sort_unstable();
    words.dedup();
    words.retain(is_whole);
    spread(&words, 16)
}

/// Extra words, from `spares`, that tell apart faults which agree on all the `kept` places.
fn distinguishing_words(
    stairs: &Stairs<'_>,
    faults: &[Subtle<'_>],
    kept: impl Iterator<Item = u64>,
    spares: &[Run],
) -> Vec<u64> {
    let mut classes = vec![0; faults.len()];
    let mut splits = |place: u64| {
        let before = classes.iter().max().copied();
        let mut seen = IndexSet::new();
        for (class, fault) in classes.iter_mut().zip(faults) {
            *class = seen.insert_full((*class, stairs.height_by(&fault.curve, place).to_bits())).0;
        }
        classes.iter().max().copied() > before
    };
    kept.for_each(|place| _ = splits(place));
    spares.iter().filter(|[place, _]| splits(*place)).map(|&[place, _]| stairs.word(place)).collect()
}

/// How many words beside these steps `faulty` gets wrong, and runs of them as places.
fn try_steps(
    stairs: &Stairs<'_>,
    faulty: &FaultyCurve,
    steps: &[StepStart],
    enough: usize,
) -> (f64, Vec<Run>) {
    let (mut count, mut runs, mut sampled) = (0.0, Vec::new(), Vec::new());
    for (nth, &StepStart { at, heights, weight }) in steps.iter().enumerate() {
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
            let guess = runs.last().map_or(1, |[first, last]: &Run| first.abs_diff(*last) + 1);
            let len = first_true(0, guess, room, ends).unwrap_or(room).max(1);
            count += len as f64;
            sampled.extend((weight > 1.0).then_some(len as f64 * (weight - 1.0)));
            runs.push([place, away(len - 1)]);
        }
    }
    // A hit or two among the samples may be luck, and would stand for far too many.
    sampled.sort_by(f64::total_cmp);
    (count + sampled.iter().rev().skip(2).sum::<f64>(), runs)
}
