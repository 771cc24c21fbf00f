//! A rule as the keys of a scheme, with the readings of its points. The real engine judges each reading.

use std::fmt::{Display, Write};

use anyhow::Result;
use indexmap::IndexMap;

use super::sample::{Sample, Seen};
use crate::scheme::{Library, Op, SCHEME_FORMAT, Settled};
use crate::text::visible;
use crate::value::{NoResult, Value};

pub const OP: &str = "inferred/game";

/// The keys of an op, such as `read.bits`, each with its value in TOML.
pub type Keys = IndexMap<String, String>;

#[derive(Clone, Debug)]
pub struct Draft {
    /// The keys that no point is about.
    pub keys: Keys,
    pub points: Vec<Point>,
}

/// A part of the rule that can be read in several ways, the likeliest first.
#[derive(Clone, Debug)]
pub struct Point {
    pub name: &'static str,
    pub readings: Vec<Reading>,
}

#[derive(Clone, Debug)]
pub struct Reading {
    pub label: String,
    pub keys: Keys,
    /// An unlikely reading is kept only if the rounds refute all the likely ones.
    pub is_likely: bool,
}

impl Reading {
    pub fn new(label: impl Into<String>, keys: Keys) -> Self {
        Self { label: label.into(), keys, is_likely: true }
    }
}

pub fn keys<const N: usize>(entries: [(impl Into<String>, impl Display); N]) -> Keys {
    entries.into_iter().map(|(key, value)| (key.into(), value.to_string())).collect()
}

/// Text as a TOML string, with each hidden character escaped.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", visible(&text.replace('\\', "\\\\").replace('"', "\\\"")))
}

/// A value in TOML.
pub fn toml(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Text(text) => quoted(text),
        Value::List(items) => format!("[{}]", joined(items.iter().map(toml).collect())),
        Value::Record(fields) => {
            format!(
                "{{ {} }}",
                joined(fields.iter().map(|(key, it)| format!("{} = {}", quoted(key), toml(it))).collect())
            )
        }
        other => other.json(),
    }
}

/// The lines of an op's keys, with a line for each stage.
pub fn lines(keys: &Keys) -> String {
    let mut text = String::new();
    for stage in
        ["from", "inputs", "inner", "derive", "read", "map", "collect", "tables", "result", "inferred_from"]
    {
        let inside = keys
            .iter()
            .filter_map(|(key, it)| Some(format!("{} = {it}", key.strip_prefix(stage)?.strip_prefix('.')?)));
        let table = Some(Vec::from_iter(inside).join(", "))
            .filter(|it| !it.is_empty())
            .map(|it| format!("{{ {it} }}"));
        text.extend(keys.get(stage).or(table.as_ref()).map(|value| format!("{stage} = {value}\n")));
    }
    text
}

/// The op of a scheme's text.
pub fn load(text: &str) -> Result<Op> {
    let mut library = Library::built_in().clone();
    library.add("the inferred scheme", text)?;
    library.need(OP).cloned()
}

/// The start of a scheme, up to the keys of its op.
pub fn heading() -> String {
    format!("format = {SCHEME_FORMAT}\nname = \"inferred\"\n\n[ops.game]\n")
}

impl Draft {
    /// Its keys under a choice of a reading for each point.
    fn keys_under(&self, choice: &[usize]) -> Keys {
        let chosen = self.points.iter().zip(choice).flat_map(|(point, &nth)| &point.readings[nth].keys);
        let mut keys =
            Keys::from_iter(self.keys.iter().chain(chosen).map(|(key, value)| (key.clone(), value.clone())));
        // The width comes first in `read`, and the formula in `map`.
        keys.sort_by_cached_key(|key, _| !["read.bits", "map.double", "map.exact"].contains(&key.as_str()));
        keys
    }

    /// Its keys under the first reading of each point.
    pub fn main_keys(&self) -> Keys {
        self.keys_under(&vec![0; self.points.len()])
    }

    /// Its main keys, and then its keys under each other reading of each point.
    pub fn each_reading(&self) -> impl Iterator<Item = Keys> {
        let others = self
            .points
            .iter()
            .enumerate()
            .flat_map(|(at, point)| (1..point.readings.len()).map(move |nth| (at, nth)));
        let first = vec![0; self.points.len()];
        std::iter::once(self.main_keys())
            .chain(others.map(move |(at, nth)| self.keys_under(&Settled::with(&first, at, nth))))
    }

    /// The draft with just the readings that give every round of a sample, if some choice of them does, and how
    /// many bits it took to choose. If `may_leave_open`, a reading need have no result for a forged round.
    pub fn settled(&self, sample: &Sample, may_leave_open: bool) -> Option<(Self, f64)> {
        let misses = |choice: &[usize]| {
            let keys = self.keys_under(choice);
            // With no limit, this key would only be noise.
            if keys.contains_key("read.step") && !keys.contains_key("read.below") {
                return None;
            }
            let rule = load(&(heading() + &lines(&keys))).ok()?.rule;
            let is_missed = |round: &&Seen| match sample.play(&rule, round) {
                Err(NoResult::Undefined(_)) => !may_leave_open || round.forged.is_empty(),
                outcome => !round.is_explained_by(&outcome),
            };
            Some(sample.rounds.iter().chain(&sample.probes).filter(is_missed).count())
        };
        let sizes = Vec::from_iter(self.points.iter().map(|point| point.readings.len()));
        let Settled { chosen, misses: 0, survivors } =
            sizes.iter().all(|&it| it > 0).then(|| Settled::new(&sizes, misses))?
        else {
            return None;
        };
        let (mut points, mut cost) = (Vec::new(), 0.0);
        for ((point, mut survivors), chosen) in self.points.iter().zip(survivors).zip(chosen) {
            let has_likely = survivors.iter().any(|&nth| point.readings[nth].is_likely);
            survivors.retain(|&nth| nth == chosen || point.readings[nth].is_likely || !has_likely);
            survivors.sort_by_key(|&nth| nth != chosen);
            cost += if chosen == 0 { 0.0 } else { 1.0 + super::shape::real(point.readings.len()).log2() };
            let mut readings = Vec::<Reading>::new();
            for reading in survivors.into_iter().map(|nth| &point.readings[nth]) {
                readings.extend(readings.iter().all(|it| it.keys != reading.keys).then(|| reading.clone()));
            }
            points.push(Point { name: point.name, readings });
        }
        Some((Self { keys: self.keys.clone(), points }, cost))
    }

    /// The points that have more than one reading.
    pub fn open_points(&self) -> impl Iterator<Item = &Point> {
        self.points.iter().filter(|point| point.readings.len() > 1)
    }

    /// The text of its scheme, with these `rounds`, and a comment above each open point that has one.
    pub fn text(&self, rounds: &[String], comments: &[String]) -> String {
        let mut text = heading() + &lines(&self.main_keys());
        if !rounds.is_empty() {
            text += &format!("rounds = [\n  {},\n]\n", rounds.join(",\n  "));
        }
        for (nth, Point { name, readings }) in self.open_points().enumerate() {
            text += if nth == 0 { "\n[ops.game.open]\n" } else { "\n" };
            comments
                .get(nth)
                .into_iter()
                .flat_map(|it| it.lines())
                .for_each(|line| _ = writeln!(text, "# {line}"));
            let rivals =
                readings[1..].iter().map(|rival| format!("  {},\n", overlay(&readings[0].keys, &rival.keys)));
            _ = writeln!(text, "{} = [\n{}]", quoted(name), String::from_iter(rivals));
        }
        text
    }
}

/// The table that makes one reading of another.
fn overlay(main: &Keys, rival: &Keys) -> String {
    let is_formula = |key: &str| ["map.double", "map.exact"].contains(&key);
    let dropped = main.keys().filter(|key| !rival.contains_key(*key) && !is_formula(key));
    let changed = rival.iter().filter(|(key, value)| main.get(*key) != Some(value));
    let entries = changed
        .map(|(key, value)| format!("{key} = {value}"))
        .chain(dropped.map(|key| format!("{key} = false")));
    format!("{{ {} }}", Vec::from_iter(entries).join(", "))
}
