//! From the cells that show a bet's result to a value in the op's own unit and words.

use std::collections::HashMap;

use anyhow::{Result, bail};
use serde_json::Value as Json;

use crate::history::{self, ResultColumn, Shown, plain};
use crate::scheme::Op;
use crate::text::shortened;
use crate::value::Value;
use crate::verifier::{NumberFormat, Shape};

/// A double that has been printed and read may be off by this share of itself.
const PRINTING: f64 = 1e-14;

/// What the user says of how results are shown.
pub struct FileShape<'a> {
    /// Only `unit`, `base`, `rename` and `sorted` count.
    pub shape: &'a Shape,
    pub is_rounded: bool,
}

/// One column of results, as it is read.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub column: ResultColumn,
    /// Its position among a bet's shown cells.
    pub at: usize,
    pub mark: char,
    /// The op's number is the one shown times 10 to this power.
    pub places: i32,
    /// The most decimals that the column shows.
    pub shown_places: i32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Reading {
    pub parts: Vec<Part>,
    /// What to add to each number, where the file counts its items from another one.
    pub shift: f64,
    /// The op's word for each of the file's.
    pub words: HashMap<String, String>,
    pub is_sorted: bool,
    /// Whether a result counts as right if it is the op's, rounded to the decimals shown.
    pub is_rounded: bool,
}

impl Part {
    /// How many of the op's units the last decimal shown stands for.
    pub fn step(&self) -> f64 {
        10_f64.powi(self.places - self.shown_places)
    }

    /// This part of a result.
    pub fn of<'a>(&self, result: &'a Value) -> Option<&'a Value> {
        self.column.field.as_ref().map_or(Some(result), |name| field(result, name))
    }
}

fn field<'a>(record: &'a Value, name: &str) -> Option<&'a Value> {
    let Value::Record(fields) = record else { return None };
    record.field(name).or_else(|| fields.iter().find(|(key, _)| plain(key) == plain(name)).map(|(_, it)| it))
}

fn is_same(right: f64, seen: f64) -> bool {
    (right - seen).abs() <= right.abs() * PRINTING && (right - seen).abs() < 1.0
}

/// Whether one number is another, rounded up or down to a multiple of `step`.
fn is_rounded_to(step: f64, exact: f64, rounded: f64) -> bool {
    let is_multiple = is_same((rounded / step).round(), rounded / step);
    is_same(exact, rounded) || is_multiple && (exact - rounded).abs() < step * (1.0 - 1e-9)
}

impl Reading {
    /// A reading with no columns yet, and the unit if the user gave it.
    pub fn blank(op: &Op, FileShape { shape, is_rounded }: &FileShape<'_>) -> Result<(Self, Option<i32>)> {
        let unit = NumberFormat::new(shape, &op.rule)?.unit;
        let renames = shape.rename.iter().filter_map(|text| text.rsplit_once('='));
        let words =
            op.aliases().chain(renames).map(|(theirs, ours)| (theirs.to_owned(), ours.to_owned())).collect();
        let is_sorted = shape.sorted || op.is_order_free;
        let reading =
            Self { parts: Vec::new(), shift: unit.shift, words, is_sorted, is_rounded: *is_rounded };
        Ok((reading, shape.unit.and(unit.places.try_into().ok())))
    }

    /// What a bet's cells say, as a value like `right`, or `None` if they hold no result.
    pub fn seen(&self, shown: &[String], right: &Value) -> Result<Option<Value>> {
        let mut fields = Vec::new();
        for part in &self.parts {
            let (text, like) = (shown[part.at].as_str(), part.of(right).unwrap_or(&Value::Null));
            match (self.value(part, text, like).filter(|_| !text.is_empty()), &part.column.field) {
                (Some(seen), None) => return Ok(Some(seen)),
                (Some(seen), Some(name)) => fields.push((name.clone(), seen)),
                (None, _) if text.contains(char::is_numeric) => {
                    bail!(
                        "its {} is {:?}, where a result is like {}",
                        part.column.heading,
                        shortened(text, 80),
                        shortened(&like.json(), 80)
                    )
                }
                (None, _) => return Ok(None),
            }
        }
        Ok(Some(Value::Record(fields)))
    }

    /// Some text as a value of the type of `like`.
    pub fn value(&self, part: &Part, text: &str, like: &Value) -> Option<Value> {
        let text = self.words.get(text).map_or(text, String::as_str);
        let of_json = |json: &Json, like: &Value| match json {
            Json::String(text) => self.value(part, text, like),
            Json::Bool(is) if like.number().is_some() => Some(u8::from(*is).into()),
            other => self.value(&Part { mark: '.', ..part.clone() }, &other.to_string(), like),
        };
        match like {
            Value::Number(_) => {
                Some((Shown::parse(text, part.mark)?.times_ten_to(part.places) + self.shift).into())
            }
            Value::Bool(_) => {
                let said = |words: [&str; 5]| words.contains(&plain(text).as_str());
                let is_true = said(["true", "1", "yes", "win", "won"]);
                (is_true || said(["false", "0", "no", "lose", "loss"])).then_some(is_true.into())
            }
            Value::Text(right) if right.eq_ignore_ascii_case(text) => Some(like.clone()),
            // A verifier may give its number as text.
            Value::Text(right) if right.len() < 16 && right.parse::<f64>().is_ok_and(f64::is_finite) => {
                let number = Shown::parse(text, part.mark).map(|shown| shown.times_ten_to(part.places));
                Some(if number == right.parse().ok() { like.clone() } else { text.into() })
            }
            Value::Text(_) | Value::Null => Some(text.into()),
            Value::List(right) => {
                let likes = right.iter().chain(std::iter::repeat(right.first().unwrap_or(&Value::Null)));
                if let Ok(Json::Array(items)) = serde_json::from_str(text) {
                    return items.iter().zip(likes).map(|(item, like)| of_json(item, like)).collect();
                }
                let mut items = Vec::from_iter(history::items(text).flat_map(|item| item.split('-')));
                // A path of left and right may be written with nothing between its steps.
                if items.len() == 1 && right.len() > 1 && text.chars().count() == right.len() {
                    items = text.split_inclusive(|_| true).collect();
                }
                let part = Part { mark: '.', ..part.clone() };
                items.into_iter().zip(likes).map(|(item, like)| self.value(&part, item, like)).collect()
            }
            Value::Record(right) => {
                let Ok(Json::Object(fields)) = serde_json::from_str(text) else { return None };
                let own =
                    |name: &str| fields.iter().find(|(key, _)| plain(key) == plain(name)).map(|(_, it)| it);
                let field = |(name, like): &(String, Value)| Some((name.clone(), of_json(own(name)?, like)?));
                right.iter().map(field).collect::<Option<_>>().map(Value::Record)
            }
        }
    }

    /// The parts of a result that the file shows, in the order in which they are compared.
    pub fn comparable(&self, result: &Value) -> Value {
        let field = |part: &Part| Some((part.column.field.clone()?, part.of(result)?.clone()));
        let fields = self.parts.iter().map(field).collect::<Option<_>>();
        let mut result = fields.map_or_else(|| result.clone(), Value::Record);
        if self.is_sorted {
            result.sort();
        }
        result
    }

    fn all_parts(&self, right: &Value, seen: &Value, alike: impl Fn(&Part, f64, f64) -> bool) -> bool {
        let sorted = self.is_sorted.then(|| [right, seen].map(|result| self.comparable(result)));
        let [right, seen] = sorted.as_ref().map_or([right, seen], <[Value; 2]>::each_ref);
        self.parts.iter().all(|part| {
            let both = part.of(right).zip(part.of(seen));
            both.is_some_and(|(right, seen)| right.matches(seen, &|right, seen| alike(part, right, seen)))
        })
    }

    pub fn fits(&self, right: &Value, seen: &Value) -> bool {
        if self.is_rounded {
            self.fits_rounded(right, seen)
        } else {
            self.all_parts(right, seen, |_, a, b| is_same(a, b))
        }
    }

    /// Whether a result differs from the right one only in how many decimals it has.
    pub fn fits_rounded(&self, right: &Value, seen: &Value) -> bool {
        self.all_parts(right, seen, |part, right, seen| match part.step() {
            step if step > 1.0 || right.fract() != 0.0 => is_rounded_to(step, right, seen),
            _ => is_same(right, seen) || seen.fract() != 0.0 && is_rounded_to(1.0, seen, right),
        })
    }

    /// A result as the file would show it.
    pub fn as_shown(&self, result: &Value) -> Value {
        let shown = |part: &Part| {
            let moved = |number: f64| format!("{}e{}", number - self.shift, -part.places).parse::<f64>().ok();
            part.of(result).unwrap_or(result).map_leaves(&|leaf| moved(leaf.number()?).map(Value::from))
        };
        match &self.parts[..] {
            [whole] if whole.column.field.is_none() => shown(whole),
            parts => Value::Record(
                parts.iter().map(|it| (it.column.field.clone().unwrap_or_default(), shown(it))).collect(),
            ),
        }
    }

    /// Says which columns were read, and in what unit.
    pub fn note(&self) -> Option<String> {
        let column = |part: &Part| match part.places {
            0 => format!("{:?}", part.column.heading),
            places => format!("{:?} (unit {})", part.column.heading, 10_f64.powi(-places)),
        };
        let is_plain = self.parts.iter().all(|part| part.column.is_chosen && part.places == 0);
        (!is_plain).then(|| {
            format!(
                "The results were read from {}.",
                Vec::from_iter(self.parts.iter().map(column)).join(", ")
            )
        })
    }
}
