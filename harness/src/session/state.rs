//! What the workers of a session share: budgets (7.6), remarks, and what is known of the verifier.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::types::{MAX_HANGS_IN_RUN, Unasked};
use crate::{Breach, Remarks};

/// Why a process was lost. Each kind has its own budget.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FailureKind {
    Crash,
    /// A hang, or any number of ignored requests that cost one timeout.
    Silence,
    /// A failure that no single request reproduces.
    Unexplained,
}

impl FailureKind {
    /// How many failures of this kind end the asking: for one op, and for the whole run.
    fn budget(self) -> (u32, u32) {
        match self {
            Self::Crash => (30, 200),
            Self::Silence => (2, MAX_HANGS_IN_RUN),
            Self::Unexplained => (3, 3),
        }
    }
}

/// The ops that are no longer asked, and the reason if the whole run has been given up.
#[derive(Clone, Default)]
pub struct SpentBudgets {
    ops: Vec<usize>,
    all: Option<Unasked>,
}

impl SpentBudgets {
    pub fn reason(&self, op: usize) -> Option<Unasked> {
        if self.ops.contains(&op) { Some(Unasked::OpSpent) } else { self.all }
    }
}

#[derive(Default)]
pub struct SessionState {
    pub spent: SpentBudgets,
    /// Whether replies come only at the end of input.
    pub unflushed: bool,
    /// The body of an answered request, which is sent again to see whether a process still listens.
    pub known_good: Option<Vec<u8>>,
    /// The workers' total wait for replies since the session last considered adding processes.
    pub waited: Duration,
    /// How many workers have a process or may start one.
    pub workers: usize,
    /// Whether a process has failed to start, after which no worker is added.
    pub start_failed: bool,
    failures: BTreeMap<(FailureKind, Option<usize>), u32>,
    notes: BTreeMap<&'static str, String>,
    breaches: BTreeMap<(Option<usize>, &'static str), String>,
}

impl SessionState {
    /// Counts one failure against the budget of the run, and of each of `ops`.
    pub fn count_failure(&mut self, kind: FailureKind, ops: impl IntoIterator<Item = usize>) {
        let (for_op, for_run) = kind.budget();
        let mut count = |op| *self.failures.entry((kind, op)).and_modify(|count| *count += 1).or_insert(1);
        self.spent.ops.extend(ops.into_iter().filter(|op| count(Some(*op)) == for_op));
        if count(None) == for_run {
            self.give_up(Unasked::RunSpent);
        }
    }

    pub fn give_up(&mut self, reason: Unasked) {
        self.spent.all.get_or_insert(reason);
    }

    /// Keeps the first example of each `kind`.
    pub fn note(&mut self, kind: &'static str, example: impl FnOnce() -> String) {
        self.notes.entry(kind).or_insert_with(example);
    }

    /// Keeps the first example of each `kind` for each op.
    pub fn breach(&mut self, op: Option<usize>, kind: &'static str, example: impl FnOnce() -> String) {
        self.breaches.entry((op, kind)).or_insert_with(example);
    }

    pub fn remarks(self) -> Remarks {
        let sentence = |kind, example| format!("the verifier {kind}: {example}");
        let breach = |((op, kind), example)| Breach { op, what: sentence(kind, example) };
        Remarks {
            notes: self.notes.into_iter().map(|(kind, example)| sentence(kind, example)).collect(),
            breaches: self.breaches.into_iter().map(breach).collect(),
        }
    }
}
