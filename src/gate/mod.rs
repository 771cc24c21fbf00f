//! What a CI gate demands and excuses, laid over a run's findings before the verdict.

mod baseline;
mod entry;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use baseline::Baseline;

use crate::check::Settings;
use crate::report::{Report, Standing};
use crate::scheme::Pattern;
use crate::vectors::Reach;

/// The rules of a gate. The default demands nothing more than a run does, and excuses nothing.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Gate")]
pub struct Gate {
    /// Asks a command line everything, and fails if anything goes unasked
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
pub struct Judge<'a> {
    settings: &'a Settings,
    strict: bool,
    tolerate: Option<Reach>,
    required: Vec<&'a str>,
    /// The ops that the config requires, but that the command line leaves out of the run.
    waived: Vec<&'a str>,
    baseline: Option<(PathBuf, Baseline)>,
    updates: bool,
}

impl Gate {
    /// The options that give this gate.
    pub fn words(&self) -> Vec<String> {
        let require = self.require.iter().map(|pattern| format!("--require={pattern}"));
        let tolerate = self.tolerate.map(|reach| format!("--tolerate={:e}", reach.weight()));
        let baseline = self.baseline.iter().map(|path| format!("--baseline={}", path.display()));
        let strict = self.strict.then(|| "--strict".to_owned());
        strict.into_iter().chain(require).chain(tolerate).chain(baseline).collect()
    }

    /// Lays this gate, from the command line, over that of a config. `updates` rewrites the baseline.
    pub fn judge<'a>(&self, config: &Self, settings: &'a Settings, updates: bool) -> Result<Judge<'a>> {
        let ops = |patterns: &[String]| -> Result<Vec<&'a str>> {
            let ops = if patterns.is_empty() { Vec::new() } else { settings.library.select(patterns)? };
            Ok(ops.into_iter().map(|op| op.name.as_str()).collect())
        };
        let (mut required, waived): (Vec<_>, _) =
            ops(&config.require)?.into_iter().partition(|op| Pattern::chooses(&settings.narrow, op));
        required.extend(ops(&self.require)?);
        required.sort_unstable();
        required.dedup();

        // One vector cannot show a cause, nor that an entry is stale.
        let path = self.baseline.clone().or(config.baseline.clone()).filter(|_| settings.only.is_empty());
        ensure!(
            path.is_some() || !updates,
            "--update-baseline needs --baseline FILE, or `baseline` in the config"
        );
        let read = |path: PathBuf| {
            let is_new = updates && !path.exists();
            if is_new { Ok(Baseline::default()) } else { Baseline::read(&path) }.map(|read| (path, read))
        };
        Ok(Judge {
            settings,
            strict: self.strict || config.strict,
            tolerate: self.tolerate.or(config.tolerate),
            required,
            waived,
            baseline: path.map(read).transpose()?,
            updates,
        })
    }
}

impl Judge<'_> {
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
        }
        if !self.waived.is_empty() && self.settings.only.is_empty() {
            report
                .notes
                .push(format!("--op leaves out what the config requires: {}", self.waived.join(", ")));
        }
        if self.strict && !report.unasked.is_empty() {
            report.untested.push("the gate is strict, and something went unasked".to_owned());
        }
    }
}
