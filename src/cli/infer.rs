//! `fairvec infer`: find the rule behind some rounds or a function, and write it as a scheme.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fairvec_harness::StartError;

use super::{Exit, overwrite, say};
use crate::config::Waiting;
use crate::document::{MAX_DOCUMENT_LEN, read_text};
use crate::files::{is_stream, replace_file};
use crate::history;
use crate::infer::{self, Declined, Fit, Sample, Written};
use crate::scheme::{Library, Op, USUAL_INPUTS, parse_inputs};
use crate::text::{visible, visible_lines};
use crate::verifier::{Check, CheckOptions, Patience, Running, Shape};

/// The most rounds that are read. The rule must give them all.
const MAX_ROUNDS: usize = 2000;
const FUNCTION: &str = "A function in place of files";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  fairvec infer bets.csv --out casino.toml
  fairvec infer --js fair.mjs#roll --out casino.toml

It exits 3, and writes nothing, if no rule fits beyond chance.")]
#[group(id = "infer")]
#[command(group(clap::ArgGroup::new("from").required(true).args(["files", "js", "py", "jvm"])))]
pub struct Args {
    /// Real rounds of one game with their revealed seeds, as CSV, JSON or JSON Lines. A dozen is often enough
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The scheme file to write. Its op is inferred/game
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// An input that the files leave out, or that the function has fixed in its code, such as salt=0000…
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// A JavaScript or TypeScript function
    #[arg(long, value_name = "FILE#NAME", help_heading = FUNCTION)]
    js: Option<String>,
    /// A Python function
    #[arg(long, value_name = "FILE#NAME", help_heading = FUNCTION)]
    py: Option<String>,
    /// A Kotlin or Java method
    #[arg(long, value_name = "CLASSPATH#pkg.Class.method", help_heading = FUNCTION)]
    jvm: Option<String>,
    /// The interpreter or virtual environment for --py [default: the active or nearest one]
    #[arg(long, value_name = "PATH", conflicts_with = "files", help_heading = FUNCTION)]
    python: Option<String>,
    /// Its inputs, in order, such as 'game_hash, salt' or 'server_seed, nonce, mines=1..24' [default: server_seed,
    /// client_seed, nonce]
    #[arg(long, value_name = "LIST", conflicts_with = "files", help_heading = FUNCTION)]
    inputs: Option<String>,
    /// Its arguments, such as 'client_seed, bytes(server_seed), nonce' or '{seed: server_seed}'
    #[arg(long, value_name = "LIST", conflicts_with = "files", help_heading = FUNCTION)]
    args: Option<String>,
    /// Picks the result out of an object, such as outcome.roll
    #[arg(long, value_name = "PATH", conflicts_with = "files", help_heading = FUNCTION)]
    field: Option<String>,
    #[command(flatten, next_help_heading = FUNCTION)]
    waiting: Waiting,
    #[command(flatten)]
    history: history::Options,
}

pub fn run(args: &Args) -> Result<Exit> {
    let check = args.check()?;
    let read = [args.files.clone(), check.iter().flat_map(overwrite::named_by).collect()].concat();
    overwrite::spare_inputs(std::slice::from_ref(&args.out), &read)?;
    require_replaceable(&args.out)?;
    let fit = match &check {
        Some(check) => of_function(check, args)?,
        None => infer::from_rounds(&sample(args)?),
    };
    let origin = check.and_then(|check| Some((check.function()?.to_string(), check.source_hash())));
    match fit {
        Ok(fit) => {
            let Written { scheme, summary } = fit.write(origin)?;
            replace_file(&args.out, |file| Ok(std::io::Write::write_all(file, scheme.as_bytes())?))?;
            say(&format!("{summary}\nWrote {}\n", visible(&args.out.display().to_string())));
            Ok(Exit::Success)
        }
        Err(Declined(why)) => {
            say(&format!("No scheme was written: {}.\n", visible_lines(&why)));
            Ok(Exit::Untested)
        }
    }
}

impl Args {
    fn check(&self) -> Result<Option<Check>> {
        let Self { js, py, jvm, python, args, field, set, .. } = self;
        let shape = Shape { args: args.clone(), field: field.clone(), set: set.clone(), ..Shape::default() };
        let (js, py, jvm, python) = (js.clone(), py.clone(), jvm.clone(), python.clone());
        CheckOptions { js, py, jvm, python, shape, ..CheckOptions::default() }
            .resolve(Library::built_in(), Path::new(""))
    }
}

/// Refuses to replace a file with anything in it but a scheme that this command wrote.
fn require_replaceable(path: &Path) -> Result<()> {
    let is_spare = |text: String| text.trim().is_empty() || infer::is_own(&text);
    ensure!(
        is_stream(path) || !path.is_file() || read_text(path, MAX_DOCUMENT_LEN).is_ok_and(is_spare),
        "{} is not as `fairvec infer` wrote it, and would be written over: give another path, or delete it",
        path.display()
    );
    Ok(())
}

fn sample(args: &Args) -> Result<Sample> {
    let rounds = history::rounds(&args.files, &args.history, &args.set, MAX_ROUNDS)?;
    let names =
        rounds.first().into_iter().flat_map(|round| &round.inputs).map(|(name, _)| name.clone()).collect();
    let places = rounds.iter().map(|round| round.places).max().unwrap_or(0);
    let unnamed =
        |round: history::Round| (round.inputs.into_iter().map(|(_, value)| value).collect(), round.result);
    Ok(Sample::new(names, rounds.into_iter().map(unnamed).collect(), places))
}

fn of_function(check: &Check, args: &Args) -> Result<Result<Fit, Declined>> {
    let op =
        Op::of_inputs("inferred/game".into(), parse_inputs(args.inputs.as_deref().unwrap_or(USUAL_INPUTS))?);
    let binding =
        check.bind_untyped(&op).with_context(|| format!("{} cannot take these inputs", check.label()))?;
    let (group, limits) = ([(check, binding)], Patience::from(args.waiting).limits(check));
    Ok(match Running::start(&group, limits) {
        Ok(running) => {
            let fit = infer::from_function(&running);
            running.close();
            fit
        }
        Err(StartError(why)) => Err(Declined(format!("{}: {why}", check.label()))),
    })
}
