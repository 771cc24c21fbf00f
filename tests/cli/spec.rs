//! The spec says what the engine does.

use std::collections::BTreeSet;
use std::fs::{File, read_to_string};

use regex::Regex;
use serde_json::{Value, json};

use crate::support::{FAIRVEC, Project, Ran, files_in};

fn examples() -> Vec<Value> {
    let block = Regex::new("(?s)```example\n(.*?)```").unwrap();
    let mut examples = Vec::new();
    for page in [files_in("spec", "md"), files_in("spec/schemes", "md")].concat() {
        for block in block.captures_iter(&read_to_string(page).unwrap()) {
            examples.extend(block[1].lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
        }
    }
    examples
}

#[test]
fn the_engine_gives_the_answer_of_every_example() {
    let (project, examples) = (Project::new(), examples());
    let request = |(id, example): (usize, &Value)| {
        let forged = example.get("forged").cloned().unwrap_or(json!([]));
        format!("{}\n", json!({ "id": id, "op": example["op"], "input": example["input"], "forged": forged }))
    };
    project.write("requests", (1..).zip(&examples).map(request).collect::<String>());
    let requests = File::open(project.path("requests")).unwrap();
    let served = Ran::of(project.command(FAIRVEC).arg("serve").stdin(requests));
    assert_eq!(served.exits(0).text.lines().count(), examples.len() + 1);
    let as_doubles = |value: &Value| serde_json::from_value::<fairvec::Value>(value.clone()).unwrap();
    for (example, reply) in examples.iter().zip(served.text.lines().skip(1)) {
        let reply: Value = serde_json::from_str(reply).unwrap();
        match example.get("expected") {
            Some(expected) => {
                assert_eq!(reply.get("result").map(as_doubles), Some(as_doubles(expected)), "{example}")
            }
            None => assert!(example["refuse"] == true && reply["error"].is_string(), "{example}: {reply}"),
        }
    }
}

#[test]
fn every_op_has_an_example() {
    let shown: BTreeSet<_> =
        examples().iter().map(|example| example["op"].as_str().unwrap().to_owned()).collect();
    let listed = Project::new().fairvec(&["list", "ops"]);
    assert_eq!(shown, listed.text.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect());
}
