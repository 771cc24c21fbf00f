//! Real seeds for rare edges. Forging does not reach every verifier, and real seeds convince.

mod finds;
mod goal;
pub mod kernel;
mod pass;
pub mod turns;
mod wanted;

use std::sync::Arc;

pub use finds::{Find, Finds, Journal};
pub use goal::Goal;
pub use pass::{Pass, SPACE};
pub use wanted::{Effort, goals};

use crate::edges::DigestTarget;
use crate::faults::Mutant;
use crate::scheme::Op;
use crate::value::Value;
use crate::vector::{Edge, Reach};

/// The built-in table has real seeds down to this share of rounds.
pub const TABLE_REACH: &str = "2^-35.2";

/// For an op that the table does not cover, each run tries this many candidates: where that is fast, and where
/// each takes a whole round.
const QUICK_BUDGETS: [u64; 2] = [1 << 22, 1 << 16];
/// The budget grows by this factor for an edge so common that a pass needs its real seed.
const OVERTIME: u64 = 8;

/// A glance makes this many passes. Each tries so many candidates: on a kernel, on a plain hash, and by playing.
const GLANCE_PASSES: usize = 2;
const GLANCE_BUDGETS: [u64; 3] = [1 << 22, 1 << 19, 1 << 14];

/// For such an op, each run reads this many words in search of rare cells and conditions.
const QUICK_WORDS: usize = 8_000_000;

/// Whether the built-in table has all the real seeds of an op: it is built in, and no input is fixed.
pub fn is_in_table(op: &Op) -> bool {
    op.is_built_in() && op.rule.params.iter().all(|param| param.pinned.is_none())
}

/// The real seeds of an op: those in the table, the user's, and for an op that is not built in,
/// those that a search of a moment finds.
pub fn real_seeds(op: &Op, targets: &[DigestTarget<'_>], finds: &Finds) -> Vec<(Arc<Edge>, Vec<Value>)> {
    let known: Vec<_> = Finds::built_in().of(op).chain(finds.of(op)).collect();
    if is_in_table(op) {
        return known;
    }
    let mut seeds = search(op, None, targets, known);
    turns::search(op, Reach::SERIOUS.weight(), &seeds.clone(), &mut |finds, words| {
        seeds.extend(finds);
        words < QUICK_WORDS
    });
    seeds
}

/// Adds to the real seeds of an op those that a search of a moment finds, under its own hashing or a faulty one.
pub fn search(
    op: &Op,
    rehashed: Option<&Mutant>,
    targets: &[DigestTarget<'_>],
    mut seeds: Vec<(Arc<Edge>, Vec<Value>)>,
) -> Vec<(Arc<Edge>, Vec<Value>)> {
    for mut pass in Pass::group(goals(op, rehashed, targets, &seeds, Effort::QUICK)) {
        let budget = QUICK_BUDGETS[usize::from(!pass.is_fast())];
        let is_serious = |goal: &Goal<'_>| goal.chance * 2.0 >= Reach::SERIOUS.weight();
        while !pass.goals.is_empty()
            && pass.searched < budget * if pass.goals.iter().any(is_serious) { OVERTIME } else { 1 }
        {
            seeds.extend(pass.advance(0).into_iter().map(|(goal, input)| (goal.edge, input)));
            pass.give_up();
        }
    }
    seeds
}

/// The real seeds for some edges that a search of about a second finds, however slow the op's hash is.
pub fn glance(op: &Op, targets: &[DigestTarget<'_>]) -> Vec<Vec<Value>> {
    let mut seeds = Vec::new();
    for mut pass in Pass::group(wanted::edge_goals(op, targets)).into_iter().take(GLANCE_PASSES) {
        let budget = GLANCE_BUDGETS[usize::from(!pass.uses_kernel()) + usize::from(!pass.is_fast())];
        while !pass.goals.is_empty() && pass.searched < budget {
            seeds.extend(pass.advance(0).into_iter().map(|(_, input)| input));
            pass.give_up();
        }
    }
    seeds
}
