//! The causes of a single round's miss, for `explain` and for a round that a scheme lists.

use anyhow::{Context, Result};

use super::calibrate::calibrate;
use super::causes::{Cause, Inquiry};
use super::check::Case;
use super::oracle::Oracle;
use super::reading::{FileShape, Part, Reading};
use crate::history::ResultColumn;
use crate::scheme::{Library, Op};
use crate::value::Value;

/// Whether a player's result, as it was shown, is that of a round, and what there is to say of it.
pub fn compare(
    op: &Op,
    library: &Library,
    inputs: &[Value],
    shown: &str,
    shape: &FileShape<'_>,
) -> Result<(bool, String)> {
    let right = op.rule.run(inputs, &[]).ok().context("the round has no result to compare with")?;
    let column = ResultColumn { field: None, heading: "--saw".to_owned(), is_chosen: true };
    let (blank, places) = Reading::blank(op, shape)?;
    let shown = vec![shown.trim().to_owned()];
    let reading = calibrate(&blank, places, &[column], &[(shown.clone(), right.clone())])?;
    let seen = reading.seen(&shown, &right)?.context("--saw holds no result")?;
    if reading.fits(&right, &seen) {
        return Ok((true, format!("The result shown is the rule's: {}.", reading.as_shown(&right).json())));
    }
    let lead = format!(
        "The rule gives {}, and not {}.",
        reading.as_shown(&right).json(),
        reading.as_shown(&seen).json()
    );
    let case = Case { position: 1, inputs: inputs.to_vec(), commitment: String::new(), right, seen };
    let why =
        why(op, library, &reading, case).unwrap_or_else(|| "No known cause gives that result.".to_owned());
    Ok((false, format!("{lead}\n{why}")))
}

/// Why a scheme does not reproduce a round of its own, if any cause fits.
pub fn why_round_misses(op: &Op, library: &Library, inputs: &[Value], expected: &Value) -> Option<String> {
    let column = ResultColumn { field: None, heading: String::new(), is_chosen: true };
    let part = Part { column, at: 0, mark: '.', places: 0, shown_places: 0 };
    let reading = Reading { parts: vec![part], is_sorted: op.is_order_free, ..Reading::default() };
    let right = op.rule.run(inputs, &[]).ok()?;
    why(
        op,
        library,
        &reading,
        Case {
            position: 1,
            inputs: inputs.to_vec(),
            commitment: String::new(),
            right,
            seen: expected.clone(),
        },
    )
}

fn why(op: &Op, library: &Library, reading: &Reading, case: Case) -> Option<String> {
    let inquiry = Inquiry::new(Oracle::of_rule(op), reading, library, &[], Vec::new());
    let possible = inquiry.possible(&case);
    if let Some(Cause { guess, also_fits, .. }) = inquiry.causes(&[case]).first() {
        let rivals = (!also_fits.is_empty()).then(|| format!("These fit as well: {}.", also_fits.join(", ")));
        let detail = guess.detail().filter(|_| !guess.is_certain());
        let lines = [format!("{}: {}", guess.name(), guess.says())].into_iter().chain(detail).chain(rivals);
        return Some(Vec::from_iter(lines).join("\n"));
    }
    let names = Vec::from_iter(possible.iter().map(|cause| cause.guess.name())).join(" or ");
    (!possible.is_empty()).then(|| {
        format!("{names} would give that result, but in one round so may chance. More bets would tell.")
    })
}
