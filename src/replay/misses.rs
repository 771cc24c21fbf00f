//! Puts each miss of a history down to its cause.

use std::collections::HashSet;
use std::ops::ControlFlow::Continue;
use std::ops::Range;

use anyhow::Result;

use super::causes::{Cause, Inquiry};
use super::check::{Case, Checked, Checker, Outcome};
use super::findings::{Group, Writer};
use super::tally::Tally;
use super::{Progress, fingerprint};
use crate::diagnosis::Finding;
use crate::history::{Batch, History};
use crate::scheme::Library;

/// A rule is said to change only with so many bets on each side.
const RUN: usize = 8;

/// The findings for a history's misses. Those at `accounted` have a finding already, and need no other.
pub(super) fn findings(
    history: &History<'_>,
    (checker, writer): (&Checker<'_>, &Writer<'_>),
    (tally, accounted): (&Tally, &HashSet<u64>),
    library: &Library,
    progress: Progress<'_>,
) -> Result<Vec<Finding>> {
    let (Checker { oracle, reading, .. }, matches) = (*checker, &tally.matches.cases);
    let pairs = tally.pairs.values().map(|(first, inputs)| (Some(*first), &inputs[..]));
    let pairs = pairs.chain(history.listed_seeds().map(|inputs| (None, inputs))).collect();
    let causes = Inquiry::new(oracle, reading, library, matches, pairs).causes(&tally.misses.cases);
    let mut groups = Vec::from_iter((0..=causes.len()).map(|_| Group::default()));
    let mut add = |sorted: Vec<(usize, Case)>| {
        for (nth, case) in sorted
            .into_iter()
            .filter(|(nth, case)| *nth < causes.len() || !accounted.contains(&case.position))
        {
            groups[nth].rows.push(case.position);
            groups[nth].first.get_or_insert(case);
        }
    };
    if tally.misses.count == tally.misses.cases.len() as u64 {
        add(sort(checker, &causes, tally.misses.cases.clone()));
    } else {
        let miss = |it: Checked| if let Outcome::Misses(case) = it.outcome { Some(case) } else { None };
        let work = |batch: Batch| {
            progress(batch.bets.len() as u64, "bets, again for their causes");
            Ok(sort(checker, &causes, checker.check(batch.bets)?.into_iter().filter_map(miss).collect()))
        };
        history.read(work, |sorted| {
            add(sorted);
            Continue(())
        })?;
    }
    let rest = groups.pop().unwrap_or_default();
    let stretch = stretch(checker, tally, &rest.rows);
    let named = causes.into_iter().zip(groups).filter_map(|(cause, group)| writer.of_cause(cause, group));
    Ok(named.chain(writer.unexplained(rest, stretch, tally.counts.passed > 0)).collect())
}

/// Each miss with the index of its cause, or with their number if it has none.
fn sort(checker: &Checker<'_>, causes: &[Cause], mut misses: Vec<Case>) -> Vec<(usize, Case)> {
    let mut sorted = Vec::new();
    for (nth, Cause { guess, stretch, .. }) in causes.iter().enumerate() {
        let mut fits = guess.fits(checker.oracle, checker.reading, &Vec::from_iter(&misses)).into_iter();
        let own = misses.extract_if(.., |case| fits.next() == Some(true) && stretch.contains(&case.position));
        sorted.extend(own.map(|case| (nth, case)));
    }
    sorted.extend(misses.into_iter().map(|case| (causes.len(), case)));
    sorted
}

/// The end of the history that some misses fill, if they do, and if wrong seeds for one pair would not do the same.
fn stretch(checker: &Checker<'_>, tally: &Tally, rows: &[u64]) -> Option<Range<u64>> {
    let (first, last, matches) = (*rows.first()?, *rows.last()?, &tally.matches.cases);
    let before = matches.partition_point(|case| case.position < first);
    let after = matches.len() - matches.partition_point(|case| case.position < last);
    let (stretch, outside) = match (before, after) {
        (RUN.., 0) => (first..u64::MAX, &matches[..before]),
        (0, RUN..) => (0..last + 1, &matches[matches.len() - after..]),
        _ => return None,
    };
    let pair = |case: &Case| fingerprint(checker.oracle.seeds(&case.inputs));
    let own = tally.misses.cases.iter().filter(|case| rows.binary_search(&case.position).is_ok());
    let own: HashSet<u64> = own.map(pair).collect();
    let is_not_of_seeds = own.len() > 1 || outside.iter().any(|case| own.contains(&pair(case)));
    let is_full = rows.len() >= RUN && rows.len() as u64 * 4 >= (last - first + 1) * 3;
    (is_full && is_not_of_seeds).then_some(stretch)
}
