//! What came of all the bets, in bounded memory.

use indexmap::IndexMap;

use super::check::{Case, Checked, Outcome};
use super::nonces::Nonces;
use super::oracle::Oracle;
use crate::observation::{Counts, Gap, Got};
use crate::value::Value;

/// The most cases that a [`Spread`] keeps, and the most seed pairs that are kept.
const KEPT: usize = 1000;
const KEPT_PAIRS: usize = 20_000;

/// Cases at even distances, in order.
#[derive(Default)]
pub(super) struct Spread {
    pub cases: Vec<Case>,
    /// One case in 2 to this power is kept.
    thinning: u32,
    pub count: u64,
}

/// What one batch comes to. Most of its bets are dropped on the thread that made them.
#[derive(Default)]
pub(super) struct Summary {
    counts: Counts,
    nonces: Vec<(u64, u64, u64)>,
    pairs: Vec<(u64, u64, Vec<Value>)>,
    /// The bets that did not simply match, and a few that did.
    notable: Vec<Checked>,
}

#[derive(Default)]
pub(super) struct Tally {
    pub counts: Counts,
    pub unasked: IndexMap<(Gap, String), u64>,
    pub matches: Spread,
    pub misses: Spread,
    /// The positions of the bets whose commitment is broken, and the first such seed and commitment.
    pub broken: (Vec<u64>, Option<Box<[String; 2]>>),
    /// The positions of the bets for which the verifier gave no result, and the first of them.
    pub failed: (Vec<u64>, Option<(Case, Got)>),
    /// The position and the inputs of the first bet of each seed pair.
    pub pairs: IndexMap<u64, (u64, Vec<Value>)>,
}

impl Spread {
    fn add(&mut self, case: Case) {
        if self.count.trailing_zeros() >= self.thinning {
            self.cases.push(case);
        }
        self.count += 1;
        if self.cases.len() > KEPT {
            self.cases = self.cases.drain(..).step_by(2).collect();
            self.thinning += 1;
        }
    }
}

impl Summary {
    pub fn of(oracle: Oracle<'_>, all: Vec<Checked>) -> Self {
        let mut summary = Self::default();
        let is_plain = |it: &Checked| matches!(it.outcome, Outcome::Matches(_)) && it.broken.is_none();
        // Far into a history, a stretch in which all is well needs only a witness or two.
        let is_quiet =
            all.iter().all(is_plain) && all.first().is_some_and(|first| first.position > 10 * KEPT as u64);
        for (nth, checked) in all.into_iter().enumerate() {
            summary.nonces.extend(checked.nonce.map(|(pair, nonce)| (pair, nonce, checked.position)));
            if let Outcome::Matches(case) | Outcome::Misses(case) = &checked.outcome {
                let pair = checked
                    .nonce
                    .map_or_else(|| super::fingerprint(oracle.seeds(&case.inputs)), |(pair, _)| pair);
                if summary.pairs.last().is_none_or(|last| last.0 != pair) && summary.pairs.len() < 64 {
                    summary.pairs.push((pair, case.position, case.inputs.clone()));
                }
            }
            *match checked.outcome {
                _ if checked.broken.is_some() => &mut summary.counts.diverged,
                Outcome::Matches(_) => &mut summary.counts.passed,
                Outcome::Misses(_) | Outcome::Fails(..) => &mut summary.counts.diverged,
                Outcome::Unasked(..) => &mut summary.counts.skipped,
            } += 1;
            if !is_quiet || nth % 512 == 0 {
                summary.notable.push(checked);
            }
        }
        summary
    }

    pub fn len(&self) -> u64 {
        self.counts.total()
    }
}

impl Tally {
    pub fn add(&mut self, Summary { counts, nonces, pairs, notable }: Summary, used: &mut Nonces) {
        self.counts = [self.counts, counts].into_iter().sum();
        nonces.into_iter().for_each(|(pair, nonce, position)| used.add(pair, nonce, position));
        for (pair, position, inputs) in pairs.into_iter().take(KEPT_PAIRS.saturating_sub(self.pairs.len())) {
            self.pairs.entry(pair).or_insert((position, inputs));
        }
        for Checked { position, broken, outcome, .. } in notable {
            match outcome {
                Outcome::Matches(case) => self.matches.add(case),
                Outcome::Misses(case) => self.misses.add(case),
                Outcome::Fails(case, got) => {
                    self.failed.0.push(position);
                    self.failed.1.get_or_insert((case, got));
                }
                Outcome::Unasked(..) if broken.is_some() => {}
                Outcome::Unasked(gap, why) => *self.unasked.entry((gap, why)).or_default() += 1,
            }
            if let Some(broken) = broken {
                self.broken.0.push(position);
                self.broken.1.get_or_insert(broken);
            }
        }
    }
}
