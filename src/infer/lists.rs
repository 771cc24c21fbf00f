//! Results that take several draws: lists, boards and sums.

use num_traits::cast;

use super::numbers::Extent;
use super::sample::{Sample, Seen};
use super::shape::{Shape, limits, real};
use super::source::Digests;
use super::word::Word;
use crate::rule::Pick;
use crate::value::{NoResult, Value};

/// The most ranges that are tried from one base, where the results do not show which word gave which item.
const MAX_RANGES: usize = 10;
/// The most draws in a sum, and the most items in a pool.
const MAX_SUMMED: usize = 20;
const MAX_POOL: u64 = 1000;
/// On how many rounds a way to draw is tried, and how many items of those are enough.
const TRIED: [usize; 2] = [24, 40];
/// Only words of up to this many bits are rejected often enough to matter.
const NARROW: usize = 20;

/// How several draws make a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Draws {
    pub way: Way,
    /// Whether each draw has a digest of its own. If not, the words of a digest are used up first.
    pub is_spread: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    /// Each draw is an item.
    Each,
    Pool(Pick),
    Sum(Count),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Count {
    Fixed(usize),
    /// The input at this position says.
    Input(usize),
}

/// What the results say of a sample's draws, before any is tried.
pub struct Outline {
    /// The numbers of each round's result.
    pub results: Vec<Vec<f64>>,
    pub extent: Extent,
    pub is_sorted: bool,
    /// The ways whose first draw is an item, which is the first unless the list is sorted.
    pub direct: Vec<Way>,
    /// The other ways, each with a shape to try.
    pub hidden: Vec<(Way, Shape)>,
    /// The shapes to try for a sorted list.
    pub guesses: Vec<Shape>,
}

fn both_ways(range: u64, base: i64) -> [Shape; 2] {
    [Shape::Scaled { range, base, is_rounded: false }, Shape::Remainder { range, base }]
}

impl Outline {
    /// The outline of a sample whose results are all numbers, or all lists of numbers.
    pub fn of(sample: &Sample) -> Option<Self> {
        let is_list = sample.lengths().is_some();
        let numbers = |round: &Seen| -> Option<Vec<f64>> {
            let items = if is_list { round.result.items()? } else { std::slice::from_ref(&round.result) };
            items.iter().map(Value::number).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
        };
        let results: Vec<Vec<f64>> = sample.rounds.iter().map(numbers).collect::<Option<_>>()?;
        let extent = Extent::of(results.iter().flatten().copied());
        let (direct, hidden, guesses) = Default::default();
        let mut outline = Self { results, extent, is_sorted: sample.is_sorted(), direct, hidden, guesses };
        if !is_list {
            outline.hidden = outline.sums(sample);
            return Some(outline);
        }
        outline.direct.push(Way::Each);
        outline.guesses = outline.likely_shapes();
        let repeats =
            |items: &Vec<f64>| items.iter().enumerate().any(|(at, item)| items[..at].contains(item));
        if extent.is_whole && extent.greatest <= real(MAX_POOL) && !outline.results.iter().any(repeats) {
            if outline.results.iter().any(|items| items.len() > 1) {
                outline.direct.extend([Pick::REMOVE, Pick::FORWARD].map(Way::Pool));
            }
            outline.hidden = outline.guesses.iter().map(|&shape| (Way::Pool(Pick::SHUFFLE), shape)).collect();
        }
        Some(outline)
    }

    /// Picks from the ranges that are hardly wider than the items seen.
    fn likely_shapes(&self) -> Vec<Shape> {
        let Extent { least, greatest, is_whole } = self.extent;
        let widening = 1000_f64.powf(1.0 / real(self.results.iter().map(Vec::len).sum::<usize>()));
        let mut bases = vec![0.0, 1.0];
        bases.extend((least > 1.0).then_some(least));
        let ranges = |base: f64| {
            let ranges = (0..MAX_RANGES).map(move |more| greatest - base + 1.0 + real(more));
            let is_likely = move |range: &f64| *range <= (greatest - least + 1.0) * widening && *range >= 2.0;
            ranges.filter(is_likely).filter_map(move |range| Some(both_ways(cast(range)?, cast(base)?)))
        };
        bases.into_iter().filter(|&base| is_whole && base <= least).flat_map(ranges).flatten().collect()
    }

    /// Sums of coins or dice whose mean is near that of the results.
    fn sums(&self, sample: &Sample) -> Vec<(Way, Shape)> {
        let inputs =
            (0..sample.names.len()).filter(|&input| sample.names[input] != "nonce").map(Count::Input);
        let mut sums = Vec::new();
        for count in inputs.chain((2..=MAX_SUMMED).map(Count::Fixed)) {
            let draws: Option<usize> = sample.rounds.iter().map(|round| count.of(round)).sum();
            for (range, base) in [(2_u8, 0_u8), (6, 1), (6, 0)] {
                let (draws, size) = (draws.map_or(f64::NAN, real), f64::from(range));
                let miss = self.results.iter().flatten().sum::<f64>()
                    - draws * (f64::from(base) + (size - 1.0) / 2.0);
                if self.extent.is_whole && miss.abs() <= 4.0 * (draws * (size * size - 1.0) / 12.0).sqrt() {
                    sums.extend(both_ways(range.into(), base.into()).map(|shape| (Way::Sum(count), shape)));
                }
            }
        }
        sums
    }

    /// Whether the first word of each round leaves it possible that the results were drawn in this way.
    pub fn allows(&self, way: Way, shape: Shape, firsts: &[u64], word: &Word) -> bool {
        let is_broken = |&(&first, items): &(&u64, &Vec<f64>)| {
            let item = shape.at(first, word.count());
            match way {
                Way::Sum(_) => false,
                // The first item that a shuffle draws goes to the very end.
                Way::Pool(pick) if pick.draws_all => {
                    shape.span().is_some_and(|(range, _)| real(items.len()) < real(range))
                        && items.contains(&item)
                }
                _ => !items.contains(&item),
            }
        };
        let (words, range) = (word.count(), shape.span().map_or(0.0, |(range, _)| real(range)));
        let is_narrow = word.bits <= NARROW && matches!(shape, Shape::Remainder { .. });
        let least_rejected = if is_narrow { (words * 0.85).min(words - range) } else { f64::INFINITY };
        !firsts.iter().zip(&self.results).any(|round| is_broken(&round) && real(*round.0) < least_rejected)
    }

    /// Whether drawing in this way gives the first results.
    pub fn is_drawn_by(&self, draws: Draws, shape: Shape, word: &Word, digests: &mut Digests<'_>) -> bool {
        let items =
            self.results.iter().scan(0, |count, items| Some(std::mem::replace(count, *count + items.len())));
        let rounds = items.take(TRIED[0]).take_while(|&before| before < TRIED[1]).count();
        let mut rejections = vec![Rejection::Below(u128::MAX)];
        if let (Shape::Remainder { range, .. }, ..=NARROW) = (shape, word.bits) {
            rejections.push(Rejection::Fair);
            let round = (draws.way == Way::Each && word.bits >= 20).then(|| limits(range, word.bits));
            rejections.extend(round.and_then(|all| all.first().copied()).map(Rejection::Below));
        }
        rejections.into_iter().any(|rejection| {
            (0..rounds).all(|round| {
                let reader = Reader { digests, word, draws, rejection, round, block: 0, nth: 0 };
                self.play(reader, shape).as_ref() == Some(&self.results[round])
            })
        })
    }

    fn play(&self, mut reader: Reader<'_, '_>, shape: Shape) -> Option<Vec<f64>> {
        let len = self.results[reader.round].len();
        let mut items: Vec<f64> = match reader.draws.way {
            Way::Each => (0..len).map(|_| reader.draw(shape)).collect::<Option<_>>()?,
            Way::Sum(count) => {
                let count = count.of(&reader.digests.sample.rounds[reader.round])?;
                vec![(0..count).map(|_| reader.draw(shape)).sum::<Option<f64>>()?]
            }
            Way::Pool(pick) => {
                let (size, base) =
                    shape.span().filter(|&(size, _)| (len as u64..=MAX_POOL).contains(&size))?;
                let picked = (pick.run)((0..cast(size)?).collect(), len, &mut |range| {
                    let index = reader.draw(shape.index_below(range as u64)).and_then(cast::<f64, usize>);
                    index.filter(|&index| index < range).ok_or(NoResult::Unpredictable)
                });
                picked.ok()?.into_iter().map(|index| real(index) + real(base)).collect()
            }
        };
        if self.is_sorted {
            items.sort_by(f64::total_cmp);
        }
        Some(items)
    }
}

impl Count {
    fn of(self, round: &Seen) -> Option<usize> {
        match self {
            Self::Fixed(count) => Some(count),
            Self::Input(input) => {
                cast(round.inputs[input].integer()?).filter(|count| (1..=64).contains(count))
            }
        }
    }
}

/// Which words a draw keeps.
#[derive(Clone, Copy)]
enum Rejection {
    Below(u128),
    /// Those below the last multiple of its range.
    Fair,
}

/// Reads the words of one round in turn.
struct Reader<'r, 'a> {
    digests: &'r mut Digests<'a>,
    word: &'r Word,
    draws: Draws,
    rejection: Rejection,
    round: usize,
    block: usize,
    /// The index of the next word in its block.
    nth: usize,
}

impl Reader<'_, '_> {
    fn draw(&mut self, shape: Shape) -> Option<f64> {
        let (range, bits) = (shape.span().map_or(1, |(range, _)| range.max(1)), self.word.bits);
        let limit = match self.rejection {
            Rejection::Below(limit) => limit,
            Rejection::Fair => ((1_u64 << bits) / range * range).into(),
        };
        // The bound is for a range that is wider than the word, and so rejects everything.
        for _ in 0..64 {
            match self.word.read(self.digests.get(self.round, self.block)?, self.nth) {
                None if self.draws.is_spread => return None,
                None => (self.block, self.nth) = (self.block + 1, 0),
                Some(word) if u128::from(word) >= limit => self.nth += 1,
                Some(word) => {
                    (self.block, self.nth) =
                        if self.draws.is_spread { (self.block + 1, 0) } else { (self.block, self.nth + 1) };
                    return Some(shape.at(word, self.word.count()));
                }
            }
        }
        None
    }
}
