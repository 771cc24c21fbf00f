//! A running verifier, whichever way it is reached.

use fairvec_harness::{Greeting, Launch, Limits, Remarks, Reply, Request, Session, StartError, run_each};

use super::command::garbled;
use super::{Check, Put, Reading};
use crate::reference::Answer;
use crate::scheme::Op;
use crate::vectors::{Vector, write_ascii};

/// One op as one verifier takes it.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The op, with the verifier's fixed inputs pinned.
    pub op: Op,
    /// How to read its results.
    pub reading: Reading,
    pub(super) put: Put,
}

impl Subject {
    /// Whether the verifier is handed each digest, and so needs no forging and does no hashing.
    pub fn takes_digest(&self) -> bool {
        matches!(&self.put, Put::Function(_, args) if args.takes_digest())
    }

    /// Whether a command's wrong answer is just what it gives once a locale has garbled its input.
    pub fn blames_locale(&self, vector: &Vector, answer: &Answer) -> bool {
        let is_answer = |mut garbled: Answer| (self.reading.order(&mut garbled), garbled == *answer).1;
        matches!(self.put, Put::Command(_))
            && garbled(&vector.input).filter_map(|input| self.op.rule.run(&input, &[]).ok()).any(is_answer)
    }

    /// The request for a vector, or why it cannot be made. For a command, it only tells runs apart.
    pub fn body(&self, vector: &Vector) -> Result<Vec<u8>, &'static str> {
        let mut body = Vec::with_capacity(192);
        match &self.put {
            Put::Protocol => vector.write_request(&self.op, &mut body),
            Put::Function(name, args) => {
                body.extend_from_slice(b"\"op\":");
                write_ascii(&mut body, name);
                body.push(b',');
                args.write(&self.op.rule, vector, &mut body)?;
                if !vector.forged.is_empty() && !args.takes_digest() {
                    vector.write_forged(&mut body);
                }
            }
            Put::Command(line) => {
                let run = line.invocation(&self.op.rule, &vector.input)?;
                body.extend(format!("{:?}{:?}", run.args, run.stdin).bytes());
            }
        }
        Ok(body)
    }
}

/// A verifier that can be asked.
pub enum Link {
    /// It speaks the protocol, itself or through a host.
    Session(Box<Session>),
    /// It is started once for each vector.
    Processes(Launch, Limits),
}

struct Asked<T> {
    budget: usize,
    body: Vec<u8>,
    question: Question<T>,
}

/// The caller's own mark, and a vector.
type Question<T> = (T, Vector);

impl<T: Send> Request for Asked<T> {
    fn op(&self) -> usize {
        self.budget
    }

    fn body(&self) -> &[u8] {
        &self.body
    }
}

impl Link {
    /// Starts a verifier. A host is to serve the functions `names`.
    pub fn open(
        check: &Check,
        names: &[String],
        is_command_line: bool,
        limits: Limits,
    ) -> Result<Self, StartError> {
        let wanted: Vec<String> = names.iter().filter(|name| !name.is_empty()).cloned().collect();
        let launch = check.launch(&wanted)?;
        Ok(if is_command_line {
            Self::Processes(launch, limits)
        } else {
            Self::Session(Box::new(Session::start(&launch, limits)?))
        })
    }

    /// The error for a function that a host does not have, which lists those that it has.
    pub fn lacks(&self, name: &str) -> StartError {
        let what = if name.is_empty() {
            "name the function after a #".to_owned()
        } else {
            format!("there is no function {name:?}")
        };
        let known = self
            .greeting()
            .iter()
            .flat_map(|greeting| &greeting.ops)
            .take(60)
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(", ");
        StartError(format!(
            "{what}; the names that exist are: {}",
            if known.is_empty() { "none" } else { &known }
        ))
    }

    /// What it said of itself, unless it is a plain command.
    pub fn greeting(&self) -> Option<&Greeting> {
        if let Self::Session(session) = self { Some(session.greeting()) } else { None }
    }

    /// Asks each question of its subject, and gives each reply to `on_reply`, in any order and on any thread.
    ///
    /// A question comes with the number under which its crashes and hangs are budgeted.
    pub fn ask<'a, T: Send>(
        &mut self,
        questions: impl Iterator<Item = (usize, &'a Subject, Question<T>)> + Send,
        on_reply: &(impl Fn(Question<T>, Reply<'_>) + Sync),
    ) -> Result<(), StartError> {
        let unsent = |question, why: &str| on_reply(question, Reply::Skip(why.to_owned()));
        match self {
            Self::Session(session) => {
                let requests =
                    questions.filter_map(|(budget, subject, question)| match subject.body(&question.1) {
                        Ok(body) => Some(Asked { budget, body, question }),
                        Err(why) => (unsent(question, why), None).1,
                    });
                session.ask(requests, |asked, reply| on_reply(asked.question, reply));
                Ok(())
            }
            Self::Processes(launch, limits) => {
                let jobs = questions.filter_map(|(_, subject, question)| {
                    let Put::Command(line) = &subject.put else { return None };
                    match line.invocation(&subject.op.rule, &question.1.input) {
                        Ok(invocation) => Some((question, invocation)),
                        Err(why) => (unsent(question, why), None).1,
                    }
                });
                run_each(launch, *limits, jobs, on_reply)
            }
        }
    }

    /// Ends it.
    pub fn close(self) -> Remarks {
        if let Self::Session(session) = self { session.finish() } else { Remarks::default() }
    }
}
