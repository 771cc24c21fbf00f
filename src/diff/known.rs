//! Whether a side follows a rule that fairvec knows.

use super::pair::{Pair, Round, is_alike};
use crate::implementation::Unit;
use crate::scheme::{Library, Op};
use crate::text::counted;

/// How many ordinary rounds a rule must give, but for one, to be taken for a side's.
const ROUNDS: usize = 40;

/// A side, a rule that it follows on ordinary rounds, and the unit in which it gives that rule's results.
pub(super) struct Follower<'a> {
    pub side: usize,
    pub op: &'a Op,
    unit: Unit,
}

impl Follower<'_> {
    /// Whether the side gives the rule's result in a round, unless the rule has none.
    pub fn keeps_to_rule(&self, round: &Round) -> Option<bool> {
        let mut inputs = self.op.rule.params.iter().zip(&round.vector.input);
        inputs.all(|(param, input)| param.kind.admits(input).is_ok()).then_some(())?;
        let mut right = self.unit.express(&self.op.rule.run(&round.vector.input, &round.vector.forged).ok()?);
        let mut given = round.answers[self.side].value().cloned();
        given.iter_mut().chain([&mut right]).filter(|_| self.op.is_order_free).for_each(|it| it.sort());
        Some(given.is_some_and(|given| is_alike(&given, &right)))
    }
}

pub(super) fn followers<'a>(pair: &Pair<'_>, library: &'a Library) -> Vec<Follower<'a>> {
    let rounds: Vec<&Round> = pair.ordinary().take(ROUNDS).collect();
    let ops = library.ops().iter().filter(|op| op.rule.params.len() == pair.op.rule.params.len());
    let follows = |follower: &Follower<'_>| {
        let answers: std::collections::HashSet<_> =
            rounds.iter().map(|it| it.answers[follower.side].value()).collect();
        answers.len() > 1
            && rounds.iter().filter(|round| follower.keeps_to_rule(round) != Some(true)).nth(1).is_none()
    };
    let of_side = |side: usize| {
        let units = |op| [0, 2].map(|places| Follower { side, op, unit: Unit { places, ..Unit::default() } });
        // Of variants of one rule, the one that gives the most of the rounds with real seeds is taken.
        let misses = |it: &Follower<'_>| {
            let real = pair.rounds.iter().filter(|round| round.spot.is_none());
            real.filter(|round| it.keeps_to_rule(round) == Some(false)).count()
        };
        ops.clone().flat_map(units).filter(follows).min_by_key(misses)
    };
    (0..2).filter_map(of_side).collect()
}

/// A sentence for each side that follows a known rule.
pub(super) fn rules_followed(pair: &Pair<'_>, followers: &[Follower<'_>]) -> Vec<String> {
    let sentence = |follower: &Follower<'_>| {
        let (name, op) = (pair.names()[follower.side], &follower.op.name);
        match pair.rounds.iter().filter(|round| follower.keeps_to_rule(round) == Some(false)).count() {
            0 => format!("{name} follows the rule of {op} in every round that was asked"),
            misses => format!("{name} follows the rule of {op} in all but {}", counted(misses, "round")),
        }
    };
    followers.iter().map(sentence).collect()
}
