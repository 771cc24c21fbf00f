//! One way to get digests from the inputs of a round. The search tries so many that it does not use the engine.

use std::borrow::Cow;

use super::draft::{Keys, quoted};
use super::sample::Sample;
use crate::rule::{Digest, Encoding, Endian, Hash};
use crate::value::Value;

/// What `derive` and `inner` say in a scheme.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// With none, the message is itself the digest.
    pub hash: Option<Hash>,
    pub key: Option<Vec<Piece>>,
    pub message: Vec<Piece>,
    pub first_block: i64,
    pub inner: Option<Box<Source>>,
}

/// A part of a key or a message. An input is known by its position in the sample.
#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Literal(Cow<'static, str>),
    Input(usize, Encoding),
    /// An input that is a number, plus a constant and, if `counts`, the counter of digests.
    Shifted {
        input: usize,
        by: i64,
        counts: bool,
    },
    Counter(Encoding),
    Inner(Encoding),
}

impl Source {
    /// The SHA-256 of a message, or with a key its HMAC.
    pub fn new(key: Option<Vec<Piece>>, message: Vec<Piece>) -> Self {
        Self { hash: Some(Hash::Sha256), key, message, first_block: 0, inner: None }
    }

    fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.key.iter().flatten().chain(&self.message)
    }

    /// Whether a round has more than one digest.
    pub fn has_counter(&self) -> bool {
        self.pieces().any(|piece| matches!(piece, Piece::Counter(_) | Piece::Shifted { counts: true, .. }))
    }

    pub fn bits(&self) -> usize {
        self.hash.map_or(256, Hash::bits)
    }

    /// The digest of this index in a round.
    pub fn digest(&self, inputs: &[Value], block: usize) -> Option<Digest> {
        let inner = self.inner.as_ref().and_then(|inner| inner.digest(inputs, 0));
        let counter = self.first_block + i64::try_from(block).ok()?;
        let render = |pieces: &[Piece]| render(pieces, inputs, counter, inner.as_ref());
        let message = render(&self.message)?;
        match (self.hash, &self.key) {
            (Some(hash), Some(key)) => Some(hash.of(Some(&render(key)?), &message)),
            (Some(hash), None) => Some(hash.of(None, &message)),
            (None, _) => Some(Digest::new(&message)).filter(|_| message.len() == 32),
        }
    }

    /// What it hashes first, if it has no inner hash.
    pub fn message(&self, inputs: &[Value]) -> Option<Vec<u8>> {
        render(&self.message, inputs, self.first_block, None)
    }

    /// Its keys under `stage`, with a declaration of each input that needs one.
    pub fn keys(&self, stage: &str, sample: &Sample) -> Keys {
        let mut keys = self.inner.as_ref().map(|inner| inner.keys("inner", sample)).unwrap_or_default();
        for piece in self.pieces() {
            let (input, encoding) = match *piece {
                Piece::Input(input, encoding) => (input, encoding),
                Piece::Shifted { input, .. } => (input, Encoding::Text),
                _ => continue,
            };
            keys.extend(
                kind(sample, input, encoding).map(|kind| (format!("inputs.{}", sample.names[input]), kind)),
            );
        }
        let template = |pieces: &[Piece]| quoted(&String::from_iter(pieces.iter().map(|it| it.show(sample))));
        let mut set = |key: &str, value: String| keys.insert(format!("{stage}.{key}"), value);
        match (Hash::NAMED.iter().find(|(_, hash)| Some(*hash) == self.hash), &self.key) {
            (Some((name, _)), key) => {
                set(if key.is_some() { "hmac" } else { "hash" }, quoted(name));
                key.as_ref().map(|key| set("key", template(key)));
                set("message", template(&self.message));
            }
            (None, _) => {
                _ = set("given", template(&self.message).replace(['{', '}'], "").replace(":bytes", ""))
            }
        }
        if self.first_block != 0 {
            set("first_block", self.first_block.to_string());
        }
        keys
    }
}

fn render(pieces: &[Piece], inputs: &[Value], counter: i64, inner: Option<&Digest>) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(160);
    pieces.iter().try_for_each(|piece| piece.write(inputs, counter, inner, &mut bytes))?;
    Some(bytes)
}

/// How a hashed input is declared, unless its standard name says enough.
fn kind(sample: &Sample, input: usize, encoding: Encoding) -> Option<String> {
    let (name, values) = (sample.names[input].as_str(), sample.values(input));
    let len = values[0].text().map(str::len).filter(|&len| values.iter().all(|it| it.typed().len() == len));
    let is_bytes = matches!(encoding, Encoding::Bytes | Encoding::Lossy);
    let is_digest = len == Some(64) && sample.is_hex(input);
    match (name, len) {
        ("nonce", _) => None,
        _ if values[0].number().is_some() => Some(quoted("nonce")),
        (_, Some(len @ 16..=256)) if is_bytes && len != 64 => Some(format!("{{ hex = {len} }}")),
        ("server_seed" | "salt", _) => None,
        ("game_hash" | "round_seed" | "digest", _) if is_bytes || is_digest => None,
        ("client_seed", _) if !is_bytes => None,
        _ => Some(quoted(if is_bytes { "hex" } else { "seed" })),
    }
}

impl Piece {
    /// Adds its bytes in a round to `out`.
    pub fn write(
        &self,
        inputs: &[Value],
        counter: i64,
        inner: Option<&Digest>,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let (number, encoding) = match *self {
            Self::Literal(ref text) => return write_text(text, Encoding::Text, out),
            Self::Inner(Encoding::Bytes) => {
                out.extend(inner?.bytes());
                return Some(());
            }
            Self::Inner(encoding) => return write_text(&inner?.to_string(), encoding, out),
            Self::Input(input, encoding) => match &inputs[input] {
                Value::Text(text) => return write_text(text, encoding, out),
                other => (other.integer()?, encoding),
            },
            Self::Shifted { input, by, counts } => {
                (inputs[input].integer()? + by + if counts { counter } else { 0 }, Encoding::Text)
            }
            Self::Counter(encoding) => (counter, encoding),
        };
        match encoding {
            Encoding::Binary(len, Endian::Big) => out.extend(&number.to_be_bytes()[8 - len..]),
            Encoding::Binary(len, Endian::Little) => out.extend(&number.to_le_bytes()[..len]),
            _ => out.extend(itoa::Buffer::new().format(number).bytes()),
        }
        Some(())
    }

    /// As a template has it.
    fn show(&self, sample: &Sample) -> String {
        let field =
            |name: &str, encoding: Encoding| match Encoding::NAMED.iter().find(|(_, it)| *it == encoding) {
                Some((form, _)) => format!("{{{name}:{form}}}"),
                None => format!("{{{name}}}"),
            };
        match *self {
            Self::Literal(ref text) => {
                text.replace('{', "{{").replace('}', "}}") + if text.ends_with('$') { "$" } else { "" }
            }
            Self::Input(input, encoding) => field(&sample.names[input], encoding),
            Self::Counter(encoding) => field("block", encoding),
            Self::Inner(encoding) => field("inner", encoding),
            Self::Shifted { input, by, counts } => {
                format!("{{{}{}{}}}", sample.names[input], if counts { " + block" } else { "" }, plus(by))
            }
        }
    }
}

/// What adds a number to a formula.
pub fn plus(number: i64) -> String {
    match number {
        0 => String::new(),
        1.. => format!(" + {number}"),
        _ => format!(" - {}", number.unsigned_abs()),
    }
}

fn write_text(text: &str, encoding: Encoding, out: &mut Vec<u8>) -> Option<()> {
    match encoding {
        Encoding::Bytes => {
            let start = out.len();
            out.resize(start + text.len() / 2, 0);
            hex::decode_to_slice(text, &mut out[start..]).ok()?;
        }
        Encoding::Lossy => out.extend(String::from_utf8_lossy(&hex::decode(text).ok()?).bytes()),
        Encoding::Hex => out.extend(hex::encode(text).bytes()),
        _ => out.extend(text.bytes()),
    }
    Some(())
}

/// The digests of a sample's rounds under one source, each worked out when it is first needed.
pub struct Digests<'a> {
    pub source: &'a Source,
    pub sample: &'a Sample,
    has_counter: bool,
    known: Vec<Vec<Digest>>,
}

impl<'a> Digests<'a> {
    pub fn new(source: &'a Source, sample: &'a Sample) -> Self {
        Self { source, sample, has_counter: source.has_counter(), known: Vec::new() }
    }

    pub fn get(&mut self, round: usize, block: usize) -> Option<&Digest> {
        if self.known.len() <= round {
            self.known.resize(round + 1, Vec::new());
        }
        let known = &mut self.known[round];
        while known.len() <= block && (self.has_counter || known.is_empty()) {
            known.push(self.source.digest(&self.sample.rounds[round].inputs, known.len())?);
        }
        known.get(block)
    }
}
