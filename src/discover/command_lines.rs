//! The ways worth trying to pass an op's inputs to a command.

use super::names::{SPELLINGS, orders};
use crate::rule::Rule;
use crate::verifier::{Check, Verifier, placeholder_name};

/// Each shape costs a process for each op, so there are many small tiers.
pub(super) const TIERS: usize = 6;

/// The check with each command line in a tier.
pub(super) fn checks(check: &Check, rule: &Rule, tier: usize) -> Vec<Check> {
    // The user has said where each input of a page or an endpoint goes.
    if check.command().is_empty() {
        let fits = tier == 0 && check.placeholder_names().iter().all(|name| takes(rule, name));
        return Vec::from_iter(fits.then(|| check.clone()));
    }
    let free = rule.params.iter().filter(|param| param.pinned.is_none());
    let inputs: Vec<&str> = free.map(|param| param.name.as_str()).collect();
    if check.shape.stdin.is_none() && check.command().iter().all(|word| placeholder_name(word).is_none()) {
        return added(check, &inputs, tier);
    }
    // A placeholder that this op lacks would be passed as text.
    if check.command().iter().filter_map(|word| placeholder_name(word)).any(|name| !takes(rule, name)) {
        return Vec::new();
    }
    let all = orders(&inputs).into_iter().map(|order| renamed(check, &inputs, &order));
    match tier {
        0 => all.take(1).collect(),
        1 => all.skip(1).collect(),
        _ => Vec::new(),
    }
}

fn with(check: &Check, words: Vec<String>, stdin: Option<String>) -> Check {
    Check { verifier: Verifier::CommandLine(words), ..check.reshaped(|shape| shape.stdin = stdin) }
}

fn takes(rule: &Rule, name: &str) -> bool {
    rule.params.iter().any(|param| param.name == name)
}

fn placeholder(name: &str) -> String {
    format!("{{{name}}}")
}

/// For a command with no placeholders: the inputs after its arguments, on its stdin, or behind flags.
fn added(check: &Check, inputs: &[&str], tier: usize) -> Vec<Check> {
    let after = |words: Vec<String>| with(check, [check.command().to_vec(), words].concat(), None);
    let on_stdin = |lines: Vec<String>| with(check, check.command().to_vec(), Some(lines.join("\\n")));
    let flagged = |spell: fn(&str) -> String| {
        after(inputs.iter().flat_map(|name| [format!("--{}", spell(name)), placeholder(name)]).collect())
    };
    let placeholders: Vec<String> = inputs.iter().copied().map(placeholder).collect();
    let others = orders(&placeholders).into_iter().skip(1);
    match tier {
        0 => vec![after(placeholders)],
        1 => vec![on_stdin(placeholders)],
        2 => vec![flagged(|name| name.replace('_', "-"))],
        3 => others.take(1).flat_map(|swapped| [after(swapped.clone()), on_stdin(swapped)]).collect(),
        4 => SPELLINGS.map(flagged).into(),
        _ => others.skip(1).map(after).collect(),
    }
}

/// The check with the placeholder of each of `inputs` renamed to the one at its position in `order`.
fn renamed(check: &Check, inputs: &[&str], order: &[&str]) -> Check {
    let rename = |text: &str| {
        let piece = |piece: &str| {
            let name = piece.split([':', '}']).next().unwrap_or_default();
            let at = inputs.iter().position(|input| *input == name && piece != name);
            at.map_or_else(|| piece.to_owned(), |at| piece.replacen(name, order[at], 1))
        };
        text.split('{').map(piece).collect::<Vec<_>>().join("{")
    };
    let word = |word: &String| if placeholder_name(word).is_some() { rename(word) } else { word.clone() };
    let command = check.command().iter().map(word).collect();
    with(check, command, check.shape.stdin.as_deref().map(rename))
}
