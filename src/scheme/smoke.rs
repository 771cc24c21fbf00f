//! Runs some rounds of an op, to see that they have results, find their table entries, and take a bounded time.

use std::cell::OnceCell;

use crate::document::{Checked, Node, suggest};
use crate::engine::{Hooks, WordPosition};
use crate::random::SeededRng;
use crate::rule::expr::{Note, Vars};
use crate::rule::{Formula, Kind, Rule, top_word};
use crate::value::{NoResult, Outcome, Value};

/// Of this many rounds, a quarter must have an outcome.
const TRIALS: usize = 16;
/// The most words read and parts of a formula worked out in one round.
const MAX_STEPS: usize = 100_000;
/// The most combinations of game parameters on which the tables are tried.
const MAX_SETTINGS: usize = 1000;

/// Counts the words that a round reads, and the parts of the formulas that it works out.
#[derive(Default)]
struct Work {
    steps: usize,
    /// The size of the limits, which each draw works out too.
    limits: usize,
    /// The names of the steps that have their values.
    done: Vec<String>,
}

impl Hooks for Work {
    fn word(&mut self, _: &WordPosition, word: i128) -> Result<i128, NoResult> {
        self.steps += 1;
        if self.steps > MAX_STEPS { Err(NoResult::Unpredictable) } else { Ok(word) }
    }

    fn worked_out(&mut self, formula: &Formula, _: &Vars<'_>, _: &Outcome) {
        self.steps += formula.expr.parts().len() + self.limits;
    }

    fn named(&mut self, name: &str, _: &Value) {
        self.done.push(name.to_owned());
    }
}

impl Work {
    /// The step of the file at which the round ended, or else the result, or else the op.
    fn culprit<'a>(&self, rule: &Rule, op: &'a Node) -> &'a Node {
        let unfinished =
            rule.body.steps.iter().find(|step| !self.done.iter().any(|name| **name == *step.name));
        let in_file = match unfinished {
            Some(step) => op.get("steps").and_then(|steps| steps.get(&step.name)),
            None => op.get("result"),
        };
        in_file.unwrap_or(op)
    }
}

/// Takes each word for the lowest, or for the highest that is kept, so that both ends of a row are looked up.
struct Extreme(bool);

impl Hooks for Extreme {
    fn word(&mut self, position: &WordPosition, _: i128) -> Result<i128, NoResult> {
        Ok(if self.0 { position.limit.map_or(top_word(position.bits).into(), |limit| limit - 1) } else { 0 })
    }
}

/// Tries ordinary parameters, and then the greatest.
pub(super) fn test(rule: &Rule, op: &Node) -> Checked<()> {
    let mut rng = SeededRng::new(&["defined"]);
    let limits =
        rule.draws().iter().flat_map(|draw| &draw.draw.read.below).map(|below| below.parts().len()).sum();
    if rule.is_composite() && !rule.offers(&rule.ordinary_inputs(&mut rng)) {
        return op.get("offered").unwrap_or(op).fail("hardly any inputs meet this condition");
    }
    tables_are_whole(rule, op)?;
    for greatest in [false, true] {
        let (mut defined, mut undefined) = (0, 0);
        while defined < TRIALS / 4 {
            let mut inputs = rule.ordinary_inputs(&mut rng);
            for (input, param) in inputs.iter_mut().zip(rule.params.iter()) {
                if let (true, Kind::Integer(bounds), None) = (greatest, &param.kind, op.get("offered")) {
                    *input = (*bounds.span().end()).into();
                }
            }
            let mut work = Work { limits, ..Work::default() };
            match rule.run_with(&inputs, &[], &mut [&mut work]) {
                _ if work.steps > MAX_STEPS => {
                    return op.fail(format!("a round takes over {MAX_STEPS} steps; make fewer draws, reject fewer words or shorten the formula"));
                }
                Err(NoResult::Undefined(why)) if undefined == TRIALS * 3 / 4 => {
                    let is_short = rule.draws().iter().any(|draw| {
                        draw.collect.is_some() && draw.read.output.is_none() && !draw.stream.has_blocks()
                    });
                    let blocks = if is_short { " (more words need {block})" } else { "" };
                    return work
                        .culprit(rule, op)
                        .fail(format!("hardly any round of this op has a result: {why}{blocks}"));
                }
                Err(NoResult::Undefined(_)) => undefined += 1,
                _ => defined += 1,
            }
        }
    }
    Ok(())
}

/// A missing row or cell would leave its rounds undefined, and so unasked.
fn tables_are_whole(rule: &Rule, op: &Node) -> Checked<()> {
    if rule.tables().is_empty() {
        return Ok(());
    }
    let (missing, mut rng) = (OnceCell::new(), SeededRng::new(&["tables"]));
    let watcher = |note: Note<'_>| {
        if let Note::Missing(entry, key) = note {
            let has = match entry.value.items() {
                Some(items) => format!("it has {} entries, counted from 0", items.len()),
                None => suggest(&key.typed(), entry.members.iter().filter_map(|member| member.path.last())),
            };
            missing.get_or_init(|| format!("`{}` has nothing under {}; {has}", entry.name(), key.json()));
        }
    };
    let settings = rule
        .settings(MAX_SETTINGS)
        .unwrap_or_else(|| (0..64).map(|_| rule.ordinary_inputs(&mut rng)).collect());
    for setting in settings {
        for extreme in [None, Some(false), Some(true)] {
            let (mut work, mut extreme) = (Work::default(), extreme.map(Extreme));
            let ends: &mut dyn Hooks = if let Some(extreme) = &mut extreme { extreme } else { &mut () };
            drop(rule.run_noted(
                &rule.inputs_like(&setting, &mut rng),
                &[],
                &mut [&mut work, ends],
                Some(&watcher),
            ));
            if let Some(missing) = missing.get() {
                let advice =
                    "Mark a cell that is not known with nan, or a bet that is not offered with `offered`";
                return work.culprit(rule, op).fail(format!("{missing}. {advice}"));
            }
        }
    }
    Ok(())
}
