//! `fairvec run`: check verifiers.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::repeat::add_commands;
use super::reports::Reports;
use super::{Exit, Schemes, Vectors, progress_bar, say};
use crate::check::{self, Extent, Settings};
use crate::config::{CONFIG_NAME, Config, seconds};
use crate::gate::Gate;
use crate::report::{Report, Verdict, text};
use crate::scheme::Pattern;
use crate::vectors::Vector;
use crate::verifier::Check;

#[derive(clap::Args, Default)]
#[command(after_help = "Examples:
  fairvec run --op dice-sha512/roll --js fair.js#roll
  fairvec run --op stake/limbo --unit 0.01 -- python3 limbo.py {server_seed} {client_seed} {nonce}
  fairvec run -- node verifier.mjs
  fairvec run        (checks all that fairvec.toml lists)")]
pub struct Args {
    /// Words that belong to no option. They are taken only to give a better message.
    #[arg(hide = true)]
    stray: Vec<String>,
    #[command(flatten)]
    pub check: Check,
    /// The config to read when no verifier is given [default: fairvec.toml]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub(super) schemes: Schemes,
    #[command(flatten)]
    pub(super) vectors: Vectors,
    /// Draws a new seed and prints it, so that a table of stored answers cannot pass
    #[arg(long, conflicts_with_all = ["seed", "stored"])]
    fresh_seed: bool,
    /// Asks only the vector with this id
    #[arg(long = "vector", value_name = "ID")]
    pub only: Vec<String>,
    /// Gives a command line every vector with real seeds, however long that takes
    #[arg(long)]
    pub all: bool,
    /// The longest silence while replies are owed [default: 10, and 60 for the greeting]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<f64>,
    /// How many processes of a verifier may run at once [default: 1 on the line protocol, else the cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// Takes the vectors from a file or folder that `generate` wrote
    #[arg(long = "vectors", value_name = "PATH", conflicts_with_all = ["seed", "random", "finds"])]
    pub stored: Option<PathBuf>,
    #[command(flatten)]
    pub gate: Gate,
    /// Rewrites the baseline to accept just what this run finds
    #[arg(long, conflicts_with = "only")]
    update_baseline: bool,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args) -> Result<Exit> {
    let report = report(args)?;
    say(&text::render(&report));
    args.reports.write(&report)?;
    Ok(match report.verdict {
        Verdict::Conforms | Verdict::Passes => Exit::Success,
        Verdict::Diverges => Exit::Diverges,
        Verdict::Untested => Exit::Untested,
    })
}

/// Does the run, and settles its verdict.
pub fn report(args: &Args) -> Result<Report> {
    let (settings, config) = prepare(args)?;
    config.checks.iter().for_each(Check::guard_secrets);
    args.reports.spare(&super::overwrite::read_by_run(args, &settings, &config))?;
    let judge = args.gate.judge(&config.gate, &settings, args.update_baseline)?;

    fairvec_harness::catch_interrupts();
    let (bar, done) = (progress_bar(0), AtomicU64::new(0));
    let report = check::run(&config.checks, &settings, &|op| {
        let done = done.fetch_add(1, Relaxed);
        if done < 1024 || done % 1024 == 0 {
            bar.set_position(done);
            bar.set_message(op.to_owned());
        }
    });
    bar.finish_and_clear();
    let mut report = report?;
    add_commands(&mut report, args, &settings, &config);
    judge.apply(&mut report)?;
    Ok(report)
}

/// The settings of the run, and its config with the command line laid over it.
fn prepare(args: &Args) -> Result<(Settings, Config)> {
    if let Some(word) = args.stray.first() {
        bail!("unexpected {word:?}: a command goes after --, and a function after --js, --py or --jvm");
    }
    let mut library = args.schemes.library()?;
    let unnarrowed = Check { ops: Vec::new(), ..args.check.clone() };
    let mut config = match (args.config.as_deref(), args.check.is_given()) {
        (None, true) => Config::default(),
        (None, false) if !Path::new(CONFIG_NAME).exists() => {
            bail!("give a verifier (--js, --py, --jvm, or a command after --), or run `fairvec init` first")
        }
        (path, _) => Config::read(path.unwrap_or(Path::new(CONFIG_NAME)), &mut library)?,
    };
    if args.check.is_given() {
        let mut check = args.check.clone();
        if check.ops.is_empty() {
            check.ops = args.only.iter().filter_map(|id| Vector::op_of(id)).map(str::to_owned).collect();
        }
        ensure!(
            !check.ops.is_empty() || check.speaks_protocol(&library),
            "say with --op which op this is (`fairvec list` shows them), or let `fairvec init` find out"
        );
        config.checks = vec![check];
    } else {
        ensure!(
            unnarrowed == Check::default(),
            "the options of a shape need a verifier; in a config they go under its [[check]]"
        );
        ensure!(!config.checks.is_empty(), "the config has no [[check]]; `fairvec init` writes them");
    }

    let stored = args.stored.as_deref().map(|path| super::stored_files(path, &mut library)).transpose()?;
    let mut fresh = [0; 8];
    if args.fresh_seed {
        getrandom::fill(&mut fresh).map_err(|error| anyhow!("cannot draw a seed: {error}"))?;
    }
    let vectors = Vectors {
        random: args.vectors.random.or(config.random),
        seed: args
            .fresh_seed
            .then(|| hex::encode(fresh))
            .or(args.vectors.seed.clone())
            .or(config.seed.clone()),
        finds: [args.vectors.finds.clone(), config.finds.clone()].concat(),
    };
    let op_of = |id: &String| {
        Vector::op_of(id).map(str::to_owned).with_context(|| format!("{id:?} is not the id of a vector"))
    };
    let ops = match &args.only[..] {
        [] => args.check.ops.clone(),
        ids => ids.iter().map(op_of).collect::<Result<_>>()?,
    };
    let extent = match args.gate.baseline.as_ref().or(config.gate.baseline.as_ref()) {
        _ if args.all || args.gate.strict || config.gate.strict => Extent::Everything,
        Some(_) => Extent::EveryEdge,
        None => Extent::Quick,
    };
    let settings = Settings {
        recipe: vectors.recipe(&library)?,
        is_random_given: vectors.random.is_some(),
        stored,
        only: args.only.clone(),
        narrow: Pattern::all(&ops)?,
        extent,
        timeout: args.timeout.or(config.timeout).map(Duration::from_secs_f64),
        jobs: args.jobs.or(config.jobs).map(usize::from),
        library,
    };
    Ok((settings, config))
}
