//! `fairvec.toml`: the checks of a whole project, and its gate.

mod options;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use self::options::{ProjectOptions, Schemes, Vectors, Waiting, seconds};
use crate::document::keys::{Takes, key};
use crate::document::{Checked, MAX_DOCUMENT_LEN, Mistake, Node, read_text};
use crate::history;
use crate::options::{entries, keys, read};
use crate::scheme::{Library, Pattern};
use crate::text::visible;
use crate::verifier::{Check, CheckOptions};

/// The name of the file that a bare `fairvec run` reads.
pub const CONFIG_NAME: &str = "fairvec.toml";
const FORMAT: i64 = 1;

/// The contents of a config. Its paths are made relative to the working directory.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub options: ProjectOptions,
    pub checks: Vec<Check>,
    pub history: history::Options,
}

impl Config {
    /// Every key of a config.
    pub fn keys() -> Takes {
        let checks = Takes::Table(keys::<CheckOptions>(), r#"op = "stake/dice", js = "fair.js#roll""#).list();
        let format = key("format", Takes::Integer(FORMAT..=FORMAT), "The version of the format.");
        let checks = key("check", checks, "The verifiers, each under [[check]].");
        let history = Takes::Table(keys::<history::Options>(), r#"column.result = "final_slot""#);
        let history = key("history", history, "How `replay` and `infer` read this project's bet histories.");
        Takes::Table([vec![format], keys::<ProjectOptions>(), vec![checks, history]].concat(), "")
    }

    /// Reads a config, and adds its schemes to the library.
    pub fn read(path: &Path, library: &mut Library) -> Result<Self> {
        let (source, dir) = (read_text(path, MAX_DOCUMENT_LEN)?, path.parent().unwrap_or(Path::new("")));
        let shown = |mistake: Mistake| mistake.render(&path.display().to_string(), &source);
        let root = Node::parse(&source, FORMAT).and_then(checked).map_err(shown)?;
        let options: ProjectOptions = read(&root, dir).map_err(shown)?;
        options.vectors.own.schemes.iter().try_for_each(|scheme| library.load(scheme))?;
        let check = |node: &Node| {
            usable(&read(node, dir)?, library, dir).or_else(|error| node.fail(format!("{error:#}")))
        };
        let checks = root.optional("check", |checks| checks.list(check)).map_err(shown)?;
        let history = root.optional("history", |history| read(history, dir)).map_err(shown)?;
        Ok(Self { options, checks: checks.unwrap_or_default(), history: history.unwrap_or_default() })
    }

    /// The config that the user names, or else the working directory's if it has one, and its path.
    pub fn read_if_any(named: Option<&Path>, library: &mut Library) -> Result<(Self, PathBuf)> {
        let path = named.unwrap_or(Path::new(CONFIG_NAME));
        let config =
            if named.is_some() || path.exists() { Self::read(path, library)? } else { Self::default() };
        Ok((config, path.to_owned()))
    }

    /// The start of a config with these schemes.
    pub fn head(schemes: &Schemes) -> String {
        format!("format = {FORMAT}\n{}", String::from_iter(entries(schemes).into_iter().map(line)))
    }

    /// The text of some checks. One that has no op comes with the reason.
    pub fn checks_text(checks: &[(Check, Option<String>)]) -> String {
        let mut text = String::new();
        for (check, reason) in checks {
            if let Some(reason) = reason {
                let next_step =
                    "Name its op, or delete this check if it is no verifier. Until then the run is untested.";
                text += &format!("\n# {}.\n# {next_step}", visible(reason));
            }
            text += "\n[[check]]\n";
            text.extend(entries(&CheckOptions::from(check)).into_iter().map(line));
        }
        text
    }
}

fn line((key, value): (String, toml::Value)) -> String {
    match value.as_array().map(Vec::as_slice) {
        Some([only]) if key == "op" => format!("{key} = {only}\n"),
        _ => format!("{key} = {value}\n"),
    }
}

fn checked(root: Node) -> Checked<Node> {
    if let Some(check) = root.get("check").filter(|check| check.entries().is_ok()) {
        return check.fail_key("each check has a heading in double brackets: [[check]]");
    }
    Config::keys().check(&root, false).map(|()| root)
}

/// Refuses what `run` would refuse, so that the message can point at a line.
fn usable(options: &CheckOptions, library: &Library, dir: &Path) -> Result<Check> {
    let check =
        options.resolve(library, dir)?.context("give one verifier: js, py, jvm, page, url or a command")?;
    check.validate(library)?;
    let patterns = Pattern::all(&check.ops)?;
    let mut ops = library.ops().iter().filter(|op| patterns.iter().any(|pattern| pattern.matches(&op.name)));
    ops.try_for_each(|op| check.bind(op).map(drop))?;
    Ok(check)
}
