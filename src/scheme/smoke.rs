//! Runs a few random rounds of an op, to see that they have results and take a bounded time.

use crate::document::{Checked, Node};
use crate::engine::{Hooks, WordPosition};
use crate::random::SeededRng;
use crate::rule::expr::Vars;
use crate::rule::{Formula, Kind, Rule};
use crate::value::{NoResult, Outcome};

/// Of this many rounds, a quarter must have an outcome.
const TRIALS: usize = 16;
/// The most words read and parts of a formula worked out in one round.
const MAX_STEPS: usize = 100_000;

/// Counts the words that a round reads, and the parts of the formulas that it works out.
struct Work {
    steps: usize,
    /// The size of the limits, which each draw works out too.
    limits: usize,
}

impl Hooks for Work {
    fn word(&mut self, _: &WordPosition, word: i128) -> Result<i128, NoResult> {
        self.steps += 1;
        Ok(word)
    }

    fn worked_out(&mut self, formula: &Formula, _: &Vars<'_>, _: &Outcome) {
        self.steps += formula.expr.parts().len() + self.limits;
    }
}

/// Tries ordinary parameters, and then the greatest.
pub(super) fn test(rule: &Rule, op: &Node) -> Checked<()> {
    let mut rng = SeededRng::new(&["defined"]);
    let limits =
        rule.draws().iter().flat_map(|draw| &draw.draw.read.below).map(|below| below.parts().len()).sum();
    for greatest in [false, true] {
        let (mut defined, mut undefined) = (0, 0);
        while defined < TRIALS / 4 {
            let mut inputs = rule.ordinary_inputs(&mut rng);
            for (input, param) in inputs.iter_mut().zip(rule.params.iter()) {
                if let (true, Kind::Integer(bounds)) = (greatest, &param.kind) {
                    *input = (*bounds.span().end()).into();
                }
            }
            let mut work = Work { steps: 0, limits };
            match rule.run_with(&inputs, &[], &mut [&mut work]) {
                _ if work.steps > MAX_STEPS => {
                    return op.fail(format!(
                        "a round takes over {MAX_STEPS} steps; make fewer draws, reject fewer words \
                         or shorten the formula"
                    ));
                }
                Err(NoResult::Undefined(why)) if undefined == TRIALS * 3 / 4 => {
                    let is_short =
                        rule.draws().iter().any(|draw| draw.collect.is_some() && !draw.stream.has_blocks());
                    let blocks = if is_short { " (more words need {block})" } else { "" };
                    return op.fail(format!("hardly any round of this op has a result: {why}{blocks}"));
                }
                Err(NoResult::Undefined(_)) => undefined += 1,
                _ => defined += 1,
            }
        }
    }
    Ok(())
}
