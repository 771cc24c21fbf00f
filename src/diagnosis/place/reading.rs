//! Finds out whether the verifier reads the words that the rule does.
#![expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]

use std::mem::discriminant;

use super::bench::{Bench, own_limit};
use super::{Group, Placed};
use crate::diagnosis::clue::Clue;
use crate::diagnosis::hashes::spread;
use crate::faults::Stage;
use crate::observation::Observation;
use crate::text::{counted, grouped};
use crate::vector::{Reach, Vector};

/// How many failures are experimented on, and how many digests each is asked with.
const FAILURES: usize = 3;
const FILLINGS: usize = 8;
/// How many ordinary rounds show how often a word is rejected.
const ROUNDS: usize = 2000;

const REJECTION_FIX: &str =
    "Pass over each rejected word as the rule does, and do as it does when none is left.";

pub(super) fn place(group: &Group<'_>) -> Option<Placed> {
    let tested = spread(&group.failures, FAILURES);
    let benches =
        tested.iter().filter_map(|clue| Some((*clue, Bench::new(group.inquiry, group.rule, clue)?)));
    let mut benches: Vec<_> = benches.collect();
    let rejection = by_statistics(group).map(|placed| {
        let says = "You go wrong just where the rule rejects a word.";
        placed.because("rejection-differs", "3.3", says, REJECTION_FIX)
    });
    rejection.or_else(|| benches.iter_mut().find_map(|(clue, bench)| other_bits(group, clue, bench))).or_else(
        || {
            let (clue, bench) = benches.first_mut()?;
            without_rejections(group, clue, bench)
        },
    )
}

/// The place of failures that all reject a word, if chance would not give that.
pub(super) fn by_statistics(group: &Group<'_>) -> Option<Placed> {
    spread(&group.failures, 200).iter().all(|clue| clue.rejects(group.rule)).then_some(())?;
    let (profile, rule) = (group.inquiry.case.profile, &group.inquiry.case.subject.op.rule);
    let (mut rng, rounds) = (profile.rng("rejections"), profile.affordable(ROUNDS));
    let vectors =
        (0..rounds).filter_map(|_| Vector::new(rule, rule.ordinary_inputs(&mut rng), Vec::new(), None));
    let clues = vectors
        .map(|vector| Clue::new(group.inquiry.case.subject, Observation { vector, wrong: None }, true));
    let share = clues.filter(|clue| clue.rejects(group.rule)).count() as f64 / rounds as f64;
    // The edges of rejection reject on purpose, so there chance is the share of all the vectors that do.
    let passing = spread(group.passing, 400);
    let rejecting = passing.iter().filter(|clue| clue.rejects(group.rule)).count();
    let chance = share.max((rejecting as f64 + 0.5) / (passing.len() + 1) as f64);
    (chance.powf(group.failures.len() as f64) < 0.01).then_some(())?;
    let evidence =
        format!("the rule rejects a word in each of the {}", counted(group.failures.len(), "failing round"));
    let reach = (rejecting == 0 && group.ordinary().0 == 0 && share > 0.0).then(|| Reach::share(share));
    Some(Placed { reach, ..Placed::at(Stage::Read).showing(evidence) })
}

/// What the verifier did, without the words of an error.
fn conduct(clue: &Clue) -> impl PartialEq {
    (clue.answer().cloned(), clue.seen.wrong.as_ref().filter(|_| clue.answer().is_none()).map(discriminant))
}

/// Whether the answer of a round moves when the unread bits of each set are drawn anew, so many times.
fn moves(
    (group, clue, bench): (&Group<'_>, &Clue, &mut Bench<'_>),
    sets: impl IntoIterator<Item = impl Fn(usize, usize) -> bool>,
    times: usize,
) -> Vec<bool> {
    let mut vectors = Vec::new();
    for changes in sets {
        for _ in 0..times {
            let blocks = bench.with_other_bits(&changes);
            vectors.push(bench.vector(&blocks, &[]));
        }
    }
    // A formula may use the whole digest, as an instant result does.
    let right = clue.compare(group.rule).reading.outcome;
    let has_moved =
        |other: &Clue| other.compare(group.rule).reading.outcome == right && conduct(other) != conduct(clue);
    bench.ask(vectors).chunks(times).map(|asked| asked.iter().flatten().any(has_moved)).collect()
}

/// The place of a verifier whose answer moves with bits that the rule does not read.
fn other_bits(group: &Group<'_>, clue: &Clue, bench: &mut Bench<'_>) -> Option<Placed> {
    let none_then_all = [false, true].map(|changes| move |_, _| changes);
    (moves((group, clue, bench), none_then_all, FILLINGS) == [false, true]).then_some(())?;
    let own = own_limit(group.inquiry, group.rule);
    if let Some(limit) = own.filter(|&own| bench.words[0].1.limit.is_some_and(|right| right > own.into())) {
        let placed = Placed::at(Stage::Read).showing("the first word was bisected with forged digests");
        let says = format!("You keep a word only if it is below {}.", grouped(limit));
        return Some(placed.because(
            "limit-differs",
            "3.2",
            says,
            "Keep a word exactly when it is below the rule's limit.",
        ));
    }
    let digits =
        (0..bench.blocks[0].bits() / 4).map(|digit| move |block, bit: usize| block == 0 && bit / 4 == digit);
    let moved = moves((group, clue, bench), digits, 3);
    let place = match (moved.iter().position(|&it| it), moved.iter().rposition(|&it| it)) {
        (Some(first), Some(last)) if first < last => {
            format!("hex digits {first} to {last} of the digest, counted from 0")
        }
        (Some(only), _) => format!("hex digit {only} of the digest, counted from 0"),
        _ => "such digits of a later digest".to_owned(),
    };
    let placed = Placed::at(Stage::Read).showing(format!("in one round it moves with {place}"));
    let says = "Your answer depends on digits that the rule does not read.";
    Some(placed.because("reads-other-bits", "3.1", says, "Read the words that the rule does, and no others."))
}

/// The place of a verifier that is right on the same kept words once the rejected ones are taken out.
fn without_rejections(group: &Group<'_>, clue: &Clue, bench: &mut Bench<'_>) -> Option<Placed> {
    clue.rejects(group.rule).then_some(())?;
    let kept =
        bench.words.iter().filter(|(_, position, word)| position.limit.is_none_or(|limit| *word < limit));
    let kept: Vec<u64> = kept.filter_map(|(.., word)| u64::try_from(*word).ok()).collect();
    let vectors = (0..FILLINGS).map(|_| bench.vector(&[], &kept)).collect();
    let asked: Vec<Clue> = bench.ask(vectors).into_iter().flatten().collect();
    (!asked.is_empty() && asked.iter().all(|clue| !clue.compare(group.rule).contradicts())).then_some(())?;
    let placed = Placed::at(Stage::Read).showing("with the same kept words and none rejected, you are right");
    Some(placed.because(
        "rejection-differs",
        "3.3",
        "You go wrong where the rule rejects a word.",
        REJECTION_FIX,
    ))
}
