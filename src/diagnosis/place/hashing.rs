//! Reads a bug before the digest off the hashes that the verifier has shown.

use indexmap::IndexMap;

use super::{Placed, Seen};
use crate::diagnosis::clue::Clue;
use crate::diagnosis::inquiry::Inquiry;
use crate::engine::HashCall;
use crate::faults::{Mutant, Stage};
use crate::rule::Rule;
use crate::text::{counted, shortened};
use crate::value::Value;

/// How a round parts from the rule at a hash.
pub struct Parting {
    pub cause: Seen,
    /// Each input whose change alone would make that hash.
    inputs: Vec<usize>,
    is_first_hash: bool,
}

/// Bytes as text in quotes, or as hex where they are no text.
fn quoted(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) => shortened(&Value::from(text).json(), 150),
        Err(_) => format!("the bytes {}", shortened(&hex::encode(bytes), 150)),
    }
}

/// What a hash is taken of.
pub fn joined(call: &HashCall) -> String {
    match &call.key {
        Some(key) => format!("{} under the key {}", quoted(&call.message), quoted(key)),
        None => quoted(&call.message),
    }
}

/// Whether `theirs` is `ours` with something else in the place of `part`.
fn replaces(ours: &[u8], theirs: &[u8], part: &[u8]) -> bool {
    let places = (0..=ours.len()).filter(|&at| ours[at..].starts_with(part));
    places
        .into_iter()
        .any(|at| theirs.strip_prefix(&ours[..at]).is_some_and(|it| it.ends_with(&ours[at + part.len()..])))
}

/// How the verifier's first hash that is not the rule's differs from it.
pub fn parting(rule: &Mutant, clue: &Clue) -> Option<Parting> {
    let (nth, ours) = clue.compare(rule).reading.parted?;
    let theirs = &clue.view.as_ref()?.aligned[nth].call;
    let which = if nth == 0 { String::new() } else { format!("For hash {} of the round, ", nth + 1) };
    let cause = |name: &str, clause, says: String, fix| {
        let says = if nth == 0 { format!("You {says}.") } else { format!("{which}you {says}.") };
        Seen { name: name.to_owned(), says, clause, fix }
    };
    let (digest, mut changed) = (ours.digest(), Vec::new());
    let both = |ours: String, theirs: String| format!("hash {theirs}, and the rule hashes {ours}");
    let cause = if [digest.bytes(), digest.to_string().as_bytes()].contains(&&theirs.message[..]) {
        cause(
            "hashed-again",
            "2.1",
            "hash the rule's digest once more".into(),
            "Use the first digest as it is.",
        )
    } else if ours.key.is_some() != theirs.key.is_some() {
        let name = if ours.key.is_some() { "hmac-missing" } else { "hmac-added" };
        cause(name, "2.1", both(joined(&ours), joined(theirs)), "Use an HMAC just where the rule has one.")
    } else if ours.hash != theirs.hash {
        let says = format!("use {}, and the rule uses {}", theirs.hash, ours.hash);
        cause("other-hash-function", "2.1", says, "Use the hash that the rule names.")
    } else {
        let fix = "Put the key and the message together just as the rule does.";
        let keys = [&ours.key, &theirs.key].map(|key| key.as_deref().unwrap_or_default());
        let (name, [ours_part, theirs_part], says) =
            match (keys[0] == keys[1], ours.message == theirs.message) {
                (true, _) => (
                    "other-message",
                    [&ours.message[..], &theirs.message],
                    both(quoted(&ours.message), quoted(&theirs.message)),
                ),
                (_, true) => (
                    "other-key",
                    keys,
                    format!("use the key {}, and the rule uses {}", quoted(keys[1]), quoted(keys[0])),
                ),
                _ => ("other-key-and-message", [&[][..], &[]], both(joined(&ours), joined(theirs))),
            };
        let is_changed = |value: &Value| {
            !ours_part.is_empty() && replaces(ours_part, theirs_part, value.typed().as_bytes())
        };
        let inputs = clue.seen.vector.input.iter().enumerate().filter(|(at, _)| rule.rule.is_in_digest(*at));
        changed.extend(inputs.filter(|(_, value)| is_changed(value)).map(|(at, _)| at));
        cause(name, "2.2", says, fix)
    };
    Some(Parting { cause, inputs: changed, is_first_hash: nth == 0 })
}

/// A place for each way in which these clues part from the rule.
pub(super) fn groups(inquiry: &Inquiry<'_>, rule: &Mutant, clues: &[usize]) -> Vec<Placed> {
    let viewed = inquiry
        .clues
        .iter()
        .filter(|clue| clue.is_ordinary() && clue.view.is_some() || clue.is_ordinary() && !clue.is_failure());
    let (all, parted) = viewed.fold((0, 0), |(all, parted), clue| {
        (all + 1, parted + usize::from(!clue.compare(rule).hashes_alike()))
    });
    // What is wrong whatever the inputs are is no fault of one of them.
    let is_everywhere = parted * 10 > all * 9;
    let mut groups: IndexMap<String, Placed> = IndexMap::new();
    let mut unviewed = Vec::new();
    let partings = Vec::from_iter(clues.iter().map(|&at| parting(rule, &inquiry.clues[at])));
    // An empty seed stands anywhere in a message, so the input that most rounds point to is the one.
    let suspects = Vec::from_iter(partings.iter().flatten().flat_map(|parting| parting.inputs.clone()));
    let votes =
        Vec::from_iter((0..rule.rule.params.len()).map(|at| suspects.iter().filter(|it| **it == at).count()));
    for (&at, parting) in clues.iter().zip(partings) {
        let Some(Parting { cause, inputs, is_first_hash }) = parting else {
            unviewed.push(at);
            continue;
        };
        let input = inputs.into_iter().min_by_key(|&at| std::cmp::Reverse(votes[at]));
        let (stage, cause) = match input.filter(|_| is_first_hash && !is_everywhere) {
            Some(input) => (Stage::Input, changed(&rule.rule, input, cause)),
            None => (Stage::Hash, cause),
        };
        let key = if is_everywhere { String::new() } else { cause.name.clone() };
        let new = || Placed { cause: Some(cause), is_of_hashes: true, ..Placed::at(stage) };
        groups.entry(key).or_insert_with(new).clues.push(at);
    }
    let mut groups: Vec<Placed> = groups.into_values().collect();
    for placed in &mut groups {
        placed
            .evidence
            .push(format!("the verifier showed such a hash in {}", counted(placed.clues.len(), "round")));
    }
    groups.iter_mut().take(1).for_each(|first| first.clues.append(&mut unviewed));
    groups
}

fn changed(rule: &Rule, input: usize, cause: Seen) -> Seen {
    let name = format!("{}-changed", rule.params[input].name.replace('_', "-"));
    Seen { name, clause: "1", fix: "Hash each input exactly as it is given.", ..cause }
}
