//! Following another known rule, in whole or in its formula.

use super::{Catalogue, Fault, Group, Mutant, Scope, Stage};
use crate::rule::{DrawView, Formula, Rule};
use crate::scheme::Op;

/// The group of all these faults: a verifier follows one other rule at most.
const GROUP: usize = usize::MAX;

impl Fault {
    pub fn is_another_rule(&self) -> bool {
        self.group == GROUP
    }
}

/// The draw of a rule that has one.
fn only_draw(rule: &Rule) -> Option<DrawView<'_>> {
    <[_; 1]>::try_from(rule.draws()).ok().map(|[draw]| draw)
}

/// The first stage at which two rules differ.
fn first_difference(own: &Rule, theirs: &Rule) -> Stage {
    let draws = || own.draws().into_iter().zip(theirs.draws());
    if own.streams != theirs.streams {
        Stage::Hash
    } else if draws().any(|(own, theirs)| own.read != theirs.read) {
        Stage::Read
    } else if draws().any(|(own, theirs)| own.map == theirs.map && own.collect != theirs.collect) {
        Stage::Collect
    } else {
        Stage::Map
    }
}

/// The ways in which a verifier of `op` may be following one of the `others`, which take the same inputs.
pub fn other_rules<'a>(op: &Op, others: impl IntoIterator<Item = &'a Op>) -> Vec<Fault> {
    let (rule, mut catalogue) = (&op.rule, Catalogue::new(&op.rule, None));
    let fix =
        "If you mean to follow that rule, check against that op; if not, see this op's page in the spec.";
    let mut group = catalogue.group(Scope::Round, "4.3", fix);
    group.id = GROUP;
    let has_same_inputs =
        |other: &&Op| other.rule.params.iter().map(|it| &it.name).eq(rule.params.iter().map(|it| &it.name));
    for other in others.into_iter().filter(has_same_inputs) {
        let theirs = other.rule.clone();
        if (&theirs.streams, &theirs.body) == (&rule.streams, &rule.body) {
            continue;
        }
        group.scope = Scope::Round;
        if let (Some(own), Some(draw)) = (only_draw(rule), only_draw(&theirs))
            && (&own.collect, &rule.body.result) == (&draw.collect, &theirs.body.result)
        {
            if (&rule.streams, &own.read) == (&theirs.streams, &draw.read) {
                group.scope = Scope::Curve;
            } else if other.game() == op.game() && own.read.bits == draw.read.bits {
                group.scope = Scope::Curve;
                formulas(&mut group, &own.map, &draw.map, other);
                group.scope = Scope::Round;
            }
        }
        let says = format!("You follow another rule: that of {}.", other.name);
        let stage = first_difference(rule, &theirs);
        let follow = move |mutant: &mut Mutant| mutant.rule = Mutant::from(&theirs).rule;
        group.add(format!("follows-{}", other.name), says, follow).stage = stage;
    }
    catalogue.into_faults()
}

/// Hashing as the rule does, but with the formula of another op: all of it, or with the rule's own bounds.
fn formulas(group: &mut Group<'_>, own: &Formula, theirs: &Formula, other: &Op) {
    let with_own_instant = Formula { exception: own.exception.clone(), ..theirs.clone() };
    let mut seen = vec![own.clone()];
    for (name, with, wrong) in [
        ("", "", theirs.clone()),
        ("-with-own-instant", ", with this op's instant result", with_own_instant.clone()),
        ("-with-own-bounds", ", with this op's bounds", Formula { clamp: own.clamp, ..with_own_instant }),
    ] {
        if !seen.contains(&wrong) && (name.is_empty() || own.exception != theirs.exception) {
            seen.push(wrong.clone());
            let says = format!("You hash as this op does, but use the formula of {}{with}.", other.name);
            let wrong = Formula { undefined_from: None, ..wrong };
            group.formula(own, format!("formula-of-{}{name}", other.name), says, move |it| {
                it.clone_from(&wrong)
            });
        }
    }
}
