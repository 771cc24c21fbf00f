//! The expressions of a rule. They have no loops, so each takes a bounded time.

mod doubles;
mod eval;
mod fraction;
mod hints;
mod parse;
mod show;
mod table;
mod values;

use std::cmp::Ordering;
use std::sync::Arc;

use num_rational::Ratio;
use num_traits::ToPrimitive;

#[cfg(test)]
pub use eval::Number;
pub use eval::{Arithmetic, Note, Vars};
pub use table::Entry;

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
    Table(Arc<Entry>),
    /// The item of an enclosing `for`: how many `for`s lie between, and its name.
    Item(usize, Arc<str>),
    /// The name of the item; and the list, the condition on each item, and what each gives.
    For(Arc<str>, Box<[Expr; 3]>),
    /// The name of each field, and its value.
    Record(Arc<[String]>, Vec<Expr>),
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

/// A function of lists, text or tables (clause 4.8).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// `[a, b]`.
    List,
    /// `a..b`, with both ends.
    Range,
    /// `a[b]`.
    Index,
    /// `a[b:c]`, without the end.
    Slice,
    /// `a in b`.
    In,
    Len,
    /// The total, added up from the first item (clause 5.2).
    Sum,
    Product,
    Least,
    Greatest,
    /// The items in ascending order (clause 5.5), or in that of a second list of keys.
    Sort,
    /// Lists, or texts, one after another.
    Join,
    /// The items of a list of lists.
    Flatten,
    /// The integer that hex text spells.
    FromHex,
    /// The prize of the row whose least value a number reaches, or if `strict`, passes (clause 4.9).
    Band {
        strict: bool,
    },
    /// The first item whose running weight a number is below, or unless `strict`, equal to (clause 4.10).
    Weighted {
        strict: bool,
    },
    Undefined,
    Refuse,
}

impl Function {
    /// Each function that is called by name, with the least and the most arguments that it takes.
    pub const NAMED: [(&str, Self, usize, usize); 11] = [
        ("len", Self::Len, 1, 1),
        ("sum", Self::Sum, 1, 1),
        ("product", Self::Product, 1, 1),
        ("min", Self::Least, 1, 1),
        ("max", Self::Greatest, 1, 1),
        ("sort", Self::Sort, 1, 2),
        ("join", Self::Join, 2, 64),
        ("flatten", Self::Flatten, 1, 1),
        ("from_hex", Self::FromHex, 1, 1),
        ("band", Self::Band { strict: false }, 2, 2),
        ("weighted", Self::Weighted { strict: true }, 2, 2),
    ];
}

impl Constant {
    /// A double, taken for the shortest decimal that gives it, as a table's 0.075 is meant.
    pub fn of(double: f64) -> Option<Self> {
        Some(Self { exact: parse::decimal(&format!("{double:e}"))?, double })
    }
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
    /// The square root, rounded to a double.
    Sqrt,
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

    /// `if self then yes else no`.
    pub fn choose(self, yes: Self, no: Self) -> Self {
        Self::If(Box::new([self, yes, no]))
    }

    /// The table, and the keys from the outermost, if it is a lookup in a table.
    pub fn lookup(&self) -> Option<(&Arc<Entry>, Vec<&Self>)> {
        match self {
            Self::Table(table) => Some((table, Vec::new())),
            Self::Call(Function::Index, pair) => {
                pair[0].lookup().map(|(table, keys)| (table, [keys, vec![&pair[1]]].concat()))
            }
            _ => None,
        }
    }

    /// The slot that it names, if it is just a name.
    pub fn slot(&self) -> Option<usize> {
        if let Self::Name(slot, _) = self { Some(*slot) } else { None }
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Unary(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands) | Self::Compare(_, operands) => &operands[..],
            Self::Fused(operands) | Self::If(operands) | Self::For(_, operands) => &operands[..],
            Self::Call(_, operands) | Self::Record(_, operands) => operands,
            _ => &[],
        }
    }

    fn operands_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Unary(_, operand) => std::slice::from_mut(operand),
            Self::Binary(_, operands) | Self::Compare(_, operands) => &mut operands[..],
            Self::Fused(operands) | Self::If(operands) | Self::For(_, operands) => &mut operands[..],
            Self::Call(_, operands) | Self::Record(_, operands) => operands,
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
}
