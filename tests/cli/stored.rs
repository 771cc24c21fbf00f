//! Files that users have stored still open whole. `tests/stored` has samples from each format.

use std::path::Path;

use serde_json::Value;

use crate::support::{FAIRVEC, Project, Ran, files_in, repo};

/// A copy of the files of format 1.
fn stored() -> Project {
    let project = Project::new();
    Ran::of(project.command("cp").args(["-R", &repo("tests/stored/format-1/."), "."])).exits(0);
    project
}

fn json(project: &Project, name: &str) -> Value {
    serde_json::from_str(&project.read(name)).unwrap()
}

/// Runs a shell line that names `fairvec`, as the config and the report do. It writes `now.json`.
fn run_project(project: &Project, line: &str) -> Ran {
    let folder = Path::new(FAIRVEC).parent().unwrap().display();
    let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
    let script = format!("javac -d classes Payout.java && {line} --json now.json");
    let ran = Ran::of(project.command("sh").args(["-c", &script]).env("PATH", path));
    assert_ne!(ran.code, Some(2), "{}", ran.text);
    Ran { json: json(project, "now.json"), ..ran }
}

#[test]
fn each_stored_vector_still_has_its_answer_under_the_scheme_that_its_file_carries() {
    let project = stored();
    for scheme in ["corners", "dice-sha512", "stake", "yeet"] {
        for file in files_in(&format!("tests/stored/format-1/vectors/{scheme}"), "json") {
            let stored = json(&project, &file);
            let op = stored["op"].as_str().unwrap();
            let serve = [FAIRVEC, "serve", "--scheme", "corners.toml", "--op", op];
            let ran = project.run(&[&["--vectors", &file, "--"][..], &serve].concat());
            assert_ne!(ran.code, Some(2), "{}", ran.text);
            let vectors = stored["vectors"].as_array().unwrap().len() as u64;
            assert_eq!((ran.count("passed"), ran.count("diverged")), (vectors, 0), "{}", ran.text);
        }
    }
}

#[test]
fn the_config_checks_the_same_ops_and_its_baseline_accepts_the_same_bugs() {
    let project = stored();
    let ran = run_project(&project, "fairvec run");
    ran.exits(0);
    let each = |report: &Value, list: &str, fact: fn(&Value) -> String| {
        let mut facts: Vec<String> = report[list].as_array().unwrap().iter().map(fact).collect();
        facts.sort();
        facts
    };
    let then = json(&project, "report.json");
    let op = |op: &Value| format!("{} diverges: {}", op["op"], op["counts"]["diverged"] != 0);
    assert_eq!(each(&ran.json, "ops", op), each(&then, "ops", op));
    let finding = |finding: &Value| format!("{} {}", finding["op"], finding["standing"]);
    assert_eq!(each(&ran.json, "findings", finding), each(&then, "findings", finding));
    assert_eq!(ran.json["seed"], "stored");
}

#[test]
fn the_report_still_repeats_its_findings_and_may_be_replaced() {
    let project = stored();
    let report = json(&project, "report.json");
    let findings = report["findings"].as_array().unwrap();
    assert!(!findings.is_empty());
    for example in findings.iter().map(|finding| &finding["example"]) {
        let ran = run_project(&project, example["repeat"].as_str().unwrap());
        let mut repeated = ran.json["findings"].as_array().unwrap().iter().map(|finding| &finding["example"]);
        let is_same = |now: &Value| ["input", "expected", "got"].iter().all(|key| now[key] == example[key]);
        assert!(repeated.any(is_same), "{}", ran.text);
    }
    let serve = [FAIRVEC, "serve", "--op", "stake/commit"];
    project.fairvec(&[&["run", "--json", "report.json", "--"][..], &serve].concat()).exits(0);
}

#[test]
fn each_find_becomes_a_vector() {
    let project = stored();
    let lines = project.read("finds.jsonl");
    let lines: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let finds: Vec<&Value> = lines.iter().filter_map(|line| line.get("find")).collect();
    assert!(!finds.is_empty());
    let ops = ["--op", "corners/{plain,tail,last,inner}"];
    let generate = ["generate", "--scheme", "corners.toml", "--finds", "finds.jsonl", "--out", "now"];
    project.fairvec(&[&generate[..], &ops].concat()).exits(0);
    for find in finds {
        let file = json(&project, &format!("now/{}.json", find["op"].as_str().unwrap()));
        let mut vectors = file["vectors"].as_array().unwrap().iter();
        assert!(vectors.any(|vector| vector["input"] == find["input"]), "{find}");
    }
}
