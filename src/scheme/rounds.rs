//! Rounds from the casino, against which a scheme itself is checked.

use super::{Library, Op};
use crate::document::{Checked, Node, suggest};
use crate::rule::{Param, Rule};
use crate::value::Value;

/// Checks that the rule reproduces a round.
pub(super) fn check(op: &Op, library: &Library, round: &Node) -> Checked<()> {
    let rule = &op.rule;
    let keys = || rule.params.iter().map(|param| param.name.as_str()).chain(["expected"]);
    if let Some((key, node)) = round.entries()?.iter().find(|(key, _)| keys().all(|known| known != *key)) {
        return node.fail_key(format!("unknown key; {}", suggest(key, keys())));
    }
    let (inputs, expected) = read(rule, op.is_order_free, round)?;
    let got = match rule.run(&inputs, &[]) {
        Ok(answer) if answer.accepts(&expected) => return Ok(()),
        Ok(answer) => format!("gives {}{}", answer.json(), likeness(&answer, &expected)),
        Err(why) => format!("has no result ({why})"),
    };
    let why = (library.why_round_misses)(op, library, &inputs, &expected);
    let why = why.map(|why| format!(". {}", why.replace('\n', " "))).unwrap_or_default();
    round.need("expected")?.fail(format!(
        "for this real round the scheme {got}, so the scheme or the round is wrong; to see each step, \
         take the round out and give its inputs to `fairvec explain`{why}"
    ))
}

/// Whether a round is well formed, and the rule reproduces it.
pub(super) fn gives(rule: &Rule, is_order_free: bool, round: &Node) -> bool {
    read(rule, is_order_free, round)
        .is_ok_and(|(inputs, expected)| rule.run(&inputs, &[]).is_ok_and(|answer| answer.accepts(&expected)))
}

/// The inputs of a round, and its result.
fn read(rule: &Rule, is_order_free: bool, round: &Node) -> Checked<(Vec<Value>, Value)> {
    let inputs = rule.params.iter().map(|param| input(param, round)).collect::<Checked<_>>()?;
    let mut expected = round.need("expected")?.value()?;
    if is_order_free {
        expected.sort();
    }
    Ok((inputs, expected))
}

fn input(param: &Param, round: &Node) -> Checked<Value> {
    let node = round.need(&param.name)?;
    let input = node.value()?;
    param.kind.admits(&input).map_or_else(|right| node.fail(format!("expected {right}")), |()| Ok(input))
}

/// What to add where the two are one result, written in two ways.
fn likeness(answer: &Value, expected: &Value) -> &'static str {
    let is_scaled = |a: f64, b: f64| (1..=8).any(|power| (a / b / 10_f64.powi(power) - 1.0).abs() < 1e-9);
    match (answer, expected) {
        (&Value::Number(a), &Value::Number(b)) if is_scaled(a, b) || is_scaled(b, a) => {
            " (the same digits: give `expected` in the unit of the formula)"
        }
        (Value::Number(_), Value::Text(_)) => " (a number, which takes no quotes)",
        _ => "",
    }
}
