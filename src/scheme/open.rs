//! The open points of an op: rival readings of a part of its rule, of which real rounds refute some (clause 6.4).

use rayon::prelude::*;

use super::tables::Tables;
use super::{checks, inherit, steps};
use crate::document::{Checked, Node};
use crate::random::SeededRng;
use crate::rule::{OpenPoint, Rule};
use crate::value::NoResult;

/// The most rival readings of one op. Each is played in every round.
const MAX_READINGS: usize = 200;
/// Of this many ordinary rounds, the readings must agree on an eighth.
const TRIALS: usize = 64;

/// What some rounds leave of the readings of each point. A reading is known by its position in its point.
pub struct Settled {
    /// A reading of each point. Together they miss the fewest rounds.
    pub chosen: Vec<usize>,
    /// How many rounds they miss.
    pub misses: usize,
    /// For each point, the readings that miss no round in the place of the chosen one, which is among them.
    pub survivors: Vec<Vec<usize>>,
}

impl Settled {
    /// Starts from the first reading of each point, and changes one point at a time while that helps.
    ///
    /// `sizes` says how many readings each point has. `misses` counts the rounds that a choice gets wrong, unless
    /// that choice makes no rule.
    pub fn new(sizes: &[usize], misses: impl Fn(&[usize]) -> Option<usize> + Sync) -> Self {
        let mut chosen = vec![0; sizes.len()];
        let mut least = misses(&chosen).unwrap_or(usize::MAX);
        loop {
            let readings = |point: usize| (0..sizes[point]).map(move |reading| (point, reading));
            let scores: Vec<_> = Vec::from_iter((0..sizes.len()).flat_map(readings))
                .into_par_iter()
                .filter_map(|(point, reading)| {
                    Some((misses(&Self::with(&chosen, point, reading))?, point, reading))
                })
                .collect();
            match scores.iter().min().filter(|(count, ..)| *count < least) {
                Some(&(count, point, reading)) => (least, chosen[point]) = (count, reading),
                None => {
                    let mut survivors = vec![Vec::new(); sizes.len()];
                    for &(_, point, reading) in scores.iter().filter(|(count, ..)| *count == 0) {
                        survivors[point].push(reading);
                    }
                    return Self { chosen, misses: least, survivors };
                }
            }
        }
    }

    /// A choice with another reading of one point.
    pub fn with(choice: &[usize], point: usize, reading: usize) -> Vec<usize> {
        [&choice[..point], &[reading], &choice[point + 1..]].concat()
    }
}

/// The rule of an op with its open points, once the op's real rounds have had their say.
///
/// `written` is the rule of the op's own keys, which count as the first reading of each point. If the rounds refute
/// it, a rival takes its place. If no reading gives them all, the nearest is returned, for the caller to report
/// the round.
pub(super) fn lower(
    written: Rule,
    table: &Node,
    tables: &Tables,
    misses: impl Fn(&Rule) -> usize + Sync,
) -> Checked<Rule> {
    let Some(open) = table.get("open") else { return Ok(written) };
    let points = open.entries()?.iter().map(|(name, readings)| Ok((name, readings.list(Ok)?)));
    let points: Vec<(&String, Vec<&Node>)> = points.collect::<Checked<_>>()?;
    if let Some(extra) = points.iter().flat_map(|(_, readings)| readings).nth(MAX_READINGS) {
        return extra.fail(format!("an op has {MAX_READINGS} rival readings at most"));
    }
    let rule_under = |readings: &[&Node]| {
        let table = inherit::overlaid(table, readings.iter().copied())?;
        let lowered = steps::lower(&table, tables)?;
        checks::rule_fits(&lowered, &table)?;
        match lowered.rule.params == written.params {
            true => Ok(lowered.rule),
            false => {
                table.fail(format!("a reading must take the op's own inputs: {}", written.input_names()))
            }
        }
    };
    points.iter().flat_map(|(_, readings)| readings).try_for_each(|it| rule_under(&[it]).map(drop))?;
    let readings_of = |choice: &[usize]| -> Vec<&Node> {
        points.iter().zip(choice).filter_map(|((_, all), nth)| Some(all[nth.checked_sub(1)?])).collect()
    };
    let rule_of = |choice: &[usize]| rule_under(&readings_of(choice));
    let sizes = Vec::from_iter(points.iter().map(|(_, readings)| readings.len() + 1));
    let settled = Settled::new(&sizes, |choice| rule_of(choice).ok().map(|rule| misses(&rule)));
    if settled.misses > 0 {
        return rule_of(&settled.chosen);
    }
    let (chosen, mut left) = (&settled.chosen, Vec::new());
    for (point, survivors) in settled.survivors.iter().enumerate() {
        let others = survivors.iter().filter(|&&reading| reading != chosen[point]);
        let rivals: Vec<Rule> =
            others.map(|&reading| rule_of(&Settled::with(chosen, point, reading))).collect::<Checked<_>>()?;
        left.extend((!rivals.is_empty()).then(|| OpenPoint { name: points[point].0.clone(), rivals }));
    }
    let rule = Rule { open: left.into(), ..rule_of(chosen)? };
    if !leaves_rounds(&rule) {
        return open
            .fail_key("the readings differ on nearly every round, so none could be asked: add a real round");
    }
    Ok(rule)
}

fn leaves_rounds(rule: &Rule) -> bool {
    let mut rng = SeededRng::new(&["open"]);
    let outcomes = (0..TRIALS).map(|_| rule.run(&rule.ordinary_inputs(&mut rng), &[]));
    outcomes.filter(|outcome| !matches!(outcome, Err(NoResult::Undefined(_)))).nth(TRIALS / 8).is_some()
}
