//! Anything that answers is an implementation: a process, a function behind a host, or a closure.

use std::sync::Arc;

use crate::observation::{Hashed, Response};
use crate::scheme::Op;
use crate::value::Value;
use crate::vector::Vector;

/// One op as an implementation offers it.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The op, with the implementation's fixed inputs pinned.
    pub op: Op,
    /// The name of the verifier in reports.
    pub label: String,
    /// Whether lists are compared in ascending order.
    pub is_sorted: bool,
    /// Whether it is handed each digest, and so does no hashing.
    pub takes_digest: bool,
    pub unit: Unit,
}

/// How a verifier's numbers stand to the op's: the op's is the verifier's times `10^places`, plus `shift`.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub places: usize,
    pub shift: f64,
    /// The fields of a record that `places` is for, if not all.
    pub fields: Arc<[String]>,
}

impl Unit {
    pub fn is_the_ops(&self) -> bool {
        self.places == 0 && self.shift == 0.0
    }

    /// The unit of one field of a record.
    pub fn of_field(&self, name: &str) -> Self {
        let applies = self.fields.is_empty() || self.fields.iter().any(|field| field == name);
        Self { places: if applies { self.places } else { 0 }, ..self.clone() }
    }

    /// A result of the op as the verifier would give it.
    pub fn express(&self, result: &Value) -> Value {
        if let Value::Record(fields) = result {
            let field = |(name, field): &(String, Value)| (name.clone(), self.of_field(name).express(field));
            return Value::Record(fields.iter().map(field).collect());
        }
        let moved = |number: f64| format!("{}e-{}", number - self.shift, self.places).parse::<f64>().ok();
        result.map_leaves(&|leaf| moved(leaf.number()?).map(Value::from))
    }
}

impl Subject {
    /// An op that is offered just as its rule has it.
    pub fn new(op: Op, label: String) -> Self {
        Self { is_sorted: op.is_order_free, op, label, takes_digest: false, unit: Unit::default() }
    }

    /// Puts a result in the order in which it is compared.
    pub fn order(&self, result: &mut Value) {
        if self.is_sorted {
            result.sort();
        }
    }
}

/// A vector on its way to an implementation.
pub struct Question {
    /// The index of its subject.
    pub subject: usize,
    /// The asker's own number. Crashes and hangs are budgeted for each mark.
    pub mark: usize,
    pub vector: Vector,
}

/// Is given each question with its response, in any order and on any thread.
pub type OnResponse<'a> = &'a (dyn Fn(Question, Response) + Sync);

pub trait Implementation: Sync {
    fn subjects(&self) -> Vec<&Subject>;

    /// Why forged digests cannot reach it, unless they may.
    fn why_unforgeable(&self) -> Option<&'static str>;

    /// Asks each question. An error says why the implementation could not be reached.
    fn ask(
        &self,
        questions: &mut (dyn Iterator<Item = Question> + Send),
        on_response: OnResponse<'_>,
    ) -> Result<(), String>;

    /// The hashes that it computes for each of some vectors of a subject, if it can show them.
    fn hashes(&self, _subject: usize, _vectors: &[&Vector]) -> Option<Vec<Vec<Hashed>>> {
        None
    }

    /// Whether a call costs so much that not every vector is asked by default.
    fn is_slow(&self) -> bool {
        false
    }

    /// Whether its interface has room for a vector's inputs.
    fn can_carry(&self, _subject: usize, _vector: &Vector) -> bool {
        true
    }

    /// A copy that has answered nothing yet and answers one question at a time, if one can be made.
    fn afresh(&self) -> Option<Box<dyn Implementation + Send + '_>> {
        None
    }

    /// Whether the user stopped it before it had answered everything.
    fn was_interrupted(&self) -> bool {
        false
    }
}
