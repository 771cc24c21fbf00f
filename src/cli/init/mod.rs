//! `fairvec init`: find out what a verifier implements, and write a config for it.

mod consent;
mod languages;
mod pairs;
mod survey;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use fairvec_harness::{Invocation, Reply, StartError, interrupted, run_each};

use super::{Exit, say};
use crate::config::{CONFIG_NAME, Config, Schemes, seconds};
use crate::discover::folder;
use crate::scheme::{Library, Op, Pins};
use crate::text::{counted, visible, visible_lines};
use crate::verifier::{Check, CheckOptions, Connection, Language, Page, Patience, Verifier, split_name};

const NO_MATCH: &str = "nothing matches an op in any shape that init tries. If the rule is your own, write a \
    scheme file and give it with --scheme. Else `fairvec run --op OP` shows what goes wrong";

const CONFINED: &str = "init lets code change no file, start no program and send nothing. If this code must, \
    check it with `fairvec run --op OP`, which does not confine it.\n";

#[derive(clap::Args)]
#[command(
    after_help = "This calls each function that it finds, with many kinds of arguments. On Linux the code \
can change no file, start no program and send nothing. Elsewhere init asks before it calls a function that you \
did not name. A command after -- runs as it is.

Examples:
  fairvec init src
  fairvec init src/fair.ts#roll
  fairvec init --add verify.html
  fairvec init server/build/classes web/src
  fairvec init --jvm build/classes/kotlin/main#casino.Dice
  fairvec init -- python3 verify.py"
)]
pub struct Args {
    /// A source file, a folder of sources or of classes, a jar or a page; add #NAME to try one function or class
    #[arg(value_name = "PATH")]
    path: Option<String>,
    /// A second implementation, whose functions are to be held against those of the first
    #[arg(value_name = "OTHER")]
    other: Option<String>,
    #[command(flatten)]
    check: CheckOptions,
    #[command(flatten)]
    schemes: Schemes,
    /// Adds to the checks of a fairvec.toml that exists, and uses its schemes
    #[arg(long, conflicts_with = "schemes")]
    add: bool,
    /// The longest wait for one call [default: 3, and 60 for the start]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<f64>,
}

/// What there is to try.
enum Places {
    /// The file, classpath, page, endpoint or command that the user named.
    One(Box<Check>),
    /// The source files of a folder.
    Folder(Vec<Check>),
}

/// A check for the config, and if it has no op, the reason.
type Entry = (Check, Option<String>);

impl Args {
    fn places(&self, path: Option<&String>, library: &Library) -> Result<Places> {
        let one = |options: &CheckOptions| {
            options
                .resolve(library, Path::new(""))?
                .context("give one verifier: a path, --js, --py, --jvm, --page, --url or a command")
        };
        let Some(given) = path else { return Ok(Places::One(Box::new(one(&self.check)?))) };
        if Page::is_at(given) {
            let page = Page { page: Some(given.clone()), ..self.check.page.clone() };
            return Ok(Places::One(Box::new(one(&CheckOptions { page, ..self.check.clone() })?)));
        }
        let function = |language, place, python| {
            let mut options = CheckOptions { python, ..self.check.clone() };
            ensure!(
                one(&CheckOptions { python: None, ..options.clone() }).is_err(),
                "give one verifier: a path, --js, --py, --jvm, --page, --url or a command"
            );
            options.name_function(language, place);
            one(&options)
        };
        let (path, name) = split_name(given);
        let path = Path::new(path);
        let sources = if path.is_dir() { folder::sources(path) } else { Ok(None) };
        if let Some(files) = sources.with_context(|| format!("cannot read the folder {given:?}"))? {
            ensure!(name.is_empty(), "#{name} goes with a file or a classpath, not with a folder of sources");
            let check = |file: &PathBuf| {
                let (language, place) = (Language::of_file(file)?, file.strip_prefix(".").unwrap_or(file));
                Some(function(
                    language,
                    place.display().to_string(),
                    self.check.python.clone().filter(|_| language == Language::Python),
                ))
            };
            return files.iter().filter_map(check).collect::<Result<_>>().map(Places::Folder);
        }
        let language = match path.extension().and_then(|end| end.to_str()).unwrap_or_default() {
            end if end == "jar" || path.is_dir() => Language::Jvm,
            "kt" | "java" | "class" => bail!("give the compiled classes: fairvec init --jvm CLASSPATH"),
            _ => Language::of_file(path).with_context(|| {
                languages::advice(path).unwrap_or_else(|| {
                    format!("cannot tell the language of {given:?}; use --js, --py, --jvm or -- COMMAND")
                })
            })?,
        };
        Ok(Places::One(Box::new(function(language, given.clone(), self.check.python.clone())?)))
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let is_free = Path::new(CONFIG_NAME).symlink_metadata().is_err();
    ensure!(
        is_free || args.add,
        "{CONFIG_NAME} exists, and init never overwrites one; use --add, or move it away first"
    );
    let mut library = args.schemes.library()?;
    let earlier = args.add.then(|| Config::read(Path::new(CONFIG_NAME), &mut library)).transpose()?;
    let patience = Patience { timeout: args.timeout.map(Duration::from_secs_f64), jobs: None };
    let (places, ops) = (args.places(args.path.as_ref(), &library)?, library.select(&args.check.op)?);
    Pins::parse(&args.check.shape.set)?.require_used(ops.iter().copied())?;

    let other = args.other.as_ref().map(|other| args.places(Some(other), &library)).transpose()?;

    fairvec_harness::catch_interrupts();
    let found = match &other {
        Some(other) => pairs::entries([&places, other], patience),
        None => find(&places, &ops, patience),
    };
    if interrupted() {
        return Ok(Exit::Interrupted);
    }
    let mut entries = match found {
        Ok(entries) => entries,
        Err(StartError(why)) => {
            let label = match &places {
                Places::One(check) if args.path.is_none() => check.label(),
                _ => args.path.clone().unwrap_or_default(),
            };
            say(&format!("{}: {}\n", visible(&label), visible_lines(&why)));
            if ["EACCES", "Permission denied"].iter().any(|refusal| why.contains(refusal)) {
                say(CONFINED);
            }
            return Ok(Exit::Untested);
        }
    };
    let is_of_use = entries.iter().any(|(_, reason)| reason.is_none());
    let (file, head) = match earlier {
        Some(Config { checks, .. }) => {
            let has_it = |new: &Check, old: &Check| {
                old.verifier == new.verifier && (old.ops == new.ops || new.ops.is_empty())
            };
            entries.retain(|(new, _)| !checks.iter().any(|old| has_it(new, old)));
            (File::options().append(true).open(CONFIG_NAME), "\n".to_owned())
        }
        None => (File::create_new(CONFIG_NAME), Config::head(&args.schemes)),
    };
    let written =
        file.and_then(|mut file| file.write_all((head + &Config::checks_text(&entries)).as_bytes()));
    written.with_context(|| format!("cannot write {CONFIG_NAME}"))?;
    let unassigned = entries.iter().filter(|(_, reason)| reason.is_some()).count();
    let next = match unassigned {
        0 => ". Now: fairvec run".to_owned(),
        _ => {
            format!(", {unassigned} of them with no op. Name the op of each or delete it, then: fairvec run")
        }
    };
    say(&format!(
        "\nWrote {CONFIG_NAME} with {}{next}\n",
        counted(entries.len(), if args.add { "more check" } else { "check" })
    ));
    Ok(if is_of_use { Exit::Success } else { Exit::Untested })
}

fn say_line(line: &str) {
    say(&format!("{}\n", visible(line)));
}

/// The entries of the config, of which there is at least one.
fn find(places: &Places, ops: &[&Op], patience: Patience) -> Result<Vec<Entry>, StartError> {
    let entries = match places {
        Places::One(check) if check.speaks_protocol() && may_greet(check, patience)? => {
            greeted(check, ops, patience)?
        }
        Places::One(check) if check.speaks_protocol() => {
            let verifier = Verifier::CommandLine(check.command().to_vec());
            survey::entries(&Places::One(Box::new(Check { verifier, ..*check.clone() })), ops, patience)?
        }
        _ => survey::entries(places, ops, patience)?,
    };
    if entries.is_empty() { Err(StartError(NO_MATCH.to_owned())) } else { Ok(entries) }
}

/// Runs a command with no input, so that one which prompts ends at once, and looks for a greeting.
fn may_greet(check: &Check, patience: Patience) -> Result<bool, StartError> {
    let (launch, mut greets) = (check.launch(&[])?, false);
    let once = [((), Invocation { args: launch.args.clone(), stdin: None })];
    run_each(&launch, patience.limits(check), once.into_iter(), |(), reply| {
        greets = match reply {
            Reply::Result(output) => output.contains("\"fairvec\""),
            other => matches!(other, Reply::Hang(_)),
        };
    })?;
    Ok(greets)
}

/// The check for a command that speaks the protocol.
fn greeted(check: &Check, ops: &[&Op], patience: Patience) -> Result<Vec<Entry>, StartError> {
    let connection = Connection::open(check, &[], patience.limits(check))?;
    let is_offered =
        |name: &String| connection.greeting().is_some_and(|greeting| greeting.ops.contains(name));
    let ops: Vec<String> = ops.iter().map(|op| op.name.clone()).filter(is_offered).collect();
    say_line(&format!("{} speaks the line protocol, and offers: {}", check.label(), ops.join(", ")));
    Ok(if ops.is_empty() { Vec::new() } else { vec![(Check { ops, ..check.clone() }, None)] })
}
