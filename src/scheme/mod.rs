//! Scheme files: a casino's rule as data. The built-in ones are files of the same kind as a user's.

mod checks;
mod file;
mod inherit;
mod inputs;
pub mod keys;
mod open;
mod pins;
mod rounds;
mod scope;
mod signature;
mod smoke;
mod stages;
mod steps;
mod streams;
mod tables;
mod template;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail};
use globset::{Glob, GlobMatcher};

pub use open::Settled;
pub use pins::Pins;
pub use signature::{USUAL_INPUTS, parse_inputs};

use crate::document::{MAX_DOCUMENT_LEN, Node, read_text, suggest};
use crate::rule::Rule;
use crate::value::Value;

/// The format version of scheme files.
pub const SCHEME_FORMAT: i64 = 1;

const BUILT_IN: [&str; 14] = [
    include_str!("../../spec/schemes/dice-sha512.toml"),
    include_str!("../../spec/schemes/yeet.toml"),
    include_str!("../../spec/schemes/betkyo.toml"),
    include_str!("../../spec/schemes/stake.toml"),
    include_str!("../../spec/schemes/bustabit-v1.toml"),
    include_str!("../../spec/schemes/bustabit-v2.toml"),
    include_str!("../../spec/schemes/duel.toml"),
    include_str!("../../spec/schemes/housebets.toml"),
    include_str!("../../spec/schemes/liqd.toml"),
    include_str!("../../spec/schemes/bcgame.toml"),
    include_str!("../../spec/schemes/500casino.toml"),
    include_str!("../../spec/schemes/fortunejack.toml"),
    include_str!("../../spec/schemes/skinclub.toml"),
    include_str!("../../spec/schemes/shuffle.toml"),
];

/// Where an op is defined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    BuiltIn,
    /// In a user's scheme file, which has this text.
    File(Arc<str>),
}

/// One function that a verifier can offer.
#[derive(Clone, Debug)]
pub struct Op {
    /// `scheme/op`.
    pub name: String,
    pub rule: Rule,
    /// Whether the order of its list is no part of the result (clause 5.5).
    pub is_order_free: bool,
    /// What a user of it should know.
    pub note: Option<String>,
    pub origin: Origin,
    /// How many real rounds its file lists. The rule reproduces them all.
    pub rounds: usize,
    /// The op's table with all that it inherits, for other ops to start from.
    table: Arc<Node>,
    /// The lookup tables that it can name, which other ops inherit too.
    tables: tables::Tables,
}

/// The ops that fairvec knows.
#[derive(Clone, Debug)]
pub struct Library {
    ops: Vec<Op>,
    /// Says why an op does not give a round's `expected`, if it can. That takes faults, which come after schemes.
    pub why_round_misses: fn(&Op, &Self, &[Value], &Value) -> Option<String>,
}

impl Library {
    /// The built-in ops.
    pub fn built_in() -> &'static Self {
        static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
            let mut library = Library { ops: Vec::new(), why_round_misses: |_, _, _, _| None };
            for text in BUILT_IN {
                let ops =
                    file::read(text, &Origin::BuiltIn, &library).expect("the built-in schemes are valid");
                library.ops.extend(ops);
            }
            library
        });
        &LIBRARY
    }

    /// Adds the ops of a user's scheme file.
    pub fn load(&mut self, path: &Path) -> Result<()> {
        self.add(&path.display().to_string(), &tables::inlined(read_text(path, MAX_DOCUMENT_LEN)?, path)?)
    }

    /// Adds the ops of a scheme, unless this very text is already in. `name` is for messages.
    pub fn add(&mut self, name: &str, text: &str) -> Result<()> {
        let text = text.replace("\r\n", "\n");
        let origin = Origin::File(text.as_str().into());
        if self.ops.iter().all(|op| op.origin != origin) {
            let ops = file::read(&text, &origin, self).map_err(|mistake| mistake.render(name, &text))?;
            self.ops.extend(ops);
        }
        Ok(())
    }

    /// Every op, the built-in ones first.
    pub fn ops(&self) -> &[Op] {
        &self.ops
    }

    /// The op of this name, if there is one.
    pub fn get(&self, name: &str) -> Option<&Op> {
        self.ops.iter().find(|op| op.name == name)
    }

    /// The op of this name, or an error that suggests another.
    pub fn need(&self, name: &str) -> Result<&Op> {
        self.get(name).with_context(|| self.unknown(name))
    }

    /// Says that no op has this name.
    pub fn unknown(&self, name: &str) -> String {
        let scheme = name.split('/').next().unwrap_or_default();
        let is_known = self.ops.iter().any(|op| op.scheme_name() == scheme) || scheme.contains('*');
        let own = if is_known { "" } else { " (a rule of your own needs --scheme FILE)" };
        format!("no op matches {name:?}{own}; {}", suggest(name, self.ops.iter().map(|op| &op.name)))
    }

    /// The ops that any of the patterns match, or all with no pattern. Each must match some.
    pub fn select(&self, patterns: &[String]) -> Result<Vec<&Op>> {
        let patterns = Pattern::all(patterns)?;
        match patterns.iter().find(|pattern| !self.ops.iter().any(|op| pattern.matches(&op.name))) {
            Some(idle) => bail!(self.unknown(&idle.text)),
            None => Ok(self.ops.iter().filter(|op| Pattern::chooses(&patterns, &op.name)).collect()),
        }
    }
}

/// A name or a glob, such as `stake/*`, that chooses ops. A scheme's name chooses its ops.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// As the user wrote it.
    pub text: String,
    glob: GlobMatcher,
}

impl Pattern {
    /// Reads some patterns.
    pub fn all(texts: &[String]) -> Result<Vec<Self>> {
        let read = |text: &String| {
            Ok(Self {
                text: text.clone(),
                glob: Glob::new(text).context("bad pattern of ops")?.compile_matcher(),
            })
        };
        texts.iter().map(read).collect()
    }

    /// Whether it chooses the op of this name.
    pub fn matches(&self, op: &str) -> bool {
        self.glob.is_match(op) || op.split('/').next() == Some(&self.text)
    }

    /// Whether any of the patterns chooses an op. No pattern at all chooses every op.
    pub fn chooses(patterns: &[Self], op: &str) -> bool {
        patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(op))
    }
}

impl Op {
    pub fn is_built_in(&self) -> bool {
        self.origin == Origin::BuiltIn
    }

    /// The casino's own words for labels, each with the label.
    pub fn aliases(&self) -> impl Iterator<Item = (&str, &str)> {
        let aliases = self.table.get("aliases").and_then(|aliases| aliases.entries().ok());
        aliases.into_iter().flatten().filter_map(|(theirs, ours)| Some((theirs.as_str(), ours.text().ok()?)))
    }

    /// The function that it was read off, if any, and the SHA-256 of that function's source file.
    pub fn inferred_from(&self) -> Option<(&str, Option<&str>)> {
        let text = |key| self.table.get("inferred_from")?.get(key)?.text().ok();
        Some((text("function")?, text("sha256")))
    }

    /// The game, without the scheme or a variant: `limbo` for `stake/limbo-1e8`.
    pub fn game(&self) -> &str {
        self.name.split('/').nth(1).and_then(|name| name.split('-').next()).unwrap_or_default()
    }

    /// The part of its name before the slash.
    pub fn scheme_name(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }
}
