//! The collect stage: from several draws to one result (clause 5).

use std::ops::RangeInclusive;

use super::{Answer, Input, MAX_DRAWS, Outcome, Slips, Stop};

/// How the draws of a round are gathered.
#[derive(Clone, Debug, PartialEq)]
pub struct Collect {
    /// How many results there are.
    pub count: Count,
    /// What is done with them.
    pub gather: Gather,
    /// Whether a list is put in ascending order (clause 5.5).
    pub sort: bool,
    /// Added to the count and to the range of each draw. Only a fault makes either other than 0.
    pub off_by: [i64; 2],
}

/// How many results a round has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// Always this many.
    Fixed(i64),
    /// As many as the input at this position says.
    Input(usize),
    /// One for each entry of the list at this position, which is the draw's `range`.
    Each(usize),
}

/// What is done with the draws.
#[derive(Clone, Debug, PartialEq)]
pub enum Gather {
    /// They are listed (clause 5.1).
    List,
    /// They are added up (clause 5.2).
    Sum,
    /// Each is an index into what is left of these items (clauses 5.3 and 5.4).
    Pick(RangeInclusive<i64>, Pick),
}

/// How items are picked. A scheme chooses one of the first two; faults use the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    /// The item is removed, and the rest keep their order.
    Remove,
    /// From the last place down to the second, each swaps with one at or before it. The first are kept.
    Shuffle,
    /// The item is removed, and the last takes its place.
    SwapRemove,
    /// The item is removed, and the first takes its place.
    SwapFirst,
    /// The item stays, and every draw is from all of them.
    Replace,
    /// As `Shuffle`, but every draw is from all the places.
    ShuffleAll,
    /// As `Shuffle`, but the last are kept.
    ShuffleKeepLast,
}

const NO_ITEM: Stop = Stop::Undefined("the draw is not an index of the items");

impl Collect {
    /// How many results these inputs ask for.
    pub fn count(&self, inputs: &[Input]) -> Result<usize, Stop> {
        let count = match self.count {
            Count::Fixed(count) => count.into(),
            Count::Input(position) | Count::Each(position) => match &inputs[position] {
                Input::List(ranges) => i128::try_from(ranges.len()).unwrap_or(-1),
                count => count.integer().unwrap_or(-1),
            },
        };
        (usize::try_from(count + i128::from(self.off_by[0])).ok().filter(|&count| count <= MAX_DRAWS))
            .ok_or(Stop::Undefined("a round has from 0 to 4,096 draws"))
    }

    /// Gathers the results of `draw`, which is given the range of each.
    pub(super) fn apply(
        &self,
        inputs: &[Input],
        slips: &Slips,
        mut draw: impl FnMut(i64) -> Outcome,
    ) -> Outcome {
        let count = self.count(inputs)?;
        let mut results = match (&self.gather, self.count) {
            (Gather::Pick(items, how), _) => {
                let index = |range: usize| {
                    let index = draw(i64::try_from(range).map_err(|_| NO_ITEM)? + self.off_by[1])?;
                    let at = index.integer().and_then(|index| index.try_into().ok()).filter(|&at| at < range);
                    at.map_or_else(|| slips.stray_index.map_or(Err(NO_ITEM), |slip| slip(&index, range)), Ok)
                };
                pick(items.clone().collect(), *how, count, index)?.into_iter().map(Answer::whole).collect()
            }
            (_, Count::Each(position)) if let Input::List(ranges) = &inputs[position] => {
                ranges.iter().take(count).map(|&range| draw(range)).collect::<Result<Vec<_>, _>>()?
            }
            _ => (0..count).map(|_| draw(0)).collect::<Result<_, _>>()?,
        };
        if self.gather == Gather::Sum {
            return Ok(Answer::Number(results.iter().filter_map(Answer::number).fold(0.0, |sum, n| sum + n)));
        }
        if self.sort {
            results.sort_by(|a, b| a.number().unwrap_or(0.0).total_cmp(&b.number().unwrap_or(0.0)));
        }
        Ok(Answer::List(results))
    }
}

fn pick(
    mut items: Vec<i64>,
    how: Pick,
    count: usize,
    mut index: impl FnMut(usize) -> Result<usize, Stop>,
) -> Result<Vec<i64>, Stop> {
    let all = items.len();
    if count > all {
        return Err(Stop::Undefined("there are more draws than items"));
    }
    if matches!(how, Pick::Shuffle | Pick::ShuffleAll | Pick::ShuffleKeepLast) {
        for place in (1..all).rev() {
            items.swap(place, index(if how == Pick::ShuffleAll { all } else { place + 1 })?);
        }
        let first = if how == Pick::ShuffleKeepLast { all - count } else { 0 };
        return Ok(items[first..first + count].to_vec());
    }
    let mut take = || {
        let at = index(items.len())?;
        Ok(match how {
            Pick::Replace => items[at],
            Pick::SwapRemove => items.swap_remove(at),
            Pick::SwapFirst => {
                items.swap(0, at);
                items.remove(0)
            }
            _ => items.remove(at),
        })
    };
    (0..count).map(|_| take()).collect()
}
