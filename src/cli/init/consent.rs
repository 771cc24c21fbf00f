//! Where code cannot be confined, init runs only what the user names or confirms.

use std::io::{IsTerminal, stdin};

use fairvec_harness::{Confinement, StartError};

use super::{say, say_line};
use crate::text::visible;

/// The items that may be run. `verb` is what init does to each, and `instead` how the user can name one.
pub(super) fn confirmed<T>(
    items: Vec<T>,
    name: impl Fn(&T) -> String,
    verb: &str,
    instead: &str,
) -> Result<Vec<T>, StartError> {
    if Confinement::is_available() || items.is_empty() {
        return Ok(items);
    }
    let names: Vec<String> = items.iter().map(&name).collect();
    let warning =
        "on this system init cannot keep code from changing files, starting programs or using the network";
    if !stdin().is_terminal() {
        let list = names.join(", ");
        return Err(StartError(format!("{warning}. Run it at a terminal, or {instead}. It found: {list}")));
    }
    say_line(&format!("Take care: {warning}. It found: {}", names.join(", ")));
    let mut kept = Vec::new();
    for (item, name) in items.into_iter().zip(names) {
        say(&format!("{verb} {}? [y/N] ", visible(&name)));
        let mut answer = String::new();
        if stdin().read_line(&mut answer).is_ok() && ["y", "yes"].contains(&&*answer.trim().to_lowercase()) {
            kept.push(item);
        }
    }
    Ok(kept)
}
