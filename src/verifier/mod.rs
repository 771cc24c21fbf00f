//! The user's verifier as it stands: how to start it, put an op to it, and read what comes back.

mod args;
mod command;
mod link;
mod reading;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fairvec_harness::{Launch, StartError, hosts};
use toml::Value;

use args::Args;
use command::CommandLine;
pub use command::placeholder_name;
pub use link::{Link, Subject};
pub use reading::{Reading, json_paths};

use crate::output::shell_line;
use crate::reference::Rule;
use crate::scheme::{Library, Op};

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
    #[arg(long, value_name = "N", help_heading = SHAPE)]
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
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    /// Its language.
    pub language: Language,
    /// Its file or classpath.
    pub place: &'a str,
    /// Its name, which is empty if the user gave none.
    pub name: &'a str,
}

/// How a vector is put to a verifier.
#[derive(Clone, Debug)]
enum Put {
    Protocol,
    Function(String, Args),
    Command(CommandLine),
}

impl Check {
    /// The function that it names, if it names one.
    pub fn function(&self) -> Option<Function<'_>> {
        let named = [(Language::Js, &self.js), (Language::Python, &self.py), (Language::Jvm, &self.jvm)];
        let (language, text) =
            named.into_iter().find_map(|(language, text)| Some((language, text.as_deref()?)))?;
        let (place, name) =
            text.rsplit_once('#').filter(|_| !self.dir.join(text).exists()).unwrap_or((text, ""));
        Some(Function { language, place, name })
    }

    /// The same check of another function in the same place.
    pub fn with_function(&self, name: &str) -> Self {
        let text = self.function().map(|function| format!("{}#{name}", function.place));
        let [js, py, jvm] = [&self.js, &self.py, &self.jvm].map(|old| old.as_ref().and(text.clone()));
        Self { js, py, jvm, ..self.clone() }
    }

    /// Whether it names a verifier at all.
    pub fn is_given(&self) -> bool {
        self.function().is_some() || !self.command.is_empty()
    }

    /// Whether it is a command that takes one vector's inputs and ends.
    pub fn is_command_line(&self, library: &Library) -> bool {
        let is_input =
            |name: &str| library.ops().iter().any(|op| op.rule.params.iter().any(|p| p.name == name));
        self.stdin.is_some() || self.command.iter().filter_map(|word| placeholder_name(word)).any(is_input)
    }

    /// Whether it speaks the protocol itself, and so says which ops it offers.
    pub fn speaks_protocol(&self, library: &Library) -> bool {
        self.function().is_none() && !self.is_command_line(library)
    }

    /// Checks that its options go together.
    pub fn validate(&self, library: &Library) -> Result<()> {
        let given = [self.js.is_some(), self.py.is_some(), self.jvm.is_some(), !self.command.is_empty()];
        ensure!(
            given.iter().filter(|&&given| given).count() == 1,
            "give one verifier: js, py, jvm or a command"
        );
        let (is_function, is_protocol) = (self.function().is_some(), self.speaks_protocol(library));
        let read = self.field.is_some() || self.unit.is_some() || self.base.is_some();
        for (is_misplaced, message) in [
            (self.python.is_some() && self.py.is_none(), "`python` goes with `py`"),
            (
                self.args.is_some() && !is_function,
                "`args` goes with a function; a command has placeholders such as {nonce}",
            ),
            (
                is_function && (self.stdin.is_some() || self.pattern.is_some()),
                "`stdin` and `pattern` go with a command",
            ),
            (
                is_protocol && (read || self.pattern.is_some()),
                "the line protocol has one shape; is a placeholder such as {nonce} missing?",
            ),
        ] {
            ensure!(!is_misplaced, message);
        }
        Ok(())
    }

    /// The inputs that it fixes.
    pub fn pins(&self) -> Result<Vec<(String, String)>> {
        let pin = |text: &String| {
            text.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.to_owned()))
        };
        self.set
            .iter()
            .map(|text| pin(text).with_context(|| format!("`set` is NAME=VALUE, not {text:?}")))
            .collect()
    }

    /// One op as this verifier takes it.
    pub fn subject(&self, op: &Op, library: &Library) -> Result<Subject> {
        let (pins, is_protocol) = (self.pins()?, self.speaks_protocol(library));
        let lacks = |name: &String| op.rule.params.iter().all(|param| param.name != *name);
        if let (false, Some((name, _))) = (is_protocol, pins.iter().find(|(name, _)| lacks(name))) {
            bail!("{} has no input {name:?} to set", op.name);
        }
        let op = op.pinned(&pins)?;
        let put = match self.function() {
            Some(function) => {
                Put::Function(function.name.to_owned(), Args::parse(self.args.as_deref(), &op.rule)?)
            }
            None if is_protocol => Put::Protocol,
            None => Put::Command(CommandLine::parse(&self.command, self.stdin.as_deref(), &op.rule)?),
        };
        Ok(Subject { reading: Reading::new(self, &op.rule, &put)?, op, put })
    }

    /// Whether one process can serve both this check and another.
    pub fn shares_host(&self, other: &Self) -> bool {
        let key = |check: &Self| {
            check
                .function()
                .map(|f| (f.language, f.place.to_owned(), check.python.clone(), check.dir.clone()))
        };
        key(self).is_some() && key(self) == key(other)
    }

    /// How to start it. A host is to serve the functions `names`.
    pub fn launch(&self, names: &[String]) -> Result<Launch, StartError> {
        let dir = if self.dir.as_os_str().is_empty() { Path::new(".") } else { &self.dir };
        match self.function() {
            Some(Function { language: Language::Js, place, .. }) => hosts::js::launch(place, names, dir),
            Some(Function { language: Language::Jvm, place, .. }) => hosts::jvm::launch(place, names, dir),
            Some(Function { language: Language::Python, place, .. }) => {
                hosts::python::launch(place, names, dir, self.python.as_deref().map(Path::new))
            }
            None => {
                let mut words = self.command.iter().map(Into::into);
                let program = words.next().unwrap_or_default();
                Ok(Launch { program, args: words.collect(), dir: Some(dir.to_owned()), ..Launch::default() })
            }
        }
    }

    /// A short name for it in reports.
    pub fn label(&self) -> String {
        match self.function() {
            Some(Function { language: Language::Jvm, name, .. }) if !name.is_empty() => name.to_owned(),
            Some(Function { place, name: "", .. }) => place.to_owned(),
            Some(Function { place, name, .. }) => format!("{place}#{name}"),
            None => shell_line(&self.command),
        }
    }

    /// The options that are set, other than the ops, under their names on the command line and in the config.
    pub fn options(&self) -> Vec<(&'static str, Value)> {
        let texts = [
            ("js", &self.js),
            ("py", &self.py),
            ("jvm", &self.jvm),
            ("python", &self.python),
            ("args", &self.args),
        ];
        let texts = texts.into_iter().chain([
            ("stdin", &self.stdin),
            ("pattern", &self.pattern),
            ("field", &self.field),
        ]);
        let list = |items: &Vec<String>| (!items.is_empty()).then(|| items.clone().into());
        let options = texts.map(|(key, text)| (key, text.clone().map(Value::from))).chain([
            ("unit", self.unit.map(Value::from)),
            ("base", self.base.map(Value::from)),
            ("sorted", self.sorted.then_some(true.into())),
            ("set", list(&self.set)),
            ("command", list(&self.command)),
        ]);
        options.filter_map(|(key, value)| Some((key, value?))).collect()
    }
}

/// Options as the words of a command line.
pub fn option_words(options: &[(&str, Value)]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let words = |(key, value): &(&str, Value)| match (*key, value) {
        ("command", Value::Array(words)) => {
            ["--".to_owned()].into_iter().chain(words.iter().map(text)).collect()
        }
        (_, Value::Array(items)) => items.iter().flat_map(|item| [format!("--{key}"), text(item)]).collect(),
        (_, Value::Boolean(_)) => vec![format!("--{key}")],
        _ => vec![format!("--{key}"), text(value)],
    };
    options.iter().flat_map(words).collect()
}

/// Refuses a shape that leaves out an input, since every answer would then be blamed on the verifier.
fn require_all_inputs(rule: &Rule, is_used: impl Fn(usize) -> bool) -> Result<()> {
    match rule
        .params
        .iter()
        .enumerate()
        .find(|(position, param)| param.pinned.is_none() && !is_used(*position))
    {
        Some((_, param)) => bail!(
            "the input `{0}` is not passed to the verifier; pass it, or if it is fixed in the code, give its value with --set {0}=VALUE",
            param.name
        ),
        None => Ok(()),
    }
}
