//! Every key of a scheme file. `docs/scheme-format.md` explains them.

use std::sync::LazyLock;

use super::inputs::KINDS;
use super::stages::OUTPUTS;
use super::streams::GENERATORS;
use crate::document::keys::Takes::{Anything, Either, Flag, Integer, Named, Number, Pair, Table, Text, Word};
use crate::document::keys::{Key, Takes, key};
use crate::rule::Hash;
use crate::value::MAX_SAFE_INTEGER;

/// The name of a scheme or an op, which becomes a file name and a part of ids and commands.
pub const NAME: Takes = Takes::Matching(
    "^[a-z0-9][a-z0-9_-]{0,63}$",
    "a name is up to 64 lower-case letters, digits, `-` and `_`, and starts with a letter or digit",
);

/// The keys at the top of a file.
pub static FILE: LazyLock<Takes> = LazyLock::new(|| {
    let keys = vec![
        key("format", Integer(1..=1), "The version of the format."),
        key("name", NAME, "The part of each op's name before the slash."),
        inputs(),
        tables(),
        key("ops", Named(Box::new(OP.clone())), "The ops, each under a heading such as [ops.dice]."),
    ];
    Table(keys, "")
});

/// The keys of an op.
pub static OP: LazyLock<Takes> = LazyLock::new(|| {
    let keys = vec![
        key(
            "from",
            Text,
            "A built-in op, or an op above, to start from. `false` takes an inherited key away.",
        ),
        inputs(),
        tables(),
        key("order", Text.list(), "Each input once, in positional order."),
        key("inner", hashing([]), "A digest that `derive` uses as {inner} or {inner:bytes}."),
    ];
    let function = vec![
        key("function", Text, "FILE#name or CLASSPATH#pkg.Class.method."),
        key("sha256", Text, "The hash of its source file, by which a copy is known."),
    ];
    let others = [
        key("offered", Text, "A condition on the inputs. No other bet is asked."),
        key("any_order", Flag, "A verifier may give the items of each innermost list in any order."),
        key("win", Flag, "The op is a bet. Its inputs are a roll, a target and a side."),
        key(
            "aliases",
            Named(Box::new(Text)),
            "The label that each of the casino's own words stands for in a bet history.",
        ),
        key("note", Text, "What a user of this op should know. Each run prints it."),
        key("rounds", Anything.list(), "Real rounds from the casino: each input, and `expected`."),
        key(
            "open",
            Named(Box::new(Table(stages().into(), "read.bits = 52").list())),
            "Points that are not established, each with its rival readings. Where they differ, nothing is asked.",
        ),
        key(
            "inferred_from",
            Table(function, r#"function = "fair.mjs#roll""#),
            "The function that the op was read off.",
        ),
    ];
    Table(
        keys.into_iter().chain(stages()).chain(block(NESTING)).chain(others).collect(),
        r#"from = "stake/dice""#,
    )
});

/// How many repeats may lie one inside another.
const NESTING: usize = 2;

fn stages() -> [Key; 4] {
    let derive =
        [
            key("given", Text, "The hex input that is itself the digest.").displacing(&[
                "hmac",
                "hash",
                "key",
                "message",
                "first_block",
            ]),
            key("first_block", Integer(0..=1_000_000), "The first value of {block}. The default is 0."),
            key("generator", Word(GENERATORS.into()), "A seeded generator, in place of a hash.")
                .displacing(&["hmac", "hash", "key", "message", "first_block", "given"]),
            key(
                "seed",
                formula(),
                "A formula for the generator's seed. A seed that is text goes in `message`.",
            ),
            key(
                "constants",
                formula().list(),
                "An lcg's multiplier, increment and modulus, or a xorshift's three shifts.",
            ),
        ];
    [
        key("derive", hashing(derive), "How the inputs become digests."),
        key("read", read(), "How words are read from the digests. With none, the digest is the result."),
        key("map", map(), "How a word, `x`, becomes a result."),
        key("collect", collect(), "How several draws become one result."),
    ]
}

/// The keys of an op or a repeat, whose steps may hold `nesting` more levels of repeats.
fn block(nesting: usize) -> [Key; 2] {
    let mut step = [&stages()[..], hashing([]).keys(), map().keys()].concat();
    if let Some(nesting) = nesting.checked_sub(1) {
        step.extend([
            key(
                "repeat",
                formula(),
                "How many times the step runs, at most. Its value is the list of the runs.",
            ),
            key("while", Text, "The step stops as soon as this is false."),
            key("index", Text, "A name for how many times the step has run so far."),
        ]);
        step.extend(block(nesting));
    }
    let step = Either(vec![Text, Number, Table(step, "collect = { count = 3 }")]);
    [
        key("steps", Named(Box::new(step)), "Named values, in order: formulas, draws, hashes and repeats."),
        key("result", Either(vec![Text, map()]), "A formula for the result. The default is the last value."),
    ]
}

fn tables() -> Key {
    key(
        "tables",
        Named(Box::new(Anything)),
        "Lookup tables: each a list, a table, or the path of a JSON file.",
    )
}

fn inputs() -> Key {
    let whole = || Integer(0..=MAX_SAFE_INTEGER);
    let range = vec![
        key("min", whole(), "The least value."),
        key("max", whole(), "The greatest value."),
        key("values", whole().list(), "The values that real games use."),
        key(
            "picks",
            Integer(0..=4096).list(),
            "The input is a list of different such numbers: the least and the most of them.",
        ),
        key("hex", Integer(16..=256), "In place of a range: the input is this many hex digits."),
        key("list", Flag, "The input is a list of such numbers."),
        key("refuse", Word(vec!["below", "outside"]), "Which values out of range the casino's code refuses."),
    ];
    let kind = Either(vec![
        Table(range, "min = 1, max = 24"),
        Word(KINDS.iter().map(|(name, _)| *name).collect()),
        Text.list(),
    ]);
    key("inputs", Named(Box::new(kind)), "Inputs of your own, each with its kind or its range.")
}

fn hashing(more: impl IntoIterator<Item = Key>) -> Takes {
    let hash = || Word(Hash::NAMED.map(|(name, _)| name).into());
    let keys = [
        key("hmac", hash(), "The hash of an HMAC, which takes `key` and `message`.").displacing(&[
            "hash",
            "given",
            "generator",
            "seed",
            "constants",
        ]),
        key("hash", hash(), "A plain hash of `message`.").displacing(&["hmac", "given", "key"]),
        key("key", Text, r#"A template, such as "{server_seed}" or "{server_seed:bytes}"."#),
        key("message", Text, r#"A template, such as "{client_seed}:{nonce}"."#),
    ];
    let example = r#"hmac = "sha256", key = "{server_seed}", message = "{client_seed}:{nonce}""#;
    Table(keys.into_iter().chain(more).collect(), example)
}

fn formula() -> Takes {
    Either(vec![Text, Number])
}

fn read() -> Takes {
    let keys = vec![
        key("bits", Integer(1..=512), "The width of a word. A hex digit is 4 bits.")
            .displacing(&["bytes", "output", "bound"]),
        key("bytes", Flag, "Reads runs of bytes, as long as the list in `collect.each` says.")
            .displacing(&["bits"]),
        key(
            "endian",
            Word(vec!["big", "little"]),
            r#"The order of the bytes in a word. The default is "big"."#,
        ),
        key("start", Either(vec![Integer(0..=511), Text]), "The bit of each digest at which reading starts."),
        key("step", Integer(1..=512), "The bits from the start of a word to the start of the next."),
        key("per_block", Integer(1..=512), "How many draws a digest serves before {block} goes up."),
        key("joined", Flag, "A word may run on into the next digest."),
        key("below", formula(), "A word is rejected unless it is below this."),
        key("tries", Integer(1..=1000), "The most words that a draw tries."),
        key(
            "exhausted",
            Either(vec![Word(vec!["refuse", "tail", "last"]), Number]),
            "What a draw gives when every word is rejected.",
        ),
        key("output", Word(OUTPUTS.map(|(name, _)| name).into()), "What is asked of a generator.")
            .displacing(&["bits", "below"]),
        key("bound", formula(), r#"For the output "below": what the number is below."#),
        key("skip_range_one", Flag, "A draw from a range of one reads nothing."),
    ];
    Table(keys, "bits = 32")
}

fn map() -> Takes {
    let instant = vec![
        key("divisor", Integer(2..=1_000_000), "What the digest must be a multiple of."),
        key("bits", Integer(1..=64), "How many leading bits of the digest are divided, if not all."),
        key("result", Integer(0..=1_000_000_000), "The result of such a digest."),
    ];
    let keys = vec![
        key("double", formula(), "A formula, worked out in doubles.").displacing(&["exact"]),
        key("exact", formula(), "A formula, worked out with no rounding.").displacing(&["double"]),
        key("clamp", Pair(Box::new(Number)), "The least and greatest result. Either may be infinite."),
        key(
            "instant",
            Table(instant, "divisor = 101, result = 0"),
            "The result of a digest that is a multiple.",
        ),
        key("undefined_from", formula(), "A result of this or more is never asked for."),
        key("undefined_if", Text, "A round in which this condition holds is never asked for."),
        key("string", Flag, "The result is decimal text, for integers that can pass 2^53."),
    ];
    Table(keys, r#"double = "floor(x / 2^32 * 37)""#)
}

fn collect() -> Takes {
    let items = || Either(vec![Pair(Box::new(Integer(0..=1000))), Text]);
    let keys = vec![
        key("count", Either(vec![Integer(1..=4096), Text]), "How many results: a number or a formula.")
            .displacing(&["each"]),
        key("each", Text, "A list input. There is a draw for each entry, which is its `range`.")
            .displacing(&["count"]),
        key("sum", Flag, "Adds the draws up.").displacing(&["remove", "shuffle", "forward"]),
        key("remove", items(), "The items, or [first, last]. Each draw is the index of one to remove.")
            .displacing(&["sum", "shuffle", "forward"]),
        key(
            "shuffle",
            items(),
            "The items, or [first, last]. They are shuffled from the back, and `count` are kept.",
        )
        .displacing(&["sum", "remove", "forward"]),
        key(
            "forward",
            items(),
            "The items. From the first on, each of `count` swaps with one at or after it.",
        )
        .displacing(&["sum", "remove", "shuffle"]),
        key(
            "sort",
            Either(vec![Flag, Word(vec!["any"])]),
            r#"Puts the results in ascending order. With "any", a verifier may give any order."#,
        ),
    ];
    Table(keys, "count = 3")
}
