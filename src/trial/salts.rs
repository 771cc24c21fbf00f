//! Finds a salt that is fixed in a verifier's code.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::bytes::Regex;

use crate::reference::Rule;
use crate::verifier::{Check, Language};

const SALT: &str = "salt";
const MAX_SALTS: usize = 4;
const MAX_FILE_LEN: u64 = 1 << 20;

/// Runs of hex in the verifier's files that may be a salt. Most salts are the hash of a Bitcoin block,
/// so those that start with zeros come first.
pub(super) fn in_code(check: &Check, functions: &[String]) -> Vec<String> {
    static HEX: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?:0x)?[0-9a-f]{32,}").expect("a valid pattern"));
    let is_small = |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_FILE_LEN);
    let mut salts = IndexSet::new();
    for code in files(check, functions).into_iter().filter(is_small).flat_map(std::fs::read) {
        salts.extend(HEX.find_iter(&code).map(|hex| String::from_utf8_lossy(hex.as_bytes()).into_owned()));
    }
    salts.sort_by_key(|salt| !salt.starts_with("00000000"));
    salts.into_iter().take(MAX_SALTS).collect()
}

/// A function's source file, the class files of its package, or the files that a command names.
fn files(check: &Check, functions: &[String]) -> Vec<PathBuf> {
    match check.function() {
        None => check.command.iter().map(|word| check.dir.join(word)).collect(),
        Some(function) if function.language != Language::Jvm => vec![check.dir.join(function.place)],
        Some(function) => {
            let paths: Vec<String> = functions.iter().map(|name| name.replace('.', "/")).collect();
            let folders: IndexSet<&Path> =
                paths.iter().flat_map(|path| Path::new(path).ancestors()).collect();
            let roots = std::env::split_paths(function.place).map(|root| check.dir.join(root));
            let folders = roots.flat_map(|root| folders.iter().map(move |folder| root.join(folder)));
            let files = folders.flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path());
            let mut classes: Vec<_> =
                files.filter(|file| file.extension() == Some("class".as_ref())).collect();
            classes.sort();
            classes
        }
    }
}

/// The values of `set` to try for an op: the user's own, as far as the op has those inputs, then each salt.
pub(super) fn choices(check: &Check, rule: &Rule, salts: &[String]) -> Vec<Vec<String>> {
    let takes = |name: &str| rule.params.iter().any(|param| param.name == name);
    let name_of = |pin: &str| pin.split('=').next().unwrap_or_default().trim().to_owned();
    let given: Vec<String> = check.set.iter().filter(|pin| takes(&name_of(pin))).cloned().collect();
    let mut choices = vec![given.clone()];
    if takes(SALT) && given.iter().all(|pin| name_of(pin) != SALT) {
        choices.extend(salts.iter().map(|salt| [&given[..], &[format!("{SALT}={salt}")]].concat()));
    }
    choices
}
