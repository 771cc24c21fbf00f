//! A command that takes one vector's inputs, at placeholders in its arguments or on its stdin.

use std::sync::LazyLock;

use anyhow::Result;
use fairvec_harness::Invocation;
use regex::Regex;

use crate::reference::{Input, Kind, Rule};
use crate::vectors::write_ascii;

/// A whole argument, or the value of a flag. Other braces are text, so that a seed never lands inside a script.
static ARGUMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(--?[\w.-]+=)?\{(\w+)(:json)?\}$").expect("a valid pattern"));
static IN_STDIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{(\w+)(:json)?\}").expect("a valid pattern"));

/// The name in an argument that has the form of a placeholder.
pub fn placeholder_name(word: &str) -> Option<&str> {
    Some(ARGUMENT.captures(word)?.get(2)?.as_str())
}

/// Text, and then perhaps an input: its position, and whether it is written as JSON.
type Piece = (String, Option<(usize, bool)>);

#[derive(Clone, Debug)]
pub(super) struct CommandLine {
    args: Vec<Piece>,
    stdin: Option<Vec<Piece>>,
}

impl CommandLine {
    pub fn parse(command: &[String], stdin: Option<&str>, rule: &Rule) -> Result<Self> {
        let position = |name: &str| rule.params.iter().position(|param| param.name == name);
        let argument = |word: &String| {
            let found = ARGUMENT.captures(word).and_then(|found| {
                let flag = found.get(1).map_or("", |flag| flag.as_str());
                Some((flag.to_owned(), Some((position(&found[2])?, found.get(3).is_some()))))
            });
            found.unwrap_or_else(|| (word.clone(), None))
        };
        let pieces = |template: &str| {
            let template = template.replace("\\n", "\n").replace("\\t", "\t");
            let (mut pieces, mut from) = (Vec::new(), 0);
            for found in IN_STDIN.captures_iter(&template) {
                if let Some(at) = position(&found[1]) {
                    pieces.push((
                        template[from..found.get_match().start()].to_owned(),
                        Some((at, found.get(2).is_some())),
                    ));
                    from = found.get_match().end();
                }
            }
            // A prompt waits for the end of its line.
            pieces.push((
                format!("{}\n", template[from..].strip_suffix('\n').unwrap_or(&template[from..])),
                None,
            ));
            pieces
        };
        let line = Self { args: command.iter().skip(1).map(argument).collect(), stdin: stdin.map(pieces) };
        let all = || line.args.iter().chain(line.stdin.iter().flatten());
        super::require_all_inputs(rule, |at| {
            all().any(|(_, input)| input.is_some_and(|(found, _)| found == at))
        })?;
        Ok(line)
    }

    /// The run for these inputs, or why they would not arrive as they are.
    pub fn invocation(&self, rule: &Rule, inputs: &[Input]) -> Result<Invocation, &'static str> {
        let text = |(at, as_json): (usize, bool)| {
            let mut json = Vec::new();
            write_ascii(&mut json, &inputs[at]);
            if as_json { String::from_utf8_lossy(&json).into_owned() } else { inputs[at].to_string() }
        };
        let argument = |(before, input): &Piece| match input.map(text) {
            Some(value) if value.contains(['\0', '\n', '\r']) => {
                Err("a NUL or a line break cannot be sent as an argument")
            }
            Some(value) if before.is_empty() && value.starts_with('-') => {
                Err("an argument that starts with - would be read as an option")
            }
            value => Ok(format!("{before}{}", value.unwrap_or_default()).into()),
        };
        let stdin = |pieces: &Vec<Piece>| {
            let mut out = String::new();
            for (nth, (before, input)) in pieces.iter().enumerate() {
                let value = input.map(text).unwrap_or_default();
                let after = pieces.get(nth + 1).and_then(|(after, _)| after.chars().next()).unwrap_or('\n');
                let is_alone = after == '\n' && (before.ends_with('\n') || nth == 0 && before.is_empty());
                let is_text = input.is_some_and(|(at, as_json)| {
                    !as_json && !matches!(rule.params[at].kind, Kind::List(_)) && inputs[at].text().is_some()
                });
                // Readers of lines differ on where a line ends, and readers of words on much more.
                let ends_line = |c: char| c.is_control() && c != '\t' || matches!(c, '\u{2028}' | '\u{2029}');
                let ends_word = |c: char| {
                    c.is_whitespace() || c == after || before.ends_with(c) || "\"'\\\u{feff}".contains(c)
                };
                if is_text
                    && (value.contains(ends_line)
                        || value.starts_with('\u{feff}')
                        || !is_alone && (value.is_empty() || value.contains(ends_word)))
                {
                    return Err(
                        "the text would not survive the template for stdin; {name:json} sends any text",
                    );
                }
                out.extend([before, &value].map(String::as_str));
            }
            Ok(out.into_bytes())
        };
        Ok(Invocation {
            args: self.args.iter().map(argument).collect::<Result<_, _>>()?,
            stdin: self.stdin.as_ref().map(stdin).transpose()?,
        })
    }
}

/// The inputs as a runtime in a locale that is not UTF-8 would see them, if that differs.
pub(super) fn garbled(inputs: &[Input]) -> impl Iterator<Item = Vec<Input>> {
    let is_spoilt = inputs.iter().filter_map(Input::text).any(|text| !text.is_ascii());
    ['\u{fffd}', '?'].into_iter().filter(move |_| is_spoilt).map(move |mark| {
        let spoil =
            |text: &str| text.bytes().map(|byte| if byte.is_ascii() { byte.into() } else { mark }).collect();
        inputs
            .iter()
            .map(|input| input.text().map_or_else(|| input.clone(), |text| Input::Text(spoil(text))))
            .collect()
    })
}
