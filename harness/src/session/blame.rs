//! Finds the request behind a failure, by asking fresh processes again (7.6).

use std::collections::{BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use super::lane::{Ending, Failure, Lane, Load};
use super::ledger::Strike;
use crate::process::lock;
use crate::{Reply, Request};

/// Twice what the bisection of a full window needs.
const FAILURES_IN_A_SEARCH: u32 = 32;
/// One request at a time finds a culprit with the fewest restarts, but can be slow.
const LOCK_STEP: Duration = Duration::from_secs(1);

enum Finding {
    Culprit,
    Nobody,
    Stopped,
}

impl<R: Request> Lane<'_, '_, R> {
    /// Settles what the failure can be pinned on, and gives the rest back to the source.
    pub fn recover(&mut self, failure: Failure<R>) {
        let Failure { ending, owed, overtaken, output } = failure;
        let count = owed.len();
        let ops: BTreeSet<_> = owed.iter().map(Request::op).collect();
        let mut suspects = VecDeque::from(owed);
        let finding = match ending {
            Ending::Stopped => return self.source.give_back(suspects.into_iter()),
            Ending::Ignored if overtaken > 0 && self.confirm_ignored(&mut suspects, overtaken, &output) => {
                Finding::Culprit
            }
            _ => self.search(&mut suspects),
        };
        self.source.give_back(suspects.into_iter());
        self.sink.flush();
        if matches!(finding, Finding::Culprit) || crate::interrupted() {
            return;
        }
        let mut ledger = lock(&self.shared.ledger);
        let kind = match ending {
            Ending::Died(_) => "ended with replies owed, and no single request was found to cause it",
            // Slow replies that wait in a buffer explain a silence.
            Ending::Hung if ledger.unflushed && matches!(finding, Finding::Nobody) => {
                return ledger.strike(Strike::Silence, None);
            }
            _ => "left requests unanswered, and no single request was found to cause it",
        };
        let op = ops.first().copied().filter(|_| ops.len() == 1);
        ledger.breach(op, kind, || format!("with {count} owed, it {}{output}", self.describe(ending)));
        ledger.strike(Strike::Unexplained, None);
    }

    fn describe(&self, ending: Ending) -> String {
        let timeout = self.shared.limits.timeout;
        match ending {
            Ending::Died(exit) => exit.to_string(),
            Ending::Ignored => "lived until the end of its input and never replied".to_owned(),
            Ending::Hung | Ending::Stopped => format!("gave no reply for {timeout:.1?}"),
        }
    }

    /// Requests that were passed over are settled together, if the first and the last are ignored alone too.
    /// If not, one stuck request may have held up others.
    fn confirm_ignored(&mut self, suspects: &mut VecDeque<R>, count: usize, output: &str) -> bool {
        for at in BTreeSet::from([0, count - 1]) {
            let sample = suspects.remove(at).into_iter().collect();
            let Err(failure) = self.exchange(Load::Glance(sample, self.shared.glance())) else {
                self.verifier = None;
                return false;
            };
            failure.owed.into_iter().for_each(|request| suspects.insert(at, request));
            if !matches!(failure.ending, Ending::Hung | Ending::Ignored) {
                return false;
            }
        }
        let ops: BTreeSet<_> = suspects.iter().take(count).map(Request::op).collect();
        lock(&self.shared.ledger).strike(Strike::Silence, ops);
        let how = format!("answered later requests, but never this one{output}");
        for request in suspects.drain(..count) {
            self.sink.settle(request, Reply::Unanswered(how.clone()));
        }
        true
    }

    /// Asks the suspects in small groups, until one fails as the only request of a fresh process.
    fn search(&mut self, suspects: &mut VecDeque<R>) -> Finding {
        let mut patience = self.shared.glance();
        // The culprit is thought to be among the first `bound`.
        let (mut bound, mut step, mut failures) = (suspects.len(), 1_usize, 0);
        let mut stepping = Duration::ZERO;
        while !suspects.is_empty() && failures < FAILURES_IN_A_SEARCH {
            let size = step.min(bound / 2).max(1);
            let group = suspects.drain(..size).collect();
            let (alone, began) = (size == 1 && self.verifier.is_none(), Instant::now());
            match self.exchange(if alone { Load::Trial(group) } else { Load::Glance(group, patience) }) {
                Ok(()) => {
                    bound = if bound > size { bound - size } else { suspects.len() };
                    match &self.verifier {
                        Some(verifier) if alone => {
                            patience = patience.max(4 * verifier.waited).min(self.shared.limits.timeout);
                        }
                        Some(_) if stepping < LOCK_STEP => stepping += began.elapsed(),
                        _ => step = step.saturating_mul(8),
                    }
                }
                Err(failure) if alone && !matches!(failure.ending, Ending::Stopped) => {
                    self.convict(failure);
                    return Finding::Culprit;
                }
                Err(failure) => {
                    (bound, failures) = (failure.owed.len(), failures + 1);
                    failure.owed.into_iter().rev().for_each(|request| suspects.push_front(request));
                    if matches!(failure.ending, Ending::Stopped) {
                        return Finding::Stopped;
                    }
                }
            }
        }
        Finding::Nobody
    }

    fn convict(&mut self, failure: Failure<R>) {
        let how = self.describe(failure.ending) + &failure.output;
        let (strike, reply) = match failure.ending {
            Ending::Died(_) => (Strike::Crash, Reply::Crash(how)),
            Ending::Ignored => (Strike::Silence, Reply::Unanswered(how)),
            Ending::Hung | Ending::Stopped => (Strike::Silence, Reply::Hang(how)),
        };
        lock(&self.shared.ledger).strike(strike, failure.owed.iter().map(Request::op));
        failure.owed.into_iter().for_each(|request| self.sink.settle(request, reply.clone()));
    }
}
