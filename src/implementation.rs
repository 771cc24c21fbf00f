//! Anything that answers is an implementation: a process, a function behind a host, or a closure.

use crate::observation::Response;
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
}

impl Subject {
    /// An op that is offered just as its rule has it.
    pub fn new(op: Op, label: String) -> Self {
        Self { is_sorted: op.is_order_free, op, label, takes_digest: false }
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

    /// Whether a call costs so much that not every vector is asked by default.
    fn is_slow(&self) -> bool {
        false
    }

    /// Whether its interface has room for a vector's inputs.
    fn can_carry(&self, _subject: usize, _vector: &Vector) -> bool {
        true
    }

    /// A copy that has answered nothing yet and answers one question at a time, if one can be made.
    fn afresh(&self) -> Option<Box<dyn Implementation + '_>> {
        None
    }

    /// Whether the user stopped it before it had answered everything.
    fn was_interrupted(&self) -> bool {
        false
    }
}
