//! Wrong cells of a table. Such a fault is in no catalogue: its name holds the cells and their values.

use std::collections::HashMap;

use super::{Catalogue, Fault, Scope};
use crate::rule::expr::{Entry, Expr};
use crate::rule::{Kind, Rule};
use crate::value::Value;

const PREFIX: &str = "wrong-cell:";
/// How many cells the fault's sentence lists.
const LISTED: usize = 6;

/// The group of these faults, of which one stands for all the wrong cells.
const GROUP: usize = usize::MAX - 1;

impl Fault {
    pub fn is_of_cells(&self) -> bool {
        self.group == GROUP
    }
}

/// The fault of a verifier that has these values in these cells.
pub fn wrong_cells(rule: &Rule, cells: &[(&Entry, Value)]) -> Option<Fault> {
    let names: Vec<String> =
        cells.iter().map(|(cell, value)| format!("{}={}", cell.name(), value.json())).collect();
    let mut sentences: Vec<String> =
        cells.iter().take(LISTED).map(|(cell, value)| describe(rule, cell, value)).collect();
    sentences
        .extend((cells.len() > LISTED).then(|| format!("and {} more cells differ", cells.len() - LISTED)));
    let values: HashMap<_, _> =
        cells.iter().map(|(cell, value)| (cell.path.clone(), value.clone())).collect();
    let mut catalogue = Catalogue::new(rule, None);
    let mut group = catalogue.group(Scope::Round, "4.8", "Copy the table of the rule, cell by cell.");
    group.id = GROUP;
    group.add(format!("{PREFIX}{}", names.join(";")), format!("{}.", sentences.join("; ")), move |mutant| {
        let tables = mutant
            .rule
            .tables()
            .into_iter()
            .filter(|table| values.keys().any(|path| path[0] == table.path[0]));
        for table in tables {
            let edited = Entry::table(&table.path[0], table.edited(&|cell| values.get(&cell.path).cloned()));
            mutant.rule.rewrite(|part| {
                matches!(part, Expr::Table(it) if *it == table).then(|| Expr::Table(edited.clone()))
            });
        }
    });
    catalogue.into_faults().pop().filter(|_| !cells.is_empty())
}

/// The fault that [`wrong_cells`] gave this name, if it is such a name.
pub(super) fn named(rule: &Rule, name: &str) -> Option<Fault> {
    let (edits, tables) = (name.strip_prefix(PREFIX)?, rule.tables());
    let cells: HashMap<String, &Entry> =
        tables.iter().flat_map(|table| table.cells()).map(|cell| (cell.name(), cell)).collect();
    let edit = |edit: &str| {
        edit.split_once('=')
            .and_then(|(cell, value)| Some((*cells.get(cell)?, serde_json::from_str(value).ok()?)))
    };
    wrong_cells(rule, &edits.split(';').map(edit).collect::<Option<Vec<_>>>()?)
}

/// Such as "16 rows, high, slot 0 pays 1000, and you give 100".
fn describe(rule: &Rule, cell: &Entry, wrong: &Value) -> String {
    let expressions = rule.expressions();
    let lookups = expressions.iter().flat_map(|expr| expr.parts()).filter_map(Expr::lookup);
    let keys = lookups
        .filter(|(table, _)| table.path[0] == cell.path[0])
        .map(|(_, keys)| keys)
        .max_by_key(Vec::len)
        .unwrap_or_default();
    let word = |(depth, key): (usize, &std::sync::Arc<str>)| match keys.get(depth) {
        _ if key.parse::<u64>().is_err() => key.to_string(),
        Some(Expr::Name(slot, name))
            if rule.params.get(*slot).is_some_and(|it| matches!(it.kind, Kind::Integer(_))) =>
        {
            format!("{key} {name}")
        }
        Some(Expr::Name(_, name)) => format!("{name} {key}"),
        _ => format!("entry {key}"),
    };
    let words: Vec<String> = cell.path[1..].iter().enumerate().map(word).collect();
    let is_pay_table = ["pay", "prize", "multiplier"].iter().any(|word| cell.name().contains(word));
    let verb = if is_pay_table && cell.value.number().is_some() { "pays" } else { "is" };
    format!(
        "In `{}`, {} {verb} {}, and you give {}",
        cell.path[0],
        words.join(", "),
        cell.value.json(),
        wrong.json()
    )
}
