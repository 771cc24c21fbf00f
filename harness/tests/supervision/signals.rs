//! Signals reach a whole process, so each test here runs itself again as the victim.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use fairvec_harness::{Invocation, Launch, Reply, Session, catch_interrupts, interrupted, run_each};

use crate::fixture::{PATIENT, assert_none_left, eventually, pids, program, question, verifier};

const VICTIM_DIR: &str = "FAIRVEC_TEST_VICTIM_DIR";

/// Runs `victim` in a process of its own, and `disturb` on that process once it has written a pid.
fn with_victim(victim: impl FnOnce(PathBuf), disturb: impl FnOnce(&Child, &Path)) -> Option<i32> {
    if let Some(dir) = std::env::var_os(VICTIM_DIR) {
        catch_interrupts();
        victim(dir.into());
        std::process::exit(0);
    }
    let dir = tempfile::tempdir().expect("a scratch directory");
    let mut child = Command::new(std::env::current_exe().expect("the test binary"))
        .args(["--exact", std::thread::current().name().expect("the test's name"), "--nocapture"])
        .env(VICTIM_DIR, dir.path())
        .stdout(Stdio::null())
        .spawn()
        .expect("the victim");
    eventually("the victim's verifier runs", || !pids(dir.path()).is_empty());
    disturb(&child, dir.path());
    let status = child.wait().expect("the victim's status");
    assert_none_left(dir.path());
    status.code()
}

fn signal(child: &Child, name: &str) {
    let kill = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().expect("sh").success());
}

fn mark(dir: &Path, name: &str) {
    std::fs::write(dir.join(name), "").expect("a mark");
}

fn await_mark(dir: &Path, name: &str) {
    eventually(name, || dir.join(name).exists());
}

#[test]
fn an_interrupt_settles_all_that_ask_has_taken() {
    let victim = |dir: PathBuf| {
        let launch = Launch { dir: Some(dir.clone()), ..verifier(&["parent"]) };
        let mut session = Session::start(&launch, PATIENT).unwrap();
        let (taken, mut results, mut unasked) = (AtomicUsize::new(0), 0, 0);
        let endless =
            (0..).map(|n| question(taken.fetch_add(1, SeqCst), 0, if n == 9 { "hang" } else { "" }));
        session.ask(endless, |question, reply| {
            match reply {
                Reply::Result(_) => results += 1,
                Reply::Unasked(_) => unasked += 1,
                other => panic!("{other:?}"),
            }
            if question.n == 8 {
                mark(&dir, "hanging");
            }
        });
        assert_eq!((interrupted(), results, results + unasked), (true, 9, taken.load(SeqCst)));
        assert_eq!(session.finish().breaches, []);
    };
    let disturb = |child: &Child, dir: &Path| {
        await_mark(dir, "hanging");
        signal(child, "INT");
    };
    assert_eq!(with_victim(victim, disturb), Some(0));
}

#[test]
fn sigterm_ends_the_wait_for_a_greeting() {
    let victim = |dir| {
        let launch = Launch { dir: Some(dir), ..verifier(&["mute", "deaf"]) };
        assert!(Session::start(&launch, PATIENT).err().unwrap().0.contains("interrupted"));
    };
    assert_eq!(with_victim(victim, |child, _| signal(child, "TERM")), Some(0));
}

#[test]
fn sighup_ends_run_each() {
    let victim = |dir| {
        let job =
            Invocation { args: vec!["-c".into(), "sleep 600 & echo $! > pids; wait".into()], stdin: None };
        let launch = Launch { dir: Some(dir), ..program("sh", &[]) };
        let mut replies = Vec::new();
        run_each(&launch, PATIENT, std::iter::repeat(((), job)), |(), reply| {
            replies.push(format!("{reply:?}"))
        })
        .unwrap();
        assert_eq!(replies, [r#"Unasked("the run was interrupted")"#]);
    };
    assert_eq!(with_victim(victim, |child, _| signal(child, "HUP")), Some(0));
}

/// A caller that does not stop when it is asked to.
fn stubborn(dir: PathBuf) {
    let _session = Session::start(&Launch { dir: Some(dir.clone()), ..verifier(&["deaf"]) }, PATIENT);
    eventually("an interrupt", interrupted);
    mark(&dir, "interrupted");
    await_mark(&dir, "never");
}

#[test]
fn a_second_interrupt_exits_at_once() {
    let disturb = |child: &Child, dir: &Path| {
        signal(child, "INT");
        await_mark(dir, "interrupted");
        signal(child, "INT");
    };
    assert_eq!(with_victim(stubborn, disturb), Some(130));
}

#[test]
#[cfg(target_os = "linux")]
fn the_verifier_does_not_outlive_sigkill() {
    assert_eq!(with_victim(stubborn, |child, _| signal(child, "KILL")), None);
}
