//! Starts a process and waits for its greeting (7.1, 7.6).

use std::time::{Duration, Instant};

use super::lines::Lines;
use super::parse;
use crate::process::{Event, Process, Program};
use crate::text::shorten;
use crate::{Greeting, StartError, interrupted};

/// How long a greeting may take before we look into whether it is stuck in a buffer.
const SUSPICION: Duration = Duration::from_secs(2);
const AFTER_CLOSING: Duration = Duration::from_secs(1);
const UNFLUSHED: &str = "greets only once its input is closed, so its output is not flushed: \
    write the greeting before reading anything, end each line with a newline, and flush stdout";

/// A process that has greeted.
pub struct Greeted {
    pub process: Process,
    pub lines: Lines,
    pub greeting: Greeting,
    pub took: Duration,
}

struct Starting<'a> {
    program: &'a Program,
    process: Process,
    lines: Lines,
    last_log: String,
    since: Instant,
}

impl<'a> Starting<'a> {
    fn new(program: &'a Program) -> Result<Self, StartError> {
        let spawned = program.spawn(&program.launch.args);
        let process = spawned.map_err(|error| program.cannot_start(&error))?;
        Ok(Self { program, process, lines: Lines::default(), last_log: String::new(), since: Instant::now() })
    }

    /// Waits a tick at most.
    fn poll(&mut self) -> Result<Option<Greeting>, StartError> {
        let (chunk, exit) = match self.process.next() {
            _ if interrupted() => {
                return Err(StartError("interrupted before the verifier greeted".to_owned()));
            }
            Event::Quiet => return Ok(None),
            Event::Stdout(chunk) => (chunk, None),
            Event::Exited(exit) => (b"\n".to_vec(), Some(exit)),
        };
        let mut found = None;
        self.lines.split(&chunk, |line| {
            found = found.take().or_else(|| parse::greeting(line));
            if found.is_none() && !line.is_empty() {
                self.last_log = shorten(line);
            }
        });
        match (found, exit) {
            (Some(greeting), _) => greeting.map(Some).map_err(|why| self.error(&why)),
            (None, Some(exit)) => Err(self.error(&format!("{exit} before it greeted{}", self.output()))),
            (None, None) => Ok(None),
        }
    }

    fn wait(&mut self, limit: Duration, cancel: impl Fn() -> bool) -> Result<Option<Greeting>, StartError> {
        while self.since.elapsed() < limit && !cancel() {
            if let Some(greeting) = self.poll()? {
                return Ok(Some(greeting));
            }
        }
        Ok(None)
    }

    fn greeted(self, greeting: Greeting) -> Greeted {
        Greeted { process: self.process, lines: self.lines, greeting, took: self.since.elapsed() }
    }

    fn output(&self) -> String {
        match self.last_log.as_str() {
            "" => self.process.stderr(),
            line => format!("; its last line on stdout was `{line}`{}", self.process.stderr()),
        }
    }

    fn error(&self, what: &str) -> StartError {
        StartError(format!("the verifier `{}` {what}", self.program.launch.program.display()))
    }

    fn never_greeted(&self, limit: Duration) -> StartError {
        self.error(&format!(
            "did not greet in {limit:.1?}: it must first print a line such as \
             {{\"fairvec\":1,\"ops\":[…]}}; if it is slow to start, raise --timeout{}",
            self.output()
        ))
    }
}

/// Starts one more of a verifier that is known to greet.
pub fn again(program: &Program, limit: Duration, cancel: impl Fn() -> bool) -> Result<Greeted, StartError> {
    let mut starting = Starting::new(program)?;
    match starting.wait(limit, cancel)? {
        Some(greeting) => Ok(starting.greeted(greeting)),
        None => Err(starting.never_greeted(limit)),
    }
}

/// The copies that tell a greeting stuck in a buffer from a slow start.
enum Check<'a> {
    NotYet,
    /// End of input makes this one exit, which flushes its greeting.
    Closed(Starting<'a>),
    /// The first start may be the only slow one (a build, a cold cache). This one is as warm as the
    /// closed one was, and has several times as long.
    Open(Starting<'a>, Duration),
    Inconclusive,
}

/// Starts a verifier for the first time, and finds the cause if it does not greet.
pub fn first(program: &Program, limit: Duration) -> Result<Greeted, StartError> {
    let mut first = Starting::new(program)?;
    let mut check = Check::NotYet;
    while first.since.elapsed() < limit {
        if let Some(greeting) = first.poll()? {
            return Ok(first.greeted(greeting));
        }
        check = match check {
            Check::NotYet if first.since.elapsed() > SUSPICION => {
                Starting::new(program).map_or(Check::Inconclusive, |mut copy| {
                    copy.process.close_stdin();
                    Check::Closed(copy)
                })
            }
            Check::Closed(mut copy) => match copy.poll() {
                Ok(None) => Check::Closed(copy),
                Ok(Some(_)) => {
                    let grace = SUSPICION + 4 * copy.since.elapsed();
                    drop(copy);
                    Starting::new(program).map_or(Check::Inconclusive, |copy| Check::Open(copy, grace))
                }
                Err(_) => Check::Inconclusive,
            },
            Check::Open(mut copy, grace) => match copy.poll() {
                Ok(None) if copy.since.elapsed() > grace => return Err(first.error(UNFLUSHED)),
                Ok(None) => Check::Open(copy, grace),
                Ok(Some(greeting)) => return Ok(copy.greeted(greeting)),
                Err(_) => Check::Inconclusive,
            },
            waiting => waiting,
        };
    }
    first.process.close_stdin();
    Err(match first.wait(limit + AFTER_CLOSING, || false) {
        Ok(Some(_)) => first.error(&format!("{UNFLUSHED} (if it is only slow to start, raise --timeout)")),
        _ => first.never_greeted(limit),
    })
}
