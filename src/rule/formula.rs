//! An expression with the arithmetic and the bounds that make it a result (clause 4).

use std::sync::Arc;

use super::Digest;
use super::expr::{Arithmetic, Binary, Comparison, Expr, Function, Vars};
use crate::value::{NoResult, Outcome, Value};

/// How a word, or earlier values, become a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub expr: Arc<Expr>,
    pub arithmetic: Arithmetic,
    /// The least and greatest number, either of which may be infinite (clause 4.5).
    pub clamp: [f64; 2],
    /// A number of this or more is undefined (clause 6.4).
    pub undefined_from: Option<Arc<Expr>>,
    /// The round is undefined if this holds (clause 6.4).
    pub undefined_if: Option<Arc<Expr>>,
    pub exception: Option<Exception>,
    /// Whether the number is given as decimal text (clause 6.2).
    pub string: bool,
}

/// A value that takes the formula's place whenever a condition holds. No clamp applies to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Exception {
    pub when: Arc<Expr>,
    pub gives: Value,
}

/// The condition that a digest is a multiple of a number, as in a crash game's instant bust (clause 4.6).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Multiple {
    pub divisor: u32,
    /// How many leading bits of the digest are divided, if not all.
    pub bits: Option<usize>,
}

impl Multiple {
    pub fn condition(self) -> Arc<Expr> {
        let rest =
            Expr::Digest(self.bits).binary(Binary::Remainder, Expr::constant(i128::from(self.divisor)));
        Arc::new(rest.compare(Comparison::Equal, Expr::constant(0)))
    }

    /// What is left when a digest is divided.
    pub fn remainder(self, digest: &Digest) -> u64 {
        u64::try_from(digest.leading(self.bits) % self.divisor).unwrap_or(0)
    }

    /// What a condition says, if it has this form.
    pub fn of(condition: &Expr) -> Option<Self> {
        let [Expr::Digest(bits), Expr::Constant(divisor)] = condition.operands().first()?.operands() else {
            return None;
        };
        let multiple = Self { divisor: divisor.exact.to_integer().try_into().ok()?, bits: *bits };
        (*multiple.condition() == *condition).then_some(multiple)
    }
}

impl Formula {
    pub const UNCLAMPED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    /// An expression in exact arithmetic, with no bounds.
    pub fn plain(expr: Expr) -> Self {
        Self {
            expr: Arc::new(expr),
            arithmetic: Arithmetic::Exact,
            clamp: Self::UNCLAMPED,
            undefined_from: None,
            undefined_if: None,
            exception: None,
            string: false,
        }
    }

    /// Whether it is just the value in this slot.
    pub fn is_slot(&self, slot: usize) -> bool {
        self.expr.slot() == Some(slot) && self.is_bare() && self.undefined_if.is_none()
    }

    /// Whether its value is that of its expression, with nothing laid over it.
    pub fn is_bare(&self) -> bool {
        !self.is_bounded() && !self.string && self.exception.is_none()
    }

    fn is_bounded(&self) -> bool {
        self.clamp != Self::UNCLAMPED || self.undefined_from.is_some()
    }

    /// Whether it gives a sorted list.
    pub fn sorts(&self) -> bool {
        matches!(*self.expr, Expr::Call(Function::Sort, _))
    }

    /// The number that the expression gives, clamped: NaN where there is none, and infinite where no clamp holds.
    pub fn number(&self, vars: &Vars<'_>) -> f64 {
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

    /// The value of the exception, if its condition holds.
    pub fn excepted(&self, vars: &Vars<'_>) -> Option<&Value> {
        self.exception.as_ref().filter(|it| it.when.holds(vars) == Ok(true)).map(|it| &it.gives)
    }

    /// The value, leaving the exception aside.
    pub fn apply(&self, vars: &Vars<'_>) -> Outcome {
        if self.undefined_if.as_ref().map_or(Ok(false), |condition| condition.holds(vars))? {
            return Err(NoResult::Undefined("the rule leaves this word open"));
        }
        let value = if self.string {
            let value = self.expr.eval(self.arithmetic, vars).filter(|value| value.double().is_finite());
            value.map(|value| Value::Text(value.decimal(20)))
        } else if self.is_bounded() || self.expr.is_arithmetic() {
            Some(self.number(vars)).filter(|value| value.is_finite()).map(Value::Number)
        } else {
            return self.expr.value(self.arithmetic, vars).map(std::borrow::Cow::into_owned);
        };
        value.ok_or(Expr::NO_NUMBER)
    }

    /// What the word is reduced by, if the expression takes its remainder.
    pub fn modulus(&self) -> Option<&Expr> {
        self.expr.parts().into_iter().find_map(|part| match part {
            Expr::Binary(Binary::Remainder, pair) if pair[0] == Expr::Word => Some(&pair[1]),
            _ => None,
        })
    }
}
