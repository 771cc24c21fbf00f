//! Finds a salt that is fixed in a verifier's code.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;

use super::Code;
use crate::rule::Rule;
use crate::verifier::Check;

const SALT: &str = "salt";
const MAX_SALTS: usize = 4;

/// Runs of hex in the verifier's files that may be a salt. Most salts are the hash of a Bitcoin block,
/// so those that start with zeros come first.
pub(super) fn in_code(code: &Code) -> Vec<String> {
    static HEX: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?:0x)?[0-9a-f]{32,}").expect("a valid pattern"));
    let mut salts: IndexSet<String> = HEX.find_iter(&code.0).map(|hex| hex.as_str().to_owned()).collect();
    salts.sort_by_key(|salt| !salt.starts_with("00000000"));
    salts.into_iter().take(MAX_SALTS).collect()
}

/// The values of `set` to try for an op: the user's own, as far as the op has those inputs, then each salt.
pub(super) fn choices(check: &Check, rule: &Rule, salts: &[String]) -> Vec<Vec<String>> {
    let takes = |name: &str| rule.params.iter().any(|param| param.name == name);
    let name_of = |pin: &str| pin.split('=').next().unwrap_or_default().trim().to_owned();
    let given: Vec<String> = check.shape.set.iter().filter(|pin| takes(&name_of(pin))).cloned().collect();
    let mut choices = vec![given.clone()];
    if takes(SALT) && given.iter().all(|pin| name_of(pin) != SALT) {
        choices.extend(salts.iter().map(|salt| [&given[..], &[format!("{SALT}={salt}")]].concat()));
    }
    choices
}
