//! Naming bugs. The planted ones were written by a model that had read only the spec, never the catalogue;
//! their `causes`, the names that are right for them, are model-labelled.

use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;

use crate::support::{FAIRVEC, Project, Ran, compiled, repo};

const ROLL: &str = "dice-sha512/roll";

#[derive(Deserialize)]
struct Bug {
    name: String,
    file: String,
    find: String,
    replace: String,
    op: String,
    /// The first must be named on `op`, and no cause but these on any. With none, nothing may be named.
    #[serde(default)]
    causes: Vec<String>,
    /// What it may be named on other ops.
    #[serde(default)]
    elsewhere: Vec<String>,
}

impl Bug {
    fn all(extension: &str) -> Vec<Self> {
        let all = std::fs::read_to_string(repo("tests/fixtures/verifiers/planted.json")).unwrap();
        let all: Vec<Self> = serde_json::from_str(&all).unwrap();
        all.into_iter().filter(|bug| bug.file.ends_with(extension)).collect()
    }

    fn source(&self) -> String {
        let source = std::fs::read_to_string(repo(&self.file)).unwrap();
        assert_eq!(source.matches(&self.find).count(), 1, "{}", self.name);
        source.replace(&self.find, &self.replace)
    }

    /// What is wrong with the report on this bug, if anything.
    fn complaint(&self, ran: &Ran) -> Option<String> {
        let findings = ran.json["findings"].as_array().unwrap();
        let own = findings.iter().filter(|finding| finding["op"] == self.op.as_str());
        let is_caught = own.clone().count() > 0 && ran.code == Some(1);
        let is_named = self
            .causes
            .iter()
            .take(1)
            .all(|cause| own.clone().any(|finding| finding["cause"] == cause.as_str()));
        let is_misnamed = ran.causes().iter().any(|&cause| {
            cause != "?" && self.causes.iter().chain(&self.elsewhere).all(|right| right != cause)
        });
        let found: Vec<_> = findings
            .iter()
            .map(|finding| format!("{} {} {}", finding["op"], finding["cause"], finding["also_fits"]))
            .collect();
        (!is_caught || !is_named || is_misnamed).then(|| format!("{}: {}", self.name, found.join("; ")))
    }
}

#[test]
fn each_bug_planted_in_javascript_is_caught_and_none_is_misnamed() {
    let check = |bug: &Bug| {
        let project = Project::new();
        project
            .write("docs/examples/protocol.mjs", std::fs::read(repo("docs/examples/protocol.mjs")).unwrap());
        bug.complaint(&project.write(&bug.file, bug.source()).run(&["--", "node", &bug.file]))
    };
    let bugs = Bug::all(".mjs");
    assert!(bugs.len() >= 30);
    assert_eq!(bugs.par_iter().filter_map(check).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn each_bug_planted_in_kotlin_is_caught_and_none_is_misnamed() {
    let (bugs, sources) = (Bug::all(".kt"), Project::new());
    let write = |(nth, bug): (usize, &Bug)| {
        let (name, source) = (
            format!("v{nth}/Verifier.kt"),
            bug.source().replace("package verifier", &format!("package v{nth}")),
        );
        sources.write(&name, source).path(&name).display().to_string()
    };
    let classpath = compiled(&bugs.iter().enumerate().map(write).collect::<Vec<_>>());
    let check = |(nth, bug): (usize, &Bug)| {
        bug.complaint(&Project::new().run(&["--", "java", "-cp", &classpath, &format!("v{nth}.VerifierKt")]))
    };
    assert!(bugs.len() >= 15);
    assert_eq!(bugs.par_iter().enumerate().filter_map(check).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn two_faults_are_told_apart_and_the_wider_comes_first() {
    for (op, faults) in [
        (ROLL, ["last-word-dropped", "fallback-is-scaled-twice"]),
        (ROLL, ["retries-only-1", "client-seed-trimmed"]),
        (ROLL, ["separator-colon", "key-and-message-swapped"]),
        ("stake/limbo", ["minimum-missing", "follows-stake/limbo-documented"]),
        ("yeet/uints", ["range-one-reads-a-word", "limit-inclusive"]),
    ] {
        let ran = Project::new().played(op, &faults, &[]);
        assert_eq!(ran.exits(1).causes(), faults, "{}", ran.text);
    }
}

#[test]
fn one_fault_on_several_ops_reads_as_one_problem() {
    let ran = Project::new().played("betkyo/*", &["byte-loop"], &[]);
    assert!(ran.says("diverges: 1 problem ").causes().len() >= 5);
}

#[test]
fn a_verifier_that_follows_another_rule_is_told_which() {
    let (there, back) = ("s,stake/dice,duel/dice,", "s,duel/dice,stake/dice,; s/\"skip\"/\"error\"/");
    let relabelled = format!("sed -u '{there}' | {FAIRVEC} serve --op duel/dice | sed -u '{back}'");
    let ran = Project::new().run(&["--", "sh", "-c", &relabelled]);
    assert_eq!(ran.exits(1).causes(), ["follows-duel/dice"]);
}

#[test]
fn where_several_faults_fit_the_report_says_so() {
    let ran = Project::new().played("dice-sha512/commit", &["server-seed-as-bytes"], &[]);
    ran.exits(1).says("fit the answers equally").says("follows-duel/commit");
}

#[test]
fn with_no_fault_that_fits_the_report_gives_what_the_failures_share() {
    let project = Project::new();
    let source = std::fs::read_to_string(repo("docs/examples/verifier.mjs")).unwrap();
    project.write("protocol.mjs", std::fs::read(repo("docs/examples/protocol.mjs")).unwrap());
    assert!(source.contains("}-${nonce}`"));
    project.write("verifier.mjs", source.replace("}-${nonce}`", "}-${nonce % 7 === 3 ? 0 : nonce}`"));
    let ran = project.run(&["--op", ROLL, "--", "node", "verifier.mjs"]);
    assert_eq!(ran.exits(1).says("nonce leaves 3 when divided by 7").causes(), ["nonce-changed"]);
}

#[test]
fn a_cause_must_hold_for_the_vectors_that_are_not_kept_too() {
    // Far more vectors fail than are kept. Late in the run, the second verifier slips once more.
    let project = Project::new();
    let serve = format!("{FAIRVEC} serve --op {ROLL} --fault rejection-missing");
    let ran = project.run(&["--random", "60000", "--", "sh", "-c", &serve]);
    assert_eq!(ran.exits(1).causes(), ["rejection-missing"]);
    let late_slip = format!("{serve} | sed -u '/^{{\"id\":59000,/s/\"result\":[0-9]*/\"result\":10000/'");
    let ran = project.run(&["--random", "60000", "--", "sh", "-c", &late_slip]);
    assert_eq!(ran.exits(1).causes(), ["rejection-differs"]);
}

#[test]
fn the_commands_in_a_finding_repeat_it_and_explain_it() {
    let project = Project::new();
    let path =
        format!("{}:{}", Path::new(FAIRVEC).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let shell = |line: &serde_json::Value| {
        Ran::of(project.command("bash").args(["-c", line.as_str().unwrap()]).env("PATH", &path))
    };
    for fault in ["fallback-is-zero", "client-seed-trimmed", "first-word-skipped"] {
        let ran = project.played(ROLL, &[fault], &["--seed", "it's"]);
        let example = &ran.json["findings"][0]["example"];
        shell(&example["explain"])
            .exits(0)
            .says("here they part")
            .says(&format!("result: {}", example["expected"]));
        shell(&example["repeat"]).exits(1).says("0 passed, 1 diverged").says("too short");
    }
}

#[test]
fn explain_shows_each_step_of_a_round() {
    let project = Project::new();
    insta::assert_snapshot!(
        project
            .fairvec(&["explain", ROLL, "server", "client", "1195", "--fault", "retries-only-1"])
            .exits(0)
            .text
    );
    let limbo = [
        "explain",
        "stake/limbo",
        "nonce=37",
        "server_seed=server",
        "client_seed=client",
        "--fault",
        "minimum-missing",
    ];
    project.fairvec(&limbo).exits(0).says("result: 100").says("result: 99");
    project.fairvec(&["explain", "yeet/round-seed", "abc", "client", "1"]).exits(0).says("refused");
    project.fairvec(&["explain", ROLL, "server", "client"]).exits(2).says("takes 3 inputs");
    project.fairvec(&["explain", ROLL, "server", "client", "x"]).exits(2).says("`nonce` must be");
    project
        .fairvec(&["explain", ROLL, "s", "c", "1", "--fault", "limit-inclusiv"])
        .exits(2)
        .says("limit-inclusive");
}

#[test]
fn list_shows_the_ops_and_each_fault_with_its_clause_fix_and_reach() {
    let project = Project::new();
    project.fairvec(&["list"]).exits(0).says("duel/mines").says("90 ops");
    project.fairvec(&["list", "--op", "betkyo/limbo"]).exits(0).says("byte-loop");
    let faults = project.fairvec(&["list", "faults", "--op", ROLL]);
    faults
        .exits(0)
        .says("limit-inclusive (clause 3.2)")
        .says("compare with `<`")
        .says("1 round in 470: dice-sha512/roll");
}

#[test]
fn a_cache_whose_keys_run_together_is_caught() {
    let module = repo("tests/fixtures/js/module.mjs");
    for key in ["s + c + n", "[s.slice(0, 8), c, n]"] {
        let source = format!(
            "import {{ roll }} from {module:?};\nconst seen = {{}};\nexport const cached = (s, c, n) => (seen[{key}] ??= roll(s, c, n));"
        );
        let ran = Project::new().write("v.mjs", source).run(&["--op", ROLL, "--js", "v.mjs#cached"]);
        ran.exits(1).says("depends-on-earlier-calls");
    }
}
