//! Ways to read the wrong word, reject the wrong ones, or mishandle the end of a block (clause 3).

use std::sync::Arc;

use super::{Catalogue, Scope};
use crate::reference::expr::{Binary, Expr};
use crate::reference::{Answer, BlockEnd, Count, Endian, Exhausted, Read, Rule};

fn stage(rule: &mut Rule) -> Option<&mut Read> {
    rule.read.as_mut()
}

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    let rule = catalogue.rule;
    let Some(read) = &rule.read else { return };
    if let Some(bits) = read.bits {
        placement(catalogue, read, bits);
        if let Some(below) = &read.below {
            limit(catalogue, below, bits);
            retries(catalogue, read);
            fallback(catalogue, read);
        }
    }
    if rule.has_blocks() && rule.collect.is_some() {
        let mut group =
            catalogue.group(Scope::Round, "3.5", "Move to the next block exactly when the rule does.");
        if read.per_block.is_some() {
            group.stage(
                stage,
                "block-shared",
                "You read on in one block, where each draw takes a new one.",
                |read| {
                    read.per_block = None;
                },
            );
        } else {
            group.stage(stage, "block-per-draw", "You take a new block for each draw.", |read| {
                read.per_block = Some(1)
            });
            for (end, name, says) in [
                (
                    BlockEnd::Join,
                    "leftover-bytes-kept",
                    "You keep the bytes left in a block when a read does not fit.",
                ),
                (
                    BlockEnd::Drop,
                    "leftover-bytes-dropped",
                    "You drop the bytes left in a block when a read does not fit.",
                ),
                (
                    BlockEnd::DropEarly,
                    "refill-on-exact-fit",
                    "You take a new block when a read would fit exactly.",
                ),
            ] {
                if end != read.block_end && read.bits.is_none_or(|bits| bits % 8 == 0) {
                    group.stage(stage, name, says, move |read| read.block_end = end);
                }
            }
        }
    }
    if read.bits.is_some()
        && rule.collect.as_ref().is_some_and(|collect| matches!(collect.count, Count::Each(_)))
    {
        let (name, says) = match read.skip_range_one {
            true => ("range-one-reads-a-word", "You spend a word on a range of 1."),
            false => ("range-one-reads-nothing", "You read no word for a range of 1."),
        };
        let mut group = catalogue.group(Scope::Inputs, "3.6", "Treat a range of 1 as the rule does.");
        group.stage(stage, name, says, |read| read.skip_range_one ^= true);
    }
}

fn placement(catalogue: &mut Catalogue<'_>, read: &Read, bits: usize) {
    let rule = catalogue.rule;
    let mut group =
        catalogue.group(Scope::Round, "3.1", "Read whole words side by side, from the start of the digest.");
    let last = rule.digest_bits() - bits;
    for (start, name, does) in [
        (read.start + bits, "first-word-skipped", "skip the first word"),
        (read.start + 4, "first-digit-skipped", "start one hex digit late"),
        (read.start + 8, "first-byte-skipped", "start one byte late"),
        (last, "word-from-the-end", "read the word from the end of the digest"),
    ] {
        group.stage(stage, name, format!("You {does}."), move |read| read.start = start);
    }
    if read.below.is_some() || rule.collect.is_some() {
        for (step, name) in
            [(4, "one-digit"), (8, "one-byte"), (bits + 4, "one-digit-too-far"), (bits * 2, "two-words")]
        {
            let says = format!("You move on by {step} bits after a word of {bits}.");
            group.stage(stage, format!("words-step-{name}"), says, move |read| read.step = Some(step));
        }
    }
    let mut group =
        catalogue.group(Scope::Round, "3.1", "Read a word of the width and byte order that the rule gives.");
    let unit = if read.endian == Endian::Little { 8 } else { 4 };
    for (width, name) in
        [(bits.saturating_sub(unit), "narrow"), (bits + unit, "wide"), (bits + 8, "wide-by-a-byte")]
    {
        if (1..=64).contains(&width) {
            let says = format!("You read {width} bits for a word of {bits}.");
            group.stage(stage, format!("word-too-{name}"), says, move |read| read.bits = Some(width));
        }
    }
    if bits % 8 == 0 && bits > 8 {
        let (endian, name) =
            if read.endian == Endian::Big { (Endian::Little, "little") } else { (Endian::Big, "big") };
        let says = format!("You read a word's bytes in {name}-endian order.");
        group.stage(stage, format!("word-{name}-endian"), says, move |read| read.endian = endian);
    }
}

/// What the word is reduced by, if the map is a remainder.
pub fn modulus(rule: &Rule) -> Option<&Expr> {
    rule.map.as_ref()?.expr.parts().into_iter().find_map(|part| match part {
        Expr::Binary(Binary::Remainder, pair) if pair[0] == Expr::Word => Some(&pair[1]),
        _ => None,
    })
}

fn limit(catalogue: &mut Catalogue<'_>, below: &Expr, bits: usize) {
    let modulus = modulus(catalogue.rule);
    let mut group =
        catalogue.group(Scope::Round, "3.2", "Keep a word only if it is below the limit: compare with `<`.");
    let mut add = |name, does: &str, new: Option<Expr>| {
        if new.as_ref() != Some(below) {
            let new = new.map(Arc::new);
            group.stage(stage, name, format!("You {does}."), move |read| read.below.clone_from(&new));
        }
    };
    let (one, words) = (Expr::constant(1), Expr::constant(1_i128 << bits));
    let shifted = |op, by| Some(below.clone().binary(op, by));
    let shown = if let Expr::Constant(limit) = below { format!(", {limit}") } else { String::new() };
    add(
        "limit-inclusive",
        &format!("accept a word equal to the limit{shown}"),
        shifted(Binary::Add, one.clone()),
    );
    let where_it_rejects =
        words.clone().binary(Binary::Subtract, below.clone()).binary(Binary::Min, one.clone());
    add(
        "limit-one-lower",
        "reject the last word below the limit",
        shifted(Binary::Subtract, where_it_rejects),
    );
    add("rejection-missing", "reject no word, so that low results come up too often", None);
    let Some(modulus) = modulus else { return };
    let multiple_below =
        |top: Expr| top.clone().binary(Binary::Subtract, top.binary(Binary::Remainder, modulus.clone()));
    if modulus.has(|part| !matches!(part, Expr::Constant(_))) {
        let says = "reject the last word below the limit, even for a power of two";
        add("limit-always-one-lower", says, shifted(Binary::Subtract, one.clone()));
        add(
            "power-of-two-never-rejects",
            "reject nothing for a power of two",
            Some(multiple_below(words.clone())),
        );
        let top = Expr::constant((1_i128 << bits) - 1);
        add(
            "power-of-two-rejects",
            "reject the top words for a power of two as well",
            Some(multiple_below(top)),
        );
    }
    add(
        "limit-one-range-lower",
        "set the limit a whole range too low",
        shifted(Binary::Subtract, modulus.clone()),
    );
}

fn retries(catalogue: &mut Catalogue<'_>, read: &Read) {
    let rule = catalogue.rule;
    let all = read.tries.or((!rule.is_endless()).then(|| read.words_in(rule.digest_bits())));
    let counts = all.map_or((1..=17).chain([20, 32, 50, 64, 100, 128]).collect::<Vec<_>>(), |all| {
        (1..all.min(32)).collect()
    });
    let mut group =
        catalogue.group(Scope::Round, "3.3", "Go on until a word is kept or no whole word is left.");
    for tries in counts {
        let (name, says) = match all {
            Some(all) if tries + 1 == all => {
                ("last-word-dropped".to_owned(), format!("You never try the last of the {all} words."))
            }
            _ => (format!("gives-up-after-{tries}"), format!("You give up after {tries} rejected words.")),
        };
        group.stage(stage, name, says, move |read| {
            read.tries = Some(tries);
            if read.exhausted == Exhausted::Undefined {
                read.exhausted = Exhausted::Refuse;
            }
        });
        if tries > 1 {
            let says =
                format!("You keep word {tries} whatever it is: your retries stop after {}.", tries - 1);
            group.stage(stage, format!("retries-only-{}", tries - 1), says, move |read| {
                (read.tries, read.exhausted) = (Some(tries), Exhausted::Last);
            });
        }
    }
}

fn fallback(catalogue: &mut Catalogue<'_>, read: &Read) {
    let mut others = vec![
        ("throws".to_owned(), "throw".to_owned(), Exhausted::Refuse),
        (
            "is-nothing".to_owned(),
            "return null, undefined or NaN".to_owned(),
            Exhausted::Result(Answer::Null),
        ),
        ("is-the-tail".to_owned(), "use the digits after the last whole word".to_owned(), Exhausted::Tail),
        ("is-the-last-word".to_owned(), "use the last of them all the same".to_owned(), Exhausted::Last),
    ];
    let mut values = vec![("zero", 0.0), ("minus-one", -1.0)];
    match read.exhausted {
        Exhausted::Undefined => return,
        Exhausted::Result(Answer::Number(right)) => values.extend([
            ("one-lower", right - 1.0),
            ("one-higher", right + 1.0),
            ("scaled-twice", right / 100.0),
            ("not-scaled", right * 100.0),
            ("scaled-three-times", right / 10_000.0),
            ("minus-one-scaled", -100.0),
        ]),
        _ => {}
    }
    let value = |(name, value)| {
        (format!("is-{name}"), format!("return {value}"), Exhausted::Result(Answer::Number(value)))
    };
    others.extend(values.into_iter().map(value));
    let mut group =
        catalogue.group(Scope::Round, "3.4", "When every word is rejected, do what the rule says.");
    for (name, does, other) in others.into_iter().filter(|(.., other)| *other != read.exhausted) {
        let says = format!("When every word is rejected, you {does}.");
        group.stage(stage, format!("fallback-{name}"), says, move |read| read.exhausted = other.clone());
    }
}
