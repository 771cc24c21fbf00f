//! The evaluator against two others: Node's doubles and Python's fractions.

use std::io::{Seek, Write};
use std::process::Command;

use crate::rule::expr::{Arithmetic, Expr, Number, Vars};
use proptest::prelude::*;

use super::formulas::{formula, rounding, word};
use super::{config, samples};

fn parse(text: &str) -> Expr {
    Expr::parse(text, &|_| Ok(Expr::Word)).unwrap()
}

fn agrees_with(program: &str, script: &str, arithmetic: Arithmetic, show: fn(Number) -> String) {
    let cases = samples(&(word(), prop_oneof![formula(), rounding()]), 20_000);
    let mut questions = tempfile::tempfile().unwrap();
    let lines: Vec<_> = cases.iter().map(|(x, text)| format!("{x} {text}\n")).collect();
    questions.write_all(lines.concat().as_bytes()).and_then(|()| questions.rewind()).unwrap();
    let script = format!("{}/tests/internal/properties/{script}", env!("CARGO_MANIFEST_DIR"));
    let output = Command::new(program).arg(script).stdin(questions).output().unwrap();
    let answers = String::from_utf8(output.stdout).unwrap();
    assert_eq!(answers.lines().count(), cases.len(), "{}", String::from_utf8_lossy(&output.stderr));
    for ((x, text), theirs) in cases.iter().zip(answers.lines()) {
        let ours = parse(text).eval(arithmetic, &Vars { x: (*x).into(), ..Vars::default() });
        assert_eq!(ours.map_or("none".to_owned(), show), theirs, "{text} at x = {x}");
    }
}

#[test]
fn doubles_are_those_of_node_bit_for_bit() {
    agrees_with("node", "doubles.mjs", Arithmetic::Double, |value| match value.double() {
        value if value.is_nan() => "NaN".to_owned(),
        value => value.to_bits().to_string(),
    });
}

#[test]
fn exact_values_are_those_of_pythons_fractions() {
    agrees_with("python3", "exact.py", Arithmetic::Exact, |value| {
        format!("{} {}", value.double().to_bits(), value.decimal(40).replace('…', "..."))
    });
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn a_formula_as_shown_has_the_same_value(text in formula(), x in word()) {
        let value = |expr: Expr| {
            let value = expr.eval(Arithmetic::Double, &Vars { x: x.into(), ..Vars::default() });
            format!("{value:?}")
        };
        prop_assert_eq!(value(parse(&parse(&text).to_string())), value(parse(&text)));
    }
}
