//! A check that is held against another implementation, and not against a rule.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use fairvec_harness::StartError;
use regex::Regex;
use sha2::Digest;

use super::{Run, Settings};
use crate::diff::{self, Compared, Side};
use crate::implementation::Subject;
use crate::report::OpResult;
use crate::scheme::{Library, Op, Pattern, Pins, USUAL_INPUTS, parse_inputs};
use crate::verifier::{Binding, Check, CheckOptions, Patience, Running};

/// What the name of each pair's op starts with.
pub const PAIRS: &str = "diff/";
/// The most numbers that are taken from a source file, and the most bytes of it that are read.
const MAX_LITERALS: usize = 400;
const MAX_SOURCE_LEN: u64 = 4 << 20;

/// Two checks, the one that the other is held against first, each bound to their inputs.
pub(super) struct Pair {
    op: Op,
    sides: [(Check, Binding); 2],
}

impl Pair {
    /// The pair of a check that has `against`. `all` are the checks that it may name.
    fn of(check: &Check, all: &[Check], library: &Library) -> Result<Option<Self>> {
        let Some(against) = &check.pairing.against else { return Ok(None) };
        let other = match all.iter().find(|other| other.pairing.name.as_ref() == Some(against)) {
            Some(other) => other.clone(),
            None => {
                let options = CheckOptions::of_function(against)
                    .context("`against` is the `name` of a check, or a function")?;
                options.resolve(library, &check.dir)?.context("`against` names no verifier")?
            }
        };
        ensure!(
            !other.speaks_protocol() && !check.speaks_protocol(),
            "a command needs placeholders, such as {{nonce}}, to be held against another"
        );
        ensure!(
            (&other.verifier, &other.shape) != (&check.verifier, &check.shape),
            "{} is held against itself",
            check.label()
        );
        let last_name = [check, &other]
            .into_iter()
            .filter_map(|it| it.name().rsplit('.').next())
            .find(|it| !it.is_empty());
        let name = check.pairing.name.as_deref().or(last_name).unwrap_or(against);
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        let params = parse_inputs(check.pairing.inputs.as_deref().unwrap_or(USUAL_INPUTS))?;
        // What one side has fixed in its code is fixed for both.
        let fixed = [&check.shape.set[..], &other.shape.set].concat();
        let free = Op::of_inputs(format!("{PAIRS}{name}"), params);
        let op = Pins::parse(&fixed)?.apply(&free)?;
        let side = |check: &Check| {
            let binding = check
                .bind_untyped(&free)
                .with_context(|| format!("{} cannot take these inputs", check.label()))?;
            anyhow::Ok((check.clone(), binding))
        };
        Ok(Some(Self { sides: [side(&other)?, side(check)?], op }))
    }
}

/// The pairs among some checks that a run is about.
pub(super) fn chosen(checks: &[Check], settings: &Settings) -> Result<Vec<Pair>> {
    let pairs = checks.iter().filter_map(|check| Pair::of(check, checks, &settings.library).transpose());
    let mut pairs: Vec<Pair> = pairs.collect::<Result<_>>()?;
    pairs.retain(|pair| Pattern::chooses(&settings.narrow, &pair.op.name));
    Ok(pairs)
}

/// Whether a pattern is for pairs, and not for the ops of a scheme.
pub(super) fn are_meant_by(pattern: &Pattern) -> bool {
    pattern.text.starts_with(PAIRS)
}

impl Run<'_> {
    /// Compares a pair. A [`StartError`] is a side that could not be asked.
    pub(super) fn pair(&mut self, Pair { op, sides }: &Pair) -> Result<(), StartError> {
        let groups = sides.each_ref().map(|(check, binding)| [(check, binding.clone())]);
        let start = |side: usize| {
            let (group, check) = (&groups[side], groups[side][0].0);
            // The two sides already run side by side.
            let patience =
                Patience { jobs: self.settings.patience.jobs.or(Some(1)), ..self.settings.patience };
            let (limits, named) =
                (patience.limits(check), |why: StartError| StartError(format!("{}: {why}", check.label())));
            let mut connection = Running::connect(group, limits).map_err(named)?;
            connection.warm_up(&group[0].1).map_err(named)?;
            let compiled =
                connection.greeting().map(|greeting| greeting.numbers.join(" ")).unwrap_or_default();
            Ok((Running::new(group, connection, limits), literals(check, &compiled)))
        };
        let (left, right) = rayon::join(|| start(0), || start(1));
        let started = [left?, right?];
        let both = started.each_ref().map(|(running, literals)| Side { implementation: running, literals });
        let Compared { outcome, notes } =
            diff::compare(op, both, &self.settings.selection, &self.settings.library).map_err(StartError)?;
        for ((running, _), group) in started.iter().zip(&groups) {
            super::conclude::add_remarks(&mut self.report, running.close().1, group);
        }
        let label = sides.each_ref().map(|(check, _)| check.label()).join(" against ");
        outcome.tally.observations.iter().for_each(|seen| self.digest.update(seen.vector.id(op)));
        self.report.ops.push(OpResult::new(&Subject::new(op.clone(), label), &outcome.tally));
        self.report.findings.extend(outcome.findings);
        self.report.untested.extend(outcome.untested);
        self.report.unasked.extend(outcome.unasked);
        self.report.notes.extend(notes);
        Ok(())
    }
}

/// The numbers that are written in a function's source file, or in the text that its host gives for `compiled` code.
fn literals(check: &Check, compiled: &str) -> Vec<f64> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b(?:0x(?<hex>[\da-fA-F_]+)|\d[\d_]*(?:\.\d[\d_]*)?(?:[eE]-?\d+)?)")
            .expect("a valid pattern")
    });
    let file = check.function().map(|function| check.dir.join(Path::new(&function.place)));
    let source =
        file.and_then(|file| crate::document::read_text(&file, MAX_SOURCE_LEN).ok()).unwrap_or_default();
    let number = |found: regex::Captures<'_>| match found.name("hex") {
        Some(hex) => num_traits::cast(u64::from_str_radix(&hex.as_str().replace('_', ""), 16).ok()?),
        None => found[0].replace('_', "").parse::<f64>().ok(),
    };
    let bits: indexmap::IndexSet<u64> = NUMBER
        .captures_iter(&source)
        .chain(NUMBER.captures_iter(compiled))
        .filter_map(number)
        .map(f64::to_bits)
        .collect();
    bits.into_iter().take(MAX_LITERALS).map(f64::from_bits).collect()
}
