//! Ways to reject the wrong words, give up too soon, or fall back wrongly (clauses 3.2 to 3.4).

use std::sync::Arc;

use super::template::WrongFormula;
use super::{Catalogue, Hook, Scope};
use crate::rule::expr::Expr;
use crate::rule::{Draw, DrawView, Exhausted};
use crate::value::Value;

/// A name, what the verifier does, and its limit where there are `words` in all and the result is taken mod
/// `n`.
const LIMITS: [[&str; 3]; 7] = [
    ["limit-inclusive", "accept a word equal to the limit", "limit + 1"],
    ["limit-one-lower", "reject the last word below the limit", "limit - min(words - limit, 1)"],
    ["limit-one-range-lower", "set the limit a whole range too low", "limit - n"],
    ["limit-always-one-lower", "reject the last word below the limit, for a power of two too", "limit - 1"],
    ["limit-at-most-the-top-word", "reject the highest word for a power of two", "min(limit, words - 1)"],
    ["power-of-two-never-rejects", "reject nothing for a power of two", "words - words % n"],
    ["power-of-two-rejects", "reject the top words for a power of two too", "words - 1 - (words - 1) % n"],
];

pub(super) fn add(catalogue: &mut Catalogue<'_>, draw: DrawView<'_>) {
    if let (Some(below), Some(bits)) = (&draw.read.below, draw.read.bits) {
        limit(catalogue, &draw, below, bits);
        retries(catalogue, draw);
        fallback(catalogue, draw, bits);
    }
}

fn limit(catalogue: &mut Catalogue<'_>, draw: &Draw, right: &Expr, bits: usize) {
    let (n, words) = (draw.map.modulus(), &Expr::constant(1_i128 << bits));
    // The later rows need a modulus, and one that can be a power of two.
    let rows = n.map_or(2, |n| if matches!(n, Expr::Constant(_)) { 3 } else { LIMITS.len() });
    let shown = if let Expr::Constant(limit) = right { format!(" of {limit}") } else { String::new() };
    let fix = "Keep a word exactly when it is below the rule's limit: compare with `<`.";
    let mut group = catalogue.group(Scope::Round, "3.2", fix);
    for [name, does, text] in &LIMITS[..rows] {
        let wrong = Arc::new(WrongFormula::new(text).with(&[
            ("limit", right),
            ("words", words),
            ("n", n.unwrap_or(words)),
        ]));
        let says = format!("You {does}{}.", if does.ends_with("limit") { &shown } else { "" });
        group.draw(draw, *name, says, move |draw| draw.read.below = Some(wrong.clone()));
    }
    group.fix = "Pass over each word that is not below the rule's limit.";
    let says = "You reject no word, so that low results come up too often.";
    group.draw(draw, "rejection-missing", says, |draw| draw.read.below = None);

    let mut group = catalogue.group(Scope::Round, "3.2", "0 is a word like any other.");
    let reject = Hook::Word(Arc::new(|word, bits| Ok(if word == 0 { 1 << bits } else { word })));
    group.hook("zero-word-rejected", "You pass over a word of 0, as if it were missing.", reject);
}

fn retries(catalogue: &mut Catalogue<'_>, draw: DrawView<'_>) {
    let all = draw.read.tries.or((!draw.is_endless()).then(|| draw.words_in_block()));
    let most = all.and_then(|all| u32::try_from(all - 1).ok()).unwrap_or(1000);
    let usual = if all.is_some() {
        Vec::from_iter(1..32)
    } else {
        (1..=17).chain([20, 32, 50, 64, 100, 101, 128]).collect()
    };
    let counts = catalogue.numbers(usual, 1..=most).into_iter().map(|tries| tries as usize);
    let mut group =
        catalogue.group(Scope::Round, "3.3", "Go on until a word is kept or no whole word is left.");
    for tries in counts {
        let (name, says) = match all {
            Some(all) if tries + 1 == all => {
                ("last-word-dropped".to_owned(), format!("You never try the last of the {all} words."))
            }
            _ => (format!("gives-up-after-{tries}"), format!("You give up after {tries} rejected words.")),
        };
        group.draw(&draw, name, says, move |Draw { read, .. }| {
            read.tries = Some(tries);
            if read.exhausted == Exhausted::Undefined {
                read.exhausted = Exhausted::Refuse;
            }
        });
        if tries > 1 {
            let says =
                format!("You keep word {tries} whatever it is: your retries stop after {}.", tries - 1);
            group.draw(&draw, format!("retries-only-{}", tries - 1), says, move |Draw { read, .. }| {
                (read.tries, read.exhausted) = (Some(tries), Exhausted::Last);
            });
        }
    }
}

fn fallback(catalogue: &mut Catalogue<'_>, draw: DrawView<'_>, bits: usize) {
    let read = &draw.read;
    let mut others = vec![
        ("throws".to_owned(), "throw".to_owned(), Exhausted::Refuse),
        ("is-nothing".to_owned(), "return null, undefined or NaN".to_owned(), Exhausted::Result(Value::Null)),
        ("is-the-tail".to_owned(), "use the digits after the last whole word".to_owned(), Exhausted::Tail),
        ("is-the-last-word".to_owned(), "use the last of them all the same".to_owned(), Exhausted::Last),
    ];
    let has_tail = !(draw.stream.block_bits() - read.start).is_multiple_of(bits);
    others.retain(|(.., other)| has_tail || *other != Exhausted::Tail);
    let mut values = vec![("zero", 0.0), ("minus-one", -1.0)];
    match read.exhausted {
        Exhausted::Undefined => return,
        Exhausted::Result(Value::Number(right)) => values.extend([
            ("one-lower", right - 1.0),
            ("one-higher", right + 1.0),
            ("scaled-twice", right / 100.0),
            ("not-scaled", right * 100.0),
            ("scaled-three-times", right / 10_000.0),
            ("minus-one-scaled", -100.0),
        ]),
        _ => {}
    }
    let value = |(name, value)| {
        (format!("is-{name}"), format!("return {value}"), Exhausted::Result(Value::Number(value)))
    };
    others.extend(values.into_iter().map(value));
    if let Exhausted::Result(right) = read.exhausted.clone() {
        let mut group =
            catalogue.group(Scope::Round, "3.4", "Test for a missing value, not for a false one.");
        group.result(
            "zero-result-is-the-fallback",
            "You give the fallback for a result of 0.",
            move |answer| Ok(if answer == Value::from(0) { right.clone() } else { answer }),
        );
    }
    let mut group =
        catalogue.group(Scope::Round, "3.4", "When every word is rejected, do what the rule says.");
    for (name, does, other) in others.into_iter().filter(|(.., other)| *other != read.exhausted) {
        let says = format!("When every word is rejected, you {does}.");
        group.draw(&draw, format!("fallback-{name}"), says, move |draw| draw.read.exhausted = other.clone());
    }
}
