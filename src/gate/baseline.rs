//! A file of known divergences.
//!
//! A divergence with a known cause is accepted by its op and cause, so it holds under any seed and any set of
//! vectors. One with no cause is accepted vector by vector, with its wrong answer.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::document::read_text;
use crate::output::replace_file;
use crate::report::{Finding, Report, Standing};
use crate::scheme::Pattern;

const FORMAT: u32 = 1;
/// The most bytes in a baseline.
const MAX_FILE_LEN: u64 = 64 << 20;

/// The divergences that a gate accepts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    format: u32,
    accepted: BTreeSet<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    op: String,
    /// Only where several verifiers are checked on the op.
    #[serde(skip_serializing_if = "Option::is_none")]
    verifier: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<String>,
    /// With no cause: the family of the vectors.
    #[serde(skip_serializing_if = "Option::is_none")]
    family: Option<String>,
    /// How many vectors the family had. As many more may fail as an upgrade adds.
    #[serde(skip_serializing_if = "Option::is_none")]
    of: Option<u64>,
    /// The wrong answer to each.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    vectors: BTreeMap<String, String>,
}

/// The entries that would accept a finding, or `None` if none can.
fn entries(finding: &Finding, report: &Report) -> Option<Vec<Entry>> {
    let results = || report.ops.iter().filter(|op| op.op == finding.op);
    let verifier = (results().count() > 1).then(|| finding.verifier.clone());
    let entry = Entry {
        op: finding.op.clone(),
        verifier,
        cause: None,
        family: None,
        of: None,
        vectors: BTreeMap::new(),
    };
    if let Some(name) = finding.name() {
        return Some(vec![Entry { cause: Some(name.to_owned()), ..entry }]);
    }
    let result = results().find(|op| op.verifier == finding.verifier)?;
    let mut families: BTreeMap<&str, Entry> = BTreeMap::new();
    // Crashes and wrong answers are findings of their own, but share the entry of their family.
    let siblings = report
        .findings
        .iter()
        .filter(|other| (&other.op, &other.verifier) == (&finding.op, &finding.verifier));
    for (family, id, got) in siblings.flat_map(|other| &other.failures) {
        let of = result.families.get(family).map(|counts| counts.passed + counts.diverged + counts.skipped);
        let new = || Entry { family: Some((*family).to_owned()), of, ..entry.clone() };
        families.entry(family).or_insert_with(new).vectors.insert(id.clone(), got.clone());
    }
    families.retain(|family, _| finding.failures.iter().any(|(own, ..)| own == family));
    (finding.count > 0 && finding.count == finding.failures.len() as u64)
        .then(|| families.into_values().collect())
}

impl Entry {
    /// Whether this stored entry is about the same divergence as one that is needed now.
    fn is_about(&self, needed: &Self, finding: &Finding) -> bool {
        let same_cause = self.cause == needed.cause
            || self.cause.as_ref().is_some_and(|cause| finding.also_fits.contains(cause));
        (&self.op, &self.verifier, &self.family) == (&needed.op, &needed.verifier, &needed.family)
            && same_cause
            && self.vectors.iter().all(|(id, got)| needed.vectors.get(id) == Some(got))
    }

    fn accepts(&self, needed: &Self, finding: &Finding) -> bool {
        let added = needed.of.unwrap_or(0).saturating_sub(self.of.unwrap_or(0));
        self.is_about(needed, finding) && (needed.vectors.len() - self.vectors.len()) as u64 <= added
    }
}

impl Default for Baseline {
    fn default() -> Self {
        Self { format: FORMAT, accepted: BTreeSet::new() }
    }
}

impl Baseline {
    /// Reads a baseline.
    pub fn read(path: &Path) -> Result<Self> {
        ensure!(path.exists(), "there is no baseline at {}; --update-baseline writes it", path.display());
        let baseline: Self = serde_json::from_str(&read_text(path, MAX_FILE_LEN)?)
            .with_context(|| format!("{} is not a baseline", path.display()))?;
        ensure!(
            baseline.format == FORMAT,
            "{} has format {}; this fairvec reads {FORMAT}",
            path.display(),
            baseline.format
        );
        Ok(baseline)
    }

    /// Replaces the entries of the ops that a run was about with what it found, and writes the file.
    pub fn update(&mut self, path: &Path, report: &mut Report, narrow: &[Pattern]) -> Result<()> {
        if !report.untested.is_empty() {
            report.notes.push("the baseline was left as it was, since the run is not complete".to_owned());
            return Ok(());
        }
        self.accepted.retain(|entry| !Pattern::chooses(narrow, &entry.op));
        let needed: Vec<_> = report.findings.iter().map(|finding| entries(finding, report)).collect();
        if needed.contains(&None) {
            report.notes.push(
                "a baseline cannot hold a breach of the protocol, or over 2,000 failures with no known cause"
                    .to_owned(),
            );
        }
        self.accepted.extend(needed.into_iter().flatten().flatten());
        report.notes.push(format!("wrote {}", path.display()));
        replace_file(path, |file| Ok(writeln!(file, "{}", serde_json::to_string_pretty(self)?)?))
    }

    /// Marks the findings that it accepts, and adds one for each entry that matches none.
    pub(super) fn apply(&self, report: &mut Report, narrow: &[Pattern]) {
        let needed: Vec<_> = report.findings.iter().map(|finding| entries(finding, report)).collect();
        let mut stale: BTreeSet<&Entry> =
            self.accepted.iter().filter(|entry| Pattern::chooses(narrow, &entry.op)).collect();
        for (finding, needed) in report.findings.iter_mut().zip(needed) {
            let Some(needed) = needed else { continue };
            stale.retain(|entry| !needed.iter().any(|needed| entry.is_about(needed, finding)));
            if needed.iter().all(|needed| self.accepted.iter().any(|entry| entry.accepts(needed, finding))) {
                finding.standing = Standing::Accepted;
            }
        }
        // A run that broke off says nothing of what it did not get to.
        for entry in stale.into_iter().filter(|_| report.untested.is_empty()) {
            let what = entry
                .cause
                .clone()
                .unwrap_or_else(|| format!("vectors of {}", entry.family.as_deref().unwrap_or("no family")));
            let says =
                format!("The baseline accepts {what} on this op, but the run does not show that divergence.");
            let fix = Some("If it has been mended, run again with --update-baseline.");
            report.findings.push(Finding {
                fix,
                ..Finding::new(&entry.op, entry.verifier.as_deref().unwrap_or_default(), says)
            });
        }
    }
}
