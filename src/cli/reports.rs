//! The options of `fairvec run` that write reports.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::output::replace_file;
use crate::report::{Report, badge, html, junit, markdown};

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
    pub fn write(&self, report: &Report) -> Result<()> {
        let write = |path: &Option<PathBuf>, render: &dyn Fn() -> Result<String>| {
            let save = |path: &Path| replace_file(path, |file| Ok(file.write_all(render()?.as_bytes())?));
            path.as_deref().map_or(Ok(()), save)
        };
        // One that cannot be written does not cost the others.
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
