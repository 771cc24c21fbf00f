//! From an expression back to text.

use std::fmt;

use super::{Constant, Expr, Function, Unary};

fn listed(items: &[Expr]) -> String {
    items.iter().map(Expr::to_string).collect::<Vec<_>>().join(", ")
}

impl Expr {
    /// The names of `reordered-…` faults are digests of this text, so how arithmetic is written must not change.
    fn write(&self, f: &mut fmt::Formatter<'_>, context: u8) -> fmt::Result {
        match self {
            Self::Constant(constant) => write!(f, "{constant}"),
            Self::Word => f.write_str("x"),
            Self::Range => f.write_str("range"),
            Self::Block => f.write_str("block"),
            Self::Digest(None) => f.write_str("digest"),
            Self::Digest(Some(bits)) => write!(f, "digest({bits})"),
            Self::Name(_, name) | Self::Item(_, name) => f.write_str(name),
            Self::Literal(value) => f.write_str(&value.json()),
            Self::Table(table) => f.write_str(&table.name()),
            Self::Compare(..) | Self::If(_) | Self::Call(Function::In | Function::Range, _)
                if context > 0 =>
            {
                write!(f, "({self})")
            }
            Self::Compare(comparison, pair) => write!(f, "{} {} {}", pair[0], comparison.symbol(), pair[1]),
            Self::If(three) => write!(f, "if {} then {} else {}", three[0], three[1], three[2]),
            Self::For(name, three) if three[1] == Self::literal(true) => {
                write!(f, "[{} for {name} in {}]", three[2], three[0])
            }
            Self::For(name, three) => write!(f, "[{} for {name} in {} if {}]", three[2], three[0], three[1]),
            Self::Record(names, _) => write!(f, "{{{}}}", names.join(", ")),
            Self::Call(function, all) => match function {
                Function::List => write!(f, "[{}]", listed(all)),
                Function::Range => write!(f, "{}..{}", all[0], all[1]),
                Function::Index => write!(f, "{}[{}]", all[0], all[1]),
                Function::Slice => write!(f, "{}[{}:{}]", all[0], all[1], all[2]),
                Function::In => write!(f, "{} in {}", all[0], all[1]),
                Function::Undefined => f.write_str("undefined"),
                Function::Refuse => f.write_str("refuse"),
                named => {
                    let is_it =
                        |known: &Function| std::mem::discriminant(known) == std::mem::discriminant(named);
                    write!(
                        f,
                        "{}({})",
                        Function::NAMED.iter().find(|row| is_it(&row.1)).map_or("", |row| row.0),
                        listed(all)
                    )
                }
            },
            Self::Unary(Unary::Sqrt, operand) => write!(f, "sqrt({operand})"),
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
