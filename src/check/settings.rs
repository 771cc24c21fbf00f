//! What holds for every verifier of a run.

use std::time::Duration;

use fairvec_harness::Limits;

use crate::scheme::{Library, Op, Pattern};
use crate::vectors::{Recipe, StoredFile};
use crate::verifier::Check;

/// How much is asked of a command line, for which each vector costs a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// The edge vectors for as long as they are quick, and a few ordinary ones.
    Quick,
    /// All the edge vectors, as a baseline needs the same ones on every machine, and a few ordinary ones.
    EveryEdge,
    /// All.
    Everything,
}

/// What a run does with each verifier.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The ops that are known.
    pub library: Library,
    /// The vectors to make.
    pub recipe: Recipe,
    /// Whether the user chose the number of ordinary vectors.
    pub is_random_given: bool,
    /// Files to take the vectors from instead.
    pub stored: Option<Vec<StoredFile>>,
    /// The ids of the only vectors to ask, if not all.
    pub only: Vec<String>,
    /// Patterns that narrow the ops of every check.
    pub narrow: Vec<Pattern>,
    /// How much is asked of a command line.
    pub extent: Extent,
    /// The longest silence, if not the default.
    pub timeout: Option<Duration>,
    /// How many processes of a verifier may run, if not the default.
    pub jobs: Option<usize>,
}

impl Settings {
    /// The defaults, with these ops.
    pub fn new(library: Library) -> Self {
        let (recipe, only, narrow) = Default::default();
        Self {
            library,
            recipe,
            is_random_given: false,
            stored: None,
            only,
            narrow,
            extent: Extent::Quick,
            timeout: None,
            jobs: None,
        }
    }

    /// How long to wait for a verifier, and how many of it to run.
    pub fn limits(&self, check: &Check) -> Limits {
        // An adapter may hold a port or a lock, so it gets company only when the user says so.
        let cores =
            if check.speaks_protocol(&self.library) { 1 } else { rayon::current_num_threads().min(8) };
        Limits {
            timeout: self.timeout.unwrap_or(Duration::from_secs(10)),
            greeting_timeout: self.timeout.unwrap_or(Duration::from_secs(60)),
            jobs: self.jobs.unwrap_or(cores),
        }
    }

    pub(super) fn has_vectors(&self, op: &Op) -> bool {
        self.stored.as_ref().is_none_or(|files| files.iter().any(|file| file.op == op.name))
    }
}
