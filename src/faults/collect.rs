//! Ways to gather the draws of a round wrongly (clause 5).

use std::sync::Arc;

use super::{Catalogue, Row, Scope};
use crate::rule::expr::{Binary, Expr};
use crate::rule::{Count, Draw, DrawIndex, DrawView, Pick};
use crate::value::{NoResult, Value};

type PickFn = fn(Vec<usize>, usize, DrawIndex<'_>) -> Result<Vec<usize>, NoResult>;

/// What a verifier may do where the rule removes items one by one.
const FOR_REMOVE: [Row<PickFn>; 3] = [
    (
        "gap-filled-from-the-end",
        "move the last item into the place of the drawn one",
        |mut items, count, index| (0..count).map(|_| Ok(items.swap_remove(index(items.len())?))).collect(),
    ),
    ("gap-filled-from-the-start", "swap the drawn item with the first one left", Pick::FORWARD.run),
    (
        "drawn-with-replacement",
        "leave a drawn item in, so that it can come up again",
        |items, count, index| (0..count).map(|_| Ok(items[index(items.len())?])).collect(),
    ),
];

/// What a verifier may do where the rule shuffles.
const FOR_SHUFFLE: [Row<PickFn>; 3] = [
    ("removed-not-shuffled", "remove items one by one, where the rule shuffles", Pick::REMOVE.run),
    ("shuffle-from-all", "swap each place with any other, not one at or before it", |items, count, index| {
        let all = items.len();
        (Pick::SHUFFLE.run)(items, count, &mut |_| index(all))
    }),
    ("shuffle-keeps-the-last", "keep the end of the shuffled list", |items, count, index| {
        let all = items.len();
        Ok((Pick::SHUFFLE.run)(items, all, index)?.split_off(all - count))
    }),
];

/// What a verifier may do where the rule shuffles from the front.
const FOR_FORWARD: [Row<PickFn>; 3] = [
    FOR_SHUFFLE[0],
    (
        "shuffled-from-the-back",
        "shuffle from the last place down, where the rule starts at the first",
        Pick::SHUFFLE.run,
    ),
    FOR_REMOVE[0],
];

pub(super) fn add(catalogue: &mut Catalogue<'_>, draw: DrawView<'_>) {
    let Some(collect) = &draw.collect else { return };
    let inputs = catalogue.rule.params.len();
    let mut group = catalogue.group(Scope::Round, "5.1", "Make exactly as many draws as the rule does.");
    let recount = |op| {
        move |draw: &mut Draw| {
            if let Some(Count::Number(count)) = draw.collect.as_mut().map(|collect| &mut collect.count) {
                *count = Arc::new(Expr::clone(count).binary(op, Expr::constant(1)));
            }
        }
    };
    let (short, says) = ("one-draw-short", "You make one draw too few.");
    if let Some(slot) = draw.ranges_slot().filter(|&slot| slot < inputs) {
        group.input(&[slot], short, says, |ranges| {
            Ok(ranges
                .items()
                .and_then(<[Value]>::split_last)
                .map_or(Vec::new(), |(_, rest)| rest.to_vec())
                .into())
        });
    } else {
        group.draw(&draw, short, says, recount(Binary::Subtract));
        group.draw(&draw, "one-draw-over", "You make one draw too many.", recount(Binary::Add));
    }

    let Some(pool) = &collect.pool else { return };
    let (clause, others) = match pool.pick {
        pick if pick == Pick::REMOVE => ("5.3", FOR_REMOVE),
        pick if pick == Pick::SHUFFLE => ("5.4", FOR_SHUFFLE),
        _ => ("5.6", FOR_FORWARD),
    };
    let mut group = catalogue.group(Scope::Round, clause, "Pick the items as the rule does.");
    for (name, does, run) in others {
        group.draw(&draw, name, format!("You {does}."), move |draw| {
            draw.collect
                .iter_mut()
                .flat_map(|it| &mut it.pool)
                .for_each(|pool| pool.pick = Pick { name, run, ..pool.pick });
        });
    }
    let mut group = catalogue.group(Scope::Round, clause, "Draw from all the items that are left.");
    let says = "You draw from one item fewer than are left, so the last is never drawn.";
    group.draw(&draw, "draw-bound-one-lower", says, |draw| {
        let mut lower = |part: &Expr| {
            (*part == Expr::Range).then(|| Expr::Range.binary(Binary::Subtract, Expr::constant(1)))
        };
        draw.read
            .below
            .iter_mut()
            .chain([&mut draw.map.expr])
            .for_each(|expr| *expr = Arc::new(expr.rewrite(&mut lower)));
    });
}
