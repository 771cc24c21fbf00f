//! The edges of a rule. They belong to stages, so a user's scheme gets them with no new code.

mod curve;
mod digests;
mod parameters;
mod plan;
mod rejections;
mod seeds;
mod sites;
mod steps;
mod survey;
mod surveyed;

use std::collections::HashSet;

pub use parameters::is_offered;
pub use plan::{Plan, Shape, Words, probes, share};
pub use sites::{Rank, Site, sites};
pub use survey::Survey;
pub use surveyed::{survey_table, surveys};

use crate::mine::{self, Finds};
use crate::random::Dice;
use crate::reference::{Input, Rule};
use crate::scheme::Op;
use crate::vectors::{Edge, Family, Reach, Vector, ordinary_inputs};

/// The digests that an op should be tried on, which can be forged or searched for.
pub fn plans(op: &Op) -> Vec<Plan> {
    let mut plans = Vec::new();
    digests::patterns(&op.rule, &mut plans);
    for (site, survey) in surveys(op) {
        digests::words(&op.rule, &site, &mut plans);
        rejections::add(&op.rule, &site, &mut plans);
        curve::add(&op.rule, &site, survey.as_deref(), &mut plans);
    }
    plans.retain(|plan| !matches!(&plan.shape, Shape::Reads { last, .. } if last.is_empty()));
    plans
}

/// The edge vectors of an op, those with real seeds first.
pub fn vectors(op: &Op, seed: &str, finds: &Finds) -> Vec<Vector> {
    let plans = plans(op);
    let mut vectors = unmined(op, seed, &plans);
    let real = mine::real_seeds(op, &plans, finds);
    vectors.extend(
        real.into_iter().filter_map(|(edge, input)| Vector::new(&op.rule, input, Vec::new(), Some(edge))),
    );
    vectors.sort_by_key(|vector| !vector.forged.is_empty());
    let mut seen = HashSet::new();
    vectors.retain(|vector| seen.insert((vector.input.clone(), vector.family().name)));
    vectors
}

/// The edge vectors that take no search.
pub fn unmined(op: &Op, seed: &str, plans: &[Plan]) -> Vec<Vector> {
    let mut maker = Maker { op, rule: &op.rule, seed, vectors: Vec::new() };
    seeds::add(&mut maker);
    parameters::add(&mut maker);
    for plan in plans {
        let mut dice = maker.dice(plan.edge.family, &plan.edge.note);
        maker.vectors.extend(plan.forge(&op.rule, &mut dice));
    }
    maker.vectors
}

/// Makes vectors from chosen inputs.
struct Maker<'a> {
    op: &'a Op,
    rule: &'a Rule,
    seed: &'a str,
    vectors: Vec<Vector>,
}

impl Maker<'_> {
    /// A stream for one edge alone, so that a new edge changes no vector that exists.
    fn dice(&self, family: &Family, note: &str) -> Dice {
        Dice::new(&[self.seed, &self.op.name, family.name, note])
    }

    /// A vector for each of `values` at `position`, with ordinary inputs around it.
    fn vary(
        &mut self,
        family: &'static Family,
        note: &str,
        reach: Reach,
        position: usize,
        values: impl IntoIterator<Item = Input>,
    ) {
        let edge = Edge::new(family, format!("{}: {note}", self.rule.params[position].name), reach);
        for value in values {
            let mut input =
                ordinary_inputs(self.rule, &mut self.dice(family, &format!("{}: {value}", edge.note)));
            input[position] = value;
            self.add(input, &edge);
        }
    }

    /// A vector for these inputs, if a casino offers them and they keep to the pinned values.
    fn add(&mut self, input: Vec<Input>, edge: &std::sync::Arc<Edge>) {
        if self.rule.keeps_pins(&input) && is_offered(self.rule, &input) {
            self.vectors.extend(Vector::new(self.rule, input, Vec::new(), Some(edge.clone())));
        }
    }
}
