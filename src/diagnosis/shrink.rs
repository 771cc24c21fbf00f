//! Makes a failing input plainer for as long as it still fails in the same way.

use super::clue::Clue;
use super::inquiry::Inquiry;
use crate::rule::{Kind, Param, Rule};
use crate::value::Value;
use crate::vector::Vector;

/// How often plainer inputs are asked.
const ROUNDS: usize = 12;
/// With plain seeds, the nonces up to this are tried.
const NONCES: usize = 2000;
/// The most inputs that are asked at a time.
const BATCH: usize = 256;

/// The plainest input found that `fails` as this one does. `may_fail` spares the verifier those that cannot.
pub(super) fn shrink(
    inquiry: &Inquiry<'_>,
    start: &Clue,
    may_fail: &dyn Fn(&Vector) -> bool,
    fails: &dyn Fn(&Clue) -> bool,
) -> Option<Clue> {
    let (rule, mut best) = (&inquiry.case.subject.op.rule, None::<Clue>);
    for round in 0..ROUNDS {
        let most = inquiry.case.witness.share(inquiry.case.profile.affordable(BATCH));
        let old = &best.as_ref().unwrap_or(start).seen.vector;
        let nonces = if round == 0 { inquiry.case.profile.affordable(NONCES) } else { 0 };
        let [plain, other] = plainer_inputs(rule, old, nonces);
        let vectors = |inputs: Vec<Vec<Value>>| {
            let vector = |input| Vector::new(rule, input, Vec::new(), old.edge.clone());
            let alike = inputs
                .into_iter()
                .filter_map(vector)
                .filter(|it| it.expected.is_some() == old.expected.is_some());
            alike.filter(may_fail).take(most.div_ceil(2))
        };
        let asked = inquiry.ask(vectors(plain).chain(vectors(other)).collect());
        let Some(plainest) = asked.into_iter().flatten().find(|clue| clue.is_failure() && fails(clue)) else {
            break;
        };
        best = Some(plainest);
    }
    best
}

/// Inputs that are plainer than a vector's, the plainest first: those with plain seeds, and the others.
/// They come apart since the first have many nonces, and must leave room for inputs that change less.
pub fn plainer_inputs(rule: &Rule, old: &Vector, nonces: usize) -> [Vec<Vec<Value>>; 2] {
    let mut inputs = [plain_rounds(rule, &old.input, nonces), plainer(rule, &old.input)].concat();
    // Any real round is plainer than a forged one.
    inputs.retain(|input| !old.forged.is_empty() || size(rule, input) < size(rule, &old.input));
    inputs.retain(|input| rule.keeps_pins(input) && rule.offers(input));
    inputs.sort_by_cached_key(|input| size(rule, input));
    inputs.dedup();
    let (plain, other) = inputs.into_iter().partition(|input| size(rule, input).0 == 0);
    [plain, other]
}

/// The value that nobody would wonder about, for an input that differs from round to round.
fn plain_value(param: &Param) -> Option<Value> {
    match &param.kind {
        _ if param.pinned.is_some() => param.pinned.clone(),
        Kind::Text => Some("client".into()),
        Kind::Nonce => Some(1.into()),
        kind if kind.is_seed() => Some("a".repeat(kind.digits()).into()),
        _ => None,
    }
}

/// How far inputs are from plain: how many seeds are not, and then their length and their numbers.
fn size(rule: &Rule, input: &[Value]) -> (usize, usize, i128) {
    let pairs = || rule.params.iter().zip(input);
    let is_odd = |(param, value): &(&Param, &Value)| {
        param.kind.is_seed() && plain_value(param).as_ref() != Some(value)
    };
    let numbers = pairs().filter(|(param, _)| !param.kind.is_seed()).flat_map(|(_, value)| value.leaves());
    let sum = numbers.filter_map(Value::whole).fold(0_i128, |sum, it| sum.saturating_add((it - 1).abs()));
    (pairs().filter(is_odd).count(), input.iter().map(|value| value.typed().len()).sum(), sum)
}

/// Plain seeds with each of the first nonces, and the game parameters of `input`.
fn plain_rounds(rule: &Rule, input: &[Value], nonces: usize) -> Vec<Vec<Value>> {
    let nonces =
        if rule.params.iter().any(|param| param.kind == Kind::Nonce) { nonces } else { nonces.min(1) };
    let round = |nonce: usize| {
        let value = |(param, old): (&Param, &Value)| match param.kind {
            Kind::Nonce => nonce.into(),
            _ => plain_value(param).unwrap_or_else(|| old.clone()),
        };
        rule.params.iter().zip(input).map(value).collect()
    };
    (1..=nonces).map(round).collect()
}

/// Inputs in which one is kept or made smaller, and the others are kept or made plain.
fn plainer(rule: &Rule, input: &[Value]) -> Vec<Vec<Value>> {
    let mut found = Vec::new();
    // A wrong digest gives the right answer now and then, so there are a few nonces to choose from.
    let bases = [plain_rounds(rule, input, 4), vec![input.to_vec()]].concat();
    for (at, param) in rule.params.iter().enumerate() {
        for value in
            smaller(param, &input[at]).into_iter().chain(plain_value(param)).chain([input[at].clone()])
        {
            found.extend(
                bases
                    .iter()
                    .map(|base| [&base[..at], std::slice::from_ref(&value), &base[at + 1..]].concat()),
            );
        }
    }
    found
}

/// Values of the same kind that are shorter or lower.
fn smaller(param: &Param, value: &Value) -> Vec<Value> {
    let lower =
        |least: i128, value: i128| (0..100).map(move |halvings| value - ((value - least) >> halvings));
    match (&param.kind, value) {
        (Kind::Text, Value::Text(text)) => without_parts(&Vec::from_iter(text.chars()))
            .into_iter()
            .map(|it| String::from_iter(it).into())
            .collect(),
        (Kind::List(_), Value::List(items)) => {
            without_parts(items).into_iter().filter(|it| !it.is_empty()).map(Value::List).collect()
        }
        (Kind::Amount, _) => lower(1, value.whole().unwrap_or(1)).map(|it| it.to_string().into()).collect(),
        (Kind::Nonce | Kind::Integer(_), _) => {
            let least = param.kind.bounds().map_or(1, |bounds| *bounds.span().start());
            let lower =
                lower(least.into(), value.whole().unwrap_or(1)).filter_map(|it| i64::try_from(it).ok());
            lower
                .filter(|&it| param.kind.bounds().is_none_or(|bounds| bounds.offers(it)))
                .map(Value::from)
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The items with a half of them left out, a quarter, and so on down to one: at the start, the end, or between.
fn without_parts<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let sizes =
        std::iter::successors(Some(items.len().div_ceil(2).max(1)), |size| (*size > 1).then_some(size / 2));
    let starts = |size: usize| {
        let starts = (0..items.len()).step_by(size).take(7).chain([items.len().saturating_sub(size)]);
        starts.map(move |start| [&items[..start], &items[(start + size).min(items.len())..]].concat())
    };
    sizes.flat_map(starts).collect()
}
