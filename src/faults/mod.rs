//! The catalogue of faults. A fault belongs to a stage, so every op with that stage has it.
//!
//! It edits a parameter, changes a value between two stages or replaces a stage, and the faulty rule
//! runs on the same engine as the right one.

mod arithmetic;
mod bounds;
mod collect;
mod derive;
mod encodings;
mod formula;
mod nonces;
mod pasted;
mod pattern;
mod reach;
mod read;
mod rejection;
mod reorder;
mod results;
mod rivals;
mod seeds;
mod words;

use std::sync::Arc;

use crate::reference::{Answer, Input, Outcome, Rule, Stop};
use crate::scheme::{Library, Op};

pub use formula::modulus;
pub use reach::{Gauge, reach_of};

/// One way to get a rule wrong.
#[derive(Clone)]
pub struct Fault {
    /// A stable name, the same on every op.
    pub name: String,
    /// What the verifier does, as a sentence to its author.
    pub says: String,
    /// The clause that it breaks.
    pub clause: &'static str,
    /// What to do about it.
    pub fix: &'static str,
    /// What it acts on.
    pub scope: Scope,
    /// Faults with the same number exclude each other.
    pub slot: usize,
    edit: Arc<dyn Fn(&mut Rule) + Send + Sync>,
}

/// What a fault acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The inputs, so that a player can bring it about at will.
    Inputs,
    /// The way from one word to its result and nothing else, so that a survey of the curve finds it.
    Curve,
    /// The order of a list.
    Order,
    /// Anything else.
    Round,
}

impl Fault {
    /// Whether it is following another known rule.
    pub fn is_rival(&self) -> bool {
        self.slot == rivals::SLOT
    }

    /// Whether all that it changes on a curve is beside the steps, where a survey looks. A clamp's is not.
    pub fn lies_beside_steps(&self) -> bool {
        self.scope == Scope::Curve && self.clause != "4.5"
    }

    /// Whether it changes the order of a list, and nothing else.
    pub fn only_reorders(&self) -> bool {
        self.scope == Scope::Order
    }

    /// The rule with this fault. Of two faults, apply the earlier in the catalogue first.
    pub fn apply(&self, rule: &Rule) -> Rule {
        let mut rule = rule.clone();
        (self.edit)(&mut rule);
        // A verifier does not know what its rule leaves undefined, and carries on as its language does.
        rule.map.iter_mut().for_each(|map| map.undefined_from = None);
        rule.slips.stray_index = Some(collect::stray_index);
        rule
    }
}

/// The faults of an op. Some may turn out never to change its result.
pub fn of(op: &Op) -> Vec<Fault> {
    let mut catalogue = Catalogue { rule: &op.rule, faults: Vec::new() };
    // Faults that replace a whole stage come first, so that a second fault can edit the replacement.
    rivals::add(&mut catalogue, op, Library::built_in().ops());
    let inputs = [seeds::add, nonces::add, pasted::add, encodings::add, derive::add];
    let words = [read::add, rejection::add, words::add];
    let results = [arithmetic::add, bounds::add, formula::add, collect::add, results::add];
    [&[reorder::add as fn(&mut Catalogue<'_>)][..], &inputs, &words, &results]
        .concat()
        .iter()
        .for_each(|add| add(&mut catalogue));
    catalogue.faults
}

/// The same, and following one of the user's own ops. Those play no part in the choice of vectors.
pub fn with_rivals(op: &Op, library: &Library) -> Vec<Fault> {
    let mut catalogue = Catalogue { rule: &op.rule, faults: Vec::new() };
    rivals::add(&mut catalogue, op, &library.ops()[Library::built_in().ops().len()..]);
    [catalogue.faults, of(op)].concat()
}

struct Catalogue<'a> {
    rule: &'a Rule,
    faults: Vec<Fault>,
}

/// Faults that break one clause, have one fix, and exclude each other.
struct Group<'a> {
    faults: &'a mut Vec<Fault>,
    scope: Scope,
    slot: usize,
    clause: &'static str,
    fix: &'static str,
}

impl Catalogue<'_> {
    fn group(&mut self, scope: Scope, clause: &'static str, fix: &'static str) -> Group<'_> {
        Group { slot: self.faults.len(), faults: &mut self.faults, scope, clause, fix }
    }
}

impl Group<'_> {
    fn add(
        &mut self,
        name: impl Into<String>,
        says: impl Into<String>,
        edit: impl Fn(&mut Rule) + Send + Sync + 'static,
    ) {
        let (name, Self { scope, slot, clause, fix, .. }) = (name.into(), &*self);
        if self.faults.iter().all(|fault| fault.name != name) {
            let (scope, slot, edit) = (*scope, *slot, Arc::new(edit));
            self.faults.push(Fault { name, says: says.into(), clause, fix, scope, slot, edit });
        }
    }

    /// A fault that changes or refuses each of the inputs at `positions`, if there are any.
    fn input(
        &mut self,
        positions: &[usize],
        name: impl Into<String>,
        says: impl Into<String>,
        change: impl Fn(&Input) -> Result<Input, Stop> + Send + Sync + 'static,
    ) {
        let positions = positions.to_vec();
        if !positions.is_empty() {
            let slip = Arc::new(move |inputs: &mut [Input]| {
                positions.iter().try_for_each(|&at| change(&inputs[at]).map(|changed| inputs[at] = changed))
            });
            self.add(name, says, move |rule| rule.slips.inputs.push(slip.clone()));
        }
    }

    /// The same for text.
    fn text(
        &mut self,
        positions: &[usize],
        name: impl Into<String>,
        says: impl Into<String>,
        change: impl Fn(&str) -> Result<String, Stop> + Send + Sync + 'static,
    ) {
        self.input(positions, name, says, move |input| change(&input.to_string()).map(Input::Text));
    }

    /// A fault that edits a stage, which `stage` finds in the rule.
    fn stage<S: 'static>(
        &mut self,
        stage: fn(&mut Rule) -> Option<&mut S>,
        name: impl Into<String>,
        says: impl Into<String>,
        edit: impl Fn(&mut S) + Send + Sync + 'static,
    ) {
        self.add(name, says, move |rule| stage(rule).into_iter().for_each(&edit));
    }

    /// A fault that changes the result.
    fn result(
        &mut self,
        name: impl Into<String>,
        says: impl Into<String>,
        change: impl Fn(Answer) -> Outcome + Send + Sync + 'static,
    ) {
        let slip = Arc::new(change);
        self.add(name, says, move |rule| rule.slips.results.push(slip.clone()));
    }
}

/// A row of a table of faults: a name, what the verifier does, and the change that this makes.
type Row<F> = (&'static str, &'static str, F);

/// What a faulty verifier does when it throws.
const THROWS: Stop = Stop::Refused("the verifier throws");
/// What a faulty verifier does where that depends on details that the fault leaves open. It may even be
/// right, unlike any other undefined outcome of a faulty rule, such as an infinity.
pub const ANYTHING: Stop = Stop::Undefined("it depends on the verifier");

/// `value`, unless the verifier throws.
fn unless<T>(throws: bool, value: T) -> Result<T, Stop> {
    if throws { Err(THROWS) } else { Ok(value) }
}
