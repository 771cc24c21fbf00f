//! A conformance kit for provably fair casino verifiers.
//!
//! Data flows one way: [`scheme`] → [`reference`](mod@reference) → [`edges`] and [`vectors`] → [`verifier`] →
//! [`check`] → [`diagnosis`] → [`gate`] → [`report`].
//!
//! ```
//! use fairvec::reference::{Answer, Input};
//! use fairvec::scheme::Library;
//!
//! let roll = &Library::built_in().need("dice-sha512/roll")?.rule;
//! let inputs = ["server".into(), "client".into(), Input::Integer(1)];
//! assert_eq!(roll.run(&inputs, &[]), Ok(Answer::whole(7111)));
//! # anyhow::Ok(())
//! ```

pub mod check;
pub mod cli;
pub mod config;
pub mod diagnosis;
pub mod document;
pub mod edges;
pub mod explain;
pub mod faults;
pub mod gate;
pub mod mine;
pub mod output;
pub mod random;
pub mod reference;
pub mod report;
pub mod scheme;
pub mod secrets;
pub mod trial;
pub mod vectors;
pub mod verifier;
