//! Which real seeds an op still lacks: one for each edge, and one for each fault that those do not show.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::target::{Target, is_in_sight, ratio};
use crate::edges::{self, Plan, Rank, Shape, Site, Survey, Thoroughness, Words, share};
use crate::explain::Trace;
use crate::faults::{self, Fault, Scope};
use crate::random::Dice;
use crate::reference::{Input, Rule};
use crate::scheme::Op;
use crate::vectors::family::ARITHMETIC_TRAPS;
use crate::vectors::{Edge, Reach, Vector};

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

/// A way to show a fault: a plan, and the share of its rounds that do.
type Way = (Plan, f64);

/// The targets of an op that `found` does not yet cover.
pub fn targets<'a>(
    op: &'a Op,
    plans: &[Plan],
    found: &[(Arc<Edge>, Vec<Input>)],
    effort: Effort,
) -> Vec<Target<'a>> {
    let rule = &op.rule;
    if rule.derive().is_none() {
        return Vec::new();
    }
    let plans: Vec<&Plan> = plans.iter().filter(|plan| is_searchable(rule, plan, effort)).collect();
    // A verifier that cannot be forged passes only if no edge as common as this goes unasked.
    let is_wanted = |plan: &Plan| plan.mined || !plan.edge.reach.is_below(Reach::SERIOUS);
    let firsts: IndexMap<_, _> =
        found.iter().rev().map(|(edge, input)| ((edge.family, input), edge)).collect();
    let unfound =
        plans.iter().filter(|plan| is_wanted(plan) && firsts.values().all(|it| it.note != plan.edge.note));
    let for_edge = |&plan: &&Plan| {
        let taken = firsts.keys().filter(|(family, _)| *family == plan.edge.family);
        Target {
            taken: taken.map(|(_, input)| (*input).clone()).collect(),
            ..Target::for_edge(op, plan.clone())
        }
    };
    let mut targets: Vec<Target> = unfound.map(for_edge).collect();

    let (mut dice, anything) = (Dice::new(&["targets"]), Plan::anything(rule));
    // Each fault is tried on many rounds, which takes more than a moment where a round has hundreds of draws.
    if !effort.walks_curves && Trace::of(rule, &anything.inputs(rule, &mut dice), &[]).steps.len() > 500 {
        return targets;
    }
    let round = |input: Vec<Input>| Vector::new(rule, input, Vec::new(), None);
    let mut random = |count| -> Vec<Vector> {
        (0..count).filter_map(|_| round(anything.inputs(rule, &mut dice))).collect()
    };
    let (random, more) = (random(TRIALS), random(if effort.walks_curves { 32 * TRIALS } else { 0 }));
    let found: Vec<Vector> = found.iter().filter_map(|(_, input)| round(input.clone())).collect();
    let aimed = plans
        .iter()
        .filter(|plan| matches!(plan.shape, Shape::Reads { .. }) && plan.edge.family != &ARITHMETIC_TRAPS);
    let forged: Vec<(&Plan, Vec<Vector>)> = aimed.map(|&plan| (plan, plan.forge(rule, &mut dice))).collect();
    let surveys = edges::surveys(op);

    for fault in faults::of(op).iter().filter(|fault| fault.scope != Scope::Inputs) {
        let faulty = fault.apply(rule);
        let shown =
            |vectors: &[Vector], enough| vectors.iter().filter(|v| v.catches(&faulty)).take(enough).count();
        let by_chance = shown(&random, COMMON);
        if by_chance == COMMON || shown(&found, 1) > 0 {
            continue;
        }
        let mut ways: Vec<Way> = surveyed_ways(op, &surveys, fault, effort);
        // A plan whose few samples happen to show a fault promises too much, so a survey has the last word.
        if !fault.lies_beside_steps() || surveys.iter().all(|(_, survey)| survey.is_none()) {
            let showing =
                forged.iter().map(|(plan, vectors)| (plan, ratio(shown(vectors, usize::MAX), vectors.len())));
            ways.extend(
                showing.filter(|(_, shows)| *shows > 0.0).map(|(&plan, shows)| (plan.clone(), shows)),
            );
        }
        let (hits, tried) = if by_chance == 0 && ways.is_empty() {
            (shown(&more, COMMON), more.len())
        } else {
            (by_chance, TRIALS)
        };
        ways.extend((hits > 0).then(|| (anything.clone(), ratio(hits, tried))));
        let ways = ways.into_iter().map(|(plan, shows)| Target::for_fault(op, fault, plan, shows));
        targets.extend(ways.max_by(|a, b| a.chance.total_cmp(&b.chance)));
    }
    targets
}

fn is_searchable(rule: &Rule, plan: &Plan, effort: Effort) -> bool {
    // A digest on which the rule is undefined makes no vector, however often it is found.
    let is_defined =
        || rule.word_bits().is_none() || !plan.forge(rule, &mut Dice::new(&["defined"])).is_empty();
    let is_common = matches!(plan.edge.reach, Reach::Share(share) if share >= effort.least);
    is_common && (is_in_sight(rule, plan) || plan.edge.reach.weight() >= BY_PLAYING) && is_defined()
}

fn surveyed_ways(
    op: &Op,
    surveys: &[(Site, Option<Arc<Survey>>)],
    fault: &Fault,
    effort: Effort,
) -> Vec<Way> {
    let bits = op.rule.word_bits().unwrap_or(1);
    let way = |(site, survey): &(Site, Option<Arc<Survey>>)| {
        let trap = survey.as_ref()?.traps.iter().find(|trap| trap.fault == fault.name)?;
        let plan = Plan { params: Some(site.inputs.clone()), ..Plan::anything(&op.rule) };
        match trap.count * share([&(0..=0)], bits) {
            share if share >= effort.by_trying => Some((plan, share)),
            share if share >= effort.least => {
                let walked =
                    if effort.walks_curves { Thoroughness::Everything } else { Thoroughness::LowestSteps };
                let last = densest(Survey::every_trap(op, site, fault, walked), bits);
                let shape = Shape::Reads { draw: site.draw, before: Vec::new(), last };
                let plan = Plan { shape, period: edges::period(&op.rule, site), ..plan };
                // Past the walk the survey only estimates, so the words that are known may be far fewer.
                let is_worthwhile = plan.share(bits) * 2.0 >= effort.least;
                (is_worthwhile && is_in_sight(&op.rule, &plan)).then_some((plan, 1.0))
            }
            _ => None,
        }
    };
    // A later draw is another curve only where its range differs.
    surveys
        .iter()
        .filter(|(site, _)| site.rank == Rank::Main || site.rank == Rank::Later && site.range > 0)
        .filter_map(way)
        .collect()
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
