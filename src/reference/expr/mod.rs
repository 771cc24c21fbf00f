//! The arithmetic expressions of a scheme. They have no variables of their own, branches or loops.

mod doubles;
mod eval;
mod fraction;
mod habits;
mod parse;

use std::fmt;

use num_rational::Ratio;
use num_traits::ToPrimitive;

pub use eval::{Arithmetic, Number, Vars};
pub use parse::{MAX_EXPRESSION_LEN, SyntaxError};

/// An expression, kept in the order in which it was written (clause 4.3).
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// A literal.
    Constant(Constant),
    /// `x`, the word that was read.
    Word,
    /// `range`, the number of things that this draw picks from.
    Range,
    /// An integer input of the op: its position and name.
    Input(usize, String),
    /// A function of one value.
    Unary(Unary, Box<Expr>),
    /// An operator or a function of two values.
    Binary(Binary, Box<[Expr; 2]>),
    /// `a * b + c` with one rounding. Only a fault writes it.
    Fused(Box<[Expr; 3]>),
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
#[expect(missing_docs, reason = "the names say it")]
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

impl Binary {
    /// Its symbol or name, and how tightly it binds.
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

    /// Its operands.
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Unary(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands) => &operands[..],
            Self::Fused(operands) => &operands[..],
            _ => &[],
        }
    }

    /// Itself and every part of it, outermost first.
    pub fn parts(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.operands().iter().flat_map(Self::parts)).collect()
    }

    /// Whether any part passes the test.
    pub fn has(&self, test: impl Fn(&Self) -> bool) -> bool {
        self.parts().into_iter().any(test)
    }

    /// Whether it depends on the word.
    pub fn has_word(&self) -> bool {
        self.has(|part| *part == Self::Word)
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
        replace(self).unwrap_or_else(|| match self {
            Self::Unary(op, operand) => operand.rewrite(replace).unary(*op),
            Self::Binary(op, pair) => {
                Self::Binary(*op, Box::new(pair.each_ref().map(|e| e.rewrite(replace))))
            }
            Self::Fused(three) => Self::Fused(Box::new(three.each_ref().map(|e| e.rewrite(replace)))),
            leaf => leaf.clone(),
        })
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, context: u8) -> fmt::Result {
        match self {
            Self::Constant(constant) => write!(f, "{constant}"),
            Self::Word => f.write_str("x"),
            Self::Range => f.write_str("range"),
            Self::Input(_, name) => f.write_str(name),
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
