//! The report as JUnit XML: a suite for the verdict, and one for each op.

use quick_junit::{NonSuccessKind, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::{OpResult, Report, Verdict};
use crate::diagnosis::{Finding, Standing};
use crate::text::{visible, visible_lines};

/// The XML. It has a failure just if the run diverges, and an error just if something went untested.
pub fn render(report: &Report) -> Result<String, SerializeError> {
    let mut xml = quick_junit::Report::new("fairvec");
    xml.add_test_suite(summary(report)).add_test_suites(report.ops.iter().map(|op| suite(report, op)));
    xml.to_string()
}

fn case(suite: &str, name: &str, mut status: TestCaseStatus, message: &str) -> TestCase {
    status.set_message(visible(message));
    let mut case = TestCase::new(visible(name), status);
    case.set_classname(visible(suite));
    case
}

/// A failure, or a skipped case if the gate excuses it.
fn finding_case(suite: &str, finding: &Finding) -> TestCase {
    let mut status = match finding.standing {
        Standing::Fails => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Standing::Tolerated | Standing::Accepted => TestCaseStatus::skipped(),
    };
    status.set_description(Finding::lines(&[finding]));
    case(suite, &finding.title(), status, &finding.sentence())
}

fn summary(report: &Report) -> TestSuite {
    let error = || TestCaseStatus::non_success(NonSuccessKind::Error);
    let status = match report.verdict {
        Verdict::Conforms | Verdict::Passes => TestCaseStatus::success(),
        Verdict::Diverges => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Untested => error(),
    };
    let headline = format!("{} ({})", report.headline(), report.counts);
    let untested = report.untested.iter().zip(1..).map(|(why, nth)| {
        let mut status = error();
        status.set_description(visible_lines(why));
        case("fairvec", &format!("not tested {nth}"), status, why.lines().next().unwrap_or_default())
    });
    // A stale entry of a baseline may be about an op that was not run.
    let homeless = report.findings.iter().filter(|finding| !report.ops.iter().any(|op| op.has(finding)));
    let properties = [
        ("fairvec", Some(report.fairvec.to_owned())),
        ("verdict", Some(report.verdict.to_string())),
        ("seed", report.seed.clone()),
        ("vectors", Some(format!("sha256:{}", report.vectors))),
        ("command", Some(report.command.clone())),
    ];
    let log = [
        vec![headline.clone(), report.provenance()],
        report.skipped(),
        report.undefined.clone(),
        report.unreached.clone(),
        report.notes.clone(),
    ]
    .concat();

    let mut suite = TestSuite::new("fairvec");
    suite
        .add_properties(
            properties
                .into_iter()
                .filter_map(|(name, value)| Some(quick_junit::Property::new(name, visible(&value?)))),
        )
        .add_test_case(case("fairvec", "verdict", status, &headline))
        .add_test_cases(untested)
        .add_test_cases(homeless.map(|finding| finding_case("fairvec", finding)))
        .set_system_out(visible_lines(&log.join("\n")));
    suite
}

fn suite(report: &Report, op: &OpResult) -> TestSuite {
    let name = report.place(op);
    let mut suite = TestSuite::new(visible(&name));
    suite.add_property(quick_junit::Property::new("verifier", visible(&op.verifier)));
    let findings = report.findings.iter().filter(|finding| op.has(finding));
    suite.add_test_cases(findings.map(|finding| finding_case(&name, finding)));
    // A family that diverged has its findings in its place.
    for (family, counts) in op.families.iter().filter(|(_, counts)| counts.diverged == 0) {
        let status = if counts.passed > 0 { TestCaseStatus::success() } else { TestCaseStatus::skipped() };
        let mut case = case(&name, family, status, &counts.to_string());
        case.set_assertions(counts.passed.try_into().unwrap_or(usize::MAX));
        suite.add_test_case(case);
    }
    suite.add_test_cases(op.skips.iter().map(|(why, count)| {
        let message = format!("{}: {why}", report.counted(*count));
        case(&name, &format!("skipped: {why}"), TestCaseStatus::skipped(), &message)
    }));
    suite
}
