//! From what a verifier gave to an answer in the op's own terms.

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use regex::{Regex, RegexBuilder};
use serde_json::value::RawValue;

use super::{Check, Put};
use crate::output::shortened;
use crate::random::Dice;
use crate::reference::{Answer, Gather, Rule};
use crate::vectors::ordinary_inputs;

/// How to read the results of one op.
#[derive(Clone, Debug)]
pub struct Reading {
    source: Origin,
    pattern: Option<Regex>,
    field: Vec<String>,
    /// The op's result is the verifier's times ten to this power.
    places: i32,
    /// And then plus this.
    shift: f64,
    /// Whether lists are compared in ascending order.
    pub sorted: bool,
    is_decimal: bool,
    /// A result of the op's type, by which to read one where a refusal was due.
    example: Answer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    /// JSON in the op's own type.
    Protocol,
    /// JSON made from a value in some language.
    Host,
    /// A command's output.
    Stdout,
}

fn members(json: &str) -> Vec<(String, &str)> {
    let list = serde_json::from_str::<Vec<&RawValue>>(json).unwrap_or_default();
    let object = serde_json::from_str::<IndexMap<String, &RawValue>>(json).unwrap_or_default();
    let list = list.into_iter().enumerate().map(|(index, item)| (index.to_string(), item));
    list.chain(object).map(|(key, item)| (key, item.get())).collect()
}

/// The JSON in a command's output: all of it, or its last line or lines that parse.
fn json_in(output: &str) -> Option<&str> {
    let starts = output.rmatch_indices('\n').map(|(at, _)| at + 1).take(1000).chain([0]);
    let parses =
        |text: &&str| text.starts_with(['{', '[']) && serde_json::from_str::<&RawValue>(text).is_ok();
    starts.map(|at| output[at..].trim_end()).find(parses).or_else(|| output.lines().rev().find(parses))
}

/// The paths into a result at which an answer might be.
pub fn json_paths(result: &str) -> Vec<String> {
    fn walk(json: &str, depth: usize) -> Vec<String> {
        let mut members = members(json);
        if let (true, Some(&(_, first))) = (json.starts_with('['), members.first()) {
            members.truncate(4);
            members.extend(first.starts_with('{').then(|| ("*".to_owned(), first)));
        }
        let below = |(key, json): (String, &str)| {
            let deeper = if depth > 1 { walk(json, depth - 1) } else { Vec::new() };
            [key.clone()].into_iter().chain(deeper.into_iter().map(move |path| format!("{key}.{path}")))
        };
        members.into_iter().filter(|(key, _)| !key.contains(['.', '$'])).take(32).flat_map(below).collect()
    }
    json_in(result).map_or(Vec::new(), |json| walk(json, 3))
}

fn pick(json: &str, path: &[String]) -> Option<String> {
    match path.split_first() {
        None => Some(json.to_owned()),
        Some((key, rest)) if key == "*" => {
            let items: Option<Vec<String>> =
                members(json).into_iter().map(|(_, item)| pick(item, rest)).collect();
            Some(format!("[{}]", items?.join(",")))
        }
        Some((key, rest)) => pick(members(json).into_iter().find(|(found, _)| found == key)?.1, rest),
    }
}

impl Reading {
    pub(super) fn new(check: &Check, rule: &Rule, put: &Put) -> Result<Self> {
        let source = match put {
            Put::Protocol => Origin::Protocol,
            Put::Function(..) => Origin::Host,
            Put::Command(_) => Origin::Stdout,
        };
        let example =
            rule.run(&ordinary_inputs(rule, &mut Dice::new(&["example"])), &[]).unwrap_or(Answer::Null);
        Self::from_options(check, rule, source, example)
    }

    /// The same verifier's results, read as another check says.
    pub fn with(&self, check: &Check, rule: &Rule) -> Result<Self> {
        Self::from_options(check, rule, self.source, self.example.clone())
    }

    fn from_options(check: &Check, rule: &Rule, source: Origin, example: Answer) -> Result<Self> {
        let unit = check.unit.unwrap_or(1.0);
        let places = (0..=12).find(|places| format!("1e-{places}").parse() == Ok(unit));
        let pattern = check
            .pattern
            .as_ref()
            .map(|pattern| RegexBuilder::new(pattern).multi_line(true).crlf(true).build());
        let own_base = match (rule.collect.as_ref().map(|collect| &collect.gather), &rule.map) {
            (Some(Gather::Pick(items, _)), _) => Answer::whole(*items.start()).number(),
            (_, map) => map.as_ref().map(|map| map.clamp[0]).filter(|least| least.is_finite()),
        };
        let field = check.field.iter().flat_map(|path| path.trim_start_matches('$').split(['.', '[', ']']));
        ensure!(check.field.as_ref().is_none_or(|path| path.len() <= 200), "`field` has 200 bytes at most");
        Ok(Self {
            source,
            pattern: pattern.transpose().context("bad `pattern`")?,
            field: field.filter(|key| !key.is_empty()).map(str::to_owned).collect(),
            places: places.context("`unit` is a power of ten from 1 down to 1e-12, such as 0.01")?,
            shift: check.base.map_or(0.0, |base| own_base.unwrap_or(0.0) - f64::from(base)),
            sorted: check.sorted,
            is_decimal: rule.map.as_ref().is_some_and(|map| map.string),
            example,
        })
    }

    /// The answer in a result, or why there is none. `expected` tells what type to read, and settles
    /// which of several whole numbers a huge double in another unit stands for.
    pub fn answer(&self, result: &str, expected: Option<&Answer>) -> Result<Answer, String> {
        let expected = expected.unwrap_or(&self.example);
        let shown = || shortened(result.trim(), 200);
        let field = |json| {
            pick(json, &self.field)
                .ok_or_else(|| format!("no field `{}` in {}", self.field.join("."), shown()))
        };
        let mut answer = match self.source {
            Origin::Protocol => serde_json::from_str(result).map_err(|_| shown())?,
            Origin::Host if self.field.is_empty() => self.json(result, expected).ok_or_else(shown)?,
            Origin::Host => self.json(&field(result)?, expected).ok_or_else(shown)?,
            Origin::Stdout => {
                let output = result.trim_start_matches('\u{feff}');
                let matched = self.pattern.as_ref().map(|pattern| {
                    let last = pattern
                        .captures_iter(output)
                        .last()
                        .ok_or_else(|| format!("the pattern matches nothing in {}", shown()))?;
                    Ok::<_, String>(last.iter().skip(1).flatten().next().unwrap_or(last.get_match()).as_str())
                });
                match matched.transpose()? {
                    picked if !self.field.is_empty() => {
                        let json = json_in(picked.unwrap_or(output))
                            .ok_or_else(|| format!("no JSON in {}", shown()))?;
                        self.json(&field(json)?, expected).ok_or_else(shown)?
                    }
                    picked => self.text(
                        picked.or(output.trim_end().lines().last()).ok_or("no output")?.trim(),
                        expected,
                    ),
                }
            }
        };
        self.order(&mut answer);
        Ok(answer)
    }

    /// Sorts a list, if lists are compared in any order.
    pub fn order(&self, answer: &mut Answer) {
        if let (true, Answer::List(items)) = (self.sorted, answer) {
            items.sort_by(|a, b| a.number().unwrap_or(0.0).total_cmp(&b.number().unwrap_or(0.0)));
        }
    }

    fn json(&self, json: &str, expected: &Answer) -> Option<Answer> {
        match (json.as_bytes().first()?, expected) {
            (b'n', _) => Some(Answer::Null),
            (b'"', _) => Some(self.text(&serde_json::from_str::<String>(json).ok()?, expected)),
            (b'[', Answer::List(right)) => {
                let like = |nth| right.get(nth).or(right.first()).unwrap_or(expected);
                members(json)
                    .iter()
                    .enumerate()
                    .map(|(nth, (_, item))| self.json(item, like(nth)))
                    .collect::<Option<_>>()
                    .map(Answer::List)
            }
            (b'[', _) => serde_json::from_str(json).ok(),
            (b'{', _) => {
                let hex: String = serde_json::from_str(&pick(json, &["$bytes".to_owned()])?).ok()?;
                match expected {
                    Answer::List(_) => {
                        self.json(&serde_json::to_string(&hex::decode(hex).ok()?).ok()?, expected)
                    }
                    _ => Some(Answer::Text(hex)),
                }
            }
            _ => Some(self.text(json, expected)),
        }
    }

    fn text(&self, text: &str, expected: &Answer) -> Answer {
        let bare = text.trim_matches(['"', '\'']);
        let read = match expected {
            Answer::Number(right) => {
                let digits =
                    if self.places > 0 { bare.trim_end_matches(['x', 'X', '×', '%', ' ']) } else { bare };
                digits
                    .parse()
                    .ok()
                    .filter(|value: &f64| value.is_finite())
                    .map(|value| Answer::Number(self.convert(value, *right)))
            }
            Answer::Bool(_) => bare.to_lowercase().parse().ok().map(Answer::Bool),
            Answer::List(right) => {
                let items = bare
                    .split(|c: char| c.is_whitespace() || "[](),;".contains(c))
                    .filter(|item| !item.is_empty());
                let like = |nth| right.get(nth).or(right.first()).unwrap_or(&Answer::Null);
                Some(Answer::List(items.enumerate().map(|(nth, item)| self.text(item, like(nth))).collect()))
            }
            // Node prints a BigInt with an n, and a whole double may come with a point or an exponent.
            Answer::Text(_) if self.is_decimal && !bare.bytes().all(|byte| byte.is_ascii_digit()) => {
                match bare.strip_suffix('n') {
                    Some(digits) => Some(Answer::Text(digits.to_owned())),
                    None => bare
                        .parse()
                        .ok()
                        .filter(|value: &f64| value.fract() == 0.0)
                        .map(|value| Answer::Text(format!("{value:.0}"))),
                }
            }
            _ => None,
        };
        read.unwrap_or_else(|| {
            Answer::Text(if self.source == Origin::Stdout { bare } else { text }.to_owned())
        })
    }

    /// A number in the op's unit. It is a whole number of them only if dividing that number, or multiplying
    /// it by the unit, gives exactly this double: there is no tolerance to hide a wrong floor.
    fn convert(&self, value: f64, right: f64) -> f64 {
        let scale = (0..self.places).fold(1.0, |scale, _| scale * 10.0);
        let stands_for = |whole: &f64| {
            [whole / scale, whole * (1.0 / scale)].iter().any(|made| made.to_bits() == value.to_bits())
        };
        let whole = [right - self.shift, (value * scale).round()].into_iter().find(stands_for);
        let scaled = whole.unwrap_or_else(|| format!("{value}e{}", self.places).parse().unwrap_or(f64::NAN));
        if self.shift == 0.0 { scaled } else { scaled + self.shift }
    }
}
