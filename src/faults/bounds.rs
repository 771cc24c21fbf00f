//! Ways to get a clamp, an instant result or a bet wrong (clauses 4.5 to 4.7).

use std::cmp::Ordering::{Equal, Greater, Less};

use super::formula::stage;
use super::{Catalogue, Scope};
use crate::reference::expr::{Binary, Expr};
use crate::reference::{Instant, Map, Rule, Win};

const CLAMP_FIX: &str = "Hold the result between the bounds of the rule, and no others.";

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    let rule = catalogue.rule;
    if rule.win.is_some() {
        bets(catalogue);
    }
    if let Some(map) = rule.map.as_ref().filter(|map| !map.string) {
        clamp(catalogue, map, 0);
        clamp(catalogue, map, 1);
        bounds_in_formula(catalogue, map);
        map.instant.inspect(|&right| instant(catalogue, right));
    }
}

fn bets(catalogue: &mut Catalogue<'_>) {
    let mut group =
        catalogue.group(Scope::Round, "4.7", "Under wins below the target and over above it; a tie loses.");
    let mut add = |name, does, under, over| {
        group.add(name, format!("You {does}."), move |rule| rule.win = Some(Win { under, over }));
    };
    add("under-wins-a-tie", "let under win when the roll equals the target", &[Less, Equal], &[Greater]);
    add("over-wins-a-tie", "let over win when the roll equals the target", &[Less], &[Greater, Equal]);
    add("both-win-a-tie", "let either side win on the target", &[Less, Equal], &[Greater, Equal]);
    add("sides-swapped", "swap under and over", &[Greater], &[Less]);
}

/// The faults of the least (0) or the greatest (1) result.
fn clamp(catalogue: &mut Catalogue<'_>, map: &Map, side: usize) {
    let (name, right) = (["minimum", "cap"][side], map.clamp[side]);
    let is_multiplier =
        map.expr.has(|part| matches!(part, Expr::Binary(Binary::Divide, pair) if pair[1].has_word()));
    let beside = [("one-lower", right - 1.0), ("one-higher", right + 1.0)];
    let scaled = [
        ("100-times-higher", right * 100.0),
        ("10-times-higher", right * 10.0),
        ("10-times-lower", right / 10.0),
    ];
    let others = match (right.is_finite(), is_multiplier, side) {
        (true, true, 1) => [&beside[..], &scaled].concat(),
        (true, ..) => beside.to_vec(),
        (false, true, 0) => vec![("of-101-added", 101.0)],
        (false, true, _) => vec![("of-1e6-added", 1e6), ("of-1e8-added", 1e8), ("at-int32", i32::MAX.into())],
        (false, false, _) => return,
    };
    let mut group = catalogue.group(Scope::Curve, "4.5", CLAMP_FIX);
    if right.is_finite() {
        let says = format!("You do not hold the result at its {name} of {right}.");
        group
            .stage(stage, format!("{name}-missing"), says, move |map| map.clamp[side] = Map::UNCLAMPED[side]);
    }
    for (label, bound) in others {
        let says = format!("You hold the result at a {name} of {bound}.");
        group.stage(stage, format!("{name}-{label}"), says, move |map| map.clamp[side] = bound);
    }
}

fn bounds_in_formula(catalogue: &mut Catalogue<'_>, map: &Map) {
    for (op, name) in [(Binary::Min, "min"), (Binary::Max, "max")] {
        let unbounded = move |part: &Expr| match part {
            Expr::Binary(found, pair) if *found == op => Some(pair[usize::from(pair[1].has_word())].clone()),
            _ => None,
        };
        if map.expr.has(|part| unbounded(part).is_some()) {
            let (says, mut group) = (
                format!("You leave out the formula's `{name}`."),
                catalogue.group(Scope::Curve, "4.5", CLAMP_FIX),
            );
            group.formula(format!("{name}-left-out"), says, None, unbounded);
        }
    }
}

fn instant(catalogue: &mut Catalogue<'_>, right: Instant) {
    fn of(rule: &mut Rule) -> Option<&mut Instant> {
        rule.map.as_mut()?.instant.as_mut()
    }
    let fix = "Divide the whole digest, as one integer, by the rule's divisor, and give the rule's result.";
    let mut group = catalogue.group(Scope::Round, "4.6", fix);
    group.stage(stage, "instant-missing", "You never give the instant result.", |map| map.instant = None);
    let divisors = [right.divisor - 1, right.divisor + 1, 13, 15, 20, 25, 33, 40, 50, 51, 100, 101];
    for divisor in divisors.into_iter().filter(|&divisor| divisor != right.divisor) {
        let says = format!("You give the instant result when the digest divides by {divisor}.");
        group.stage(of, format!("instant-divisor-{divisor}"), says, move |instant| instant.divisor = divisor);
    }
    for bits in [32, 52, 64].into_iter().filter(|&bits| right.bits != Some(bits)) {
        let says = format!("You test only the first {bits} bits of the digest for the instant result.");
        group.stage(of, format!("instant-from-{bits}-bits"), says, move |instant| instant.bits = Some(bits));
    }
    let mut group = catalogue.group(Scope::Round, "4.6", fix);
    for result in [0.0, 1.0, 100.0].into_iter().filter(|&result| result != right.result) {
        let says = format!("Your instant result is {result}.");
        group.stage(of, format!("instant-result-{result}"), says, move |instant| instant.result = result);
    }
}
