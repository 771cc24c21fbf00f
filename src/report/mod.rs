//! The result of a run. One verdict is computed, and each format and the exit code show that one.

pub mod badge;
pub mod html;
pub mod junit;
pub mod markdown;
pub mod text;

use std::fmt;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::diagnosis::{Finding, Standing};
use crate::exam::Unasked;
use crate::implementation::Subject;
use crate::observation::{Counts, Tally};
use crate::text::counted;
use crate::vector::{Reach, family};

/// The format version of the JSON report.
const REPORT_FORMAT: u32 = 1;

/// The heading of [`Report::unreached`].
const UNREACHED: &str = "Edges that no bet reached, so these bets prove nothing there";

/// What a run comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Every vector was asked, and was right.
    Conforms,
    /// Nothing failed, but a divergence is excused or something went unasked.
    Passes,
    /// Something is wrong.
    Diverges,
    /// Nothing is known to be wrong, but too much went unchecked for a pass.
    Untested,
}

/// The results of one op of one verifier.
#[derive(Clone, Debug, Default, Serialize)]
pub struct OpResult {
    pub op: String,
    pub verifier: String,
    pub counts: Counts,
    /// The counts of each family that it has, in the order of [`family::ALL`].
    pub families: IndexMap<&'static str, Counts>,
    /// How many were skipped for each reason.
    pub skips: IndexMap<String, u64>,
    /// If some diverged: the family and id of those that passed and were kept, for a baseline.
    #[serde(skip)]
    pub passing: Vec<(&'static str, String)>,
}

/// All that a run found.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub format: u32,
    /// The version of fairvec.
    pub fairvec: &'static str,
    /// The verdict. It is [`Verdict::Untested`] until [`Report::settle`].
    pub verdict: Verdict,
    /// All vectors of all ops.
    pub counts: Counts,
    /// The seed of the vectors, unless they were stored.
    pub seed: Option<String>,
    /// The SHA-256 of the vectors.
    pub vectors: String,
    /// The command that repeats the run.
    pub command: String,
    /// What is wrong, the widest reach first.
    pub findings: Vec<Finding>,
    /// Why the run cannot vouch for all that was asked.
    pub untested: Vec<String>,
    pub unasked: Vec<Unasked>,
    /// The edges on which a rule gives no result. They get no vector, and do not lower the verdict.
    pub undefined: Vec<String>,
    /// In a history: the positions of the bets that have the seeds and the nonce of an earlier one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub repeats: Vec<u64>,
    /// In a history: the edges that no matching bet reached.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unreached: Vec<String>,
    /// What else is worth knowing. None of it changes the verdict.
    pub notes: Vec<String>,
    pub ops: Vec<OpResult>,
    /// Whether it counts the bets of a history, and not vectors.
    #[serde(skip)]
    pub is_of_bets: bool,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Conforms => "conforms",
            Self::Passes => "passes",
            Self::Diverges => "diverges",
            Self::Untested => "untested",
        })
    }
}

impl OpResult {
    pub fn new(subject: &Subject, tally: &Tally) -> Self {
        let families = family::ALL.iter().map(|family| (family.name, tally.family(family.name)));
        let passing =
            tally.observations.iter().filter(|seen| seen.wrong.is_none() && tally.failures.count > 0);
        Self {
            op: subject.op.name.clone(),
            verifier: subject.label.clone(),
            counts: tally.counts(),
            families: families.filter(|(_, counts)| *counts != Counts::default()).collect(),
            skips: tally.skips.iter().fold(IndexMap::new(), |mut skips, ((_, why), skipped)| {
                *skips.entry(why.clone()).or_default() += skipped.count;
                skips
            }),
            passing: passing.map(|seen| (seen.vector.family().name, seen.vector.id(&subject.op))).collect(),
        }
    }

    /// Whether a finding is about this op of this verifier.
    pub fn has(&self, finding: &Finding) -> bool {
        (&self.op, &self.verifier) == (&finding.op, &finding.verifier)
    }

    /// The families of which no vector at all was tested.
    pub fn untested_families(&self) -> impl Iterator<Item = &'static str> {
        self.families.iter().filter(|(_, counts)| counts.passed + counts.diverged == 0).map(|(name, _)| *name)
    }
}

impl Report {
    pub fn new(seed: Option<String>) -> Self {
        Self {
            format: REPORT_FORMAT,
            fairvec: env!("CARGO_PKG_VERSION"),
            verdict: Verdict::Untested,
            counts: Counts::default(),
            seed,
            vectors: String::new(),
            command: String::new(),
            findings: Vec::new(),
            untested: Vec::new(),
            unasked: Vec::new(),
            undefined: Vec::new(),
            notes: Vec::new(),
            ops: Vec::new(),
            repeats: Vec::new(),
            unreached: Vec::new(),
            is_of_bets: false,
        }
    }

    pub fn of_bets() -> Self {
        Self { is_of_bets: true, ..Self::new(None) }
    }

    /// How many ops it is about, however many verifiers have each.
    pub fn ops_counted(&self) -> String {
        counted(self.ops.iter().map(|op| &op.op).collect::<IndexSet<_>>().len(), "op")
    }

    /// So many of what it counts.
    pub fn counted(&self, count: u64) -> String {
        counted(count, if self.is_of_bets { "bet" } else { "vector" })
    }

    /// Where its vectors are from, if they have no seed.
    pub fn source(&self) -> &'static str {
        if self.is_of_bets { "a bet history" } else { "stored vectors" }
    }

    /// Adds up the counts, ranks the findings and computes the verdict.
    pub fn settle(&mut self) {
        self.counts = self.ops.iter().map(|op| op.counts).sum();
        if self.counts.passed + self.counts.diverged == 0 && self.untested.is_empty() {
            self.untested.push("no vector was checked: the verifier offers no op".to_owned());
        }
        for lines in [&mut self.untested, &mut self.undefined, &mut self.notes] {
            *lines = IndexSet::<String>::from_iter(lines.drain(..)).into_iter().collect();
        }
        let rank = |finding: &Finding| {
            (finding.standing != Standing::Fails, finding.reach.map_or(1.0, |reach| reach.weight()))
        };
        self.findings.sort_by(|a, b| rank(a).0.cmp(&rank(b).0).then(rank(b).1.total_cmp(&rank(a).1)));
        // Each divergence belongs to a finding. Were one ever lost, it must not pass for that.
        let is_accounted_for = self.counts.diverged == 0 || !self.findings.is_empty();
        self.verdict =
            if self.findings.iter().any(|finding| finding.standing == Standing::Fails) || !is_accounted_for {
                Verdict::Diverges
            } else if !self.untested.is_empty() {
                Verdict::Untested
            } else if self.findings.is_empty() && self.unasked.is_empty() && self.repeats.is_empty() {
                Verdict::Conforms
            } else {
                Verdict::Passes
            };
    }

    /// Adds to `untested` what went unasked and is serious, so that a reader finds every reason in one place.
    pub fn list_serious_gaps(&mut self) {
        for (sentence, gaps) in self.gaps_by_reason() {
            if gaps.iter().any(Unasked::is_serious) {
                self.untested.push(sentence);
            }
        }
    }

    /// The findings as problems: those with one cause and standing are one, the widest reach first.
    pub fn problems(&self) -> Vec<Vec<&Finding>> {
        let mut problems: Vec<Vec<&Finding>> = Vec::new();
        for finding in &self.findings {
            match problems.iter_mut().find(|problem| finding.is_same_problem(problem[0])) {
                Some(problem) => problem.push(finding),
                None => problems.push(vec![finding]),
            }
        }
        problems
    }

    /// The verdict in a few words. A pass says what is excused and what went unasked.
    pub fn headline(&self) -> String {
        let problems = self.problems();
        let failing = problems.iter().filter(|problem| problem[0].standing == Standing::Fails).count();
        let excused = (!problems.is_empty()).then(|| counted(problems.len(), "known divergence"));
        match self.verdict {
            Verdict::Passes => {
                let repeats =
                    (!self.repeats.is_empty()).then(|| counted(self.repeats.len(), "repeated nonce"));
                let caveats: Vec<String> =
                    excused.into_iter().chain(repeats).chain(self.unasked_in_brief()).collect();
                format!("passes with {}", caveats.join(" and "))
            }
            Verdict::Diverges => format!("diverges: {}", counted(failing, "problem")),
            verdict => verdict.to_string(),
        }
    }

    fn unasked_in_brief(&self) -> Option<String> {
        let what = match self.unasked.first().map(|_| self.unasked.iter().all(|gap| gap.count > 0))? {
            true => self.counted(self.counts.skipped),
            false => "a part".to_owned(),
        };
        Some(match self.unasked.iter().filter_map(|gap| gap.reach).reduce(Reach::wider) {
            Some(reach) => format!("{what} unasked (reach: {reach})"),
            None if self.is_of_bets => format!("{what} unasked"),
            None => format!("{what} unasked (no known edge that real play can reach)"),
        })
    }

    /// The name of an op, with its verifier if another was checked on it too.
    pub fn place(&self, op: &OpResult) -> String {
        let is_shared = self.ops.iter().any(|other| other.op == op.op && other.verifier != op.verifier);
        if is_shared { format!("{} of {}", op.op, op.verifier) } else { op.op.clone() }
    }

    /// What went unasked, with a sentence for each reason.
    fn gaps_by_reason(&self) -> Vec<(String, Vec<Unasked>)> {
        let mut reasons: IndexMap<_, Vec<Unasked>> = IndexMap::new();
        for gap in &self.unasked {
            reasons.entry((&gap.why, gap.is_serious())).or_default().push(gap.clone());
        }
        let sentence = |gaps: Vec<Unasked>| {
            let ops: IndexSet<&str> = gaps.iter().map(|gap| gap.op.as_str()).collect();
            let count: u64 = gaps.iter().map(|gap| gap.count).sum();
            let what = match (count, ops.len()) {
                (0, _) => Vec::from_iter(ops).join(", "),
                (_, ..=3) => format!("{} of {}", self.counted(count), Vec::from_iter(ops).join(", ")),
                (_, many) => format!("{} of {}", self.counted(count), counted(many, "op")),
            };
            (format!("{what}: {}{}", gaps[0].why, Unasked::reach_clause(&gaps)), gaps)
        };
        reasons.into_values().map(sentence).collect()
    }

    /// What went unasked and still allows a pass, a sentence for each reason.
    pub fn skipped(&self) -> Vec<String> {
        let slight = self.gaps_by_reason().into_iter().filter(|(_, gaps)| !gaps[0].is_serious());
        let lost = self.ops.iter().filter(|op| {
            op.untested_families().next().is_some() && op.counts.passed + op.counts.diverged > 0
        });
        // Ops that lost the same families share a line.
        let mut ops = IndexMap::<Vec<&str>, IndexSet<&str>>::new();
        lost.for_each(|op| _ = ops.entry(op.untested_families().collect()).or_default().insert(&op.op));
        let lost = ops.into_iter().map(|(families, ops)| {
            format!("{} went unasked on: {}", Vec::from_iter(ops).join(", "), families.join(", "))
        });
        slight.map(|(sentence, _)| sentence).chain(lost).collect()
    }
}
