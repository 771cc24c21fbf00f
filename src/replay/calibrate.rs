//! Works out from the first bets which column holds the result, in what unit, and in what order.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, bail, ensure};
use indexmap::IndexSet;

use super::reading::{Part, Reading};
use crate::history::{self, ResultColumn, Shown, decimal_mark, plain};
use crate::value::Value;

/// The powers of ten that a file's numbers may be from the op's, the likeliest first.
const UNITS: [i32; 17] = [0, 2, 4, 8, 1, 3, 5, 6, 7, 9, 10, 11, 12, -2, -4, -1, -3];
/// So many different results bear a reading out, if they are also a fair share of those tried.
const ENOUGH: usize = 3;

/// The cells of a bet, and its right result.
pub(super) type Sample = (Vec<String>, Value);

struct Trial<'a> {
    blank: &'a Reading,
    samples: &'a [Sample],
}

/// Completes a reading that has no parts yet. `places` is the unit, if the user gave it.
pub(super) fn calibrate(
    blank: &Reading,
    places: Option<i32>,
    columns: &[ResultColumn],
    samples: &[Sample],
) -> Result<Reading> {
    let (trial, mut parts) = (Trial { blank, samples }, Vec::new());
    for field in columns.iter().map(|column| &column.field).collect::<IndexSet<_>>() {
        let own = columns.iter().enumerate().filter(|(_, column)| column.field == *field);
        let part = |(at, column)| {
            trial.as_field(at, column, places).unwrap_or_else(|| trial.part(at, column, places))
        };
        parts.push(trial.choose(own.map(part).collect::<Result<_>>()?)?);
    }
    // A board that is always shown in ascending order says nothing of the order of its draws.
    let reading = Reading { parts, ..blank.clone() };
    let is_ascending = |result: &Value| {
        let mut sorted = result.clone();
        sorted.sort();
        sorted == *result
    };
    let seen = samples.iter().filter_map(|(shown, right)| Some((reading.seen(shown, right).ok()??, right)));
    let (seen, sorted): (Vec<_>, _) = (seen.collect(), Reading { is_sorted: true, ..reading.clone() });
    let is_only_order =
        |(seen, right): &(Value, &Value)| sorted.fits(right, seen) && !reading.fits(right, seen);
    let is_sorted = seen.iter().all(|(seen, _)| is_ascending(seen)) && seen.iter().any(is_only_order);
    Ok(if is_sorted { sorted } else { reading })
}

impl Trial<'_> {
    /// What a part makes of each bet that it can read, beside the right value.
    fn pairs(&self, part: &Part) -> Vec<(Value, &Value)> {
        let pair = |(shown, right): &'_ Sample| {
            self.blank.value(part, Some(&shown[part.at]).filter(|it| !it.is_empty())?, part.of(right)?)
        };
        self.samples.iter().filter_map(|sample| Some((pair(sample)?, part.of(&sample.1)?))).collect()
    }

    /// The right values that a part reproduces, allowing for the decimals shown and for order.
    fn reproduced(&self, part: &Part) -> Vec<&Value> {
        let whole = Part { column: ResultColumn { field: None, ..part.column.clone() }, ..part.clone() };
        let alone = Reading { parts: vec![whole], is_sorted: true, ..self.blank.clone() };
        // With too large a unit, a number of one digit is any smaller one rounded up.
        let is_near = |seen: &Value, right: &Value| {
            seen.number().zip(right.number()).is_none_or(|(a, b)| (a - b).abs() <= b.abs() / 5.0)
        };
        let pairs = self.pairs(part).into_iter();
        pairs
            .filter(|(seen, right)| alone.fits_rounded(right, seen) && is_near(seen, right))
            .map(|(_, right)| right)
            .collect()
    }

    fn is_borne_out(&self, part: &Part) -> bool {
        let (reproduced, tried) = (self.reproduced(part), self.pairs(part).len());
        let different = reproduced.iter().collect::<HashSet<_>>().len();
        different >= ENOUGH && reproduced.len() * 10 >= tried
            || tried >= ENOUGH && reproduced.len() * 2 > tried
    }

    fn part(&self, at: usize, column: &ResultColumn, places: Option<i32>) -> Result<Part> {
        let cells = || self.samples.iter().map(|(shown, _)| shown[at].as_str());
        let is_list = |(_, right): &Sample| {
            right.items().is_some() || column.field.as_ref().and_then(|it| right.field(it)?.items()).is_some()
        };
        let (are_lists, mark) = (self.samples.iter().any(is_list), decimal_mark(cells()));
        let numbers: Vec<_> = match are_lists {
            true => cells().flat_map(history::items).filter_map(|item| Shown::parse(item, '.')).collect(),
            false => cells().filter_map(|cell| Shown::parse(cell, mark)).collect(),
        };
        let shown_places = numbers.iter().map(Shown::places).max().unwrap_or(0).min(20);
        let with = |places| Part { column: column.clone(), at, mark, places, shown_places };
        // Only numbers with decimals can be in the user's unit, where a record has several.
        if let Some(places) = places.filter(|_| column.field.is_none() || shown_places > 0) {
            return Ok(with(places));
        }
        let best = UNITS.map(with).into_iter().min_by_key(|part| Reverse(self.reproduced(part).len()));
        let (best, natural) = (best.context("there is a unit")?, with(shown_places));
        let is_plain = best.places == shown_places || best.places == 0;
        if self.is_borne_out(&best) || is_plain && !self.reproduced(&best).is_empty() {
            return Ok(best);
        }
        let is_few = self.pairs(&best).len() < ENOUGH;
        ensure!(
            !is_few || self.reproduced(&best).is_empty(),
            "so few bets do not show the unit of {:?}: if 1 of the op's result is {} there, give --unit {1}",
            column.heading,
            10_f64.powi(-best.places)
        );
        // No unit makes the results right, so the one is taken that makes them as large as right ones are.
        let sizes = self.pairs(&with(0));
        let sizes = sizes.iter().filter_map(|(seen, right)| Some((right.number()? / seen.number()?).log10()));
        let mut sizes = Vec::from_iter(sizes.filter(|size| size.is_finite()));
        sizes.sort_by(f64::total_cmp);
        let median =
            sizes.get(sizes.len() / 2).filter(|_| !is_few).and_then(|size| num_traits::cast(size.round()));
        Ok(median.map_or(natural, with))
    }

    /// Where the result is a record and a column holds none: the one field that it bears out.
    fn as_field(&self, at: usize, column: &ResultColumn, places: Option<i32>) -> Option<Result<Part>> {
        let (shown, Value::Record(fields)) = self.samples.first().filter(|_| column.field.is_none())? else {
            return None;
        };
        (!shown[at].starts_with('{')).then_some(())?;
        let part = |(name, _): &(String, Value)| {
            self.part(at, &ResultColumn { field: Some(name.clone()), ..column.clone() }, places).ok()
        };
        let fitting = Vec::from_iter(fields.iter().filter_map(part).filter(|part| self.is_borne_out(part)));
        let names = Vec::from_iter(fields.iter().map(|(name, _)| name.as_str())).join(", ");
        let unknown = |_| {
            anyhow!(
                "the result has the fields {names}: say which {:?} holds, as with --column {}=COLUMN",
                column.heading,
                fields[0].0
            )
        };
        Some(<[Part; 1]>::try_from(fitting).map(|[part]| part).map_err(unknown))
    }

    /// The one of some columns that holds the result. Two that could are not chosen between.
    fn choose(&self, mut parts: Vec<Part>) -> Result<Part> {
        let name = parts[0].column.field.clone().unwrap_or_else(|| "result".to_owned());
        let headings = |parts: &[Part]| {
            Vec::from_iter(parts.iter().map(|it| format!("{:?}", it.column.heading))).join(" or ")
        };
        let (all, is_filled) = (
            parts.clone(),
            self.samples.iter().any(|(shown, _)| parts.iter().any(|it| !shown[it.at].is_empty())),
        );
        let is_of_its_type = |part: &Part| {
            let lengths = |(seen, right): &(Value, &Value)| {
                seen.items().map(<[_]>::len).zip(right.items().map(<[_]>::len))
            };
            self.pairs(part)
                .iter()
                .any(|pair| lengths(pair).is_none_or(|(seen, right)| seen > 1 || right <= 1))
        };
        parts.retain(|part| !is_filled || is_of_its_type(part));
        // Beside another result, a multiplier is most often what the bet paid.
        if parts.len() > 1 {
            parts.retain(|part| {
                !plain(&part.column.heading).contains("multiplier") || self.is_borne_out(part)
            });
        }
        match &parts[..] {
            [only] => Ok(only.clone()),
            [first, ..] if !is_filled => Ok(first.clone()),
            [] if all.len() == 1 => {
                let like = self
                    .samples
                    .iter()
                    .find_map(|(_, right)| all[0].of(right))
                    .map(Value::json)
                    .unwrap_or_default();
                let like = crate::text::shortened(&like, 80);
                bail!(
                    "{} holds no {name} like {like}: name its column with --column {name}=COLUMN",
                    headings(&all)
                )
            }
            _ => bail!("the {name} may be {}: name its column with --column {name}=COLUMN", headings(&all)),
        }
    }
}
