//! Starts a verifier and gets answers from it. This crate knows no casino arithmetic.

pub mod hosts;
mod launch;

pub use launch::{Launch, StartError};
