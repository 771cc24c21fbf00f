//! The report for a terminal. Its colours are dropped when it is printed anywhere else.

use std::fmt::{self, Write};

use anstyle::{AnsiColor, Style};

use super::{Report, Verdict};
use crate::diagnosis::{Fact, Finding, Standing};
use crate::text::{grouped, shortened, visible, visible_lines};

/// Problems after this many get only their heading.
const IN_FULL: usize = 12;

const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const WARN: Style = AnsiColor::Yellow.on_default().bold();
const DIM: Style = Style::new().dimmed();

/// The report, with ANSI colours.
pub fn render(report: &Report) -> String {
    let mut out = String::new();
    write(report, &mut out).map_or(String::new(), |()| out)
}

/// Text from anywhere, with its later lines indented.
fn indented(text: &str, by: usize) -> String {
    visible_lines(text).replace('\n', &format!("\n{:by$}", ""))
}

/// A line for each op, with its verifier if there are several.
fn write_ops(report: &Report, out: &mut String) -> fmt::Result {
    let width = report.ops.iter().map(|op| op.op.len()).max().unwrap_or(0);
    let is_project = report.ops.iter().any(|op| op.verifier != report.ops[0].verifier);
    for ops in report.ops.chunk_by(|a, b| a.verifier == b.verifier) {
        let verifier = visible(&shortened(&ops[0].verifier, 100));
        if !is_project {
            writeln!(out, "{verifier}")?;
        }
        for op in ops {
            let fails = |finding: &Finding| op.has(finding) && finding.standing == Standing::Fails;
            let (style, mark) = match (op.counts.diverged, op.counts.passed) {
                (1.., _) if !report.findings.iter().any(fails) => (WARN, "known"),
                (1.., _) => (BAD, "FAIL"),
                (0, 0) => (WARN, "none"),
                (0, _) => (GOOD, "ok"),
            };
            write!(
                out,
                "  {style}{mark:5}{style:#} {:width$}  {:>6} passed",
                visible(&op.op),
                grouped(op.counts.passed)
            )?;
            for (count, word) in [(op.counts.diverged, "diverged"), (op.counts.skipped, "skipped")] {
                if count > 0 {
                    write!(out, ", {} {word}", grouped(count))?;
                }
            }
            if is_project { writeln!(out, "  {DIM}{verifier}{DIM:#}")? } else { writeln!(out)? }
        }
    }
    Ok(())
}

fn write_problems(report: &Report, out: &mut String) -> fmt::Result {
    for (nth, problem) in report.problems().iter().enumerate() {
        let style = if problem[0].standing == Standing::Fails { BAD } else { WARN };
        writeln!(out, "{style}{}. {}{style:#}", nth + 1, visible(&problem[0].title()))?;
        if nth < IN_FULL {
            writeln!(out, "   {}", indented(&problem[0].sentence(), 3))?;
            let mut last = "";
            for Fact { label, text, .. } in Finding::facts(problem) {
                let shown = if std::mem::replace(&mut last, label) == label { "" } else { label };
                writeln!(out, "   {DIM}{shown:9}{DIM:#} {}", indented(&text, 13))?;
            }
            writeln!(out)?;
        }
    }

    if report.problems().len() > IN_FULL { writeln!(out) } else { Ok(()) }
}

fn write(report: &Report, out: &mut String) -> fmt::Result {
    write_problems(report, out)?;
    write_ops(report, out)?;
    for (heading, lines) in [
        ("Not tested", &report.untested),
        ("Unasked", &report.skipped()),
        ("Undefined by the rule, so never asked", &report.undefined),
        (super::UNREACHED, &report.unreached),
        ("Notes", &report.notes),
    ] {
        if !lines.is_empty() {
            writeln!(out, "\n{WARN}{heading}{WARN:#}")?;
            lines.iter().try_for_each(|line| writeln!(out, "  {}", indented(line, 4)))?;
        }
    }

    let style = match report.verdict {
        Verdict::Conforms => GOOD,
        Verdict::Diverges => BAD,
        _ => WARN,
    };
    writeln!(out, "\n{style}{}{style:#} ({} on {})", report.headline(), report.counts, report.ops_counted())?;
    writeln!(out, "{DIM}{}{DIM:#}", visible(&report.provenance()))
}

impl Report {
    /// The version, the seed and the digest of the vectors, with which a third party can repeat the run.
    pub fn provenance(&self) -> String {
        let source = self
            .seed
            .as_ref()
            .map_or(self.source().to_owned(), |seed| format!("seed {}", serde_json::json!(seed)));
        format!("fairvec {}, {source}, vectors sha256:{}", self.fairvec, self.vectors)
    }
}
