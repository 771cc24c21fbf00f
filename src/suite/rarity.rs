//! How often a fault changes an honest round.
#![expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::{DEFAULT_SEED, Recipe};
use crate::edges::{self, DigestTarget};
use crate::engine::{Rank, Trace};
use crate::faults::{Fault, Scope};
use crate::scheme::Op;
use crate::vector::{Reach, Vector};

/// The random rounds that are tried, in parts, until a fault has shown [`ENOUGH`] times.
const PARTS: usize = 8;
const ENOUGH: usize = 200;
/// A fault that has not shown in this many is left to the edges. One of the inputs gets an eighth of them.
const PATIENCE: usize = 1024;
/// Where a round has more events than this, there are as many times fewer rounds.
const USUAL_EVENTS: usize = 100;

/// Measures the faults of one op, on the default vectors whatever the run's.
pub struct RarityEstimator {
    op: Op,
    edges: Vec<Vector>,
    /// The share of words that the scan of its curve gives each fault.
    scanned: BTreeMap<String, f64>,
    ordinary: [OnceLock<Vec<Vector>>; PARTS],
    /// By how many times the numbers of rounds are cut.
    thinning: usize,
}

/// Some vectors of one edge.
struct Samples {
    reach: Reach,
    failed: f64,
    all: f64,
}

/// The reach of whatever fails some of these vectors, each given with whether it fails.
///
/// The edges of a family hardly overlap, so their shares add up; families do overlap, so the widest counts.
/// What a player can type counts only if `typed`, or if nothing else fails.
pub fn reach_of<'a>(vectors: impl IntoIterator<Item = (&'a Vector, bool)>, typed: bool) -> Option<Reach> {
    let mut edges = BTreeMap::new();
    for (vector, fails) in vectors {
        let samples = edges.entry(vector.edge_key()).or_insert(Samples {
            reach: vector.reach(),
            failed: 0.0,
            all: 0.0,
        });
        samples.failed += f64::from(u8::from(fails));
        samples.all += 1.0;
    }
    let random = edges.remove(&None).unwrap_or(Samples { reach: Reach::Share(1.0), failed: 0.0, all: 0.0 });
    // The shares that the random rounds bear out, at three standard deviations.
    let margin = 3.0 * random.failed.sqrt();
    let likely = (random.failed - margin) / random.all..=(random.failed + margin + 3.0) / random.all;

    let (mut families, mut by_typing) = (BTreeMap::new(), false);
    for (key, samples) in edges.iter().filter(|(_, samples)| samples.failed > 0.0) {
        match samples.reach {
            Reach::Typed => by_typing = true,
            // One failure among the few samples of a wide edge is luck, if the random rounds say so.
            Reach::Share(share) if share * samples.failed / samples.all > *likely.end() => {}
            Reach::Share(share) => {
                *families.entry(key.map(|(family, _)| family)).or_insert(0.0) +=
                    share * samples.failed / samples.all;
            }
        }
    }
    let aimed = families.into_values().reduce(f64::max);
    let sampled = (random.failed > 0.0).then(|| random.failed / random.all);
    // A few random failures are a rough measure, so the edges' figure stands where it is near.
    let slack = if random.failed < 3.0 { 30.0 / random.failed.powi(2) } else { 3.0 };
    let is_near =
        |aimed: &f64| likely.contains(aimed) && sampled.is_some_and(|sampled| aimed * slack > sampled);
    let share = aimed.filter(|aimed| is_near(aimed) && random.failed < ENOUGH as f64).or(sampled).or(aimed);
    match share.map(Reach::share) {
        Some(share) if typed && by_typing => Some(Reach::Typed.wider(share)),
        share => share.or(by_typing.then_some(Reach::Typed)),
    }
}

impl RarityEstimator {
    /// An estimator for the faults of an op.
    pub fn new(op: &Op) -> Self {
        // Mined seeds were chosen for showing one fault, so they would overstate any other that they show.
        // The alternatives of one target may differ vastly in width, so each is weighed by itself.
        let targets: Vec<_> = edges::targets(op).iter().flat_map(DigestTarget::split).collect();
        let (edges, mut scanned) = (edges::unmined(op, DEFAULT_SEED, &targets).vectors, BTreeMap::new());
        for (site, scan) in edges::scans(op).into_iter().filter(|(site, _)| site.rank != Rank::Unusual) {
            for trap in scan.iter().flat_map(|scan| &scan.traps) {
                let share = scanned.entry(trap.fault.clone()).or_insert(0.0);
                *share = (trap.count / edges::count([&(0..=site.top())])).max(*share);
            }
        }
        let events = edges.first().map_or(0, |it| Trace::of(&op.rule, &it.input, &it.forged).events.len());
        Self {
            op: op.clone(),
            edges,
            scanned,
            ordinary: Default::default(),
            thinning: events.div_ceil(USUAL_EVENTS).clamp(1, 8),
        }
    }

    /// The reach of a fault, or `None` if nothing shows that it can change a result.
    pub fn reach(&self, fault: &Fault) -> Option<Reach> {
        let (faulty, recipe) = (fault.apply(&self.op.rule), Recipe { random: u64::MAX, ..Recipe::default() });
        let (len, enough) = (PATIENCE / self.thinning, ENOUGH / self.thinning);
        let parts = (0..).zip(&self.ordinary);
        let rounds = parts.flat_map(|(number, part)| {
            part.get_or_init(|| recipe.part(&self.op, number).take(len).collect())
        });
        let patience = if fault.scope == Scope::Inputs { len / 8 } else { len };
        let (mut tried, mut shown) = (Vec::new(), 0);
        for vector in rounds {
            let fails = vector.catches(&faulty);
            tried.push((vector, fails));
            shown += usize::from(fails);
            // More rounds say nothing new of a fault that is common, or so rare that the edges tell more.
            if shown >= enough || shown == 0 && tried.len() >= patience {
                break;
            }
        }
        if shown >= enough {
            return reach_of(tried, false);
        }
        let scanned = self.scanned.get(&fault.name).filter(|_| fault.scope == Scope::Curve);
        scanned.copied().map(Reach::share).or_else(|| {
            let rarer_than_tried = Reach::share(1.0 / tried.len() as f64);
            tried.extend(self.edges.iter().map(|vector| (vector, vector.catches(&faulty))));
            let fails_at_all = tried.iter().any(|(_, fails)| *fails);
            let typed = fault.scope == Scope::Inputs || self.op.rule.streams.is_empty();
            reach_of(tried, typed).or(fails_at_all.then_some(rarer_than_tried))
        })
    }
}
