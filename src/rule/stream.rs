//! Where digests come from (clause 2).

use super::expr::Expr;
use super::{Endian, Hash};
use crate::generator::Algorithm;

/// A sequence of digests, called blocks, that draws read in turn.
#[derive(Clone, Debug, PartialEq)]
pub enum Stream {
    /// The value in this slot is the one block, in hex.
    Given(usize),
    Hashed(Hashing),
    /// A seeded generator, which gives numbers and no blocks (clause 2.7).
    Generated(Algorithm, Seeding),
}

/// How a generator gets its seed.
#[derive(Clone, Debug, PartialEq)]
pub enum Seeding {
    Integer(Expr),
    Text(Template),
}

/// One hash or HMAC.
#[derive(Clone, Debug, PartialEq)]
pub struct Hashing {
    pub hash: Hash,
    /// The key of an HMAC, or `None` for a plain hash (clause 2.1).
    pub key: Option<Template>,
    pub message: Template,
    /// The counter of the first block (clause 2.4).
    pub first_block: u64,
}

/// How a key or a message is put together (clause 2.2).
pub type Template = Vec<Part>;

/// A piece of a key or a message.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Literal(String),
    Field(Expr, Encoding),
}

/// How a value becomes bytes (clause 2.3).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Text as UTF-8, and a number in plain decimal.
    Text,
    /// Hex text decoded.
    Bytes,
    /// Text as the hex of its UTF-8.
    Hex,
    /// Hex text decoded, read as UTF-8 with U+FFFD for each invalid part, and encoded again.
    Lossy,
    /// A number in this many bytes.
    Binary(usize, Endian),
}

impl Encoding {
    /// Each encoding that a template can name after a colon.
    pub const NAMED: [(&str, Self); 10] = [
        ("bytes", Self::Bytes),
        ("hex", Self::Hex),
        ("lossy", Self::Lossy),
        ("u16be", Self::Binary(2, Endian::Big)),
        ("u16le", Self::Binary(2, Endian::Little)),
        ("u8", Self::Binary(1, Endian::Big)),
        ("u32be", Self::Binary(4, Endian::Big)),
        ("u32le", Self::Binary(4, Endian::Little)),
        ("u64be", Self::Binary(8, Endian::Big)),
        ("u64le", Self::Binary(8, Endian::Little)),
    ];
}

impl Stream {
    pub fn hashing(&self) -> Option<&Hashing> {
        if let Self::Hashed(hashing) = self { Some(hashing) } else { None }
    }

    /// The size of each block.
    pub fn block_bits(&self) -> usize {
        self.hashing().map_or(256, |hashing| hashing.hash.bits())
    }

    /// Whether there is more than one block (clause 2.4).
    pub fn has_blocks(&self) -> bool {
        self.hashing().is_some_and(|hashing| hashing.fields().any(|(field, _)| field.uses(&Expr::Block)))
    }
}

impl Hashing {
    /// The parts of the key, and then those of the message.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.key.iter().flatten().chain(&self.message)
    }

    /// Each value that goes into the key or the message.
    pub fn fields(&self) -> impl Iterator<Item = (&Expr, Encoding)> {
        self.parts()
            .filter_map(|part| if let Part::Field(field, how) = part { Some((field, *how)) } else { None })
    }

    /// The encoding in which a value first goes in, if it does.
    pub fn encoding_of(&self, wanted: &Expr) -> Option<Encoding> {
        self.fields().find(|(field, _)| *field == wanted).map(|(_, encoding)| encoding)
    }
}

/// A template as a scheme file would write it.
pub fn show_template(template: &[Part]) -> String {
    let escaped = |text: &str| text.replace('{', "{{").replace('}', "}}");
    let is_field = |at: usize| matches!(template.get(at), Some(Part::Field(..)));
    let show = |(at, part): (usize, &Part)| match part {
        Part::Literal(text) if text.ends_with('$') && is_field(at + 1) => escaped(text) + "$",
        Part::Literal(text) => escaped(text),
        Part::Field(field, encoding) => match Encoding::NAMED.iter().find(|(_, known)| known == encoding) {
            Some((name, _)) => format!("{{{field}:{name}}}"),
            None => format!("{{{field}}}"),
        },
    };
    template.iter().enumerate().map(show).collect()
}
