//! The JavaScript host, on the machine's Node and on Node 24. `tools/setup` fetches the packages.

mod js_loading;
mod js_python;
mod result_limits;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fairvec_harness::{Launch, hosts};
use js_python::{Host, assert_fails, project, repository};
use serde_json::json;

fn fixtures() -> PathBuf {
    repository().join("tests/fixtures/js")
}

fn fixture(name: &str) -> String {
    fs::read_to_string(fixtures().join(name)).expect(name)
}

/// The launches on the machine's Node and on Node 24.
fn launches(dir: &Path, file: &str, names: &[&str]) -> [Launch; 2] {
    let names: Vec<_> = names.iter().map(ToString::to_string).collect();
    let launch = hosts::js::launch(file, &names, dir).expect(file);
    [launch.clone(), Launch { program: repository().join(".tools/node24/bin/node").into(), ..launch }]
}

fn start(dir: &Path, file: &str, names: &[&str]) -> [Host; 2] {
    launches(dir, file, names).map(|launch| Host::start(&launch).expect(file))
}

/// That build imports itself by name, so it cannot run under the alias that the tests install it as.
#[test]
fn the_es_module_build_of_noble_1_is_forged() {
    let (script, rule) = (fixture("noble-2.mjs"), fixture("rule.cjs"));
    let dir = project(&[("dice.mjs", &script), ("rule.cjs", &rule), ("node_modules/@noble/.keep", "")]);
    let from = repository().join("tests/node_modules/noble-hashes-1");
    let to = dir.path().join("node_modules/@noble/hashes");
    assert!(Command::new("cp").arg("-R").args([from, to]).status().unwrap().success());
    start(dir.path(), "dice.mjs", &["roll"]).iter_mut().for_each(|host| host.assert_rolls("roll"));
}

#[test]
fn each_form_of_a_plain_hash_is_forged() {
    for mut host in start(&fixtures(), "digests.mjs", &[]) {
        let exported: Vec<_> = host.ops().into_iter().filter(|op| op != "hex" && op != "begin").collect();
        assert_eq!(exported.len(), 9, "{exported:?}");
        exported.iter().for_each(|op| host.assert_hashes(op));
    }
}

#[test]
fn a_vendored_crypto_js_is_forged() {
    let library = fixture("../../node_modules/crypto-js/crypto-js.js");
    let script = fixture("page-crypto-js.js");
    let dir = project(&[
        ("vendor/cjs.js", &library),
        ("beside.js", &format!("const CryptoJS = require('./vendor/cjs.js');\n{script}")),
        ("pasted.js", &format!("{library}\n{script}")),
    ]);
    for file in ["beside.js", "pasted.js"] {
        start(dir.path(), file, &["roll"]).iter_mut().for_each(|host| host.assert_rolls("roll"));
    }
}

#[test]
fn odd_paths_a_bom_a_shebang_and_crlf_do_no_harm() {
    for name in ["module.mjs", "no-exports.js"] {
        let text =
            format!("\u{feff}#!/usr/bin/env node\n{}// no newline", fixture(name)).replace('\n', "\r\n");
        let file = format!("a #1 é%20/{name}");
        let dir = project(&[(&file, &text), ("a #1 é%20/rule.cjs", &fixture("rule.cjs"))]);
        for mut host in start(dir.path(), &file, &[]) {
            assert_eq!(host.ops(), ["roll"]);
            host.assert_rolls("roll");
        }
    }
}

#[test]
fn the_greeting_lists_the_users_own_functions_and_their_parameters() {
    for host in start(&fixtures(), "classes.mjs", &["missing", "parseInt", "Dice.toString", "process.exit"]) {
        let methods =
            ["Dice.bound", "Dice.roll", "Dice.rule", "Dice.verify", "Round.next", "Round.setClientSeed"];
        assert_eq!(host.ops(), [&methods[..], &["fromObject", "games.dice.roll"]].concat());
        let params = &host.0.greeting().params;
        assert_eq!(params["Dice.roll"], ["serverSeed", "clientSeed", "nonce"]);
        assert_eq!(params["fromObject"], ["{serverSeed,clientSeed,nonce}"]);
    }
    start(&fixtures(), "page-webcrypto.js", &[])
        .iter()
        .for_each(|host| assert_eq!(host.ops(), ["Fair.roll"]));
    for file in ["commonjs.cjs", "node-forge.cjs", "page-crypto-js.js", "typescript-no-exports.ts"] {
        start(&fixtures(), file, &[]).iter().for_each(|host| assert_eq!(host.ops(), ["roll"], "{file}"));
    }
}

#[test]
fn steps_prepare_a_fresh_instance() {
    let steps = json!({"steps": [["new", ["server"]], ["setClientSeed", ["client"]], ["nonce", [1]]]});
    for mut host in start(&fixtures(), "classes.mjs", &["Round"]) {
        assert_eq!(host.ask("Round.next", json!([]), steps.clone()), "7111");
        assert_eq!(
            host.call("Round.next", json!([])),
            r#"Skip("the class Round needs constructor arguments")"#
        );
        assert!(host.call("Round", json!(["server"])).starts_with("Skip"));
        let bet = json!([{"serverSeed": "server", "clientSeed": "client", "nonce": 1}]);
        assert_eq!(host.call("fromObject", bet), "7111");
    }
    for mut host in start(&fixtures(), "manners.cjs", &[]) {
        assert_eq!(host.ask("shifted", json!([1]), json!({"steps": [["offset", [2]]]})), "3");
        assert_eq!(host.ask("shifted", json!([1]), json!({"steps": [["reset", []]]})), "1");
        assert!(host.ask("shifted", json!([1]), json!({"steps": [["missing", [2]]]})).starts_with("Skip"));
    }
}

#[test]
fn values_cross_exactly_and_within_bounds() {
    for mut host in start(&fixtures(), "manners.cjs", &[]) {
        assert_eq!(
            host.call("types", json!([{"$bytes": "00"}, {"$big": "1"}, 1])),
            r#"["Buffer","BigInt","Number"]"#
        );
        assert_eq!(host.call("echo", json!([{"a": [{"$bytes": "00ff"}]}])), r#"{"a":[{"$bytes":"00ff"}]}"#);
        let long = "x".repeat(200_000);
        assert_eq!(host.call("echo", json!([long])), format!("{long:?}"));
        for (op, expected) in [
            ("nothing", "null"),
            ("numbers", r#"[-0.0,0.30000000000000004,"NaN","-Infinity",18446744073709551616]"#),
            ("collections", r#"[[1],{"a":2},[3],{"$bytes":"ff"}]"#),
            ("surrogate", "\"\u{fffd}\""),
            ("cycle", r#"{"roll":1,"self":{"$cut":true}}"#),
            ("endless", r#"{"$cut":true}"#),
            ("refuse", r#"Refusal("bad seed")"#),
            ("reject", r#"Refusal("bad seed")"#),
        ] {
            assert_eq!(host.call(op, json!([])), expected);
        }
    }
}

#[test]
fn a_result_is_cut_just_past_each_limit() {
    for mut host in start(&fixtures(), "manners.cjs", &[]) {
        host.assert_keeps_to_the_result_limits();
    }
}

#[test]
fn user_code_cannot_reach_the_protocol_or_keep_the_host_alive() {
    for mut host in start(&fixtures(), "manners.cjs", &[]) {
        assert_eq!(host.call("noisy", json!([])), r#""""#);
        host.assert_ends_cleanly();
    }
}

#[test]
fn an_exit_in_a_call_is_a_crash() {
    for mut host in start(&fixtures(), "manners.cjs", &[]) {
        assert!(host.call("quit", json!([])).starts_with("Crash"));
    }
}

#[test]
fn a_failure_to_load_names_its_cause() {
    let cases = [
        ("syntax.js", "function roll( {", "SyntaxError at"),
        ("syntax.mjs", "export const roll = 1;\nlet x = ;", "syntax.mjs:2"),
        ("throws.mjs", "throw new Error('no config')", "no config"),
        ("imports.js", "require('left-out')", "left-out"),
        ("exits.js", "process.exit(0);\nconst edge = 1;", "ended the process while it loaded"),
    ];
    let dir = project(&cases.map(|(file, text, _)| (file, text)));
    for (file, _, cause) in cases {
        launches(dir.path(), file, &[]).into_iter().for_each(|launch| assert_fails(Ok(launch), cause));
    }
    assert_fails(hosts::js::launch("absent.js", &[], dir.path()), "absent.js does not exist");
}

#[test]
fn a_missing_global_library_is_a_skip_and_no_refusal() {
    let dir = project(&[("page.js", &fixture("page-crypto-js.js"))]);
    for mut host in start(dir.path(), "page.js", &["roll"]) {
        let reply = host.call("roll", json!(["server", "client", 1]));
        assert!(reply.starts_with("Skip") && reply.contains("npm install crypto-js"), "{reply}");
    }
}
