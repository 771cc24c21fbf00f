//! Asks some failing vectors again in a new process. An answer that changes was not due to its input.

use std::sync::Mutex;

use fairvec_harness::Limits;

use super::ask::Job;
use super::judge::{Judgement, judge};
use super::{Observation, lock};
use crate::report::Got;
use crate::verifier::Link;

/// How many failures of an op are asked again where processes ran side by side, and may have disturbed
/// each other. Otherwise one is.
const SAMPLE: usize = 8;
/// In how many new processes a vector must get one answer, for that to be its answer when asked alone.
const AGREEING: usize = 6;

/// How a verifier's answer to one input can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsteady {
    /// A new process always gives one answer, and a used one another.
    DependsOnEarlierCalls,
    /// Even new processes disagree.
    Varies,
}

/// What a new process does with each of these failures: `None` where it is right.
fn ask_again(failures: &[(&Job<'_>, &Observation)], limits: Limits) -> Option<Vec<Option<Got>>> {
    let (first, _) = failures.first()?;
    let names: Vec<String> =
        failures.iter().filter_map(|(job, _)| Some(job.check.function()?.name.to_owned())).collect();
    let limits = Limits { jobs: 1, ..limits };
    let mut link = Link::open(first.check, &names, first.supply.is_command_line, limits).ok()?;
    let again = Mutex::new(failures.iter().map(|(_, seen)| seen.wrong.clone()).collect::<Vec<_>>());
    let questions =
        failures.iter().enumerate().map(|(at, (job, seen))| (at, job.subject, (at, seen.vector.clone())));
    link.ask(questions, &|(at, vector), reply| match judge(failures[at].0.subject, &vector, reply) {
        Judgement::Passed => lock(&again)[at] = None,
        Judgement::Diverged(got) => lock(&again)[at] = Some(got),
        Judgement::Unasked(..) => {}
    })
    .ok()?;
    again.into_inner().ok()
}

/// Whether two outcomes are the same. The words of an error may hold a time or an address.
fn is_alike(a: Option<&Got>, b: Option<&Got>) -> bool {
    match (a, b) {
        (Some(Got::Answer(a)), Some(Got::Answer(b))) => a == b,
        _ => a.map(Got::kind) == b.map(Got::kind),
    }
}

/// Up to `count` failures of a job, from the last back. A hang costs a timeout, so it is left out if it can be.
fn sample(job: &Job<'_>, count: usize) -> Vec<Observation> {
    let tally = lock(&job.tally);
    let failures = tally.observations.iter().rev().filter(|seen| seen.wrong.is_some());
    let (hangs, quick): (Vec<_>, Vec<_>) =
        failures.partition(|seen| matches!(seen.wrong, Some(Got::Hang(_) | Got::Unanswered(_))));
    let spread = quick.iter().step_by(quick.len().div_ceil(count).max(1));
    let hang = hangs.first().filter(|_| quick.is_empty() && count > 1);
    spread.chain(hang).map(|&seen| seen.clone()).collect()
}

/// The position of each job that has a failure which a new process does not repeat, with that failure.
pub(super) fn changed(jobs: &[Job<'_>], limits: Limits, has_overlapped: bool) -> Vec<(usize, Observation)> {
    let count = if has_overlapped { SAMPLE } else { 1 };
    let of_job = |(at, job)| sample(job, count).into_iter().map(move |seen| (at, seen));
    let samples: Vec<(usize, Observation)> = jobs.iter().enumerate().flat_map(of_job).collect();
    let failures: Vec<_> = samples.iter().map(|(at, seen)| (&jobs[*at], seen)).collect();
    let again = ask_again(&failures, limits).unwrap_or_default();
    let differing = samples
        .into_iter()
        .zip(again)
        .filter(|((_, seen), got)| !is_alike(seen.wrong.as_ref(), got.as_ref()));
    differing.map(|(sample, _)| sample).collect()
}

/// Why the answer to a vector changed.
pub(super) fn explain(job: &Job<'_>, seen: &Observation, limits: Limits) -> Option<Unsteady> {
    let alone = || ask_again(&[(job, seen)], limits)?.pop();
    let first = alone()?;
    for _ in 1..AGREEING {
        if !is_alike(first.as_ref(), alone()?.as_ref()) {
            return Some(Unsteady::Varies);
        }
    }
    Some(match is_alike(first.as_ref(), seen.wrong.as_ref()) {
        true => Unsteady::Varies,
        false => Unsteady::DependsOnEarlierCalls,
    })
}
