//! A run: verifiers are started, vectors are put to them, and what comes back becomes a report.

mod ask;
mod conclude;
mod settings;
mod supply;
mod tally;

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use fairvec_harness::{Remarks, StartError};
use sha2::{Digest, Sha256};

use ask::Job;
pub use settings::Settings;
pub use tally::{Fingerprint, Judgement, Observation, Tally, judge};

use crate::report::{Finding, Report};
use crate::scheme::{Op, Pattern};
use crate::verifier::{Check, Link, Subject};

/// Is called with the op's name for each vector that is done.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);

/// The ops of some checks that one process serves.
type Group<'a> = Vec<(&'a Check, Subject)>;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Checks verifiers. An error is wrong usage or a bad file; all that a verifier can do wrong is in the
/// report.
pub fn run(checks: &[Check], settings: &Settings, progress: Progress<'_>) -> Result<Report> {
    let seed = settings.stored.is_none().then(|| settings.recipe.seed.clone());
    let mut run = Run { settings, progress, report: Report::new(seed), digest: Mutex::default() };
    for group in groups(checks, settings)?.into_iter().take_while(|_| !fairvec_harness::interrupted()) {
        let label = group[0].0.label();
        if let Err(error) = run.verifier(group) {
            run.report.untested.push(format!("{label}: {}", error.downcast::<StartError>()?));
        }
    }
    if fairvec_harness::interrupted() {
        run.report.untested.push("the run was interrupted".to_owned());
    }
    let all_started = run.report.untested.is_empty();
    run.demand(&settings.narrow, None, all_started);
    for check in checks.iter().filter(|_| settings.narrow.is_empty()) {
        run.demand(&Pattern::all(&check.ops)?, Some(check), all_started);
    }
    run.report.vectors = hex::encode(lock(&run.digest).clone().finalize());
    Ok(run.report)
}

/// Each op that each check may be asked, grouped by the process that would answer.
fn groups<'a>(checks: &'a [Check], settings: &Settings) -> Result<Vec<Group<'a>>> {
    let (library, mut groups) = (&settings.library, Vec::<Group>::new());
    for check in checks {
        check.validate(library)?;
        ensure!(
            !check.ops.is_empty() || !settings.narrow.is_empty() || check.speaks_protocol(library),
            "say with --op which op this is (`fairvec list` shows them), or let `fairvec init` find out"
        );
        let own = Pattern::all(&check.ops)?;
        let is_chosen =
            |op: &&Op| Pattern::chooses(&own, &op.name) && Pattern::chooses(&settings.narrow, &op.name);
        let subject = |op: &Op| {
            let cannot = || format!("{} cannot take {}", check.label(), op.name);
            Ok((check, check.subject(op, library).with_context(cannot)?))
        };
        let subjects = library.ops().iter().filter(is_chosen).map(subject).collect::<Result<Group>>()?;
        match groups.iter_mut().find(|group| group[0].0.shares_host(check)) {
            Some(group) => group.extend(subjects),
            None => groups.extend(Some(subjects).filter(|subjects| !subjects.is_empty())),
        }
    }
    Ok(groups)
}

/// A run in progress.
struct Run<'a> {
    settings: &'a Settings,
    progress: Progress<'a>,
    report: Report,
    digest: Mutex<Sha256>,
}

impl Run<'_> {
    /// Checks a group. A [`StartError`] is a verifier that could not be asked; any other is a bad file.
    fn verifier(&mut self, mut group: Group<'_>) -> Result<()> {
        let (settings, first) = (self.settings, group[0].0);
        let names: Vec<String> =
            group.iter().filter_map(|(check, _)| Some(check.function()?.name.to_owned())).collect();
        let mut link =
            Link::open(first, &names, first.is_command_line(&settings.library), settings.limits(first))?;
        if let Some(offered) = link.greeting().map(|greeting| &greeting.ops) {
            match names.iter().find(|name| !offered.contains(name)) {
                Some(missing) => return Err(link.lacks(missing).into()),
                None if names.is_empty() => self.keep_offered(&mut group, offered),
                None => {}
            }
        }
        self.leave_out(&mut group, Some("no stored vectors"), |op| !settings.has_vectors(op));

        let jobs: Vec<Job> =
            group.iter().map(|(check, subject)| Job::new(check, subject, settings)).collect();
        let asked = ask::ask_all(&mut link, &jobs, &self.digest, self.progress);
        if let Some(error) = jobs.iter().find_map(|job| lock(&job.supply.error).take()) {
            return Err(error);
        }
        if let Some(error) = jobs.iter().find_map(conclude::never_loaded) {
            return Err(error.into());
        }
        self.add_remarks(link.close(), &jobs);
        conclude::conclude(&mut self.report, &jobs, settings);
        Ok(asked?)
    }

    /// Keeps the ops that a greeting offers.
    fn keep_offered(&mut self, group: &mut Group<'_>, offered: &[String]) {
        let library = &self.settings.library;
        for unknown in offered.iter().filter(|name| library.get(name).is_none()).take(10) {
            self.report
                .untested
                .push(format!("the greeting names an unknown op: {}", library.unknown(unknown)));
        }
        let were_chosen = !group[0].0.ops.is_empty() || !self.settings.narrow.is_empty();
        self.leave_out(group, were_chosen.then_some("not offered"), |op| !offered.contains(&op.name));
    }

    /// Takes some ops out of a group, with a note if there is a reason to give.
    fn leave_out(&mut self, group: &mut Group<'_>, why: Option<&str>, is_out: impl Fn(&Op) -> bool) {
        let out = group.extract_if(.., |(_, subject)| is_out(&subject.op));
        let names = out.map(|(_, subject)| subject.op.name).collect::<Vec<_>>().join(", ");
        self.report
            .notes
            .extend(why.filter(|_| !names.is_empty()).map(|why| format!("{why}, so not tested: {names}")));
    }

    fn add_remarks(&mut self, remarks: Remarks, jobs: &[Job<'_>]) {
        self.report.notes.extend(remarks.notes);
        for breach in remarks.breaches {
            // Probes are budgeted after the jobs, and are never held against the verifier.
            match jobs.get(breach.op.unwrap_or(0)) {
                Some(job) => self.report.findings.push(Finding::breach(
                    &job.subject.op.name,
                    &job.check.label(),
                    breach.what,
                )),
                None => self.report.notes.push(breach.what),
            }
        }
    }

    /// Each pattern must have had an op checked: by one verifier, if one is given.
    fn demand(&mut self, patterns: &[Pattern], by: Option<&Check>, all_started: bool) {
        let (library, label) = (&self.settings.library, by.map(Check::label));
        for pattern in patterns {
            let mut results =
                self.report.ops.iter().filter(|op| label.iter().all(|label| *label == op.verifier));
            if !library.ops().iter().any(|op| pattern.matches(&op.name)) {
                self.report.untested.push(library.unknown(&pattern.text));
            } else if all_started && !results.any(|op| pattern.matches(&op.op)) {
                let lacks =
                    if self.settings.stored.is_some() { "both offered and stored" } else { "offered" };
                self.report.untested.push(format!("no op that matches {:?} is {lacks}", pattern.text));
            }
        }
    }
}
