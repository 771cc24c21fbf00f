//! An op that is only a list of inputs, for two implementations that are held against each other.

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexSet;

use super::inputs::{KINDS, MAX_INPUTS, STANDARD};
use super::{Library, Op, Origin};
use crate::rule::expr::Expr;
use crate::rule::{
    Action, Block, Bounds, Encoding, Formula, Hash, Hashing, Kind, Param, Part, Rule, Step, Stream,
};
use crate::value::MAX_SAFE_INTEGER;

/// The inputs unless the user lists others.
pub const USUAL_INPUTS: &str = "server_seed, client_seed, nonce";

/// Reads a list such as `server_seed, nonce, mines=1..24, risk=low|high`.
pub fn parse_inputs(list: &str) -> Result<Vec<Param>> {
    let param = |item: &str| {
        let (name, values) =
            item.split_once('=').map_or((item.trim(), None), |(name, it)| (name.trim(), Some(it.trim())));
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        ensure!(
            is_plain && name.starts_with(char::is_alphabetic),
            "{name:?} is no name: use letters, digits and `_`"
        );
        let standard =
            STANDARD.into_iter().chain([("amount", Kind::Amount)]).find(|(known, _)| *known == name);
        let kind = match (values, standard) {
            (Some(values), _) => kind(values).with_context(|| format!("`{name}`"))?,
            (None, Some((_, kind))) => kind,
            (None, None) => bail!(
                "`{name}` needs its values, as in {name}=1..24 or {name}=low|high. Only these do not: {}, amount",
                STANDARD.map(|(name, _)| name).join(", ")
            ),
        };
        Ok(Param { name: name.to_owned(), kind, pinned: None })
    };
    let params: Vec<Param> = list.split(',').map(param).collect::<Result<_>>().context("bad `inputs`")?;
    let names: IndexSet<&str> = params.iter().map(|param| param.name.as_str()).collect();
    ensure!(
        names.len() == params.len() && names.len() <= MAX_INPUTS,
        "`inputs` has up to {MAX_INPUTS} names, each once"
    );
    Ok(params)
}

fn kind(values: &str) -> Result<Kind> {
    let number = |text: &str| {
        text.trim().parse::<i64>().ok().filter(|it| it.unsigned_abs() <= MAX_SAFE_INTEGER.unsigned_abs())
    };
    let integer = |range, values| Kind::Integer(Bounds { range, values, accepted: i64::MIN..=i64::MAX });
    if let Some((least, greatest)) = values.split_once("..") {
        let ends =
            number(least).zip(number(greatest.trim_start_matches('='))).filter(|(least, most)| least <= most);
        let (least, greatest) = ends.context("a range is two whole numbers, the least first, as in 1..24")?;
        return Ok(integer(Some(least..=greatest), Vec::new()));
    }
    let names: IndexSet<&str> = values.split('|').map(str::trim).collect();
    ensure!(!names.contains(""), "give its values, as in 1..24 or low|high");
    Ok(
        match (
            names.iter().map(|name| number(name)).collect(),
            KINDS.iter().find(|(name, _)| *name == values),
        ) {
            (Some(numbers), _) => integer(None, numbers),
            (_, Some((_, kind))) => kind.clone(),
            _ => Kind::Choice(names.into_iter().map(str::to_owned).collect()),
        },
    )
}

impl Op {
    /// An op with these inputs. Its rule only hashes them, so that each gets the edges of an input that is hashed.
    pub fn of_inputs(name: String, params: Vec<Param>) -> Self {
        let field = |(slot, param): (usize, &Param)| {
            Part::Field(Expr::Name(slot, param.name.as_str().into()), Encoding::Text)
        };
        let message = params.iter().enumerate().map(field).collect();
        let streams =
            vec![Stream::Hashed(Hashing { hash: Hash::Sha256, key: None, message, first_block: 0 })];
        let steps = vec![Step { name: "digest".into(), action: Action::Digest(0) }];
        let body = Block { steps, result: Formula::plain(Expr::Name(params.len(), "digest".into())) };
        let rule = Rule { params: params.into(), offered: None, streams, body, open: Default::default() };
        let origin = Origin::File("".into());
        Self { name, rule, is_order_free: false, note: None, origin, ..Library::built_in().ops()[0].clone() }
    }
}
