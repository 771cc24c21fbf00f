//! The set of vectors for an op: its edges, and any number of ordinary rounds.

use std::ops::Range;

use super::{Vector, ordinary_inputs};
use crate::edges;
use crate::mine::Finds;
use crate::random::Dice;
use crate::scheme::Op;

/// How many ordinary vectors an op gets unless the user says otherwise.
pub const DEFAULT_RANDOM: u64 = 1000;
/// The seed unless the user gives one.
pub const DEFAULT_SEED: &str = "fairvec";

/// Ordinary vectors come in parts of this many, each from its own stream, so that any number of threads
/// makes the same ones.
const PART: u64 = 1024;

/// All that decides which vectors an op gets.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// The seed of every random choice.
    pub seed: String,
    /// How many ordinary vectors each op gets.
    pub random: u64,
    /// Real seeds that the user has mined.
    pub finds: Finds,
}

impl Default for Recipe {
    fn default() -> Self {
        Self { seed: DEFAULT_SEED.to_owned(), random: DEFAULT_RANDOM, finds: Finds::default() }
    }
}

impl Recipe {
    /// The edge vectors of an op.
    pub fn edges(&self, op: &Op) -> Vec<Vector> {
        edges::vectors(op, &self.seed, &self.finds).vectors
    }

    /// The numbers of the parts that the ordinary vectors come in.
    pub fn parts(&self) -> Range<u64> {
        0..self.random.div_ceil(PART)
    }

    /// One part of the ordinary vectors of an op.
    pub fn part(&self, op: &Op, number: u64) -> impl Iterator<Item = Vector> {
        let mut dice = Dice::new(&[&self.seed, &op.name, "ordinary"]).part(number);
        let len = (self.random - number * PART).min(PART);
        // A scheme is checked to define most rounds, so the bound is only against an endless loop.
        let rounds = (0..PART * 1000).map(move |_| ordinary_inputs(&op.rule, &mut dice));
        rounds
            .take_while(|input| edges::is_offered(&op.rule, input))
            .filter_map(|input| Vector::new(&op.rule, input, Vec::new(), None))
            .take(len.try_into().unwrap_or(0))
    }

    /// All the ordinary vectors of an op.
    pub fn ordinary<'a>(&'a self, op: &'a Op) -> impl Iterator<Item = Vector> + Send + 'a {
        self.parts().flat_map(move |number| self.part(op, number))
    }
}
