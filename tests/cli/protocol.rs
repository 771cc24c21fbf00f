//! Verifiers on the line protocol, right and unruly. The harness's own tests go through each misdeed in
//! detail.

use std::time::Duration;

use crate::support::{FAIRVEC, Project, Ran, compiled, repo};

const ROLL: &str = "dice-sha512/roll";

/// A right Python verifier of `dice-sha512/roll`, with a line of code before its greeting and one before
/// each reply.
fn adapter(greeting: &str, before_reply: &str) -> Project {
    let project = Project::new();
    let source = format!(
        "import hmac, json, os, subprocess, sys, time
greeting = {{'fairvec': 1, 'ops': ['{ROLL}']}}
flush = True
{greeting}
print(json.dumps(greeting), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    seeds = request['input']
    nonce = seeds['nonce']
    message = f\"{{seeds['client_seed']}}-{{nonce}}\"
    digits = hmac.new(seeds['server_seed'].encode(), message.encode(), 'sha512').hexdigest()
    windows = [int(digits[at:at + 5], 16) for at in range(0, 125, 5)]
    reply = {{'result': next((w for w in windows if w < 10**6), 9999) % 10000}}
    {before_reply}
    print(json.dumps({{'id': request['id'], **reply}}), flush=flush)
"
    );
    project.write("verifier.py", source);
    project
}

fn run(project: &Project, args: &[&str]) -> Ran {
    project.run(&[args, &["--", "python3", "verifier.py"]].concat())
}

#[test]
fn verifiers_written_from_the_spec_conform_with_nothing_skipped() {
    let kotlin = compiled(&[repo("docs/examples/Verifier.kt")]);
    for (command, ops) in [
        (vec!["node", &repo("docs/examples/verifier.mjs")], 21),
        (vec![&repo(".tools/node24/bin/node"), &repo("tests/fixtures/verifiers/more.mjs")], 25),
        (vec!["java", "-cp", &kotlin, "verifier.VerifierKt"], 21),
    ] {
        for seed in ["fairvec", "another"] {
            let ran = Project::new()
                .run(&[&["--strict", "--seed", seed, "--jobs", "2", "--"], &command[..]].concat());
            assert_eq!(ran.exits(0).json["ops"].as_array().unwrap().len(), ops);
            assert!(ran.count("passed") > 20_000);
        }
    }
}

#[test]
fn the_demo_shows_a_pass_and_a_diagnosis() {
    let ran = Project::new().fairvec(&["demo"]);
    ran.exits(0)
        .says("conforms")
        .says("diverges")
        .says("limit-inclusive: 1 round in 1 million")
        .says("1 in 10^33");
    assert!(!ran.text.contains('\u{1b}'), "colour is for terminals");
}

#[test]
fn forged_vectors_are_skipped_where_forging_is_not_offered_or_does_not_take() {
    let crashes = "if 'forged' in request: os._exit(1)";
    for (greeting, habit, why) in [
        ("", "", "does not take forged digests"),
        ("greeting['forged'] = True", "", "a probe showed"),
        ("greeting['forged'] = True", "if 'forged' in request: reply = {'error': 'no'}", "a probe showed"),
        ("greeting['forged'] = True", crashes, "a probe showed"),
    ] {
        let ran = run(&adapter(greeting, habit), &[]);
        assert!(ran.exits(0).says(why).says("went unasked on: exhausted").count("skipped") > 100);
    }
}

#[test]
fn requests_are_ascii_and_hold_nothing_but_the_question() {
    let project =
        adapter("", "assert line.isascii() and set(request) == {'id', 'op', 'input'} and len(seeds) == 3");
    run(&project, &[]).exits(0);
}

#[test]
fn nothing_checked_is_never_a_pass() {
    run(&adapter("", ""), &["--op", "nothing/*"]).exits(3).says("no op matches");
    run(&adapter("", ""), &["--op", ROLL, "--op", "stake/dice"]).exits(3).says("\"stake/dice\" is offered");
    run(&adapter("greeting['ops'] = []", ""), &[]).exits(3);
    run(&adapter("greeting['ops'].append('dice-sha512/rol')", ""), &[]).exits(3).says("unknown op");
    run(&adapter("greeting['fairvec'] = 2", ""), &[]).exits(3).says("version");
    run(&adapter("sys.exit('no module named dice')", ""), &[]).exits(3).says("no module named dice");
    run(&adapter("time.sleep(600)", ""), &["--timeout", "1"]).exits(3).says("greet");
    run(&adapter("", "reply = {'skip': 'not today'}"), &[]).exits(3).says("not today");
    Project::new().run(&["--", "no-such-program"]).exits(3).says("no-such-program");
}

#[test]
fn a_pattern_needs_only_some_of_its_ops_and_the_rest_are_named() {
    run(&adapter("", ""), &["--op", "dice-sha512/*"])
        .exits(0)
        .says("dice-sha512/payout: all of it, since the verifier does not offer it");
}

#[test]
fn a_crash_or_hang_is_pinned_on_its_vector_and_the_run_goes_on() {
    for (deed, kind) in [("os._exit(9)", "crash"), ("time.sleep(600)", "hang"), ("continue", "unanswered")] {
        let ran = run(&adapter("", &format!("if nonce == 2**31: {deed}")), &["--timeout", "3"]);
        let example = &ran.exits(1).json["findings"][0]["example"];
        assert!(
            example["input"]["nonce"] == 1_u64 << 31 && example["got"].get(kind).is_some(),
            "{}",
            ran.text
        );
        assert!(ran.count("diverged") == 1 && ran.count("passed") > 1000);
    }
}

#[test]
fn malformed_replies_and_second_thoughts_diverge() {
    run(&adapter("", "if nonce == 0: reply = {'result': float('inf')}"), &[]).exits(1).says("Infinity");
    run(&adapter("", "if nonce == 0: reply = {'result': str(reply['result'])}"), &[]).exits(1);
    let twice = "if nonce == 0: print(json.dumps({'id': request['id'], **reply})); reply = {'result': -1}";
    run(&adapter("", twice), &[]).exits(1).says("breaks the protocol");
}

#[test]
fn logs_and_a_missing_flush_are_no_divergence() {
    run(&adapter("print('starting')", "print('working', nonce); os.write(2, b'\\xff' * 500)"), &[]).exits(0);
    run(&adapter("flush = False", ""), &["--timeout", "2"]).exits(0).says("flush");
}

#[test]
fn an_odd_server_seed_may_be_refused_but_not_answered_wrongly() {
    let odd = "if len(seeds['server_seed']) != 64: reply = ";
    run(&adapter("", &format!("{odd}{{'error': 'bad seed'}}")), &[]).exits(0).says("as it may");
    run(&adapter("", &format!("{odd}{{'result': 0}}")), &[]).exits(1);
}

#[test]
fn a_verifiers_text_cannot_control_the_terminal() {
    let ran = run(&adapter("", "reply = {'error': '\\x1b[2J\\u202e'}"), &[]);
    assert!(!ran.exits(1).says("\\u001b[2J\\u202e").text.contains(['\u{1b}', '\u{202e}']));
}

#[test]
fn an_interrupt_keeps_the_finished_results_and_leaves_nothing_running() {
    let stall = "if request['id'] == 100: subprocess.run(['sh', '-c', 'echo $$ >pid; exec sleep 600'])";
    let project = adapter("", stall);
    let args = ["run", "--json", "report.json", "--timeout", "500", "--", "python3", "verifier.py"];
    let mut child = project.command(FAIRVEC).args(args).stdout(std::process::Stdio::null()).spawn().unwrap();
    project.wait_until(|| std::fs::read_to_string(project.path("pid")).is_ok_and(|pid| pid.ends_with('\n')));
    std::thread::sleep(Duration::from_millis(500));
    project.interrupt(&child);
    assert_eq!(child.wait().unwrap().code(), Some(3));
    let report: serde_json::Value = serde_json::from_str(&project.read("report.json")).unwrap();
    assert!(report["verdict"] == "untested" && report["counts"]["passed"] == 99, "{report}");
    let state =
        || Ran::of(project.command("ps").args(["-o", "stat=", "-p", project.read("pid").trim()])).text;
    project.wait_until(|| !state().contains('S'));
}

#[test]
fn wrong_usage_exits_2() {
    let project = Project::new();
    for args in
        [&["--random", "many", "--", "x"][..], &["--timeout", "0", "--", "x"], &["--op", "[", "--", "x"], &[]]
    {
        project.run(args).exits(2);
    }
}

#[test]
fn braces_that_name_no_input_of_the_op_are_plain_text() {
    let project = adapter("assert sys.argv[1:] == ['{count}', 'x={nonce}']", "");
    project.run(&["--op", ROLL, "--", "python3", "verifier.py", "{count}", "x={nonce}"]).exits(0);
}
