//! `fairvec.toml`: the checks of a whole project, and its gate.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::document::{Checked, MAX_DOCUMENT_LEN, Mistake, Node, Value, read_text};
use crate::gate::Gate;
use crate::reference::MAX_SAFE_INTEGER;
use crate::scheme::{Library, Pattern};
use crate::verifier::Check;

/// The name of the file that a bare `fairvec run` reads.
pub const CONFIG_NAME: &str = "fairvec.toml";
const FORMAT: i64 = 1;

const KEYS: [&str; 12] = [
    "format", "schemes", "finds", "random", "seed", "timeout", "jobs", "strict", "require", "tolerate",
    "baseline", "check",
];
const CHECK_KEYS: [&str; 14] = [
    "op", "js", "py", "jvm", "python", "command", "args", "stdin", "set", "pattern", "field", "unit", "base",
    "sorted",
];

/// The contents of a config. Its paths are made relative to the working directory.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "each is the option of `run` of the same name")]
pub struct Config {
    pub schemes: Vec<PathBuf>,
    pub finds: Vec<PathBuf>,
    pub random: Option<u64>,
    pub seed: Option<String>,
    pub timeout: Option<f64>,
    pub jobs: Option<u16>,
    pub gate: Gate,
    pub checks: Vec<Check>,
}

/// One text, or a list of them.
fn texts(table: &Node, key: &str) -> Checked<Vec<String>> {
    match table.get(key) {
        None => Ok(Vec::new()),
        Some(Node { value: Value::Text(text), .. }) => Ok(vec![text.clone()]),
        Some(list) => list.list(|item| item.text().map(str::to_owned)),
    }
}

fn text(table: &Node, key: &str) -> Checked<Option<String>> {
    table.optional(key, |node| node.text().map(str::to_owned))
}

/// A value of any type, as it would be typed on the command line.
fn as_typed(node: &Node) -> Checked<String> {
    match &node.value {
        Value::Text(text) => Ok(text.clone()),
        _ => Ok(node.answer()?.to_string()),
    }
}

impl Config {
    /// Reads a config, and adds its schemes to the library.
    pub fn read(path: &Path, library: &mut Library) -> Result<Self> {
        let (source, dir) = (read_text(path, MAX_DOCUMENT_LEN)?, path.parent().unwrap_or(Path::new("")));
        let shown = |mistake: Mistake| mistake.render(&path.display().to_string(), &source);
        let root = Node::parse(&source, FORMAT).map_err(shown)?;
        let mut config = Self::settings(&root, dir).map_err(shown)?;
        config.schemes.iter().try_for_each(|scheme| library.load(scheme))?;
        let checks = match root.get("check") {
            Some(checks @ Node { value: Value::List(_), .. }) => {
                checks.list(|node| check(node, dir, library))
            }
            Some(other) => other.fail_key("each check has a heading in double brackets: [[check]]"),
            None => Ok(Vec::new()),
        };
        config.checks = checks.map_err(shown)?;
        Ok(config)
    }

    fn settings(root: &Node, dir: &Path) -> Checked<Self> {
        root.only(&KEYS)?;
        let paths = |key| Ok(texts(root, key)?.iter().map(|path| dir.join(path)).collect());
        let tolerate = root
            .optional("tolerate", |node| as_typed(node)?.parse().or_else(|right: &str| node.fail(right)))?;
        let timeout = root.optional("timeout", |node| {
            seconds(&node.number()?.to_string()).or_else(|right| node.fail(right))
        })?;
        let baseline = text(root, "baseline")?.map(|path| dir.join(path));
        Ok(Self {
            schemes: paths("schemes")?,
            finds: paths("finds")?,
            random: root.optional("random", |node| node.integer(0..=MAX_SAFE_INTEGER))?,
            seed: text(root, "seed")?,
            timeout,
            jobs: root.optional("jobs", |node| node.integer(1..=256))?,
            gate: Gate { strict: root.flag("strict")?, require: texts(root, "require")?, tolerate, baseline },
            checks: Vec::new(),
        })
    }

    /// The text of a config with these schemes and checks. A check that has no op comes with the reason.
    pub fn text(schemes: &[PathBuf], checks: &[(Check, Option<String>)]) -> String {
        let mut text = format!("format = {FORMAT}\n");
        if !schemes.is_empty() {
            let paths: Vec<String> = schemes.iter().map(|path| path.display().to_string()).collect();
            text += &format!("schemes = {}\n", toml::Value::from(paths));
        }
        for (check, reason) in checks {
            if let Some(reason) = reason {
                let next_step =
                    "Name its op, or delete this check if it is no verifier. Until then the run is untested.";
                text += &format!("\n# {}.\n# {next_step}", crate::output::visible(reason));
            }
            text += "\n[[check]]\n";
            match &check.ops[..] {
                [] => {}
                [only] => text += &format!("op = {}\n", toml::Value::from(only.as_str())),
                ops => text += &format!("op = {}\n", toml::Value::from(ops.to_vec())),
            }
            text.extend(check.options().iter().map(|(key, value)| format!("{key} = {value}\n")));
        }
        text
    }
}

/// Reads a timeout.
pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds| (0.001..=1e6).contains(seconds))
        .ok_or("expected seconds, from 0.001 to 1000000")
}

fn command(check: &Node) -> Checked<Vec<String>> {
    match check.get("command") {
        Some(line @ Node { value: Value::Text(_), .. }) => {
            line.fail(r#"no shell is involved, so a command is a list of words: ["node", "verifier.mjs"]"#)
        }
        _ => texts(check, "command"),
    }
}

/// A table of fixed inputs, or `NAME=VALUE` as on the command line.
fn pins(check: &Node) -> Checked<Vec<String>> {
    let Some(Ok(table)) = check.get("set").map(Node::entries) else { return texts(check, "set") };
    table.iter().map(|(name, value)| Ok(format!("{name}={}", as_typed(value)?))).collect()
}

/// Refuses what `run` would refuse, so that the message can point at a line.
fn require_usable(check: &Check, library: &Library) -> Result<()> {
    check.validate(library)?;
    let patterns = Pattern::all(&check.ops)?;
    let mut ops = library.ops().iter().filter(|op| patterns.iter().any(|pattern| pattern.matches(&op.name)));
    ops.try_for_each(|op| check.subject(op, library).map(drop))
}

fn check(node: &Node, dir: &Path, library: &Library) -> Checked<Check> {
    node.only(&CHECK_KEYS)?;
    let check = Check {
        ops: texts(node, "op")?,
        js: text(node, "js")?,
        py: text(node, "py")?,
        jvm: text(node, "jvm")?,
        python: text(node, "python")?,
        args: text(node, "args")?,
        stdin: text(node, "stdin")?,
        set: pins(node)?,
        pattern: text(node, "pattern")?,
        field: text(node, "field")?,
        unit: node.optional("unit", Node::number)?,
        base: node.optional("base", |base| base.integer(-1000..=1000))?,
        sorted: node.flag("sorted")?,
        command: command(node)?,
        dir: dir.to_owned(),
    };
    require_usable(&check, library).or_else(|error| node.fail(format!("{error:#}")))?;
    Ok(check)
}
