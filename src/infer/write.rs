//! The scheme file of a fit, and what the user is told of it.

use anyhow::{Context, Result};

use super::draft::{self, OP, keys, quoted, toml};
use super::{Fit, seeds};
use crate::implementation::Unit;
use crate::rule::Hash;
use crate::text::{counted, visible};
use crate::value::Value;

/// The first line of a scheme ends in a checksum of the rest, which shows whether anyone has edited it.
const FIRST_LINE: &str = "# Written by `fairvec infer`, which replaces this file only while it is unedited: ";
/// The most rounds that a scheme lists, and the most bytes that they take.
const MAX_LISTED: [usize; 2] = [50, 200_000];

pub struct Written {
    pub scheme: String,
    /// For the terminal.
    pub summary: String,
}

fn signed(body: &str) -> String {
    format!("{FIRST_LINE}{}\n{body}", &Hash::Sha256.of(None, body.as_bytes()).to_string()[..12])
}

/// Whether a text is a scheme just as `infer` wrote it.
pub fn is_own(text: &str) -> bool {
    let text = text.replace("\r\n", "\n");
    text.split_once('\n').is_some_and(|(_, body)| signed(body) == text)
}

fn indented(text: &str, with: &str) -> String {
    text.lines().map(|line| format!("{with}{line}\n")).collect()
}

impl Fit {
    /// Its scheme. `function` is the function that it was read off, if any, with the hash of its source.
    pub fn write(mut self, function: Option<(String, Option<String>)>) -> Result<Written> {
        self.spell_out_words();
        let rule = draft::lines(&self.draft.main_keys());
        let rounds = if function.is_some() { Vec::new() } else { self.listed_rounds() };
        let mut about = self.about();
        if let Some((function, hash)) = function {
            about +=
                &format!("It was read off {}, and is no evidence for that function.\n", visible(&function));
            self.draft.keys.extend(keys([("inferred_from.function", quoted(&function))]));
            self.draft.keys.extend(hash.map(|hash| ("inferred_from.sha256".to_owned(), quoted(&hash))));
        }
        let points = Vec::from_iter(self.draft.open_points());
        let advice = seeds::advice(&self.op, &points, &self.sample);
        let scheme = signed(&(indented(&about, "# ") + &self.draft.text(&rounds, &advice)));
        let op = draft::load(&scheme).context("the inferred scheme does not load")?;

        let mut summary = format!("Found {OP}:\n\n{}\n{about}", indented(&rule, "  "));
        if !points.is_empty() {
            let share = match seeds::open_share(&op.rule) * 100.0 {
                share if share < 0.5 => "under 1".to_owned(),
                share => format!("about {share:.0}"),
            };
            summary += &format!(
                "\nThe rounds leave {} open. No verifier is asked a round on which the readings differ: {share} in 100.\n\
                 To settle a point, give its seeds to the casino's own calculator, and add that round to the history\n\
                 or to `rounds` in the scheme.\n",
                counted(points.len(), "point")
            );
        }
        for (point, advice) in points.iter().zip(&advice) {
            summary += &format!(
                "\nOpen: {} ({} readings)\n{}",
                point.name,
                point.readings.len(),
                indented(advice, "  ")
            );
        }
        Ok(Written { scheme, summary })
    }

    /// Writes the number of words as a power of two, if the width is settled.
    fn spell_out_words(&mut self) {
        let all = self.draft.points.iter().flat_map(|point| &point.readings);
        let mut widths = Vec::from_iter(all.filter_map(|reading| reading.keys.get("read.bits").cloned()));
        widths.dedup();
        let [bits] = &widths[..] else { return };
        for reading in self.draft.points.iter_mut().flat_map(|point| &mut point.readings) {
            let formulas =
                reading.keys.iter_mut().filter(|(key, _)| key.starts_with("map.") || *key == "read.below");
            formulas.for_each(|(_, formula)| *formula = formula.replace("words", &format!("2^{bits}")));
        }
    }

    /// What speaks for the rule, and how its results are shown.
    fn about(&self) -> String {
        let (evidence, rounds) = (self.evidence, self.sample.rounds.len());
        let mut text = format!(
            "It gives all {}. They hold at least {:.0} bits, and the search accounts for {:.0}: {:.0} bits beyond chance.\n",
            counted(rounds, "round"),
            evidence.bits.floor(),
            evidence.cost.ceil(),
            evidence.bits.floor() - evidence.cost.ceil()
        );
        if !self.sample.probes.is_empty() {
            text += &format!(
                "It also fits {} with forged digests.\n",
                counted(self.sample.probes.len(), "round")
            );
        }
        if self.sample.places > 0 {
            let unit = Unit { places: self.sample.places, ..Unit::default() }.express(&1.into());
            let unit = unit.number().unwrap_or(1.0);
            text += &format!(
                "Its results are whole numbers of {unit}: check a verifier that shows decimals with --unit {unit}.\n"
            );
        }
        match self.known {
            Some(op) if self.draft.keys.contains_key("from") => {
                text += &format!(
                    "It follows the built-in op {}, whose tables and arithmetic are taken on trust.\n",
                    op.name
                );
            }
            Some(op) => {
                text += &format!(
                    "The built-in op {} fits too. If it is this casino's, use it: more of it is settled.\n",
                    op.name
                )
            }
            None => {}
        }
        text
    }

    fn listed_rounds(&self) -> Vec<String> {
        let (rule, mut size) = (&self.op.rule, 0);
        let line = |inputs: Vec<Value>, result: &Value| {
            let named = rule
                .params
                .iter()
                .zip(&inputs)
                .map(|(param, input)| format!("{} = {}, ", param.name, toml(input)));
            format!("{{ {}expected = {} }}", String::from_iter(named), toml(result))
        };
        let lines = self
            .sample
            .rounds
            .iter()
            .filter_map(|it| Some(line(self.sample.inputs_for(rule, it)?, &it.result)));
        let fits = |line: &String| {
            size += line.len();
            size <= MAX_LISTED[1]
        };
        lines.take(MAX_LISTED[0]).take_while(fits).collect()
    }
}
