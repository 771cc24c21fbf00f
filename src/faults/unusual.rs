//! Faults that are made only for diagnosis, one for each value of a number or each place in a formula.
//! No vector aims at them: the edges of the usual faults lie at the same boundaries.

use std::sync::Arc;

use super::template::WrongFormula;
use super::{Catalogue, Hook, Scope};
use crate::rule::expr::{Binary, Expr};
use crate::rule::{Count, Draw, DrawView, Exhausted, Formula, Pick, Stream};
use crate::value::Value;

pub(super) fn hashing(catalogue: &mut Catalogue<'_>) {
    let rule = catalogue.rule;
    let mut group =
        catalogue.group(Scope::Round, "2.1", "Hash the inputs as the rule does, and read that digest.");
    for at in rule.inputs_where(|kind| kind.is_seed()).into_iter().filter(|_| rule.streams.len() == 1) {
        let name = &rule.params[at].name;
        let says = format!("You read the digits of `{name}` itself, and hash nothing.");
        group.add(format!("{}-not-hashed", name.replace('_', "-")), says, move |it| {
            it.rule.streams[0] = Stream::Given(at)
        });
    }
    let steps = catalogue.numbers([], 3..=128);
    let mut group = catalogue.group(Scope::Round, "2.4", "Count blocks one by one from the rule's first.");
    for step in steps.into_iter().filter(|_| rule.streams.iter().any(Stream::has_blocks)) {
        let (says, hook) =
            (format!("You advance the block counter by {step}."), Arc::new(move |it| it * u64::from(step)));
        group.hook(format!("counter-steps-by-{step}"), says, Hook::Counter(hook));
    }
}

pub(super) fn reading(catalogue: &mut Catalogue<'_>, draw: DrawView<'_>) {
    let Some(bits) = draw.read.bits else { return };
    let (measured, block) = (catalogue.measured(), draw.stream.block_bits());
    let mut group =
        catalogue.group(Scope::Round, "3.1", "Read whole words side by side, from where the rule starts.");
    for start in (0..=block - bits).step_by(4).filter(|&start| start != draw.read.start) {
        let says = format!("You start to read at hex digit {} of each digest, counted from 0.", start / 4);
        group.draw(&draw, format!("reads-from-digit-{}", start / 4), says, move |draw| {
            draw.read.start = start
        });
    }
    for step in (4..=128).step_by(4).filter(|&step| step != bits) {
        let says = format!("You move on by {step} bits after a word of {bits}.");
        group.draw(&draw, format!("words-step-{step}-bits"), says, move |draw| draw.read.step = Some(step));
    }
    let mut group = catalogue.group(Scope::Round, "3.1", "Read a word of the width that the rule gives.");
    for width in (4..=64)
        .step_by(4)
        .filter(|&width| width != bits && (width % 8 == 0 || draw.read.endian == crate::rule::Endian::Big))
    {
        let says = format!("You work with words of {width} bits, where the rule's have {bits}.");
        group.draw(&draw, format!("word-of-{width}-bits"), says, move |draw| {
            let [old, new] = [bits, width].map(|bits| Expr::constant(1_i128 << bits));
            draw.read.bits = Some(width);
            for expr in draw.read.below.iter_mut().chain([&mut draw.map.expr]) {
                *expr = Arc::new(expr.rewrite(&mut |part| (*part == old).then(|| new.clone())));
            }
        });
    }
    let mut group = catalogue.group(Scope::Curve, "3.1", "Keep every bit of the word.");
    for kept in 8..bits {
        let hook = Hook::Word(Arc::new(move |word, bits| {
            Ok(word >> bits.saturating_sub(kept) << bits.saturating_sub(kept))
        }));
        group.hook(
            format!("top-{kept}-bits"),
            format!("You use only the first {kept} bits of a word."),
            hook,
        );
    }
    if draw.read.below.is_none() {
        return;
    }
    let mut group =
        catalogue.group(Scope::Round, "3.2", "Keep a word exactly when it is below the rule's limit.");
    for limit in measured.iter().filter_map(|&number| Value::from(number).whole()).filter(|&limit| limit > 0)
    {
        let says = format!("You keep a word only if it is below {limit}.");
        group.draw(&draw, format!("limit-is-{limit}"), says, move |draw| {
            draw.read.below = Some(Arc::new(Expr::constant(limit)))
        });
    }
    let mut group =
        catalogue.group(Scope::Round, "3.4", "When every word is rejected, do what the rule says.");
    for value in measured {
        let says = format!("When every word is rejected, you return {value}.");
        group.draw(&draw, format!("fallback-is-{value}"), says, move |draw| {
            draw.read.exhausted = Exhausted::Result(value.into())
        });
    }
}

pub(super) fn formula(catalogue: &mut Catalogue<'_>, map: &Formula) {
    let (measured, places) = (catalogue.measured(), catalogue.numbers([], 1..=15));
    let is_fraction =
        |part: &Expr| matches!(part, Expr::Binary(Binary::Divide, pair) if pair[0] == Expr::Word);
    let mut group = catalogue.group(Scope::Curve, "4.3", "Keep all the digits of the fraction.");
    for places in places.into_iter().filter(|_| map.expr.has(&is_fraction)) {
        for (name, does, round) in [("to", "round", "round"), ("cut-to", "cut", "floor")] {
            let wrong = WrongFormula::new(&format!("{round}(v * 1e{places}) / 1e{places}"));
            let says = format!("You {does} the fraction to {places} decimal places first.");
            let change = move |part: &Expr| is_fraction(part).then(|| wrong.with(&[("v", part)]));
            group.rewrite((map, None), format!("fraction-{name}-{places}-places"), says, change);
        }
    }
    for (side, name) in ["minimum", "cap"].into_iter().enumerate().filter(|_| !map.string) {
        let mut group = catalogue.group(
            Scope::Clamp,
            "4.5",
            "Hold the result between the bounds of the rule, and no others.",
        );
        for &bound in &measured {
            let says = format!("You hold the result at a {name} of {bound}.");
            group.formula(map, format!("{name}-is-{bound}"), says, move |map| map.clamp[side] = bound);
        }
    }
    let operations = map.expr.parts().into_iter().filter(|part| matches!(part, Expr::Binary(..)));
    for (nth, right) in operations.enumerate().take(12) {
        let Expr::Binary(own, pair) = right else { continue };
        let mut group = catalogue.group(Scope::Curve, "4.3", "Copy the formula of the rule exactly.");
        let others = OPERATORS.into_iter().filter(|(op, _)| op != own);
        let swapped = others.map(|(op, name)| (name, Expr::Binary(op, pair.clone())));
        let halved = [("left-only", pair[0].clone()), ("right-only", pair[1].clone())];
        let reversed = [("reversed", pair[1].clone().binary(*own, pair[0].clone()))];
        for (name, wrong) in
            swapped.chain(halved).chain(reversed).filter(|(_, wrong)| wrong.has_word() || !right.has_word())
        {
            let (says, right) =
                (format!("You compute `{wrong}`, where the rule has `{right}`."), right.clone());
            let change = move |part: &Expr| (*part == right).then(|| wrong.clone());
            group.rewrite((map, Some(0)), format!("operation-{}-{name}", nth + 1), says, change);
        }
    }
}

const OPERATORS: [(Binary, &str); 7] = [
    (Binary::Add, "adds"),
    (Binary::Subtract, "subtracts"),
    (Binary::Multiply, "multiplies"),
    (Binary::Divide, "divides"),
    (Binary::Remainder, "takes-remainder"),
    (Binary::Min, "takes-least"),
    (Binary::Max, "takes-greatest"),
];

/// Draws from the whole pool each time, and draws again where an item has come up before.
const DRAWN_AGAIN: Pick = Pick {
    name: "drawn-again-on-repeat",
    draws_all: false,
    run: |items, count, index| {
        let mut picked = indexmap::IndexSet::new();
        for _ in 0..crate::rule::MAX_DRAWS {
            if picked.len() < count {
                picked.insert(items[index(items.len())?]);
            }
        }
        Ok(picked.into_iter().collect())
    },
};

pub(super) fn collecting(catalogue: &mut Catalogue<'_>, draw: DrawView<'_>) {
    let mut group = catalogue.group(Scope::Round, "5.1", "Make exactly as many draws as the rule does.");
    for by in 2..=16 {
        for (op, name, how) in [(Binary::Subtract, "short", "few"), (Binary::Add, "over", "many")] {
            group.draw(
                &draw,
                format!("{by}-draws-{name}"),
                format!("You make {by} draws too {how}."),
                move |draw| {
                    if let Some(Count::Number(count)) =
                        draw.collect.as_mut().map(|collect| &mut collect.count)
                    {
                        *count = Arc::new(Expr::clone(count).binary(op, Expr::constant(by)));
                    }
                },
            );
        }
    }
    let Some(pool) = draw.pool() else { return };
    let each_pool = |edit: Arc<dyn Fn(&mut crate::rule::Pool) + Send + Sync>| {
        move |draw: &mut Draw| draw.collect.iter_mut().flat_map(|it| &mut it.pool).for_each(|pool| edit(pool))
    };
    let mut group = catalogue.group(Scope::Round, "5.3", "Pick the items as the rule does.");
    let says = "You draw from the whole pool each time, and draw again when an item repeats.";
    group.draw(&draw, DRAWN_AGAIN.name, says, each_pool(Arc::new(|pool| pool.pick = DRAWN_AGAIN)));
    let Expr::Literal(items) = &*pool.items else { return };
    let ends = items.items().and_then(|items| items.first()?.integer().zip(items.last()?.integer()));
    let Some((first, last)) = ends.filter(|&(first, last)| **items == (first..=last).collect()) else {
        return;
    };
    let mut group =
        catalogue.group(Scope::Round, "5.3", "Fill the pool with the items that the rule has, in its order.");
    let others = (first - 1..=first + 1).flat_map(|from| (last - 2..=last + 2).map(move |to| (from, to)));
    for (from, to) in others.chain([(last, first)]).filter(|&ends| ends != (first, last) && ends.0 >= 0) {
        let items = Arc::new(Expr::literal(if from < to {
            Vec::from_iter(from..=to)
        } else {
            (to..=from).rev().collect()
        }));
        let says = format!("Your pool runs from {from} to {to}, and the rule's from {first} to {last}.");
        group.draw(
            &draw,
            format!("pool-from-{from}-to-{to}"),
            says,
            each_pool(Arc::new(move |pool| pool.items = items.clone())),
        );
    }
}

pub(super) fn results(catalogue: &mut Catalogue<'_>) {
    let measured = catalogue.measured();
    let mut group =
        catalogue.group(Scope::Round, "6.1", "Give the result as the rule has it, in the op's unit.");
    let mut add = |name: String, does: String, change: Arc<dyn Fn(f64) -> f64 + Send + Sync>| {
        let each =
            move |result: Value| Ok(result.map_leaves(&|leaf| leaf.number().map(|it| change(it).into())));
        group.result(format!("result-{name}"), format!("You {does}."), each);
    };
    for by in measured.into_iter().filter(|&by| by > 0.0 && by != 1.0) {
        add(
            format!("{by}-higher"),
            format!("give results that are {by} too high"),
            Arc::new(move |it| it + by),
        );
        add(
            format!("{by}-lower"),
            format!("give results that are {by} too low"),
            Arc::new(move |it| it - by),
        );
        add(format!("times-{by}"), format!("give the result times {by}"), Arc::new(move |it| it * by));
    }
    for step in [10.0, 100.0] {
        add(
            format!("cut-to-{step}s"),
            format!("cut the result down to a multiple of {step}"),
            Arc::new(move |it| (it / step).floor() * step),
        );
        add(
            format!("rounded-to-{step}s"),
            format!("round the result to a multiple of {step}"),
            Arc::new(move |it| (it / step).round() * step),
        );
    }
}
