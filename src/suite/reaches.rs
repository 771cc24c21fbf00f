//! The reach of each fault of an op. Those of the built-in ops are in a table, which a test proves fresh.

use std::collections::HashMap;
use std::sync::LazyLock;

use rayon::prelude::*;

use super::RarityEstimator;
use crate::faults::{self, Fault};
use crate::mining::is_in_table;
use crate::scheme::Op;
use crate::vector::Reach;

/// For each op, the reach of each of its faults in turn, unless the fault changes no result.
static TABLE: LazyLock<HashMap<&str, Vec<Option<Reach>>>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../data/reaches.json")).expect("the table of reaches is valid")
});

pub fn measure_reaches(op: &Op, faults: &[Fault]) -> Vec<Option<Reach>> {
    let estimator = RarityEstimator::new(op);
    faults.par_iter().map(|fault| estimator.reach(fault)).collect()
}

/// The faults of an op that can change a result, each with its reach.
pub fn reaches(op: &Op) -> Vec<(Fault, Reach)> {
    let faults = faults::of(op);
    let known = TABLE.get(op.name.as_str()).filter(|_| is_in_table(op)).cloned();
    let reaches = known.unwrap_or_else(|| measure_reaches(op, &faults));
    faults.into_iter().zip(reaches).filter_map(|(fault, reach)| Some((fault, reach?))).collect()
}
