//! Finds the rule of a function. Ordinary rounds give a rule with open points, and forged digests then settle them.

use std::collections::HashMap;
use std::sync::Mutex;

use super::sample::{Sample, Seen, in_units};
use super::{Declined, Fit, Inference, shown};
use crate::edges;
use crate::engine::HashCall;
use crate::implementation::{Implementation, Question};
use crate::observation::{Got, Response};
use crate::random::SeededRng;
use crate::rule::{Digest, Endian, Forgery, Kind, Rule};
use crate::scheme::Op;
use crate::suite::DEFAULT_SEED;
use crate::sync::lock;
use crate::text::shortened;
use crate::value::Value;
use crate::vector::Vector;

/// How many ordinary rounds are asked. They are enough to meet an instant bust several times.
const ORDINARY: usize = 600;
/// How many steps of the function are found by bisection.
const STEPS: usize = 24;
/// How often the edges of the rule so far are asked. The answers may show another rule, with other edges.
const TURNS: usize = 3;
/// A nonce that cannot be mistaken for fixed text or a counter.
const TELLING_NONCE: i64 = 738_592_467;

/// The inputs of a question, and its forged digests.
type Asked = (Vec<Value>, Vec<Forgery>);

struct Function<'a> {
    implementation: &'a dyn Implementation,
    /// Its inputs, as a rule that only lists them.
    inputs: &'a Rule,
    rng: SeededRng,
}

/// The rule of an implementation whose one subject is a list of inputs.
pub fn from_function(implementation: &dyn Implementation) -> Result<Fit, Declined> {
    let inputs = &implementation.subjects()[0].op.rule;
    let mut function = Function { implementation, inputs, rng: SeededRng::new(&["infer"]) };
    let (mut sample, sources) = (function.ordinary_rounds()?, function.sources());
    let mut fit = Inference::default().run(&sample, &sources)?;
    if implementation.why_unforgeable().is_some() || !function.takes_forgeries(&fit.op, sample.places)? {
        return Ok(fit);
    }
    sample.probes = function.bisect(&fit.op.rule, sample.places)?;
    for _ in 0..TURNS {
        let keys = fit.draft.main_keys();
        sample.probes.extend(function.ask_edges(&fit.op, sample.places)?);
        fit = Inference::default().run(&sample, &sources).map_err(|_| unexplained(&fit, &sample))?;
        if fit.draft.main_keys() == keys {
            break;
        }
    }
    Ok(fit)
}

/// Names a forged round on which the function leaves the rule that it follows on ordinary ones.
fn unexplained(fit: &Fit, sample: &Sample) -> Declined {
    let mut outcomes = sample.probes.iter().map(|probe| (probe, sample.play(&fit.op.rule, probe)));
    let example = outcomes.find(|(probe, outcome)| outcome.is_ok() && !probe.is_explained_by(outcome));
    let example = example.and_then(|(probe, outcome)| {
        let (digest, gives, due) = (probe.forged.first()?.digest, probe.result.json(), outcome.ok()?.json());
        Some(format!(
            ". For the digest {digest} it gives {}, not {}",
            shortened(&gives, 200),
            shortened(&due, 200)
        ))
    });
    Declined(format!(
        "on ordinary rounds the function follows this rule:\n{}but on the edges no reading of that rule fits it{}",
        super::draft::lines(&fit.draft.main_keys()),
        example.unwrap_or_default()
    ))
}

impl Function<'_> {
    /// What it does with each question.
    fn ask(&self, questions: &[Asked]) -> Result<Vec<Option<Got>>, Declined> {
        let answers = Mutex::new(HashMap::new());
        let vector =
            |(input, forged): Asked| Vector { input, forged, expected: Some(Value::Null), edge: None };
        let mut all = questions.iter().map(|it| Question { subject: 0, mark: 0, vector: vector(it.clone()) });
        let on_response = |question: Question, response| {
            if let Response::Got(got) = response {
                lock(&answers).insert((question.vector.input, question.vector.forged), got);
            }
        };
        self.implementation.ask(&mut all, &on_response).map_err(Declined)?;
        let answers = lock(&answers);
        Ok(questions.iter().map(|question| answers.get(question).cloned()).collect())
    }

    /// The rounds that some questions make, but for those whose answer is no result and no refusal.
    fn rounds(&self, questions: Vec<Asked>, places: usize) -> Result<Vec<Seen>, Declined> {
        let answers = self.ask(&questions)?;
        let seen = |((inputs, forged), got): (Asked, Option<Got>)| match got? {
            Got::Answer(answer) if !answer.leaves().contains(&&Value::Null) => {
                Some(Seen { inputs, forged, result: in_units(&as_numbers(&answer), places) })
            }
            Got::Refusal(_) => Some(Seen { inputs, forged, result: Value::Null }),
            _ => None,
        };
        Ok(questions.into_iter().zip(answers).filter_map(seen).collect())
    }

    fn ordinary_rounds(&mut self) -> Result<Sample, Declined> {
        let questions =
            Vec::from_iter((0..ORDINARY).map(|_| (self.inputs.ordinary_inputs(&mut self.rng), Vec::new())));
        let mut rounds = self.rounds(questions.clone(), 0)?;
        rounds.retain(|round| round.result != Value::Null);
        if rounds.is_empty() {
            let got = self.ask(&questions[..1])?.remove(0).map(|got| shortened(&got.to_string(), 300));
            return Err(Declined(format!("the function gives no result: {}", got.unwrap_or_default())));
        }
        let names = self.inputs.params.iter().map(|param| param.name.clone()).collect();
        Ok(Sample::new(names, rounds.into_iter().map(|round| (round.inputs, round.result)).collect(), 0))
    }

    fn sources(&mut self) -> Vec<super::Source> {
        let mut input = self.inputs.ordinary_inputs(&mut self.rng);
        let nonces = self.inputs.inputs_where(|kind| *kind == Kind::Nonce);
        nonces.into_iter().for_each(|at| input[at] = TELLING_NONCE.into());
        let vector = Vector { input, forged: Vec::new(), expected: Some(Value::Null), edge: None };
        let hashes = self.implementation.hashes(0, &[&vector]).and_then(|mut all| all.pop());
        shown::sources(&hashes.unwrap_or_default(), &vector.input)
    }

    /// A question for the function from a vector of a rule, which may take fewer inputs.
    fn question(&mut self, rule: &Rule, input: &[Value], forged: Vec<Forgery>) -> Option<Asked> {
        let mut all = self.inputs.ordinary_inputs(&mut self.rng);
        for (param, value) in rule.params.iter().zip(input) {
            all[self.inputs.params.iter().position(|own| own.name == param.name)?] = value.clone();
        }
        self.inputs.keeps_pins(&all).then_some((all, forged))
    }

    /// An op with the function's fixed inputs, and with its open points only if `is_open`.
    fn pinned(&self, op: &Op, is_open: bool) -> Op {
        let (mut op, mut params) = (op.clone(), op.rule.params.to_vec());
        for param in &mut params {
            param.pinned =
                self.inputs.params.iter().find(|own| own.name == param.name).and_then(|it| it.pinned.clone());
        }
        (op.rule.params, op.rule.open) =
            (params.into(), if is_open { op.rule.open } else { Default::default() });
        op
    }

    fn takes_forgeries(&mut self, op: &Op, places: usize) -> Result<bool, Declined> {
        let op = self.pinned(op, true);
        let probes = edges::probes(&op);
        let questions =
            probes.iter().filter_map(|it| self.question(&op.rule, &it.input, it.forged.clone())).collect();
        let results = self.rounds(questions, places)?.into_iter().map(|round| Some(round.result));
        let sorted = |mut result: Option<Value>| {
            result.iter_mut().filter(|_| op.is_order_free).for_each(Value::sort);
            result
        };
        Ok(!probes.is_empty() && results.map(sorted).eq(probes.into_iter().map(|probe| probe.expected)))
    }

    /// Its answers on the forged edges of an op, and on a digest whose every word is the highest.
    fn ask_edges(&mut self, op: &Op, places: usize) -> Result<Vec<Seen>, Declined> {
        let op = self.pinned(op, false);
        let vectors = edges::unmined(&op, DEFAULT_SEED, &edges::targets(&op)).vectors;
        let forged = vectors.into_iter().filter(|vector| !vector.forged.is_empty());
        let mut questions =
            Vec::from_iter(forged.filter_map(|it| self.question(&op.rule, &it.input, it.forged)));
        questions.extend(self.forged(&op.rule, |digest| digest.bytes_mut().fill(0xff)));
        self.rounds(questions, places)
    }

    /// A round with new seeds, in which the first digest that the rule reads is edited.
    fn forged(&mut self, rule: &Rule, edit: impl FnOnce(&mut Digest)) -> Option<Asked> {
        let all = self.inputs.ordinary_inputs(&mut self.rng);
        let own =
            rule.params.iter().map(|param| self.inputs.params.iter().position(|it| it.name == param.name));
        let own: Vec<Value> = own.map(|at| Some(all[at?].clone())).collect::<Option<_>>()?;
        let mut hashes = Vec::<(usize, HashCall, Digest)>::new();
        drop(rule.run_with(&own, &[], &mut [&mut hashes]));
        let (.., real) = hashes.into_iter().find(|(stream, ..)| stream + 1 == rule.streams.len())?;
        let mut digest = real;
        edit(&mut digest);
        Some((all, vec![Forgery { real, digest }]))
    }

    /// Pairs of rounds whose first 64 bits differ by one, and whose results differ. They show the function's own
    /// steps, which depend on the width of its word and on its arithmetic.
    fn bisect(&mut self, rule: &Rule, places: usize) -> Result<Vec<Seen>, Declined> {
        let start = rule.draws().first().map_or(0, |draw| draw.read.start);
        let rounds = (0..STEPS).filter_map(|_| self.forged(rule, |_| ()));
        let rounds = Vec::from_iter(rounds.filter(|(_, forged)| start + 64 <= forged[0].real.bits()));
        let at = |words: Vec<u64>| {
            let mut questions = rounds.clone();
            for ((_, forged), word) in questions.iter_mut().zip(words) {
                forged[0].digest.set_word(start, 64, Endian::Big, word);
            }
            questions
        };
        // Each search starts between a random word and one of the two ends.
        let mut span =
            |nth: usize| (self.rng.word(&(0..=u64::MAX)), [1 << 40, u64::MAX - (1 << 40)][nth % 2]);
        let (mut near, mut far): (Vec<u64>, Vec<u64>) = (0..rounds.len()).map(&mut span).unzip();
        let first = self.ask(&at(near.clone()))?;
        for _ in 0..u64::BITS {
            let middle = Vec::from_iter(near.iter().zip(&far).map(|(near, far)| near.midpoint(*far)));
            for (nth, answer) in self.ask(&at(middle.clone()))?.into_iter().enumerate() {
                *if answer == first[nth] { &mut near[nth] } else { &mut far[nth] } = middle[nth];
            }
        }
        self.rounds([at(near), at(far)].concat(), places)
    }
}

/// A result with each short text that is a number, such as "71.11", as that number.
fn as_numbers(result: &Value) -> Value {
    let number = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite() && text.len() < 32);
    result.map_leaves(&|leaf| number(leaf.text()?).map(Value::from))
}
