//! The ways in which a history may come to show another result than the rule's.

use std::collections::HashSet;
use std::sync::Arc;

use super::check::Case;
use super::oracle::Oracle;
use super::reading::Reading;
use crate::faults::{Fault, Mutant, Stage};
use crate::history::{as_digest, commits_to};
use crate::rule::{Digest, Hash};
use crate::value::Value;

pub(super) const HASH_FOR_SEED: &str = "hash-for-seed";

#[derive(Clone)]
pub(super) enum Guess {
    /// The seed is a commitment: the bet's own, or one of these hashes of the history's seeds.
    HashForSeed(Arc<HashSet<Digest>>),
    /// The result is the one that the seed's hash gives as a seed.
    SeedHashed,
    Rounded,
    /// The result is that of the nonce so far from the bet's.
    Nonce(i64),
    /// The result is that of other seeds: some inputs, each with its position. They are from `source`.
    Seeds {
        seeds: Vec<(usize, Value)>,
        source: String,
    },
    Fault(Arc<(Fault, Mutant)>),
    /// The rule gives the result, and the verifier does not.
    Rule,
}

impl Guess {
    /// The cause, as reports name it.
    pub fn name(&self) -> &str {
        match self {
            Self::HashForSeed(_) | Self::SeedHashed => HASH_FOR_SEED,
            Self::Rounded => "shown-rounded",
            Self::Nonce(1) => "next-nonce",
            Self::Nonce(_) => "previous-nonce",
            Self::Seeds { .. } => "other-seed-pair",
            Self::Fault(fault) => &fault.0.name,
            Self::Rule => "verifier-differs",
        }
    }

    pub fn says(&self) -> String {
        match self {
            Self::HashForSeed(_) => {
                "The server seed that is given is a seed's hash, and not the seed itself.".into()
            }
            Self::SeedHashed => {
                "The result shown is the one that the hash of the server seed gives as the seed.".into()
            }
            Self::Rounded => "The result shown is the right one, rounded to other decimals.".into(),
            Self::Nonce(1) => "The result shown is that of the next nonce.".into(),
            Self::Nonce(_) => "The result shown is that of the nonce before.".into(),
            Self::Seeds { .. } => {
                "The result shown is that of other seeds of this history, at the same nonce.".into()
            }
            Self::Fault(fault) => {
                format!("The result shown is what the rule gives with the fault {}.", fault.0.name)
            }
            Self::Rule => "The op's rule gives the result shown, and the verifier does not.".into(),
        }
    }

    /// What there is to add to that.
    pub fn detail(&self) -> Option<String> {
        match self {
            Self::Seeds { source, .. } => Some(format!("They are {source}.")),
            Self::Fault(fault) => Some(format!("As the catalogue tells a verifier: {}", fault.0.says)),
            Self::Rounded => {
                Some("With --rounded such bets pass, and only the decimals shown are checked.".into())
            }
            Self::Rule => Some("`fairvec run` finds the verifier's bug.".into()),
            _ => None,
        }
    }

    pub fn stage(&self) -> Option<Stage> {
        match self {
            Self::Fault(fault) => Some(fault.0.stage),
            Self::Rounded | Self::Rule => None,
            _ => Some(Stage::Input),
        }
    }

    /// Whether chance has no part in it, wherever it fits.
    pub fn is_certain(&self) -> bool {
        matches!(self, Self::HashForSeed(_) | Self::Rounded | Self::Rule)
    }

    /// Whether it gives the result shown, for each of some cases.
    pub fn fits(&self, oracle: Oracle<'_>, reading: &Reading, cases: &[&Case]) -> Vec<bool> {
        let each = |fits: &dyn Fn(&Case) -> bool| cases.iter().map(|case| fits(case)).collect();
        let with_inputs = |oracle: Oracle<'_>, change: &dyn Fn(&mut [Value])| {
            let mut rounds = Vec::from_iter(cases.iter().map(|case| case.inputs.clone()));
            rounds.iter_mut().for_each(|inputs| change(inputs));
            let answers = oracle.answers(&rounds).into_iter().zip(cases);
            answers.map(|(answer, case)| answer.is_ok_and(|it| reading.fits(&it, &case.seen))).collect()
        };
        let seed_at = oracle.position_of("server_seed");
        match self {
            Self::HashForSeed(hashes) => each(&|case| {
                let seed = seed_at.and_then(|at| as_digest(case.inputs[at].text()?));
                // The two columns may also have changed places.
                let is_own =
                    |seed| as_digest(&case.commitment) == Some(seed) || commits_to(&seed, &case.commitment);
                seed.is_some_and(|seed| hashes.contains(&seed) || is_own(seed))
            }),
            Self::SeedHashed => with_inputs(oracle, &|inputs| {
                let hashed = |seed: &Value| Hash::Sha256.of(None, seed.typed().as_bytes()).to_string().into();
                seed_at.into_iter().for_each(|at| inputs[at] = hashed(&inputs[at]));
            }),
            Self::Rounded => each(&|case| reading.fits_rounded(&case.right, &case.seen)),
            Self::Nonce(by) => with_inputs(oracle, &|inputs| {
                let moved = |nonce: &Value| (nonce.integer().unwrap_or(0) + by).max(0).into();
                oracle.position_of("nonce").into_iter().for_each(|at| inputs[at] = moved(&inputs[at]));
            }),
            Self::Seeds { seeds, .. } => with_inputs(oracle, &|inputs| {
                seeds.iter().for_each(|(at, seed)| inputs[*at].clone_from(seed))
            }),
            Self::Fault(fault) => {
                each(&|case| fault.1.run(&case.inputs, &[]).is_ok_and(|it| reading.fits(&it, &case.seen)))
            }
            Self::Rule => with_inputs(Oracle::of_rule(oracle.op), &|_| {}),
        }
    }
}
