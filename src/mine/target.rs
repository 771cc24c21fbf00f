//! What a search looks for: an edge's plan, or a round that shows a fault.

use std::collections::HashMap;
use std::sync::Arc;

use super::kernel::Sieve;
use crate::edges::{self, Plan, Rank, Shape, Survey, Words, share};
use crate::faults::{self, Fault, Scope};
use crate::random::Dice;
use crate::reference::{Count, Digest, Endian, Input, Rule, top_word};
use crate::scheme::Op;
use crate::vectors::family::ARITHMETIC_TRAPS;
use crate::vectors::{Edge, Reach, Vector};

/// A fault that shows on this share of rounds is looked for by simply trying rounds.
const BY_TRYING: f64 = 1e-4;
/// A fault that this many of [`TRIALS`] random rounds show needs no seeds of its own.
const COMMON: usize = 8;
const TRIALS: usize = 128;
/// The sieve stays selective if a target fills no more of its buckets than this.
const MAX_BUCKETS: usize = 1024;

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
}

/// The targets of an op that `found` does not yet cover, down to a reach of `least`.
///
/// With `deep`, curves are walked again for all the words of each fault, which takes seconds.
pub fn targets<'a>(
    op: &'a Op,
    plans: &[Plan],
    found: &[(Arc<Edge>, Vec<Input>)],
    least: f64,
    deep: bool,
) -> Vec<Target<'a>> {
    let rule = &op.rule;
    if rule.derive().is_none() {
        return Vec::new();
    }
    let per_block = rule.read.as_ref().map_or(0, |read| read.words_in(rule.digest_bits()));
    let is_searchable = |plan: &&Plan| match &plan.shape {
        Shape::Reads { draw, before, .. } => {
            *draw == 0 && before.len() < per_block && plan.edge.reach != Reach::Typed
        }
        shape => !matches!(shape, Shape::Filled(_)),
    };
    let searchable: Vec<&Plan> = plans.iter().filter(is_searchable).collect();
    let is_wanted = |plan: &&&Plan| {
        plan.mined
            && plan.edge.reach.weight() >= least
            && found.iter().all(|(edge, _)| edge.note != plan.edge.note)
    };
    let target = |plan: &&Plan| Target::new(op, plan.edge.clone(), (*plan).clone(), 1.0, None);
    let mut targets: Vec<Target> = searchable.iter().filter(is_wanted).map(target).collect();

    let mut dice = Dice::new(&["targets"]);
    let anything = Plan::anything(rule);
    let round = |input: Vec<Input>| Vector::new(rule, input, Vec::new(), None);
    let random: Vec<Vector> = (0..TRIALS).filter_map(|_| round(anything.inputs(rule, &mut dice))).collect();
    let found: Vec<Vector> = found.iter().filter_map(|(_, input)| round(input.clone())).collect();
    let forged: Vec<(&Plan, Vec<Vector>)> =
        searchable.iter().map(|&plan| (plan, plan.forge(rule, &mut dice))).collect();
    let surveys = edges::surveys(op);
    for fault in faults::of(op).iter().filter(|fault| fault.scope != Scope::Inputs) {
        let faulty = fault.apply(rule);
        let shown = |vectors: &[Vector], enough| {
            vectors.iter().filter(|vector| vector.catches(&faulty)).take(enough).count()
        };
        let by_chance = shown(&random, COMMON);
        if by_chance == COMMON || shown(&found, 1) > 0 {
            continue;
        }
        // Each way to show the fault: a plan, and the share of its rounds that do.
        let mut ways: Vec<(Plan, f64)> = Vec::new();
        ways.extend((by_chance > 0).then(|| (anything.clone(), ratio(by_chance, TRIALS))));
        for (plan, vectors) in forged.iter().filter(|(_, vectors)| shown(vectors, 1) > 0) {
            ways.push(((*plan).clone(), ratio(shown(vectors, usize::MAX), vectors.len())));
        }
        for (site, survey) in surveys.iter().filter(|(site, _)| site.rank == Rank::Main) {
            let trap = survey.iter().flat_map(|survey| &survey.traps).find(|trap| trap.fault == fault.name);
            let plan = Plan { params: Some(site.inputs.clone()), ..anything.clone() };
            match trap.map(|trap| trap.count * share([&(0..=0)], rule.word_bits().unwrap_or(1))) {
                Some(share) if share >= BY_TRYING => ways.push((plan, share)),
                Some(share) if share >= least && deep => {
                    let last = densest(Survey::every_trap(op, site, fault), rule.word_bits().unwrap_or(1));
                    ways.push((
                        Plan { shape: Shape::Reads { draw: 0, before: Vec::new(), last }, ..plan },
                        1.0,
                    ));
                }
                _ => {}
            }
        }
        let best = ways.into_iter().map(|(plan, shows)| Target::for_fault(op, fault, plan, shows));
        // A sieve covers most of a fault's words, not all, so there is some slack.
        targets.extend(
            best.max_by(|a, b| a.chance.total_cmp(&b.chance))
                .filter(|best| best.edge.reach.weight() >= least * 0.7),
        );
    }
    targets
}

#[expect(clippy::cast_precision_loss, reason = "a chance is an estimate")]
fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

/// Those of the words that lie in the sieve's fullest buckets.
fn densest(mut words: Vec<Words>, bits: usize) -> Vec<Words> {
    let bucket = |words: &Words| words.start() >> bits.saturating_sub(20);
    let mut sizes: HashMap<u64, u64> = HashMap::new();
    for words in &words {
        *sizes.entry(bucket(words)).or_default() += words.end() - words.start() + 1;
    }
    let mut ranked: Vec<(u64, u64)> = sizes.iter().map(|(&bucket, &size)| (size, bucket)).collect();
    ranked.sort_unstable_by(|a, b| b.cmp(a));
    let least = ranked.get(MAX_BUCKETS).copied().unwrap_or_default();
    words.retain(|words| (sizes[&bucket(words)], bucket(words)) > least);
    words
}

impl<'a> Target<'a> {
    fn new(op: &'a Op, edge: Arc<Edge>, plan: Plan, shows: f64, catches: Option<Rule>) -> Self {
        let mut target = Self { op, edge, chance: 0.0, plan, catches };
        target.chance = (target.share() * shows * ratio(target.places(), 1)).min(1.0);
        target
    }

    fn for_fault(op: &'a Op, fault: &Fault, plan: Plan, shows: f64) -> Self {
        let family = if plan.edge.reach == Reach::Share(1.0) { &ARITHMETIC_TRAPS } else { plan.edge.family };
        let mut target = Self::new(op, plan.edge.clone(), plan, shows, Some(fault.apply(&op.rule)));
        target.edge =
            Edge::new(family, format!("real seeds for {}", fault.name), Reach::share(target.share() * shows));
        target
    }

    fn share(&self) -> f64 {
        let bits = self.op.rule.word_bits().unwrap_or(1);
        match &self.plan.shape {
            Shape::Reads { before, last, .. } => {
                before.iter().map(|words| share([words], bits)).product::<f64>() * share(last, bits)
            }
            _ => self.plan.edge.reach.weight(),
        }
    }

    /// At how many places in the block its words may start: any, where each draw is like the first.
    pub(super) fn places(&self) -> usize {
        let rule = &self.op.rule;
        let is_each = rule.collect.as_ref().is_some_and(
            |collect| matches!(collect.count, Count::Each(at) if rule.params[at].pinned.is_none()),
        );
        let is_plain = rule
            .read
            .as_ref()
            .is_some_and(|r| (r.bits, r.start, r.step, r.per_block) == (Some(32), 0, None, None));
        match &self.plan.shape {
            Shape::Reads { before, .. } if is_each && is_plain => 8_usize.saturating_sub(before.len()).max(1),
            _ => 1,
        }
    }

    /// Whether a first block has the planned shape.
    pub(super) fn fits(&self, digest: &Digest) -> bool {
        let rule = &self.op.rule;
        match (&self.plan.shape, &rule.read, rule.word_bits()) {
            (Shape::Reads { before, last, .. }, Some(read), Some(bits)) => (0..self.places()).any(|place| {
                let word = |nth: usize| {
                    digest.word(read.start + (place + nth) * read.step.unwrap_or(bits), bits, read.endian)
                };
                let is_last = |word: u64| {
                    last.get(last.partition_point(|words| *words.end() < word))
                        .is_some_and(|w| w.contains(&word))
                };
                before.iter().enumerate().all(|(nth, words)| words.contains(&word(nth)))
                    && is_last(word(before.len()))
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
