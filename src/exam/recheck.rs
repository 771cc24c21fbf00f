//! Asks some failing vectors again in a new process. An answer that changes was not due to its input.

use std::mem::discriminant;
use std::sync::Mutex;

use super::Exam;
use crate::diagnosis::Unsteady;
use crate::implementation::Question;
use crate::observation::{Got, Judgement, Observation};
use crate::sync::lock;

/// How many failures of an op are asked again where processes ran side by side, and may have disturbed
/// each other. Otherwise one is.
const SAMPLE: usize = 8;
/// In how many new processes a vector must get one answer, for that to be its answer when asked alone.
const AGREEING: usize = 6;

/// What a new process does with each of these failures: `None` where it is right.
fn ask_again(failures: &[(&Exam<'_>, Observation)]) -> Option<Vec<Option<Got>>> {
    let fresh = failures.first()?.0.implementation.afresh()?;
    let again = Mutex::new(failures.iter().map(|(_, seen)| seen.wrong.clone()).collect::<Vec<_>>());
    let questions = failures.iter().enumerate();
    let mut questions = questions.map(|(mark, (exam, seen))| Question {
        subject: exam.index,
        mark,
        vector: seen.vector.clone(),
    });
    let asked =
        fresh.ask(&mut questions, &|Question { mark, vector, .. }, response| match response.judge(&vector) {
            Judgement::Passed => lock(&again)[mark] = None,
            Judgement::Diverged(got) => lock(&again)[mark] = Some(got),
            Judgement::Unasked(..) => {}
        });
    asked.ok().and(again.into_inner().ok())
}

/// Whether two outcomes are the same. The words of an error may hold a time or an address.
fn is_alike(a: Option<&Got>, b: Option<&Got>) -> bool {
    match (a, b) {
        (Some(Got::Answer(a)), Some(Got::Answer(b))) => a == b,
        _ => a.map(discriminant) == b.map(discriminant),
    }
}

/// Up to `count` failures of an exam, from the last back. A hang costs a timeout, so it is left out if it can be.
fn sample(exam: &Exam<'_>, count: usize) -> Vec<Observation> {
    let tally = lock(&exam.tally);
    let failures = tally.observations.iter().rev().filter(|seen| seen.wrong.is_some());
    let (hangs, quick): (Vec<_>, Vec<_>) =
        failures.partition(|seen| matches!(seen.wrong, Some(Got::Hang(_) | Got::Unanswered(_))));
    let spread = quick.iter().step_by(quick.len().div_ceil(count).max(1));
    let hang = hangs.first().filter(|_| quick.is_empty() && count > 1);
    spread.chain(hang).map(|&seen| seen.clone()).collect()
}

/// Marks each exam with a failure that a new process does not repeat. Where processes `overlapped`, they may
/// have disturbed each other, so this marks nothing and is false.
pub fn recheck(exams: &[Exam<'_>], overlapped: bool) -> bool {
    let count = if overlapped { SAMPLE } else { 1 };
    let failures: Vec<_> =
        exams.iter().flat_map(|exam| sample(exam, count).into_iter().map(move |seen| (exam, seen))).collect();
    for (failure, again) in failures.chunks(1).zip(ask_again(&failures).unwrap_or_default()) {
        let (exam, seen) = &failure[0];
        if !is_alike(seen.wrong.as_ref(), again.as_ref()) {
            if overlapped {
                return false;
            }
            why_changed(seen, || ask_again(failure)?.pop()).inspect(|&how| _ = exam.unsteady.set(how));
        }
    }
    true
}

/// How the answer to a failure changes when it is asked alone, if it does.
pub(super) fn one(exam: &Exam<'_>, seen: &Observation) -> Option<Unsteady> {
    let alone = || ask_again(&[(exam, seen.clone())])?.pop();
    (!is_alike(seen.wrong.as_ref(), alone()?.as_ref())).then(|| why_changed(seen, alone))?
}

/// Why the answer to a vector changed. `alone` asks that vector in a new process.
fn why_changed(seen: &Observation, alone: impl Fn() -> Option<Option<Got>>) -> Option<Unsteady> {
    let first = alone()?;
    for _ in 1..AGREEING {
        if !is_alike(first.as_ref(), alone()?.as_ref()) {
            return Some(Unsteady::Varies);
        }
    }
    Some(if is_alike(first.as_ref(), seen.wrong.as_ref()) {
        Unsteady::Varies
    } else {
        Unsteady::DependsOnEarlierCalls
    })
}
