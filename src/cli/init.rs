//! `fairvec init`: find out what a verifier implements, and write a config for it.

use std::cmp::Reverse;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use fairvec_harness::{Invocation, Reply, StartError, interrupted, run_each};

use super::{Exit, Schemes, say};
use crate::check::Settings;
use crate::config::{CONFIG_NAME, Config, seconds};
use crate::output::{counted, shell_line, shortened, visible, visible_lines};
use crate::scheme::{Library, Op};
use crate::trial::{Match, Trial};
use crate::verifier::{Check, Link, option_words, split_name};

const NO_MATCH: &str = "nothing matches an op in any shape that init tries. If the rule is your own, write a \
    scheme file and give it with --scheme. Else `fairvec run --op OP` shows what goes wrong";

#[derive(clap::Args)]
#[command(after_help = "This calls each function that it finds, with many kinds of arguments.

Examples:
  fairvec init src/fair.ts
  fairvec init --jvm build/classes/kotlin/main#casino.Dice
  fairvec init -- python3 verify.py")]
pub struct Args {
    /// A source file, a jar or a folder of classes; add #NAME to try only one function or class
    #[arg(value_name = "FILE")]
    file: Option<String>,
    #[command(flatten)]
    check: Check,
    #[command(flatten)]
    schemes: Schemes,
    /// The longest wait for one call [default: 3, and 60 for the start]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<f64>,
}

impl Args {
    /// The check that the arguments name.
    fn check(&self) -> Result<Check> {
        let mut check = self.check.clone();
        if let Some(file) = &self.file {
            ensure!(!check.is_given(), "give one verifier: a file, --js, --py, --jvm or a command");
            let path = Path::new(split_name(file).0);
            let slot = match path.extension().and_then(|end| end.to_str()).unwrap_or_default() {
                "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => &mut check.js,
                "py" => &mut check.py,
                "kt" | "java" | "class" => bail!("give the compiled classes: fairvec init --jvm CLASSPATH"),
                end if end == "jar" || path.is_dir() => &mut check.jvm,
                _ => bail!("cannot tell the language of {file:?}; use --js, --py, --jvm or -- COMMAND"),
            };
            *slot = Some(file.clone());
        }
        check.validate_verifier()?;
        check.pins()?;
        Ok(check)
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let is_free = Path::new(CONFIG_NAME).symlink_metadata().is_err();
    ensure!(is_free, "{CONFIG_NAME} exists, and init never overwrites one; move it away first");
    let mut settings = Settings::new(args.schemes.library()?);
    settings.timeout = args.timeout.map(Duration::from_secs_f64);
    let check = args.check()?;
    let ops = settings.library.select(&check.ops)?;

    fairvec_harness::catch_interrupts();
    let found = find(&check, &ops, &settings);
    if interrupted() {
        return Ok(Exit::Interrupted);
    }
    let checks = match found {
        Ok(checks) => checks,
        Err(StartError(why)) => {
            say(&format!("{}: {}\n", visible(&check.label()), visible_lines(&why)));
            return Ok(Exit::Untested);
        }
    };
    let text = Config::text(&args.schemes.files, &checks);
    let written = File::create_new(CONFIG_NAME).and_then(|mut file| file.write_all(text.as_bytes()));
    written.with_context(|| format!("cannot write {CONFIG_NAME}"))?;
    say(&format!("\nWrote {CONFIG_NAME} with {}. Now: fairvec run\n", counted(checks.len(), "check")));
    Ok(Exit::Success)
}

fn say_line(line: &str) {
    say(&format!("{}\n", visible(line)));
}

/// The checks for a verifier, of which there is at least one.
fn find(check: &Check, ops: &[&Op], settings: &Settings) -> Result<Vec<Check>, StartError> {
    let is_protocol = check.speaks_protocol(&settings.library) && may_greet(check, settings)?;
    let checks = if is_protocol { greeted(check, ops, settings)? } else { tried(check, ops, settings)? };
    if checks.is_empty() { Err(StartError(NO_MATCH.to_owned())) } else { Ok(checks) }
}

/// Runs a command with no input, so that one which prompts ends at once, and looks for a greeting.
fn may_greet(check: &Check, settings: &Settings) -> Result<bool, StartError> {
    let (launch, mut greets) = (check.launch(&[])?, false);
    let once = [((), Invocation { args: launch.args.clone(), stdin: None })];
    run_each(&launch, settings.limits(check), once.into_iter(), |(), reply| {
        greets = match reply {
            Reply::Result(output) => output.contains("\"fairvec\""),
            other => matches!(other, Reply::Hang(_)),
        };
    })?;
    Ok(greets)
}

/// The check for a command that speaks the protocol.
fn greeted(check: &Check, ops: &[&Op], settings: &Settings) -> Result<Vec<Check>, StartError> {
    let link = Link::open(check, &[], false, settings.limits(check))?;
    let is_offered = |name: &String| link.greeting().is_some_and(|greeting| greeting.ops.contains(name));
    let ops: Vec<String> = ops.iter().map(|op| op.name.clone()).filter(is_offered).collect();
    say_line(&format!("{} speaks the line protocol, and offers: {}", check.label(), ops.join(", ")));
    Ok(if ops.is_empty() { Vec::new() } else { vec![Check { ops, ..check.clone() }] })
}

/// A check for each function that matches an op.
fn tried(check: &Check, ops: &[&Op], settings: &Settings) -> Result<Vec<Check>, StartError> {
    let mut trial = Trial::start(check, ops, settings)?;
    let functions = trial.functions().to_vec();
    let (mut matched, mut unmatched) = (Vec::new(), Vec::new());
    for function in &functions {
        let mut matches = trial.matches(function)?;
        let Some(best) = matches.first().map(Match::score) else {
            unmatched.push(function.as_str());
            continue;
        };
        matches.retain(|found| found.score() == best);
        matched.push(matches);
    }

    let schemes: Vec<String> = matched.iter().flatten().map(|found| scheme(found).to_owned()).collect();
    for equals in &mut matched {
        equals.sort_by_cached_key(|found| Reverse(preference(found, &schemes, &settings.library)));
        say_line(&describe(equals, &settings.library));
    }
    if check.function().is_some() && !unmatched.is_empty() {
        say_line(&format!("Matched nothing: {}", shortened(&unmatched.join(", "), 2000)));
    }
    if let (Some(complaint), [_]) = (trial.complaint(), &functions[..]) {
        say(&format!("Every call failed. The first: {}\n", visible_lines(&shortened(complaint, 1000))));
    }
    Ok(matched.iter().map(|equals| equals[0].check.clone()).collect())
}

fn scheme(found: &Match) -> &str {
    found.op().split('/').next().unwrap_or_default()
}

/// Several schemes share some rules, such as the commitment. Of ops that fit equally, a user's own wins,
/// then one that needs fewer options, one that the function is named for, and that of the commonest scheme.
fn preference(found: &Match, schemes: &[String], library: &Library) -> impl Ord + use<> {
    let is_own = library.get(found.op()).is_some_and(|op| op.scheme.is_some());
    // Four letters, since names are often cut short, as in `prevHash`.
    let stem: String = found.op().rsplit('/').next().unwrap_or_default().chars().take(4).collect();
    let is_named = found.check.label().to_lowercase().contains(&stem);
    let support = schemes.iter().filter(|other| *other == scheme(found)).count();
    (is_own, Reverse(found.check.options().len()), is_named, support)
}

/// A line on the first of some matches that fit equally.
fn describe(equals: &[Match], library: &Library) -> String {
    let Match { check, right, tried } = &equals[0];
    let mut line = format!("{} is {}", check.label(), equals[0].op());
    let mut shape = check.options();
    shape.retain(|(key, _)| !["js", "py", "jvm", "python", "command"].contains(key));
    if !shape.is_empty() {
        line += &format!(" with {}", shell_line(option_words(&shape)));
    }
    if right < tried {
        line += &format!(" (but wrong on {} of {tried} rounds)", tried - right);
    }
    if let Some(note) = library.get(equals[0].op()).and_then(|op| op.note.as_ref()) {
        line += &format!(" ({note})");
    }
    if equals.len() > 1 {
        let others: Vec<&str> = equals[1..].iter().map(Match::op).collect();
        line += &format!("; {} would fit as well", others.join(", "));
    }
    line
}
