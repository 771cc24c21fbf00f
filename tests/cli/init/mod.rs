//! `fairvec init` on files, classes and protocol verifiers. Command lines have tests of their own.

mod confinement;
mod evidence;
mod keeping;
mod reach;

use crate::support::{FAIRVEC, Project, Ran, fixture, wild_classes};

/// The start of a Stake verifier in JavaScript, with the fraction that its games are made of.
const STAKE_JS: &str = r#"import { createHash, createHmac } from "node:crypto";
const mac = (key, text) => createHmac("sha256", key).update(text).digest();
const fraction = (key, text, at = 0) => mac(key, `${text}:${at >> 3}`).readUInt32BE(4 * (at % 8)) / 2 ** 32;
"#;
const DICE_JS: &str = "export const dice = (s, c, n) => Math.floor(fraction(s, `${c}:${n}`) * 10001);\n";

/// The same in Python.
const STAKE_PY: &str = "import hashlib, hmac
def fraction(key, text, at=0):
    digest = hmac.new(key.encode(), f'{text}:{at // 8}'.encode(), hashlib.sha256).digest()
    return int.from_bytes(digest[at % 8 * 4:][:4], 'big') / 2**32
";
const DICE_PY: &str = "def dice(s, c, n): return int(fraction(s, f'{c}:{n}') * 10001)\n";

/// Runs `init` on a project of one file, whose text is these parts.
fn tried(file: &str, parts: &[&str], options: &[&str]) -> (Project, Ran) {
    let project = Project::new();
    let ran = init(project.write(file, parts.concat()), &[options, &[file]].concat());
    (project, ran)
}

/// For each check of the config, the function's name and its op, or `?` if it has none. They are sorted.
fn checks(project: &Project) -> Vec<String> {
    let config: toml::Table = project.read("fairvec.toml").parse().unwrap();
    let line = |check: &toml::Value| {
        let text = |key| check.get(key).and_then(toml::Value::as_str);
        let function = ["js", "py", "jvm"].into_iter().find_map(text).unwrap();
        format!("{} {}", function.rsplit('#').next().unwrap(), text("op").unwrap_or("?"))
    };
    let mut lines: Vec<String> = config["check"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

/// The long timeout is for a loaded machine.
fn init(project: &Project, args: &[&str]) -> Ran {
    project.fairvec(&[&["init", "--timeout", "60"], args].concat())
}

#[track_caller]
fn assert_finds(args: &[&str], lines: &[&str]) -> Project {
    let project = Project::new();
    let ran = init(&project, args);
    for line in lines {
        ran.exits(0).says(line);
    }
    project
}

#[test]
fn it_finds_each_javascript_shape_and_names_what_matched_nothing() {
    let lines = [
        "#Duel.limbo is duel/limbo",
        "#Roulette.spin is stake/roulette",
        "#cards is stake/cards",
        "#clientFirst is dice-sha512/roll",
        "#commit is stake/commit; ",
        "#commitmentFirst is dice-sha512/roll",
        "#crash is bustabit-v2/crash with --set salt=",
        "#dice is stake/dice with --unit 0.01\n",
        "#fromDigest is dice-sha512/roll",
        "#keno is stake/keno with --base 0; housebets/keno would fit as well\n",
        "#limbo is stake/limbo-1e8",
        "#mines is stake/mines with --sorted\n",
        "Part of a checked function: Duel.setServerSeed, Duel.setClientSeed, byteStream, draw, hmac, first",
        "Matched nothing: usage",
        "with 16 checks",
    ];
    assert_finds(&[&fixture("js/wild/games.mjs")], &lines).run(&["--random", "20"]).exits(0);
}

#[test]
fn it_finds_each_python_shape() {
    let lines =
        ["#play is stake/dice", "#wins is dice-sha512/win\n", "#Plinko.slot is duel/plinko", "6 checks"];
    assert_finds(&[&fixture("python/wild/games.py")], &lines).run(&["--random", "20"]).exits(0);
}

#[test]
fn it_finds_the_methods_of_a_kotlin_or_java_class() {
    let classes = wild_classes();
    let lines = ["crash is stake/crash with --set salt=", "duelLimbo is duel/limbo", "keno fits stake/keno"];
    let project = assert_finds(&["--jvm", &format!("{classes}#wild.Shaped")], &lines);
    // Nothing in the class says that its keno means to count from 0.
    assert_eq!(project.run(&["--random", "20"]).exits(3).count("diverged"), 0);
    let lines = ["next is stake/dice with --args '.set", "with 1 check."];
    assert_finds(&["--jvm", &format!("{classes}#wild.Roll")], &lines).run(&["--random", "20"]).exits(0);
}

#[test]
fn a_faulty_function_is_found_and_then_fails() {
    let project = Project::new();
    let games = std::fs::read_to_string(fixture("python/wild/games.py")).unwrap();
    project.write("games.py", games.replace("* 10001 >> 32", "* 10001 + 2**31 >> 32"));
    init(&project, &["games.py#stake_dice"]).exits(0).says("is stake/dice (but wrong on");
    project.run(&[]).exits(1);
}

#[test]
fn rival_rules_are_told_apart() {
    let project = Project::new();
    let code = "import hmac\nfrom math import floor\n\
        def mac(s, c, n): return hmac.digest(s.encode(), f'{c}:{n}:0'.encode(), 'sha256')\n\
        def f(*seeds): return int(mac(*seeds)[:4].hex(), 16) / 2**32\n\
        def a(*seeds): return max(100, floor(2**24 / (floor(f(*seeds) * 2**24) + 1) * 0.99 * 100))\n\
        def b(*seeds): return max(100, floor(1e8 / (floor(f(*seeds) * 1e8) + 1) * 0.99 * 100))\n\
        def c(*seeds): return max(100, floor(1e8 / (f(*seeds) * 1e8) * 0.99 * 100))\n";
    let ran = init(project.write("l.py", code), &["l.py"]);
    ran.says("#a is stake/limbo\n")
        .says("#b is stake/limbo-1e8 (this is an older")
        .says("#c is stake/limbo-documented (");
}

#[test]
fn functions_that_guess_match_nothing_and_no_config_is_written() {
    let project = Project::new();
    let code =
        "export const yes = () => true, least = () => 100, zeros = (s, c, n, count) => Array(count).fill(0);";
    init(project.write("guess.mjs", code), &["guess.mjs"])
        .exits(3)
        .says("Matched nothing: least, yes, zeros");
    assert!(!project.path("fairvec.toml").exists());
}

#[test]
fn a_function_that_hangs_does_not_cost_the_others() {
    let project = Project::new();
    let code = format!(
        "export function a() {{ for (;;); }}\nexport {{ roll }} from {:?};",
        fixture("js/module.mjs")
    );
    let ran = project.write("a.mjs", code).fairvec(&["init", "a.mjs"]);
    ran.exits(0).says("#roll is dice-sha512/roll").says("Matched nothing: a");
}

#[test]
fn a_verifier_on_the_protocol_is_asked_what_it_offers() {
    let project = assert_finds(&["--op", "duel/*", "--", FAIRVEC, "serve"], &["speaks the line protocol"]);
    project.run(&["--random", "5"]).exits(0).says("duel/keno");
}

#[test]
fn of_equal_ops_the_one_that_the_function_is_named_for_wins() {
    let project = Project::new();
    let code = "from hashlib import sha256\ndef prev_hash(h): return sha256(h.encode()).hexdigest()";
    init(project.write("a.py", code), &["a.py"]).exits(0).says("/previous; ").says("would fit as well");
}

#[test]
fn it_never_overwrites_a_config() {
    let project = Project::new();
    init(project.write("fairvec.toml", "mine"), &[&fixture("js/module.mjs")])
        .exits(2)
        .says("never overwrites");
    assert_eq!(project.read("fairvec.toml"), "mine");
}

#[test]
fn what_cannot_be_tried_is_explained() {
    let project = Project::new();
    init(&project, &["absent.py"]).exits(3).says("does not exist");
    init(&project, &[&fixture("js/module.mjs#rol")]).exits(3).says("the names that exist are: roll");
    init(&project, &["--", "sh", "absent.sh"]).exits(3).says("Every call failed").says("absent.sh");
    init(&project, &["Dice.kt"]).exits(2).says("compiled classes");
    init(&project, &[]).exits(2).says("give one verifier");
}

#[test]
fn add_keeps_the_config_and_appends_what_is_new() {
    let source = |name: &str, range: u32| {
        format!(
            "import {{ createHmac }} from 'node:crypto';
             export const {name} = (serverSeed, clientSeed, nonce) => Math.floor(
               createHmac('sha256', serverSeed).update(`${{clientSeed}}:${{nonce}}:0`).digest().readUInt32BE(0) / 2 ** 32 * {range});"
        )
    };
    let project = Project::new();
    project.write("a.mjs", source("dice", 10001)).write("b.mjs", source("roulette", 37));
    project.fairvec(&["init", "a.mjs"]).exits(0);
    let first = project.read("fairvec.toml") + "# my own remark";
    project.write("fairvec.toml", &first).fairvec(&["init", "b.mjs"]).exits(2).says("--add");
    project.fairvec(&["init", "--add", "b.mjs"]).exits(0).says("1 more check");
    project.fairvec(&["init", "--add", "a.mjs"]).exits(0).says("0 more checks");
    assert!(project.read("fairvec.toml").starts_with(&first));
    project.run(&[]).exits(0).says("on 2 ops");
}
