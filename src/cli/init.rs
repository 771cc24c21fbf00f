//! `fairvec init`: find out what a verifier implements, and write a config for it.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use fairvec_harness::{Limits, StartError};

use super::{Exit, Schemes, say};
use crate::check::Settings;
use crate::config::{CONFIG_NAME, Config, seconds};
use crate::output::{counted, shell_line, visible, visible_lines};
use crate::scheme::Op;
use crate::trial::{self, Match};
use crate::verifier::{Check, Link, option_words};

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

/// The check that the arguments name.
fn check_of(args: &Args) -> Result<Check> {
    let mut check = args.check.clone();
    if let Some(file) = &args.file {
        let path = file.rsplit_once('#').map_or(file.as_str(), |(path, _)| path);
        let slot = match Path::new(path).extension().and_then(|end| end.to_str()).unwrap_or_default() {
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => &mut check.js,
            "py" => &mut check.py,
            "kt" | "java" | "class" => {
                bail!("give the folder or jar of compiled classes: fairvec init --jvm CLASSPATH")
            }
            end if end == "jar" || Path::new(path).is_dir() => &mut check.jvm,
            _ => bail!(
                "cannot tell the language of {file:?}; use --js, --py, --jvm, or put a command after --"
            ),
        };
        *slot = Some(file.clone());
    }
    Ok(check)
}

pub fn run(args: &Args) -> Result<Exit> {
    ensure!(
        Path::new(CONFIG_NAME).symlink_metadata().is_err(),
        "{CONFIG_NAME} exists, and init never overwrites one; move it away first"
    );
    let mut settings = Settings::new(args.schemes.library()?);
    settings.timeout = args.timeout.map(Duration::from_secs_f64);
    let (check, library) = (check_of(args)?, &settings.library);
    Check { pattern: None, field: None, unit: None, base: None, ..check.clone() }.validate(library)?;
    let ops = library.select(&check.ops)?;

    fairvec_harness::catch_interrupts();
    let checks = match greeted(&check, &ops, &settings).map_or_else(|| tried(&check, &ops, &settings), Ok) {
        _ if fairvec_harness::interrupted() => return Ok(Exit::Interrupted),
        Ok(checks) if !checks.is_empty() => checks,
        failed => {
            let none = "no function matches an op in any shape that init tries. If the rule is your own, write a scheme file \
                        and give it with --scheme; else use `fairvec run --op OP` with --args, which shows what goes wrong";
            say(&format!(
                "{}\n",
                visible_lines(&format!(
                    "{}: {}",
                    check.label(),
                    failed.err().map_or(none.to_owned(), |error| error.0)
                ))
            ));
            return Ok(Exit::Untested);
        }
    };
    let file = std::fs::File::create_new(CONFIG_NAME);
    (file.and_then(|mut file| file.write_all(Config::text(&args.schemes.files, &checks).as_bytes())))
        .with_context(|| format!("cannot write {CONFIG_NAME}"))?;
    say(&format!("\nWrote {CONFIG_NAME} with {}. Now: fairvec run\n", counted(checks.len(), "check")));
    Ok(Exit::Success)
}

/// The check for a command that speaks the protocol, if this is one.
fn greeted(check: &Check, ops: &[&Op], settings: &Settings) -> Option<Vec<Check>> {
    // A command that prompts for its inputs would keep us for the whole of the usual wait.
    let limits = Limits {
        greeting_timeout: settings.timeout.unwrap_or(Duration::from_secs(5)),
        ..settings.limits(check)
    };
    let link =
        check.speaks_protocol(&settings.library).then(|| Link::open(check, &[], false, limits))?.ok()?;
    let offered = &link.greeting()?.ops;
    let ops: Vec<String> =
        ops.iter().map(|op| op.name.clone()).filter(|name| offered.contains(name)).collect();
    say(&format!("{} speaks the line protocol, and offers: {}\n", visible(&check.label()), ops.join(", ")));
    Some((!ops.is_empty()).then(|| Check { ops, ..check.clone() }).into_iter().collect())
}

/// A check for each function that matches an op.
fn tried(check: &Check, ops: &[&Op], settings: &Settings) -> Result<Vec<Check>, StartError> {
    let matches = trial::matches(check, ops, settings)?;
    let function = |found: &Match| found.check.function().map(|function| function.name.to_owned());
    let scheme = |found: &Match| found.check.ops[0].split('/').next().unwrap_or_default().to_owned();
    // Several schemes share some ops, such as the commitment. The scheme that the other functions follow wins,
    // and a user's own before a built-in one.
    let mut support: HashMap<String, usize> = HashMap::new();
    matches.iter().for_each(|found| *support.entry(scheme(found)).or_default() += 1);
    let is_own =
        |found: &Match| settings.library.get(&found.check.ops[0]).is_some_and(|op| op.scheme.is_some());
    let functions: indexmap::IndexSet<_> = matches.iter().map(function).collect();
    let mut checks = Vec::new();
    for name in functions {
        let mut own: Vec<&Match> = matches.iter().filter(|found| function(found) == name).collect();
        own.sort_by_key(|found| {
            std::cmp::Reverse((
                found.score(),
                is_own(found),
                support[&scheme(found)],
                found.check.args.is_none(),
            ))
        });
        let best = own[0];
        let shape = best
            .check
            .options()
            .into_iter()
            .filter(|(key, _)| !["js", "py", "jvm", "python", "command"].contains(key));
        let shape = shell_line(option_words(&shape.collect::<Vec<_>>()));
        let mut line = format!("{} is {}", best.check.label(), best.check.ops[0]);
        line.extend((!shape.is_empty()).then(|| format!(" with {shape}")));
        line.extend(
            (best.right < best.tried)
                .then(|| format!(" (but wrong on {} of {} rounds)", best.tried - best.right, best.tried)),
        );
        let equals: Vec<&str> = own[1..]
            .iter()
            .filter(|other| other.score() == best.score())
            .map(|other| other.check.ops[0].as_str())
            .collect();
        line.extend((!equals.is_empty()).then(|| format!("; {} would fit as well", equals.join(", "))));
        say(&format!("{}\n", visible(&line)));
        checks.push(best.check.clone());
    }
    Ok(checks)
}
