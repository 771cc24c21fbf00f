//! A closure in the user's own process, as an implementation.

use std::cell::OnceCell;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use crate::implementation::{Implementation, OnResponse, Question, Subject};
use crate::observation::{Got, Response};
use crate::rule::Rule;
use crate::sync::lock;
use crate::value::Value;

/// The inputs of one round. Reading one that the op lacks, or as another type, ends the check with an error.
#[derive(Debug)]
pub struct Round<'a> {
    rule: &'a Rule,
    inputs: &'a [Value],
    mistake: OnceCell<String>,
}

impl<'a> Round<'a> {
    fn read<T: Default>(&self, name: &str, kind: &str, read: impl FnOnce(&'a Value) -> Option<T>) -> T {
        let input = self.rule.params.iter().position(|param| param.name == name).map(|at| &self.inputs[at]);
        input.and_then(read).unwrap_or_else(|| {
            self.mistake.get_or_init(|| {
                format!("no input {name:?} is {kind}; the inputs are {}", self.rule.input_names())
            });
            T::default()
        })
    }

    /// A seed, a name, or an amount in decimal digits.
    pub fn text(&self, name: &str) -> &'a str {
        self.read(name, "text", Value::text)
    }

    /// A nonce or a game parameter.
    pub fn int(&self, name: &str) -> i64 {
        self.read(name, "a whole number", Value::integer)
    }

    /// A list of game parameters.
    pub fn ints(&self, name: &str) -> Vec<i64> {
        self.read(name, "a list of whole numbers", |input| {
            input.items()?.iter().map(Value::integer).collect()
        })
    }
}

/// What a checked function can return: a number, text, a boolean, a [`Value`], a list of these, or any of
/// them in an `Option` or a `Result`.
pub trait Answer {
    /// The value, or the words of a refusal.
    fn into_value(self) -> Result<Value, String>;
}

macro_rules! answers {
    ($($type:ty)* => $convert:expr) => {$(
        impl Answer for $type {
            fn into_value(self) -> Result<Value, String> {
                Ok($convert(self))
            }
        }
    )*};
}
answers!(bool String &str Value => Value::from);
// Adding 0 turns -0 into 0, as a page would show it.
answers!(f64 => |number| Value::from(number + 0.0));
answers!(f32 => |number| Value::from(f64::from(number) + 0.0));
answers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize => exact);

/// An integer as a number, or as its digits where a double would round it.
fn exact(integer: impl Display) -> Value {
    let digits = integer.to_string();
    digits
        .parse::<i64>()
        .ok()
        .map(Value::from)
        .filter(|number| number.integer().is_some())
        .unwrap_or(Value::Text(digits))
}

impl<A: Answer> Answer for Vec<A> {
    fn into_value(self) -> Result<Value, String> {
        self.into_iter().map(A::into_value).collect()
    }
}

impl<A: Answer, const N: usize> Answer for [A; N] {
    fn into_value(self) -> Result<Value, String> {
        Vec::from(self).into_value()
    }
}

impl<A: Answer> Answer for Option<A> {
    fn into_value(self) -> Result<Value, String> {
        self.ok_or("None")?.into_value()
    }
}

impl<A: Answer, E: Display> Answer for Result<A, E> {
    fn into_value(self) -> Result<Value, String> {
        self.map_err(|error| error.to_string())?.into_value()
    }
}

/// An answer in the op's own type, where that is digits for a number or a number for digits (clause 6.2).
fn like(expected: Option<&Value>, answer: Value) -> Value {
    match (expected, &answer) {
        (Some(Value::Text(_)), Value::Number(_)) => {
            answer.whole().map_or(answer, |whole| whole.to_string().into())
        }
        (Some(right @ Value::Number(_)), Value::Text(_))
            if answer.whole().is_some_and(|it| Some(it) == right.whole()) =>
        {
            right.clone()
        }
        _ => answer,
    }
}

pub(super) struct Closure<F> {
    subject: Subject,
    function: Mutex<F>,
}

impl<F> Closure<F> {
    pub fn new(subject: Subject, function: F) -> Self {
        Self { subject, function: Mutex::new(function) }
    }
}

impl<A: Answer, F: FnMut(&Round<'_>) -> A + Send> Implementation for Closure<F> {
    fn subjects(&self) -> Vec<&Subject> {
        vec![&self.subject]
    }

    fn why_unforgeable(&self) -> Option<&'static str> {
        Some("forged digests cannot reach a Rust function")
    }

    fn ask(
        &self,
        questions: &mut (dyn Iterator<Item = Question> + Send),
        on_response: OnResponse<'_>,
    ) -> Result<(), String> {
        let mut function = lock(&self.function);
        for question in questions {
            let round = Round {
                rule: &self.subject.op.rule,
                inputs: &question.vector.input,
                mistake: OnceCell::new(),
            };
            let answer = catch_unwind(AssertUnwindSafe(|| function(&round).into_value()));
            if let Some(mistake) = round.mistake.into_inner() {
                return Err(mistake);
            }
            let got = answer.unwrap_or_else(|_| Err("it panicked".to_owned())).map_or_else(
                Got::Refusal,
                |mut answer| {
                    self.subject.order(&mut answer);
                    Got::Answer(like(question.vector.expected.as_ref(), answer))
                },
            );
            on_response(question, Response::Got(got));
        }
        Ok(())
    }
}
