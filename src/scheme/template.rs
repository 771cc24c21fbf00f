//! The text of a key or a message, such as `{client_seed}:{nonce}`.

use std::sync::LazyLock;

use regex::Regex;

use super::inputs::Inputs;
use crate::document::{Checked, Node, suggest};
use crate::rule::expr::Expr;
use crate::rule::{Encoding, Kind, Part, Template};

/// The most bytes in a template.
const MAX_TEMPLATE_LEN: usize = 500;

static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\{|\}\}|\{([^{}:]*)(?::([^{}]*))?\}|[{}]|[^{}]+").expect("a valid pattern")
});

/// The name and encoding of each placeholder.
pub(super) fn placeholders(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let pieces = PIECE.captures_iter(text);
    pieces.filter_map(|piece| Some((piece.get(1)?.as_str(), piece.get(2).map_or("", |form| form.as_str()))))
}

fn starts_with_placeholder(text: &str) -> bool {
    text.starts_with('{') && !text.starts_with("{{")
}

/// Parses a template that may use the inputs, the block counter and earlier digests: those that are `in_scope`.
pub(super) fn parse(node: &Node, inputs: &Inputs, in_scope: &[Expr]) -> Checked<Template> {
    let text = node.text()?;
    if text.len() > MAX_TEMPLATE_LEN {
        return node.fail(format!("a template has {MAX_TEMPLATE_LEN} bytes at most"));
    }
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    if let (None, Some(name)) = (placeholders(text).next(), words.find_map(|word| inputs.spelt(word))) {
        return node.fail(format!("this is fixed text; an input goes in single braces: {{{name}}}"));
    }
    let part = |piece: regex::Captures<'_>| {
        let whole = piece.get_match();
        let fail = |message: String| node.fail_within(whole.range(), message);
        let Some(name) = piece.get(1).map(|name| name.as_str()) else {
            return match whole.as_str() {
                "{" | "}" => {
                    fail("unmatched brace; a placeholder is {name}, and a plain brace is doubled".into())
                }
                brace @ ("{{" | "}}") => Ok(Part::Literal(brace[1..].to_owned())),
                literal if literal.ends_with('$') && starts_with_placeholder(&text[whole.end()..]) => {
                    match literal.strip_suffix('$').filter(|rest| rest.ends_with('$')) {
                        Some(rest) => Ok(Part::Literal(rest.to_owned())),
                        None => node.fail_within(
                            whole.end() - 1..whole.end(),
                            "a placeholder is {name}, with no dollar sign; a real one before it is doubled",
                        ),
                    }
                }
                literal => Ok(Part::Literal(literal.to_owned())),
            };
        };
        let others: Vec<String> = in_scope.iter().map(Expr::to_string).collect();
        let found = inputs.find(name, &others.iter().map(String::as_str).collect::<Vec<_>>());
        let (field, kind) =
            match (others.iter().position(|other| other == name).map(|at| &in_scope[at]), found) {
                (Some(Expr::Block), _) => (Expr::Block, &Kind::Nonce),
                (Some(digest), _) => (digest.clone(), &Kind::Hex),
                (None, Ok(input)) => input,
                (None, Err(message)) => return fail(message),
            };
        let named = piece.get(2).map_or("", |encoding| encoding.as_str());
        let encoding = Encoding::NAMED.iter().find(|(name, _)| *name == named).map(|&(_, encoding)| encoding);
        match encoding.or(named.is_empty().then_some(Encoding::Text)) {
            None => fail(format!("unknown form; {}", suggest(named, Encoding::NAMED.map(|(name, _)| name)))),
            _ if matches!(kind, Kind::List(_)) => fail("a list cannot go into a key or a message".into()),
            Some(Encoding::Bytes) if !kind.is_hex() => {
                fail(format!("only hex becomes bytes; declare `{name} = \"hex\"`"))
            }
            Some(Encoding::Binary(..)) if !matches!(kind, Kind::Nonce | Kind::Integer(_)) => {
                fail("only a number has this form; hex becomes bytes with `:bytes`".into())
            }
            Some(encoding) => Ok(Part::Field(field, encoding)),
        }
    };
    PIECE.captures_iter(text).map(part).collect()
}
