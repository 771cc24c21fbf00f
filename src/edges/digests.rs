//! The edges that any digest or word has (clauses 2.6, 3.1 and 4.1).

use super::target::{DigestPattern, DigestTarget};
use crate::engine::{DrawSite, Rank};
use crate::random::SeededRng;
use crate::rule::{Multiple, Rule};
use crate::vector::family::{DIGEST_PATTERNS, EXTREME_WORDS, INSTANT, ROUNDING_TIES};
use crate::vector::{Edge, Reach};

/// The significant bits of a double.
const PRECISION: usize = 53;

/// The patterns of the first block that a round reads, or of the digest that is its result.
pub(super) fn patterns(rule: &Rule) -> Vec<DigestTarget<'_>> {
    let (mut targets, draws) = (Vec::new(), rule.draws());
    if rule.streams.is_empty() || rule.is_composite() && draws.iter().all(|draw| draw.read.bits.is_none()) {
        return targets;
    }
    let mut add = |step, family, name: &str, share: f64, pattern| {
        let (mined, copies) =
            (!matches!(pattern, DigestPattern::Filled(_)), if family == &INSTANT { 8 } else { 1 });
        targets.push(
            DigestTarget::block(step, Edge::new(family, name, Reach::share(share)), pattern)
                .mined(mined)
                .copies(copies),
        );
    };
    let first = draws.first().copied();
    for digits in [1_u8, 2, 3, 4] {
        let (name, zeros) =
            (format!("{digits} leading zero digits"), DigestPattern::Zeros(usize::from(digits) * 4));
        add(first, &DIGEST_PATTERNS, &name, 1.0 / f64::from(1 << (digits * 4)), zeros);
    }
    for byte in [0x00, 0x0f, 0x7f, 0x80, 0xff] {
        add(first, &DIGEST_PATTERNS, &format!("every byte {byte:#04x}"), 1e-77, DigestPattern::Filled(byte));
    }
    for step in draws {
        if let Some(multiple) =
            step.map.exception.as_ref().and_then(|exception| Multiple::of(&exception.when))
        {
            let share = 1.0 / f64::from(multiple.divisor);
            add(Some(step), &INSTANT, "instant result", share, DigestPattern::Multiple(multiple));
        }
    }
    targets
}

pub(super) fn words<'a>(site: &DrawSite<'a>, targets: &mut Vec<DigestTarget<'a>>) {
    let (bits, top, is_main) = (site.bits, site.top(), site.rank == Rank::Main);
    let mut add = |family, name: &str, words: Vec<u64>, mined| {
        let words = words.into_iter().filter(|&word| word <= top).map(|word| word..=word).collect();
        targets.push(DigestTarget::reads(site, family, name, Vec::new(), words).mined(mined));
    };
    // A real word of 0 would cost a search for each range, and shows nothing there that another does not.
    let is_ranged = site.range > 0 && site.step.read.below.is_some();
    add(&EXTREME_WORDS, "word 0", vec![0], is_main && !is_ranged);
    add(&EXTREME_WORDS, "the highest word", vec![top], is_main);
    if !is_main {
        return;
    }
    add(&EXTREME_WORDS, "beside the lowest and highest words", vec![1, top - 1], false);
    add(&EXTREME_WORDS, "around the sign bit", vec![top / 2, top / 2 + 1], false);
    if let Some(modulus) = site.modulus() {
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
    // A curve's own traps are found by its scan; these matter most where the double is the result.
    let shows_last_bit = !super::steps::has_steps(&site.step.map);
    let mut rng = SeededRng::new(&["ties"]);
    for lost in (1..=bits - PRECISION).filter(|&lost| shows_last_bit || lost == bits - PRECISION) {
        let mut ties = Vec::new();
        for last_kept_bit in [0, 1, 0, 1] {
            let kept = rng.word(&(1 << (PRECISION - 2)..=(1 << (PRECISION - 1)) - 1)) << 1 | last_kept_bit;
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
