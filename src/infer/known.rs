//! Tries the built-in ops, which are so few that a handful of rounds can single one out.

use rayon::prelude::*;

use super::draft::{Draft, Keys, Point, Reading, keys, quoted};
use super::points::{BOUNDS, FALLBACK, LIMIT};
use super::sample::{Sample, Seen, in_units};
use super::shape::real;
use super::source::plus;
use crate::engine::HashCall;
use crate::rule::expr::Expr;
use crate::rule::{Digest, Exhausted, Formula, Kind, Rule};
use crate::scheme::{Library, Op};
use crate::value::Value;

/// The most settings of the game parameters that are tried where the rounds do not give them.
const MAX_SETTINGS: usize = 200;
/// The most decimals that an op's unit may have beyond those shown.
const MAX_HIDDEN_PLACES: usize = 8;

/// A built-in op that gives every round.
pub struct Known {
    pub op: &'static Op,
    /// The sample in the op's unit, with the game parameters that it lacked.
    pub sample: Sample,
    /// The field of the op's record that is shown, if just one is.
    field: Option<String>,
    /// What is added to each of the op's numbers.
    shift: i64,
    /// Whether the op's list is shown in ascending order, though it is not drawn so.
    is_sorted: bool,
    /// The base-2 logarithm of the number of such hypotheses.
    pub cost: f64,
}

/// The built-in ops that give every round, the plainest fit first.
pub fn all(sample: &Sample) -> Vec<Known> {
    let ops = Vec::from_iter(Library::built_in().ops().iter().filter(|op| !op.rule.streams.is_empty()));
    let mut all: Vec<Known> = ops.par_iter().filter_map(|op| Known::of(op, sample, ops.len())).collect();
    all.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    all
}

/// The sample with each choice of the game parameters that an op needs and the rounds lack.
fn completed(rule: &Rule, sample: &Sample) -> Option<Vec<Sample>> {
    let mut all = vec![Sample { probes: Vec::new(), ..sample.clone() }];
    for param in rule.params.iter().filter(|param| sample.position(&param.name).is_none()) {
        let values: Vec<Value> = match &param.kind {
            Kind::Integer(bounds) => {
                bounds.span().take(1000).filter(|&it| bounds.offers(it)).map(Value::from).collect()
            }
            Kind::Choice(names) => names.iter().map(|name| name.as_str().into()).collect(),
            _ => return None,
        };
        let mut columns = Vec::from_iter(values.into_iter().map(|value| vec![value; sample.rounds.len()]));
        match sample.lengths() {
            Some(lengths) if sample.count_input().is_some() => {
                columns.push(lengths.into_iter().map(Value::from).collect())
            }
            _ => {}
        }
        if all.len() * columns.len() > MAX_SETTINGS {
            return None;
        }
        let with = |sample: &Sample, column: &[Value]| {
            let mut sample = sample.clone();
            sample.add_input(&param.name, column.iter().cloned());
            sample
        };
        all = all.iter().flat_map(|sample| columns.iter().map(move |column| with(sample, column))).collect();
    }
    Some(all)
}

/// Lists, each under the first of some settings that gives it, for a player who changed the game between bets.
fn mixed(rule: &Rule, settings: &[Sample]) -> Option<Sample> {
    let first = settings.first().filter(|first| settings.len() > 1 && first.lengths().is_some())?;
    let fitting = |nth: usize| {
        let gives =
            |round: &&Seen| first.play(rule, round).is_ok_and(|own| own.leaves() == round.result.leaves());
        settings.iter().map(|setting| &setting.rounds[nth]).find(gives).cloned()
    };
    Some(Sample { rounds: (0..first.rounds.len()).map(fitting).collect::<Option<_>>()?, ..first.clone() })
}

/// An op's result with `shift` added to each number, and in ascending order if `is_sorted`.
fn as_shown(result: &Value, shift: i64, is_sorted: bool) -> Value {
    let mut shown = result.map_leaves(&|leaf| Some((leaf.number()? + real(shift)).into()));
    if is_sorted {
        shown.sort();
    }
    shown
}

impl Known {
    fn of(op: &'static Op, sample: &Sample, ops: usize) -> Option<Self> {
        let fit = |sample: &Sample| {
            let settings = completed(&op.rule, sample)?;
            let (cost, choosing) = (real(ops).log2(), real(settings.len()).log2());
            let constant = settings.iter().find_map(|setting| Self::fit(op, setting, cost + choosing));
            constant.or_else(|| {
                Self::fit(op, &mixed(&op.rule, &settings)?, cost + choosing * real(sample.rounds.len()))
            })
        };
        // A few rounds are tried first, since each setting takes a copy of them.
        let rounds = sample.rounds.iter().take(12).cloned().collect();
        fit(&Sample { names: sample.names.clone(), rounds, probes: Vec::new(), places: sample.places })?;
        let mut known = fit(sample)?;
        let more = known.sample.places - sample.places;
        let moved = |probe: &Seen| Seen { result: in_units(&probe.result, more), ..probe.clone() };
        known.sample.probes = sample.probes.iter().map(moved).collect();
        Some(known)
    }

    /// How an op gives every round: by its whole result, or by one field of it.
    fn fit(op: &'static Op, sample: &Sample, cost: f64) -> Option<Self> {
        Self::fit_part(op, None, sample, cost).or_else(|| {
            let Value::Record(fields) = sample.play(&op.rule, &sample.rounds[0]).ok()? else { return None };
            fields.iter().find_map(|(name, _)| {
                Self::fit_part(op, Some(name), sample, cost + real(fields.len() + 1).log2())
            })
        })
    }

    /// The unit, base and order under which an op gives every round.
    fn fit_part(op: &'static Op, field: Option<&str>, sample: &Sample, cost: f64) -> Option<Self> {
        let answer = |round: &Seen| {
            let inputs = sample.inputs_for(&op.rule, round)?;
            let is_admitted =
                op.rule.params.iter().zip(&inputs).all(|(param, input)| param.kind.admits(input).is_ok());
            let result = is_admitted.then(|| op.rule.run(&inputs, &[]).ok())??;
            field.map_or(Some(&result), |name| result.field(name)).cloned()
        };
        let first = answer(&sample.rounds[0])?;
        let units = (0..=MAX_HIDDEN_PLACES).map(|places| (places, 0)).chain([(0, 1), (0, -1)]);
        let mut ways = units.flat_map(|(places, shift)| [(places, shift, false), (places, shift, true)]);
        let (places, shift, is_sorted) = ways.find(|&(places, shift, is_sorted)| {
            // A history gives a list of lists as one list.
            let gives = |answer: &Value, round: &Seen| {
                as_shown(answer, shift, is_sorted).leaves()
                    == as_shown(&in_units(&round.result, places), 0, is_sorted).leaves()
            };
            gives(&first, &sample.rounds[0])
                && sample.rounds.iter().all(|it| answer(it).is_some_and(|own| gives(&own, it)))
        })?;
        let shown = |round: &Seen| {
            Some(Seen { result: as_shown(&answer(round)?, shift, is_sorted), ..round.clone() })
        };
        let rounds = sample.rounds.iter().map(shown).collect::<Option<_>>()?;
        let sample = Sample { places: sample.places + places, rounds, ..sample.clone() };
        let unusual = if (places, shift, is_sorted) == (0, 0, false) { 1.0 } else { 6.0 };
        Some(Self { op, sample, field: field.map(str::to_owned), shift, is_sorted, cost: cost + unusual })
    }

    /// The rounds as they were given, but each list in ascending order if some are shown so.
    pub fn ordered(&self, sample: &Sample) -> Sample {
        let mut sample = sample.clone();
        sample.rounds.iter_mut().for_each(|round| round.result = as_shown(&round.result, 0, self.is_sorted));
        sample
    }

    /// The first digest that the op reads in the first round.
    pub fn first_digest(&self) -> Option<Digest> {
        let (rule, mut hashes) = (&self.op.rule, Vec::<(usize, HashCall, Digest)>::new());
        drop(rule.run_with(&self.sample.inputs_for(rule, &self.sample.rounds[0])?, &[], &mut [&mut hashes]));
        hashes.into_iter().find(|(stream, ..)| stream + 1 == rule.streams.len()).map(|(.., digest)| digest)
    }

    /// A draft that starts from the op. Its limit, fallback and bounds are open, since a copy may lack them.
    pub fn draft(&self) -> Draft {
        let mut draft = Draft { keys: keys([("from", quoted(&self.op.name))]), points: Vec::new() };
        if self.is_sorted {
            draft.keys.insert("collect.sort".into(), quoted("any"));
        }
        if self.shift != 0 {
            let (shift, is_list) = (plus(self.shift), self.sample.lengths().is_some());
            let result =
                if is_list { format!("[item{shift} for item in drawn]") } else { format!("drawn{shift}") };
            draft.keys.insert(
                "result".into(),
                quoted(&if self.is_sorted { format!("sort({result})") } else { result }),
            );
        }
        if let Expr::Record(names, formulas) = &*self.op.rule.body.result.expr {
            let shown = names.iter().zip(formulas).find(|(name, _)| Some(&name[..]) == self.field.as_deref());
            draft.keys.extend(shown.map(|(_, formula)| ("result".to_owned(), quoted(&formula.to_string()))));
        }
        let mut add = |name, label: &str, keys: Keys| {
            let own = Reading::new(format!("as in {}", self.op.name), Keys::new());
            draft.points.push(Point { name, readings: vec![own, Reading::new(label, keys)] });
        };
        let draws = self.op.rule.draws();
        if draws.iter().any(|draw| draw.read.below.is_some()) {
            add(
                LIMIT,
                "none",
                keys([("read.below", false), ("read.tries", false), ("read.exhausted", false)]),
            );
        }
        if draws.iter().any(|draw| draw.read.exhausted != Exhausted::Undefined) {
            add(FALLBACK, "in some other way", keys([("read.exhausted", false)]));
        }
        if draws.iter().any(|draw| draw.map.clamp != Formula::UNCLAMPED) {
            add(BOUNDS, "none", keys([("map.clamp", false)]));
        }
        draft
    }
}
