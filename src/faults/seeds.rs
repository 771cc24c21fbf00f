//! Ways to spoil a seed before it is hashed.

use unicode_normalization::UnicodeNormalization;

use super::{Catalogue, Row, Scope, unless};
use crate::rule::{Kind, is_js_space};
use crate::value::NoResult;

/// A name, what is done to the client seed, and the change.
type Change = Row<fn(&str) -> String>;

const TRIMS: [Change; 8] = [
    ("trimmed", "trim it, as JavaScript does", |seed| seed.trim_matches(is_js_space).into()),
    ("stripped", "trim it, as Python does", |seed| {
        seed.trim_matches(|c| c != '\u{feff}' && is_space(c)).into()
    }),
    ("trimmed-kotlin", "trim it, as Kotlin does", |seed| {
        seed.trim_matches(|c| c != '\u{85}' && is_space(c)).into()
    }),
    ("trimmed-unicode", "trim it, as Rust, Go and C# do", |seed| seed.trim().into()),
    ("trimmed-ascii", "trim it, as Java does", |seed| seed.trim_matches(|c| c <= ' ').into()),
    ("end-trimmed", "trim its end", |seed| seed.trim_end_matches(is_js_space).into()),
    ("start-trimmed", "trim its start", |seed| seed.trim_start_matches(is_js_space).into()),
    ("spaces-removed", "remove its spaces", |seed| seed.replace(is_js_space, "")),
];

const REWRITES: [Change; 14] = [
    ("nfc", "normalise it to NFC", |seed| seed.nfc().collect()),
    ("nfd", "normalise it to NFD", |seed| seed.nfd().collect()),
    ("nfkc", "normalise it to NFKC", |seed| seed.nfkc().collect()),
    ("nfkd", "normalise it to NFKD", |seed| seed.nfkd().collect()),
    ("lower-cased", "put it in lower case", str::to_lowercase),
    ("upper-cased", "put it in upper case", str::to_uppercase),
    ("non-ascii-removed", "remove what is not ASCII", |seed| seed.replace(|c: char| !c.is_ascii(), "")),
    ("punctuation-removed", "keep only letters and digits", |seed| {
        seed.replace(|c: char| !c.is_ascii_alphanumeric(), "")
    }),
    ("url-encoded", "percent-encode it", percent_encoded),
    ("plus-as-space", "read `+` as a space", |seed| seed.replace('+', " ")),
    ("html-escaped", "escape it for HTML", |seed| {
        seed.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    }),
    ("as-integer", "read digits as an integer", |seed| {
        seed.parse::<i128>().map_or(seed.into(), |n| n.to_string())
    }),
    ("digits-as-double", "read digits as a double", |seed| {
        if seed.bytes().all(|byte| byte.is_ascii_digit()) { as_number(seed) } else { seed.into() }
    }),
    ("as-number", "read it as a number where it looks like one", as_number),
];

fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&c)
}

fn percent_encoded(seed: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.!~*'()".contains(&byte);
    seed.bytes()
        .map(|byte| if plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") })
        .collect()
}

fn as_number(seed: &str) -> String {
    match seed.trim().parse::<f64>() {
        Ok(number) if number.abs() < 1e21 => (number + 0.0).to_string(),
        Ok(number) if number.is_finite() => format!("{number:e}").replace('e', "e+"),
        _ => seed.into(),
    }
}

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    let rule = catalogue.rule;
    let client = &rule.inputs_where(|kind| *kind == Kind::Text);
    for changes in [&TRIMS[..], &REWRITES] {
        let mut group =
            catalogue.group(Scope::Inputs, "1.2", "Hash the client seed exactly as it was typed.");
        for &(name, does, change) in changes {
            let says = format!("Before you hash the client seed, you {does}.");
            group.text(client, format!("client-seed-{name}"), says, move |seed| Ok(change(seed)));
        }
    }

    let lengths = catalogue.numbers([32, 64, 100, 128, 255, 256, 1024], 1..=5000);
    let mut group =
        catalogue.group(Scope::Inputs, "1.2", "Hash all of the client seed, whatever its length or content.");
    for (name, end) in
        [("nul", '\0'), ("newline", '\n'), ("space", ' '), ("colon", ':'), ("dash", '-'), ("comma", ',')]
    {
        let says = format!("You cut the client seed at its first {name}.");
        group.text(client, format!("client-seed-cut-at-{name}"), says, move |seed| {
            Ok(seed.chars().take_while(|&c| c != end).collect())
        });
    }
    for len in lengths.into_iter().map(|len| len as usize) {
        let says = format!("You cut the client seed to {len} characters.");
        group.text(client, format!("client-seed-cut-to-{len}"), says, move |seed| {
            Ok(String::from_utf16_lossy(&seed.encode_utf16().take(len).collect::<Vec<_>>()))
        });
        let says = format!("You refuse a client seed of more than {len} characters.");
        group.text(client, format!("client-seed-over-{len}-refused"), says, move |seed| {
            unless(seed.encode_utf16().count() > len, seed.into())
        });
    }
    group.text(client, "non-ascii-seed-refused", "You refuse a client seed that is not ASCII.", |seed| {
        unless(!seed.is_ascii(), seed.into())
    });

    let fix = "Test for a missing value, not for a false one: \"\" and \"0\" are seeds like any other.";
    let mut group = catalogue.group(Scope::Inputs, "1.2", fix);
    let missing = |what| format!("You refuse {what} client seed as missing.");
    group
        .text(client, "empty-seed-refused", missing("an empty"), |seed| unless(seed.is_empty(), seed.into()));
    group.text(client, "blank-seed-refused", missing("a blank"), |seed| {
        unless(seed.chars().all(is_js_space), seed.into())
    });
    group.text(client, "zero-seed-refused", missing("\"0\" or an empty"), |seed| {
        unless(["", "0"].contains(&seed), seed.into())
    });
    group.text(client, "only-zero-seed-refused", missing("\"0\" for a"), |seed| {
        unless(seed == "0", seed.into())
    });
    for default in ["0", "default", "null", "undefined", "None"] {
        let says = format!("You hash {default:?} in place of an empty client seed.");
        group.text(client, format!("empty-seed-is-{}", default.to_lowercase()), says, move |seed| {
            Ok(if seed.is_empty() { default } else { seed }.into())
        });
    }

    let fix = "Join the parts of the message; do not pass the seed to `replace` or `format`.";
    let says = "You put the client seed in with String.replace, which expands `$$` and `$&`.";
    catalogue.group(Scope::Inputs, "1.2", fix).text(client, "client-seed-dollar-expanded", says, |seed| {
        let depends = ["$&", "$`", "$'", "$1", "{", "%"].iter().any(|pattern| seed.contains(pattern));
        if depends { Err(NoResult::Unpredictable) } else { Ok(seed.replace("$$", "$")) }
    });

    let hashed = rule.inputs_where(|kind| matches!(kind, Kind::Seed | Kind::Hex) && rule.hashes());
    let (bytes, server): (Vec<usize>, Vec<usize>) = hashed.into_iter().partition(|&at| rule.takes_bytes(at));
    let server = &server;
    let mut group = catalogue.group(Scope::Inputs, "1.1", "Hash it exactly as the casino gave it.");
    group.text(server, "server-seed-lower-cased", "You put a server seed or salt in lower case.", |seed| {
        Ok(seed.to_lowercase())
    });
    group.text(
        server,
        "server-seed-upper-cased",
        "You put a server seed, salt or hash in upper case.",
        |seed| Ok(seed.to_uppercase()),
    );
    let says = "You drop the leading zero bytes of a seed, as a big integer does.";
    group.text(&bytes, "seed-zero-bytes-dropped", says, |seed| Ok(seed.trim_start_matches("00").into()));
    group.text(
        server,
        "server-seed-zeros-dropped",
        "You drop the leading zeros of a server seed, salt or hash.",
        |seed| Ok(seed.trim_start_matches('0').into()),
    );
    group.text(
        server,
        "seed-prefix-dropped",
        "You drop a leading 0x from a seed or salt that is text.",
        |seed| Ok(seed.strip_prefix("0x").unwrap_or(seed).into()),
    );
    group.text(server, "server-seed-cut-to-64", "You cut a server seed or salt to 64 characters.", |seed| {
        Ok(seed.chars().take(64).collect())
    });
    group.text(
        server,
        "server-seed-newline-added",
        "You hash a newline after a server seed, salt or hash.",
        |seed| Ok(format!("{seed}\n")),
    );
}
