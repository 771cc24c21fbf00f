//! From the draws of a step to its value (clause 5).

use std::borrow::Cow;

use super::Round;
use super::words::Reader;
use crate::rule::expr::{Arithmetic, Expr, Note};
use crate::rule::{Collect, Count, Draw, Pool};
use crate::value::{NoResult, Outcome, Value};

const NO_ITEM: NoResult = NoResult::Undefined("the draw is not an index of the items");
const NO_LIST: NoResult = NoResult::Undefined("the items or ranges are not a list");

impl Round<'_, '_> {
    /// Makes the draws of a step.
    pub(super) fn collect(&mut self, draw: &Draw) -> Outcome {
        let mut reader = Reader::open(self, draw)?;
        let value = match &draw.collect {
            None => reader.draw(0)?,
            Some(Collect { count, pool }) => {
                let len = count.get(&reader.round.vars())?;
                match (pool, count) {
                    (Some(pool), _) => pick(&mut reader, pool, len)?,
                    (None, Count::Number(_)) => (0..len).map(|_| reader.draw(0)).collect::<Outcome>()?,
                    (None, Count::Each(list)) => {
                        let list = list.value(Arithmetic::Exact, &reader.round.vars())?;
                        let ranges: Option<Vec<i64>> =
                            list.items().and_then(|it| it.iter().map(Value::integer).collect());
                        ranges
                            .ok_or(NO_LIST)?
                            .into_iter()
                            .map(|range| reader.draw(range))
                            .collect::<Outcome>()?
                    }
                }
            }
        };
        reader.close();
        Ok(value)
    }
}

fn pick(reader: &mut Reader<'_, '_, '_>, pool: &Pool, count: usize) -> Outcome {
    let vars = reader.round.vars();
    let entry = pool.items.entry(Arithmetic::Exact, &vars).transpose()?;
    // The reader is needed for the draws, so items that are worked out from the round are copied out of it.
    let items = match (entry, &*pool.items) {
        (Some(entry), _) => Cow::Borrowed(&entry.value),
        (None, Expr::Literal(items)) => Cow::Borrowed(&**items),
        (None, items) => Cow::Owned(items.value(Arithmetic::Exact, &vars)?.into_owned()),
    };
    let items = items.items().ok_or(NO_LIST)?;
    let len = items.len();
    if count > len {
        return Err(NoResult::Undefined("there are more draws than items"));
    }
    let picked = (pool.pick.run)((0..len).collect(), count, &mut |range| {
        let drawn = reader.draw(i64::try_from(range).map_err(|_| NO_ITEM)?)?;
        match drawn.integer().and_then(|index| index.try_into().ok()).filter(|&index| index < range) {
            Some(index) => Ok(index),
            None => reader
                .round
                .hooks
                .iter_mut()
                .find_map(|hook| hook.stray_index(&drawn, range))
                .unwrap_or(Err(NO_ITEM)),
        }
    })?;
    if let Some(entry) = entry {
        picked.iter().for_each(|&at| reader.round.vars().note(Note::Cell(&entry.members[at])));
    }
    Ok(picked.into_iter().filter_map(|at| items.get(at).cloned()).collect())
}
