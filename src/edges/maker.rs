//! Makes edge vectors from chosen inputs.

use std::collections::HashMap;
use std::sync::Arc;

use super::target::{DigestTarget, TRIALS};
use crate::random::SeededRng;
use crate::rule::{Kind, Rule};
use crate::scheme::Op;
use crate::value::Value;
use crate::vector::family::RARE_RESULTS;
use crate::vector::{Edge, Family, Reach, Vector};

/// Where nearly every round has one answer: how many rounds are tried in search of another, for the first value
/// of an edge and for each later one.
const SEARCHED: [usize; 2] = [50_000, 200];
/// A seed or nonce gets vectors until a verifier that hashes it wrongly passes them all one time in this many.
const LUCK: f64 = 64.0;
/// Each of those vectors is the one with the rarest answer among this many rounds.
const CHOICES: usize = 16;

pub(super) struct Maker<'a> {
    pub op: &'a Op,
    pub rule: &'a Rule,
    pub vectors: Vec<Vector>,
    seed: &'a str,
    /// A round with many draws, so that a wrong digest seldom gives the right answer by chance.
    round: DigestTarget<'a>,
    /// How often each seed or nonce is tried, since an op with few answers forgives a wrong one.
    copies: usize,
    /// How often each answer came up in [`TRIALS`] rounds.
    answers: HashMap<Value, usize>,
    /// The answer of nearly every round, if there is one. It says nothing of what was hashed.
    usual: Option<Value>,
    /// The likeliest way to a rare result.
    rare: Option<&'a DigestTarget<'a>>,
}

impl<'a> Maker<'a> {
    pub fn new(op: &'a Op, seed: &'a str, targets: &'a [DigestTarget<'a>]) -> Self {
        let (rule, round) = (&op.rule, DigestTarget::anything(&op.rule));
        let answers = round.answers(rule);
        let copies = match answers.len() {
            ..16 => 3,
            16..45 => 2,
            _ => 1,
        };
        let usual = answers.iter().find(|(_, count)| rule.hashes() && *count * 4 > TRIALS * 3);
        let rare = targets.iter().filter(|target| target.edge.family == &RARE_RESULTS);
        let rare = rare.max_by(|a, b| a.edge.reach.weight().total_cmp(&b.edge.reach.weight()));
        Self {
            op,
            rule,
            vectors: Vec::new(),
            seed,
            round,
            copies,
            usual: usual.map(|(answer, _)| answer.clone()),
            answers,
            rare,
        }
    }

    /// A stream for one edge alone, so that a new edge changes no vector that exists.
    pub fn rng(&self, family: &Family, name: &str) -> SeededRng {
        SeededRng::new(&[self.seed, &self.op.name, family.name, name])
    }

    /// Random seeds, in a round with many draws.
    pub fn inputs(&self, rng: &mut SeededRng) -> Vec<Value> {
        self.round.inputs(self.rule, rng)
    }

    /// Vectors with each of `values` at `position`, and random inputs around it.
    pub fn vary(
        &mut self,
        family: &'static Family,
        name: &str,
        reach: Reach,
        position: usize,
        values: impl IntoIterator<Item = Value>,
    ) {
        let param = &self.rule.params[position];
        let edge = Edge::new(family, format!("{}: {name}", param.name), reach);
        let values: Vec<Value> = values.into_iter().collect();
        // An edge with one value has no others to back it up.
        let copies = if values.len() == 1 { self.copies + 2 } else { self.copies };
        for (nth, value) in values.into_iter().enumerate() {
            let mut rng = self.rng(family, &format!("{}: {}", edge.name, value.typed()));
            let first = self.vectors.len();
            for _ in 0..if value.typed().len() < 100 { copies } else { 1 } {
                self.add(self.inputs_with(position, &value, &mut rng), &edge);
            }
            if self.rule.hashes() && (param.kind == Kind::Nonce || param.kind.is_seed()) {
                if self.usual.is_some() {
                    self.add_unusual(position, &value, &edge, SEARCHED[nth.min(1)], &mut rng);
                }
                self.add_until_sure(first, position, &value, &edge, &mut rng);
            }
        }
    }

    fn inputs_with(&self, position: usize, value: &Value, rng: &mut SeededRng) -> Vec<Value> {
        let mut input = self.inputs(rng);
        input[position] = value.clone();
        input
    }

    /// About how often a round with another digest has this vector's answer.
    #[expect(clippy::cast_precision_loss, reason = "the counts are small")]
    fn chance_of(&self, vector: &Vector) -> f64 {
        let count = vector.expected.as_ref().and_then(|answer| self.answers.get(answer));
        (count.unwrap_or(&0) + 1) as f64 / (TRIALS + 1) as f64
    }

    /// More vectors with this value, until those from `first` on can hardly all be passed by luck.
    fn add_until_sure(
        &mut self,
        first: usize,
        position: usize,
        value: &Value,
        edge: &Arc<Edge>,
        rng: &mut SeededRng,
    ) {
        let mut luck: f64 = self.vectors[first..].iter().map(|vector| self.chance_of(vector)).product();
        while self.vectors.len() > first && luck * LUCK > 1.0 {
            let rounds = (0..CHOICES).map(|_| self.inputs_with(position, value, rng));
            let rounds = rounds.filter_map(|input| self.vector(input, edge));
            let rounds = rounds.filter(|vector| vector.expected.is_some() && self.chance_of(vector) < 0.9);
            let Some(rarest) = rounds.min_by(|a, b| self.chance_of(a).total_cmp(&self.chance_of(b))) else {
                return;
            };
            luck *= self.chance_of(&rarest);
            self.vectors.push(rarest);
        }
    }

    /// A vector with this value whose answer is not the usual one: by real seeds if `tries` find some.
    fn add_unusual(
        &mut self,
        position: usize,
        value: &Value,
        edge: &Arc<Edge>,
        tries: usize,
        rng: &mut SeededRng,
    ) {
        let round = |rng: &mut SeededRng| self.inputs_with(position, value, rng);
        let is_unusual =
            |input: &Vec<Value>| self.rule.run(input, &[]).is_ok_and(|it| Some(it) != self.usual);
        let chance = self.rare.map_or(1.0, |rare| rare.edge.reach.weight());
        let tries = if chance * f64::from(u32::try_from(tries).unwrap_or(0)) < 1.0 { 0 } else { tries };
        if let Some(input) = (0..tries).map(|_| round(rng)).find(is_unusual) {
            return self.add(input, edge);
        }
        let input = round(rng);
        let forged = self.rare.and_then(|rare| rare.forge_on(self.rule, input.clone(), rng));
        if let Some(forged) = forged.filter(|_| self.rule.keeps_pins(&input)) {
            self.vectors.extend(Vector::new(self.rule, input, forged, Some(edge.clone())));
        }
    }

    /// A vector for these inputs, if a casino offers them and they keep to the pinned values.
    fn vector(&self, input: Vec<Value>, edge: &Arc<Edge>) -> Option<Vector> {
        let is_asked = self.rule.keeps_pins(&input) && self.rule.offers(&input);
        is_asked.then(|| Vector::new(self.rule, input, Vec::new(), Some(edge.clone())))?
    }

    pub fn add(&mut self, input: Vec<Value>, edge: &Arc<Edge>) {
        self.vectors.extend(self.vector(input, edge));
    }
}
