//! What the user says of a history's columns.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::columns::{COMMITMENT, GAME, RESULT, SEED_ID, Source, is_called, named_like};
use super::table::Table;
use crate::document::suggest;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "The history")]
#[group(id = "history")]
pub struct Options {
    /// The column of an input, of `result` or a field of it, of `commitment`, `seed_id` or `game`: a heading, the
    /// end of a JSON path, or a position from 1
    #[arg(long, value_name = "NAME=COLUMN")]
    pub column: Vec<String>,
    /// Takes only the bets with this value, such as game=dice
    #[arg(long = "where", id = "where", value_name = "COLUMN=VALUE")]
    pub filter: Vec<String>,
    /// The columns that the config names. It serves many files, so a file need not have them.
    #[arg(skip)]
    usual: Vec<String>,
}

fn split<'a>(option: &str, text: &'a str) -> Result<(&'a str, &'a str)> {
    let (name, value) =
        text.split_once('=').with_context(|| format!("`{option}` needs an `=` in {text:?}"))?;
    Ok((name.trim(), value.trim()))
}

impl Options {
    /// These options from the command line, laid over those of a config.
    pub fn over(self, config: &Self) -> Self {
        let filter = if self.filter.is_empty() { config.filter.clone() } else { self.filter };
        Self { column: self.column, filter, usual: config.column.clone() }
    }

    /// These options for the bets of one game among several, each of which has only some of the columns.
    pub fn of_game(&self, column: &str, name: &str) -> Self {
        let filter = self.filter.iter().cloned().chain([format!("{column}={name}")]).collect();
        Self { column: Vec::new(), filter, usual: [&self.column[..], &self.usual].concat() }
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = (&str, &str)> {
        self.column.iter().chain(&self.usual).filter_map(|text| split("column", text).ok())
    }

    /// What the user calls the column of `name`. Empty text says that there is none.
    pub(super) fn column(&self, name: &str) -> Option<&str> {
        self.columns().find(|(own, _)| *own == name).map(|(_, column)| column)
    }

    pub(super) fn filters(&self) -> Result<Vec<(&str, &str)>> {
        self.filter.iter().map(|text| split("where", text)).collect()
    }

    /// The tables of some files, whose headings are known by being named like one of `names`.
    pub(super) fn survey(&self, files: &[PathBuf], names: &[&str]) -> Result<Vec<Table>> {
        let is_known = |heading: &str| {
            let is_chosen = |(_, column)| is_called(heading, column) && heading.contains(char::is_alphabetic);
            heading.len() < 100
                && (names.iter().any(|name| !named_like(name, [heading]).is_empty())
                    || self.columns().any(is_chosen))
        };
        let tables = files.iter().map(|file| Table::all_in(file, &is_known)).collect::<Result<Vec<_>>>()?;
        Ok(tables.into_iter().flatten().collect())
    }

    /// The tables of some files, in which a column may hold one of `names`. Each column that is named must be there.
    pub(super) fn tables(&self, files: &[PathBuf], names: &[&str]) -> Result<Vec<Table>> {
        let names = [names, &[RESULT, COMMITMENT, SEED_ID, GAME]].concat();
        let tables = self.survey(files, &names)?;
        let mut named = Vec::from_iter(self.filters()?.into_iter().map(|(column, _)| column));
        for text in &self.column {
            let (name, column) = split("column", text)?;
            ensure!(names.contains(&name), "no column can hold {name:?}; {}", suggest(name, &names));
            named.extend(Some(column).filter(|column| !column.is_empty()));
        }
        match named.iter().find(|column| tables.iter().all(|table| Source::chosen(table, column).is_none())) {
            Some(column) => bail!(
                "there is no column {column:?}; {}",
                suggest(column, tables.iter().flat_map(|it| &it.columns))
            ),
            None => Ok(tables),
        }
    }
}
