//! Lines the hashes that a verifier shows up with those of a rule (clause 7.7).
//!
//! A rule that goes on with the verifier's digests parts a round in two. Whether it hashes the same is one question,
//! and whether it makes the same of a digest is another, so a bug in one half hides none in the other.

use indexmap::IndexMap;

use crate::engine::{HashCall, Hooks};
use crate::faults::Mutant;
use crate::observation::{Got, Hashed, Observation};
use crate::rule::Digest;
use crate::value::Outcome;
use crate::vector::Vector;

/// Gives the hashes that a verifier computes for each vector, if it can show them.
pub type Show<'a> = &'a dyn Fn(&[&Vector]) -> Option<Vec<Vec<Hashed>>>;

/// How many passes, and how many failures, an alignment is tried on.
const SAMPLE: usize = 48;

/// Which of a verifier's hashes stand for the rule's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Alignment {
    /// How many come first that have another purpose, such as the check of a commitment.
    skip: usize,
    /// How many it computes for each of the rule's, as an HMAC that is put together by hand takes two.
    stride: usize,
    /// Whether a digest of the rule's counts as used wherever it is shown. One that is hashed again is not used.
    trusts_matches: bool,
}

/// The hashes that a verifier computed in one round.
#[derive(Clone, Debug)]
pub(super) struct View {
    trusted: Vec<Digest>,
    /// Those that stand for the rule's, in order.
    pub aligned: Vec<Hashed>,
}

/// A round of a rule that goes on with a verifier's digests.
pub(super) struct Reading {
    pub outcome: Outcome,
    /// The first hash that the verifier computes otherwise: its position, and what the rule hashes there.
    pub parted: Option<(usize, HashCall)>,
    /// How many hashes the rule has computed.
    pub count: usize,
}

struct Substitute<'a> {
    view: Option<&'a View>,
    count: usize,
    parted: Option<(usize, HashCall)>,
}

impl Hooks for Substitute<'_> {
    fn hashed(&mut self, _: usize, call: &HashCall, digest: &mut Digest) {
        let nth = self.count;
        self.count += 1;
        let Some(view) = self.view.filter(|view| self.parted.is_some() || !view.trusted.contains(digest))
        else {
            return;
        };
        if let Some(theirs) = view.aligned.get(nth).filter(|theirs| theirs.digest != *digest) {
            self.parted.get_or_insert_with(|| (nth, call.clone()));
            *digest = theirs.digest;
        }
    }
}

impl Reading {
    pub fn of(rule: &Mutant, vector: &Vector, view: Option<&View>) -> Self {
        let mut hook = Substitute { view, count: 0, parted: None };
        let outcome = rule.run_watched(&vector.input, &vector.forged, &mut [&mut hook]);
        Self { outcome, parted: hook.parted, count: hook.count }
    }

    /// Runs the same round, and shows each value to `watcher` too.
    pub fn watch(rule: &Mutant, vector: &Vector, view: Option<&View>, watcher: &mut dyn Hooks) -> Outcome {
        let mut hook = Substitute { view, count: 0, parted: None };
        rule.run_watched(&vector.input, &vector.forged, &mut [&mut hook, watcher])
    }
}

impl Alignment {
    /// Each that is tried, the plainest first.
    pub fn all() -> impl Iterator<Item = Self> {
        let by_stride =
            |(trusts_matches, stride)| (0..4).map(move |skip| Self { skip, stride, trusts_matches });
        [(true, 1), (true, 2), (false, 1), (false, 2)].into_iter().flat_map(by_stride)
    }

    pub fn view(self, shown: &[Hashed]) -> View {
        // Many verifiers compute a block anew for each word.
        let distinct: IndexMap<Digest, &Hashed> =
            shown.iter().map(|hashed| (hashed.digest, hashed)).collect();
        View {
            trusted: distinct.keys().copied().filter(|_| self.trusts_matches).collect(),
            aligned: distinct.into_values().skip(self.skip).step_by(self.stride).cloned().collect(),
        }
    }

    /// The alignment that accounts for a verifier's rounds. With none, its hashes may be of no account: a library
    /// that cannot be watched may do the real work.
    pub fn find(rule: &Mutant, observations: &[Observation], show: Show<'_>) -> Option<Self> {
        let answered = observations.iter().filter(|seen| seen.vector.expected.is_some());
        let (failing, passing): (Vec<_>, Vec<_>) = answered
            .filter(|seen| matches!(seen.wrong, None | Some(Got::Answer(_))))
            .partition(|seen| seen.wrong.is_some());
        let sample = [spread(&failing, SAMPLE), spread(&passing, SAMPLE)].concat();
        let shown = show(&Vec::from_iter(sample.iter().map(|seen| &seen.vector)))?;
        let score = |alignment: Self| {
            let (mut alike, mut predicted, mut parted) = (0, 0, 0);
            for (seen, shown) in sample.iter().zip(&shown) {
                let view = alignment.view(shown);
                let reading = Reading::of(rule, &seen.vector, Some(&view));
                alike +=
                    usize::from(reading.parted.is_none() && reading.count > 0 && !view.aligned.is_empty());
                if reading.parted.is_some() && seen.wrong.is_some() {
                    parted += 1;
                    predicted += usize::from(reading.outcome.ok().map(Got::Answer) == seen.wrong);
                }
            }
            let is_borne_out = predicted >= 12 && predicted * 5 >= parted * 4;
            (alike * 2 > sample.len() || is_borne_out).then_some((is_borne_out, predicted))
        };
        let scored = Self::all().filter_map(|alignment| Some((score(alignment)?, alignment)));
        scored.min_by_key(|(score, _)| std::cmp::Reverse(*score)).map(|(_, alignment)| alignment)
    }
}

/// Up to `count` of the items, evenly spaced.
pub fn spread<T: Copy>(items: &[T], count: usize) -> Vec<T> {
    items.iter().copied().step_by(items.len().div_ceil(count.max(1)).max(1)).take(count).collect()
}
