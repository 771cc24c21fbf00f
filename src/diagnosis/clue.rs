//! What is known of one round, and whether a faulty rule agrees with it.

use super::hashes::{Reading, View};
use crate::engine::{Event, Trace};
use crate::faults::Mutant;
use crate::implementation::Subject;
use crate::observation::{Got, Observation};
use crate::value::{NoResult, Outcome, Value};

#[derive(Clone, Debug)]
pub(super) struct Clue {
    pub seen: Observation,
    /// The hashes that the verifier computed, if it has shown them.
    pub view: Option<View>,
    /// Whether diagnosis asked it, so that it is no vector of the run.
    pub is_fresh: bool,
    /// Whether its numbers came in another unit.
    is_converted: bool,
}

/// How a faulty rule's outcome agrees with what was seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Agreement {
    Predicts,
    /// The fault leaves this outcome open.
    Allows,
    /// The verifier broke down, which no fault need account for.
    Ignores,
    Contradicts,
}

/// A faulty rule's round, held against a clue.
pub(super) struct Comparison {
    pub reading: Reading,
    /// How the answer agrees, given the verifier's own digests.
    pub answer: Agreement,
}

impl Comparison {
    pub fn hashes_alike(&self) -> bool {
        self.reading.parted.is_none()
    }

    pub fn contradicts(&self) -> bool {
        !self.hashes_alike() || self.answer == Agreement::Contradicts
    }
}

impl Clue {
    pub fn new(subject: &Subject, seen: Observation, is_fresh: bool) -> Self {
        Self { seen, view: None, is_fresh, is_converted: subject.unit.places > 0 }
    }

    pub fn compare(&self, rule: &Mutant) -> Comparison {
        let reading = Reading::of(rule, &self.seen.vector, self.view.as_ref());
        // Converting rounds a fraction, or a number past 2^49, once more.
        let is_blurred = |predicted: &Value, got: &Value| {
            let is_near = |predicted: f64, got: f64| {
                let is_exact = predicted.fract() == 0.0 && predicted.abs() < 5e14;
                predicted == got || !is_exact && (predicted - got).abs() <= predicted.abs() * 1e-15
            };
            predicted.matches(got, &is_near)
                && (!self.is_failure() || self.seen.vector.is_failed_by(&reading.outcome))
        };
        let answer = match (&reading.outcome, self.answer()) {
            (Ok(predicted), Some(got)) if self.is_converted && is_blurred(predicted, got) => {
                Agreement::Predicts
            }
            (outcome, _) => agreement(outcome, &self.seen),
        };
        Comparison { answer, reading }
    }

    /// The rule's round on the verifier's own digests.
    pub fn trace(&self, rule: &Mutant) -> Trace {
        Trace::record(|recorder| Reading::watch(rule, &self.seen.vector, self.view.as_ref(), recorder))
    }

    /// Whether that round rejects a word.
    pub fn rejects(&self, rule: &Mutant) -> bool {
        let is_rejected = |event: &Event| matches!(event, Event::Word(position, word) if position.limit.is_some_and(|limit| *word >= limit));
        self.trace(rule).events.iter().any(is_rejected)
    }

    pub fn is_failure(&self) -> bool {
        self.seen.wrong.is_some()
    }

    pub fn is_ordinary(&self) -> bool {
        self.seen.vector.edge.is_none()
    }

    /// The value that the verifier gave, right or wrong.
    pub fn answer(&self) -> Option<&Value> {
        match &self.seen.wrong {
            None => self.seen.vector.expected.as_ref(),
            Some(Got::Answer(answer)) => Some(answer),
            Some(_) => None,
        }
    }

    /// What the rule gives on the verifier's own digests, and what the verifier gave.
    pub fn answers(&self, rule: &Mutant) -> Option<(Value, &Value)> {
        self.compare(rule).reading.outcome.ok().zip(self.answer())
    }
}

/// Whether a verifier's answer is the predicted one, as its language may write it.
fn is_alike(predicted: &Value, got: &Value) -> bool {
    match (predicted, got) {
        (Value::List(predicted), Value::List(got)) => {
            predicted.len() == got.len()
                && predicted.iter().zip(got).all(|(predicted, got)| is_alike(predicted, got))
        }
        (Value::Null, Value::Text(text)) => {
            ["NaN", "nan", "undefined", "null", "None"].contains(&text.as_str())
        }
        // Languages write a large double with all its digits, or with no more than the 17 that identify it.
        (Value::Text(predicted), Value::Text(got)) if predicted != got => {
            let digits = got.split(['e', 'E']).next().unwrap_or_default().replace('.', "");
            let double = got.parse::<f64>().ok().filter(|_| digits.trim_end_matches('0').len() <= 17);
            double
                .is_some_and(|double| double.abs() >= 2_f64.powi(53) && format!("{double:.0}") == *predicted)
        }
        _ => predicted.accepts(got),
    }
}

fn agreement(outcome: &Outcome, seen: &Observation) -> Agreement {
    let agrees = match (outcome, &seen.wrong) {
        (Err(NoResult::Refused(_)), Some(Got::Crash(_))) if seen.vector.expected.is_some() => true,
        (_, Some(got)) if got.is_breakdown() => return Agreement::Ignores,
        (Err(NoResult::Undefined(_)), None) if seen.vector.expected.is_some() => false,
        (Err(NoResult::Undefined(_) | NoResult::Unpredictable), _) => return Agreement::Allows,
        (Ok(predicted), None) => {
            seen.vector.expected.as_ref().is_some_and(|right| is_alike(predicted, right))
        }
        (Err(NoResult::Refused(_)), None) => seen.vector.expected.is_none(),
        (Ok(predicted), Some(Got::Answer(got))) => {
            is_alike(predicted, got) && seen.vector.is_failed_by(outcome)
        }
        (Ok(Value::Null), Some(Got::Malformed(_))) => true,
        // JavaScript gives undefined where other languages throw for an index out of range.
        (Err(NoResult::Refused(_)), Some(Got::Answer(Value::List(items)))) => items.contains(&Value::Null),
        (Err(NoResult::Refused(_)), Some(Got::Refusal(_))) => seen.vector.expected.is_some(),
        _ => false,
    };
    if agrees { Agreement::Predicts } else { Agreement::Contradicts }
}
