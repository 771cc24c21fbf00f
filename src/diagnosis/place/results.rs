//! What the wrong results of a verifier that hashes and reads rightly have in common.

use indexmap::IndexSet;

use super::{Group, Placed};
use crate::diagnosis::clue::Clue;
use crate::diagnosis::hashes::spread;
use crate::faults::Stage;
use crate::observation::Got;
use crate::suite::reach_of;
use crate::text::{counted, shortened};
use crate::value::Value;

/// How many failures are compared.
const SAMPLE: usize = 200;

pub(super) fn place(group: &Group<'_>) -> Option<Placed> {
    let pairs: Vec<(Value, &Value)> =
        spread(&group.failures, SAMPLE).iter().filter_map(|clue| clue.answers(group.rule)).collect();
    let placed = Placed::at(stage(group, &pairs)).showing(why_past_hashing(group, &pairs)?);
    if !matches!(group.got(), Some(Got::Answer(_))) {
        let says = "You throw, or give no result, on some digests.";
        return Some(placed.because(
            "no-result-for-digest",
            "6.1",
            says,
            "Give the rule's result for every digest.",
        ));
    }
    let differing: Vec<(&Value, &Value)> =
        pairs.iter().flat_map(|(right, got)| differences(right, got)).collect();
    let all = |test: &dyn Fn(&Value, &Value) -> bool| {
        !differing.is_empty() && differing.iter().all(|(right, got)| test(right, got))
    };
    let show = |value: &Value| shortened(&group.inquiry.case.subject.unit.express(value).json(), 60);
    let distinct: IndexSet<_> = differing.iter().collect();
    let is_ever_right = |right: &Value| {
        group.passing.iter().filter_map(|clue| clue.answer()).any(|it| it.leaves().contains(&right))
    };
    Some(match distinct.first() {
        Some((right, got)) if distinct.len() == 1 && differing.len() >= 4 && !is_ever_right(right) => {
            let says = format!("You give {} wherever the rule gives {}.", show(got), show(right));
            placed.because("result-replaced", "6.1", says, "Give that result like any other.")
        }
        _ if all(&|right, got| {
            right.integer().is_some() && got.number().is_some_and(|it| it.fract() != 0.0)
        }) =>
        {
            let says = "You give a fraction of the op's unit, where the rule gives a whole number of them.";
            placed.because(
                "result-not-whole",
                "4.4",
                says,
                "Work in whole units, and round as the rule does.",
            )
        }
        _ if all(&is_neighbour) && is_rare(group) => steps(group, placed, &differing),
        _ => fields(&pairs).into_iter().fold(placed, Placed::showing),
    })
}

/// Each number or text of a result that differs, with the verifier's in its place.
fn differences<'a>(right: &'a Value, got: &'a Value) -> Vec<(&'a Value, &'a Value)> {
    let pairs = right.leaves().into_iter().zip(got.leaves());
    pairs.filter(|(right, got)| !right.accepts(got)).collect()
}

fn is_neighbour(right: &Value, got: &Value) -> bool {
    right
        .whole()
        .zip(got.whole())
        .is_some_and(|(right, got)| right.abs_diff(got) <= 1.max(right.unsigned_abs() >> 12))
}

/// Whether most ordinary rounds are right, among results so many that a neighbour is no chance.
fn is_rare(group: &Group<'_>) -> bool {
    let (failed, passed) = group.ordinary();
    let answers = spread(group.passing, SAMPLE).into_iter().filter_map(Clue::answer).flat_map(Value::leaves);
    failed * 4 < passed && answers.collect::<IndexSet<_>>().len() > 8 || failed == 0
}

/// A formula gives each item of a plain list, so another length is the collecting's doing. A pool mixes the two.
fn stage(group: &Group<'_>, pairs: &[(Value, &Value)]) -> Stage {
    let has_other_length = pairs.iter().any(|(right, got)| right.leaves().len() != got.leaves().len());
    let has_pool = group.rule.rule.draws().iter().any(|draw| draw.pool().is_some());
    let is_list = pairs.iter().any(|(right, _)| right.items().is_some());
    let is_of_word = group.failures.iter().all(|clue| clue.seen.vector.family().is_of_formula);
    if is_list && (has_other_length || has_pool && !is_of_word) { Stage::Collect } else { Stage::Map }
}

/// What shows that the verifier gets to the rule's digest, if anything does.
fn why_past_hashing(group: &Group<'_>, pairs: &[(Value, &Value)]) -> Option<String> {
    let (inquiry, (failed, passed)) = (group.inquiry, group.ordinary());
    let is_near = |(right, got): &&(Value, &Value)| {
        right.number().zip(got.number()).is_some_and(|(right, got)| (right - got).abs() <= right.abs() / 20.0)
    };
    let reads =
        if inquiry.case.witness.can_experiment() { ", and no other digits move your answer" } else { "" };
    let are_typed = group.failures.iter().all(|clue| clue.seen.vector.family().input.is_some());
    if !group.rule.rule.hashes() {
        Some("the op hashes nothing".to_owned())
    } else if group.simplest().view.as_ref().is_some_and(|view| !view.aligned.is_empty()) {
        Some(format!("your own digests, put through the rule, do not give your answer{reads}"))
    } else if inquiry.case.witness.can_forge && !are_typed {
        Some(format!("forging the rule's digest takes, so you compute it{reads}"))
    } else if failed * 4 < passed && !are_typed && !inquiry.case.tally.is_right_only_by_chance() {
        Some(format!("{} are right", counted(passed, "ordinary round")))
    } else {
        let near = pairs.iter().filter(is_near).count();
        (near >= 12 && near * 10 >= pairs.len() * 9)
            .then(|| "your answers are within 5% of the right ones".to_owned())
    }
}

/// The place of results that are a step off, with how far from a step that happens.
fn steps(group: &Group<'_>, mut placed: Placed, differing: &[(&Value, &Value)]) -> Placed {
    let higher = differing.iter().filter(|(right, got)| got.whole() > right.whole()).count();
    let (name, how) = match higher {
        0 => ("falls-a-step-short", "one step too low"),
        all if all == differing.len() => ("goes-a-step-too-far", "one step too high"),
        _ => ("steps-out-of-place", "one step too high or too low"),
    };
    if group.inquiry.case.witness.can_experiment() {
        let asked: Vec<Clue> = group
            .inquiry
            .ask(group.inquiry.case.profile.near_steps().to_vec())
            .into_iter()
            .flatten()
            .collect();
        let judged: Vec<_> =
            asked.iter().map(|clue| (&clue.seen.vector, clue.compare(group.rule).contradicts())).collect();
        let failing =
            judged.iter().filter(|(_, fails)| *fails).filter_map(|(vector, _)| vector.edge.as_ref());
        let widest = failing.max_by(|a, b| a.reach.weight().total_cmp(&b.reach.weight()));
        placed.evidence.extend(widest.map(|edge| {
            format!("of forged words at each distance, the farthest that fails is {}", edge.note())
        }));
        placed.reach = reach_of(judged, false).filter(|_| group.ordinary().0 < 10);
    }
    let fix = "Work the formula out in the rule's arithmetic and order, and round only where it does.";
    placed.because(name, "4.4", format!("On some rounds your result is {how}."), fix)
}

/// Which fields of a record differ.
fn fields(pairs: &[(Value, &Value)]) -> Option<String> {
    let mut names = IndexSet::new();
    for (right, got) in pairs {
        let Value::Record(fields) = right else { return None };
        names.extend(
            fields
                .iter()
                .filter(|(name, right)| got.field(name) != Some(right))
                .map(|(name, _)| name.as_str()),
        );
    }
    (!names.is_empty()).then(|| format!("the fields that differ are: {}", Vec::from_iter(names).join(", ")))
}
