//! Words that no bisection leads to: ties between doubles, small numbers, and later draws.

use super::field::{Field, Lab};
use crate::rule::Endian;
use crate::vector::family::{BLOCK_BOUNDARIES, EXTREME_WORDS, ROUNDING_TIES};

/// The significant bits of a double.
const PRECISION: usize = 53;
/// How many of the lowest words are asked, and a quarter as many of the highest.
const LOWEST: u64 = 2048;
/// How many later words get their extremes, and how many of the highest values each.
const LATER_WORDS: usize = 64;
const LATER_VALUES: u64 = 56;

pub(super) fn ask(lab: &mut Lab<'_, '_>, field: Field, share: usize) -> Result<(), String> {
    let (rest, top, share) = (lab.rest(), field.top(), share as u64);
    let ends = (0..(LOWEST / share).min(top)).chain(top.saturating_sub(LOWEST / 4 / share)..=top);
    lab.ask_words((&EXTREME_WORDS, "one of the lowest or highest words"), (field, &rest), ends)?;

    // Only a bisection's borders speak of the width, and a result that is a double has a border at every word.
    for bits in
        [56, 64].into_iter().filter(|bits| field.bits >= PRECISION && field.at + bits <= rest.len() * 8)
    {
        let mut ties = Vec::new();
        for lost in (1..=bits - PRECISION).flat_map(|lost| [lost; 8]) {
            let kept = lab.pair.rng.word(&(1 << (PRECISION - 1)..=(1 << PRECISION) - 1));
            let tie = (kept << 1 | 1) << (lost - 1);
            ties.extend([tie - 1, tie, tie + 1]);
        }
        lab.ask_words(
            (&ROUNDING_TIES, "a word on or beside a tie between two doubles"),
            (Field { bits, ..field }, &rest),
            ties,
        )?;
    }
    later_words(lab, field, share)
}

/// The extremes of each later word, where a round may have several draws, each with a limit of its own.
fn later_words(lab: &mut Lab<'_, '_>, first: Field, share: u64) -> Result<(), String> {
    let (block_bits, mut probes) = (lab.chain.size().1 * 8, Vec::new());
    let is_list =
        lab.pair.ordinary().any(|round| round.answers[0].value().is_some_and(|it| it.leaves().len() > 1));
    let starts = (0..lab.chain.usual_blocks).flat_map(|block| {
        (first.at % first.bits..=block_bits - first.bits)
            .step_by(first.bits)
            .map(move |at| block * block_bits + at)
    });
    let values = if is_list { LATER_VALUES.div_ceil(share) } else { 2 };
    for at in
        starts.filter(|at| *at != first.at && (at % 8 == 0 || first.endian == Endian::Big)).take(LATER_WORDS)
    {
        let (field, rest) = (Field { at, ..first }, lab.rest());
        let words =
            (0..values).map(|below| field.top() - below).chain([0, 1, field.top() / 2, field.top() / 2 + 1]);
        probes.extend(words.map(|word| field.probe(&rest, word)));
    }
    lab.ask(&BLOCK_BOUNDARIES, "an extreme word for a later draw", probes).map(drop)
}
