//! Ways to read the wrong word, or mishandle the end of a block (clauses 3.1, 3.5 and 3.6).

use super::{Catalogue, Scope};
use crate::reference::{BlockEnd, Count, Endian, Gather, Read, Rule};

pub(super) fn stage(rule: &mut Rule) -> Option<&mut Read> {
    rule.read.as_mut()
}

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    let rule = catalogue.rule;
    let Some(read) = &rule.read else { return };
    if let Some(bits) = read.bits {
        placement(catalogue, read, bits);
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
        // A wide word is no index at all, so such a verifier would never give an answer to go by.
        let picks = rule.collect.as_ref().is_some_and(|collect| matches!(collect.gather, Gather::Pick(..)));
        if (1..=if picks { bits } else { 64 }).contains(&width) {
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
