//! The edges that any digest or word has (clauses 2.6, 3.1 and 4.1).

use super::plan::{Plan, Shape};
use super::sites::{Rank, Site};
use crate::random::Dice;
use crate::reference::{Rule, top_word};
use crate::vectors::family::{DIGEST_PATTERNS, EXTREME_WORDS, INSTANT, ROUNDING_TIES};

/// The significant bits of a double.
const PRECISION: usize = 53;

pub(super) fn patterns(rule: &Rule, plans: &mut Vec<Plan>) {
    if rule.source.is_none() {
        return;
    }
    for digits in [1_u8, 2, 3, 4] {
        let (note, shape) = (format!("{digits} leading zero digits"), Shape::Zeros(usize::from(digits) * 4));
        plans.push(Plan::block(&DIGEST_PATTERNS, note, 1.0 / f64::from(1 << (digits * 4)), shape));
    }
    for byte in [0x00, 0x0f, 0x7f, 0x80, 0xff] {
        plans.push(
            Plan::block(&DIGEST_PATTERNS, format!("every byte {byte:#04x}"), 1e-77, Shape::Filled(byte))
                .mined(false),
        );
    }
    if let Some(instant) = rule.map.as_ref().and_then(|map| map.instant) {
        plans.push(
            Plan::block(&INSTANT, "instant result", 1.0 / f64::from(instant.divisor), Shape::Instant)
                .copies(8),
        );
    }
}

pub(super) fn words(rule: &Rule, site: &Site, plans: &mut Vec<Plan>) {
    let Some(bits) = rule.word_bits() else { return };
    let (top, is_main) = (top_word(bits), site.rank == Rank::Main);
    let mut add = |family, note: &str, words: Vec<u64>, mined| {
        let words = words.into_iter().filter(|&word| word <= top).map(|word| word..=word).collect();
        plans.push(Plan::reads(rule, site, family, note, Vec::new(), words).mined(mined));
    };
    // A real word of 0 would cost a search for each range, and shows nothing there that another does not.
    let is_ranged = site.range > 0 && rule.read.iter().any(|read| read.below.is_some());
    add(&EXTREME_WORDS, "word 0", vec![0], is_main && !is_ranged);
    add(&EXTREME_WORDS, "the highest word", vec![top], is_main);
    if !is_main {
        return;
    }
    add(&EXTREME_WORDS, "beside the lowest and highest words", vec![1, top - 1], false);
    add(&EXTREME_WORDS, "around the sign bit", vec![top / 2, top / 2 + 1], false);
    if let Some(modulus) = site.modulus(rule) {
        add(&EXTREME_WORDS, "words beside the modulus", vec![modulus - 1, modulus], false);
    }
    if bits > 32 {
        add(
            &EXTREME_WORDS,
            "around the low half",
            vec![(1 << 31) - 1, 1 << 31, (1 << 32) - 1, 1 << 32, top >> 32 << 32],
            false,
        );
    }
    if bits <= PRECISION {
        return;
    }

    // Half of the gap between the top doubles: words this near the top round to 2^bits, which is u = 1.0.
    let half = 1 << (bits - PRECISION - 1);
    add(&ROUNDING_TIES, "rounds to 1.0", vec![top - half + 1, top - half / 2], false);
    add(
        &ROUNDING_TIES,
        "the last words below 1.0",
        vec![top - half, top - 3 * half, top - 3 * half + 1],
        false,
    );
    // A curve's own traps are found by its survey; these matter most where the double is the result.
    let shows_last_bit = rule.map.as_ref().is_some_and(|map| !super::steps::has_steps(map));
    let mut dice = Dice::new(&["ties"]);
    for lost in (1..=bits - PRECISION).filter(|&lost| shows_last_bit || lost == bits - PRECISION) {
        let mut ties = Vec::new();
        for last_kept_bit in [0, 1, 0, 1] {
            let kept = dice.word(&(1 << (PRECISION - 2)..=(1 << (PRECISION - 1)) - 1)) << 1 | last_kept_bit;
            ties.push((kept << 1 | 1) << (lost - 1));
        }
        let beside = |ties: &[u64]| ties.iter().flat_map(|tie| [tie - 1, tie + 1]).collect();
        add(&ROUNDING_TIES, &format!("a tie in the last {lost} bits"), ties.clone(), false);
        add(
            &ROUNDING_TIES,
            &format!("a tie in the last {lost} bits, broken by the lowest"),
            beside(&ties),
            false,
        );
    }
}
