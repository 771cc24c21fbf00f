//! Following another known rule, in whole or in its formula.

use super::{Catalogue, Scope};
use crate::reference::Rule;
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
            let (says, map) = (
                format!("You hash as this op does, but use the formula of {}.", other.name),
                rival.map.clone(),
            );
            group.scope = Scope::Curve;
            group.add(format!("formula-of-{}", other.name), says, move |rule| rule.map.clone_from(&map));
        }
        group.scope = if alike { Scope::Curve } else { Scope::Round };
        let says = format!("You follow another rule: that of {}.", other.name);
        group.add(format!("follows-{}", other.name), says, move |rule| rule.clone_from(&rival));
    }
}
