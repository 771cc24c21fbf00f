//! A thread that keeps one process supplied with requests, and notices when it fails (7.6).

use std::time::{Duration, Instant};

use super::flow::{Sink, Source};
use super::verifier::{Owed, Verifier};
use super::{Shared, greet};
use crate::process::{Exit, TICK, lock};
use crate::terms::Unasked;
use crate::{Request, interrupted};

/// How far requests run ahead of the latest reply: from the first to the second, by the verifier's speed.
const AHEAD: (usize, usize) = (64, 4096);
const MOST_OWED: usize = 16_384;
const MOST_OWED_BYTES: usize = 16 << 20;

/// The requests for one exchange.
pub enum Load<R> {
    /// From the source, until it is dry.
    Stream,
    /// These, with the full timeout.
    Trial(Vec<R>),
    /// These, with so much patience. Nobody is blamed on this evidence alone.
    Glance(Vec<R>, Duration),
}

/// How a process failed.
#[derive(Clone, Copy)]
pub enum Ending {
    Died(Exit),
    /// It stayed silent, and did not exit at the end of input.
    Hung,
    /// It lived until the end of input.
    Ignored,
    /// No process could be had, or the run was interrupted.
    Stopped,
}

/// An exchange that ended with replies owed. The process is gone.
pub struct Failure<R> {
    pub ending: Ending,
    /// In the order sent.
    pub owed: Vec<R>,
    /// How many of the first of them were sent before a request that was answered.
    pub overtaken: usize,
    /// What the process printed last.
    pub output: String,
}

pub struct Lane<'a, 'b, R> {
    pub shared: &'a Shared,
    pub source: &'a Source<'b, R>,
    pub sink: Sink<R>,
    pub verifier: Option<Verifier>,
    /// How many requests a process gets when the verifier does not flush.
    pub lot: usize,
    /// Whether it failed to start a process, and has left the work to other lanes.
    pub retired: bool,
}

impl<'a, 'b, R: Request> Lane<'a, 'b, R> {
    pub fn new(
        shared: &'a Shared,
        source: &'a Source<'b, R>,
        sink: Sink<R>,
        verifier: Option<Verifier>,
    ) -> Self {
        Self { shared, source, sink, verifier, lot: AHEAD.0, retired: false }
    }

    /// Starts the process of an extra lane, unless the work runs out first.
    pub fn join(&mut self) {
        let shared = self.shared;
        match greet::again(&shared.program, shared.limits.greeting_timeout, || self.source.is_dry()) {
            Ok(greeted) => {
                self.verifier = Some(Verifier::new(greeted));
                lock(&shared.ledger).lanes += 1;
            }
            Err(_) => {
                self.retired = true;
                lock(&shared.ledger).crowded |= !self.source.is_dry();
            }
        }
    }

    pub fn run(&mut self) {
        while !self.retired && !self.source.is_dry() {
            if let Err(failure) = self.exchange(Load::Stream) {
                self.lot = AHEAD.0;
                self.recover(failure);
            }
        }
    }

    /// The next requests that are worth asking. The others are settled here.
    fn take(&mut self, most: usize) -> Vec<R> {
        loop {
            if self.sink.broken {
                self.source.end();
            }
            let mut batch = self.source.take(most);
            let stopped = interrupted() || self.sink.broken;
            let (dry, spent) = (batch.is_empty(), lock(&self.shared.ledger).spent.clone());
            let reason = |request: &R| stopped.then_some(Unasked::Interrupted).or(spent.reason(request.op()));
            for request in batch.extract_if(.., |request| reason(request).is_some()) {
                let reply = reason(&request).unwrap_or(Unasked::Interrupted).into();
                self.sink.settle(request, reply);
            }
            if dry || !batch.is_empty() {
                return batch;
            }
        }
    }

    fn restart(&mut self) -> Option<Verifier> {
        self.sink.flush();
        let error = match greet::again(&self.shared.program, self.shared.limits.greeting_timeout, || false) {
            Ok(greeted) => return Some(Verifier::new(greeted)),
            Err(_) if interrupted() => return None,
            Err(error) => error,
        };
        let mut ledger = lock(&self.shared.ledger);
        ledger.crowded = true;
        if ledger.lanes > 1 {
            ledger.lanes -= 1;
            self.retired = true;
        } else {
            ledger.give_up(Unasked::NoProcess);
            ledger.note("could not be started again", || error.0);
        }
        None
    }

    /// Puts requests to the lane's process, or to a fresh one, until all are answered or it fails.
    pub fn exchange(&mut self, load: Load<R>) -> Result<(), Failure<R>> {
        let (streaming, first, glance) = match load {
            Load::Stream => (true, self.take(AHEAD.0), None),
            Load::Trial(requests) => (false, requests, None),
            Load::Glance(requests, patience) => (false, requests, Some(patience)),
        };
        if first.is_empty() {
            return Ok(());
        }
        let Some(mut verifier) = self.verifier.take().or_else(|| self.restart()) else {
            return Err(Failure {
                ending: Ending::Stopped,
                owed: first,
                overtaken: 0,
                output: String::new(),
            });
        };
        let (ledger, timeout) = (&self.shared.ledger, self.shared.limits.timeout);
        let mut owed = Owed::new();
        verifier.send(first, &mut owed);
        let unflushed = lock(ledger).unflushed;
        if unflushed {
            while streaming && self.top_up(&mut verifier, &mut owed, self.lot) {}
            verifier.nudge(ledger);
            verifier.process.close_stdin();
        }
        let mut ending =
            self.await_replies(&mut verifier, &mut owed, streaming && !unflushed, glance.unwrap_or(timeout));
        if matches!(ending, Some(Ending::Hung)) && !unflushed && glance.is_none() {
            ending = self.close_on_silence(&mut verifier, &mut owed);
        }
        match ending {
            None if verifier.process.stdin_is_open() => self.verifier = Some(verifier),
            None => {
                if streaming && verifier.waited < timeout / 16 {
                    self.lot = (self.lot * 8).min(MOST_OWED);
                }
                verifier.drain(Instant::now() + self.shared.grace(), ledger);
            }
            Some(mut ending) => {
                let read_all =
                    !verifier.process.stdin_is_open() && verifier.highest_answered == verifier.last_id;
                if matches!(ending, Ending::Died(_)) && read_all {
                    ending = Ending::Ignored;
                }
                let owed = owed.in_order();
                let overtaken = owed.partition_point(|(id, _)| *id < verifier.highest_answered);
                let owed = owed.into_iter().map(|(_, request)| request).collect();
                return Err(Failure { ending, owed, overtaken, output: verifier.output() });
            }
        }
        Ok(())
    }

    /// Sends a batch, unless the source is dry or the requests are `ahead` of the latest reply already.
    fn top_up(&mut self, verifier: &mut Verifier, owed: &mut Owed<R>, ahead: usize) -> bool {
        let in_flight = (verifier.last_id - verifier.highest_answered).min(owed.len());
        let room = ahead.saturating_sub(in_flight).min(MOST_OWED.saturating_sub(owed.len()));
        // Waiting for room keeps the writes large.
        if room <= ahead.min(AHEAD.1) / 8 || owed.bytes > MOST_OWED_BYTES {
            return false;
        }
        let batch = self.take(room);
        let any = !batch.is_empty();
        if any {
            verifier.send(batch, owed);
        }
        any
    }

    /// About half a second's work, so that a slow process leaves some for the others.
    fn ahead(&self, verifier: &Verifier) -> usize {
        if self.shared.limits.jobs <= 1 {
            return AHEAD.1;
        }
        let millis = usize::try_from(verifier.waited.as_millis()).unwrap_or(usize::MAX).max(1);
        let answered = verifier.highest_answered;
        (answered.saturating_mul(500) / millis).min(4 * answered).clamp(AHEAD.0, AHEAD.1)
    }

    /// `None` when nothing is owed any more.
    fn await_replies(
        &mut self,
        verifier: &mut Verifier,
        owed: &mut Owed<R>,
        streaming: bool,
        patience: Duration,
    ) -> Option<Ending> {
        let ledger = &self.shared.ledger;
        let (mut silence, mut nudged) = (Duration::ZERO, false);
        loop {
            if streaming {
                // A verifier that buffers its output, or ignores an op, may need more input before it speaks.
                let ahead = if silence > patience / 4 { MOST_OWED } else { self.ahead(verifier) };
                let began = Instant::now();
                while self.top_up(verifier, owed, ahead) && began.elapsed() < TICK {}
            }
            if owed.len() == 0 {
                return None;
            }
            let heard = verifier.listen(owed, ledger, |request, reply| self.sink.settle(request, reply));
            self.sink.flush();
            lock(ledger).waited += heard.waited;
            silence += heard.waited;
            if heard.replies > 0 {
                (silence, nudged) = (Duration::ZERO, false);
            }
            if interrupted() || self.sink.broken {
                return Some(Ending::Stopped);
            } else if let Some(exit) = heard.exit {
                return (owed.len() > 0).then_some(Ending::Died(exit));
            } else if silence > patience {
                return Some(Ending::Hung);
            } else if silence > patience / 2 && !std::mem::replace(&mut nudged, true) {
                verifier.nudge(ledger);
            }
        }
    }

    /// The end of input tells unflushed replies from ignored requests, and both from a hang.
    fn close_on_silence(&mut self, verifier: &mut Verifier, owed: &mut Owed<R>) -> Option<Ending> {
        verifier.process.close_stdin();
        let before = owed.len();
        let ending = self.await_replies(verifier, owed, false, self.shared.grace());
        if owed.len() < before {
            let mut ledger = lock(&self.shared.ledger);
            ledger.unflushed = true;
            ledger.note("replied only after its input was closed", || {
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
