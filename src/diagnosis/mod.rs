//! From wrong answers to causes. A wrong cause is worse than none, so there are only two ways to one.
//!
//! A *fault* is named if the rule with that fault predicts the verifier's answers, and fresh vectors fail to refute
//! it. What no fault predicts is *placed*: the verifier is questioned, and the finding says only what was seen.

mod cells;
mod clue;
mod finding;
mod fit;
mod hashes;
mod inquiry;
mod naming;
mod numbers;
mod pattern;
mod place;
mod profile;
mod reaim;
mod refute;
mod shrink;
mod witness;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

pub use finding::{Cause, Example, Fact, Finding, InUnit, Standing, Style};
pub use hashes::spread;
use inquiry::Inquiry;
pub use place::joined;
pub use profile::Profile;
pub use reaim::Rehashed;
pub use shrink::plainer_inputs;
pub use witness::{Summon, Witness};

use crate::faults::Fault;
use crate::implementation::Subject;
use crate::observation::{Observation, Tally};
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

/// Asks a failure again in new processes, and says how its answer changes, if it does.
pub type Recheck<'a> = Box<dyn Fn(&Observation) -> Option<Unsteady> + Sync + 'a>;

/// One op of one verifier, after its vectors have been asked.
pub struct Case<'a> {
    pub subject: &'a Subject,
    pub profile: &'a Profile<'a>,
    pub tally: &'a Tally,
    pub replay: Replay<'a>,
    pub witness: Witness<'a>,
    pub recheck: Recheck<'a>,
    /// The ids of the only vectors that were asked, if not all were.
    pub only: &'a [String],
    /// Whether the user stopped the run.
    pub is_cut_short: bool,
}

/// The findings of each case.
pub fn diagnose(cases: &[Case<'_>]) -> Vec<Vec<Finding>> {
    let mut all: Vec<_> =
        cases.par_iter().map(|case| (case.tally.failures.count > 0).then(|| Inquiry::of(case))).collect();

    // Where several fit, the one that fits most ops is the likeliest, and then they read as one problem.
    let mut support: HashMap<String, usize> = HashMap::new();
    for Inquiry { faults, fits, .. } in all.iter().flatten() {
        let names: HashSet<_> = fits.iter().flatten().map(|&at| &faults[at].name).collect();
        names.into_iter().for_each(|name| *support.entry(name.clone()).or_default() += 1);
    }
    for Inquiry { faults, fits, .. } in all.iter_mut().flatten() {
        let groups: Vec<usize> = fits.iter().flatten().map(|&at| faults[at].group).collect();
        fits.sort_by_cached_key(|fit| {
            let ops: usize = fit.iter().map(|&at| support[&faults[at].name]).sum();
            let is_any = |test: &dyn Fn(&Fault) -> bool| fit.iter().any(|&at| test(&faults[at]));
            // If many orders of a formula fit, its order is not what is wrong.
            let is_one_of_many =
                |fault: &Fault| groups.iter().filter(|&&group| group == fault.group).count() >= 4;
            let is_other = is_any(&Fault::is_another_rule);
            (
                is_any(&|fault| fault.is_unusual),
                Reverse(ops),
                is_other,
                fit.len() == 1 && is_any(&is_one_of_many),
            )
        });
    }
    all.par_iter().map(|inquiry| inquiry.as_ref().map_or(Vec::new(), naming::findings)).collect()
}
