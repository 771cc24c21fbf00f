//! The JSON Schemas take what the binary reads and writes, and refuse what is wrong.

use std::fs::{File, read_to_string};

use serde_json::{Value, json};

use crate::support::{FAIRVEC, Project, Ran, files_in, repo};

const ROLL: &str = "dice-sha512/roll";

struct Schema(jsonschema::Validator);

impl Schema {
    fn of(name: &str) -> Self {
        let text = read_to_string(repo(&format!("spec/schemas/{name}.schema.json"))).unwrap();
        Self(jsonschema::validator_for(&parse(&text)).unwrap())
    }

    #[track_caller]
    fn takes(&self, value: &Value) -> &Self {
        if let Err(error) = self.0.validate(value) {
            panic!("at {}: {error}", error.instance_path());
        }
        self
    }

    /// It takes `good`, but not with any one of these values put at its JSON pointer.
    #[track_caller]
    fn refuses(&self, good: &Value, changes: &[(&str, Value)]) {
        self.takes(good);
        for (pointer, value) in changes {
            let (mut bad, (parent, key)) = (good.clone(), pointer.rsplit_once('/').unwrap());
            bad.pointer_mut(parent).unwrap()[key] = value.clone();
            assert!(!self.0.is_valid(&bad), "it takes {value} at {pointer}");
        }
    }
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn from_toml(text: &str) -> Value {
    json!(toml::from_str::<toml::Table>(text).unwrap())
}

#[test]
fn greetings_requests_and_replies() {
    let project = Project::new();
    let tapped = ["sh", "-c", "tee -a requests | \"$0\" serve --op yeet --op dice-sha512", FAIRVEC];
    project.run(&[&["--random", "5", "--"], &tapped[..]].concat()).exits(0);
    let requests: Vec<_> = project.read("requests").lines().map(parse).collect();
    project.write("again", project.read("requests") + "{\"id\":1,\"op\":\"no/such\",\"input\":{}}\n");
    let served =
        Ran::of(project.command(FAIRVEC).arg("serve").stdin(File::open(project.path("again")).unwrap()));
    let lines: Vec<_> = served.text.lines().map(parse).collect();
    let with = |lines: &[Value], key| lines.iter().find(|line| line.get(key).is_some()).unwrap().clone();

    Schema::of("greeting").refuses(&lines[0], &[("/fairvec", json!(2)), ("/ops", json!(ROLL))]);
    let (request, reply) = (Schema::of("request"), Schema::of("reply"));
    requests.iter().for_each(|line| _ = request.takes(line));
    lines[1..].iter().for_each(|line| _ = reply.takes(line));
    let wrong = [("/expected", json!(1)), ("/input/nonce", json!(1.5)), ("/forged/0/real", json!("AB"))];
    request.refuses(&with(&requests, "forged"), &wrong);
    reply.refuses(&with(&lines, "result"), &[("/error", json!("no")), ("/result", json!(null))]);
    reply.refuses(&with(&lines, "error"), &[("/error", json!(true)), ("/id", json!("seven"))]);
    reply.refuses(&with(&lines, "skip"), &[("/skip", json!(true))]);
    reply.takes(&json!({ "id": "7", "result": 5, "error": null }));
}

#[test]
fn vector_files() {
    let (project, scheme) = (Project::new(), repo("docs/examples/schemes/duckdice.toml"));
    let ops = ["--op", "yeet", "--op", "dice-sha512", "--op", "duckdice", "--op", "housebets/road"];
    project
        .fairvec(&[&["generate", "--out", ".", "--random", "5", "--scheme", &scheme], &ops[..]].concat())
        .exits(0);
    let schema = Schema::of("vectors");
    project.read("SHA256SUMS").lines().for_each(|line| _ = schema.takes(&parse(&project.read(&line[66..]))));
    let wrong = [("/vectors/0/refuse", json!(true)), ("/vectors/0/reach", json!(2)), ("/format", json!(0))];
    schema.refuses(&parse(&project.read("duckdice/dice.json")), &wrong);
}

#[test]
fn scheme_files() {
    let schema = Schema::of("scheme");
    for folder in ["spec/schemes", "docs/examples/schemes", "tests/fixtures/schemes"] {
        files_in(folder, "toml")
            .iter()
            .for_each(|path| _ = schema.takes(&from_toml(&read_to_string(path).unwrap())));
    }
    let wrong = [
        ("/name", json!("My Casino")),
        ("/ops/dice/read/bits", json!(513)),
        ("/ops/dice/read/bitz", json!(20)),
        ("/ops/dice/derive/hmac", json!("md4")),
        ("/ops/limbo/map/clamp", json!([100])),
    ];
    schema.refuses(&from_toml(&read_to_string(repo("docs/examples/schemes/bitsler.toml")).unwrap()), &wrong);
}

#[test]
fn the_config_that_init_writes() {
    let project = Project::new();
    project.fairvec(&["init", "--", FAIRVEC, "serve", "--op", ROLL]).exits(0);
    let wrong =
        [("/check/0/command", json!("node a.js")), ("/check/0/jz", json!("a.js#f")), ("/jobs", json!(0.5))];
    Schema::of("config").refuses(&from_toml(&project.read("fairvec.toml")), &wrong);
}

#[test]
fn reports_and_baselines() {
    let (project, report) = (Project::new(), Schema::of("report"));
    let serve = ["--", FAIRVEC, "serve", "--op", ROLL];
    let faulty = [&serve[..], &["--fault", "limit-inclusive"]].concat();
    report.takes(&project.run(&serve).exits(0).json).takes(&project.run(&["--", "true"]).exits(3).json);
    let wrong =
        [("/verdict", json!("fine")), ("/counts/passed", json!(-1)), ("/findings/0/example/got", json!({}))];
    report.refuses(&project.run(&faulty).exits(1).json, &wrong);

    project.write("odd.js", "exports.roll = (server, client, nonce) => nonce % 7;");
    for verifier in [&faulty[..], &["--op", ROLL, "--js", "odd.js#roll", "--random", "5"]] {
        report.takes(
            &project.run(&[&["--baseline", "known.json", "--update-baseline"], verifier].concat()).json,
        );
        let wrong = [("/accepted/0/op", json!(1)), ("/accepted/0/reason", json!("old"))];
        Schema::of("baseline").refuses(&parse(&project.read("known.json")), &wrong);
    }
}

#[test]
fn lines_of_finds() {
    let (project, schema) = (Project::new(), Schema::of("finds"));
    project.fairvec(&["mine", "--op", ROLL, "--reach", "2^-18", "--out", "finds"]).exits(0);
    let text = project.read("finds") + &read_to_string(repo("data/finds.jsonl")).unwrap();
    let lines: Vec<_> = text.lines().map(parse).collect();
    lines.iter().for_each(|line| _ = schema.takes(line));
    let find = lines.iter().find(|line| line.get("find").is_some()).unwrap();
    schema.refuses(find, &[("/format", json!(1)), ("/find/reach", json!(0))]);
}
