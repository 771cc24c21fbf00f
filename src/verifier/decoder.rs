//! From what a function or a command gave to an answer in the op's own terms.

use anyhow::{Result, bail, ensure};

use super::{Check, NumberFormat, ResultLocator, Shape, refusal};
use crate::random::SeededRng;
use crate::rule::Rule;
use crate::text::shortened;
use crate::value::Value;

#[derive(Clone, Debug)]
pub(super) struct ResultDecoder {
    locator: ResultLocator,
    pub format: NumberFormat,
    /// A result of the op's type, by which to read one where a refusal was due. With none, any type will do.
    example: Option<Value>,
}

impl ResultDecoder {
    pub fn new(check: &Check, rule: &Rule) -> Result<Self> {
        let example =
            rule.run(&rule.ordinary_inputs(&mut SeededRng::new(&["example"])), &[]).unwrap_or(Value::Null);
        let is_converted =
            check.shape.unit.is_some() && !rule.gives_decimal_text() || check.shape.base.is_some();
        ensure!(
            !(is_converted
                && example.leaves().iter().all(|leaf| matches!(leaf, Value::Text(_) | Value::Bool(_)))),
            "`unit` and `base` go with an op that gives numbers"
        );
        if let Some(stray) = check
            .shape
            .unit_of
            .iter()
            .find(|field| example.field(field).is_none() || check.shape.unit.is_none())
        {
            bail!("`unit_of` names a field of the op's record, and goes with a `unit`; {stray:?} does not");
        }
        Ok(Self {
            locator: ResultLocator::new(check)?,
            format: NumberFormat::new(&check.shape, rule)?,
            example: Some(example),
        })
    }

    /// For results of no known type. Their items count from 0 unless there is a `base`.
    pub fn untyped(check: &Check, rule: &Rule) -> Result<Self> {
        let mut format = NumberFormat::new(&Shape { base: None, ..check.shape.clone() }, rule)?;
        format.unit.shift = check.shape.base.map_or(0.0, |base| -f64::from(base));
        Ok(Self { locator: ResultLocator::new(check)?, format, example: None })
    }

    pub fn is_typed(&self) -> bool {
        self.example.is_some()
    }

    /// The answer in a result, or why there is none. `expected` tells what type to read.
    pub fn answer(&self, result: &str, expected: Option<&Value>) -> Result<Value, String> {
        let shown = || shortened(result.trim(), 200);
        let found = self.locator.find(result).map_err(|missing| format!("{missing} in {:?}", shown()))?;
        match &self.example {
            Some(example) => self.format.answer(&found, expected.unwrap_or(example)),
            None => self.format.untyped(&found),
        }
        .ok_or_else(shown)
    }

    /// Whether the code refused by what it gave, as with `null` or `{ok: false}`.
    pub fn is_refusal(&self, result: &str) -> bool {
        refusal::is_in(result, &self.locator, self.example.as_ref().unwrap_or(&Value::Bool(true)))
    }
}
