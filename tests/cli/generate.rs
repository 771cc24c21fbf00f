//! Vector files: writing them, and running stored ones.

use std::collections::BTreeSet;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{FAIRVEC, Project, Ran};

const ROLL: &str = "dice-sha512/roll";
const FILE: &str = "v/dice-sha512/roll.json";

fn generated(args: &[&str]) -> Project {
    let project = Project::new();
    project.fairvec(&[&["generate", "--op", ROLL, "--out", "v"], args].concat()).exits(0);
    project
}

fn vectors(project: &Project) -> Vec<Value> {
    serde_json::from_str::<Value>(&project.read(FILE)).unwrap()["vectors"].as_array().unwrap().clone()
}

fn ids(project: &Project) -> BTreeSet<String> {
    vectors(project).iter().map(|vector| vector["id"].to_string()).collect()
}

fn run_stored(project: &Project) -> Ran {
    project.played(ROLL, &[], &["--vectors", FILE])
}

#[test]
fn a_file_is_ascii_json_with_a_vector_a_line_and_each_flag_explained() {
    let project = generated(&["--random", "7"]);
    let (text, vectors) = (project.read(FILE), vectors(&project));
    let file: Value = serde_json::from_str(&text).unwrap();
    assert!(text.is_ascii());
    assert_eq!(text.lines().filter(|line| line.starts_with("{\"id\"")).count(), vectors.len());
    assert_eq!(vectors.iter().filter(|vector| vector["flags"][0] == "ordinary").count(), 7);
    assert_eq!(ids(&project).len(), vectors.len());
    for flag in vectors.iter().flat_map(|vector| vector["flags"].as_array().unwrap()) {
        assert!(file["flags"][flag.as_str().unwrap()].is_string(), "{flag}");
    }
    assert!(project.read("v/SHA256SUMS").contains(&hex::encode(Sha256::digest(text))));
}

#[test]
fn the_same_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let with_threads = |threads| {
        let project = Project::new();
        let args = ["generate", "--op", ROLL, "--random", "40000", "--seed", "s", "--out", "v"];
        Ran::of(project.command(FAIRVEC).args(args).env("RAYON_NUM_THREADS", threads)).exits(0);
        project.read(FILE)
    };
    assert!(with_threads("1") == with_threads("5"));
    assert_ne!(vectors(&generated(&["--seed", "s"])).last(), vectors(&generated(&["--seed", "t"])).last());
}

#[test]
fn more_vectors_change_no_id() {
    assert!(ids(&generated(&["--random", "3000"])).is_superset(&ids(&generated(&["--random", "1500"]))));
}

#[test]
fn a_pattern_that_matches_nothing_writes_nothing() {
    let project = Project::new();
    project.fairvec(&["generate", "--op", "dice-sha512/rol", "--out", "v"]).exits(2).says(ROLL);
    assert!(!project.path("v").exists());
}

#[test]
fn an_interrupted_generate_leaves_the_old_file_and_no_other() {
    let project = generated(&[]);
    let (before, files) = (project.read(FILE), || project.path("v/dice-sha512").read_dir().unwrap().count());
    let args = ["generate", "--op", ROLL, "--random", "100000000", "--out", "v"];
    let mut child = project.command(FAIRVEC).args(args).spawn().unwrap();
    project.wait_until(|| files() == 2);
    project.interrupt(&child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(files() == 1 && project.read(FILE) == before);
}

#[test]
fn stored_vectors_give_the_run_that_fresh_ones_do() {
    let project = generated(&["--seed", "s"]);
    let fresh = project.played(ROLL, &["last-word-dropped"], &["--seed", "s"]);
    let stored = project.played(ROLL, &["last-word-dropped"], &["--vectors", "v"]);
    assert_eq!(stored.exits(1).causes(), ["last-word-dropped"]);
    assert_eq!(
        (&stored.json["counts"], &stored.json["vectors"]),
        (&fresh.json["counts"], &fresh.json["vectors"])
    );
}

#[test]
fn a_file_reads_the_same_after_windows_or_a_formatter_has_had_it() {
    let project = generated(&[]);
    let (text, digest) = (project.read(FILE), run_stored(&project).json["vectors"].clone());
    let mut sorted: Value = serde_json::from_str(&text).unwrap();
    sorted.sort_all_objects();
    let mut reversed = sorted.clone();
    reversed.as_object_mut().unwrap().swap_remove("flags");
    for form in
        [format!("\u{feff}{}", text.replace('\n', "\r\n")), format!("{sorted:#}"), reversed.to_string()]
    {
        assert_eq!(run_stored(project.write(FILE, form)).exits(0).json["vectors"], digest);
    }
}

#[test]
fn a_bad_file_gets_its_name_the_line_and_the_cause() {
    let project = generated(&[]);
    let text = project.read(FILE);
    let at_line_900 = |old: &str, new: &str| {
        let edit = |(number, line): (usize, &str)| {
            if number == 899 { line.replacen(old, new, 1) } else { line.to_owned() }
        };
        text.lines().enumerate().map(edit).collect::<Vec<_>>().join("\n")
    };
    for (broken, message) in [
        (at_line_900("\"nonce\":", "\"nonce\" "), "line 900: expected `:`"),
        (at_line_900("\"nonce\":", "\"nonce\":-"), "line 900: `nonce` must be a whole number"),
        (at_line_900("\"nonce\"", "\"count\""), "line 900: `nonce` is missing"),
        (at_line_900("\"expected\":", "\"expected\":1"), "line 900: the file expects"),
        (at_line_900("\"expected\"", "\"expect\""), "line 900: unknown field"),
        (text.lines().take(900).collect::<Vec<_>>().join("\n"), "line 900: the file is cut short"),
        (text.replacen("\"format\":1", "\"format\":2", 1), "line 2: format 2 is unknown"),
        (text.replacen(ROLL, "dice/roll", 1), "no op matches"),
        (String::new(), "line 1: the file is cut short"),
    ] {
        run_stored(project.write(FILE, broken)).exits(2).says("roll.json").says(message);
    }
    let empty = r#"{"format":1,"op":"dice-sha512/roll","vectors":[]}"#;
    run_stored(project.write(FILE, empty)).exits(3);
}

#[test]
fn an_unknown_id_beside_a_known_one_is_no_pass() {
    let (project, unknown) = (generated(&[]), format!("{ROLL}/0000000000000000"));
    let known = vectors(&project)[0]["id"].as_str().unwrap().to_owned();
    project.played(ROLL, &[], &["--vector", &known]).exits(0);
    project.played(ROLL, &[], &["--vector", &known, "--vector", &unknown]).exits(3).says(&unknown);
}

#[test]
fn a_run_says_that_a_fixed_input_leaves_stored_vectors_out() {
    let ran = generated(&[]).played(ROLL, &[], &["--vectors", FILE, "--set", "nonce=0"]);
    ran.exits(0).says("differ from the inputs that are fixed");
}
