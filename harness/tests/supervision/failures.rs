//! Clause 7.6: crashes, hangs, ignored requests and missing flushes.

use fairvec_harness::{Reply, Session};

use crate::fixture::{BRISK, PATIENT, program, question, questions, run};

#[test]
fn a_crash_is_pinned_on_its_request() {
    let deeds = [(0, "crash"), (301, "signal"), (302, "quit"), (599, "crash")];
    for habits in [&[][..], &["chunked"], &["chunked", "reversed"], &["threads"], &["parent"]] {
        let run = run(habits, PATIENT, questions(600, &deeds));
        run.assert_only("Crash", &[0, 301, 302, 599]);
        assert!(run.odd[&0].contains("status 7") && run.odd[&0].contains("boom") && run.odd[&0].len() < 3000);
        assert!(run.odd[&301].contains("SIGKILL") && run.odd[&302].contains("status 0"));
    }
}

#[test]
fn a_reply_cut_short_by_a_crash_is_not_malformed() {
    run(&["chunked"], PATIENT, questions(20, &[(9, "cut")])).assert_only("Crash", &[9]);
}

#[test]
fn a_hang_is_pinned_on_its_request() {
    for habit in ["plain", "chunked", "threads"] {
        run(&[habit], BRISK, questions(300, &[(200, "hang")])).assert_only("Hang", &[200]);
    }
}

#[test]
fn a_closed_stdout_is_named() {
    let run = run(&[], BRISK, questions(3, &[(1, "close")]));
    run.assert_only("Hang", &[1]);
    assert!(run.odd[&1].contains("closed its stdout"), "{run:?}");
}

#[test]
fn a_flood_is_not_an_answer() {
    for deed in ["flood-lines", "flood-line", "flood-stderr"] {
        let run = run(&[], BRISK, questions(3, &[(1, deed)]));
        run.assert_only("Hang", &[1]);
        assert!(run.odd[&1].len() < 3000);
    }
}

#[test]
fn unflushed_replies_count() {
    let run = run(&["unflushed"], BRISK, questions(50_000, &[]));
    run.assert_clean();
    run.assert_note("flush");
    assert!(run.processes < 30, "{}", run.processes);
}

#[test]
fn failures_are_pinned_without_a_flush() {
    let deeds = [(70, "crash"), (150, "hang"), (210, "quit"), (299, "ignore")];
    let run = run(&["unflushed"], BRISK, questions(300, &deeds));
    assert_eq!(
        [run.all("Crash"), run.all("Hang"), run.all("Unanswered")],
        [vec![70, 210], vec![150], vec![299]]
    );
    assert_eq!((run.odd.len(), run.remarks.breaches.len()), (4, 0), "{run:?}");
}

#[test]
fn ignored_requests_are_settled_together() {
    let ignored = |n: &usize| n % 7 == 3 || *n > 9000;
    let questions = (0..15_000).map(|n| question(n, 0, if ignored(&n) { "ignore" } else { "" }));
    let run = run(&[], BRISK, questions.collect());
    run.assert_only("Unanswered", &Vec::from_iter((0..15_000).filter(ignored)));
    assert!(run.processes <= 3, "{}", run.processes);
}

#[test]
fn requests_behind_a_stuck_one_are_innocent() {
    run(&[], BRISK, questions(100, &[(40, "stick")])).assert_only("Unanswered", &[40]);
}

#[test]
fn a_reply_under_a_wrong_key_is_quoted() {
    let run = run(&[], BRISK, questions(3, &[(1, r#"say {"id":ID,"value":2}"#)]));
    run.assert_only("Unanswered", &[1]);
    assert!(run.odd[&1].contains("value"), "{run:?}");
}

#[test]
fn an_early_exit_that_no_request_causes_is_a_breach() {
    let run = run(&["weary"], PATIENT, questions(120, &[]));
    assert!(run.odd.is_empty(), "{run:?}");
    run.assert_breach("status 0");
}

#[test]
fn dropped_requests_that_are_answered_later_are_a_breach() {
    let run = run(&["forgetful"], BRISK, questions(45, &[]));
    assert!(run.odd.is_empty(), "{run:?}");
    run.assert_breach("unanswered");
}

#[test]
fn an_op_has_a_budget_of_crashes_and_others_go_on() {
    let questions = (0..200).map(|n| if n < 100 { question(n, 0, "crash") } else { question(n, 1, "") });
    let run = run(&[], PATIENT, questions.collect());
    assert_eq!([run.all("Crash"), run.all("Unasked")], [Vec::from_iter(0..30), Vec::from_iter(30..100)]);
    assert_eq!(run.odd.len(), 100);
}

#[test]
fn a_verifier_that_never_reads_spends_its_budget() {
    let run = run(&["deaf"], BRISK, questions(50_000, &[]));
    assert_eq!((run.all("Hang").len(), run.all("Unasked").len()), (2, 49_998));
}

#[test]
fn a_run_has_a_budget_too() {
    let launch = program("sh", &["-c", r#"echo '{"fairvec":1,"ops":[]}'; read line"#]);
    let (mut crashes, mut unasked) = (0, 0);
    Session::start(&launch, PATIENT).unwrap().ask((0..250).map(|n| question(n, n, "")), |_, reply| {
        crashes += usize::from(matches!(reply, Reply::Crash(_)));
        unasked += usize::from(matches!(reply, Reply::Unasked(_)));
    });
    assert_eq!((crashes, unasked), (200, 50));
}

#[test]
fn a_failed_restart_loses_no_result() {
    let run = run(&["once"], PATIENT, questions(10, &[(5, "crash")]));
    assert_eq!((run.all("Unasked"), run.odd.len()), (Vec::from_iter(5..10), 5));
    run.assert_breach("boom");
    run.assert_note("port in use");
}
