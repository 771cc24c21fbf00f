//! Bugs that the catalogue lacks, which diagnosis must find out by questioning the verifier.

use std::path::Path;

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::support::{FAIRVEC, Project, Ran, fixture};

const DICE: &str = "stake/dice";
const ROLL: &str = "dice-sha512/roll";

fn run(op: &str, function: &str, more: &[&str]) -> Ran {
    let function = format!("{}#{function}", fixture("verifiers/unlisted.mjs"));
    Project::new().run(&[&["--op", op, "--js", &function], more].concat())
}

fn each(ran: &Ran, key: &str) -> Vec<Value> {
    ran.json["findings"].as_array().unwrap().iter().map(|finding| finding[key].clone()).collect()
}

#[test]
fn each_gets_its_cause_its_stage_and_its_evidence() {
    let bugs = [
        (ROLL, "constant", "constant-answer", json!(null), "You give 9999 whatever"),
        (DICE, "onlyRejected", "always-throws", json!("map"), "all rejected"),
        ("stake/mines", "emptyPool", "never-answers", json!(null), "never give a result"),
        (ROLL, "throws", "always-throws", json!(null), "no such library"),
        (
            DICE,
            "padded",
            "nonce-changed",
            json!("input"),
            r#"You hash "client:01:0", and the rule hashes "client:1:0""#,
        ),
        (DICE, "tagged", "other-message", json!("hash"), r#"You hash "v2|client:1:0""#),
        (DICE, "hashedAgain", "hashed-again", json!("hash"), "once more"),
        (DICE, "noTabs", "client-seed-refused", json!("input"), r#"client_seed = "\t""#),
        (ROLL, "ownLimit", "limit-is-987654", json!("read"), "below 987654"),
        (DICE, "xored", "reads-other-bits", json!("read"), "hex digits 24 to 2"),
        ("stake/cards", "late", "list-late", json!("read"), "starts 3 items late"),
        ("stake/limbo", "ownEdge", "0.99-written-0.9725", json!("map"), "You use 0.9725"),
        ("stake/limbo", "ownCap", "cap-is-250000", json!("map"), "a cap of 250000"),
        (
            DICE,
            "ninePlaces",
            "fraction-cut-to-9-places",
            json!("map"),
            "cut the fraction to 9 decimal places",
        ),
        (DICE, "stepsEarly", "goes-a-step-too-far", json!("map"), "within 64 words of the end of a step"),
    ];
    bugs.par_iter().for_each(|(op, function, cause, stage, words)| {
        let ran = run(op, function, &[]);
        assert_eq!(
            (ran.exits(1).says(words).causes(), each(&ran, "stage")),
            (vec![*cause], vec![stage.clone()]),
            "{}",
            ran.text
        );
        assert_ne!(each(&ran, "evidence"), [json!([])], "{}", ran.text);
    });
}

/// Of 2^32 words, the last 37 of each of 10,000 steps are wrong.
#[test]
fn the_reach_of_misplaced_steps_is_measured() {
    let reach = each(&run(DICE, "stepsEarly", &[]), "reach")[0].as_f64().unwrap();
    let ratio = reach / (37.0 * 10_000.0 / 2_f64.powi(32));
    assert!((0.6..1.6).contains(&ratio), "{reach}");
}

#[test]
fn a_bug_before_the_digest_hides_none_after_it() {
    let ran = run(ROLL, "taggedAndInclusive", &[]);
    assert_eq!(ran.exits(1).causes(), ["other-message", "limit-inclusive"], "{}", ran.text);
}

#[test]
fn a_bug_that_is_not_understood_costs_the_others_nothing() {
    let ran = run(DICE, "three", &[]);
    let mut causes = ran.causes();
    causes.sort_unstable();
    assert_eq!(
        causes,
        ["cap-is-9990", "client-seed-changed", "client-seed-trimmed", "nonce-zero-is-one"],
        "{}",
        ran.text
    );
}

#[test]
fn a_shrunk_example_can_be_repeated_and_explained() {
    let ran = run(DICE, "noTabs", &[]);
    let example = &each(&ran, "example")[0];
    assert_eq!(example["input"], json!({"server_seed": "a".repeat(64), "client_seed": "\t", "nonce": 1}));
    let path =
        format!("{}:{}", Path::new(FAIRVEC).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let shell = |key: &str| {
        Ran::of(
            Project::new().command("bash").args(["-c", example[key].as_str().unwrap()]).env("PATH", &path),
        )
    };
    shell("repeat").exits(1).says("0 passed, 1 diverged").says(example["id"].as_str().unwrap());
    shell("explain").exits(0).says(&example["expected"].to_string());
}

#[test]
fn the_name_of_a_measured_fault_plays_that_fault() {
    for (op, fault) in
        [("stake/limbo", "0.99-written-0.9725"), (ROLL, "limit-is-987654"), (DICE, "reads-from-digit-5")]
    {
        assert_eq!(Project::new().played(op, &[fault], &[]).exits(1).causes(), [fault]);
    }
}

#[test]
fn both_answers_are_given_in_the_verifiers_unit() {
    let ran = run(ROLL, "inWholeUnits", &["--unit", "0.01"]);
    assert_eq!(
        each(&ran, "example")[0]["in_unit"],
        json!({"expected": 99.99, "got": 0.9999}),
        "{}",
        ran.text
    );
    ran.says("99.99 (9999 in the op's unit)");
}

#[test]
fn a_seen_cause_is_never_tolerated_and_is_accepted_only_vector_by_vector() {
    run(DICE, "stepsEarly", &["--tolerate", "0.5"]).exits(1);
    let project = Project::new();
    let gate = |function: &str, more: &[&str]| {
        let function = format!("{}#{function}", fixture("verifiers/unlisted.mjs"));
        project.run(&[&["--op", DICE, "--js", &function, "--baseline", "known.json"], more].concat())
    };
    gate("tagged", &["--update-baseline"]).exits(0);
    gate("tagged", &[]).exits(0);
    assert!(!project.read("known.json").contains("cause"));
    gate("hashedAgain", &[]).exits(1);
}

#[test]
fn a_stored_baseline_holds_when_its_bug_gains_a_name() {
    let baseline = crate::support::repo("tests/stored/format-1/unnamed-cap.json");
    let ran = run("stake/limbo", "ownCap", &["--random", "20", "--baseline", &baseline]);
    assert_eq!(ran.exits(0).causes(), ["cap-is-250000"]);
    run("stake/limbo", "ownEdge", &["--random", "20", "--baseline", &baseline]).exits(1);
}
