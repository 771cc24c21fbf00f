//! The one type of an op's inputs, of what its steps name, and of its result.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

/// The largest integer that every JSON reader keeps exact.
pub const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// An input or a result, as JSON holds it. Numbers are equal only bit for bit (clause 6.1).
#[derive(Clone, Debug)]
pub enum Value {
    /// JSON's `null`. No rule gives it, but verifiers do.
    Null,
    /// A win or a loss.
    Bool(bool),
    /// A double. Each whole number up to 2^53 is one exactly.
    Number(f64),
    /// A seed, a label, hex, or an integer that can pass 2^53 (clause 6.2).
    Text(String),
    /// Items in order.
    List(Vec<Value>),
    /// Named fields. Their order is no part of the value.
    Record(Vec<(String, Value)>),
}

/// Why a round has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoResult {
    /// The publisher's code refuses this input (clause 6.3).
    Refused(&'static str),
    /// The publisher does not say what happens, so no vector may ask (clause 6.4).
    Undefined(&'static str),
    /// A fault does not determine the result, so any answer is consistent with that fault.
    Unpredictable,
}

/// What a rule makes of some inputs.
pub type Outcome = Result<Value, NoResult>;

impl fmt::Display for NoResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(why) => write!(f, "refused: {why}"),
            Self::Undefined(why) => write!(f, "undefined: {why}"),
            Self::Unpredictable => f.write_str("it depends on the verifier"),
        }
    }
}

impl Value {
    /// The number, if it is one.
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(value) = self { Some(*value) } else { None }
    }

    /// The number, if it is a whole one that JSON keeps exact.
    pub fn integer(&self) -> Option<i64> {
        num_traits::cast(self.number()?)
            .filter(|&whole: &i64| whole.saturating_abs() <= MAX_SAFE_INTEGER && Self::from(whole) == *self)
    }

    /// The integer that a whole number or decimal text stands for.
    pub fn whole(&self) -> Option<i128> {
        match self {
            Self::Number(value) if value.fract() == 0.0 => {
                self.integer().map(i128::from).or_else(|| num_traits::cast(*value))
            }
            Self::Text(text) => text.parse().ok(),
            _ => None,
        }
    }

    /// The text, if it is text.
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The items, if it is a list.
    pub fn items(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The field of this name, if it is a record that has one.
    pub fn field(&self, name: &str) -> Option<&Self> {
        let Self::Record(fields) = self else { return None };
        fields.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// The value as JSON.
    pub fn json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// The value as it is typed on a command line: text with no quotes, and a list as `37,52`.
    pub(crate) fn typed(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::List(items) => items.iter().map(Self::typed).collect::<Vec<_>>().join(",").into(),
            _ => self.json().into(),
        }
    }

    /// Whether `given` is this result. A rule's −0 may come as 0, since JSON writers drop the sign.
    pub(crate) fn accepts(&self, given: &Self) -> bool {
        self.matches(given, &|right, given| {
            right.to_bits() == given.to_bits() || right == 0.0 && given.to_bits() == 0
        })
    }

    /// Whether two values have the same structure and text, and numbers that `alike` takes for the same.
    pub(crate) fn matches(&self, other: &Self, alike: &impl Fn(f64, f64) -> bool) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => alike(*a, *b),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.matches(b, alike))
            }
            (Self::Record(a), Self::Record(b)) => {
                a.len() == b.len()
                    && a.iter().all(|(key, a)| other.field(key).is_some_and(|b| a.matches(b, alike)))
            }
            (a, b) => matches!((a, b), (Self::Null, Self::Null)),
        }
    }

    /// The order of a sorted list: numbers by their value, then text, then anything else by its JSON.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Number(_), _) => Ordering::Less,
            (_, Self::Number(_)) => Ordering::Greater,
            (Self::Text(_), _) => Ordering::Less,
            (_, Self::Text(_)) => Ordering::Greater,
            _ => self.json().cmp(&other.json()),
        }
    }

    /// Puts each innermost list in ascending order, so that it can be compared in any order.
    pub(crate) fn sort(&mut self) {
        match self {
            Self::List(items) if items.iter().any(|item| matches!(item, Self::List(_))) => {
                items.iter_mut().for_each(Self::sort)
            }
            Self::List(items) => items.sort_by(Self::order),
            Self::Record(fields) => fields.iter_mut().for_each(|(_, field)| field.sort()),
            _ => {}
        }
    }

    /// The items of a list, or the fields of a record.
    pub(crate) fn members(&self) -> Vec<&Self> {
        match self {
            Self::Record(fields) => fields.iter().map(|(_, field)| field).collect(),
            other => other.items().unwrap_or_default().iter().collect(),
        }
    }

    /// Each number, text and boolean in it, in order.
    pub(crate) fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::List(_) | Self::Record(_) => self.members().into_iter().flat_map(Self::leaves).collect(),
            leaf => vec![leaf],
        }
    }

    /// The position of the member that `key` names: an index into a list, or the name of a field.
    pub(crate) fn position(&self, key: &Self) -> Option<usize> {
        match self {
            Self::Record(fields) => {
                let key = key.typed();
                fields.iter().position(|(name, _)| *name == key)
            }
            other => {
                usize::try_from(key.integer()?).ok().filter(|&at| at < other.items().map_or(0, <[Self]>::len))
            }
        }
    }

    /// The member at a [`Value::position`].
    pub(crate) fn member(&self, at: usize) -> Option<&Self> {
        if let Self::Record(fields) = self {
            fields.get(at).map(|(_, field)| field)
        } else {
            self.items()?.get(at)
        }
    }

    /// A copy in which each number, text and boolean that `change` has an answer for is replaced.
    pub(crate) fn map_leaves(&self, change: &impl Fn(&Self) -> Option<Self>) -> Self {
        match self {
            Self::List(items) => items.iter().map(|item| item.map_leaves(change)).collect(),
            Self::Record(fields) => Self::Record(
                fields.iter().map(|(key, value)| (key.clone(), value.map_leaves(change))).collect(),
            ),
            leaf => change(leaf).unwrap_or_else(|| leaf.clone()),
        }
    }
}

macro_rules! from_integers {
    ($($integer:ty)*) => {$(
        impl From<$integer> for Value {
            #[allow(clippy::cast_precision_loss, reason = "JSON numbers are doubles (clause 6.1)")]
            fn from(value: $integer) -> Self {
                Self::Number(value as f64)
            }
        }
    )*};
}
from_integers!(u8 u16 u32 u64 usize i32 i64);

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<T: Into<Self>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Self>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.matches(other, &|a, b| a.to_bits() == b.to_bits())
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Number(value) => value.to_bits().hash(state),
            Self::Text(text) => text.hash(state),
            Self::Bool(value) => value.hash(state),
            Self::List(items) => items.hash(state),
            // Equal records may have their fields in any order.
            Self::Record(fields) => fields.len().hash(state),
            Self::Null => {}
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(value) => match self.integer() {
                Some(whole) => serializer.serialize_i64(whole),
                None => serializer.serialize_f64(*value),
            },
            Self::Text(text) => serializer.serialize_str(text),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::List(items) => serializer.collect_seq(items),
            Self::Record(fields) => serializer.collect_map(fields.iter().map(|(key, value)| (key, value))),
            Self::Null => serializer.serialize_unit(),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

/// Serde's untagged enums buffer each value and try every variant, which is too slow for each reply.
struct ValueVisitor;

/// The methods of a serde visitor that only convert what they are given.
macro_rules! visit_as_is {
    ($($method:ident: $type:ty)*) => {$(
        fn $method<E>(self, value: $type) -> Result<Self::Value, E> {
            Ok(value.into())
        }
    )*};
}
#[cfg(feature = "cli")]
pub(crate) use visit_as_is;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    visit_as_is!(visit_bool: bool visit_i64: i64 visit_u64: u64 visit_f64: f64 visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| fields.next_entry().transpose()).collect::<Result<_, _>>().map(Value::Record)
    }
}
