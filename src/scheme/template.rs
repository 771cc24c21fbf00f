//! The text of a key or a message, such as `{client_seed}:{nonce}`.

use std::sync::LazyLock;

use regex::Regex;

use super::inputs::Inputs;
use crate::document::{Checked, Node, suggest};
use crate::reference::{Endian, Field, Form, Kind, Param, Part, Template};

/// The most bytes in a template.
const MAX_TEMPLATE_LEN: usize = 500;

const FORMS: [(&str, Form); 7] = [
    ("", Form::Text),
    ("bytes", Form::Bytes),
    ("u8", Form::Binary(1, Endian::Big)),
    ("u32be", Form::Binary(4, Endian::Big)),
    ("u32le", Form::Binary(4, Endian::Little)),
    ("u64be", Form::Binary(8, Endian::Big)),
    ("u64le", Form::Binary(8, Endian::Little)),
];

static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\{|\}\}|\{([^{}:]*)(?::([^{}]*))?\}|[{}]|[^{}]+").expect("a valid pattern")
});

/// The name and form of each placeholder.
pub(super) fn placeholders(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let pieces = PIECE.captures_iter(text);
    pieces.filter_map(|piece| Some((piece.get(1)?.as_str(), piece.get(2).map_or("", |form| form.as_str()))))
}

fn starts_with_placeholder(text: &str) -> bool {
    text.starts_with('{') && !text.starts_with("{{")
}

/// Parses a template that may use the inputs, and those of `block` and `inner` that are in `extras`.
pub(super) fn parse(node: &Node, inputs: &Inputs, extras: &[&str]) -> Checked<Template> {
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
        let (field, kind) = match (name, inputs.find(name, extras)) {
            ("block", _) if extras.contains(&name) => (Field::Block, &Kind::Nonce),
            ("inner", _) if extras.contains(&name) => (Field::Inner, &Kind::Hex),
            (_, Ok((position, kind))) => (Field::Input(position), kind),
            (_, Err(message)) => return fail(message),
        };
        let form_name = piece.get(2).map_or("", |form| form.as_str());
        match FORMS.iter().find(|(name, _)| *name == form_name).map(|&(_, form)| form) {
            None => {
                fail(format!("unknown form; {}", suggest(form_name, FORMS[1..].iter().map(|(name, _)| name))))
            }
            _ if matches!(kind, Kind::List(_)) => fail("a list cannot go into a key or a message".into()),
            Some(Form::Bytes) if !kind.is_hex() => {
                fail(format!("only hex becomes bytes; declare `{name} = \"hex\"`"))
            }
            Some(Form::Binary(..)) if !matches!(kind, Kind::Nonce | Kind::Integer(_)) => {
                fail("only a number has this form; hex becomes bytes with `:bytes`".into())
            }
            Some(form) => Ok(Part::Field(field, form)),
        }
    };
    PIECE.captures_iter(text).map(part).collect()
}

/// The name of a field in a template.
pub fn placeholder(field: Field, params: &[Param]) -> &str {
    match field {
        Field::Input(position) => &params[position].name,
        Field::Block => "block",
        Field::Inner => "inner",
    }
}

/// A template as a scheme file would write it.
pub fn show_template(template: &[Part], params: &[Param]) -> String {
    let escaped = |text: &str| text.replace('{', "{{").replace('}', "}}");
    let is_field = |at: usize| matches!(template.get(at), Some(Part::Field(..)));
    let show = |(at, part): (usize, &Part)| match *part {
        Part::Literal(ref text) if text.ends_with('$') && is_field(at + 1) => escaped(text) + "$",
        Part::Literal(ref text) => escaped(text),
        Part::Field(field, form) => match FORMS[1..].iter().find(|(_, known)| *known == form) {
            Some((form, _)) => format!("{{{}:{form}}}", placeholder(field, params)),
            None => format!("{{{}}}", placeholder(field, params)),
        },
    };
    template.iter().enumerate().map(show).collect()
}
