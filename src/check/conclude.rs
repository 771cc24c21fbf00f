//! From what a verifier answered to its results, findings and notes.

use fairvec_harness::StartError;
use regex::Regex;

use super::ask::Job;
use super::{Settings, Tally, gaps, lock};
use crate::diagnosis::{self, Case};
use crate::report::{Gap, Got, OpResult, Report};
use crate::scheme::Op;
use crate::trial;

/// What shells, Node, Python and the JVM say when a program's own code is missing or does not load.
const LOAD_FAILURE: &str = "status 12[67]\\b|Cannot find (module|package)|can't open file\
    |No such file or directory|(Syntax|Indentation|Import|ModuleNotFound|NoClassDefFound|UnsupportedClassVersion)Error\
    |Could not find or load main class|Unable to access jarfile";

/// The error, if this is a command line that refused every vector because it never got to run.
pub(super) fn never_loaded(job: &Job<'_>) -> Option<StartError> {
    let tally = lock(&job.tally);
    let mut values = tally.observations.iter().filter(|seen| seen.vector.expected.is_some());
    let Some(Got::Refusal(why)) = &values.next().filter(|_| job.supply.is_command_line)?.wrong else {
        return None;
    };
    let is_always = values.all(|seen| matches!(seen.wrong, Some(Got::Refusal(_))));
    let is_load_failure = is_always && Regex::new(LOAD_FAILURE).is_ok_and(|pattern| pattern.is_match(why));
    is_load_failure.then(|| StartError(format!("the command did not load: {why}")))
}

/// Adds the outcome of one verifier's jobs to the report.
pub(super) fn conclude(report: &mut Report, jobs: &[Job<'_>], settings: &Settings) {
    let tallies: Vec<Tally> = jobs.iter().map(|job| std::mem::take(&mut *lock(&job.tally))).collect();
    let replays: Vec<_> = jobs
        .iter()
        .map(|job| || Box::new(job.supply.vectors()) as Box<dyn Iterator<Item = _> + Send>)
        .collect();
    let case = |at: usize| Case {
        subject: jobs[at].subject,
        verifier: jobs[at].check.label(),
        tally: &tallies[at],
        replay: &replays[at],
        library: &settings.library,
        unsteady: jobs[at].unsteady.get().copied(),
        is_reaimed: jobs[at].is_reaimed(),
    };
    let cases: Vec<Case> = (0..jobs.len()).map(case).collect();
    let mut findings = diagnosis::diagnose(&cases);

    for (job, tally) in jobs.iter().zip(&tallies) {
        let (op, label, counts) = (&job.subject.op, job.check.label(), tally.counts());
        let hint = may_have_another_shape(job, tally, settings)
            .then(|| trial::hint(job.check, op, settings))
            .flatten();
        for finding in
            findings.iter_mut().filter(|finding| finding.op == op.name && finding.verifier == label)
        {
            finding.hint.clone_from(&hint);
        }
        let is_named =
            findings.iter().any(|it| it.op == op.name && it.verifier == label && it.cause.is_some());
        // Refusing what must be refused shows nothing, as a verifier that refuses everything does so too.
        let checked =
            counts.diverged + if job.supply.is_repeat() { counts.passed } else { tally.values_passed };
        if checked == 0 {
            let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
            report.untested.push(format!("no vector with a result was checked on {}{hint}", op.name));
        }
        for id in job.supply.unknown_ids() {
            report
                .untested
                .push(format!("no vector has the id {id:?}; give the --seed and --random of its run"));
        }
        report.unasked.extend(gaps::unasked(job, tally, is_named));
        report.undefined.extend(job.supply.undefined().iter().map(|edges| format!("{}: {edges}", op.name)));
        report.notes.extend(notes(&job.subject.op));
        report.ops.push(OpResult::new(&op.name, &label, tally));
    }
    report.findings.append(&mut findings);
}

/// Whether so few answers are right that the inputs may be going in, or the results coming out, another way.
fn may_have_another_shape(job: &Job<'_>, tally: &Tally, settings: &Settings) -> bool {
    // A trial would wait out each hang again.
    let hangs = tally.observations.iter().any(|seen| matches!(seen.wrong, Some(Got::Hang(_))));
    let is_lost = tally.counts().diverged * 2 >= tally.values_passed && !job.supply.is_repeat();
    let was_reached = tally.skips.keys().all(|(gap, _)| *gap != Gap::Lost);
    is_lost
        && !hangs
        && was_reached
        && job.unsteady.get().is_none()
        && !job.check.speaks_protocol(&settings.library)
        && !fairvec_harness::interrupted()
}

/// What a user of an op should know of its rule.
fn notes(op: &Op) -> impl Iterator<Item = String> {
    let (name, is_unproven) = (&op.name, op.scheme.is_some() && op.rounds == 0);
    let unproven = is_unproven.then(|| {
        format!(
            "the scheme lists no real rounds for {name}, so nothing shows that the scheme itself is right"
        )
    });
    op.note.iter().map(move |note| format!("{name}: {note}")).chain(unproven)
}
