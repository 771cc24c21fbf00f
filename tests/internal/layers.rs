//! Data flows one way: no module of the crate depends on itself through others.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use super::{files_in, repo};

type Uses = BTreeMap<String, BTreeSet<String>>;

/// The top-level modules that some source text names.
fn named_in(source: &str) -> Vec<String> {
    let (path, word) =
        (Regex::new(r"\bcrate::(\w+|\{[^;]*\})").unwrap(), Regex::new(r"(?:^|[{,])\s*(\w+)").unwrap());
    let paths = path.captures_iter(source).map(|found| found.get(1).unwrap().as_str());
    paths.flat_map(|path| word.captures_iter(path).map(|found| found[1].to_owned())).collect()
}

/// The modules that are left once each that uses none of the others has been taken away, again and again.
fn in_cycles(mut uses: Uses) -> Uses {
    let is_leaf = |uses: &Uses, module: &String| {
        uses[module].iter().all(|used| used == module || !uses.contains_key(used))
    };
    while let Some(leaf) = uses.keys().find(|module| is_leaf(&uses, module)).cloned() {
        uses.remove(&leaf);
    }
    uses
}

#[test]
fn no_modules_form_a_cycle() {
    let mut uses = Uses::new();
    for file in files_in("src", "rs") {
        let module = file.strip_prefix(repo("src")).unwrap().with_extension("");
        let module = module.iter().next().unwrap().to_string_lossy().into_owned();
        uses.entry(module).or_default().extend(named_in(&std::fs::read_to_string(file).unwrap()));
    }
    assert!(uses["engine"].contains("rule") && uses["reference"].is_empty());
    assert_eq!(in_cycles(uses), Uses::new());
}

#[test]
fn a_cycle_is_found_however_it_is_written() {
    let sources = [
        ("a", "use crate::{x, b::B};"),
        ("b", "fn f() { crate::c::g() }"),
        ("c", "use crate::a::A;"),
        ("x", ""),
    ];
    let uses = sources.map(|(module, source)| (module.to_owned(), named_in(source).into_iter().collect()));
    assert_eq!(in_cycles(uses.into()).into_keys().collect::<Vec<_>>(), ["a", "b", "c"]);
}
