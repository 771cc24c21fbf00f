//! Two implementations that are asked the same, and all that they have answered.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use indexmap::IndexSet;

use super::field::Spot;
use crate::implementation::{Implementation, Question};
use crate::observation::{Gap, Got, Hashed, Response};
use crate::random::SeededRng;
use crate::rule::Forgery;
use crate::scheme::Op;
use crate::sync::lock;
use crate::text::shortened;
use crate::value::Value;
use crate::vector::{Edge, Vector};

const ODD_SEED: &str = "one side refuses a seed that is not 64 hex digits, as it may (clause 1.1)";

/// One of the two. Its only subject is the op of the comparison.
pub struct Side<'a> {
    pub implementation: &'a dyn Implementation,
    /// The numbers that are written in its source, if that can be read. Limits and borders are among them.
    pub literals: &'a [f64],
}

/// What one side did with a round.
#[derive(Clone, Debug)]
pub(super) struct Answer(Response);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Verdict {
    Agrees,
    Differs,
    Unasked(Gap, String),
}

pub(super) struct Round {
    pub vector: Vector,
    pub answers: [Answer; 2],
    pub verdict: Verdict,
    /// Where in a digest it aims, if it is forged.
    pub spot: Option<Spot>,
}

pub(super) struct Pair<'a> {
    pub op: &'a Op,
    pub sides: [Side<'a>; 2],
    pub rounds: Vec<Round>,
    pub rng: SeededRng,
}

impl Answer {
    pub fn value(&self) -> Option<&Value> {
        if let Response::Got(Got::Answer(value)) = &self.0 { Some(value) } else { None }
    }

    pub fn got(&self) -> Got {
        match &self.0 {
            Response::Got(got) => got.clone(),
            Response::Unasked(_, why) => Got::Unanswered(why.clone()),
        }
    }

    /// Whether two answers are the same to a player. Any two refusals are, but a crash or a hang is like nothing.
    pub fn is_like(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Response::Got(Got::Answer(a)), Response::Got(Got::Answer(b))) => is_alike(a, b),
            (Response::Got(Got::Refusal(_)), Response::Got(Got::Refusal(_))) => true,
            _ => false,
        }
    }

    /// Whether a side has done the same twice.
    pub fn repeats(&self, earlier: &Self) -> bool {
        self.value() == earlier.value()
    }
}

/// Whether two results are the same, as two languages may write one result.
pub fn is_alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_alike(a, b))
        }
        (Value::Record(fields), Value::Record(_)) => {
            let mut shared = fields.iter().filter_map(|(name, own)| Some((own, b.field(name)?))).peekable();
            shared.peek().is_some() && shared.all(|(a, b)| is_alike(a, b))
        }
        (Value::Number(a), Value::Number(b)) => a == b,
        (Value::Text(text), Value::Number(number)) | (Value::Number(number), Value::Text(text)) => {
            text.parse() == Ok(*number) && (significant(text) <= 17 || format!("{number:.0}") == *text)
        }
        // A large double is written with all its digits, or with no more than the 17 that identify it.
        (Value::Text(a), Value::Text(b)) => a == b || is_short_for(a, b) || is_short_for(b, a),
        _ => a == b,
    }
}

fn significant(number: &str) -> usize {
    number.split(['e', 'E']).next().unwrap_or_default().replace(['.', '-'], "").trim_matches('0').len()
}

fn is_short_for(short: &str, exact: &str) -> bool {
    let double = short.parse::<f64>().ok().filter(|double| double.abs() >= 2_f64.powi(53));
    double.is_some_and(|double| double.to_string() == short && format!("{double:.0}") == exact)
}

impl Round {
    fn new(vector: Vector, answers: [Answer; 2], spot: Option<Spot>) -> Self {
        let is_refusal = |answer: &Answer| matches!(answer.0, Response::Got(Got::Refusal(_)));
        let verdict = match &answers {
            [Answer(Response::Unasked(gap, why)), _] | [_, Answer(Response::Unasked(gap, why))] => {
                Verdict::Unasked(*gap, why.clone())
            }
            [left, right] if left.is_like(right) => Verdict::Agrees,
            _ if vector.may_refuse() && answers.iter().any(is_refusal) => {
                Verdict::Unasked(Gap::Excused, ODD_SEED.into())
            }
            _ => Verdict::Differs,
        };
        Self { vector, answers, verdict, spot }
    }

    pub fn differs(&self) -> bool {
        self.verdict == Verdict::Differs
    }
}

impl<'a> Pair<'a> {
    pub fn new(op: &'a Op, sides: [Side<'a>; 2], seed: &str) -> Self {
        Self { op, sides, rounds: Vec::new(), rng: SeededRng::new(&[seed, "diff"]) }
    }

    pub fn names(&self) -> [&str; 2] {
        [0, 1].map(|side| self.sides[side].implementation.subjects()[0].label.as_str())
    }

    pub fn label(&self) -> String {
        self.names().join(" against ")
    }

    /// The numbers that are written in either side.
    pub fn literals(&self) -> Vec<f64> {
        let all = self.sides.iter().flat_map(|side| side.literals).map(|literal| literal.to_bits());
        IndexSet::<u64>::from_iter(all).into_iter().map(f64::from_bits).collect()
    }

    pub fn is_slow(&self) -> bool {
        self.sides.iter().any(|side| side.implementation.is_slow())
    }

    /// A vector of the op. Nothing is expected of it but some result.
    pub fn vector(&self, input: Vec<Value>, forged: Vec<Forgery>, edge: Option<Arc<Edge>>) -> Vector {
        Vector { input, forged, expected: Some(Value::Null), edge }
    }

    /// What both sides do with each vector. No record is kept.
    pub fn try_out(&self, vectors: Vec<(Vector, Option<Spot>)>) -> Result<Vec<Round>, String> {
        let key = |vector: &Vector| (vector.input.clone(), vector.forged.clone());
        let places: HashMap<_, usize> = vectors.iter().map(|(vector, _)| key(vector)).zip(0..).collect();
        let ask = |side: &Side<'_>| {
            let answers = Mutex::new(vec![None; vectors.len()]);
            let mut questions =
                vectors.iter().map(|(vector, _)| Question { subject: 0, mark: 0, vector: vector.clone() });
            side.implementation.ask(&mut questions, &|question, response| {
                lock(&answers)[places[&key(&question.vector)]] = Some(Answer(response));
            })?;
            Ok::<_, String>(std::mem::take(&mut *lock(&answers)))
        };
        let (left, right) = both(|side| ask(&self.sides[side]));
        let (left, right, lost) =
            (left?, right?, Answer(Response::Unasked(Gap::Lost, "the run was interrupted".into())));
        let round = |(vector, spot): &(Vector, Option<Spot>)| {
            let answers = [&left, &right]
                .map(|answers| answers[places[&key(vector)]].as_ref().unwrap_or(&lost).clone());
            Round::new(vector.clone(), answers, spot.clone())
        };
        Ok(vectors.iter().map(round).collect())
    }

    /// Asks both sides each vector, and keeps what they do.
    pub fn ask(&mut self, vectors: Vec<(Vector, Option<Spot>)>) -> Result<&[Round], String> {
        let (first, rounds) = (self.rounds.len(), self.try_out(vectors)?);
        self.rounds.extend(rounds);
        Ok(&self.rounds[first..])
    }

    /// The hashes that each side computes for a vector, which are none if it shows none.
    pub fn hashes(&self, vector: &Vector) -> [Vec<Hashed>; 2] {
        both(|side| {
            self.sides[side]
                .implementation
                .hashes(0, &[vector])
                .and_then(|mut all| all.pop())
                .unwrap_or_default()
        })
        .into()
    }

    pub fn ordinary(&self) -> impl Iterator<Item = &Round> {
        self.rounds.iter().filter(|round| round.vector.edge.is_none())
    }

    /// What each side did with the first round.
    pub fn first_failure(&self) -> String {
        let first =
            self.ordinary().next().into_iter().flat_map(|round| self.names().into_iter().zip(&round.answers));
        Vec::from_iter(
            first.map(|(name, answer)| format!("{name}: {}", shortened(&answer.got().to_string(), 300))),
        )
        .join("; ")
    }

    /// The fields of a record that just one side gives.
    pub fn lone_fields(&self) -> Vec<String> {
        let mut names = IndexSet::new();
        for round in self.ordinary() {
            if let [Some(left @ Value::Record(a)), Some(right @ Value::Record(b))] =
                round.answers.each_ref().map(Answer::value)
            {
                let is_lone = |name: &&String| left.field(name).is_none() || right.field(name).is_none();
                names.extend(a.iter().chain(b).map(|(name, _)| name).filter(is_lone).cloned());
            }
        }
        names.into_iter().collect()
    }
}

/// Does the same work for both sides at once.
fn both<T: Send>(work: impl Fn(usize) -> T + Sync) -> (T, T) {
    std::thread::scope(|scope| {
        let right = scope.spawn(|| work(1));
        (work(0), right.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
