//! Bet histories as back offices, spreadsheets and APIs write them, read as a stream of bets.

mod columns;
mod delimited;
mod games;
mod json;
mod layout;
mod number;
mod options;
mod rounds;
mod seeds;
mod table;

use std::collections::HashSet;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::{Context, Result, bail, ensure};
use csv::ByteRecord;
use rayon::prelude::*;

pub use columns::plain;
pub use games::games;
pub use layout::ResultColumn;
pub use number::{Shown, decimal_mark};
pub use options::Options;
pub use rounds::{Round, rounds};
pub use seeds::{as_digest, commits_to, hashes_of};

use crate::rule::Param;
use crate::text::shortened;
use crate::value::Value;
use columns::{GAME, RESULT};
use layout::Layout;
use seeds::Seeds;
use table::Table;

/// How many bets one thread takes at a time, and how many such batches are read ahead.
const BATCH: usize = 1024;
const BATCHES: usize = 16;

/// What to look for in the files.
pub struct Wanted<'a> {
    /// The name of the op, by which its bets are told from those of other games.
    pub op: &'a str,
    pub params: &'a [Param],
    /// The fields of its result, if that is a record.
    pub fields: Vec<String>,
    /// Whether the games are numbered links of a chain, which gives each its `game_hash`.
    pub is_chained: bool,
}

#[derive(Clone, Debug)]
pub struct Bet {
    /// Its position among the bets of all the files, from 1.
    pub position: u64,
    /// The op's inputs, with [`Value::Null`] for each that the files do not give.
    pub inputs: Vec<Value>,
    /// The cell of each of [`History::result_columns`].
    pub shown: Vec<String>,
    /// The hash of its server seed that was published, or nothing.
    pub commitment: String,
    /// Its number in a chain.
    pub game: Option<u64>,
}

/// Some rows of a file.
pub struct Batch {
    pub bets: Vec<Bet>,
    /// How many are bets of other games.
    pub others: u64,
}

pub struct History<'a> {
    params: &'a [Param],
    bets: Vec<Layout>,
    seeds: Seeds,
}

/// The items of a list in a cell.
pub fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "[](){},;|/\"'".contains(c))
        .filter(|item| !item.is_empty() && *item != "-")
}

impl<'a> History<'a> {
    /// Finds the bets and the seeds in some files.
    pub fn open(files: &[PathBuf], options: &Options, wanted: &Wanted<'a>) -> Result<Self> {
        let names = wanted.params.iter().map(|param| &param.name).chain(&wanted.fields);
        Self::of_tables(options.tables(files, &Vec::from_iter(names.map(String::as_str)))?, options, wanted)
    }

    fn of_tables(tables: Vec<Table>, options: &Options, wanted: &Wanted<'a>) -> Result<Self> {
        let layouts: Vec<Layout> =
            tables.into_iter().map(|it| Layout::of(it, options, wanted)).collect::<Result<_>>()?;
        let holds_bets =
            |it: &Layout| !it.results.is_empty() && it.inputs.iter().chain([&it.game]).any(Option::is_some);
        let seed_at = wanted.params.iter().position(|param| param.name == "server_seed");
        let holds_seeds = |it: &Layout| seed_at.is_some_and(|at| it.inputs[at].is_some());
        let files: HashSet<_> =
            layouts.iter().filter(|it| holds_bets(it) || holds_seeds(it)).map(|it| &it.table.file).collect();
        let is_idle = |it: &&Layout| !files.contains(&it.table.file) || !layouts.iter().any(holds_bets);
        if let Some(idle) = layouts.iter().filter(is_idle).max_by_key(|it| it.table.sample.len()) {
            let first =
                if wanted.is_chained { GAME } else { wanted.params.first().map_or(GAME, |it| &it.name) };
            bail!(lacks(idle, if idle.results.is_empty() { RESULT } else { first }));
        }
        let (bets, lists): (Vec<_>, Vec<_>) = layouts.into_iter().partition(holds_bets);
        let mut history = Self { params: wanted.params, bets, seeds: Seeds::default() };
        let lists: Vec<Layout> = lists.into_iter().filter(holds_seeds).collect();
        for (list, at) in lists.iter().zip(seed_at.into_iter().cycle()) {
            history
                .seeds
                .add(list, wanted.params, at)
                .with_context(|| list.table.file.display().to_string())?;
        }
        history.require_columns(&lists, wanted)?;
        history.forget_rotations()?;
        Ok(history)
    }

    fn require_columns(&self, lists: &[Layout], wanted: &Wanted<'_>) -> Result<()> {
        ensure!(!self.bets.is_empty(), "the files hold no bets");
        for layout in &self.bets {
            ensure!(layout.game.is_some() || !wanted.is_chained, lacks(layout, GAME));
            for (at, Param { name, pinned, .. }) in self.params.iter().enumerate() {
                let is_given = pinned.is_some() || layout.inputs[at].is_some();
                let is_listed = lists.iter().any(|list| list.inputs[at].is_some());
                let can_join =
                    layout.commitment.is_some() || layout.seed_id.is_some() || self.seeds.listed.len() < 2;
                let is_to_come = name == "server_seed" && layout.commitment.is_some()
                    || name == "game_hash" && wanted.is_chained;
                ensure!(
                    is_given || is_listed || is_to_come,
                    "{}, or give its value with --set {name}=VALUE",
                    lacks(layout, name)
                );
                ensure!(is_given || !is_listed || can_join, lacks(layout, columns::COMMITMENT));
            }
            let fields =
                |layout: &Layout| Vec::from_iter(layout.results.iter().map(|(it, _)| it.field.clone()));
            let name = |layout: &Layout| layout.table.file.display().to_string();
            ensure!(
                fields(layout) == fields(&self.bets[0]),
                "{} and {} have other columns for the result: name one with --column, or replay each by itself",
                name(&self.bets[0]),
                name(layout)
            );
        }
        Ok(())
    }

    /// Some casinos list the old seed beside the new seed's hash. A seed that bets are truly committed to is such.
    fn forget_rotations(&mut self) -> Result<()> {
        let mut committed = HashSet::new();
        if !self.seeds.by_broken_hash.is_empty() {
            committed.extend(self.seeds.listed.iter().filter_map(|it| self.seeds.hashing_to(&it.commitment)));
            let own = |batch: Batch| {
                Ok(Vec::from_iter(batch.bets.iter().filter_map(|it| self.seeds.hashing_to(&it.commitment))))
            };
            self.read(own, |records| {
                committed.extend(records);
                Continue(())
            })?;
        }
        self.seeds.by_broken_hash.retain(|_, record| !committed.contains(record));
        Ok(())
    }

    /// The columns that may hold the result.
    pub fn result_columns(&self) -> Vec<ResultColumn> {
        self.bets[0].results.iter().map(|(column, _)| column.clone()).collect()
    }

    /// The heading of the column of commitments.
    pub fn commitment_heading(&self) -> Option<&str> {
        self.bets.iter().find_map(|it| Some(it.table.columns[it.commitment.as_ref()?.columns[0]].as_str()))
    }

    /// The inputs that the lists of seeds hold.
    pub fn listed_seeds(&self) -> impl Iterator<Item = &[Value]> {
        self.seeds.listed.iter().map(|listed| &listed.inputs[..])
    }

    /// Reads the bets, lets `work` take batches of them on all cores, and gives `gather` what it makes, in order.
    pub fn read<T: Send>(
        &self,
        work: impl Fn(Batch) -> Result<T> + Sync,
        mut gather: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut done = 0;
        for layout in &self.bets {
            let (sender, receiver) = mpsc::sync_channel(1);
            let flow = std::thread::scope(|scope| {
                let reader = scope.spawn(move || read_ahead(layout, &sender));
                for rows in receiver {
                    let batch = |(nth, rows)| work(self.batch(layout, done + (nth * BATCH) as u64, rows)?);
                    for made in rows.par_chunks(BATCH).enumerate().map(batch).collect::<Vec<_>>() {
                        if gather(made?).is_break() {
                            return Ok(Break(()));
                        }
                    }
                    done += rows.len() as u64;
                }
                reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(Continue)
            });
            if flow.with_context(|| layout.table.file.display().to_string())?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// The bets of some rows, which come after `before` others.
    fn batch(&self, layout: &Layout, before: u64, rows: &[ByteRecord]) -> Result<Batch> {
        let mut bets = Vec::with_capacity(rows.len());
        for (row, position) in rows.iter().zip(before + 1..) {
            let bet = || layout.is_of_the_game(row)?.then(|| self.bet(layout, position, row)).transpose();
            let line = || row.position().map(|at| format!(", on line {}", at.line())).unwrap_or_default();
            bets.extend(bet().with_context(|| format!("bet {position}{}", line()))?);
        }
        Ok(Batch { others: (rows.len() - bets.len()) as u64, bets })
    }

    fn bet(&self, layout: &Layout, position: u64, row: &ByteRecord) -> Result<Bet> {
        let mut bet = layout.bet(self.params, position, row)?;
        if bet.inputs.contains(&Value::Null)
            && let Some(listed) =
                self.seeds.of(&bet.commitment, &layout.trimmed(layout.seed_id.as_ref(), row)?)
        {
            let pairs = bet.inputs.iter_mut().zip(&listed.inputs).zip(self.params);
            for ((input, listed), _) in
                pairs.filter(|((input, _), param)| **input == Value::Null && param.kind.is_seed())
            {
                input.clone_from(listed);
            }
            if bet.commitment.is_empty() {
                bet.commitment.clone_from(&listed.commitment);
            }
        }
        Ok(bet)
    }
}

/// Sends the rows of a table that are bets, until nobody takes them.
fn read_ahead(layout: &Layout, sender: &mpsc::SyncSender<Vec<ByteRecord>>) -> Result<()> {
    let mut rows = Vec::new();
    layout.table.read(&mut |row| {
        if layout.is_bet(row) {
            // A plain clone would copy the reader's spare capacity too.
            let mut copy = ByteRecord::with_capacity(row.as_slice().len(), row.len());
            copy.extend(row);
            copy.set_position(row.position().cloned());
            rows.push(copy);
        }
        let is_unwanted = rows.len() == BATCH * BATCHES && sender.send(std::mem::take(&mut rows)).is_err();
        Ok(if is_unwanted { Break(()) } else { Continue(()) })
    })?;
    drop(sender.send(rows));
    Ok(())
}

/// Says that a table has no column for `name`.
fn lacks(Layout { table, .. }: &Layout, name: &str) -> String {
    let columns = Vec::from_iter(table.columns.iter().map(|column| column.trim())).join(", ");
    format!(
        "{} has no column for `{name}`; it has {}. Name one with --column {name}=COLUMN",
        table.file.display(),
        shortened(&columns, 800)
    )
}
