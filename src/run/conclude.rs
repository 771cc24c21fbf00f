//! From what a verifier answered to its results, findings and notes.

use std::collections::HashSet;
use std::sync::Mutex;

use fairvec_harness::{Remarks, StartError};
use regex::Regex;

use super::Settings;
use crate::diagnosis::Finding;
use crate::discover;
use crate::exam::{self, Exam, Outcome};
use crate::implementation::Subject;
use crate::observation::{Gap, Got, Tally};
use crate::report::{OpResult, Report};
use crate::scheme::{Library, Op};
use crate::sync::lock;
use crate::verifier::{Binding, Check, Running, Verifier};

/// What shells, Node, Python and the JVM say when a program's own code is missing or does not load.
const LOAD_FAILURE: &str = "status 12[67]\\b|Cannot find (module|package)|can't open file\
    |No such file or directory|(Syntax|Indentation|Import|ModuleNotFound|NoClassDefFound|UnsupportedClassVersion)Error\
    |Could not find or load main class|Unable to access jarfile";

/// Fails for a command line that refused every vector because it never got to run.
pub(super) fn require_loaded(check: &Check, tally: &Tally) -> Result<(), StartError> {
    let mut values =
        tally.observations.iter().filter(|seen| seen.vector.expected.is_some()).map(|seen| &seen.wrong);
    let (Verifier::CommandLine(_), Some(Some(Got::Refusal(why)))) = (&check.verifier, values.next()) else {
        return Ok(());
    };
    let is_always = values.all(|got| matches!(got, Some(Got::Refusal(_))));
    match is_always && Regex::new(LOAD_FAILURE).is_ok_and(|pattern| pattern.is_match(why)) {
        true => Err(StartError(format!("the command did not load: {why}"))),
        false => Ok(()),
    }
}

pub(super) fn add_remarks(report: &mut Report, remarks: Remarks, group: &[(&Check, Binding)]) {
    report.notes.extend(remarks.notes);
    for breach in remarks.breaches {
        // Probes have the marks after the last op's, and are never held against the verifier.
        match group.get(breach.op.unwrap_or(0)) {
            Some((check, binding)) => {
                report.findings.push(Finding::breach(&binding.op().name, &check.label(), breach.what))
            }
            None => report.notes.push(breach.what),
        }
    }
}

pub(super) fn add_outcome(
    report: &mut Report,
    check: &Check,
    subject: &Subject,
    mut outcome: Outcome,
    settings: &Settings,
) {
    if settings.selection.only.is_empty()
        && !check.speaks_protocol()
        && may_have_another_shape(&outcome)
        && let Some(op) = settings.library.get(&subject.op.name)
        && let Some((reshaped, hint)) = discover::hint(check, op, settings.patience)
        && passes(&reshaped, op, settings) == Some(true)
    {
        outcome.untested.iter_mut().for_each(|why| *why += &format!("; {hint}"));
        outcome.findings.iter_mut().for_each(|finding| finding.hint = Some(hint.clone()));
    }
    report.ops.push(OpResult::new(subject, &outcome.tally));
    report.findings.extend(outcome.findings);
    report.untested.extend(outcome.untested);
    report.untested.extend(circular(check, &subject.op));
    report.unasked.extend(outcome.unasked);
    report.undefined.extend(outcome.undefined);
}

/// Whether a check is right on the vectors of an op, unless it cannot be asked. A shape that leaves every round
/// with one answer, as sorting a whole deck does, shows nothing.
fn passes(check: &Check, op: &Op, settings: &Settings) -> Option<bool> {
    let (group, limits) = ([(check, check.bind(op).ok()?)], settings.patience.limits(check));
    let running = Running::new(&group, Running::connect(&group, limits).ok()?, limits);
    let exams = Exam::all(&running, &settings.selection);
    exam::ask_all(&exams, &Mutex::default(), &|_| {}).ok()?;
    let tally = lock(&exams[0].tally);
    let answers: HashSet<_> = tally.observations.iter().flat_map(|seen| &seen.vector.expected).collect();
    Some(tally.failures.count == 0 && answers.len() > 1)
}

/// Whether so few answers are right that the inputs may be going in, or the results coming out, another way.
fn may_have_another_shape(Outcome { tally, is_unsteady, .. }: &Outcome) -> bool {
    // A trial would wait out each hang again.
    let hangs = tally.observations.iter().any(|seen| matches!(seen.wrong, Some(Got::Hang(_))));
    let was_reached = tally.skips.keys().all(|(gap, _)| *gap != Gap::Lost);
    tally.counts().diverged * 2 >= tally.values_passed
        && !hangs
        && was_reached
        && !is_unsteady
        && !fairvec_harness::interrupted()
}

/// Why an op cannot vouch for a function, if it was read off that function and no real round backs it.
fn circular(check: &Check, op: &Op) -> Option<String> {
    let (function, sha256) = op.inferred_from().filter(|_| op.rounds == 0)?;
    check.is_function(function, sha256).then(|| {
        format!(
            "{} was inferred from {} itself, so their agreeing shows nothing: add real rounds from the casino \
             to the scheme",
            op.name,
            check.label()
        )
    })
}

/// What a user of a report's ops should know of their rules.
pub(super) fn notes(report: &Report, library: &Library) -> Vec<String> {
    let ops = || library.ops().iter().filter(|op| report.ops.iter().any(|result| result.op == op.name));
    let unproven = ops().filter(|op| !op.is_built_in() && op.rounds == 0).map(|op| op.name.as_str());
    let unproven = Some(Vec::from_iter(unproven).join(", ")).filter(|names| !names.is_empty());
    let unproven = unproven.map(|names| {
        format!(
            "the scheme lists no real rounds for {names}, so nothing shows that the scheme itself is right"
        )
    });
    ops().filter_map(|op| Some(format!("{}: {}", op.name, op.note.as_ref()?))).chain(unproven).collect()
}
