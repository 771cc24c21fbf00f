//! Other rules that give every round too, and that no open point of the chosen rule covers.

use super::draft::{self, Draft, Keys, Reading};
use super::{Fit, seeds};
use crate::engine::is_same;
use crate::rule::Rule;
use crate::value::{Outcome, Value};

/// The keys of a fit, and then those of enough readings of the `others` to cover each ordinary round on which they
/// differ from it.
pub fn of(fit: &Fit, others: impl Iterator<Item = Draft>) -> Vec<Reading> {
    let (own, main) = (&fit.op.rule, fit.draft.main_keys());
    let mut readings = vec![Reading::new("as written", main.clone())];
    let mut others = others.peekable();
    if others.peek().is_none() {
        return readings;
    }
    let played = seeds::ordinary_rounds(own).into_iter().map(|inputs| (own.run(&inputs, &[]), inputs));
    let mut asked: Vec<(Outcome, Vec<Value>)> = played.filter(|(outcome, _)| outcome.is_ok()).collect();
    let agrees =
        |rule: &Rule, (outcome, inputs): &(Outcome, Vec<Value>)| is_same(outcome, &rule.run(inputs, &[]));
    let rule_of =
        |text: String| draft::load(&text).ok().map(|op| op.rule).filter(|it| it.params == own.params);
    for other in others {
        let Some(whole) = rule_of(other.text(&[], &[])) else { continue };
        let mut disputed = Vec::from_iter(asked.extract_if(.., |round| !agrees(&whole, round)));
        for keys in other.each_reading() {
            let before = disputed.len();
            let rule = (before > 0).then(|| rule_of(draft::heading() + &draft::lines(&keys))).flatten();
            disputed.retain(|round| rule.as_ref().is_none_or(|rule| agrees(rule, round)));
            readings.extend((disputed.len() < before).then(|| Reading::new(changes(&main, &keys), keys)));
        }
    }
    readings
}

fn changes(main: &Keys, other: &Keys) -> String {
    let changed = other.iter().filter(|(key, value)| main.get(*key) != Some(value));
    Vec::from_iter(changed.map(|(key, value)| format!("{key} = {value}"))).join(", ")
}
