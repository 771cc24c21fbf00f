//! Every key of a scheme file. `docs/scheme-format.md` explains them.

use std::sync::LazyLock;

use super::inputs::KINDS;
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
        key("ops", Named(Box::new(OP.clone())), "The ops, each under a heading such as [ops.dice]."),
    ];
    Table(keys, "")
});

/// The keys of an op.
pub static OP: LazyLock<Takes> = LazyLock::new(|| {
    let derive = [
        key("given", Text, "The hex input that is itself the digest.").displacing(&[
            "hmac",
            "hash",
            "key",
            "message",
            "first_block",
        ]),
        key("first_block", Integer(0..=1_000_000), "The first value of {block}. The default is 0."),
    ];
    let keys = vec![
        key(
            "from",
            Text,
            "A built-in op, or an op above, to start from. `false` takes an inherited key away.",
        ),
        inputs(),
        key("order", Text.list(), "Each input once, in positional order."),
        key("inner", hashing([]), "A digest that `derive` uses as {inner} or {inner:bytes}."),
        key("derive", hashing(derive), "How the inputs become digests."),
        key("read", read(), "How words are read from the digests. With none, the digest is the result."),
        key("map", map(), "How a word, `x`, becomes a result."),
        key("collect", collect(), "How several draws become one result."),
        key("win", Flag, "The op is a bet. Its inputs are a roll, a target and a side."),
        key("note", Text, "What a user of this op should know. Each run prints it."),
        key("rounds", Anything.list(), "Real rounds from the casino: each input, and `expected`."),
    ];
    Table(keys, r#"from = "stake/dice""#)
});

fn inputs() -> Key {
    let whole = || Integer(0..=MAX_SAFE_INTEGER);
    let range = vec![
        key("min", whole(), "The least value."),
        key("max", whole(), "The greatest value."),
        key("values", whole().list(), "The values that real games use."),
        key("list", Flag, "The input is a list of such numbers."),
        key("refuse", Word(vec!["below", "outside"]), "Which values out of range the casino's code refuses."),
    ];
    let kind =
        Either(vec![Table(range, "min = 1, max = 24"), Word(KINDS.iter().map(|(name, _)| *name).collect())]);
    key("inputs", Named(Box::new(kind)), "Inputs of your own, each with its kind or its range.")
}

fn hashing(more: impl IntoIterator<Item = Key>) -> Takes {
    let hash = || Word(Hash::NAMED.map(|(name, _)| name).into());
    let keys = [
        key("hmac", hash(), "The hash of an HMAC, which takes `key` and `message`.")
            .displacing(&["hash", "given"]),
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
        key("bits", Integer(1..=64), "The width of a word. A hex digit is 4 bits.").displacing(&["bytes"]),
        key("bytes", Flag, "Reads runs of bytes, as long as the list in `collect.each` says.")
            .displacing(&["bits"]),
        key(
            "endian",
            Word(vec!["big", "little"]),
            r#"The order of the bytes in a word. The default is "big"."#,
        ),
        key("start", Integer(0..=511), "The bit of each digest at which reading starts."),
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
        key("string", Flag, "The result is decimal text, for integers that can pass 2^53."),
    ];
    Table(keys, r#"double = "floor(x / 2^32 * 37)""#)
}

fn collect() -> Takes {
    let items = || Pair(Box::new(Integer(0..=1000)));
    let keys = vec![
        key(
            "count",
            Either(vec![Integer(1..=4096), Text]),
            "How many results: a number, or the name of an input.",
        )
        .displacing(&["each"]),
        key("each", Text, "A list input. There is a draw for each entry, which is its `range`.")
            .displacing(&["count"]),
        key("sum", Flag, "Adds the draws up.").displacing(&["remove", "shuffle"]),
        key("remove", items(), "The first and last item. Each draw is the index of one to remove.")
            .displacing(&["sum", "shuffle"]),
        key(
            "shuffle",
            items(),
            "The first and last item. They are shuffled from the back, and `count` are kept.",
        )
        .displacing(&["sum", "remove"]),
        key(
            "sort",
            Either(vec![Flag, Word(vec!["any"])]),
            r#"Puts the results in ascending order. With "any", a verifier may give any order."#,
        ),
    ];
    Table(keys, "count = 3")
}
