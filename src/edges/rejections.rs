//! The edges of rejection: the limit, runs of rejected words, and running out (clauses 3.2 to 3.5).

use super::target::{DigestTarget, Words};
use crate::engine::{DrawSite, Rank};
use crate::vector::family::{EXHAUSTED, REJECTED_WINDOWS, THRESHOLDS};

/// Where rejection goes on from block to block, runs on both sides of the caps that people put on retries.
const LONG_RUNS: [usize; 13] = [19, 20, 31, 32, 49, 50, 63, 64, 99, 100, 101, 127, 128];

pub(super) fn add<'a>(site: &DrawSite<'a>, targets: &mut Vec<DigestTarget<'a>>) {
    let (step, read, top) = (site.step, &site.step.read, site.top());
    let limit = read.limit(&site.vars(0)).ok().flatten().and_then(|limit| u64::try_from(limit).ok());
    let Some(limit) = limit.filter(|limit| (1..=top).contains(limit)) else { return };
    let (kept, rejected) = (0..=limit - 1, limit..=top);
    let only = |word: u64| word..=word;
    let target = |family, name: String, before: Vec<Words>, last: Words| {
        DigestTarget::reads(site, family, &name, before, vec![last])
    };
    let is_main = site.rank == Rank::Main;

    // A shuffle hides many of its draws, so a target is forged more often where few results can show it.
    let copies = if is_main { 4 } else { 1 };
    targets.push(
        target(&THRESHOLDS, format!("word {}, the last kept", limit - 1), vec![], only(limit - 1))
            .copies(copies)
            .mined(is_main),
    );
    targets.push(
        target(&THRESHOLDS, format!("word {limit}, the first rejected"), vec![], only(limit))
            .copies(copies)
            .mined(is_main),
    );
    if limit < top {
        targets.push(
            target(&THRESHOLDS, format!("word {}, beside the limit", limit + 1), vec![], only(limit + 1))
                .mined(is_main),
        );
    }

    let per_block = step.words_in_block();
    let all = read.tries.or((!step.is_endless()).then_some(per_block));
    let is_first = is_main && targets.iter().all(|target| target.edge.family != &REJECTED_WINDOWS);
    let depths: Vec<usize> = match all {
        Some(all) if is_main => (1..all.min(130)).collect(),
        None if is_first => (1..=2 * per_block + 1)
            .take(130)
            .chain(LONG_RUNS.into_iter().filter(|&run| run > 2 * per_block + 1))
            .collect(),
        None if site.rank == Rank::Later => vec![1, 2, per_block + 1],
        _ => vec![1],
    };
    let modulus = site.modulus().filter(|&modulus| modulus < limit);
    if let (true, Some(modulus)) = (is_main, modulus) {
        targets.push(
            target(&THRESHOLDS, "a word in the last range kept".into(), vec![], limit - modulus..=limit - 1)
                .copies(4)
                .mined(true),
        );
    }
    for depth in depths {
        let run = || vec![rejected.clone(); depth];
        let copies = if is_main && depth <= 2 * per_block { 3 } else { 1 };
        targets.push(
            target(&REJECTED_WINDOWS, format!("{depth} rejected"), run(), kept.clone())
                .copies(copies)
                .mined(is_main),
        );
        if !is_first || step.collect.is_some() && depth > 1 && depth + 1 != per_block {
            continue;
        }
        let mut words = vec![0, limit - 1];
        words.extend(modulus.into_iter().flat_map(|modulus| [modulus - 1, modulus]));
        let name = format!("{depth} rejected, then an extreme word");
        targets.push(DigestTarget::reads(
            site,
            &REJECTED_WINDOWS,
            &name,
            run(),
            words.into_iter().map(only).collect(),
        ));
        for word in [limit, top].into_iter().filter(|_| limit < top && depth > 1) {
            let before = [&run()[1..], &[only(word)]].concat();
            targets.push(target(
                &THRESHOLDS,
                format!("{depth} rejected, the last of them {word}"),
                before,
                kept.clone(),
            ));
        }
    }

    // The tail after the last whole word is random, and would be kept if it were read.
    let Some(all) = all.filter(|_| is_main) else { return };
    targets.push(
        target(&EXHAUSTED, format!("all {all} rejected"), vec![rejected.clone(); all - 1], rejected)
            .copies(6)
            .mined(true),
    );
    for word in [limit, top] {
        targets.push(target(
            &EXHAUSTED,
            format!("all {all} are {word}"),
            vec![only(word); all - 1],
            only(word),
        ));
    }
}
