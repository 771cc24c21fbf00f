//! From wrong answers to causes. A cause is named only if the reference with that fault predicts all of
//! the verifier's answers on the op, the right ones as well as the wrong: a wrong cause is worse than none.

mod findings;
mod fit;
mod shared;
mod suspects;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use suspects::Suspects;

use crate::check::{Tally, Unsteady};
use crate::report::Finding;
use crate::scheme::Library;
use crate::vectors::Vector;
use crate::verifier::Subject;

/// One op of one verifier, after its vectors have been asked.
pub struct Case<'a> {
    /// The op.
    pub subject: &'a Subject,
    /// The verifier's label.
    pub verifier: String,
    /// What came back.
    pub tally: &'a Tally,
    /// Makes all its vectors again.
    pub replay: &'a (dyn Fn() -> Box<dyn Iterator<Item = Vector> + Send + 'a> + Sync),
    /// The ops that it might be following instead.
    pub library: &'a Library,
    /// How its answer to one input changes, if it does.
    pub unsteady: Option<Unsteady>,
    /// Whether its edge vectors were made for this verifier, so that no id finds one again.
    pub is_reaimed: bool,
}

/// The findings of all cases.
pub fn diagnose<'a>(cases: &'a [Case<'a>]) -> Vec<Finding> {
    let failing = cases.par_iter().filter(|case| case.tally.failures.count > 0);
    let mut all: Vec<Suspects> = failing.map(Suspects::of).collect();

    // Where several fit, the one that fits most ops is the likeliest, and then they read as one problem.
    let mut support: HashMap<String, usize> = HashMap::new();
    for Suspects { faults, fits, .. } in &all {
        let names: HashSet<_> = fits.iter().flatten().map(|&at| &faults[at].name).collect();
        names.into_iter().for_each(|name| *support.entry(name.clone()).or_default() += 1);
    }
    for Suspects { faults, fits, .. } in &mut all {
        fits.sort_by_key(|fit| {
            let ops: usize = fit.iter().map(|&at| support[&faults[at].name]).sum();
            (Reverse(ops), fit.iter().any(|&at| faults[at].is_rival()))
        });
    }
    all.par_iter().flat_map_iter(findings::of).collect()
}
