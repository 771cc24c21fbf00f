//! Clauses 7.3 and 7.4.

use fairvec_harness::MAX_REPLY_BYTES;

use crate::fixture::{PATIENT, Run, question, questions, run};

fn say(lines: &[&str]) -> Run {
    let questions = lines.iter().enumerate().map(|(n, line)| question(n, 0, &format!("say {line}")));
    run(&[], PATIENT, questions.collect())
}

#[test]
fn each_form_of_reply_is_read() {
    let forms = [
        (r#"{"id":ID,"result":1.00000000000000000001e2}"#, r#"Result("1.00000000000000000001e2")"#),
        (r#" { "result" : [1, 2] , "id" : ID , "ms" : 3 } "#, r#"Result("[1, 2]")"#),
        (r#"{"id":ID,"result":-1,"error":null}"#, r#"Result("-1")"#),
        (r#"{"id":ID,"result":null}"#, r#"Result("null")"#),
        (r#"{"id":ID.0,"result":true}"#, r#"Result("true")"#),
        (r#"{"id":"ID","result":true}"#, r#"Result("true")"#),
        (r#"working {a}... {"id":ID,"result":true}"#, r#"Result("true")"#),
        ("\u{ff}{\"id\":ID,\"result\":true}", r#"Result("true")"#),
        (r#"{"id":ID,"result":null,"error":"no"}"#, r#"Refusal("no")"#),
        (r#"{"id":ID,"error":[4]}"#, r#"Refusal("[4]")"#),
        ("{\"id\":ID,\"error\":\"\u{ff}\"}", "Refusal(\"\u{fffd}\")"),
        (r#"{"id":ID,"skip":"too big"}"#, r#"Skip("too big")"#),
    ];
    let run = say(&forms.map(|(line, _)| line));
    assert_eq!(run.odd.values().collect::<Vec<_>>(), forms.map(|(_, reply)| reply));
}

#[test]
fn a_broken_reply_is_malformed() {
    let lines = [
        r#"{"id": ID, "result": Infinity}"#,
        r#"{"result":NaN,"id":ID}"#,
        "{'id': ID, 'result': 5}",
        "{ id: ID, result: 5n }",
        "{id=ID, result=5}",
        r#"{"id":ID}"#,
        r#"{"id":ID,"error":null}"#,
        r#"{"id":ID,"result":1,"error":"no"}"#,
        r#"{"id":ID,"result":[1,"#,
        r#"{"id":ID,"result":{"a":1}"#,
        r#"{"id":ID,"res"#,
    ];
    say(&lines).assert_only("Malformed", &Vec::from_iter(0..lines.len()));
}

#[test]
fn logs_are_not_replies() {
    let logs = [
        r#"{"level":"error","id":ID,"error":"cache miss"}"#,
        r#"{"id":ID,"op":"a","input":{"n":0}}"#,
        "{'id': ID, 'op': 'a', 'input': {'n': 0}}",
        r#"{"error":"no config"}"#,
        r#"{"id":"job-4","error":"retrying"}"#,
        r#"{"trace":{"id":ID,"result":9}}"#,
        "id: ID, result: 9",
        "\u{ff}\u{ff}",
        "",
    ];
    let run = say(&[&format!("{}\n{}", logs.join("\n"), r#"{"id":ID,"result":0}"#)]);
    run.assert_clean();
    assert!(run.remarks.notes.is_empty(), "{run:?}");
}

#[test]
fn replies_that_run_together_each_count() {
    let both = r#"say {"id":1,"result":0}{"id":2,"result":2}"#;
    run(&[], PATIENT, questions(2, &[(0, "ignore"), (1, both)])).assert_clean();
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    run(&["windows"], PATIENT, questions(100, &[])).assert_clean();
}

#[test]
fn a_repeated_or_stray_reply_is_a_note() {
    for (extra, words) in [
        (r#"{"id":ID,"result":0}"#, "twice, the same"),
        (r#"{"id":99,"result":0}"#, "never sent"),
        (r#"{"result":0}"#, "without the id"),
    ] {
        let run = say(&[&format!("{{\"id\":ID,\"result\":0}}\n{extra}\n{extra}")]);
        run.assert_clean();
        run.assert_note(words);
    }
}

#[test]
fn a_second_answer_that_differs_is_a_breach() {
    let twice = "say {\"id\":ID,\"result\":0}\n{\"id\":ID,\"error\":\"no\"}";
    let at_once = run(&[], PATIENT, vec![question(0, 5, twice)]);
    at_once.assert_breach("differs");
    assert_eq!(at_once.remarks.breaches[0].op, Some(5));
    run(&["afterthought"], PATIENT, questions(10, &[])).assert_breach("differs");
}

#[test]
fn a_reply_may_be_long_but_not_endless() {
    let [fits, too_long] = [MAX_REPLY_BYTES - 100, 2 * MAX_REPLY_BYTES].map(|size| format!("long {size}"));
    let run = run(&[], PATIENT, questions(4, &[(1, &fits), (2, &too_long)]));
    assert_eq!((run.all("Result"), run.all("Malformed"), run.odd.len()), (vec![1], vec![2], 2));
    assert!(run.odd[&2].contains("longer than 16 MiB") && run.odd[&2].len() < 400);
}
