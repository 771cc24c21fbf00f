//! The bets of a history whose rule is not known, so that nothing says what inputs and results to expect.

use std::ops::ControlFlow::{Break, Continue};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use indexmap::IndexSet;

use super::columns::{COMMITMENT, GAME, RESULT, SEED_ID, Source, named_like};
use super::{Bet, History, Options, Shown, Wanted, decimal_mark, items};
use crate::rule::{Kind, Param};
use crate::scheme::Pins;
use crate::value::Value;

/// The inputs that are taken from any file that has a column for them.
const USUAL: [&str; 12] = [
    "server_seed",
    "round_seed",
    "game_hash",
    "client_seed",
    "salt",
    "nonce",
    "rows",
    "mines",
    "segments",
    "count",
    "risk",
    "difficulty",
];
/// How many of those are seeds, and so text even where they are all digits.
const SEEDS: usize = 5;

/// One bet whose seeds are revealed.
#[derive(Clone, Debug)]
pub struct Round {
    pub inputs: Vec<(String, Value)>,
    /// As it is shown: 71.11, a list or text.
    pub result: Value,
    /// How many decimals it shows.
    pub places: usize,
}

/// The first `limit` rounds of some files. `set` has `NAME=VALUE` for each input that they leave out.
pub fn rounds(files: &[PathBuf], options: &Options, set: &[String], limit: usize) -> Result<Vec<Round>> {
    let fixed = Vec::from_iter(set.iter().filter_map(|text| Some(text.split_once('=')?.0.trim())));
    let chosen = options
        .columns()
        .map(|(name, _)| name)
        .filter(|name| ![RESULT, COMMITMENT, SEED_ID, GAME].contains(name));
    let mut names: IndexSet<&str> = USUAL.into_iter().chain(chosen).chain(fixed.iter().copied()).collect();
    let tables = options.tables(files, &Vec::from_iter(names.iter().copied()))?;
    let has = |name: &str| match options.column(name) {
        Some(column) => tables.iter().any(|table| Source::chosen(table, column).is_some()),
        None => {
            tables.iter().any(|table| !named_like(name, table.columns.iter().map(String::as_str)).is_empty())
        }
    };
    // Beside a server seed, a column named `hash` holds its commitment.
    names.retain(|&name| {
        fixed.contains(&name)
            || has(name) && (name != "game_hash" || !has("server_seed") || options.column(name).is_some())
    });
    let kind = |name: &str| match name {
        "nonce" => Kind::Nonce,
        "client_seed" => Kind::Text,
        _ => Kind::Seed,
    };
    let params = names.iter().map(|&name| Param { name: name.to_owned(), kind: kind(name), pinned: None });
    let params = Pins::parse(set)?.pin(params.collect())?;
    let wanted = Wanted { op: "", params: &params, fields: Vec::new(), is_chained: false };
    let (history, mut bets) = (History::of_tables(tables, options, &wanted)?, Vec::<Bet>::new());
    history.read(Ok, |batch| {
        bets.extend(batch.bets.into_iter().filter(|bet| !bet.inputs.contains(&Value::Null)));
        if bets.len() < limit { Continue(()) } else { Break(()) }
    })?;
    let (columns, has_digits) = (history.result_columns(), |at: &usize| {
        bets.iter().any(|bet| bet.shown[*at].contains(char::is_numeric))
    });
    let mut candidates = Vec::from_iter((0..columns.len()).filter(|at| columns.len() == 1 || has_digits(at)));
    let headings = Vec::from_iter(columns.iter().map(|column| column.heading.as_str())).join(" or ");
    ensure!(
        candidates.len() == 1,
        "the result may be {headings}: name its column with --column result=COLUMN"
    );
    let at = candidates.remove(0);
    let mark = decimal_mark(bets.iter().map(|bet| bet.shown[at].as_str()));
    let round = |bet: &Bet| {
        let input = |(param, input): (&Param, &Value)| {
            let is_seed = USUAL[..SEEDS].contains(&param.name.as_str());
            let number = input.text().filter(|_| !is_seed).and_then(|text| text.parse::<i64>().ok());
            (param.name.clone(), number.map_or_else(|| input.clone(), Value::from))
        };
        let (result, places) = result(&bet.shown[at], mark);
        Round { inputs: params.iter().zip(&bet.inputs).map(input).collect(), result, places }
    };
    Ok(bets.iter().filter(|bet| !bet.shown[at].is_empty()).take(limit).map(round).collect())
}

/// A cell as a number, a list or text, with the decimals that it shows.
fn result(text: &str, mark: char) -> (Value, usize) {
    // A digest may be all digits, with or without an `e`.
    if let Some(number) = Shown::parse(text, mark).filter(|_| text.len() < 32) {
        return (number.times_ten_to(0).into(), number.places().try_into().unwrap_or(0));
    } else if items(text).all(|item| item == text) {
        return (text.into(), 0);
    }
    let (items, places): (Vec<Value>, Vec<usize>) = items(text).map(|item| result(item, '.')).unzip();
    (items.into(), places.into_iter().max().unwrap_or(0))
}
