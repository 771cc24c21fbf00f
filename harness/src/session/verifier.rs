//! One process that has greeted: numbers its requests and matches its replies (7.2, 7.3).

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Shared;
use super::lines::Lines;
use super::parse::{self, Line};
use super::state::SessionState;
use crate::process::{Event, Exit, Process, TICK, lock};
use crate::text::shorten;
use crate::{Reply, Request, interrupted};

/// How many of the latest answers are remembered, to compare with a second answer to the same request.
const ANSWERS_KEPT: usize = 1 << 19;

/// Requests that have been sent and not answered, by id.
pub struct Owed<R> {
    requests: FxHashMap<usize, R>,
    pub bytes: usize,
}

impl<R: Request> Owed<R> {
    pub fn new() -> Self {
        Self { requests: FxHashMap::default(), bytes: 0 }
    }

    pub fn len(&self) -> usize {
        self.requests.len()
    }

    pub fn in_order(self) -> Vec<(usize, R)> {
        let mut requests: Vec<_> = self.requests.into_iter().collect();
        requests.sort_unstable_by_key(|(id, _)| *id);
        requests
    }
}

#[derive(Clone, Copy, Default)]
struct Answered {
    id: usize,
    op: u32,
    fingerprint: u32,
}

pub struct Progress {
    pub replies: usize,
    /// The time spent waiting for the verifier, without the time that we spent on its replies.
    pub waited: Duration,
    pub exit: Option<Exit>,
}

pub struct Verifier {
    pub process: Process,
    pub last_id: usize,
    pub highest_answered: usize,
    pub waited: Duration,
    state: Arc<Mutex<SessionState>>,
    lines: Lines,
    last_log: String,
    last_ping_id: Option<usize>,
    answered: Vec<Answered>,
}

impl Verifier {
    pub fn new(process: Process, lines: Lines, shared: &Shared) -> Self {
        Self {
            process,
            lines,
            state: Arc::clone(&shared.state),
            last_id: 0,
            highest_answered: 0,
            waited: Duration::ZERO,
            last_log: String::new(),
            last_ping_id: None,
            answered: Vec::new(),
        }
    }

    pub fn send<R: Request>(&mut self, requests: Vec<R>, owed: &mut Owed<R>) {
        let bytes: usize = requests.iter().map(|request| request.body().len()).sum();
        let mut chunk = Vec::with_capacity(bytes + 20 * requests.len());
        for request in requests {
            self.frame(request.body(), &mut chunk);
            owed.requests.insert(self.last_id, request);
        }
        owed.bytes += bytes;
        self.process.send(chunk);
    }

    /// Repeats a request that was answered before, to see whether the process still listens.
    pub fn ping(&mut self) {
        let known_good = lock(&self.state).known_good.clone();
        if let Some(body) = known_good.filter(|_| self.process.stdin_is_open()) {
            let mut chunk = Vec::new();
            self.frame(&body, &mut chunk);
            self.last_ping_id = Some(self.last_id);
            self.process.send(chunk);
        }
    }

    fn frame(&mut self, body: &[u8], chunk: &mut Vec<u8>) {
        self.last_id += 1;
        chunk.extend_from_slice(b"{\"id\":");
        chunk.extend_from_slice(itoa::Buffer::new().format(self.last_id).as_bytes());
        chunk.push(b',');
        chunk.extend_from_slice(body);
        chunk.extend_from_slice(b"}\n");
    }

    /// Waits a tick at most, and settles the requests that are answered.
    pub fn listen<R: Request>(
        &mut self,
        owed: &mut Owed<R>,
        mut settle: impl FnMut(R, Reply<'_>),
    ) -> Progress {
        let (began, before) = (Instant::now(), owed.len());
        let event = self.process.next();
        let blocked = began.elapsed();
        let mut lines = std::mem::take(&mut self.lines);
        let mut exit = None;
        match event {
            Event::Quiet => {}
            Event::Stdout(chunk) => lines.split(&chunk, |line| {
                parse::split_replies(line).for_each(|part| self.read(part, owed, &mut settle));
            }),
            Event::Exited(how) => {
                for part in parse::split_replies(&lines.take_partial()) {
                    // A dying process may leave half a reply, to a request that did not cause the death.
                    let broken = matches!(parse::reply(part), Line::Reply(_, Reply::Malformed(_)));
                    if !broken || (how.success() && owed.len() == 1) {
                        self.read(part, owed, &mut settle);
                    }
                }
                exit = Some(how);
            }
        }
        self.lines = lines;
        let replies = before - owed.len();
        // A far longer wait than was asked for means that we were suspended.
        let waited = if replies > 0 { blocked } else { began.elapsed() }.min(10 * TICK);
        self.waited += waited;
        Progress { replies, waited, exit }
    }

    /// Closes stdin and reads what still comes, which may be a second answer.
    pub fn drain(&mut self, until: Instant) -> Option<Exit> {
        self.process.close_stdin();
        loop {
            let exit = self.listen(&mut Owed::<NoRequest>::new(), |_, _| {}).exit;
            if exit.is_some() || interrupted() || Instant::now() > until {
                return exit;
            }
        }
    }

    /// A clause to end a message with: what the process printed last.
    pub fn output(&mut self) -> String {
        let stdout = match (self.lines.take_partial().as_str(), self.last_log.as_str()) {
            _ if self.process.lives_without_stdout() => "; it has closed its stdout".to_owned(),
            ("", "") => String::new(),
            ("", line) => format!("; its last line that was no reply: `{line}`"),
            (partial, _) => format!("; its stdout ends without a newline: `{}`", shorten(partial)),
        };
        stdout + &self.process.stderr()
    }

    fn read<R: Request>(&mut self, line: &str, owed: &mut Owed<R>, settle: &mut impl FnMut(R, Reply<'_>)) {
        let (id, reply) = match parse::reply(line) {
            Line::Reply(id, reply) => (usize::try_from(id).unwrap_or(usize::MAX), reply),
            _ if line.is_empty() => return,
            other => {
                self.last_log = shorten(line);
                if matches!(other, Line::WithoutId) {
                    lock(&self.state).note("sent a result without the id of its request", || shorten(line));
                }
                return;
            }
        };
        if id == 0 || id > self.last_id {
            return lock(&self.state).note("replied to an id that was never sent", || shorten(line));
        }
        let fingerprint = fingerprint(&reply);
        let slot = id % ANSWERS_KEPT;
        if let Some(request) = owed.requests.remove(&id) {
            if self.answered.is_empty() {
                lock(&self.state).known_good.get_or_insert_with(|| request.body().to_vec());
            }
            if slot >= self.answered.len() {
                self.answered.resize(slot + 1, Answered::default());
            }
            self.answered[slot] =
                Answered { id, op: request.op().try_into().unwrap_or(u32::MAX), fingerprint };
            owed.bytes -= request.body().len();
            settle(request, reply);
        } else if let Some(first) = self.answered.get(slot).filter(|first| first.id == id) {
            if first.fingerprint == fingerprint {
                lock(&self.state).note("answered a request twice, the same both times", || shorten(line));
            } else {
                let kind = "answered a request twice, and the second answer differs";
                lock(&self.state).breach(first.op.try_into().ok(), kind, || shorten(line));
            }
        } else if self.last_ping_id.is_none_or(|ping| id > ping) {
            lock(&self.state).note("answered a request twice, too far apart to compare", || shorten(line));
        }
        self.highest_answered = self.highest_answered.max(id);
    }
}

/// Hashes a reply's kind and result. Messages are left out, so two refusals count as the same answer.
#[expect(clippy::cast_possible_truncation, reason = "32 bits tell two answers apart, in half the memory")]
fn fingerprint(reply: &Reply<'_>) -> u32 {
    let text = if let Reply::Result(text) = reply { text } else { "" };
    FxBuildHasher.hash_one((std::mem::discriminant(reply), text)) as u32
}

/// The request type for listening when no request is owed.
enum NoRequest {}

impl Request for NoRequest {
    fn op(&self) -> usize {
        match *self {}
    }

    fn body(&self) -> &[u8] {
        match *self {}
    }
}
