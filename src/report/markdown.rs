//! The report as a summary for a pull request.
//!
//! GitHub takes a comment of up to 65,536 characters. Each section has a share of that, in bytes, so that a
//! long one never crowds out another.

use std::sync::LazyLock;

use regex::Regex;

use super::{Report, Verdict};
use crate::diagnosis::{Finding, Standing};
use crate::text::{grouped, shortened, visible};

/// A word that Markdown and GitHub leave alone: it is no markup, link, mention or emoji.
static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
    let plain = r"^\(?([A-Za-z0-9]+(['/_-][A-Za-z0-9]+)*|[0-9]+([,.^][0-9]+)*%?)\)?[,.:;]?$";
    Regex::new(plain).expect("a valid pattern")
});

pub fn render(report: &Report) -> String {
    let mark = match report.verdict {
        Verdict::Conforms => "✅",
        Verdict::Diverges => "❌",
        _ => "⚠️",
    };
    let (headline, ops) = (report.headline(), report.ops_counted());
    let (failing, excused): (Vec<_>, Vec<_>) =
        report.problems().into_iter().partition(|problem| problem[0].standing == Standing::Fails);
    let list = |lines: &[String]| lines.iter().map(|line| format!("- {}\n", prose(line))).collect();
    let rows = report.ops.iter().map(|op| {
        let counts = [op.counts.passed, op.counts.diverged, op.counts.skipped].map(grouped);
        // A table is cut at its pipes before code spans are read.
        format!("| {} | {} |\n", code(&report.place(op), 150).replace('|', "\\u007c"), counts.join(" | "))
    });
    let table = "| Op | Passed | Diverged | Skipped |\n|---|--:|--:|--:|\n";
    let seed = report.seed.as_ref().map_or(report.source().to_owned(), |seed| {
        format!("seed {}", code(&serde_json::json!(seed).to_string(), 200))
    });
    [
        format!("## {mark} fairvec: {headline}\n\n{} on {ops}.\n", report.counts),
        section("Problems", "", problems(&failing, 8), 24_000),
        section("Known divergences, which do not fail the run", "", problems(&excused, 3), 10_000),
        section("Not tested", "", list(&report.untested), 5000),
        section("Unasked", "", list(&report.skipped()), 5000),
        section("Undefined by the rule, so never asked", "", list(&report.undefined), 2000),
        section(super::UNREACHED, "", list(&report.unreached), 2000),
        section("Notes", "", list(&report.notes), 3000),
        section("Ops", table, rows.collect(), 6000),
        format!(
            "\nfairvec {}, {seed}, vectors `sha256:{}`. To repeat the run:\n\n{}",
            report.fairvec,
            report.vectors,
            fenced(&visible(&report.command), 1500)
        ),
    ]
    .concat()
}

/// A heading, and as many items as fit in `room` bytes.
fn section(heading: &str, lead: &str, items: Vec<String>, room: usize) -> String {
    if items.is_empty() {
        return String::new();
    }
    let (mut out, mut left_out) = (format!("\n### {heading}\n\n{lead}"), 0);
    for item in items {
        if out.len() + item.len() <= room {
            out += &item;
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        out += &format!("\nAnd {} more, which `--html` and `--json` show.\n", grouped(left_out));
    }
    out
}

/// The title of each problem, and the facts of the first few.
fn problems(problems: &[Vec<&Finding>], in_full: usize) -> Vec<String> {
    let item = |(nth, problem): (usize, &Vec<&Finding>)| {
        let facts = if nth < in_full { Finding::lines(problem) } else { String::new() };
        let facts = if facts.is_empty() { facts } else { fenced(&facts, 2500) + "\n" };
        let (title, sentence) = (prose(&problem[0].title()), prose(&problem[0].sentence()));
        format!("#### {}. {title}\n\n{sentence}\n\n{facts}", nth + 1)
    };
    problems.iter().enumerate().map(item).collect()
}

/// Text from anywhere as one line, with each run of words that are not plain in a code span.
fn prose(text: &str) -> String {
    let text = shortened(&visible(text), 500);
    let words: Vec<_> = text.split_whitespace().map(|word| (PLAIN.is_match(word), word)).collect();
    let runs = words.chunk_by(|a, b| a.0 == b.0).map(|run| {
        let joined = run.iter().map(|(_, word)| *word).collect::<Vec<_>>().join(" ");
        if run[0].0 { joined } else { code(&joined, usize::MAX) }
    });
    runs.collect::<Vec<_>>().join(" ")
}

/// More backticks than any run of them in `text`.
fn ticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

fn code(text: &str, most: usize) -> String {
    let text = shortened(&visible(text), most);
    let (ticks, pad) = (ticks(&text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// Lines that are already visible, as a block.
fn fenced(lines: &str, most: usize) -> String {
    let lines = shortened(lines, most);
    let ticks = ticks(&lines, 3);
    format!("{ticks}text\n{lines}\n{ticks}\n")
}
