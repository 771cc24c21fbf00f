//! The user's verifier as it stands: how to start it, put an op to it, and read what comes back.
//!
//! A [`Check`] is what the user says. With an op it gives a [`Subject`], which turns a vector into a request
//! and, by its [`Reading`], a result into an answer. A [`Link`] carries the requests.

mod args;
mod check;
mod command;
mod form;
mod link;
mod locale;
mod options;
mod place;
mod reading;
mod refusal;
mod stdin;
mod subject;

use anyhow::{Result, bail};

pub use check::{Check, Function, Language, split_name};
pub use command::placeholder_name;
pub use form::Form;
pub use link::Link;
pub use options::option_words;
pub use place::{Found, Place, json_paths, without_colours};
pub use reading::Reading;
pub use subject::Subject;

use crate::reference::Rule;

/// Why a vector cannot be put to a verifier. It never quotes a value, so that equal reasons can be counted.
type Unsendable = &'static str;

/// Refuses a shape that leaves out an input, since every answer would then be blamed on the verifier.
fn require_all_inputs(rule: &Rule, is_passed: impl Fn(usize) -> bool) -> Result<()> {
    for (at, param) in rule.params.iter().enumerate() {
        if param.pinned.is_none() && !is_passed(at) {
            let name = &param.name;
            bail!(
                "the input `{name}` is not passed to the verifier; pass it (to a command as {{{name}}}), \
                 or if it is fixed in the code, give its value with --set {name}=VALUE"
            );
        }
    }
    Ok(())
}
