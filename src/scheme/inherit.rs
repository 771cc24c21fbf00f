//! An op that starts from another and changes a part.

use std::ops::Range;

use indexmap::IndexMap;

use crate::document::{Checked, Node, Value};

/// Giving the key on the left drops the inherited keys on the right.
const DISPLACES: [(&str, &[&str]); 12] = [
    ("hmac", &["hash", "given"]),
    ("hash", &["hmac", "given", "key"]),
    ("given", &["hmac", "hash", "key", "message", "first_block"]),
    ("bits", &["bytes"]),
    ("bytes", &["bits"]),
    ("double", &["exact"]),
    ("exact", &["double"]),
    ("count", &["each"]),
    ("each", &["count"]),
    ("sum", &["remove", "shuffle"]),
    ("remove", &["sum", "shuffle"]),
    ("shuffle", &["sum", "remove"]),
];

/// The table of an op: its own keys laid over the file's `inputs`, laid over those of `base`.
///
/// `base` comes with the `from` that names it, at which mistakes in inherited keys are shown.
pub(super) fn merge(base: Option<(&Node, &Node)>, shared_inputs: Option<&Node>, own: &Node) -> Checked<Node> {
    let mut entries = match base {
        Some((base, from)) => moved(base, &from.span).entries()?.clone(),
        None => IndexMap::new(),
    };
    // A bet takes all the inputs that it has, so it must not get those of other ops.
    let is_bet = own.get("win").map_or(entries.contains_key("win"), |win| !is_off(win));
    if let Some(inputs) = shared_inputs.filter(|_| !is_bet) {
        lay(&mut entries, "inputs", inputs);
    }
    for (key, node) in own.entries()?.iter().filter(|(key, _)| *key != "rounds") {
        lay(&mut entries, key, node);
    }
    Ok(Node { value: Value::Table(entries), ..own.clone() })
}

fn lay(entries: &mut IndexMap<String, Node>, stage: &str, node: &Node) {
    let mut node = node.clone();
    if let Value::Table(own) = &mut node.value {
        let mut merged =
            entries.get(stage).and_then(|inherited| inherited.entries().ok().cloned()).unwrap_or_default();
        let is_given = |key: &str| stage != "inputs" && own.get(key).is_some_and(|node| !is_off(node));
        for (_, displaced) in DISPLACES.iter().filter(|(key, _)| is_given(key)) {
            merged.retain(|key, _| !displaced.contains(&key.as_str()));
        }
        merged.append(own);
        merged.retain(|_, node| !is_off(node));
        *own = merged;
    }
    entries.insert(stage.to_owned(), node);
    entries.retain(|_, node| !is_off(node));
}

/// `false` takes a key away.
fn is_off(node: &Node) -> bool {
    matches!(node.value, Value::Bool(false))
}

fn moved(node: &Node, span: &Range<usize>) -> Node {
    let value = match &node.value {
        Value::List(items) => Value::List(items.iter().map(|item| moved(item, span)).collect()),
        Value::Table(entries) => {
            Value::Table(entries.iter().map(|(key, item)| (key.clone(), moved(item, span))).collect())
        }
        other => other.clone(),
    };
    Node { value, span: span.clone(), key_span: span.clone() }
}
