//! Measures the numbers that a faulty verifier may have in it, such as its own limit or house edge.
//! They are only candidates: each fault that has such a number must still fit.

use std::cmp::Ordering;
use std::collections::HashMap;

use num_integer::Integer;

use super::clue::Clue;
use super::hashes::spread;
use super::inquiry::Inquiry;
use super::place::bench;
use crate::engine::Event;
use crate::faults::Mutant;
use crate::rule::expr::{Constant, Expr};
use crate::value::Value;

/// How many failures the numbers are measured on.
const SAMPLE: usize = 24;
/// How many values of one constant are tried.
const BISECTIONS: usize = 70;

pub(super) fn measure(inquiry: &Inquiry<'_>, rule: &Mutant, open: &[&Clue]) -> Vec<f64> {
    let answered: Vec<&Clue> =
        open.iter().copied().filter(|clue| first_difference(rule, clue).is_some()).collect();
    let ordinary = answered.iter().take_while(|clue| clue.is_ordinary()).count();
    let sample = spread(&answered[..if ordinary >= 4 { ordinary } else { answered.len() }], SAMPLE);
    let pairs: Vec<(f64, f64)> = sample.iter().filter_map(|clue| first_difference(rule, clue)).collect();
    let given =
        inquiry.clues.iter().filter_map(Clue::answer).flat_map(Value::leaves).filter_map(Value::number);
    let (least, greatest) =
        given.fold((f64::MAX, f64::MIN), |(least, most), it| (it.min(least), it.max(most)));

    let mut numbers = vec![least, greatest, greatest + 1.0];
    numbers.extend(commonest(pairs.iter().map(|(_, got)| *got)));
    numbers.extend(commonest(pairs.iter().map(|(right, got)| (got - right).abs())));
    numbers.extend(commonest(
        pairs.iter().filter_map(|(right, got)| format!("{:.3e}", got / right).parse().ok()),
    ));
    numbers.extend(modulus(rule, &sample));
    numbers.extend(
        constants(rule).into_iter().filter_map(|(constant, nth)| solved(rule, &constant, nth, &sample)),
    );
    numbers.extend(bench::own_limit(inquiry, rule).and_then(|limit| Value::from(limit).number()));
    numbers.extend(shortest_failing_text(open));
    numbers.retain(|number| number.abs() < 1e30);
    numbers
}

/// The first number of a round that differs: the rule's, and the verifier's.
fn first_difference(rule: &Mutant, clue: &Clue) -> Option<(f64, f64)> {
    let (right, got) = clue.answers(rule)?;
    let (right, got) = right.leaves().into_iter().zip(got.leaves()).find(|(right, got)| right != got)?;
    let number = |leaf: &Value| leaf.number().or_else(|| leaf.text()?.parse().ok());
    number(right).zip(number(got))
}

fn commonest(numbers: impl Iterator<Item = f64>) -> Option<f64> {
    let mut counts: HashMap<u64, usize> = HashMap::new();
    numbers.for_each(|number| *counts.entry(number.to_bits()).or_default() += 1);
    counts.into_iter().max_by_key(|&(bits, count)| (count, bits)).map(|(bits, _)| f64::from_bits(bits))
}

/// The number by which each answer is its word's remainder, if there is one.
fn modulus(rule: &Mutant, sample: &[&Clue]) -> Option<f64> {
    let excess = |clue: &&Clue| {
        let mut events = clue.trace(rule).events.into_iter().rev();
        let word =
            events.find_map(|event| if let Event::Word(_, word) = event { Some(word) } else { None })?;
        Some(word - clue.answer()?.whole()?)
    };
    let divisor = sample.iter().filter_map(excess).fold(0, |divisor, excess| excess.gcd(&divisor));
    u32::try_from(divisor).ok().filter(|&divisor| divisor > 1).map(f64::from)
}

/// One less than the length of the shortest text input that only failures have, as a field's size is.
fn shortest_failing_text(open: &[&Clue]) -> Option<f64> {
    let longest = |clue: &&Clue| clue.seen.vector.input.iter().filter_map(Value::text).map(str::len).max();
    Value::from(open.iter().filter_map(longest).min()?.checked_sub(1)?).number()
}

/// Each constant of a rule's formulas: wherever it stands, and at each of its places alone.
fn constants(rule: &Mutant) -> Vec<(Expr, Option<usize>)> {
    let (expressions, mut found) = (rule.rule.expressions(), Vec::new());
    let parts: Vec<&Expr> = expressions.iter().flat_map(|expr| expr.parts()).collect();
    for &part in parts.iter().filter(|part| matches!(part, Expr::Constant(_))) {
        let uses = parts.iter().filter(|other| **other == part).count();
        if found.iter().all(|(known, _)| known != part) {
            found.push((part.clone(), None));
            found.extend((0..uses).filter(|_| (2..=4).contains(&uses)).map(|nth| (part.clone(), Some(nth))));
        }
    }
    found.truncate(16);
    found
}

/// A value of a constant with which the rule gives each of these answers, found by bisection among short decimals.
fn solved(rule: &Mutant, constant: &Expr, nth: Option<usize>, sample: &[&Clue]) -> Option<f64> {
    let Expr::Constant(Constant { double: own, .. }) = constant else { return None };
    let with = |value: f64| {
        let (mut rule, value, mut places) = (rule.clone(), Expr::Constant(Constant::of(value)?), 0..);
        rule.rule.rewrite(|part| {
            (part == constant && (nth.is_none() || places.next() == nth)).then(|| value.clone())
        });
        Some(rule)
    };
    let (mut low, mut high) = (0.0, (own * 16.0).max(1000.0));
    let (lower, higher) = (with(own * 0.9)?, with(own * 1.1 + 1e-9)?);
    for _ in 0..BISECTIONS {
        let value = short_decimal(low, high)?;
        let faulty = with(value)?;
        let wrong = sample.iter().find_map(|clue| Some((clue, first_difference(&faulty, clue)?)));
        let Some((clue, (predicted, got))) = wrong else { return Some(value) };
        let [below, above] = [&lower, &higher].map(|rule| clue.compare(rule).reading.outcome.ok());
        let slope = above?.leaves().first()?.order(below?.leaves().first()?);
        *if (predicted < got) == (slope != Ordering::Less) { &mut low } else { &mut high } = value;
    }
    None
}

/// The number with the fewest digits that is near the middle of two others.
fn short_decimal(low: f64, high: f64) -> Option<f64> {
    let rounded = |digits: usize| format!("{:.digits$e}", low.midpoint(high)).parse().ok();
    (0..17).filter_map(rounded).find(|&value: &f64| low < value && value < high)
}
