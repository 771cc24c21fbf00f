//! From what a verifier gave to an answer in the op's own terms.

use anyhow::{Result, ensure};

use super::subject::Put;
use super::{Check, Form, Place, refusal};
use crate::output::shortened;
use crate::random::Dice;
use crate::reference::Answer;
use crate::scheme::Op;
use crate::vectors::ordinary_inputs;

/// How to read the results of one op.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Where the answer is and what form it has. On the protocol it is JSON of the op's own type.
    shape: Option<(Place, Form)>,
    /// Whether lists are compared in ascending order.
    pub sorted: bool,
    /// A result of the op's type, by which to read one where a refusal was due.
    example: Answer,
}

impl Reading {
    /// Takes a result for JSON of the op's own type.
    pub(super) const RAW: Self = Self { shape: None, sorted: false, example: Answer::Null };

    pub(super) fn new(check: &Check, op: &Op, put: &Put) -> Result<Self> {
        let (rule, sorted) = (&op.rule, check.sorted || op.is_order_free);
        if let Put::Protocol = put {
            return Ok(Self { sorted, ..Self::RAW });
        }
        let inputs = ordinary_inputs(rule, &mut Dice::new(&["example"]));
        let example = rule.run(&inputs, &[]).unwrap_or(Answer::Null);
        let item = if let Answer::List(items) = &example { items.first() } else { Some(&example) };
        let is_decimal = rule.map.as_ref().is_some_and(|map| map.string);
        let is_converted = check.unit.is_some() && !is_decimal || check.base.is_some();
        ensure!(
            !(is_converted && matches!(item, Some(Answer::Text(_) | Answer::Bool(_)))),
            "`unit` and `base` go with an op that gives numbers"
        );
        let shape = (Place::new(check)?, Form::new(check.unit, check.base, rule)?);
        Ok(Self { shape: Some(shape), sorted, example })
    }

    /// The answer in a result, or why there is none. `expected` tells what type to read.
    pub fn answer(&self, result: &str, expected: Option<&Answer>) -> Result<Answer, String> {
        let shown = || shortened(result.trim(), 200);
        let answer = match &self.shape {
            None => serde_json::from_str(result).ok(),
            Some((place, form)) => {
                let found = place.find(result).map_err(|missing| format!("{missing} in {:?}", shown()))?;
                form.answer(&found, expected.unwrap_or(&self.example))
            }
        };
        let mut answer = answer.ok_or_else(shown)?;
        self.order(&mut answer);
        Ok(answer)
    }

    /// Whether a function or a command refused by what it gave, as with `null` or `{ok: false}`.
    /// On the protocol only `error` refuses (clause 7.3).
    pub fn is_refusal(&self, result: &str) -> bool {
        self.shape.as_ref().is_some_and(|(place, _)| refusal::is_in(result, place, &self.example))
    }

    /// Sorts a list, if lists are compared in any order.
    pub fn order(&self, answer: &mut Answer) {
        if self.sorted {
            answer.sort();
        }
    }
}
