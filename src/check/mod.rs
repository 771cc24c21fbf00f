//! A run: verifiers are started, vectors are put to them, and what comes back becomes a report.

mod ask;
mod supply;
mod tally;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fairvec_harness::{Limits, StartError};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use ask::Job;
use supply::Supply;
pub use tally::{Fingerprint, Judgement, Observation, Tally, judge};

use crate::diagnosis::{self, Case};
use crate::output::counted;
use crate::report::{Finding, OpResult, Report};
use crate::scheme::{Library, Op, Pattern};
use crate::trial;
use crate::vectors::{Recipe, StoredFile};
use crate::verifier::{Check, Link, Subject};

/// What a run does with each verifier.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The ops that are known.
    pub library: Library,
    /// The vectors to make.
    pub recipe: Recipe,
    /// Whether the user chose the number of ordinary vectors.
    pub is_random_given: bool,
    /// Files to take the vectors from instead.
    pub stored: Option<Vec<StoredFile>>,
    /// The ids of the only vectors to ask, if not all.
    pub only: Vec<String>,
    /// Patterns that narrow the ops of every check.
    pub narrow: Vec<Pattern>,
    /// Whether a command line gets every vector with real seeds, and not a small set.
    pub all: bool,
    /// The longest silence, if not the default.
    pub timeout: Option<Duration>,
    /// How many processes of a verifier may run, if not the default.
    pub jobs: Option<usize>,
}

impl Settings {
    /// The defaults, with these ops.
    pub fn new(library: Library) -> Self {
        let (recipe, only, narrow) = Default::default();
        Self {
            library,
            recipe,
            is_random_given: false,
            stored: None,
            only,
            narrow,
            all: false,
            timeout: None,
            jobs: None,
        }
    }

    /// How long to wait for a verifier, and how many of it to run.
    pub fn limits(&self, check: &Check) -> Limits {
        // An adapter may hold a port or a lock, so it gets company only when the user says so.
        let cores =
            if check.speaks_protocol(&self.library) { 1 } else { rayon::current_num_threads().min(8) };
        Limits {
            timeout: self.timeout.unwrap_or(Duration::from_secs(10)),
            greeting_timeout: self.timeout.unwrap_or(Duration::from_secs(60)),
            jobs: self.jobs.unwrap_or(cores),
        }
    }

    fn has_vectors(&self, op: &Op) -> bool {
        self.stored.as_ref().is_none_or(|files| files.iter().any(|file| file.op == op.name))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A run in progress.
struct Run<'a> {
    settings: &'a Settings,
    progress: &'a (dyn Fn(&str) + Sync),
    report: Report,
    digest: Sha256,
}

/// Checks verifiers. An error is wrong usage or a bad file; all that a verifier can do wrong is in the report.
///
/// `progress` is called with the op's name for each vector.
pub fn run(checks: &[Check], settings: &Settings, progress: &(dyn Fn(&str) + Sync)) -> Result<Report> {
    let library = &settings.library;
    let mut groups: Vec<Vec<(&Check, Vec<Subject>)>> = Vec::new();
    for check in checks {
        check.validate(library)?;
        let mut patterns = Pattern::all(&check.ops)?;
        if patterns.is_empty() {
            patterns.clone_from(&settings.narrow);
        }
        ensure!(
            !patterns.is_empty() || check.speaks_protocol(library),
            "say with --op which op this is (`fairvec list` shows them), or let `fairvec init` find out"
        );
        let ops = library.ops().iter().filter(|op| {
            Pattern::chooses(&patterns, &op.name) && Pattern::chooses(&settings.narrow, &op.name)
        });
        let subject = |op: &Op| {
            check.subject(op, library).with_context(|| format!("{} cannot take {}", check.label(), op.name))
        };
        let subjects = ops.map(subject).collect::<Result<Vec<_>>>()?;
        match groups.iter_mut().find(|group| group[0].0.shares_host(check)) {
            _ if subjects.is_empty() => {}
            Some(group) => group.push((check, subjects)),
            None => groups.push(vec![(check, subjects)]),
        }
    }

    let seed = settings.stored.is_none().then(|| settings.recipe.seed.clone());
    let mut run = Run { settings, progress, report: Report::new(seed), digest: Sha256::new() };
    for group in groups.iter().take_while(|_| !fairvec_harness::interrupted()) {
        if let Err(StartError(why)) = run.verifier(group)? {
            run.report.untested.push(format!("{}: {why}", group[0].0.label()));
        }
    }
    let Run { mut report, digest, .. } = run;
    report.vectors = hex::encode(digest.finalize());
    if fairvec_harness::interrupted() {
        report.untested.push("the run was interrupted".to_owned());
    }
    let started = report.untested.is_empty();
    let mut demand = |pattern: &Pattern, label: Option<String>| {
        let is_met = |op: &OpResult| {
            pattern.matches(&op.op) && label.as_ref().is_none_or(|label| *label == op.verifier)
        };
        if !library.ops().iter().any(|op| pattern.matches(&op.name)) {
            report.untested.push(library.unknown(&pattern.text));
        } else if started && !report.ops.iter().any(is_met) {
            let lacks = if settings.stored.is_some() { "both offered and stored" } else { "offered" };
            report.untested.push(format!("no op that matches {:?} is {lacks}", pattern.text));
        }
    };
    settings.narrow.iter().for_each(|pattern| demand(pattern, None));
    for check in checks.iter().filter(|_| settings.narrow.is_empty()) {
        Pattern::all(&check.ops)?.iter().for_each(|pattern| demand(pattern, Some(check.label())));
    }
    Ok(report)
}

impl Run<'_> {
    /// Runs checks that one process serves. The inner error is a verifier that could not be asked.
    fn verifier(&mut self, group: &[(&Check, Vec<Subject>)]) -> Result<Result<(), StartError>> {
        let (settings, first) = (self.settings, group[0].0);
        let names: Vec<String> =
            group.iter().filter_map(|(check, _)| Some(check.function()?.name.to_owned())).collect();
        let is_command_line = first.is_command_line(&settings.library);
        let mut link = match Link::open(first, &names, is_command_line, settings.limits(first)) {
            Ok(link) => link,
            Err(error) => return Ok(Err(error)),
        };
        if let Some(missing) =
            names.iter().find(|name| link.greeting().is_some_and(|greeting| !greeting.ops.contains(name)))
        {
            return Ok(Err(link.lacks(missing)));
        }
        let mut chosen: Vec<(&Check, &Subject)> =
            group.iter().flat_map(|(check, subjects)| subjects.iter().map(|s| (*check, s))).collect();
        if let Some(greeting) = link.greeting().filter(|_| names.is_empty()) {
            self.keep_offered(first, &greeting.ops, &mut chosen);
        }
        let unstored: Vec<_> =
            chosen.extract_if(.., |(_, subject)| !settings.has_vectors(&subject.op)).collect();
        self.note_ops(
            "no stored vectors, so not tested",
            unstored.iter().map(|(_, subject)| subject.op.name.as_str()),
        );

        let jobs: Vec<Job> = chosen
            .iter()
            .map(|(_, subject)| Job::new(subject, Supply::new(subject, settings, is_command_line)))
            .collect();
        let asked = ask::ask_all(&mut link, &jobs, &mut self.digest, self.progress);
        if let Some(error) = jobs.iter().find_map(|job| lock(&job.supply.error).take()) {
            return Err(error);
        }
        let remarks = link.close();
        self.report.notes.extend(remarks.notes);
        for breach in remarks.breaches {
            // Probes are budgeted after the jobs, and are never held against the verifier.
            match breach.op.map_or(chosen.first(), |at| chosen.get(at)) {
                Some((check, subject)) => {
                    self.report.findings.push(Finding::breach(&subject.op.name, &check.label(), breach.what))
                }
                None => self.report.notes.push(breach.what),
            }
        }
        self.conclude(&chosen, &jobs);
        Ok(asked)
    }

    /// Keeps the ops that a greeting offers.
    fn keep_offered(&mut self, check: &Check, offered: &[String], chosen: &mut Vec<(&Check, &Subject)>) {
        let library = &self.settings.library;
        for unknown in offered.iter().filter(|name| library.get(name).is_none()).take(10) {
            let help = "for a rule of your own, give its file with --scheme";
            self.report
                .untested
                .push(format!("the greeting names an unknown op ({help}): {}", library.unknown(unknown)));
        }
        let absent: Vec<_> =
            chosen.extract_if(.., |(_, subject)| !offered.contains(&subject.op.name)).collect();
        if !check.ops.is_empty() || !self.settings.narrow.is_empty() {
            self.note_ops(
                "not offered, so not tested",
                absent.iter().map(|(_, subject)| subject.op.name.as_str()),
            );
        }
    }

    fn note_ops<'n>(&mut self, what: &str, ops: impl Iterator<Item = &'n str>) {
        let ops: Vec<&str> = ops.collect();
        self.report.notes.extend((!ops.is_empty()).then(|| format!("{what}: {}", ops.join(", "))));
    }

    /// Turns the tallies into results and findings.
    fn conclude(&mut self, chosen: &[(&Check, &Subject)], jobs: &[Job<'_>]) {
        let settings = self.settings;
        let tallies: Vec<Tally> = jobs.iter().map(|job| std::mem::take(&mut *lock(&job.tally))).collect();
        let replays: Vec<_> = jobs
            .iter()
            .map(|job| || Box::new(job.supply.vectors()) as Box<dyn Iterator<Item = _> + Send>)
            .collect();
        let case = |at: usize| Case {
            subject: chosen[at].1,
            verifier: chosen[at].0.label(),
            tally: &tallies[at],
            replay: &replays[at],
            library: &settings.library,
        };
        let cases: Vec<Case> = (0..jobs.len()).into_par_iter().map(case).collect();
        let mut findings = diagnosis::diagnose(&cases);
        for (((check, subject), tally), job) in chosen.iter().zip(&tallies).zip(jobs) {
            let (op, counts) = (&subject.op, tally.counts());
            let is_lost = counts.diverged * 2 > tally.values_passed
                && tally
                    .observations
                    .iter()
                    .all(|seen| seen.wrong.as_ref().is_none_or(|got| !got.is_breakdown()));
            if is_lost && !check.speaks_protocol(&settings.library) && !fairvec_harness::interrupted() {
                let hint = trial::hint(check, op, settings);
                let own = findings
                    .iter_mut()
                    .filter(|finding| finding.op == op.name && finding.verifier == check.label());
                own.for_each(|finding| finding.hint.clone_from(&hint));
            }
            if tally.values_passed + counts.diverged == 0 && (settings.only.is_empty() || counts.passed == 0)
            {
                self.report.untested.push(format!("no vector with a result was checked on {}", op.name));
            }
            let notes = [
                job.supply.left_out().map(|left_out| {
                    let rest = format!("--all adds {} and the ordinary rounds", counted(left_out, "edge vector"));
                    format!("a process for each vector is slow, so {} got a small set that covers each family; {rest}", op.name)
                }),
                subject.takes_digest().then(|| format!("{} is given its digest, so its hashing went untested", check.label())),
                subject.reading.sorted.then(|| format!("the order of the lists of {} went untested", op.name)),
                (op.scheme.is_some() && op.rounds == 0)
                    .then(|| format!("the scheme lists no real rounds for {}, so nothing shows that the scheme itself is right", op.name)),
            ];
            self.report.notes.extend(notes.into_iter().flatten());
            self.report.ops.push(OpResult::new(&op.name, &check.label(), tally));
        }
        self.report.findings.append(&mut findings);
    }
}
