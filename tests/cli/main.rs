//! Tests through the real binary, with real verifiers in real languages. Run them with `tools/test`.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod adapters;
mod command_lines;
mod config;
mod diagnosis;
mod diff;
mod docs;
mod endpoints;
mod files;
mod games;
mod gate;
mod generate;
mod hosts;
mod infer;
mod init;
mod instances;
mod mine;
mod packages;
mod pages;
mod protocol;
mod questioning;
mod replay;
mod reports;
mod schemas;
mod schemes;
mod secrets;
mod shapes;
mod shells;
mod spec;
mod stored;
mod support;
mod verdicts;
