//! Which inputs an op has, of what kind and in what order.

use std::sync::LazyLock;

use super::template::placeholders;
use crate::document::{Checked, Node, suggest};
use crate::rule::expr::Expr;
use crate::rule::{Bounds, Kind, Param};

/// The most inputs of one op.
const MAX_INPUTS: usize = 12;
/// The most inputs that are declared for one op, in its file and in what it inherits.
const MAX_DECLARED: usize = 100;
/// The most `values` of one input.
const MAX_VALUES: usize = 32;

/// Inputs that need no declaration, in their positional order.
const STANDARD: [(&str, Kind); 7] = [
    ("server_seed", Kind::Seed),
    ("round_seed", Kind::Hex),
    ("game_hash", Kind::Hex),
    ("digest", Kind::Hex),
    ("client_seed", Kind::Text),
    ("salt", Kind::Seed),
    ("nonce", Kind::Nonce),
];

pub(super) static KINDS: LazyLock<[(&str, Kind); 8]> = LazyLock::new(|| {
    [
        ("seed", Kind::Seed),
        ("text", Kind::Text),
        ("nonce", Kind::Nonce),
        ("hex", Kind::Hex),
        ("checked-hex", Kind::CheckedHex),
        ("pasted-hex", Kind::PastedHex),
        ("amount", Kind::Amount),
        ("side", Kind::Choice(vec!["under".to_owned(), "over".to_owned()])),
    ]
});

/// The inputs of an op.
pub(super) struct Inputs {
    pub params: Vec<Param>,
    known: Vec<String>,
}

impl Inputs {
    /// The inputs that the stages of `table` name.
    pub fn of(table: &Node) -> Checked<Self> {
        let mut params: Vec<Param> = STANDARD.into_iter().map(|(name, kind)| param(name, kind)).collect();
        for own in table.optional("inputs", declared)?.unwrap_or_default() {
            match params.iter_mut().find(|param| param.name == own.name) {
                Some(standard) => *standard = own,
                None => params.push(own),
            }
        }
        let known = params.iter().map(|param| param.name.clone()).collect();
        let used = names_used(table);
        let bet = table.get("inputs").filter(|_| table.get("win").is_some());
        params.retain(|param| {
            used.iter().any(|(name, _)| *name == param.name)
                || bet.is_some_and(|bet| bet.get(&param.name).is_some())
        });
        for param in &mut params {
            if param.kind == Kind::Seed && used.contains(&(&param.name, "bytes")) {
                param.kind = Kind::Hex;
            }
        }
        if params.len() > MAX_INPUTS {
            return table.fail(format!("an op has {MAX_INPUTS} inputs at most"));
        }
        if let Some(order) = table.get("order") {
            let names = order.list(Node::text)?;
            params.sort_by_key(|param| names.iter().position(|name| *name == param.name));
            if !params.iter().map(|param| &param.name).eq(&names) {
                let all: Vec<_> = params.iter().map(|param| param.name.as_str()).collect();
                return order.fail(format!("`order` must name each input once: {}", all.join(", ")));
            }
        }
        Ok(Self { params, known })
    }

    /// The input that a word spells, in any case and with or without `_`.
    pub fn spelt(&self, word: &str) -> Option<&String> {
        self.known.iter().find(|name| name.replace('_', "").eq_ignore_ascii_case(&word.replace('_', "")))
    }

    /// An input as an expression, and its kind; or what would be right. `also` are other names in scope.
    pub fn find(&self, name: &str, also: &[&str]) -> Result<(Expr, &Kind), String> {
        match self.params.iter().position(|param| param.name == name) {
            Some(position) => Ok((Expr::Name(position, name.into()), &self.params[position].kind)),
            None => Err(format!(
                "unknown name (an input of your own is declared under [inputs]); {}",
                suggest(name, also.iter().copied().chain(self.known.iter().map(String::as_str)))
            )),
        }
    }
}

/// The inputs that a table declares.
pub(super) fn declared(table: &Node) -> Checked<Vec<Param>> {
    let entries = table.entries()?;
    if entries.len() > MAX_DECLARED {
        return table.fail(format!("an op can choose from {MAX_DECLARED} declared inputs at most"));
    }
    let declare = |(name, node): (&String, &Node)| {
        let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && name.len() <= 64;
        if !plain || !name.starts_with(char::is_alphabetic) {
            return node.fail_key("an input's name is up to 64 letters, digits and `_`, with a letter first");
        }
        if ["x", "range", "block", "inner", "expected"].contains(&name.as_str()) {
            return node.fail_key("x, range, block, inner and expected are taken; choose another name");
        }
        Ok(param(name, kind(node)?))
    };
    entries.iter().filter(|(_, node)| !node.is_off()).map(declare).collect()
}

fn param(name: &str, kind: Kind) -> Param {
    Param { name: name.to_owned(), kind, pinned: None }
}

/// Each name in the op's stages, with the form that a template gives it.
fn names_used(table: &Node) -> Vec<(&str, &str)> {
    let texts = |stages: &'static [&str], keys: &'static [&str]| {
        let stages = stages.iter().filter_map(|stage| table.get(stage));
        stages.flat_map(move |stage| keys.iter().filter_map(|key| stage.get(key)?.text().ok()))
    };
    let formulas =
        texts(&["read", "map"], &["below", "double", "exact", "undefined_from"]).flat_map(Expr::names);
    let bare =
        texts(&["derive", "collect"], &["given", "count", "each"]).chain(formulas).map(|name| (name, ""));
    texts(&["inner", "derive"], &["key", "message"]).flat_map(placeholders).chain(bare).collect()
}

fn kind(node: &Node) -> Checked<Kind> {
    if node.text().is_ok() {
        return node.choice(&*KINDS);
    }
    let values = node.optional("values", |values| values.list(|value| Ok(value.as_whole().unwrap_or(0))))?;
    let values = values.unwrap_or_default();
    let range = match (node.whole::<i64>("min"), node.whole("max")) {
        (Some(min), Some(max)) if min <= max => Some(min..=max),
        (None, None) if !values.is_empty() => None,
        _ => return node.fail("give `min` and a `max` that is no smaller, or the `values` that it takes"),
    };
    let mut bounds = Bounds { range, values, accepted: i64::MIN..=i64::MAX };
    if bounds.values.len() > MAX_VALUES || !bounds.values.iter().all(|&value| bounds.offers(value)) {
        return node
            .need("values")?
            .fail(format!("give {MAX_VALUES} values at most, each from `min` to `max`"));
    }
    let choices = [("below", *bounds.span().start()..=i64::MAX), ("outside", bounds.span())];
    bounds.accepted = node.optional("refuse", |refuse| refuse.choice(&choices))?.unwrap_or(bounds.accepted);
    Ok(if node.flag("list") { Kind::List(bounds) } else { Kind::Integer(bounds) })
}
