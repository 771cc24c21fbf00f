//! What a search looks for: a round that meets an edge's target, or that shows a fault.

use std::ops::Range;
use std::sync::Arc;

use super::kernel::Sieve;
use crate::edges::{DigestPattern, DigestTarget, count};
use crate::engine::{HashCall, WordPosition};
use crate::faults::{Fault, Mutant};
use crate::rule::expr::Vars;
use crate::rule::{Digest, DrawView, Endian, top_word};
use crate::scheme::Op;
use crate::value::Value;
use crate::vector::family::ARITHMETIC_TRAPS;
use crate::vector::{Edge, Reach, Vector};

/// One thing to find.
#[derive(Clone)]
pub struct Goal<'a> {
    pub op: &'a Op,
    /// The edge that a find is filed under.
    pub edge: Arc<Edge>,
    /// The share of candidates that should meet it.
    pub chance: f64,
    pub(super) target: DigestTarget<'a>,
    /// The rule as the verifier hashes it, where that is known to be wrong.
    pub(super) rehashed: Option<&'a Mutant>,
    /// A faulty rule that a find must catch.
    pub(super) catches: Option<Mutant>,
    /// Rounds that stand for another edge of its family. One round makes one vector, so it needs another.
    pub(super) taken: Vec<Vec<Value>>,
}

#[expect(clippy::cast_precision_loss, reason = "a chance is an estimate")]
pub(super) fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

/// The block of a target's draw, and the word of that block at which the draw starts.
fn position(target: &DigestTarget<'_>) -> (usize, usize) {
    let (DigestPattern::Reads { draw, .. }, Some(step)) = (&target.pattern, target.step) else {
        return (0, 0);
    };
    (draw / step.draws_in_block(), draw % step.draws_in_block())
}

/// Whether a step's words are those that the sieve looks at, so that it can find one past the first.
fn is_sievable(step: DrawView<'_>) -> bool {
    (step.read.bits, step.read.start, step.read.step) == (Some(32), 0, None)
}

/// Whether a target's words lie in one block, where the sieve can see them.
pub(super) fn is_in_sight(target: &DigestTarget<'_>) -> bool {
    match (&target.pattern, target.step, position(target)) {
        (DigestPattern::Reads { .. }, Some(step), _) if step.read.slide.is_some() => false,
        (DigestPattern::Reads { before, .. }, Some(step), (_, place)) => {
            place + before.len() < step.words_in_block() && (place == 0 || place < 8 && is_sievable(step))
        }
        (pattern, ..) => !matches!(pattern, DigestPattern::EveryDraw(_)),
    }
}

impl<'a> Goal<'a> {
    /// A goal that `shows` of the rounds which meet the target achieve.
    pub(super) fn new(op: &'a Op, target: DigestTarget<'a>, shows: f64) -> Self {
        let (edge, share) = (target.edge.clone(), target.share() * shows);
        let goal = Self { op, edge, chance: 0.0, target, rehashed: None, catches: None, taken: Vec::new() };
        Self { chance: (share * ratio(goal.places().len(), 1)).min(1.0), ..goal }
    }

    /// A goal that a round achieves only if it tells `faulty` from the rule.
    pub(super) fn for_fault(
        op: &'a Op,
        fault: &Fault,
        faulty: Mutant,
        (target, shows): (DigestTarget<'a>, f64),
    ) -> Self {
        let family =
            if target.edge.reach == Reach::Share(1.0) { &ARITHMETIC_TRAPS } else { target.edge.family };
        let edge =
            Edge::new(family, format!("real seeds for {}", fault.name), Reach::share(target.share() * shows));
        Self { edge, catches: Some(faulty), ..Self::new(op, target, shows) }
    }

    /// Plays a round as the verifier hashes it, and shows it to `watcher`. Returns it as a vector, if it is one.
    fn play(&self, inputs: &[Value], watcher: &mut dyn crate::engine::Hooks) -> Option<Vector> {
        let outcome = match self.rehashed {
            Some(mutant) => mutant.run_watched(inputs, &[], &mut [watcher]),
            None => self.op.rule.run_with(inputs, &[], &mut [watcher]),
        };
        Vector::from_outcome(inputs.to_vec(), Vec::new(), outcome, None).ok()
    }

    /// The hashes that lead to its block: those of the streams that are opened first, and its own.
    pub(super) fn hashes(&self, inputs: &[Value]) -> Vec<(HashCall, Digest)> {
        let mut all: Vec<(usize, HashCall, Digest)> = Vec::new();
        self.play(inputs, &mut all);
        let own = self.target.step.map_or(self.op.rule.streams.len() - 1, |step| step.draw.stream);
        let earlier = all.iter().take_while(|(stream, ..)| *stream != own);
        let block = all.iter().filter(|(stream, ..)| *stream == own).nth(position(&self.target).0);
        earlier.chain(block).map(|(_, call, digest)| (call.clone(), *digest)).collect()
    }

    /// Whether the engine, and not the kernel, confirms that this round achieves it.
    pub(super) fn is_met_by(&self, inputs: &[Value]) -> bool {
        let mut words: Vec<(WordPosition, i128)> = Vec::new();
        let Some(vector) = self.play(inputs, &mut words) else { return false };
        let meets_target = match is_in_sight(&self.target) {
            true => self.hashes(inputs).last().is_some_and(|(_, block)| self.fits(block)),
            false => self.target.is_met_by(&words),
        };
        meets_target
            && self.taken.iter().all(|it| it != inputs)
            && self.catches.as_ref().is_none_or(|it| vector.catches(it))
            && !self.is_left_open(inputs)
    }

    /// Whether the readings of an open point differ on a round, which then makes no vector.
    fn is_left_open(&self, inputs: &[Value]) -> bool {
        let rule = &self.op.rule;
        !rule.open.is_empty() && Vector::new(rule, inputs.to_vec(), Vec::new(), None).is_none()
    }

    /// Whether it is a fault's, and one of these finds shows that fault.
    pub(super) fn is_covered_by(&self, found: &[(Goal<'_>, Vec<Value>)]) -> bool {
        let Some(faulty) = &self.catches else { return false };
        let own = found.iter().filter(|(other, _)| other.op.name == self.op.name);
        own.filter_map(|(_, inputs)| self.play(inputs, &mut ())).any(|vector| vector.catches(faulty))
    }

    /// The words of the block at which its own may start: any, where each draw is like the first.
    pub(super) fn places(&self) -> Range<usize> {
        let is_any = |step: DrawView<'_>| {
            let is_free = step.ranges_slot().is_some_and(|slot| self.op.rule.params[slot].pinned.is_none());
            is_free && is_sievable(step) && step.is_endless()
        };
        match (&self.target.pattern, position(&self.target)) {
            _ if !is_in_sight(&self.target) => 0..1,
            (DigestPattern::Reads { before, draw: 0, .. }, _) if self.target.step.is_some_and(is_any) => {
                0..8_usize.saturating_sub(before.len()).max(1)
            }
            (_, (_, place)) => place..place + 1,
        }
    }

    /// Whether its block may have the target's pattern.
    pub(super) fn fits(&self, digest: &Digest) -> bool {
        match (&self.target.pattern, self.target.step, self.target.bits()) {
            _ if !is_in_sight(&self.target) => true,
            (DigestPattern::Reads { before, last, .. }, Some(step), Some(bits)) => {
                self.places().any(|place| {
                    let word =
                        |nth: usize| digest.word(step.read.start_of(place + nth), bits, step.read.endian);
                    before.iter().enumerate().all(|(nth, words)| words.contains(&word(nth)))
                        && self.target.holds(last, word(before.len()))
                        && step.map.excepted(&Vars { digest: Some(digest), ..Vars::default() }).is_none()
                })
            }
            (DigestPattern::Zeros(bits), ..) => digest.word(0, *bits, Endian::Big) == 0,
            (DigestPattern::Multiple(multiple), ..) => multiple.remainder(digest) == 0,
            _ => true,
        }
    }

    /// Lets every digest that may fit through the sieve.
    pub(super) fn admit(&self, sieve: &mut Sieve) {
        let is_plain = self.target.period.is_none() && is_in_sight(&self.target);
        let (step, zeros) = (self.target.step.filter(|step| is_plain && step.read.start == 0), [0..=0]);
        let (words, bits, endian) = match (&self.target.pattern, step, self.target.bits()) {
            (DigestPattern::Reads { before, last, .. }, Some(step), Some(bits)) => {
                (before.get(..1).unwrap_or(last), bits, step.read.endian)
            }
            (DigestPattern::Zeros(bits), ..) => (&zeros[..], *bits, Endian::Big),
            _ => return sieve.admit(0..=u32::MAX),
        };
        let first_bits = |word: u64| u32::try_from(word >> 32).unwrap_or(u32::MAX);
        let mut admit = |first: u64, last: u64| {
            let below = !(top_word(bits) << (64 - bits));
            sieve.admit(first_bits(first << (64 - bits))..=first_bits(last << (64 - bits) | below));
        };
        let is_sparse = count(words) < f64::from(1 << 20);
        for words in words {
            match endian {
                Endian::Big => admit(*words.start(), *words.end()),
                // The sieve sees a little-endian word's low bytes, so neighbours lie far apart.
                Endian::Little if is_sparse => {
                    words.clone().map(|word| endian.reorder(word, bits)).for_each(|word| admit(word, word));
                }
                Endian::Little => return admit(0, top_word(bits)),
            }
        }
    }
}
