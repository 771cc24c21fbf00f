//! What goes into an op and what comes out.

use std::fmt;

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

/// The largest integer that every JSON reader keeps exact.
pub const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// One input of an op.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub enum Input {
    /// A nonce or a game parameter.
    Integer(i64),
    /// A seed, a digest in hex, or an integer that can pass 2^53.
    Text(String),
    /// A parameter for each draw.
    List(Vec<i64>),
}

/// The result of an op. Numbers are equal only bit for bit (clause 6.1).
#[derive(Clone, Debug)]
pub enum Answer {
    /// A number.
    Number(f64),
    /// Hex, or an integer that can pass 2^53 (clause 6.2).
    Text(String),
    /// A win or a loss.
    Bool(bool),
    /// A result for each draw.
    List(Vec<Answer>),
    /// JSON's `null`. No rule gives it, but faults do.
    Null,
}

/// Why a rule gives no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The publisher's code refuses this input (clause 6.3).
    Refused(&'static str),
    /// The publisher does not say what happens, so no vector may ask (clause 6.4).
    Undefined(&'static str),
}

/// What a rule makes of an input.
pub type Outcome = Result<Answer, Stop>;

impl Input {
    /// Its value as an integer, whether it is held as one or as decimal text.
    pub fn integer(&self) -> Option<i128> {
        match self {
            Self::Integer(value) => Some((*value).into()),
            Self::Text(text) => text.parse().ok(),
            Self::List(_) => None,
        }
    }

    /// Its text, if it is text.
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl From<&str> for Input {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// As it is written on a command line.
impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Text(text) => f.write_str(text),
            Self::List(items) => f.write_str(&items.iter().map(i64::to_string).collect::<Vec<_>>().join(",")),
        }
    }
}

impl Answer {
    /// A whole number.
    #[expect(clippy::cast_precision_loss, reason = "JSON numbers are doubles (clause 6.1)")]
    pub fn whole(value: i64) -> Self {
        Self::Number(value as f64)
    }

    /// Its value, if it is a number.
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(value) = self { Some(*value) } else { None }
    }

    /// Its value, if it is a whole number that JSON keeps exact.
    pub fn integer(&self) -> Option<i64> {
        let value = self.number()?;
        num_traits::cast(value)
            .filter(|&whole: &i64| whole.saturating_abs() <= MAX_SAFE_INTEGER && Self::whole(whole) == *self)
    }

    /// Whether `given` is this answer. A rule's −0 may come as 0, since JSON writers drop the sign.
    pub fn accepts(&self, given: &Self) -> bool {
        match (self, given) {
            (Self::Number(right), Self::Number(given)) if *right == 0.0 && given.to_bits() == 0 => true,
            (Self::List(right), Self::List(given)) => {
                right.len() == given.len()
                    && right.iter().zip(given).all(|(right, given)| right.accepts(given))
            }
            _ => self == given,
        }
    }

    /// Puts a list in ascending order: numbers by their value, and anything else by its JSON.
    pub fn sort(&mut self) {
        let Self::List(items) = self else { return };
        items.sort_by(|a, b| match (a.number(), b.number()) {
            (Some(a), Some(b)) => a.total_cmp(&b),
            (None, None) => a.to_string().cmp(&b.to_string()),
            (a, b) => a.is_none().cmp(&b.is_none()),
        });
    }

    /// A copy with each number in it changed.
    pub fn map_numbers(&self, change: &impl Fn(f64) -> Self) -> Self {
        match self {
            Self::Number(value) => change(*value),
            Self::List(items) => Self::List(items.iter().map(|item| item.map_numbers(change)).collect()),
            other => other.clone(),
        }
    }
}

impl PartialEq for Answer {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.to_bits() == b.to_bits(),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Null, Self::Null) => true,
            _ => false,
        }
    }
}

/// As JSON.
impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(value) => match self.integer() {
                Some(whole) => serializer.serialize_i64(whole),
                None => serializer.serialize_f64(*value),
            },
            Self::Text(text) => serializer.serialize_str(text),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::List(items) => serializer.collect_seq(items),
            Self::Null => serializer.serialize_unit(),
        }
    }
}

impl<'de> Deserialize<'de> for Answer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnswerVisitor)
    }
}

impl<'de> Deserialize<'de> for Input {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let input = match Answer::deserialize(deserializer)? {
            Answer::Text(text) => Some(Self::Text(text)),
            Answer::List(items) => items.iter().map(Answer::integer).collect::<Option<_>>().map(Self::List),
            other => other.integer().map(Self::Integer),
        };
        input.ok_or_else(|| {
            de::Error::custom("an input is text, a whole number below 2^53, or a list of those numbers")
        })
    }
}

/// Serde's untagged enums buffer each value and try every variant, which is too slow for each reply.
struct AnswerVisitor;

impl<'de> Visitor<'de> for AnswerVisitor {
    type Value = Answer;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, text, a boolean or a list")
    }

    fn visit_unit<E>(self) -> Result<Answer, E> {
        Ok(Answer::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Answer, E> {
        Ok(Answer::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Answer, E> {
        Ok(Answer::whole(value))
    }

    #[expect(clippy::cast_precision_loss, reason = "JSON numbers are doubles (clause 6.1)")]
    fn visit_u64<E>(self, value: u64) -> Result<Answer, E> {
        Ok(Answer::Number(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Answer, E> {
        Ok(Answer::Number(value))
    }

    fn visit_str<E>(self, text: &str) -> Result<Answer, E> {
        Ok(Answer::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Answer, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Answer::List)
    }
}
