//! From the tables of an op to the steps of its rule. The keys have been checked against their declarations.

use std::sync::Arc;

use super::inputs::Inputs;
use super::template;
use crate::document::{Checked, Node};
use crate::rule::expr::{Arithmetic, Comparison, Expr, Function};
use crate::rule::{
    Action, Block, BlockEnd, Collect, Count, Draw, Endian, Exception, Exhausted, Formula, Hash, Hashing,
    Kind, Multiple, Param, Pick, Pool, Read, Rule, Step, Stream,
};

/// The rule of an op whose stages are known to fit together.
pub(super) fn rule(op: &Node, inputs: &Inputs) -> Checked<Rule> {
    let params: Arc<[Param]> = inputs.params.as_slice().into();
    if op.flag("win") {
        return bet(op, params);
    }
    let (mut streams, mut steps) = (Vec::new(), Vec::new());
    let mut add_step = |name: &str, action| {
        steps.push(Step { name: name.into(), action });
        Expr::Name(params.len() + steps.len() - 1, name.into())
    };
    let mut in_scope = vec![Expr::Block];
    if let Some(inner) = op.get("inner") {
        streams.push(Stream::Hashed(hashing(inner, inputs, &[])?));
        in_scope.push(add_step("inner", Action::Digest(0)));
    }
    streams.extend(op.optional("derive", |derive| stream(derive, inputs, &in_scope))?);

    let result = match (streams.len().checked_sub(1), op.get("read")) {
        (None, _) => formula(op.need("map")?, Scope { inputs, word: false, ranged: false })?,
        (Some(last), None) => Formula::plain(add_step("digest", Action::Digest(last))),
        (Some(last), Some(_)) => {
            let drawn = add_step("drawn", Action::Draw(draw(op, last, inputs)?));
            let is_on = |key| op.get("collect").is_some_and(|collect| collect.get(key).is_some());
            let function =
                [("sum", Function::Sum), ("sort", Function::Sort)].into_iter().find(|(key, _)| is_on(key));
            Formula::plain(function.map_or(drawn.clone(), |(_, function)| Expr::Call(function, vec![drawn])))
        }
    };
    Ok(Rule { params, offered: None, streams, body: Block { steps, result } })
}

/// A bet on "under" wins below the target, and one on "over" above it (clause 4.7).
fn bet(op: &Node, params: Arc<[Param]>) -> Checked<Rule> {
    let kinds: Vec<_> = params.iter().map(|param| &param.kind).collect();
    let ([Kind::Integer(rolls), Kind::Integer(_), Kind::Choice(_)], None, None) =
        (&kinds[..], op.get("derive"), op.get("map"))
    else {
        return op
            .need("win")?
            .fail_key("`win` takes three `inputs` (roll, target, side) and no other stage");
    };
    let [lowest, highest] =
        <[i64; 2]>::from(rolls.span().into_inner()).map(|roll| Expr::constant(i128::from(roll)));
    if lowest == highest {
        return op.need("inputs")?.fail("a roll takes two values at least");
    }
    let [roll, target, side] = [0, 1, 2].map(|slot| Expr::Name(slot, params[slot].name.as_str().into()));
    let is_under = side.compare(Comparison::Equal, Expr::literal("under"));
    let by_side = |under, over| Expr::If(Box::new([is_under.clone(), under, over]));
    let [below, above] =
        [Comparison::Less, Comparison::Greater].map(|how| roll.clone().compare(how, target.clone()));
    // No casino offers a bet that cannot win.
    let offered = target.compare(Comparison::Unequal, by_side(lowest, highest));
    let body = Block { steps: Vec::new(), result: Formula::plain(by_side(below, above)) };
    Ok(Rule { params, offered: Some(Arc::new(offered)), streams: Vec::new(), body })
}

/// The input that `node` names, which must be of a kind that `fits`.
fn input(node: &Node, inputs: &Inputs, fits: fn(&Kind) -> bool, right: &str) -> Checked<Expr> {
    match inputs.find(node.text()?, &[]) {
        Ok((name, kind)) if fits(kind) => Ok(name),
        Ok(_) => node.fail(format!("this input must be declared as {right}")),
        Err(message) => node.fail(message),
    }
}

fn stream(node: &Node, inputs: &Inputs, in_scope: &[Expr]) -> Checked<Stream> {
    match node.get("given") {
        Some(given) if node.entries()?.len() > 1 => given.fail_key("a `given` digest takes no other key"),
        Some(given) => {
            Ok(Stream::Given(input(given, inputs, |kind| *kind == Kind::Hex, "\"hex\"")?.slot().unwrap_or(0)))
        }
        None => hashing(node, inputs, in_scope).map(Stream::Hashed),
    }
}

fn hashing(node: &Node, inputs: &Inputs, in_scope: &[Expr]) -> Checked<Hashing> {
    let template = |key| template::parse(node.need(key)?, inputs, in_scope);
    let Some((kind, hash)) = node.one_of(&["hmac", "hash"])? else {
        return node.fail("give `hmac = \"sha256\"` with a key, or `hash = \"sha256\"` for a plain hash");
    };
    let key = match (kind, node.get("key")) {
        ("hash", Some(key)) => {
            return key.fail_key("a plain hash has no key; write `hmac` in place of `hash`");
        }
        ("hash", None) => None,
        _ => Some(template("key")?),
    };
    let (hash, first_block) = (hash.choice(&Hash::NAMED)?, node.whole("first_block").unwrap_or(0));
    Ok(Hashing { hash, key, message: template("message")?, first_block })
}

/// The names that an expression may use.
#[derive(Clone, Copy)]
struct Scope<'a> {
    inputs: &'a Inputs,
    word: bool,
    ranged: bool,
}

fn expression(node: &Node, scope: Scope<'_>) -> Checked<Arc<Expr>> {
    if let Some(value) = node.as_whole() {
        return Ok(Arc::new(Expr::constant(i128::from(value))));
    }
    let resolve = |name: &str| match (name, scope.inputs.find(name, &["x"])) {
        ("x", _) if scope.word => Ok(Expr::Word),
        ("x", _) => Err("`x` is the word that `read` gave, and there is none here".to_owned()),
        ("range", _) if scope.ranged => Ok(Expr::Range),
        ("range", _) => Err("`range` needs a `collect` with `each`, `remove` or `shuffle`".to_owned()),
        (_, Ok((input, Kind::Integer(_) | Kind::Amount | Kind::Nonce))) => Ok(input),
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

fn draw(op: &Node, stream: usize, inputs: &Inputs) -> Checked<Draw> {
    let collect = op.optional("collect", |node| collect(node, inputs))?;
    let ranged = collect.as_ref().is_some_and(|it| matches!(it.count, Count::Each(_)) || it.pool.is_some());
    let read = read(op.need("read")?, Scope { inputs, word: false, ranged })?;
    let map = op.optional("map", |node| formula(node, Scope { inputs, word: true, ranged }))?;
    Ok(Draw { id: 0, stream, read, map: map.unwrap_or_else(|| Formula::plain(Expr::Word)), collect })
}

fn read(node: &Node, scope: Scope<'_>) -> Checked<Read> {
    if node.one_of(&["bits", "bytes"])?.is_none() {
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
        bits: node.whole("bits"),
        endian: if node.is("endian", "little") { Endian::Little } else { Endian::Big },
        start: node.whole("start").unwrap_or(0),
        step: node.whole("step"),
        per_block: node.whole("per_block"),
        below: node.optional("below", |below| expression(below, scope))?,
        tries: node.whole("tries"),
        exhausted: exhausted.unwrap_or(Exhausted::Undefined),
        skip_range_one: node.flag("skip_range_one"),
        block_end: if node.flag("joined") { BlockEnd::Join } else { BlockEnd::Drop },
    })
}

fn formula(node: &Node, scope: Scope<'_>) -> Checked<Formula> {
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
        expr: expression(text, scope)?,
        arithmetic: if kind == "double" { Arithmetic::Double } else { Arithmetic::Exact },
        clamp: clamp.and_then(|clamp| clamp.try_into().ok()).unwrap_or(Formula::UNCLAMPED),
        undefined_from: node.optional("undefined_from", |from| expression(from, scope))?,
        exception: node.optional("instant", instant)?,
        string,
    })
}

fn collect(node: &Node, inputs: &Inputs) -> Checked<Collect> {
    let named = |node, fits, right| input(node, inputs, fits, right).map(Arc::new);
    let count = match node.one_of(&["count", "each"])? {
        Some(("each", list)) => {
            Count::Each(named(list, |kind| matches!(kind, Kind::List(_)), "{ list = true, … }")?)
        }
        Some((_, count)) => Count::Number(match count.as_whole() {
            Some(count) => Arc::new(Expr::constant(i128::from(count))),
            None => named(count, |kind| matches!(kind, Kind::Integer(_)), "{ min = …, max = … }")?,
        }),
        None => return node.fail("give `count`: a number, or the name of an input"),
    };
    let pool = match node.one_of(&["sum", "remove", "shuffle"])? {
        None | Some(("sum", _)) => None,
        Some((_, items)) if matches!(count, Count::Each(_)) => {
            return items.fail_key("this needs `count`, not `each`");
        }
        Some((how, items)) => {
            let ends = items.list(|end| Ok(end.as_whole().unwrap_or(0)))?;
            let items = Arc::new(Expr::literal(Vec::from_iter(ends[0]..=ends[1])));
            Some(Pool { items, pick: if how == "remove" { Pick::REMOVE } else { Pick::SHUFFLE } })
        }
    };
    Ok(Collect { count, pool })
}
