//! Real seeds for rare edges. Forging does not reach every verifier, and real seeds convince.

mod finds;
pub mod kernel;
mod pass;
mod target;
mod wanted;

use std::sync::Arc;

pub use finds::{Find, Finds, Journal};
pub use pass::{Pass, SPACE};
pub use target::Target;
pub use wanted::{Effort, targets};

use crate::edges::Plan;
use crate::reference::Input;
use crate::scheme::Op;
use crate::vectors::{Edge, Reach};

/// The built-in table has real seeds down to this share of rounds.
pub const TABLE_REACH: &str = "2^-35.2";

/// For an op that the table does not cover, each run tries this many candidates: where that is fast, and where
/// each takes a whole round.
const QUICK_BUDGETS: [u64; 2] = [1 << 22, 1 << 16];
/// It tries up to this many times more for an edge that may not go unasked.
const OVERTIME: u64 = 8;

/// Whether the built-in table has all the real seeds of an op: it is built in, and no input is fixed.
pub fn is_in_table(op: &Op) -> bool {
    op.scheme.is_none() && op.rule.params.iter().all(|param| param.pinned.is_none())
}

/// The real seeds of an op: those in the table, the user's, and for an op that is not built in,
/// those that a search of a moment finds.
pub fn real_seeds(op: &Op, plans: &[Plan], finds: &Finds) -> Vec<(Arc<Edge>, Vec<Input>)> {
    let known = Finds::built_in().of(op).chain(finds.of(op)).collect();
    if is_in_table(op) { known } else { search(op, plans, known) }
}

/// Adds to the real seeds of an op those that a search of a moment finds.
pub fn search(
    op: &Op,
    plans: &[Plan],
    mut seeds: Vec<(Arc<Edge>, Vec<Input>)>,
) -> Vec<(Arc<Edge>, Vec<Input>)> {
    for mut pass in Pass::group(targets(op, plans, &seeds, Effort::QUICK)) {
        let budget = QUICK_BUDGETS[usize::from(!pass.is_fast())];
        let is_serious = |target: &Target<'_>| target.chance * 2.0 >= Reach::SERIOUS.weight();
        while !pass.targets.is_empty()
            && pass.searched < budget * if pass.targets.iter().any(is_serious) { OVERTIME } else { 1 }
            && !fairvec_harness::interrupted()
        {
            seeds.extend(pass.advance(0).into_iter().map(|(target, input)| (target.edge, input)));
            pass.give_up();
        }
    }
    seeds
}
