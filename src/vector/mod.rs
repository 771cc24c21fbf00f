//! A vector: inputs with their right answer, and the one function that judges an answer.

pub mod family;
pub mod json;
mod reach;

use std::cmp::Reverse;
use std::sync::Arc;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub use family::Family;
pub use reach::Reach;

use crate::faults::Mutant;
use crate::rule::{Forgery, Hash, Rule};
use crate::scheme::Op;
use crate::value::{NoResult, Outcome, Value};

/// One question for a verifier, and the right answer.
#[derive(Clone, Debug)]
pub struct Vector {
    /// The inputs, in positional order.
    pub input: Vec<Value>,
    /// The digests to use in place of real ones (clause 7.5).
    pub forged: Vec<Forgery>,
    /// The right answer, or `None` where the verifier must refuse.
    pub expected: Option<Value>,
    /// The edge that it aims at, or `None` if it is an ordinary round.
    pub edge: Option<Arc<Edge>>,
}

/// A class of rounds, of which vectors are samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub family: &'static Family,
    /// What sets it apart within its family, such as "3 rejected". Its vectors are drawn from this name, and
    /// files of finds store it, so it never changes. To reword it, set `wording`.
    pub name: String,
    pub wording: Option<String>,
    /// How often honest play gets there.
    pub reach: Reach,
}

impl Edge {
    /// An edge, to be shared by its vectors.
    pub fn new(family: &'static Family, name: impl Into<String>, reach: Reach) -> Arc<Self> {
        Arc::new(Self { family, name: name.into(), wording: None, reach })
    }

    /// What people are told of it.
    pub fn note(&self) -> &str {
        self.wording.as_ref().unwrap_or(&self.name)
    }
}

/// What an implementation did with a vector.
#[derive(Clone, Copy)]
pub enum Given<'a> {
    Answer(&'a Value),
    Refusal,
}

/// What the rule makes of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    Right,
    Wrong,
    /// A refusal that the rule allows, and that shows nothing (clause 1.1).
    Excused,
}

impl Vector {
    /// The vector for a round, unless the rule leaves it undefined (clause 6.4).
    pub fn new(
        rule: &Rule,
        input: Vec<Value>,
        forged: Vec<Forgery>,
        edge: Option<Arc<Edge>>,
    ) -> Option<Self> {
        Self::try_new(rule, input, forged, edge).ok()
    }

    /// The vector for a round, or why the rule leaves it undefined.
    pub fn try_new(
        rule: &Rule,
        input: Vec<Value>,
        forged: Vec<Forgery>,
        edge: Option<Arc<Edge>>,
    ) -> Result<Self, &'static str> {
        let outcome = rule.run(&input, &forged);
        Self::from_outcome(input, forged, outcome, edge)
    }

    /// The vector that expects this outcome, or why there is none.
    pub fn from_outcome(
        input: Vec<Value>,
        forged: Vec<Forgery>,
        outcome: Outcome,
        edge: Option<Arc<Edge>>,
    ) -> Result<Self, &'static str> {
        let expected = match outcome {
            Ok(answer) => Some(answer),
            Err(NoResult::Refused(_)) => None,
            Err(NoResult::Undefined(why)) => return Err(why),
            Err(NoResult::Unpredictable) => return Err("a fault leaves the result open"),
        };
        Ok(Self { input, forged, expected, edge })
    }

    pub fn family(&self) -> &'static Family {
        self.edge.as_ref().map_or(&family::ORDINARY, |edge| edge.family)
    }

    /// What tells its edge from the op's other edges, unless it is ordinary.
    pub fn edge_key(&self) -> Option<(&'static str, &str)> {
        self.edge.as_ref().map(|edge| (edge.family.name, edge.name.as_str()))
    }

    /// How often honest play gets to rounds like it.
    pub fn reach(&self) -> Reach {
        self.edge.as_ref().map_or(Reach::Share(1.0), |edge| edge.reach)
    }

    /// Whether a refusal counts as skipped, not as wrong (clause 1.1).
    pub fn may_refuse(&self) -> bool {
        self.family().name == family::ODD_SEEDS.name
    }

    /// Judges what an implementation did. Every check of an answer comes here.
    pub fn judge(&self, given: Given<'_>) -> Ruling {
        match (&self.expected, given) {
            (Some(right), Given::Answer(answer)) if right.accepts(answer) => Ruling::Right,
            (None, Given::Refusal) => Ruling::Right,
            (Some(_), Given::Refusal) if self.may_refuse() => Ruling::Excused,
            _ => Ruling::Wrong,
        }
    }

    /// Whether a verifier that follows `faulty` surely fails it.
    pub fn catches(&self, faulty: &Mutant) -> bool {
        !faulty.leaves_alone(&self.input) && self.is_failed_by(&faulty.run(&self.input, &self.forged))
    }

    /// Whether a verifier with this outcome surely fails it.
    pub fn is_failed_by(&self, outcome: &Outcome) -> bool {
        match outcome {
            Ok(answer) => self.judge(Given::Answer(answer)) == Ruling::Wrong,
            Err(NoResult::Refused(_)) => self.judge(Given::Refusal) == Ruling::Wrong,
            // A verifier may give anything there, or throw.
            Err(NoResult::Undefined(_)) => !self.may_refuse(),
            Err(NoResult::Unpredictable) => false,
        }
    }

    /// The vector's id, which comes from the op, the family, the input and the forgery, never from a position.
    pub fn id(&self, op: &Op) -> String {
        let mut request = Vec::with_capacity(256);
        self.write_request(op, &mut request);
        self.id_of_request(op, &request)
    }

    /// An id that spells its inputs out, for a round that is in no suite. `_` and two hex digits stand for a byte.
    pub fn spelt_id(&self, op: &Op) -> String {
        let spelt = |input: &Value| utf8_percent_encode(&input.typed(), NON_ALPHANUMERIC).to_string();
        format!("{}/={}", op.name, Vec::from_iter(self.input.iter().map(spelt)).join(",").replace('%', "_"))
    }

    /// The vector that a [`Vector::spelt_id`] stands for.
    pub fn from_spelt_id(op: &Op, id: &str) -> Option<Self> {
        let spelt = id.strip_prefix(&op.name)?.strip_prefix("/=")?.replace('_', "%");
        let words =
            Some(Vec::from_iter(spelt.split(','))).filter(|words| words.len() == op.rule.params.len())?;
        let inputs = op.rule.params.iter().zip(words);
        let inputs =
            inputs.map(|(param, word)| param.kind.parse(&percent_decode_str(word).decode_utf8().ok()?).ok());
        Self::new(&op.rule, inputs.collect::<Option<_>>()?, Vec::new(), None)
    }

    /// The op of the vector that has this id, if it is an id.
    pub fn op_of(id: &str) -> Option<&str> {
        id.rsplit_once('/').map(|(op, _)| op).filter(|op| op.contains('/'))
    }

    fn id_of_request(&self, op: &Op, request: &[u8]) -> String {
        let digest = Hash::Sha256.of(None, &[self.family().name.as_bytes(), b" ", request].concat());
        [&op.name, "/", &digest.to_string()[..16]].concat()
    }

    /// A key that sorts plain examples first: real seeds before forged, common before rare, short before long.
    pub fn complexity(&self) -> (usize, Reverse<u64>, usize) {
        let len = self.input.iter().map(|input| input.typed().len()).sum();
        (self.forged.len(), Reverse(self.reach().weight().to_bits()), len)
    }
}
