//! An op that starts from another and changes a part.

use std::ops::Range;

use indexmap::IndexMap;

use super::keys;
use crate::document::{Checked, Node, Toml};

/// The table of an op: its own keys laid over the file's `inputs`, laid over those of `base`.
///
/// `base` comes with the `from` that names it, at which mistakes in inherited keys are shown.
pub(super) fn merge(base: Option<(&Node, &Node)>, shared_inputs: Option<&Node>, own: &Node) -> Checked<Node> {
    let mut entries = match base {
        Some((base, from)) => moved(base, &from.span).entries()?.clone(),
        None => IndexMap::new(),
    };
    // A bet takes all the inputs that it has, so it must not get those of other ops.
    let is_bet = own.get("win").map_or(entries.contains_key("win"), |win| !win.is_off());
    if let Some(inputs) = shared_inputs.filter(|_| !is_bet) {
        lay(&mut entries, "inputs", inputs);
    }
    for (key, node) in own.entries()?.iter().filter(|(key, _)| !["rounds", "tables"].contains(&key.as_str()))
    {
        lay(&mut entries, key, node);
    }
    Ok(Node { value: Toml::Table(entries), ..own.clone() })
}

/// The table of a step that draws: its own stages laid over the op's `derive`, `read` and `map`.
pub(super) fn stages(op: &Node, step: &Node) -> Checked<Node> {
    let mut entries = op.entries()?.clone();
    entries.retain(|key, _| ["derive", "read", "map"].contains(&key.as_str()));
    for (key, node) in
        step.entries()?.iter().filter(|(key, _)| ["derive", "read", "map", "collect"].contains(&key.as_str()))
    {
        lay(&mut entries, key, node);
    }
    Ok(Node { value: Toml::Table(entries), ..step.clone() })
}

/// The table of an op under some readings of its open points.
pub(super) fn overlaid<'a>(op: &Node, readings: impl IntoIterator<Item = &'a Node>) -> Checked<Node> {
    let (mut entries, mut place) = (op.entries()?.clone(), op);
    for reading in readings {
        reading.entries()?.iter().for_each(|(key, node)| lay(&mut entries, key, node));
        place = reading;
    }
    Ok(Node { value: Toml::Table(entries), span: place.span.clone(), key_span: place.key_span.clone() })
}

fn lay(entries: &mut IndexMap<String, Node>, stage: &str, node: &Node) {
    let mut node = node.clone();
    if let Toml::Table(own) = &mut node.value {
        let mut merged =
            entries.get(stage).and_then(|inherited| inherited.entries().ok().cloned()).unwrap_or_default();
        let given = own.iter().filter(|(_, node)| !node.is_off());
        for key in given.filter_map(|(name, _)| keys::OP.key(stage)?.takes.key(name)) {
            merged.retain(|name, _| !key.displaces.contains(&name.as_str()));
        }
        merged.append(own);
        merged.retain(|_, node| !node.is_off());
        *own = merged;
    }
    entries.insert(stage.to_owned(), node);
    entries.retain(|_, node| !node.is_off());
}

fn moved(node: &Node, span: &Range<usize>) -> Node {
    let value = match &node.value {
        Toml::List(items) => Toml::List(items.iter().map(|item| moved(item, span)).collect()),
        Toml::Table(entries) => {
            Toml::Table(entries.iter().map(|(key, item)| (key.clone(), moved(item, span))).collect())
        }
        other => other.clone(),
    };
    Node { value, span: span.clone(), key_span: span.clone() }
}
