//! With no cause to name: what the failing vectors share that the passing ones lack.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::{Event, Trace};
use crate::observation::{Got, Observation};
use crate::rule::Rule;
use crate::text::{grouped, shortened, visible};
use crate::value::Value;
use crate::vector::family;

/// About this many of the failing and of the passing vectors are looked at.
const SAMPLE: usize = 1500;

/// A pattern is shown only if chance would give any of those that were tried less often than this.
const CHANCE: f64 = 0.01;

type CharTest = fn(char) -> bool;

/// What can be said of one vector.
#[derive(Default)]
struct Traits {
    facts: BTreeSet<String>,
    measures: BTreeMap<String, f64>,
}

#[expect(clippy::cast_precision_loss, reason = "measures are only compared and shown")]
fn traits(rule: &Rule, seen: &Observation) -> Traits {
    let (Traits { mut facts, mut measures }, vector) = (Traits::default(), &seen.vector);
    let mut measure = |name: String, value: i128| measures.insert(name, value as f64);
    for (param, input) in rule.params.iter().zip(&vector.input) {
        let name = &param.name;
        match (input, input.whole().filter(|_| !param.kind.is_seed())) {
            (_, Some(value)) => {
                measure(name.clone(), value);
                let remainders = (2..=16).chain([17, 97, 100, 256, 1000]);
                facts.extend(
                    remainders.map(|by| format!("{name} leaves {} when divided by {by}", value % by)),
                );
            }
            (Value::Text(text), _) => {
                measure(format!("the length of {name}"), text.chars().count() as i128);
                facts.extend(
                    text.chars().map(|c| format!("{name} has \"{}\" in it", visible(&c.to_string()))),
                );
                facts.extend(
                    text.chars()
                        .take(1)
                        .map(|c| format!("{name} starts with \"{}\"", visible(&c.to_string()))),
                );
                let kinds: [(&str, CharTest); 4] = [
                    ("a character that is not ASCII", |c| !c.is_ascii()),
                    ("a character past U+FFFF", |c| c.len_utf16() == 2),
                    ("white space", char::is_whitespace),
                    ("a character that is no letter or digit", |c| !c.is_alphanumeric()),
                ];
                facts.extend(
                    kinds
                        .iter()
                        .filter(|(_, test)| text.contains(*test))
                        .map(|(kind, _)| format!("{name} has {kind}")),
                );
            }
            (Value::List(items), _) => {
                measure(format!("the length of {name}"), items.len() as i128);
                items
                    .iter()
                    .filter_map(Value::whole)
                    .max()
                    .and_then(|most| measure(format!("the greatest of {name}"), most));
                facts.extend(items.iter().take(16).map(|item| format!("{name} has {} in it", item.typed())));
            }
            _ => {}
        }
    }
    let events = Trace::of(rule, &vector.input, &vector.forged).events;
    let words = || {
        events.iter().filter_map(|step| {
            if let Event::Word(position, word) = step { Some((position, *word)) } else { None }
        })
    };
    if let Some((_, first)) = words().next() {
        measure("the first word".into(), first);
        measure(
            "the number of rejected words".into(),
            words().filter(|(position, word)| position.limit.is_some_and(|limit| *word >= limit)).count()
                as i128,
        );
    }
    measure(
        "the number of blocks".into(),
        events.iter().filter(|step| matches!(step, Event::Block(_))).count() as i128,
    );
    match &vector.expected {
        Some(Value::Number(right)) => _ = measures.insert("the right answer".into(), *right),
        Some(_) => {}
        None => _ = facts.insert("a refusal is due".into()),
    }
    facts.insert(format!("the family is {}", vector.family().name));
    facts.extend(vector.edge.as_ref().map(|edge| format!("the edge is \"{}\"", edge.note())));
    Traits { facts, measures }
}

/// Sentences on what sets the failures apart.
#[expect(clippy::cast_precision_loss, reason = "the samples are small")]
pub(super) fn patterns(rule: &Rule, failing: &[&Observation], passing: &[&Observation]) -> Vec<String> {
    let sample = |all: &[&Observation]| -> Vec<Traits> {
        all.iter().step_by(all.len().div_ceil(SAMPLE).max(1)).map(|seen| traits(rule, seen)).collect()
    };
    let mut sentences: Vec<String> = offset(failing).into_iter().collect();
    if passing.iter().all(|seen| seen.vector.expected.is_none()) {
        sentences.push(
            "no vector with a result passes, so check that this is the op that the verifier implements"
                .into(),
        );
        return sentences;
    }
    let (fails, passes) = (sample(failing), sample(passing));
    let Some(first) = fails.first() else { return sentences };

    // Each thing that is true of every failure, and which of the passing vectors it is true of too.
    let mut candidates: Vec<(String, Vec<bool>)> = Vec::new();
    for name in first.measures.keys() {
        let Some(values) =
            fails.iter().map(|fail| fail.measures.get(name).copied()).collect::<Option<Vec<f64>>>()
        else {
            continue;
        };
        let (least, most) = (
            values.iter().copied().fold(f64::MAX, f64::min),
            values.iter().copied().fold(f64::MIN, f64::max),
        );
        // Past 2^53 the last digits of a measure are not its own.
        let show =
            |value: f64| if value.abs() < 9e15 { value.to_string() } else { format!("about {value:.5e}") };
        let (from, to) = (show(least), show(most));
        let between = if least < most { format!("is from {from} to {to}") } else { format!("is {from}") };
        let mut ranges = [
            (format!("is {from} or more"), least..=f64::MAX),
            (format!("is {to} or less"), f64::MIN..=most),
            (between, least..=most),
        ];
        // Of equals the first is taken, and one value is plainer than a bound.
        ranges.rotate_right(usize::from(least >= most));
        for (words, range) in ranges {
            let within = |pass: &Traits| pass.measures.get(name).is_some_and(|value| range.contains(value));
            candidates.push((format!("{name} {words}"), passes.iter().map(within).collect()));
        }
    }
    for fact in first.facts.iter().filter(|fact| fails.iter().all(|fail| fail.facts.contains(*fact))) {
        candidates.push((fact.clone(), passes.iter().map(|pass| pass.facts.contains(fact)).collect()));
    }
    let (mut alike, mut chosen) = (vec![true; passes.len()], Vec::new());
    let count = |alike: &[bool], has: &[bool]| alike.iter().zip(has).filter(|(a, b)| **a && **b).count();
    while let Some((words, has)) = candidates.iter().min_by_key(|(_, has)| count(&alike, has)) {
        if count(&alike, has) * 2 >= count(&alike, &alike) || chosen.len() == 2 {
            break;
        }
        alike.iter_mut().zip(has).for_each(|(alike, has)| *alike &= has);
        chosen.push(words.as_str());
    }
    // Each bound was fitted to a failure, and a second trait was chosen among as many as the first.
    let share = (count(&alike, &alike) as f64 + 0.5) / (passes.len() + 1) as f64;
    let tried = (first.facts.len() + 3 * first.measures.len()) as f64;
    let chance =
        tried.powf(chosen.len() as f64) * share.powf(fails.len().saturating_sub(2 * chosen.len()) as f64);
    if !chosen.is_empty() && chance < CHANCE {
        let others = match count(&alike, &alike) {
            0 => "in no passing one".to_owned(),
            some => format!("in {} of {} passing ones", grouped(some), grouped(passes.len())),
        };
        sentences.push(format!("in every failing vector, and {others}, {}", chosen.join(" and ")));
    }
    sentences.push(by_family(failing, passing));
    sentences
}

/// How the failures fall on the families, those that fail most often first.
fn by_family(failing: &[&Observation], passing: &[&Observation]) -> String {
    let count =
        |all: &[&Observation], family| all.iter().filter(|seen| seen.vector.family() == family).count();
    let counts = family::ALL.map(|family| (family.name, count(failing, family), count(passing, family)));
    let mut counts: Vec<_> = counts.into_iter().filter(|&(_, failed, _)| failed > 0).collect();
    counts.sort_by_key(|&(_, failed, passed)| passed * 1000 / (failed + passed));
    let share = |&(name, failed, passed): &(&str, usize, usize)| {
        format!("{} of {} {name}", grouped(failed), grouped(failed + passed))
    };
    let more = if counts.len() > 4 { ", and others" } else { "" };
    format!("these fail: {}{more}", counts.iter().take(4).map(share).collect::<Vec<_>>().join(", "))
}

/// What all the wrong answers have in common, if they are off by one amount or are one value.
fn offset(failing: &[&Observation]) -> Option<String> {
    let answers: Vec<(&Value, &Observation)> = failing
        .iter()
        .map(|seen| if let Some(Got::Answer(got)) = &seen.wrong { Some((got, *seen)) } else { None })
        .collect::<Option<_>>()?;
    let off =
        |(got, seen): &(&Value, &Observation)| Some(got.number()? - seen.vector.expected.as_ref()?.number()?);
    let first = answers.first().filter(|_| answers.len() >= 4)?;
    if answers.iter().all(|(got, _)| *got == first.0) {
        return Some(format!("every wrong answer is {}", shortened(&first.0.json(), 80)));
    }
    off(first)
        .filter(|by| answers.iter().all(|answer| off(answer) == Some(*by)))
        .map(|by| format!("every wrong answer is off by {by:+}"))
}
