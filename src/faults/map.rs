//! Ways to get a formula, its clamp or its instant result wrong (clause 4).

use std::cmp::Ordering::{Equal, Greater, Less};
use std::sync::Arc;

use num_rational::Ratio;

use super::{Catalogue, Group, Scope};
use crate::reference::expr::{Arithmetic, Binary, Constant, Expr, Rounding, Unary};
use crate::reference::{Map, Rule, Win};

pub(super) fn stage(rule: &mut Rule) -> Option<&mut Map> {
    rule.map.as_mut()
}

impl Group<'_> {
    /// A fault that rewrites the parts of the formula that `change` has an answer for: all, or only the `nth`.
    fn formula(
        &mut self,
        name: impl Into<String>,
        says: impl Into<String>,
        nth: Option<usize>,
        change: impl Fn(&Expr) -> Option<Expr> + Send + Sync + 'static,
    ) {
        self.stage(stage, name, says, move |map| {
            let mut seen = 0;
            let mut is_wanted = |_: &Expr| (seen += 1, nth.is_none_or(|nth| nth + 1 == seen)).1;
            map.expr = Arc::new(map.expr.rewrite(&mut |part| change(part).filter(&mut is_wanted)));
        });
    }
}

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    let rule = catalogue.rule;
    if rule.win.is_some() {
        let mut group = catalogue.group(
            Scope::Round,
            "4.7",
            "Under wins below the target and over above it; a tie loses.",
        );
        for (name, says, under, over) in [
            (
                "under-wins-a-tie",
                "You let under win when the roll equals the target.",
                &[Less, Equal][..],
                &[Greater][..],
            ),
            (
                "over-wins-a-tie",
                "You let over win when the roll equals the target.",
                &[Less],
                &[Greater, Equal],
            ),
            (
                "both-win-a-tie",
                "You let either side win when the roll equals the target.",
                &[Less, Equal],
                &[Greater, Equal],
            ),
            ("sides-swapped", "You swap under and over.", &[Greater], &[Less]),
        ] {
            group.add(name, says, move |rule| rule.win = Some(Win { under, over }));
        }
    }
    let Some(map) = &rule.map else { return };
    arithmetic(catalogue, map);
    constants(catalogue, map);
    roundings(catalogue, map);
    reduction(catalogue, map);
    if !map.string {
        clamps(catalogue, map);
    }
    instant(catalogue, map);
}

fn arithmetic(catalogue: &mut Catalogue<'_>, map: &Map) {
    let whole = !map.expr.has(|part| matches!(part, Expr::Constant(c) if !c.exact.is_integer()));
    let exact = map.arithmetic == Arithmetic::Exact;
    let fix = match exact {
        true => "Use integers of any size, such as BigInt, and divide last.",
        false => "Use doubles, in the order of the rule: its roundings are part of it.",
    };
    let mut group = catalogue.group(Scope::Curve, "4.2", fix);
    for (applies, other, name, how) in [
        (exact, Arithmetic::Double, "doubles-for-exact", "in doubles, where the rule is exact"),
        (
            !exact,
            Arithmetic::Exact,
            "exact-for-doubles",
            "exactly, where the rule rounds to a double at each step",
        ),
        (true, Arithmetic::Single, "floats-32", "in 32-bit floats"),
        (
            exact && whole,
            Arithmetic::Integer(Some(64)),
            "overflow-at-int64",
            "in signed 64-bit integers, which overflow",
        ),
        (
            exact && whole,
            Arithmetic::Integer(Some(32)),
            "overflow-at-int32",
            "in signed 32-bit integers, which overflow",
        ),
    ] {
        if applies {
            group.stage(stage, name, format!("You work the formula out {how}."), move |map| {
                map.arithmetic = other
            });
        }
    }
    let is_quotient = |part: &Expr| match part {
        Expr::Binary(Binary::Divide, pair) => {
            !pair.iter().any(|side| side.has(|e| matches!(e, Expr::Binary(Binary::Divide, _))))
        }
        _ => false,
    };
    if let (true, Expr::Unary(round @ Unary::Round(_), quotient)) = (whole, &*map.expr)
        && is_quotient(quotient)
    {
        let expr = Arc::new(quotient.clone().unary(Unary::Nearest).unary(*round));
        let says =
            "You round the exact quotient to a double before you floor it, as Python's `int / int` does.";
        group.stage(stage, "quotient-rounded-once", says, move |map| {
            (map.expr, map.arithmetic) = (expr.clone(), Arithmetic::Exact)
        });
    }
    let fuse = |part: &Expr| {
        let Expr::Binary(op @ (Binary::Add | Binary::Subtract), pair) = part else { return None };
        let Expr::Binary(Binary::Multiply, product) = &pair[0] else { return None };
        let addend = if *op == Binary::Add { pair[1].clone() } else { pair[1].clone().unary(Unary::Negate) };
        Some(Expr::Fused(Box::new([product[0].clone(), product[1].clone(), addend])))
    };
    if !exact && map.expr.has(|part| fuse(part).is_some()) {
        group.formula(
            "fused-multiply-add",
            "Your compiler fuses a multiplication and an addition into one rounding.",
            None,
            fuse,
        );
    }
}

/// The constants that people write in place of this one.
fn near_misses(constant: &Constant) -> Vec<Ratio<i128>> {
    let value = constant.exact;
    if *value.numer() > 1 << 100 || *value.denom() > 1 << 60 {
        return Vec::new();
    }
    let last_place = (0..20)
        .map(|places| Ratio::new(1, 10_i128.pow(places)))
        .find(|unit| unit.denom() % value.denom() == 0);
    let unit = last_place.unwrap_or_else(|| 1.into());
    let mut misses = vec![value - unit, value + unit];
    match value.numer() {
        // Another house edge.
        95..=99 | 9500..=9900 => misses.extend(
            [95, 96, 97, 98, 100].map(|percent| unit * percent * (value / unit / 95).trunc().min(100.into())),
        ),
        whole @ 256.. if whole.count_ones() == 1 => misses.extend([value / 2, value * 2]),
        whole @ 100.. if whole % 100 == 0 => misses.extend([value / 10, value * 10]),
        _ => {}
    }
    misses.retain(|miss| *miss != value);
    misses
}

fn constants(catalogue: &mut Catalogue<'_>, map: &Map) {
    const FIX: &str = "Copy the constants of the rule exactly.";
    let parts = map.expr.parts();
    for part in &parts {
        let misses: Vec<Expr> = match part {
            Expr::Constant(constant) => near_misses(constant).into_iter().map(Expr::constant).collect(),
            Expr::Range | Expr::Input(..) => {
                [Binary::Subtract, Binary::Add].map(|op| (*part).clone().binary(op, Expr::constant(1))).into()
            }
            _ => continue,
        };
        let uses = parts.iter().filter(|other| *other == part).count();
        let mut group = catalogue.group(Scope::Curve, "4.3", FIX);
        for miss in misses {
            for nth in [None].into_iter().chain((0..uses).map(Some).filter(|_| uses > 1)) {
                let place = nth.map_or(String::new(), |nth| format!(" in place {}", nth + 1));
                let says = format!("You use {miss} where the formula has {part}{place}.");
                let name = format!("{part}-written-{miss}").replace(' ', "")
                    + &place.replace(" in place ", "-in-place-");
                let (part, miss) = ((*part).clone(), miss.clone());
                group.formula(name, says, nth, move |found| (*found == part).then(|| miss.clone()));
            }
        }
    }
}

fn roundings(catalogue: &mut Catalogue<'_>, map: &Map) {
    let is_step = |part: &Expr| matches!(part, Expr::Unary(Unary::Round(_) | Unary::Precision(_), _));
    for (nth, part) in map.expr.parts().into_iter().filter(|part| is_step(part)).enumerate() {
        let (prefix, place) =
            if nth == 0 { (String::new(), "") } else { (format!("inner-{nth}-"), " inside the formula") };
        let mut group = catalogue.group(Scope::Curve, "4.4", "Round as the rule does, and nowhere else.");
        let mut add = |name: &str, does: &str, with: Option<Unary>| {
            group.formula(format!("{prefix}{name}"), format!("You {does}{place}."), Some(nth), move |part| {
                let operand = is_step(part).then(|| part.operands()[0].clone())?;
                Some(with.map_or(operand.clone(), |op| operand.unary(op)))
            });
        };
        add("not-rounded", "leave out a rounding", None);
        let Expr::Unary(Unary::Round(right), _) = part else { continue };
        for (mode, name, does) in [
            (Rounding::HalfUp, "rounded-to-nearest", "round to the nearest, as Math.round and toFixed do"),
            (
                Rounding::HalfEven,
                "rounded-to-even",
                "round to the nearest with ties to even, as Python's round does",
            ),
            (Rounding::Ceil, "rounded-up", "round up"),
            (Rounding::Floor, "rounded-down", "round down"),
        ] {
            if mode != *right {
                add(name, does, Some(Unary::Round(mode)));
            }
        }
        if nth == 0 {
            for (places, nudge) in [(6, 1_000_000), (9, 1_000_000_000), (12, 1_000_000_000_000)] {
                let says = format!("You add 1e-{places} before you floor, as a tolerance.");
                group.formula(format!("nudged-by-1e-{places}"), says, Some(0), move |part| match part {
                    Expr::Unary(op @ Unary::Round(_), operand) => Some(
                        operand.clone().binary(Binary::Add, Expr::constant(Ratio::new(1, nudge))).unary(*op),
                    ),
                    _ => None,
                });
            }
        }
    }
}

/// Scaling in place of a remainder, and the reverse.
fn reduction(catalogue: &mut Catalogue<'_>, map: &Map) {
    let rule = catalogue.rule;
    let (Some(read), Some(bits)) = (&rule.read, rule.word_bits()) else { return };
    let words = Expr::constant(1_i128 << bits);
    let mut group = catalogue.group(Scope::Curve, "4.3", "Reduce the word to its range as the rule does.");
    let mut add = |name, says: &str, old: &Expr, new: Expr| {
        let old = old.clone();
        group.formula(name, says, None, move |part| (*part == old).then(|| new.clone()));
    };
    if let Some(modulus) = super::read::modulus(rule) {
        let remainder = &Expr::Word.binary(Binary::Remainder, modulus.clone());
        let floor = |expr: Expr| expr.unary(Unary::Round(Rounding::Floor));
        let scaled = |by: &Expr| {
            floor(Expr::Word.binary(Binary::Multiply, modulus.clone()).binary(Binary::Divide, by.clone()))
        };
        let divided = floor(Expr::Word.binary(Binary::Divide, modulus.clone()));
        add(
            "division-for-remainder",
            "You divide the word where the rule takes a remainder.",
            remainder,
            divided,
        );
        add(
            "scaling-for-remainder",
            "You scale the word where the rule takes a remainder.",
            remainder,
            scaled(&words),
        );
        if let Some(below) = &read.below {
            let says = "You scale the word by the limit where the rule takes a remainder.";
            add("limit-scaling-for-remainder", says, remainder, scaled(below));
        }
    }
    let unit = Expr::Word.binary(Binary::Divide, words);
    for part in map.expr.parts() {
        if let Expr::Binary(Binary::Multiply, pair) = part
            && pair[0] == unit
        {
            let remainder = Expr::Word.binary(Binary::Remainder, pair[1].clone());
            add(
                "remainder-for-scaling",
                "You take a remainder where the rule scales the word.",
                part,
                remainder,
            );
        }
    }
}

fn clamps(catalogue: &mut Catalogue<'_>, map: &Map) {
    const FIX: &str = "Hold the result between the bounds of the rule, and no others.";
    for (side, name, none) in [(0, "minimum", f64::NEG_INFINITY), (1, "cap", f64::INFINITY)] {
        let mut group = catalogue.group(Scope::Curve, "4.5", FIX);
        let right = map.clamp[side];
        let others = match (right.is_finite(), side) {
            (true, 0) => vec![("one-lower", right - 1.0), ("one-higher", right + 1.0)],
            (true, _) => vec![
                ("one-lower", right - 1.0),
                ("one-higher", right + 1.0),
                ("100-times-higher", right * 100.0),
                ("10-times-higher", right * 10.0),
                ("10-times-lower", right / 10.0),
            ],
            (false, _) if !map.expr.has(|part| matches!(part, Expr::Binary(Binary::Divide, pair) if pair[1].has(|e| *e == Expr::Word))) => continue,
            (false, 0) => vec![("of-101-added", 101.0)],
            (false, _) => vec![("of-1e6-added", 1e6), ("of-1e8-added", 1e8), ("at-int32", i32::MAX.into())],
        };
        if right.is_finite() {
            let says = format!("You do not hold the result at its {name} of {right}.");
            group.stage(stage, format!("{name}-missing"), says, move |map| map.clamp[side] = none);
        }
        for (label, bound) in others {
            let says = format!("You hold the result at a {name} of {bound}.");
            group.stage(stage, format!("{name}-{label}"), says, move |map| map.clamp[side] = bound);
        }
    }
    for op in [Binary::Min, Binary::Max] {
        if map.expr.has(|part| matches!(part, Expr::Binary(found, _) if *found == op)) {
            let name = if op == Binary::Min { "min" } else { "max" };
            let says = format!("You leave out the formula's `{name}`.");
            catalogue.group(Scope::Curve, "4.5", FIX).formula(
                format!("{name}-left-out"),
                says,
                None,
                move |part| match part {
                    Expr::Binary(found, pair) if *found == op => {
                        Some(pair[usize::from(pair[1].has(|e| *e == Expr::Word))].clone())
                    }
                    _ => None,
                },
            );
        }
    }
}

fn instant(catalogue: &mut Catalogue<'_>, map: &Map) {
    let Some(right) = map.instant else { return };
    let fix = "Divide the whole digest, as one integer, by the rule's divisor, and give the rule's result.";
    let mut group = catalogue.group(Scope::Round, "4.6", fix);
    group.stage(stage, "instant-missing", "You never give the instant result.", |map| map.instant = None);
    let divisors = [right.divisor - 1, right.divisor + 1, 13, 15, 20, 25, 33, 40, 50, 51, 100, 101];
    for divisor in divisors.into_iter().filter(|&divisor| divisor != right.divisor) {
        let says = format!("You give the instant result when the digest divides by {divisor}.");
        group.stage(stage, format!("instant-divisor-{divisor}"), says, move |map| {
            map.instant.iter_mut().for_each(|instant| instant.divisor = divisor);
        });
    }
    for bits in [32, 52, 64] {
        let says = format!("You test only the first {bits} bits of the digest for the instant result.");
        group.stage(stage, format!("instant-from-{bits}-bits"), says, move |map| {
            map.instant.iter_mut().for_each(|instant| instant.bits = Some(bits));
        });
    }
    let mut group = catalogue.group(Scope::Round, "4.6", fix);
    for result in [0.0, 1.0, 100.0].into_iter().filter(|&result| result != right.result) {
        group.stage(
            stage,
            format!("instant-result-{result}"),
            format!("Your instant result is {result}."),
            move |map| {
                map.instant.iter_mut().for_each(|instant| instant.result = result);
            },
        );
    }
}
