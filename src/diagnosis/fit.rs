//! Finds the faults, alone or in pairs, with which the reference gives just what a verifier gave.

use rayon::prelude::*;

use crate::faults::{Fault, Mutant};
use crate::observation::{Got, Observation};
use crate::value::{NoResult, Outcome, Value};

/// With fewer answers than this, too many faults would fit by chance.
pub(super) const LEAST_EVIDENCE: usize = 16;

/// One or two faults, by their places in the catalogue.
pub(super) type Fit = Vec<usize>;

/// How a faulty rule's outcome agrees with what was seen.
#[derive(Clone, Copy, PartialEq)]
enum Agreement {
    Predicts,
    /// The fault leaves this outcome open.
    Allows,
    Contradicts,
}

/// Whether a verifier's answer is the predicted one, as its language may write it.
fn is_alike(predicted: &Value, got: &Value) -> bool {
    match (predicted, got) {
        (Value::List(predicted), Value::List(got)) => {
            predicted.len() == got.len()
                && predicted.iter().zip(got).all(|(predicted, got)| is_alike(predicted, got))
        }
        (Value::Null, Value::Text(text)) => {
            ["NaN", "nan", "undefined", "null", "None"].contains(&text.as_str())
        }
        // Languages write a large double with all its digits, or with no more than the 17 that identify it.
        (Value::Text(predicted), Value::Text(got)) if predicted != got => {
            let digits = got.split(['e', 'E']).next().unwrap_or_default().replace('.', "");
            let double = got.parse::<f64>().ok().filter(|_| digits.trim_end_matches('0').len() <= 17);
            double
                .is_some_and(|double| double.abs() >= 2_f64.powi(53) && format!("{double:.0}") == *predicted)
        }
        _ => predicted.accepts(got),
    }
}

fn agreement(outcome: &Outcome, seen: &Observation) -> Agreement {
    let agrees = match (outcome, &seen.wrong) {
        (Err(NoResult::Undefined(_)), None) if seen.vector.expected.is_some() => false,
        (Err(NoResult::Undefined(_) | NoResult::Unpredictable), _) => return Agreement::Allows,
        (Ok(predicted), None) => {
            seen.vector.expected.as_ref().is_some_and(|right| is_alike(predicted, right))
        }
        (Err(NoResult::Refused(_)), None) => seen.vector.expected.is_none(),
        // Converting with --unit adds rounding error to a fraction: allow 1e-14.
        (Ok(Value::Number(predicted)), Some(Got::Answer(Value::Number(got))))
            if predicted.fract() != 0.0
                && seen.vector.expected.iter().any(|right| right.integer().is_some()) =>
        {
            (predicted - got).abs() <= predicted.abs() * 1e-14
        }
        (Ok(predicted), Some(Got::Answer(got))) => {
            is_alike(predicted, got) && seen.vector.is_failed_by(outcome)
        }
        (Ok(Value::Null), Some(Got::Malformed(_))) => true,
        // JavaScript gives undefined where other languages throw for an index out of range.
        (Err(NoResult::Refused(_)), Some(Got::Answer(Value::List(items)))) => items.contains(&Value::Null),
        (Err(NoResult::Refused(_)), Some(Got::Refusal(_) | Got::Crash(_))) => seen.vector.expected.is_some(),
        _ => false,
    };
    if agrees { Agreement::Predicts } else { Agreement::Contradicts }
}

fn outcome(rule: &Mutant, seen: &Observation) -> Outcome {
    rule.run(&seen.vector.input, &seen.vector.forged)
}

/// Whether a faulty rule gives, or allows, what the verifier gave in any of these rounds.
pub(super) fn predicts_any<'a>(rule: &Mutant, mut rounds: impl Iterator<Item = &'a Observation>) -> bool {
    rounds.any(|seen| agreement(&outcome(rule, seen), seen) != Agreement::Contradicts)
}

/// How many outcomes a rule leaves open, if it contradicts none and truly predicts the failures.
fn unpredicted_count(rule: &Mutant, evidence: &[&Observation]) -> Option<usize> {
    let (mut open, mut open_failures, mut predicted, mut predicted_values) = (0, 0, 0, 0);
    for seen in evidence {
        // That a refusal is missing is a prediction, whatever comes in its place.
        let lacks_refusal = seen.vector.expected.is_none() && !seen.wrong.iter().any(Got::is_breakdown);
        let outcome = outcome(rule, seen);
        let agreement = agreement(&outcome, seen);
        match (agreement, &seen.wrong) {
            (Agreement::Contradicts, _) => return None,
            (_, None) => {}
            (Agreement::Allows, _) if !lacks_refusal => open_failures += 1,
            _ => predicted += 1,
        }
        open += usize::from(agreement == Agreement::Allows);
        predicted_values += usize::from(outcome.is_ok());
        // A rule that says little would fit any verifier.
        if open * 4 > evidence.len() {
            return None;
        }
    }
    let always_throws = predicted_values == 0;
    (predicted > 0 && predicted * 3 >= open_failures && !always_throws).then_some(open)
}

/// The fits that leave the fewest outcomes open.
fn tightest(fits: Vec<(usize, Fit)>) -> Vec<Fit> {
    let least = fits.iter().map(|(open, _)| *open).min();
    fits.into_iter().filter(|(open, _)| Some(*open) == least).map(|(_, fit)| fit).collect()
}

/// Every single fault that fits, or if there is none, every pair. `confirm` has the last word on each.
pub(super) fn fits(
    rule: &Mutant,
    faults: &[Fault],
    observations: &[&Observation],
    confirm: &(dyn Fn(Vec<Fit>) -> Vec<Fit> + Sync),
) -> Vec<Fit> {
    // Failures rule out most faults at once, so they come first, the ordinary and the short before the rest.
    let mut evidence = observations.to_vec();
    evidence.sort_by_cached_key(|seen| {
        (seen.wrong.is_none(), seen.vector.edge.is_some(), seen.vector.complexity())
    });
    let failures = evidence.iter().take_while(|seen| seen.wrong.is_some()).count();
    if evidence.len() < LEAST_EVIDENCE || failures == 0 {
        return Vec::new();
    }
    // A few failures from all over, and a few passes, rule out most of the rest.
    for (to, from) in (3..).zip((1..12).map(|nth| nth * failures / 12).chain(failures..failures + 4)) {
        evidence.swap(to, from.min(observations.len() - 1));
    }
    let singles: Vec<Mutant> = faults.iter().map(|fault| fault.add_to(rule.clone())).collect();
    let fit = |rule: &Mutant, fit: Fit| Some((unpredicted_count(rule, &evidence)?, fit));
    let found = confirm(tightest(
        singles.par_iter().enumerate().filter_map(|(at, rule)| fit(rule, vec![at])).collect(),
    ));
    if !found.is_empty() {
        return found;
    }

    // A pair is tried only if one fault predicts a failure, or if both change one. On an edge vector it is
    // enough that either does, since there one fault can expose the other.
    let witnesses = &evidence[..failures.min(3)];
    let acts = |rule: &Mutant| witnesses.iter().any(|seen| outcome(rule, seen).ok() != seen.vector.expected);
    let explains = |rule: &Mutant| {
        witnesses.iter().any(|seen| agreement(&outcome(rule, seen), seen) != Agreement::Contradicts)
    };
    let roles: Vec<(bool, bool)> = singles.iter().map(|rule| (acts(rule), explains(rule))).collect();
    let are_ordinary = witnesses.len() == 3 && witnesses.iter().all(|seen| seen.vector.edge.is_none());
    let may_fit = |a: usize, b: usize| {
        let ((a_acts, a_explains), (b_acts, b_explains)) = (roles[a], roles[b]);
        faults[a].group != faults[b].group
            && (a_explains || b_explains || if are_ordinary { a_acts && b_acts } else { a_acts || b_acts })
    };
    let pairs = (0..faults.len()).into_par_iter().flat_map_iter(|a| {
        let (singles, fit) = (&singles, &fit);
        (a + 1..faults.len())
            .filter(move |&b| may_fit(a, b))
            .filter_map(move |b| fit(&faults[b].add_to(singles[a].clone()), vec![a, b]))
    });
    confirm(tightest(pairs.collect()))
}
