//! Each other order of a formula's multiplications and divisions (clause 4.3).

use std::collections::HashSet;
use std::sync::Arc;

use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub};

use super::{Catalogue, Scope};
use crate::random::SeededRng;
use crate::rule::expr::{Arithmetic, Binary, Expr, Vars};
use crate::rule::{Formula, Hash, top_word};
use crate::value::Value;

/// A product of more factors than this has too many orders to try.
const MAX_FACTORS: usize = 5;
/// The most orders that are kept for each kind of arithmetic, the nearest to the rule first.
const MAX_ORDERS: usize = 24;

/// A factor, and whether it divides.
type Factor<'a> = (&'a Expr, bool);

pub(super) fn add(catalogue: &mut Catalogue<'_>, map: &Formula) {
    let rule = catalogue.rule;
    let Some(product) =
        map.expr.parts().into_iter().find(|part| (3..=MAX_FACTORS).contains(&factors(part).len()))
    else {
        return;
    };
    let mut orders = orders(&factors(product));
    orders.extend(orders.iter().map(folded).collect::<Vec<_>>());
    let right = product.to_string();
    orders.sort_by_cached_key(|order| (strsim::levenshtein(&order.to_string(), &right), order.to_string()));

    let merged = merged(&factors(product));
    orders.splice(..0, merged.clone());

    let mut rng = SeededRng::new(&["orders"]);
    let words = 0..=top_word(
        rule.draws().iter().find(|draw| draw.map == *map).and_then(|draw| draw.read.bits).unwrap_or(1),
    );
    let trial = |_| {
        let inputs = rule.params.iter().map(|_| Value::from(rng.magnitude(6))).collect();
        (rng.word(&words), inputs, rng.magnitude(3))
    };
    let trials: Vec<_> = (0..100).map(trial).collect();
    // Two orders that agree to the last bit on these are taken to be the same, as scaling by 2 is exact.
    let behaviour = |expr: &Expr, arithmetic| -> Vec<Option<u64>> {
        let value = |(x, inputs, range): &(u64, Vec<Value>, i64)| {
            expr.eval(arithmetic, &Vars { x: (*x).into(), range: *range, ..Vars::of(inputs) })
        };
        trials.iter().map(|trial| value(trial).map(|value| value.double().to_bits())).collect()
    };

    let mut group = catalogue.group(Scope::Curve, "4.3", "Do the operations in the order of the rule.");
    let kinds: &[_] = match map.arithmetic {
        Arithmetic::Exact => &[(Arithmetic::Double, "doubles"), (Arithmetic::Integer(None), "integers")],
        _ => &[(Arithmetic::Double, "doubles")],
    };
    for &(arithmetic, kind) in kinds {
        let mut seen = HashSet::from([behaviour(product, arithmetic)]);
        // A formula that divides by zero would not have survived its first run.
        let mut is_new = |values: Vec<Option<u64>>| !values.contains(&None) && seen.insert(values);
        let new = orders.iter().filter(|order| is_new(behaviour(order, arithmetic)));
        for order in new.take(MAX_ORDERS) {
            let expr = Arc::new(map.expr.rewrite(&mut |part| (part == product).then(|| order.clone())));
            let says = format!("You compute `{expr}` in {kind}, where the rule has `{}`.", map.expr);
            let digest = Hash::Sha256.of(None, format!("{expr} {kind}").as_bytes()).to_string();
            let is_merged = Some(order) == merged.as_ref();
            let name =
                if is_merged { "constants-merged".to_owned() } else { format!("reordered-{digest:.6}") };
            group
                .formula(map, name, says, move |map| (map.expr, map.arithmetic) = (expr.clone(), arithmetic));
        }
    }
}

/// The factors of a product. A divisor in brackets stays whole, as people leave it.
fn factors(expr: &Expr) -> Vec<Factor<'_>> {
    match expr {
        Expr::Binary(Binary::Multiply, pair) => [factors(&pair[0]), factors(&pair[1])].concat(),
        Expr::Binary(Binary::Divide, pair) => [factors(&pair[0]), vec![(&pair[1], true)]].concat(),
        _ => vec![(expr, false)],
    }
}

/// Every way to work out the product of these factors.
fn orders(factors: &[Factor<'_>]) -> Vec<Expr> {
    match factors {
        [(only, false)] => return vec![(*only).clone()],
        // People write 1 / (1 - u), but hardly 1 / 100.
        [(Expr::Constant(_), true)] => return Vec::new(),
        [(only, true)] => return vec![Expr::constant(1).binary(Binary::Divide, (*only).clone())],
        _ => {}
    }
    let mut found = Vec::new();
    for split in 1..(1_usize << factors.len()) - 1 {
        let side = |wanted, invert: bool| -> Vec<Factor<'_>> {
            let chosen = factors.iter().enumerate().filter(|(at, _)| split >> at & 1 == wanted);
            chosen.map(|(_, &(factor, divides))| (factor, divides ^ invert)).collect()
        };
        let (lefts, divisor) = (orders(&side(1, false)), side(0, true));
        let mut join = |op, rights: Vec<Expr>| {
            found.extend(
                lefts
                    .iter()
                    .flat_map(|left| rights.iter().map(move |right| left.clone().binary(op, right.clone()))),
            );
        };
        // A product is the same either way round, and nobody divides by a reciprocal.
        if split & 1 == 1 {
            join(Binary::Multiply, orders(&side(0, false)));
        }
        if divisor.iter().any(|(_, divides)| !divides) {
            join(Binary::Divide, orders(&divisor));
        }
    }
    found
}

/// The commonest other order: a last constant is multiplied into the one before it, as 0.99 * 100 is 99.
fn merged(factors: &[Factor<'_>]) -> Option<Expr> {
    let mut factors: Vec<(Expr, bool)> =
        factors.iter().map(|&(factor, divides)| (folded(factor), divides)).collect();
    let is_constant = |factor: &(Expr, bool)| matches!(factor, (Expr::Constant(_), false));
    let (last, _) = factors.pop_if(|factor| is_constant(factor))?;
    let (before, _) = factors.iter_mut().rfind(|factor| is_constant(factor))?;
    *before = folded(&before.clone().binary(Binary::Multiply, last));
    let mut factors = factors.into_iter();
    let (first, _) = factors.next()?;
    Some(factors.fold(first, |left, (right, divides)| {
        left.binary(if divides { Binary::Divide } else { Binary::Multiply }, right)
    }))
}

/// With the constant parts worked out exactly, as Go's compiler and people do.
fn folded(expr: &Expr) -> Expr {
    let Expr::Binary(op, pair) = expr else { return expr.clone() };
    let [a, b] = pair.each_ref().map(folded);
    let value = match (op, &a, &b) {
        (Binary::Add, Expr::Constant(a), Expr::Constant(b)) => a.exact.checked_add(&b.exact),
        (Binary::Subtract, Expr::Constant(a), Expr::Constant(b)) => a.exact.checked_sub(&b.exact),
        (Binary::Multiply, Expr::Constant(a), Expr::Constant(b)) => a.exact.checked_mul(&b.exact),
        (Binary::Divide, Expr::Constant(a), Expr::Constant(b)) => {
            a.exact.checked_div(&b.exact).filter(|q| q.is_integer())
        }
        _ => None,
    };
    value.map_or_else(|| a.binary(*op, b), Expr::constant)
}
