//! Ways to read the wrong word, or mishandle the end of a block (clauses 3.1, 3.5 and 3.6).

use super::{Catalogue, Hook, Scope};
use crate::rule::{BlockEnd, DrawView, Endian};

pub(super) fn add(catalogue: &mut Catalogue<'_>, draw: DrawView<'_>) {
    if let Some(bits) = draw.read.bits {
        placement(catalogue, draw, bits);
    }
    if draw.stream.has_blocks() && reads_several(catalogue, draw) {
        block_end(catalogue, draw);
    }
    if draw.read.bits.is_some() && draw.ranges_slot().is_some() {
        let (name, says) = match draw.read.skip_range_one {
            true => ("range-one-reads-a-word", "You spend a word on a range of 1."),
            false => ("range-one-reads-nothing", "You read no word for a range of 1."),
        };
        let mut group = catalogue.group(Scope::Inputs, "3.6", "Treat a range of 1 as the rule does.");
        group.draw(&draw, name, says, |draw| draw.read.skip_range_one ^= true);
    }
}

/// Whether a round makes several draws.
fn reads_several(catalogue: &Catalogue<'_>, draw: DrawView<'_>) -> bool {
    draw.collect.is_some() || catalogue.rule.draws().len() > 1
}

fn block_end(catalogue: &mut Catalogue<'_>, draw: DrawView<'_>) {
    let mut group =
        catalogue.group(Scope::Round, "3.5", "Move to the next block exactly when the rule does.");
    if draw.read.per_block.is_some() {
        let says = "You read on in one block, where each draw takes a new one.";
        return group.draw(&draw, "block-shared", says, |draw| draw.read.per_block = None);
    }
    group.draw(&draw, "block-per-draw", "You take a new block for each draw.", |draw| {
        draw.read.per_block = Some(1)
    });
    if draw.read.bits.is_some_and(|bits| bits % 8 != 0) {
        return;
    }
    let (wrong, name, does) = match draw.read.block_end {
        BlockEnd::Drop => (BlockEnd::Join, "leftover-bytes-kept", "keep"),
        BlockEnd::Join => (BlockEnd::Drop, "leftover-bytes-dropped", "drop"),
    };
    let says = format!("You {does} the bytes left in a block when a read does not fit.");
    group.draw(&draw, name, says, move |draw| draw.read.block_end = wrong);
    group.hook(
        "refill-on-exact-fit",
        "You take a new block when a read would fit exactly.",
        Hook::DropOnExactFit,
    );
}

fn placement(catalogue: &mut Catalogue<'_>, draw: DrawView<'_>, bits: usize) {
    let (read, reads_on) = (&draw.read, draw.read.below.is_some() || reads_several(catalogue, draw));
    let mut group =
        catalogue.group(Scope::Round, "3.1", "Read whole words side by side, from the start of the digest.");
    let last = draw.stream.block_bits() - bits;
    for (start, name, does) in [
        (read.start + bits, "first-word-skipped", "skip the first word"),
        (read.start + 4, "first-digit-skipped", "start one hex digit late"),
        (read.start + 8, "first-byte-skipped", "start one byte late"),
        (last, "word-from-the-end", "read the word from the end of the digest"),
    ] {
        group.draw(&draw, name, format!("You {does}."), move |draw| draw.read.start = start);
    }
    if reads_on {
        for (step, name) in
            [(4, "one-digit"), (8, "one-byte"), (bits + 4, "one-digit-too-far"), (bits * 2, "two-words")]
        {
            let says = format!("You move on by {step} bits after a word of {bits}.");
            group.draw(&draw, format!("words-step-{name}"), says, move |draw| draw.read.step = Some(step));
        }
    }
    let mut group =
        catalogue.group(Scope::Round, "3.1", "Read a word of the width and byte order that the rule gives.");
    let unit = if read.endian == Endian::Little { 8 } else { 4 };
    for (width, name) in
        [(bits.saturating_sub(unit), "narrow"), (bits + unit, "wide"), (bits + 8, "wide-by-a-byte")]
    {
        // A wide word is no index at all, so such a verifier would never give an answer to go by.
        if (1..=if draw.pool().is_some() { bits } else { 64 }).contains(&width) {
            let says = format!("You read {width} bits for a word of {bits}.");
            group.draw(&draw, format!("word-too-{name}"), says, move |draw| draw.read.bits = Some(width));
        }
    }
    if bits.is_multiple_of(8) && bits > 8 {
        let (endian, name) =
            if read.endian == Endian::Big { (Endian::Little, "little") } else { (Endian::Big, "big") };
        let says = format!("You read a word's bytes in {name}-endian order.");
        group.draw(&draw, format!("word-{name}-endian"), says, move |draw| draw.read.endian = endian);
    }
}
