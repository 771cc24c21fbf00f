//! The inputs of honest rounds.

use std::ops::RangeInclusive;

use indexmap::IndexSet;

use super::{Bounds, Kind, Param, Rule};
use crate::random::SeededRng;
use crate::value::Value;

const LETTERS_AND_DIGITS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
/// How often inputs are drawn in search of a bet that a casino offers. Fixed inputs may leave none.
const TRIES: usize = 200;

impl Rule {
    /// Random inputs, as honest play gives them. They are a bet on offer unless the op has none.
    pub fn ordinary_inputs(&self, rng: &mut SeededRng) -> Vec<Value> {
        let mut draw =
            || -> Vec<Value> { self.params.iter().map(|param| param.ordinary_value(rng)).collect() };
        let offered = (0..TRIES).map(|_| draw()).find(|inputs| self.offers(inputs));
        offered.unwrap_or_else(draw)
    }

    /// Every combination of the game parameters, unless there are over `most`. Only those inputs are of account.
    pub fn settings(&self, most: usize) -> Option<Vec<Vec<Value>>> {
        let mut rng = SeededRng::new(&["settings"]);
        let mut all = vec![self.ordinary_inputs(&mut rng)];
        for (at, param) in self.params.iter().enumerate().filter(|(_, param)| param.pinned.is_none()) {
            let values: Vec<Value> = match &param.kind {
                Kind::Integer(bounds) if bounds.range.is_none() => {
                    bounds.values.iter().copied().map(Value::from).collect()
                }
                Kind::Integer(bounds) => bounds.span().take(most + 1).map(Value::from).collect(),
                Kind::Choice(names) => names.iter().map(|name| name.as_str().into()).collect(),
                Kind::Picks(numbers, counts) => {
                    counts.clone().map(|count| picks(numbers, count, &mut rng)).collect()
                }
                _ => continue,
            };
            if all.len() * values.len() > most {
                return None;
            }
            let with = |inputs: &Vec<Value>, value: &Value| {
                [&inputs[..at], std::slice::from_ref(value), &inputs[at + 1..]].concat()
            };
            all = all.iter().flat_map(|inputs| values.iter().map(move |value| with(inputs, value))).collect();
        }
        all.retain(|inputs| self.offers(inputs));
        Some(all)
    }

    /// Random seeds with the game parameters of `setting`. Of a player's picks, only their number is kept.
    pub fn inputs_like(&self, setting: &[Value], rng: &mut SeededRng) -> Vec<Value> {
        let mut inputs = self.ordinary_inputs(rng);
        for (at, param) in self
            .params
            .iter()
            .enumerate()
            .filter(|(_, it)| it.kind.is_game_parameter() && it.pinned.is_none())
        {
            inputs[at] = match (&param.kind, setting[at].items()) {
                (Kind::Picks(numbers, _), Some(items)) => {
                    picks(numbers, items.len().try_into().unwrap_or(0), rng)
                }
                _ => setting[at].clone(),
            };
        }
        inputs
    }
}

impl Param {
    /// A random value, as honest play gives it.
    pub fn ordinary_value(&self, rng: &mut SeededRng) -> Value {
        if let Some(pinned) = &self.pinned {
            return pinned.clone();
        }
        match &self.kind {
            Kind::Seed | Kind::Hex | Kind::CheckedHex | Kind::PastedHex | Kind::HexOf(_) => {
                rng.hex(self.kind.digits()).into()
            }
            Kind::Picks(numbers, counts) => picks(numbers, rng.integer(counts.clone()), rng),
            Kind::Text => {
                let len = *rng.pick(&[8, 10, 12, 16, 20]);
                rng.text(LETTERS_AND_DIGITS, len).into()
            }
            Kind::Nonce => rng.magnitude(6).into(),
            Kind::Integer(bounds) => usual(bounds, rng).into(),
            Kind::List(bounds) => (0..rng.integer(1..=12)).map(|_| usual(bounds, rng)).collect(),
            Kind::Amount => rng.magnitude(9).to_string().into(),
            Kind::Choice(names) => rng.pick(names).as_str().into(),
        }
    }
}

fn usual(bounds: &Bounds, rng: &mut SeededRng) -> i64 {
    if bounds.values.is_empty() { rng.integer(bounds.span()) } else { *rng.pick(&bounds.values) }
}

fn picks(numbers: &RangeInclusive<i64>, count: i64, rng: &mut SeededRng) -> Value {
    let mut picked = IndexSet::new();
    while picked.len() < usize::try_from(count).unwrap_or(0) {
        picked.insert(rng.integer(numbers.clone()));
    }
    picked.into_iter().collect()
}
