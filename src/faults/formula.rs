//! Ways to get a formula wrong: its roundings, its constants, and how it reduces a word (clauses 4.3 and
//! 4.4).

use std::sync::Arc;

use num_rational::Ratio;

use super::pattern::Pattern;
use super::{Catalogue, Group, Scope};
use crate::reference::expr::{Binary, Expr, Unary};
use crate::reference::{Map, Rule};

/// A name, what the verifier does, and what it computes where the rule rounds `v`.
const ROUNDINGS: [[&str; 3]; 13] = [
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
    ["nudged-by-1e-6", "add a tolerance of 1e-6 before you floor", "floor(v + 1e-6)"],
    ["nudged-by-1e-9", "add a tolerance of 1e-9 before you floor", "floor(v + 1e-9)"],
    ["nudged-by-1e-12", "add a tolerance of 1e-12 before you floor", "floor(v + 1e-12)"],
    ["rounded-to-2-places-first", "round to 2 more places before you floor", "floor(round(v * 100) / 100)"],
    ["rounded-to-4-places-first", "round to 4 more places before you floor", "floor(round(v * 1e4) / 1e4)"],
    ["rounded-to-6-places-first", "round to 6 more places before you floor", "floor(round(v * 1e6) / 1e6)"],
];
/// How many of those apply to a rounding inside the formula as well.
const INNER_ROUNDINGS: usize = 7;

/// The same for what takes the place of `x % n`, of `words` in all.
const REDUCTIONS: [[&str; 3]; 3] = [
    ["division-for-remainder", "divide the word", "floor(x / n)"],
    ["scaling-for-remainder", "scale the word", "floor(x * n / words)"],
    ["limit-scaling-for-remainder", "scale the word by the limit", "floor(x * n / limit)"],
];

pub(super) fn stage(rule: &mut Rule) -> Option<&mut Map> {
    rule.map.as_mut()
}

impl Group<'_> {
    /// A fault that rewrites the parts of the formula that `change` has an answer for: all, or the `nth`.
    pub(super) fn formula(
        &mut self,
        name: impl Into<String>,
        says: impl Into<String>,
        nth: Option<usize>,
        change: impl Fn(&Expr) -> Option<Expr> + Send + Sync + 'static,
    ) {
        self.stage(stage, name, says, move |map| {
            let mut places = 0..;
            let mut is_wanted = |_: &Expr| nth.is_none() || places.next() == nth;
            map.expr = Arc::new(map.expr.rewrite(&mut |part| change(part).filter(&mut is_wanted)));
        });
    }

    /// A fault that puts `new` in the place of `old`.
    fn swap(&mut self, name: impl Into<String>, says: String, nth: Option<usize>, old: &Expr, new: Expr) {
        let old = old.clone();
        self.formula(name, says, nth, move |part| (*part == old).then(|| new.clone()));
    }
}

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    if let Some(map) = &catalogue.rule.map {
        roundings(catalogue, map);
        reduction(catalogue, map);
        rewritten(catalogue, map);
        constants(catalogue, map);
    }
}

/// What a part of a formula rounds, if it is a rounding.
fn rounded(part: &Expr) -> Option<&Expr> {
    match part {
        Expr::Unary(Unary::Round(_) | Unary::Precision(_), value) => Some(value),
        _ => None,
    }
}

fn roundings(catalogue: &mut Catalogue<'_>, map: &Map) {
    let steps = map.expr.parts().into_iter().filter_map(|part| Some((part, rounded(part)?)));
    for (nth, (right, value)) in steps.enumerate() {
        let (count, prefix, place) = match (nth, right) {
            (_, Expr::Unary(Unary::Precision(_), _)) => {
                (1, "precision-".to_owned(), " to significant digits")
            }
            (0, _) => (ROUNDINGS.len(), String::new(), ""),
            _ => (INNER_ROUNDINGS, format!("inner-{nth}-"), " inside the formula"),
        };
        let mut group = catalogue.group(Scope::Curve, "4.4", "Round as the rule does, and nowhere else.");
        for [name, does, text] in &ROUNDINGS[..count] {
            let wrong = Pattern::new(text);
            if wrong.with(&[("v", value)]) != *right {
                let change = move |part: &Expr| Some(wrong.with(&[("v", rounded(part)?)]));
                group.formula(format!("{prefix}{name}"), format!("You {does}{place}."), Some(nth), change);
            }
        }
    }
}

/// A multiplier's formula as people rewrite it.
fn rewritten(catalogue: &mut Catalogue<'_>, map: &Map) {
    let Expr::Unary(Unary::Round(_), value) = &*map.expr else { return };
    if let Expr::Binary(Binary::Divide, pair) = &**value
        && let Expr::Constant(percent) = &pair[0]
        && (90.0..100.0).contains(&percent.double)
    {
        let fraction = Expr::constant(percent.exact / 100);
        let split =
            Pattern::new("fraction / rest * 100").with(&[("fraction", &fraction), ("rest", &pair[1])]);
        let says = format!("You compute `{split}`, where the rule has `{value}`.");
        let mut group = catalogue.group(Scope::Curve, "4.3", "Do the operations in the order of the rule.");
        group.swap("constant-split", says, None, value, split);
    }
    if map.clamp[1] > 100.0 && map.clamp[1].is_finite() {
        let wrapped = Pattern::new("(v + 2^31) % 2^32 - 2^31").with(&[("v", &map.expr)]);
        let says = "You pass the value through a signed 32-bit integer before you clamp it.".to_owned();
        let mut group = catalogue.group(Scope::Curve, "4.5", "Clamp first, and then convert to an integer.");
        group.swap("wraps-before-the-cap", says, None, &map.expr, wrapped);
    }
}

/// What the word is reduced by, if the map is a remainder.
pub fn modulus(rule: &Rule) -> Option<&Expr> {
    rule.map.as_ref()?.expr.parts().into_iter().find_map(|part| match part {
        Expr::Binary(Binary::Remainder, pair) if pair[0] == Expr::Word => Some(&pair[1]),
        _ => None,
    })
}

fn reduction(catalogue: &mut Catalogue<'_>, map: &Map) {
    let rule = catalogue.rule;
    let (Some(read), Some(bits)) = (&rule.read, rule.word_bits()) else { return };
    let words = &Expr::constant(1_i128 << bits);
    let remainder = |n: &Expr| Expr::Word.binary(Binary::Remainder, n.clone());
    let mut group = catalogue.group(Scope::Curve, "4.3", "Reduce the word to its range as the rule does.");
    if let Some(n) = modulus(rule) {
        let names = [("n", n), ("words", words), ("limit", read.below.as_deref().unwrap_or(words))];
        for [name, does, text] in &REDUCTIONS[..2 + usize::from(read.below.is_some())] {
            let says = format!("You {does} where the rule takes a remainder.");
            group.swap(*name, says, None, &remainder(n), Pattern::new(text).with(&names));
        }
    }
    let fraction = Expr::Word.binary(Binary::Divide, words.clone());
    for part in map.expr.parts() {
        match part {
            Expr::Binary(Binary::Multiply, pair) if pair[0] == fraction => {
                let says = "You take a remainder where the rule scales the word.".to_owned();
                group.swap("remainder-for-scaling", says, None, part, remainder(&pair[1]));
            }
            Expr::Binary(Binary::Subtract, pair) if pair[1] == fraction => {
                let says =
                    "You round the fraction to 9 significant digits first, as BC.Game does.".to_owned();
                let short = fraction.clone().unary(Unary::Precision(9));
                group.swap("fraction-to-9-digits", says, None, &fraction, short);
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

fn constants(catalogue: &mut Catalogue<'_>, map: &Map) {
    let parts = map.expr.parts();
    for &part in &parts {
        let misses: Vec<Expr> = match part {
            Expr::Constant(constant) => near_misses(constant.exact).into_iter().map(Expr::constant).collect(),
            Expr::Range | Expr::Input(..) => {
                ["v - 1", "v + 1"].map(|text| Pattern::new(text).with(&[("v", part)])).into()
            }
            _ => continue,
        };
        let uses = parts.iter().filter(|other| **other == part).count();
        let mut group = catalogue.group(Scope::Curve, "4.3", "Copy the constants of the rule exactly.");
        for miss in misses {
            let name = format!("{part}-written-{miss}").replace(' ', "");
            let says = format!("You use {miss} where the formula has {part}");
            group.swap(&name, format!("{says}."), None, part, miss.clone());
            for place in (1..=uses).filter(|_| (2..=4).contains(&uses)) {
                let says = format!("{says}, in place {place} of {uses}.");
                group.swap(format!("{name}-in-place-{place}"), says, Some(place - 1), part, miss.clone());
            }
        }
    }
}
