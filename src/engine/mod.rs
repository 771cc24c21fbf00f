//! Runs a rule. Faults, forging and tracing all act on it from outside, through [`Hooks`].
//!
//! Clause numbers are those of `spec/stages.md`.

mod blocks;
mod collect;
mod hooks;
mod sites;
mod trace;
mod words;

use std::borrow::Cow;

pub use hooks::{HashCall, Hooks, WordPosition};
pub use sites::{DrawSite, Rank};
pub use trace::{Event, Trace, show_outcome};
use words::Cursor;

use crate::rule::expr::{Arithmetic, Note, Vars};
use crate::rule::{Action, Block, Forgery, Formula, MAX_DRAWS, Repeat, Rule};
use crate::value::{NoResult, Outcome, Value};

/// A round in progress.
struct Round<'a, 'h> {
    rule: &'a Rule,
    inputs: &'a [Value],
    forged: &'a [Forgery],
    /// What the steps so far have named.
    named: Vec<Value>,
    /// How far each stream has been read, once it is open.
    cursors: Vec<Option<Cursor>>,
    hooks: &'a mut [&'h mut dyn Hooks],
    watcher: Option<&'a dyn Fn(Note<'_>)>,
}

impl Rule {
    /// The outcome of a round, with each of `forged` in place of its real digest.
    pub fn run(&self, inputs: &[Value], forged: &[Forgery]) -> Outcome {
        self.unless_open(self.run_with(inputs, forged, &mut []), inputs, forged)
    }

    /// The `outcome` of a round, or none if a rival reading of an open point gives another (clause 6.4).
    pub fn unless_open(&self, outcome: Outcome, inputs: &[Value], forged: &[Forgery]) -> Outcome {
        let mut rivals = self.open.iter().flat_map(|point| &point.rivals);
        let is_undefined = matches!(outcome, Err(NoResult::Undefined(_)));
        match is_undefined || rivals.all(|rival| is_same(&outcome, &rival.run(inputs, forged))) {
            true => outcome,
            false => Err(NoResult::Undefined("the readings of an open point differ")),
        }
    }

    /// The outcome of a round in which each of `hooks`, in turn, sees and may change each value. Open points are
    /// left aside, since a hook may make a round that no rival reading can play again.
    pub fn run_with(&self, inputs: &[Value], forged: &[Forgery], hooks: &mut [&mut dyn Hooks]) -> Outcome {
        self.run_noted(inputs, forged, hooks, None)
    }

    /// The outcome of a round, whose turns are also shown to `watcher`.
    pub fn run_noted(
        &self,
        inputs: &[Value],
        forged: &[Forgery],
        hooks: &mut [&mut dyn Hooks],
        watcher: Option<&dyn Fn(Note<'_>)>,
    ) -> Outcome {
        if inputs.len() != self.params.len() {
            return Err(NoResult::Undefined("the op takes another number of inputs"));
        }
        let mut inputs = Cow::Borrowed(inputs);
        hooks.iter_mut().try_for_each(|hook| hook.inputs(&mut inputs))?;
        self.params.iter().zip(inputs.iter()).try_for_each(|(param, input)| param.kind.check(input))?;
        let mut round = Round {
            rule: self,
            inputs: &inputs,
            forged,
            named: Vec::new(),
            cursors: Vec::new(),
            hooks,
            watcher,
        };
        let result = round.block(&self.body)?;
        hooks.iter_mut().try_fold(result, |result, hook| hook.result(result))
    }
}

/// Whether one verifier can be right on both outcomes.
pub fn is_same(a: &Outcome, b: &Outcome) -> bool {
    match (a, b) {
        (Ok(a), Ok(b)) => a.accepts(b),
        _ => matches!((a, b), (Err(NoResult::Refused(_)), Err(NoResult::Refused(_)))),
    }
}

impl Round<'_, '_> {
    fn vars(&self) -> Vars<'_> {
        Vars { named: &self.named, watcher: self.watcher, ..Vars::of(self.inputs) }
    }

    fn block(&mut self, block: &Block) -> Outcome {
        let outer = self.named.len();
        for (nth, step) in block.steps.iter().enumerate() {
            let value = match &step.action {
                Action::Digest(stream) => Value::Text(self.digest(*stream, 0)?.to_string()),
                Action::Draw(draw) => self.collect(draw)?,
                Action::Let(formula) => self.formula(formula)?,
                Action::Repeat(repeat) => self.repeat(&step.name, repeat)?,
            };
            // Most results are the last step's value, which then need not be copied.
            if nth + 1 == block.steps.len() && block.result.is_slot(self.inputs.len() + self.named.len()) {
                self.named.truncate(outer);
                return Ok(value);
            }
            self.hooks.iter_mut().for_each(|hook| hook.named(&step.name, &value));
            self.named.push(value);
        }
        let result = self.formula(&block.result);
        self.named.truncate(outer);
        result
    }

    fn formula(&mut self, formula: &Formula) -> Outcome {
        let vars = Vars { named: &self.named, watcher: self.watcher, ..Vars::of(self.inputs) };
        apply(formula, &vars, self.hooks)
    }

    fn repeat(&mut self, name: &str, repeat: &Repeat) -> Outcome {
        let times = repeat.times.value(Arithmetic::Exact, &self.vars())?.integer();
        let times = times.and_then(|times| usize::try_from(times).ok()).filter(|&times| times <= MAX_DRAWS);
        let list = self.named.len();
        self.named.extend([Value::List(Vec::new()), Value::Null]);
        let times = times.ok_or(NoResult::Undefined("a step repeats from 0 to 4,096 times"))?;
        for index in 0..times {
            self.named[list + 1] = index.into();
            if !repeat.condition.as_ref().map_or(Ok(true), |condition| condition.holds(&self.vars()))? {
                break;
            }
            let item = self.block(&repeat.body)?;
            if let Value::List(items) = &mut self.named[list] {
                items.push(item);
            }
        }
        if repeat.condition.is_some() {
            let count = self.named[list].items().map_or(0, <[Value]>::len);
            self.vars().note(Note::Repeated(name, count, count == times));
        }
        self.named.truncate(list + 1);
        Ok(self.named.swap_remove(list))
    }
}

fn apply(formula: &Formula, vars: &Vars<'_>, hooks: &mut [&mut dyn Hooks]) -> Outcome {
    if let Some(value) = formula.excepted(vars) {
        return Ok(value.clone());
    }
    let outcome = formula.apply(vars);
    hooks.iter_mut().for_each(|hook| hook.worked_out(formula, vars, &outcome));
    outcome
}
