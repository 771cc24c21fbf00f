//! Puts rounds to a verifier on trial, never the same request twice. A host is confined where it can be.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use fairvec_harness::{Confinement, Greeting, Limits, Reply, Request, Runtime, Session, Shown, StartError};
use serde_json::Value as Json;

use crate::vector::Vector;
use crate::vector::json::write_ascii;
use crate::verifier::{Binding, Check, Connection, Language, Patience};

/// Wrong arguments can send a function into a long loop, so the wait is shorter than a run's.
const TIMEOUT: Duration = Duration::from_secs(3);
/// A longer result is no answer.
const MAX_RESULT_LEN: usize = 1 << 16;
/// What the hosts put in place of a result that never ends, such as a stream of bytes.
const CUT: &str = r#"{"$cut":true}"#;
/// A function is given up after this many crashes and hangs.
const MAX_BREAKDOWNS: usize = 2;

pub(super) struct Asker<'a> {
    check: &'a Check,
    limits: Limits,
    connection: Connection,
    functions: Vec<String>,
    record: Record,
}

/// What came of one request.
#[derive(Default)]
pub(super) struct Seen {
    /// A function's value as JSON, or a command's output.
    pub result: Option<String>,
    /// What the host showed of the call. Its own `result` is taken out.
    pub shown: Shown,
}

/// What one function has done so far.
#[derive(Default)]
struct Record {
    by_request: HashMap<Vec<u8>, Seen>,
    first_failure: Option<String>,
    breakdowns: usize,
    is_endless: bool,
}

impl Record {
    /// Takes in a reply, whose result is what a host shows or else a command's output.
    fn read(&mut self, reply: Reply<'_>, is_from_host: bool) -> Seen {
        let failed = |why| Seen { result: None, shown: Shown { failure: Some(why), ..Shown::default() } };
        let mut seen = match reply {
            Reply::Result(output) if !is_from_host => {
                Seen { result: Some(output.to_owned()), ..Seen::default() }
            }
            Reply::Result(json) => match serde_json::from_str::<Shown>(json) {
                Ok(mut shown) => {
                    let result = shown.result.take().map_or("null".to_owned(), |raw| raw.get().to_owned());
                    Seen { result: shown.failure.is_none().then_some(result), shown }
                }
                Err(error) => failed(error.to_string()),
            },
            Reply::Crash(how) | Reply::Hang(how) | Reply::Unanswered(how) => {
                self.breakdowns += 1;
                failed(how)
            }
            Reply::Refusal(why) | Reply::Skip(why) | Reply::Malformed(why) | Reply::Unasked(why) => {
                failed(why)
            }
        };
        self.is_endless |=
            seen.result.as_ref().is_some_and(|result| result.trim_end_matches(']').ends_with(CUT));
        self.first_failure = self.first_failure.take().or(seen.shown.failure.take());
        seen.result.take_if(|result| result.len() > MAX_RESULT_LEN);
        seen
    }
}

/// A request's place in its batch, and its body.
struct Numbered(usize, Vec<u8>);

impl Request for Numbered {
    fn op(&self) -> usize {
        0
    }

    fn body(&self) -> &[u8] {
        &self.1
    }
}

fn open(check: &Check, limits: Limits) -> Result<Connection, StartError> {
    let Some(function) = check.function() else { return Connection::open(check, &[], limits) };
    let named = (!function.name.is_empty()).then(|| function.name.clone());
    let mut launch = check.launch(named.as_slice())?;
    if Confinement::is_available() {
        launch = launch.confined(match function.language {
            Language::Js => Runtime::Node,
            Language::Python => Runtime::Python,
            Language::Jvm => Runtime::Java,
        })?;
    }
    Ok(Connection::Session(Box::new(Session::start(&launch, limits)?)))
}

/// The request for a round of a function, as a JSON object.
pub(super) fn request(binding: &Binding, round: &Vector) -> Option<Json> {
    serde_json::from_slice(&[b"{", &binding.body(round).ok()?[..], b"}"].concat()).ok()
}

impl<'a> Asker<'a> {
    pub fn start(check: &'a Check, patience: Patience) -> Result<Self, StartError> {
        let cores = if check.function().is_some() { 1 } else { rayon::current_num_threads() };
        let limits = Limits {
            timeout: patience.timeout.unwrap_or(TIMEOUT),
            jobs: patience.jobs.unwrap_or(cores),
            ..patience.limits(check)
        };
        let connection = open(check, limits)?;
        let wanted = check.name();
        let functions = match connection.greeting() {
            Some(greeting) => functions(&greeting.ops, wanted),
            None => vec![String::new()],
        };
        if functions.is_empty() && !wanted.is_empty() {
            return Err(connection.lacks(wanted));
        }
        Ok(Self { check, limits, connection, functions, record: Record::default() })
    }

    pub fn greeting(&self) -> Option<&Greeting> {
        self.connection.greeting()
    }

    pub fn functions(&self) -> &[String] {
        &self.functions
    }

    /// Turns to another function, which must not pay for the crashes and hangs of the last.
    pub fn begin(&mut self) -> Result<(), StartError> {
        if std::mem::take(&mut self.record).breakdowns > 0 {
            self.connection = open(self.check, self.limits)?;
        }
        Ok(())
    }

    /// Whether asking the function any more would be a waste of time.
    pub fn has_given_up(&self) -> bool {
        self.is_endless() || self.is_broken()
    }

    /// Whether the function gave a sequence that never ends. It answers quickly only where a list is expected.
    pub fn is_endless(&self) -> bool {
        self.record.is_endless
    }

    /// Whether the function crashes or hangs too often, or the user has interrupted.
    pub fn is_broken(&self) -> bool {
        self.record.breakdowns >= MAX_BREAKDOWNS || fairvec_harness::interrupted()
    }

    /// How the function first failed, if it has never given a result.
    pub fn complaint(&self) -> Option<&str> {
        let has_no_result = self.record.by_request.values().all(|seen| seen.result.is_none());
        self.record.first_failure.as_deref().filter(|_| has_no_result)
    }

    /// Makes those of these requests that are new, and remembers what comes of them.
    pub fn ask<'s>(
        &mut self,
        asked: impl Iterator<Item = (&'s Binding, &'s [Vector])>,
    ) -> Result<(), StartError> {
        let mut questions = Vec::new();
        for (binding, rounds) in asked {
            for round in rounds {
                let Ok(request) = binding.body(round) else { continue };
                if !self.record.by_request.contains_key(&request) {
                    self.record.by_request.insert(request.clone(), Seen::default());
                    questions.push((0, binding, (request, round.clone())));
                }
            }
        }
        if self.greeting().is_some() {
            let bodies: Vec<_> = questions.into_iter().map(|(.., (body, _))| body).collect();
            let seen = self.call(bodies.clone(), "hashes");
            self.record.by_request.extend(bodies.into_iter().zip(seen));
        } else if !questions.is_empty() {
            let record = Mutex::new(&mut self.record);
            self.connection.ask(questions.into_iter(), &|(request, _), reply| {
                let mut record = record.lock().unwrap_or_else(PoisonError::into_inner);
                let seen = record.read(reply, false);
                record.by_request.insert(request, seen);
            })?;
        }
        Ok(())
    }

    /// Puts requests to a host whether they are new or not, and has it show `hashes`, `reads` or `calls`.
    pub fn watch(&mut self, requests: &[Json], show: &str) -> Vec<Seen> {
        let body = |request| {
            let mut object = Vec::new();
            write_ascii(&mut object, request);
            object[1..object.len() - 1].to_vec()
        };
        self.call(requests.iter().map(body).collect(), show)
    }

    fn call(&mut self, bodies: Vec<Vec<u8>>, show: &str) -> Vec<Seen> {
        let mut seen: Vec<Seen> = bodies.iter().map(|_| Seen::default()).collect();
        if let (Connection::Session(session), false) = (&mut self.connection, bodies.is_empty()) {
            let show = format!(r#","show":["{show}"]"#);
            let requests =
                bodies.iter().enumerate().map(|(at, body)| Numbered(at, [body, show.as_bytes()].concat()));
            session.ask(requests, |Numbered(at, _), reply| seen[at] = self.record.read(reply, true));
        }
        seen
    }

    /// What came of a round, if it has been asked.
    pub fn seen(&self, binding: &Binding, round: &Vector) -> Option<&Seen> {
        self.record.by_request.get(&binding.body(round).ok()?)
    }

    /// The result of each of these rounds, if it has been asked and gave one.
    pub fn results(&self, binding: &Binding, rounds: &[Vector]) -> Vec<Option<&str>> {
        rounds.iter().map(|round| self.seen(binding, round)?.result.as_deref()).collect()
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
