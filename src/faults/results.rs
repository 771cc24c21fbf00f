//! Ways to spoil a right result on its way out (clauses 2.6 and 6).

use super::words::{PAD_FIX, UNPADDED, ZEROS_DROPPED, unpadded};
use super::{Catalogue, Row, Scope};
use crate::reference::expr::{Arithmetic, Expr, Unary};
use crate::reference::{Answer, Gather};

fn each_text(answer: &Answer, change: &impl Fn(&str) -> Answer) -> Answer {
    match answer {
        Answer::Text(text) => change(text),
        Answer::List(items) => Answer::List(items.iter().map(|item| each_text(item, change)).collect()),
        other => other.clone(),
    }
}

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    let rule = catalogue.rule;
    match &rule.map {
        _ if rule.win.is_some() => {}
        None => hex(catalogue),
        Some(map) if map.string => {
            let mut group = catalogue.group(
                Scope::Round,
                "6.2",
                "Keep the integer exact, and give it as a decimal string.",
            );
            group.result(
                "string-as-number",
                "You give a JSON number, which cannot hold every value.",
                |answer| Ok(each_text(&answer, &reread)),
            );
            group.result("string-through-double", "You pass the exact result through a double.", |answer| {
                Ok(each_text(&answer, &|text| {
                    Answer::Text(format!("{:.0}", text.parse().unwrap_or(f64::NAN)))
                }))
            });
        }
        Some(map) => {
            let whole = map.arithmetic == Arithmetic::Exact
                || map.expr.has(|e| matches!(e, Expr::Unary(Unary::Round(_), _)));
            numbers(catalogue, whole);
        }
    }
}

fn hex(catalogue: &mut Catalogue<'_>) {
    let mut add = |(name, says): (&str, &str), fix, change: fn(&str) -> String| {
        let mut group = catalogue.group(Scope::Round, "2.6", fix);
        group.result(name, says, move |answer| Ok(each_text(&answer, &|hex| Answer::Text(change(hex)))));
    };
    add(UNPADDED, PAD_FIX, unpadded);
    add(ZEROS_DROPPED, PAD_FIX, |hex| format!("{:0>1}", hex.trim_start_matches('0')));
    add(("hex-upper-case", "You write hex in upper case."), "Write hex in lower case.", str::to_uppercase);
    add(("hex-prefixed", "You put 0x before the hex."), "Write the digits alone.", |hex| format!("0x{hex}"));
    let says = "You write a byte above 0x7f as ffffff and its digits.";
    add(("hex-sign-extended", says), "Mask each byte with 0xff.", |hex| {
        let bytes = hex::decode(hex).unwrap_or_default();
        bytes.iter().map(|byte| format!("{:02x}", i32::from(byte.cast_signed()))).collect()
    });
}

/// A fault of each number in a result.
type Change = Row<fn(f64) -> Answer>;

const OFF_BY_ONE: [Change; 2] = [
    ("result-one-higher", "give results that are one too high", |n| Answer::Number(n + 1.0)),
    ("result-one-lower", "give results that are one too low", |n| Answer::Number(n - 1.0)),
];

const SHORTENED: [Change; 3] = [
    ("printed-to-15-digits", "keep 15 significant digits", |n| reread(&format!("{n:.14e}"))),
    ("printed-to-16-digits", "keep 16 significant digits", |n| reread(&format!("{n:.15e}"))),
    ("printed-to-12-places", "keep 12 decimal places", |n| reread(&format!("{n:.12}"))),
];

const SCALED: [Change; 3] = [
    ("result-in-whole-units", "give 71.11 where the op counts hundredths", |n| Answer::Number(n / 100.0)),
    ("result-scaled-twice", "give a result that is 100 times too large", |n| Answer::Number(n * 100.0)),
    ("result-rescaled", "divide the result by 100, multiply it again and floor, which loses a unit", |n| {
        Answer::Number((n / 100.0 * 100.0).floor())
    }),
];

const WRAPPED: Change = ("result-wraps-at-int32", "pass the result through a signed 32-bit integer", |n| {
    let half = f64::from(1_u32 << 31);
    Answer::Number((n.rem_euclid(half * 2.0) + half) % (half * 2.0) - half)
});
const QUOTED: Change = ("number-as-string", "give the number as a string", |n| Answer::Text(n.to_string()));
const FALSY: Change = ("zero-result-is-nothing", "give null for a result of 0", |n| {
    if n == 0.0 { Answer::Null } else { Answer::Number(n) }
});

fn numbers(catalogue: &mut Catalogue<'_>, whole: bool) {
    let is_list = catalogue.rule.collect.as_ref().is_some_and(|collect| collect.gather != Gather::Sum);
    let base = if is_list { "5.5" } else { "6.1" };
    for (applies, changes, clause, fix) in [
        (whole, &OFF_BY_ONE[..], base, "Count from the same number as the rule."),
        (!whole, &SHORTENED, "6.1", "Give the double with all its digits."),
        (whole && !is_list, &SCALED, "6.1", "Keep the result as a whole number of the op's unit."),
        (whole, &[WRAPPED], "6.1", "Do not use `| 0`, `~~`, `&` or an Int on a result that can pass 2^31."),
        (true, &[QUOTED], "6.1", "Give a JSON number."),
        (!is_list, &[FALSY], "6.1", "Test for a missing value, not for a false one."),
    ] {
        let mut group = catalogue.group(Scope::Round, clause, fix);
        for &(name, does, change) in changes.iter().filter(|_| applies) {
            group.result(name, format!("You {does}."), move |answer| Ok(answer.map_numbers(&change)));
        }
    }
}

fn reread(text: &str) -> Answer {
    text.parse().map_or(Answer::Null, Answer::Number)
}
