//! The Python host. Set `VIRTUAL_ENV` to try another interpreter than the one on `PATH`.

mod js_python;
mod result_limits;

use std::fs;
use std::path::Path;
use std::process::Command;

use fairvec_harness::hosts::python::launch;
use js_python::{Host, assert_fails, project, repository};
use serde_json::json;

fn start(file: &str, names: &[&str]) -> Host {
    let names: Vec<_> = names.iter().map(ToString::to_string).collect();
    let launch = launch(file, &names, &repository().join("tests/fixtures/python"), None).expect(file);
    Host::start(&launch).expect(file)
}

#[test]
fn a_module_inside_a_package_rolls() {
    start("game/dice/verify.py", &["roll"]).assert_rolls("roll");
}

#[test]
fn a_plain_hash_is_forged() {
    start("libraries.py", &[]).assert_hashes("Commitment.of");
}

#[test]
fn the_greeting_lists_the_users_own_functions_and_their_parameters() {
    assert_eq!(start("plain.py", &["missing", "roll.missing"]).ops(), ["pick", "roll"]);
    let ops = start("libraries.py", &[]).ops();
    assert!(!ops.iter().any(|op| ["sha512", "new", "digest"].contains(&op.as_str())), "{ops:?}");
    let host = start("shapes.py", &[]);
    for name in ["Dice.roll", "Dice.static", "Dice.of_class", "games.dice.roll", "cached"] {
        assert_eq!(host.0.greeting().params[name], ["server_seed", "client_seed", "nonce"]);
    }
}

#[test]
fn one_object_goes_as_keywords_or_whole() {
    let mut host = start("shapes.py", &[]);
    for name in ["roll", "keywords", "Dice.roll", "from_dict"] {
        let bet = json!([{"nonce": 1, "client_seed": "client", "server_seed": "server"}]);
        assert_eq!(host.call(name, bet), "7111", "{name}");
    }
}

#[test]
fn steps_prepare_a_fresh_instance() {
    let steps = json!({"steps": [["new", ["server"]], ["set_client_seed", ["client"]], ["nonce", [1]]]});
    assert_eq!(start("shapes.py", &[]).ask("Round.next", json!([]), steps), "7111");
}

#[test]
fn a_call_that_does_not_fit_is_a_skip_and_no_refusal() {
    let mut host = start("shapes.py", &[]);
    for (name, input, more) in [
        ("roll", json!(["server", "client"]), json!({})),
        ("cached", json!(["server", "client", 1, 2]), json!({})),
        ("keywords", json!([{"serverSeed": "server"}]), json!({})),
        ("Round.next", json!([]), json!({})),
        ("Round.next", json!([]), json!({"steps": [["new", ["server", "client"]]]})),
    ] {
        let reply = host.ask(name, input, more);
        assert!(reply.starts_with("Skip"), "{name}: {reply}");
    }
}

#[test]
fn values_cross_exactly_and_within_bounds() {
    let mut host = start("manners.py", &[]);
    assert_eq!(
        host.call("types", json!([{"$bytes": "00"}, {"$big": "1"}, 0.5])),
        r#"["bytes","int","float"]"#
    );
    let digits = "9".repeat(70_000);
    assert_eq!(host.call("echo", json!([{"$big": digits}])), digits);
    for (op, expected) in [
        ("numbers", r#"[-0.0,0.30000000000000004,"NaN","-Infinity",18446744073709551616,71.10]"#),
        ("collections", r#"[[1],{"2":null},[0,1],{"$bytes":"ff"},{"roll":7111,"won":true},"?"]"#),
        ("cycle", r#"{"roll":1,"self":{"$cut":true}}"#),
        ("endless", r#"{"$cut":true}"#),
        ("refuse", r#"Refusal("TypeError: bad seed")"#),
        ("leave", r#"Refusal("SystemExit: bad seed")"#),
    ] {
        assert_eq!(host.call(op, json!([])), expected);
    }
}

#[test]
fn an_endless_generator_gives_the_items_that_are_needed_and_one_that_ends_gives_all() {
    let text = "import itertools
def endless(): return itertools.count()
def five(): yield from range(5)
def overflows(): return (bytes([n])[0] for n in itertools.count())
def refuses():
    yield 0
    raise ValueError('no more')";
    let dir = project(&[("lazy.py", text)]);
    let mut host = Host::start(&launch("lazy.py", &[], dir.path(), None).unwrap()).unwrap();
    for (op, items, expected) in [
        ("endless", 3, "[0,1,2]"),
        ("endless", 1, "[0]"),
        ("five", 4, "[0,1,2,3,4]"),
        ("five", 6, "[0,1,2,3,4]"),
        ("overflows", 2, "[0,1]"),
        ("refuses", 2, r#"Refusal("ValueError: no more")"#),
    ] {
        assert_eq!(host.ask(op, json!([]), json!({"items": items})), expected, "{op}");
    }
}

#[test]
fn a_result_is_cut_just_past_each_limit() {
    start("manners.py", &[]).assert_keeps_to_the_result_limits();
}

#[test]
fn user_code_cannot_reach_the_protocol_or_keep_the_host_alive() {
    let mut host = start("manners.py", &[]);
    assert_eq!(host.call("noisy", json!([])), r#""""#);
    host.assert_ends_cleanly();
}

#[test]
fn a_file_with_an_odd_path_and_a_bom_loads_and_leaves_no_trace() {
    let text = "\u{feff}import json\r\nfrom sibling import ROLL\r\ndef roll(): return json.loads(ROLL)\r\n";
    let dir = project(&[("a #1 é/json.py", text), ("a #1 é/sibling.py", "ROLL = '5'")]);
    let mut host = Host::start(&launch("a #1 é/json.py", &[], dir.path(), None).unwrap()).unwrap();
    assert_eq!(host.call("roll", json!([])), "5");
    assert_eq!(fs::read_dir(dir.path().join("a #1 é")).unwrap().count(), 2);
}

#[test]
fn a_given_virtual_environment_is_used() {
    let dir = project(&[("where.py", "import os, sys\ndef prefix(): return os.path.basename(sys.prefix)")]);
    let made =
        Command::new("python3").args(["-m", "venv", "--without-pip", "mine"]).current_dir(&dir).status();
    assert!(made.unwrap().success());
    for given in ["mine", "mine/bin/python"] {
        let launch = launch("where.py", &[], dir.path(), Some(Path::new(given))).unwrap();
        assert_eq!(Host::start(&launch).unwrap().call("prefix", json!([])), r#""mine""#);
    }
}

#[test]
fn python_3_14_takes_an_annotation_that_only_a_type_checker_can_resolve() {
    let text = "import functools, typing
if typing.TYPE_CHECKING:
    from seeds import Seed
def length(seed: Seed) -> Seed.Length: return len(seed)
@functools.cache
def cached(seed: Seed | None): return len(seed)
class Game:
    def length(self, seed: Seed): return len(seed)";
    let (dir, python) = (project(&[("typed.py", text)]), repository().join(".tools/python314"));
    let mut host = Host::start(&launch("typed.py", &[], dir.path(), Some(&python)).unwrap()).unwrap();
    for name in ["length", "cached", "Game.length"] {
        assert_eq!(host.0.greeting().params[name], ["seed"]);
        assert_eq!(host.call(name, json!(["abc"])), "3");
    }
}

#[test]
fn a_failure_to_load_names_its_cause() {
    let cases = [
        ("syntax.py", "def roll(:", "SyntaxError"),
        ("imports.py", "import left_out", "No module named 'left_out'"),
        ("exits.py", "raise SystemExit(0)", "ended the process while it loaded"),
    ];
    let dir = project(&cases.map(|(file, text, _)| (file, text)));
    for (file, _, cause) in cases {
        assert_fails(launch(file, &[], dir.path(), None), cause);
    }
    assert_fails(launch("absent.py", &[], dir.path(), None), "absent.py does not exist");
    assert_fails(launch("exits.py", &[], dir.path(), Some(Path::new("no-python"))), "no-python");
}
