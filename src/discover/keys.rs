//! Finds the keys that a function reads from an object which it does not destructure.

use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use super::asker::Asker;
use super::names::{argument_for, is_game_name, is_hash_name, is_seed_name, leaves, side_of};

/// Objects come among the first parameters.
const POSITIONS: usize = 3;
/// A function may stop at the first key that is missing, so each try may find only one more.
const MAX_TRIES: usize = 8;

/// A function's parameters as its host names them, but `{a,b}` for one from which it reads seeds.
pub(super) fn params(asker: &mut Asker<'_>, function: &str) -> Vec<String> {
    let declared = asker.greeting().and_then(|greeting| greeting.params.get(function));
    let mut params = declared.cloned().unwrap_or_default();
    for at in 0..params.len().min(POSITIONS) {
        let is_open = !params[at].starts_with(['{', '[']) && side_of(&params[at]).is_none();
        if let Some(keys) = is_open.then(|| keys_read(asker, function, &params, at)).flatten() {
            params[at] = keys;
        }
    }
    params
}

fn keys_read(asker: &mut Asker<'_>, function: &str, params: &[String], at: usize) -> Option<String> {
    let mut keys: IndexSet<String> = IndexSet::new();
    let written = |keys: &IndexSet<String>| format!("{{{}}}", Vec::from_iter(keys.iter().cloned()).join(","));
    for _ in 0..MAX_TRIES {
        // Only this parameter is an object, so that every read is from it.
        let mut input: Vec<Json> = params.iter().map(|param| sample(param)).collect();
        input[at] = leaves(&written(&keys)).map(|key| (key, sample(key))).collect();
        let (seen, known) = (asker.watch(&[json!({ "op": function, "input": input })], "reads"), keys.len());
        let reads = seen.into_iter().flat_map(|seen| seen.shown.reads);
        keys.extend(reads.filter(|key| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')));
        if keys.len() == known || asker.has_given_up() {
            break;
        }
    }
    keys.iter().any(|key| is_seed_name(key)).then(|| written(&keys))
}

/// A value that a parameter or key of this name is unlikely to refuse.
fn sample(name: &str) -> Json {
    match argument_for(name, &["server_seed", "client_seed", "game_hash"]) {
        _ if is_game_name(name) => json!("dice"),
        _ if is_hash_name(name) => json!("sha256"),
        None | Some("0") => json!(10),
        Some(_) => json!("5e".repeat(32)),
    }
}
