//! The line protocol, spoken with as many processes as the work needs.

mod blame;
mod flow;
mod greet;
mod lines;
mod parse;
mod state;
mod verifier;
mod worker;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use self::flow::{Sink, Source};
use self::state::SessionState;
use self::verifier::Verifier;
use self::worker::Worker;
use crate::process::{Program, TICK, lock};
use crate::{Greeting, Launch, Limits, Remarks, Reply, Request, StartError, interrupted};

const QUEUED_BATCHES: usize = 4;
/// The shortest time between decisions to add processes, so that a brief run starts only one.
const SCALE_UP_INTERVAL: Duration = Duration::from_millis(800);

/// A verifier that has greeted. Dropping it ends its processes.
pub struct Session {
    /// Each worker's process. A worker with `None` starts a process when it next needs one.
    verifiers: Vec<Option<Verifier>>,
    shared: Shared,
    greeting: Greeting,
    startup: Duration,
    has_overlapped: bool,
}

struct Shared {
    program: Program,
    limits: Limits,
    state: Arc<Mutex<SessionState>>,
}

impl Shared {
    /// How long a process has to speak or exit after the end of its input.
    fn grace(&self) -> Duration {
        self.limits.timeout.min(Duration::from_secs(1))
    }

    /// A silence this long makes a request a suspect. Only the full timeout proves a hang.
    fn short_timeout(&self) -> Duration {
        (self.limits.timeout / 10).clamp(8 * TICK, Duration::from_secs(1)).min(self.limits.timeout)
    }
}

impl Session {
    /// Starts the verifier and reads its greeting.
    ///
    /// # Errors
    /// When the verifier cannot be started, or does not greet as clause 7.1 says.
    pub fn start(launch: &Launch, limits: Limits) -> Result<Self, StartError> {
        let shared = Shared { program: Program::find(launch)?, limits, state: Arc::default() };
        let (verifier, greeting, startup) = greet::start_first(&shared)?;
        Ok(Self { verifiers: vec![Some(verifier)], shared, greeting, startup, has_overlapped: false })
    }

    /// What the verifier said of itself.
    pub fn greeting(&self) -> &Greeting {
        &self.greeting
    }

    /// Whether several of the verifier's processes have run at once.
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
        // A worker that retires may give requests back after the others have finished.
        while !source.is_exhausted() {
            self.run_workers(&source, &mut on_reply);
        }
    }

    fn run_workers<R: Request>(&mut self, source: &Source<'_, R>, on_reply: &mut impl FnMut(R, Reply<'_>)) {
        let (shared, interval) = (&self.shared, SCALE_UP_INTERVAL.max(self.startup));
        let verifiers = std::mem::take(&mut self.verifiers);
        lock(&shared.state).workers = verifiers.len();
        self.verifiers = thread::scope(|scope| {
            let (sender, batches) = mpsc::sync_channel(QUEUED_BATCHES);
            let new_worker = |sender, verifier| Worker::new(shared, source, Sink::new(sender), verifier);
            let mut workers = Vec::new();
            for verifier in verifiers {
                let worker = new_worker(sender.clone(), verifier);
                workers.push(scope.spawn(|| worker.run()));
            }
            // The loop ends when every sender is gone, so drop the spare once no worker can be added.
            let (mut spare_sender, mut since) = (Some(sender), Instant::now());
            lock(&shared.state).waited = Duration::ZERO;
            loop {
                match batches.recv_timeout(TICK) {
                    Ok(batch) => batch.deliver(on_reply),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                let mut state = lock(&shared.state);
                let idle = workers.iter().all(|worker| worker.is_finished());
                let is_full = state.start_failed || workers.len() >= shared.limits.jobs;
                if idle || is_full || source.is_exhausted() {
                    spare_sender = None;
                }
                let Some(sender) = spare_sender.as_ref().filter(|_| since.elapsed() > interval) else {
                    continue;
                };
                // More processes help only when the workers spend most of their time waiting for replies.
                let waited = std::mem::take(&mut state.waited).div_duration_f32(since.elapsed());
                if u16::try_from(workers.len()).is_ok_and(|count| 2.0 * waited > f32::from(count)) {
                    for _ in 0..state.workers.min(shared.limits.jobs - workers.len()) {
                        let worker = new_worker(sender.clone(), None);
                        workers.push(scope.spawn(|| worker.run_as_extra()));
                    }
                }
                since = Instant::now();
            }
            self.has_overlapped |= workers.len() > 1;
            let ends = workers.into_iter().map(|worker| worker.join());
            ends.filter_map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
        });
    }

    /// Closes stdin, reads what still comes, and ends every process.
    pub fn finish(mut self) -> Remarks {
        let state = &self.shared.state;
        self.verifiers.iter_mut().flatten().for_each(|verifier| verifier.process.close_stdin());
        let until = Instant::now() + self.shared.grace();
        for mut verifier in self.verifiers.into_iter().flatten() {
            match verifier.drain(until) {
                _ if interrupted() => {}
                Some(exit) if exit.success() => {}
                Some(exit) => lock(state).note("failed after its last reply", || {
                    format!("it {exit}{}", verifier.process.stderr())
                }),
                None => {
                    lock(state).note("did not exit at the end of its input", || "it was killed".to_owned())
                }
            }
        }
        std::mem::take(&mut *lock(state)).remarks()
    }
}
