//! The ways worth trying to read a result.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;

use crate::scheme::Op;
use crate::value::Value;
use crate::vector::{Given, Ruling, Vector};
use crate::verifier::{Check, Found, NumberFormat, ResultLocator, Shape, json_paths, without_colours};

const UNITS: [f64; 4] = [0.01, 1e-3, 1e-4, 1e-6];
/// How many labels are tried, from the end of a command's output.
const MAX_LABELS: usize = 24;

/// Values of `pattern` and `field`.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Location {
    pattern: Option<String>,
    field: Option<String>,
}

/// Values of `unit`, `base` and `sorted`.
#[derive(Clone, Copy, Default)]
struct Conversion {
    unit: Option<f64>,
    base: Option<i32>,
    sorted: bool,
}

fn with(
    check: &Check,
    Location { pattern, field }: Location,
    Conversion { unit, base, sorted }: Conversion,
) -> Check {
    check.reshaped(|shape| *shape = Shape { pattern, field, unit, base, sorted, ..shape.clone() })
}

/// Keeps the locators that it has tried, since a pattern is slow to compile.
#[derive(Default)]
pub(super) struct Reader(HashMap<Location, Option<ResultLocator>>);

impl Reader {
    /// The plainest of the readings under which most of these results are right, and how many, if any is.
    pub fn best(
        &mut self,
        check: &Check,
        op: &Op,
        rounds: &[Vector],
        results: &[Option<&str>],
    ) -> Option<(Check, usize)> {
        let (sample, expected) = (results.iter().flatten().next()?, rounds.first()?.expected.as_ref()?);
        let conversions = conversions(check, expected);
        let mut best: Option<(Check, usize)> = None;
        for location in locations(check, sample, expected) {
            let compile = |location: &Location| {
                ResultLocator::new(&with(check, location.clone(), Conversion::default())).ok()
            };
            let Some(locator) = self.0.entry(location.clone()).or_insert_with_key(compile) else { continue };
            let found = find_all(locator, results);
            for &conversion in &conversions {
                let right = conversion.count_right(op, rounds, &found);
                if right > best.as_ref().map_or(0, |(_, most)| *most) {
                    best = Some((with(check, location.clone(), conversion), right));
                }
            }
        }
        best
    }
}

/// How many of these results are right as the check reads them.
pub(super) fn count_right(check: &Check, op: &Op, rounds: &[Vector], results: &[Option<&str>]) -> usize {
    let count = |locator| Conversion::of(check).count_right(op, rounds, &find_all(&locator, results));
    ResultLocator::new(check).map_or(0, count)
}

fn find_all<'a>(locator: &ResultLocator, results: &[Option<&'a str>]) -> Vec<Option<Found<'a>>> {
    results.iter().map(|result| locator.find((*result)?).ok()).collect()
}

impl Conversion {
    fn of(check: &Check) -> Self {
        Self { unit: check.shape.unit, base: check.shape.base, sorted: check.shape.sorted }
    }

    fn count_right(self, op: &Op, rounds: &[Vector], found: &[Option<Found<'_>>]) -> usize {
        let Ok(format) = NumberFormat::new(self.unit, self.base, &op.rule) else { return 0 };
        let is_right = |(round, found): &(&Vector, &Option<Found<'_>>)| {
            let (Some(expected), Some(found)) = (&round.expected, found) else { return false };
            let Some(mut answer) = format.answer(found, expected) else { return false };
            let mut round = Cow::Borrowed(*round);
            if self.sorted || op.is_order_free {
                round.to_mut().expected.iter_mut().chain([&mut answer]).for_each(Value::sort);
            }
            round.judge(Given::Answer(&answer)) == Ruling::Right
        };
        rounds.iter().zip(found).filter(is_right).count()
    }
}

fn conversions(check: &Check, expected: &Value) -> Vec<Conversion> {
    let (given, none) = (Conversion::of(check), Conversion::default());
    match expected {
        Value::Number(_) => {
            let units = UNITS.map(|unit| Conversion { unit: Some(unit), ..none });
            [&[given, none], &units[..]].concat()
        }
        Value::List(_) => {
            let bases = |sorted| [None, Some(0), Some(1)].map(|base| Conversion { base, sorted, ..none });
            [&[given][..], &bases(false), &bases(true)].concat()
        }
        _ => vec![none],
    }
}

fn locations(check: &Check, sample: &str, expected: &Value) -> IndexSet<Location> {
    let given = Location { pattern: check.shape.pattern.clone(), field: check.shape.field.clone() };
    let mut locations = IndexSet::from([given, Location::default()]);
    let sample = without_colours(sample);
    locations
        .extend(json_paths(&sample).into_iter().map(|path| Location { pattern: None, field: Some(path) }));
    if check.function().is_none() {
        let patterns = patterns(&sample, expected).into_iter();
        locations.extend(patterns.map(|pattern| Location { pattern: Some(pattern), field: None }));
    }
    locations
}

/// Patterns for what follows each label in a command's output, and for its first and last words.
fn patterns(output: &str, expected: &Value) -> Vec<String> {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        let label = r"\b[A-Za-z][A-Za-z_]*(?: \([^()\n]*\))?(?: ?[[:punct:]&&[^\[]]+)?";
        let start_of_value = r"[\[0-9]|[0-9a-f]{16}|(?i:true|false)";
        Regex::new(&format!(r"({label})\s*(?:{start_of_value})")).expect("a valid pattern")
    });
    let values: &[&str] = match expected {
        Value::Number(_) => &[r"(\S+)", r"([\d.e+-]*\d)"],
        Value::List(_) => &[r"(\[[^\]]*\]|.+)"],
        _ => &[r"(\w+)"],
    };
    let labels: IndexSet<String> =
        LABEL.captures_iter(output).map(|found| regex::escape(&found[1])).collect();
    let labelled = labels.iter().rev().take(MAX_LABELS).map(|label| (after(label), ""));
    let at_ends = [(String::new(), r"\s*\z"), (r"\A\s*".to_owned(), "")];
    let around = |(start, end)| values.iter().map(move |value| format!("{start}{value}{end}"));
    labelled.chain(at_ends).flat_map(around).collect()
}

/// The start of a pattern for what follows a label. A bare word must not match inside an echoed seed.
fn after(label: &str) -> String {
    if label.ends_with(char::is_alphabetic) { format!(r"\b{label}\s+") } else { format!(r"{label}\s*") }
}
