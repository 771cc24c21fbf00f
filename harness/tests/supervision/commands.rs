//! A process for each question.

use std::time::Duration;

use fairvec_harness::{Invocation, Launch, Limits, MAX_REPLY_BYTES, run_each};

use crate::fixture::{BRISK, PATIENT, assert_none_left, dir, program};

fn script(text: &str) -> Invocation {
    Invocation { args: vec!["-c".into(), text.into()], stdin: None }
}

fn replies(launch: &Launch, limits: Limits, jobs: Vec<Invocation>) -> Vec<String> {
    let mut replies = vec![String::new(); jobs.len()];
    run_each(launch, limits, jobs.into_iter().enumerate(), |n, reply| replies[n] += &format!("{reply:?}"))
        .expect("a program that starts");
    replies
}

#[test]
fn each_ending_has_its_reply() {
    let cases = [
        (script("echo a; echo b; cat"), r#"Result("a\nb\n")"#),
        (Invocation { stdin: Some(b"seed".to_vec()), ..script("cat") }, r#"Result("seed")"#),
        (Invocation { stdin: Some(vec![0; 1 << 20]), ..script("printf deaf") }, r#"Result("deaf")"#),
        (script("echo no >&2; exit 2"), r#"Refusal("exited with status 2; its stderr ends:\nno")"#),
        (script("kill -9 $$"), r#"Crash("was killed (signal: 9 (SIGKILL))")"#),
        (script(&"x".repeat(4 << 20)), r#"Skip("the arguments are too long for this system")"#),
        (script("a\0b"), r#"Skip("an argument holds a character that a command line cannot carry")"#),
        (script("sleep 600 & echo $! > pids; printf left"), r#"Result("left")"#),
    ];
    let (launch, (jobs, expected)): (_, (Vec<_>, Vec<_>)) = (program("sh", &[]), cases.into_iter().unzip());
    assert_eq!(replies(&launch, Limits { jobs: 3, ..PATIENT }, jobs), expected);
    assert_none_left(dir(&launch));
}

#[test]
fn jobs_run_side_by_side() {
    let meet = |own, other| script(&format!("touch {own}; until [ -e {other} ]; do sleep 0.05; done"));
    let replies =
        replies(&program("sh", &[]), Limits { jobs: 2, ..PATIENT }, vec![meet("a", "b"), meet("b", "a")]);
    assert_eq!(replies, [r#"Result("")"#; 2]);
}

#[test]
fn the_end_of_a_long_output_is_kept() {
    let replies = replies(
        &program("sh", &[]),
        PATIENT,
        vec![script("yes x | tr -d '\\n' | head -c 30000000; printf 42")],
    );
    assert!(replies[0].ends_with("x42\")") && replies[0].len() < MAX_REPLY_BYTES + 20);
}

#[test]
fn only_the_first_may_be_slow_and_hangs_have_a_budget() {
    let limits = Limits { timeout: Duration::from_millis(200), ..BRISK };
    let jobs = [vec![script("sleep 1")], vec![script("sleep 600"); 8]].concat();
    let replies = replies(&program("sh", &[]), limits, jobs);
    let variants: Vec<_> = replies.iter().filter_map(|reply| reply.split('(').next()).collect();
    assert_eq!(variants, [&["Result"][..], &["Hang"; 6], &["Unasked"; 2]].concat());
}

#[test]
fn a_missing_program_is_a_start_error() {
    let jobs = [((), script(""))].into_iter();
    let error = run_each(&program("no-such-program", &[]), PATIENT, jobs, |(), _| panic!()).unwrap_err();
    assert!(error.0.contains("not found"));
}

#[test]
fn the_locale_is_utf8() {
    for (ours, theirs) in [("C", "C.UTF-8"), ("C.utf8", "C.utf8")] {
        let launch = Launch { env: vec![("LC_ALL".into(), ours.into())], ..program("sh", &[]) };
        assert_eq!(
            replies(&launch, PATIENT, vec![script("printf $LC_ALL")]),
            [format!("Result({theirs:?})")]
        );
    }
}
