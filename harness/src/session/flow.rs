//! Requests on their way from the caller to the workers, and replies on their way back, in batches.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::SyncSender;
use std::time::Instant;

use crate::process::{TICK, lock};
use crate::{Reply, Request, interrupted};

const BATCH: usize = 512;
const BATCH_BYTES: usize = 256 << 10;

/// The caller's requests, shared by the workers.
pub struct Source<'a, R> {
    fresh: Mutex<&'a mut (dyn Iterator<Item = R> + Send)>,
    ended: AtomicBool,
    /// Requests that a worker gave back unsettled. They are taken again before any fresh request.
    returned: Mutex<VecDeque<R>>,
}

impl<'a, R: Request> Source<'a, R> {
    pub fn new(fresh: &'a mut (dyn Iterator<Item = R> + Send)) -> Self {
        Self { fresh: Mutex::new(fresh), ended: AtomicBool::new(false), returned: Mutex::default() }
    }

    /// Takes up to `most` requests. The result is empty only when the source is exhausted.
    pub fn take(&self, most: usize) -> Vec<R> {
        let most = most.min(BATCH);
        let mut returned = lock(&self.returned);
        let mut batch = fill(most, || returned.pop_front());
        drop(returned);
        // A poisoned lock means that the caller's iterator has panicked.
        if batch.is_empty()
            && let Ok(mut fresh) = self.fresh.lock()
        {
            batch = fill(most, || if self.has_ended() { None } else { fresh.next().or_else(|| self.end()) });
        }
        batch
    }

    pub fn give_back(&self, requests: impl DoubleEndedIterator<Item = R>) {
        let mut returned = lock(&self.returned);
        requests.rev().for_each(|request| returned.push_front(request));
    }

    /// Stops taking requests from the caller. Always returns `None`, to serve as an iterator's end.
    pub fn end(&self) -> Option<R> {
        self.ended.store(true, SeqCst);
        None
    }

    pub fn is_exhausted(&self) -> bool {
        self.has_ended() && lock(&self.returned).is_empty()
    }

    fn has_ended(&self) -> bool {
        self.ended.load(SeqCst) || self.fresh.is_poisoned() || interrupted()
    }
}

/// Collects a batch. Stops after a tick, so that a slow iterator does not delay the requests already made.
fn fill<R: Request>(most: usize, mut next: impl FnMut() -> Option<R>) -> Vec<R> {
    let (started, mut bytes, mut batch) = (Instant::now(), 0, Vec::new());
    while let Some(request) = next() {
        batch.reserve(most - batch.len());
        bytes += request.body().len();
        batch.push(request);
        let late = batch.len().is_power_of_two() && started.elapsed() > TICK;
        if batch.len() == most || bytes > BATCH_BYTES || late {
            break;
        }
    }
    batch
}

enum Stored {
    Result(Range<usize>),
    Other(Reply<'static>),
}

/// Settled requests. Their results share one string, to save an allocation for each reply.
pub struct Settled<R> {
    items: Vec<(R, Stored)>,
    results: String,
}

impl<R> Settled<R> {
    fn with_capacity(count: usize) -> Self {
        Self { items: Vec::with_capacity(count), results: String::new() }
    }

    pub fn deliver(self, on_reply: &mut impl FnMut(R, Reply<'_>)) {
        for (request, stored) in self.items {
            match stored {
                Stored::Result(range) => on_reply(request, Reply::Result(&self.results[range])),
                Stored::Other(reply) => on_reply(request, reply),
            }
        }
    }
}

/// Batches a worker's replies and sends them to the calling thread.
pub struct Sink<R> {
    batch: Settled<R>,
    sender: SyncSender<Settled<R>>,
    /// Whether the calling thread has stopped receiving, which happens only when it panics.
    pub broken: bool,
}

impl<R> Sink<R> {
    pub fn new(sender: SyncSender<Settled<R>>) -> Self {
        Self { batch: Settled::with_capacity(0), sender, broken: false }
    }

    pub fn settle(&mut self, request: R, reply: Reply<'_>) {
        let stored = match reply {
            Reply::Result(text) => {
                let start = self.batch.results.len();
                self.batch.results.push_str(text);
                Stored::Result(start..self.batch.results.len())
            }
            Reply::Refusal(text) => Stored::Other(Reply::Refusal(text)),
            Reply::Skip(text) => Stored::Other(Reply::Skip(text)),
            Reply::Malformed(text) => Stored::Other(Reply::Malformed(text)),
            Reply::Crash(text) => Stored::Other(Reply::Crash(text)),
            Reply::Hang(text) => Stored::Other(Reply::Hang(text)),
            Reply::Unanswered(text) => Stored::Other(Reply::Unanswered(text)),
            Reply::Unasked(text) => Stored::Other(Reply::Unasked(text)),
        };
        self.batch.items.push((request, stored));
        if self.batch.items.len() == BATCH {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        let count = self.batch.items.len();
        if count > 0 {
            let batch = std::mem::replace(&mut self.batch, Settled::with_capacity(count));
            self.broken |= self.sender.send(batch).is_err();
        }
    }
}

impl<R> Drop for Sink<R> {
    /// Sends even an empty batch, which wakes the caller to see that the work is done.
    fn drop(&mut self) {
        let _ = self.sender.send(std::mem::replace(&mut self.batch, Settled::with_capacity(0)));
    }
}
