//! Verifiers that misbehave, through the public API.
#![cfg(unix)]

mod commands;
mod failures;
mod fixture;
mod replies;
mod signals;
mod starting;
mod streaming;
