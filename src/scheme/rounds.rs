//! Rounds from the casino, against which a scheme itself is checked.

use super::{Library, Op};
use crate::document::{Checked, Node, suggest};
use crate::rule::Param;
use crate::value::Value;

/// Checks that the rule reproduces a round.
pub(super) fn check(op: &Op, library: &Library, round: &Node) -> Checked<()> {
    let rule = &op.rule;
    let keys = || rule.params.iter().map(|param| param.name.as_str()).chain(["expected"]);
    if let Some((key, node)) = round.entries()?.iter().find(|(key, _)| keys().all(|known| known != *key)) {
        return node.fail_key(format!("unknown key; {}", suggest(key, keys())));
    }
    let inputs = rule.params.iter().map(|param| input(param, round)).collect::<Checked<Vec<_>>>()?;
    let node = round.need("expected")?;
    let mut expected = node.value()?;
    if op.is_order_free {
        expected.sort();
    }
    let got = match rule.run(&inputs, &[]) {
        Ok(answer) if answer.accepts(&expected) => return Ok(()),
        Ok(answer) => format!("gives {}{}", answer.json(), likeness(&answer, &expected)),
        Err(why) => format!("has no result ({why})"),
    };
    let why = (library.why_round_misses)(op, library, &inputs, &expected);
    let why = why.map(|why| format!(". {}", why.replace('\n', " "))).unwrap_or_default();
    node.fail(format!(
        "for this real round the scheme {got}, so the scheme or the round is wrong; to see each step, \
         take the round out and give its inputs to `fairvec explain`{why}"
    ))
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
