//! Which real seeds an op still lacks: one for each edge, and one for each fault that those do not show.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::goal::{Goal, is_in_sight, ratio};
use crate::edges::{self, BoundaryScan, DigestPattern, DigestTarget, Thoroughness, Words, count};
use crate::engine::{DrawSite, Rank, Trace};
use crate::faults::{self, Fault, Mutant, Scope};
use crate::random::SeededRng;
use crate::rule::Rule;
use crate::scheme::Op;
use crate::value::Value;
use crate::vector::family::ARITHMETIC_TRAPS;
use crate::vector::{Edge, Reach, Vector};

/// A fault that this many of [`TRIALS`] random rounds show needs no seeds of its own.
const COMMON: usize = 12;
const TRIALS: usize = 128;
/// Words that the sieve cannot see are searched for by playing whole rounds, down to this share of them.
const BY_PLAYING: f64 = 1e-5;
/// The sieve stays selective if a target fills no more of its buckets than this.
const MAX_BUCKETS: usize = 16_384;

/// How hard to look.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The smallest share of rounds that is searched for.
    least: f64,
    /// A fault that shows on this share of rounds is looked for by simply trying rounds.
    by_trying: f64,
    /// Whether to walk all of a curve again for the words of each fault, which takes seconds.
    walks_curves: bool,
}

impl Effort {
    /// What each run spends on an op that the table does not cover.
    pub(super) const QUICK: Self = Self { least: 5e-7, by_trying: 2e-3, walks_curves: false };

    /// All that it takes, down to a share of rounds.
    pub fn down_to(least: f64) -> Self {
        Self { least, by_trying: 1e-4, walks_curves: true }
    }
}

/// A way to show a fault: a target, and the share of the rounds that meet it which do.
type Way<'a> = (DigestTarget<'a>, f64);

/// The goals of an op that `found` does not yet cover, under its own hashing or a faulty one.
pub fn goals<'a>(
    op: &'a Op,
    rehashed: Option<&'a Mutant>,
    targets: &[DigestTarget<'a>],
    found: &[(Arc<Edge>, Vec<Value>)],
    effort: Effort,
) -> Vec<Goal<'a>> {
    if !op.rule.hashes() {
        return Vec::new();
    }
    let targets: Vec<_> = targets.iter().filter(|target| is_searchable(&op.rule, target, effort)).collect();
    let goals =
        for_edges(op, &targets, found).into_iter().chain(for_faults(op, rehashed, &targets, found, effort));
    goals.map(|goal| Goal { rehashed, ..goal }).collect()
}

/// The goals of just some edges, with none for the faults.
pub(super) fn edge_goals<'a>(op: &'a Op, targets: &[DigestTarget<'a>]) -> Vec<Goal<'a>> {
    let is_wanted =
        |target: &&DigestTarget<'_>| op.rule.hashes() && is_searchable(&op.rule, target, Effort::QUICK);
    for_edges(op, &Vec::from_iter(targets.iter().filter(is_wanted)), &[])
}

fn for_edges<'a>(
    op: &'a Op,
    targets: &[&DigestTarget<'a>],
    found: &[(Arc<Edge>, Vec<Value>)],
) -> Vec<Goal<'a>> {
    // A verifier that cannot be forged passes only if no edge as common as this goes unasked.
    let is_wanted = |target: &DigestTarget<'_>| target.mined || !target.edge.reach.is_below(Reach::SERIOUS);
    let firsts: IndexMap<_, _> =
        found.iter().rev().map(|(edge, input)| ((edge.family, input), edge)).collect();
    let unfound =
        targets.iter().filter(|it| is_wanted(it) && firsts.values().all(|edge| edge.name != it.edge.name));
    let goal = |&target: &&DigestTarget<'a>| {
        let taken = firsts.keys().filter(|(family, _)| *family == target.edge.family);
        Goal {
            taken: taken.map(|(_, input)| (*input).clone()).collect(),
            ..Goal::new(op, target.clone(), 1.0)
        }
    };
    unfound.map(goal).collect()
}

/// For each fault that ordinary rounds and the finds so far do not show, the likeliest way to show it.
fn for_faults<'a>(
    op: &'a Op,
    rehashed: Option<&Mutant>,
    targets: &[&DigestTarget<'a>],
    found: &[(Arc<Edge>, Vec<Value>)],
    effort: Effort,
) -> Vec<Goal<'a>> {
    let (rule, mut rng, anything) =
        (&op.rule, SeededRng::new(&["targets"]), DigestTarget::anything(&op.rule));
    // Each fault is tried on many rounds, which takes more than a moment where a round has hundreds of draws.
    if !effort.walks_curves && Trace::of(rule, &anything.inputs(rule, &mut rng), &[]).events.len() > 500 {
        return Vec::new();
    }
    let round = |input: Vec<Value>| Vector::new(rule, input, Vec::new(), None);
    let mut random = |count| -> Vec<Vector> {
        (0..count).filter_map(|_| round(anything.inputs(rule, &mut rng))).collect()
    };
    let (random, more) = (random(TRIALS), random(if effort.walks_curves { 32 * TRIALS } else { 0 }));
    let found: Vec<Vector> = found.iter().filter_map(|(_, input)| round(input.clone())).collect();
    let aimed = targets.iter().filter(|it| {
        matches!(it.pattern, DigestPattern::Reads { .. }) && it.edge.family != &ARITHMETIC_TRAPS
    });
    let forged: Vec<_> = aimed.map(|&target| (target, target.forge(rule, &mut rng))).collect();
    let scans = edges::scans(op);

    let goal = |fault: &Fault| {
        let faulty = fault.apply(rule);
        let shown =
            |vectors: &[Vector], enough| vectors.iter().filter(|it| it.catches(&faulty)).take(enough).count();
        let by_chance = shown(&random, COMMON);
        if by_chance == COMMON || shown(&found, 1) > 0 {
            return None;
        }
        let mut ways = scanned_ways(op, &scans, fault, effort);
        // A target whose few samples happen to show a fault promises too much, so a scan has the last word.
        if fault.scope != Scope::Curve || scans.iter().all(|(_, scan)| scan.is_none()) {
            let showing = forged
                .iter()
                .map(|(target, vectors)| (target, ratio(shown(vectors, usize::MAX), vectors.len())));
            ways.extend(
                showing.filter(|(_, shows)| *shows > 0.0).map(|(&target, shows)| (target.clone(), shows)),
            );
        }
        let (hits, tried) = if by_chance == 0 && ways.is_empty() {
            (shown(&more, COMMON), more.len())
        } else {
            (by_chance, TRIALS)
        };
        ways.extend((hits > 0).then(|| (anything.clone(), ratio(hits, tried))));
        let faulty = rehashed.map_or_else(|| faulty.clone(), |mutant| fault.add_to(mutant.clone()));
        let goals = ways.into_iter().map(|way| Goal::for_fault(op, fault, faulty.clone(), way));
        goals.max_by(|a, b| a.chance.total_cmp(&b.chance))
    };
    faults::of(op).iter().filter(|fault| fault.scope != Scope::Inputs).filter_map(goal).collect()
}

fn is_searchable(rule: &Rule, target: &DigestTarget<'_>, effort: Effort) -> bool {
    // A digest on which the rule is undefined makes no vector, however often it is found.
    let is_defined =
        || target.bits().is_none() || !target.forge(rule, &mut SeededRng::new(&["defined"])).is_empty();
    let is_common = matches!(target.edge.reach, Reach::Share(share) if share >= effort.least);
    is_common && (is_in_sight(target) || target.edge.reach.weight() >= BY_PLAYING) && is_defined()
}

/// The ways to show a fault on the words that the scans of an op's curves found for it.
fn scanned_ways<'a>(
    op: &'a Op,
    scans: &[(DrawSite<'a>, Option<Arc<BoundaryScan>>)],
    fault: &Fault,
    effort: Effort,
) -> Vec<Way<'a>> {
    let way = |(site, scan): &(DrawSite<'a>, Option<Arc<BoundaryScan>>)| {
        let trap = scan.as_ref()?.traps.iter().find(|trap| trap.fault == fault.name)?;
        match trap.count / count([&(0..=site.top())]) {
            share if share >= effort.by_trying => Some((
                DigestTarget { params: Some(site.inputs.clone()), ..DigestTarget::anything(&op.rule) },
                share,
            )),
            share if share >= effort.least => {
                let walked =
                    if effort.walks_curves { Thoroughness::Everything } else { Thoroughness::LowestSteps };
                let words = densest(
                    BoundaryScan::all_witnesses(&op.rule, site, &[fault], walked).concat(),
                    site.bits,
                );
                let target = DigestTarget::reads(site, &ARITHMETIC_TRAPS, "", Vec::new(), words).modulo(site);
                // Past the walk the scan only estimates, so the words that are known may be far fewer.
                (target.share() * 2.0 >= effort.least && is_in_sight(&target)).then_some((target, 1.0))
            }
            _ => None,
        }
    };
    // A later draw is another curve only where its range differs.
    let distinct = scans
        .iter()
        .filter(|(site, _)| site.rank == Rank::Main || site.rank == Rank::Later && site.range > 0);
    distinct.filter_map(way).collect()
}

/// The words that lie in the sieve's fullest buckets.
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
