//! The plain things: one answer to everything, no answer at all, or an answer that changes.
#![expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]

use std::collections::HashSet;

use super::{Group, Placed, reading};
use crate::diagnosis::Unsteady;
use crate::diagnosis::clue::Clue;
use crate::diagnosis::fit::LEAST_EVIDENCE;
use crate::diagnosis::inquiry::Inquiry;
use crate::faults::Stage;
use crate::observation::Got;
use crate::text::{counted, shortened};
use crate::value::Value;
use crate::vector::Reach;

/// The finding for a verifier that does the same whatever it is asked.
pub fn plain(inquiry: &Inquiry<'_>) -> Option<Placed> {
    let asked: Vec<&Clue> = inquiry.clues.iter().filter(|clue| clue.seen.vector.expected.is_some()).collect();
    let first = asked.first().filter(|_| asked.len() >= LEAST_EVIDENCE)?;
    // Many faults leave a verifier with no result, so the few edges that do get one are no ground for a name.
    let ordinary = Vec::from_iter(asked.iter().copied().filter(|clue| clue.is_ordinary()));
    let usual = if ordinary.len() >= LEAST_EVIDENCE { &ordinary } else { &asked };
    let all = |test: fn(&Got) -> bool| usual.iter().all(|clue| clue.seen.wrong.as_ref().is_some_and(test));
    let is_void = |got: &Got| match got {
        Got::Answer(Value::List(items)) => {
            items.first() == Some(&Value::Null) && items.iter().all(|it| *it == Value::Null)
        }
        other => matches!(other, Got::Malformed(_)),
    };
    let placed = Placed { stage: stage(inquiry, &asked), ..Placed::default() };
    let placed = if all(|got| matches!(got, Got::Refusal(_))) {
        let fix = "Run the Repeat command, and read the error.";
        placed.because("always-throws", "6.3", "You refuse, or throw on, every ordinary input.", fix)
    } else if all(is_void) {
        let fix =
            "Give a result of the op's type, or say with --field or --pattern where in your output it is.";
        placed.because("never-answers", "6.1", "You never give a result of the op's type.", fix)
    } else {
        let answer =
            first.answer().filter(|&answer| asked.iter().all(|clue| clue.answer() == Some(answer)))?;
        let shown = shortened(&inquiry.case.subject.unit.express(answer).json(), 80);
        let fix = "Check that the inputs get to the hash, and that its digest gets to the result.";
        placed.because("constant-answer", "6.1", format!("You give {shown} whatever you are asked."), fix)
    };
    let is_taken = |clue: &Clue| clue.seen.wrong.as_ref().is_some_and(|got| !got.is_breakdown());
    let clues = (0..inquiry.clues.len()).filter(|&at| is_taken(&inquiry.clues[at])).collect();
    Some(Placed {
        clues,
        ..placed.showing(format!("all {} get that", counted(usual.len(), "ordinary vector")))
    })
}

/// For a verifier that never shows what it makes of a digest, only its hashes tell how far it gets.
fn stage(inquiry: &Inquiry<'_>, asked: &[&Clue]) -> Option<Stage> {
    let vector = &asked.iter().rfind(|clue| clue.seen.vector.forged.is_empty())?.seen.vector;
    let mut hashes = Vec::<(_, _, crate::rule::Digest)>::new();
    drop(inquiry.right.run_watched(&vector.input, &[], &mut [&mut hashes]));
    let Some((.., right)) = hashes.first() else { return Some(Stage::Map) };
    let shown = inquiry.case.witness.hashes(&[vector])?.pop()?;
    match shown.iter().any(|hashed| hashed.digest == *right) {
        true => Some(Stage::Map),
        false => (!shown.is_empty()).then_some(Stage::Hash),
    }
}

/// The finding for failures that come and go.
pub(super) fn unsteady(inquiry: &Inquiry<'_>, failure: &Clue) -> Option<Placed> {
    // The process that is being questioned has another past than the run's, and costs less than a new one.
    let again = inquiry.case.witness.ask(vec![failure.seen.vector.clone()]).pop().flatten();
    again.is_none_or(|again| again.wrong != failure.seen.wrong).then_some(())?;
    let (name, says, fix) = match (inquiry.case.recheck)(&failure.seen)? {
        Unsteady::DependsOnEarlierCalls => (
            "depends-on-earlier-calls",
            "Your answer depends on what was asked before: asked alone, the same input gets another.",
            "Keep no cursor from call to call, and key any cache by every input.",
        ),
        Unsteady::Varies => (
            "varies-between-calls",
            "Your answer to one input varies from call to call.",
            "Work the result out from the inputs alone, with no clock and no random number.",
        ),
    };
    let evidence = "a failing vector was asked again in new processes, and got another answer";
    Some(Placed::at(Stage::State).because(name, "7.1", says, fix).showing(evidence))
}

/// The finding for crashes or silence. Each costs a process or a timeout, so nothing more is asked.
pub(super) fn breakdown(group: &Group<'_>) -> Placed {
    let (name, says, fix) = match group.got() {
        Some(Got::Crash(_)) => {
            ("crashes", "The verifier crashes.", "Refuse bad input with an error, and live on.")
        }
        Some(Got::Hang(_)) => ("hangs", "The verifier hangs.", "Look for a loop that never moves on."),
        _ => (
            "never-replies",
            "The verifier ignores a request, and never answers it.",
            "Reply to every request.",
        ),
    };
    let mut placed = reading::by_statistics(group).unwrap_or_default();
    let edges: HashSet<_> = group.failures.iter().map(|clue| clue.seen.vector.edge_key()).collect();
    // The run has stopped among odd inputs. If unlike ones break down, it is for their digests, which are random.
    if group.ordinary() == (0, 0) && edges.len() > 1 && placed.reach.is_none() {
        let asked = group.failures.len() + group.passing.len();
        let are_typed = group.failures.iter().all(|clue| clue.seen.vector.family().input.is_some());
        placed.reach = are_typed.then(|| Reach::share(group.failures.len() as f64 / asked as f64));
    }
    placed.because(name, "7.6", says, fix)
}
