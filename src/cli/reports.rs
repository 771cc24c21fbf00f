//! The options of `fairvec run` that write reports.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use regex::bytes::Regex;

use super::overwrite;
use crate::files::{is_stream, replace_file};
use crate::report::{Report, badge, html, junit, markdown};

/// How the JSON report, the badge, the JUnit report, the page and the summary each begin.
const REPORT_START: &str = concat!(
    r#"(?s)^\s*\{.*("fairvec":\s*"[^"]*",\s*"verdict"|"label":\s*"fairvec")"#,
    r#"|<testsuites name="fairvec"|<title>fairvec: |^#+ \S* ?fairvec: "#,
);
/// How many bytes of a file are searched for that beginning.
const START_LEN: u64 = 1024;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Reports")]
pub struct Reports {
    /// Writes the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Writes the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Writes a summary in Markdown, for a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Writes the verdict as JSON for a shields.io endpoint badge
    #[arg(long, value_name = "FILE")]
    badge: Option<PathBuf>,
    /// Writes one page that draws each finding, and needs no network
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Reports {
    /// Refuses a path at which a report would destroy one of the files `read`, or anything but a report.
    pub fn spare(&self, read: &[PathBuf]) -> Result<()> {
        let paths = [&self.json, &self.junit, &self.markdown, &self.badge, &self.html];
        let paths: Vec<PathBuf> = paths.into_iter().flatten().cloned().collect();
        overwrite::spare_inputs(&paths, read)?;
        // A verifier also reads files that nobody has listed, such as its imports and its tables.
        for path in paths.iter().filter(|path| !is_stream(path)) {
            let (file, name) = (overwrite::resolved(path), path.display());
            ensure!(
                !file.is_file()
                    || is_blank_or_report(&file).with_context(|| format!("cannot read {name}"))?,
                "{name} is not a report of fairvec's, and would be lost: give another path, or delete it"
            );
        }
        Ok(())
    }

    pub fn write(&self, report: &Report) -> Result<()> {
        let write = |path: &Option<PathBuf>, render: &dyn Fn() -> Result<String>| {
            let save = |path: &Path| replace_file(path, |file| Ok(file.write_all(render()?.as_bytes())?));
            path.as_deref().map_or(Ok(()), save)
        };
        // Every report is tried, even after one has failed to be written.
        let written = [
            write(&self.json, &|| Ok(serde_json::to_string_pretty(report)? + "\n")),
            write(&self.junit, &|| Ok(junit::render(report)?)),
            write(&self.markdown, &|| Ok(markdown::render(report))),
            write(&self.badge, &|| Ok(badge::render(report))),
            write(&self.html, &|| Ok(html::render(report))),
        ];
        written.into_iter().collect()
    }
}

fn is_blank_or_report(path: &Path) -> Result<bool> {
    let (file, mut start) = (File::open(path)?, Vec::new());
    (&file).take(START_LEN).read_to_end(&mut start)?;
    let is_blank = start.trim_ascii().is_empty() && file.metadata()?.len() <= START_LEN;
    Ok(is_blank || Regex::new(REPORT_START)?.is_match(&start))
}
