//! A file as tables of named cells. CSV has one table, and JSON has one for each list of records.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;
use indexmap::IndexSet;

use super::{delimited, json};

/// How many rows of a table are kept to look at, and how many bytes of a file show its format.
pub(super) const SAMPLE: usize = 1000;
const HEAD_LEN: u64 = 1 << 20;
const MAX_FILE_LEN: u64 = 16 << 30;
pub(super) const MAX_COLUMNS: usize = 2000;

/// Is given each row, and says whether to read on.
pub(super) type EachRow<'a> = &'a mut dyn FnMut(&ByteRecord) -> Result<ControlFlow<()>>;

pub(super) struct Table {
    pub file: PathBuf,
    /// The heading or the JSON path of each column. With no headings, its position from 1.
    pub columns: IndexSet<String>,
    /// The first rows.
    pub sample: Vec<ByteRecord>,
    pub format: Format,
}

pub(super) enum Format {
    /// `skip` rows come before the first bet.
    Delimited { delimiter: u8, skip: usize },
    /// The records of the list at this path, or with `is_lines`, those that stand one after another.
    Json { list: String, is_lines: bool },
}

/// The text of a file as UTF-8, without its byte order mark.
pub(super) fn open(file: &Path) -> Result<impl BufRead + use<>> {
    let decoded =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(File::open(file)?);
    Ok(BufReader::with_capacity(1 << 16, decoded))
}

impl Table {
    /// The tables of a file. `is_known` tells a heading from a title or a bet.
    pub fn all_in(file: &Path, is_known: &dyn Fn(&str) -> bool) -> Result<Vec<Self>> {
        let survey = || {
            let facts = file.metadata()?;
            ensure!(facts.is_file(), "it is read more than once, so it must be a file");
            ensure!(facts.len() <= MAX_FILE_LEN, "it is larger than {} GiB, the limit", MAX_FILE_LEN >> 30);
            let mut head = Vec::new();
            open(file)?.take(HEAD_LEN).read_to_end(&mut head)?;
            let ends_in =
                |ends: [&str; 3]| ends.iter().any(|end| file.extension().is_some_and(|it| it == *end));
            match head.trim_ascii_start() {
                [] => bail!("it is empty"),
                [b'{' | b'[', ..] if !ends_in(["csv", "tsv", "tab"]) => json::tables(file, &head),
                _ if ends_in(["json", "jsonl", "ndjson"]) => {
                    bail!("JSON starts with [ or {{: take out what comes before")
                }
                text if text.contains(&0) => bail!("it is not text: save it as CSV, JSON or JSON Lines"),
                _ => delimited::table(file, &head, is_known).map(|table| vec![table]),
            }
        };
        survey().with_context(|| format!("cannot read {}", file.display()))
    }

    pub fn read(&self, each: EachRow<'_>) -> Result<()> {
        match &self.format {
            &Format::Delimited { delimiter, skip } => delimited::read(self, delimiter, skip, each),
            Format::Json { list, is_lines } => json::read(self, list, *is_lines, each),
        }
    }
}

/// The text of a cell, without the `="…"` that keeps a spreadsheet from taking it for a number.
pub(super) fn cell(row: &ByteRecord, column: usize) -> Result<&str> {
    let text = str::from_utf8(row.get(column).unwrap_or_default());
    let text = text.ok().context("a cell is not UTF-8 text: save the file as UTF-8")?;
    Ok(text.strip_prefix("=\"").and_then(|text| text.strip_suffix('"')).unwrap_or(text))
}
