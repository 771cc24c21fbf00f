//! From text to an expression.

use std::ops::Range;
use std::sync::LazyLock;

use num_rational::Ratio;
use regex::Regex;

use super::{Binary, Expr, Rounding, Unary, hints};

/// The most bytes in an expression. It also bounds how deep one can nest.
const MAX_EXPRESSION_LEN: usize = 500;

/// What is wrong with an expression or a template, and where in its text.
#[derive(Debug)]
pub struct SyntaxError {
    /// The bytes at fault.
    pub span: Range<usize>,
    /// What is wrong, and what would be right.
    pub message: String,
}

type Parsed<T> = Result<T, SyntaxError>;

impl Expr {
    /// Parses `text`. `resolve` says what a name stands for, or what would be right in its place.
    pub fn parse(text: &str, resolve: &dyn Fn(&str) -> Result<Self, String>) -> Parsed<Self> {
        let mut parser = Parser { text, at: 0, resolve };
        if text.len() > MAX_EXPRESSION_LEN {
            return parser
                .fail(0..text.len(), format!("an expression has {MAX_EXPRESSION_LEN} bytes at most"));
        }
        let expr = parser.sum()?;
        if parser.peek().is_empty() { Ok(expr) } else { parser.expected("an operator (+ - * / %)") }
    }

    /// The names that `text` uses, other than those of functions.
    pub fn names(text: &str) -> impl Iterator<Item = &str> {
        TOKEN
            .find_iter(text)
            .filter(|token| !text[token.end()..].trim_start().starts_with('('))
            .map(|token| token.as_str())
            .filter(|token| is_name(token))
    }
}

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"0[xX][0-9a-fA-F]+|[0-9][0-9_]*(\.[0-9]+)?([eE][+-]?[0-9]+)?";
    Regex::new(&format!(r"{number}|[A-Za-z_][A-Za-z0-9_.]*|\*\*|//|<<|>>>?|\S")).expect("a valid pattern")
});

fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    resolve: &'a dyn Fn(&str) -> Result<Expr, String>,
}

impl<'a> Parser<'a> {
    fn span(&self) -> Range<usize> {
        TOKEN.find_at(self.text, self.at).map_or(self.text.len()..self.text.len(), |token| token.range())
    }

    fn peek(&self) -> &'a str {
        &self.text[self.span()]
    }

    fn take(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.at = self.span().end;
        }
        found
    }

    fn fail<T>(&self, span: Range<usize>, message: impl Into<String>) -> Parsed<T> {
        Err(SyntaxError { span, message: message.into() })
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        match hints::token(self.peek()) {
            Some(advice) => self.fail(self.span(), format!("expected {what}; {advice}")),
            None => self.fail(self.span(), format!("expected {what}")),
        }
    }

    fn require(&mut self, token: &str) -> Parsed<()> {
        if self.take(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    fn chain(&mut self, ops: &[Binary], operand: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let mut left = operand(self)?;
        while let Some(&op) = ops.iter().find(|op| self.take(op.syntax().0)) {
            left = left.binary(op, operand(self)?);
        }
        Ok(left)
    }

    fn sum(&mut self) -> Parsed<Expr> {
        self.chain(&[Binary::Add, Binary::Subtract], |parser| {
            parser.chain(&[Binary::Multiply, Binary::Divide, Binary::Remainder], Self::atom)
        })
    }

    fn atom(&mut self) -> Parsed<Expr> {
        let (span, token) = (self.span(), self.peek());
        if self.take("-") {
            Ok(self.atom()?.unary(Unary::Negate))
        } else if self.take("(") {
            let inner = self.sum()?;
            self.require(")").map(|()| inner)
        } else if token.starts_with(|c: char| c.is_ascii_digit()) {
            self.constant()
        } else if is_name(token) && self.take(token) {
            match self.take("(") {
                true => self.call(span),
                false => (self.resolve)(token).or_else(|message| self.fail(span, message)),
            }
        } else {
            self.expected("a number, a name or `(`")
        }
    }

    fn call(&mut self, name: Range<usize>) -> Parsed<Expr> {
        let function = &self.text[name.clone()];
        if !hints::is_function(function) {
            return self.fail(name, hints::function(function));
        }
        let first = self.sum()?;
        let call = match function {
            "min" => self.require(",").and_then(|()| self.sum()).map(|b| first.binary(Binary::Min, b))?,
            "max" => self.require(",").and_then(|()| self.sum()).map(|b| first.binary(Binary::Max, b))?,
            "double" => first.unary(Unary::Nearest),
            "precision" => {
                self.require(",")?;
                match self.peek().parse() {
                    Ok(digits @ 1..=15) if self.take(self.peek()) => first.unary(Unary::Precision(digits)),
                    _ => return self.expected("a number of significant digits, from 1 to 15"),
                }
            }
            other => {
                let mode = Rounding::ALL.iter().find(|(_, name)| *name == other);
                first.unary(mode.map_or(Unary::Abs, |&(mode, _)| Unary::Round(mode)))
            }
        };
        self.require(")").map(|()| call)
    }

    fn constant(&mut self) -> Parsed<Expr> {
        let (start, token) = (self.span().start, self.peek());
        self.take(token);
        if let Some(digits) = token.strip_prefix("0x").or(token.strip_prefix("0X")) {
            let value = u128::from_str_radix(digits, 16).map(|value| format!(": write {value}"));
            return self.fail(start..self.at, format!("constants are decimal{}", value.unwrap_or_default()));
        }
        // Otherwise max(1,000) would pass for max(1, 0).
        if let [b'0', b'0'..=b'9', ..] = token.as_bytes() {
            return self.fail(start..self.at, "a number has no leading zero and no commas: write 1000000");
        }
        let mut value = decimal(&token.replace('_', ""));
        if self.take("^") || self.take("**") {
            let (Ok(base), Ok(exponent)) = (token.parse::<i128>(), self.peek().parse()) else {
                return self.fail(start..self.span().end, hints::POWER);
            };
            self.take(self.peek());
            value = base.checked_pow(exponent).map(Ratio::from);
        }
        match value {
            Some(value) => Ok(Expr::constant(value)),
            None => self.fail(start..self.at, "a constant has 38 digits at most"),
        }
    }
}

/// The exact value of a literal such as `0.99` or `1e8`.
fn decimal(literal: &str) -> Option<Ratio<i128>> {
    let (mantissa, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
    let (whole, places) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits: i128 = format!("{whole}{places}").parse().ok()?;
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(places.len().try_into().ok()?)?;
    let power = 10_i128.checked_pow(exponent.unsigned_abs())?;
    Some(if exponent < 0 { Ratio::new(digits, power) } else { digits.checked_mul(power)?.into() })
}
