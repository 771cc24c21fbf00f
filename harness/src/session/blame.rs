//! Finds the request behind a failure, by asking fresh processes again (7.6).

use std::collections::{BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use super::state::FailureKind;
use super::worker::{Ending, Failure, Load, Worker};
use crate::process::lock;
use crate::{Reply, Request};

/// Ends a search that does not converge. Bisecting the most requests that can be owed takes half as many.
const MAX_SEARCH_FAILURES: u32 = 32;
/// How long a search asks one request at a time, which needs the fewest restarts but can be slow.
const ONE_BY_ONE_TIME: Duration = Duration::from_secs(1);

enum Search {
    Culprit,
    NoCulprit,
    Stopped,
}

impl<R: Request> Worker<'_, '_, R> {
    /// Settles the requests that caused the failure, and gives the other owed requests back to the source.
    pub fn recover(&mut self, failure: Failure<R>) {
        let Failure { ending, owed, overtaken, output } = failure;
        let count = owed.len();
        let ops: BTreeSet<_> = owed.iter().map(Request::op).collect();
        let mut suspects = VecDeque::from(owed);
        let outcome = match ending {
            Ending::Stopped => return self.source.give_back(suspects.into_iter()),
            Ending::Ignored if overtaken > 0 && self.confirm_ignored(&mut suspects, overtaken, &output) => {
                Search::Culprit
            }
            _ => self.search(&mut suspects),
        };
        self.source.give_back(suspects.into_iter());
        self.sink.flush();
        if matches!(outcome, Search::Culprit) || crate::interrupted() {
            return;
        }
        let mut state = lock(&self.shared.state);
        let kind = match ending {
            Ending::Died(_) => "ended with replies owed, and no single request was found to cause it",
            // No breach: the silence came from slow replies that waited in the verifier's output buffer.
            Ending::Hung if state.unflushed && matches!(outcome, Search::NoCulprit) => {
                return state.count_failure(FailureKind::Silence, None);
            }
            _ => "left requests unanswered, and no single request was found to cause it",
        };
        let op = ops.first().copied().filter(|_| ops.len() == 1);
        state.breach(op, kind, || format!("with {count} owed, it {}{output}", self.describe(ending)));
        state.count_failure(FailureKind::Unexplained, None);
    }

    fn describe(&self, ending: Ending) -> String {
        let timeout = self.shared.limits.timeout;
        match ending {
            Ending::Died(exit) => exit.to_string(),
            Ending::Ignored => "lived until the end of its input and never replied".to_owned(),
            Ending::Hung | Ending::Stopped => format!("gave no reply for {timeout:.1?}"),
        }
    }

    /// Settles the first `count` suspects as unanswered, if the first and last of them are also ignored when
    /// asked alone. Otherwise returns false, because one stuck request may have held up the rest.
    fn confirm_ignored(&mut self, suspects: &mut VecDeque<R>, count: usize, output: &str) -> bool {
        for at in BTreeSet::from([0, count - 1]) {
            let sample = suspects.remove(at).into_iter().collect();
            let Err(failure) = self.exchange(Load::ShortTimeout(sample, self.shared.short_timeout())) else {
                self.verifier = None;
                return false;
            };
            failure.owed.into_iter().for_each(|request| suspects.insert(at, request));
            if !matches!(failure.ending, Ending::Hung | Ending::Ignored) {
                return false;
            }
        }
        let ops: BTreeSet<_> = suspects.iter().take(count).map(Request::op).collect();
        lock(&self.shared.state).count_failure(FailureKind::Silence, ops);
        let how = format!("answered later requests, but never this one{output}");
        for request in suspects.drain(..count) {
            self.sink.settle(request, Reply::Unanswered(how.clone()));
        }
        true
    }

    /// Asks the suspects in small groups, until one fails as the only request of a fresh process.
    fn search(&mut self, suspects: &mut VecDeque<R>) -> Search {
        let mut timeout = self.shared.short_timeout();
        // The culprit is thought to be among the first `bound` suspects.
        let (mut bound, mut step, mut failures) = (suspects.len(), 1_usize, 0);
        let mut one_by_one = Duration::ZERO;
        while !suspects.is_empty() && failures < MAX_SEARCH_FAILURES {
            let size = step.min(bound / 2).max(1);
            let group = suspects.drain(..size).collect();
            let (alone, began) = (size == 1 && self.verifier.is_none(), Instant::now());
            match self.exchange(if alone {
                Load::Isolated(group)
            } else {
                Load::ShortTimeout(group, timeout)
            }) {
                Ok(()) => {
                    bound = if bound > size { bound - size } else { suspects.len() };
                    match &self.verifier {
                        Some(verifier) if alone => {
                            timeout = timeout.max(4 * verifier.waited).min(self.shared.limits.timeout);
                        }
                        Some(_) if one_by_one < ONE_BY_ONE_TIME => one_by_one += began.elapsed(),
                        _ => step = step.saturating_mul(8),
                    }
                }
                Err(failure) if alone && !matches!(failure.ending, Ending::Stopped) => {
                    self.blame(failure);
                    return Search::Culprit;
                }
                Err(failure) => {
                    (bound, failures) = (failure.owed.len(), failures + 1);
                    failure.owed.into_iter().rev().for_each(|request| suspects.push_front(request));
                    if matches!(failure.ending, Ending::Stopped) {
                        return Search::Stopped;
                    }
                }
            }
        }
        Search::NoCulprit
    }

    fn blame(&mut self, failure: Failure<R>) {
        let how = self.describe(failure.ending) + &failure.output;
        let (kind, reply) = match failure.ending {
            Ending::Died(_) => (FailureKind::Crash, Reply::Crash(how)),
            Ending::Ignored => (FailureKind::Silence, Reply::Unanswered(how)),
            Ending::Hung | Ending::Stopped => (FailureKind::Silence, Reply::Hang(how)),
        };
        lock(&self.shared.state).count_failure(kind, failure.owed.iter().map(Request::op));
        failure.owed.into_iter().for_each(|request| self.sink.settle(request, reply.clone()));
    }
}
