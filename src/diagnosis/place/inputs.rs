//! Finds the input that decides a failure, by keeping each in turn and drawing the others anew.
#![expect(clippy::cast_precision_loss, reason = "counts of rounds are small")]

use std::mem::discriminant;

use super::{Group, Placed};
use crate::diagnosis::clue::Clue;
use crate::faults::Stage;
use crate::observation::Got;
use crate::rule::Kind;
use crate::text::shortened;
use crate::value::Value;
use crate::vector::Vector;
use crate::vector::family::Input;

/// How many rounds each input is kept in.
const ROUNDS: usize = 12;
/// An input decides if chance would give as many failures less often than this.
const CHANCE: f64 = 1e-4;

pub(super) fn place(group: &Group<'_>) -> Option<Placed> {
    let (vector, params) = (&group.simplest().seen.vector, &group.rule.rule.params);
    if vector.expected.is_none() && !group.simplest().rejects(group.rule) {
        let (says, fix) =
            ("You give a result for an input that the rule refuses.", "Check the input as the rule does.");
        return Some(Placed::at(Stage::Input).because("bad-input-accepted", "6.3", says, fix));
    }
    let (at, evidence) = deciding(group, vector)?;
    let (name, label) = (&params[at].name, params[at].name.replace('_', "-"));
    let placed = Placed::at(Stage::Input).showing(evidence);
    let is_hashed = group.rule.rule.hashes();
    match group.got()? {
        Got::Answer(_) if is_hashed && (params[at].kind.is_seed() || params[at].kind == Kind::Nonce) => {
            let says =
                format!("Some values of `{name}` make your result wrong, whatever the other inputs are.");
            Some(placed.because(
                format!("{label}-changed"),
                "1",
                says,
                "Hash each input exactly as it is given.",
            ))
        }
        // A game parameter, an amount or a given digest may decide at any stage.
        Got::Answer(_) => None,
        _ => {
            let says = format!("You refuse, or throw on, some values of `{name}` that the rule takes.");
            Some(placed.because(
                format!("{label}-refused"),
                "1",
                says,
                "Take every value that the rule does.",
            ))
        }
    }
}

/// The position of the input with which rounds fail far more often than ordinary ones do, and the evidence.
fn deciding(group: &Group<'_>, vector: &Vector) -> Option<(usize, String)> {
    let (inquiry, (failed, passed)) = (group.inquiry, group.ordinary());
    let (rule, mut rng) = (&inquiry.case.subject.op.rule, inquiry.case.profile.rng("inputs"));
    let usual = (failed as f64 + 0.5) / (failed + passed + 1) as f64;
    if !vector.forged.is_empty() || usual > 0.45 {
        return None;
    }
    let free: Vec<usize> = (0..rule.params.len()).filter(|&at| rule.params[at].pinned.is_none()).collect();
    let describe =
        |at: usize| format!("{} = {}", rule.params[at].name, shortened(&vector.input[at].json(), 60));
    // With one seed and nothing else to draw anew, only the edges speak.
    let seeds = Vec::from_iter(free.iter().copied().filter(|&at| !rule.params[at].kind.is_game_parameter()));
    if seeds.len() < 2 && rule.hashes() {
        let is_odd = |&at: &usize| {
            let aim = Some(Input::of(&rule.params[at].kind));
            failed == 0 && group.failures.iter().all(|clue| clue.seen.vector.family().input == aim)
        };
        let at = seeds.into_iter().find(is_odd)?;
        return Some((at, format!("no ordinary round fails, and {} does", describe(at))));
    }
    let fails_alike = |clue: &&Clue| {
        clue.compare(group.rule).contradicts()
            && clue.seen.wrong.as_ref().map(discriminant) == group.got().map(discriminant)
    };
    // The oddest is the likeliest, and where questions are few it must come first.
    let mut free = free;
    free.sort_by_key(|&at| Some(Input::of(&rule.params[at].kind)) != vector.family().input);
    free.into_iter().find_map(|at| {
        let round = |_| {
            let mut input: Vec<Value> = rule.ordinary_inputs(&mut rng);
            input[at] = vector.input[at].clone();
            rule.offers(&input).then(|| Vector::new(rule, input, Vec::new(), vector.edge.clone()))?
        };
        let asked = inquiry.ask((0..inquiry.case.witness.share(ROUNDS)).filter_map(round).collect());
        let (all, failed) =
            (asked.iter().flatten().count(), asked.iter().flatten().filter(fails_alike).count());
        let chance: f64 = (0..failed).map(|nth| usual * (all - nth) as f64 / (nth + 1) as f64).product();
        (chance < CHANCE).then(|| {
            (at, format!("with {} and other inputs at random, {failed} of {all} rounds fail", describe(at)))
        })
    })
}
