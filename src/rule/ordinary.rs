//! The inputs of honest rounds.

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
}

impl Param {
    /// A random value, as honest play gives it.
    pub fn ordinary_value(&self, rng: &mut SeededRng) -> Value {
        if let Some(pinned) = &self.pinned {
            return pinned.clone();
        }
        match &self.kind {
            Kind::Seed | Kind::Hex | Kind::CheckedHex | Kind::PastedHex => rng.hex(64).into(),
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
