//! How often a fault changes an honest round.
#![expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::{Fault, Scope};
use crate::edges;
use crate::reference::top_word;
use crate::scheme::Op;
use crate::vectors::{DEFAULT_SEED, Reach, Recipe, Vector};

/// The random rounds that are tried, in parts, until a fault has shown [`ENOUGH`] times.
const PARTS: usize = 8;
const ENOUGH: usize = 200;

/// Measures the faults of one op, on the default vectors whatever the run's.
pub struct Gauge<'a> {
    op: &'a Op,
    edges: Vec<Vector>,
    /// The share of words that the survey of its curve gives each fault.
    surveyed: BTreeMap<String, f64>,
    ordinary: [OnceLock<Vec<Vector>>; PARTS],
}

/// The reach of whatever fails some of these vectors, each given with whether it fails.
///
/// The edges of a family hardly overlap, so their shares add up; families do overlap, so the widest counts.
/// What a player can type counts only if `typed`, or if nothing else fails.
pub fn reach_of<'a>(vectors: impl IntoIterator<Item = (&'a Vector, bool)>, typed: bool) -> Option<Reach> {
    let mut edges: BTreeMap<_, (Reach, f64, f64)> = BTreeMap::new();
    for (vector, fails) in vectors {
        let key = (vector.family().name, vector.edge.as_ref().map(|edge| &edge.note));
        let (_, failed, all) = edges.entry(key).or_insert((vector.reach(), 0.0, 0.0));
        (*failed, *all) = (*failed + f64::from(u8::from(fails)), *all + 1.0);
    }
    let (mut families, mut by_typing, mut by_chance) = (BTreeMap::new(), false, 0.0);
    for ((family, note), (reach, failed, all)) in
        edges.into_iter().filter(|(_, (_, failed, _))| *failed > 0.0)
    {
        match (reach, note) {
            (Reach::Typed, _) => by_typing = true,
            (Reach::Share(_), None) => by_chance = failed,
            (Reach::Share(_), Some(_)) => {}
        }
        if let Reach::Share(share) = reach {
            *families.entry(family).or_insert(0.0) += share * failed / all;
        }
    }
    let sampled = families.remove(crate::vectors::family::ORDINARY.name);
    let aimed = families.into_values().reduce(f64::max);
    // A few random failures are a rough measure, so the edges' figure stands where they bear it out.
    let share = match (sampled, aimed) {
        (Some(sampled), Some(aimed))
            if by_chance < ENOUGH as f64 && (aimed / sampled - 1.0).abs() < 3.0 / by_chance.sqrt() =>
        {
            Some(aimed)
        }
        _ => sampled.or(aimed),
    };
    match share.map(Reach::share) {
        Some(share) if typed && by_typing => Some(Reach::Typed.wider(share)),
        share => share.or(by_typing.then_some(Reach::Typed)),
    }
}

impl<'a> Gauge<'a> {
    /// A gauge for the faults of an op.
    pub fn new(op: &'a Op) -> Self {
        // Mined seeds were chosen for showing one fault, so they would overstate any other that they show.
        let edges = edges::unmined(op, DEFAULT_SEED, &edges::plans(op));
        let (words, mut surveyed) =
            (top_word(op.rule.word_bits().unwrap_or(1)) as f64 + 1.0, BTreeMap::new());
        for (_, survey) in
            edges::surveys(op).into_iter().filter(|(site, _)| site.rank != edges::Rank::Unusual)
        {
            for trap in survey.iter().flat_map(|survey| &survey.traps) {
                let share = surveyed.entry(trap.fault.clone()).or_insert(0.0);
                *share = (trap.count / words).max(*share);
            }
        }
        Self { op, edges, surveyed, ordinary: Default::default() }
    }

    /// The reach of a fault, or `None` if nothing shows that it can change a result.
    pub fn reach(&self, fault: &Fault) -> Option<Reach> {
        let (faulty, recipe) = (fault.apply(&self.op.rule), Recipe { random: u64::MAX, ..Recipe::default() });
        let mut tried: Vec<(&Vector, bool)> =
            self.edges.iter().map(|vector| (vector, vector.catches(&faulty))).collect();
        let mut shown = 0;
        for (number, part) in (0..).zip(&self.ordinary) {
            for vector in part.get_or_init(|| recipe.part(self.op, number).collect()) {
                let fails = vector.catches(&faulty);
                tried.push((vector, fails));
                shown += usize::from(fails);
            }
            // More rounds say nothing new of a fault that is common, or so rare that the edges tell more.
            if shown >= ENOUGH || shown == 0 {
                break;
            }
        }
        let measured = reach_of(tried, fault.scope == Scope::Inputs || self.op.rule.source.is_none());
        // A survey counts the words beside the steps, where a few random rounds can only guess.
        match (self.surveyed.get(&fault.name).copied().map(Reach::share), measured) {
            (Some(surveyed), Some(measured)) if shown == 0 || shown >= 10 => Some(surveyed.wider(measured)),
            (surveyed, measured) => surveyed.or(measured),
        }
    }
}
