//! Shapes that could be the bug. Each needs evidence other than the answers: an option that the user gave,
//! a name, a type, a comment, or what the function does with a value.

use regex::Regex;
use serde_json::Value as Json;

use super::Match;
use super::asker::{Asker, request};
use super::candidate::Candidate;
use super::names::{leaves, mentions, side_of};
use crate::value::Value;
use crate::verifier::{Check, placeholder_name};

/// Games whose result is a set of tiles, so that a verifier may well sort it.
const BOARDS: [&str; 2] = ["keno", "mines"];

/// What could be a bug in the shape of a match, as a clause. `surroundings` is the function's source.
pub(super) fn doubt(
    asker: &mut Asker<'_>,
    given: &Check,
    candidate: &Candidate,
    found: &Match,
    surroundings: &str,
) -> Option<String> {
    let check = &found.check;
    let of_inputs = match check.function() {
        Some(_) if given.shape.args.is_some() && check.shape.args == given.shape.args => None,
        Some(function) => of_arguments(asker, &function.name, candidate, surroundings),
        None => of_placeholders(given, check),
    };
    let is_sorted_unasked = check.shape.sorted && !given.shape.sorted && !sorts_a_board(found, surroundings);
    let base = check
        .shape
        .base
        .filter(|&base| given.shape.base != Some(base) && !states_base(candidate, check, surroundings));
    of_inputs
        .or(is_sorted_unasked.then(|| "its list is in another order than the rule's".to_owned()))
        .or(base.map(|base| format!("its results count from {base}")))
}

fn of_placeholders(given: &Check, found: &Check) -> Option<String> {
    let has_placeholders =
        given.shape.stdin.is_some() || given.command().iter().any(|it| placeholder_name(it).is_some());
    (has_placeholders && (given.command(), &given.shape.stdin) != (found.command(), &found.shape.stdin))
        .then(|| "it takes its inputs in another order than you gave".to_owned())
}

fn of_arguments(
    asker: &mut Asker<'_>,
    function: &str,
    candidate: &Candidate,
    surroundings: &str,
) -> Option<String> {
    let round = &candidate.rounds[0];
    let request = request(&candidate.binding, round)?;
    let inputs = || candidate.binding.op().rule.params.iter().zip(&round.input);
    for (name, value) in named_arguments(asker, function, &request) {
        // Bytes whose hex is the input's text were decoded from it.
        let text = value.get("$bytes").unwrap_or(value).as_str().unwrap_or_default();
        let is_passed = |input: &str| input == text || hex::encode(input) == text;
        let Some((param, input)) = inputs().find(|(_, input)| input.text().is_some_and(is_passed)) else {
            continue;
        };
        let Some(side) = side_of(&param.name) else { continue };
        if side_of(&name).is_some_and(|named| named != side) {
            return Some(format!("it uses `{name}` as the rule uses {}", param.name));
        }
        let is_decoded = value.is_object() && input.text() == Some(text);
        if is_decoded && !is_declared_bytes(&name, surroundings) {
            let as_text = request.to_string().replace(&value.to_string(), &Json::from(text).to_string());
            let seen = asker.watch(&[serde_json::from_str(&as_text).ok()?], "hashes");
            if seen.iter().any(|seen| seen.result.as_ref().is_some_and(|result| result != "null")) {
                return Some(format!("it does not decode `{name}` from hex, though it takes text"));
            }
        }
    }
    None
}

/// Each value in a request, under the name by which the code knows it.
fn named_arguments<'r>(asker: &Asker<'_>, function: &str, request: &'r Json) -> Vec<(String, &'r Json)> {
    let items = |value: &'r Json| value.as_array().into_iter().flatten();
    let params =
        |name: &str| asker.greeting().and_then(|it| it.params.get(name)).cloned().unwrap_or_default();
    let mut calls = vec![(params(function), &request["input"])];
    for step in items(&request["steps"]) {
        let constructor = format!("{}.new", function.rsplit_once('.').unwrap_or_default().0);
        let name = step[0].as_str().unwrap_or_default();
        calls.push((
            if name.starts_with("new") { params(&constructor) } else { vec![name.to_owned()] },
            &step[1],
        ));
    }
    let mut named = Vec::new();
    for (params, args) in calls {
        for (at, arg) in items(args).enumerate() {
            let param = params.get(at).cloned().unwrap_or_else(|| format!("argument {}", at + 1));
            match arg {
                Json::Array(items) => named.extend(leaves(&param).map(str::to_owned).zip(items)),
                Json::Object(fields) if !fields.contains_key("$bytes") => {
                    named.extend(fields.iter().map(|(key, field)| (key.clone(), field)));
                }
                _ => named.push((param, arg)),
            }
        }
    }
    named
}

fn is_match(pattern: &str, text: &str) -> bool {
    Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text))
}

/// Whether a parameter is bytes and nothing else, by its name, its type or its JSDoc.
fn is_declared_bytes(name: &str, surroundings: &str) -> bool {
    let (bytes, escaped) = ("(?:Buffer|Uint8Array|ArrayBuffer|bytes|bytearray)", regex::escape(name));
    ["bytes", "buf", "raw"].iter().any(|word| mentions(name, word))
        || is_match(&format!(r"\b{escaped}\s*:\s*{bytes}\s*[^|\s]|\{{{bytes}\}}\s+{escaped}\b"), surroundings)
}

fn sorts_a_board(found: &Match, surroundings: &str) -> bool {
    let says_so = mentions(surroundings, "sort") || mentions(&found.check.label(), "sort");
    BOARDS.contains(&&*found.profile.job) && says_so
}

/// Whether a name or a comment says where the results count from: `kenoIndices`, "zero-based", "0 to 39".
fn states_base(candidate: &Candidate, check: &Check, surroundings: &str) -> bool {
    let base = check.shape.base.unwrap_or_default();
    let lists = candidate.rounds.iter().filter_map(|round| match &round.expected {
        Some(Value::List(items)) => Some(items),
        _ => None,
    });
    let items = || lists.clone().flatten().filter_map(Value::integer);
    let last = i64::from(base) + items().max().unwrap_or(0) - items().min().unwrap_or(0);
    let names = format!("{} {}", check.name(), check.shape.field.as_deref().unwrap_or(""));
    let word = if base == 0 { "zero" } else { "one" };
    let stated =
        format!(r"(?i)(?:\b{base}|{word})[-_ ]?(?:based|indexed)|\b{base} ?(?:-|–|\.\.|to) ?{last}\b");
    is_match(&stated, &format!("{names}\n{surroundings}"))
        || base == 0 && ["index", "indices"].iter().any(|word| mentions(&names, word))
}
