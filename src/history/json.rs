//! JSON and JSON Lines as tables, read as a stream. A column is named by its path, such as `response.nonce`.

use std::fmt;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;

use anyhow::{Result, ensure};
use csv::ByteRecord;
use indexmap::{IndexMap, IndexSet};
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value as Json};

use super::table::{EachRow, Format, MAX_COLUMNS, SAMPLE, Table, open};
use crate::value::visit_as_is;

/// The path and the text of each value in a record.
type Cells = Vec<(String, String)>;
/// Is given each record with the path of its list, and says whether to read on.
type EachRecord<'a> = &'a mut dyn FnMut(&str, &Json) -> Result<ControlFlow<()>>;

pub(super) fn tables(file: &Path, head: &[u8]) -> Result<Vec<Table>> {
    let mut values = serde_json::Deserializer::from_slice(head).into_iter::<IgnoredAny>();
    let is_lines = matches!(values.next(), Some(Ok(_))) && values.next().is_some();
    let mut lists: IndexMap<String, (IndexSet<String>, Vec<ByteRecord>)> = IndexMap::new();
    records(file, is_lines, &mut |list, record| {
        let (columns, sample) = lists.entry(list.to_owned()).or_default();
        for cells in rows(record) {
            columns.extend(cells.iter().map(|(path, _)| path.clone()));
            if sample.len() < SAMPLE {
                sample.push(in_columns(&cells, columns));
            }
        }
        ensure!(
            columns.len() <= MAX_COLUMNS && lists.len() <= MAX_COLUMNS,
            "it has over {MAX_COLUMNS} different keys, the limit: bets and seeds go in lists"
        );
        Ok(Continue(()))
    })?;
    let table = |(list, (columns, sample))| Table {
        file: file.into(),
        columns,
        sample,
        format: Format::Json { list, is_lines },
    };
    Ok(lists.into_iter().map(table).collect())
}

pub(super) fn read(table: &Table, wanted: &str, is_lines: bool, each: EachRow<'_>) -> Result<()> {
    records(&table.file, is_lines, &mut |list, record| {
        for cells in if list == wanted { rows(record) } else { Vec::new() } {
            if each(&in_columns(&cells, &table.columns))?.is_break() {
                return Ok(Break(()));
            }
        }
        Ok(Continue(()))
    })
}

fn in_columns(cells: &Cells, columns: &IndexSet<String>) -> ByteRecord {
    let mut row = vec![""; columns.len()];
    for (path, text) in cells {
        columns.get_index_of(path).into_iter().for_each(|at| row[at] = text);
    }
    row.into()
}

fn joined(path: &str, key: &str) -> String {
    if path.is_empty() { key.to_owned() } else { [path, ".", key].concat() }
}

/// The row of a record. If it holds a list of bets, as a seed pair may, each of those is a row with its cells too.
fn rows(record: &Json) -> Vec<Cells> {
    fn has_nonce(json: &Json) -> bool {
        json.as_object()
            .into_iter()
            .flatten()
            .any(|(key, it)| key.eq_ignore_ascii_case("nonce") || has_nonce(it))
    }
    fn flatten<'a>(path: String, json: &'a Json, cells: &mut Cells, bets: &mut Option<(String, &'a [Json])>) {
        match json {
            Json::Object(fields) => {
                fields.iter().for_each(|(key, it)| flatten(joined(&path, key), it, cells, bets))
            }
            Json::Array(items) if bets.is_none() && items.first().is_some_and(has_nonce) => {
                *bets = Some((path, items))
            }
            Json::String(text) => cells.push((path, text.clone())),
            Json::Null => cells.push((path, String::new())),
            other => cells.push((path, other.to_string())),
        }
    }
    let (mut cells, mut bets) = (Cells::new(), None);
    flatten(String::new(), record, &mut cells, &mut bets);
    let Some((list, bets)) = bets else { return vec![cells] };
    let with_own = |bet: Cells| {
        cells.iter().cloned().chain(bet.into_iter().map(|(path, it)| (joined(&list, &path), it))).collect()
    };
    bets.iter().flat_map(rows).map(with_own).collect()
}

/// Gives each record of each list. What stands outside all lists is one more record, whose list has no path.
fn records(file: &Path, is_lines: bool, each: EachRecord<'_>) -> Result<()> {
    let mut text = serde_json::Deserializer::from_reader(open(file)?);
    if is_lines {
        for line in text.into_iter::<Json>() {
            let line = line?;
            for record in line.as_array().map_or(std::slice::from_ref(&line), Vec::as_slice) {
                if each("", record)?.is_break() {
                    return Ok(());
                }
            }
        }
        return Ok(());
    }
    let mut ended = None;
    let outside = Walk { path: String::new(), each, ended: &mut ended }.deserialize(&mut text);
    if let Some(ended) = ended {
        return ended;
    }
    let outside = outside?;
    text.end()?;
    if outside.is_object() { each("", &outside).map(drop) } else { Ok(()) }
}

/// Reads a value, and hands on the records of its lists in place of keeping them.
struct Walk<'a, 'e> {
    path: String,
    each: &'a mut (dyn FnMut(&str, &Json) -> Result<ControlFlow<()>> + 'e),
    /// Why `each` ended the reading, which serde can only carry as an error of its own.
    ended: &'a mut Option<Result<()>>,
}

impl<'de> DeserializeSeed<'de> for Walk<'_, '_> {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, text: D) -> Result<Json, D::Error> {
        text.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_, '_> {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    visit_as_is!(visit_bool: bool visit_i64: i64 visit_u64: u64 visit_f64: f64 visit_str: &str);

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Json, A::Error> {
        let mut kept = Map::new();
        while let Some(key) = fields.next_key::<String>()? {
            let inner = Walk { path: joined(&self.path, &key), each: self.each, ended: self.ended };
            kept.insert(key, fields.next_value_seed(inner)?);
        }
        Ok(kept.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        let mut kept = Vec::new();
        while let Some(item) = items.next_element::<Json>()? {
            if !item.is_object() {
                kept.push(item);
            } else if let ended @ (Err(_) | Ok(Break(()))) = (self.each)(&self.path, &item) {
                *self.ended = Some(ended.map(drop));
                return Err(de::Error::custom("the reading was ended"));
            }
        }
        Ok(kept.into())
    }
}
