//! Checks that the stages of an op fit together.

use super::trials;
use crate::document::{Checked, Node, Value};
use crate::edges::sites;
use crate::reference::expr::{Expr, Vars};
use crate::reference::{BlockEnd, Count, Endian, Exhausted, Field, Gather, Kind, Read, Rule};

/// A draw must keep at least one word in this many.
const LEAST_KEPT: i128 = 64;

pub(super) fn stages_fit(rule: &Rule, op: &Node) -> Checked<()> {
    for (stage, needs) in [("inner", "derive"), ("read", "derive"), ("collect", "read")] {
        if let (Some(node), None) = (op.get(stage), op.get(needs)) {
            return node.fail_key(format!("`{stage}` needs a `{needs}`"));
        }
    }
    if rule.win.is_some() {
        let kinds: Vec<_> = rule.params.iter().map(|param| &param.kind).collect();
        return match (&kinds[..], &rule.source, &rule.map) {
            ([Kind::Integer(rolls), Kind::Integer(_), Kind::Side], None, None) => match rolls.span() {
                rolls if rolls.start() < rolls.end() => Ok(()),
                _ => op.need("inputs")?.fail("a roll takes two values at least"),
            },
            _ => {
                op.need("win")?.fail_key("`win` takes three `inputs` (roll, target, side) and no other stage")
            }
        };
    }
    match (&rule.source, &rule.read, &rule.map) {
        (None, _, None) => return op.fail("an op needs a `derive`, or a `from` that names another op"),
        (Some(_), None | Some(Read { bits: None, .. }), Some(_)) => {
            return op.need("map")?.fail_key("`map` needs a word: add one such as `read = { bits = 32 }`");
        }
        _ if rule.params.is_empty() => return op.fail("the op uses no input, such as {server_seed}"),
        _ => {}
    }
    if rule.inner.is_some() && rule.derive().is_none_or(|derive| derive.form_of(Field::Inner).is_none()) {
        return op
            .need("inner")?
            .fail_key("nothing uses this digest: put {inner} or {inner:bytes} into `derive`");
    }
    if let Some(read) = &rule.read {
        read_fits(rule, read, op)?;
    }
    keys_have_effect(rule, op)?;
    trials::pass(rule, op)
}

/// A key that could only be ignored shows that the file does not say what its author meant.
fn keys_have_effect(rule: &Rule, op: &Node) -> Checked<()> {
    let uses = |name: Expr| rule.map.as_ref().is_some_and(|map| map.expr.has(|part| *part == name));
    let gives_text = rule.map.as_ref().is_none_or(|map| map.string);
    let picks = rule.collect.as_ref().is_some_and(|collect| matches!(collect.gather, Gather::Pick(..)));
    let (no_word, no_index) = (rule.read.is_some() && !uses(Expr::Word), picks && !uses(Expr::Range));
    let never_ends = rule.is_endless() && rule.read.as_ref().is_some_and(|read| read.tries.is_none());
    let is_joined = rule.read.as_ref().is_some_and(|read| read.block_end == BlockEnd::Join);
    let index = "each draw must be an index below `range`, such as floor(x / 2^32 * range) or x % range";
    let slips: [(&str, &[&str], bool, &str); 8] = [
        ("derive", &["first_block"], !rule.has_blocks(), "this needs {block} in the key or message"),
        ("read", &["exhausted"], never_ends, "with {block} words never run out: give `tries` or `per_block`"),
        ("read", &["start", "step"], is_joined, "this does not go with `joined`"),
        ("map", &["double", "exact"], no_word, "the formula must use `x`, the word that `read` gave"),
        ("map", &["instant"], rule.read.is_none(), "this tests a digest, so it needs `derive` and `read`"),
        ("collect", &["sum", "sort", "remove", "shuffle"], gives_text, "this needs draws that are numbers"),
        ("collect", &["remove", "shuffle"], no_index, index),
        (
            "collect",
            &["sort"],
            op.need("collect").is_ok_and(|c| c.get("sum").is_some()),
            "a sum has no order",
        ),
    ];
    for (stage, keys, is_slip, right) in slips {
        if let (true, Some(node)) = (is_slip, keys.iter().find_map(|key| op.get(stage)?.get(key))) {
            return node.fail_key(right);
        }
    }
    Ok(())
}

fn read_fits(rule: &Rule, read: &Read, op: &Node) -> Checked<()> {
    let (node, digest) = (op.need("read")?, rule.digest_bits());
    let each = rule.collect.as_ref().and_then(|collect| match collect.count {
        Count::Each(position) => rule.params[position].kind.bounds(),
        _ => None,
    });
    let bits = match (read.bits, each) {
        (Some(bits), _) => bits,
        (None, Some(counts)) => usize::try_from(*counts.span().end()).unwrap_or(usize::MAX).saturating_mul(8),
        (None, None) => return node.fail("`bytes` needs `collect = { each = \"…\" }` with a list of counts"),
    };
    if read.start.saturating_add(bits) > digest {
        let start = read.start;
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
    if (read.per_block.is_some() || read.block_end == BlockEnd::Join) && !rule.has_blocks() {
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
    let words_end = read.start + read.words_in(digest) * read.step.unwrap_or(bits);
    if read.exhausted == Exhausted::Tail && read.tries.is_none() && words_end >= digest {
        return node.need("exhausted")?.fail("the words fill the digest and leave no tail; is it \"last\"?");
    }
    for site in sites(rule) {
        match read.limit(&Vars { x: 0, range: site.range, inputs: &site.inputs }) {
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

/// An input that an op declares for itself and never names is a slip.
pub(super) fn inputs_are_used(rule: &Rule, own: &Node) -> Checked<()> {
    let mut declared = own.get("inputs").and_then(|inputs| inputs.entries().ok()).into_iter().flatten();
    let is_used = |name: &String| rule.params.iter().any(|param| param.name == *name);
    match declared.find(|(name, node)| !matches!(node.value, Value::Bool(false)) && !is_used(name)) {
        Some((name, node)) => {
            node.fail_key(format!("nothing uses this input: take it out, or write {{{name}}}"))
        }
        None => Ok(()),
    }
}
