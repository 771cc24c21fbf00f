//! The command line: a file for each command.

mod demo;
mod diff;
mod explain;
mod generate;
mod infer;
mod init;
mod list;
mod mine;
mod overwrite;
mod repeat;
mod replay;
mod reports;
mod run;
mod serve;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail};
use clap::{CommandFactory, Parser, Subcommand};
use indicatif::{ProgressBar, ProgressStyle};

use crate::report::Verdict;
use crate::scheme::Library;
use crate::suite::StoredFile;
use crate::text::visible_lines;

/// Checks a provably fair casino verifier on the edges that random testing never reaches, and names its bugs.
#[derive(Parser)]
#[command(name = "fairvec", version, max_term_width = 110, after_help = EXITS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXITS: &str = "Exit codes: 0 conforms or passes, 1 diverges, 2 wrong usage or a bad file, 3 untested.";

#[derive(Subcommand)]
enum Command {
    /// Check a verifier, or all that fairvec.toml lists
    Run(Box<run::Args>),
    /// Find out which ops a verifier implements, and write fairvec.toml
    Init(Box<init::Args>),
    /// Compare two implementations on every edge, with no scheme
    Diff(Box<diff::Args>),
    /// Check the bets of a history, and explain each miss
    Replay(Box<replay::Args>),
    /// Find the rule behind some real rounds or a function, and write it as a scheme
    Infer(Box<infer::Args>),
    /// Show each step of one round
    Explain(Box<explain::Args>),
    /// List the ops, the faults or the families of vectors
    List(list::Args),
    /// Show a run that passes and a run that catches bugs
    #[command(after_help = "Example:\n  fairvec demo")]
    Demo,
    /// Write vector files
    Generate(generate::Args),
    /// Be a verifier: the reference, on the line protocol
    Serve(serve::Args),
    /// Search for real seeds that reach rare edges
    Mine(mine::Args),
    /// Print a script that completes fairvec's options in a shell
    #[command(after_help = "Example:\n  source <(fairvec completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// How the process ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Success = 0,
    Diverges = 1,
    Usage = 2,
    Untested = 3,
    Interrupted = 130,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Conforms | Verdict::Passes => Self::Success,
            Verdict::Diverges => Self::Diverges,
            Verdict::Untested => Self::Untested,
        }
    }
}

/// The vector files at a path. The schemes that they carry are added to the library.
fn stored_files(path: &Path, library: &mut Library) -> Result<Vec<StoredFile>> {
    let files = StoredFile::find(path)?;
    for file in &files {
        let name = file.path.display().to_string();
        if let (Some(scheme), None) = (&file.scheme, library.get(&file.op)) {
            library.add(&format!("the scheme in {name}"), scheme)?;
        }
        library.need(&file.op).context(name)?;
    }
    Ok(files)
}

/// The first write to stdout that failed. The command still does its work, and then ends with this error.
static UNSAID: OnceLock<io::Error> = OnceLock::new();

/// Prints to stdout.
fn say(text: &str) {
    note_unsaid(anstream::stdout().write_all(text.as_bytes()));
}

/// A reader that has gone, as `head` does, is no failure: it must not change how a command ends.
fn note_unsaid(written: io::Result<()>) {
    match written.and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => drop(UNSAID.set(error)),
        _ => {}
    }
}

/// Progress on stderr, shown only on a terminal. A total of 0 is an unknown one.
fn progress_bar(total: u64) -> ProgressBar {
    let template = if total == 0 { "{spinner} {human_pos} {msg}" } else { "{bar:30} {human_pos} {msg}" };
    ProgressBar::new(total).with_style(ProgressStyle::with_template(template).expect("a valid template"))
}

fn dispatch(command: Command) -> Result<Exit> {
    match command {
        Command::Run(args) => run::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Diff(args) => diff::run(*args),
        Command::Replay(args) => replay::run(&args),
        Command::Infer(args) => infer::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::List(args) => list::run(&args),
        Command::Demo => demo::run(),
        Command::Generate(args) => generate::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Mine(args) => mine::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "fairvec", &mut script);
            say(&String::from_utf8_lossy(&script));
            Ok(Exit::Success)
        }
    }
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let ended = match Cli::try_parse() {
        Ok(cli) => dispatch(cli.command),
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => {
            note_unsaid(help.print());
            Ok(Exit::Success)
        }
    };
    let ended = ended.and_then(|exit| match UNSAID.get() {
        Some(error) => bail!("cannot write to stdout: {error}"),
        None => Ok(exit),
    });
    let exit = ended.unwrap_or_else(|error| {
        // If stderr cannot be written either, the exit code is all that is left.
        drop(writeln!(anstream::stderr(), "error: {}", visible_lines(&format!("{error:#}"))));
        Exit::Usage
    });
    ExitCode::from(exit as u8)
}
