//! CSV as spreadsheets write it: any usual separator, and a title above the headings.

use std::cmp::Reverse;
use std::io::Read;
use std::ops::ControlFlow::{Break, Continue};
use std::path::Path;

use anyhow::{Result, ensure};
use csv::{ByteRecord, Reader, ReaderBuilder};
use indexmap::IndexSet;

use super::table::{EachRow, Format, MAX_COLUMNS, SAMPLE, Table, open};

/// A comma comes last, since it also stands inside numbers.
const DELIMITERS: [u8; 4] = *b"\t;|,";
/// The headings are among this many first rows.
const MAX_TITLE_ROWS: usize = 50;

fn reader<R: Read>(text: R, delimiter: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

pub(super) fn table(file: &Path, head: &[u8], is_known: &dyn Fn(&str) -> bool) -> Result<Table> {
    let first_rows = DELIMITERS.into_iter().flat_map(|delimiter| {
        let rows = reader(head, delimiter).into_byte_records().map_while(Result::ok);
        rows.take(MAX_TITLE_ROWS).enumerate().map(move |(nth, row)| (delimiter, nth, row))
    });
    let first_rows: Vec<_> = first_rows.collect();
    let known = |row: &ByteRecord| row.iter().filter(|it| is_known(&String::from_utf8_lossy(it))).count();
    let headed = first_rows.iter().map(|(delimiter, nth, row)| (known(row), *delimiter, *nth, row));
    let headed = headed.filter(|(known, ..)| *known > 0).min_by_key(|(known, ..)| Reverse(*known));
    let (delimiter, skip, names) = match headed {
        Some((_, delimiter, nth, row)) => {
            (delimiter, nth + 1, row.iter().map(|name| String::from_utf8_lossy(name).into_owned()).collect())
        }
        None => {
            let first = first_rows.iter().find(|(_, nth, row)| *nth == 0 && row.len() > 1);
            let (delimiter, len) = first.map_or((b',', 1), |(delimiter, _, row)| (*delimiter, row.len()));
            (delimiter, 0, vec![String::new(); len])
        }
    };
    ensure!(names.len() <= MAX_COLUMNS, "it has over {MAX_COLUMNS} columns, the limit");
    let mut columns = IndexSet::new();
    for (mut name, position) in names.into_iter().zip(1..) {
        if name.trim().is_empty() {
            name = format!("{position}");
        }
        // A heading that stands twice is still known twice, so that neither column is taken on trust.
        while !columns.insert(name.clone()) {
            name.push(' ');
        }
    }
    let format = Format::Delimited { delimiter, skip };
    let (table, mut sample) = (Table { file: file.into(), columns, sample: Vec::new(), format }, Vec::new());
    table.read(&mut |row| {
        sample.push(row.clone());
        Ok(if sample.len() < SAMPLE { Continue(()) } else { Break(()) })
    })?;
    Ok(Table { sample, ..table })
}

pub(super) fn read(table: &Table, delimiter: u8, skip: usize, each: EachRow<'_>) -> Result<()> {
    let (mut rows, mut row, mut headings) = (reader(open(&table.file)?, delimiter), ByteRecord::new(), None);
    for _ in 0..skip {
        rows.read_byte_record(&mut row)?;
        headings = Some(row.clone());
    }
    while rows.read_byte_record(&mut row)? {
        ensure!(
            row.iter().skip(table.columns.len()).all(|cell| cell.trim_ascii().is_empty()),
            "line {} has {} cells, and the table has {} columns: a cell with {:?} in it needs quotes",
            row.position().map_or(0, csv::Position::line),
            row.len(),
            table.columns.len(),
            char::from(delimiter)
        );
        // Exports that are put end to end repeat their headings.
        if headings.as_ref() != Some(&row) && each(&row)?.is_break() {
            break;
        }
    }
    Ok(())
}
