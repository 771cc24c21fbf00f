//! `fairvec run`: check verifiers.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::repeat::add_commands;
use super::reports::Reports;
use super::{Exit, overwrite, progress_bar, say};
use crate::config::{CONFIG_NAME, Config, ProjectOptions};
use crate::exam::{Extent, Selection};
use crate::report::{Report, text};
use crate::run::Settings;
use crate::scheme::{Library, Pattern};
use crate::vector::Vector;
use crate::verifier::{Check, CheckOptions, split_name};

#[derive(clap::Args, Default)]
#[command(after_help = "Examples:
  fairvec run --op dice-sha512/roll --js fair.js#roll
  fairvec run --op stake/keno -- python3 keno.py \"{server_seed}\" \"{client_seed}\" \"{nonce}\"
  fairvec run -- node verifier.mjs
  fairvec run        (checks all that fairvec.toml lists)")]
pub struct Args {
    /// Words that belong to no option. They are taken only to give a better message.
    #[arg(hide = true)]
    pub stray: Vec<String>,
    #[command(flatten)]
    pub check: CheckOptions,
    /// The config to read when no verifier is given [default: fairvec.toml]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Draws a new seed and prints it, so that a table of stored answers cannot pass
    #[arg(long, conflicts_with_all = ["seed", "stored"])]
    pub fresh_seed: bool,
    /// Asks only the vector with this id
    #[arg(long = "vector", value_name = "ID")]
    pub only: Vec<String>,
    /// Gives a slow verifier, such as a command line, every vector, however long that takes
    #[arg(long)]
    pub all: bool,
    /// Takes the vectors from a file or folder that `generate` wrote
    #[arg(long = "vectors", value_name = "PATH", conflicts_with_all = ["seed", "random", "finds"])]
    pub stored: Option<PathBuf>,
    #[command(flatten)]
    pub project: ProjectOptions,
    /// Rewrites the baseline to accept just what this run finds
    #[arg(long, conflicts_with = "only", help_heading = "Gate")]
    pub update_baseline: bool,
    #[command(flatten)]
    pub reports: Reports,
}

pub fn run(args: &Args) -> Result<Exit> {
    let report = report(args)?;
    say(&text::render(&report));
    args.reports.write(&report)?;
    Ok(report.verdict.into())
}

/// Does the run, and settles its verdict.
pub fn report(args: &Args) -> Result<Report> {
    let mut library = args.project.vectors.own.library()?;
    let config = config(args, &mut library)?;
    let mut options = args.project.clone().over(&config.options);
    if args.fresh_seed {
        let mut fresh = [0; 8];
        getrandom::fill(&mut fresh).map_err(|error| anyhow!("cannot draw a seed: {error}"))?;
        options.vectors.seed = Some(hex::encode(fresh));
    }
    let settings = settings(args, &options, library)?;
    config.checks.iter().for_each(Check::guard_secrets);

    let mut read =
        [options.vectors.files(), vec![args.config.clone().unwrap_or(CONFIG_NAME.into())]].concat();
    read.extend(options.gate.baseline.iter().chain(&config.options.gate.baseline).cloned());
    read.extend(settings.selection.stored.iter().flatten().map(|file| file.path.clone()));
    read.extend(config.checks.iter().flat_map(overwrite::named_by));
    let against = |check: &Check| Some(check.dir.join(split_name(check.pairing.against.as_ref()?).0));
    read.extend(config.checks.iter().filter_map(against));
    args.reports.spare(&read)?;
    let gate = options.gate.prepare(&config.options.gate, &settings, args.update_baseline)?;

    fairvec_harness::catch_interrupts();
    let (bar, done) = (progress_bar(0), AtomicU64::new(0));
    let report = crate::run::run(&config.checks, &settings, &|op| {
        let done = done.fetch_add(1, Relaxed);
        if done < 1024 || done % 1024 == 0 {
            bar.set_position(done);
            bar.set_message(op.to_owned());
        }
    });
    bar.finish_and_clear();
    let mut report = report?;
    add_commands(&mut report, args, options.vectors);
    gate.apply(&mut report)?;
    Ok(report)
}

/// The config of the run. A verifier on the command line takes the place of its checks.
fn config(args: &Args, library: &mut Library) -> Result<Config> {
    if let Some(word) = args.stray.first() {
        bail!("unexpected {word:?}: a command goes after --, and a function after --js, --py or --jvm");
    }
    let mut given = args.check.clone();
    let is_given = given.resolve(library, Path::new(""))?.is_some();
    let mut config = match (args.config.as_deref(), is_given) {
        (None, true) => Config::default(),
        (None, false) if !Path::new(CONFIG_NAME).exists() => {
            bail!(
                "give a verifier (--js, --py, --jvm, --page, --url, or a command after --), or run `fairvec init` first"
            )
        }
        (path, _) => Config::read(path.unwrap_or(Path::new(CONFIG_NAME)), library)?,
    };
    if given.op.is_empty() {
        given.op = args.only.iter().filter_map(|id| Vector::op_of(id)).map(str::to_owned).collect();
    }
    if let Some(check) = given.resolve(library, Path::new(""))? {
        ensure!(
            check.is_assigned(&[]),
            "say with --op which op this is (`fairvec list` shows them), or let `fairvec init` find out"
        );
        config.checks = vec![check];
    } else {
        ensure!(
            CheckOptions { op: Vec::new(), ..given } == CheckOptions::default(),
            "the options of a shape need a verifier; in a config they go under its [[check]]"
        );
        ensure!(!config.checks.is_empty(), "the config has no [[check]]; `fairvec init` writes them");
    }
    Ok(config)
}

fn settings(args: &Args, options: &ProjectOptions, mut library: Library) -> Result<Settings> {
    let stored = args.stored.as_deref().map(|path| super::stored_files(path, &mut library)).transpose()?;
    let op_of = |id: &String| {
        Vector::op_of(id).map(str::to_owned).with_context(|| format!("{id:?} is not the id of a vector"))
    };
    let ops = if args.only.is_empty() {
        args.check.op.clone()
    } else {
        args.only.iter().map(op_of).collect::<Result<_>>()?
    };
    let extent = match options.gate.baseline {
        _ if args.all || options.gate.strict => Extent::Everything,
        Some(_) => Extent::EveryEdge,
        None => Extent::Quick,
    };
    let (recipe, is_random_given) = (options.vectors.recipe(&library)?, options.vectors.random.is_some());
    let selection = Selection { recipe, is_random_given, stored, only: args.only.clone(), extent };
    Ok(Settings { library, selection, narrow: Pattern::all(&ops)?, patience: options.waiting.into() })
}
