//! What a gate demands and excuses. Above all, what it must not let through.

use serde_json::{Value, json};

use crate::support::{FAIRVEC, Project, Ran, repo};

const ROLL: &str = "dice-sha512/roll";
const BASELINE: [&str; 2] = ["--baseline", "known.json"];
const UPDATE: [&str; 3] = ["--baseline", "known.json", "--update-baseline"];

fn with<'a>(a: &[&'a str], b: &[&'a str]) -> Vec<&'a str> {
    [a, b].concat()
}

fn standings(ran: &Ran) -> Vec<&str> {
    let findings = ran.json["findings"].as_array().unwrap();
    findings.iter().map(|finding| finding["standing"].as_str().unwrap()).collect()
}

/// A project whose baseline accepts these habits.
fn accepting(habits: &str) -> Project {
    let project = Project::new();
    project.write("words", "no").moody(habits, &UPDATE).exits(0);
    project
}

/// A project whose config has these lines, and checks the moody verifier.
fn configured(lines: &str, habits: &str) -> Project {
    let (project, command) = (Project::new(), json!(["node", repo("tests/fixtures/verifiers/moody.mjs")]));
    project.write("fairvec.toml", format!("format = 1\n{lines}\n[[check]]\ncommand = {command}\n"));
    project.write("habits", habits);
    project
}

#[test]
fn strict_fails_on_any_skip() {
    let project = Project::new();
    project.moody("", &["--strict"]).exits(0);
    assert!(project.moody("fussy", &[]).exits(0).count("skipped") > 0);
    project.moody("fussy", &["--strict"]).exits(3).says("the gate is strict");
    project.moody("fussy odd", &["--strict"]).exits(1).says("the gate is strict");
    configured("strict = true", "fussy").run(&[]).exits(3);
}

#[test]
fn a_verifier_cannot_pass_by_offering_less_than_is_required() {
    configured("", "less").run(&[]).exits(0);
    let require = "require = ['dice-sha512/commit', 'dice-*/roll']";
    configured(require, "").run(&[]).exits(0);
    configured(require, "less").run(&[]).exits(3).says("required, but not checked: dice-sha512/roll");
    Project::new().moody("less", &["--require", ROLL]).exits(3);
}

#[test]
fn a_requirement_that_matches_no_op_is_refused() {
    Project::new().moody("", &["--require", "dice-sha512/rol"]).exits(2).says(ROLL);
}

#[test]
fn narrowing_waives_only_what_the_config_requires_and_says_so() {
    let (project, commit) = (configured("require = '*/roll'", ""), ["--op", "dice-sha512/commit"]);
    project.run(&commit).exits(0).says("--op leaves out what the config requires: dice-sha512/roll");
    project.run(&with(&commit, &["--require", ROLL])).exits(3);
}

#[test]
fn only_a_cause_below_the_stated_reach_is_tolerated_and_it_is_still_shown() {
    let project = Project::new();
    // 25 windows in a row are rejected in about one round in 10^33; one word in 2^20 is the limit.
    project.played(ROLL, &["fallback-is-zero"], &[]).exits(1);
    project.played(ROLL, &["fallback-is-zero"], &["--tolerate", "1e-40"]).exits(1);
    let ran = project.played(ROLL, &["fallback-is-zero"], &["--tolerate", "1e-20"]);
    ran.exits(0).says("fallback-is-zero").says("(tolerated)").says("passes with 1 known divergence");
    let ran = project.played(ROLL, &["fallback-is-zero", "limit-inclusive"], &["--tolerate", "1e-20"]);
    assert_eq!(standings(ran.exits(1)), ["fails", "tolerated"]);
    configured("tolerate = 1e-3", "inclusive").run(&[]).exits(0);
    configured("tolerate = 1e-3", "inclusive").run(&["--tolerate", "1e-9"]).exits(1);
}

#[test]
fn what_has_no_cause_or_can_be_typed_is_never_tolerated() {
    let (project, all) = (Project::new(), ["--tolerate", "1"]);
    project.write("words", "no").moody("odd", &all).exits(1);
    project.moody("crashes", &all).exits(1);
    project.played(ROLL, &["characters-as-bytes"], &all).exits(1);
}

#[test]
fn a_named_cause_is_a_short_entry_that_holds_under_any_vectors() {
    let project = accepting("inclusive");
    let file: Value = serde_json::from_str(&project.read("known.json")).unwrap();
    assert_eq!(file, json!({"format": 1, "accepted": [{"op": ROLL, "cause": "limit-inclusive"}]}));
    for more in [&[][..], &["--random", "5000"], &["--random", "0"], &["--fresh-seed"]] {
        let ran = project.moody("inclusive", &with(&BASELINE, more));
        ran.exits(0).says("limit-inclusive").says("accepted by the baseline");
        assert!(!ran.text.contains("conforms"), "{}", ran.text);
    }
}

#[test]
fn an_accepted_cause_does_not_hide_a_second_bug() {
    let project = accepting("inclusive");
    project.moody("inclusive odd", &BASELINE).exits(1);
    project.moody("inclusive crashes", &BASELINE).exits(1);
    let ran = project.played(ROLL, &["limit-inclusive", "fallback-is-zero"], &BASELINE);
    assert_eq!(ran.exits(1).causes(), ["fallback-is-zero", "limit-inclusive"]);
    assert_eq!(standings(&ran), ["fails", "accepted"]);
}

#[test]
fn a_cause_that_is_accepted_on_one_op_fails_on_another() {
    let project = Project::new();
    project.played("betkyo/u64", &["byte-loop"], &UPDATE).exits(0);
    let ran = project.played("betkyo/{u64,uniform}", &["byte-loop"], &BASELINE);
    assert_eq!(standings(ran.exits(1)), ["fails", "accepted"]);
}

#[test]
fn a_cause_that_is_accepted_in_one_verifier_fails_in_another() {
    let project = configured("baseline = 'known.json'", "");
    let command = json!([FAIRVEC, "serve", "--op", ROLL, "--fault", "limit-inclusive"]);
    project
        .write("fairvec.toml", project.read("fairvec.toml") + &format!("[[check]]\ncommand = {command}\n"));
    project.run(&["--update-baseline"]).exits(0);
    assert_eq!(standings(project.write("habits", "inclusive").run(&[]).exits(1)), ["fails", "accepted"]);
}

#[test]
fn an_entry_that_now_passes_or_matches_nothing_fails_until_it_is_updated() {
    for habits in ["inclusive", "odd"] {
        let project = accepting(habits);
        project.moody("", &BASELINE).exits(1).says("--update-baseline");
        project.moody("less", &BASELINE).exits(1).says("the run does not show that divergence");
        project.moody("", &UPDATE).exits(0);
        project.moody("", &BASELINE).exits(0).says("conforms");
    }
}

#[test]
fn an_entry_with_no_cause_accepts_only_the_same_wrong_answers() {
    let project = accepting("odd crashes");
    project.moody("odd crashes", &BASELINE).exits(0);
    for habits in ["odd odder crashes", "odd", "crashes", "odd crashes inclusive", "refuses crashes"] {
        project.moody(habits, &BASELINE).exits(1);
    }
}

#[test]
fn an_entry_with_no_cause_survives_added_vectors() {
    accepting("odd").moody("odd", &with(&BASELINE, &["--random", "3000"])).exits(0);
    // Here more fail than a run keeps.
    accepting("mostly-odd").moody("mostly-odd", &with(&BASELINE, &["--random", "6000"])).exits(0);
}

#[test]
fn added_vectors_do_not_hide_a_new_failure_of_an_old_one() {
    let project = accepting("odd");
    project.fairvec(&["generate", "--op", ROLL, "--out", "v"]).exits(0);
    let file: Value = serde_json::from_str(&project.read("v/dice-sha512/roll.json")).unwrap();
    let (vectors, known) = (file["vectors"].as_array().unwrap(), project.read("known.json"));
    let passed = |v: &&Value| v["flags"][0] == "ordinary" && !known.contains(v["id"].as_str().unwrap());
    project.write("marked", vectors.iter().find(passed).unwrap()["input"]["server_seed"].as_str().unwrap());
    project.moody("odd second", &BASELINE).exits(1);
    project.moody("odd second", &with(&BASELINE, &["--random", "3000"])).exits(1);
}

#[test]
fn more_failures_than_a_run_keeps_are_not_written() {
    let ran = Project::new().moody("mostly-odd", &with(&UPDATE, &["--random", "6000"]));
    ran.exits(1).says("a baseline cannot hold");
}

#[test]
fn crashes_that_cut_a_run_short_cannot_be_accepted() {
    let project = Project::new();
    project.moody("frail", &UPDATE).exits(1).says("went unasked").says("the baseline was left as it was");
    assert!(!project.path("known.json").exists());
}

#[test]
fn a_narrowed_run_judges_and_updates_only_its_own_ops() {
    let (project, commit) = (accepting("inclusive"), ["--op", "dice-sha512/commit"]);
    let before = project.read("known.json");
    project.moody("", &with(&BASELINE, &commit)).exits(0);
    project.moody("", &with(&UPDATE, &commit)).exits(0);
    assert_eq!(project.read("known.json"), before);
    project.moody("", &with(&BASELINE, &["--op", ROLL])).exits(1);
}

#[test]
fn one_vector_is_judged_without_the_baseline() {
    let project = accepting("inclusive");
    let ran = project.moody("inclusive", &BASELINE);
    let id = ran.json["findings"][0]["example"]["id"].as_str().unwrap();
    project.moody("inclusive", &with(&BASELINE, &["--vector", id])).exits(1);
    project.moody("inclusive", &with(&UPDATE, &["--vector", id])).exits(2);
}

#[test]
fn an_untested_run_leaves_the_baseline_as_it_was() {
    let project = accepting("inclusive");
    let before = project.read("known.json");
    for (habits, more) in [("dies", &[][..]), ("less", &["--require", ROLL]), ("fussy", &["--strict"])] {
        project.moody(habits, &with(&UPDATE, more)).exits(3).says("the baseline was left as it was");
        assert_eq!(project.read("known.json"), before);
    }
}

#[test]
fn an_update_that_finds_the_same_writes_the_same() {
    let project = accepting("odd crashes");
    let before = project.read("known.json");
    project.moody("odd crashes", &with(&UPDATE, &["--jobs", "3"])).exits(0);
    assert_eq!(project.read("known.json"), before);
}

#[test]
fn a_baseline_reads_the_same_as_windows_saves_it() {
    let project = accepting("inclusive");
    project.write("known.json", format!("\u{feff}{}", project.read("known.json").replace('\n', "\r\n")));
    project.moody("inclusive", &BASELINE).exits(0);
}

#[test]
fn a_missing_or_broken_baseline_is_refused() {
    let project = Project::new();
    project.moody("", &BASELINE).exits(2).says("--update-baseline writes it");
    project.moody("", &["--update-baseline"]).exits(2).says("needs --baseline");
    let everything = json!({"format": 1, "accepted": [{"op": ROLL, "family": "ordinary", "of": 0}]});
    for (text, why) in [
        ("<<<<<<< HEAD", "is not a baseline"),
        (r#"{"format": 2, "entries": []}"#, "has format 2"),
        (&everything.to_string(), "needs either `cause`"),
    ] {
        project.write("known.json", text).moody("odd", &UPDATE).exits(2).says(why);
        assert_eq!(project.read("known.json"), text);
    }
}

#[test]
fn a_table_of_stored_answers_cannot_pass_under_a_fresh_seed() {
    let project = Project::new();
    project.fairvec(&["generate", "--op", "dice-sha512/commit", "--out", "v"]).exits(0);
    let table = "const { vectors } = require('./v/dice-sha512/commit.json');
        exports.commit = (seed) => vectors.find((v) => v.input.server_seed === seed)?.expected ?? 'none';";
    let check = ["--op", "dice-sha512/commit", "--js", "table.cjs#commit"];
    project.write("table.cjs", table).run(&check).exits(0);
    project.run(&with(&check, &["--fresh-seed"])).exits(1);
    project.run(&with(&check, &with(&UPDATE, &["--fresh-seed"]))).exits(0);
    project.run(&with(&check, &with(&BASELINE, &["--fresh-seed"]))).exits(1).says("only under the seed");
}

#[test]
fn a_fresh_seed_is_printed_and_repeats_the_run() {
    let project = configured("seed = 'stale'", "");
    let [first, second] = [(); 2].map(|()| project.run(&["--fresh-seed"]));
    let seed = first.json["seed"].as_str().unwrap();
    first.exits(0).says(seed);
    assert_ne!(first.json["vectors"], second.json["vectors"]);
    assert_eq!(project.run(&["--seed", seed]).json["vectors"], first.json["vectors"]);
}

#[test]
fn the_command_in_a_report_repeats_the_gate_too() {
    let project = accepting("inclusive");
    let gate = with(&BASELINE, &["--fresh-seed", "--strict", "--require", "*/roll", "--tolerate", "1/3000"]);
    let ran = project.moody("inclusive fussy", &gate);
    let words = shlex::split(ran.exits(3).json["command"].as_str().unwrap()).unwrap();
    let again = project.run(&words[2..].iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(again.json, ran.json);
}
