//! The expressions of a rule. They have no loops, so each takes a bounded time.

mod doubles;
mod eval;
mod fraction;
mod hints;
mod parse;
mod values;

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_rational::Ratio;
use num_traits::ToPrimitive;

#[cfg(test)]
pub use eval::Number;
pub use eval::{Arithmetic, Vars};

use crate::value::Value;

/// An expression, kept in the order in which it was written (clause 4.3).
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Constant(Constant),
    /// `x`, the word that was read.
    Word,
    /// `range`, the number of things that this draw picks from.
    Range,
    /// `block`, the counter of the digest that is being made.
    Block,
    /// The block that is being read, as one integer: its leading bits, or all of it.
    Digest(Option<usize>),
    /// An input, or what an earlier step named: its slot and its name.
    Name(usize, Arc<str>),
    /// A fixed value that is no number.
    Literal(Arc<Value>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    /// `a * b + c` with one rounding.
    Fused(Box<[Expr; 3]>),
    Compare(Comparison, Box<[Expr; 2]>),
    /// A condition, the value if it holds, and the value if not. Only the chosen one is worked out.
    If(Box<[Expr; 3]>),
    Call(Function, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

/// A function of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// The total, added up from the first item (clause 5.2).
    Sum,
    /// The items in ascending order (clause 5.5).
    Sort,
}

/// A literal, with its exact value and the nearest double.
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    /// The value as written.
    pub exact: Ratio<i128>,
    /// The value rounded once.
    pub double: f64,
}

/// A function of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// `-v`.
    Negate,
    /// The magnitude.
    Abs,
    /// To a whole number.
    Round(Rounding),
    /// To this many significant decimal digits, ties away from zero, as JavaScript's `toPrecision`.
    Precision(u8),
    /// To the nearest double, as Python gives the quotient of two integers.
    Nearest,
}

/// A way to reach a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// Down.
    Floor,
    /// Up.
    Ceil,
    /// Towards zero.
    Trunc,
    /// To the nearest, ties up, as JavaScript and Java do.
    HalfUp,
    /// To the nearest, ties to even, as Python does.
    HalfEven,
}

/// An operator or a function of two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Takes the sign of the dividend.
    Remainder,
    Min,
    Max,
}

impl Rounding {
    /// Every mode, with the name of its function.
    pub const ALL: [(Self, &str); 5] = [
        (Self::Floor, "floor"),
        (Self::Ceil, "ceil"),
        (Self::Trunc, "trunc"),
        (Self::HalfUp, "round"),
        (Self::HalfEven, "round_even"),
    ];

    /// The name of its function.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

impl Comparison {
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::Greater => order.is_gt(),
        }
    }

    fn symbol(self) -> &'static str {
        ["<", "<=", "==", "!=", ">=", ">"][self as usize]
    }
}

impl Binary {
    /// The operator's symbol or name, and how tightly it binds.
    fn syntax(self) -> (&'static str, u8) {
        match self {
            Self::Add => ("+", 1),
            Self::Subtract => ("-", 1),
            Self::Multiply => ("*", 2),
            Self::Divide => ("/", 2),
            Self::Remainder => ("%", 2),
            Self::Min => ("min", 3),
            Self::Max => ("max", 3),
        }
    }
}

impl Expr {
    /// A literal.
    pub fn constant(exact: impl Into<Ratio<i128>>) -> Self {
        let exact = exact.into();
        Self::Constant(Constant { exact, double: exact.to_f64().unwrap_or(f64::NAN) })
    }

    /// `op(self)`.
    pub fn unary(self, op: Unary) -> Self {
        Self::Unary(op, Box::new(self))
    }

    /// `self op other`.
    pub fn binary(self, op: Binary, other: Self) -> Self {
        Self::Binary(op, Box::new([self, other]))
    }

    /// `self < other`, or another comparison.
    pub fn compare(self, comparison: Comparison, other: Self) -> Self {
        Self::Compare(comparison, Box::new([self, other]))
    }

    pub fn literal(value: impl Into<Value>) -> Self {
        Self::Literal(Arc::new(value.into()))
    }

    /// The slot that it names, if it is just a name.
    pub fn slot(&self) -> Option<usize> {
        if let Self::Name(slot, _) = self { Some(*slot) } else { None }
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Unary(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands) | Self::Compare(_, operands) => &operands[..],
            Self::Fused(operands) | Self::If(operands) => &operands[..],
            Self::Call(_, operands) => operands,
            _ => &[],
        }
    }

    fn operands_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Unary(_, operand) => std::slice::from_mut(operand),
            Self::Binary(_, operands) | Self::Compare(_, operands) => &mut operands[..],
            Self::Fused(operands) | Self::If(operands) => &mut operands[..],
            Self::Call(_, operands) => operands,
            _ => &mut [],
        }
    }

    /// Itself and every part of it, outermost first.
    pub fn parts(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.operands().iter().flat_map(Self::parts)).collect()
    }

    /// Whether any part passes the test.
    pub fn has(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.operands().iter().any(|operand| operand.has(test))
    }

    pub fn uses(&self, wanted: &Self) -> bool {
        self.has(&|part| part == wanted)
    }

    pub fn uses_slot(&self, slot: usize) -> bool {
        self.has(&|part| part.slot() == Some(slot))
    }

    /// Whether it depends on the word.
    pub fn has_word(&self) -> bool {
        self.uses(&Self::Word)
    }

    /// What its outermost rounding is applied to, if it has one.
    pub fn unrounded(&self) -> Option<&Self> {
        self.parts().into_iter().find_map(|part| match part {
            Self::Unary(Unary::Round(_), operand) => Some(&**operand),
            _ => None,
        })
    }

    /// A copy in which the outermost parts that `replace` has an answer for are replaced.
    pub fn rewrite(&self, replace: &mut dyn FnMut(&Self) -> Option<Self>) -> Self {
        let mut copy = self.clone();
        copy.rewrite_in_place(replace);
        copy
    }

    fn rewrite_in_place(&mut self, replace: &mut dyn FnMut(&Self) -> Option<Self>) {
        match replace(self) {
            Some(replacement) => *self = replacement,
            None => self.operands_mut().iter_mut().for_each(|operand| operand.rewrite_in_place(replace)),
        }
    }

    /// The names of `reordered-…` faults are digests of this text, so how arithmetic is written must not change.
    fn write(&self, f: &mut fmt::Formatter<'_>, context: u8) -> fmt::Result {
        match self {
            Self::Constant(constant) => write!(f, "{constant}"),
            Self::Word => f.write_str("x"),
            Self::Range => f.write_str("range"),
            Self::Block => f.write_str("block"),
            Self::Digest(None) => f.write_str("digest"),
            Self::Digest(Some(bits)) => write!(f, "digest({bits})"),
            Self::Name(_, name) => f.write_str(name),
            Self::Literal(value) => f.write_str(&value.json()),
            Self::Compare(comparison, pair) => write!(f, "{} {} {}", pair[0], comparison.symbol(), pair[1]),
            Self::If(three) => write!(f, "if({}, {}, {})", three[0], three[1], three[2]),
            Self::Call(Function::Sum, list) => write!(f, "sum({})", list[0]),
            Self::Call(Function::Sort, list) => write!(f, "sort({})", list[0]),
            Self::Unary(Unary::Negate, operand) => write!(f, "-({operand})"),
            Self::Unary(Unary::Abs, operand) => write!(f, "abs({operand})"),
            Self::Unary(Unary::Nearest, operand) => write!(f, "double({operand})"),
            Self::Unary(Unary::Round(mode), operand) => write!(f, "{}({operand})", mode.name()),
            Self::Unary(Unary::Precision(digits), operand) => write!(f, "precision({operand}, {digits})"),
            Self::Fused(three) => write!(f, "fma({}, {}, {})", three[0], three[1], three[2]),
            Self::Binary(op, pair) => match op.syntax() {
                (name, 3) => write!(f, "{name}({}, {})", pair[0], pair[1]),
                (_, binding) if binding < context => write!(f, "({self})"),
                (symbol, binding) => {
                    pair[0].write(f, binding)?;
                    write!(f, " {symbol} ")?;
                    pair[1].write(f, binding + 1)
                }
            },
        }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self.exact.numer() {
            _ if !self.exact.is_integer() => write!(f, "{}", self.double),
            whole if whole >= 1 << 16 && whole.count_ones() == 1 => write!(f, "2^{}", whole.ilog2()),
            whole => write!(f, "{whole}"),
        }
    }
}
