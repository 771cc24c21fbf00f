//! From `read`, `map` and `collect` to a draw (clauses 3 to 5).

use std::sync::Arc;

use super::scope::Scope;
use crate::document::{Checked, Node, Toml};
use crate::generator::Output;
use crate::rule::expr::{Arithmetic, Binary, Expr, Unary, Vars};
use crate::rule::{
    BlockEnd, Collect, Count, DOUBLE_BITS, Draw, Endian, Exception, Exhausted, Formula, Kind, Multiple, Pick,
    Pool, Read, Stream,
};

pub(super) const OUTPUTS: [(&str, Output); 3] =
    [("double", Output::Double), ("word", Output::Word), ("below", Output::Below)];
const PICKS: [Pick; 3] = [Pick::REMOVE, Pick::SHUFFLE, Pick::FORWARD];

/// The draw of a table. The caller gives it its place in the rule.
pub(super) fn draw(table: &Node, stream: &Stream, scope: &Scope<'_>) -> Checked<Draw> {
    let collect = table.optional("collect", |node| collect(node, scope))?;
    let is_ranged =
        collect.as_ref().is_some_and(|it| matches!(it.count, Count::Each(_)) || it.pool.is_some());
    let (scope, node) = (scope.with("range", is_ranged.then_some(Expr::Range)), table.need("read")?);
    let words = node.whole("bits").filter(|bits: &u8| *bits <= 64).map(|bits| Expr::constant(1_i128 << bits));
    let scope = scope.with_spare("words", words);
    let read = read(node, stream, &scope)?;
    let word = match (&read.output, wider_by(node)) {
        (Some((Output::Double, _)), _) => Expr::Word.binary(Binary::Divide, Expr::constant(1_i128 << DOUBLE_BITS)),
        (_, 0) => Expr::Word,
        (_, more) if read.start == more && read.below.is_none() && read.endian == Endian::Big && collect.is_none() => {
            Expr::Digest(Some(more)).binary(Binary::Multiply, Expr::constant(1_i128 << 64)).binary(Binary::Add, Expr::Word)
        }
        _ => return node.need("bits")?.fail("a word past 64 bits is the start of the digest, read once: it takes no `start`, `below`, `endian` or `collect`"),
    };
    let map = table.optional("map", |node| formula(node, &scope.with("x", Some(word.clone()))))?;
    let (map, meaning) = split(map.unwrap_or_else(|| Formula::plain(word)));
    Ok(Draw { id: 0, name: "".into(), stream: 0, restarts: false, read, map, meaning, collect })
}

/// By how many bits a word is wider than the 64 that the engine reads. The bits above those come from the digest.
fn wider_by(read: &Node) -> usize {
    read.whole::<usize>("bits").unwrap_or(0).saturating_sub(64)
}

/// Parts a formula such as `gems[floor(x / 2^32 * 7)]` into the whole number that it makes of the word, whose
/// steps and faults are then known, and what that number means.
fn split(map: Formula) -> (Formula, Option<Formula>) {
    let mut numbers = Vec::new();
    let meaning = map.expr.rewrite(&mut |part| {
        let is_whole = matches!(part, Expr::Unary(Unary::Round(_), _))
            || matches!(part, Expr::Binary(Binary::Remainder, pair) if pair[0] == Expr::Word);
        let is_taken = is_whole && part.is_curve() && part.has_word() || *part == Expr::Word;
        is_taken.then(|| numbers.push(part.clone())).map(|()| Expr::Word)
    });
    numbers.dedup();
    match &numbers[..] {
        [number] if !map.expr.is_curve() && *number != Expr::Word && map.is_bare() => {
            let with = |expr| Formula { arithmetic: map.arithmetic, ..Formula::plain(expr) };
            (Formula { undefined_if: map.undefined_if.clone(), ..with(number.clone()) }, Some(with(meaning)))
        }
        _ => (map, None),
    }
}

fn output(node: &Node, stream: &Stream, scope: &Scope<'_>) -> Checked<Option<(Output, Arc<Expr>)>> {
    let own_keys = ["output", "bound"];
    let Stream::Generated(algorithm, _) = stream else {
        return own_keys
            .iter()
            .find_map(|key| node.get(key))
            .map_or(Ok(None), |stray| stray.fail_key("this goes with a `generator`"));
    };
    if let Some((_, stray)) = node.entries()?.iter().find(|(key, _)| !own_keys.contains(&key.as_str())) {
        return stray
            .fail_key("a generator gives numbers, not digests: `read` takes just `output`, and `bound`");
    }
    let output = node
        .need("output")?
        .choice(&Vec::from_iter(OUTPUTS.into_iter().filter(|(_, it)| algorithm.offers(*it))))?;
    match (output, node.get("bound")) {
        (Output::Below, _) => Ok(Some((output, scope.expression(node.need("bound")?)?))),
        (_, Some(stray)) => stray.fail_key("this goes with `output = \"below\"`"),
        (_, None) => Ok(Some((output, Arc::new(Expr::Range)))),
    }
}

fn read(node: &Node, stream: &Stream, scope: &Scope<'_>) -> Checked<Read> {
    let output = output(node, stream, scope)?;
    if node.one_of(&["bits", "bytes"])?.is_none() && output.is_none() {
        return node.fail("give the width of a word, such as `bits = 32`; a hex digit is 4 bits");
    }
    let exhausted = node.optional("exhausted", |node| match node.number() {
        Ok(result) if result.is_finite() => Ok(Exhausted::Result(result.into())),
        _ => node.choice(&[
            ("refuse", Exhausted::Refuse),
            ("tail", Exhausted::Tail),
            ("last", Exhausted::Last),
        ]),
    })?;
    Ok(Read {
        bits: node.whole("bits").map(|bits: usize| bits.min(64)),
        endian: if node.is("endian", "little") { Endian::Little } else { Endian::Big },
        start: node.whole("start").unwrap_or(0) + wider_by(node),
        slide: node
            .get("start")
            .filter(|start| start.text().is_ok())
            .map(|start| scope.expression(start))
            .transpose()?,
        output,
        step: node.whole("step"),
        per_block: node.whole("per_block"),
        below: node.optional("below", |below| scope.expression(below))?,
        tries: node.whole("tries"),
        exhausted: exhausted.unwrap_or(Exhausted::Undefined),
        skip_range_one: node.flag("skip_range_one"),
        block_end: if node.flag("joined") { BlockEnd::Join } else { BlockEnd::Drop },
    })
}

/// A formula in exact arithmetic as plain text, or a table that says which arithmetic.
pub(super) fn value(node: &Node, scope: &Scope<'_>) -> Checked<Formula> {
    match node.value {
        Toml::Table(_) => formula(node, scope),
        _ => Ok(Formula::plain(Expr::clone(&*scope.expression(node)?))),
    }
}

fn formula(node: &Node, scope: &Scope<'_>) -> Checked<Formula> {
    let Some((kind, text)) = node.one_of(&["double", "exact"])? else {
        return node.fail(
            "give the formula as `double = \"…\"` or `exact = \"…\"`, as the casino's code works it out",
        );
    };
    let instant = |node: &Node| {
        let divisor = node.need("divisor")?.integer(0..=u32::MAX.into())?;
        Ok(Exception {
            when: Multiple { divisor, bits: node.whole("bits") }.condition(),
            gives: node.need("result")?.value()?,
        })
    };
    let string = node.flag("string");
    let bound =
        ["clamp", "instant", "undefined_from"].into_iter().find_map(|key| Some((key, node.get(key)?)));
    if let (true, Some((key, other))) = (string, bound) {
        return other.fail_key(format!("`{key}` does not go with `string`; the formula can use min and max"));
    }
    let clamp = node.optional("clamp", |clamp| clamp.list(Node::number))?;
    Ok(Formula {
        expr: scope.expression(text)?,
        arithmetic: if kind == "double" { Arithmetic::Double } else { Arithmetic::Exact },
        clamp: clamp.and_then(|clamp| clamp.try_into().ok()).unwrap_or(Formula::UNCLAMPED),
        undefined_from: node.optional("undefined_from", |from| scope.expression(from))?,
        undefined_if: node.optional("undefined_if", |condition| scope.expression(condition))?,
        exception: node.optional("instant", instant)?,
        string,
    })
}

fn collect(node: &Node, scope: &Scope<'_>) -> Checked<Collect> {
    // An input must be of the kind that fits. Anything else is checked when a round is tried.
    let expression = |node: &Node, fits: fn(&Kind) -> bool, right: &str| match scope.expression(node)? {
        expr if scope.kind(&expr).is_none_or(fits) => Ok(expr),
        _ => node.fail(format!("this input must be declared as {right}")),
    };
    let count = match node.one_of(&["count", "each"])? {
        Some(("each", list)) => {
            Count::Each(expression(list, |kind| matches!(kind, Kind::List(_)), "{ list = true, … }")?)
        }
        Some((_, count)) => {
            Count::Number(expression(count, |kind| matches!(kind, Kind::Integer(_)), "{ min = …, max = … }")?)
        }
        None => return node.fail("give `count`: a number, or the name of an input"),
    };
    let pool = match node.one_of(&["sum", "remove", "shuffle", "forward"])? {
        None | Some(("sum", _)) => None,
        Some((_, items)) if matches!(count, Count::Each(_)) => {
            return items.fail_key("this needs `count`, not `each`");
        }
        Some((how, items)) => {
            let items = match items.list(|end| Ok(end.as_whole().unwrap_or(0))).as_deref() {
                Ok(&[first, last]) => Arc::new(Expr::literal(Vec::from_iter(first..=last))),
                _ => match scope.expression(items)? {
                    lookup if lookup.lookup().is_some() => lookup,
                    // A shoe of many decks is put together once, and not in each round.
                    items => items
                        .value(Arithmetic::Exact, &Vars::default())
                        .map_or(items.clone(), |all| Arc::new(Expr::literal(all.into_owned()))),
                },
            };
            PICKS.into_iter().find(|pick| pick.name == how).map(|pick| Pool { items, pick })
        }
    };
    Ok(Collect { count, pool })
}
