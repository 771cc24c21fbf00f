//! Runs a command-line verifier, with a new process for each question.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, mpsc};
use std::thread;
use std::time::Instant;

use crate::process::{Event, Process, Program, env_var};
use crate::text::Tail;
use crate::types::{MAX_HANGS_IN_RUN, Unasked};
use crate::{Launch, Limits, MAX_REPLY_BYTES, Reply, StartError, interrupted};

/// Lower than [`MAX_HANGS_IN_RUN`], because each early hang costs the longer greeting timeout.
const MAX_HANGS_BEFORE_FIRST_EXIT: u32 = 2;

/// One run of a command.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// The arguments, in place of [`Launch::args`].
    pub args: Vec<OsString>,
    /// The command's input. `None` is an empty input.
    pub stdin: Option<Vec<u8>>,
}

/// Runs each job, [`Limits::jobs`] at a time, and calls `on_reply` on this thread once for each job taken.
///
/// Status 0 gives the end of stdout as the result, another status is a refusal, and a signal is a crash.
///
/// # Errors
/// When the program cannot be started.
pub fn run_each<T: Send>(
    launch: &Launch,
    limits: Limits,
    jobs: impl Iterator<Item = (T, Invocation)> + Send,
    mut on_reply: impl FnMut(T, Reply<'_>),
) -> Result<(), StartError> {
    let runner = Runner {
        program: Program::find(&with_utf8_locale(launch))?,
        limits,
        any_finished: AtomicBool::new(false),
        hangs: AtomicU32::new(0),
        failure: OnceLock::new(),
    };
    let jobs = Mutex::new(jobs.fuse());
    let take = || {
        let mut jobs = jobs.lock().ok()?;
        if interrupted() || runner.failure.get().is_some() { None } else { jobs.next() }
    };
    thread::scope(|scope| {
        let (sender, outcomes) = mpsc::sync_channel(0);
        for sender in vec![sender; limits.jobs.max(1)] {
            let (take, runner) = (&take, &runner);
            scope.spawn(move || {
                std::iter::from_fn(take).try_for_each(|(tag, job)| sender.send((tag, runner.run(job))).ok())
            });
        }
        for (tag, outcome) in outcomes {
            match outcome {
                Ok(stdout) => on_reply(tag, Reply::Result(&stdout)),
                Err(reply) => on_reply(tag, reply),
            }
        }
    });
    runner.failure.into_inner().map_or(Ok(()), Err)
}

/// Without a UTF-8 locale, Java and others garble arguments that are not ASCII.
fn with_utf8_locale(launch: &Launch) -> Launch {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].iter().find_map(|name| env_var(launch, name));
    let locale = locale.unwrap_or_default().to_string_lossy().to_lowercase().replace('-', "");
    let mut launch = launch.clone();
    if !locale.contains("utf8") {
        launch.env.push(("LC_ALL".into(), "C.UTF-8".into()));
    }
    launch
}

struct Runner {
    program: Program,
    limits: Limits,
    any_finished: AtomicBool,
    hangs: AtomicU32,
    failure: OnceLock<StartError>,
}

impl Runner {
    /// Returns the command's stdout if it succeeds, or else the reply that describes the failure.
    fn run(&self, job: Invocation) -> Result<String, Reply<'static>> {
        let (timeout, budget) = if self.any_finished.load(Relaxed) {
            (self.limits.timeout, MAX_HANGS_IN_RUN)
        } else {
            (self.limits.timeout.max(self.limits.greeting_timeout), MAX_HANGS_BEFORE_FIRST_EXIT)
        };
        if self.hangs.load(Relaxed) >= budget {
            return Err(Unasked::RunSpent.into());
        }
        let mut process = self.start(job)?;
        let mut stdout = Tail::new(MAX_REPLY_BYTES);
        let started = Instant::now();
        let mut deadline = timeout;
        let exit = loop {
            match process.next() {
                _ if interrupted() => return Err(Unasked::Interrupted.into()),
                Event::Exited(exit) => break exit,
                Event::Stdout(bytes) => stdout.push(&bytes),
                Event::Quiet => {}
            }
            if deadline > self.limits.timeout && self.any_finished.load(Relaxed) {
                // Another job has finished, so the slow first start is over and the usual timeout applies.
                deadline = deadline.min(started.elapsed().saturating_add(self.limits.timeout));
            }
            if started.elapsed() > deadline {
                self.hangs.fetch_add(1, Relaxed);
                return Err(Reply::Hang(format!("did not finish in {deadline:.1?}{}", process.stderr())));
            }
        };
        self.any_finished.store(true, Relaxed);
        if exit.success() {
            return Ok(stdout.text());
        }
        let how = format!("{exit}{}", process.stderr());
        Err(if exit.crashed() { Reply::Crash(how) } else { Reply::Refusal(how) })
    }

    fn start(&self, job: Invocation) -> Result<Process, Reply<'static>> {
        let spawned = self.program.spawn(&job.args);
        let mut process = spawned.map_err(|error| match error.kind() {
            // Windows reports a long command line as a long file name.
            ErrorKind::ArgumentListTooLong | ErrorKind::InvalidFilename => {
                Reply::Skip("the arguments are too long for this system".to_owned())
            }
            ErrorKind::InvalidInput => {
                Reply::Skip("an argument holds a character that a command line cannot carry".to_owned())
            }
            _ => {
                self.failure.get_or_init(|| self.program.cannot_start(&error));
                Unasked::NoProcess.into()
            }
        })?;
        process.send(job.stdin.unwrap_or_default());
        process.close_stdin();
        Ok(process)
    }
}
