//! Checks that the stages of an op fit together.

use super::steps::Lowered;
use super::{keys, smoke};
use crate::document::{Checked, Node};
use crate::rule::expr::Expr;
use crate::rule::{BlockEnd, DrawView, Endian, Exhausted, Rule, Stream};

/// A draw must keep at least one word in this many.
const LEAST_KEPT: i128 = 64;

/// Points out a key of a stage that stands in another stage, or outside them all.
pub(super) fn keys_are_in_place(op: &Node) -> Checked<()> {
    let stages = ["derive", "read", "map", "collect"];
    for stage in stages {
        let own = keys::OP.key(stage).map_or(&[][..], |key| key.takes.keys());
        let mut others =
            stages.iter().filter(|other| **other != stage).filter_map(|other| op.get(other)).chain([op]);
        if let Some(stray) = others.find_map(|table| own.iter().find_map(|key| table.get(&key.name))) {
            return stray.fail_key(format!("this belongs inside `{stage} = {{ … }}`"));
        }
    }
    Ok(())
}

/// Checks that each stage has those that it builds on.
pub(super) fn stages_are_there(op: &Node) -> Checked<()> {
    for (stage, needs) in [("read", "derive"), ("collect", "read")] {
        if let (Some(node), None) = (op.get(stage), op.get(needs)) {
            return node.fail_key(format!("`{stage}` needs a `{needs}`"));
        }
    }
    let has_word = op.get("read").is_some_and(|read| !read.flag("bytes"));
    match (op.get("derive"), op.get("map")) {
        (Some(derive), _) if derive.get("generator").is_some() && op.get("read").is_none() => {
            derive.fail_key("a generator needs a `read`, such as `read = { output = \"double\" }`")
        }
        (None, None) => op.fail("an op needs a `derive`, or a `from` that names another op"),
        (Some(_), Some(map)) if !has_word => {
            map.fail_key("`map` needs a word: add one such as `read = { bits = 32 }`")
        }
        _ => Ok(()),
    }
}

/// Checks that a rule does what its file means, and that its rounds end.
pub(super) fn rule_fits(Lowered { rule, draws }: &Lowered, op: &Node) -> Checked<()> {
    if rule.params.is_empty() {
        return op.fail("the op uses no input, such as {server_seed}");
    }
    let is_plain = op.get("steps").is_none() && op.get("result").is_none() && !rule.is_composite();
    if let Some(inner) = op.get("inner").filter(|_| is_plain && !rule.is_in_digest(rule.params.len())) {
        return inner.fail_key("nothing uses this digest: put {inner} or {inner:bytes} into `derive`");
    }
    for (draw, table) in rule.draws().into_iter().zip(draws) {
        if draw.read.output.is_none() {
            read_fits(rule, draw, table)?;
        }
        keys_have_effect(draw.stream, Some(draw), table)?;
    }
    if draws.is_empty() {
        keys_have_effect(rule.streams.last().unwrap_or(&Stream::Given(0)), None, op)?;
    }
    smoke::test(rule, op)
}

/// A key that could only be ignored shows that the file does not say what its author meant.
fn keys_have_effect(stream: &Stream, draw: Option<DrawView<'_>>, op: &Node) -> Checked<()> {
    let is = |test: fn(DrawView<'_>) -> bool| draw.is_some_and(test);
    let is_counted = stream.has_blocks();
    let never_ends = is(|draw| draw.is_endless() && draw.read.tries.is_none());
    let is_joined = is(|draw| draw.read.block_end == BlockEnd::Join);
    let (no_word, no_index) = (
        is(|draw| !draw.map.expr.has_word()),
        is(|draw| !draw.map.expr.uses(&Expr::Range) && draw.read.output.is_none()),
    );
    let gives_text = is(|draw| draw.read.is_of_bytes() || draw.map.string);
    let is_sum = op.get("collect").is_some_and(|collect| collect.flag("sum"));
    let index = "each draw must be an index below `range`, such as floor(x / 2^32 * range) or x % range";
    let mistakes: [(&str, &[&str], bool, &str); 8] = [
        ("derive", &["first_block"], !is_counted, "this needs {block} in the key or message"),
        ("read", &["exhausted"], never_ends, "with {block} words never run out: give `tries` or `per_block`"),
        ("read", &["start", "step"], is_joined, "this does not go with `joined`"),
        ("map", &["double", "exact"], no_word, "the formula must use `x`, the word that `read` gave"),
        ("map", &["instant"], draw.is_none(), "this tests a digest, so it needs `derive` and `read`"),
        (
            "collect",
            &["sum", "sort", "remove", "shuffle", "forward"],
            gives_text,
            "this needs draws that are numbers",
        ),
        ("collect", &["remove", "shuffle", "forward"], no_index, index),
        ("collect", &["sort"], is_sum, "a sum has no order"),
    ];
    for (stage, keys, is_mistake, right) in mistakes {
        if let (true, Some(node)) = (is_mistake, keys.iter().find_map(|key| op.get(stage)?.get(key))) {
            return node.fail_key(right);
        }
    }
    Ok(())
}

fn read_fits(rule: &Rule, draw: DrawView<'_>, op: &Node) -> Checked<()> {
    let (node, read, digest) = (op.need("read")?, &draw.read, draw.stream.block_bits());
    let bits = match (read.bits, draw.ranges_slot().and_then(|slot| rule.params.get(slot)?.kind.bounds())) {
        (Some(bits), _) => bits,
        (None, Some(counts)) => usize::try_from(*counts.span().end()).unwrap_or(usize::MAX).saturating_mul(8),
        (None, None) => return node.fail("`bytes` needs `collect = { each = \"…\" }` with a list of counts"),
    };
    if read.start.saturating_add(bits) > digest {
        let (start, bits) = (node.whole("start").unwrap_or(0), node.whole("bits").unwrap_or(bits));
        return node.get("start").unwrap_or(node).fail(format!(
            "this reads {bits} bits from bit {start}, but the digest has {digest}; a hex digit is 4 bits"
        ));
    }
    let whole_bytes = [bits, read.start, read.step.unwrap_or(0)].iter().all(|bits| bits % 8 == 0);
    if !whole_bytes
        && (read.endian == Endian::Little || read.block_end == BlockEnd::Join || read.bits.is_none())
    {
        return node
            .fail("`bytes`, `joined` and little-endian reads are of whole bytes: give multiples of 8 bits");
    }
    if (read.per_block.is_some() || read.block_end == BlockEnd::Join) && !draw.stream.has_blocks() {
        return node.fail("`per_block` and `joined` need more blocks: put {block} into the key or message");
    }
    if read.per_block.is_some() && read.block_end == BlockEnd::Join {
        return node.fail("give `per_block` or `joined`, not both");
    }
    if bits > 53 && read.bits.is_some() && op.get("map").is_none() {
        return node
            .fail("a word past 53 bits is not exact in JSON: add `map = { exact = \"x\", string = true }`");
    }
    let Some(below) = node.get("below") else {
        let stray = node.get("exhausted").or(node.get("tries"));
        return stray.map_or(Ok(()), |stray| stray.fail_key("no word is rejected without `below`"));
    };
    if read.bits.is_none() {
        return below.fail_key("only words are rejected: give `bits` in place of `bytes`");
    }
    let words_end = read.start_of(draw.words_in_block());
    if read.exhausted == Exhausted::Tail && read.tries.is_none() && words_end >= digest {
        return node.need("exhausted")?.fail("the words fill the digest and leave no tail; is it \"last\"?");
    }
    for site in rule.draw_sites().into_iter().filter(|site| site.step.id == draw.id) {
        match read.limit(&site.vars(0)) {
            Ok(Some(limit)) if limit.saturating_mul(LEAST_KEPT) < 1 << bits => {
                return below.fail(format!(
                    "this rejection may never end: of the 2^{bits} words it keeps {}, \
                     and it must keep 1 in {LEAST_KEPT}",
                    limit.max(0)
                ));
            }
            Ok(Some(limit)) if limit > 1 << bits => {
                return below.fail(format!("no word of {bits} bits reaches {limit}; a hex digit is 4 bits"));
            }
            Ok(_) => {}
            Err(_) => return below.fail("the limit must be a whole number; use floor(…)"),
        }
    }
    Ok(())
}

/// An input that an op declares for itself and never names is a mistake.
pub(super) fn inputs_are_used(rule: &Rule, own: &Node) -> Checked<()> {
    let mut declared = own.get("inputs").and_then(|inputs| inputs.entries().ok()).into_iter().flatten();
    let is_used = |name: &String| rule.params.iter().any(|param| param.name == *name);
    match declared.find(|(name, node)| !node.is_off() && !is_used(name)) {
        Some((name, node)) => {
            node.fail_key(format!("nothing uses this input: take it out, or write {{{name}}}"))
        }
        None => Ok(()),
    }
}

/// A table that an op declares for itself and never names is a mistake.
pub(super) fn tables_are_used(rule: &Rule, own: &Node) -> Checked<()> {
    let used = rule.tables();
    let mut declared = own.optional("tables", Node::entries)?.into_iter().flatten();
    // A list that is made of a table, and of nothing else, is worked out at load and leaves no trace of it.
    let keys = own.entries()?;
    let is_named =
        |name: &str| keys.iter().any(|(key, node)| key != "tables" && super::steps::mentions(node, name));
    let unused =
        declared.find(|(name, _)| used.iter().all(|table| *table.path[0] != **name) && !is_named(name));
    unused.map_or(Ok(()), |(_, node)| {
        node.fail_key("nothing uses this table: take it out, or look something up in it")
    })
}
