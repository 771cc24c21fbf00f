//! What all the processes of a session have in common: budgets (7.6), remarks and habits.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::terms::{HANGS_IN_ALL, Unasked};
use crate::{Breach, Remarks};

/// What used up a process.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strike {
    Crash,
    /// A hang, or any number of ignored requests that cost one timeout.
    Silence,
    /// A failure that no single request reproduces.
    Unexplained,
}

impl Strike {
    /// How many an op may have, and how many a run.
    fn budget(self) -> (u32, u32) {
        match self {
            Self::Crash => (30, 200),
            Self::Silence => (2, HANGS_IN_ALL),
            Self::Unexplained => (3, 3),
        }
    }
}

/// What is no longer asked.
#[derive(Clone, Default)]
pub struct Spent {
    ops: Vec<usize>,
    all: Option<Unasked>,
}

impl Spent {
    pub fn reason(&self, op: usize) -> Option<Unasked> {
        if self.ops.contains(&op) { Some(Unasked::OpSpent) } else { self.all }
    }
}

#[derive(Default)]
pub struct Ledger {
    pub spent: Spent,
    /// Whether replies come only at the end of input.
    pub unflushed: bool,
    /// The body of a request that has been answered. To repeat it shows whether a process still listens.
    pub known_good: Option<Vec<u8>>,
    /// How long we have waited for replies in this call of `ask`.
    pub waited: Duration,
    /// Lanes that have a process or may get one.
    pub lanes: usize,
    /// Whether a process has failed to start, so that no further lane is tried.
    pub crowded: bool,
    strikes: BTreeMap<(Strike, Option<usize>), u32>,
    notes: BTreeMap<&'static str, String>,
    breaches: BTreeMap<(Option<usize>, &'static str), String>,
}

impl Ledger {
    /// Counts once against the run, and once against each of `ops`.
    pub fn strike(&mut self, strike: Strike, ops: impl IntoIterator<Item = usize>) {
        let (for_op, for_run) = strike.budget();
        let mut count = |op| *self.strikes.entry((strike, op)).and_modify(|count| *count += 1).or_insert(1);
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
