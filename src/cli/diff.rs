//! `fairvec diff`: compare two functions. It is `run` with `--against`.

use anyhow::Result;

use super::reports::Reports;
use super::{Exit, run};
use crate::config::ProjectOptions;
use crate::verifier::{CheckOptions, Pairing};

#[derive(clap::Args)]
#[command(mut_arg("finds", |arg| arg.hide(true)), after_help = "Examples:
  fairvec diff build/classes#casino.Dice.roll src/fair.ts#roll
  fairvec diff server.py#multiplier page.js#multiplier --inputs 'mines=1..24, picks=1..24'

For a command, a page, an endpoint or another shape, use `name` and `against` in fairvec.toml.")]
pub struct Args {
    /// One function: FILE#name or CLASSPATH#pkg.Class.method
    left: String,
    /// The other
    right: String,
    /// The inputs of both, in order, such as 'server_seed, nonce, mines=1..24, risk=low|high' [default: server_seed,
    /// client_seed, nonce]
    #[arg(long, value_name = "LIST")]
    inputs: Option<String>,
    #[command(flatten)]
    project: ProjectOptions,
    /// Rewrites the baseline to accept just what this run finds
    #[arg(long, help_heading = "Gate")]
    update_baseline: bool,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(Args { left, right, inputs, project, update_baseline, reports }: Args) -> Result<Exit> {
    CheckOptions::of_function(&left)?;
    let pairing = Pairing { name: None, against: Some(left), inputs };
    let check = CheckOptions { pairing, ..CheckOptions::of_function(&right)? };
    run::run(&run::Args { check, project, update_baseline, reports, ..run::Args::default() })
}
