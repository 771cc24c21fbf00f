//! One known divergence, and what it accepts.
//!
//! An entry with a fault for its cause is matched by op and cause, so it holds under any seed and set of vectors.
//! An entry with no cause is matched by family, while each vector that it lists still fares as it did.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use crate::diagnosis::Finding;
use crate::observation::Counts;
use crate::report::Report;
use crate::vector::family::{self, Family, ORDINARY};

/// The families that version 0.1.0 lacks, and that an op of that version can have.
const LATER_FAMILIES: [&Family; 4] =
    [&family::RARE_RESULTS, &family::TABLE_CELLS, &family::BAND_EDGES, &family::CONDITIONS];

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub op: String,
    /// Only where several verifiers are checked on the op.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verifier: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The causes that fitted as well, which more vectors may single out.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    or: BTreeSet<String>,
    /// With no cause: the family of the vectors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub family: Option<String>,
    /// How many vectors the family had.
    #[serde(skip_serializing_if = "Option::is_none")]
    of: Option<u64>,
    /// The wrong answer to each that failed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    vectors: BTreeMap<String, String>,
    /// The ends of the ids of those that passed, which tell a new failure from a new vector.
    /// The ids are on one line, so that a diff of the file shows only the failures.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    passing: String,
    /// How many more failed than a run keeps.
    #[serde(skip)]
    pub unlisted: u64,
}

fn end_of(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}

impl Entry {
    /// The entries that a finding needs. There are none for one that no vector shows.
    pub fn needed(finding: &Finding, report: &Report) -> Vec<Self> {
        match finding.name().filter(|_| finding.is_predicted()) {
            Some(name) => {
                let or = finding.also_fits.iter().cloned().collect();
                vec![Self { cause: Some(name.to_owned()), or, ..Self::about(finding, report) }]
            }
            None => Self::by_vectors(finding, report, |other| !other.is_predicted()),
        }
    }

    /// Other sets of entries that accept a finding too: those of a fairvec that knew less of its cause.
    pub fn formerly_needed(finding: &Finding, report: &Report) -> [Vec<Self>; 2] {
        let mut names = finding.set_aside.iter().cloned();
        let by_name = names.next().map(|name| Self {
            cause: Some(name),
            or: names.collect(),
            ..Self::about(finding, report)
        });
        // The first release had no vectors of some families. A fault that predicts all the failures is still one bug.
        let mut by_vectors = Self::by_vectors(finding, report, |_| true);
        let is_later =
            |entry: &Self| LATER_FAMILIES.iter().any(|it| entry.family.as_deref() == Some(it.name));
        by_vectors.retain(|entry| !(finding.is_predicted() && is_later(entry)));
        [by_vectors, Vec::from_iter(by_name)]
    }

    fn about(finding: &Finding, report: &Report) -> Self {
        let is_shared = report.ops.iter().any(|op| op.op == finding.op && op.verifier != finding.verifier);
        Self {
            op: finding.op.clone(),
            verifier: is_shared.then(|| finding.verifier.clone()),
            ..Self::default()
        }
    }

    /// An entry for each family of a finding's vectors, which it shares with the findings that `is_listed` takes.
    fn by_vectors(finding: &Finding, report: &Report, is_listed: fn(&Finding) -> bool) -> Vec<Self> {
        let entry = Self::about(finding, report);
        let results = || report.ops.iter().filter(|result| result.has(finding));
        let siblings = || {
            let all = report.findings.iter().filter(|other| is_listed(other));
            all.filter(|other| (&other.op, &other.verifier) == (&finding.op, &finding.verifier))
        };
        let unlisted = |finding: &Finding| finding.count.saturating_sub(finding.failures.len() as u64);
        let of_family = |family: &str| {
            let failures = siblings().flat_map(|other| &other.failures).filter(|(own, ..)| *own == family);
            let counts = results().filter_map(|result| result.families.get(family));
            let passing = results().flat_map(|result| &result.passing);
            let passing: BTreeSet<&str> =
                passing.filter(|(own, _)| *own == family).map(|(_, id)| end_of(id)).collect();
            Self {
                family: Some(family.to_owned()),
                of: Some(counts.map(Counts::total).sum()),
                vectors: failures.map(|(_, id, got)| (id.clone(), got.clone())).collect(),
                passing: Vec::from_iter(passing).join(" "),
                unlisted: if family == ORDINARY.name { siblings().map(unlisted).sum() } else { 0 },
                ..entry.clone()
            }
        };
        // Only ordinary vectors go unkept.
        let families = finding.failures.iter().map(|(family, ..)| *family);
        let families: BTreeSet<_> =
            families.chain((unlisted(finding) > 0).then_some(ORDINARY.name)).collect();
        families.into_iter().map(of_family).collect()
    }

    /// The entry with its verifier named as a report names it.
    pub fn without_secrets(self) -> Self {
        Self { verifier: self.verifier.as_deref().map(crate::secrets::relabel), ..self }
    }

    /// Whether the entry has either a cause or a family. Any other shape would accept too much, or nothing.
    pub fn is_whole(&self) -> bool {
        let by_family = [self.family.is_some(), self.of.is_some(), !self.vectors.is_empty()];
        by_family == [self.cause.is_none(); 3]
    }

    fn causes(&self) -> impl Iterator<Item = &String> {
        self.cause.iter().chain(&self.or)
    }

    /// Whether this baseline entry still matches a current failure.
    pub fn is_about(&self, needed: &Self) -> bool {
        let has_same_cause = self.cause == needed.cause
            || self.causes().any(|cause| needed.causes().any(|other| cause == other));
        let is_as_it_was = |(id, got): (&String, &String)| needed.vectors.get(id) == Some(got);
        let retired = self.retired(needed);
        (&self.op, &self.verifier, &self.family) == (&needed.op, &needed.verifier, &needed.family)
            && has_same_cause
            && self.vectors.iter().filter(|(id, _)| !retired.contains(end_of(id))).all(is_as_it_was)
    }

    /// The ends of the ids of all its vectors, failing and passing.
    fn ids(&self) -> HashSet<&str> {
        self.vectors.keys().map(|id| end_of(id)).chain(self.passing.split_whitespace()).collect()
    }

    /// The edge vectors of this entry that a later fairvec no longer has. Another seed would replace most
    /// of them, and then none counts as retired.
    fn retired(&self, needed: &Self) -> HashSet<&str> {
        let (then, now) = (self.ids(), needed.ids());
        let gone: HashSet<&str> = then.iter().copied().filter(|id| !now.contains(id)).collect();
        let is_edge = self.family.as_deref() != Some(ORDINARY.name);
        if is_edge && gone.len() * 2 <= then.len() { gone } else { HashSet::new() }
    }

    /// Whether this entry matches a current failure, and each further failing vector was added since.
    pub fn accepts(&self, needed: &Self) -> bool {
        let added =
            (needed.of.unwrap_or(0) + self.retired(needed).len() as u64).saturating_sub(self.of.unwrap_or(0));
        let passed: HashSet<&str> = self.passing.split_whitespace().collect();
        let new = needed.vectors.keys().filter(|id| !self.vectors.contains_key(*id));
        self.is_about(needed)
            && new.clone().count() as u64 + needed.unlisted <= added
            && !new.into_iter().any(|id| passed.contains(end_of(id)))
    }
}
