//! Starts a process and waits for its greeting (7.1, 7.6).

use std::time::{Duration, Instant};

use super::lines::Lines;
use super::verifier::Verifier;
use super::{Shared, parse};
use crate::process::{Event, Process};
use crate::text::shorten;
use crate::{Greeting, StartError, interrupted};

/// How long a greeting may take before we check whether the verifier has failed to flush it.
const SLOW_GREETING: Duration = Duration::from_secs(2);
const WAIT_AFTER_CLOSING: Duration = Duration::from_secs(1);
const UNFLUSHED: &str = "greets only once its input is closed, so its output is not flushed: \
    write the greeting before reading anything, end each line with a newline, and flush stdout";

struct Starting<'a> {
    shared: &'a Shared,
    process: Process,
    lines: Lines,
    last_log: String,
    since: Instant,
}

impl<'a> Starting<'a> {
    fn new(shared: &'a Shared) -> Result<Self, StartError> {
        let program = &shared.program;
        let process = program.spawn(&program.launch.args).map_err(|error| program.cannot_start(&error))?;
        Ok(Self { shared, process, lines: Lines::default(), last_log: String::new(), since: Instant::now() })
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

    fn greeted(self, greeting: Greeting) -> (Verifier, Greeting, Duration) {
        (Verifier::new(self.process, self.lines, self.shared), greeting, self.since.elapsed())
    }

    fn output(&self) -> String {
        match self.last_log.as_str() {
            "" => self.process.stderr(),
            line => format!("; its last line on stdout was `{line}`{}", self.process.stderr()),
        }
    }

    fn error(&self, what: &str) -> StartError {
        StartError(format!("the verifier `{}` {what}", self.shared.program.launch.program.display()))
    }

    fn never_greeted(&self, limit: Duration) -> StartError {
        self.error(&format!(
            "did not greet in {limit:.1?}: it must first print a line such as \
             {{\"fairvec\":1,\"ops\":[…]}}; if it is slow to start, raise --timeout{}",
            self.output()
        ))
    }
}

/// Starts another process of a verifier that has greeted before, so no check for flushing is needed.
pub fn start_another(shared: &Shared, cancel: impl Fn() -> bool) -> Result<Verifier, StartError> {
    let (mut starting, limit) = (Starting::new(shared)?, shared.limits.greeting_timeout);
    starting.wait(limit, cancel)?.ok_or_else(|| starting.never_greeted(limit))?;
    Ok(Verifier::new(starting.process, starting.lines, shared))
}

/// Tells an unflushed greeting from a slow start, by starting copies of the verifier.
enum FlushCheck<'a> {
    NotYet,
    /// A copy whose stdin is closed. The end of input makes the copy exit, which flushes its greeting.
    Closed(Starting<'a>),
    /// A copy whose stdin is open, and its time limit: several times what the closed copy took. The first
    /// process is no fair comparison, since only its start may be slow (a build, a cold cache).
    Open(Starting<'a>, Duration),
    Inconclusive,
}

/// Starts a verifier for the first time, and finds the cause if it does not greet.
/// Also returns how long the greeting took.
pub fn start_first(shared: &Shared) -> Result<(Verifier, Greeting, Duration), StartError> {
    let (mut first, limit) = (Starting::new(shared)?, shared.limits.greeting_timeout);
    let mut check = FlushCheck::NotYet;
    while first.since.elapsed() < limit {
        if let Some(greeting) = first.poll()? {
            return Ok(first.greeted(greeting));
        }
        check = match check {
            FlushCheck::NotYet if first.since.elapsed() > SLOW_GREETING => {
                Starting::new(shared).map_or(FlushCheck::Inconclusive, |mut copy| {
                    copy.process.close_stdin();
                    FlushCheck::Closed(copy)
                })
            }
            FlushCheck::Closed(mut copy) => match copy.poll() {
                Ok(None) => FlushCheck::Closed(copy),
                Ok(Some(_)) => {
                    let grace = SLOW_GREETING + 4 * copy.since.elapsed();
                    drop(copy);
                    Starting::new(shared)
                        .map_or(FlushCheck::Inconclusive, |copy| FlushCheck::Open(copy, grace))
                }
                Err(_) => FlushCheck::Inconclusive,
            },
            FlushCheck::Open(mut copy, grace) => match copy.poll() {
                Ok(None) if copy.since.elapsed() > grace => return Err(first.error(UNFLUSHED)),
                Ok(None) => FlushCheck::Open(copy, grace),
                Ok(Some(greeting)) => return Ok(copy.greeted(greeting)),
                Err(_) => FlushCheck::Inconclusive,
            },
            waiting => waiting,
        };
    }
    first.process.close_stdin();
    Err(match first.wait(limit + WAIT_AFTER_CLOSING, || false) {
        Ok(Some(_)) => first.error(&format!("{UNFLUSHED} (if it is only slow to start, raise --timeout)")),
        _ => first.never_greeted(limit),
    })
}
