//! `fairvec run`: check verifiers.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::reports::Reports;
use super::{Exit, Schemes, Vectors, progress_bar, say};
use crate::check::{self, Settings};
use crate::config::{CONFIG_NAME, Config, seconds};
use crate::gate::Gate;
use crate::output::shell_line;
use crate::report::{Report, Verdict, text};
use crate::scheme::Pattern;
use crate::verifier::{Check, option_words};

#[derive(clap::Args, Default)]
#[command(after_help = "Examples:
  fairvec run --op dice-sha512/roll --js fair.js#roll
  fairvec run --op stake/limbo --unit 0.01 -- python3 limbo.py {server_seed} {client_seed} {nonce}
  fairvec run -- node verifier.mjs
  fairvec run        (checks all that fairvec.toml lists)")]
pub struct Args {
    #[command(flatten)]
    pub check: Check,
    /// The config to read when no verifier is given [default: fairvec.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    schemes: Schemes,
    #[command(flatten)]
    vectors: Vectors,
    /// Draws a new seed and prints it, so that a table of stored answers cannot pass
    #[arg(long, conflicts_with_all = ["seed", "stored"])]
    fresh_seed: bool,
    /// Asks only the vector with this id
    #[arg(long = "vector", value_name = "ID")]
    only: Vec<String>,
    /// Gives a command line every vector with real seeds, not just a small set
    #[arg(long)]
    all: bool,
    /// The longest silence while replies are owed [default: 10, and 60 for the greeting]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<f64>,
    /// How many processes of a verifier may run at once [default: 1 on the line protocol, else the cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// Takes the vectors from a file or folder that `generate` wrote
    #[arg(long = "vectors", value_name = "PATH", conflicts_with_all = ["seed", "random", "finds"])]
    stored: Option<PathBuf>,
    #[command(flatten)]
    gate: Gate,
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
        Verdict::Conforms => Exit::Success,
        Verdict::Diverges => Exit::Diverges,
        Verdict::Untested => Exit::Untested,
    })
}

/// Does the run, and settles its verdict.
pub fn report(args: &Args) -> Result<Report> {
    let (settings, config) = prepare(args)?;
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
    let mut library = args.schemes.library()?;
    let unnarrowed = Check { ops: Vec::new(), ..args.check.clone() };
    let mut config = match (args.config.as_deref(), args.check.is_given()) {
        (None, true) => Config::default(),
        (None, false) if !Path::new(CONFIG_NAME).exists() => {
            bail!(
                "give a verifier (--js, --py, --jvm, or a command after --), or write a {CONFIG_NAME} with `fairvec init`"
            )
        }
        (path, _) => Config::read(path.unwrap_or(Path::new(CONFIG_NAME)), &mut library)?,
    };
    if args.check.is_given() {
        config.checks = vec![unnarrowed];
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
    let op_of = |id: &String| id.rsplit_once('/').map(|(op, _)| op.to_owned()).filter(|op| op.contains('/'));
    let ops = match &args.only[..] {
        [] => args.check.ops.clone(),
        ids => ids
            .iter()
            .map(|id| op_of(id).with_context(|| format!("{id:?} is not the id of a vector")))
            .collect::<Result<_>>()?,
    };
    let settings = Settings {
        recipe: vectors.recipe(&library)?,
        is_random_given: vectors.random.is_some(),
        stored,
        only: args.only.clone(),
        narrow: Pattern::all(&ops)?,
        all: args.all,
        timeout: args.timeout.or(config.timeout).map(Duration::from_secs_f64),
        jobs: args.jobs.or(config.jobs).map(usize::from),
        library,
    };
    Ok((settings, config))
}

/// Fills in the commands that repeat the run, repeat each example, and show its steps.
fn add_commands(report: &mut Report, args: &Args, settings: &Settings, config: &Config) {
    let flag = |name: &str, values: &[String]| {
        values.iter().flat_map(|value| [format!("--{name}"), value.clone()]).collect::<Vec<_>>()
    };
    let paths = |name: &str, paths: &[&[PathBuf]]| {
        flag(name, &paths.concat().iter().map(|path| path.display().to_string()).collect::<Vec<_>>())
    };
    let (recipe, is_made) = (&settings.recipe, settings.stored.is_none());
    let vectors = [
        paths("scheme", &[&args.schemes.files, &config.schemes]),
        paths("vectors", &[args.stored.as_slice()]),
        paths("finds", &[&args.vectors.finds, if is_made { &config.finds } else { &[] }]),
        flag(
            "seed",
            Some(recipe.seed.clone())
                .filter(|seed| is_made && seed != crate::vectors::DEFAULT_SEED)
                .as_slice(),
        ),
        flag(
            "random",
            Some(recipe.random.to_string()).filter(|_| is_made && settings.is_random_given).as_slice(),
        ),
    ]
    .concat();
    let verifier = [
        paths("config", &[args.config.as_slice()]),
        flag("timeout", args.timeout.map(|seconds| seconds.to_string()).as_slice()),
        option_words(&args.check.options()),
    ]
    .concat();
    let line = |command: &str, parts: &[&[String]]| {
        format!("fairvec {command} {}", shell_line(parts.concat())).trim_end().to_owned()
    };
    let chosen = [
        flag("op", &args.check.ops),
        flag("vector", &args.only),
        args.all.then(|| "--all".to_owned()).into_iter().collect(),
    ]
    .concat();
    report.command = line("run", &[&chosen, &vectors, &args.gate.words(), &verifier]);

    let causes: Vec<_> = report
        .findings
        .iter()
        .filter_map(|f| Some((f.op.clone(), f.verifier.clone(), f.name()?.to_owned())))
        .collect();
    for finding in &mut report.findings {
        let Some(example) = &mut finding.example else { continue };
        let own = causes.iter().filter(|(op, verifier, _)| {
            finding.cause.is_some() && (op, verifier) == (&finding.op, &finding.verifier)
        });
        let faults = flag("fault", &own.map(|(.., name)| name.clone()).collect::<Vec<_>>());
        let pins = config
            .checks
            .iter()
            .filter(|check| check.label() == finding.verifier)
            .take(1)
            .flat_map(|check| flag("set", &check.set));
        let id = std::slice::from_ref(&example.id);
        example.repeat = line("run", &[&flag("vector", id), &vectors, &verifier]);
        example.explain = line("explain", &[id, &faults, &vectors, &pins.collect::<Vec<_>>()]);
    }
}
