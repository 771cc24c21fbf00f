//! Puts rounds to a verifier on trial, never the same request twice.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use fairvec_harness::{Greeting, Limits, Reply, StartError};

use crate::check::Settings;
use crate::vectors::Vector;
use crate::verifier::{Check, Link, Subject};

/// Wrong arguments can send a function into a long loop, so the wait is shorter than a run's.
const TIMEOUT: Duration = Duration::from_secs(3);
/// A longer result is no answer.
const MAX_RESULT_LEN: usize = 1 << 16;
/// What the hosts put in place of a result that never ends, such as a stream of bytes.
const CUT_RESULTS: [&str; 2] = ["\"(too deep or too large)\"", "\"(cut short)\""];
/// A function is given up after this many crashes and hangs.
const MAX_BREAKDOWNS: usize = 2;

pub(super) struct Asker<'a> {
    check: &'a Check,
    limits: Limits,
    link: Link,
    functions: Vec<String>,
    record: Record,
}

/// What one function has done so far.
#[derive(Default)]
struct Record {
    /// By request.
    results: HashMap<Vec<u8>, Option<String>>,
    first_failure: Option<String>,
    breakdowns: usize,
    is_endless: bool,
}

impl Record {
    fn add(&mut self, request: Vec<u8>, reply: Reply<'_>) {
        let failure = match reply {
            Reply::Result(result) => {
                self.is_endless |= CUT_RESULTS.iter().any(|cut| result.trim_end_matches(']').ends_with(cut));
                self.results.insert(request, (result.len() <= MAX_RESULT_LEN).then(|| result.to_owned()));
                return;
            }
            Reply::Crash(how) | Reply::Hang(how) | Reply::Unanswered(how) => {
                self.breakdowns += 1;
                how
            }
            Reply::Refusal(why) | Reply::Skip(why) | Reply::Malformed(why) | Reply::Unasked(why) => why,
        };
        self.first_failure.get_or_insert(failure);
    }
}

fn open(check: &Check, limits: Limits) -> Result<Link, StartError> {
    let named = check.function().map(|function| function.name.to_owned());
    Link::open(check, named.as_slice(), named.is_none(), limits)
}

impl<'a> Asker<'a> {
    pub fn start(check: &'a Check, settings: &Settings) -> Result<Self, StartError> {
        let cores = if check.function().is_some() { 1 } else { rayon::current_num_threads() };
        let limits = Limits {
            timeout: settings.timeout.unwrap_or(TIMEOUT),
            jobs: settings.jobs.unwrap_or(cores),
            ..settings.limits(check)
        };
        let link = open(check, limits)?;
        let wanted = check.function().map_or("", |function| function.name);
        let functions = match link.greeting() {
            Some(greeting) => functions(&greeting.ops, wanted),
            None => vec![String::new()],
        };
        if functions.is_empty() && !wanted.is_empty() {
            return Err(link.lacks(wanted));
        }
        Ok(Self { check, limits, link, functions, record: Record::default() })
    }

    pub fn greeting(&self) -> Option<&Greeting> {
        self.link.greeting()
    }

    pub fn functions(&self) -> &[String] {
        &self.functions
    }

    /// Turns to another function, which must not pay for the crashes and hangs of the last.
    pub fn begin(&mut self) -> Result<(), StartError> {
        if std::mem::take(&mut self.record).breakdowns > 0 {
            self.link = open(self.check, self.limits)?;
        }
        Ok(())
    }

    /// Whether asking the function any more would be a waste of time.
    pub fn has_given_up(&self) -> bool {
        self.record.is_endless || self.record.breakdowns >= MAX_BREAKDOWNS || fairvec_harness::interrupted()
    }

    /// How the function first failed, if it has never given a result.
    pub fn complaint(&self) -> Option<&str> {
        self.record.first_failure.as_deref().filter(|_| self.record.results.values().all(Option::is_none))
    }

    /// Makes those of these requests that are new.
    pub fn ask<'s>(
        &mut self,
        asked: impl Iterator<Item = (&'s Subject, &'s [Vector])>,
    ) -> Result<(), StartError> {
        let mut questions = Vec::new();
        for (subject, rounds) in asked {
            for round in rounds {
                let Ok(request) = subject.body(round) else { continue };
                if !self.record.results.contains_key(&request) {
                    self.record.results.insert(request.clone(), None);
                    questions.push((0, subject, (request, round.clone())));
                }
            }
        }
        if questions.is_empty() {
            return Ok(());
        }
        let record = Mutex::new(&mut self.record);
        self.link.ask(questions.into_iter(), &|(request, _), reply| {
            record.lock().unwrap_or_else(PoisonError::into_inner).add(request, reply);
        })
    }

    /// The result of each of these rounds, if it has been asked and gave one.
    pub fn results(&self, subject: &Subject, rounds: &[Vector]) -> Vec<Option<&str>> {
        let result = |round| self.record.results.get(&subject.body(round).ok()?)?.as_deref();
        rounds.iter().map(result).collect()
    }
}

/// The function of this name, or else the methods of such a class, or with no name all but `main`.
fn functions(names: &[String], wanted: &str) -> Vec<String> {
    if names.iter().any(|name| name == wanted) {
        return vec![wanted.to_owned()];
    }
    let is_chosen = |name: &&String| {
        let is_inside = wanted.is_empty() || format!(".{name}").contains(&format!(".{wanted}."));
        is_inside && name.rsplit('.').next() != Some("main")
    };
    names.iter().filter(is_chosen).cloned().collect()
}
