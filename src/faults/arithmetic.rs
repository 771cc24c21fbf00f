//! Working a formula out in the wrong kind of number (clause 4.2).

use std::sync::Arc;

use super::{Catalogue, Scope};
use crate::rule::expr::{Arithmetic, Binary, Comparison, Expr, Unary};
use crate::rule::{Exception, Formula, Kind};

pub(super) fn add(catalogue: &mut Catalogue<'_>, map: &Formula) {
    let rule = catalogue.rule;
    let whole =
        !map.expr.has(&|part| matches!(part, Expr::Constant(constant) if !constant.exact.is_integer()));
    let exact = map.arithmetic == Arithmetic::Exact;
    let fix = match exact {
        true => "Use integers of any size, such as BigInt, and divide last.",
        false => "Use doubles, in the order of the rule: its roundings are part of it.",
    };
    let mut group = catalogue.group(Scope::Curve, "4.2", fix);
    let mut add = |name, how, other| {
        let fault = group.formula(map, name, format!("You work the formula out {how}."), move |it| {
            it.arithmetic = other;
            if other == Arithmetic::Exact && it.exception.is_none() {
                it.exception = cap_for_zero_divisor(it);
            }
        });
        fault.is_doubles_for_exact = other == Arithmetic::Double;
    };
    match exact {
        true => add("doubles-for-exact", "in doubles, where the rule is exact", Arithmetic::Double),
        false => add("exact-for-doubles", "exactly, where the rule rounds at each step", Arithmetic::Exact),
    }
    add("floats-32", "in 32-bit floats", Arithmetic::Single);
    if exact && whole {
        add("overflow-at-int64", "in signed 64-bit integers, which overflow", Arithmetic::Integer(Some(64)));
        add("overflow-at-int32", "in signed 32-bit integers, which overflow", Arithmetic::Integer(Some(32)));
    }

    if whole && map.expr.has(&|part| rounded_quotient(part).is_some()) {
        let says = "You round the exact quotient to a double before you floor it, as Python's `/` does.";
        group.formula(map, "quotient-rounded-once", says, |it| {
            (it.expr, it.arithmetic) = (Arc::new(it.expr.rewrite(&mut rounded_quotient)), Arithmetic::Exact);
        });
    }
    if !exact && map.expr.has(&|part| fused(part).is_some()) {
        let says = "Your compiler fuses a multiplication and an addition into one rounding.";
        group.rewrite((map, None), "fused-multiply-add", says, fused);
    }

    let amounts = &rule.inputs_where(|kind| *kind == Kind::Amount);
    let mut group = catalogue.group(Scope::Inputs, "6.2", "Read the amount straight into a big integer.");
    group.text(amounts, "amount-through-double", "You read the amount as a double.", |amount| {
        Ok(format!("{:.0}", amount.parse().unwrap_or(f64::NAN)))
    });
    group.input(amounts, "amount-over-int64-refused", "You refuse an amount of 2^63 or more.", |amount| {
        super::unless(amount.whole() > Some(i64::MAX.into()), amount.clone())
    });
}

/// Doubles divide by zero and are then held at the cap. Exact code that passes there has a test for it.
fn cap_for_zero_divisor(map: &Formula) -> Option<Exception> {
    let divisor = map.expr.parts().into_iter().find_map(|part| match part {
        Expr::Binary(Binary::Divide, pair) if pair[1].has_word() => Some(pair[1].clone()),
        _ => None,
    })?;
    let when = Arc::new(divisor.compare(Comparison::Equal, Expr::constant(0)));
    map.clamp[1].is_finite().then(|| Exception { when, gives: map.clamp[1].into() })
}

/// For the floor of a quotient of two integers, the floor of the double that is nearest to it.
fn rounded_quotient(part: &Expr) -> Option<Expr> {
    let divides = |part: &Expr| matches!(part, Expr::Binary(Binary::Divide, _));
    let Expr::Unary(round @ Unary::Round(_), quotient) = part else { return None };
    let is_of_integers = divides(quotient) && !quotient.operands().iter().any(|side| side.has(&divides));
    is_of_integers.then(|| quotient.clone().unary(Unary::Nearest).unary(*round))
}

fn fused(part: &Expr) -> Option<Expr> {
    let Expr::Binary(op @ (Binary::Add | Binary::Subtract), pair) = part else { return None };
    let Expr::Binary(Binary::Multiply, product) = &pair[0] else { return None };
    let addend = if *op == Binary::Add { pair[1].clone() } else { pair[1].clone().unary(Unary::Negate) };
    Some(Expr::Fused(Box::new([product[0].clone(), product[1].clone(), addend])))
}
