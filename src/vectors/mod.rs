//! Vectors: inputs with their right answers, how they are made, and the files that hold them.

mod cursor;
#[expect(missing_docs, reason = "each family describes itself")]
pub mod family;
mod json;
mod ordinary;
mod reach;
mod read;
mod set;
mod write;

use std::cmp::Reverse;
use std::sync::Arc;

pub use family::Family;
pub use json::{named_inputs, write_ascii};
pub use ordinary::{ordinary_inputs, ordinary_value};
pub use reach::{Reach, grouped};
pub use read::StoredFile;
pub use set::{DEFAULT_RANDOM, DEFAULT_SEED, Recipe};
pub use write::{write_dir, written_files};

use crate::reference::{Answer, Forgery, Hash, Input, Outcome, Rule, Stop};
use crate::scheme::Op;

/// The format version of vector files.
pub const VECTOR_FORMAT: u32 = 1;

/// One question for a verifier, and the right answer.
#[derive(Clone, Debug)]
pub struct Vector {
    /// The inputs, in positional order.
    pub input: Vec<Input>,
    /// The digests to use in place of real ones (clause 7.5).
    pub forged: Vec<Forgery>,
    /// The right answer, or `None` where the verifier must refuse.
    pub expected: Option<Answer>,
    /// The edge that it aims at, or `None` if it is an ordinary round.
    pub edge: Option<Arc<Edge>>,
}

/// A class of rounds, of which vectors are samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    /// Its family.
    pub family: &'static Family,
    /// What sets it apart, such as "3 rejected, then word 9999". It is unique within the op.
    pub note: String,
    /// How often honest play gets there.
    pub reach: Reach,
}

impl Edge {
    /// An edge, to be shared by its vectors.
    pub fn new(family: &'static Family, note: impl Into<String>, reach: Reach) -> Arc<Self> {
        Arc::new(Self { family, note: note.into(), reach })
    }
}

impl Vector {
    /// The vector for a round, unless the rule leaves it undefined (clause 6.4).
    pub fn new(
        rule: &Rule,
        input: Vec<Input>,
        forged: Vec<Forgery>,
        edge: Option<Arc<Edge>>,
    ) -> Option<Self> {
        Self::try_new(rule, input, forged, edge).ok()
    }

    /// The vector for a round, or why the rule leaves it undefined.
    pub fn try_new(
        rule: &Rule,
        input: Vec<Input>,
        forged: Vec<Forgery>,
        edge: Option<Arc<Edge>>,
    ) -> Result<Self, &'static str> {
        let expected = match rule.run(&input, &forged) {
            Ok(answer) => Some(answer),
            Err(Stop::Refused(_)) => None,
            Err(Stop::Undefined(why)) => return Err(why),
        };
        Ok(Self { input, forged, expected, edge })
    }

    /// Its family.
    pub fn family(&self) -> &'static Family {
        self.edge.as_ref().map_or(&family::ORDINARY, |edge| edge.family)
    }

    /// What tells its edge from the op's other edges, unless it is ordinary.
    pub fn edge_key(&self) -> Option<(&'static str, &str)> {
        self.edge.as_ref().map(|edge| (edge.family.name, edge.note.as_str()))
    }

    /// How often honest play gets to rounds like it.
    pub fn reach(&self) -> Reach {
        self.edge.as_ref().map_or(Reach::Share(1.0), |edge| edge.reach)
    }

    /// Whether a refusal counts as skipped, not as wrong (clause 1.1).
    pub fn may_refuse(&self) -> bool {
        self.family().name == family::ODD_SEEDS.name
    }

    /// Whether a verifier that follows `faulty` surely fails it.
    pub fn catches(&self, faulty: &Rule) -> bool {
        self.is_failed_by(&faulty.run(&self.input, &self.forged))
    }

    /// Whether this outcome surely fails it.
    pub fn is_failed_by(&self, outcome: &Outcome) -> bool {
        match outcome {
            Ok(answer) => !self.expected.as_ref().is_some_and(|right| right.accepts(answer)),
            Err(Stop::Refused(_)) => self.expected.is_some() && !self.may_refuse(),
            Err(stop) => *stop != crate::faults::ANYTHING && !self.may_refuse(),
        }
    }

    /// Its id, which comes from the op, the family, the input and the forgery, never from a position.
    pub fn id(&self, op: &Op) -> String {
        let mut request = Vec::with_capacity(256);
        self.write_request(op, &mut request);
        self.id_of_request(op, &request)
    }

    /// The op of the vector that has this id, if it is an id.
    pub fn op_of(id: &str) -> Option<&str> {
        id.rsplit_once('/').map(|(op, _)| op).filter(|op| op.contains('/'))
    }

    fn id_of_request(&self, op: &Op, request: &[u8]) -> String {
        let digest = Hash::Sha256.of(None, &[self.family().name.as_bytes(), b" ", request].concat());
        [&op.name, "/", &digest.to_string()[..16]].concat()
    }

    /// Its rank as an example: real seeds before forged digests, common before rare, short before long.
    pub fn complexity(&self) -> (usize, Reverse<u64>, usize) {
        let len = self.input.iter().map(|input| input.to_string().len()).sum();
        (self.forged.len(), Reverse(self.reach().weight().to_bits()), len)
    }
}
