//! From the text of a scheme file to its ops.

use std::sync::Arc;

use super::inputs::Inputs;
use super::{Library, Op, SCHEME_FORMAT, checks, inherit, stages};
use crate::document::{Checked, Node, suggest};

/// The most ops in one file.
const MAX_OPS: usize = 100;

const OP_KEYS: [&str; 10] =
    ["from", "inputs", "order", "inner", "derive", "read", "map", "collect", "win", "rounds"];

pub(super) fn read(text: &str, scheme: Option<Arc<str>>, library: &Library) -> Checked<Vec<Op>> {
    let root = Node::parse(text, SCHEME_FORMAT)?;
    root.only(&["format", "name", "inputs", "ops"])?;
    let name_node = root.need("name")?;
    let name = name_node.text()?;
    if !is_name(name) {
        return name_node.fail(NAMES);
    }
    if library.ops().iter().any(|op| op.scheme_name() == name) {
        return name_node.fail("another scheme has this name; choose your own");
    }
    let tables = root.need("ops")?;
    if !(1..=MAX_OPS).contains(&tables.entries()?.len()) {
        return tables
            .fail(format!("a scheme has from 1 to {MAX_OPS} ops, each under a heading such as [ops.dice]"));
    }
    let mut ops: Vec<Op> = Vec::new();
    for (key, own) in tables.entries()? {
        if !is_name(key) {
            return own.fail_key(NAMES);
        }
        let base = own.only(&OP_KEYS)?.optional("from", |from| {
            let wanted = from.text()?;
            let built_in = library.ops().iter().filter(|op| op.scheme.is_none());
            let candidates = || ops.iter().chain(built_in.clone());
            match candidates().find(|op| op.name == wanted || op.name == format!("{name}/{wanted}")) {
                Some(base) => Ok((&*base.table, from)),
                None => from.fail(format!(
                    "this is no built-in op and no op above; {}",
                    suggest(wanted, candidates().map(|op| &op.name))
                )),
            }
        })?;
        let table = inherit::merge(base, root.get("inputs"), own)?;
        let rule = stages::rule(&table, &Inputs::of(&table, own)?)?;
        // A test checks the built-in files, so that no command pays for it.
        if scheme.is_some() {
            checks::stages_fit(&rule, &table)?;
        }
        let rounds = own.optional("rounds", |rounds| rounds.list(|round| checks::round(&rule, round)))?;
        let rounds = rounds.map_or(0, |rounds| rounds.len());
        ops.push(Op {
            name: format!("{name}/{key}"),
            rule,
            scheme: scheme.clone(),
            rounds,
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
