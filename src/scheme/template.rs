//! The text of a key or a message, such as `{client_seed}:{nonce}`.

use std::sync::LazyLock;

use regex::Regex;

use super::scope::Scope;
use crate::document::{Checked, Node, suggest};
use crate::rule::{Encoding, Kind, Part, Template};

/// The most bytes in a template.
const MAX_TEMPLATE_LEN: usize = 500;

static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\{|\}\}|\{([^{}:]*)(?::([^{}]*))?\}|[{}]|[^{}]+").expect("a valid pattern")
});

fn starts_with_placeholder(text: &str) -> bool {
    text.starts_with('{') && !text.starts_with("{{")
}

pub(super) fn parse(node: &Node, scope: &Scope<'_>) -> Checked<Template> {
    let text = node.text()?;
    if text.len() > MAX_TEMPLATE_LEN {
        return node.fail(format!("a template has {MAX_TEMPLATE_LEN} bytes at most"));
    }
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    if let (None, Some(name)) = (
        PIECE.captures_iter(text).find(|it| it.get(1).is_some()),
        words.find_map(|word| scope.inputs.spelt(word)),
    ) {
        return node.fail(format!("this is fixed text; an input goes in single braces: {{{name}}}"));
    }
    let part = |piece: regex::Captures<'_>| {
        let whole = piece.get_match();
        let fail = |message: String| node.fail_within(whole.range(), message);
        let Some(inside) = piece.get(1) else {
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
        let name = inside.as_str();
        let field = match name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            true => scope.find(name).or_else(|message| node.fail_within(whole.range(), message))?,
            false => scope.parse(node, inside.start(), name)?,
        };
        let kind = scope.kind(&field).or(field.is_arithmetic().then_some(&Kind::Nonce));
        let named = piece.get(2).map_or("", |encoding| encoding.as_str());
        let encoding = Encoding::NAMED.iter().find(|(name, _)| *name == named).map(|&(_, encoding)| encoding);
        match encoding.or(named.is_empty().then_some(Encoding::Text)) {
            None => fail(format!("unknown form; {}", suggest(named, Encoding::NAMED.map(|(name, _)| name)))),
            _ if matches!(kind, Some(Kind::List(_) | Kind::Picks(..))) => {
                fail("a list cannot go into a key or a message".into())
            }
            Some(Encoding::Bytes | Encoding::Lossy)
                if kind.is_some_and(|kind| !kind.is_hex() && *kind != Kind::Seed) =>
            {
                fail(format!("only hex becomes bytes; declare `{name} = \"hex\"`"))
            }
            Some(Encoding::Binary(..)) if !matches!(kind, None | Some(Kind::Nonce | Kind::Integer(_))) => {
                fail("only a number has this form; hex becomes bytes with `:bytes`".into())
            }
            Some(encoding) => Ok(Part::Field(field, encoding)),
        }
    };
    PIECE.captures_iter(text).map(part).collect()
}
