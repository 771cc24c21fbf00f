//! A file of known divergences.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::entry::Entry;
use crate::diagnosis::{Finding, Standing};
use crate::document::read_text;
use crate::faults::{self, Scope};
use crate::files::replace_file;
use crate::report::Report;
use crate::run::Settings;
use crate::scheme::Pattern;

const FORMAT: u32 = 1;
/// The most bytes in a baseline.
const MAX_FILE_LEN: u64 = 64 << 20;

/// The divergences that a gate accepts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Baseline {
    format: u32,
    accepted: BTreeSet<Entry>,
}

/// What every format of the file has.
#[derive(Deserialize)]
struct Header {
    format: u32,
}

impl Default for Baseline {
    fn default() -> Self {
        Self { format: FORMAT, accepted: BTreeSet::new() }
    }
}

/// The entries that each finding needs.
fn needs(report: &Report) -> Vec<Vec<Entry>> {
    report.findings.iter().map(|finding| Entry::needed(finding, report)).collect()
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        ensure!(path.exists(), "there is no baseline at {name}; --update-baseline writes it");
        let text = read_text(path, MAX_FILE_LEN)?;
        let broken = || format!("{name} is not a baseline (mend it, or delete it and use --update-baseline)");
        let Header { format } = serde_json::from_str(&text).with_context(broken)?;
        ensure!(format == FORMAT, "{name} has format {format}; this fairvec reads {FORMAT}");
        let mut baseline: Self = serde_json::from_str(&text).with_context(broken)?;
        baseline.accepted = baseline.accepted.into_iter().map(Entry::without_secrets).collect();
        if let Some(Entry { op, .. }) = baseline.accepted.iter().find(|entry| !entry.is_whole()) {
            bail!("{}: an entry of {op} needs either `cause`, or `family`, `of` and `vectors`", broken());
        }
        Ok(baseline)
    }

    /// Replaces the entries of the ops that a run was about with what it found, and writes the file.
    pub fn update(&mut self, path: &Path, report: &mut Report, settings: &Settings) -> Result<()> {
        if !report.untested.is_empty() {
            report.notes.push("the baseline was left as it was, since the run is not complete".to_owned());
            return Ok(());
        }
        let (fit, unfit): (Vec<_>, Vec<_>) = needs(report)
            .into_iter()
            .partition(|needed| !needed.is_empty() && needed.iter().all(|entry| entry.unlisted == 0));
        if !unfit.is_empty() {
            let what = "a breach of the protocol, or more failures with no known cause than a run keeps";
            report.notes.push(format!("a baseline cannot hold {what} (--random 1000 keeps them all)"));
        }
        self.accepted.retain(|entry| !Pattern::chooses(&settings.narrow, &entry.op));
        self.accepted.extend(fit.into_iter().flatten());
        report.notes.push(format!("wrote {}", path.display()));
        replace_file(path, |file| Ok(writeln!(file, "{}", serde_json::to_string_pretty(self)?)?))
    }

    /// Marks the findings that it accepts, and adds one for each entry that matches none.
    pub fn apply(&self, report: &mut Report, settings: &Settings) {
        let needs = needs(report);
        let former = report.findings.iter().map(|it| Entry::formerly_needed(it, report));
        let former: Vec<_> = former.collect();
        // An entry stands for one cause, though it may fit either half of a pair.
        let mut stands_for: BTreeMap<&Entry, &Option<String>> = BTreeMap::new();
        for ((finding, needed), former) in report.findings.iter_mut().zip(&needs).zip(&former) {
            for needed in [needed].into_iter().chain(former).filter(|needed| !needed.is_empty()) {
                let accepting = |needed: &'_ Entry| {
                    let is_free =
                        |entry: &&Entry| stands_for.get(entry).is_none_or(|own| **own == needed.cause);
                    let free = self.accepted.iter().filter(|entry| entry.accepts(needed)).filter(is_free);
                    free.min_by_key(|entry| entry.cause != needed.cause)
                };
                let found: Vec<_> =
                    needed.iter().filter_map(|it| Some((accepting(it)?, &it.cause))).collect();
                let is_accepted = found.len() == needed.len();
                stands_for.extend(found);
                if is_accepted {
                    finding.standing = Standing::Accepted;
                    break;
                }
            }
        }
        let is_stale = |entry: &&Entry| {
            let has_grown = entry.cause.is_none()
                && needs.iter().chain(former.iter().flatten()).flatten().any(|now| entry.is_about(now));
            // Where order is free, a wrong order is no divergence, and its entry has nothing left to accept.
            let is_moot = settings.library.get(&entry.op).is_some_and(|op| {
                op.is_order_free
                    && faults::known(op, &settings.library, &[])
                        .iter()
                        .any(|it| it.scope == Scope::Order && entry.cause.as_ref() == Some(&it.name))
            });
            Pattern::chooses(&settings.narrow, &entry.op)
                && !stands_for.contains_key(entry)
                && !has_grown
                && !is_moot
        };
        // A run that broke off says nothing of what it did not get to.
        if report.untested.is_empty() {
            let entries: Vec<&Entry> = self.accepted.iter().filter(is_stale).collect();
            let alike =
                entries.chunk_by(|a, b| (&a.op, &a.verifier, &a.cause) == (&b.op, &b.verifier, &b.cause));
            report.findings.extend(alike.map(stale));
        }
    }
}

/// The finding for the stale entries of one op and cause.
fn stale(entries: &[&Entry]) -> Finding {
    let entry = entries[0];
    let families: Vec<_> = entries.iter().filter_map(|entry| entry.family.as_deref()).collect();
    let (what, fix) = match &entry.cause {
        Some(cause) => (cause.clone(), "If it has been mended, run again with --update-baseline."),
        None => (
            format!("wrong answers ({})", families.join(", ")),
            "With no known cause, an entry holds only under the seed that it was written with, and no fewer \
             vectors. If it has been mended, run again with --update-baseline.",
        ),
    };
    let says = format!("The baseline accepts {what} on this op, but the run does not show that divergence.");
    let verifier = entry.verifier.as_deref().unwrap_or_default();
    Finding {
        fix: Some(fix),
        ..Finding::new(&entry.op, verifier, format!("stale baseline entry on {}", entry.op), says)
    }
}
