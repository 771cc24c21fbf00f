//! Searches the shapes of one function for those in which its answers fit an op.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use fairvec_harness::StartError;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::asker::Asker;
use super::candidate::Candidate;
use super::readings::{self, Reader};
use super::{Code, FITS, Match, Profile, Role, arguments, command_lines, keys, rounds, salts};
use crate::scheme::{Op, Pins};
use crate::vector::Vector;
use crate::verifier::{Check, plain_key};

/// How many rounds show that a shape is ever right, and how many show how often.
const STAGES: [usize; 2] = [5, 32];
/// The stages for a command, which is slower and so gets fewer rounds.
const COMMAND_STAGES: [usize; 2] = [3, 12];

fn stages(check: &Check) -> [usize; 2] {
    if check.function().is_some() { STAGES } else { COMMAND_STAGES }
}

/// An op to try, under one choice of fixed inputs.
pub(super) struct Contender {
    /// The op, with the inputs in `set` pinned.
    op: Op,
    profile: Profile,
    set: Vec<String>,
    rounds: Arc<[Vector]>,
}

impl Contender {
    pub fn all(check: &Check, ops: &[&Op], code: &Code) -> Vec<Self> {
        let salts = salts::in_code(code);
        let target = |op: &Op, set: Vec<String>| {
            let pinned = Pins::parse(&set).ok()?.apply(op).ok()?;
            let rounds: Arc<[Vector]> = rounds::telling(&pinned, stages(check)[1]).into();
            (!rounds.is_empty()).then(|| Self { op: pinned, profile: Profile::of(op), set, rounds })
        };
        let of_op = |op: &&Op| {
            Vec::from_iter(
                salts::choices(check, &op.rule, &salts).into_iter().filter_map(|set| target(op, set)),
            )
        };
        ops.par_iter().flat_map(of_op).collect()
    }

    /// A generator that never ends can still be the stream that games are made of.
    fn is_worth_asking(&self, asker: &Asker<'_>) -> bool {
        let is_stream = self.profile.role == Role::Stream && self.profile.gives_list;
        !asker.is_broken() && (is_stream || !asker.is_endless())
    }
}

/// The search of one function, or of a command.
pub(super) struct Search {
    /// The function's parameters, with the keys that it reads from one that is an object.
    pub params: Vec<String>,
    /// The ops that fit, each in its best shape, the best first.
    pub found: Vec<(Candidate, Match)>,
    /// A shape for each different call that gave a result or hashed something, in the order tried.
    pub callable: IndexMap<Vec<u8>, Candidate>,
}

impl Search {
    pub fn run(
        asker: &mut Asker<'_>,
        reader: &mut Reader,
        check: &Check,
        targets: &[Contender],
    ) -> Result<Self, StartError> {
        let params = check.function().map_or(Vec::new(), |function| keys::params(asker, &function.name));
        let mut search = Self { params, found: Vec::new(), callable: IndexMap::new() };
        // A function is asked an op at a time, so that one which never ends is soon given up.
        let (tiers, batch) = match asker.greeting() {
            Some(_) => (arguments::TIERS, 1),
            None => (command_lines::TIERS, targets.len().max(1)),
        };
        let mut best: IndexMap<String, (Candidate, Match)> = IndexMap::new();
        // The game that a function is named for comes first, since another game's inputs may make it hang.
        let name = plain_key(check.name().rsplit('.').next().unwrap_or_default());
        let is_namesake = |profile: &Profile| name.contains(&profile.job);
        let mut targets = Vec::from_iter(targets);
        targets.sort_by_key(|it| (!is_namesake(&it.profile), is_namesake(&it.profile) && !it.profile.is_own));
        // Shapes are tried in tiers, the likeliest first, until one fits.
        for tier in 0..tiers {
            for batch in targets.chunks(batch) {
                let is_settled = best.values().any(|(_, it)| {
                    it.right == it.tried && is_namesake(&it.profile) && it.profile.role == Role::Game
                });
                let is_rival = |it: &Profile| is_namesake(it) || it.role == Role::Link;
                let targets = batch
                    .iter()
                    .filter(|it| it.is_worth_asking(asker) && (!is_settled || is_rival(&it.profile)));
                let candidates = targets.flat_map(|it| search.candidates(asker, check, it, tier)).collect();
                for (candidate, found) in search.sift(asker, reader, candidates, stages(check)[0])? {
                    if best.get(found.op()).is_none_or(|(_, other)| found.right > other.right) {
                        best.insert(found.op().to_owned(), (candidate, found));
                    }
                }
            }
            // A commitment that is one field of the result may have a game beside it.
            let is_whole =
                |found: &Match| found.profile.role != Role::Link || found.check.shape.field.is_none();
            if best.values().any(|(_, found)| found.score() >= FITS && is_whole(found)) {
                break;
            }
        }
        search.found = best.into_values().collect();
        search.settle(asker, stages(check)[1])?;
        Ok(search)
    }

    fn candidates(
        &self,
        asker: &Asker<'_>,
        check: &Check,
        target: &Contender,
        tier: usize,
    ) -> Vec<Candidate> {
        let Contender { op, profile, set, rounds } = target;
        let check = Check { ops: vec![op.name.clone()], ..check.reshaped(|shape| shape.set.clone_from(set)) };
        // Every input must be passed, so an endless generator gets a count that it ignores.
        let params =
            [self.params.clone(), Vec::from_iter(asker.is_endless().then(|| "count".to_owned()))].concat();
        let checks = match asker.greeting() {
            Some(greeting) => arguments::checks(&check, &op.rule, &profile.job, &params, greeting, tier),
            None => command_lines::checks(&check, &op.rule, tier),
        };
        let candidate = |check: Check| {
            let binding = check.bind_inputs(op).ok()?;
            Some(Candidate { check, binding, profile: profile.clone(), rounds: Arc::clone(rounds) })
        };
        checks.into_iter().filter_map(candidate).filter(|it| !it.gives_away_the_answer()).collect()
    }

    /// The candidates that are right more often than chance allows, each with its best reading.
    fn sift(
        &mut self,
        asker: &mut Asker<'_>,
        reader: &mut Reader,
        mut candidates: Vec<Candidate>,
        few: usize,
    ) -> Result<Vec<(Candidate, Match)>, StartError> {
        asker.ask(candidates.iter().map(|it| (&it.binding, it.first(1))))?;
        candidates.retain(|it| {
            let Some(seen) = asker.seen(&it.binding, &it.rounds[0]) else { return false };
            if seen.result.is_some() || !seen.shown.hashes.is_empty() {
                let request = it.binding.body(&it.rounds[0]).unwrap_or_default();
                self.callable.entry(request).or_insert_with(|| it.clone());
            }
            seen.result.is_some()
        });
        let likely =
            Self::read(asker, reader, candidates, few)?.into_iter().map(|(candidate, _)| candidate).collect();
        let mut read = Self::read(asker, reader, likely, usize::MAX)?;
        read.retain(|(candidate, found)| candidate.is_convincing(found));
        Ok(read)
    }

    /// The candidates that get any of their first rounds right.
    fn read(
        asker: &mut Asker<'_>,
        reader: &mut Reader,
        all: Vec<Candidate>,
        count: usize,
    ) -> Result<Vec<(Candidate, Match)>, StartError> {
        asker.ask(all.iter().map(|candidate| (&candidate.binding, candidate.first(count))))?;
        let read = |candidate: Candidate| {
            let rounds = candidate.first(count);
            let results = asker.results(&candidate.binding, rounds);
            let (check, right) = reader.best(&candidate.check, candidate.binding.op(), rounds, &results)?;
            let found =
                Match { check, right, tried: rounds.len(), doubt: None, profile: candidate.profile.clone() };
            Some((candidate, found))
        };
        Ok(all.into_iter().filter_map(read).collect())
    }

    /// Rival rules agree on nearly all rounds, so those on which they differ are added to their scores.
    fn settle(&mut self, asker: &mut Asker<'_>, count: usize) -> Result<(), StartError> {
        let ops: Vec<Op> = self.found.iter().map(|(candidate, _)| candidate.binding.op().clone()).collect();
        let mut disputed = HashMap::new();
        for (Candidate { binding, .. }, found) in &mut self.found {
            let rivals: Vec<&Op> =
                ops.iter().filter(|op| op.rule.params == binding.op().rule.params).collect();
            let inputs = disputed.entry(&rivals[0].name).or_insert_with(|| rounds::disputed(&rivals));
            let rounds: Vec<Vector> = rounds::of(binding.op(), inputs.iter().cloned()).take(count).collect();
            asker.ask([(&*binding, &rounds[..])].into_iter())?;
            found.right +=
                readings::count_right(&found.check, binding.op(), &rounds, &asker.results(binding, &rounds));
            found.tried += rounds.len();
        }
        self.found.sort_by_key(|(_, found)| Reverse(found.score()));
        Ok(())
    }
}
