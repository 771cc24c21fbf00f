//! Holds each bet against its right result and its commitment.

use anyhow::{Context, Result};

use super::chain::Chain;
use super::oracle::{NoAnswer, Oracle};
use super::reached::{Reached, Trail};
use super::reading::Reading;
use crate::history::{Bet, as_digest, commits_to};
use crate::observation::{Gap, Got};
use crate::value::Value;

const UNREVEALED: &str = "the server seed is not revealed";

/// A bet with both of its results.
#[derive(Clone, Debug)]
pub(super) struct Case {
    pub position: u64,
    pub inputs: Vec<Value>,
    pub commitment: String,
    pub right: Value,
    /// What the history shows, in the op's unit.
    pub seen: Value,
}

pub(super) enum Outcome {
    Matches(Case),
    Misses(Case),
    /// The verifier gave no result for the bet.
    Fails(Case, Got),
    Unasked(Gap, String),
}

pub(super) struct Checked {
    pub position: u64,
    /// A hash of its seeds, and its nonce, if it has one.
    pub nonce: Option<(u64, u64)>,
    /// Its seed and its commitment, if that is no hash of the seed.
    pub broken: Option<Box<[String; 2]>>,
    pub outcome: Outcome,
}

#[derive(Clone, Copy)]
pub(super) struct Checker<'a> {
    pub oracle: Oracle<'a>,
    pub reading: &'a Reading,
    pub chain: Option<&'a Chain<'a>>,
    pub checks_commitments: bool,
    pub reached: Option<&'a Reached<'a>>,
}

impl Oracle<'_> {
    pub(super) fn position_of(&self, name: &str) -> Option<usize> {
        self.op.rule.params.iter().position(|param| param.name == name)
    }

    /// The seeds among some inputs.
    pub(super) fn seeds<'v>(&self, inputs: &'v [Value]) -> impl Iterator<Item = &'v Value> {
        self.op
            .rule
            .params
            .iter()
            .zip(inputs)
            .filter(|(param, _)| param.kind.is_seed())
            .map(|(_, input)| input)
    }
}

impl Checker<'_> {
    pub fn check(&self, mut bets: Vec<Bet>) -> Result<Vec<Checked>> {
        self.chain.inspect(|chain| chain.fill(&mut bets));
        let (oracle, lookout) = (self.oracle, self.reached.map(Reached::lookout));
        let (seed_at, nonce_at) = (oracle.position_of("server_seed"), oracle.position_of("nonce"));
        let whole = bets.iter().map(|bet| &bet.inputs).filter(|inputs| !inputs.contains(&Value::Null));
        let mut given = oracle.verifier.map(|_| oracle.answers(&Vec::from_iter(whole))).into_iter().flatten();
        let (mut trail, mut last) = (Trail::default(), (<[String; 2]>::default(), true));
        let check = |Bet { position, inputs, shown, commitment, .. }: Bet| {
            let nonce =
                nonce_at.and_then(|at| inputs[at].integer()).filter(|_| !inputs.contains(&Value::Null));
            let nonce = nonce.map(|nonce| (super::fingerprint(oracle.seeds(&inputs)), nonce.unsigned_abs()));
            let seed = seed_at
                .and_then(|at| inputs[at].text())
                .filter(|_| self.checks_commitments && !commitment.is_empty());
            // Bets come in long runs under one seed.
            if let Some(seed) = seed.filter(|seed| [*seed, &commitment] != last.0) {
                let is_kept = as_digest(&commitment).is_some_and(|digest| commits_to(&digest, seed));
                last = ([seed.to_owned(), commitment.clone()], is_kept);
            }
            let broken = (seed.is_some() && !last.1).then(|| Box::new(last.0.clone()));
            let checked = |outcome| Ok(Checked { position, nonce, broken, outcome });
            if let Some(at) = inputs.iter().position(|input| *input == Value::Null) {
                let lacks = format!("the history has no `{}` for the bet", oracle.op.rule.params[at].name);
                return checked(Outcome::Unasked(
                    Gap::Chosen,
                    if Some(at) == seed_at { UNREVEALED.into() } else { lacks },
                ));
            }
            let by_rule = lookout.as_ref().map(|lookout| lookout.run(&inputs, &mut trail));
            let answer = given
                .next()
                .unwrap_or_else(|| Ok(by_rule.unwrap_or_else(|| oracle.op.rule.run(&inputs, &[]))?));
            let right = match answer {
                Ok(right) => right,
                Err(NoAnswer::Unasked(gap, why)) => return checked(Outcome::Unasked(gap, why)),
                Err(NoAnswer::Failed(got)) => {
                    let seen = shown.join(" ").into();
                    return checked(Outcome::Fails(
                        Case { position, inputs, commitment, right: Value::Null, seen },
                        got,
                    ));
                }
            };
            let Some(seen) = self.reading.seen(&shown, &right).with_context(|| format!("bet {position}"))?
            else {
                return checked(Outcome::Unasked(
                    Gap::Chosen,
                    "the history shows no result for the bet".into(),
                ));
            };
            let case = Case { position, inputs, commitment, right, seen };
            if !self.reading.fits(&case.right, &case.seen) {
                return checked(Outcome::Misses(case));
            }
            lookout.as_ref().inspect(|lookout| lookout.mark(&case.inputs, &trail));
            checked(Outcome::Matches(case))
        };
        bets.into_iter().map(check).collect()
    }
}
