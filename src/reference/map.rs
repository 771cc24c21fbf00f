//! The map stage: from a word to a result (clause 4).

use std::cmp::Ordering;
use std::sync::Arc;

use super::expr::{Arithmetic, Expr, Vars};
use super::{Answer, Input, Outcome, Stop};

/// How a word becomes a result.
#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    /// The formula (clause 4.3).
    pub expr: Arc<Expr>,
    /// How it is worked out (clause 4.2).
    pub arithmetic: Arithmetic,
    /// The least and greatest result, either of which may be infinite (clause 4.5).
    pub clamp: [f64; 2],
    /// A value of this or more is undefined (clause 6.4).
    pub undefined_from: Option<Arc<Expr>>,
    /// The result that some digests give whatever their word (clause 4.6).
    pub instant: Option<Instant>,
    /// Whether the result is a decimal string (clause 6.2).
    pub string: bool,
}

/// The result of each digest that, as one integer, divides by `divisor`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instant {
    /// The divisor.
    pub divisor: u32,
    /// How many leading bits of the digest are divided, if not all.
    pub bits: Option<usize>,
    /// The result.
    pub result: f64,
}

/// Whether a bet wins (clause 4.7). Its inputs are the roll, the target and the side.
#[derive(Clone, Debug, PartialEq)]
pub struct Win {
    /// How the roll compares with the target when a bet on "under" wins.
    pub under: &'static [Ordering],
    /// The same for "over".
    pub over: &'static [Ordering],
}

impl Map {
    /// No clamp.
    pub const UNCLAMPED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    /// The word itself.
    pub fn identity() -> Self {
        Self {
            expr: Arc::new(Expr::Word),
            arithmetic: Arithmetic::Exact,
            clamp: Self::UNCLAMPED,
            undefined_from: None,
            instant: None,
            string: false,
        }
    }

    /// The result of a word as a double: NaN where there is none, and infinite where no clamp holds it.
    pub fn value(&self, vars: &Vars<'_>) -> f64 {
        let value = self.expr.eval(self.arithmetic, vars).map_or(f64::NAN, |value| value.double());
        let [least, greatest] = self.clamp;
        match &self.undefined_from {
            Some(from) if from.eval(Arithmetic::Double, vars).is_some_and(|from| value >= from.double()) => {
                f64::NAN
            }
            _ if value <= least => least,
            _ if value > greatest => greatest,
            _ => value,
        }
    }

    /// The result of a word.
    pub fn apply(&self, vars: &Vars<'_>) -> Outcome {
        let answer = if self.string {
            let value = self.expr.eval(self.arithmetic, vars).filter(|value| value.double().is_finite());
            value.map(|value| Answer::Text(value.decimal(20)))
        } else {
            Some(self.value(vars)).filter(|value| value.is_finite()).map(Answer::Number)
        };
        answer.ok_or(Stop::Undefined("the formula has no defined, finite value"))
    }
}

impl Win {
    /// Under wins below the target and over wins above it.
    pub const STRICT: Self = Self { under: &[Ordering::Less], over: &[Ordering::Greater] };

    pub(super) fn apply(&self, inputs: &[Input]) -> Outcome {
        let [roll, target, side] = inputs else { return Err(Stop::Undefined("a bet has three inputs")) };
        let wins = if side.text() == Some("under") { self.under } else { self.over };
        Ok(Answer::Bool(wins.contains(&roll.integer().cmp(&target.integer()))))
    }
}
