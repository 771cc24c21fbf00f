//! Ways to turn text into bytes that are not UTF-8 (clause 1.4).

use super::{Catalogue, Hook, Row, Scope};
use crate::rule::{Encoding, Hashing};

/// A name, what the verifier does with text, and the bytes that it gets.
type Charset = Row<fn(&str) -> Vec<u8>>;

const ENCODINGS: [Charset; 14] = [
    ("characters-as-bytes", "take the low byte of each character", |text| {
        text.encode_utf16().map(|unit| unit.to_le_bytes()[0]).collect()
    }),
    ("code-points-as-bytes", "take the low byte of each code point", |text| {
        text.chars().map(|c| u32::from(c).to_le_bytes()[0]).collect()
    }),
    ("text-as-latin-1", "encode as Latin-1, with ? for the rest", |text| {
        text.chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect()
    }),
    ("text-as-windows-1252", "encode as Windows-1252, with ? for the rest", |text| {
        text.chars().map(windows_1252).collect()
    }),
    ("text-as-ascii", "encode as ASCII, with ? for the rest, as Java 17 does in the C locale", |text| {
        text.chars().map(|c| ascii(c.into())).collect()
    }),
    ("units-as-ascii", "encode as ASCII, with ? for each other UTF-16 unit", |text| {
        text.encode_utf16().map(|unit| ascii(unit.into())).collect()
    }),
    ("text-as-utf-16le", "encode as UTF-16LE", |text| {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
    ("text-as-utf-16be", "encode as UTF-16BE", |text| {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    }),
    ("text-as-cesu-8", "encode each half of a surrogate pair by itself", |text| unit_by_unit(text, false)),
    ("text-as-modified-utf-8", "encode as Java's modified UTF-8", |text| unit_by_unit(text, true)),
    ("surrogates-replaced", "encode one UTF-16 unit at a time, which spoils emoji", |text| {
        text.replace(|c: char| c.len_utf16() == 2, "\u{fffd}\u{fffd}").into()
    }),
    ("text-encoded-twice", "encode as UTF-8 twice", |text| {
        text.bytes().map(char::from).collect::<String>().into()
    }),
    ("text-as-seven-bits", "keep seven bits of each character", |text| {
        text.encode_utf16().map(|unit| unit.to_le_bytes()[0] & 0x7f).collect()
    }),
    ("text-left-escaped", "leave \\u escapes in the text", |text| {
        let escape = |unit: u16| {
            char::from_u32(unit.into()).filter(char::is_ascii).map_or(format!("\\u{unit:04x}"), String::from)
        };
        text.encode_utf16().map(escape).collect::<String>().into()
    }),
];

fn ascii(code: u32) -> u8 {
    u8::try_from(code).ok().filter(u8::is_ascii).unwrap_or(b'?')
}

fn windows_1252(c: char) -> u8 {
    let extra = (0x80..).zip("€\0‚ƒ„…†‡ˆ‰Š‹Œ\0Ž\0\0‘’“”•–—˜™š›œ\0žŸ".chars()).find(|&(_, extra)| extra == c);
    u8::try_from(c)
        .ok()
        .filter(|byte| !(0x80..0xa0).contains(byte))
        .or(extra.map(|(byte, _)| byte))
        .unwrap_or(b'?')
}

fn unit_by_unit(text: &str, long_nul: bool) -> Vec<u8> {
    let encode = |unit: u16| match (char::from_u32(unit.into()), unit.to_be_bytes()) {
        (Some('\0'), _) if long_nul => vec![0xc0, 0x80],
        (Some(c), _) => c.to_string().into(),
        (None, [high, low]) => vec![0xed, 0x80 | (high & 0xf) << 2 | low >> 6, 0x80 | low & 0x3f],
    };
    text.encode_utf16().flat_map(encode).collect()
}

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    if !catalogue.rule.hashings().flat_map(Hashing::fields).any(|(_, encoding)| encoding == Encoding::Text) {
        return;
    }
    let mut group = catalogue.group(Scope::Inputs, "1.4", "Encode text as UTF-8, and name the charset.");
    for (name, does, encode) in ENCODINGS {
        group.hook(name, format!("To turn text into bytes, you {does}."), Hook::Encode(encode));
    }
    let widen = Hook::Hashing(|call| {
        call.message =
            String::from_utf8_lossy(&call.message).encode_utf16().flat_map(u16::to_le_bytes).collect();
    });
    group.hook("message-as-utf-16le", "You encode the message, though not the key, as UTF-16LE.", widen);
    let cut = Hook::Hashing(|call| {
        let characters = str::from_utf8(&call.message).map(|text| text.encode_utf16().count());
        call.message.truncate(characters.unwrap_or(usize::MAX));
    });
    group.hook("length-in-characters", "You hash only as many bytes as the message has characters.", cut);
}
