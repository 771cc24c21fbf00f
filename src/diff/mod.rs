//! Compares two implementations with no rule to go by. It never says which is right.
//!
//! Both get the edges of their inputs, and then the same forged digests. Each forged question is a comparison and
//! a step of a search too: where the two answers change together, bisection goes on until they change apart.

mod borders;
mod chain;
mod digests;
mod field;
mod findings;
mod inputs;
mod known;
mod literals;
mod pair;
mod seeds;
mod words;

pub use pair::{Side, is_alike};

use crate::exam::{Outcome, Selection, Unasked};
use crate::observation::{Gap, Judgement, Tally};
use crate::scheme::{Library, Op};
use crate::vector::Reach;
use pair::{Pair, Verdict};

/// What a comparison found, and what else is worth knowing.
pub struct Compared {
    pub outcome: Outcome,
    pub notes: Vec<String>,
}

/// Compares two implementations of a list of inputs. An error says why one could not be reached.
pub fn compare(
    op: &Op,
    sides: [Side<'_>; 2],
    selection: &Selection,
    library: &Library,
) -> Result<Compared, String> {
    let mut pair = Pair::new(op, sides, &selection.recipe.seed);
    inputs::ask(&mut pair, selection)?;
    let (label, mut untested, mut unasked) = (pair.label(), Vec::new(), Vec::new());
    let gap = |gap, why: &str| Unasked { gap, ..Unasked::chosen(&op.name, &label, why) };
    if !pair.rounds.iter().any(|round| round.answers.iter().any(|answer| answer.value().is_some())) {
        untested.push(format!("{label}: neither gives a result for any input. {}", pair.first_failure()));
    } else if op.rule.params.iter().any(|param| param.kind.is_seed())
        && let Err(why) = digests::explore(&mut pair)?
    {
        // Nothing is known of their edges, so a difference may be as common as the ordinary rounds allow.
        let rounds = u32::try_from(pair.ordinary().count() + 1).unwrap_or(u32::MAX);
        unasked
            .push(Unasked { reach: Some(Reach::share(1.0 / f64::from(rounds))), ..gap(Gap::Unforged, &why) });
    }
    let lone_fields = pair.lone_fields();
    if !lone_fields.is_empty() {
        unasked.push(gap(
            Gap::Chosen,
            &format!("the fields that only one side gives: {}", lone_fields.join(", ")),
        ));
    }
    let followers = known::followers(&pair, library);
    let notes = known::rules_followed(&pair, &followers);
    let findings = findings::of(&mut pair, &followers)?;

    let mut tally = Tally::default();
    // A tally keeps only so many vectors, and a baseline needs the failures most.
    pair.rounds.sort_by_key(|round| round.verdict != Verdict::Differs);
    for round in pair.rounds {
        let judgement = match round.verdict {
            Verdict::Agrees => Judgement::Passed,
            Verdict::Differs => Judgement::Diverged(round.answers[1].got()),
            Verdict::Unasked(gap, why) => Judgement::Unasked(gap, why),
        };
        tally.record(round.vector, judgement);
    }
    for ((kind, why), skipped) in &tally.skips {
        let reach = skipped.edges.iter().map(|vector| vector.reach()).reduce(Reach::wider);
        let reach = if skipped.ordinary > 0 { Some(Reach::Share(1.0)) } else { reach };
        let is_harmless = matches!(kind, Gap::Uncarried | Gap::Excused) && skipped.ordinary == 0;
        unasked.push(Unasked {
            count: skipped.count,
            reach: reach.filter(|_| !is_harmless),
            ..gap(*kind, why)
        });
    }
    let outcome = Outcome { tally, findings, unasked, untested, undefined: Vec::new(), is_unsteady: false };
    Ok(Compared { outcome, notes })
}
