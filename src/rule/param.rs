//! The kinds of input that an op can take (clause 1).

use std::ops::RangeInclusive;

use crate::value::{MAX_SAFE_INTEGER, NoResult, Value};

/// The most draws in one round, which is also the most entries in a list.
pub const MAX_DRAWS: usize = 4096;

/// An input of an op.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    /// The input's key in a request.
    pub name: String,
    pub kind: Kind,
    /// The one value that vectors may give it, for a verifier that has it fixed in its code.
    pub pinned: Option<Value>,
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
    /// 64 hex digits, where any other number of bytes is refused.
    CheckedHex,
    /// 32 bytes of hex as a player pastes them (clause 1.6).
    PastedHex,
    /// This many lower-case hex digits (clause 1.5).
    HexOf(usize),
    /// A game parameter (clause 1.7).
    Integer(Bounds),
    /// A game parameter for each draw.
    List(Bounds),
    /// Different numbers of the first range, in any order, and as many as the second range allows (clause 1.8).
    Picks(RangeInclusive<i64>, RangeInclusive<i64>),
    /// An integer of 0 or more as decimal text (clause 6.2).
    Amount,
    /// One of some names, such as `"under"` and `"over"`.
    Choice(Vec<String>),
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

    /// Whether it is a setting of the game, which a player chooses from a few.
    pub fn is_game_parameter(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::List(_) | Self::Picks(..) | Self::Choice(_))
    }

    /// Whether it holds bytes written in hex.
    pub fn is_hex(&self) -> bool {
        matches!(self, Self::Hex | Self::HexOf(_) | Self::CheckedHex | Self::PastedHex)
    }

    /// How many hex digits a seed of this kind usually has.
    pub fn digits(&self) -> usize {
        if let Self::HexOf(digits) = self { *digits } else { 64 }
    }

    /// Whether it is a seed, a salt or a digest, which differs from round to round at random.
    pub fn is_seed(&self) -> bool {
        self.is_hex() || matches!(self, Self::Seed | Self::Text)
    }

    /// Checks that `input` has the JSON type of this kind, or says what would be right.
    pub fn admits(&self, input: &Value) -> Result<(), String> {
        let (fits, right) = match self {
            Self::Nonce => {
                (matches!(input.integer(), Some(0..=MAX_SAFE_INTEGER)), "a whole number from 0 to 2^53 - 1")
            }
            Self::Integer(_) => (input.integer().is_some(), "a whole number"),
            Self::List(_) | Self::Picks(..) => (
                input
                    .items()
                    .is_some_and(|it| it.len() <= MAX_DRAWS && it.iter().all(|it| it.integer().is_some())),
                "a list of 4,096 whole numbers at most",
            ),
            Self::Amount => (
                input.text().is_some() && input.whole().is_some_and(|amount| amount >= 0),
                "a whole number of 0 or more, as text of 38 digits at most",
            ),
            Self::Choice(names) if names.iter().any(|name| Some(name.as_str()) == input.text()) => {
                return Ok(());
            }
            Self::Choice(names) => return Err(format!("\"{}\"", names.join("\" or \""))),
            _ => (input.text().is_some(), "text in quotes"),
        };
        if fits { Ok(()) } else { Err(right.to_owned()) }
    }

    /// Reads a value as it is typed on a command line, or says what would be right.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        let integer = |text: &str| text.trim().parse::<i64>().ok().map(Value::from);
        let input = match self {
            Self::Nonce | Self::Integer(_) => integer(text),
            Self::List(_) | Self::Picks(..) => {
                text.trim_matches(['[', ']']).split(',').map(integer).collect()
            }
            _ => None,
        };
        let input = input.unwrap_or_else(|| text.into());
        self.admits(&input).map(|()| input)
    }

    /// Refuses a game parameter that the publisher's code refuses (clause 1.7).
    pub fn check(&self, input: &Value) -> Result<(), NoResult> {
        let Some(bounds) = self.bounds() else { return Ok(()) };
        let mut values =
            input.items().unwrap_or(std::slice::from_ref(input)).iter().filter_map(Value::integer);
        match values.all(|value| bounds.accepted.contains(&value)) {
            true => Ok(()),
            false => Err(NoResult::Refused("a game parameter is out of range")),
        }
    }

    /// The bytes that hex text of this kind stands for (clauses 1.5 and 1.6).
    pub fn decode(&self, text: &str) -> Result<Vec<u8>, NoResult> {
        let pasted = *self == Self::PastedHex;
        match hex::decode(if pasted { pasted_digits(text) } else { text }) {
            Err(_) if pasted => Err(NoResult::Refused("the seed is not hex")),
            Err(_) => Err(NoResult::Undefined("the text is not hex")),
            Ok(bytes) if bytes.len() != 32 && (pasted || *self == Self::CheckedHex) => {
                Err(NoResult::Refused("the seed is not 32 bytes"))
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
