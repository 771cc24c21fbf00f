//! A conformance kit for provably fair casino verifiers.
//!
//! Check your own function against an op, in a test:
//!
//! ```
//! # use fairvec::reference::{Error, Seeds, dice_sha512};
//! # fn my_roll(server: &str, client: &str, nonce: i64) -> Result<u32, Error> {
//! #     Seeds::new(server, client, nonce.unsigned_abs()).map(dice_sha512::roll)
//! # }
//! fairvec::op("dice-sha512/roll")
//!     .check(|round| my_roll(round.text("server_seed"), round.text("client_seed"), round.int("nonce")))
//!     .assert_conforms();
//! ```
//!
//! [`reference`](mod@reference) has three casinos' rules as plain functions, to read beside the spec.
//! With `default-features = false`, nothing of the command line is built.

// Much of the core has its only caller in the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

pub mod reference;

mod api;
mod diagnosis;
mod document;
mod edges;
mod engine;
mod exam;
mod faults;
mod generator;
mod implementation;
mod mining;
mod observation;
mod random;
mod rule;
mod scheme;
mod suite;
mod sync;
mod text;
mod value;
mod vector;

#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod config;
#[cfg(feature = "cli")]
mod diff;
#[cfg(feature = "cli")]
mod discover;
#[cfg(feature = "cli")]
mod files;
#[cfg(feature = "cli")]
mod gate;
#[cfg(feature = "cli")]
mod history;
#[cfg(feature = "cli")]
mod infer;
#[cfg(feature = "cli")]
mod options;
#[cfg(feature = "cli")]
mod replay;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod run;
#[cfg(feature = "cli")]
mod secrets;
#[cfg(feature = "cli")]
mod verifier;

#[cfg(all(test, feature = "cli"))]
#[path = "../tests/internal/mod.rs"]
mod tests;

pub use api::{Answer, Checked, Error, Problem, Round, Suite, op};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use value::Value;
