//! One verifier, its shape, and the ops to check it on.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use fairvec_harness::{Launch, StartError, hosts};

use super::stdin::ANYWHERE;
use super::{Endpoint, Page, Pairing, Shape, split_name};
use crate::rule::Hash;
use crate::scheme::{Library, Pattern, Pins};
use crate::secrets;

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// Names or patterns. With none, a verifier on the protocol is checked on all that it offers.
    pub ops: Vec<String>,
    pub verifier: Verifier,
    pub shape: Shape,
    pub pairing: Pairing,
    /// The folder that its paths are relative to.
    pub dir: PathBuf,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verifier {
    Function(Function),
    /// A command that takes one vector's inputs and ends.
    CommandLine(Vec<String>),
    /// A command that speaks the line protocol, and so says which ops it offers.
    Protocol(Vec<String>),
    Endpoint(Endpoint),
    Page(Page),
}

/// A language that has a host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Js,
    Python,
    Jvm,
}

impl Language {
    /// The language of a source file that a host loads.
    pub fn of_file(file: &Path) -> Option<Self> {
        match file.extension()?.to_str()? {
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" | "vue" | "svelte" => Some(Self::Js),
            "py" => Some(Self::Python),
            _ => None,
        }
    }
}

/// A function in the user's code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    pub language: Language,
    /// The source file or the classpath.
    pub place: String,
    /// Empty if the user gave none.
    pub name: String,
    /// The interpreter, if the user chose one.
    pub python: Option<String>,
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.place, if self.name.is_empty() { "" } else { "#" }, self.name)
    }
}

impl Check {
    pub fn function(&self) -> Option<&Function> {
        if let Verifier::Function(function) = &self.verifier { Some(function) } else { None }
    }

    /// The SHA-256 of its function's source file, in hex.
    pub fn source_hash(&self) -> Option<String> {
        let function = self.function().filter(|function| function.language != Language::Jvm)?;
        Some(Hash::Sha256.of(None, &std::fs::read(self.dir.join(&function.place)).ok()?).to_string())
    }

    /// Whether it checks the function `PLACE#NAME`, or a copy: one of that name whose source has this hash.
    pub fn is_function(&self, named: &str, source_hash: Option<&str>) -> bool {
        let (Some(own), (place, name)) = (self.function(), split_name(named)) else { return false };
        let (own_file, file) = (self.dir.join(&own.place), Path::new(place));
        let is_same_place = own.language == Language::Jvm
            || same_file::is_same_file(own_file, file).unwrap_or(false)
            || source_hash.is_some() && source_hash == self.source_hash().as_deref();
        is_same_place && (own.name == name || own.name.is_empty() || name.is_empty())
    }

    pub fn page(&self) -> Option<&Page> {
        if let Verifier::Page(page) = &self.verifier { Some(page) } else { None }
    }

    /// The file of its page, if it has one on this machine.
    pub fn page_file(&self) -> Option<PathBuf> {
        Some(self.dir.join(self.page()?.file()?))
    }

    /// The same check of a page that `change` has edited.
    pub fn with_page(&self, change: impl FnOnce(&mut Page)) -> Self {
        let mut check = self.clone();
        if let Verifier::Page(page) = &mut check.verifier {
            change(page);
        }
        check
    }

    /// The name of its function, or nothing.
    pub fn name(&self) -> &str {
        self.function().map_or("", |function| &function.name)
    }

    /// The words of its command, or none.
    pub fn command(&self) -> &[String] {
        match &self.verifier {
            Verifier::CommandLine(words) | Verifier::Protocol(words) => words,
            Verifier::Function(_) | Verifier::Endpoint(_) | Verifier::Page(_) => &[],
        }
    }

    /// The names at the placeholders of an endpoint or a page.
    pub fn placeholder_names(&self) -> Vec<&str> {
        let templates: Vec<&String> = match &self.verifier {
            Verifier::Endpoint(endpoint) => endpoint.url.iter().chain(&endpoint.body).collect(),
            Verifier::Page(page) => page.fill.iter().collect(),
            _ => Vec::new(),
        };
        let places = templates.into_iter().flat_map(|text| ANYWHERE.captures_iter(text));
        places.filter_map(|found| Some(found.name("name")?.as_str())).collect()
    }

    pub fn speaks_protocol(&self) -> bool {
        matches!(self.verifier, Verifier::Protocol(_))
    }

    /// Whether there is anything to check it on. `all` are the checks of the run.
    pub fn is_assigned(&self, all: &[Self]) -> bool {
        let is_named =
            |other: &Self| self.pairing.name.is_some() && other.pairing.against == self.pairing.name;
        !self.ops.is_empty()
            || self.speaks_protocol()
            || self.pairing.against.is_some()
            || all.iter().any(is_named)
    }

    /// The same check of another function in the same place.
    pub fn with_function(&self, name: &str) -> Self {
        let mut check = self.clone();
        if let Verifier::Function(function) = &mut check.verifier {
            name.clone_into(&mut function.name);
        }
        check
    }

    /// The same check in a shape that `change` has edited.
    pub fn reshaped(&self, change: impl FnOnce(&mut Shape)) -> Self {
        let mut check = self.clone();
        change(&mut check.shape);
        check
    }

    /// Refuses a shape that would go unused.
    pub fn validate(&self, library: &Library) -> Result<()> {
        let Shape { pattern, field, unit, base, set, rename, .. } = &self.shape;
        ensure!(
            !(self.speaks_protocol()
                && (pattern.is_some()
                    || field.is_some()
                    || unit.is_some()
                    || base.is_some()
                    || !rename.is_empty())),
            "`unit`, `base`, `rename`, `field` and `pattern` need a command with placeholders, such as {{nonce}}"
        );
        if self.pairing != Pairing::default() && self.ops.is_empty() {
            // Its inputs are not those of an op.
            return Ok(());
        }
        let patterns = Pattern::all(&self.ops)?;
        Pins::parse(set)?
            .require_used(library.ops().iter().filter(|op| Pattern::chooses(&patterns, &op.name)))
    }

    /// Whether one process can serve both this check and another.
    pub fn shares_host(&self, other: &Self) -> bool {
        self.function().is_some()
            && self.dir == other.dir
            && self.with_function("").verifier == other.with_function("").verifier
    }

    /// How to start it. A host is to serve the functions `names`.
    pub fn launch(&self, names: &[String]) -> Result<Launch, StartError> {
        let dir = if self.dir.as_os_str().is_empty() { Path::new(".") } else { &self.dir };
        let Some(Function { language, place, python, .. }) = self.function() else {
            let mut words = self.command().iter().map(Into::into);
            let program = words.next().unwrap_or_default();
            return Ok(Launch { program, args: words.collect(), dir: Some(dir.into()), ..Launch::default() });
        };
        match language {
            Language::Js => hosts::js::launch(place, names, dir),
            Language::Jvm => hosts::jvm::launch(place, names, dir),
            Language::Python => hosts::python::launch(place, names, dir, python.as_ref().map(Path::new)),
        }
    }

    /// Has the secrets in its options kept out of all that is shown from now on.
    pub fn guard_secrets(&self) {
        match &self.verifier {
            Verifier::Endpoint(endpoint) => {
                secrets::learn(&[endpoint.url().to_owned()], &endpoint.templates())
            }
            Verifier::Page(page) => secrets::learn(&[], &page.page),
            _ => secrets::learn(self.command(), self.shape.args.iter().chain(&self.shape.stdin)),
        }
    }

    /// A short name for it in reports.
    pub fn label(&self) -> String {
        match &self.verifier {
            Verifier::Function(Function { language: Language::Jvm, name, .. }) if !name.is_empty() => {
                name.clone()
            }
            Verifier::Function(function) => function.to_string(),
            Verifier::CommandLine(words) | Verifier::Protocol(words) => secrets::label(words),
            Verifier::Page(page) => page.label(),
            Verifier::Endpoint(endpoint) => secrets::label(&[endpoint.url().to_owned()]),
        }
    }
}
