//! The suite of an op: its edges with their real seeds, any number of ordinary rounds, and the files that hold them.

mod cursor;
mod rarity;
mod reaches;
mod read;
#[cfg(feature = "cli")]
mod write;

use std::collections::HashSet;
use std::ops::Range;

pub use rarity::{RarityEstimator, reach_of};
#[cfg(test)]
pub use reaches::measure_reaches;
pub use reaches::reaches;
pub use read::StoredFile;
#[cfg(feature = "cli")]
pub use write::{write_dir, written_files};

use crate::edges::{self, Edges};
use crate::mining::{self, Finds};
use crate::random::SeededRng;
use crate::scheme::Op;
use crate::vector::Vector;

/// The format version of vector files.
const VECTOR_FORMAT: u32 = 1;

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
    /// The edges of an op, with the vectors that have real seeds first.
    pub fn edges(&self, op: &Op) -> Edges {
        let targets = edges::targets(op);
        let Edges { mut vectors, undefined } = edges::unmined(op, &self.seed, &targets);
        let real = mining::real_seeds(op, &targets, &self.finds).into_iter();
        vectors.extend(real.filter_map(|(edge, input)| Vector::new(&op.rule, input, Vec::new(), Some(edge))));
        vectors.sort_by_key(|vector| !vector.forged.is_empty());
        let mut seen = HashSet::new();
        vectors.retain(|vector| seen.insert((vector.input.clone(), vector.family().name)));
        Edges { vectors, undefined }
    }

    /// All the vectors of an op.
    pub fn vectors<'a>(&'a self, op: &'a Op) -> impl Iterator<Item = Vector> + Send + 'a {
        self.edges(op).vectors.into_iter().chain(self.ordinary(op))
    }

    /// The numbers of the parts that the ordinary vectors come in.
    pub fn parts(&self) -> Range<u64> {
        0..self.random.div_ceil(PART)
    }

    /// One part of the ordinary vectors of an op.
    pub fn part(&self, op: &Op, number: u64) -> impl Iterator<Item = Vector> {
        let mut rng = SeededRng::new(&[&self.seed, &op.name, "ordinary"]).part(number);
        let len = (self.random - number * PART).min(PART);
        // A scheme is checked to define most rounds, so the bound is only against an endless loop.
        let rounds = (0..PART * 1000).map(move |_| op.rule.ordinary_inputs(&mut rng));
        rounds
            .take_while(|input| op.rule.offers(input))
            .filter_map(|input| Vector::new(&op.rule, input, Vec::new(), None))
            .take(len.try_into().unwrap_or(0))
    }

    /// All the ordinary vectors of an op.
    pub fn ordinary<'a>(&'a self, op: &'a Op) -> impl Iterator<Item = Vector> + Send + 'a {
        self.parts().flat_map(move |number| self.part(op, number))
    }
}
