//! What came of one op's vectors, in bounded memory.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::iter::Sum;

use serde::Serialize;

use super::{Gap, Got, Judgement, ODD_SEED};
use crate::text::grouped;
use crate::vector::Vector;

/// How many ordinary vectors are kept for diagnosis as they come, and how many more of those that fail.
const KEPT_ORDINARY: usize = 1024;
/// How many edge vectors are kept. Only a stored file can have more.
const KEPT_EDGES: usize = 20_000;
/// How many reasons for skipping are told apart.
const KEPT_REASONS: usize = 12;

/// How many vectors came to each end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// Answered rightly.
    pub passed: u64,
    /// Answered wrongly, or not at all.
    pub diverged: u64,
    /// Not tested.
    pub skipped: u64,
}

impl Counts {
    /// How many vectors there are in all.
    pub fn total(&self) -> u64 {
        self.passed + self.diverged + self.skipped
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            passed: a.passed + b.passed,
            diverged: a.diverged + b.diverged,
            skipped: a.skipped + b.skipped,
        })
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} passed, {} diverged, {} skipped",
            grouped(self.passed),
            grouped(self.diverged),
            grouped(self.skipped)
        )
    }
}

/// The vectors that went unasked for one reason.
#[derive(Debug, Default)]
pub struct Skipped {
    pub count: u64,
    /// How many of them were ordinary.
    pub ordinary: u64,
    /// The edge vectors among them.
    pub edges: Vec<Vector>,
}

/// A vector that was tested.
#[derive(Clone, Debug)]
pub struct Observation {
    pub vector: Vector,
    /// What the verifier did, if that was wrong.
    pub wrong: Option<Got>,
}

/// Which vectors fail, in a form that does not grow with their number or depend on their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint {
    pub count: u64,
    sum: u64,
}

impl Fingerprint {
    fn of(vector: &Vector) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&vector.input, &vector.forged).hash(&mut hasher);
        hasher.finish()
    }

    /// Adds a vector.
    pub fn add(&mut self, vector: &Vector) {
        (self.count, self.sum) = (self.count + 1, self.sum.wrapping_add(Self::of(vector)));
    }

    /// Takes out a vector that was added.
    pub fn remove(&mut self, vector: &Vector) {
        (self.count, self.sum) = (self.count - 1, self.sum.wrapping_sub(Self::of(vector)));
    }
}

/// The results of one op.
#[derive(Debug, Default)]
pub struct Tally {
    /// The counts of each family.
    pub families: Vec<(&'static str, Counts)>,
    /// The vectors that were skipped for each reason.
    pub skips: BTreeMap<(Gap, String), Skipped>,
    /// Every edge vector that was tested, and some of the ordinary ones.
    pub observations: Vec<Observation>,
    /// Whether some tested vectors are missing from `observations`.
    pub is_partial: bool,
    /// All the vectors that failed.
    pub failures: Fingerprint,
    /// How many passed by giving a value, not by refusing.
    pub values_passed: u64,
    /// How many are kept of the edges, the first ordinary vectors, and the later failures.
    kept: [usize; 3],
}

impl Tally {
    /// Counts a vector.
    pub fn record(&mut self, vector: Vector, judgement: Judgement) {
        let family = vector.family().name;
        let at = self.families.iter().rposition(|(name, _)| *name == family).unwrap_or_else(|| {
            self.families.push((family, Counts::default()));
            self.families.len() - 1
        });
        let counts = &mut self.families[at].1;
        let wrong = match judgement {
            Judgement::Unasked(gap, why) => {
                counts.skipped += 1;
                return self.skip(vector, (gap, why));
            }
            Judgement::Passed => {
                counts.passed += 1;
                self.values_passed += u64::from(vector.expected.is_some());
                None
            }
            Judgement::Diverged(got) => {
                counts.diverged += 1;
                self.failures.add(&vector);
                Some(got)
            }
        };
        let wanted =
            [(vector.edge.is_some(), KEPT_EDGES), (true, KEPT_ORDINARY), (wrong.is_some(), KEPT_ORDINARY)];
        match wanted.iter().zip(&mut self.kept).find(|((wanted, most), kept)| *wanted && **kept < *most) {
            Some((_, kept)) => *kept += 1,
            // Crashes and hangs are few, and each must be shown.
            None if wrong.as_ref().is_some_and(Got::is_breakdown)
                && self.observations.len() < 2 * KEPT_EDGES => {}
            None => return self.is_partial = true,
        }
        self.observations.push(Observation { vector, wrong });
    }

    fn skip(&mut self, vector: Vector, reason: (Gap, String)) {
        let has_room = self.skips.len() < KEPT_REASONS || self.skips.contains_key(&reason);
        let reason = if has_room { reason } else { (reason.0, "other reasons".to_owned()) };
        let skipped = self.skips.entry(reason).or_default();
        skipped.count += 1;
        match vector.edge {
            None => skipped.ordinary += 1,
            Some(_) if skipped.edges.len() < KEPT_EDGES => skipped.edges.push(vector),
            Some(_) => {}
        }
    }

    /// A verifier that gives an error on every input does not refuse odd seeds for being odd, as the rule
    /// allows. This counts those errors as the failures that they are.
    pub fn withdraw_allowed_refusals(&mut self) {
        let mut failures = self.observations.iter().filter_map(|seen| seen.wrong.as_ref());
        let Some(error @ Got::Refusal(_)) = failures.next().cloned() else { return };
        if self.values_passed > 0 || failures.any(|got| !matches!(got, Got::Refusal(_))) {
            return;
        }
        for vector in self.skips.remove(&(Gap::Excused, ODD_SEED.to_owned())).unwrap_or_default().edges {
            let family = self.families.iter_mut().filter(|(name, _)| *name == vector.family().name);
            family.for_each(|(_, counts)| counts.skipped -= 1);
            self.record(vector, Judgement::Diverged(error.clone()));
        }
    }

    /// Lets go of the vectors, if none has failed or gone unasked, since nothing will then look at them.
    pub fn forget_if_clean(&mut self) {
        if self.failures.count == 0 && self.skips.is_empty() {
            (self.observations, self.is_partial) = (Vec::new(), true);
        }
    }

    /// Whether hardly more ordinary rounds are right than if each had got the answer to another.
    pub fn is_right_only_by_chance(&self) -> bool {
        let rounds: Vec<_> = self.observations.iter().filter(|seen| seen.vector.edge.is_none()).collect();
        let right = rounds.iter().filter(|seen| seen.wrong.is_none()).count();
        let by_chance =
            rounds.windows(2).filter(|pair| pair[0].vector.expected == pair[1].vector.expected).count();
        right < rounds.len() && right <= by_chance + (rounds.len() - by_chance) / 10
    }

    /// The counts of all families together.
    pub fn counts(&self) -> Counts {
        self.families.iter().map(|(_, counts)| *counts).sum()
    }

    /// The counts of one family.
    pub fn family(&self, name: &str) -> Counts {
        self.families.iter().filter(|(found, _)| *found == name).map(|(_, counts)| *counts).sum()
    }
}
