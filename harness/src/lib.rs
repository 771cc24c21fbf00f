//! Starts a verifier and gets answers from it. This crate knows no casino arithmetic.
//!
//! A [`Session`] speaks the line protocol of `spec/protocol.md`, whose clauses the comments cite.
//! [`run_each`] starts a process for each question.

mod confine;
mod each;
pub mod hosts;
mod interrupt;
mod launch;
mod process;
mod service;
mod session;
mod shown;
mod temporary;
mod text;
mod types;

pub use confine::{Confinement, Runtime};
pub use each::{Invocation, run_each};
pub use interrupt::{catch_interrupts, interrupted};
pub use launch::{Launch, StartError};
pub use service::Service;
pub use session::Session;
pub use shown::{Shown, ShownHash};
pub use temporary::{private_dir, remove_on_signal};
pub use types::{Breach, Greeting, Limits, MAX_REPLY_BYTES, Remarks, Reply, Request};
