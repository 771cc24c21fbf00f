//! What a search looks for: an edge's plan, or a round that shows a fault.

use std::ops::Range;
use std::sync::Arc;

use super::kernel::Sieve;
use crate::edges::{Plan, Shape};
use crate::faults::Fault;
use crate::reference::{Count, Digest, Endian, Input, Rule, top_word};
use crate::scheme::Op;
use crate::vectors::family::ARITHMETIC_TRAPS;
use crate::vectors::{Edge, Reach};

/// One thing to find.
#[derive(Clone)]
pub struct Target<'a> {
    /// The op.
    pub op: &'a Op,
    /// The edge that a find is filed under.
    pub edge: Arc<Edge>,
    /// The share of candidates that should hit it.
    pub chance: f64,
    pub(super) plan: Plan,
    /// A faulty rule that a find must catch.
    pub(super) catches: Option<Rule>,
    /// Rounds that stand for another edge of its family. One round makes one vector, so it needs another.
    pub(super) taken: Vec<Vec<Input>>,
}

#[expect(clippy::cast_precision_loss, reason = "a chance is an estimate")]
pub(super) fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

/// The block of a plan's draw, and the word of that block at which the draw starts.
fn position(rule: &Rule, plan: &Plan) -> (usize, usize) {
    let (Shape::Reads { draw, .. }, Some(read)) = (&plan.shape, &rule.read) else { return (0, 0) };
    let per_block = read.per_block.unwrap_or_else(|| read.words_in(rule.digest_bits()));
    (draw / per_block, draw % per_block)
}

/// Whether the rule's words are those that the sieve looks at, so that it can find one past the first.
fn is_sievable(rule: &Rule) -> bool {
    rule.read.as_ref().is_some_and(|read| (read.bits, read.start, read.step) == (Some(32), 0, None))
}

/// Whether a plan's words lie in one block, where the sieve can see them.
pub(super) fn is_in_sight(rule: &Rule, plan: &Plan) -> bool {
    let (before, read) = match (&plan.shape, &rule.read) {
        (Shape::Reads { before, .. }, Some(read)) => (before, read),
        (shape, _) => return !matches!(shape, Shape::EveryDraw(_)),
    };
    let (_, place) = position(rule, plan);
    place + before.len() < read.words_in(rule.digest_bits()) && (place == 0 || place < 8 && is_sievable(rule))
}

impl<'a> Target<'a> {
    fn new(op: &'a Op, edge: Arc<Edge>, plan: Plan, shows: f64, catches: Option<Rule>) -> Self {
        let mut target = Self { op, edge, chance: 0.0, plan, catches, taken: Vec::new() };
        target.chance = (target.share() * shows * ratio(target.places().len(), 1)).min(1.0);
        target
    }

    pub(super) fn for_edge(op: &'a Op, plan: Plan) -> Self {
        Self::new(op, plan.edge.clone(), plan, 1.0, None)
    }

    pub(super) fn for_fault(op: &'a Op, fault: &Fault, plan: Plan, shows: f64) -> Self {
        let family = if plan.edge.reach == Reach::Share(1.0) { &ARITHMETIC_TRAPS } else { plan.edge.family };
        let mut target = Self::new(op, plan.edge.clone(), plan, shows, Some(fault.apply(&op.rule)));
        target.edge =
            Edge::new(family, format!("real seeds for {}", fault.name), Reach::share(target.share() * shows));
        target
    }

    fn share(&self) -> f64 {
        self.plan.share(self.op.rule.word_bits().unwrap_or(1))
    }

    /// The block that its words are in, if no draw before them rejects.
    pub(super) fn block(&self) -> usize {
        position(&self.op.rule, &self.plan).0
    }

    /// The words of the block at which its own may start: any, where each draw is like the first.
    pub(super) fn places(&self) -> Range<usize> {
        let rule = &self.op.rule;
        let is_each = rule.collect.as_ref().is_some_and(
            |collect| matches!(collect.count, Count::Each(at) if rule.params[at].pinned.is_none()),
        );
        match (&self.plan.shape, position(rule, &self.plan)) {
            _ if !is_in_sight(rule, &self.plan) => 0..1,
            (Shape::Reads { before, draw: 0, .. }, _)
                if is_each && is_sievable(rule) && rule.is_endless() =>
            {
                0..8_usize.saturating_sub(before.len()).max(1)
            }
            (_, (_, place)) => place..place + 1,
        }
    }

    /// Whether its block has the planned shape.
    pub(super) fn fits(&self, digest: &Digest) -> bool {
        let rule = &self.op.rule;
        match (&self.plan.shape, &rule.read, rule.word_bits()) {
            _ if !is_in_sight(rule, &self.plan) => true,
            (Shape::Reads { before, last, .. }, Some(read), Some(bits)) => self.places().any(|place| {
                let word = |nth: usize| {
                    digest.word(read.start + (place + nth) * read.step.unwrap_or(bits), bits, read.endian)
                };
                before.iter().enumerate().all(|(nth, words)| words.contains(&word(nth)))
                    && self.plan.holds(last, word(before.len()))
                    && rule.instant(digest).is_none()
            }),
            (Shape::Zeros(bits), ..) => digest.word(0, *bits, Endian::Big) == 0,
            (Shape::Instant, ..) => rule.instant(digest).is_some(),
            _ => true,
        }
    }

    /// Lets every digest that may fit through the sieve.
    pub(super) fn admit(&self, sieve: &mut Sieve) {
        let (read, zeros) = (self.op.rule.read.as_ref().filter(|read| read.start == 0), [0..=0]);
        let (words, bits, endian) = match (&self.plan.shape, read, self.op.rule.word_bits()) {
            _ if self.plan.period.is_some() || !is_in_sight(&self.op.rule, &self.plan) => {
                return sieve.admit(0..=u32::MAX);
            }
            (Shape::Reads { before, last, .. }, Some(read), Some(bits)) => {
                (before.get(..1).unwrap_or(last), bits, read.endian)
            }
            (Shape::Zeros(bits), ..) => (&zeros[..], *bits, Endian::Big),
            _ => return sieve.admit(0..=u32::MAX),
        };
        let first_bits = |word: u64| u32::try_from(word >> 32).unwrap_or(u32::MAX);
        let mut admit = |first: u64, last: u64| {
            sieve.admit(
                first_bits(first << (64 - bits))
                    ..=first_bits(last << (64 - bits) | !(top_word(bits) << (64 - bits))),
            );
        };
        for words in words {
            match endian {
                Endian::Big => admit(*words.start(), *words.end()),
                // The sieve sees a little-endian word's low bytes, so neighbours lie far apart.
                Endian::Little if words.end() - words.start() < 1 << 20 => {
                    words.clone().map(|word| endian.reorder(word, bits)).for_each(|word| admit(word, word));
                }
                Endian::Little => admit(0, top_word(bits)),
            }
        }
    }
}
