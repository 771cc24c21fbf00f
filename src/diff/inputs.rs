//! The rounds with real seeds: the edges of each input, each combination of few parameters, and ordinary rounds.

use std::collections::HashSet;

use super::pair::Pair;
use crate::edges;
use crate::exam::{Extent, Selection};
use crate::rule::{Kind, Param, Rule};
use crate::scheme::Op;
use crate::value::Value;
use crate::vector::family::{AMOUNTS, ODD_SEEDS, PARAMETERS};
use crate::vector::{Edge, Reach, Vector};

/// Up to this many combinations of game parameters are each asked.
const MAX_COMBINATIONS: usize = 20_000;
/// How many ordinary rounds a slow side gets, and how many of each kind of edge.
const FEW: usize = 20;
/// How many amounts of each length are asked.
const AMOUNTS_OF_A_LENGTH: usize = 200;

pub(super) fn ask(pair: &mut Pair<'_>, selection: &Selection) -> Result<(), String> {
    let (op, is_small) = (pair.op, pair.is_slow() && selection.extent != Extent::Everything);
    let random = if is_small && !selection.is_random_given {
        FEW as u64
    } else {
        selection.recipe.random.max(FEW as u64)
    };
    let ordinary: Vec<_> = (0..random).map(|_| op.rule.ordinary_inputs(&mut pair.rng)).collect();
    pair.ask(ordinary.into_iter().map(|input| (pair.vector(input, Vec::new(), None), None)).collect())?;

    let answers: HashSet<_> = pair.ordinary().map(|round| round.answers[0].value()).collect();
    // Where there are few results, a wrong digest often gives the right one, so each edge is asked more often.
    let copies = if is_small || answers.len() > 100 { 1 } else { 12 };
    let seeds = (0..copies).map(|copy| format!("{} {copy}", selection.recipe.seed));
    let mut vectors: Vec<Vector> = seeds.flat_map(|seed| edges::unmined(op, &seed, &[]).vectors).collect();
    let as_bytes = seeds_as_bytes(pair);
    // Text that is not hex is no seed of such a casino's, and each language makes its own of it.
    vectors.retain(|it| it.family() != &ODD_SEEDS || as_bytes.iter().all(|&at| is_plain_hex(&it.input[at])));
    let chosen = [combinations(pair), amounts(pair)];
    vectors.extend(chosen.into_iter().flat_map(|all| all.into_iter().step_by(if is_small { 50 } else { 1 })));
    let mut seen = HashSet::new();
    vectors.retain(|vector| op.rule.keeps_pins(&vector.input) && seen.insert(vector.input.clone()));
    pair.ask(vectors.into_iter().map(|it| (pair.vector(it.input, Vec::new(), it.edge), None)).collect())
        .map(drop)
}

fn is_plain_hex(seed: &Value) -> bool {
    seed.text().is_some_and(|text| text.len() % 2 == 0 && text.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// The positions of the seeds that a side decodes from hex before it hashes them.
fn seeds_as_bytes(pair: &Pair<'_>) -> Vec<usize> {
    let vector = &pair.rounds[0].vector;
    let shown = pair.hashes(vector).concat();
    let parts: Vec<&Vec<u8>> =
        shown.iter().flat_map(|it| it.call.key.iter().chain([&it.call.message])).collect();
    let is_decoded = |at: &usize| {
        let bytes = vector.input[*at].text().and_then(|text| hex::decode(text).ok()).unwrap_or_default();
        parts.iter().any(|part| super::chain::contains(part, &bytes))
    };
    pair.op.rule.inputs_where(|kind| *kind == Kind::Seed).into_iter().filter(is_decoded).collect()
}

fn combinations(pair: &mut Pair<'_>) -> Vec<Vector> {
    let Op { rule, .. } = pair.op;
    let settings = rule.settings(MAX_COMBINATIONS).filter(|settings| settings.len() > 1).unwrap_or_default();
    let edge = Edge::new(&PARAMETERS, "each combination", Reach::Typed);
    // With seeds or an amount among the inputs, one round of a combination shows little.
    let rounds = if is_settled(rule) { 1 } else { (MAX_COMBINATIONS / settings.len().max(1)).min(100) };
    let inputs: Vec<_> =
        (0..rounds).flat_map(|_| &settings).map(|it| rule.inputs_like(it, &mut pair.rng)).collect();
    inputs.into_iter().map(|input| pair.vector(input, Vec::new(), Some(edge.clone()))).collect()
}

/// Whether the game parameters are all the inputs that there are.
fn is_settled(rule: &Rule) -> bool {
    rule.params.iter().all(|Param { kind, .. }| kind.is_game_parameter())
}

/// Amounts of each length, of which some are multiples of a parameter or lie just below one.
fn amounts(pair: &mut Pair<'_>) -> Vec<Vector> {
    let (rule, mut vectors) = (&pair.op.rule, Vec::new());
    for (at, digits) in rule
        .inputs_where(|kind| *kind == Kind::Amount)
        .into_iter()
        .flat_map(|at| (1..=30).map(move |it| (at, it)))
    {
        let edge = Edge::new(&AMOUNTS, format!("{}: of {digits} digits", rule.params[at].name), Reach::Typed);
        for nth in 0..AMOUNTS_OF_A_LENGTH {
            let mut input = rule.ordinary_inputs(&mut pair.rng);
            let amount: i128 = pair.rng.text(b"0123456789", digits).parse().unwrap_or(0);
            let divisor = input.iter().find_map(Value::integer).filter(|&it| it > 0).map_or(1, i128::from);
            let amount =
                [amount, amount / divisor * divisor, (amount / divisor * divisor - 1).max(0)][nth % 3];
            input[at] = amount.to_string().into();
            vectors.push(pair.vector(input, Vec::new(), Some(edge.clone())));
        }
    }
    vectors
}
