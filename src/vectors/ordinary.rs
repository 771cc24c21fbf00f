//! The inputs of honest rounds.

use crate::random::Dice;
use crate::reference::{Bounds, Input, Kind, Param, Rule};

const LETTERS_AND_DIGITS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/// How often inputs are drawn in search of a bet that a casino offers. Fixed inputs may leave none.
const TRIES: usize = 200;

/// Random inputs, as honest play gives them. They are a bet on offer unless the op has none.
pub fn ordinary_inputs(rule: &Rule, dice: &mut Dice) -> Vec<Input> {
    let mut draw = || -> Vec<Input> { rule.params.iter().map(|param| ordinary_value(param, dice)).collect() };
    let offered = (0..TRIES).map(|_| draw()).find(|inputs| crate::edges::is_offered(rule, inputs));
    offered.unwrap_or_else(draw)
}

/// A random value for one input.
pub fn ordinary_value(param: &Param, dice: &mut Dice) -> Input {
    if let Some(pinned) = &param.pinned {
        return pinned.clone();
    }
    match &param.kind {
        Kind::Seed | Kind::Hex | Kind::CheckedHex | Kind::PastedHex => Input::Text(dice.hex(64)),
        Kind::Text => {
            let len = *dice.pick(&[8, 10, 12, 16, 20]);
            Input::Text(dice.text(LETTERS_AND_DIGITS, len))
        }
        Kind::Nonce => Input::Integer(dice.magnitude(6)),
        Kind::Integer(bounds) => Input::Integer(usual(bounds, dice)),
        Kind::List(bounds) => Input::List((0..dice.integer(1..=12)).map(|_| usual(bounds, dice)).collect()),
        Kind::Amount => Input::Text(dice.magnitude(9).to_string()),
        Kind::Side => (*dice.pick(&["under", "over"])).into(),
    }
}

fn usual(bounds: &Bounds, dice: &mut Dice) -> i64 {
    if bounds.values.is_empty() { dice.integer(bounds.span()) } else { *dice.pick(&bounds.values) }
}
