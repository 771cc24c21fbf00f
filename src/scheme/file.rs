//! From the text of a scheme file to its ops.

use std::sync::Arc;

use super::inputs::{self, Inputs};
use super::{Library, Op, SCHEME_FORMAT, checks, inherit, rounds, stages};
use crate::document::{Checked, Node, suggest};

/// The most ops in one file.
const MAX_OPS: usize = 100;

/// The most rounds that one file lists.
const MAX_ROUNDS: usize = 1000;

const OP_KEYS: [&str; 11] =
    ["from", "inputs", "order", "inner", "derive", "read", "map", "collect", "win", "note", "rounds"];

pub(super) fn read(text: &str, scheme: Option<Arc<str>>, library: &Library) -> Checked<Vec<Op>> {
    let root = Node::parse(text, SCHEME_FORMAT)?;
    if let Some((_, stray)) =
        root.entries()?.iter().find(|(key, _)| *key != "inputs" && OP_KEYS.contains(&key.as_str()))
    {
        return stray.fail_key("this belongs to an op: put it under a heading such as [ops.dice]");
    }
    root.only(&["format", "name", "inputs", "ops"])?.optional("inputs", inputs::declared)?;
    let name_node = root.need("name")?;
    let name = name_node.text()?;
    if !is_name(name) {
        return name_node.fail(NAMES);
    }
    if library.ops().iter().any(|op| op.scheme_name() == name) {
        return name_node.fail("another scheme has this name; choose your own");
    }
    let Some(tables) =
        root.get("ops").filter(|ops| ops.entries().is_ok_and(|ops| (1..=MAX_OPS).contains(&ops.len())))
    else {
        let message =
            format!("a scheme has from 1 to {MAX_OPS} ops, each under a heading such as [ops.dice]");
        return root.get("ops").unwrap_or(&root).fail(message);
    };
    let mut ops: Vec<Op> = Vec::new();
    for (key, own) in tables.entries()? {
        if !is_name(key) {
            return own.fail_key(NAMES);
        }
        stages::are_in_place(own)?;
        let base = own.only(&OP_KEYS)?.optional("from", |from| {
            let wanted = from.text()?;
            let built_in = library.ops().iter().filter(|op| op.scheme.is_none());
            let candidates = || ops.iter().chain(built_in.clone());
            match candidates().find(|op| op.name == wanted || op.name == format!("{name}/{wanted}")) {
                Some(base) => Ok((base, from)),
                None => from.fail(format!(
                    "this is no built-in op and no op above; {}",
                    suggest(wanted, candidates().map(|op| &op.name))
                )),
            }
        })?;
        // An op above already has the file's inputs, under any changes of its own.
        let shared = root.get("inputs").filter(|_| base.is_none_or(|(base, _)| base.scheme_name() != name));
        let table = inherit::merge(base.map(|(base, from)| (&*base.table, from)), shared, own)?;
        let rule = stages::rule(&table, &Inputs::of(&table)?)?;
        // A test checks the built-in files, so that no command pays for it.
        if scheme.is_some() {
            checks::stages_fit(&rule, &table)?;
            checks::inputs_are_used(&rule, own)?;
        }
        let rounds = own.optional("rounds", |rounds| rounds.list(Ok))?.unwrap_or_default();
        if let Some(extra) = rounds.get(MAX_ROUNDS - ops.iter().map(|op| op.rounds).sum::<usize>()) {
            return extra.fail(format!("a scheme lists {MAX_ROUNDS} rounds at most"));
        }
        let is_order_free = table.get("collect").is_some_and(stages::is_order_free);
        rounds.iter().try_for_each(|round| rounds::check(&rule, is_order_free, round))?;
        ops.push(Op {
            name: format!("{name}/{key}"),
            rule,
            is_order_free,
            note: own.optional("note", Node::text)?.map(str::to_owned),
            scheme: scheme.clone(),
            rounds: rounds.len(),
            table: Arc::new(table),
        });
    }
    Ok(ops)
}

const NAMES: &str =
    "a name is up to 64 lower-case letters, digits, `-` and `_`, and starts with a letter or digit";

/// Names become file names and parts of ids and commands.
fn is_name(name: &str) -> bool {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    name.len() <= 64 && name.starts_with(plain) && name.chars().all(|c| plain(c) || "-_".contains(c))
}
