//! Whatever scheme loads, its rounds, edges and faults run without a panic or a hang.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::faults;
use crate::scheme::{Library, Op};
use crate::suite::Recipe;
use proptest::prelude::*;
use proptest::sample::select;

use super::formulas::formula;
use super::samples;

const HEAD: &str = r#"format = 1
name = "random"
[inputs]
n = { min = 0, max = 5 }
wide = { values = [1, 9007199254740991] }
ranges = { list = true, min = 1, max = 9, refuse = "outside" }
pasted = "pasted-hex"
stake = "amount"
side = "side"
[ops.op]
"#;

const SOURCES: &[&str] = &[
    r#"derive = { hmac = "sha256", key = "{server_seed}", message = "{client_seed}:{nonce}:{block}" }"#,
    r#"derive = { hmac = "sha512", key = "{client_seed}{block:u8}", message = "{pasted:bytes}" }"#,
    r#"derive = { hash = "sha256", message = "{server_seed}{nonce:u32be}{block}", first_block = 1 }"#,
    r#"derive = { hmac = "sha512", key = "{server_seed}", message = "{client_seed}-{nonce}" }"#,
    r#"derive = { hmac = "sha256", key = "", message = "é{game_hash:bytes}{side}{stake}" }"#,
    r#"derive = { hash = "sha512", message = "{nonce}" }"#,
    r#"derive = { hash = "sha256", message = "{n}{block}" }"#,
    r#"derive = { given = "digest" }"#,
    "inner = { hash = 'sha512', message = '{salt}{nonce}' }\n\
     derive = { hmac = 'sha256', key = '{inner:bytes}', message = '{block:u64le}' }",
];

/// Keys of a stage, each there some of the time.
fn some_of(keys: &'static [&'static [&'static str]]) -> impl Strategy<Value = String> {
    let keys: Vec<_> = keys.iter().map(|&forms| prop::option::weighted(0.2, select(forms))).collect();
    keys.prop_map(|keys| keys.into_iter().flatten().map(|key| format!(", {key}")).collect())
}

fn read() -> impl Strategy<Value = String> {
    let bits = prop_oneof![select(&[1, 8, 16, 32, 52, 64]), 1..=64_u32];
    let rejection = (
        select(&["", " - 1", " / 2", " - top % range", " - n"]),
        some_of(&[
            &["tries = 1", "tries = 3", "tries = 1000"],
            &["exhausted = 'tail'", "exhausted = 'last'", "exhausted = 'refuse'", "exhausted = -1.5"],
        ]),
    );
    let more = some_of(&[
        &["endian = 'little'"],
        &["start = 1", "start = 8", "start = 192", "start = 248"],
        &["step = 1", "step = 8", "step = 512"],
        &["per_block = 1", "per_block = 2", "per_block = 512", "joined = true"],
        &["skip_range_one = true"],
    ]);
    (bits, prop::option::of(rejection), more, 0..12).prop_map(|(bits, rejection, more, form)| {
        let below = rejection.map(|(less, more)| format!(", below = 'top{less}'{more}")).unwrap_or_default();
        match form {
            0 => format!("bytes = true{more}"),
            _ => format!("bits = {bits}{more}{}", below.replace("top", &format!("2^{bits}"))),
        }
    })
}

fn map() -> impl Strategy<Value = String> {
    let usual =
        &["x", "x % 37", "x % range", "x % wide", "floor(x / 2^32 * range)", "floor(n * 9 / (x + 1))"];
    let more = some_of(&[
        &["clamp = [1, 100]", "clamp = [-inf, 0.5]", "string = true"],
        &["instant = { divisor = 2, result = 0 }", "instant = { divisor = 1000000, result = 7 }"],
        &["undefined_from = 1000000"],
    ]);
    let formula = prop_oneof![select(usual).prop_map(str::to_owned), formula()];
    (select(&["double", "exact"]), formula, more)
        .prop_map(|(how, text, more)| format!("{how} = '{text}'{more}"))
}

fn scheme() -> impl Strategy<Value = String> {
    let collect = select(&[
        "count = 1",
        "count = 40, sum = true",
        "count = 'n'",
        "count = 'n', sort = true",
        "each = 'ranges'",
        "each = 'ranges', sum = true",
        "count = 2, remove = [0, 1]",
        "count = 'n', shuffle = [1, 5]",
    ]);
    let stages = (prop::option::weighted(0.9, map()), prop::option::of(collect));
    (select(SOURCES), read(), stages).prop_map(|(source, read, (map, collect))| {
        let map = map.map(|map| format!("map = {{ {map} }}\n")).unwrap_or_default();
        let collect = collect.map(|collect| format!("collect = {{ {collect} }}\n")).unwrap_or_default();
        format!("{HEAD}{source}\nread = {{ {read} }}\n{map}{collect}")
    })
}

fn exercise(op: &Op) {
    let recipe = Recipe::default();
    let (edges, ordinary) = (recipe.edges(op).vectors, recipe.ordinary(op).take(3).collect::<Vec<_>>());
    assert!(!edges.is_empty() && ordinary.len() == 3);
    for fault in faults::of(op) {
        let faulty = fault.apply(&op.rule);
        for vector in edges.iter().step_by(edges.len() / 40 + 1).chain(&ordinary) {
            drop(faulty.run(&vector.input, &vector.forged));
        }
    }
}

#[test]
fn a_scheme_that_loads_has_edges_and_faults_that_run() {
    let (mut loaded, mut broken) = (0, Vec::new());
    for text in samples(&scheme(), 200) {
        let mut library = Library::built_in().clone();
        if library.add("random.toml", &text).is_ok() {
            loaded += 1;
            eprintln!("{}", &text[HEAD.len()..]);
            let op = library.need("random/op").unwrap();
            broken.extend(catch_unwind(AssertUnwindSafe(|| exercise(op))).err().map(|_| text));
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
    assert!(loaded >= 20, "only {loaded} schemes loaded");
}
