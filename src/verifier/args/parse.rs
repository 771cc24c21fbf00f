//! The grammar of `args`:
//!
//! ```text
//! args = (step | arg), …
//! step = new(arg, …) | .NAME(arg, …)
//! arg  = INPUT | digest() | CONVERSION(arg) | [arg, …] | {KEY: arg, INPUT, …} | LITERAL
//! ```

use std::iter::Peekable;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex::{Matches, Regex};
use serde_json::Value as Json;

use super::convert::CONVERSIONS;
use super::{Arg, Args, Origin};
use crate::document::suggest;
use crate::rule::Rule;

/// The most bytes in a list of arguments. It also bounds how deep one can nest.
const MAX_LEN: usize = 1000;
/// The token after the last.
const END: &str = "";

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(\\.|[^"\\])*"|'[^']*'|-?[0-9][0-9.]*|\.?[\w$]+|\S"#).expect("a valid pattern")
});

pub(super) fn parse(text: &str, rule: &Rule) -> Result<Args> {
    ensure!(text.len() <= MAX_LEN, "it has {MAX_LEN} bytes at most");
    let mut parser = Parser { tokens: TOKEN.find_iter(text).peekable(), rule };
    let mut args = Args { call: Vec::new(), steps: Vec::new() };
    parser.items(END, |parser, token| {
        if (token == "new" || token.starts_with('.')) && parser.take("(") {
            args.steps.push((token.trim_start_matches('.').to_owned(), parser.list(")")?));
        } else {
            args.call.push(parser.arg(token)?);
        }
        Ok(())
    })?;
    Ok(args)
}

/// JSON, or text in single quotes.
fn literal(token: &str) -> Option<Json> {
    let quoted = token.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    quoted.map(Json::from).or_else(|| serde_json::from_str(token).ok())
}

struct Parser<'a> {
    tokens: Peekable<Matches<'static, 'a>>,
    rule: &'a Rule,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> &'a str {
        self.tokens.next().map_or(END, |token| token.as_str())
    }

    fn take(&mut self, wanted: &str) -> bool {
        self.tokens.next_if(|token| token.as_str() == wanted).is_some()
    }

    /// Items with commas between them, up to `end`. `item` is given the first token of each.
    fn items<T>(
        &mut self,
        end: &str,
        mut item: impl FnMut(&mut Self, &'a str) -> Result<T>,
    ) -> Result<Vec<T>> {
        let (mut items, mut is_due) = (Vec::new(), true);
        loop {
            match self.next() {
                token if token == end => return Ok(items),
                END => bail!("`{end}` is missing"),
                token if !is_due => bail!("expected `,` before {token:?}"),
                token => items.push(item(self, token)?),
            }
            is_due = self.take(",");
        }
    }

    fn list(&mut self, end: &str) -> Result<Vec<Arg>> {
        self.items(end, Self::arg)
    }

    fn arg(&mut self, token: &'a str) -> Result<Arg> {
        let inputs = self.rule.params.iter().map(|param| param.name.as_str());
        match token {
            "[" => self.list("]").map(Arg::List),
            "{" => self.items("}", Self::field).map(Arg::Object),
            _ if self.take("(") => self.call(token),
            _ => match (inputs.clone().position(|name| name == token), literal(token)) {
                (Some(at), _) => Ok(Arg::Round(Origin::Input(at), Vec::new())),
                (None, Some(json)) => Ok(Arg::Literal(json)),
                (None, None) => bail!("{token:?} is not an input of the op; {}", suggest(token, inputs)),
            },
        }
    }

    fn field(&mut self, key: &'a str) -> Result<(String, Arg)> {
        let token = if self.take(":") { self.next() } else { key };
        let key = if let Some(Json::String(quoted)) = literal(key) { quoted } else { key.to_owned() };
        Ok((key, self.arg(token)?))
    }

    /// What follows `NAME(`.
    fn call(&mut self, name: &str) -> Result<Arg> {
        let args = self.list(")")?;
        if name == "digest" {
            ensure!(args.is_empty(), "digest() takes nothing");
            ensure!(!self.rule.streams.is_empty(), "the op has no digest");
            return Ok(Arg::Round(Origin::Digest, Vec::new()));
        }
        let (_, conversion) = CONVERSIONS.iter().find(|(known, _)| *known == name).with_context(|| {
            let known = CONVERSIONS.iter().map(|(known, _)| *known).chain(["digest"]);
            format!("unknown form {name:?}; {}", suggest(name, known))
        })?;
        let [Arg::Round(origin, inner)] = &args[..] else { bail!("{name}(…) takes one input") };
        Ok(Arg::Round(*origin, [&inner[..], &[*conversion]].concat()))
    }
}
