//! A rule with some faults: their edits of the rule, and their hooks into the engine.

use std::borrow::Cow;
use std::sync::Arc;

use crate::engine::{HashCall, Hooks, Trace, WordPosition};
use crate::rule::{Digest, Forgery, Rule};
use crate::value::{NoResult, Outcome, Value};

/// What a faulty verifier does when it throws.
pub(super) const THROWS: NoResult = NoResult::Refused("the verifier throws");

type EditInputs = dyn Fn(&mut [Value]) -> Result<(), NoResult> + Send + Sync;

/// A change that a fault makes to a value on its way through the engine. Any number of them act in turn.
#[derive(Clone)]
pub(super) enum Hook {
    Inputs(Arc<EditInputs>),
    Counter(Arc<dyn Fn(u64) -> u64 + Send + Sync>),
    Encode(fn(&str) -> Vec<u8>),
    Hashing(fn(&mut HashCall)),
    Block(fn(&Digest) -> Digest),
    /// A block is dropped when a read would fit it exactly.
    DropOnExactFit,
    /// Takes a word and its width.
    Word(Arc<dyn Fn(i128, usize) -> Result<i128, NoResult> + Send + Sync>),
    Result(Arc<dyn Fn(Value) -> Outcome + Send + Sync>),
}

/// A rule as a verifier with some faults follows it.
#[derive(Clone)]
pub struct Mutant {
    pub rule: Rule,
    pub(super) hooks: Vec<Hook>,
    /// Whether its list is sorted at the very end, to be compared in any order.
    pub(super) is_sorted: bool,
    /// Whether any fault has done more to it than add a hook.
    pub(super) is_edited: bool,
}

impl From<&Rule> for Mutant {
    /// A verifier with no fault yet. It does not know what its rule leaves undefined, and carries on there.
    fn from(rule: &Rule) -> Self {
        let mut rule = Rule { open: Arc::default(), ..rule.clone() };
        rule.body
            .formulas_mut()
            .into_iter()
            .for_each(|it| (it.undefined_from, it.undefined_if) = (None, None));
        Self { rule, hooks: Vec::new(), is_sorted: false, is_edited: false }
    }
}

impl Mutant {
    /// The mutant whose lists are compared in any order.
    pub fn sorted(self) -> Self {
        Self { is_sorted: true, ..self }
    }

    pub fn run(&self, inputs: &[Value], forged: &[Forgery]) -> Outcome {
        self.ordered(self.rule.run_with(inputs, forged, &mut [&mut &self.hooks[..]]))
    }

    /// Runs a round, and shows each of `watchers` each value as the faults leave it.
    pub fn run_watched(
        &self,
        inputs: &[Value],
        forged: &[Forgery],
        watchers: &mut [&mut dyn Hooks],
    ) -> Outcome {
        let mut own = &self.hooks[..];
        let watchers = watchers.iter_mut().map(|watcher| &mut **watcher as &mut dyn Hooks);
        let mut hooks = Vec::from_iter([&mut own as &mut dyn Hooks].into_iter().chain(watchers));
        self.ordered(self.rule.run_with(inputs, forged, &mut hooks))
    }

    /// Whether its faults act on inputs alone and do nothing to these, which is far quicker to see than a round.
    pub fn leaves_alone(&self, inputs: &[Value]) -> bool {
        let is_idle = |hook: &Hook| match hook {
            Hook::Inputs(change) => {
                let mut changed = inputs.to_vec();
                change(&mut changed).is_ok() && changed == inputs
            }
            _ => false,
        };
        !self.is_edited && self.hooks.iter().all(is_idle)
    }

    fn ordered(&self, mut outcome: Outcome) -> Outcome {
        outcome.iter_mut().filter(|_| self.is_sorted).for_each(Value::sort);
        outcome
    }

    pub fn trace(&self, inputs: &[Value], forged: &[Forgery]) -> Trace {
        Trace::record(|recorder| self.run_watched(inputs, forged, &mut [recorder]))
    }

    #[cfg(test)]
    pub fn hook_count(&self) -> usize {
        self.hooks.len()
    }

    /// The number that it takes a word of this width for.
    pub fn word(&self, word: u64, bits: usize) -> Result<i128, NoResult> {
        changed_word(&self.hooks, word.into(), bits)
    }
}

fn changed_word(hooks: &[Hook], word: i128, bits: usize) -> Result<i128, NoResult> {
    hooks.iter().try_fold(
        word,
        |word, hook| if let Hook::Word(change) = hook { change(word, bits) } else { Ok(word) },
    )
}

impl Hooks for &[Hook] {
    fn inputs(&mut self, inputs: &mut Cow<'_, [Value]>) -> Result<(), NoResult> {
        self.iter().try_for_each(|hook| {
            if let Hook::Inputs(change) = hook { change(inputs.to_mut()) } else { Ok(()) }
        })
    }

    fn counter(&mut self, counter: u64) -> u64 {
        self.iter().fold(
            counter,
            |counter, hook| if let Hook::Counter(change) = hook { change(counter) } else { counter },
        )
    }

    fn encode(&mut self, text: &str) -> Option<Vec<u8>> {
        self.iter().find_map(|hook| if let Hook::Encode(encode) = hook { Some(encode(text)) } else { None })
    }

    fn hashing(&mut self, call: &mut HashCall) {
        for hook in *self {
            if let Hook::Hashing(change) = hook {
                change(call);
            }
        }
    }

    fn block(&mut self, _: usize, digest: &mut Digest) {
        *digest = self
            .iter()
            .fold(*digest, |it, hook| if let Hook::Block(change) = hook { change(&it) } else { it });
    }

    fn drops_block(&mut self, left: usize, wanted: usize) -> bool {
        left == wanted && self.iter().any(|hook| matches!(hook, Hook::DropOnExactFit))
    }

    fn word(&mut self, position: &WordPosition, word: i128) -> Result<i128, NoResult> {
        changed_word(self, word, position.bits)
    }

    /// JavaScript and Python count a negative index from the end, and `splice` drops a fraction.
    fn stray_index(&mut self, drawn: &Value, len: usize) -> Option<Result<usize, NoResult>> {
        let index: Option<isize> = drawn.number().and_then(num_traits::cast);
        let at = index.and_then(|index| {
            if index < 0 { len.checked_add_signed(index) } else { Some(index.unsigned_abs()) }
        });
        Some(at.filter(|&at| at < len).ok_or(THROWS))
    }

    fn result(&mut self, result: Value) -> Outcome {
        self.iter()
            .try_fold(result, |it, hook| if let Hook::Result(change) = hook { change(it) } else { Ok(it) })
    }
}
