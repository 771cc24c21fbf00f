//! The edges of a formula of the inputs alone, such as a payout (clauses 4.2 and 6.2).

use super::Maker;
use crate::faults::{self, Scope};
use crate::random::Dice;
use crate::reference::expr::Expr;
use crate::reference::{Input, Kind};
use crate::vectors::family::{AMOUNTS, ARITHMETIC_TRAPS};
use crate::vectors::{Edge, Reach, Vector};

/// The greatest amount that a vector has.
const MAX_AMOUNT: i128 = 10_i128.pow(30);

fn text(amount: i128) -> Input {
    Input::Text(amount.clamp(0, MAX_AMOUNT).to_string())
}

/// The first game parameter, which a payout divides by.
fn divisor(input: &[Input]) -> i128 {
    input.iter().find(|input| matches!(input, Input::Integer(1..))).and_then(Input::integer).unwrap_or(1)
}

pub(super) fn add(maker: &mut Maker<'_>) {
    let rule = maker.rule;
    let parts = rule.map.iter().flat_map(|map| map.expr.parts());
    let constants = parts.filter_map(|part| match part {
        Expr::Constant(constant) => Some(constant.exact.to_integer()).filter(|&factor| factor > 1),
        _ => None,
    });
    let factors: Vec<i128> = [1].into_iter().chain(constants).collect();
    for position in rule.inputs_where(|kind| *kind == Kind::Amount) {
        sizes(maker, position, &factors);
        nearly_whole(maker, position, factors[factors.len().min(2) - 1]);
    }
    if rule.source.is_none() && rule.map.is_some() {
        traps(maker);
    }
}

fn sizes(maker: &mut Maker<'_>, position: usize, factors: &[i128]) {
    let mut dice = maker.dice(&AMOUNTS, "large");
    let mut vary = |note: &str, amounts: Vec<i128>| {
        maker.vary(&AMOUNTS, note, Reach::Typed, position, amounts.into_iter().map(text));
    };
    vary("small", (0..8).collect());
    vary("powers of ten", (1..=30).map(|power| 10_i128.pow(power)).collect());
    for power in [31, 32, 53, 63, 64] {
        let around = factors.iter().flat_map(|factor| (-1..=3).map(move |step| (1 << power) / factor + step));
        vary(&format!("it or a product around 2^{power}"), around.collect());
    }
    let mut large = || i128::from(dice.magnitude(15));
    vary("large", (0..40).map(|_| large() * large() + large()).collect());
}

/// Quotients that fall just short of a whole number, which arithmetic of any limited precision rounds up.
fn nearly_whole(maker: &mut Maker<'_>, position: usize, factor: i128) {
    let edge = Edge::new(&AMOUNTS, "a quotient just short of a whole number", Reach::Typed);
    let mut dice = maker.dice(&AMOUNTS, &edge.note);
    for power in (6..30).chain([30; 40]) {
        let mut input = maker.inputs(&mut dice);
        let (top, divisor) = (10_i128.pow(power), divisor(&input).min(10_000));
        // Stepping down from the top takes `factor` off the remainder each time.
        let rest = |from: i128| u32::try_from(from.rem_euclid(divisor)).unwrap_or(0);
        let (first, step, modulus) = (rest(top % divisor * (factor % divisor)), rest(-factor), rest(-1) + 1);
        let steps = (0..modulus).rev().max_by_key(|steps| (first + steps * step) % modulus).unwrap_or(0);
        input[position] = text(top - i128::from(steps));
        maker.add(input, &edge);
    }
}

/// Inputs on which each other arithmetic or order goes wrong.
fn traps(maker: &mut Maker<'_>) {
    let (rule, mut dice) = (maker.rule, maker.dice(&ARITHMETIC_TRAPS, ""));
    let candidate = |dice: &mut Dice, digits: u8| {
        let mut input = maker.inputs(dice);
        // A quotient that is whole, or nearly, is where the order matters.
        let amount =
            divisor(&input) * i128::from(dice.magnitude(digits)) + i128::from(dice.integer(0..=3) / 3);
        rule.inputs_where(|kind| *kind == Kind::Amount).into_iter().for_each(|at| input[at] = text(amount));
        Vector::new(rule, input, Vec::new(), None)
    };
    let sizes = [[3; 500], [15; 500]].concat();
    let candidates: Vec<Vector> =
        sizes.into_iter().filter_map(|digits| candidate(&mut dice, digits)).collect();
    for fault in faults::of(maker.op).iter().filter(|fault| fault.scope == Scope::Curve) {
        let faulty = fault.apply(rule);
        let edge = Edge::new(&ARITHMETIC_TRAPS, format!("trap for {}", fault.name), Reach::Typed);
        for vector in candidates.iter().filter(|vector| vector.catches(&faulty)).take(4) {
            maker.add(vector.input.clone(), &edge);
        }
    }
}
