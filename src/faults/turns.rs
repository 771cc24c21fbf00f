//! Ways to get a condition, a band or a group of draws wrong (clauses 4.8 to 4.10 and 5.7).

use std::sync::Arc;

use super::{Catalogue, Mutant, Scope};
use crate::rule::Action;
use crate::rule::expr::{Binary, Comparison, Expr, Function};

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    if catalogue.rule.is_composite() && catalogue.rule.hashes() {
        [conditions, groups].iter().for_each(|add| add(catalogue));
    }
}

fn conditions(catalogue: &mut Catalogue<'_>) {
    for part in catalogue.rule.expressions().iter().flat_map(|expr| expr.parts()) {
        let (wrong, name, says, clause) = match part {
            Expr::Compare(right, pair) => {
                let (wrong, words) = match right {
                    Comparison::Less => (Comparison::AtMost, "at-most"),
                    Comparison::AtMost => (Comparison::Less, "below"),
                    Comparison::AtLeast => (Comparison::Greater, "above"),
                    Comparison::Greater => (Comparison::AtLeast, "at-least"),
                    _ => continue,
                };
                let (wrong, name) =
                    (Expr::Compare(wrong, pair.clone()), format!("tests-{}-{words}-{}", pair[0], pair[1]));
                let says = format!("You test `{wrong}`, where the rule has `{part}`.");
                // A name is typed in shells, so it keeps no brackets or quotes.
                let words = name.split(|it: char| !it.is_alphanumeric() && !".^".contains(it));
                (wrong, Vec::from_iter(words.filter(|word| !word.is_empty())).join("-"), says, "4.8")
            }
            Expr::Call(Function::Band { .. }, pair) => {
                let says = "You give a number that is on a band's least value to the band below.";
                (
                    Expr::Call(Function::Band { strict: true }, pair.clone()),
                    "band-start-left-out".into(),
                    says.into(),
                    "4.9",
                )
            }
            Expr::Call(Function::Weighted { .. }, pair) => {
                let says = "You give a number that equals a running weight to the item before.";
                (
                    Expr::Call(Function::Weighted { strict: false }, pair.clone()),
                    "weight-end-included".into(),
                    says.into(),
                    "4.10",
                )
            }
            _ => continue,
        };
        let (right, mut group) = (
            part.clone(),
            catalogue.group(Scope::Round, clause, "Put the border on the side that the rule does."),
        );
        group.add(name, says, move |mutant| {
            mutant.rule.rewrite(|part| match (part, &right, &wrong) {
                // A verifier has one helper for all its bands.
                (Expr::Call(function, pair), Expr::Call(right, _), Expr::Call(wrong, _))
                    if function == right =>
                {
                    Some(Expr::Call(*wrong, pair.clone()))
                }
                _ => (*part == right).then(|| wrong.clone()),
            });
        });
    }
}

fn groups(catalogue: &mut Catalogue<'_>) {
    let rule = catalogue.rule;
    let repeats =
        rule.body.steps.iter().enumerate().filter(|(_, step)| matches!(step.action, Action::Repeat(_)));
    let draws = rule.draws();
    if draws.iter().filter(|draw| !draw.restarts).count() > usize::from(repeats.clone().next().is_none()) {
        let says = "You start the stream anew for each group of draws, where the rule reads on.";
        let mut group = catalogue.group(Scope::Round, "5.7", "Keep one cursor for the whole round.");
        group.add("stream-restarts", says, |mutant| {
            mutant.rule.draws_mut().into_iter().for_each(|draw| draw.restarts = true)
        });
    }
    for (at, step) in repeats {
        let mut group =
            catalogue.group(Scope::Round, "5.7", "Repeat the step as often as the rule does, and no more.");
        for (op, name, words) in
            [(Binary::Subtract, "short", "one time too few"), (Binary::Add, "over", "one time too many")]
        {
            let edit = move |mutant: &mut Mutant| {
                if let Some(Action::Repeat(repeat)) =
                    mutant.rule.body.steps.get_mut(at).map(|step| &mut step.action)
                {
                    repeat.times = Arc::new(Expr::clone(&repeat.times).binary(op, Expr::constant(1)));
                }
            };
            group.add(
                format!("{}-one-{name}", step.name.replace('_', "-")),
                format!("You allow `{}` {words}.", step.name),
                edit,
            );
        }
    }
}
