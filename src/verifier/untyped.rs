//! Reads a result when nothing says what type it should have, as where two implementations are compared.

use serde_json::value::RawValue;

use super::locator::members;
use super::{Found, NumberFormat, plain_key};
use crate::value::Value;

/// How deep a result may nest.
const MAX_DEPTH: usize = 16;

impl NumberFormat {
    /// What was found, as what it is. An integer that a double would round is kept as its digits.
    pub fn untyped(&self, found: &Found<'_>) -> Option<Value> {
        match found {
            Found::Json(json) => self.untyped_json(json, MAX_DEPTH),
            Found::Text(text) if serde_json::from_str::<&RawValue>(text).is_ok() => {
                self.untyped_json(text, MAX_DEPTH)
            }
            Found::Text(text) => Some(self.untyped_text(text)),
        }
    }

    fn untyped_json(&self, json: &str, depth: usize) -> Option<Value> {
        let below = depth.checked_sub(1)?;
        match json.as_bytes().first()? {
            b'[' => members(json)?.values().map(|item| self.untyped_json(item, below)).collect(),
            b'{' => {
                let fields = members(json)?;
                if let Some(hex) = fields.get("$bytes") {
                    return serde_json::from_str(hex).ok();
                }
                let field = |(name, field): (&String, &&str)| {
                    let name = self.words.renamed(name);
                    let format = Self { unit: self.unit.of_field(name), ..self.clone() };
                    Some((plain_key(name), format.untyped_json(field, below)?))
                };
                // A part that a host has cut could hide any difference.
                fields
                    .iter()
                    .filter(|_| !fields.contains_key("$cut"))
                    .map(field)
                    .collect::<Option<Vec<_>>>()
                    .filter(|it| !it.is_empty())
                    .map(Value::Record)
            }
            b'"' => Some(self.untyped_text(&serde_json::from_str::<String>(json).ok()?)),
            _ if json.len() > 15 && json.bytes().skip(1).all(|byte| byte.is_ascii_digit()) => {
                let exact =
                    serde_json::from_str::<Value>(json).ok().filter(|number| number.integer().is_some());
                Some(exact.and_then(|_| self.converted(json)).unwrap_or_else(|| json.into()))
            }
            _ if self.words.renamed(json) != json => Some(self.words.renamed(json).into()),
            _ => self.converted(json).or_else(|| serde_json::from_str(json).ok()),
        }
    }

    /// Text stays text, unless the user has given its unit.
    fn untyped_text(&self, text: &str) -> Value {
        let number = (!self.unit.is_the_ops()).then(|| self.converted(text)).flatten();
        number.unwrap_or_else(|| self.words.renamed(text).into())
    }
}
