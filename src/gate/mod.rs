//! What a CI gate demands and excuses, laid over a run's findings before the verdict.

mod baseline;
mod entry;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use baseline::Baseline;

use crate::diagnosis::Standing;
use crate::report::Report;
use crate::run::{PAIRS, Settings};
use crate::scheme::Pattern;
use crate::vector::Reach;

/// The rules of a gate. The default demands nothing more than a run does, and excuses nothing.
#[derive(clap::Args, serde::Serialize, Clone, Debug, Default)]
#[command(next_help_heading = "Gate")]
pub struct Gate {
    /// Fails if anything goes unasked, and asks a slow verifier everything
    #[arg(long)]
    pub strict: bool,
    /// Fails unless every op that matches is checked
    #[arg(long, value_name = "GLOB")]
    pub require: Vec<String>,
    /// Passes known causes that are rarer than this share of rounds, such as 1e-20; they are still shown
    #[arg(long, value_name = "SHARE")]
    pub tolerate: Option<Reach>,
    /// Accepts the divergences in this file, and fails on new ones and on entries that match none
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
}

/// A gate that is ready for a run: its patterns are ops, and its baseline has been read.
pub struct PreparedGate<'a> {
    settings: &'a Settings,
    strict: bool,
    tolerate: Option<Reach>,
    required: Vec<&'a str>,
    /// The names and patterns that `required` came from.
    named: Vec<String>,
    /// The ops that the config requires, but that the command line leaves out of the run.
    waived: Vec<&'a str>,
    baseline: Option<(PathBuf, Baseline)>,
    updates: bool,
}

impl Gate {
    /// Readies the gate for a run. What the config requires holds too, unless the command line leaves it out.
    /// `updates` rewrites the baseline.
    pub fn prepare<'a>(
        &self,
        config: &Self,
        settings: &'a Settings,
        updates: bool,
    ) -> Result<PreparedGate<'a>> {
        let ops = |patterns: &[String]| -> Result<Vec<&'a str>> {
            let patterns = Vec::from_iter(patterns.iter().filter(|it| !it.starts_with(PAIRS)).cloned());
            let ops = if patterns.is_empty() { Vec::new() } else { settings.library.select(&patterns)? };
            Ok(ops.into_iter().map(|op| op.name.as_str()).collect())
        };
        let (mut required, waived): (Vec<_>, _) =
            ops(&config.require)?.into_iter().partition(|op| Pattern::chooses(&settings.narrow, op));
        required.extend(ops(&self.require)?);
        required.sort_unstable();
        required.dedup();

        // One vector cannot show a cause, nor that an entry is stale.
        let path = self.baseline.clone().filter(|_| settings.selection.only.is_empty());
        ensure!(
            path.is_some() || !updates,
            "--update-baseline needs --baseline FILE, or `baseline` in the config"
        );
        let read = |path: PathBuf| {
            let is_new = updates && !path.exists();
            if is_new { Ok(Baseline::default()) } else { Baseline::read(&path) }.map(|read| (path, read))
        };
        Ok(PreparedGate {
            settings,
            strict: self.strict,
            tolerate: self.tolerate,
            required,
            named: [&config.require[..], &self.require].concat(),
            waived,
            baseline: path.map(read).transpose()?,
            updates,
        })
    }
}

impl PreparedGate<'_> {
    /// Applies the gate and settles the verdict.
    pub fn apply(self, report: &mut Report) -> Result<()> {
        // The demands come first, since a run that falls short of them must not rewrite the baseline.
        self.demand(report);
        report.settle();
        if let Some((path, mut baseline)) = self.baseline {
            if self.updates {
                baseline.update(&path, report, self.settings)?;
            }
            baseline.apply(report, self.settings);
        }
        for finding in report.findings.iter_mut().filter(|finding| finding.standing == Standing::Fails) {
            let widest = finding.cause.as_ref().map(|cause| cause.widest);
            if widest.zip(self.tolerate).is_some_and(|(widest, limit)| widest.is_below(limit)) {
                finding.standing = Standing::Tolerated;
            }
        }
        report.settle();
        Ok(())
    }

    fn demand(&self, report: &mut Report) {
        let is_missing = |name: &&str| report.ops.iter().all(|op| op.op != *name);
        let missing: Vec<&str> = self.required.iter().copied().filter(is_missing).collect();
        if !missing.is_empty() {
            report.untested.push(format!("required, but not checked: {}", missing.join(", ")));
            if missing.iter().any(|op| !self.named.iter().any(|name| name == op)) {
                let why = "A required pattern takes in every op that it matches, also those that a new release adds";
                report.notes.push(format!(
                    "{why}. To require only your games, name them, as in `stake/{{dice,limbo}}`."
                ));
            }
        }
        let pairs =
            Pattern::all(&self.named).unwrap_or_default().into_iter().filter(|it| it.text.starts_with(PAIRS));
        for pair in pairs.filter(|it| Pattern::chooses(&self.settings.narrow, &it.text)) {
            if !report.ops.iter().any(|op| pair.matches(&op.op)) {
                report.untested.push(format!("required, but not checked: {}", pair.text));
            }
        }
        if !self.waived.is_empty() && self.settings.selection.only.is_empty() {
            report
                .notes
                .push(format!("--op leaves out what the config requires: {}", self.waived.join(", ")));
        }
        if self.strict && !report.unasked.is_empty() {
            report.untested.push("the gate is strict, and something went unasked".to_owned());
        }
    }
}
