//! Ways to get a formula wrong: its roundings, its constants, and how it reduces a word (clauses 4.3 and
//! 4.4).

use num_rational::Ratio;

use super::template::WrongFormula;
use super::{Catalogue, Group, Scope};
use crate::rule::Formula;
use crate::rule::expr::{Binary, Constant, Expr, Unary};

/// A name, what the verifier does, and what it computes where the rule rounds `v`.
const ROUNDINGS: [[&str; 3]; 7] = [
    ["not-rounded", "leave out a rounding", "v"],
    ["rounded-to-nearest", "round to the nearest, as Math.round and toFixed do", "round(v)"],
    ["rounded-to-even", "round to the nearest, ties to even, as Python's round does", "round_even(v)"],
    ["rounded-up", "round up", "ceil(v)"],
    ["rounded-down", "round down", "floor(v)"],
    [
        "whole-value-goes-down",
        "give a whole value to the step below, as `>` for `>=` does",
        "max(ceil(v) - 1, 0)",
    ],
    ["ceiling-for-floor-plus-one", "take the ceiling for the floor plus one", "ceil(v) - 1"],
];

/// A name, what the verifier does, and what it computes in place of `x % n`, of `words` in all.
const REDUCTIONS: [[&str; 3]; 3] = [
    ["division-for-remainder", "divide the word", "floor(x / n)"],
    ["scaling-for-remainder", "scale the word", "floor(x * n / words)"],
    ["limit-scaling-for-remainder", "scale the word by the limit", "floor(x * n / limit)"],
];

impl Group<'_> {
    /// A fault that puts `new` in the place of `old`: wherever it stands, or the `nth` time.
    fn swap(
        &mut self,
        within: (&Formula, Option<usize>),
        name: impl Into<String>,
        says: String,
        old: &Expr,
        new: Expr,
    ) {
        let old = old.clone();
        self.rewrite(within, name, says, move |part| (*part == old).then(|| new.clone()));
    }
}

pub(super) fn add(catalogue: &mut Catalogue<'_>, map: &Formula) {
    [roundings, reduction, rewritten, constants].iter().for_each(|add| add(catalogue, map));
}

/// What a part of a formula rounds, if it is a rounding.
fn rounded(part: &Expr) -> Option<&Expr> {
    match part {
        Expr::Unary(Unary::Round(_) | Unary::Precision(_), value) => Some(value),
        _ => None,
    }
}

/// Tolerances before a floor, in the form of [`ROUNDINGS`].
fn tolerances(catalogue: &Catalogue<'_>) -> Vec<[String; 3]> {
    let nudged = catalogue.numbers([6, 9, 12], 2..=15).into_iter().map(|n| {
        [
            format!("nudged-by-1e-{n}"),
            format!("add a tolerance of 1e-{n} before you floor"),
            format!("floor(v + 1e-{n})"),
        ]
    });
    let rounded = catalogue.numbers([2, 4, 6], 1..=15).into_iter().map(|n| {
        let does = format!("round to {n} more places before you floor");
        [format!("rounded-to-{n}-places-first"), does, format!("floor(round(v * 1e{n}) / 1e{n})")]
    });
    nudged.chain(rounded).collect()
}

fn roundings(catalogue: &mut Catalogue<'_>, map: &Formula) {
    let outermost = [ROUNDINGS.map(|row| row.map(str::to_owned)).into(), tolerances(catalogue)].concat();
    let steps = map.expr.parts().into_iter().filter_map(|part| Some((part, rounded(part)?)));
    // Inner roundings come first, since a fault of an outer one can add or remove a rounding before them.
    for (nth, (right, value)) in Vec::from_iter(steps).into_iter().enumerate().rev() {
        let (count, prefix, place) = match (nth, right) {
            (_, Expr::Unary(Unary::Precision(_), _)) => {
                (1, "precision-".to_owned(), " to significant digits")
            }
            (0, _) => (outermost.len(), String::new(), ""),
            _ => (ROUNDINGS.len(), format!("inner-{nth}-"), " inside the formula"),
        };
        let mut group = catalogue.group(Scope::Curve, "4.4", "Round as the rule does, and nowhere else.");
        for [name, does, text] in &outermost[..count] {
            let wrong = WrongFormula::new(text);
            if wrong.with(&[("v", value)]) != *right {
                let change = move |part: &Expr| Some(wrong.with(&[("v", rounded(part)?)]));
                group.rewrite(
                    (map, Some(nth)),
                    format!("{prefix}{name}"),
                    format!("You {does}{place}."),
                    change,
                );
            }
        }
    }
}

/// A multiplier's formula as people rewrite it.
fn rewritten(catalogue: &mut Catalogue<'_>, map: &Formula) {
    let Expr::Unary(Unary::Round(_), value) = &*map.expr else { return };
    if let Expr::Binary(Binary::Divide, pair) = &**value
        && let Expr::Constant(percent) = &pair[0]
        && (90.0..100.0).contains(&percent.double)
    {
        let fraction = Expr::constant(percent.exact / 100);
        let (numerator, wrong) = (pair[0].clone(), WrongFormula::new("fraction / rest * 100"));
        let with_rest = move |rest: &Expr| wrong.with(&[("fraction", &fraction), ("rest", rest)]);
        let split = with_rest(&pair[1]);
        let says = format!("You compute `{split}`, where the rule has `{value}`.");
        let mut group = catalogue.group(Scope::Curve, "4.3", "Do the operations in the order of the rule.");
        group.rewrite((map, None), "constant-split", says, move |part| match part {
            Expr::Binary(Binary::Divide, pair) if pair[0] == numerator => Some(with_rest(&pair[1])),
            _ => None,
        });
    }
    if map.clamp[1] > 100.0 && map.clamp[1].is_finite() {
        let wrapped = WrongFormula::new("(v + 2^31) % 2^32 - 2^31");
        let says = "You pass the value through a signed 32-bit integer before you clamp it.".to_owned();
        let mut group = catalogue.group(Scope::Clamp, "4.5", "Clamp first, and then convert to an integer.");
        group.rewrite((map, None), "wraps-before-the-cap", says, move |whole| {
            Some(wrapped.with(&[("v", whole)]))
        });
    }
}

fn reduction(catalogue: &mut Catalogue<'_>, map: &Formula) {
    let Some(read) = catalogue.rule.draws().into_iter().find(|draw| draw.map == *map).map(|it| &it.draw.read)
    else {
        return;
    };
    let (bits, digits) = (read.bits.unwrap_or(8), catalogue.numbers([9], 1..=15));
    let words = &Expr::constant(1_i128 << bits);
    let remainder = |n: &Expr| Expr::Word.binary(Binary::Remainder, n.clone());
    let mut group = catalogue.group(Scope::Curve, "4.3", "Reduce the word to its range as the rule does.");
    if let Some(n) = map.modulus() {
        let names = [("n", n), ("words", words), ("limit", read.below.as_deref().unwrap_or(words))];
        for [name, does, text] in &REDUCTIONS[..2 + usize::from(read.below.is_some())] {
            let says = format!("You {does} where the rule takes a remainder.");
            group.swap((map, None), *name, says, &remainder(n), WrongFormula::new(text).with(&names));
        }
    }
    let fraction = Expr::Word.binary(Binary::Divide, words.clone());
    for part in map.expr.parts() {
        match part {
            Expr::Binary(Binary::Multiply, pair) if pair[0] == fraction => {
                let says = "You take a remainder where the rule scales the word.".to_owned();
                group.swap((map, None), "remainder-for-scaling", says, part, remainder(&pair[1]));
            }
            Expr::Binary(Binary::Subtract, pair) if pair[1] == fraction => {
                for digits in digits.iter().filter_map(|&digits| u8::try_from(digits).ok()) {
                    let like = if digits == 9 { ", as BC.Game does" } else { "" };
                    let says = format!("You round the fraction to {digits} significant digits first{like}.");
                    let short = fraction.clone().unary(Unary::Precision(digits));
                    group.swap((map, None), format!("fraction-to-{digits}-digits"), says, &fraction, short);
                }
            }
            _ => {}
        }
    }
}

/// The constants that people write in place of this one, the likeliest first.
fn near_misses(value: Ratio<i128>) -> Vec<Ratio<i128>> {
    if *value.numer() > 1 << 100 || *value.denom() > 1 << 20 {
        return Vec::new();
    }
    let mut places = (0..20).map(|places| Ratio::new(1, 10_i128.pow(places)));
    let unit = places.find(|unit| unit.denom() % value.denom() == 0).unwrap_or_else(|| 1.into());
    let other_edges = |percent: i128| [95, 96, 97, 98, 99, 100].map(|kept| unit * kept * percent).to_vec();
    let others = match (value / unit).to_integer() {
        95..=99 => other_edges(1),
        9500 | 9600 | 9700 | 9800 | 9900 => other_edges(100),
        whole @ 256.. if whole.count_ones() == 1 => vec![value / 2, value * 2],
        whole @ 100.. if whole % 100 == 0 => vec![value / 10, value * 10],
        _ => Vec::new(),
    };
    [value - unit, value + unit].into_iter().chain(others).filter(|miss| *miss != value).collect()
}

fn constants(catalogue: &mut Catalogue<'_>, map: &Formula) {
    let parts = map.expr.parts();
    for &part in &parts {
        let misses: Vec<Expr> = match part {
            Expr::Constant(constant) => {
                let measured = catalogue.measured().into_iter().filter_map(Constant::of);
                let measured = measured.filter(|it| it != constant).map(Expr::Constant);
                near_misses(constant.exact).into_iter().map(Expr::constant).chain(measured).collect()
            }
            Expr::Range | Expr::Name(..)
                if parts.iter().any(|it| it.is_arithmetic() && it.operands().contains(part)) =>
            {
                ["v - 1", "v + 1"].map(|text| WrongFormula::new(text).with(&[("v", part)])).into()
            }
            _ => continue,
        };
        let uses = parts.iter().filter(|other| **other == part).count();
        let mut group = catalogue.group(Scope::Curve, "4.3", "Copy the constants of the rule exactly.");
        for miss in misses {
            let name = format!("{part}-written-{miss}").replace(' ', "");
            let says = format!("You use {miss} where the formula has {part}");
            group.swap((map, None), &name, format!("{says}."), part, miss.clone());
            for place in (1..=uses).filter(|_| (2..=4).contains(&uses)) {
                let says = format!("{says}, in place {place} of {uses}.");
                group.swap(
                    (map, Some(place - 1)),
                    format!("{name}-in-place-{place}"),
                    says,
                    part,
                    miss.clone(),
                );
            }
        }
    }
}
