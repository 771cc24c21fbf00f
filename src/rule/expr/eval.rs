//! Evaluation, written once over the kinds of arithmetic (clause 4.2).

use std::cmp::Ordering;
use std::marker::PhantomData;

use num_bigint::BigInt;

use super::doubles::Doubles;
use super::fraction::{Fraction, Fractions};
use super::{Binary, Constant, Entry, Expr, Function, Unary};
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

impl Arithmetic {
    /// A double as this arithmetic holds it.
    pub fn narrow(self, value: f64) -> f64 {
        if self == Self::Single { Doubles::<true>::narrow(value) } else { value }
    }
}

/// A turn that a round takes, which vectors should take too.
#[derive(Clone, Copy)]
pub enum Note<'a> {
    /// An entry of a table is used.
    Cell(&'a Entry),
    /// A number falls into the band of this row.
    Band(&'a Entry),
    /// A table has no member under this key.
    Missing(&'a Entry, &'a Value),
    /// A comparison of two numbers, with its operands and their order.
    Compared(&'a Expr, [f64; 2], Ordering),
    /// Any other test, with its left side and whether it holds.
    Tested(&'a Expr, &'a Value, bool),
    /// A sort meets equal keys.
    Tie(&'a Expr),
    /// The step of this name ran so many times, and whether that is the most that it may.
    Repeated(&'a str, usize, bool),
    /// A generator's state times its multiplier has this many bits.
    Product(u32),
}

/// The item of a `for`, and those of the `for`s around it.
pub struct Items<'a>(pub &'a Value, pub Option<&'a Items<'a>>);

/// What the names in an expression stand for.
#[derive(Clone, Copy, Default)]
pub struct Vars<'a> {
    pub x: i128,
    pub range: i64,
    pub block: u64,
    pub digest: Option<&'a Digest>,
    pub inputs: &'a [Value],
    /// What the steps so far have named.
    pub named: &'a [Value],
    pub items: Option<&'a Items<'a>>,
    pub watcher: Option<&'a dyn Fn(Note<'_>)>,
}

impl<'a> Vars<'a> {
    /// Just the inputs.
    pub fn of(inputs: &'a [Value]) -> Self {
        Self { inputs, ..Self::default() }
    }

    pub fn note(&self, note: Note<'_>) {
        self.watcher.inspect(|watch| watch(note));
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
    /// A number that is not whole.
    fn fractional(&self, value: f64) -> Option<Self::Value>;
    fn unary(&self, op: Unary, a: Self::Value) -> Option<Self::Value>;
    fn binary(&self, op: Binary, a: Self::Value, b: Self::Value) -> Option<Self::Value>;

    /// A value as a number. Decimal text counts as one (clause 6.2), and a condition as 1 or 0.
    fn operand(&self, value: &Value) -> Option<Self::Value> {
        match (value.whole(), value) {
            (Some(whole), _) => Some(self.integer(whole)),
            (None, Value::Number(number)) => self.fractional(*number),
            (None, Value::Bool(holds)) => Some(self.integer((*holds).into())),
            (None, other) => self.wide(other.text()?.parse().ok()?),
        }
    }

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
            Self::Name(slot, _) => calculator.operand(vars.get(*slot)?),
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
            Self::Call(Function::FromHex, text) => calculator
                .wide(BigInt::parse_bytes(text[0].value(arithmetic, vars).ok()?.text()?.as_bytes(), 16)?),
            Self::Call(function @ (Function::Sum | Function::Product), list) => {
                let (op, start) =
                    if *function == Function::Sum { (Binary::Add, 0) } else { (Binary::Multiply, 1) };
                let mut total = Some(calculator.integer(start));
                let mut add = |item: Option<C::Value>| {
                    total = total.take().zip(item).and_then(|(a, b)| calculator.binary(op, a, b))
                };
                match &list[0] {
                    // The items are worked out here, since a list would round each to a double.
                    Self::For(_, parts) => {
                        let each = &mut |vars: &Vars<'_>| {
                            add(parts[2].calculate(calculator, vars));
                            Ok(())
                        };
                        Self::for_each(parts, arithmetic, vars, each).ok()?;
                    }
                    list => list
                        .value(arithmetic, vars)
                        .ok()?
                        .items()?
                        .iter()
                        .for_each(|item| add(calculator.operand(item))),
                }
                total
            }
            _ => calculator.operand(self.value(arithmetic, vars).ok()?.as_ref()),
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

    /// Its order against another number of the same arithmetic.
    pub(super) fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Small(a), Self::Small(b)) if let Some(order) = a.order(b) => Some(order),
            (Self::Double(a), b) => a.partial_cmp(&b.double()),
            (a, b) => a.large()?.order(&b.large()?),
        }
    }

    fn large(&self) -> Option<Fraction<BigInt>> {
        match self {
            Self::Double(_) => None,
            Self::Small(value) => Some(value.widened()),
            Self::Large(value) => Some(value.clone()),
        }
    }

    /// The value, if it is a whole number of any size.
    pub fn integer(&self) -> Option<BigInt> {
        self.whole().map(BigInt::from).or_else(|| self.large()?.whole())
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
