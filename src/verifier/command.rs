//! A command that takes one vector's inputs, at placeholders in its arguments or on its stdin.

use std::ffi::OsString;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use fairvec_harness::Invocation;
use regex::{Captures, Regex};

use super::stdin::StdinTemplate;
use super::{Unsendable, locale, require_all_inputs};
use crate::rule::Rule;
use crate::value::Value;
use crate::vector::json::write_ascii;

/// `{name}` or `{name:json}`.
pub(super) const PLACEHOLDER: &str = r"\{(?<name>[\w-]+)(?<json>:json)?\}";

/// A whole argument, or the value of a flag. Other braces are text, so a seed never lands inside a script.
static ARGUMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"^(?<flag>--?[\w.-]+=)?{PLACEHOLDER}$")).expect("a valid pattern"));

/// The name in an argument that has the form of a placeholder.
pub fn placeholder_name(word: &str) -> Option<&str> {
    Some(ARGUMENT.captures(word)?.name("name")?.as_str())
}

/// PowerShell takes a bare `{name}` for a script block, and passes on these flags in its place.
pub(super) fn reject_script_block(command: &[String]) -> Result<()> {
    let has = |flag: &str| command.iter().any(|word| word == flag);
    ensure!(
        !(has("-encodedCommand") && has("-inputFormat") && has("-outputFormat")),
        "PowerShell took a placeholder for a script block: put each placeholder in quotes, as in \"{{nonce}}\""
    );
    Ok(())
}

/// Where an input goes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placeholder {
    /// The input's position.
    pub at: usize,
    pub is_json: bool,
}

impl Placeholder {
    /// What a match of [`PLACEHOLDER`] stands for, if it names an input.
    pub fn of(found: &Captures<'_>, rule: &Rule) -> Option<Self> {
        let at = rule.params.iter().position(|param| param.name == found["name"])?;
        Some(Self { at, is_json: found.name("json").is_some() })
    }

    pub fn text(self, inputs: &[Value]) -> String {
        if !self.is_json {
            return inputs[self.at].typed().into_owned();
        }
        let mut json = Vec::new();
        write_ascii(&mut json, &inputs[self.at]);
        String::from_utf8_lossy(&json).into_owned()
    }
}

/// Fixed text, and then perhaps an input.
#[derive(Clone, Debug)]
struct Argument {
    prefix: String,
    placeholder: Option<Placeholder>,
}

impl Argument {
    fn parse(word: &str, rule: &Rule) -> Self {
        if let Some(found) = ARGUMENT.captures(word)
            && let Some(placeholder) = Placeholder::of(&found, rule)
        {
            let flag = found.name("flag").map_or("", |flag| flag.as_str());
            return Self { prefix: flag.to_owned(), placeholder: Some(placeholder) };
        }
        Self { prefix: word.to_owned(), placeholder: None }
    }

    fn fill(&self, inputs: &[Value]) -> Result<OsString, Unsendable> {
        let value = self.placeholder.map(|placeholder| placeholder.text(inputs)).unwrap_or_default();
        if value.contains(['\0', '\n', '\r']) {
            return Err("a NUL or a line break cannot be sent as an argument");
        }
        if self.prefix.is_empty() && value.starts_with('-') {
            return Err("an argument that starts with - would be read as an option");
        }
        Ok(format!("{}{value}", self.prefix).into())
    }
}

/// The arguments after the program, and what it reads.
#[derive(Clone, Debug)]
pub(super) struct CommandLine {
    args: Vec<Argument>,
    stdin: Option<StdinTemplate>,
    /// The program and its arguments, as the user gave them.
    pub words: Vec<String>,
}

impl CommandLine {
    pub fn parse(command: &[String], stdin: Option<&str>, rule: &Rule) -> Result<Self> {
        let args: Vec<Argument> = command.iter().skip(1).map(|word| Argument::parse(word, rule)).collect();
        let stdin = stdin.map(|text| StdinTemplate::parse(text, rule));
        let in_args = args.iter().filter_map(|arg| arg.placeholder);
        let placed: Vec<Placeholder> =
            in_args.chain(stdin.iter().flat_map(StdinTemplate::placeholders)).collect();
        require_all_inputs(rule, |at| placed.iter().any(|placeholder| placeholder.at == at))?;
        Ok(Self { args, stdin, words: command.to_vec() })
    }

    /// The run for these inputs, or why they would not arrive as they are.
    pub fn invocation(&self, inputs: &[Value]) -> Result<Invocation, Unsendable> {
        let args = self.args.iter().map(|arg| arg.fill(inputs)).collect::<Result<_, _>>()?;
        let stdin = self.stdin.as_ref().map(|template| template.fill(inputs)).transpose()?;
        if stdin.as_ref().is_some_and(|bytes| !bytes.is_ascii()) && locale::has_code_page(&self.words) {
            return Err("a code page garbles text on stdin that is not ASCII; {name:json} sends any text");
        }
        Ok(Invocation { args, stdin })
    }
}
