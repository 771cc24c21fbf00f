//! The rounds that a verifier is tried on.

use std::collections::HashMap;

use crate::mining::Finds;
use crate::random::SeededRng;
use crate::rule::{Kind, Param};
use crate::scheme::Op;
use crate::value::Value;
use crate::vector::Vector;

/// How many ordinary rounds are searched for those that are defined, or that rival rules differ on.
const SEARCHED: u64 = 2000;
/// How many are searched for a rare answer: enough for a jackpot of one round in 10,000.
const SEARCHED_FOR_RARE: u64 = 400_000;
/// A function may take any number for a count, so numbers go no further than this past their least value.
const SPREAD: i64 = 11;

/// An input has the same values in every op, so one call answers for all the ops that take the same inputs.
fn value(param: &Param, nth: u64) -> Value {
    let mut rng = SeededRng::new(&["trial", &param.name]).part(nth);
    match &param.kind {
        _ if param.pinned.is_some() => param.ordinary_value(&mut rng),
        Kind::Nonce => Value::from(rng.integer(1..=1 + SPREAD)),
        Kind::Amount => Value::Text(rng.integer(1..=1 + SPREAD).to_string()),
        Kind::Integer(bounds) if bounds.values.is_empty() => {
            let (least, most) = bounds.span().into_inner();
            Value::from(rng.integer(least..=most.min(least + SPREAD)))
        }
        Kind::Integer(bounds) => Value::from(*rng.pick(&bounds.values[..bounds.values.len().min(2)])),
        _ => param.ordinary_value(&mut rng),
    }
}

fn inputs(op: &Op, count: u64) -> impl Iterator<Item = Vec<Value>> {
    (0..count).map(|nth| op.rule.params.iter().map(|param| value(param, nth)).collect())
}

/// The rounds of those of these inputs that have an answer.
pub(super) fn of(op: &Op, inputs: impl Iterator<Item = Vec<Value>>) -> impl Iterator<Item = Vector> {
    let rounds = inputs.filter_map(|input| Vector::new(&op.rule, input, Vec::new(), None));
    rounds.filter(|round| round.expected.is_some())
}

pub(super) fn ordinary(op: &Op, count: usize) -> Vec<Vector> {
    of(op, inputs(op, SEARCHED)).take(count).collect()
}

/// Rounds that a guess does badly on. Where one answer is common, as with a coin or a jackpot, there are
/// twice as many, and that answer is due in only half of them.
pub(super) fn telling(op: &Op, count: usize) -> Vec<Vector> {
    let rounds = ordinary(op, count);
    let alike =
        |rounds: &[Vector], round: &Vector| rounds.iter().filter(|it| it.expected == round.expected).count();
    if rounds.iter().all(|round| alike(&rounds, round) <= count / 4) {
        return rounds;
    }
    let mut balanced = Vec::new();
    for round in of(op, inputs(op, SEARCHED_FOR_RARE)) {
        if balanced.len() == 2 * count {
            break;
        }
        if alike(&balanced, &round) < count {
            balanced.push(round);
        }
    }
    balanced
}

/// Inputs on which these ops, which take the same inputs, differ. Each pair of ops gets a few.
pub(super) fn disputed(rivals: &[&Op]) -> Vec<Vec<Value>> {
    const FOR_EACH_PAIR: usize = 3;
    let [first, _, ..] = rivals else { return Vec::new() };
    let mined = rivals.iter().flat_map(|op| Finds::built_in().of(op)).map(|(_, input)| input);
    let mut counts: HashMap<[usize; 2], usize> = HashMap::new();
    let is_wanted = |input: &Vec<Value>| {
        let outcomes: Vec<_> = rivals.iter().map(|op| op.rule.run(input, &[])).collect();
        let pairs = (0..rivals.len()).flat_map(|one| (0..one).map(move |other| [one, other]));
        let mut is_wanted = false;
        for pair in pairs.filter(|&[one, other]| outcomes[one] != outcomes[other]) {
            let count = counts.entry(pair).or_default();
            *count += 1;
            is_wanted |= *count <= FOR_EACH_PAIR;
        }
        is_wanted
    };
    inputs(first, SEARCHED).chain(mined).filter(is_wanted).collect()
}
