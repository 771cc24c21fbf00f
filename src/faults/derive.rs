//! Ways to get the hash, its key, its message or its counter wrong (clause 2).

use std::sync::Arc;

use super::{Catalogue, Group, Hook, Row, Scope};
use crate::engine::HashCall;
use crate::rule::expr::Expr;
use crate::rule::{Encoding, Endian, Hash, Hashing, Kind, Part, Stream, show_template};

const SEPARATORS: [(&str, &str); 10] = [
    ("colon", ":"),
    ("dash", "-"),
    ("comma", ","),
    ("underscore", "_"),
    ("bar", "|"),
    ("dot", "."),
    ("semicolon", ";"),
    ("slash", "/"),
    ("space", " "),
    ("missing", ""),
];

/// One hash of a rule.
#[derive(Clone, Copy)]
struct Level<'a> {
    hashing: &'a Hashing,
    /// The index of its stream.
    stream: usize,
    /// What the names of its faults start with.
    prefix: &'a str,
}

impl Group<'_> {
    /// A fault that edits one hash.
    fn hashing(
        &mut self,
        level: Level<'_>,
        name: impl std::fmt::Display,
        says: impl Into<String>,
        edit: impl Fn(&mut Hashing) + Send + Sync + 'static,
    ) {
        let stream = level.stream;
        self.add(format!("{}{name}", level.prefix), says, move |mutant| {
            if let Some(Stream::Hashed(hashing)) = mutant.rule.streams.get_mut(stream) {
                edit(hashing);
            }
        });
    }
}

/// Whether a hash only stretches a round's seed into blocks, since its message is the counter alone.
fn only_counts(hashing: &Hashing) -> bool {
    matches!(hashing.message[..], [Part::Field(Expr::Block, _)])
}

const KEYS: [Row<fn(&mut HashCall)>; 4] = [
    ("long-key-cut", "cut a key that is longer than the hash's block", |call| {
        call.key.iter_mut().for_each(|key| key.truncate(call.hash.block_len()));
    }),
    ("key-cut-to-32", "use only 32 bytes of the key", |call| {
        call.key.iter_mut().for_each(|key| key.truncate(32))
    }),
    ("key-hashed-first", "hash the key before you use it", |call| {
        call.key.iter_mut().for_each(|key| *key = Hash::Sha256.of(None, key).to_string().into());
    }),
    ("full-key-hashed", "hash a key that fills the hash's block exactly", |call| {
        let full = call.key.iter_mut().filter(|key| key.len() == call.hash.block_len());
        full.for_each(|key| *key = call.hash.of(None, key).bytes().into());
    }),
];

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    let streams = catalogue.rule.streams.iter().enumerate();
    let hashed: Vec<_> = streams.filter_map(|(stream, it)| Some((stream, it.hashing()?))).collect();
    let Some(&(last, outer)) = hashed.last() else { return };
    // The hash that takes the player's inputs has no prefix, so that its faults have one name on every op.
    let (inner_prefix, outer_prefix) = if only_counts(outer) { ("", "stream-") } else { ("inner-", "") };
    for &(stream, hashing) in &hashed {
        let between = format!("hash-{}-", stream + 1);
        let prefix = if stream == last {
            outer_prefix
        } else if stream == hashed[0].0 {
            inner_prefix
        } else {
            &between
        };
        let level = Level { hashing, stream, prefix };
        // Faults that move the message come last, so that a second fault still finds it.
        [fields, joining, function].iter().for_each(|add| add(catalogue, level));
    }
    if hashed.iter().any(|(_, hashing)| hashing.key.is_some()) {
        let mut group =
            catalogue.group(Scope::Inputs, "2.1", "Use a library's HMAC, and give it the key as it is.");
        KEYS.iter().for_each(|&(name, does, change)| {
            group.hook(name, format!("You {does}."), Hook::Hashing(change))
        });
    }
    if let Some((_, encoding)) = outer.fields().find(|(field, _)| field.uses(&Expr::Block)) {
        counter(catalogue, Level { hashing: outer, stream: last, prefix: "" }, encoding);
    }
}

fn fields_mut(hashing: &mut Hashing) -> impl Iterator<Item = (&mut Expr, &mut Encoding)> {
    let parts = hashing.key.iter_mut().flatten().chain(&mut hashing.message);
    parts.filter_map(|part| if let Part::Field(field, how) = part { Some((field, how)) } else { None })
}

fn set_encoding(hashing: &mut Hashing, wanted: &Expr, new: Encoding) {
    fields_mut(hashing).filter(|(field, _)| *field == wanted).for_each(|(_, encoding)| *encoding = new);
}

/// The first character between the fields of a message.
fn separator(hashing: &Hashing) -> String {
    let literals =
        hashing.parts().filter_map(|part| if let Part::Literal(text) = part { Some(text) } else { None });
    literals.flat_map(|text| text.chars()).filter(|c| !c.is_alphanumeric()).take(1).collect()
}

fn function(catalogue: &mut Catalogue<'_>, level: Level<'_>) {
    let right = level.hashing.hash;
    let mut group =
        catalogue.group(Scope::Round, "2.1", "Use the hash that the rule names, with a key if it has one.");
    for (name, other) in Hash::NAMED.into_iter().filter(|(_, other)| *other != right) {
        let says = format!("You use {other} in place of {right}.");
        group.hashing(level, format_args!("hash-is-{name}"), says, move |hashing| hashing.hash = other);
    }
    if level.hashing.key.is_none() {
        return;
    }
    for (name, between) in [("plain-hash", false), ("plain-hash-with-separator", true)] {
        group.hashing(
            level,
            name,
            "You hash the key and the message joined, in place of an HMAC.",
            move |hashing| {
                let between = Part::Literal(if between { separator(hashing) } else { String::new() });
                hashing.message.splice(..0, hashing.key.take().into_iter().flatten().chain([between]));
            },
        );
    }
    let mut group =
        catalogue.group(Scope::Round, "2.2", "Check which of the two your HMAC function takes first.");
    group.hashing(
        level,
        "key-and-message-swapped",
        "You swap the key and the message of the HMAC.",
        |hashing| {
            hashing.key = hashing.key.take().map(|key| std::mem::replace(&mut hashing.message, key));
        },
    );
}

fn fields(catalogue: &mut Catalogue<'_>, level: Level<'_>) {
    let (params, hashing) = (&catalogue.rule.params, level.hashing);
    let fix = "Hex text and the bytes that it stands for hash differently: use the one that the rule names.";
    for (field, encoding) in hashing.fields() {
        let name = match field.slot().map(|slot| params.get(slot)) {
            Some(Some(param)) if param.kind.is_hex() || param.kind == Kind::Seed => &param.name,
            Some(None) if only_counts(hashing) => "round_seed",
            Some(None) => "inner_digest",
            _ => continue,
        };
        let (wrong, label, says) = match encoding {
            Encoding::Text => (
                Encoding::Bytes,
                "bytes",
                format!("You decode `{name}` from hex, where the rule hashes its text."),
            ),
            _ => (
                Encoding::Text,
                "text",
                format!("You hash the hex text of `{name}`, where the rule hashes its bytes."),
            ),
        };
        let (name, field) = (format!("{}-as-{label}", name.replace('_', "-")), field.clone());
        let mut group = catalogue.group(Scope::Round, "2.3", fix);
        group.hashing(Level { prefix: "", ..level }, name, says, move |hashing| {
            set_encoding(hashing, &field, wrong)
        });
    }

    let inputs = params.iter().enumerate().map(|(slot, param)| Expr::Name(slot, param.name.as_str().into()));
    let texts = inputs.filter(|input| hashing.encoding_of(input) == Some(Encoding::Text));
    let fields: Vec<Expr> = texts.chain(hashing.encoding_of(&Expr::Block).map(|_| Expr::Block)).collect();
    let mut group =
        catalogue.group(Scope::Round, "2.2", "Put each value in its place in the key and the message.");
    for pair in fields.windows(2) {
        let (a, b) = (pair[0].clone(), pair[1].clone());
        let (name, says) =
            (format!("{a}-and-{b}-swapped").replace('_', "-"), format!("You swap `{a}` and `{b}`."));
        group.hashing(level, name, says, move |hashing| {
            for (field, _) in fields_mut(hashing).filter(|(field, _)| **field == a || **field == b) {
                *field = if *field == a { b.clone() } else { a.clone() };
            }
        });
    }
}

fn joining(catalogue: &mut Catalogue<'_>, level: Level<'_>) {
    let message = &level.hashing.message;
    if message.len() < 2 {
        return;
    }
    let right = show_template(message);
    let mut group = catalogue.group(Scope::Round, "2.2", "Join the parts of the message as the rule does.");
    for (name, new) in SEPARATORS.into_iter().filter(|(_, new)| *new != separator(level.hashing)) {
        let says = format!("You join the parts of the message with {new:?}; it is `{right}`.");
        group.hashing(level, format_args!("separator-{name}"), says, move |hashing| {
            for part in &mut hashing.message {
                if let Part::Literal(text) = part {
                    *text = text.replace(|c: char| !c.is_alphanumeric(), new);
                }
            }
        });
    }
    let mut group = catalogue.group(Scope::Round, "2.2", "End the message as the rule does.");
    let says = |does| format!("You {does}; it is `{right}`.");
    group.hashing(level, "message-end-missing", says("leave out the end of the message"), |hashing| {
        let last_literal = hashing.message.iter().rposition(|part| matches!(part, Part::Literal(_)));
        let end = hashing.message.split_off(last_literal.unwrap_or(1));
        // A counter that is left out still counts: every block is the same.
        let counts = end.iter().any(|part| matches!(part, Part::Field(Expr::Block, _)));
        hashing.message.extend(counts.then_some(Part::Field(Expr::Block, Encoding::Binary(0, Endian::Big))));
    });
    group.hashing(level, "message-zero-added", says("add a counter of 0 to the message"), |hashing| {
        hashing.message.push(Part::Literal(separator(hashing) + "0"));
    });
    if matches!(message.last(), Some(Part::Literal(text)) if text.ends_with('0')) {
        group.hashing(level, "message-ends-in-one", says("end the message with 1"), |hashing| {
            if let Some(Part::Literal(text)) = hashing.message.last_mut() {
                *text = text.replace('0', "1");
            }
        });
    }
}

fn counter(catalogue: &mut Catalogue<'_>, level: Level<'_>, encoding: Encoding) {
    let (first, bytes) = (level.hashing.first_block, level.hashing.hash.bits() as u64 / 8);
    let word_bits = catalogue.rule.draws().first().and_then(|draw| draw.read.bits).unwrap_or(32);
    let fix = "Count blocks one by one from the rule's first, in a wide integer.";
    let mut group = catalogue.group(Scope::Round, "2.4", fix);
    let mut add = |name, does, change: Arc<dyn Fn(u64) -> u64 + Send + Sync>| {
        group.hook(format!("counter-{name}"), format!("You {does}."), Hook::Counter(change));
    };
    let times = |factor: u64| Arc::new(move |counter| counter * factor);
    add("starts-late", "start the block counter one too high", Arc::new(|counter| counter + 1));
    if first > 0 {
        add(
            "starts-early",
            "start the block counter one too low",
            Arc::new(|counter| counter.wrapping_sub(1)),
        );
    }
    add("stuck", "never advance the block counter", times(0));
    add("steps-twice", "advance the block counter by two", times(2));
    add("counts-words", "count words, not blocks", times(bytes * 8 / word_bits as u64));
    add("counts-bytes", "count bytes, not blocks", times(bytes));
    add("wraps-at-256", "hold the block counter in one byte", Arc::new(|counter| counter % 256));

    if encoding == Encoding::Text {
        if level.hashing.message.last() == Some(&Part::Field(Expr::Block, encoding)) {
            let mut group = catalogue.group(Scope::Round, "2.4", "Write the counter in plain decimal.");
            group.hook(
                "counter-in-hex",
                "You write the block counter in hex.",
                Hook::Hashing(last_number_in_hex),
            );
        }
        return;
    }
    let mut group =
        catalogue.group(Scope::Round, "2.4", "Write the counter with the width and byte order of the rule.");
    for (name, how, wrong) in [
        ("text", "decimal text", Encoding::Text),
        ("u8", "one byte", Encoding::Binary(1, Endian::Big)),
        ("u32le", "4 little-endian bytes", Encoding::Binary(4, Endian::Little)),
        ("u32be", "4 big-endian bytes", Encoding::Binary(4, Endian::Big)),
        ("u64le", "8 little-endian bytes", Encoding::Binary(8, Endian::Little)),
        ("u64be", "8 big-endian bytes, as a ByteBuffer does by default", Encoding::Binary(8, Endian::Big)),
    ] {
        if wrong != encoding {
            let says = format!("You write the block counter as {how}.");
            group.hashing(level, format_args!("counter-as-{name}"), says, move |it| {
                set_encoding(it, &Expr::Block, wrong)
            });
        }
    }
}

fn last_number_in_hex(call: &mut HashCall) {
    let digits = call.message.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let text = call.message.split_off(call.message.len() - digits);
    let counter = str::from_utf8(&text).ok().and_then(|text| text.parse::<u64>().ok());
    call.message.extend(counter.map_or(text, |counter| format!("{counter:x}").into()));
}
