//! What is wrong in a history, in words. They say what the bets show, and never why anyone made them so.

use std::ops::Range;

use super::causes::{Cause, EVERYWHERE};
use super::chain::{Anchor, Break};
use super::check::Case;
use super::guess::Guess;
use super::oracle::Oracle;
use super::reading::Reading;
use crate::diagnosis::{self, Example, Finding, InUnit};
use crate::engine::Trace;
use crate::faults::Stage;
use crate::observation::Got;
use crate::text::{counted, grouped, shortened};
use crate::vector::{Reach, Vector, family};

const RULE_CHANGED: &str = "rule-changed";

/// The misses that one cause accounts for, or that none does.
#[derive(Default)]
pub(super) struct Group {
    pub rows: Vec<u64>,
    pub first: Option<Case>,
}

pub(super) struct Writer<'a> {
    pub oracle: Oracle<'a>,
    pub reading: &'a Reading,
    /// What reports call the history.
    pub label: &'a str,
}

impl Writer<'_> {
    fn finding(&self, cause: Option<&str>, says: String, rows: Vec<u64>) -> Finding {
        let heading = format!(
            "{}: {} of {}",
            cause.unwrap_or("No known cause"),
            counted(rows.len(), "bet"),
            self.oracle.op.name
        );
        Finding {
            cause: cause.map(|name| diagnosis::Cause {
                name: name.to_owned(),
                widest: Reach::Typed,
                is_predicted: false,
            }),
            count: rows.len() as u64,
            rows: Some(rows),
            ..Finding::new(&self.oracle.op.name, self.label, heading, says)
        }
    }

    fn example(&self, case: Case, got: Option<Got>) -> Box<Example> {
        let (op, Case { inputs, right, seen, .. }) = (self.oracle.op, case);
        let (expected, got) = match got {
            Some(failure) => (seen, failure),
            None => (self.reading.comparable(&right), Got::Answer(seen)),
        };
        let in_unit = if let Got::Answer(seen) = &got {
            Some(InUnit {
                expected: Some(self.reading.as_shown(&expected)),
                got: Some(self.reading.as_shown(seen)),
            })
        } else {
            None
        };
        let sides = [self.oracle.name(), self.label].map(str::to_owned);
        let [first, second] = sides.clone();
        let vector = Vector { input: inputs, forged: Vec::new(), expected: None, edge: None };
        Box::new(Example {
            id: vector.spelt_id(op),
            family: family::ORDINARY.name,
            note: None,
            input: op.rule.params.iter().map(|param| param.name.clone()).zip(vector.input.clone()).collect(),
            forged: Vec::new(),
            expected: Some(expected),
            got,
            sides: Some(if in_unit.is_some() { sides } else { [second, first] }),
            in_unit,
            repeat: String::new(),
            explain: String::new(),
            needs_whole_run: true,
            faults: Vec::new(),
            pins: Vec::new(),
            right: Trace::of(&op.rule, &vector.input, &[]),
            faulty: None,
        })
    }

    pub fn of_cause(
        &self,
        Cause { guess, stretch, bits, also_fits }: Cause,
        Group { rows, first }: Group,
    ) -> Option<Finding> {
        let (name, says) = match stretch == EVERYWHERE {
            true => (guess.name(), guess.says()),
            false => (RULE_CHANGED, format!("{} {}", changed(&stretch, &rows)?, guess.says())),
        };
        let mut example = self.example(first?, None);
        example.faults.extend(matches!(guess, Guess::Fault(_)).then(|| guess.name().to_owned()));
        let odds = bits.map(|bits| format!("That fits better than chance would, by {bits:.0} bits."));
        let evidence = guess.detail().into_iter().chain(odds).collect();
        Some(Finding {
            stage: guess.stage(),
            also_fits,
            evidence,
            example: Some(example),
            ..self.finding(Some(name), says, rows)
        })
    }

    /// The misses that no cause accounts for. They may fill a `stretch` at one end of the history.
    pub fn unexplained(
        &self,
        Group { rows, first }: Group,
        stretch: Option<Range<u64>>,
        has_matches: bool,
    ) -> Option<Finding> {
        let (name, says) = match stretch {
            Some(stretch) => (
                Some(RULE_CHANGED),
                format!("{} No known rule gives the results shown.", changed(&stretch, &rows)?),
            ),
            None => (
                None,
                format!(
                    "The result shown is not the one that {} gives, and no known cause accounts for it.",
                    self.oracle.name()
                ),
            ),
        };
        let doubt =
            "No bet matches, so the op or a column may be the wrong one. `fairvec infer` looks for the rule.";
        let evidence = Vec::from_iter((!has_matches).then(|| doubt.to_owned()));
        Some(Finding {
            evidence,
            example: Some(self.example(first?, None)),
            ..self.finding(name, says, rows)
        })
    }

    pub fn failed(&self, rows: Vec<u64>, (case, got): (Case, Got)) -> Finding {
        let says = format!("The verifier gives no result for the bet, but a {}.", got.kind());
        Finding {
            example: Some(self.example(case, Some(got))),
            ..self.finding(Some("verifier-fails"), says, rows)
        }
    }

    pub fn broken_commitment(&self, rows: Vec<u64>, [seed, commitment]: &[String; 2]) -> Finding {
        let says =
            "The commitment is no hash of the server seed that is given, as text or as bytes.".to_owned();
        let evidence = [("seed", seed), ("commitment", commitment)]
            .map(|(name, it)| format!("The {name} is {}", shortened(it, 140)));
        Finding {
            stage: Some(Stage::Hash),
            evidence: evidence.into(),
            ..self.finding(Some("commitment-broken"), says, rows)
        }
    }

    /// The breaks of a chain, which come latest first.
    pub fn broken_chain(&self, breaks: &[Break]) -> Option<Finding> {
        let name = |it: &Anchor| {
            format!(
                "game {} ({})",
                it.game,
                it.position.map_or("from --link".to_owned(), |at| format!("bet {}", grouped(at)))
            )
        };
        let sentence = |Break { later, earlier, is_stray }: &Break| {
            let past = if *is_stray { ", though the chain holds past it" } else { "" };
            format!("hash of {} does not lead to that of {}{past}.", name(later), name(earlier))
        };
        let mut rows = Vec::from_iter(breaks.iter().filter_map(Break::position));
        rows.sort_unstable();
        let says = format!(
            "The first broken link, counted back from the latest game: the {}",
            sentence(breaks.first()?)
        );
        let evidence = breaks.iter().skip(1).take(5).map(|it| format!("The {}", sentence(it))).collect();
        let heading = format!("chain-broken: {}", counted(breaks.len(), "link"));
        Some(Finding {
            heading,
            stage: Some(Stage::Hash),
            evidence,
            ..self.finding(Some("chain-broken"), says, rows)
        })
    }
}

/// Says where a rule holds that is not the op's.
fn changed(stretch: &Range<u64>, rows: &[u64]) -> Option<String> {
    let (side, row) = if stretch.start == 0 { ("up to", rows.last()?) } else { ("from", rows.first()?) };
    Some(format!("The bets {side} bet {} follow another rule than the rest.", grouped(row)))
}
