//! Measures how many digests show a forged difference, and searches for a real seed that has one.
#![expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::field::{Field, Spot};
use super::pair::{Pair, Round};
use crate::rule::Endian;

/// The most seeds that are tried, in batches of this many.
const MAX_SEEDS: u64 = 1 << 24;
const BATCH: u64 = 1 << 12;
/// How many forged digests show whether a part of the digest matters to a difference.
const FILLINGS: usize = 6;

/// Digests on which the two sides differ: those whose words lie in these ranges.
pub(super) struct Region {
    pub words: Vec<(Field, RangeInclusive<u64>)>,
}

impl Region {
    /// The share of all digests that it has.
    pub fn share(&self) -> f64 {
        let share = |(field, words): &(Field, RangeInclusive<u64>)| {
            ((words.end() - words.start()) as f64 + 1.0) / (field.top() as f64 + 1.0)
        };
        self.words.iter().map(share).product()
    }
}

/// Both sides, asked with changed digests. No record is kept.
struct Gauge<'p, 'a> {
    pair: &'p mut Pair<'a>,
    spot: &'p Spot,
}

impl Gauge<'_, '_> {
    /// On how many of these digests the sides differ.
    fn differing(&mut self, digests: impl IntoIterator<Item = Vec<u8>>) -> Result<usize, String> {
        let forged: Vec<_> =
            digests.into_iter().map(|it| self.spot.chain.forge(&it, &mut self.pair.rng)).collect();
        let vectors = forged.into_iter().map(|(input, forged)| (self.pair.vector(input, forged, None), None));
        Ok(self.pair.try_out(vectors.collect())?.iter().filter(|round| round.differs()).count())
    }

    /// The spot's digests with all after their first bits drawn anew, several times.
    fn endings(&mut self, bits: usize) -> Vec<Vec<u8>> {
        let ending = |_| {
            let mut bytes = self.spot.bytes.to_vec();
            self.pair.rng.fill(bytes.get_mut(bits.div_ceil(8)..).unwrap_or_default());
            bytes
        };
        (0..FILLINGS).map(ending).collect()
    }

    /// The farthest word towards `end` at which the sides differ, as they do at `from`, if they do all the way.
    fn extent(&mut self, field: Field, digests: &[Vec<u8>], from: u64, end: u64) -> Result<u64, String> {
        let at = |distance: u64| if end > from { from + distance } else { from - distance };
        let (mut differs, mut agrees, room) = (0_u64, None, from.abs_diff(end));
        while differs < room && agrees.is_none_or(|agrees| agrees - differs > 1) {
            let distance = agrees
                .map_or(differs.saturating_mul(4).saturating_add(1).min(room), |it| differs.midpoint(it));
            match self.differing(digests.iter().map(|rest| field.probe(rest, at(distance)).0))? {
                0 => agrees = Some(distance),
                _ => differs = distance,
            }
        }
        Ok(at(differs))
    }

    /// The words around the spot's own on which the sides differ.
    fn range(&mut self, field: Field, digests: &[Vec<u8>]) -> Result<RangeInclusive<u64>, String> {
        let word = field.get(&self.spot.bytes);
        Ok(self.extent(field, digests, word, 0)?..=self.extent(field, digests, word, field.top())?)
    }
}

/// The region around a forged digest on which the sides differ, unless it is no matter of ranges of words.
pub(super) fn region(
    pair: &mut Pair<'_>,
    spot: &Spot,
    word: Option<Field>,
) -> Result<Option<Region>, String> {
    let mut gauge = Gauge { pair, spot };
    let region = measure(&mut gauge, word)?;
    let mut samples = gauge.endings(0);
    samples.extend(gauge.endings(0));
    for bytes in &mut samples {
        for (field, words) in &region.words {
            *bytes = field.probe(bytes, gauge.pair.rng.word(words)).0;
        }
    }
    // Even with a word that one side rejects, both may come to the same result.
    Ok((gauge.differing(samples)? * 3 >= FILLINGS).then_some(region))
}

fn measure(gauge: &mut Gauge<'_, '_>, word: Option<Field>) -> Result<Region, String> {
    let spot = gauge.spot;
    if let Some(field) = spot.field {
        let digests = [gauge.endings(field.at + field.bits), vec![spot.bytes.to_vec()]].concat();
        return Ok(Region { words: vec![(field, gauge.range(field, &digests)?)] });
    }
    // A run of words. Each of them may be any that is as high, or as low, as the first can be.
    let field = word.unwrap_or(Field { at: 0, bits: 32, endian: Endian::Big });
    let block_bits = spot.chain.size().1 * 8;
    let starts = (0..spot.bytes.len() * 8).step_by(block_bits).flat_map(|block| {
        (field.at % field.bits..=block_bits - field.bits).step_by(field.bits).map(move |at| block + at)
    });
    let fields: Vec<Field> = starts.map(|at| Field { at, ..field }).collect();
    let (mut short, mut long) = (0, fields.len());
    while long - short > 1 {
        let middle = short.midpoint(long);
        let endings = gauge.endings(fields[middle].at);
        if gauge.differing(endings)? * 3 >= FILLINGS { long = middle } else { short = middle }
    }
    let digests = [gauge.endings(fields[long - 1].at + field.bits), vec![spot.bytes.to_vec()]].concat();
    let range = gauge.range(fields[0], &digests)?;
    Ok(Region { words: fields[..long].iter().map(|&field| (field, range.clone())).collect() })
}

/// A round with real seeds in a region on which the sides differ, if a short search finds one.
pub(super) fn real_round(pair: &Pair<'_>, spot: &Spot, region: &Region) -> Result<Option<Round>, String> {
    let last = region.words.iter().map(|(field, _)| field.at + field.bits).max().unwrap_or(1);
    let blocks = last.div_ceil(spot.chain.size().1 * 8);
    let hit = |batch: u64| {
        let mut rng = pair.rng.part(batch + 1);
        (0..BATCH).map(|_| spot.chain.new_input(&mut rng)).find(|input| {
            let bytes: Vec<u8> =
                spot.chain.real_blocks(input, blocks).iter().flat_map(|it| it.bytes()).copied().collect();
            region.words.iter().all(|(field, words)| words.contains(&field.get(&bytes)))
        })
    };
    let batches = if region.share() * MAX_SEEDS as f64 >= 1.0 { MAX_SEEDS / BATCH } else { 0 };
    for first in (0..batches).step_by(16) {
        let hits: Vec<_> = (first..first + 16).into_par_iter().filter_map(hit).collect();
        let vectors: Vec<_> =
            hits.into_iter().map(|input| (pair.vector(input, Vec::new(), None), None)).collect();
        if !vectors.is_empty()
            && let Some(round) = pair.try_out(vectors)?.into_iter().find(Round::differs)
        {
            return Ok(Some(round));
        }
    }
    Ok(None)
}
