//! The options of a run that a config can also set, each under the name of its field.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use indexmap::IndexSet;
use serde::Serialize;

use crate::gate::Gate;
use crate::mining::Finds;
use crate::scheme::Library;
use crate::suite::{DEFAULT_RANDOM, DEFAULT_SEED, Recipe};
use crate::verifier::Patience;

#[derive(clap::Args, Serialize, Clone, Debug, Default)]
pub struct Schemes {
    /// A scheme file with rules of your own
    #[arg(long = "scheme", value_name = "FILE")]
    pub schemes: Vec<PathBuf>,
}

impl Schemes {
    /// The built-in ops, and those of the files.
    pub fn library(&self) -> Result<Library> {
        let mut library = Library::built_in().clone();
        library.why_round_misses = crate::replay::why_round_misses;
        self.schemes.iter().try_for_each(|path| library.load(path))?;
        Ok(library)
    }
}

/// The options that decide which vectors there are.
#[derive(clap::Args, Serialize, Clone, Debug, Default)]
pub struct Vectors {
    #[command(flatten)]
    #[serde(flatten)]
    pub own: Schemes,
    /// How many ordinary vectors each op gets beside its edge vectors [default: 1000]
    #[arg(long, value_name = "N")]
    pub random: Option<u64>,
    /// The seed of the vectors: the same seed gives the same vectors [default: fairvec]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub seed: Option<String>,
    /// A file from `fairvec mine`, whose real seeds become vectors
    #[arg(long, value_name = "FILE")]
    pub finds: Vec<PathBuf>,
}

impl Vectors {
    pub fn recipe(&self, library: &Library) -> Result<Recipe> {
        Ok(Recipe {
            seed: self.seed.clone().unwrap_or_else(|| DEFAULT_SEED.to_owned()),
            random: self.random.unwrap_or(DEFAULT_RANDOM),
            finds: Finds::read(&self.finds, library)?,
        })
    }

    /// The files that these options name.
    pub fn files(&self) -> Vec<PathBuf> {
        [&self.own.schemes[..], &self.finds].concat()
    }
}

#[derive(clap::Args, Serialize, Clone, Copy, Debug, Default)]
pub struct Waiting {
    /// The longest silence while replies are owed [default: 10, and 60 for the greeting]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<f64>,
    /// How many processes of a verifier may run at once [default: 1 on the line protocol, else the cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: Option<u16>,
}

impl From<Waiting> for Patience {
    fn from(waiting: Waiting) -> Self {
        Self { timeout: waiting.timeout.map(Duration::from_secs_f64), jobs: waiting.jobs.map(usize::from) }
    }
}

/// Reads a timeout.
pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds| (0.001..=1e6).contains(seconds))
        .ok_or("expected seconds, from 0.001 to 1000000")
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct ProjectOptions {
    #[command(flatten)]
    pub vectors: Vectors,
    #[command(flatten)]
    pub waiting: Waiting,
    #[command(flatten)]
    pub gate: Gate,
}

impl ProjectOptions {
    /// These options from the command line, laid over those of a config. The gate requires only what these do.
    pub fn over(self, config: &Self) -> Self {
        let (Self { vectors, waiting, gate }, under) = (self, config.clone());
        let joined = |own: Vec<PathBuf>, under| {
            IndexSet::<PathBuf>::from_iter([own, under].into_iter().flatten()).into_iter().collect()
        };
        Self {
            vectors: Vectors {
                own: Schemes { schemes: joined(vectors.own.schemes, under.vectors.own.schemes) },
                random: vectors.random.or(under.vectors.random),
                seed: vectors.seed.or(under.vectors.seed),
                finds: joined(vectors.finds, under.vectors.finds),
            },
            waiting: Waiting {
                timeout: waiting.timeout.or(under.waiting.timeout),
                jobs: waiting.jobs.or(under.waiting.jobs),
            },
            gate: Gate {
                strict: gate.strict || under.gate.strict,
                tolerate: gate.tolerate.or(under.gate.tolerate),
                baseline: gate.baseline.or(under.gate.baseline),
                require: gate.require,
            },
        }
    }
}
