//! From a vector to what is typed, clicked and read in a page.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::Page;
use crate::rule::{Forgery, Rule};
use crate::vector::{Given, Ruling, Vector};
use crate::verifier::template::{Encoding, Template};
use crate::verifier::{Unsendable, require_all_inputs};

/// `SELECTOR=TEXT`, where an `=` between square brackets belongs to the selector.
static FILL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)^((?:[^=\[]|\[(?:[^\]"']|"(?:[^"\\]|\\.)*"|'[^']*')*\])+)=(.*)$"#)
        .expect("a valid pattern")
});
static CALL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^([\w$.]+)\((.*)\)$").expect("a valid pattern"));

/// One round, as `script/round.js` takes it. It travels as JSON, so no input is ever read as code or markup.
#[derive(Serialize, Debug, Default, Clone)]
#[serde(rename_all = "camelCase")]
pub struct Round {
    choose: Vec<String>,
    fill: Vec<(String, String)>,
    click: Option<String>,
    read: Option<String>,
    call: Option<(String, Vec<Json>)>,
    forged: Vec<Forgery>,
    /// Whether a refusal would be wrong.
    pub(super) is_due: bool,
}

impl Round {
    /// A round that only makes a page's choices: its tabs, and the fields that have a fixed text.
    pub fn of_choices(page: &Page) -> Self {
        let fill = page.fill.iter().filter_map(|entry| FILL.captures(entry));
        let fill = fill.map(|found| (found[1].to_owned(), found[2].to_owned())).collect();
        Self { choose: page.choose.clone(), fill, ..Self::default() }
    }

    /// The same round, with no result to wait for.
    pub fn unread(self) -> Self {
        Self { read: None, ..self }
    }
}

#[derive(Clone, Debug)]
enum Argument {
    /// The input at this position.
    Input(usize),
    Constant(Json),
}

#[derive(Clone, Debug)]
pub struct Form {
    /// What all rounds have in common.
    blank: Round,
    fields: Vec<(String, Template)>,
    call: Option<(String, Vec<Argument>)>,
}

impl Form {
    pub fn parse(page: &Page, rule: &Rule) -> Result<Self> {
        ensure!(
            page.read.is_some() != page.call.is_some(),
            "a page needs `read` or else `call`; `fairvec init` finds them"
        );
        let field = |entry: &String| {
            let found = FILL.captures(entry).context("`fill` is written SELECTOR=TEXT")?;
            Ok((found[1].to_owned(), Template::parse(&found[2], rule, |_| Encoding::Plain)))
        };
        let fields: Vec<_> = page.fill.iter().map(field).collect::<Result<_>>()?;
        let call = page.call.as_deref().map(|call| parse_call(call, rule)).transpose()?;
        require_all_inputs(rule, |at| match &call {
            Some((_, args)) => args.iter().any(|arg| matches!(arg, Argument::Input(own) if *own == at)),
            None => fields.iter().flat_map(|(_, text)| text.placeholders()).any(|place| place.at == at),
        })?;
        let (choose, click, read) = (page.choose.clone(), page.click.clone(), page.read.clone());
        Ok(Self { blank: Round { choose, click, read, ..Round::default() }, fields, call })
    }

    pub fn round(&self, vector: &Vector) -> Result<Round, Unsendable> {
        let field = |(selector, text): &(String, Template)| Ok((selector.clone(), text.fill(&vector.input)?));
        let argument = |arg: &Argument| match arg {
            Argument::Input(at) => json!(vector.input[*at]),
            Argument::Constant(value) => value.clone(),
        };
        Ok(Round {
            fill: self.fields.iter().map(field).collect::<Result<_, Unsendable>>()?,
            call: self.call.as_ref().map(|(name, args)| (name.clone(), args.iter().map(argument).collect())),
            forged: vector.forged.clone(),
            is_due: vector.judge(Given::Refusal) == Ruling::Wrong,
            ..self.blank.clone()
        })
    }
}

fn parse_call(text: &str, rule: &Rule) -> Result<(String, Vec<Argument>)> {
    let found = CALL.captures(text).context("`call` is written NAME(INPUT, …)")?;
    let argument = |word: &str| match rule.params.iter().position(|param| param.name == word) {
        Some(at) => Ok(Argument::Input(at)),
        None => serde_json::from_str(word)
            .map(Argument::Constant)
            .with_context(|| format!("`{word}` in `call` is neither an input nor JSON")),
    };
    Ok((found[1].to_owned(), found[2].split(',').map(str::trim).map(argument).collect::<Result<_>>()?))
}
