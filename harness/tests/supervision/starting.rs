//! Clause 7.1.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use fairvec_harness::{Launch, Limits, Session};

use crate::fixture::{PATIENT, assert_none_left, dir, program, questions, run, verifier};

#[track_caller]
fn assert_refused(launch: &Launch, limits: Limits, words: &[&str]) {
    let error = Session::start(launch, limits).err().expect("no session").0;
    assert!(words.iter().all(|word| error.contains(word)) && error.len() < 3000, "{error}");
}

fn greeting(line: &str) -> Launch {
    Launch { env: vec![("GREETING".into(), line.into())], ..verifier(&["chatty"]) }
}

#[test]
fn a_greeting_is_read_among_logs() {
    let launch = greeting(r#"ready: {"fairvec":1,"ops":["a"],"forged":true,"params":{"a":["x"]},"more":0}"#);
    let session = Session::start(&launch, PATIENT).unwrap();
    assert_eq!(session.greeting().ops, ["a"]);
    assert!(session.greeting().forged);
    assert_eq!(session.greeting().params["a"], ["x"]);
    assert!(!Session::start(&verifier(&[]), PATIENT).unwrap().greeting().forged);
}

#[test]
fn a_bad_greeting_is_named() {
    assert_refused(&greeting(r#"{"fairvec":2,"ops":7}"#), PATIENT, &["version 2"]);
    assert_refused(&greeting(r#"{"fairvec":1}"#), PATIENT, &["malformed greeting", "missing field `ops`"]);
    assert_refused(&greeting("{'fairvec': 1, 'ops': []}"), PATIENT, &["malformed greeting", "not JSON"]);
}

#[test]
fn a_program_that_cannot_run_is_named() {
    assert_refused(&program("no-such-program", &[]), PATIENT, &["`no-such-program` was not found"]);
    let launch = program("./my-adapter", &[]);
    let script = dir(&launch).join("my-adapter");
    fs::write(&script, "#!/bin/sh\r\n").unwrap();
    assert_refused(&launch, PATIENT, &["not executable"]);
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    assert_refused(&Launch { program: "my-adapter".into(), ..launch.clone() }, PATIENT, &["./my-adapter"]);
    assert_refused(&Launch { dir: Some(script), ..launch.clone() }, PATIENT, &["no such directory"]);
}

#[test]
fn an_exit_before_the_greeting_shows_status_and_stderr() {
    let launch = program("sh", &["-c", "sleep 600 & echo $! > pids; echo usage; echo oops >&2; exit 4"]);
    assert_refused(&launch, PATIENT, &["status 4 before it greeted", "usage", "oops"]);
    assert_none_left(dir(&launch));
}

#[test]
fn silence_or_a_flood_is_no_greeting() {
    let limits = Limits { greeting_timeout: Duration::from_secs(1), ..PATIENT };
    for launch in [verifier(&["mute"]), verifier(&["mute", "deaf"]), program("yes", &[])] {
        assert_refused(&launch, limits, &["did not greet"]);
    }
}

#[test]
fn an_unflushed_greeting_is_found_before_the_timeout() {
    let launch = verifier(&["unflushed", "shy"]);
    let error = Session::start(&launch, PATIENT).err().unwrap().0;
    assert!(error.contains("not flushed") && !error.contains("--timeout"), "{error}");
    assert_none_left(dir(&launch));
}

#[test]
fn an_unflushed_greeting_is_found_at_a_short_timeout() {
    let limits = Limits { greeting_timeout: Duration::from_secs(2), ..PATIENT };
    assert_refused(&verifier(&["unflushed", "shy"]), limits, &["not flushed"]);
}

#[test]
fn a_slow_start_is_not_taken_for_a_missing_flush() {
    for habit in ["slow-start", "cold"] {
        run(&[habit], PATIENT, questions(3, &[])).assert_clean();
    }
}
