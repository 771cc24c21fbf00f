//! How a verifier spells an answer: its type, `unit`, `base` and `rename`.

use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use regex::Regex;
use serde_json::value::RawValue;

use super::locator::members;
use super::words::{Words, plain_key};
use super::{Found, Shape};
use crate::implementation::Unit;
use crate::rule::Rule;
use crate::rule::expr::Arithmetic;
use crate::value::Value;

/// The units, each at its number of decimal places.
const UNITS: [f64; 13] = [1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12];

/// How a verifier spells an answer.
#[derive(Clone, Debug)]
pub struct NumberFormat {
    pub unit: Unit,
    /// Whether the op gives an integer as decimal text (clause 6.2).
    pub(super) is_decimal: bool,
    pub(super) words: Arc<Words>,
}

impl NumberFormat {
    pub fn new(shape: &Shape, rule: &Rule) -> Result<Self> {
        let places = UNITS.iter().position(|&known| known == shape.unit.unwrap_or(1.0));
        let shift = |base: i32| {
            let first = first_item(rule)
                .context("`base` goes with an op that counts its results from a first one")?;
            anyhow::Ok(first - f64::from(base))
        };
        Ok(Self {
            unit: Unit {
                places: places.context("`unit` is a power of ten from 1 down to 1e-12, such as 0.01")?,
                shift: shape.base.map_or(Ok(0.0), shift)?,
                fields: shape.unit_of.as_slice().into(),
            },
            is_decimal: rule.gives_decimal_text(),
            words: Arc::new(Words::new(&shape.rename, rule)?),
        })
    }

    /// What was found, read as the type of `expected` if it can be, and else as what it is.
    pub fn answer(&self, found: &Found<'_>, expected: &Value) -> Option<Value> {
        match found {
            Found::Json(json) => self.json(json, expected),
            Found::Text(text)
                if is_nested(expected)
                    && let Some(answer) = self.json(text, expected) =>
            {
                Some(answer)
            }
            Found::Text(text) => Some(self.text(text.trim_matches(['"', '\'']), expected)),
        }
    }

    fn json(&self, json: &str, expected: &Value) -> Option<Value> {
        match (json.as_bytes().first()?, expected) {
            (b'"', _) => Some(self.text(&serde_json::from_str::<String>(json).ok()?, expected)),
            (b'[', Value::List(right)) => {
                let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
                let items = items.iter().zip(types(right)).map(|(item, like)| self.json(item.get(), like));
                items.collect::<Option<_>>().map(Value::List)
            }
            (b'{', Value::Record(right)) => {
                let theirs = members(json)?;
                // A verifier may give more fields than the op has, but each of the op's must be there.
                let field = |(key, like): &(String, Value)| {
                    let found = theirs
                        .iter()
                        .filter(|(name, _)| plain_key(self.words.renamed(name)) == plain_key(key));
                    let found =
                        found.min_by_key(|(name, _)| (self.words.renamed(name) == *name, *name != key));
                    let format = Self { unit: self.unit.of_field(key), ..self.clone() };
                    Some((key.clone(), format.json(found?.1, like)?))
                };
                right.iter().map(field).collect::<Option<_>>().map(Value::Record)
            }
            (b'{', _) => {
                let hex: String = serde_json::from_str(members(json)?.get("$bytes")?).ok()?;
                let Value::List(_) = expected else { return Some(Value::Text(hex)) };
                self.json(&serde_json::to_string(&hex::decode(hex).ok()?).ok()?, expected)
            }
            _ => self.typed(json, expected).or_else(|| serde_json::from_str(json).ok()),
        }
    }

    fn text(&self, text: &str, expected: &Value) -> Value {
        let Value::List(right) = expected else {
            return self.typed(text, expected).unwrap_or_else(|| Value::Text(text.to_owned()));
        };
        let is_between = |c: char| c.is_whitespace() || "[](){},;\"'".contains(c);
        let items = text.split(is_between).filter(|item| !item.is_empty());
        Value::List(items.zip(types(right)).map(|(item, like)| self.text(item, like)).collect())
    }

    /// A number, a boolean or a big integer, if the text is what `expected` is.
    fn typed(&self, text: &str, expected: &Value) -> Option<Value> {
        match expected {
            // Past 2^53, exact digits say more than the double that is nearest to them.
            Value::Number(right) if self.unit.places > 0 && self.is_exactly(text, *right) => {
                Some(expected.clone())
            }
            Value::Number(right) => {
                Some(Value::Number(self.convert(self.number(self.words.renamed(text))?, *right)))
            }
            Value::Bool(_) => self.words.renamed(text).to_lowercase().parse().ok().map(Value::Bool),
            Value::Text(_) if self.is_decimal => {
                let digits = if self.unit.places == 0 { text.to_owned() } else { plain_number(text) };
                integer_digits(&digits, self.unit.places).map(Value::Text)
            }
            Value::Text(_) => self.words.label(text).map(Value::Text),
            _ => None,
        }
    }

    /// The number in some text, after `unit` and `base`.
    pub(super) fn converted(&self, text: &str) -> Option<Value> {
        Some(Value::Number(self.convert(self.number(text)?, f64::NAN)))
    }

    fn is_exactly(&self, text: &str, right: f64) -> bool {
        let units = || integer_digits(&plain_number(text), self.unit.places)?.parse::<f64>().ok();
        right.abs() >= 1e15 && units().is_some_and(|units| units + self.unit.shift == right)
    }

    fn number(&self, text: &str) -> Option<f64> {
        let for_people = || plain_number(text).parse().ok().filter(|_| self.unit.places > 0);
        without_n(text).parse().ok().or_else(for_people).filter(|value: &f64| value.is_finite())
    }

    /// A number in the op's unit. It is a whole number of them only if dividing that number, or multiplying
    /// it by the unit, gives exactly this double: there is no tolerance to hide a wrong floor.
    fn convert(&self, value: f64, right: f64) -> f64 {
        let scaled = if self.unit.places == 0 { value } else { self.scale(value, right - self.unit.shift) };
        // This also turns -0 into 0, which is how a page or JSON.stringify would show it.
        scaled + self.unit.shift
    }

    fn scale(&self, value: f64, right: f64) -> f64 {
        let scale = (0..self.unit.places).fold(1.0, |scale, _| scale * 10.0);
        let gives_value = |whole: &f64| [whole / scale, whole * UNITS[self.unit.places]].contains(&value);
        // Several huge numbers give the same double, so the right one is tried first.
        if let Some(whole) = [right, (value * scale).round()].into_iter().find(gives_value) {
            return whole;
        }
        // Moving the decimal point keeps the verifier's digits, but may round to the right answer.
        let moved = format!("{value}e{}", self.unit.places).parse().unwrap_or(f64::NAN);
        if moved == right { moved.next_up() } else { moved }
    }
}

/// The number that an op's items start from: the first of its pool, or the least result of a draw.
fn first_item(rule: &Rule) -> Option<f64> {
    let site = rule.draw_sites().into_iter().next()?;
    let results: Vec<f64> = match site.step.pool() {
        Some(pool) => pool
            .items
            .value(Arithmetic::Exact, &site.vars(0))
            .ok()?
            .items()?
            .iter()
            .filter_map(Value::number)
            .collect(),
        // The least result is at an end of the words, or after a remainder, among the lowest ones.
        None => (0..site.top().min(1 << 12)).chain([site.top()]).map(|word| site.number(word)).collect(),
    };
    results.into_iter().filter(|result| result.is_finite()).reduce(f64::min)
}

/// A number that is written for people, as `1,234.50x` is, without its marks. Other text is left as it is.
fn plain_number(text: &str) -> String {
    static FOR_PEOPLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[xX×]?(\d{1,3}(?:,\d{3})+\.\d+|[\d.]+(?:[eE]\+?\d+)?) ?[xX×%]?$")
            .expect("a valid pattern")
    });
    FOR_PEOPLE.captures(text).map_or_else(|| text.to_owned(), |found| found[1].replace(',', ""))
}

/// Whether it is a record or a list of lists, which a command can give only as JSON.
fn is_nested(value: &Value) -> bool {
    matches!(value, Value::Record(_)) || value.members().iter().any(|member| !member.members().is_empty())
}

/// For each item of a list, the answer whose type it should have.
fn types(right: &[Value]) -> impl Iterator<Item = &Value> {
    right.iter().chain(std::iter::repeat(right.first().unwrap_or(&Value::Null)))
}

/// Node prints a `BigInt` with an n after it.
fn without_n(text: &str) -> &str {
    text.strip_suffix('n').unwrap_or(text)
}

/// The digits of a number times `10^places`, if that is whole. It may come as `12n`, `12.0` or `1.2e21`.
fn integer_digits(text: &str, places: usize) -> Option<String> {
    if text.contains(['e', 'E']) {
        let double = text.parse().ok().filter(|double: &f64| double.fract() == 0.0)?;
        return integer_digits(&format!("{double:.0}"), places);
    }
    let (whole, fraction) = without_n(text).split_once('.').unwrap_or((without_n(text), ""));
    let fraction = Some(fraction.trim_end_matches('0')).filter(|fraction| fraction.len() <= places)?;
    let units: num_bigint::BigInt = format!("{whole}{fraction:0<places$}").parse().ok()?;
    Some(if places == 0 { whole.to_owned() } else { units.to_string() })
}
