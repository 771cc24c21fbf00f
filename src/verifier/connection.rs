//! Carries requests to a verifier, whichever way it is reached.

use std::time::Duration;

use fairvec_harness::{Greeting, Launch, Limits, Remarks, Reply, Request, Session, StartError, run_each};

use super::binding::CallShape;
use super::endpoint::Client;
use super::{Binding, Check, Driver, Unsendable, Verifier};
use crate::secrets;
use crate::vector::Vector;

/// How many of a host's functions an error lists.
const NAMES_SHOWN: usize = 60;

/// What the user says of how long to wait for a verifier, and how many of it to run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Patience {
    pub timeout: Option<Duration>,
    pub jobs: Option<usize>,
}

impl Patience {
    pub fn limits(self, check: &Check) -> Limits {
        // An adapter may hold a port or a lock, so only one runs unless --jobs is given.
        let cores = if check.speaks_protocol() { 1 } else { rayon::current_num_threads().min(8) };
        Limits {
            timeout: self.timeout.unwrap_or(Duration::from_secs(10)),
            greeting_timeout: self.timeout.unwrap_or(Duration::from_secs(60)),
            jobs: self.jobs.unwrap_or(cores),
        }
    }
}

/// A verifier that can be asked.
pub enum Connection {
    /// A process that speaks the protocol, itself or through a host.
    Session(Box<Session>),
    /// A command that is started once for each vector.
    Processes(Launch, Limits),
    Endpoint(Box<Client>),
    Page(Box<Driver>),
}

/// The caller's own mark, and a vector.
type Question<T> = (T, Vector);

struct Asked<T> {
    budget: usize,
    body: Vec<u8>,
    question: Question<T>,
}

impl<T: Send> Request for Asked<T> {
    fn op(&self) -> usize {
        self.budget
    }

    fn body(&self) -> &[u8] {
        &self.body
    }
}

impl Connection {
    /// Starts a verifier. A host is to serve the functions `names`.
    pub fn open(check: &Check, names: &[String], limits: Limits) -> Result<Self, StartError> {
        let wanted: Vec<String> = names.iter().filter(|name| !name.is_empty()).cloned().collect();
        check.guard_secrets();
        Ok(match &check.verifier {
            Verifier::Endpoint(endpoint) => Self::Endpoint(Box::new(Client::new(endpoint, limits.timeout)?)),
            Verifier::Page(page) => {
                Self::Page(Box::new(Driver::open(page, &check.dir, limits).map_err(hidden)?))
            }
            Verifier::CommandLine(_) => Self::Processes(check.launch(&wanted)?, limits),
            Verifier::Function(_) | Verifier::Protocol(_) => {
                Self::Session(Box::new(Session::start(&check.launch(&wanted)?, limits).map_err(hidden)?))
            }
        })
    }

    /// Finds out whether a page answers at all, and how quickly. Other verifiers need no such trial.
    pub fn warm_up(&mut self, binding: &Binding) -> Result<(), StartError> {
        if let Self::Page(driver) = self { driver.warm_up(binding).map_err(hidden) } else { Ok(()) }
    }

    /// The error for a function that a host does not have, which lists those that it has.
    pub fn lacks(&self, name: &str) -> StartError {
        let what = match name {
            "" => "name the function after a #".to_owned(),
            _ => format!("there is no function {name:?}"),
        };
        let mut known = self.greeting().map_or(Vec::new(), |greeting| greeting.ops.clone());
        let more = known.len().saturating_sub(NAMES_SHOWN);
        if more > 0 {
            known.sort_by_cached_key(|other| strsim::levenshtein(name, other));
            known.splice(NAMES_SHOWN.., [format!("and {more} more")]);
        }
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        StartError(format!("{what}; the names that exist are: {known}"))
    }

    /// What the verifier said of itself, unless it is a plain command.
    pub fn greeting(&self) -> Option<&Greeting> {
        if let Self::Session(session) = self { Some(session.greeting()) } else { None }
    }

    /// Why forged digests cannot reach the verifier, unless they may.
    pub fn why_unforgeable(&self) -> Option<&'static str> {
        match self {
            Self::Session(session) if session.greeting().forged => None,
            Self::Session(_) => Some("the verifier does not take forged digests (clause 7.5)"),
            Self::Processes(..) => Some("forged digests cannot reach a command line"),
            Self::Endpoint(_) => Some("forged digests cannot reach an endpoint"),
            Self::Page(_) => None,
        }
    }

    /// Whether a call costs so much, to us or to a server, that not every vector is asked by default.
    pub fn is_slow(&self) -> bool {
        match self {
            Self::Session(_) => false,
            Self::Processes(..) | Self::Endpoint(_) => true,
            Self::Page(driver) => driver.is_slow(),
        }
    }

    /// Whether several of its processes may have run at once.
    pub fn has_overlapped(&self) -> bool {
        match self {
            Self::Session(session) => session.has_overlapped(),
            Self::Processes(_, limits) => limits.jobs > 1,
            Self::Endpoint(_) | Self::Page(_) => false,
        }
    }

    /// Asks each question of its binding, and gives each reply to `on_reply`, in any order and on any thread.
    ///
    /// A question comes with the number under which its crashes and hangs are budgeted.
    pub fn ask<'a, T: Send>(
        &mut self,
        questions: impl Iterator<Item = (usize, &'a Binding, Question<T>)> + Send,
        on_reply: &(impl Fn(Question<T>, Reply<'_>) + Sync),
    ) -> Result<(), StartError> {
        let on_reply = &|question, reply: Reply<'_>| on_reply(question, secrets::hide_in_reply(reply));
        match self {
            Self::Session(session) => {
                let requests = questions.filter_map(|(budget, binding, question)| {
                    let (question, body) = or_skip(binding.body(&question.1), question, on_reply)?;
                    Some(Asked { budget, body, question })
                });
                session.ask(requests, |asked, reply| on_reply(asked.question, reply));
                Ok(())
            }
            Self::Processes(launch, limits) => {
                let jobs = questions.filter_map(|(_, binding, question)| {
                    let invocation = match &binding.call {
                        CallShape::Command(line) => line.invocation(&question.1.input),
                        _ => Err("the command has no placeholder"),
                    };
                    or_skip(invocation, question, on_reply)
                });
                run_each(launch, *limits, jobs, on_reply)
            }
            Self::Page(driver) => {
                let rounds = questions.filter_map(|(_, binding, question)| {
                    let (question, round) = or_skip(binding.round(&question.1), question, on_reply)?;
                    Some(((binding, question), round))
                });
                driver.ask(rounds, on_reply);
                Ok(())
            }
            Self::Endpoint(client) => {
                for (_, binding, question) in questions.take_while(|_| !fairvec_harness::interrupted()) {
                    let CallShape::Endpoint(template) = &binding.call else { continue };
                    if let Some((question, request)) =
                        or_skip(template.request(&question.1.input), question, on_reply)
                    {
                        client.ask(&request, template, &binding.op().rule, |reply| on_reply(question, reply));
                    }
                }
                Ok(())
            }
        }
    }

    pub fn close(self) -> Remarks {
        if let Self::Session(session) = self {
            secrets::hide_in_remarks(session.finish())
        } else {
            Remarks::default()
        }
    }
}

fn hidden(error: StartError) -> StartError {
    StartError(secrets::hide(&error.0))
}

/// A question with its request. One that has none is answered with a skip.
fn or_skip<Q, R>(
    request: Result<R, Unsendable>,
    question: Q,
    on_reply: &impl Fn(Q, Reply<'_>),
) -> Option<(Q, R)> {
    match request {
        Ok(request) => Some((question, request)),
        Err(why) => {
            on_reply(question, Reply::Skip(why.to_owned()));
            None
        }
    }
}
