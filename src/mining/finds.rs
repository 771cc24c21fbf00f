//! Files of finds: a JSON object a line, so that each is kept as it comes and files can be joined.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::document::read_text;
use crate::rule::Rule;
use crate::scheme::{Library, Op};
use crate::value::Value;
use crate::vector::json::write_ascii;
use crate::vector::{Edge, Reach, family};

const FORMAT: u32 = 1;
/// The most bytes in a file of finds.
const MAX_FILE_LEN: u64 = 64 << 20;

/// Real seeds that reach an edge.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Find {
    /// The op.
    pub op: String,
    /// The edge's family.
    pub flag: String,
    /// The edge's name.
    pub note: String,
    /// The edge's reach.
    pub reach: Reach,
    /// The round.
    pub input: IndexMap<String, Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Format(u32),
    Find(Find),
    /// A pass with its shard, and how many of its candidates have been tried.
    Searched(String, u64),
}

/// The contents of some files of finds.
#[derive(Clone, Debug, Default)]
pub struct Finds {
    /// The finds.
    pub finds: Vec<Find>,
    searched: HashMap<String, u64>,
}

impl Find {
    /// The record of a round that reaches an edge.
    pub fn new(op: &Op, edge: &Edge, input: Vec<Value>) -> Self {
        let input = op.rule.params.iter().map(|param| param.name.clone()).zip(input).collect();
        Self {
            op: op.name.clone(),
            flag: edge.family.name.to_owned(),
            note: edge.name.clone(),
            reach: edge.reach,
            input,
        }
    }

    /// The find's edge and its inputs in positional order, if they are a round of this rule.
    fn round(&self, rule: &Rule) -> Result<(Arc<Edge>, Vec<Value>), String> {
        let family = family::named(&self.flag)?;
        let input = rule.arrange(self.input.iter().map(|(name, input)| (name, input.clone())).collect())?;
        Ok((Edge::new(family, &self.note, self.reach), input))
    }
}

impl Finds {
    /// The table for the built-in ops.
    pub fn built_in() -> &'static Self {
        static TABLE: LazyLock<Finds> = LazyLock::new(|| {
            let mut table = Finds::default();
            table
                .add(include_str!("../../data/finds.jsonl"), Library::built_in())
                .expect("the table of finds is valid");
            table
        });
        &TABLE
    }

    /// Reads files of finds for the ops of a library.
    pub fn read(paths: &[PathBuf], library: &Library) -> Result<Self> {
        let mut finds = Self::default();
        for path in paths {
            finds
                .add(&read_text(path, MAX_FILE_LEN)?, library)
                .map_err(|error| anyhow!("{}, {error:#}", path.display()))?;
        }
        Ok(finds)
    }

    fn add(&mut self, text: &str, library: &Library) -> Result<()> {
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let mut add = || {
                match serde_json::from_str(line).context("this is not a line that `fairvec mine` writes")? {
                    Line::Format(format) => {
                        ensure!(format == FORMAT, "format {format} is unknown; this fairvec reads {FORMAT}")
                    }
                    Line::Searched(pass, count) => _ = self.searched.insert(pass, count),
                    Line::Find(find) => match library.get(&find.op).map(|op| find.round(&op.rule)) {
                        Some(Ok(_)) => self.finds.push(find),
                        Some(Err(cause)) => bail!(cause),
                        None => bail!("the op {:?} is unknown; give its file with --scheme", find.op),
                    },
                }
                Ok(())
            };
            add().with_context(|| format!("line {number}"))?;
        }
        Ok(())
    }

    /// The rounds for an op: its own, and for a user's op, those of a built-in op that reads the same words.
    pub fn of<'a>(&'a self, op: &'a Op) -> impl Iterator<Item = (Arc<Edge>, Vec<Value>)> + 'a {
        let rule = &op.rule;
        let is_twin = |other: &&Op| !op.is_built_in() && reads_same_words(&other.rule, rule);
        let has_same_formulas = move |other: &Op| other.rule.body.formulas() == rule.body.formulas();
        let twin =
            Library::built_in().ops().iter().filter(is_twin).min_by_key(|other| !has_same_formulas(other));
        let carries_over = move |find: &Find, edge: &Edge| {
            find.op == op.name
                || twin.is_some_and(|twin| has_same_formulas(twin) || !edge.family.is_of_formula)
        };
        let finds = self
            .finds
            .iter()
            .filter(move |find| find.op == op.name || twin.is_some_and(|twin| twin.name == find.op));
        finds.filter_map(move |find| {
            find.round(rule).ok().filter(|(edge, input)| carries_over(find, edge) && rule.keeps_pins(input))
        })
    }

    /// How many candidates of a pass have been tried.
    pub fn searched(&self, pass: &str) -> u64 {
        self.searched.get(pass).copied().unwrap_or(0)
    }
}

/// Whether two rules take the same inputs, and read the same words from them.
fn reads_same_words(a: &Rule, b: &Rule) -> bool {
    let has_same_inputs =
        a.params.iter().map(|it| (&it.name, &it.kind)).eq(b.params.iter().map(|it| (&it.name, &it.kind)));
    has_same_inputs
        && a.streams == b.streams
        && a.draws().iter().map(|it| &it.read).eq(b.draws().iter().map(|it| &it.read))
}

/// A file of finds that is being added to.
pub struct Journal(File);

impl Journal {
    /// Opens or starts a file.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::options().create(true).append(true).open(path);
        let mut journal = Self(file.with_context(|| format!("cannot write {}", path.display()))?);
        match journal.0.metadata()?.len() {
            0 => journal.write(&Line::Format(FORMAT))?,
            _ if read_text(path, MAX_FILE_LEN)?.ends_with('\n') => {}
            _ => journal.0.write_all(b"\n")?,
        }
        Ok(journal)
    }

    /// Keeps a find.
    pub fn found(&mut self, find: Find) -> Result<()> {
        self.write(&Line::Find(find))
    }

    /// Notes how far a pass has got.
    pub fn searched(&mut self, pass: &str, count: u64) -> Result<()> {
        self.write(&Line::Searched(pass.to_owned(), count))
    }

    /// One write for each line, so that being killed cannot leave half of one.
    fn write(&mut self, line: &Line) -> Result<()> {
        let mut text = Vec::new();
        write_ascii(&mut text, line);
        text.push(b'\n');
        self.0.write_all(&text).context("cannot write to the file of finds")
    }
}
