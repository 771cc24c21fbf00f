//! What bets are held against: an op's rule, or a verifier.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::implementation::{Implementation, Question};
use crate::observation::{Gap, Got, Response};
use crate::scheme::Op;
use crate::sync::lock;
use crate::value::{NoResult, Value};
use crate::vector::Vector;

/// Why a bet has no result to be compared with.
#[derive(Clone, Debug)]
pub(super) enum NoAnswer {
    /// The reason quotes no value, so that equal reasons can be counted.
    Unasked(Gap, String),
    /// The verifier refused the bet, or broke down.
    Failed(Got),
}

pub(super) type Answer = Result<Value, NoAnswer>;

#[derive(Clone, Copy)]
pub struct Oracle<'a> {
    pub op: &'a Op,
    /// Whether the op has a rule, and is not only a list of inputs.
    pub has_rule: bool,
    /// The verifier that answers in place of the rule.
    pub verifier: Option<&'a dyn Implementation>,
}

impl From<NoResult> for NoAnswer {
    fn from(why: NoResult) -> Self {
        Self::Unasked(Gap::Chosen, format!("the rule gives no result ({why})"))
    }
}

impl<'a> Oracle<'a> {
    pub fn of_rule(op: &'a Op) -> Self {
        Self { op, has_rule: true, verifier: None }
    }

    /// What reports call it.
    pub(super) fn name(&self) -> &str {
        self.verifier.map_or(&self.op.name, |verifier| &verifier.subjects()[0].label)
    }

    pub(super) fn is_slow(&self) -> bool {
        self.verifier.is_some_and(Implementation::is_slow)
    }

    /// The answer for the inputs of each round.
    pub(super) fn answers(&self, rounds: &[impl AsRef<[Value]> + Sync]) -> Vec<Answer> {
        let (rule, rounds) = (&self.op.rule, rounds.iter().map(AsRef::as_ref));
        let Some(verifier) = self.verifier else {
            return rounds.map(|inputs| Ok(rule.run(inputs, &[])?)).collect();
        };
        let mut questions = rounds.clone().map(|inputs| {
            // The rule's result tells of what type and length the verifier's is.
            let expected = rule.run(inputs, &[]).ok().filter(|_| self.has_rule).or(Some(Value::Null));
            let vector = Vector { input: inputs.to_vec(), forged: Vec::new(), expected, edge: None };
            Question { subject: 0, mark: 0, vector }
        });
        let answers = Mutex::new(HashMap::new());
        let asked = verifier.ask(&mut questions, &|question, response| {
            let answer = match response {
                Response::Got(Got::Answer(answer)) => Ok(answer),
                Response::Got(got) => Err(NoAnswer::Failed(got)),
                Response::Unasked(gap, why) => Err(NoAnswer::Unasked(gap, why)),
            };
            lock(&answers).insert(question.vector.input, answer);
        });
        let why = asked.err().unwrap_or_else(|| "the run was interrupted".to_owned());
        let (answers, lost) = (lock(&answers), Err(NoAnswer::Unasked(Gap::Lost, why)));
        rounds.map(|inputs| answers.get(inputs).unwrap_or(&lost).clone()).collect()
    }
}
