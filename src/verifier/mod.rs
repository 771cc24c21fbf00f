//! The user's verifier as it stands: how to start it, put an op to it, and read what comes back.
//!
//! The user's [`CheckOptions`] resolve to a [`Check`]. With an op, that gives a [`Binding`], which turns a vector
//! into a request and a reply into a response. A [`Connection`] carries the requests, and with its bindings is
//! a [`Running`] implementation.

mod args;
mod binding;
mod check;
mod command;
mod connection;
mod decoder;
mod endpoint;
mod locale;
mod locator;
mod number_format;
mod options;
mod page;
mod refusal;
mod response;
mod running;
mod shown;
mod stdin;
mod template;
mod untyped;
mod words;

use anyhow::{Result, bail};

pub use binding::Binding;
pub use check::{Check, Function, Language, Verifier};
pub use command::placeholder_name;
pub use connection::{Connection, Patience};
pub use endpoint::Endpoint;
pub use locator::{Found, ResultLocator, json_paths, without_colours};
pub use number_format::NumberFormat;
pub use options::{CheckOptions, Pairing, Shape, split_name};
pub use page::{Driver, Page, Round};
pub use running::Running;
pub use words::plain_key;

use crate::rule::Rule;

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
