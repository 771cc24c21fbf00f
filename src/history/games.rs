//! The games that a history has bets on.

use std::ops::ControlFlow::Continue;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;

use super::columns::{GAME_NAME, named_like};
use super::table::{Table, cell};
use super::{Options, plain};

const MAX_GAMES: usize = 1000;

/// The column that names each bet's game, and how many bets each name has.
pub fn games(files: &[PathBuf], options: &Options) -> Result<(String, Vec<(String, u64)>)> {
    let tables = options.survey(files, &["server_seed", "nonce", GAME_NAME])?;
    let column_of = |table: &Table| {
        let is_of_words = |at: &usize| {
            table.sample.iter().any(|row| cell(row, *at).is_ok_and(|it| it.starts_with(char::is_alphabetic)))
        };
        let named = named_like(GAME_NAME, table.columns.iter().map(String::as_str)).into_iter();
        // Of `gameName` and `gameUnique`, the shorter names are the plainer.
        named.filter(is_of_words).min_by_key(|&at| {
            table.sample.iter().map(|row| row.get(at).map_or(0, <[u8]>::len)).sum::<usize>()
        })
    };
    let has_nonces =
        |table: &&Table| !named_like("nonce", table.columns.iter().map(String::as_str)).is_empty();
    let (mut heading, mut games) = (None, IndexMap::<String, (String, u64)>::new());
    for (table, at) in tables.iter().filter(has_nonces).filter_map(|table| Some((table, column_of(table)?))) {
        heading.get_or_insert_with(|| table.columns[at].trim().to_owned());
        table.read(&mut |row| {
            let name = cell(row, at)?.trim();
            let is_blank = row.iter().filter(|cell| !cell.trim_ascii().is_empty()).count() < 3;
            if is_blank && name.is_empty() {
                return Ok(Continue(()));
            }
            games.entry(plain(name)).or_insert_with(|| (name.to_owned(), 0)).1 += 1;
            ensure!(games.len() <= MAX_GAMES, "the history names over {MAX_GAMES} games, the limit");
            Ok(Continue(()))
        })?;
    }
    let heading = heading
        .context("several ops are chosen, and no column such as `game` says which a bet is of: choose one")?;
    Ok((heading, games.into_values().collect()))
}
