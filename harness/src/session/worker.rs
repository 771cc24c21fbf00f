//! A thread that keeps one process supplied with requests, and notices when the process fails (7.6).

use std::time::{Duration, Instant};

use super::flow::{Sink, Source};
use super::verifier::{Owed, Verifier};
use super::{Shared, greet};
use crate::process::{Exit, TICK, lock};
use crate::types::Unasked;
use crate::{Request, interrupted};

/// Bounds on how many requests are sent ahead of the latest reply. A faster verifier gets more.
const MIN_AHEAD: usize = 64;
const MAX_AHEAD: usize = 4096;
const MAX_OWED: usize = 16_384;
const MAX_OWED_BYTES: usize = 16 << 20;

/// The requests for one exchange.
pub enum Load<R> {
    /// Take requests from the source until it is exhausted.
    Stream,
    /// Send only these requests, to a fresh process with the full timeout, so that a failure proves blame.
    Isolated(Vec<R>),
    /// Send these requests with a short timeout. A failure only marks them as suspects.
    ShortTimeout(Vec<R>, Duration),
}

/// How a process failed.
#[derive(Clone, Copy)]
pub enum Ending {
    Died(Exit),
    /// The process stayed silent, and did not exit at the end of input.
    Hung,
    /// The process lived until the end of input, but left requests unanswered.
    Ignored,
    /// No process could be started, or the run was interrupted.
    Stopped,
}

/// An exchange that ended with replies owed. The process is gone.
pub struct Failure<R> {
    pub ending: Ending,
    /// The unanswered requests, in the order sent.
    pub owed: Vec<R>,
    /// How many requests at the front of `owed` were sent before a request that was answered.
    pub overtaken: usize,
    /// What the process printed last.
    pub output: String,
}

pub struct Worker<'a, 'b, R> {
    pub shared: &'a Shared,
    pub source: &'a Source<'b, R>,
    pub sink: Sink<R>,
    pub verifier: Option<Verifier>,
    /// How many requests a process gets when the verifier does not flush.
    batch_size: usize,
    /// Whether this worker failed to start a process, and has left the work to the other workers.
    retired: bool,
}

impl<'a, 'b, R: Request> Worker<'a, 'b, R> {
    pub fn new(
        shared: &'a Shared,
        source: &'a Source<'b, R>,
        sink: Sink<R>,
        verifier: Option<Verifier>,
    ) -> Self {
        Self { shared, source, sink, verifier, batch_size: MIN_AHEAD, retired: false }
    }

    /// Starts an additional process and runs on it. The start is abandoned if the work runs out first.
    pub fn run_as_extra(mut self) -> Option<Option<Verifier>> {
        let Ok(verifier) = greet::start_another(self.shared, || self.source.is_exhausted()) else {
            lock(&self.shared.state).start_failed |= !self.source.is_exhausted();
            return None;
        };
        self.verifier = Some(verifier);
        lock(&self.shared.state).workers += 1;
        self.run()
    }

    /// Works until the source is exhausted. Returns this worker's process slot, or `None` if it retired.
    pub fn run(mut self) -> Option<Option<Verifier>> {
        while !self.retired && !self.source.is_exhausted() {
            if let Err(failure) = self.exchange(Load::Stream) {
                self.batch_size = MIN_AHEAD;
                self.recover(failure);
            }
        }
        (!self.retired).then_some(self.verifier)
    }

    /// The next requests to send. After an interrupt or a spent budget, requests are settled as unasked.
    fn take(&mut self, most: usize) -> Vec<R> {
        loop {
            if self.sink.broken {
                self.source.end();
            }
            let mut batch = self.source.take(most);
            let stopped = interrupted() || self.sink.broken;
            let (exhausted, spent) = (batch.is_empty(), lock(&self.shared.state).spent.clone());
            let reason = |request: &R| stopped.then_some(Unasked::Interrupted).or(spent.reason(request.op()));
            for request in batch.extract_if(.., |request| reason(request).is_some()) {
                let reply = reason(&request).unwrap_or(Unasked::Interrupted).into();
                self.sink.settle(request, reply);
            }
            if exhausted || !batch.is_empty() {
                return batch;
            }
        }
    }

    fn restart(&mut self) -> Option<Verifier> {
        self.sink.flush();
        let error = match greet::start_another(self.shared, || false) {
            Ok(verifier) => return Some(verifier),
            Err(_) if interrupted() => return None,
            Err(error) => error,
        };
        let mut state = lock(&self.shared.state);
        state.start_failed = true;
        if state.workers > 1 {
            state.workers -= 1;
            self.retired = true;
        } else {
            state.give_up(Unasked::NoProcess);
            state.note("could not be started again", || error.0);
        }
        None
    }

    /// Sends requests until all are answered or the process fails. Starts a process if the worker has none.
    pub fn exchange(&mut self, load: Load<R>) -> Result<(), Failure<R>> {
        let (streaming, requests, short_timeout) = match load {
            Load::Stream => (true, self.take(MIN_AHEAD), None),
            Load::Isolated(requests) => (false, requests, None),
            Load::ShortTimeout(requests, timeout) => (false, requests, Some(timeout)),
        };
        if requests.is_empty() {
            return Ok(());
        }
        let Some(mut verifier) = self.verifier.take().or_else(|| self.restart()) else {
            return Err(Failure {
                ending: Ending::Stopped,
                owed: requests,
                overtaken: 0,
                output: String::new(),
            });
        };
        let timeout = self.shared.limits.timeout;
        let mut owed = Owed::new();
        verifier.send(requests, &mut owed);
        let unflushed = lock(&self.shared.state).unflushed;
        if unflushed {
            // This verifier replies only at the end of its input, so each process gets a single batch.
            while streaming && self.top_up(&mut verifier, &mut owed, self.batch_size) {}
            verifier.ping();
            verifier.process.close_stdin();
        }
        let silence_limit = short_timeout.unwrap_or(timeout);
        let mut ending = self.await_replies(&mut verifier, &mut owed, streaming && !unflushed, silence_limit);
        if matches!(ending, Some(Ending::Hung)) && !unflushed && short_timeout.is_none() {
            ending = self.close_on_silence(&mut verifier, &mut owed);
        }
        match ending {
            None if verifier.process.stdin_is_open() => self.verifier = Some(verifier),
            None => {
                if streaming && verifier.waited < timeout / 16 {
                    self.batch_size = (self.batch_size * 8).min(MAX_OWED);
                }
                verifier.drain(Instant::now() + self.shared.grace());
            }
            Some(mut ending) => {
                let read_all =
                    !verifier.process.stdin_is_open() && verifier.highest_answered == verifier.last_id;
                if matches!(ending, Ending::Died(_)) && read_all {
                    ending = Ending::Ignored;
                }
                let (ids, owed): (Vec<_>, _) = owed.in_order().into_iter().unzip();
                let overtaken = ids.partition_point(|id| *id < verifier.highest_answered);
                return Err(Failure { ending, owed, overtaken, output: verifier.output() });
            }
        }
        Ok(())
    }

    /// Sends more requests, up to `ahead` past the latest reply. Returns whether any were sent.
    fn top_up(&mut self, verifier: &mut Verifier, owed: &mut Owed<R>, ahead: usize) -> bool {
        let in_flight = (verifier.last_id - verifier.highest_answered).min(owed.len());
        let room = ahead.saturating_sub(in_flight).min(MAX_OWED.saturating_sub(owed.len()));
        // Waiting for room keeps the writes large.
        if room <= ahead.min(MAX_AHEAD) / 8 || owed.bytes > MAX_OWED_BYTES {
            return false;
        }
        let batch = self.take(room);
        let any = !batch.is_empty();
        if any {
            verifier.send(batch, owed);
        }
        any
    }

    /// How many requests to send ahead: half a second's work, so that a slow process cannot hoard them.
    fn ahead(&self, verifier: &Verifier) -> usize {
        if self.shared.limits.jobs <= 1 {
            return MAX_AHEAD;
        }
        let millis = usize::try_from(verifier.waited.as_millis()).unwrap_or(usize::MAX).max(1);
        let answered = verifier.highest_answered;
        (answered.saturating_mul(500) / millis).min(4 * answered).clamp(MIN_AHEAD, MAX_AHEAD)
    }

    /// Returns `None` once every request is answered, or else how the process failed.
    fn await_replies(
        &mut self,
        verifier: &mut Verifier,
        owed: &mut Owed<R>,
        streaming: bool,
        timeout: Duration,
    ) -> Option<Ending> {
        let (mut silence, mut pinged) = (Duration::ZERO, false);
        loop {
            if streaming {
                // A verifier that buffers its output, or ignores an op, may need more input before it speaks.
                let ahead = if silence > timeout / 4 { MAX_OWED } else { self.ahead(verifier) };
                let began = Instant::now();
                while self.top_up(verifier, owed, ahead) && began.elapsed() < TICK {}
            }
            if owed.len() == 0 {
                return None;
            }
            let progress = verifier.listen(owed, |request, reply| self.sink.settle(request, reply));
            self.sink.flush();
            lock(&self.shared.state).waited += progress.waited;
            silence += progress.waited;
            if progress.replies > 0 {
                (silence, pinged) = (Duration::ZERO, false);
            }
            if interrupted() || self.sink.broken {
                return Some(Ending::Stopped);
            } else if let Some(exit) = progress.exit {
                return (owed.len() > 0).then_some(Ending::Died(exit));
            } else if silence > timeout {
                return Some(Ending::Hung);
            } else if silence > timeout / 2 && !std::mem::replace(&mut pinged, true) {
                verifier.ping();
            }
        }
    }

    /// Closes stdin to learn the cause of a silence: unflushed replies, ignored requests or a hang.
    fn close_on_silence(&mut self, verifier: &mut Verifier, owed: &mut Owed<R>) -> Option<Ending> {
        verifier.process.close_stdin();
        let before = owed.len();
        let ending = self.await_replies(verifier, owed, false, self.shared.grace());
        if owed.len() < before {
            let mut state = lock(&self.shared.state);
            state.unflushed = true;
            state.note("replied only after its input was closed", || {
                "end each reply with a newline and flush stdout (or raise --timeout, if it is only slow)"
                    .to_owned()
            });
            return ending;
        }
        match ending {
            Some(Ending::Died(exit)) if exit.success() => Some(Ending::Ignored),
            other => other,
        }
    }
}
