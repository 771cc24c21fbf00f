//! The built-in ops keep what the spec promises of them.

use std::fs::read_to_string;

use serde_json::json;

use super::{files_in, repo};
use crate::faults;
use crate::rule::Kind;
use crate::scheme::Library;
use crate::suite::Recipe;
use crate::vector::family;

#[test]
fn every_built_in_file_passes_the_checks_that_a_users_file_gets() {
    let mut library = Library::built_in().clone();
    for path in files_in("spec/schemes", "toml") {
        library
            .add("a built-in file", &read_to_string(&path).unwrap().replace("name = \"", "name = \"my-"))
            .unwrap();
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
        library.load(&path).unwrap();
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
            (matches!(param.kind, Kind::Choice(_)), param.kind == Kind::Amount),
            (["side", "risk", "difficulty"].contains(&name), name == "amount")
        );
    }
}

#[test]
fn yeet_is_never_asked_for_an_empty_server_seed_or_a_range_above_2_to_the_32() {
    for op in Library::built_in().select(&["yeet".to_owned()]).unwrap() {
        for vector in Recipe::default().edges(op).vectors {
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
