//! Collects the faults of one rule.

use std::ops::RangeInclusive;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::{Fault, Hook, Mutant, Scope, Stage};
use crate::rule::expr::Expr;
use crate::rule::{Draw, Formula, Rule};
use crate::value::{NoResult, Outcome, Value};

/// How many of the lowest values of a fault's number diagnosis tries.
const SMALL_NUMBERS: usize = 128;

pub(super) struct Catalogue<'a> {
    pub rule: &'a Rule,
    /// For diagnosis: the numbers that were measured. Each fault with a number then has the small ones too.
    measured: Option<&'a [f64]>,
    /// What the names end in of the faults that are added now. It tells one step's faults from another's.
    pub suffix: String,
    faults: IndexMap<String, Fault>,
}

/// Faults that break one clause, have one fix, and exclude each other.
pub(super) struct Group<'a> {
    rule: &'a Rule,
    faults: &'a mut IndexMap<String, Fault>,
    suffix: &'a str,
    pub id: usize,
    pub scope: Scope,
    clause: &'static str,
    pub fix: &'static str,
}

impl<'a> Catalogue<'a> {
    pub fn new(rule: &'a Rule, measured: Option<&'a [f64]>) -> Self {
        Self { rule, measured, suffix: String::new(), faults: IndexMap::new() }
    }

    pub fn group(&mut self, scope: Scope, clause: &'static str, fix: &'static str) -> Group<'_> {
        Group {
            rule: self.rule,
            suffix: &self.suffix,
            id: self.faults.len(),
            faults: &mut self.faults,
            scope,
            clause,
            fix,
        }
    }

    /// The values of a fault's number that make sense: the usual ones, and for diagnosis, the small and the measured.
    pub fn numbers(
        &self,
        usual: impl IntoIterator<Item = u32>,
        sensible: RangeInclusive<u32>,
    ) -> IndexSet<u32> {
        let small = sensible.clone().take(if self.measured.is_some() { SMALL_NUMBERS } else { 0 });
        let measured =
            self.measured().into_iter().filter_map(|it| Value::from(it).integer()?.try_into().ok());
        usual.into_iter().chain(small).chain(measured).filter(|number| sensible.contains(number)).collect()
    }

    pub fn measured(&self) -> Vec<f64> {
        self.measured.unwrap_or_default().to_vec()
    }

    pub fn into_faults(self) -> Vec<Fault> {
        self.faults.into_values().collect()
    }
}

impl Group<'_> {
    /// Adds a fault, unless there is one of this name.
    pub fn add(
        &mut self,
        name: impl Into<String>,
        says: impl Into<String>,
        effect: impl Fn(&mut Mutant) + Send + Sync + 'static,
    ) -> &mut Fault {
        let &mut Self { scope, id: group, clause, fix, .. } = self;
        self.faults.entry(name.into() + self.suffix).or_insert_with_key(|name| {
            let (name, says, effect) = (name.clone(), says.into(), Arc::new(effect));
            let is_of_input = scope == Scope::Inputs && clause == "6.2";
            let stage = if is_of_input { Stage::Input } else { Stage::of_clause(clause) };
            let (is_doubles_for_exact, is_unusual) = Default::default();
            Fault { name, says, clause, fix, stage, scope, group, is_doubles_for_exact, is_unusual, effect }
        })
    }

    pub fn hook(&mut self, name: impl Into<String>, says: impl Into<String>, hook: Hook) {
        self.add(name, says, move |mutant| mutant.hooks.push(hook.clone()));
    }

    /// A fault that changes or refuses each of the inputs at `positions`, if there are any.
    pub fn input(
        &mut self,
        positions: &[usize],
        name: impl Into<String>,
        says: impl Into<String>,
        change: impl Fn(&Value) -> Outcome + Send + Sync + 'static,
    ) {
        let positions = positions.to_vec();
        if !positions.is_empty() {
            let change_each = move |inputs: &mut [Value]| {
                positions.iter().try_for_each(|&at| change(&inputs[at]).map(|changed| inputs[at] = changed))
            };
            self.hook(name, says, Hook::Inputs(Arc::new(change_each)));
        }
    }

    /// A fault that changes or refuses the text of each of the inputs at `positions`.
    pub fn text(
        &mut self,
        positions: &[usize],
        name: impl Into<String>,
        says: impl Into<String>,
        change: impl Fn(&str) -> Result<String, NoResult> + Send + Sync + 'static,
    ) {
        self.input(positions, name, says, move |input| change(&input.typed()).map(Value::Text));
    }

    /// A fault that edits a draw, and each other that reads as it does: a verifier has one helper for them all.
    pub fn draw(
        &mut self,
        draw: &Draw,
        name: impl Into<String>,
        says: impl Into<String>,
        edit: impl Fn(&mut Draw) + Send + Sync + 'static,
    ) {
        let alike: Vec<bool> = self
            .rule
            .draws()
            .iter()
            .map(|other| other.read == draw.read && (self.suffix.is_empty() || other.collect == draw.collect))
            .collect();
        self.add(name, says, move |mutant| {
            mutant
                .rule
                .draws_mut()
                .into_iter()
                .zip(&alike)
                .filter(|(_, is)| **is)
                .for_each(|(draw, _)| edit(draw));
        });
    }

    /// A fault that edits a formula, wherever the rule has it.
    pub fn formula(
        &mut self,
        formula: &Formula,
        name: impl Into<String>,
        says: impl Into<String>,
        edit: impl Fn(&mut Formula) + Send + Sync + 'static,
    ) -> &mut Fault {
        let alike: Vec<bool> = self.rule.body.formulas().into_iter().map(|other| other == formula).collect();
        self.add(name, says, move |mutant| {
            mutant
                .rule
                .body
                .formulas_mut()
                .into_iter()
                .zip(&alike)
                .filter(|(_, is)| **is)
                .for_each(|(it, _)| edit(it));
        })
    }

    /// A fault that rewrites the parts of a formula that `change` has an answer for: all, or the `nth`.
    pub fn rewrite(
        &mut self,
        (formula, nth): (&Formula, Option<usize>),
        name: impl Into<String>,
        says: impl Into<String>,
        change: impl Fn(&Expr) -> Option<Expr> + Send + Sync + 'static,
    ) {
        self.formula(formula, name, says, move |formula| {
            let mut places = 0..;
            let mut is_wanted = |_: &Expr| nth.is_none() || places.next() == nth;
            formula.expr = Arc::new(formula.expr.rewrite(&mut |part| change(part).filter(&mut is_wanted)));
        });
    }

    /// A fault that changes the result.
    pub fn result(
        &mut self,
        name: impl Into<String>,
        says: impl Into<String>,
        change: impl Fn(Value) -> Outcome + Send + Sync + 'static,
    ) {
        let hook = Hook::Result(Arc::new(change));
        let fault = self.add(name, says, move |mutant| mutant.hooks.push(hook.clone()));
        // What is done to the result is done after the digest has been read.
        if fault.stage != Stage::Collect {
            fault.stage = Stage::Map;
        }
    }
}
