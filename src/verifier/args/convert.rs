//! The forms in which a function can take an input.

use serde_json::json;

use crate::engine::Trace;
use crate::rule::{Hash, Kind, Rule};
use crate::value::{MAX_SAFE_INTEGER, Value};
use crate::vector::Vector;
use crate::vector::json::write_ascii;
use crate::verifier::Unsendable;

const NO_NUMBER: Unsendable = "the input cannot be given as a number";
const NO_BYTES: Unsendable = "the text cannot be given as bytes";

#[derive(Clone, Copy, Debug)]
pub(super) enum Conversion {
    Bytes,
    Text,
    Big,
    Number,
    Hundredths,
    Sha256,
}

pub(super) const CONVERSIONS: [(&str, Conversion); 6] = [
    ("bytes", Conversion::Bytes),
    ("text", Conversion::Text),
    ("big", Conversion::Big),
    ("number", Conversion::Number),
    ("hundredths", Conversion::Hundredths),
    ("sha256", Conversion::Sha256),
];

/// A value on its way to the host.
pub(super) enum Passed {
    Plain(Value),
    /// Hex that stands for bytes.
    Hex(String),
    /// Hex that the op's own parser must take or refuse (clause 1.6).
    Pasted(String),
    Bytes(Vec<u8>),
    /// Decimal digits.
    Big(String),
    Double(f64),
}

impl Passed {
    pub fn input(rule: &Rule, vector: &Vector, at: usize) -> Self {
        match (&rule.params[at].kind, vector.input[at].clone()) {
            (Kind::Amount, Value::Text(digits)) => Self::Big(digits),
            (Kind::PastedHex, Value::Text(text)) => Self::Pasted(text),
            (_, Value::Text(hex)) if rule.takes_bytes(at) => Self::Hex(hex),
            (_, input) => Self::Plain(input),
        }
    }

    pub fn digest(rule: &Rule, vector: &Vector) -> Result<Self, Unsendable> {
        match Trace::of(rule, &vector.input, &vector.forged).blocks().collect::<Vec<_>>()[..] {
            [only] => Ok(Self::Hex(only.to_string())),
            _ => Err("the round cannot be given as one digest"),
        }
    }

    pub fn convert(self, conversion: &Conversion) -> Result<Self, Unsendable> {
        Ok(match conversion {
            Conversion::Bytes => Self::Bytes(self.bytes()?),
            Conversion::Sha256 => Self::Hex(Hash::Sha256.of(None, &self.bytes()?).to_string()),
            Conversion::Text => Self::Plain(Value::Text(self.text())),
            Conversion::Big => Self::Big(self.text().parse::<i128>().or(Err(NO_NUMBER))?.to_string()),
            Conversion::Number => Self::Plain(Value::from(self.whole()?)),
            Conversion::Hundredths => {
                Self::Double(Value::from(self.whole()?).number().ok_or(NO_NUMBER)? / 100.0)
            }
        })
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Plain(input) => write_ascii(out, input),
            Self::Hex(text) | Self::Pasted(text) => write_ascii(out, text),
            Self::Bytes(bytes) => write_ascii(out, &json!({ "$bytes": hex::encode(bytes) })),
            Self::Big(digits) => write_ascii(out, &json!({ "$big": digits })),
            Self::Double(double) => write_ascii(out, double),
        }
    }

    fn text(self) -> String {
        match self {
            Self::Plain(input) => input.typed().into_owned(),
            Self::Hex(text) | Self::Pasted(text) | Self::Big(text) => text,
            Self::Bytes(bytes) => hex::encode(bytes),
            Self::Double(double) => double.to_string(),
        }
    }

    fn bytes(self) -> Result<Vec<u8>, Unsendable> {
        match self {
            Self::Bytes(bytes) => Ok(bytes),
            // A function that takes bytes comes after the parser, so it owes none of the parser's refusals.
            Self::Pasted(text) if text.len() != 64 => Err(NO_BYTES),
            Self::Hex(hex) | Self::Pasted(hex) => hex::decode(hex).or(Err(NO_BYTES)),
            other => Ok(other.text().into_bytes()),
        }
    }

    fn whole(self) -> Result<i64, Unsendable> {
        let safe = -MAX_SAFE_INTEGER..=MAX_SAFE_INTEGER;
        self.text().parse().ok().filter(|whole| safe.contains(whole)).ok_or(NO_NUMBER)
    }
}
