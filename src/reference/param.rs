//! The kinds of input that an op can take (clause 1).

use std::ops::RangeInclusive;

use super::{Input, MAX_SAFE_INTEGER, Stop};

/// The most draws in one round, which is also the most entries in a list.
pub const MAX_DRAWS: usize = 4096;

/// An input of an op.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    /// Its key in a request.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// The one value that vectors may give it, for a verifier that has it fixed in its code.
    pub pinned: Option<Input>,
}

/// What an input holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Text that the casino chooses, usually 64 hex digits (clause 1.1).
    Seed,
    /// Any text that a player types (clause 1.2).
    Text,
    /// A counter (clause 1.3).
    Nonce,
    /// 64 lower-case hex digits (clause 1.5).
    Hex,
    /// The same, and any other number of bytes is refused.
    CheckedHex,
    /// 32 bytes of hex as a player pastes them (clause 1.6).
    PastedHex,
    /// A game parameter (clause 1.7).
    Integer(Bounds),
    /// A game parameter for each draw.
    List(Bounds),
    /// An integer of 0 or more as decimal text (clause 6.2).
    Amount,
    /// `"under"` or `"over"` (clause 4.7).
    Side,
}

/// The values that a game parameter takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Bounds {
    /// What a casino offers, or `None` if it offers only `values`.
    pub range: Option<RangeInclusive<i64>>,
    /// The values that real games use, if only some do.
    pub values: Vec<i64>,
    /// The publisher's code refuses anything outside this.
    pub accepted: RangeInclusive<i64>,
}

/// Whether JavaScript's `trim` drops this character. Rust's takes U+0085 and leaves U+FEFF.
pub fn is_js_space(c: char) -> bool {
    c == '\u{feff}' || c.is_whitespace() && c != '\u{85}'
}

/// The digits of pasted hex: what is left without the spaces around it and a `0x` (clause 1.6).
pub fn pasted_digits(text: &str) -> &str {
    let text = text.trim_matches(is_js_space);
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).unwrap_or(text)
}

impl Kind {
    /// The bounds of a game parameter.
    pub fn bounds(&self) -> Option<&Bounds> {
        match self {
            Self::Integer(bounds) | Self::List(bounds) => Some(bounds),
            _ => None,
        }
    }

    /// Whether it holds bytes written in hex.
    pub fn is_hex(&self) -> bool {
        matches!(self, Self::Hex | Self::CheckedHex | Self::PastedHex)
    }

    /// Whether it is a seed, a salt or a digest, which differs from round to round at random.
    pub fn is_seed(&self) -> bool {
        self.is_hex() || matches!(self, Self::Seed | Self::Text)
    }

    /// Checks that `input` has the JSON type of this kind, or says what would be right.
    pub fn admits(&self, input: &Input) -> Result<(), &'static str> {
        let (fits, right) = match self {
            Self::Nonce => {
                (matches!(input, Input::Integer(0..=MAX_SAFE_INTEGER)), "a whole number from 0 to 2^53 - 1")
            }
            Self::Integer(_) => (matches!(input, Input::Integer(_)), "a whole number"),
            Self::List(_) => (
                matches!(input, Input::List(items) if items.len() <= MAX_DRAWS),
                "a list of 4,096 whole numbers at most",
            ),
            Self::Amount => (
                input.text().is_some() && input.integer().is_some_and(|amount| amount >= 0),
                "a whole number of 0 or more, as text of 38 digits at most",
            ),
            Self::Side => (matches!(input.text(), Some("under" | "over")), "\"under\" or \"over\""),
            _ => (input.text().is_some(), "text"),
        };
        if fits { Ok(()) } else { Err(right) }
    }

    /// Reads a value as it is typed on a command line, or says what would be right.
    pub fn parse(&self, text: &str) -> Result<Input, &'static str> {
        let input = match self {
            Self::Nonce | Self::Integer(_) => text.parse().map(Input::Integer).ok(),
            Self::List(_) => {
                let items = text.trim_matches(['[', ']']).split(',');
                items.map(|item| item.trim().parse().ok()).collect::<Option<_>>().map(Input::List)
            }
            _ => None,
        };
        let input = input.unwrap_or_else(|| text.into());
        self.admits(&input).map(|()| input)
    }

    /// Refuses a game parameter that the publisher's code refuses (clause 1.7).
    pub(super) fn check(&self, input: &Input) -> Result<(), Stop> {
        let values = match input {
            Input::Integer(value) => std::slice::from_ref(value),
            Input::List(values) => values,
            Input::Text(_) => &[],
        };
        match self.bounds() {
            Some(bounds) if !values.iter().all(|value| bounds.accepted.contains(value)) => {
                Err(Stop::Refused("a game parameter is out of range"))
            }
            _ => Ok(()),
        }
    }

    /// The bytes that hex text of this kind stands for (clauses 1.5 and 1.6).
    pub(super) fn decode(&self, text: &str) -> Result<Vec<u8>, Stop> {
        let pasted = *self == Self::PastedHex;
        match hex::decode(if pasted { pasted_digits(text) } else { text }) {
            Err(_) if pasted => Err(Stop::Refused("the seed is not hex")),
            Err(_) => Err(Stop::Undefined("the text is not hex")),
            Ok(bytes) if bytes.len() != 32 && (pasted || *self == Self::CheckedHex) => {
                Err(Stop::Refused("the seed is not 32 bytes"))
            }
            Ok(bytes) => Ok(bytes),
        }
    }
}

impl Bounds {
    /// The least and greatest value that a casino offers.
    pub fn span(&self) -> RangeInclusive<i64> {
        let listed = || self.values.iter().copied();
        self.range.clone().unwrap_or_else(|| listed().min().unwrap_or(0)..=listed().max().unwrap_or(0))
    }

    /// Whether a casino offers this value.
    pub fn offers(&self, value: i64) -> bool {
        self.range.as_ref().map_or_else(|| self.values.contains(&value), |range| range.contains(&value))
    }
}
