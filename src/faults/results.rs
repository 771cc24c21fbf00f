//! Ways to spoil a right result on its way out (clauses 2.6 and 6).

use std::sync::Arc;

use super::words::{PAD_FIX, UNPADDED, ZEROS_DROPPED, unpadded};
use super::{Catalogue, Row, Scope};
use crate::random::SeededRng;
use crate::rule::expr::{Arithmetic, Expr, Function, Unary};
use crate::value::Value;

fn each_text(result: &Value, change: impl Fn(&str) -> Value) -> Value {
    result.map_leaves(&|leaf| leaf.text().map(&change))
}

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    let rule = catalogue.rule;
    let mut rng = SeededRng::new(&["example"]);
    let Some(example) = (0..64).find_map(|_| rule.run(&rule.ordinary_inputs(&mut rng), &[]).ok()) else {
        return;
    };
    let (formulas, is_list) = (rule.body.formulas(), example.items().is_some());
    if is_list {
        order(catalogue);
    }
    if formulas.iter().any(|formula| formula.string) {
        let mut group =
            catalogue.group(Scope::Round, "6.2", "Keep the integer exact, and give it as a decimal string.");
        let says = "You give a JSON number, which cannot hold every value.";
        group.result("string-as-number", says, |result| Ok(each_text(&result, reread)));
        group.result("string-through-double", "You pass the exact result through a double.", |result| {
            Ok(each_text(&result, |text| format!("{:.0}", text.parse().unwrap_or(f64::NAN)).into()))
        });
    } else if !rule.streams.is_empty()
        && rule.labels().is_empty()
        && example.leaves().iter().all(|leaf| leaf.text().is_some())
    {
        hex(catalogue);
    } else if example.leaves().iter().any(|leaf| leaf.number().is_some()) {
        let rounds = |expr: &Expr| expr.has(&|part| matches!(part, Expr::Unary(Unary::Round(_), _)));
        numbers(
            catalogue,
            formulas
                .iter()
                .all(|it| it.arithmetic == Arithmetic::Exact || rounds(&it.expr) || !it.expr.is_arithmetic()),
            is_list,
        );
    }
}

fn order(catalogue: &mut Catalogue<'_>) {
    let result = &catalogue.rule.body.result;
    let mut group = catalogue.group(
        Scope::Order,
        "5.5",
        "Give the list in the order of the rule; sort numbers as numbers.",
    );
    let reorder = |order: fn(&mut Vec<Value>)| {
        move |mut result| {
            if let Value::List(items) = &mut result {
                order(items);
            }
            Ok(result)
        }
    };
    if let Expr::Call(Function::Sort, list) = &*result.expr
        && list.len() == 1
    {
        let (says, unsorted) =
            ("You give the list as drawn, where the rule sorts it.", Arc::new(list[0].clone()));
        group.formula(result, "list-unsorted", says, move |result| result.expr = unsorted.clone());
    } else {
        let says = "You sort the list, where the rule gives it as drawn.";
        group.result("list-sorted", says, |mut result| {
            result.sort();
            Ok(result)
        });
    }
    let says = "You sort the list as text, as JavaScript's `sort` does by default.";
    group.result("list-sorted-as-text", says, reorder(|items| items.sort_by_cached_key(Value::json)));
    group.result("list-reversed", "You give the list in reverse.", reorder(|items| items.reverse()));
}

fn hex(catalogue: &mut Catalogue<'_>) {
    let mut add = |(name, says): (&str, &str), fix, change: fn(&str) -> String| {
        let mut group = catalogue.group(Scope::Round, "2.6", fix);
        group.result(name, says, move |answer| Ok(each_text(&answer, |hex| Value::Text(change(hex)))));
    };
    add(UNPADDED, PAD_FIX, unpadded);
    add(ZEROS_DROPPED, PAD_FIX, |hex| format!("{:0>1}", hex.trim_start_matches('0')));
    add(("hex-upper-case", "You write hex in upper case."), "Write hex in lower case.", str::to_uppercase);
    add(("hex-prefixed", "You put 0x before the hex."), "Write the digits alone.", |hex| format!("0x{hex}"));
    let says = "You write a byte above 0x7f as ffffff and its digits.";
    add(("hex-sign-extended", says), "Mask each byte with 0xff.", |hex| {
        let bytes = hex::decode(hex).unwrap_or_default();
        bytes.iter().map(|byte| format!("{:02x}", i32::from(byte.cast_signed()))).collect()
    });
}

/// A fault of each number in a result.
type Change = Row<fn(f64) -> Value>;

const OFF_BY_ONE: [Change; 2] = [
    ("result-one-higher", "give results that are one too high", |n| Value::Number(n + 1.0)),
    ("result-one-lower", "give results that are one too low", |n| Value::Number(n - 1.0)),
];

const SCALED: [Change; 3] = [
    ("result-in-whole-units", "give 71.11 where the op counts hundredths", |n| Value::Number(n / 100.0)),
    ("result-scaled-twice", "give a result that is 100 times too large", |n| Value::Number(n * 100.0)),
    ("result-rescaled", "divide the result by 100, multiply it again and floor, which loses a unit", |n| {
        Value::Number((n / 100.0 * 100.0).floor())
    }),
];

const WRAPPED: Change = ("result-wraps-at-int32", "pass the result through a signed 32-bit integer", |n| {
    let half = f64::from(1_u32 << 31);
    Value::Number((n.rem_euclid(half * 2.0) + half) % (half * 2.0) - half)
});
const QUOTED: Change = ("number-as-string", "give the number as a string", |n| Value::Text(n.to_string()));
const FALSY: Change = ("zero-result-is-nothing", "give null for a result of 0", |n| {
    if n == 0.0 { Value::Null } else { Value::Number(n) }
});

fn numbers(catalogue: &mut Catalogue<'_>, whole: bool, is_list: bool) {
    let each = |change: Arc<dyn Fn(f64) -> Value + Send + Sync>| {
        move |result: Value| Ok(result.map_leaves(&|leaf| leaf.number().map(&*change)))
    };
    let (digits, places) = (catalogue.numbers([15, 16], 1..=16), catalogue.numbers([12], 1..=17));
    let mut group = catalogue.group(Scope::Round, "6.1", "Give the double with all its digits.");
    for digits in digits.into_iter().filter(|_| !whole).map(|digits| digits as usize) {
        let print = each(Arc::new(move |n| reread(&format!("{n:.*e}", digits - 1))));
        group.result(
            format!("printed-to-{digits}-digits"),
            format!("You keep {digits} significant digits."),
            print,
        );
    }
    for places in places.into_iter().filter(|_| !whole).map(|places| places as usize) {
        let print = each(Arc::new(move |n| reread(&format!("{n:.places$}"))));
        group.result(
            format!("printed-to-{places}-places"),
            format!("You keep {places} decimal places."),
            print,
        );
    }
    let base = if is_list { "5.5" } else { "6.1" };
    for (applies, changes, clause, fix) in [
        (whole, &OFF_BY_ONE[..], base, "Count from the same number as the rule."),
        (whole && !is_list, &SCALED, "6.1", "Keep the result as a whole number of the op's unit."),
        (whole, &[WRAPPED], "6.1", "Do not use `| 0`, `~~`, `&` or an Int on a result that can pass 2^31."),
        (true, &[QUOTED], "6.1", "Give a JSON number."),
        (!is_list, &[FALSY], "6.1", "Test for a missing value, not for a false one."),
    ] {
        let mut group = catalogue.group(Scope::Round, clause, fix);
        for &(name, does, change) in changes.iter().filter(|_| applies) {
            group.result(name, format!("You {does}."), each(Arc::new(change)));
        }
    }
}

fn reread(text: &str) -> Value {
    text.parse().map_or(Value::Null, Value::Number)
}
