//! The search for real seeds.

use std::process::Stdio;

use hmac::{Hmac, KeyInit, Mac};
use serde_json::Value;

use crate::support::{FAIRVEC, Project};

const SCHEME: &str = r#"format = 1
name = "mine"
[ops.dice]
derive = { hmac = "sha256", key = "{server_seed}", message = "{nonce}/{client_seed}" }
read = { bits = 24, below = 16000000 }
map = { exact = "x % 1000" }
"#;
const MINE: [&str; 5] = ["mine", "--scheme", "mine.toml", "--op", "mine/dice"];

fn project() -> Project {
    let project = Project::new();
    project.write("mine.toml", SCHEME);
    project
}

fn finds(project: &Project, file: &str) -> Vec<Value> {
    let lines = std::fs::read_to_string(project.path(file)).unwrap_or_default();
    lines
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).unwrap().get("find").cloned())
        .collect()
}

/// The first word of a find, by the `hmac` crate.
fn first_word(find: &Value) -> u32 {
    let input = &find["input"];
    let mac =
        Hmac::<sha2::Sha256>::new_from_slice(input["server_seed"].as_str().unwrap().as_bytes()).unwrap();
    let digest = mac
        .chain_update(format!("{}/{}", input["nonce"], input["client_seed"].as_str().unwrap()))
        .finalize()
        .into_bytes();
    u32::from_be_bytes([0, digest[0], digest[1], digest[2]])
}

#[test]
fn finds_are_real_and_catch_what_only_forging_did() {
    let project = project();
    project
        .fairvec(&[&MINE[..], &["--reach", "2^-24.5"]].concat())
        .exits(0)
        .says("should find")
        .says("found mine/dice");
    let words: Vec<u32> = finds(&project, "fairvec-finds.jsonl").iter().map(first_word).collect();
    assert!([0, 15_999_999, 16_000_000, 0xff_ffff].iter().all(|word| words.contains(word)), "{words:?}");

    let serve =
        ["--", FAIRVEC, "serve", "--scheme", "mine.toml", "--op", "mine/*", "--fault", "limit-inclusive"];
    let ran =
        project.run(&[&["--scheme", "mine.toml", "--finds", "fairvec-finds.jsonl"], &serve[..]].concat());
    let example = &ran.exits(1).json["findings"][0]["example"];
    assert!(example.get("forged").is_none() && first_word(example) == 16_000_000, "{example}");

    project
        .fairvec(&[
            "generate",
            "--scheme",
            "mine.toml",
            "--op",
            "mine/*",
            "--finds",
            "fairvec-finds.jsonl",
            "--out",
            "v",
        ])
        .exits(0);
    assert!(project.read("v/mine/dice.json").contains(example["id"].as_str().unwrap()));
    project.fairvec(&[&MINE[..], &["--reach", "2^-24.5"]].concat()).exits(0).says("Nothing to search for");
}

#[test]
fn shards_try_other_seeds_and_their_files_join() {
    let project = project();
    for (shard, out) in [("1/2", "a"), ("2/2", "b")] {
        project.fairvec(&[&MINE[..], &["--reach", "1e-5", "--shard", shard, "--out", out]].concat()).exits(0);
    }
    let (a, b) = (finds(&project, "a"), finds(&project, "b"));
    assert!(!a.is_empty() && a.iter().all(|find| b.iter().all(|other| other["input"] != find["input"])));
    project.write("both", project.read("a") + &project.read("b"));
    project
        .fairvec(&[&MINE[..], &["--reach", "1e-5", "--out", "both"]].concat())
        .exits(0)
        .says("Nothing to search for");
    project.fairvec(&[&MINE[..], &["--shard", "3/2"]].concat()).exits(2);
}

#[test]
fn an_interrupted_search_keeps_its_finds_and_goes_on_from_there() {
    let project = project();
    let mut searched = Vec::new();
    for _ in 0..2 {
        let mut command = project.command(FAIRVEC);
        let mut child = command
            .args(MINE)
            .args(["--reach", "1e-14", "--out", "f"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let marks = || -> Vec<u64> {
            let lines = std::fs::read_to_string(project.path("f")).unwrap_or_default();
            lines
                .lines()
                .filter_map(|line| serde_json::from_str::<Value>(line).ok()?["searched"][1].as_u64())
                .collect()
        };
        project.wait_until(|| marks().len() > searched.len());
        project.interrupt(&child);
        assert_eq!(child.wait().unwrap().code(), Some(130));
        searched = marks();
    }
    assert!(searched.is_sorted_by(|a, b| a < b), "{searched:?}");
    let mut notes: Vec<String> = finds(&project, "f").iter().map(|find| find["note"].to_string()).collect();
    let all = notes.len();
    notes.sort();
    notes.dedup();
    assert!(all > 3 && notes.len() == all);
}

#[test]
fn a_bad_file_of_finds_gets_its_line() {
    let project = project();
    project.write("f", "{\"format\":1}\r\n\r\n{\"find\":{}}\r\n");
    project.fairvec(&["generate", "--finds", "f", "--out", "v"]).exits(2).says("f, line 3");
}
