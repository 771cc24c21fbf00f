//! Which inputs an op has, of what kind and in what order.

use std::cell::RefCell;
use std::sync::LazyLock;

use indexmap::IndexSet;

use crate::document::{Checked, Node, Toml};
use crate::rule::expr::Expr;
use crate::rule::{Bounds, Kind, MAX_DRAWS, Param, Rule};

/// The most inputs of one op.
pub(super) const MAX_INPUTS: usize = 12;
/// The most inputs that are declared for one op, in its file and in what it inherits.
const MAX_DECLARED: usize = 100;
/// The most `values` of one input.
const MAX_VALUES: usize = 32;

/// Inputs that need no declaration, in their positional order.
pub(super) const STANDARD: [(&str, Kind); 7] = [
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

/// The inputs that an op's stages can name.
pub(super) struct Inputs {
    pub params: Vec<Param>,
    /// The names of all that are standard or declared.
    pub known: Vec<String>,
    /// The positions of those that have been named so far.
    named: RefCell<IndexSet<usize>>,
}

impl Inputs {
    /// All the inputs that are standard, or that `table` declares.
    pub fn all(table: &Node) -> Checked<Self> {
        let mut params: Vec<Param> = STANDARD.into_iter().map(|(name, kind)| param(name, kind)).collect();
        for own in table.optional("inputs", declared)?.unwrap_or_default() {
            match params.iter_mut().find(|param| param.name == own.name) {
                Some(standard) => *standard = own,
                None => params.push(own),
            }
        }
        let known = params.iter().map(|param| param.name.clone()).collect();
        Ok(Self { params, known, named: RefCell::default() })
    }

    /// Those that were named while `draft` was read, in their positional order.
    pub fn used(self, draft: Option<&Rule>, table: &Node) -> Checked<Self> {
        let (Self { params: all, known, named }, mut params) = (self, Vec::new());
        for (at, mut param) in all.into_iter().enumerate() {
            if param.kind == Kind::Seed && draft.is_some_and(|draft| draft.takes_bytes(at)) {
                param.kind = Kind::Hex;
            }
            // A bet has no stages, and takes all the inputs that it declares.
            let is_of_bet = draft.is_none()
                && table.get("inputs").is_some_and(|inputs| inputs.get(&param.name).is_some());
            params.extend((named.borrow().contains(&at) || is_of_bet).then_some(param));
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
        Ok(Self { params, known, named })
    }

    /// The input that a word spells, in any case and with or without `_`.
    pub fn spelt(&self, word: &str) -> Option<&String> {
        self.known.iter().find(|name| name.replace('_', "").eq_ignore_ascii_case(&word.replace('_', "")))
    }

    /// An input as an expression.
    pub fn find(&self, name: &str) -> Option<Expr> {
        let position = self.params.iter().position(|param| param.name == name)?;
        self.named.borrow_mut().insert(position);
        Some(Expr::Name(position, name.into()))
    }
}

/// Refuses a name that a formula could not use.
pub(super) fn require_name(name: &str, node: &Node) -> Checked<()> {
    let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && name.len() <= 64;
    if !plain || !name.starts_with(char::is_alphabetic) {
        return node.fail_key("a name is up to 64 letters, digits and `_`, with a letter first");
    }
    if ["x", "range", "block", "inner", "expected"].contains(&name) {
        return node.fail_key("x, range, block, inner and expected are taken; choose another name");
    }
    Ok(())
}

/// The inputs that a table declares.
pub(super) fn declared(table: &Node) -> Checked<Vec<Param>> {
    let entries = table.entries()?;
    if entries.len() > MAX_DECLARED {
        return table.fail(format!("an op can choose from {MAX_DECLARED} declared inputs at most"));
    }
    let declare =
        |(name, node): (&String, &Node)| require_name(name, node).and_then(|()| Ok(param(name, kind(node)?)));
    entries.iter().filter(|(_, node)| !node.is_off()).map(declare).collect()
}

fn param(name: &str, kind: Kind) -> Param {
    Param { name: name.to_owned(), kind, pinned: None }
}

fn kind(node: &Node) -> Checked<Kind> {
    if node.text().is_ok() {
        return node.choice(&*KINDS);
    }
    if let Toml::List(_) = node.value {
        let names: IndexSet<String> = node.list(|name| name.text().map(str::to_owned))?.into_iter().collect();
        return match names.len() {
            1..=MAX_VALUES => Ok(Kind::Choice(names.into_iter().collect())),
            _ => node.fail(format!("give from 1 to {MAX_VALUES} names")),
        };
    }
    if let Some(digits) = node.get("hex") {
        let count = digits
            .integer(16..=256)
            .ok()
            .filter(|count: &usize| count.is_multiple_of(2) && node.entries().is_ok_and(|it| it.len() == 1));
        return count.map_or_else(
            || digits.fail("give an even number of digits from 16 to 256, and no other key"),
            |it| Ok(Kind::HexOf(it)),
        );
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
    if let Some(picks) = node.get("picks") {
        let (counts, span) =
            (picks.list(|count| count.integer::<i64>(0..=MAX_DRAWS.try_into().unwrap_or(0)))?, bounds.span());
        let size = span.end() - span.start() + 1;
        return match counts.len() == 2 && counts[0] <= counts[1] && counts[1] <= size && node.entries()?.len() == 3 {
            true => Ok(Kind::Picks(span, counts[0]..=counts[1])),
            false => picks.fail("`picks` is [least, most], and goes with just `min` and `max`, which must hold that many different numbers"),
        };
    }
    let choices = [("below", *bounds.span().start()..=i64::MAX), ("outside", bounds.span())];
    bounds.accepted = node.optional("refuse", |refuse| refuse.choice(&choices))?.unwrap_or(bounds.accepted);
    Ok(if node.flag("list") { Kind::List(bounds) } else { Kind::Integer(bounds) })
}
