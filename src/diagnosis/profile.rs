//! What diagnosis needs to know of an op. Each part is slow to make, so it is made once and only if it is needed.

use std::sync::OnceLock;

use crate::edges;
use crate::engine::Trace;
use crate::faults::{self, Fault};
use crate::random::SeededRng;
use crate::scheme::{Library, Op};
use crate::suite::RarityEstimator;
use crate::vector::Vector;

/// The seed of the vectors that no run has asked.
const FRESH_SEED: &str = "fairvec diagnosis";

pub struct Profile<'a> {
    pub op: &'a Op,
    /// The ops that a verifier might be following instead.
    pub library: &'a Library,
    faults: OnceLock<Vec<Fault>>,
    estimator: OnceLock<RarityEstimator>,
    fresh_edges: OnceLock<Vec<Vector>>,
    near_steps: OnceLock<Vec<Vector>>,
}

impl<'a> Profile<'a> {
    pub fn new(op: &'a Op, library: &'a Library) -> Self {
        let (faults, estimator, fresh_edges, near_steps) = Default::default();
        Self { op, library, faults, estimator, fresh_edges, near_steps }
    }

    /// Every fault that needs no measured number.
    pub(super) fn faults(&self) -> &[Fault] {
        // Making these uses no other thread, which could take up a task that waits for them.
        self.faults.get_or_init(|| faults::suspects(self.op, self.library, &[]))
    }

    pub(super) fn estimator(&self) -> &RarityEstimator {
        made(&self.estimator, || RarityEstimator::new(self.op))
    }

    /// The edge vectors under another seed.
    pub(super) fn fresh_edges(&self) -> &[Vector] {
        made::<Vec<_>>(&self.fresh_edges, || {
            edges::unmined(self.op, FRESH_SEED, &edges::targets(self.op)).vectors
        })
    }

    /// Forged words at each distance from the steps of a formula.
    pub(super) fn near_steps(&self) -> &[Vector] {
        made::<Vec<_>>(&self.near_steps, || {
            let mut rng = self.rng("near steps");
            let targets = edges::near_steps(&self.op.rule);
            targets.iter().flat_map(|target| target.forge(&self.op.rule, &mut rng)).collect()
        })
    }

    pub(super) fn rng(&self, purpose: &str) -> SeededRng {
        SeededRng::new(&[FRESH_SEED, &self.op.name, purpose])
    }

    /// So many rounds, or fewer where each is as much work as many plain ones.
    pub(super) fn affordable(&self, rounds: usize) -> usize {
        let rule = &self.op.rule;
        let events = Trace::of(rule, &rule.ordinary_inputs(&mut self.rng("cost")), &[]).events.len();
        rounds.div_ceil(events.div_ceil(40).clamp(1, 16))
    }
}

/// The value of a cell. It is made outside the cell's lock, as a scan shares its work with other threads.
fn made<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}
