//! The spec says what the reference does.

use std::collections::BTreeSet;
use std::fs::{File, read_to_string};

use fairvec::faults;
use fairvec::reference::{Answer, Kind};
use fairvec::scheme::Library;
use fairvec::vectors::{Recipe, family};
use regex::Regex;
use serde_json::{Value, json};

use crate::support::{FAIRVEC, Project, Ran, files_in, repo};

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
fn the_reference_gives_the_answer_of_every_example() {
    let (project, examples) = (Project::new(), examples());
    let request = |(id, example): (usize, &Value)| {
        let forged = example.get("forged").cloned().unwrap_or(json!([]));
        format!("{}\n", json!({ "id": id, "op": example["op"], "input": example["input"], "forged": forged }))
    };
    project.write("requests", (1..).zip(&examples).map(request).collect::<String>());
    let requests = File::open(project.path("requests")).unwrap();
    let served = Ran::of(project.command(FAIRVEC).arg("serve").stdin(requests));
    assert_eq!(served.exits(0).text.lines().count(), examples.len() + 1);
    let as_doubles = |value: &Value| serde_json::from_value::<Answer>(value.clone()).unwrap();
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
    assert_eq!(shown, Library::built_in().ops().iter().map(|op| op.name.clone()).collect());
}

#[test]
fn every_built_in_file_passes_the_checks_that_a_users_file_gets() {
    let mut library = Library::built_in().clone();
    for path in files_in("spec/schemes", "toml") {
        library.add(&path, &read_to_string(&path).unwrap().replace("name = \"", "name = \"my-")).unwrap();
    }
    assert_eq!(library.ops().len(), 2 * Library::built_in().ops().len());
}

#[test]
fn every_clause_that_a_fault_or_a_family_cites_is_a_heading() {
    let spec =
        ["spec/stages.md", "spec/protocol.md"].map(|page| read_to_string(repo(page)).unwrap()).concat();
    let mut library = Library::built_in().clone();
    for path in
        [files_in("docs/examples/schemes", "toml"), files_in("tests/fixtures/schemes", "toml")].concat()
    {
        library.load(path.as_ref()).unwrap();
    }
    let faults = library.ops().iter().flat_map(faults::of).map(|fault| (fault.name, fault.clause));
    for (name, clause) in faults.chain(family::ALL.map(|family| (family.name.to_owned(), family.clause))) {
        assert!(spec.contains(&format!("## {clause} ")), "{name} cites {clause}");
    }
}

#[test]
fn game_parameters_have_the_types_of_clause_1_7() {
    for param in Library::built_in().ops().iter().flat_map(|op| op.rule.params.iter()) {
        let name = param.name.as_str();
        assert_eq!(matches!(param.kind, Kind::List(_)), ["counts", "ranges"].contains(&name), "{name}");
        assert_eq!(
            (param.kind == Kind::Side, param.kind == Kind::Amount),
            (name == "side", name == "amount")
        );
    }
}

#[test]
fn yeet_is_never_asked_for_an_empty_server_seed_or_a_range_above_2_to_the_32() {
    for op in Library::built_in().select(&["yeet".to_owned()]).unwrap() {
        for vector in Recipe::default().edges(op) {
            for (param, input) in op.rule.params.iter().zip(&vector.input) {
                let input = json!(input);
                assert!(param.name != "server_seed" || input != "", "{}", op.name);
                let mut ranges = input.as_array().into_iter().flatten();
                assert!(
                    param.name != "ranges" || ranges.all(|range| range.as_i64() <= Some(1 << 32)),
                    "{input}"
                );
            }
        }
    }
}
