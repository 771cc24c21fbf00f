//! The line protocol, spoken with as many processes as the work needs.

mod blame;
mod flow;
mod greet;
mod lane;
mod ledger;
mod lines;
mod parse;
mod verifier;

use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use self::flow::{Sink, Source};
use self::lane::Lane;
use self::ledger::Ledger;
use self::verifier::Verifier;
use crate::process::{Program, TICK, lock};
use crate::{Greeting, Launch, Limits, Remarks, Reply, Request, StartError, interrupted};

const QUEUED_BATCHES: usize = 4;
/// The least waiting that is worth another process.
const WORTH_A_PROCESS: Duration = Duration::from_millis(800);

/// A verifier that has greeted. Dropping it ends its processes.
pub struct Session {
    /// One for each lane. `None` is a process that is started when it is next needed.
    verifiers: Vec<Option<Verifier>>,
    shared: Shared,
    greeting: Greeting,
    startup: Duration,
    has_overlapped: bool,
}

struct Shared {
    program: Program,
    limits: Limits,
    ledger: Mutex<Ledger>,
}

impl Shared {
    /// How long a process has to speak or exit after the end of its input.
    fn grace(&self) -> Duration {
        self.limits.timeout.min(Duration::from_secs(1))
    }

    /// The silence that is enough to suspect a request.
    fn glance(&self) -> Duration {
        (self.limits.timeout / 10).clamp(8 * TICK, Duration::from_secs(1)).min(self.limits.timeout)
    }
}

impl Session {
    /// Starts the verifier and reads its greeting.
    ///
    /// # Errors
    /// When it cannot be started, or does not greet as clause 7.1 says.
    pub fn start(launch: &Launch, limits: Limits) -> Result<Self, StartError> {
        let program = Program::find(launch)?;
        let greeted = greet::first(&program, limits.greeting_timeout)?;
        Ok(Self {
            shared: Shared { program, limits, ledger: Mutex::default() },
            greeting: greeted.greeting.clone(),
            startup: greeted.took,
            has_overlapped: false,
            verifiers: vec![Some(Verifier::new(greeted))],
        })
    }

    /// What the verifier said of itself.
    pub fn greeting(&self) -> &Greeting {
        &self.greeting
    }

    /// Whether several of its processes have run at once.
    pub fn has_overlapped(&self) -> bool {
        self.has_overlapped
    }

    /// Calls `on_reply` on this thread, exactly once for each request taken, in any order.
    /// The requests are taken on other threads, and no more are taken after an interrupt.
    pub fn ask<R: Request>(
        &mut self,
        mut requests: impl Iterator<Item = R> + Send,
        mut on_reply: impl FnMut(R, Reply<'_>),
    ) {
        let source = Source::new(&mut requests);
        // A lane that retires may give requests back after the others have finished.
        while !source.is_dry() {
            self.run_lanes(&source, &mut on_reply);
        }
    }

    fn run_lanes<R: Request>(&mut self, source: &Source<'_, R>, on_reply: &mut impl FnMut(R, Reply<'_>)) {
        let (shared, price) = (&self.shared, WORTH_A_PROCESS.max(self.startup));
        let verifiers = std::mem::take(&mut self.verifiers);
        lock(&shared.ledger).lanes = verifiers.len();
        self.verifiers = thread::scope(|scope| {
            let (sender, batches) = mpsc::sync_channel(QUEUED_BATCHES);
            let spawn = |sink, verifier, extra| {
                scope.spawn(move || {
                    let mut lane = Lane::new(shared, source, sink, verifier);
                    if extra {
                        lane.join();
                    }
                    lane.run();
                    (!lane.retired).then_some(lane.verifier)
                })
            };
            let mut lanes: Vec<_> = verifiers
                .into_iter()
                .map(|verifier| spawn(Sink::new(sender.clone()), verifier, false))
                .collect();
            let (mut spare, mut since) = (Some(sender), Instant::now());
            lock(&shared.ledger).waited = Duration::ZERO;
            loop {
                match batches.recv_timeout(TICK) {
                    Ok(batch) => batch.deliver(on_reply),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                let mut ledger = lock(&shared.ledger);
                let idle = lanes.iter().all(|lane| lane.is_finished());
                if idle || source.is_dry() || ledger.crowded || lanes.len() >= shared.limits.jobs {
                    spare = None;
                }
                let Some(sender) = spare.as_ref().filter(|_| since.elapsed() > price) else { continue };
                // More processes help only when the lanes spend most of their time waiting for theirs.
                let waited = std::mem::take(&mut ledger.waited).div_duration_f32(since.elapsed());
                if u16::try_from(lanes.len()).is_ok_and(|count| 2.0 * waited > f32::from(count)) {
                    for _ in 0..ledger.lanes.min(shared.limits.jobs - lanes.len()) {
                        lanes.push(spawn(Sink::new(sender.clone()), None, true));
                    }
                }
                since = Instant::now();
            }
            self.has_overlapped |= lanes.len() > 1;
            let ends = lanes.into_iter().map(|lane| lane.join());
            ends.filter_map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
        });
    }

    /// Closes stdin, reads what still comes, and ends every process.
    pub fn finish(mut self) -> Remarks {
        let ledger = &self.shared.ledger;
        self.verifiers.iter_mut().flatten().for_each(|verifier| verifier.process.close_stdin());
        let until = Instant::now() + self.shared.grace();
        for mut verifier in self.verifiers.into_iter().flatten() {
            match verifier.drain(until, ledger) {
                _ if interrupted() => {}
                Some(exit) if exit.success() => {}
                Some(exit) => lock(ledger).note("failed after its last reply", || {
                    format!("it {exit}{}", verifier.process.stderr())
                }),
                None => {
                    lock(ledger).note("did not exit at the end of its input", || "it was killed".to_owned())
                }
            }
        }
        std::mem::take(&mut *lock(ledger)).remarks()
    }
}
