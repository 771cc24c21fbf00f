//! What the user says of a verifier.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fairvec_harness::{Launch, StartError, hosts};
use indexmap::IndexSet;

use super::placeholder_name;
use crate::document::suggest;
use crate::scheme::{Library, Op, Pattern};
use crate::secrets;

/// One verifier and the ops to check it on: the options of `run`, or a `[[check]]` of `fairvec.toml`.
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
pub struct Check {
    /// The ops to check, by name or pattern [default: all that the verifier offers]
    #[arg(long = "op", value_name = "GLOB")]
    pub ops: Vec<String>,
    /// A JavaScript or TypeScript function
    #[arg(long, value_name = "FILE#NAME", help_heading = VERIFIER)]
    pub js: Option<String>,
    /// A Python function
    #[arg(long, value_name = "FILE#NAME", help_heading = VERIFIER)]
    pub py: Option<String>,
    /// A Kotlin or Java method
    #[arg(long, value_name = "CLASSPATH#pkg.Class.method", help_heading = VERIFIER)]
    pub jvm: Option<String>,
    /// The interpreter or virtual environment for --py [default: the active or nearest one]
    #[arg(long, value_name = "PATH", help_heading = VERIFIER)]
    pub python: Option<String>,
    /// A function's arguments, such as 'client_seed, bytes(server_seed), nonce' or '{seed: server_seed}'
    #[arg(long, value_name = "LIST", help_heading = SHAPE)]
    pub args: Option<String>,
    /// What a command reads, such as '{server_seed}\n{client_seed}\n{nonce}\n'
    #[arg(long, value_name = "TEMPLATE", allow_hyphen_values = true, help_heading = SHAPE)]
    pub stdin: Option<String>,
    /// An input that the verifier has fixed in its code, such as salt=0000…
    #[arg(long, value_name = "NAME=VALUE", help_heading = SHAPE)]
    pub set: Vec<String>,
    /// Picks the answer out of a command's output: the first group of its last match
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = SHAPE)]
    pub pattern: Option<String>,
    /// Picks the answer out of an object or JSON output, such as outcome.roll, rolls.0 or cards.*.index
    #[arg(long, value_name = "PATH", help_heading = SHAPE)]
    pub field: Option<String>,
    /// What 1 of the op's result is in the verifier's: 0.01 if it gives 71.11 or "71.11x" for 7111
    #[arg(long, value_name = "POWER-OF-TEN", help_heading = SHAPE)]
    pub unit: Option<f64>,
    /// The number that the verifier's items start from, such as 0 for keno
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = SHAPE)]
    pub base: Option<i32>,
    /// Compares lists in any order, for a verifier that sorts them otherwise than the op
    #[arg(long, help_heading = SHAPE)]
    pub sorted: bool,
    /// A command that speaks the line protocol, or that takes inputs at placeholders such as {server_seed}
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<String>,
    /// The folder that its paths are relative to.
    #[arg(skip)]
    pub dir: PathBuf,
}

const VERIFIER: &str = "The verifier";
const SHAPE: &str = "Its shape";

/// A language that has a host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Language {
    Js,
    Python,
    Jvm,
}

/// A function in the user's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function<'a> {
    /// Its language.
    pub language: Language,
    /// Its file or classpath.
    pub place: &'a str,
    /// Its name, which is empty if the user gave none.
    pub name: &'a str,
}

impl Check {
    /// The function that it names, if it names one.
    pub fn function(&self) -> Option<Function<'_>> {
        let named = [(Language::Js, &self.js), (Language::Python, &self.py), (Language::Jvm, &self.jvm)];
        let (language, text) = named.into_iter().find_map(|(key, text)| Some((key, text.as_deref()?)))?;
        let (place, name) = split_name(text);
        Some(Function { language, place, name })
    }

    /// The same check of another function in the same place.
    pub fn with_function(&self, name: &str) -> Self {
        let mut check = self.clone();
        for text in [&mut check.js, &mut check.py, &mut check.jvm].into_iter().flatten() {
            *text = format!("{}#{name}", split_name(text).0);
        }
        check
    }

    /// Whether it names a verifier at all.
    pub fn is_given(&self) -> bool {
        self.function().is_some() || !self.command.is_empty()
    }

    /// Whether it is a command that takes one vector's inputs and ends.
    pub fn is_command_line(&self, library: &Library) -> bool {
        let patterns = Pattern::all(&self.ops).unwrap_or_default();
        let chosen = || library.ops().iter().filter(|op| Pattern::chooses(&patterns, &op.name));
        let params = || chosen().flat_map(|op| op.rule.params.iter());
        let mut placeholders = self.command.iter().filter_map(|word| placeholder_name(word));
        self.stdin.is_some() || placeholders.any(|name| params().any(|param| param.name == name))
    }

    /// Whether it speaks the protocol itself, and so says which ops it offers.
    pub fn speaks_protocol(&self, library: &Library) -> bool {
        self.function().is_none() && !self.is_command_line(library)
    }

    /// Checks that its options go together.
    pub fn validate(&self, library: &Library) -> Result<()> {
        self.validate_verifier()?;
        let is_picked = self.pattern.is_some() || self.field.is_some();
        let is_converted = self.unit.is_some() || self.base.is_some();
        ensure!(
            !(self.speaks_protocol(library) && (is_picked || is_converted)),
            "`unit`, `base`, `field` and `pattern` need a command with placeholders, such as {{nonce}}"
        );
        let patterns = Pattern::all(&self.ops)?;
        self.require_pins_used(library.ops().iter().filter(|op| Pattern::chooses(&patterns, &op.name)))
    }

    /// Checks that it names one verifier, and has no option that is for another kind.
    pub fn validate_verifier(&self) -> Result<()> {
        let functions = [&self.js, &self.py, &self.jvm].into_iter().flatten().count();
        let is_command = !self.command.is_empty();
        ensure!(functions + usize::from(is_command) == 1, "give one verifier: js, py, jvm or a command");
        ensure!(self.python.is_none() || self.py.is_some(), "`python` goes with `py`");
        if is_command {
            ensure!(self.args.is_none(), "`args` goes with a function; a command has placeholders");
        } else {
            ensure!(self.stdin.is_none(), "`stdin` goes with a command");
            ensure!(self.pattern.is_none(), "`pattern` goes with a command");
        }
        Ok(())
    }

    /// The inputs that it fixes, each a name and a value.
    pub fn pins(&self) -> Result<Vec<(String, String)>> {
        let pin = |text: &String| {
            let wrong = || format!("`set` is NAME=VALUE, not {text:?}");
            let (name, value) = text.split_once('=').with_context(wrong)?;
            Ok((name.trim().to_owned(), value.to_owned()))
        };
        let pins = self.set.iter().map(pin).collect::<Result<Vec<_>>>()?;
        for (name, value) in &pins {
            ensure!(
                pins.iter().all(|other| other.0 != *name || other.1 == *value),
                "`set` fixes {name:?} twice"
            );
        }
        Ok(pins)
    }

    /// Refuses a fixed input that none of these ops has.
    pub fn require_pins_used<'a>(&self, ops: impl IntoIterator<Item = &'a Op>) -> Result<()> {
        let params = ops.into_iter().flat_map(|op| op.rule.params.iter());
        let names: IndexSet<&String> = params.map(|param| &param.name).collect();
        match self.pins()?.iter().find(|(name, _)| !names.is_empty() && !names.contains(name)) {
            Some((name, _)) => bail!("there is no input {name:?} to set; {}", suggest(name, names)),
            None => Ok(()),
        }
    }

    /// Whether one process can serve both this check and another.
    pub fn shares_host(&self, other: &Self) -> bool {
        let (Some(own), Some(theirs)) = (self.function(), other.function()) else { return false };
        (own.language, own.place) == (theirs.language, theirs.place)
            && (&self.python, &self.dir) == (&other.python, &other.dir)
    }

    /// How to start it. A host is to serve the functions `names`.
    pub fn launch(&self, names: &[String]) -> Result<Launch, StartError> {
        let dir = if self.dir.as_os_str().is_empty() { Path::new(".") } else { &self.dir };
        let Some(Function { language, place, .. }) = self.function() else {
            let mut words = self.command.iter().map(Into::into);
            let program = words.next().unwrap_or_default();
            return Ok(Launch { program, args: words.collect(), dir: Some(dir.into()), ..Launch::default() });
        };
        match language {
            Language::Js => hosts::js::launch(place, names, dir),
            Language::Jvm => hosts::jvm::launch(place, names, dir),
            Language::Python => hosts::python::launch(place, names, dir, self.python.as_ref().map(Path::new)),
        }
    }

    /// Has the secrets in its options kept out of all that is shown from now on.
    pub fn guard_secrets(&self) {
        secrets::learn(&self.command, self.args.iter().chain(&self.stdin));
    }

    /// A short name for it in reports.
    pub fn label(&self) -> String {
        match self.function() {
            Some(Function { place, name: "", .. }) => place.to_owned(),
            Some(Function { language: Language::Jvm, name, .. }) => name.to_owned(),
            Some(Function { place, name, .. }) => format!("{place}#{name}"),
            None => secrets::label(&self.command),
        }
    }
}

/// Splits `PLACE#NAME`. A `#` in the name of a folder starts no name.
pub fn split_name(text: &str) -> (&str, &str) {
    text.rsplit_once('#').filter(|(_, name)| !name.contains(['/', '\\'])).unwrap_or((text, ""))
}
