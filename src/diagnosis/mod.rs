//! From wrong answers to causes. A cause is named only if the reference with that fault predicts all of
//! the verifier's answers on the op, the right ones as well as the wrong: a wrong cause is worse than none.

mod cells;
mod finding;
mod fit;
mod naming;
mod shared;
mod suspects;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

pub use finding::{Cause, Example, Fact, Finding, Standing, Style};
use suspects::Suspects;

use crate::implementation::Subject;
use crate::observation::Tally;
use crate::scheme::Library;
use crate::vector::Vector;

/// How a verifier's answer to one input can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsteady {
    /// A new process always gives one answer, and a used one another.
    DependsOnEarlierCalls,
    /// Even new processes disagree.
    Varies,
}

/// Makes all the vectors of a case again, and shows each to a visitor.
pub type Replay<'a> = Box<dyn Fn(&mut dyn FnMut(Vector)) + Sync + 'a>;

/// One op of one verifier, after its vectors have been asked.
pub struct Case<'a> {
    pub subject: &'a Subject,
    pub tally: &'a Tally,
    pub replay: Replay<'a>,
    /// The ops that the verifier might be following instead.
    pub library: &'a Library,
    pub unsteady: Option<Unsteady>,
    /// Whether the edge vectors were made for this verifier, so that no id finds one again.
    pub is_reaimed: bool,
    /// Whether the user stopped the run.
    pub is_cut_short: bool,
}

/// The findings of each case.
pub fn diagnose(cases: &[Case<'_>]) -> Vec<Vec<Finding>> {
    let mut all: Vec<_> =
        cases.par_iter().map(|case| (case.tally.failures.count > 0).then(|| Suspects::of(case))).collect();

    // Where several fit, the one that fits most ops is the likeliest, and then they read as one problem.
    let mut support: HashMap<String, usize> = HashMap::new();
    for Suspects { faults, fits, .. } in all.iter().flatten() {
        let names: HashSet<_> = fits.iter().flatten().map(|&at| &faults[at].name).collect();
        names.into_iter().for_each(|name| *support.entry(name.clone()).or_default() += 1);
    }
    for Suspects { faults, fits, .. } in all.iter_mut().flatten() {
        fits.sort_by_key(|fit| {
            let ops: usize = fit.iter().map(|&at| support[&faults[at].name]).sum();
            (Reverse(ops), fit.iter().any(|&at| faults[at].is_another_rule()))
        });
    }
    all.par_iter().map(|suspects| suspects.as_ref().map_or(Vec::new(), naming::findings)).collect()
}
