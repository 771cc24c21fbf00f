//! From the tables of an op to the stages of its rule.

use std::sync::Arc;

use super::inputs::Inputs;
use super::template;
use crate::document::{Checked, Node, Value};
use crate::reference::expr::{Arithmetic, Expr};
use crate::reference::{
    Answer, BlockEnd, Collect, Count, Derive, Endian, Exhausted, Gather, Hash, Instant, Kind, MAX_DRAWS, Map,
    Pick, Read, Rule, Source, Win,
};

/// The most items that a round can pick from.
const MAX_ITEMS: i64 = 1000;

const DERIVE_KEYS: &[&str] = &["hmac", "hash", "key", "message", "given", "first_block"];
const READ_KEYS: &[&str] = &[
    "bits",
    "bytes",
    "endian",
    "start",
    "step",
    "per_block",
    "joined",
    "below",
    "tries",
    "exhausted",
    "skip_range_one",
];
const MAP_KEYS: &[&str] = &["double", "exact", "clamp", "instant", "undefined_from", "string"];
const COLLECT_KEYS: &[&str] = &["count", "each", "sum", "remove", "shuffle", "sort"];

/// Each stage with its keys and an example of them.
const STAGES: [(&str, &[&str], &str); 4] = [
    ("derive", DERIVE_KEYS, r#"hmac = "sha256", key = "{server_seed}", message = "{client_seed}:{nonce}""#),
    ("read", READ_KEYS, "bits = 32"),
    ("map", MAP_KEYS, r#"double = "floor(x / 2^32 * 37)""#),
    ("collect", COLLECT_KEYS, "count = 3"),
];

/// Checks that each stage is a table, and that no key of one stands in another or outside them.
pub(super) fn are_in_place(op: &Node) -> Checked<()> {
    for (stage, keys, example) in STAGES {
        if let Some(node) =
            op.get(stage).filter(|node| !matches!(node.value, Value::Table(_) | Value::Bool(false)))
        {
            return node.fail(format!("expected a table, such as {{ {example} }}"));
        }
        let others =
            STAGES.iter().filter(|(other, ..)| *other != stage).filter_map(|(other, ..)| op.get(other));
        if let Some(stray) = others.chain([op]).find_map(|table| keys.iter().find_map(|key| table.get(key))) {
            return stray.fail_key(format!("this belongs inside `{stage} = {{ … }}`"));
        }
    }
    Ok(())
}

pub(super) fn rule(op: &Node, inputs: &Inputs) -> Checked<Rule> {
    let extras: &[&str] = if op.get("inner").is_some() { &["block", "inner"] } else { &["block"] };
    let collect = op.optional("collect", |node| collect(node, inputs))?;
    let ranged = collect
        .as_ref()
        .is_some_and(|c| matches!(c.count, Count::Each(_)) || matches!(c.gather, Gather::Pick(..)));
    let scope = Scope { inputs, word: op.get("read").is_some(), ranged };
    let read = op.optional("read", |node| read(node, Scope { word: false, ..scope }))?;
    let map = op.optional("map", |node| map(node, scope))?;
    Ok(Rule {
        params: inputs.params.as_slice().into(),
        inner: op
            .optional("inner", |node| derive(node.only(&["hmac", "hash", "key", "message"])?, inputs, &[]))?,
        source: op.optional("derive", |node| source(node, inputs, extras))?,
        map: map.or_else(|| read.as_ref()?.bits.map(|_| Map::identity())),
        read,
        collect,
        win: op.flag("win")?.then_some(Win::STRICT),
        ..Rule::default()
    })
}

/// The input that `node` names, which must be of a kind that `fits`.
fn input(node: &Node, inputs: &Inputs, fits: fn(&Kind) -> bool, right: &str) -> Checked<usize> {
    match inputs.find(node.text()?, &[]) {
        Ok((position, kind)) if fits(kind) => Ok(position),
        Ok(_) => node.fail(format!("this input must be declared as {right}")),
        Err(message) => node.fail(message),
    }
}

fn source(node: &Node, inputs: &Inputs, extras: &[&str]) -> Checked<Source> {
    match node.only(DERIVE_KEYS)?.get("given") {
        Some(given) if node.entries()?.len() > 1 => given.fail_key("a `given` digest takes no other key"),
        Some(given) => input(given, inputs, |kind| *kind == Kind::Hex, "\"hex\"").map(Source::Given),
        None => derive(node, inputs, extras).map(Source::Hashed),
    }
}

fn derive(node: &Node, inputs: &Inputs, extras: &[&str]) -> Checked<Derive> {
    let template = |key| template::parse(node.need(key)?, inputs, extras);
    let Some((kind, hash)) = node.one_of(&["hmac", "hash"])? else {
        return node.fail("give `hmac = \"sha256\"` with a key, or `hash = \"sha256\"` for a plain hash");
    };
    Ok(Derive {
        hash: hash.choice(&[("sha256", Hash::Sha256), ("sha512", Hash::Sha512)])?,
        key: match (kind, node.get("key")) {
            ("hash", Some(key)) => {
                return key.fail_key("a plain hash has no key; write `hmac` in place of `hash`");
            }
            ("hash", None) => None,
            _ => Some(template("key")?),
        },
        message: template("message")?,
        first_block: node.optional("first_block", |first| first.integer(0..=1_000_000))?.unwrap_or(0),
    })
}

/// The names that an expression may use.
#[derive(Clone, Copy)]
struct Scope<'a> {
    inputs: &'a Inputs,
    word: bool,
    ranged: bool,
}

fn expression(node: &Node, scope: Scope<'_>) -> Checked<Arc<Expr>> {
    let whole = match node.value {
        Value::Integer(value) => Some(value),
        _ => node.answer().ok().and_then(|answer| answer.integer()),
    };
    if let Some(value) = whole {
        return Ok(Arc::new(Expr::constant(i128::from(value))));
    }
    let resolve = |name: &str| match (name, scope.inputs.find(name, &["x"])) {
        ("x", _) if scope.word => Ok(Expr::Word),
        ("x", _) => Err("`x` is the word that `read` gave, and there is none here".to_owned()),
        ("range", _) if scope.ranged => Ok(Expr::Range),
        ("range", _) => Err("`range` needs a `collect` with `each`, `remove` or `shuffle`".to_owned()),
        (_, Ok((position, Kind::Integer(_) | Kind::Amount | Kind::Nonce))) => {
            Ok(Expr::Input(position, name.to_owned()))
        }
        (_, Ok(_)) => Err("this input is not a number".to_owned()),
        (_, Err(_)) if scope.word && (name.len() == 1 || ["hash", "float", "word"].contains(&name)) => {
            Err("unknown name; the word that `read` gave is `x`, and a constant is written out".to_owned())
        }
        (_, Err(message)) => Err(message),
    };
    Expr::parse(node.text()?, &resolve)
        .map(Arc::new)
        .or_else(|error| node.fail_within(error.span, error.message))
}

fn read(node: &Node, scope: Scope<'_>) -> Checked<Read> {
    let size = |key, range| node.only(READ_KEYS)?.optional(key, |node| node.integer::<usize>(range));
    let bits = size("bits", 1..=64)?;
    if node.one_of(&["bits", "bytes"])?.is_none() || bits.is_none() && !node.flag("bytes")? {
        return node.fail("give the width of a word, such as `bits = 32`; a hex digit is 4 bits");
    }
    let exhausted = node.optional("exhausted", |node| match node.number() {
        Ok(result) if result.is_finite() => Ok(Exhausted::Result(Answer::Number(result))),
        _ => node.choice(&[
            ("refuse", Exhausted::Refuse),
            ("tail", Exhausted::Tail),
            ("last", Exhausted::Last),
        ]),
    })?;
    let endian =
        node.optional("endian", |node| node.choice(&[("big", Endian::Big), ("little", Endian::Little)]))?;
    Ok(Read {
        bits,
        endian: endian.unwrap_or(Endian::Big),
        start: size("start", 0..=511)?.unwrap_or(0),
        step: size("step", 1..=512)?,
        per_block: size("per_block", 1..=512)?,
        below: node.optional("below", |below| expression(below, scope))?,
        tries: size("tries", 1..=1000)?,
        exhausted: exhausted.unwrap_or(Exhausted::Undefined),
        skip_range_one: node.flag("skip_range_one")?,
        block_end: if node.flag("joined")? { BlockEnd::Join } else { BlockEnd::Drop },
    })
}

fn pair<T: PartialOrd>(node: &Node, read: impl Fn(&Node) -> Checked<T>) -> Checked<[T; 2]> {
    match <[T; 2]>::try_from(node.list(read)?) {
        Ok(pair) if pair[0] < pair[1] => Ok(pair),
        _ => node.fail("expected [least, greatest], the second above the first"),
    }
}

fn map(node: &Node, scope: Scope<'_>) -> Checked<Map> {
    node.only(MAP_KEYS)?;
    let Some((kind, formula)) = node.one_of(&["double", "exact"])? else {
        return node.fail(
            "give the formula as `double = \"…\"` or `exact = \"…\"`, as the casino's code works it out",
        );
    };
    let instant = |node: &Node| {
        let divisor = node.only(&["divisor", "bits", "result"])?.need("divisor")?.integer(2..=1_000_000)?;
        Ok(Instant {
            divisor,
            bits: node.optional("bits", |bits| bits.integer(1..=64))?,
            result: node.need("result")?.integer::<i32>(0..=1_000_000_000)?.into(),
        })
    };
    let string = node.flag("string")?;
    if let (true, Some((key, other))) =
        (string, node.one_of(&["clamp"])?.or(node.one_of(&["instant", "undefined_from"])?))
    {
        return other.fail_key(format!("`{key}` does not go with `string`; the formula can use min and max"));
    }
    Ok(Map {
        expr: expression(formula, scope)?,
        arithmetic: if kind == "double" { Arithmetic::Double } else { Arithmetic::Exact },
        clamp: node.optional("clamp", |clamp| pair(clamp, Node::number))?.unwrap_or(Map::UNCLAMPED),
        undefined_from: node.optional("undefined_from", |from| expression(from, scope))?,
        instant: node.optional("instant", instant)?,
        string,
    })
}

/// The value of `sort` for a list that the op gives in ascending order, and takes in any.
const ANY_ORDER: &str = "any";

pub(super) fn is_order_free(collect: &Node) -> bool {
    collect.get("sort").is_some_and(|sort| sort.text().is_ok_and(|text| text == ANY_ORDER))
}

fn collect(node: &Node, inputs: &Inputs) -> Checked<Collect> {
    let count = match node.only(COLLECT_KEYS)?.one_of(&["count", "each"])? {
        Some(("each", list)) => {
            Count::Each(input(list, inputs, |kind| matches!(kind, Kind::List(_)), "{ list = true, … }")?)
        }
        Some((_, count)) if count.text().is_ok() => Count::Input(input(
            count,
            inputs,
            |kind| matches!(kind, Kind::Integer(_)),
            "{ min = …, max = … }",
        )?),
        Some((_, count)) => Count::Fixed(count.integer(1..=MAX_DRAWS.try_into().unwrap_or(0))?),
        None => return node.fail("give `count`: a number, or the name of an input"),
    };
    let gather = match node.one_of(&["sum", "remove", "shuffle"])? {
        None => Gather::List,
        Some(("sum", _)) => node.flag("sum").map(|_| Gather::Sum)?,
        Some((_, items)) if matches!(count, Count::Each(_)) => {
            return items.fail_key("this needs `count`, not `each`");
        }
        Some((how, items)) => {
            let [first, last] = pair(items, |item| item.integer(0..=MAX_ITEMS))?;
            Gather::Pick(first..=last, if how == "remove" { Pick::Remove } else { Pick::Shuffle })
        }
    };
    let sort = match node.get("sort") {
        Some(sort) if sort.text().is_ok() => sort.choice(&[(ANY_ORDER, true)])?,
        _ => node.flag("sort")?,
    };
    Ok(Collect { count, gather, sort, off_by: [0, 0] })
}
