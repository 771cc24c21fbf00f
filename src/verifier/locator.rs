//! Where in a result the answer is: `pattern` and `field`.

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use regex::{Regex, RegexBuilder};
use serde_json::value::RawValue;

use super::Check;

/// The most bytes in a path, which also bounds how deep it goes.
const MAX_FIELD_LEN: usize = 200;
/// How many brackets in a command's output may turn out to start no JSON before the search ends.
const MAX_FALSE_STARTS: usize = 1000;

/// Where in a result the answer is.
#[derive(Clone, Debug)]
pub struct ResultLocator {
    /// Whether a result is a command's output, and not a function's value as JSON.
    is_output: bool,
    pattern: Option<Regex>,
    field: Vec<String>,
}

/// The part of a result that holds the answer.
#[derive(Debug)]
pub enum Found<'a> {
    /// JSON as it was written, so that a big integer keeps its digits.
    Json(Cow<'a, str>),
    /// Text that a command printed.
    Text(String),
}

impl Found<'_> {
    /// The part as it was written.
    pub fn text(&self) -> &str {
        match self {
            Self::Json(json) => json,
            Self::Text(text) => text,
        }
    }
}

impl ResultLocator {
    /// The locator that a check describes.
    pub fn new(check: &Check) -> Result<Self> {
        let compile = |pattern: &str| RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
        let path = check.shape.field.as_deref().unwrap_or_default();
        ensure!(path.len() <= MAX_FIELD_LEN, "`field` has {MAX_FIELD_LEN} bytes at most");
        let keys = path.trim_start_matches('$').split(['.', '[', ']']).filter(|key| !key.is_empty());
        Ok(Self {
            is_output: check.function().is_none(),
            pattern: check.shape.pattern.as_deref().map(compile).transpose().context("bad `pattern`")?,
            field: keys.map(str::to_owned).collect(),
        })
    }

    /// All of a function's value, or the last JSON value or line that a command printed.
    pub(super) fn whole(&self, result: &str) -> String {
        let output = without_colours(result);
        let last_json = json_values(&output).pop().filter(|json| output.trim_end().ends_with(json));
        if self.is_output { last_json.unwrap_or(last_line(&output)).trim() } else { result }.to_owned()
    }

    /// The part of a result that holds the answer, or what is missing.
    pub fn find<'a>(&self, result: &'a str) -> Result<Found<'a>, String> {
        let no_field = || format!("no field `{}`", self.field.join("."));
        if !self.is_output {
            return pick(result, &self.field).map(Found::Json).ok_or_else(no_field);
        }
        let output = without_colours(result.trim_start_matches('\u{feff}'));
        let text = match &self.pattern {
            Some(pattern) => last_match(pattern, &output).ok_or("no match of the pattern")?,
            // JSON that is spread over lines ends in a line of its own.
            None if self.field.is_empty()
                && matches!(output.trim_end().lines().next_back(), Some("]" | "}"))
                && let Some(json) =
                    json_values(&output).pop().filter(|json| output.trim_end().ends_with(json)) =>
            {
                json
            }
            None if self.field.is_empty() => last_line(&output),
            None => &output,
        };
        if self.field.is_empty() {
            return Ok(Found::Text(text.trim().to_owned()));
        }
        let picked = json_values(text).into_iter().rev().find_map(|json| pick(json, &self.field));
        picked.map(|json| Found::Json(json.into_owned().into())).ok_or_else(no_field)
    }
}

/// Output without the codes that colour it in a terminal.
pub fn without_colours(output: &str) -> Cow<'_, str> {
    static COLOUR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m").expect("a valid pattern"));
    COLOUR.replace_all(output, "")
}

/// The first group of the last match, or all of that match if it has none.
fn last_match<'a>(pattern: &Regex, output: &'a str) -> Option<&'a str> {
    let last = pattern.captures_iter(output).last()?;
    Some(last.iter().skip(1).flatten().next().unwrap_or(last.get_match()).as_str())
}

/// The last line. A list that is spread over lines, as Node prints one, counts as one line.
fn last_line(output: &str) -> &str {
    let output = output.trim_end();
    let line = output.lines().next_back().unwrap_or_default();
    match output.rfind('[') {
        Some(start) if line == "]" => &output[start..],
        _ => line,
    }
}

/// The outermost JSON objects and lists among other text.
fn json_values(mut text: &str) -> Vec<&str> {
    let (mut values, mut false_starts) = (Vec::new(), 0);
    while let Some(start) = text.find(['{', '[']).filter(|_| false_starts < MAX_FALSE_STARTS) {
        let value = serde_json::Deserializer::from_str(&text[start..]).into_iter::<&RawValue>().next();
        let value = value.and_then(Result::ok).map(RawValue::get);
        text = &text[start + value.map_or(1, str::len)..];
        match value {
            Some(value) => values.push(value),
            None => false_starts += 1,
        }
    }
    values
}

/// The items of a list under their indices, or the fields of an object.
pub(super) fn members(json: &str) -> Option<IndexMap<String, &str>> {
    let members: IndexMap<String, &RawValue> = match json.as_bytes().first()? {
        b'{' => serde_json::from_str(json).ok()?,
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
            items.into_iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        _ => return None,
    };
    Some(members.into_iter().map(|(key, member)| (key, member.get())).collect())
}

/// The JSON at a path. A `*` gives a list of what the rest of the path finds in each member.
fn pick<'a>(json: &'a str, path: &[String]) -> Option<Cow<'a, str>> {
    let Some((key, rest)) = path.split_first() else { return Some(json.into()) };
    let members = members(json)?;
    if key != "*" {
        return pick(members.get(key)?, rest);
    }
    let items: Vec<_> = members.values().map(|member| pick(member, rest)).collect::<Option<_>>()?;
    Some(format!("[{}]", items.join(",")).into())
}

/// The paths into a result at which an answer might be.
pub fn json_paths(result: &str) -> Vec<String> {
    const DEPTH: usize = 3;
    json_values(result).into_iter().rev().take(4).flat_map(|json| paths_in(json, DEPTH)).collect()
}

fn paths_in(json: &str, depth: usize) -> Vec<String> {
    let Some(mut members) = members(json).filter(|_| depth > 0) else { return Vec::new() };
    // A short list may be a tuple, and a list of objects may hold an item of the answer in each.
    if json.starts_with('[') {
        members.truncate(4);
        if let Some(&first) = members.get("0").filter(|first| first.starts_with('{')) {
            members.insert("*".to_owned(), first);
        }
    }
    let mut paths = Vec::new();
    for (key, member) in members.into_iter().filter(|(key, _)| !key.contains(['.', '$'])).take(32) {
        paths.push(key.clone());
        paths.extend(paths_in(member, depth - 1).iter().map(|below| format!("{key}.{below}")));
    }
    paths
}
