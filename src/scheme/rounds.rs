//! Rounds from the casino, against which a scheme itself is checked.

use serde::Deserialize;

use crate::document::{Checked, Node};
use crate::reference::{Answer, Input, Param, Rule, Stop};

/// Checks that the rule reproduces a round.
pub(super) fn check(rule: &Rule, is_order_free: bool, round: &Node) -> Checked<()> {
    let mut keys: Vec<&str> = rule.params.iter().map(|param| param.name.as_str()).collect();
    keys.push("expected");
    round.only(&keys)?;
    let inputs = rule.params.iter().map(|param| input(param, round)).collect::<Checked<Vec<_>>>()?;
    let node = round.need("expected")?;
    let mut expected = node.answer()?;
    if is_order_free {
        expected.sort();
    }
    let got = match rule.run(&inputs, &[]) {
        Ok(answer) if answer.accepts(&expected) => return Ok(()),
        Ok(answer) => format!("gives {answer}{}", likeness(&answer, &expected)),
        Err(Stop::Refused(why) | Stop::Undefined(why)) => format!("has no result ({why})"),
    };
    node.fail(format!(
        "for this real round the scheme {got}, so the scheme or the round is wrong; to see each step, \
         take the round out and give its inputs to `fairvec explain`"
    ))
}

fn input(param: &Param, round: &Node) -> Checked<Input> {
    let node = round.need(&param.name)?;
    // An empty list is of no kind but a list's, and -1 of none but an integer's.
    let unfit = if param.kind.admits(&Input::Integer(-1)).is_ok() {
        Input::List(Vec::new())
    } else {
        Input::Integer(-1)
    };
    let input = serde_json::to_value(node.answer()?).and_then(Input::deserialize).unwrap_or(unfit);
    match param.kind.admits(&input) {
        Ok(()) => Ok(input),
        Err("text") => node.fail("expected text in quotes"),
        Err(right) => node.fail(format!("expected {right}")),
    }
}

/// What to add where the two are one result, written in two ways.
fn likeness(answer: &Answer, expected: &Answer) -> &'static str {
    let is_scaled = |a: f64, b: f64| (1..=8).any(|power| (a / b / 10_f64.powi(power) - 1.0).abs() < 1e-9);
    match (answer, expected) {
        (&Answer::Number(a), &Answer::Number(b)) if is_scaled(a, b) || is_scaled(b, a) => {
            " (the same digits: give `expected` in the unit of the formula)"
        }
        (Answer::Number(_), Answer::Text(_)) => " (a number, which takes no quotes)",
        _ => "",
    }
}
