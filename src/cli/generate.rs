//! `fairvec generate`: write vector files.

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, overwrite, progress_bar, say};
use crate::config::Vectors;
use crate::suite::{write_dir, written_files};
use crate::text::counted;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  fairvec generate --op 'dice-sha512/*' --random 100000 --out vectors")]
pub struct Args {
    /// The ops to write, by name or pattern [default: all]
    #[arg(long = "op", value_name = "GLOB")]
    ops: Vec<String>,
    #[command(flatten)]
    vectors: Vectors,
    /// The folder to write to, with a file for each op
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: &Args) -> Result<Exit> {
    let library = args.vectors.own.library()?;
    let (ops, recipe) = (library.select(&args.ops)?, args.vectors.recipe(&library)?);
    overwrite::spare_inputs(&written_files(&ops, &args.out), &args.vectors.files())?;
    fairvec_harness::catch_interrupts();
    let bar = progress_bar(recipe.random.saturating_mul(ops.len() as u64));
    let written = write_dir(&ops, &recipe, &args.out, &|count| bar.inc(count));
    bar.finish_and_clear();
    if fairvec_harness::interrupted() {
        say(&format!("Interrupted. Each file in {} is whole.\n", args.out.display()));
        return Ok(Exit::Interrupted);
    }
    say(&format!(
        "Wrote {} for {} to {}\n",
        counted(written?, "vector"),
        counted(ops.len(), "op"),
        args.out.display()
    ));
    Ok(Exit::Success)
}
