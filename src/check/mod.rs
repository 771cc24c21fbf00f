//! A run: verifiers are started, vectors are put to them, and what comes back becomes a report.

mod ask;
mod conclude;
mod gaps;
mod judge;
mod reaim;
mod recheck;
mod settings;
mod supply;
mod tally;

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use fairvec_harness::{Limits, Remarks, StartError};
use sha2::{Digest, Sha256};

use ask::Job;
pub use judge::{Judgement, judge};
pub use recheck::Unsteady;
pub use settings::{Extent, Settings};
pub use tally::{Fingerprint, Observation, Tally};

use crate::report::{Finding, Report, Unasked};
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
    let mut run = Run { settings, progress, report: Report::new(seed), digest: Sha256::new() };
    let (checks, unassigned): (Vec<&Check>, _) =
        checks.iter().partition(|check| !check.ops.is_empty() || check.speaks_protocol(&settings.library));
    for group in groups(&checks, settings)?.into_iter().take_while(|_| !fairvec_harness::interrupted()) {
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
    for check in checks {
        run.demand(&Pattern::all(&check.ops)?, Some(check), all_started);
    }
    for check in unassigned {
        let what =
            format!("{} is in the config with no `op`: name its op, or delete its check", check.label());
        if settings.narrow.is_empty() { &mut run.report.untested } else { &mut run.report.notes }.push(what);
    }
    // With a verifier on the command line, its ops are the patterns that narrow the run.
    run.report.untested.dedup();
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
    digest: Sha256,
}

impl Run<'_> {
    /// Checks a group. A [`StartError`] is a verifier that could not be asked; any other is a bad file.
    fn verifier(&mut self, mut group: Group<'_>) -> Result<()> {
        let (settings, first) = (self.settings, group[0].0);
        let names: Vec<String> =
            group.iter().filter_map(|(check, _)| Some(check.function()?.name.to_owned())).collect();
        let limits = settings.limits(first);
        let open = |limits| Link::open(first, &names, first.is_command_line(&settings.library), limits);
        let link = open(limits)?;
        if let Some(offered) = link.greeting().map(|greeting| &greeting.ops) {
            match names.iter().find(|name| !offered.contains(name)) {
                Some(missing) => return Err(link.lacks(missing).into()),
                None if names.is_empty() => self.keep_offered(&mut group, offered)?,
                None => {}
            }
        }
        self.leave_out(&mut group, Some("the vector files have none for it"), |op| !settings.has_vectors(op));

        if !self.check(&group, link, limits)? {
            let why =
                "answered otherwise when several of it ran at once, so it was run one at a time (--jobs 1)";
            self.report.notes.push(format!("{} {why}", first.label()));
            let limits = Limits { jobs: 1, ..limits };
            self.check(&group, open(limits)?, limits)?;
        }
        Ok(())
    }

    /// Asks a group and reports on it. If its processes disturbed each other, this reports nothing and is false.
    fn check(&mut self, group: &Group<'_>, mut link: Link, limits: Limits) -> Result<bool> {
        let jobs: Vec<Job> =
            group.iter().map(|(check, subject)| Job::new(check, subject, self.settings)).collect();
        let digest = Mutex::new(self.digest.clone());
        let asked = ask::ask_all(&mut link, &jobs, &digest, self.progress);
        if let Some(error) = jobs.iter().find_map(|job| lock(&job.supply.error).take()) {
            return Err(error);
        }
        if let Some(error) = jobs.iter().find_map(conclude::never_loaded) {
            return Err(error.into());
        }
        let (has_overlapped, remarks) = (link.has_overlapped(), link.close());
        for (at, seen) in recheck::changed(&jobs, limits, has_overlapped) {
            if has_overlapped {
                return Ok(false);
            }
            recheck::explain(&jobs[at], &seen, limits).inspect(|&how| _ = jobs[at].unsteady.set(how));
        }
        self.digest = lock(&digest).clone();
        self.add_remarks(remarks, &jobs);
        conclude::conclude(&mut self.report, &jobs, self.settings);
        Ok(asked.map(|()| true)?)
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
            let ops = group.iter().map(|(_, subject)| &subject.op);
            check.require_pins_used(ops.filter(|op| offered.contains(&op.name)))?;
        }
        let were_chosen = !check.ops.is_empty() || !self.settings.narrow.is_empty();
        let why = were_chosen.then_some("all of it, since the verifier does not offer it");
        self.leave_out(group, why, |op| !offered.contains(&op.name));
        Ok(())
    }

    /// Takes some ops out of a group. They count as unasked if there is a reason to give.
    fn leave_out(&mut self, group: &mut Group<'_>, why: Option<&str>, is_out: impl Fn(&Op) -> bool) {
        for (check, subject) in group.extract_if(.., |(_, subject)| is_out(&subject.op)) {
            self.report.unasked.extend(why.map(|why| Unasked::chosen(&subject.op.name, &check.label(), why)));
        }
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
            let mut matching = library.ops().iter().filter(|op| pattern.matches(&op.name)).peekable();
            if matching.peek().is_none() {
                self.report.untested.push(library.unknown(&pattern.text));
            } else if all_started
                && matching.any(|op| Pattern::chooses(&self.settings.narrow, &op.name))
                && !results.any(|op| pattern.matches(&op.op))
            {
                let lacks =
                    if self.settings.stored.is_some() { "both offered and stored" } else { "offered" };
                self.report.untested.push(format!("no op that matches {:?} is {lacks}", pattern.text));
            }
        }
    }
}
