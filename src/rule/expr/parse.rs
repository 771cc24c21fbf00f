//! From text to an expression. From the loosest binding to the tightest:
//!
//! ```text
//! if a then b else c;  or;  and;  not;  < <= == != >= > in;  a..b;  + -;  * / %;  -a;  a[b] a[b:c] a.b
//! ```

use std::ops::Range;
use std::sync::LazyLock;

use num_rational::Ratio;
use regex::Regex;

use super::{Binary, Comparison, Entry, Expr, Function, Rounding, Unary, Vars, hints};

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
        let tokens = TOKEN.find_iter(text).take(MAX_EXPRESSION_LEN).map(|token| token.range()).collect();
        let mut parser = Parser { text, tokens, at: 0, items: Vec::new(), resolve };
        if text.len() > MAX_EXPRESSION_LEN {
            return parser
                .fail(0..text.len(), format!("an expression has {MAX_EXPRESSION_LEN} bytes at most"));
        }
        // More brackets than could ever be closed would only use up the stack.
        if text.matches(['(', '[', '{']).count() > MAX_EXPRESSION_LEN / 2 {
            return parser.fail(0..text.len(), "a bracket is never closed");
        }
        let expr = parser.expression()?;
        if parser.peek().is_empty() { Ok(expr) } else { parser.expected("an operator (+ - * / %)") }
    }

    /// A list that depends on nothing is worked out once, and not in each round.
    fn folded(self) -> Self {
        let varies = |part: &Self| {
            matches!(
                part,
                Self::Word
                    | Self::Range
                    | Self::Block
                    | Self::Digest(_)
                    | Self::Name(..)
                    | Self::Item(..)
                    | Self::Table(_)
            )
        };
        let value = (!self.has(&varies))
            .then(|| self.value(super::Arithmetic::Exact, &Vars::default()).ok())
            .flatten();
        value.map(|value| Self::literal(value.into_owned())).unwrap_or(self)
    }
}

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"0[xX][0-9a-fA-F]+|[0-9][0-9_]*(\.[0-9]+)?([eE][+-]?[0-9]+)?";
    let others = r#"[A-Za-z_][A-Za-z0-9_]*|'[^']*'|"[^"]*"|\*\*|//|<<|>>>?|[=!]==|[<>=!]=|&&|\|\||\.\.|\S"#;
    Regex::new(&format!("{number}|{others}")).expect("a valid pattern")
});

const COMPARISONS: [Comparison; 6] = [
    Comparison::Less,
    Comparison::AtMost,
    Comparison::Equal,
    Comparison::Unequal,
    Comparison::AtLeast,
    Comparison::Greater,
];

fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Range<usize>>,
    /// The index of the next token.
    at: usize,
    /// The names of the items of the enclosing `for`s, the outermost first.
    items: Vec<&'a str>,
    resolve: &'a dyn Fn(&str) -> Result<Expr, String>,
}

impl<'a> Parser<'a> {
    fn span(&self) -> Range<usize> {
        self.tokens.get(self.at).cloned().unwrap_or(self.text.len()..self.text.len())
    }

    /// Where the last token that was taken ends.
    fn end(&self) -> usize {
        self.tokens[self.at - 1].end
    }

    fn token(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |span| &self.text[span.clone()])
    }

    fn peek(&self) -> &'a str {
        self.token(self.at)
    }

    fn take(&mut self, token: &str) -> bool {
        let found = self.peek() == token && !token.is_empty();
        self.at += usize::from(found);
        found
    }

    fn name(&mut self) -> Parsed<&'a str> {
        let name = self.peek();
        if is_name(name) && self.take(name) { Ok(name) } else { self.expected("a name") }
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

    fn expression(&mut self) -> Parsed<Expr> {
        if self.resolve_keyword("if").is_some() || !self.take("if") {
            return self.either();
        }
        let condition = self.expression()?;
        let yes = self.require("then").and_then(|()| self.expression())?;
        Ok(condition.choose(yes, self.require("else").and_then(|()| self.expression())?))
    }

    /// What the next token names, if it is this keyword. An input may be called `if`, `not` or `true`.
    fn resolve_keyword(&self, keyword: &str) -> Option<Expr> {
        let found = (self.peek() == keyword).then(|| (self.resolve)(keyword).ok()).flatten();
        found.filter(|expr| expr.slot().is_some())
    }

    fn either(&mut self) -> Parsed<Expr> {
        let left = self.both()?;
        Ok(if self.take("or") { left.choose(Expr::literal(true), self.either()?) } else { left })
    }

    fn both(&mut self) -> Parsed<Expr> {
        let left = self.test()?;
        Ok(if self.take("and") { left.choose(self.both()?, Expr::literal(false)) } else { left })
    }

    fn test(&mut self) -> Parsed<Expr> {
        if self.resolve_keyword("not").is_none() && self.take("not") {
            return Ok(self.test()?.choose(Expr::literal(false), Expr::literal(true)));
        }
        let left = self.range()?;
        Ok(match COMPARISONS.into_iter().find(|comparison| self.take(comparison.symbol())) {
            Some(comparison) => left.compare(comparison, self.range()?),
            None if self.take("in") => Expr::Call(Function::In, vec![left, self.range()?]),
            None => left,
        })
    }

    fn range(&mut self) -> Parsed<Expr> {
        let first = self.sum()?;
        Ok(if self.take("..") {
            Expr::Call(Function::Range, vec![first, self.sum()?]).folded()
        } else {
            first
        })
    }

    fn sum(&mut self) -> Parsed<Expr> {
        self.chain(&[Binary::Add, Binary::Subtract], |parser| {
            parser.chain(&[Binary::Multiply, Binary::Divide, Binary::Remainder], Self::operand)
        })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        if self.take("-") {
            return Ok(self.operand()?.unary(Unary::Negate));
        }
        let mut value = self.atom()?;
        while !value.is_arithmetic() {
            value = if self.take(".") {
                Expr::Call(Function::Index, vec![value, Expr::literal(self.name()?)])
            } else if self.take("[") {
                self.member(value)?
            } else {
                break;
            };
        }
        Ok(value)
    }

    /// What follows the `[` of an index or a slice.
    fn member(&mut self, outer: Expr) -> Parsed<Expr> {
        let first = if self.peek() == ":" { Expr::constant(0) } else { self.expression()? };
        let member = if self.take(":") {
            let end = if self.peek() == "]" {
                Expr::Call(Function::Len, vec![outer.clone()])
            } else {
                self.expression()?
            };
            Expr::Call(Function::Slice, vec![outer, first, end])
        } else {
            Expr::Call(Function::Index, vec![outer, first])
        };
        self.require("]").map(|()| member)
    }

    fn atom(&mut self) -> Parsed<Expr> {
        let (span, token) = (self.span(), self.peek());
        if self.take("(") {
            let inner = self.expression()?;
            self.require(")").map(|()| inner)
        } else if self.take("[") {
            self.list()
        } else if self.take("{") {
            self.record(span)
        } else if token.starts_with(|c: char| c.is_ascii_digit()) {
            self.constant()
        } else if token.len() > 1 && token.starts_with(['\'', '"']) && self.take(token) {
            Ok(Expr::literal(&token[1..token.len() - 1]))
        } else if is_name(token) && self.take(token) {
            // `Math.floor(` is a call too, so that it gets its advice.
            self.at += if (self.peek(), self.token(self.at + 2)) == (".", "(") { 2 } else { 0 };
            let name = span.start..self.end();
            if self.take("(") { self.call(name) } else { self.named(span) }
        } else {
            self.expected("a number, a name or `(`")
        }
    }

    fn named(&self, span: Range<usize>) -> Parsed<Expr> {
        let name = &self.text[span.clone()];
        if let Some(depth) = self.items.iter().rev().position(|item| *item == name) {
            return Ok(Expr::Item(depth, name.into()));
        }
        (self.resolve)(name).or_else(|message| match name {
            "true" | "false" => Ok(Expr::literal(name == "true")),
            "undefined" => Ok(Expr::Call(Function::Undefined, Vec::new())),
            "refuse" => Ok(Expr::Call(Function::Refuse, Vec::new())),
            _ => self.fail(span, message),
        })
    }

    /// Items with commas between them, up to `end`.
    fn until<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(end) {
            items.push(item(self)?);
            if !self.take(",") {
                return self.require(end).map(|()| items);
            }
        }
        Ok(items)
    }

    /// What follows a `[`: items, or `ITEM for NAME in LIST … if CONDITION]`.
    fn list(&mut self) -> Parsed<Expr> {
        let mut depth = 0;
        let is_for = |at: &usize| {
            depth += i32::from("([{".contains(self.token(*at))) - i32::from(")]}".contains(self.token(*at)));
            depth < 0 || depth == 0 && self.token(*at) == "for"
        };
        let Some(clauses) = (self.at..self.tokens.len()).find(is_for).filter(|&at| self.token(at) == "for")
        else {
            return Ok(Expr::Call(Function::List, self.until("]", Self::expression)?).folded());
        };
        // The item uses the names that the clauses after it bring in, so they are read first.
        let (item, outer, mut loops) =
            (std::mem::replace(&mut self.at, clauses), self.items.len(), Vec::new());
        while self.take("for") {
            let name = self.name()?;
            let list = self.require("in").and_then(|()| self.range())?;
            self.items.push(name);
            loops.push((name, list, if self.take("if") { self.either()? } else { Expr::literal(true) }));
        }
        self.require("]")?;
        let end = std::mem::replace(&mut self.at, item);
        let mut value = self.expression()?;
        self.require("for")?;
        for (nth, (name, list, condition)) in loops.into_iter().rev().enumerate() {
            value = Expr::For(name.into(), Box::new([list, condition, value]));
            value = if nth > 0 { Expr::Call(Function::Flatten, vec![value]) } else { value };
        }
        self.items.truncate(outer);
        self.at = end;
        Ok(value)
    }

    /// What follows a `{`: fields that are each `name: value`, or a bare name.
    fn record(&mut self, brace: Range<usize>) -> Parsed<Expr> {
        let fields = self.until("}", |parser| {
            let (span, name) = (parser.span(), parser.name()?);
            Ok((name.to_owned(), if parser.take(":") { parser.expression()? } else { parser.named(span)? }))
        })?;
        let (names, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        if names.len() < 2 || (1..names.len()).any(|at| names[..at].contains(&names[at])) {
            return self.fail(
                brace,
                "a name stands bare, with no braces; a record has two or more different fields",
            );
        }
        Ok(Expr::Record(names.into(), values))
    }

    fn call(&mut self, name: Range<usize>) -> Parsed<Expr> {
        let function = &self.text[name.clone()];
        if !hints::is_function(function) {
            return self.fail(name, hints::function(function));
        }
        let mut all = self.until(")", Self::expression)?;
        let small = |expr: &Expr| {
            if let Expr::Constant(it) = expr {
                it.exact.is_integer().then(|| it.exact.to_integer())
            } else {
                None
            }
        };
        let unary = [("abs", Unary::Abs), ("double", Unary::Nearest), ("sqrt", Unary::Sqrt)].into_iter();
        let unary = unary
            .chain(Rounding::ALL.map(|(mode, name)| (name, Unary::Round(mode))))
            .find(|row| row.0 == function);
        let named = Function::NAMED
            .into_iter()
            .find(|&(name, _, least, most)| name == function && (least..=most).contains(&all.len()));
        Ok(match (function, &all[..], named) {
            (_, [value], _) if let Some((_, op)) = unary => value.clone().unary(op),
            ("min", [a, b], _) => a.clone().binary(Binary::Min, b.clone()),
            ("max", [a, b], _) => a.clone().binary(Binary::Max, b.clone()),
            ("precision", [value, digits], _)
                if let Some(Ok(digits @ 1..=15)) = small(digits).map(u8::try_from) =>
            {
                value.clone().unary(Unary::Precision(digits))
            }
            ("digest", [bits], _) if let Some(Ok(bits @ 1..=512)) = small(bits).map(usize::try_from) => {
                Expr::Digest(Some(bits))
            }
            ("band" | "weighted", [Expr::Literal(rows), _], Some((_, function, ..))) => {
                all[0] = Expr::Table(Entry::table("rows", (**rows).clone()));
                Expr::Call(function, all)
            }
            ("band" | "weighted", [rows, _], _) if rows.lookup().is_none() => {
                return self.fail(name, "the rows must be a table, a lookup in one, or a list of constants");
            }
            (.., Some((_, function, ..))) => Expr::Call(function, all),
            _ => return self.fail(name.start..self.end(), hints::usage(function)),
        })
    }

    fn constant(&mut self) -> Parsed<Expr> {
        let (start, token) = (self.span().start, self.peek());
        self.take(token);
        if let Some(digits) = token.strip_prefix("0x").or(token.strip_prefix("0X")) {
            let value = u128::from_str_radix(digits, 16).map(|value| format!(": write {value}"));
            return self
                .fail(start..self.end(), format!("constants are decimal{}", value.unwrap_or_default()));
        }
        // Otherwise max(1,000) would pass for max(1, 0).
        if let [b'0', b'0'..=b'9', ..] = token.as_bytes() {
            return self.fail(start..self.end(), "a number has no leading zero and no commas: write 1000000");
        }
        let mut value = decimal(&token.replace('_', ""));
        if self.take("^") || self.take("**") {
            let (Ok(base), Ok(exponent)) = (token.parse::<i128>(), self.peek().parse()) else {
                return self.fail(start..self.span().end, hints::POWER);
            };
            self.take(self.peek());
            value = base.checked_pow(exponent).map(Ratio::from);
            // What a whole digest is divided by is too wide for a constant, and exact as a product.
            if base == 2 && value.is_none() && exponent <= 512 {
                let factor = |bits: u32| Expr::constant(1_i128 << bits);
                let times = |product: Expr, _| product.binary(Binary::Multiply, factor(120));
                return Ok((0..exponent / 120).fold(factor(exponent % 120), times));
            }
        }
        match value {
            Some(value) => Ok(Expr::constant(value)),
            None => self.fail(
                start..self.end(),
                "a constant has 38 digits at most, or is a power of two up to 2^512",
            ),
        }
    }
}

/// The exact value of a literal such as `0.99` or `1e8`.
pub(super) fn decimal(literal: &str) -> Option<Ratio<i128>> {
    let (mantissa, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
    let (whole, places) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits: i128 = format!("{whole}{places}").parse().ok()?;
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(places.len().try_into().ok()?)?;
    let power = 10_i128.checked_pow(exponent.unsigned_abs())?;
    Some(if exponent < 0 { Ratio::new(digits, power) } else { digits.checked_mul(power)?.into() })
}
