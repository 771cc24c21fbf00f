//! Fits the numbers of each kind of formula to some words and their results.
//!
//! A fit is only a lead, and may overlook a rejected word, a bound or a bust. The engine has the last word.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero, cast};

use super::shape::{Curve, Shape, Slope, limits, real};
use super::word::Word;

/// The most values that are kept for one number.
const MAX_VALUES: usize = 4;
/// A range is no more than this many times as wide as the results that were seen.
const MAX_UNSEEN: u64 = 16;
/// How far a casino's fraction may be from the word's: some round it to 9 digits, or to 24 bits.
const SLACK: f64 = 1e-7;

/// The least and the greatest of all the results.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub least: f64,
    pub greatest: f64,
    pub is_whole: bool,
}

/// A word and its result.
pub type Pair = (u64, f64);

impl Extent {
    pub fn of(numbers: impl Iterator<Item = f64>) -> Self {
        let all = Self { least: f64::INFINITY, greatest: f64::NEG_INFINITY, is_whole: true };
        numbers.fold(all, |all, number| Self {
            least: all.least.min(number),
            greatest: all.greatest.max(number),
            is_whole: all.is_whole && number.fract() == 0.0 && number.abs() < 2_f64.powi(53),
        })
    }

    pub fn width(&self) -> u64 {
        cast(self.greatest - self.least).filter(|_| self.is_whole).unwrap_or(0)
    }
}

/// Each shape that gives these results, or nearly all of them. The pairs are put in the order of their words.
pub fn shapes(pairs: &mut [Pair], word: &Word, extent: Extent) -> Vec<Shape> {
    let words = word.count();
    if !extent.is_whole {
        let is_fraction = pairs.iter().all(|&(word, result)| (real(word) / words - result).abs() < SLACK);
        return Vec::from_iter(is_fraction.then_some(Shape::Fraction));
    }
    pairs.sort_unstable_by_key(|&(word, _)| word);
    let mut shapes = if word.modulus.is_none() { remainders(pairs, word.bits, extent) } else { Vec::new() };
    if word.bits <= 20 {
        // The highest words may have been rejected.
        let kept = || pairs.iter().take_while(|&&(word, _)| real(word) < words * 0.85);
        let gives = |shape: &Shape| {
            kept().all(|&(word, result)| shape.at(word, words) == result) && kept().count() * 2 > pairs.len()
        };
        shapes.extend(
            [10, 100, 1000, 10_000].map(|divisor| Shape::Quotient { divisor }).into_iter().filter(gives),
        );
    }
    if pairs.is_sorted_by(|a, b| a.1 <= b.1) {
        // Scaling by the size of a narrower word only reads that word, which may have a limit.
        let is_word = |shape: &Shape| {
            shape.span().is_some_and(|(range, _)| [1 << 20, 1 << 24, 1 << 32].contains(&range))
        };
        shapes.extend(scalings(pairs, words, extent).into_iter().filter(|shape| !is_word(shape)));
    }
    // The least result may be a bust, which can come with any word.
    let body = || pairs.iter().filter(|&&(_, result)| result > extent.least);
    if extent.greatest > 10.0 && body().is_sorted_by(|a, b| a.1 <= b.1) {
        shapes.extend(
            [Slope::Rising, Slope::Lifted].into_iter().flat_map(|it| curves(it, body(), words, extent)),
        );
    } else if extent.greatest > 10.0 && body().is_sorted_by(|a, b| a.1 >= b.1) {
        shapes.extend(curves(Slope::Falling, body(), words, extent));
    }
    shapes
}

/// A word less its result leaves the same remainder in every round, so the range divides their differences.
fn remainders(pairs: &[Pair], bits: usize, extent: Extent) -> Vec<Shape> {
    let rest = |&(word, result): &Pair| i128::from(word) - i128::from(cast::<f64, i64>(result).unwrap_or(0));
    let (first, width, mut period, mut kept) = (rest(&pairs[0]), extent.width(), 0_u64, 1);
    for pair in &pairs[1..] {
        let common = u64::try_from(rest(pair).abs_diff(first)).map_or(1, |apart| apart.gcd(&period));
        if (1..=width).contains(&common) {
            break;
        }
        (period, kept) = (common, kept + 1);
    }
    if kept < pairs.len().min(3).max(pairs.len() / 2) {
        return Vec::new();
    }
    let mut shapes = match period {
        0 => Vec::from_iter(
            cast(-first).filter(|it| matches!(it, 0 | 1)).map(|base| Shape::Remainder { range: 0, base }),
        ),
        _ => with_period(period, -first, extent),
    };
    // The words that break the pattern are the highest, and must be ones that a limit rejects.
    if let Some(&(word, _)) = pairs.get(kept) {
        let rejects = |(range, _)| limits(range, bits).first().is_some_and(|&limit| limit <= word.into());
        shapes.retain(|shape| shape.span().is_some_and(rejects));
    }
    shapes
}

/// The remainders of words that are too wide for any other shape.
pub fn wide_remainders(pairs: impl Iterator<Item = (BigInt, f64)>, extent: Extent) -> Option<Vec<Shape>> {
    let mut rests = pairs.map(|(word, result)| word - cast::<f64, i64>(result).unwrap_or(0));
    let first = rests.next().filter(|_| extent.is_whole)?;
    let period = rests.try_fold(BigInt::zero(), |period, rest| {
        Some((rest - &first).gcd(&period)).filter(|common| *common > extent.width().into())
    })?;
    Some(with_period(period.to_u64().filter(|&it| it > 0)?, (-first % &period).to_i128()?, extent))
}

/// The remainders whose range divides `period`, and whose base leaves the same remainder as `base`.
fn with_period(period: u64, base: i128, extent: Extent) -> Vec<Shape> {
    let (least, width) = (cast::<f64, i128>(extent.least).unwrap_or(0), extent.width());
    let fewest = (period / MAX_UNSEEN / (width + 1)).max(1);
    let factors = (fewest..=period / (width + 1)).take(4096).filter(|&factor| period.is_multiple_of(factor));
    let shape = |range: u64| {
        let below = (least - base).rem_euclid(range.into());
        let base = cast(least - below).filter(|_| below + i128::from(width) < range.into())?;
        Some(Shape::Remainder { range, base })
    };
    factors.filter_map(|factor| shape(period / factor)).take(MAX_VALUES).collect()
}

/// The numbers from `low` to `high` on the coarsest decimal grid that has any, from `coarsest` down to `finest`.
fn roundest(low: f64, high: f64, coarsest: i32, finest: i32) -> Vec<f64> {
    let on_grid = |power: i32| {
        let first = (low / 10_f64.powi(power)).ceil();
        let points = (0..MAX_VALUES).filter_map(|nth| format!("{}e{power}", first + real(nth)).parse().ok());
        Vec::from_iter(points.filter(|point| (low..=high).contains(point)))
    };
    let mut grids = (finest..=coarsest).rev().filter(|_| low <= high).map(on_grid);
    grids.find(|points| !points.is_empty()).unwrap_or_default()
}

/// Each round bounds the range from both sides, once the base is known.
fn scalings(pairs: &[Pair], words: f64, extent: Extent) -> Vec<Shape> {
    let ((low_word, low), (high_word, high)) = (pairs[0], pairs[pairs.len() - 1]);
    let with_base = |base: f64| {
        [false, true].into_iter().flat_map(move |is_rounded| {
            let (mut least, mut most) = (extent.greatest - base + f64::from(!is_rounded), f64::INFINITY);
            for &(word, result) in pairs {
                let scaled = result - base - if is_rounded { 0.5 } else { 0.0 };
                least = least.max(scaled / (real(word) / (words - 1.0) + SLACK / 100.0));
                most = most.min((scaled + 1.0) / (real(word) / words - SLACK / 100.0).max(0.0));
            }
            let coarsest = if most - least < real(MAX_VALUES) { 0 } else { 15 };
            let ranges =
                roundest(least.max(2.0), most, coarsest, 0).into_iter().filter(move |_| base <= extent.least);
            ranges.filter_map(move |range| {
                Some(Shape::Scaled { range: cast(range)?, base: cast(base)?, is_rounded })
            })
        })
    };
    let usual = Vec::from_iter([0.0, 1.0].into_iter().flat_map(with_base));
    let base = (low - real(low_word) * (high - low) / real(high_word - low_word)).round();
    if usual.is_empty() {
        [base, base - 1.0, base + 1.0].into_iter().flat_map(with_base).collect()
    } else {
        usual
    }
}

/// Each round bounds the numerator from both sides, unless its result may be a bound of the game.
fn curves<'a>(slope: Slope, pairs: impl Iterator<Item = &'a Pair>, words: f64, extent: Extent) -> Vec<Shape> {
    let divisor =
        |word: u64| if slope == Slope::Falling { real(word) / words } else { 1.0 - real(word) / words };
    let pairs = Vec::from_iter(pairs.map(|&(word, result)| (divisor(word), result)));
    let Some(&(middle, result)) = pairs.get(pairs.len() / 2).filter(|_| pairs.len() > 1) else {
        return Vec::new();
    };
    let Some(digits @ 1..=9) = cast::<f64, i32>((middle * result).log10().round()) else { return Vec::new() };
    let (unit, slack) = (10_f64.powi(digits), SLACK + 1.0 / words);
    let (lift, drop) = if slope == Slope::Lifted { (unit, 1.0) } else { (0.0, 0.0) };
    let with_rounding = |is_rounded: bool| {
        let (mut least, mut most) =
            (unit / 2.0, if slope == Slope::Lifted { unit * 0.9999 } else { unit * 1.05 });
        for &(divisor, result) in pairs.iter().filter(|(_, result)| *result > unit) {
            let value = result - lift - if is_rounded { 0.5 } else { 0.0 };
            least = least.max(value / (1.0 / (divisor - slack).max(0.0) - drop));
            if result < extent.greatest || result % (10.0 * unit) != 0.0 {
                most = most.min((value + 1.0) / (1.0 / (divisor + slack) - drop).max(0.0));
            }
        }
        let mut numerators = roundest(least, most, digits - 3, digits - 6);
        numerators.sort_by_key(|numerator| numerator.to_string().trim_end_matches('0').len());
        numerators
            .into_iter()
            .map(move |numerator| Shape::Curve(Curve { slope, unit, numerator, is_rounded }))
    };
    [false, true].into_iter().flat_map(with_rounding).collect()
}
