//! From the text of a scheme file to its ops.

use std::sync::Arc;

use super::inputs;
use super::{Library, Op, Origin, SCHEME_FORMAT, checks, inherit, keys, open, rounds, steps, tables};
use crate::document::{Checked, Node, Toml, suggest};
use crate::rule::Rule;

/// The most ops in one file.
const MAX_OPS: usize = 100;

/// The most rounds that one file lists.
const MAX_ROUNDS: usize = 1000;

pub(super) fn read(text: &str, origin: &Origin, library: &Library) -> Checked<Vec<Op>> {
    let root = Node::parse(text, SCHEME_FORMAT)?;
    // A test checks the built-in files, so that no command pays for it.
    let is_checked = *origin != Origin::BuiltIn;
    if is_checked {
        keys_are_known(&root)?;
    }
    let name_node = root.need("name")?;
    let name = name_node.text()?;
    if library.ops().iter().any(|op| op.scheme_name() == name) {
        return name_node.fail("another scheme has this name; choose your own");
    }
    let Some(headings) =
        root.get("ops").filter(|ops| ops.entries().is_ok_and(|ops| (1..=MAX_OPS).contains(&ops.len())))
    else {
        let message =
            format!("a scheme has from 1 to {MAX_OPS} ops, each under a heading such as [ops.dice]");
        return root.get("ops").unwrap_or(&root).fail(message);
    };
    let (mut ops, mut common) = (Vec::<Op>::new(), tables::Tables::new());
    tables::add(&mut common, &root)?;
    for (key, own) in headings.entries()? {
        keys::NAME.check(
            &Node { value: Toml::Text(key.clone()), span: own.key_span.clone(), key_span: 0..0 },
            false,
        )?;
        let base = own.optional("from", |from| {
            let wanted = from.text()?;
            let built_in = library.ops().iter().filter(|op| op.is_built_in());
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
        let mut tables = base.map(|(base, _)| base.tables.clone()).unwrap_or_default();
        if base.is_none_or(|(base, _)| base.scheme_name() != name) {
            tables.extend(common.clone());
        }
        tables::add(&mut tables, own)?;
        let lowered = steps::lower(&table, &tables)?;
        if is_checked {
            checks::rule_fits(&lowered, &table)?;
            checks::inputs_are_used(&lowered.rule, own)?;
            checks::tables_are_used(&lowered.rule, own)?;
        }
        let rounds = own.optional("rounds", |rounds| rounds.list(Ok))?.unwrap_or_default();
        if let Some(extra) = rounds.get(MAX_ROUNDS - ops.iter().map(|op| op.rounds).sum::<usize>()) {
            return extra.fail(format!("a scheme lists {MAX_ROUNDS} rounds at most"));
        }
        let is_order_free = table.flag("any_order")
            || table.get("collect").is_some_and(|collect| collect.is("sort", "any"))
                && lowered.rule.body.result.sorts();
        let misses =
            |rule: &Rule| rounds.iter().filter(|round| !rounds::gives(rule, is_order_free, round)).count();
        let rule = open::lower(lowered.rule, &table, &tables, misses)?;
        let op = Op {
            name: format!("{name}/{key}"),
            rule,
            is_order_free,
            note: own.optional("note", Node::text)?.map(str::to_owned),
            origin: origin.clone(),
            rounds: rounds.len(),
            table: Arc::new(table),
            tables,
        };
        rounds.iter().try_for_each(|round| rounds::check(&op, library, round))?;
        ops.push(op);
    }
    Ok(ops)
}

fn keys_are_known(root: &Node) -> Checked<()> {
    let is_an_ops = |key: &String| keys::FILE.key(key).is_none() && keys::OP.key(key).is_some();
    if let Some((_, stray)) = root.entries()?.iter().find(|(key, _)| is_an_ops(key)) {
        return stray.fail_key("this belongs to an op: put it under a heading such as [ops.dice]");
    }
    let ops = root.get("ops").and_then(|ops| ops.entries().ok());
    ops.into_iter().flat_map(|ops| ops.values()).try_for_each(checks::keys_are_in_place)?;
    keys::FILE.check(root, true)?;
    root.optional("inputs", inputs::declared).map(drop)
}
