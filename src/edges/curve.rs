//! The edges of a curve: its steps, its clamps, and the traps that its scan found (clause 4).

use super::scan::{BoundaryScan, KEPT, spread};
use super::steps::Stairs;
use super::target::{DigestTarget, Words};
use crate::engine::{DrawSite, Rank};
use crate::rule::Formula;
use crate::vector::family::{ARITHMETIC_TRAPS, CLAMPS, EXACT_QUOTIENTS, FLOOR_EDGES};

/// Results past which caps and integer types that the rule does not have come into play.
const LARGE: [(&str, f64); 6] = [
    ("10^4", 1e4),
    ("10^6", 1e6),
    ("10^8", 1e8),
    ("2^31", 2_147_483_648.0),
    ("2^32", 4_294_967_296.0),
    ("2^53", 9_007_199_254_740_992.0),
];

pub(super) fn add<'a>(site: &DrawSite<'a>, scan: &BoundaryScan, targets: &mut Vec<DigestTarget<'a>>) {
    let Some(stairs) = Stairs::new(site) else { return };
    let is_main = site.rank == Rank::Main;
    let target = |family, note: &str, words: Vec<Words>| {
        DigestTarget::reads(site, family, note, Vec::new(), words).modulo(site)
    };
    let span = |a: u64, b: u64| stairs.word(a).min(stairs.word(b))..=stairs.word(a).max(stairs.word(b));
    let only = |place: u64| span(place, place);

    let starts = step_starts(&stairs, if is_main { 24 } else { 2 });
    targets.push(
        target(&FLOOR_EDGES, "the first word of a result", starts.iter().map(|&at| only(at)).collect())
            .mined(is_main),
    );
    targets.push(
        target(&FLOOR_EDGES, "the last word of a result", starts.iter().map(|&at| only(at - 1)).collect())
            .mined(is_main),
    );

    let only_word = |word: u64| word..=word;
    if !is_main {
        // Later draws differ only where the range does, and there the faults of a word or two are enough.
        let rare = scan.traps.iter().filter(|trap| trap.words.iter().all(|[first, last]| first == last));
        let words: Vec<Words> =
            rare.filter(|_| site.range > 0).map(|trap| only_word(trap.words[0][0])).collect();
        return targets.push(
            target(&ARITHMETIC_TRAPS, "traps", words)
                .worded("a word on which some faulty arithmetic is wrong"),
        );
    }
    for trap in &scan.traps {
        let runs = trap.words.iter().map(|&[first, last]| first..=last);
        targets.push(target(&ARITHMETIC_TRAPS, &format!("trap for {}", trap.fault), runs.collect()));
        // Both sides of a run show that it is this fault, and not one with a longer or a shorter run.
        let beside =
            |&[first, last]: &[u64; 2]| [first.saturating_sub(1), first, last, last.saturating_add(1)];
        let runs = trap.words.iter().take(if trap.words.len() > KEPT { usize::MAX } else { 1 });
        let words = runs.flat_map(beside).filter(|&word| word <= stairs.top);
        let words = words.filter(|word| !trap.words.contains(&[*word, *word])).map(only_word);
        targets.push(target(&FLOOR_EDGES, &format!("beside a trap for {}", trap.fault), words.collect()));
    }
    let apart = target(
        &ARITHMETIC_TRAPS,
        "tells faults apart",
        scan.distinguishing.iter().copied().map(only_word).collect(),
    );
    targets.push(apart.worded("a word on which two similar faults differ"));
    if !scan.exact.is_empty() {
        targets.push(
            target(
                &EXACT_QUOTIENTS,
                "a whole quotient",
                scan.exact.iter().map(|&word| word..=word).collect(),
            )
            .mined(true),
        );
    }

    let unclamped = Formula { clamp: Formula::UNCLAMPED, ..stairs.map.clone() };
    let Some(bare) = Stairs::of(site, &unclamped) else { return };
    let [least, greatest] = stairs.map.clamp;
    let mut region = |name: String, words: Words, ends: Vec<u64>| {
        targets.push(target(&CLAMPS, &name, vec![words]).copies(3).mined(true));
        targets.push(target(
            &CLAMPS,
            &format!("at the edge of {name}"),
            ends.into_iter().map(only).collect(),
        ));
    };
    if let Some(at) = bare.reaching(least).filter(|&at| at > 0) {
        region("results below the minimum".into(), span(0, at - 1), vec![at - 1, at]);
    }
    let beyond = LARGE
        .into_iter()
        .filter(|&(_, large)| large != greatest && large > 100.0 * bare.height(bare.top / 2));
    for (name, large) in beyond.chain([("the cap", greatest)]) {
        let (reached, passed) = (bare.reaching(large), bare.first(0, 0, |height| height > large));
        if let (Some(reached @ 1..), Some(passed)) = (reached, passed) {
            region(
                format!("results past {name}"),
                span(passed, bare.top),
                vec![reached - 1, reached, passed - 1, passed],
            );
        }
    }
}

/// The first places of about `count` steps: the lowest, the highest, and some between.
fn step_starts(stairs: &Stairs<'_>, count: usize) -> Vec<u64> {
    let after = |place: u64| {
        let height = stairs.height(place);
        stairs.first(place, place, |found| found > height)
    };
    let lowest =
        std::iter::successors(after(0), |&at| after(at)).take_while(|&at| stairs.height(at).is_finite());
    let mut lowest: Vec<u64> = lowest.take(count + 1).collect();
    if lowest.len() <= count {
        return lowest;
    }
    lowest.truncate(3);
    // Evenly spaced words find the wide steps, and words ever nearer the top the narrow ones.
    let even = (1..32).map(|nth| stairs.top / 32 * nth);
    let narrow = (6..64).step_by(2).map(|halvings| stairs.top - (stairs.top >> halvings));
    let mut starts: Vec<u64> =
        even.chain(narrow).filter_map(|place| stairs.reaching(stairs.height(place))).chain(lowest).collect();
    starts.retain(|&at| at > 0 && stairs.height(at).is_finite());
    starts.sort_unstable();
    starts.dedup();
    spread(&starts, count)
}
