//! A formula that ends in a floor is a staircase over the words. This finds its steps.

use crate::engine::DrawSite;
use crate::faults::Mutant;
use crate::rule::Formula;
use crate::rule::expr::{Binary, Expr, Unary};

/// On this many words a formula must rise, to be taken for a staircase.
const SAMPLES: u64 = 256;

/// Whether a formula rounds something that depends on the word.
pub(super) fn has_steps(map: &Formula) -> bool {
    !map.string
        && map.expr.is_curve()
        && map.expr.has(&|part| matches!(part, Expr::Unary(Unary::Round(_), _)) && part.has_word())
}

/// The last word that need be looked at: the highest, or where the formula uses only `x % n`, `n - 1`.
/// `None` if it takes a remainder in any other way.
pub(super) fn last_word(site: &DrawSite<'_>) -> Option<u64> {
    let is_remainder = |part: &Expr| matches!(part, Expr::Binary(Binary::Remainder, _));
    let (map, top) = (&site.step.map, site.top());
    let Some(n) = map.modulus() else { return (!map.expr.has(&is_remainder)).then_some(top) };
    let residue = Expr::Word.binary(Binary::Remainder, n.clone());
    let rest = map.expr.rewrite(&mut |part| (*part == residue).then(|| Expr::constant(0)));
    (!rest.has_word() && !rest.has(&is_remainder)).then_some((site.modulus()? - 1).min(top))
}

/// The divisor, if the formula uses nothing of the word but its remainder.
pub(super) fn period(site: &DrawSite<'_>) -> Option<u64> {
    last_word(site).filter(|&last| last < site.top()).map(|last| last + 1)
}

/// How a faulty verifier gets from a site's word to its number.
pub(super) struct FaultyCurve {
    mutant: Mutant,
    map: Formula,
}

impl FaultyCurve {
    pub fn new(mutant: Mutant, site: &DrawSite<'_>) -> Self {
        Self {
            map: mutant.rule.draws().get(site.step.id).map_or(&site.step.map, |it| &it.draw.map).clone(),
            mutant,
        }
    }
}

/// A monotone formula, walked in the direction in which it rises. A *place* is a word counted from that end.
pub(super) struct Stairs<'a> {
    pub site: &'a DrawSite<'a>,
    pub map: &'a Formula,
    /// The last place.
    pub top: u64,
    descends: bool,
}

impl<'a> Stairs<'a> {
    /// The staircase at a site, if its formula is one.
    pub fn new(site: &'a DrawSite<'a>) -> Option<Self> {
        Self::of(site, &site.step.draw.map)
    }

    /// The staircase of another formula at a site.
    pub fn of(site: &'a DrawSite<'a>, map: &'a Formula) -> Option<Self> {
        let mut stairs = Self { site, map, top: has_steps(map).then(|| last_word(site))??, descends: false };
        stairs.descends = stairs.height(0) > stairs.height(stairs.top);
        let samples = (0..stairs.top).step_by(usize::try_from(stairs.top.div_ceil(SAMPLES)).ok()?.max(1));
        let heights: Vec<f64> = samples.chain([stairs.top]).map(|place| stairs.height(place)).collect();
        (heights.is_sorted() && heights[0].is_finite() && heights[0] < stairs.height(stairs.top))
            .then_some(stairs)
    }

    /// About how many words each place stands for.
    pub fn repeats(&self) -> u64 {
        self.site.top() / self.top.max(1)
    }

    /// The word at a place, or the place of a word.
    pub fn word(&self, place: u64) -> u64 {
        if self.descends { self.top - place } else { place }
    }

    /// The result of a word. Having none counts as infinite.
    fn height_of(&self, map: &Formula, x: i128) -> f64 {
        Some(map.number(&self.site.vars(x))).filter(|value| !value.is_nan()).unwrap_or(f64::INFINITY)
    }

    /// The right result at a place.
    pub fn height(&self, place: u64) -> f64 {
        self.height_of(self.map, self.word(place).into())
    }

    /// The result that a faulty verifier gives at a place. A throw counts as infinitely low.
    pub fn height_by(&self, faulty: &FaultyCurve, place: u64) -> f64 {
        let word = faulty.mutant.word(self.word(place), self.site.bits);
        word.map_or(f64::NEG_INFINITY, |x| self.height_of(&faulty.map, x))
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
