//! Any two faults that can coexist act together.

use std::collections::BTreeSet;

use super::op;
use crate::faults::{self, Fault, Mutant};
use crate::scheme::{Library, Op};

/// Each pair of an op's faults in which one leaves no trace: the mutant is just that of the other alone.
fn lost_in_pairs(op: &Op) -> Vec<String> {
    let faults = faults::catalogued(op, None);
    let singles: Vec<Mutant> = faults.iter().map(|fault| fault.apply(&op.rule)).collect();
    let is_same = |a: &Mutant, b: &Mutant| a.rule == b.rule && a.hook_count() == b.hook_count();
    let (right, mut lost) = (Mutant::from(&op.rule), Vec::new());
    for (a, b) in (0..faults.len()).flat_map(|a| (a + 1..faults.len()).map(move |b| (a, b))) {
        let can_coexist =
            faults[a].group != faults[b].group && ![a, b].iter().any(|&it| is_same(&singles[it], &right));
        let both = faults[b].add_to(singles[a].clone());
        let name = |fault: &Fault| {
            if fault.name.starts_with("reordered-") {
                "reordered".to_owned()
            } else {
                fault.name.replace(char::is_numeric, "")
            }
        };
        for (gone, left) in
            [(a, b), (b, a)].into_iter().filter(|&(_, left)| can_coexist && is_same(&both, &singles[left]))
        {
            lost.push(format!("{} beside {}\n", name(&faults[gone]), name(&faults[left])));
        }
    }
    lost
}

/// In each pair that is listed, one fault takes away the very part of the rule that the other gets wrong.
/// Numbers are left out of the names.
#[test]
fn both_faults_of_a_pair_act_unless_one_removes_the_place_of_the_other() {
    let lost: BTreeSet<String> = Library::built_in().ops().iter().flat_map(lost_in_pairs).collect();
    insta::assert_snapshot!("exclusive", lost.into_iter().collect::<String>());
}

#[test]
fn two_faults_of_the_word_act_in_turn() {
    let (dice, names) = (op("stake/dice"), ["word-signed", "zero-word-throws"].map(str::to_owned));
    let faults = faults::named(&[dice], Library::built_in(), &names).unwrap().concat();
    let both = faults::combined(&dice.rule, &faults);
    assert_eq!(both.word(0xffff_ffff, 32), Ok(-1));
    assert!(both.word(0, 32).is_err());
}
