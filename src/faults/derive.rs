//! Ways to get the hash, its key, its message or its counter wrong (clause 2).

use super::{Catalogue, Row, Scope};
use crate::reference::{Derive, Endian, Field, Form, Hash, Kind, Part, Rule, Source};
use crate::scheme::{placeholder, show_template};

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

type KeySlip = fn(&mut Vec<u8>, Hash);
type Level = fn(&mut Rule) -> Option<&mut Derive>;
const INNER: Level = |rule| rule.inner.as_mut();
const OUTER: Level =
    |rule| if let Some(Source::Hashed(derive)) = &mut rule.source { Some(derive) } else { None };

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    let rule = catalogue.rule;
    let Some(outer) = rule.derive() else { return };
    // A name says which hash is meant by its role, so that it is the same on each op that shares the hash.
    let is_stream = matches!(outer.message[..], [Part::Field(Field::Block, _)]);
    if let Some(inner) = &rule.inner {
        one_hash(catalogue, inner, INNER, if is_stream { "" } else { "inner-" });
    }
    one_hash(catalogue, outer, OUTER, if is_stream { "stream-" } else { "" });

    if outer.key.is_some() {
        let mut group =
            catalogue.group(Scope::Inputs, "2.1", "Use a library's HMAC, and give it the key as it is.");
        let keys: [Row<KeySlip>; 4] = [
            ("long-key-cut", "cut a key that is longer than the hash's block", |key, hash| {
                key.truncate(hash.bits() / 4)
            }),
            ("key-cut-to-32", "use only 32 bytes of the key", |key, _| key.truncate(32)),
            ("key-hashed-first", "hash the key before you use it", |key, _| {
                *key = Hash::Sha256.of(None, key).to_string().into()
            }),
            ("full-key-hashed", "hash a key that fills the hash's block exactly", |key, hash| {
                if key.len() == hash.bits() / 4 {
                    *key = hash.of(None, key).bytes().into();
                }
            }),
        ];
        for (name, does, slip) in keys {
            group.add(name, format!("You {does}."), move |rule| rule.slips.key = Some(slip));
        }
    }
    if let Some(form) = outer.form_of(Field::Block) {
        counter(catalogue, outer, form);
    }
}

fn parts_mut(derive: &mut Derive) -> impl Iterator<Item = &mut Part> {
    derive.key.iter_mut().flatten().chain(&mut derive.message)
}

fn set_form(derive: &mut Derive, wanted: Field, new: Form) {
    for part in parts_mut(derive) {
        if matches!(part, Part::Field(field, _) if *field == wanted) {
            *part = Part::Field(wanted, new);
        }
    }
}

fn swap_fields(derive: &mut Derive, a: Field, b: Field) {
    for part in parts_mut(derive) {
        if let Part::Field(field, _) = part {
            *field = if *field == a {
                b
            } else if *field == b {
                a
            } else {
                *field
            };
        }
    }
}

/// The first character between the fields of a message.
fn separator(derive: &Derive) -> String {
    let literals =
        derive.parts().filter_map(|part| if let Part::Literal(text) = part { Some(text) } else { None });
    literals.flat_map(|text| text.chars()).filter(|c| !c.is_alphanumeric()).take(1).collect()
}

fn one_hash(catalogue: &mut Catalogue<'_>, derive: &Derive, level: Level, role: &str) {
    let rule = catalogue.rule;
    let other = if derive.hash == Hash::Sha256 { Hash::Sha512 } else { Hash::Sha256 };
    let mut group =
        catalogue.group(Scope::Round, "2.1", "Use the hash that the rule names, with a key if it has one.");
    let says = format!("You use {other} in place of {}.", derive.hash);
    group.stage(level, format!("{role}hash-is-sha{}", other.bits()), says, move |derive| derive.hash = other);
    if derive.key.is_some() {
        for (name, between) in [("plain-hash", false), ("plain-hash-with-separator", true)] {
            let says = "You hash the key and the message joined, in place of an HMAC.";
            group.stage(level, format!("{role}{name}"), says, move |derive| {
                let between = Part::Literal(if between { separator(derive) } else { String::new() });
                derive.message.splice(..0, derive.key.take().into_iter().flatten().chain([between]));
            });
        }
        let fix = "Check which of the two your HMAC function takes first.";
        let says = "You swap the key and the message of the HMAC.";
        catalogue.group(Scope::Round, "2.2", fix).stage(
            level,
            format!("{role}key-and-message-swapped"),
            says,
            |derive| {
                derive.key = derive.key.take().map(|key| std::mem::replace(&mut derive.message, key));
            },
        );
    }

    let fix = "Hex text and the bytes that it stands for hash differently: use the one that the rule names.";
    for part in derive.parts() {
        let &Part::Field(field, form @ (Form::Text | Form::Bytes)) = part else { continue };
        let name = match field {
            Field::Input(at) if rule.params[at].kind.is_hex() || rule.params[at].kind == Kind::Seed => {
                &rule.params[at].name
            }
            Field::Inner if role == "stream-" => "round_seed",
            Field::Inner => "inner_digest",
            _ => continue,
        };
        let (new, label, does) = match form {
            Form::Text => (Form::Bytes, "bytes", "decode `{}` from hex, where the rule hashes its text"),
            _ => (Form::Text, "text", "hash the hex text of `{}`, where the rule hashes its bytes"),
        };
        let (name, says) =
            (format!("{}-as-{label}", name.replace('_', "-")), format!("You {}.", does.replace("{}", name)));
        catalogue
            .group(Scope::Round, "2.3", fix)
            .stage(level, name, says, move |derive| set_form(derive, field, new));
    }

    let fields =
        (0..rule.params.len()).map(Field::Input).filter(|&field| derive.form_of(field) == Some(Form::Text));
    let fields: Vec<Field> = fields.chain(derive.form_of(Field::Block).map(|_| Field::Block)).collect();
    let mut group =
        catalogue.group(Scope::Round, "2.2", "Put each value in its place in the key and the message.");
    for pair in fields.windows(2) {
        let (a, b) = (pair[0], pair[1]);
        let [first, second] = [a, b].map(|field| placeholder(field, &rule.params));
        let name = format!("{role}{first}-and-{second}-swapped").replace('_', "-");
        group.stage(level, name, format!("You swap `{first}` and `{second}`."), move |derive| {
            swap_fields(derive, a, b)
        });
    }

    if derive.message.len() < 2 {
        return;
    }
    let right = show_template(&derive.message, &rule.params);
    let mut group = catalogue.group(Scope::Round, "2.2", "Join the parts of the message as the rule does.");
    for (name, new) in SEPARATORS.into_iter().filter(|(_, new)| *new != separator(derive)) {
        let says = format!("You join the parts of the message with {new:?}; it is `{right}`.");
        group.stage(level, format!("{role}separator-{name}"), says, move |derive| {
            for part in &mut derive.message {
                if let Part::Literal(text) = part {
                    *text = text.replace(|c: char| !c.is_alphanumeric(), new);
                }
            }
        });
    }
    let mut group = catalogue.group(Scope::Round, "2.2", "End the message as the rule does.");
    let says = |does| format!("You {does}; it is `{right}`.");
    group.stage(
        level,
        format!("{role}message-end-missing"),
        says("leave out the end of the message"),
        |derive| {
            let last_literal = derive.message.iter().rposition(|part| matches!(part, Part::Literal(_)));
            let end = derive.message.split_off(last_literal.unwrap_or(1));
            // A counter that is left out still counts: every block is the same.
            let counts = end.iter().any(|part| matches!(part, Part::Field(Field::Block, _)));
            derive.message.extend(counts.then_some(Part::Field(Field::Block, Form::Binary(0, Endian::Big))));
        },
    );
    group.stage(
        level,
        format!("{role}message-zero-added"),
        says("add a counter of 0 to the message"),
        |derive| {
            derive.message.push(Part::Literal(separator(derive) + "0"));
        },
    );
    if matches!(derive.message.last(), Some(Part::Literal(text)) if text.ends_with('0')) {
        group.stage(level, format!("{role}message-ends-in-one"), says("end the message with 1"), |derive| {
            if let Some(Part::Literal(text)) = derive.message.last_mut() {
                *text = text.replace('0', "1");
            }
        });
    }
}

fn counter(catalogue: &mut Catalogue<'_>, derive: &Derive, form: Form) {
    let mut group = catalogue.group(
        Scope::Round,
        "2.4",
        "Count blocks one by one from the rule's first, in a wide integer.",
    );
    let counts: [Row<fn(u64) -> u64>; 7] = [
        ("starts-late", "start the block counter one too high", |counter| counter + 1),
        ("starts-early", "start the block counter one too low", |counter| counter.wrapping_sub(1)),
        ("stuck", "never advance the block counter", |_| 0),
        ("steps-twice", "advance the block counter by two", |counter| counter * 2),
        ("counts-words", "count words, not blocks", |counter| counter * 8),
        ("counts-bytes", "count bytes, not blocks", |counter| counter * 32),
        ("wraps-at-256", "hold the block counter in one byte", |counter| counter % 256),
    ];
    for (name, does, slip) in
        counts.into_iter().filter(|(name, ..)| *name != "starts-early" || derive.first_block > 0)
    {
        group.add(format!("counter-{name}"), format!("You {does}."), move |rule| {
            rule.slips.counter = Some(slip)
        });
    }
    if form == Form::Text && derive.message.last() != Some(&Part::Field(Field::Block, form)) {
        return;
    }
    if form == Form::Text {
        let mut group = catalogue.group(Scope::Round, "2.4", "Write the counter in plain decimal.");
        return group.add("counter-in-hex", "You write the block counter in hex.", |rule| {
            rule.slips.message = Some(|message| {
                let digits = message.iter().rev().take_while(|byte| byte.is_ascii_digit());
                let text = message.split_off(message.len() - digits.count());
                let counter = str::from_utf8(&text).ok().and_then(|text| text.parse::<u64>().ok());
                message.extend(counter.map_or(text, |counter| format!("{counter:x}").into()));
            });
        });
    }
    let mut group =
        catalogue.group(Scope::Round, "2.4", "Write the counter with the width and byte order of the rule.");
    for (name, how, new) in [
        ("text", "decimal text", Form::Text),
        ("u8", "one byte", Form::Binary(1, Endian::Big)),
        ("u32le", "4 little-endian bytes", Form::Binary(4, Endian::Little)),
        ("u32be", "4 big-endian bytes", Form::Binary(4, Endian::Big)),
        ("u64le", "8 little-endian bytes", Form::Binary(8, Endian::Little)),
        ("u64be", "8 big-endian bytes, as a ByteBuffer does by default", Form::Binary(8, Endian::Big)),
    ] {
        if new != form {
            let says = format!("You write the block counter as {how}.");
            group.stage(OUTER, format!("counter-as-{name}"), says, move |derive| {
                set_form(derive, Field::Block, new)
            });
        }
    }
}
