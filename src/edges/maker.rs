//! Makes edge vectors from chosen inputs.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Plan, is_offered};
use crate::random::Dice;
use crate::reference::{Input, Rule};
use crate::scheme::Op;
use crate::vectors::{Edge, Family, Reach, Vector};

/// How many random rounds show how many answers an op has.
const TRIALS: usize = 64;

pub(super) struct Maker<'a> {
    pub op: &'a Op,
    pub rule: &'a Rule,
    pub vectors: Vec<Vector>,
    seed: &'a str,
    /// A round with many draws, so that a wrong digest seldom gives the right answer by chance.
    round: Plan,
    /// How often each seed or nonce is tried, since an op with few answers forgives a wrong one.
    copies: usize,
}

impl<'a> Maker<'a> {
    pub fn new(op: &'a Op, seed: &'a str) -> Self {
        let (rule, round, mut dice) = (&op.rule, Plan::anything(&op.rule), Dice::new(&["answers"]));
        let answers = (0..TRIALS).filter_map(|_| rule.run(&round.inputs(rule, &mut dice), &[]).ok());
        let copies = match answers.map(|answer| answer.to_string()).collect::<HashSet<_>>().len() {
            ..16 => 3,
            16..45 => 2,
            _ => 1,
        };
        Self { op, rule, vectors: Vec::new(), seed, round, copies }
    }

    /// A stream for one edge alone, so that a new edge changes no vector that exists.
    pub fn dice(&self, family: &Family, note: &str) -> Dice {
        Dice::new(&[self.seed, &self.op.name, family.name, note])
    }

    /// Random seeds, in a round with many draws.
    pub fn inputs(&self, dice: &mut Dice) -> Vec<Input> {
        self.round.inputs(self.rule, dice)
    }

    /// Vectors with each of `values` at `position`, and random inputs around it.
    pub fn vary(
        &mut self,
        family: &'static Family,
        note: &str,
        reach: Reach,
        position: usize,
        values: impl IntoIterator<Item = Input>,
    ) {
        let param = &self.rule.params[position];
        let edge = Edge::new(family, format!("{}: {note}", param.name), reach);
        let values: Vec<Input> = values.into_iter().collect();
        // An edge with one value has no others to back it up.
        let copies = if values.len() == 1 { self.copies + 2 } else { self.copies };
        for value in values {
            let mut dice = self.dice(family, &format!("{}: {value}", edge.note));
            for _ in 0..if value.to_string().len() < 100 { copies } else { 1 } {
                let mut input = self.inputs(&mut dice);
                input[position] = value.clone();
                self.add(input, &edge);
            }
        }
    }

    /// A vector for these inputs, if a casino offers them and they keep to the pinned values.
    pub fn add(&mut self, input: Vec<Input>, edge: &Arc<Edge>) {
        if self.rule.keeps_pins(&input) && is_offered(self.rule, &input) {
            self.vectors.extend(Vector::new(self.rule, input, Vec::new(), Some(edge.clone())));
        }
    }
}
