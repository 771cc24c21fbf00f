//! A formula that ends in a floor is a staircase over the words. This finds its steps.

use super::sites::Site;
use crate::faults::modulus;
use crate::reference::expr::{Binary, Expr, Unary};
use crate::reference::{Map, Rule, top_word};

/// On this many words a formula must rise, to be taken for a staircase.
const SAMPLES: u64 = 256;

/// Whether a formula rounds something that depends on the word.
pub fn has_steps(map: &Map) -> bool {
    !map.string && map.expr.has(|part| matches!(part, Expr::Unary(Unary::Round(_), _)) && part.has_word())
}

/// The last word that need be looked at: the highest, or where the formula uses only `x % n`, `n - 1`.
/// `None` if it takes a remainder in any other way.
pub(super) fn last_word(rule: &Rule, site: &Site) -> Option<u64> {
    let (expr, top) = (&rule.map.as_ref()?.expr, top_word(rule.word_bits()?));
    let is_remainder = |part: &Expr| matches!(part, Expr::Binary(Binary::Remainder, _));
    let Some(n) = modulus(rule) else { return (!expr.has(is_remainder)).then_some(top) };
    let residue = Expr::Word.binary(Binary::Remainder, n.clone());
    let rest = expr.rewrite(&mut |part| (*part == residue).then(|| Expr::constant(0)));
    (!rest.has_word() && !rest.has(is_remainder)).then_some((site.modulus(rule)? - 1).min(top))
}

/// The divisor, if the formula uses nothing of the word but its remainder.
pub fn period(rule: &Rule, site: &Site) -> Option<u64> {
    last_word(rule, site).filter(|&last| Some(last) < rule.word_bits().map(top_word)).map(|last| last + 1)
}

/// A monotone formula, walked in the direction in which it rises. A *place* is a word counted from that end.
pub(super) struct Stairs<'a> {
    pub rule: &'a Rule,
    pub site: &'a Site,
    bits: usize,
    /// The last place.
    pub top: u64,
    descends: bool,
}

impl<'a> Stairs<'a> {
    /// The staircase of a rule at a site, if it is one.
    pub fn new(rule: &'a Rule, site: &'a Site) -> Option<Self> {
        let bits = rule.word_bits().filter(|_| rule.map.as_ref().is_some_and(has_steps))?;
        let mut stairs = Self { rule, site, bits, top: last_word(rule, site)?, descends: false };
        stairs.descends = stairs.height(0) > stairs.height(stairs.top);
        let samples = (0..stairs.top)
            .step_by(usize::try_from(stairs.top.div_ceil(SAMPLES)).ok()?.max(1))
            .chain([stairs.top]);
        let heights: Vec<f64> = samples.map(|place| stairs.height(place)).collect();
        (heights.is_sorted() && heights[0].is_finite() && heights[0] < stairs.height(stairs.top))
            .then_some(stairs)
    }

    /// About how many words each place stands for.
    pub fn repeats(&self) -> u64 {
        top_word(self.bits) / self.top.max(1)
    }

    /// The word at a place, or the place of a word.
    pub fn word(&self, place: u64) -> u64 {
        if self.descends { self.top - place } else { place }
    }

    /// The result that `rule` gives at a place. Having none counts as infinite.
    pub fn height_by(&self, rule: &Rule, place: u64) -> f64 {
        match (rule.slips.word(self.word(place), self.bits), &rule.map) {
            (Ok(x), Some(map)) => {
                Some(map.value(&self.site.vars(x))).filter(|value| !value.is_nan()).unwrap_or(f64::INFINITY)
            }
            _ => f64::NEG_INFINITY,
        }
    }

    /// The right result at a place.
    pub fn height(&self, place: u64) -> f64 {
        self.height_by(self.rule, place)
    }

    /// The first place whose result is `height` or more.
    pub fn reaching(&self, height: f64) -> Option<u64> {
        self.first(0, self.top / 2, |found| found >= height)
    }

    /// The first place from `from` on whose result passes the test, looking near `guess` first.
    pub fn first(&self, from: u64, guess: u64, test: impl Fn(f64) -> bool) -> Option<u64> {
        first_true(from, guess, self.top, |place| test(self.height(place)))
    }
}

/// The least of `from..=to` that passes a test which all later ones pass too. It gallops away from `guess`,
/// so that a good guess costs two tests, and then bisects.
pub(super) fn first_true(from: u64, guess: u64, to: u64, test: impl Fn(u64) -> bool) -> Option<u64> {
    let guess = guess.clamp(from, to);
    let (mut low, mut high, mut stride) = (guess, guess, 1_u64);
    if test(guess) {
        loop {
            if high == from {
                return Some(from);
            }
            low = high.saturating_sub(stride).max(from);
            if !test(low) {
                break;
            }
            (high, stride) = (low, stride.saturating_mul(4));
        }
    } else {
        loop {
            if low == to {
                return None;
            }
            high = low.saturating_add(stride).min(to);
            if test(high) {
                break;
            }
            (low, stride) = (high, stride.saturating_mul(4));
        }
    }
    while high - low > 1 {
        let middle = low.midpoint(high);
        if test(middle) { high = middle } else { low = middle }
    }
    Some(high)
}
