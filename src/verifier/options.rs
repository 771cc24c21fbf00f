//! The options of a check. This one declaration gives the flags, the keys of `[[check]]` and their schema.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{Check, Endpoint, Function, Language, Page, Verifier, placeholder_name};
use crate::scheme::{Library, Pattern};

const VERIFIER: &str = "The verifier";

/// One verifier and the ops to check it on, as the user gives them.
#[derive(clap::Args, Serialize, Clone, Debug, Default, PartialEq)]
pub struct CheckOptions {
    /// The ops to check, by name or pattern [default: all that the verifier offers]
    #[arg(long, value_name = "GLOB")]
    pub op: Vec<String>,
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
    #[command(flatten)]
    #[serde(flatten)]
    pub page: Page,
    #[command(flatten)]
    #[serde(flatten)]
    pub endpoint: Endpoint,
    #[command(flatten)]
    #[serde(flatten)]
    pub shape: Shape,
    #[command(flatten)]
    #[serde(flatten)]
    pub pairing: Pairing,
    /// A command that speaks the line protocol, or that takes inputs at placeholders such as {server_seed}
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<String>,
}

const SHAPE: &str = "Its shape";

/// How a verifier takes its inputs, and gives its result.
#[derive(clap::Args, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Shape {
    /// A function's arguments, such as 'client_seed, bytes(server_seed), nonce' or '{seed: server_seed}'
    #[arg(long, value_name = "LIST", help_heading = SHAPE)]
    pub args: Option<String>,
    /// What a command reads, such as '{server_seed}\n{client_seed}\n{nonce}\n'
    #[arg(long, value_name = "TEMPLATE", allow_hyphen_values = true, help_heading = SHAPE)]
    pub stdin: Option<String>,
    /// An input that the verifier has fixed in its code, such as salt=0000…
    #[arg(long, value_name = "NAME=VALUE", help_heading = SHAPE)]
    pub set: Vec<String>,
    /// Picks the answer out of a command's, an endpoint's or a page's text: the first group of its last match
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = SHAPE)]
    pub pattern: Option<String>,
    /// Picks the answer out of an object or JSON output, such as outcome.roll, rolls.0 or cards.*.index
    #[arg(long, value_name = "PATH", help_heading = SHAPE)]
    pub field: Option<String>,
    /// What 1 of the op's result is in the verifier's: 0.01 if it gives 71.11 or "71.11x" for 7111
    #[arg(long, value_name = "POWER-OF-TEN", help_heading = SHAPE)]
    pub unit: Option<f64>,
    /// Where the result is a record, a field that --unit is for [default: all]
    #[arg(long, value_name = "FIELD", help_heading = SHAPE)]
    pub unit_of: Vec<String>,
    /// The verifier's own word for a label, a part of one, a boolean or a record's key, such as H=heads
    #[arg(long, value_name = "THEIRS=OURS", allow_hyphen_values = true, help_heading = SHAPE)]
    pub rename: Vec<String>,
    /// The number that the verifier's items start from, such as 0 for keno
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = SHAPE)]
    pub base: Option<i32>,
    /// Compares lists in any order, for a verifier that sorts them otherwise than the op
    #[arg(long, help_heading = SHAPE)]
    pub sorted: bool,
}

const PAIR: &str = "Another implementation";

/// How a verifier is held against another, where there is no op.
#[derive(clap::Args, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Pairing {
    /// The function (FILE#name or CLASSPATH#pkg.Class.method), or the name of the check, that it must agree with
    #[arg(long, value_name = "OTHER", help_heading = PAIR)]
    pub against: Option<String>,
    /// The inputs of both, such as 'server_seed, nonce, mines=1..24, risk=low|high' [default: server_seed,
    /// client_seed, nonce]
    #[arg(long, value_name = "LIST", help_heading = PAIR)]
    pub inputs: Option<String>,
    /// What `against` and reports call this check
    #[arg(long, value_name = "NAME", hide = true)]
    pub name: Option<String>,
}

impl CheckOptions {
    /// The options for `FILE#name` or `CLASSPATH#pkg.Class.method`.
    pub fn of_function(text: &str) -> Result<Self> {
        let (place, name) = split_name(text);
        let language = Language::of_file(Path::new(place));
        let is_source = Path::new(place)
            .extension()
            .is_some_and(|end| ["kt", "java", "class"].iter().any(|it| end == *it));
        ensure!(
            !is_source,
            "give the folder or jar of the compiled classes, as in build/classes#casino.Dice.roll"
        );
        ensure!(
            language.is_some() || !name.is_empty(),
            "{text:?} is not FILE#name or CLASSPATH#pkg.Class.method"
        );
        let mut options = Self::default();
        options.name_function(language.unwrap_or(Language::Jvm), text.to_owned());
        Ok(options)
    }

    /// The check that these options give, with paths from `dir`, unless they name no verifier.
    pub fn resolve(&self, library: &Library, dir: &Path) -> Result<Option<Check>> {
        let named = [(Language::Js, &self.js), (Language::Python, &self.py), (Language::Jvm, &self.jvm)];
        let function = |(language, text): (Language, &Option<String>)| {
            let (place, name) = split_name(text.as_deref()?);
            Some(Verifier::Function(Function {
                language,
                place: place.into(),
                name: name.into(),
                python: self.python.clone(),
            }))
        };
        let mut verifiers: Vec<Verifier> = named.into_iter().filter_map(function).collect();
        if !self.command.is_empty() {
            super::command::reject_script_block(&self.command)?;
            let kind =
                if self.has_placeholders(library)? { Verifier::CommandLine } else { Verifier::Protocol };
            verifiers.push(kind(self.command.clone()));
        }
        if self.page.is_given()? {
            verifiers.push(Verifier::Page(self.page.clone()));
        }
        if self.endpoint.is_given()? {
            verifiers.push(Verifier::Endpoint(self.endpoint.clone()));
        }
        let Some(verifier) = verifiers.pop() else { return Ok(None) };
        ensure!(verifiers.is_empty(), "give one verifier: js, py, jvm, page, url or a command");
        ensure!(self.python.is_none() || self.py.is_some(), "`python` goes with `py`");
        ensure!(self.shape.stdin.is_none() || !self.command.is_empty(), "`stdin` goes with a command");
        if let Verifier::Function(_) = verifier {
            ensure!(self.shape.pattern.is_none(), "`pattern` goes with a command");
        } else {
            ensure!(self.shape.args.is_none(), "`args` goes with a function; a command has placeholders");
        }
        ensure!(
            self.pairing.inputs.is_none() || self.pairing.against.is_some(),
            "`inputs` goes with `against`"
        );
        let (ops, shape, pairing) = (self.op.clone(), self.shape.clone(), self.pairing.clone());
        Ok(Some(Check { ops, verifier, shape, pairing, dir: dir.to_owned() }))
    }

    /// Whether the command has a place for an input of its ops.
    fn has_placeholders(&self, library: &Library) -> Result<bool> {
        let patterns = Pattern::all(&self.op)?;
        let chosen = library.ops().iter().filter(|op| Pattern::chooses(&patterns, &op.name));
        let is_placed = |name: &str| self.command.iter().any(|word| placeholder_name(word) == Some(name));
        let is_paired = self.pairing != Pairing::default() && self.op.is_empty();
        Ok(self.shape.stdin.is_some()
            || is_paired && self.command.iter().any(|word| placeholder_name(word).is_some())
            || chosen.flat_map(|op| op.rule.params.iter()).any(|param| is_placed(&param.name)))
    }

    /// Names a function, in the option of its language.
    pub fn name_function(&mut self, language: Language, text: String) {
        *match language {
            Language::Js => &mut self.js,
            Language::Python => &mut self.py,
            Language::Jvm => &mut self.jvm,
        } = Some(text);
    }

    /// A copy that may be shown.
    pub fn without_secrets(&self) -> Self {
        let masked = |template: &Option<String>| template.as_deref().map(crate::secrets::masked_template);
        let shape =
            Shape { args: masked(&self.shape.args), stdin: masked(&self.shape.stdin), ..self.shape.clone() };
        let command = crate::secrets::masked_command(&self.command);
        Self {
            command,
            page: self.page.without_secrets(),
            endpoint: self.endpoint.without_secrets(),
            shape,
            ..self.clone()
        }
    }
}

impl From<&Check> for CheckOptions {
    fn from(check: &Check) -> Self {
        let (op, shape, command) = (check.ops.clone(), check.shape.clone(), check.command().to_vec());
        let mut options = Self { op, shape, command, pairing: check.pairing.clone(), ..Self::default() };
        match &check.verifier {
            Verifier::Function(function) => {
                options.name_function(function.language, function.to_string());
                options.python.clone_from(&function.python);
            }
            Verifier::Page(page) => options.page = page.clone(),
            Verifier::Endpoint(endpoint) => options.endpoint = endpoint.clone(),
            Verifier::CommandLine(_) | Verifier::Protocol(_) => {}
        }
        options
    }
}

/// Splits `PLACE#NAME`. A `#` in the name of a folder starts no name.
pub fn split_name(text: &str) -> (&str, &str) {
    text.rsplit_once('#').filter(|(_, name)| !name.contains(['/', '\\'])).unwrap_or((text, ""))
}
