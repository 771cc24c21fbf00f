//! One way to pass an op's inputs, and whether its right answers show anything.

use std::sync::Arc;

use super::{Match, Profile};
use crate::value::Value;
use crate::vector::Vector;
use crate::verifier::{Binding, Check};

/// The most that guessing may explain. A function is tried in thousands of shapes.
const CHANCE: f64 = 1e-6;
/// The least that a guess is taken to be right, where no answer comes twice.
const LUCKIEST_GUESS: f64 = 0.01;

#[derive(Clone)]
pub(super) struct Candidate {
    pub check: Check,
    pub binding: Binding,
    pub profile: Profile,
    /// Never empty.
    pub rounds: Arc<[Vector]>,
}

impl Candidate {
    pub fn first(&self, count: usize) -> &[Vector] {
        &self.rounds[..count.min(self.rounds.len())]
    }

    /// Whether the arguments hold the answer, so that an echo or a change of encoding would be right.
    pub fn gives_away_the_answer(&self) -> bool {
        let round = &self.rounds[0];
        let (Some(Value::Text(answer)), Ok(request)) = (&round.expected, self.binding.body(round)) else {
            return false;
        };
        answer.len() >= 32 && String::from_utf8_lossy(&request).contains(answer)
    }

    /// A verifier with a bug still matches, but one that guesses does not. It must get a third of the way
    /// from always giving the commonest answer to all right, and further than luck would take it.
    pub fn is_convincing(&self, found: &Match) -> bool {
        let as_compared = |round: &Vector| {
            let mut answer = round.expected.clone();
            answer.iter_mut().filter(|_| found.check.shape.sorted).for_each(Value::sort);
            answer
        };
        let answers: Vec<_> = self.rounds.iter().map(as_compared).collect();
        let alike = |answer| answers.iter().filter(|other| *other == answer).count();
        let commonest = answers.iter().map(alike).max().unwrap_or(1);
        let guess = (number(commonest - 1) / number(found.tried)).max(LUCKIEST_GUESS);
        found.right > commonest + (found.tried - commonest) / 3
            && chance_of_at_least(found.right, found.tried, guess) < CHANCE
    }
}

fn number(count: usize) -> f64 {
    f64::from(u32::try_from(count).unwrap_or(u32::MAX))
}

/// The upper tail of the binomial distribution.
fn chance_of_at_least(right: usize, tried: usize, guess: f64) -> f64 {
    let exactly = |hits: usize| {
        let ways: f64 = (0..hits).map(|nth| number(tried - nth) / number(nth + 1)).product();
        ways * guess.powf(number(hits)) * (1.0 - guess).powf(number(tried - hits))
    };
    (right..=tried).map(exactly).sum()
}
