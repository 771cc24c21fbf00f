//! Finds the words at which a result changes, by bisecting many spans at once.

use std::collections::VecDeque;

use num_bigint::BigInt;
use num_integer::Integer;

use super::field::{Field, Lab, firsts};
use super::literals;
use crate::rule::Endian;
use crate::value::Value;
use crate::vector::family::{ARITHMETIC_TRAPS, EXTREME_WORDS, FLOOR_EDGES, RARE_RESULTS, THRESHOLDS};

/// How many borders are bisected, and how many at a time.
const MAX_BORDERS: usize = 360;
const AT_ONCE: usize = 120;
/// How many words are first asked at even distances.
const SAMPLES: u64 = 64;
/// How many words that are written in the source are asked.
const MAX_WRITTEN: usize = 8192;
/// How many steps of a smooth curve are asked where they are predicted to be.
const MAX_STEPS: usize = 10_240;

/// What both sides make of a word.
type Results = [Option<Value>; 2];

/// A word, and what both sides make of it.
type Point = (u64, Results);

/// Searches a word for its borders. Gives the field without the last bits, if those never matter.
pub(super) fn search(lab: &mut Lab<'_, '_>, field: Field, share: usize) -> Result<Field, String> {
    let (rest, top) = (lab.rest(), field.top());
    let powers = (0..field.bits).flat_map(|power| [1 << power, top - (1 << power)]);
    let mut words: Vec<u64> =
        (0..SAMPLES).map(|nth| top / SAMPLES * nth).chain(powers).chain([top]).collect();
    words.sort_unstable();
    words.dedup();
    let rounds = lab.ask_words(
        (&EXTREME_WORDS, "a word near the lowest or the highest"),
        (field, &rest),
        words.clone(),
    )?;
    let points: Vec<Point> = words.into_iter().zip(rounds.iter().map(firsts)).collect();
    let spans = points.windows(2).map(|ends| (ends[0].clone(), ends[1].clone())).collect();
    let borders = bisect(lab, (field, &rest), spans, MAX_BORDERS.div_ceil(share).max(AT_ONCE / 2))?;
    rare_bands(lab, (field, &rest), &points, share)?;

    let unused =
        borders.iter().map(|(_, (word, _))| word.trailing_zeros() as usize).min().unwrap_or(0) / 4 * 4;
    // Few borders, as of a coin, say little of a word's width.
    let bits =
        if field.endian == Endian::Big { (field.bits - unused).max(field.bits.min(32)) } else { field.bits };
    let (narrow, shift) = (Field { bits, ..field }, field.bits - bits);
    limit(lab, narrow)?;
    let steps = borders.iter().filter_map(|((_, [before, _]), (word, [after, _]))| {
        let (before, after) = (before.as_ref()?.whole()?, after.as_ref()?.whole()?);
        (before.abs_diff(after) == 1).then_some((i128::from(word >> shift), before.max(after)))
    });
    if bits <= 53 && share <= 2 {
        smooth_steps(lab, (narrow, &rest), steps.collect(), MAX_STEPS / share)?;
    }
    Ok(narrow)
}

/// Asks the words that are written in the source. Where one starts or ends a band that no even sample met, as of a
/// jackpot, this bisects for the band's other end.
fn rare_bands(
    lab: &mut Lab<'_, '_>,
    word: (Field, &[u8]),
    samples: &[Point],
    share: usize,
) -> Result<(), String> {
    let words = literals::words(&lab.pair.literals(), word.0, MAX_WRITTEN / share);
    let rounds =
        lab.ask_words((&RARE_RESULTS, "a word that is written in the source"), word, words.clone())?;
    let points: Vec<Point> = words.into_iter().zip(rounds.iter().map(firsts)).collect();
    let is_rare = |point: &Point| samples.iter().all(|sample| sample.1 != point.1);
    let mut spans = VecDeque::new();
    for ends in points.windows(2).filter(|ends| ends[1].0 - ends[0].0 == 1 && ends[0].1 != ends[1].1) {
        let (below, above) = samples.split_at(samples.partition_point(|sample| sample.0 <= ends[0].0));
        spans.extend(below.last().filter(|_| is_rare(&ends[0])).map(|it| (it.clone(), ends[0].clone())));
        spans.extend(above.first().filter(|_| is_rare(&ends[1])).map(|it| (ends[1].clone(), it.clone())));
    }
    let most = spans.len().min(AT_ONCE / 4);
    bisect(lab, word, spans, most).map(drop)
}

/// The points on both sides of up to `most` borders. Each span gives its first before any gives its second.
fn bisect(
    lab: &mut Lab<'_, '_>,
    word: (Field, &[u8]),
    mut spans: VecDeque<(Point, Point)>,
    most: usize,
) -> Result<Vec<(Point, Point)>, String> {
    let mut borders = Vec::new();
    loop {
        spans.retain(|(low, end)| low.1 != end.1);
        let count = spans.len().min(AT_ONCE).min(most - borders.len());
        let mut active: Vec<_> = spans.drain(..count).map(|(low, end)| (low, end.clone(), end)).collect();
        if active.is_empty() {
            return Ok(borders);
        }
        loop {
            let open: Vec<_> = active.iter_mut().filter(|(low, high, _)| high.0 - low.0 > 1).collect();
            if open.is_empty() {
                break;
            }
            let middles: Vec<u64> = open.iter().map(|(low, high, _)| low.0.midpoint(high.0)).collect();
            let rounds = lab.ask_words((&FLOOR_EDGES, "a word at or near a step"), word, middles.clone())?;
            for ((low, high, _), point) in
                open.into_iter().zip(middles.into_iter().zip(rounds.iter().map(firsts)))
            {
                if point.1 == low.1 { *low = point } else { *high = point }
            }
        }
        for (low, high, end) in active {
            spans.push_back((high.clone(), end));
            borders.push((low, high));
        }
    }
}

/// Bisects for the first word that is rejected. All those give what the highest does, whatever follows them.
fn limit(lab: &mut Lab<'_, '_>, field: Field) -> Result<(), String> {
    let rests: Vec<Vec<u8>> = (0..8).map(|_| lab.rest()).collect();
    let mut results = |word: u64| {
        let rounds = lab.ask(
            &THRESHOLDS,
            "a word at or near the limit",
            rests.iter().map(|it| field.probe(it, word)).collect(),
        )?;
        Ok::<_, String>(Vec::from_iter(
            rounds.iter().map(|round| round.answers.each_ref().map(|it| it.value().cloned())),
        ))
    };
    let (mut kept, mut rejected, highest) = (0, field.top(), results(field.top())?);
    while rejected - kept > 1 {
        let middle = kept.midpoint(rejected);
        if results(middle)? == highest { rejected = middle } else { kept = middle }
    }
    Ok(())
}

/// Asks both sides of the lowest steps of a curve that is a line or a hyperbola. Three steps give all the others,
/// since both keep cross-ratios, and that spares bisecting each. `steps` has first words with their results.
fn smooth_steps(
    lab: &mut Lab<'_, '_>,
    word: (Field, &[u8]),
    mut steps: Vec<(i128, i128)>,
    most: usize,
) -> Result<(), String> {
    steps.sort_unstable_by_key(|&(_, result)| result);
    steps.dedup_by_key(|(_, result)| *result);
    let curve = |trim: usize| {
        let inner = steps.get(trim..steps.len().checked_sub(trim)?).filter(|inner| inner.len() >= 8)?;
        let anchors = [inner[0], inner[inner.len() / 2], inner[inner.len() - 1]];
        let is_on = |&&(word, result): &&(i128, i128)| {
            predicted(anchors, result).is_some_and(|it| it.abs_diff(word) <= 2)
        };
        (inner.iter().filter(is_on).count() * 4 >= inner.len() * 3).then_some(anchors)
    };
    let Some(anchors) = (0..8).find_map(curve) else { return Ok(()) };
    let (least, greatest) = (steps[0].1 - 1, steps[steps.len() - 1].1 + 1);
    // At a result with only small factors, or one more, an exact quotient can be whole.
    let powers = |base: i128| {
        std::iter::successors(Some(1), move |power| Some(power * base)).take_while(|it| *it < 1 << 40)
    };
    let smooth = powers(2)
        .flat_map(|two| powers(5).flat_map(move |five| [1, 3, 9, 11, 33, 99].map(|rest| two * five * rest)));
    let smooth = smooth.flat_map(|it| [it, it + 1]).filter(|it| (least..=greatest).contains(it));
    let results = (least..=greatest).take(most).chain(smooth.take(most / 8));
    let words = results.filter_map(|result| predicted(anchors, result)).flat_map(|first| first - 2..=first);
    let words = words.filter_map(|it| u64::try_from(it).ok()).filter(|&it| it <= word.0.top());
    lab.ask_words((&ARITHMETIC_TRAPS, "a word beside a step"), word, words).map(drop)
}

/// The first word of a result, on the curve through three steps. Each of those lies half a word before its first.
fn predicted(anchors: [(i128, i128); 3], result: i128) -> Option<i128> {
    let [(w1, r1), (w2, r2), (w3, r3)] =
        anchors.map(|(word, result)| (BigInt::from(2 * word - 1), BigInt::from(result)));
    let near = (result - &r1) * (&r2 - &r3) * (&w2 - &w1);
    let far = (result - &r3) * (&r2 - &r1) * (&w2 - &w3);
    let divisor: BigInt = (&far - &near) * 2;
    (divisor != BigInt::ZERO).then(|| (&far * w1 - &near * w3).div_ceil(&divisor))?.try_into().ok()
}
