//! Following another known rule, in whole or in its formula.

use super::{Catalogue, Group, Scope};
use crate::reference::{Map, Rule};
use crate::scheme::Op;

/// Whichever catalogue they come from, rivals exclude each other.
pub(super) const SLOT: usize = usize::MAX;

fn names(rule: &Rule) -> impl Iterator<Item = &String> {
    rule.params.iter().map(|param| &param.name)
}

/// The game of an op: `limbo` for `stake/limbo-1e8`.
fn game(op: &Op) -> &str {
    op.name.split('/').nth(1).and_then(|name| name.split('-').next()).unwrap_or_default()
}

pub(super) fn add(catalogue: &mut Catalogue<'_>, op: &Op, others: &[Op]) {
    let rule = &op.rule;
    let fix =
        "If you mean to follow that rule, check against that op; if not, see this op's page in the spec.";
    let mut group = catalogue.group(Scope::Round, "4.3", fix);
    group.slot = SLOT;
    for other in others.iter().filter(|other| other.name != op.name) {
        let rival = other.rule.clone();
        let same_words =
            (&rival.inner, &rival.source, &rival.read) == (&rule.inner, &rule.source, &rule.read);
        let same_shape = rival.collect == rule.collect && rival.map.is_some() == rule.map.is_some();
        let alike = same_words && same_shape;
        if !names(&rival).eq(names(rule)) || alike && rival.map == rule.map {
            continue;
        }
        if !same_words
            && same_shape
            && game(other) == game(op)
            && rival.word_bits() == rule.word_bits()
            && rival.map != rule.map
        {
            group.scope = Scope::Curve;
            formulas(&mut group, rule, other);
        }
        group.scope = if alike { Scope::Curve } else { Scope::Round };
        let says = format!("You follow another rule: that of {}.", other.name);
        group.add(format!("follows-{}", other.name), says, move |rule| rule.clone_from(&rival));
    }
}

/// Hashing as the rule does, but with the formula of another op: all of its map, or with the rule's own bounds.
fn formulas(group: &mut Group<'_>, rule: &Rule, other: &Op) {
    let (Some(own), Some(rival)) = (&rule.map, &other.rule.map) else { return };
    let mut maps: Vec<Map> = Vec::new();
    for (name, with, map) in [
        ("", "", rival.clone()),
        (
            "-with-own-instant",
            ", with this op's instant result",
            Map { instant: own.instant, ..rival.clone() },
        ),
        (
            "-with-own-bounds",
            ", with this op's bounds",
            Map { instant: own.instant, clamp: own.clamp, ..rival.clone() },
        ),
    ] {
        if map != *own && !maps.contains(&map) && (name.is_empty() || own.instant != rival.instant) {
            maps.push(map.clone());
            let says = format!("You hash as this op does, but use the formula of {}{with}.", other.name);
            group.add(format!("formula-of-{}{name}", other.name), says, move |rule| {
                rule.map = Some(map.clone())
            });
        }
    }
}
