//! One process that has greeted: numbers its requests and matches its replies (7.2, 7.3).

use std::hash::BuildHasher;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::greet::Greeted;
use super::ledger::Ledger;
use super::lines::Lines;
use super::parse::{self, Line};
use crate::process::{Event, Exit, Process, TICK, lock};
use crate::text::shorten;
use crate::{Reply, Request, interrupted};

/// How many of the latest requests a second answer is compared for.
const REMEMBERED: usize = 1 << 19;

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

/// What we recall of a request that is no longer owed.
#[derive(Clone, Copy, Default)]
struct Answered {
    id: usize,
    op: u32,
    fingerprint: u32,
}

/// What came of one wait.
pub struct Heard {
    pub replies: usize,
    /// The time that was the verifier's: our own work on replies is left out.
    pub waited: Duration,
    pub exit: Option<Exit>,
}

pub struct Verifier {
    pub process: Process,
    pub last_id: usize,
    pub highest_answered: usize,
    pub waited: Duration,
    lines: Lines,
    last_log: String,
    /// The id of the latest request that only asked whether it still listens.
    nudge: Option<usize>,
    answered: Vec<Answered>,
}

impl Verifier {
    pub fn new(greeted: Greeted) -> Self {
        Self {
            process: greeted.process,
            lines: greeted.lines,
            last_id: 0,
            highest_answered: 0,
            waited: Duration::ZERO,
            last_log: String::new(),
            nudge: None,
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

    /// Repeats a request that is known to get an answer. That answer settles nothing.
    pub fn nudge(&mut self, ledger: &Mutex<Ledger>) {
        if let Some(body) = lock(ledger).known_good.as_deref().filter(|_| self.process.stdin_is_open()) {
            let mut chunk = Vec::new();
            self.frame(body, &mut chunk);
            self.nudge = Some(self.last_id);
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
        ledger: &Mutex<Ledger>,
        mut settle: impl FnMut(R, Reply<'_>),
    ) -> Heard {
        let (began, before) = (Instant::now(), owed.len());
        let event = self.process.next();
        let blocked = began.elapsed();
        let mut lines = std::mem::take(&mut self.lines);
        let mut exit = None;
        match event {
            Event::Quiet => {}
            Event::Stdout(chunk) => lines.split(&chunk, |line| {
                parse::run_together(line).for_each(|part| self.read(part, owed, ledger, &mut settle));
            }),
            Event::Exited(how) => {
                for part in parse::run_together(&lines.take_partial()) {
                    // A death can cut short the reply to an innocent request.
                    let broken = matches!(parse::reply(part), Line::Reply(_, Reply::Malformed(_)));
                    if !broken || (how.success() && owed.len() == 1) {
                        self.read(part, owed, ledger, &mut settle);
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
        Heard { replies, waited, exit }
    }

    /// Closes stdin and reads what still comes, which may be a second answer.
    pub fn drain(&mut self, until: Instant, ledger: &Mutex<Ledger>) -> Option<Exit> {
        self.process.close_stdin();
        loop {
            let exit = self.listen(&mut Owed::<Nothing>::new(), ledger, |_, _| {}).exit;
            if exit.is_some() || interrupted() || Instant::now() > until {
                return exit;
            }
        }
    }

    /// A clause to end a message with: what it printed last.
    pub fn output(&mut self) -> String {
        let stdout = match (self.lines.take_partial().as_str(), self.last_log.as_str()) {
            _ if self.process.lives_without_stdout() => "; it has closed its stdout".to_owned(),
            ("", "") => String::new(),
            ("", line) => format!("; its last line that was no reply: `{line}`"),
            (partial, _) => format!("; its stdout ends without a newline: `{}`", shorten(partial)),
        };
        stdout + &self.process.stderr()
    }

    fn read<R: Request>(
        &mut self,
        line: &str,
        owed: &mut Owed<R>,
        ledger: &Mutex<Ledger>,
        settle: &mut impl FnMut(R, Reply<'_>),
    ) {
        let (id, reply) = match parse::reply(line) {
            Line::Reply(id, reply) => (usize::try_from(id).unwrap_or(usize::MAX), reply),
            _ if line.is_empty() => return,
            other => {
                self.last_log = shorten(line);
                if matches!(other, Line::WithoutId) {
                    lock(ledger).note("sent a result without the id of its request", || shorten(line));
                }
                return;
            }
        };
        if id == 0 || id > self.last_id {
            return lock(ledger).note("replied to an id that was never sent", || shorten(line));
        }
        let fingerprint = fingerprint(&reply);
        let slot = id % REMEMBERED;
        if let Some(request) = owed.requests.remove(&id) {
            if self.answered.is_empty() {
                lock(ledger).known_good.get_or_insert_with(|| request.body().to_vec());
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
                lock(ledger).note("answered a request twice, the same both times", || shorten(line));
            } else {
                let kind = "answered a request twice, and the second answer differs";
                lock(ledger).breach(first.op.try_into().ok(), kind, || shorten(line));
            }
        } else if self.nudge.is_none_or(|nudge| id > nudge) {
            lock(ledger).note("answered a request twice, too far apart to compare", || shorten(line));
        }
        self.highest_answered = self.highest_answered.max(id);
    }
}

/// Two refusals are the same answer, whatever their words.
#[expect(clippy::cast_possible_truncation, reason = "32 bits tell two answers apart, in half the memory")]
fn fingerprint(reply: &Reply<'_>) -> u32 {
    let text = if let Reply::Result(text) = reply { text } else { "" };
    FxBuildHasher.hash_one((std::mem::discriminant(reply), text)) as u32
}

enum Nothing {}

impl Request for Nothing {
    fn op(&self) -> usize {
        match *self {}
    }

    fn body(&self) -> &[u8] {
        match *self {}
    }
}
