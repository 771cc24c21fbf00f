//! The report as one page, which loads nothing and runs no script.

mod bits;
mod bytes;
mod digest;
mod floor;
mod items;
mod matrix;
mod stages;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Report, Verdict};
use crate::diagnosis::{Example, Finding, Standing, Style};
use crate::text::{grouped, visible, visible_lines};

/// Problems after this many are not drawn.
const DRAWN: usize = 50;
/// What the two rows of each drawing are called.
const SIDES: [&str; 2] = ["Right", "Yours"];

pub fn render(report: &Report) -> String {
    let (tone, meaning) = match report.verdict {
        Verdict::Diverges if report.is_of_bets => ("bad", "Some bets are not as they should be."),
        Verdict::Conforms if report.is_of_bets => ("good", "Every bet was checked, and matches."),
        Verdict::Diverges => ("bad", "The verifier disagrees with the rule."),
        Verdict::Untested => ("warn", "Too much went unchecked, so this is no pass."),
        Verdict::Conforms => ("good", "Every vector was asked, and was right."),
        Verdict::Passes => ("warn", "Nothing failed, but a divergence is excused or something went unasked."),
    };
    let (counts, problems) = (report.counts, report.problems());
    let tiles = [
        (counts.passed, "passed", "good"),
        (counts.diverged, "diverged", "bad"),
        (counts.skipped, "skipped", "warn"),
    ];
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'";
                title { "fairvec: " (report.headline()) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header.card.(tone) {
                    div {
                        p.brand { "fairvec · " (report.ops_counted()) }
                        h1 { (report.headline()) }
                        p { (meaning) }
                    }
                    ul.tiles {
                        @for (count, word, tone) in tiles {
                            li.(if count > 0 { tone } else { "none" }) { b { (grouped(count)) } " " (word) }
                        }
                    }
                }
                main {
                    (list("Not tested", &report.untested))
                    // On a long page, the problems are named on the first screen.
                    @if problems.len() > 2 || !problems.is_empty() && report.ops.len() > 12 {
                        (contents(&problems))
                    }
                    @if !report.ops.is_empty() && !report.is_of_bets { (matrix::draw(report)) }
                    (list("Unasked", &report.skipped()))
                    @for (nth, problem) in problems.iter().enumerate() { (card(nth + 1, problem)) }
                    (list("Undefined by the rule, so never asked", &report.undefined))
                    (list(super::UNREACHED, &report.unreached))
                    (list("Notes", &report.notes))
                }
                footer {
                    p { (visible(&report.provenance())) }
                    p { "To repeat the run: " code { (visible(&report.command)) } }
                }
            }
        }
    };
    page.into_string() + "\n"
}

fn list(heading: &str, lines: &[String]) -> Markup {
    html! {
        @if !lines.is_empty() {
            section.card { h2 { (heading) } ul.lines { @for line in lines { li { (visible_lines(line)) } } } }
        }
    }
}

fn contents(problems: &[Vec<&Finding>]) -> Markup {
    html! {
        nav.card {
            h2 { "Problems, the widest reach first" }
            ol {
                @for (problem, nth) in problems.iter().zip(1..) {
                    li { a href={ "#problem-" (nth) } { (visible(&problem[0].title())) } }
                }
            }
        }
    }
}

fn card(nth: usize, problem: &[&Finding]) -> Markup {
    let (lead, facts) = (problem[0], Finding::facts(problem));
    html! {
        article.card.(if lead.standing == Standing::Fails { "bad" } else { "warn" }) id={ "problem-" (nth) } {
            h2 { (nth) ". " (visible(&lead.title())) }
            p.says { (visible_lines(&lead.sentence())) }
            @if let Some(stage) = lead.stage { (stages::draw(stage)) }
            @if let Some(example) = lead.example.as_ref().filter(|it| nth <= DRAWN && it.sides.is_none()) { (drawings(example)) }
            dl {
                @for facts in facts.chunk_by(|a, b| a.label == b.label) {
                    dt { (facts[0].label) }
                    @for it in facts { (fact(it.style, &visible_lines(&it.text))) }
                }
            }
        }
    }
}

fn fact(style: Style, text: &str) -> Markup {
    html! {
        @match style {
            Style::Backticks => dd {
                @for (nth, part) in text.split('`').enumerate() {
                    @if nth % 2 == 1 { code { (part) } } @else { (part) }
                }
            },
            Style::Prose => dd { (text) },
            Style::Code => dd.code { (text) },
        }
    }
}

/// The stages of a round, up to the one at which the verifier leaves the rule.
fn drawings(example: &Example) -> Markup {
    let (right, faulty) = (&example.right, example.faulty.as_ref());
    // After other bytes are hashed, nothing is alike.
    if let Some(bytes) = faulty.and_then(|faulty| bytes::draw(right, faulty)) {
        return bytes;
    }
    let parting = digest::Parting::of(right, faulty);
    let bits = bits::draw(&parting);
    let drawn = [
        parting.draw(bits.is_some()),
        bits,
        faulty.and_then(|faulty| floor::draw(right, faulty)),
        items::draw(example),
    ];
    html! { @for drawing in drawn.into_iter().flatten() { (drawing) } }
}

/// A drawing with a caption, and a row for each name.
fn figure<'a>(class: &str, caption: &str, rows: impl IntoIterator<Item = (&'a str, Markup)>) -> Markup {
    html! {
        figure.(class) {
            figcaption { (caption) }
            @for (name, row) in rows { div.row { b { (name) } div { (row) } } }
        }
    }
}
