//! Runs a few random rounds of an op, to see that they have results and take a bounded time.

use crate::document::{Checked, Node};
use crate::random::Dice;
use crate::reference::expr::Vars;
use crate::reference::{Input, Kind, Outcome, Rule, Spot, Stop, Watch};
use crate::vectors::ordinary_inputs;

/// Of this many rounds, a quarter must have an outcome.
const TRIALS: usize = 16;
/// The most words read and parts of a formula worked out in one round.
const MAX_STEPS: usize = 100_000;

struct Steps {
    taken: usize,
    formula: usize,
}

impl Watch for Steps {
    fn word(&mut self, _: &Spot, _: i128) {
        self.taken += 1;
    }

    fn mapped(&mut self, _: &Vars<'_>, _: &Outcome) {
        self.taken += self.formula;
    }
}

/// Tries ordinary parameters, and then the greatest.
pub(super) fn pass(rule: &Rule, op: &Node) -> Checked<()> {
    let mut dice = Dice::new(&["defined"]);
    let formulas =
        [rule.map.as_ref().map(|map| &map.expr), rule.read.as_ref().and_then(|read| read.below.as_ref())];
    let formula = formulas.iter().flatten().map(|expr| expr.parts().len()).sum();
    for greatest in [false, true] {
        let (mut defined, mut undefined) = (0, 0);
        while defined < TRIALS / 4 {
            let mut inputs = ordinary_inputs(rule, &mut dice);
            for (input, param) in inputs.iter_mut().zip(rule.params.iter()) {
                if let (true, Kind::Integer(bounds)) = (greatest, &param.kind) {
                    *input = Input::Integer(*bounds.span().end());
                }
            }
            let mut steps = Steps { taken: 0, formula };
            match rule.run_watched(&inputs, &[], &mut steps) {
                _ if steps.taken > MAX_STEPS => {
                    return op.fail(format!(
                        "a round takes over {MAX_STEPS} steps; make fewer draws, reject fewer words \
                         or shorten the formula"
                    ));
                }
                Err(Stop::Undefined(why)) if undefined == TRIALS * 3 / 4 => {
                    let is_short = rule.collect.is_some() && !rule.has_blocks();
                    let blocks = if is_short { " (more words need {block})" } else { "" };
                    return op.fail(format!("hardly any round of this op has a result: {why}{blocks}"));
                }
                Err(Stop::Undefined(_)) => undefined += 1,
                _ => defined += 1,
            }
        }
    }
    Ok(())
}
