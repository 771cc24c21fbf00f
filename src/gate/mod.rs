//! What a CI gate demands and excuses, laid over a run's findings before the verdict.

mod baseline;

use std::path::PathBuf;

use anyhow::Result;

pub use baseline::Baseline;

use crate::output::counted;
use crate::report::{Report, Standing};
use crate::scheme::{Library, Pattern};
use crate::vectors::Reach;

/// The rules of a gate. The default demands nothing more than a run does, and excuses nothing.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Gate")]
pub struct Gate {
    /// Fails on any skipped vector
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

impl Gate {
    /// Applies the gate and settles the verdict. `narrow` are the patterns that narrowed the run.
    pub fn apply(
        &self,
        report: &mut Report,
        baseline: Option<&Baseline>,
        narrow: &[Pattern],
        library: &Library,
    ) -> Result<()> {
        if let Some(baseline) = baseline {
            baseline.apply(report, narrow);
        }
        for finding in report.findings.iter_mut().filter(|finding| finding.standing == Standing::Fails) {
            if finding
                .cause
                .as_ref()
                .zip(self.tolerate)
                .is_some_and(|(cause, limit)| cause.widest.is_below(limit))
            {
                finding.standing = Standing::Tolerated;
            }
        }
        let required = if self.require.is_empty() { Vec::new() } else { library.select(&self.require)? };
        let is_missing =
            |name: &&str| Pattern::chooses(narrow, name) && report.ops.iter().all(|op| op.op != *name);
        let missing: Vec<&str> = required.iter().map(|op| op.name.as_str()).filter(is_missing).collect();
        if !missing.is_empty() {
            report.untested.push(format!("required, but not checked: {}", missing.join(", ")));
        }
        let skipped: u64 = report.ops.iter().map(|op| op.counts.skipped).sum();
        if self.strict && skipped > 0 {
            report
                .untested
                .push(format!("the gate is strict, and the run skipped {}", counted(skipped, "vector")));
        }
        report.settle();
        Ok(())
    }
}
