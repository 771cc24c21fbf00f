//! The edges of a formula of the inputs alone, such as a payout (clauses 4.2 and 6.2).

use super::Maker;
use crate::faults;
use crate::random::SeededRng;
use crate::rule::Kind;
use crate::rule::expr::Expr;
use crate::value::Value;
use crate::vector::family::{AMOUNTS, ARITHMETIC_TRAPS};
use crate::vector::{Edge, Reach, Vector};

/// The greatest amount that a vector has.
const MAX_AMOUNT: i128 = 10_i128.pow(30);

fn text(amount: i128) -> Value {
    Value::Text(amount.clamp(0, MAX_AMOUNT).to_string())
}

/// The first game parameter, which a payout divides by.
fn divisor(input: &[Value]) -> i128 {
    input.iter().find_map(|input| input.integer().filter(|&divisor| divisor > 0)).map_or(1, i128::from)
}

pub(super) fn add(maker: &mut Maker<'_>) {
    let rule = maker.rule;
    let parts = rule.body.formulas().into_iter().flat_map(|formula| formula.expr.parts());
    let constants = parts.filter_map(|part| match part {
        Expr::Constant(constant) => Some(constant.exact.to_integer()).filter(|&factor| factor > 1),
        _ => None,
    });
    let factors: Vec<i128> = [1].into_iter().chain(constants).collect();
    for position in rule.inputs_where(|kind| *kind == Kind::Amount) {
        sizes(maker, position, &factors);
        nearly_whole(maker, position, factors[factors.len().min(2) - 1]);
    }
    if rule.streams.is_empty() && rule.body.result.expr.is_arithmetic() {
        traps(maker);
    }
}

fn sizes(maker: &mut Maker<'_>, position: usize, factors: &[i128]) {
    let mut rng = maker.rng(&AMOUNTS, "large");
    let mut vary = |name: &str, amounts: Vec<i128>| {
        maker.vary(&AMOUNTS, name, Reach::Typed, position, amounts.into_iter().map(text));
    };
    vary("small", (0..8).collect());
    vary("powers of ten", (1..=30).map(|power| 10_i128.pow(power)).collect());
    for power in [31, 32, 53, 63, 64] {
        let around = factors.iter().flat_map(|factor| (-1..=3).map(move |step| (1 << power) / factor + step));
        vary(&format!("it or a product around 2^{power}"), around.collect());
    }
    let mut large = || i128::from(rng.magnitude(15));
    vary("large", (0..40).map(|_| large() * large() + large()).collect());
}

/// Quotients that fall just short of a whole number, which arithmetic of any limited precision rounds up.
fn nearly_whole(maker: &mut Maker<'_>, position: usize, factor: i128) {
    let edge = Edge::new(&AMOUNTS, "a quotient just short of a whole number", Reach::Typed);
    let mut rng = maker.rng(&AMOUNTS, &edge.name);
    for power in (6..30).chain([30; 40]) {
        let mut input = maker.inputs(&mut rng);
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
    let (rule, mut rng) = (maker.rule, maker.rng(&ARITHMETIC_TRAPS, ""));
    let candidate = |rng: &mut SeededRng, digits: u8| {
        let mut input = maker.inputs(rng);
        // A quotient that is whole, or nearly, is where the order matters.
        let amount = divisor(&input) * i128::from(rng.magnitude(digits)) + i128::from(rng.integer(0..=3) / 3);
        rule.inputs_where(|kind| *kind == Kind::Amount).into_iter().for_each(|at| input[at] = text(amount));
        Vector::new(rule, input, Vec::new(), None)
    };
    let sizes = [[3; 500], [15; 500]].concat();
    let candidates: Vec<Vector> =
        sizes.into_iter().filter_map(|digits| candidate(&mut rng, digits)).collect();
    for fault in faults::of(maker.op).iter().filter(|fault| fault.scope.is_of_one_word()) {
        let faulty = fault.apply(rule);
        let edge = Edge::new(&ARITHMETIC_TRAPS, format!("trap for {}", fault.name), Reach::Typed);
        for vector in candidates.iter().filter(|vector| vector.catches(&faulty)).take(4) {
            maker.add(vector.input.clone(), &edge);
        }
    }
}
