//! `fairvec replay`: check the bets of a history.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use super::reports::Reports;
use super::{Exit, overwrite, progress_bar, say};
use crate::config::{Config, Schemes, Waiting};
use crate::diagnosis::Finding;
use crate::options::words_for;
use crate::replay::{FileShape, Oracle, Replay};
use crate::report::{Report, text};
use crate::scheme::{Library, Op, Pins, USUAL_INPUTS, parse_inputs};
use crate::text::shell_line;
use crate::verifier::{Check, CheckOptions, Pairing, Patience, Running, Shape};
use crate::{history, secrets};

#[derive(clap::Args)]
#[command(
    mut_arg("op", |arg| arg.help_heading(None).display_order(0).help("The op that the bets are of, or several if a column names each bet's game")),
    mut_arg("against", |arg| arg.hide(true)),
    mut_arg("inputs", |arg| arg.help("With a verifier and no op: its inputs, as for `fairvec diff`")),
    mut_arg("set", |arg| arg.help("An input that the history leaves out, such as salt=0000…")),
    after_help = "Examples:
  fairvec replay bets.csv --op stake/dice
  fairvec replay bets.json seeds.json --op duel/plinko --column result=final_slot
  fairvec replay games.csv --op stake/crash --set salt=0000… --chain stake/previous --link 900=ce9a…
  fairvec replay bets.csv --js fair.js#roll

With no verifier, --unit, --base, --rename and --sorted say how the history shows its results."
)]
pub struct Args {
    /// CSV, JSON or JSON Lines, with the bets and any list of their seeds
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    own: Schemes,
    /// The config whose schemes and [history] count [default: fairvec.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Passes a result that is the right one rounded to the decimals shown
    #[arg(long)]
    rounded: bool,
    /// The op that gives a game's hash from the next game's
    #[arg(long, value_name = "OP")]
    chain: Option<String>,
    /// The hash of a game in the chain: a later game's, or the published end
    #[arg(long, value_name = "GAME=HASH", requires = "chain")]
    link: Vec<String>,
    #[command(flatten)]
    waiting: Waiting,
    #[command(flatten)]
    history: history::Options,
    #[command(flatten)]
    check: CheckOptions,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut library = args.own.library()?;
    let (config, config_file) = Config::read_if_any(args.config.as_deref(), &mut library)?;
    ensure!(args.check.pairing.against.is_none(), "`against` is for `fairvec run`");
    // A verifier with no op takes its inputs as one of a pair does.
    let pairing = Pairing { name: args.check.op.is_empty().then(String::new), ..Pairing::default() };
    let check = CheckOptions { pairing, ..args.check.clone() }.resolve(&library, Path::new(""))?;
    let read = [&args.files[..], &args.own.schemes, &config.options.vectors.files(), &[config_file]].concat();
    args.reports.spare(&[read, check.iter().flat_map(overwrite::named_by).collect()].concat())?;

    let (free, has_rule) = (ops(args, check.as_ref(), &library)?, !args.check.op.is_empty());
    let pins = Pins::parse(&args.check.shape.set)?;
    pins.require_used(&free)?;
    let ops: Vec<Op> = free.iter().map(|op| pins.apply(op)).collect::<Result<_>>()?;
    let (bar, plain) = (progress_bar(0), Shape::default());
    let replay = Replay {
        files: &args.files,
        options: &args.history.clone().over(&config.history),
        shape: FileShape {
            shape: check.as_ref().map_or(&args.check.shape, |_| &plain),
            is_rounded: args.rounded,
        },
        chain: args.chain.as_ref().map(|name| library.need(name)).transpose()?.map(|op| (op, &args.link[..])),
        library: &library,
        progress: &|count, what| {
            if bar.message() != what {
                bar.set_position(0);
                bar.set_message(what);
            }
            bar.inc(count);
        },
    };
    let report = match &check {
        None => replay.report(&Vec::from_iter(ops.iter().map(Oracle::of_rule))),
        Some(check) => {
            fairvec_harness::catch_interrupts();
            let group =
                [(check, if has_rule { check.bind(&free[0])? } else { check.bind_untyped(&free[0])? })];
            let limits = Patience::from(args.waiting).limits(check);
            match Running::start(&group, limits) {
                Ok(verifier) => replay.report(&[Oracle { op: &ops[0], has_rule, verifier: Some(&verifier) }]),
                Err(why) => {
                    Ok(Report { untested: vec![format!("{}: {why}", check.label())], ..Report::of_bets() })
                }
            }
        }
    };
    bar.finish_and_clear();
    let mut report = report?;
    report.settle();
    report.vectors = digest(&args.files)?;
    add_commands(&mut report, args, has_rule);
    say(&text::render(&report));
    args.reports.write(&report)?;
    Ok(report.verdict.into())
}

fn ops(args: &Args, check: Option<&Check>, library: &Library) -> Result<Vec<Op>> {
    let inputs = args.check.pairing.inputs.as_deref();
    if !args.check.op.is_empty() {
        let ops = library.select(&args.check.op)?;
        ensure!(inputs.is_none(), "an op has inputs of its own, so give no --inputs");
        ensure!(
            ops.len() == 1 || check.is_none() && args.chain.is_none(),
            "a verifier or a chain goes with one op"
        );
        return Ok(ops.into_iter().cloned().collect());
    }
    ensure!(
        check.is_some_and(|check| !check.speaks_protocol()),
        "say with --op which op the bets are of (`fairvec list` shows them), or let `fairvec infer` find their rule"
    );
    Ok(vec![Op::of_inputs("replay/game".to_owned(), parse_inputs(inputs.unwrap_or(USUAL_INPUTS))?)])
}

/// The SHA-256 of the files, one after another.
fn digest(files: &[PathBuf]) -> Result<String> {
    let mut hasher = digest_io::IoWrapper(Sha256::new());
    for path in files {
        let file = std::fs::File::open(path).map(|file| std::io::BufReader::with_capacity(1 << 16, file));
        file.and_then(|mut file| std::io::copy(&mut file, &mut hasher))
            .with_context(|| format!("cannot read {}", path.display()))?;
    }
    Ok(hex::encode(hasher.0.finalize()))
}

fn add_commands(report: &mut Report, args: &Args, has_rule: bool) {
    let words = std::env::args_os().skip(1).map(|word| secrets::hide(&word.to_string_lossy()));
    report.command = format!("fairvec {}", shell_line(words));
    for Finding { op, example, .. } in report.findings.iter_mut().filter(|_| has_rule) {
        let Some(example) = example else { continue };
        let inputs = example.input.iter().map(|(name, input)| format!("{name}={}", input.typed()));
        let faults = example.faults.iter().flat_map(|fault| ["--fault".to_owned(), fault.clone()]);
        let words = [op.clone()].into_iter().chain(inputs).chain(faults).chain(words_for(&args.own));
        example.explain = format!("fairvec explain {}", shell_line(words));
    }
}
