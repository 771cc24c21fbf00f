//! The ways worth trying to read a result.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;

use crate::scheme::Op;
use crate::value::Value;
use crate::vector::{Given, Ruling, Vector};
use crate::verifier::{
    Check, Found, NumberFormat, ResultLocator, Shape, json_paths, plain_key, without_colours,
};

const UNITS: [f64; 5] = [0.01, 1e-3, 1e-4, 1e-6, 1e-8];
/// How many labels are tried, from the end of a command's output.
const MAX_LABELS: usize = 24;

/// Values of `pattern` and `field`.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Location {
    pattern: Option<String>,
    field: Option<String>,
}

fn located(check: &Check, Location { pattern, field }: Location) -> Check {
    check.reshaped(|shape| (shape.pattern, shape.field) = (pattern, field))
}

/// Keeps the locators and the formats that it has tried, since both are slow to make.
#[derive(Default)]
pub(super) struct Reader {
    locators: HashMap<Location, Option<ResultLocator>>,
    /// Under the op's name and the options that a format depends on.
    formats: HashMap<String, Option<NumberFormat>>,
}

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
        let conversions = conversions(&check.shape, expected);
        let format = |shape: &Shape| {
            let key = format!(
                "{} {:?}",
                op.name,
                Shape { args: None, stdin: None, sorted: false, ..shape.clone() }
            );
            self.formats.entry(key).or_insert_with(|| NumberFormat::new(shape, &op.rule).ok()).clone()
        };
        let formats = Vec::from_iter(conversions.iter().map(format));
        let mut best: Option<(Check, usize)> = None;
        for location in locations(check, sample, expected) {
            let compile = |location: &Location| ResultLocator::new(&located(check, location.clone())).ok();
            let Some(locator) = self.locators.entry(location.clone()).or_insert_with_key(compile) else {
                continue;
            };
            let found = find_all(locator, results);
            let rename =
                if check.shape.rename.is_empty() { plain_renames(op, expected, &found) } else { Vec::new() };
            for (shape, format) in conversions.iter().zip(&formats) {
                let renamed = Shape { rename: rename.clone(), ..shape.clone() };
                let other =
                    (!rename.is_empty()).then(|| NumberFormat::new(&renamed, &op.rule).ok()).flatten();
                for (shape, format) in [(shape, format), (&renamed, &other)] {
                    let right = format
                        .as_ref()
                        .map_or(0, |format| right_under(format, shape.sorted, op, rounds, &found));
                    if right > best.as_ref().map_or(0, |(_, most)| *most) {
                        best = Some((
                            located(&check.reshaped(|own| own.clone_from(shape)), location.clone()),
                            right,
                        ));
                    }
                }
            }
        }
        best
    }
}

/// How many of these results are right as the check reads them.
pub(super) fn count_right(check: &Check, op: &Op, rounds: &[Vector], results: &[Option<&str>]) -> usize {
    let (Ok(locator), Ok(format)) = (ResultLocator::new(check), NumberFormat::new(&check.shape, &op.rule))
    else {
        return 0;
    };
    right_under(&format, check.shape.sorted, op, rounds, &find_all(&locator, results))
}

fn find_all<'a>(locator: &ResultLocator, results: &[Option<&'a str>]) -> Vec<Option<Found<'a>>> {
    results.iter().map(|result| locator.find((*result)?).ok()).collect()
}

fn right_under(
    format: &NumberFormat,
    is_sorted: bool,
    op: &Op,
    rounds: &[Vector],
    found: &[Option<Found<'_>>],
) -> usize {
    let is_right = |(round, found): &(&Vector, &Option<Found<'_>>)| {
        let (Some(expected), Some(found)) = (&round.expected, found) else { return false };
        let Some(mut answer) = format.answer(found, expected) else { return false };
        let mut round = Cow::Borrowed(*round);
        if is_sorted || op.is_order_free {
            round.to_mut().expected.iter_mut().chain([&mut answer]).for_each(Value::sort);
        }
        round.judge(Given::Answer(&answer)) == Ruling::Right
    };
    rounds.iter().zip(found).filter(is_right).count()
}

/// The given shape, and then the same with each `unit`, `base` and `sorted` that is worth trying.
fn conversions(given: &Shape, expected: &Value) -> Vec<Shape> {
    let none = Shape { unit: None, unit_of: Vec::new(), base: None, sorted: false, ..given.clone() };
    let units = |unit_of: Vec<String>| {
        UNITS.map(|unit| Shape { unit: Some(unit), unit_of: unit_of.clone(), ..none.clone() })
    };
    let bases = |sorted| [None, Some(0), Some(1)].map(|base| Shape { base, sorted, ..none.clone() });
    let others = match expected {
        Value::Record(fields) => fields
            .iter()
            .filter(|(_, it)| it.number().is_some())
            .flat_map(|(key, _)| units(vec![key.clone()]))
            .collect(),
        Value::List(_) if expected.leaves().iter().all(|leaf| leaf.number().is_some()) => {
            [&bases(false)[..], &bases(true), &units(Vec::new())[..1]].concat()
        }
        Value::List(_) => bases(true)[..1].to_vec(),
        Value::Number(_) => units(Vec::new()).into(),
        _ => Vec::new(),
    };
    [vec![given.clone(), none], others].concat()
}

/// Renames that the words themselves leave no doubt of, whatever the answers: a label's initial or its singular,
/// the sign of a suit, a key in another spelling, or a word for a bit.
fn plain_renames(op: &Op, expected: &Value, found: &[Option<Found<'_>>]) -> Vec<String> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[A-Za-z_]+|[♣♦♥♠]").expect("a valid pattern"));
    let keys = if let Value::Record(fields) = expected {
        fields.iter().map(|(key, _)| key.clone()).collect()
    } else {
        Vec::new()
    };
    let labels = if expected.leaves().iter().any(|leaf| leaf.text().is_some()) {
        op.rule.labels()
    } else {
        IndexSet::new()
    };
    let is_bit = |leaf: &&Value| leaf.number().is_some_and(|number| [0.0, 1.0].contains(&number));
    let are_bits = matches!(expected, Value::List(_)) && expected.leaves().iter().all(is_bit);
    if keys.is_empty() && labels.is_empty() && !are_bits {
        return Vec::new();
    }
    let texts: Vec<String> = found
        .iter()
        .flatten()
        .map(|it| serde_json::from_str::<Value>(it.text()).map_or(it.text().to_owned(), |json| json.json()))
        .collect();
    let theirs: IndexSet<&str> =
        texts.iter().flat_map(|text| WORD.find_iter(text)).map(|word| word.as_str()).collect();
    let rename = |word: &&str| {
        let plain = plain_key(word);
        if are_bits {
            return bit_for(&plain, op).map(|bit| format!("{word}={bit}"));
        }
        let is_known = keys.iter().chain(&labels).any(|ours| plain_key(ours) == plain);
        let suit = "♣♦♥♠"
            .chars()
            .zip("CDHS".chars())
            .find(|(sign, _)| word.starts_with(*sign))
            .filter(|_| labels.contains("AS"));
        let spelt =
            keys.iter().filter(|key| key.len() > 4 && strsim::levenshtein(&plain_key(key), &plain) == 1);
        let cut = labels.iter().filter(|label| {
            label.len() > 3 && !keys.contains(label) && label.to_lowercase().starts_with(&plain)
        });
        match (suit, &spelt.chain(cut).collect::<Vec<_>>()[..]) {
            (Some((_, letter)), _) => Some(format!("{word}={letter}")),
            (_, [only]) if !is_known && !plain.is_empty() => Some(format!("{word}={only}")),
            _ => None,
        }
    };
    theirs.iter().filter_map(rename).collect()
}

/// The bit that a word in lower case stands for. A plinko ball goes right on a 1.
fn bit_for(word: &str, op: &Op) -> Option<u8> {
    match word {
        "false" => Some(0),
        "true" => Some(1),
        "l" | "left" if op.game() == "plinko" => Some(0),
        "r" | "right" if op.game() == "plinko" => Some(1),
        _ => None,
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
