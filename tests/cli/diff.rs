//! Two implementations held against each other. The pairs were written apart, by a model that had not seen fairvec.

use serde_json::Value;

use crate::support::{Project, Ran, compiled, fixture};

const DICE: &str = "import { createHmac } from 'node:crypto';
const word = (s, c, n) => createHmac('sha256', s).update(`${c}:${n}:0`).digest().readUInt32BE(0);
export const roll = (serverSeed, clientSeed, nonce) => Math.floor(word(serverSeed, clientSeed, nonce) / 2 ** 32 * 10001);
export const capped = (serverSeed, clientSeed, nonce) => Math.min(9999, roll(serverSeed, clientSeed, nonce));
export const cappedLower = (serverSeed, clientSeed, nonce) => Math.min(9998, roll(serverSeed, clientSeed, nonce));
export const broken = (serverSeed, clientSeed, nonce) => { throw new Error('no database'); };
export const alsoBroken = (serverSeed, clientSeed, nonce) => { throw new Error('no database'); };
";
const PYTHON: &str = "import hashlib, hmac
def roll(server_seed, client_seed, nonce):
    digest = hmac.new(server_seed.encode(), f'{client_seed}:{nonce}:0'.encode(), hashlib.sha256).digest()
    return int.from_bytes(digest[:4], 'big') * 10001 >> 32
def shown(nonce, server_seed, client_seed):
    return {'roll': roll(server_seed, client_seed, nonce) / 100}
";

fn project() -> Project {
    let project = Project::new();
    project.write("fair.mjs", DICE).write("server.py", PYTHON);
    project
}

fn server() -> String {
    compiled(&[fixture("pairs/Server.kt")])
}

fn pair(name: &str, inputs: &str) -> Ran {
    let sides = [format!("{}#pairs.Server.{name}", server()), format!("{}#{name}", fixture("pairs/port.ts"))];
    Project::new().reported("diff", &[&sides[0], &sides[1], "--inputs", inputs])
}

#[test]
fn each_planted_difference_is_one_finding_and_pairs_that_agree_conform() {
    let pairs: Vec<Value> =
        serde_json::from_slice(&std::fs::read(fixture("pairs/pairs.json")).unwrap()).unwrap();
    assert_eq!(pairs.len(), 16);
    for planted in pairs {
        let ran = pair(planted["name"].as_str().unwrap(), planted["inputs"].as_str().unwrap());
        let stages = Vec::from_iter(ran.json["findings"].as_array().unwrap().iter().map(|it| &it["stage"]));
        match planted["differs"] == true {
            true => assert_eq!(stages, [&planted["stage"]], "{}", ran.exits(1).text),
            false => assert_eq!(ran.json["verdict"], "conforms", "{}", ran.text),
        }
    }
}

#[test]
fn a_difference_within_reach_gets_a_real_seed_and_its_rate() {
    let ran = project().reported("diff", &["server.py#roll", "fair.mjs#capped"]);
    let finding = &ran.exits(1).says("stake/dice").json["findings"][0];
    let example = &finding["example"];
    assert_eq!((&example["expected"], &example["got"]["answer"]), (&10000.into(), &9999.into()));
    assert_eq!(example["forged"], Value::Null);
    let ratio = finding["reach"].as_f64().unwrap() * 10_001.0;
    assert!((0.5..2.0).contains(&ratio), "{}", ran.text);
}

#[test]
fn sides_that_only_throw_or_cannot_be_forged_are_untested() {
    project().reported("diff", &["fair.mjs#broken", "fair.mjs#alsoBroken"]).exits(3).says("no database");
    let config = "format = 1
        [[check]]
        command = ['node', 'cli.mjs', '{server_seed}', '{client_seed}', '{nonce}']
        against = 'fair.mjs#roll'";
    let cli = "import { roll } from './fair.mjs'; console.log(roll(...process.argv.slice(2)));";
    project()
        .write("cli.mjs", cli)
        .write("fairvec.toml", config)
        .run(&[])
        .exits(3)
        .says("forged digests")
        .says(" 0 diverged");
}

#[test]
fn one_run_gates_rules_and_pairs_in_any_shape() {
    let config = "format = 1
        [[check]]
        op = 'stake/dice'
        js = 'fair.mjs#roll'
        [[check]]
        name = 'server'
        py = 'server.py#shown'
        args = 'nonce, server_seed, client_seed'
        field = 'roll'
        unit = 0.01
        [[check]]
        js = 'fair.mjs#roll'
        against = 'server'";
    let project = project();
    let ran = project.write("fairvec.toml", config).run(&[]);
    assert_eq!(ran.json["verdict"], "conforms", "{}", ran.text);
    assert_eq!([&ran.json["ops"][0]["op"], &ran.json["ops"][1]["op"]], ["stake/dice", "diff/roll"]);
    assert_eq!(project.run(&["--op", "diff/roll"]).exits(0).json["ops"].as_array().unwrap().len(), 1);
    project.run(&["--require", "diff/roll"]).exits(0);
    project.run(&["--require", "diff/limbo"]).exits(3).says("diff/limbo");
}

#[test]
fn a_baseline_accepts_a_known_difference_and_no_other() {
    let project = project();
    let gate = |function: &str, more: &[&str]| {
        let config = format!(
            "format = 1\n[[check]]\nname = 'dice'\njs = 'fair.mjs#{function}'\nagainst = 'server.py#roll'"
        );
        project.write("fairvec.toml", config).run(&[&["--baseline", "known.json"], more].concat())
    };
    gate("capped", &["--update-baseline"]).exits(0);
    assert_eq!(gate("capped", &[]).json["verdict"], "passes");
    gate("cappedLower", &[]).exits(1);
    gate("roll", &[]).exits(1).says("stale");
}

#[test]
fn init_pairs_the_functions_of_two_files() {
    let project = project();
    project.write("port.mjs", DICE.lines().take(3).collect::<Vec<_>>().join("\n"));
    project.write("plain.py", PYTHON.lines().take(4).collect::<Vec<_>>().join("\n"));
    project
        .fairvec(&["init", "plain.py", "port.mjs"])
        .exits(0)
        .says("port.mjs#roll is held against plain.py#roll");
    assert_eq!(project.run(&[]).json["verdict"], "conforms");
}
