//! Ops against families of vectors.

use maud::{Markup, html};

use crate::diagnosis::Standing;
use crate::observation::Counts;
use crate::report::{OpResult, Report};
use crate::text::{shortened, visible};
use crate::vector::family;

/// The class, the mark and the meaning of a cell. The marks tell them apart without colour.
type State = (&'static str, &'static str, &'static str);

const PASSED: State = ("passed", "✓", "passed");
const DIVERGED: State = ("diverged", "✕", "diverged");
const EXCUSED: State = ("excused", "!", "diverged, and excused");
const PARTLY: State = ("partly", "◐", "passed, some skipped");
const SKIPPED: State = ("skipped", "–", "all skipped");

fn state(report: &Report, op: &OpResult, counts: Counts) -> State {
    let fails = || report.findings.iter().any(|found| op.has(found) && found.standing == Standing::Fails);
    match (counts.diverged, counts.passed, counts.skipped) {
        (1.., ..) if fails() => DIVERGED,
        (1.., ..) => EXCUSED,
        (_, 0, _) => SKIPPED,
        (.., 1..) => PARTLY,
        _ => PASSED,
    }
}

/// A row for a narrow screen, where the table would hide its failures off to the side.
fn brief(report: &Report, op: &OpResult) -> Markup {
    let states = op.families.iter().map(|(family, counts)| (family, state(report, op, *counts)));
    let (passed, others): (Vec<_>, Vec<_>) = states.partition(|(_, state)| *state == PASSED);
    html! {
        li {
            code { (visible(&shortened(&report.place(op), 80))) }
            @for (family, (class, mark, _)) in others { span.(class) { (mark) " " (family) } }
            @if !passed.is_empty() { span.passed { "✓ " (passed.len()) " of " (op.families.len()) } }
        }
    }
}

pub(super) fn draw(report: &Report) -> Markup {
    let is_used =
        |family: &&family::Family| report.ops.iter().any(|op| op.families.contains_key(family.name));
    let families: Vec<_> = family::ALL.into_iter().filter(is_used).collect();
    html! {
        section.card {
            h2 { "Ops and families of vectors" }
            div.scroll tabindex="0" {
                table {
                    tr {
                        td {}
                        @for family in &families {
                            th scope="col" title=(family.about) { span { (family.name) } }
                        }
                    }
                    @for op in &report.ops {
                        tr {
                            th scope="row" title={ (visible(&op.verifier)) ": " (op.counts) } {
                                (visible(&shortened(&report.place(op), 80)))
                            }
                            @for family in &families {
                                @if let Some(&counts) = op.families.get(family.name) {
                                    @let (class, mark, _) = state(report, op, counts);
                                    td.cell.(class) title={ (family.name) ": " (counts) } { (mark) }
                                } @else {
                                    td.cell {}
                                }
                            }
                        }
                    }
                }
            }
            ul.brief { @for op in &report.ops { (brief(report, op)) } }
            ul.legend {
                @for (class, mark, meaning) in [PASSED, DIVERGED, EXCUSED, PARTLY, SKIPPED] {
                    li { span.cell.(class) { (mark) } (meaning) }
                }
                li.wide { span.cell {} "the op has no such edge" }
            }
        }
    }
}
