//! Finds out by trial which ops a verifier implements, and in what shape. `run` never acts on the outcome.

mod arguments;
mod asker;
mod command_lines;
mod hint;
mod names;
mod readings;
mod rounds;
mod salts;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use fairvec_harness::StartError;
use indexmap::IndexMap;

use self::asker::Asker;
pub use self::hint::hint;
use self::readings::Reader;
use crate::check::Settings;
use crate::scheme::Op;
use crate::vectors::Vector;
use crate::verifier::{Check, Subject};

/// How many rounds a shape is tried on: to see that it gives a result, that it is ever right, and how often.
const STAGES: [usize; 3] = [1, 5, 32];
/// The same for a command, which is slower.
const COMMAND_STAGES: [usize; 3] = [1, 3, 12];

/// An op that a verifier implements.
#[derive(Clone, Debug)]
pub struct Match {
    /// How to check it.
    pub check: Check,
    /// How many of the rounds that were tried it got right.
    pub right: usize,
    /// How many were tried.
    pub tried: usize,
}

impl Match {
    /// The name of its op.
    pub fn op(&self) -> &str {
        &self.check.ops[0]
    }

    /// The share that it got right, in thousandths.
    pub fn score(&self) -> usize {
        self.right * 1000 / self.tried.max(1)
    }
}

/// A way to pass an op's inputs, on trial.
struct Candidate {
    check: Check,
    subject: Subject,
    rounds: Arc<[Vector]>,
}

impl Candidate {
    fn first(&self, count: usize) -> &[Vector] {
        &self.rounds[..count.min(self.rounds.len())]
    }

    /// A verifier with a bug still matches, but one that always gives the commonest answer does not:
    /// it must get a third of the way from that to all right.
    fn is_convincing(&self, found: &Match) -> bool {
        let alike = |round: &Vector| self.rounds.iter().filter(|it| it.expected == round.expected).count();
        let commonest = self.rounds.iter().map(alike).max().unwrap_or(0);
        found.right > commonest + (found.tried - commonest) / 3
    }
}

/// A verifier on trial.
pub struct Trial<'a> {
    check: &'a Check,
    asker: Asker<'a>,
    reader: Reader,
    /// Each op to try, under each choice of fixed inputs.
    targets: Vec<Target>,
    stages: [usize; 3],
}

struct Target {
    /// The op, with the inputs in `set` pinned.
    op: Op,
    set: Vec<String>,
    rounds: Arc<[Vector]>,
}

impl<'a> Trial<'a> {
    /// Starts a verifier, to try it on these ops. The options that `check` has are tried first.
    pub fn start(check: &'a Check, ops: &[&Op], settings: &Settings) -> Result<Self, StartError> {
        let asker = Asker::start(check, settings)?;
        let stages = if check.function().is_some() { STAGES } else { COMMAND_STAGES };
        let salts = salts::in_code(check, asker.functions());
        let mut targets = Vec::new();
        for op in ops {
            for set in salts::choices(check, &op.rule, &salts) {
                let pins = Check { set: set.clone(), ..Check::default() }.pins();
                if let Ok(op) = pins.and_then(|pins| op.pinned(&pins)) {
                    targets.push(Target { rounds: rounds::ordinary(&op, stages[2]).into(), op, set });
                }
            }
        }
        Ok(Self { check, asker, reader: Reader::default(), targets, stages })
    }

    /// The functions to try: the one named, the methods of a class that is named, or else all.
    /// A command is one function with an empty name.
    pub fn functions(&self) -> &[String] {
        self.asker.functions()
    }

    /// How the function that was tried last failed, if it never gave a result.
    pub fn complaint(&self) -> Option<&str> {
        self.asker.complaint()
    }

    /// The ops that a function implements, each in its best shape.
    pub fn matches(&mut self, function: &str) -> Result<Vec<Match>, StartError> {
        self.asker.begin()?;
        let mut best: IndexMap<String, (Candidate, Match)> = IndexMap::new();
        // A function is asked an op at a time, so that one which never ends is soon given up.
        let batch = if self.asker.greeting().is_some() { 1 } else { self.targets.len().max(1) };
        for tier in 0..self.tiers() {
            for start in (0..self.targets.len()).step_by(batch) {
                let targets = self.targets[start..].iter().take(batch).filter(|_| !self.asker.has_given_up());
                let candidates = targets.flat_map(|target| self.candidates(function, target, tier)).collect();
                for (candidate, found) in self.sift(candidates)? {
                    if best.get(found.op()).is_none_or(|(_, other)| found.right > other.right) {
                        best.insert(found.op().to_owned(), (candidate, found));
                    }
                }
            }
            if best.values().any(|(_, found)| found.score() >= 750) {
                break;
            }
        }
        self.settle(best.into_values().collect())
    }

    /// Shapes are tried in tiers, the likeliest first, until one fits.
    fn tiers(&self) -> usize {
        if self.asker.greeting().is_some() { arguments::TIERS } else { command_lines::TIERS }
    }

    fn candidates(&self, function: &str, target: &Target, tier: usize) -> Vec<Candidate> {
        let Target { op, set, rounds } = target;
        let check =
            Check { ops: vec![op.name.clone()], set: set.clone(), ..self.check.with_function(function) };
        let checks = match self.asker.greeting() {
            Some(greeting) => arguments::checks(&check, &op.rule, greeting, tier),
            None => command_lines::checks(&check, &op.rule, tier),
        };
        let candidate = |check: Check| {
            let subject = check.raw_subject(op).ok()?;
            Some(Candidate { check, subject, rounds: Arc::clone(rounds) })
        };
        checks.into_iter().filter_map(candidate).collect()
    }

    /// The candidates that are right more often than chance allows, each with its best reading.
    fn sift(&mut self, mut candidates: Vec<Candidate>) -> Result<Vec<(Candidate, Match)>, StartError> {
        let [once, few, all] = self.stages;
        self.asker.ask(candidates.iter().map(|it| (&it.subject, it.first(once))))?;
        candidates.retain(|it| self.asker.results(&it.subject, it.first(once)).iter().any(Option::is_some));
        let likely = self.read(candidates, few)?.into_iter().map(|(candidate, _)| candidate).collect();
        let mut read = self.read(likely, all)?;
        read.retain(|(candidate, found)| candidate.is_convincing(found));
        Ok(read)
    }

    /// The candidates that get any of their first rounds right.
    fn read(&mut self, all: Vec<Candidate>, count: usize) -> Result<Vec<(Candidate, Match)>, StartError> {
        self.asker.ask(all.iter().map(|candidate| (&candidate.subject, candidate.first(count))))?;
        let read = |candidate: Candidate| {
            let (rounds, rule) = (candidate.first(count), &candidate.subject.op.rule);
            let results = self.asker.results(&candidate.subject, rounds);
            let found = self.reader.best(&candidate.check, rule, rounds, &results)?;
            Some((candidate, found))
        };
        Ok(all.into_iter().filter_map(read).collect())
    }

    /// Rival rules agree on nearly all rounds, so those on which they differ are added to their scores.
    fn settle(&mut self, found: Vec<(Candidate, Match)>) -> Result<Vec<Match>, StartError> {
        let ops: Vec<Op> = found.iter().map(|(candidate, _)| candidate.subject.op.clone()).collect();
        let mut disputed = HashMap::new();
        let mut matches = Vec::new();
        for (Candidate { subject, .. }, mut found) in found {
            let rivals: Vec<&Op> = ops.iter().filter(|op| op.rule.params == subject.op.rule.params).collect();
            let inputs = disputed.entry(&rivals[0].name).or_insert_with(|| rounds::disputed(&rivals));
            let rounds = rounds::of(&subject.op, inputs.iter().cloned(), self.stages[2]);
            self.asker.ask([(&subject, &rounds[..])].into_iter())?;
            let results = self.asker.results(&subject, &rounds);
            found.right += readings::count_right(&found.check, &subject.op.rule, &rounds, &results);
            found.tried += rounds.len();
            matches.push(found);
        }
        matches.sort_by_key(|found| Reverse(found.score()));
        Ok(matches)
    }
}
