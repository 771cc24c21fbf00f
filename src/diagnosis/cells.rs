//! Reads wrong cells of a table off the wrong answers.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ptr;

use indexmap::IndexSet;

use super::clue::Clue;
use crate::faults::{Fault, Mutant, wrong_cells};
use crate::observation::Got;
use crate::rule::expr::{Entry, Note};
use crate::value::Value;

/// After this many failures that no cell explains, the table is taken not to be at fault.
const MAX_UNEXPLAINED: usize = 12;
const MAX_CELLS: usize = 400;
/// How many cells are tried for one failure.
const MAX_TRIED: usize = 8;

/// The fault whose cells explain the failures, as far as single cells do. Whether it fits is still to be seen.
pub(super) fn inferred(right: &Mutant, clues: &[Clue]) -> Option<Fault> {
    let (rule, predicts) = (&right.rule, |rule: &Mutant, clue: &Clue| !clue.compare(rule).contradicts());
    let tables = Some(rule.tables()).filter(|tables| !tables.is_empty())?;
    let cells: HashMap<*const Entry, &Entry> =
        tables.iter().flat_map(|table| table.cells()).map(|cell| (ptr::from_ref(cell), cell)).collect();
    let used_by = |Clue { seen, .. }: &Clue| {
        let used = RefCell::new(IndexSet::new());
        let watcher = |note: Note<'_>| {
            if let Note::Cell(entry) = note {
                used.borrow_mut().extend(entry.cells().into_iter().take(8).map(ptr::from_ref))
            }
        };
        drop(rule.run_noted(&seen.vector.input, &seen.vector.forged, &mut [], Some(&watcher)));
        used.into_inner()
    };
    let rounds: Vec<_> = clues.iter().map(|clue| (clue, used_by(clue))).collect();
    let (mut edits, mut faulty, mut unexplained) = (Vec::<(&Entry, Value)>::new(), right.clone(), Vec::new());
    for (clue, used) in &rounds {
        let seen = &clue.seen;
        let (Some(Got::Answer(got)), Some(expected)) = (&seen.wrong, &seen.vector.expected) else { continue };
        if predicts(&faulty, clue) {
            continue;
        }
        let differing: Vec<_> =
            expected.leaves().into_iter().zip(got.leaves()).filter(|(right, got)| right != got).collect();
        // A cell that is itself the wrong part of the answer is the likeliest.
        let mut candidates: Vec<_> = used
            .iter()
            .filter_map(|cell| cells.get(cell))
            .flat_map(|&cell| differing.iter().map(move |&(right, got)| (cell, right, got)))
            .collect();
        candidates.sort_by_key(|(cell, right, _)| cell.value != **right);
        let explaining = candidates.into_iter().take(MAX_TRIED).find_map(|(cell, _, got)| {
            let edited = wrong_cells(rule, &[(cell, got.clone())])?.add_to(faulty.clone());
            let mut passing = rounds
                .iter()
                .filter(|(other, used)| !other.is_failure() && used.contains(&ptr::from_ref(cell)));
            let is_new = edits.iter().all(|(other, _)| !ptr::eq(*other, cell));
            (is_new && predicts(&edited, clue) && passing.all(|(other, _)| predicts(&edited, other)))
                .then(|| ((cell, got.clone()), edited))
        });
        match explaining {
            Some((edit, edited)) if edits.len() < MAX_CELLS => (_, faulty) = (edits.push(edit), edited),
            _ if unexplained.len() < MAX_UNEXPLAINED => unexplained.push(differing),
            _ => break,
        }
    }
    // A border that has moved gives one prize over whole bands and a part of another. No cell is wrong then.
    edits.retain(|(_, value)| !unexplained.iter().flatten().any(|(_, got)| *got == value));
    let order: HashMap<_, _> =
        tables.iter().flat_map(|table| table.cells()).map(ptr::from_ref).zip(0..).collect();
    edits.sort_by_key(|(cell, _)| order.get(&ptr::from_ref(*cell)).copied());
    wrong_cells(rule, &edits)
}
