//! Which steps of a curve a scan visits: the first 2^20, and a sample of the rest.
#![expect(clippy::cast_precision_loss, reason = "weights are estimates")]

use std::collections::BTreeSet;

use super::steps::Stairs;
use crate::rule::expr::Arithmetic;

/// The steps are walked from the lowest result, in this many stretches of [`STRETCH_LEN`].
pub(super) const STRETCHES: u32 = 64;
const STRETCH_LEN: usize = 1 << 14;
/// Beyond those, this many steps are sampled.
const SAMPLED: usize = 2048;
/// The operations that a step may cost. A longer formula gets fewer steps, in the same time.
const STEP_COST: usize = 2000;

/// The start of a step.
pub(super) struct StepStart {
    /// The place at which the step starts.
    pub at: u64,
    /// The results just before it and on it.
    pub heights: [f64; 2],
    /// How many steps like it it stands for.
    pub weight: f64,
}

pub(super) struct Walk<'a> {
    stairs: &'a Stairs<'a>,
    /// The height of a step.
    unit: f64,
    /// One in this many of the usual steps is visited.
    thinning: usize,
    /// The first places of the results at which a quotient can be whole.
    pub smooth: BTreeSet<u64>,
}

/// The products of the primes in casinos' constants: 2^k, 100 and 99.
fn smooth_numbers() -> impl Iterator<Item = f64> {
    let powers = |base: f64, most: usize| {
        std::iter::successors(Some(1.0), move |power| Some(power * base)).take(most + 1)
    };
    let odd = powers(5.0, 8).flat_map(|five| [1.0, 3.0, 9.0, 11.0, 33.0, 99.0].map(|rest| five * rest));
    odd.flat_map(move |odd| powers(2.0, 40).map(move |two| odd * two))
}

impl<'a> Walk<'a> {
    /// A walk on which this many faults are tried at each step.
    pub fn new(stairs: &'a Stairs<'a>, faults: usize) -> Self {
        let base = stairs.height(0);
        let unit =
            stairs.first(0, 0, |height| height > base).map_or(1.0, |at| (stairs.height(at) - base).min(1.0));
        // Exact arithmetic is slower, and its numbers grow with the formula.
        let size = stairs.map.expr.parts().len();
        let cost =
            size * if stairs.map.arithmetic == Arithmetic::Exact { 3 + size / 4 } else { 1 + size / 40 };
        let thinning = (cost * (faults + 8)).div_ceil(STEP_COST);
        let highest = stairs.height(stairs.top);
        let heights = smooth_numbers().step_by(thinning).flat_map(|n| [n * unit, (n + 1.0) * unit]);
        let smooth = heights.filter(|&height| height <= highest).filter_map(|height| stairs.reaching(height));
        Self { stairs, unit, thinning, smooth: smooth.collect() }
    }

    fn len(&self) -> usize {
        STRETCH_LEN.div_ceil(self.thinning)
    }

    fn start_of(&self, stretch: u32) -> Option<u64> {
        self.stairs
            .reaching(self.stairs.height(0) + (f64::from(stretch) * self.len() as f64 + 0.5) * self.unit)
            .filter(|&at| at > 0)
    }

    /// Every step of a stretch.
    pub fn stretch(&self, nth: u32) -> Vec<StepStart> {
        let (stairs, end, mut steps) = (self.stairs, self.start_of(nth + 1), Vec::new());
        let (mut next, mut widths) = (self.start_of(nth), [1_u64; 2]);
        let mut before = next.map_or(0.0, |from| stairs.height(from - 1));
        while let Some(at) = next.filter(|&at| end.is_none_or(|end| at < end) && steps.len() < 2 * self.len())
        {
            let height = stairs.height(at);
            steps.push(StepStart {
                at,
                heights: [std::mem::replace(&mut before, height), height],
                weight: 1.0,
            });
            // Each step is about as much narrower than the last as that was than the one before.
            let width = widths[1].saturating_mul(2).saturating_sub(widths[0]);
            next = stairs.first(at, at.saturating_add(width), |found| found > height);
            widths = [widths[1], next.map_or(1, |next| next - at)];
        }
        steps
    }

    /// Past the stretches: the smooth steps, and samples that are closer together where the curve is steeper.
    pub fn beyond(&self) -> Vec<StepStart> {
        let Some(mut at) = self.start_of(STRETCHES) else { return Vec::new() };
        let stairs = self.stairs;
        let step =
            |at: u64, weight| StepStart { at, heights: [stairs.height(at - 1), stairs.height(at)], weight };
        let mut steps: Vec<StepStart> = self.smooth.range(at..).map(|&at| step(at, 1.0)).collect();
        for _ in 0..SAMPLED.div_ceil(self.thinning) {
            let (height, left) = (stairs.height(at), stairs.top - at);
            let stride = left.div_ceil(48).min(stairs.top / 512).saturating_mul(self.thinning as u64);
            let far = stairs.height(at + stride.min(left));
            let Some(next) = stairs.first(at, at, |found| found >= far && found > height) else { break };
            // Where a curve is steep, a step rises by many units, and may yet be many words wide.
            let width = stairs.first(at, at, |found| found > height).unwrap_or(next) - at;
            steps.push(step(
                at,
                ((stairs.height(next) - height) / self.unit).min(((next - at) / width) as f64),
            ));
            at = next;
        }
        steps
    }
}
