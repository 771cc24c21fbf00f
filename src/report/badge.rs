//! The verdict as JSON for a shields.io endpoint badge.

use maud::html;
use serde_json::json;

use super::{Report, Verdict};
use crate::text::visible;

pub fn render(report: &Report) -> String {
    let (message, color) = match report.verdict {
        Verdict::Conforms => (format!("conforms on {}", report.ops_counted()), "brightgreen"),
        Verdict::Passes => (report.headline(), if report.findings.is_empty() { "yellow" } else { "orange" }),
        Verdict::Diverges => (report.headline(), "red"),
        Verdict::Untested => (report.headline(), "lightgrey"),
    };
    // Shields refuses a key that it does not know, so the provenance describes the logo: a die.
    let logo = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 14 14" fill="#fff" {
            desc { (visible(&report.provenance())) }
            rect x="1" y="1" width="12" height="12" rx="3" fill="none" stroke="#fff" {}
            @for at in [4, 7, 10] { circle cx=(at) cy=(at) r="1.2" {} }
        }
    };
    let badge = json!({
        "schemaVersion": 1, "label": "fairvec", "message": message, "color": color, "logoSvg": logo.0,
    });
    format!("{badge:#}\n")
}
