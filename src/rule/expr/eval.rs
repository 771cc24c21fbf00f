//! Evaluation, written once over the kinds of arithmetic (clause 4.2).

use std::cmp::Ordering;
use std::marker::PhantomData;

use num_bigint::BigInt;

use super::doubles::Doubles;
use super::fraction::{Fraction, Fractions};
use super::{Binary, Constant, Expr, Unary};
use crate::rule::Digest;
use crate::value::Value;

/// How each operation is carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// IEEE 754 binary64, rounding after each operation.
    Double,
    /// Fractions, with no rounding.
    Exact,
    /// IEEE 754 binary32.
    Single,
    /// Integers: a division drops its remainder, and a value wraps at this many bits, signed.
    Integer(Option<u8>),
}

/// What the names in an expression stand for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vars<'a> {
    pub x: i128,
    pub range: i64,
    pub block: u64,
    pub digest: Option<&'a Digest>,
    pub inputs: &'a [Value],
    /// What the steps so far have named.
    pub named: &'a [Value],
}

impl<'a> Vars<'a> {
    /// Just the inputs.
    pub fn of(inputs: &'a [Value]) -> Self {
        Self { inputs, ..Self::default() }
    }

    /// The value in a slot.
    pub fn get(&self, slot: usize) -> Option<&'a Value> {
        self.inputs.get(slot).or_else(|| self.named.get(slot - self.inputs.len()))
    }
}

/// The value of an expression.
#[derive(Clone, Debug)]
pub enum Number {
    /// From floating point.
    Double(f64),
    /// Exact.
    Small(Fraction<i128>),
    /// Exact, and too long for [`Number::Small`] at some step.
    Large(Fraction<BigInt>),
}

/// One kind of arithmetic. `None` is an overflow or a division by zero.
pub(super) trait Calculator {
    type Value;
    fn arithmetic(&self) -> Arithmetic;
    fn constant(&self, constant: &Constant) -> Self::Value;
    fn integer(&self, value: i128) -> Self::Value;
    fn wide(&self, value: BigInt) -> Option<Self::Value>;
    fn order(&self, a: Self::Value, b: Self::Value) -> Option<Ordering>;
    fn unary(&self, op: Unary, a: Self::Value) -> Option<Self::Value>;
    fn binary(&self, op: Binary, a: Self::Value, b: Self::Value) -> Option<Self::Value>;

    fn fused(&self, a: Self::Value, b: Self::Value, c: Self::Value) -> Option<Self::Value> {
        self.binary(Binary::Add, self.binary(Binary::Multiply, a, b)?, c)
    }
}

impl Expr {
    /// The expression's number, or `None` where exact arithmetic divides by zero or a name holds no number.
    pub fn eval(&self, arithmetic: Arithmetic, vars: &Vars<'_>) -> Option<Number> {
        match arithmetic {
            Arithmetic::Double => self.calculate(&Doubles::<false>, vars).map(Number::Double),
            Arithmetic::Single => self.calculate(&Doubles::<true>, vars).map(Number::Double),
            Arithmetic::Exact | Arithmetic::Integer(_) => self
                .calculate(&Fractions(arithmetic, PhantomData), vars)
                .map(Number::Small)
                .or_else(|| self.calculate(&Fractions(arithmetic, PhantomData), vars).map(Number::Large)),
        }
    }

    fn calculate<C: Calculator>(&self, calculator: &C, vars: &Vars<'_>) -> Option<C::Value> {
        // Most operands are leaves, and a call for each would double the time of a curve's scan.
        let value = |operand: &Self| match operand {
            Self::Constant(constant) => Some(calculator.constant(constant)),
            _ => operand.calculate(calculator, vars),
        };
        match self {
            Self::Constant(constant) => Some(calculator.constant(constant)),
            Self::Word => Some(calculator.integer(vars.x)),
            Self::Range => Some(calculator.integer(vars.range.into())),
            Self::Name(slot, _) => Some(calculator.integer(vars.get(*slot)?.whole()?)),
            Self::Unary(op, operand) => calculator.unary(*op, value(operand)?),
            Self::Binary(op, pair) => calculator.binary(*op, value(&pair[0])?, value(&pair[1])?),
            Self::Fused(three) => calculator.fused(value(&three[0])?, value(&three[1])?, value(&three[2])?),
            _ => self.calculate_rare(calculator, vars),
        }
    }

    /// Kept apart from [`Expr::calculate`], which a scan of a curve calls millions of times.
    #[inline(never)]
    fn calculate_rare<C: Calculator>(&self, calculator: &C, vars: &Vars<'_>) -> Option<C::Value> {
        let arithmetic = calculator.arithmetic();
        match self {
            Self::Block => Some(calculator.integer(vars.block.into())),
            Self::Digest(bits) => calculator.wide(vars.digest?.leading(*bits)),
            Self::If(parts) => Self::branch(parts, arithmetic, vars).ok()?.calculate(calculator, vars),
            Self::Compare(comparison, pair) => {
                let order = calculator
                    .order(pair[0].calculate(calculator, vars)?, pair[1].calculate(calculator, vars)?)?;
                Some(calculator.integer(comparison.holds(order).into()))
            }
            _ => Some(calculator.integer(self.value(arithmetic, vars).ok()?.whole()?)),
        }
    }
}

impl Number {
    /// The nearest double.
    pub fn double(&self) -> f64 {
        match self {
            Self::Double(value) => *value,
            Self::Small(value) => value.double(),
            Self::Large(value) => value.double(),
        }
    }

    /// The value, if it is a whole number.
    pub fn whole(&self) -> Option<i128> {
        match self {
            Self::Double(value) => num_traits::cast(*value).filter(|_| value.fract() == 0.0),
            Self::Small(value) => value.whole(),
            Self::Large(value) => value.whole()?.try_into().ok(),
        }
    }

    /// The value in decimal, cut off with `…` after this many places.
    pub fn decimal(&self, places: usize) -> String {
        match self {
            Self::Double(value) if value.fract() == 0.0 => format!("{value:.0}"),
            Self::Double(value) => value.to_string(),
            Self::Small(value) => value.decimal(places),
            Self::Large(value) => value.decimal(places),
        }
    }
}
