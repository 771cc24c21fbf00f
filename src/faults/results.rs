//! Ways to spoil a right result on its way out (clauses 2.6 and 6).

use super::words::{PAD_FIX, UNPADDED, ZEROS_DROPPED, unpadded};
use super::{Catalogue, Scope};
use crate::reference::Answer;
use crate::reference::expr::{Arithmetic, Expr, Unary};

fn each_text(answer: &Answer, change: fn(&str) -> Answer) -> Answer {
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
                |answer| Ok(each_text(&answer, |text| text.parse().map_or(Answer::Null, Answer::Number))),
            );
            group.result("string-through-double", "You pass the exact result through a double.", |answer| {
                Ok(each_text(&answer, |text| {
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
    let changes: [((&str, &str), &str, fn(&str) -> Answer); 5] = [
        (UNPADDED, PAD_FIX, |hex| Answer::Text(unpadded(hex))),
        (ZEROS_DROPPED, PAD_FIX, |hex| {
            let digits = hex.trim_start_matches('0');
            Answer::Text(if digits.is_empty() { "0" } else { digits }.into())
        }),
        (("hex-upper-case", "You write hex in upper case."), "Write hex in lower case.", |hex| {
            Answer::Text(hex.to_uppercase())
        }),
        (("hex-prefixed", "You put 0x before the hex."), "Write the digits alone.", |hex| {
            Answer::Text(format!("0x{hex}"))
        }),
        (
            ("hex-sign-extended", "You write a byte above 0x7f as ffffff and its digits."),
            "Mask each byte with 0xff.",
            |hex| {
                let bytes = hex::decode(hex).unwrap_or_default();
                Answer::Text(
                    bytes.iter().map(|byte| format!("{:02x}", i32::from(byte.cast_signed()))).collect(),
                )
            },
        ),
    ];
    for ((name, says), fix, change) in changes {
        catalogue
            .group(Scope::Round, "2.6", fix)
            .result(name, says, move |answer| Ok(each_text(&answer, change)));
    }
}

fn numbers(catalogue: &mut Catalogue<'_>, whole: bool) {
    let is_list = catalogue.rule.collect.is_some();
    let mut add = |clause, fix, changes: &[(&str, &str, fn(f64) -> Answer)]| {
        let mut group = catalogue.group(Scope::Round, clause, fix);
        for &(name, says, change) in changes {
            group.result(name, says, move |answer| Ok(answer.map_numbers(&change)));
        }
    };
    if whole {
        add(
            if is_list { "5.5" } else { "6.1" },
            "Count from the same number as the rule.",
            &[
                ("result-one-higher", "Each of your results is one too high.", |n| Answer::Number(n + 1.0)),
                ("result-one-lower", "Each of your results is one too low.", |n| Answer::Number(n - 1.0)),
            ],
        );
    } else {
        add(
            "6.1",
            "Give the double with all its digits.",
            &[
                ("printed-to-15-digits", "You keep 15 significant digits of the result.", |n| {
                    reread(&format!("{n:.14e}"))
                }),
                ("printed-to-16-digits", "You keep 16 significant digits of the result.", |n| {
                    reread(&format!("{n:.15e}"))
                }),
                ("printed-to-12-places", "You keep 12 decimal places of the result.", |n| {
                    reread(&format!("{n:.12}"))
                }),
            ],
        );
    }
    if whole && !is_list {
        add(
            "6.1",
            "Keep the result as a whole number of the op's unit, and never scale it back and forth.",
            &[
                ("result-in-whole-units", "You give 71.11 where the op counts hundredths, 7111.", |n| {
                    Answer::Number(n / 100.0)
                }),
                ("result-scaled-twice", "Your result is 100 times too large.", |n| Answer::Number(n * 100.0)),
                (
                    "result-rescaled",
                    "You divide the result by 100, multiply it again and floor, which loses a unit.",
                    |n| Answer::Number((n / 100.0 * 100.0).floor()),
                ),
                ("result-wraps-at-int32", "You pass the result through a signed 32-bit integer.", |n| {
                    let half = 2_f64.powi(31);
                    Answer::Number((n.rem_euclid(half * 2.0) + half) % (half * 2.0) - half)
                }),
            ],
        );
    }
    add(
        "6.1",
        "Give a JSON number.",
        &[("number-as-string", "You give the number as a string.", |n| Answer::Text(n.to_string()))],
    );
    if !is_list {
        let says = "You give null for a result of 0.";
        add(
            "6.1",
            "Test for a missing value, not for a false one.",
            &[("zero-result-is-nothing", says, |n| if n == 0.0 { Answer::Null } else { Answer::Number(n) })],
        );
    }
}

fn reread(text: &str) -> Answer {
    text.parse().map_or(Answer::Null, Answer::Number)
}
