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
use crate::vectors::Edge;

/// The built-in table has real seeds down to this share of rounds.
pub const TABLE_REACH: &str = "2^-35.2";

/// For an op that the table does not cover, each run tries this many candidates: with the kernels, and
/// without.
const QUICK_BUDGETS: [u64; 2] = [1 << 22, 1 << 16];

/// Whether the built-in table has all the real seeds of an op: it is built in, and no input is fixed.
pub fn is_in_table(op: &Op) -> bool {
    op.scheme.is_none() && op.rule.params.iter().all(|param| param.pinned.is_none())
}

/// The real seeds of an op: those in the table, the user's, and for an op that is not built in,
/// those that a search of a moment finds.
pub fn real_seeds(op: &Op, plans: &[Plan], finds: &Finds) -> Vec<(Arc<Edge>, Vec<Input>)> {
    let mut seeds: Vec<_> = Finds::built_in().of(op).chain(finds.of(op)).collect();
    if !is_in_table(op) {
        for mut pass in Pass::group(targets(op, plans, &seeds, Effort::QUICK)) {
            let budget = QUICK_BUDGETS[usize::from(!pass.uses_kernel())];
            while pass.searched < budget && !pass.targets.is_empty() && !fairvec_harness::interrupted() {
                seeds.extend(pass.advance(0).into_iter().map(|(target, input)| (target.edge, input)));
                pass.give_up();
            }
        }
    }
    seeds
}
