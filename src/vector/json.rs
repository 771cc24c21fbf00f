//! Vectors as JSON in pure ASCII, for requests (clause 7.2) and for files.

use std::io::{self, Write};
use std::marker::PhantomData;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::ser::{Formatter, Serializer};

use super::Vector;
use crate::scheme::Op;
use crate::value::Value;

/// The flag of a vector whose refusal counts as skipped.
pub const MAY_REFUSE: &str = "may-refuse";
/// The flag of a vector with forged digests.
pub const FORGED: &str = "forged";
/// The flag of a vector whose list may come in any order.
pub const ANY_ORDER: &str = "any-order";

struct Ascii;

impl Formatter for Ascii {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        if fragment.is_ascii() {
            return out.write_all(fragment.as_bytes());
        }
        fragment.encode_utf16().try_for_each(|unit| match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => out.write_all(&[byte]),
            _ => write!(out, "\\u{unit:04x}"),
        })
    }
}

/// Appends `value` as JSON, with all that is not ASCII escaped.
pub fn write_ascii(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    value.serialize(&mut Serializer::with_formatter(out, Ascii)).expect("our values are all valid JSON");
}

/// Reads an object of inputs as a list, which for a few keys is much faster than a map.
pub fn named_inputs<'de, D: Deserializer<'de>, K: Deserialize<'de>>(
    from: D,
) -> Result<Vec<(K, Value)>, D::Error> {
    struct Entries<K>(PhantomData<K>);
    impl<'de, K: Deserialize<'de>> Visitor<'de> for Entries<K> {
        type Value = Vec<(K, Value)>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("an object of inputs")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }
    from.deserialize_map(Entries(PhantomData))
}

impl Vector {
    /// Appends `"op":…,"input":{…}` and any forgeries: all of a request but its id.
    pub fn write_request(&self, op: &Op, out: &mut Vec<u8>) {
        // The names of ops and inputs are checked to be plain ASCII.
        out.extend_from_slice(b"\"op\":\"");
        out.extend_from_slice(op.name.as_bytes());
        out.extend_from_slice(b"\",\"input\":{");
        for (position, (param, input)) in op.rule.params.iter().zip(&self.input).enumerate() {
            out.extend_from_slice(if position == 0 { b"\"" } else { b",\"" });
            out.extend_from_slice(param.name.as_bytes());
            out.extend_from_slice(b"\":");
            write_ascii(out, input);
        }
        out.push(b'}');
        self.write_forged(out);
    }

    /// Appends `,"forged":[…]`, if it has forgeries.
    pub fn write_forged(&self, out: &mut Vec<u8>) {
        if !self.forged.is_empty() {
            out.extend_from_slice(b",\"forged\":");
            write_ascii(out, &self.forged);
        }
    }

    /// The vector's flags in a file.
    pub fn flags(&self, op: &Op) -> impl Iterator<Item = &'static str> {
        let extra = [
            (self.may_refuse(), MAY_REFUSE),
            (!self.forged.is_empty(), FORGED),
            (op.is_order_free, ANY_ORDER),
        ];
        [self.family().name]
            .into_iter()
            .chain(extra.into_iter().filter(|(has, _)| *has).map(|(_, flag)| flag))
    }

    /// Appends its line of a file. `scratch` is only to save an allocation.
    pub fn write_line(&self, op: &Op, scratch: &mut Vec<u8>, out: &mut Vec<u8>) {
        scratch.clear();
        self.write_request(op, scratch);
        out.extend_from_slice(b"{\"id\":\"");
        out.extend_from_slice(self.id_of_request(op, scratch).as_bytes());
        // The file names the op once, in its header.
        out.extend_from_slice(&scratch["\"op\":\"".len() + op.name.len()..]);
        match &self.expected {
            Some(expected) => {
                out.extend_from_slice(b",\"expected\":");
                write_ascii(out, expected);
            }
            None => out.extend_from_slice(b",\"refuse\":true"),
        }
        out.extend_from_slice(b",\"flags\":");
        write_ascii(out, &self.flags(op).collect::<Vec<_>>());
        if let Some(edge) = &self.edge {
            out.extend_from_slice(b",\"note\":");
            write_ascii(out, edge.note());
            out.extend_from_slice(b",\"reach\":");
            write_ascii(out, &edge.reach);
        }
        out.push(b'}');
    }
}
