//! Whole games: tables, labels and records, through verifiers that were written without the engine.

use std::fs::read_to_string;

use rayon::prelude::*;
use serde_json::Value;

use crate::support::{FAIRVEC, Project, fixture, repo};

#[test]
fn a_verifier_written_from_the_spec_alone_conforms() {
    let ran = Project::new().run(&["--strict", "--", "python3", &fixture("verifiers/games.py")]);
    assert_eq!(ran.exits(0).json["ops"].as_array().unwrap().len(), 44);
}

#[test]
fn each_bug_that_was_planted_in_it_blind_is_caught() {
    let source = read_to_string(fixture("verifiers/games.py")).unwrap();
    let bugs = read_to_string(fixture("verifiers/games-bugs.json")).unwrap();
    let bugs: Vec<Value> = serde_json::from_str(&bugs).unwrap();
    assert!(!bugs.is_empty());
    bugs.par_iter().for_each(|bug| {
        let [op, old, new] = ["op", "old", "new"].map(|key| bug[key].as_str().unwrap());
        let project = Project::new();
        project.write("games.py", source.replace(old, new));
        let ran = project.run(&["--op", op, "--", "python3", "games.py", &repo("spec")]);
        assert_eq!(ran.code, Some(1), "{}\n{}", bug["about"], ran.text);
    });
}

#[test]
fn a_moved_border_is_no_wrong_cell_and_a_repeated_row_no_repeated_item() {
    let source = read_to_string(fixture("verifiers/games.py")).unwrap();
    let moved = "    load_tables(spec)\n    TABLES['stake/cases']['prizes']['hard'][0][0] = 0.9940001\n";
    let wasteful = "stream.take(level['tiles'], range(level['tiles']))[: level['safe']]";
    for (op, old, new, wrong_name) in [
        ("stake/cases", "    load_tables(spec)\n", moved, "wrong-cell"),
        (
            "stake/dragon-tower",
            r#"stream.take(level["safe"], range(level["tiles"]))"#,
            wasteful,
            "item-drawn-twice",
        ),
    ] {
        let project = Project::new();
        let ran = project.write("games.py", source.replace(old, new)).run(&[
            "--op",
            op,
            "--",
            "python3",
            "games.py",
            &repo("spec"),
        ]);
        assert!(!ran.exits(1).text.contains(wrong_name), "{}", ran.text);
    }
}

/// A game of four equally likely slots, with a table for each risk.
const SLOTS: &str = r#"format = 1
name = "my"
[ops.slots]
from = "stake/dice"
inputs.risk = ["low", "high"]
tables.pays = "pays.json"
map.double = "floor(x / 2^32 * 4)"
result = "{slot: drawn, colour: if drawn < 2 then 'black' else 'green', multiplier: pays[risk][drawn]}"
"#;
const PAYS: &str = r#"{"low": [110, 90, 80, 120], "high": [300, 0, 10, 90]}"#;

/// A project with that game, and a function `play` that returns this, given `slot`, `colour` and `pay`.
fn slots(pays: &str, returned: &str) -> Project {
    let project = Project::new();
    let source = format!(
        "import {{ createHmac }} from 'node:crypto';
         export function play(serverSeed, clientSeed, nonce, risk) {{
           const digest = createHmac('sha256', serverSeed).update(`${{clientSeed}}:${{nonce}}:0`).digest();
           const slot = digest[0] >> 6, colour = slot < 2 ? 'black' : 'green', pay = ({pays})[risk][slot];
           return {returned};
         }}"
    );
    project.write("my.toml", SLOTS).write("pays.json", PAYS).write("game.mjs", source);
    project
}

const RUN: [&str; 6] = ["--scheme", "my.toml", "--op", "my/slots", "--js", "game.mjs#play"];

#[test]
fn a_wrong_cell_is_reported_as_that_cell() {
    let project = slots(&PAYS.replace("300", "30"), "{ slot, colour, multiplier: pay }");
    project.run(&RUN).exits(1).says("high").says("300, and you give 30");
}

#[test]
fn a_verifier_may_have_its_own_labels_keys_and_unit() {
    let project = slots(PAYS, "{ bucket: slot, Colour: colour[0], multiplier: pay / 100, nonce }");
    let shape = "--rename bucket=slot --rename b=black --rename g=green --unit 0.01 --unit-of multiplier";
    project.run(&[&RUN[..], &Vec::from_iter(shape.split(' '))].concat()).exits(0).says("conforms");
    project.run(&RUN).exits(1);
}

#[test]
fn init_finds_an_initial_but_never_two_swapped_labels() {
    let init = ["init", "game.mjs", "--scheme", "my.toml"];
    let project = slots(PAYS, "{ slot, colour: colour[0], multiplier: pay }");
    project.fairvec(&init).exits(0).says("b=black").says("g=green");
    project.run(&[]).exits(0);

    let project = slots(PAYS, "{ slot, colour: slot < 2 ? 'green' : 'black', multiplier: pay }");
    project.fairvec(&init);
    assert_ne!(project.run(&[]).code, Some(0));
}

#[test]
fn a_vector_file_carries_the_table_that_its_scheme_read_from_a_file() {
    let project = slots(PAYS, "{ slot, colour, multiplier: pay }");
    project.fairvec(&["generate", "--scheme", "my.toml", "--op", "my", "--out", "vectors"]).exits(0);
    std::fs::remove_file(project.path("pays.json")).unwrap();
    project.run(&["--vectors", "vectors", "--op", "my/slots", "--js", "game.mjs#play"]).exits(0);
}

#[test]
fn a_gate_is_told_which_ops_its_pattern_has_gained() {
    let serve = ["--", FAIRVEC, "serve", "--op", "duel/{commit,dice,limbo,plinko,keno,mines}"];
    let ran = Project::new().run(&[&["--random", "0", "--require", "duel/*"], &serve[..]].concat());
    ran.exits(3).says("duel/beef, duel/castle-roulette, duel/plinko-multiplier, duel/video-poker");
    ran.says("a new release adds");
}

#[test]
fn javascript_is_forged_under_the_other_hashes() {
    let noble = |file: &str, name: &str| {
        let file = repo(&format!("tests/node_modules/@noble/hashes/{file}.js"));
        format!("import {{ {name} as hash }} from {file:?};")
    };
    let node = |name: &str| {
        format!(
            "import crypto from 'node:crypto'; const hash = (it) => crypto.createHash('{name}').update(it).digest();"
        )
    };
    let built_in =
        ["md5", "sha1", "sha384", "sha512-256", "sha3-256", "sha3-512"].map(|name| (name, node(name)));
    let libraries = [("keccak256", noble("sha3", "keccak_256")), ("sha1", noble("legacy", "sha1"))];
    for (name, import) in built_in.into_iter().chain(libraries) {
        let scheme = format!(
            r#"format = 1
               name = "my"
               [ops.roll]
               derive = {{ hash = "{name}", message = "{{server_seed}}:{{nonce}}" }}
               read.bits = 32
               map.exact = "x % 100""#
        );
        let roll = "export const roll = (seed, nonce) => Buffer.from(hash(Buffer.from(`${seed}:${nonce}`))).readUInt32BE() % 100;";
        let project = Project::new();
        project.write("my.toml", scheme).write("roll.mjs", import + roll);
        let ran = project.run(&["--strict", "--scheme", "my.toml", "--op", "my", "--js", "roll.mjs#roll"]);
        assert_eq!((ran.exits(0).count("skipped"), name), (0, name));
    }
}

#[test]
fn the_steps_of_a_word_as_wide_as_the_digest_are_asked() {
    let run = |formula: &str, code: &str| {
        let scheme = format!(
            "format = 1\nname = 'my'\n[ops.roll]\nderive = {{ hash = 'sha256', message = '{{server_seed}}:{{nonce}}' }}
             read.bits = 256\nmap.exact = '{formula}'"
        );
        let roll = format!(
            "import {{ createHash }} from 'node:crypto';
             export function roll(seed, nonce) {{
               const x = BigInt('0x' + createHash('sha256').update(`${{seed}}:${{nonce}}`).digest('hex'));
               return Number({code});
             }}"
        );
        let project = Project::new();
        project.write("my.toml", scheme).write("roll.mjs", roll);
        project.run(&["--scheme", "my.toml", "--op", "my", "--js", "roll.mjs#roll"]).json["verdict"].clone()
    };
    assert_eq!(run("floor(x * 37 / 2^256)", "(x * 37n) >> 256n"), "conforms");
    assert_eq!(run("floor(x * 37 / 2^256)", "((x >> 64n) * 37n) >> 192n"), "diverges");
    assert_eq!(run("floor(x % 50000 / 49999)", "x % 50000n === 49999n"), "conforms");
    assert_eq!(run("floor(x % 50000 / 49999)", "0"), "diverges");
}

#[test]
fn each_combination_is_asked_of_a_rule_that_draws_nothing() {
    let scheme =
        "format = 1\nname = 'my'\n[ops.pays]\noffered = 'mines + picks <= 25'\nresult = 'mines * picks'
        inputs = { mines = { min = 1, max = 24 }, picks = { min = 1, max = 24 } }";
    let project = Project::new();
    project.write("my.toml", scheme);
    project.fairvec(&["generate", "--scheme=my.toml", "--op=my", "--random=0", "--out=vectors"]).exits(0);
    let file: Value = serde_json::from_str(&project.read("vectors/my/pays.json")).unwrap();
    let inputs = file["vectors"].as_array().unwrap().iter().map(|vector| vector["input"].to_string());
    assert_eq!(inputs.collect::<std::collections::HashSet<_>>().len(), 24 * 25 / 2);
}

#[test]
fn two_faults_that_cancel_out_are_not_named_for_one_slight_bug() {
    let scheme = "format = 1\nname = 'my'\n[ops.case]\nfrom = 'stake/dice'\nmap.exact = 'x % 100000 + 1'
        tables.items = [[1, 'common'], [70001, 'rare'], [99901, 'epic']]
        result = '{ticket: drawn, item: band(items, drawn)}'";
    let source = "import { createHmac } from 'node:crypto';
        export function open(s, c, n) {
          const ticket = createHmac('sha256', s).update(`${c}:${n}:0`).digest().readUInt32BE(0) % 100000 + 1;
          return { ticket, item: ticket < 70000 ? 'common' : ticket < 99900 ? 'rare' : 'epic' };
        }";
    let project = Project::new();
    let ran = project.write("my.toml", scheme).write("c.mjs", source).run(&[
        "--scheme=my.toml",
        "--op=my",
        "--js=c.mjs#open",
    ]);
    assert!(ran.exits(1).causes().len() == 1 && !ran.text.contains("every round"), "{}", ran.text);
}
