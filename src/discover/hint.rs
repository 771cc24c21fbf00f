//! The option to add, when a verifier is wrong only in its shape.

use fairvec_harness::Confinement;

use super::Trial;
use crate::options::{entries, words};
use crate::scheme::Op;
use crate::text::shell_line;
use crate::verifier::{Check, CheckOptions, Patience};

/// The least score at which a shape is worth a run.
const EXPLAINS: usize = 850;

/// Another shape in which a verifier that got nearly everything wrong may be right, with its options in words.
/// A function is called with made-up arguments for this, so only where it can be confined.
pub fn hint(check: &Check, op: &Op, patience: Patience) -> Option<(Check, String)> {
    if check.function().is_some() && !Confinement::is_available() {
        return None;
    }
    let mut trial = Trial::start(check, &[op], patience).ok()?;
    let search = trial.search(check.name()).ok()?;
    let (_, found) = search.found.into_iter().find(|(_, found)| found.score() >= EXPLAINS)?;

    let options = |check: &Check| {
        entries(&CheckOptions { op: Vec::new(), ..CheckOptions::from(check).without_secrets() })
    };
    let (old, new) = (options(check), options(&found.check));
    let dropped = old.iter().filter(|(key, _)| new.iter().all(|(kept, _)| kept != key));
    let mut changes: Vec<String> = dropped.map(|(key, _)| format!("drop --{key}")).collect();
    let added: Vec<_> = new.iter().filter(|option| !old.contains(option)).cloned().collect();
    if !added.is_empty() {
        changes.push(format!("use {}", shell_line(words::<CheckOptions>(&added))));
    }
    let warning = found.doubt.map(|doubt| format!("{doubt}, which may be the bug. If that is meant, "));
    let warning = warning.unwrap_or_default();
    let words = format!("{warning}the answers are right in another shape: {}", changes.join(" and "));
    (!changes.is_empty()).then_some((found.check, words))
}
