//! The lookup tables of a scheme, inline or from JSON files.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;

use super::SCHEME_FORMAT;
use super::inputs::require_name;
use crate::document::{Checked, MAX_DOCUMENT_LEN, Node, Toml, read_text};
use crate::rule::expr::Entry;
use crate::value::Value;

/// The most cells in one table.
const MAX_CELLS: usize = 20_000;
/// How deep a table may nest.
const MAX_DEPTH: usize = 8;

pub(super) type Tables = IndexMap<String, Arc<Entry>>;

/// Adds the `tables` of a file or an op, each in the place of any earlier one of its name.
pub(super) fn add(tables: &mut Tables, owner: &Node) -> Checked<()> {
    for (name, node) in owner.optional("tables", Node::entries)?.into_iter().flatten() {
        require_name(name, node)?;
        if !matches!(node.value, Toml::List(_) | Toml::Table(_)) {
            return node.fail("a table is a list or { key = value }, or in a scheme that is read from a file, the path of a JSON file");
        }
        let value = cells(node, 0)?;
        if value.leaves().len() > MAX_CELLS {
            return node.fail_key(format!("a table has {MAX_CELLS} cells at most"));
        }
        tables.insert(name.clone(), Entry::table(name, value));
    }
    Ok(())
}

/// TOML has no null, so `nan` marks a cell that is not known.
fn cells(node: &Node, depth: usize) -> Checked<Value> {
    match &node.value {
        _ if depth > MAX_DEPTH => node.fail(format!("a table nests {MAX_DEPTH} deep at most")),
        Toml::Float(number) if number.is_nan() => Ok(Value::Null),
        Toml::List(_) => node.list(|item| cells(item, depth + 1)).map(Value::List),
        Toml::Table(entries) => entries
            .iter()
            .map(|(key, item)| Ok((key.clone(), cells(item, depth + 1)?)))
            .collect::<Checked<_>>()
            .map(Value::Record),
        _ => node.value(),
    }
}

/// A scheme's text with each table that names a JSON file written out on that line, so that a vector file can
/// carry the whole scheme. A text that does not parse is left for the reader to refuse.
pub(super) fn inlined(mut text: String, path: &Path) -> Result<String> {
    let Ok(root) = Node::parse(&text, SCHEME_FORMAT) else { return Ok(text) };
    let ops = root.get("ops").and_then(|ops| ops.entries().ok()).into_iter().flat_map(IndexMap::values);
    let tables = [&root].into_iter().chain(ops).filter_map(|owner| owner.get("tables")?.entries().ok());
    let mut files: Vec<(&Node, &str)> =
        tables.flat_map(IndexMap::values).filter_map(|node| Some((node, node.text().ok()?))).collect();
    files.sort_by_key(|(node, _)| std::cmp::Reverse(node.span.start));
    for (node, name) in files {
        let written = read(path.parent().unwrap_or(Path::new("")), name)
            .or_else(|error| node.fail(format!("{error:#}")));
        let written = written.map_err(|mistake| mistake.render(&path.display().to_string(), &text))?;
        text.replace_range(node.span.clone(), &written);
        ensure!(
            text.len() as u64 <= MAX_DOCUMENT_LEN,
            "{} is larger than 1 MiB with its tables, the limit",
            path.display()
        );
    }
    Ok(text)
}

/// `FILE`, or `FILE#key.key` for a part of it, as TOML.
fn read(dir: &Path, name: &str) -> Result<String> {
    let (file, keys) = name.split_once('#').unwrap_or((name, ""));
    let json: Value = serde_json::from_str(&read_text(&dir.join(file), MAX_DOCUMENT_LEN)?)
        .with_context(|| format!("{file} is not JSON"))?;
    let mut keys = keys.split('.').filter(|key| !key.is_empty());
    let table = keys.try_fold(&json, |value, key| {
        value.field(key).with_context(|| format!("{file} has no key {key:?} there"))
    })?;
    ensure!(matches!(table, Value::List(_) | Value::Record(_)), "a table is a list or an object");
    Ok(as_toml(table))
}

fn as_toml(value: &Value) -> String {
    // JSON's strings are TOML's too, but for this one character.
    let json = |value: &Value| value.json().replace('\u{7f}', "\\u007f");
    let field = |(key, field): &(String, Value)| format!("{}={}", json(&key.as_str().into()), as_toml(field));
    match value {
        Value::Null => "nan".to_owned(),
        Value::List(items) => format!("[{}]", items.iter().map(as_toml).collect::<Vec<_>>().join(",")),
        Value::Record(fields) => format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(",")),
        cell => json(cell),
    }
}
