//! Ways to get a clamp, an instant result or a bet wrong (clauses 4.5 to 4.7).

use super::{Catalogue, Scope};
use crate::rule::expr::{Binary, Comparison, Expr};
use crate::rule::{Exception, Formula, Multiple};

const CLAMP_FIX: &str = "Hold the result between the bounds of the rule, and no others.";

pub(super) fn add(catalogue: &mut Catalogue<'_>, map: &Formula) {
    if map.string {
        return;
    }
    clamp(catalogue, map, 0);
    clamp(catalogue, map, 1);
    bounds_in_formula(catalogue, map);
    if let Some(exception) = &map.exception
        && let Some(multiple) = Multiple::of(&exception.when)
    {
        instant(catalogue, map, multiple, exception);
    }
}

/// The faults of a result that is `if(…, a < b, a > b)`, as a bet on under or over is.
pub(super) fn bets(catalogue: &mut Catalogue<'_>) {
    use Comparison::{AtLeast, AtMost, Greater, Less};
    let result = &catalogue.rule.body.result;
    let [_, Expr::Compare(Less, _), Expr::Compare(Greater, _)] = result.expr.operands() else { return };
    let mut group =
        catalogue.group(Scope::Round, "4.7", "Under wins below the target and over above it; a tie loses.");
    for (name, does, under, over) in [
        ("under-wins-a-tie", "let under win when the roll equals the target", AtMost, Greater),
        ("over-wins-a-tie", "let over win when the roll equals the target", Less, AtLeast),
        ("both-win-a-tie", "let either side win on the target", AtMost, AtLeast),
        ("sides-swapped", "swap under and over", Greater, Less),
    ] {
        group.rewrite((result, None), name, format!("You {does}."), move |part| match part {
            Expr::Compare(Less, pair) => Some(Expr::Compare(under, pair.clone())),
            Expr::Compare(Greater, pair) => Some(Expr::Compare(over, pair.clone())),
            _ => None,
        });
    }
}

/// The faults of the least (0) or the greatest (1) result.
fn clamp(catalogue: &mut Catalogue<'_>, map: &Formula, side: usize) {
    let (name, right) = (["minimum", "cap"][side], map.clamp[side]);
    let is_multiplier =
        map.expr.has(&|part| matches!(part, Expr::Binary(Binary::Divide, pair) if pair[1].has_word()));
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
    let mut group = catalogue.group(Scope::Clamp, "4.5", CLAMP_FIX);
    if right.is_finite() {
        let says = format!("You do not hold the result at its {name} of {right}.");
        group.formula(map, format!("{name}-missing"), says, move |map| {
            map.clamp[side] = Formula::UNCLAMPED[side]
        });
    }
    for (label, bound) in others {
        let says = format!("You hold the result at a {name} of {bound}.");
        group.formula(map, format!("{name}-{label}"), says, move |map| map.clamp[side] = bound);
    }
}

fn bounds_in_formula(catalogue: &mut Catalogue<'_>, map: &Formula) {
    for (op, name) in [(Binary::Min, "min"), (Binary::Max, "max")] {
        let unbounded = move |part: &Expr| match part {
            Expr::Binary(found, pair) if *found == op => Some(pair[usize::from(pair[1].has_word())].clone()),
            _ => None,
        };
        if map.expr.has(&|part| unbounded(part).is_some()) {
            let (says, mut group) = (
                format!("You leave out the formula's `{name}`."),
                catalogue.group(Scope::Clamp, "4.5", CLAMP_FIX),
            );
            group.rewrite((map, None), format!("{name}-left-out"), says, unbounded);
        }
    }
}

fn instant(catalogue: &mut Catalogue<'_>, map: &Formula, right: Multiple, exception: &Exception) {
    let usual = [right.divisor - 1, right.divisor + 1, 13, 15, 20, 25, 33, 40, 50, 51, 100, 101];
    let (divisors, widths) =
        (catalogue.numbers(usual, 1..=1_000_000), catalogue.numbers([32, 52, 64], 1..=255));
    let fix = "Divide the whole digest, as one integer, by the rule's divisor, and give the rule's result.";
    let mut group = catalogue.group(Scope::Round, "4.6", fix);
    group.formula(map, "instant-missing", "You never give the instant result.", |map| map.exception = None);
    let testing = |wrong: Multiple| {
        move |map: &mut Formula| map.exception.iter_mut().for_each(|it| it.when = wrong.condition())
    };
    for divisor in divisors.into_iter().filter(|&divisor| divisor != right.divisor) {
        let says = format!("You give the instant result when the digest divides by {divisor}.");
        group.formula(
            map,
            format!("instant-divisor-{divisor}"),
            says,
            testing(Multiple { divisor, ..right }),
        );
    }
    for bits in widths.into_iter().map(|bits| bits as usize).filter(|&bits| right.bits != Some(bits)) {
        let says = format!("You test only the first {bits} bits of the digest for the instant result.");
        group.formula(
            map,
            format!("instant-from-{bits}-bits"),
            says,
            testing(Multiple { bits: Some(bits), ..right }),
        );
    }
    let results = catalogue.numbers([0, 1, 100], 0..=1_000_000_000);
    let mut group = catalogue.group(Scope::Round, "4.6", fix);
    for result in results.into_iter().filter(|&result| exception.gives != result.into()) {
        group.formula(
            map,
            format!("instant-result-{result}"),
            format!("Your instant result is {result}."),
            move |map| {
                map.exception.iter_mut().for_each(|exception| exception.gives = result.into());
            },
        );
    }
}
