//! The rounds that a rule is sought for, with their results in whole units.

use indexmap::IndexSet;

use crate::rule::{Forgery, Rule};
use crate::value::{NoResult, Outcome, Value};

/// The inputs that set a game up, and so go into no hash.
const GAME_PARAMETERS: [&str; 6] = ["rows", "mines", "segments", "count", "risk", "difficulty"];
/// A number with more decimals than this is a raw fraction, which has no unit.
const MAX_PLACES: usize = 12;

#[derive(Clone, Debug)]
pub struct Sample {
    pub names: Vec<String>,
    /// Each real round once.
    pub rounds: Vec<Seen>,
    /// Rounds with forged digests, which only a function can give.
    pub probes: Vec<Seen>,
    /// By how many places the decimal point of each result has been moved.
    pub places: usize,
}

/// One round, and what came of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Seen {
    pub inputs: Vec<Value>,
    pub forged: Vec<Forgery>,
    /// [`Value::Null`] stands for a refusal.
    pub result: Value,
}

impl Seen {
    pub fn is_explained_by(&self, outcome: &Outcome) -> bool {
        match outcome {
            Ok(answer) => answer.accepts(&self.result),
            Err(why) => matches!(why, NoResult::Refused(_)) && self.result == Value::Null,
        }
    }

    /// The numbers in its result.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.result.leaves().into_iter().filter_map(Value::number)
    }
}

/// A result with its decimal point moved to the right, and so whole.
pub fn in_units(result: &Value, places: usize) -> Value {
    let moved = |number: f64| format!("{number}e{places}").parse::<f64>().ok();
    result.map_leaves(&|leaf| Some(moved(leaf.number().filter(|_| places > 0)?)?.round().into()))
}

/// The fewest decimals that show all of these numbers, but for the noise of doubles. A raw fraction has none.
fn places_needed(numbers: &[f64]) -> usize {
    let is_whole = |number: f64| (number - number.round()).abs() <= number.abs() * 4.0 * f64::EPSILON;
    let scales = std::iter::successors(Some(1.0), |scale| Some(scale * 10.0)).take(MAX_PLACES + 1);
    scales.into_iter().position(|scale| numbers.iter().all(|number| is_whole(number * scale))).unwrap_or(0)
}

impl Sample {
    /// From the inputs of each round and its result as shown, with up to `shown` decimals.
    pub fn new(names: Vec<String>, rounds: Vec<(Vec<Value>, Value)>, shown: usize) -> Self {
        let numbers = rounds.iter().flat_map(|(_, result)| result.leaves()).filter_map(Value::number);
        let places = places_needed(&Vec::from_iter(numbers)).max(if shown > MAX_PLACES { 0 } else { shown });
        let seen = |(inputs, result)| Seen { inputs, forged: Vec::new(), result: in_units(&result, places) };
        let rounds = Vec::from_iter(rounds.into_iter().map(seen).collect::<IndexSet<_>>());
        let mut sample = Self { names, rounds, probes: Vec::new(), places };
        let lengths = sample.lengths().filter(|lengths| lengths.iter().any(|len| *len != lengths[0]));
        if let Some(lengths) = lengths.filter(|_| sample.count_input().or(sample.position("count")).is_none())
        {
            sample.add_input("count", lengths.into_iter().map(Value::from));
        }
        sample
    }

    pub fn add_input(&mut self, name: &str, values: impl IntoIterator<Item = Value>) {
        self.names.push(name.to_owned());
        self.rounds.iter_mut().zip(values).for_each(|(round, value)| round.inputs.push(value));
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    /// The different values of an input.
    pub fn values(&self, input: usize) -> IndexSet<&Value> {
        self.rounds.iter().map(|round| &round.inputs[input]).collect()
    }

    /// The length of each result, if all are lists.
    pub fn lengths(&self) -> Option<Vec<usize>> {
        self.rounds.iter().map(|round| Some(round.result.items()?.len())).collect()
    }

    /// The input that says how long each list is, if there is one.
    pub fn count_input(&self) -> Option<usize> {
        let lengths = self.lengths()?;
        let counts = |&input: &usize| {
            self.rounds.iter().zip(&lengths).all(|(round, &len)| round.inputs[input] == len.into())
        };
        (0..self.names.len()).filter(|&input| self.names[input] != "nonce").find(counts)
    }

    /// The inputs that may go into a hash.
    pub fn hashed_inputs(&self) -> Vec<usize> {
        let is_hashed = |&input: &usize| {
            !GAME_PARAMETERS.contains(&&*self.names[input]) && Some(input) != self.count_input()
        };
        (0..self.names.len()).filter(is_hashed).collect()
    }

    /// Whether an input is whole bytes of hex in every round.
    pub fn is_hex(&self, input: usize) -> bool {
        self.values(input).iter().all(|value| value.text().is_some_and(|text| hex::decode(text).is_ok()))
    }

    /// Whether every result is a list in ascending order, and some have more than one item.
    pub fn is_sorted(&self) -> bool {
        let is_sorted = |round: &Seen| {
            let mut sorted = round.result.clone();
            sorted.sort();
            sorted == round.result
        };
        self.lengths().is_some_and(|all| all.iter().any(|&len| len > 1)) && self.rounds.iter().all(is_sorted)
    }

    /// The inputs of a round in the order in which a rule takes them, if the round has them all.
    pub fn inputs_for(&self, rule: &Rule, round: &Seen) -> Option<Vec<Value>> {
        rule.params.iter().map(|param| round.inputs.get(self.position(&param.name)?).cloned()).collect()
    }

    /// What a rule makes of a round.
    pub fn play(&self, rule: &Rule, round: &Seen) -> Outcome {
        let inputs = self.inputs_for(rule, round).ok_or(NoResult::Undefined("the round lacks an input"))?;
        rule.run(&inputs, &round.forged)
    }
}
