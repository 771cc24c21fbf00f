//! Order, windows, extra processes and the end of a session.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::sleep;

use fairvec_harness::{Limits, Reply, Session};

use crate::fixture::{BRISK, PATIENT, assert_none_left, dir, pids, question, questions, run, verifier};

const THREE_JOBS: Limits = Limits { jobs: 3, ..PATIENT };

#[test]
fn replies_may_come_in_any_order() {
    run(&["reversed"], PATIENT, questions(20_000, &[])).assert_clean();
}

#[test]
fn stdin_stays_open_while_replies_are_owed() {
    run(&["threads", "slow", "hasty"], PATIENT, questions(200, &[])).assert_clean();
}

#[test]
fn one_process_serves_many_calls_within_a_window() {
    let launch = verifier(&[]);
    let mut session = Session::start(&launch, PATIENT).unwrap();
    let (taken, mut settled) = (AtomicUsize::new(0), 0);
    for count in [1, 0, 150_000, 5] {
        session.ask((0..count).map(|_| question(taken.fetch_add(1, SeqCst), 0, "")), |_, reply| {
            settled += 1;
            assert!(matches!(reply, Reply::Result(_)) && taken.load(SeqCst) - settled < 40_000);
        });
    }
    assert_eq!((settled, pids(dir(&launch)).len()), (150_006, 1));
}

#[test]
fn our_own_slowness_is_not_blamed_on_the_verifier() {
    let mut session = Session::start(&verifier(&[]), BRISK).unwrap();
    let pause = |now: bool| now.then(|| sleep(BRISK.timeout * 3 / 2));
    let mut results = 0;
    let questions = questions(20_000, &[]).into_iter().inspect(|question| _ = pause(question.n == 100));
    session.ask(questions, |question, reply| {
        pause(question.n == 5000);
        results += usize::from(matches!(reply, Reply::Result(_)));
    });
    let remarks = session.finish();
    assert_eq!((results, remarks.notes.len(), remarks.breaches.len()), (20_000, 0, 0));
}

#[test]
fn extra_processes_start_only_for_much_work() {
    assert_eq!(run(&[], THREE_JOBS, questions(20, &[])).processes, 1);
    let run = run(&["slow"], THREE_JOBS, questions(2000, &[]));
    run.assert_clean();
    assert_eq!(run.processes, 3);
}

#[test]
fn crashes_are_pinned_among_several_processes() {
    let deeds = [(700, "crash"), (900, "crash")];
    run(&["slow"], THREE_JOBS, questions(1000, &deeds)).assert_only("Crash", &[700, 900]);
}

#[test]
fn an_extra_process_that_fails_to_start_does_no_harm() {
    let run = run(&["slow", "once"], THREE_JOBS, questions(800, &[]));
    run.assert_clean();
    assert_eq!(run.processes, 2);
}

#[test]
fn a_verifier_that_outstays_its_input_is_ended_with_its_children() {
    let run = run(&["lingering", "parent"], PATIENT, questions(5, &[]));
    run.assert_clean();
    run.assert_note("did not exit");
}

#[test]
fn a_panic_in_the_caller_leaves_nothing_running() {
    for (in_iterator, in_callback) in [(9000, usize::MAX), (usize::MAX, 9000)] {
        let launch = verifier(&["parent"]);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let endless =
                (0..).map(|n| question(n, 0, "")).inspect(|question| assert!(question.n < in_iterator));
            let mut session = Session::start(&launch, THREE_JOBS).unwrap();
            session.ask(endless, |question, _| assert!(question.n < in_callback));
        }));
        assert!(outcome.is_err());
        assert_none_left(dir(&launch));
    }
}
