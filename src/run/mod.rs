//! A run: verifiers are started, vectors are put to them, and what comes back becomes a report.

mod conclude;
mod pairs;

use std::sync::Mutex;

use anyhow::{Context, Result};
use fairvec_harness::StartError;
use sha2::{Digest, Sha256};

pub use pairs::PAIRS;

use crate::exam::{self, Exam, Progress, Selection, Unasked};
use crate::report::Report;
use crate::scheme::{Library, Op, Pattern, Pins};
use crate::sync::lock;
use crate::verifier::{Binding, Check, Patience, Running};

/// The ops of some checks that one process serves.
type Group<'a> = Vec<(&'a Check, Binding)>;

/// What holds for every verifier of a run.
#[derive(Clone, Debug)]
pub struct Settings {
    pub library: Library,
    pub selection: Selection,
    /// Patterns that narrow the ops of every check.
    pub narrow: Vec<Pattern>,
    pub patience: Patience,
}

/// Checks verifiers. An error is wrong usage or a bad file; all that a verifier can do wrong is in the report.
pub fn run(checks: &[Check], settings: &Settings, progress: Progress<'_>) -> Result<Report> {
    let seed = settings.selection.stored.is_none().then(|| settings.selection.recipe.seed.clone());
    let mut run = Run { settings, progress, report: Report::new(seed), digest: Sha256::new() };
    let pairs = pairs::chosen(checks, settings)?;
    let unassigned = checks.iter().filter(|check| !check.is_assigned(checks));
    let checks =
        Vec::from_iter(checks.iter().filter(|check| !check.ops.is_empty() || check.speaks_protocol()));
    for group in groups(&checks, settings)?.into_iter().take_while(|_| !fairvec_harness::interrupted()) {
        let label = group[0].0.label();
        if let Err(error) = run.verifier(group) {
            run.report.untested.push(format!("{label}: {}", error.downcast::<StartError>()?));
        }
    }
    for pair in pairs.iter().take_while(|_| !fairvec_harness::interrupted()) {
        if let Err(StartError(why)) = run.pair(pair) {
            run.report.untested.push(why);
        }
    }
    if fairvec_harness::interrupted() {
        run.report.untested.push("the run was interrupted".to_owned());
    }
    let all_started = run.report.untested.is_empty();
    run.demand(&settings.narrow, None, all_started);
    for check in checks {
        run.demand(&Pattern::all(&check.ops)?, Some(check), all_started);
    }
    for check in unassigned {
        let what =
            format!("{} is in the config with no `op`: name its op, or delete its check", check.label());
        if settings.narrow.is_empty() { &mut run.report.untested } else { &mut run.report.notes }.push(what);
    }
    let notes = conclude::notes(&run.report, &settings.library);
    run.report.notes.extend(notes);
    run.report.list_serious_gaps();
    run.report.vectors = hex::encode(run.digest.finalize());
    Ok(run.report)
}

/// Each op that each check may be asked, grouped by the process that would answer.
fn groups<'a>(checks: &[&'a Check], settings: &Settings) -> Result<Vec<Group<'a>>> {
    let (library, mut groups) = (&settings.library, Vec::<Group>::new());
    for &check in checks {
        check.validate(library)?;
        let own = Pattern::all(&check.ops)?;
        let is_chosen =
            |op: &&Op| Pattern::chooses(&own, &op.name) && Pattern::chooses(&settings.narrow, &op.name);
        let binding = |op: &Op| {
            let cannot = || format!("{} cannot take {}", check.label(), op.name);
            Ok((check, check.bind(op).with_context(cannot)?))
        };
        let bindings = library.ops().iter().filter(is_chosen).map(binding).collect::<Result<Group>>()?;
        match groups.iter_mut().find(|group| group[0].0.shares_host(check)) {
            Some(group) => group.extend(bindings),
            None => groups.extend(Some(bindings).filter(|bindings| !bindings.is_empty())),
        }
    }
    Ok(groups)
}

/// A run in progress.
struct Run<'a> {
    settings: &'a Settings,
    progress: Progress<'a>,
    report: Report,
    digest: Sha256,
}

impl Run<'_> {
    /// Checks a group. A [`StartError`] is a verifier that could not be asked; any other is a bad file.
    fn verifier(&mut self, mut group: Group<'_>) -> Result<()> {
        let (settings, first) = (self.settings, group[0].0);
        let limits = settings.patience.limits(first);
        let mut connection = Running::connect(&group, limits)?;
        connection.warm_up(&group[0].1)?;
        if let Some(greeting) = connection.greeting().filter(|_| first.speaks_protocol()) {
            self.keep_offered(&mut group, &greeting.ops)?;
        }
        self.leave_out(&mut group, Some("the vector files have none for it"), |op| {
            !settings.selection.has_vectors(op)
        });

        let running = Running::new(&group, connection, limits);
        if !self.examine(&group, &running)? {
            let why =
                "answered otherwise when several of it ran at once, so it was run one at a time (--jobs 1)";
            self.report.notes.push(format!("{} {why}", first.label()));
            self.examine(&group, &running.alone()?)?;
        }
        Ok(())
    }

    /// Asks a group and reports on it. If its processes disturbed each other, this reports nothing and is false.
    fn examine(&mut self, group: &Group<'_>, running: &Running<'_>) -> Result<bool> {
        let (exams, digest) = (Exam::all(running, &self.settings.selection), Mutex::new(self.digest.clone()));
        let asked = exam::ask_all(&exams, &digest, self.progress);
        if let Some(error) = exams.iter().find_map(Exam::take_error) {
            return Err(error);
        }
        group
            .iter()
            .zip(&exams)
            .try_for_each(|((check, _), exam)| conclude::require_loaded(check, &lock(&exam.tally)))?;
        let (has_overlapped, remarks) = running.close();
        if !exam::recheck(&exams, has_overlapped) {
            return Ok(false);
        }
        self.digest = lock(&digest).clone();
        conclude::add_remarks(&mut self.report, remarks, group);
        for ((check, binding), outcome) in group.iter().zip(exam::conclude(&exams, &self.settings.library)) {
            conclude::add_outcome(&mut self.report, check, &binding.subject, outcome, self.settings);
        }
        Ok(asked.map(|()| true).map_err(StartError)?)
    }

    /// Keeps the ops that a greeting offers.
    fn keep_offered(&mut self, group: &mut Group<'_>, offered: &[String]) -> Result<()> {
        let library = &self.settings.library;
        for unknown in offered.iter().filter(|name| library.get(name).is_none()).take(10) {
            self.report
                .untested
                .push(format!("the greeting names an unknown op: {}", library.unknown(unknown)));
        }
        let check = group[0].0;
        if self.settings.narrow.is_empty() {
            let ops = group.iter().map(|(_, binding)| binding.op());
            Pins::parse(&check.shape.set)?.require_used(ops.filter(|op| offered.contains(&op.name)))?;
        }
        let were_chosen = !check.ops.is_empty() || !self.settings.narrow.is_empty();
        let why = were_chosen.then_some("all of it, since the verifier does not offer it");
        self.leave_out(group, why, |op| !offered.contains(&op.name));
        Ok(())
    }

    /// Takes some ops out of a group. They count as unasked if there is a reason to give.
    fn leave_out(&mut self, group: &mut Group<'_>, why: Option<&str>, is_out: impl Fn(&Op) -> bool) {
        for (check, binding) in group.extract_if(.., |(_, binding)| is_out(binding.op())) {
            self.report
                .unasked
                .extend(why.map(|why| Unasked::chosen(&binding.op().name, &check.label(), why)));
        }
    }

    /// Each pattern must have had an op checked: by one verifier, if one is given.
    fn demand(&mut self, patterns: &[Pattern], by: Option<&Check>, all_started: bool) {
        let (library, label) = (&self.settings.library, by.map(Check::label));
        for pattern in patterns {
            let mut results =
                self.report.ops.iter().filter(|op| label.iter().all(|label| *label == op.verifier));
            let mut matching = library.ops().iter().filter(|op| pattern.matches(&op.name)).peekable();
            if pairs::are_meant_by(pattern) && (!all_started || results.any(|op| pattern.matches(&op.op))) {
                continue;
            } else if matching.peek().is_none() {
                self.report.untested.push(library.unknown(&pattern.text));
            } else if all_started
                && matching.any(|op| Pattern::chooses(&self.settings.narrow, &op.name))
                && !results.any(|op| pattern.matches(&op.op))
            {
                let lacks = if self.settings.selection.stored.is_some() {
                    "both offered and stored"
                } else {
                    "offered"
                };
                self.report.untested.push(format!("no op that matches {:?} is {lacks}", pattern.text));
            }
        }
    }
}
