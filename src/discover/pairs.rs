//! Pairs the functions of two implementations, and finds the shape of each.

use std::collections::HashSet;

use fairvec_harness::StartError;

use super::asker::Asker;
use super::names::{argument_for, leaves, takes_seeds};
use crate::diff::is_alike;
use crate::random::SeededRng;
use crate::rule::Param;
use crate::scheme::{Op, USUAL_INPUTS, parse_inputs};
use crate::value::Value;
use crate::vector::Vector;
use crate::verifier::{Check, Patience, json_paths, plain_key};

/// How many rounds each function is tried on.
const ROUNDS: usize = 24;
/// The inputs that a parameter's name can show. Any other needs its values from the user.
const KNOWN: [&str; 6] = ["server_seed", "game_hash", "client_seed", "salt", "nonce", "amount"];
/// Words of a function's name that say nothing of its game.
const FILLERS: [&str; 10] =
    ["get", "verify", "calculate", "compute", "calc", "generate", "play", "result", "outcome", "game"];

/// One way to read a function's results, with the answers that this gives.
type Reading = (Check, Vec<Option<Value>>);

/// A function, and what it gave.
pub struct Function {
    pub check: Check,
    pub params: Vec<String>,
    /// Its inputs as `inputs` lists them, unless the name of a parameter shows none.
    pub inputs: Option<String>,
    readings: Vec<Reading>,
}

impl Function {
    /// Whether it looks like a game, so that it must not be passed over in silence.
    pub fn is_game(&self) -> bool {
        takes_seeds(&self.params)
    }

    fn plain_name(&self) -> String {
        let name = plain_key(self.check.name().rsplit('.').next().unwrap_or_default());
        Some(FILLERS.iter().fold(name.clone(), |name, filler| name.replace(filler, "")))
            .filter(|it| !it.is_empty())
            .unwrap_or(name)
    }
}

/// The `args` for some parameters, and their inputs in the standard order, if each name shows its input.
fn arguments(params: &[String]) -> Option<(String, String)> {
    let mut used = Vec::new();
    let mut input =
        |name: &str| argument_for(name, &KNOWN).filter(|it| KNOWN.contains(it)).inspect(|it| used.push(*it));
    let mut args = Vec::new();
    for param in params {
        args.push(match param.starts_with('{') {
            true => format!(
                "{{{}}}",
                leaves(param)
                    .map(|key| Some(format!("{key}: {}", input(key)?)))
                    .collect::<Option<Vec<_>>>()?
                    .join(", ")
            ),
            false => input(param)?.to_owned(),
        });
    }
    let inputs: Vec<&str> = KNOWN.into_iter().filter(|known| used.contains(known)).collect();
    (inputs.len() == used.len() && !used.is_empty()).then(|| (args.join(", "), inputs.join(", ")))
}

/// Tries those functions of a file or classpath that `confirm` keeps.
pub fn functions(
    place: &Check,
    patience: Patience,
    confirm: impl Fn(Vec<String>) -> Result<Vec<String>, StartError>,
) -> Result<Vec<Function>, StartError> {
    let (mut asker, mut found) = (Asker::start(place, patience)?, Vec::new());
    for name in confirm(asker.functions().to_vec())? {
        let params =
            asker.greeting().and_then(|greeting| greeting.params.get(&name)).cloned().unwrap_or_default();
        // Compiled code may have lost the names of its parameters.
        let nameless = (params.len() == 3 && params.iter().all(|it| it.starts_with("arg")))
            .then(|| (USUAL_INPUTS.to_owned(), USUAL_INPUTS.to_owned()));
        let (check, layout) = (place.with_function(&name), arguments(&params).or(nameless));
        let mut function = Function { check, params, inputs: None, readings: Vec::new() };
        if let Some((args, inputs)) = layout {
            function.check.shape.args = Some(args).filter(|args| *args != inputs);
            asker.begin()?;
            function.readings =
                readings(&mut asker, &function.check, parse_inputs(&inputs).unwrap_or_default())?;
            function.inputs = Some(inputs);
        }
        found.push(function);
    }
    Ok(found)
}

/// Asks a function some rounds, and reads its results whole, in each field, and in hundredths.
fn readings(asker: &mut Asker<'_>, check: &Check, params: Vec<Param>) -> Result<Vec<Reading>, StartError> {
    let (op, mut rng) = (Op::of_inputs("diff/trial".to_owned(), params), SeededRng::new(&["pairs"]));
    let round = |_| Vector {
        input: op.rule.ordinary_inputs(&mut rng),
        forged: Vec::new(),
        expected: None,
        edge: None,
    };
    let (rounds, Ok(binding)): (Vec<Vector>, _) = ((0..ROUNDS).map(round).collect(), check.bind_untyped(&op))
    else {
        return Ok(Vec::new());
    };
    asker.ask([(&binding, &rounds[..])].into_iter())?;
    let results = asker.results(&binding, &rounds);
    let paths = results.iter().flatten().next().map(|first| json_paths(first)).unwrap_or_default();
    let fields =
        [None].into_iter().chain(paths.into_iter().filter(|it| !it.starts_with(char::is_numeric)).map(Some));
    let shapes = fields.flat_map(|field| {
        [None, Some(0.01)].map(|unit| check.reshaped(|it| (it.field, it.unit) = (field.clone(), unit)))
    });
    let read = |check: Check| {
        let binding = check.bind_untyped(&op).ok()?;
        let answers: Vec<Option<Value>> = results.iter().map(|result| binding.answer((*result)?)).collect();
        let is_echo = |at: usize| {
            rounds.iter().zip(&answers).all(|(round, answer)| answer.as_ref() == Some(&round.input[at]))
        };
        let varies = answers.iter().flatten().collect::<HashSet<_>>().len() > 1;
        (varies && !(0..op.rule.params.len()).any(is_echo)).then_some((check, answers))
    };
    Ok(shapes.filter_map(read).collect())
}

/// The shapes in which two functions agree on nearly every round, the plainest first.
fn agreeing(left: &Function, right: &Function) -> Option<[Check; 2]> {
    let shapes = left.readings.iter().flat_map(|left| right.readings.iter().map(move |right| (left, right)));
    let shapes = shapes.filter(|((a, _), (b, _))| a.shape.unit.is_none() || b.shape.unit.is_none());
    let alike = |a: &[Option<Value>], b: &[Option<Value>]| {
        a.iter()
            .zip(b)
            .filter(|(a, b)| a.as_ref().zip(b.as_ref()).is_some_and(|(a, b)| is_alike(a, b)))
            .count()
    };
    let mut shapes =
        shapes.filter(|((_, a), (_, b))| left.inputs == right.inputs && alike(a, b) * 8 >= ROUNDS * 7);
    shapes.next().map(|((a, _), (b, _))| [a.clone(), b.clone()])
}

/// For each function on the right, the one on the left that is its counterpart, and the shapes of both.
/// Names come before answers, since two that differ on every round are still a pair.
pub fn paired(left: &[Function], right: &[Function]) -> Vec<Option<(usize, [Check; 2])>> {
    let by_name = |own: &Function| left.iter().position(|other| other.plain_name() == own.plain_name());
    let named: HashSet<usize> = right.iter().filter_map(by_name).collect();
    let pair = |own: &Function| match by_name(own) {
        Some(at) => {
            Some((at, agreeing(&left[at], own).unwrap_or([left[at].check.clone(), own.check.clone()])))
        }
        None => (0..left.len())
            .filter(|at| !named.contains(at))
            .find_map(|at| Some((at, agreeing(&left[at], own)?))),
    };
    right.iter().map(pair).collect()
}
