//! `fairvec demo`: two real runs that need nothing but this binary.

use anyhow::{Context, Result, ensure};

use super::{Exit, run, say};
use crate::report::{Verdict, text};

/// Each run: what it shows, the faults that its verifier plays, and the verdict that it must come to.
const RUNS: [(&str, &[&str], Verdict); 2] = [
    ("A right dice verifier", &[], Verdict::Conforms),
    ("The same verifier with two rare bugs", &["limit-inclusive", "fallback-is-zero"], Verdict::Diverges),
];

pub fn run() -> Result<Exit> {
    let own_path = std::env::current_exe().context("cannot find this program")?.display().to_string();
    for (what, faults, verdict) in RUNS {
        let mut args = run::Args::default();
        let words = [own_path.as_str(), "serve", "--op", "dice-sha512/*"].into_iter();
        args.check.command =
            words.chain(faults.iter().flat_map(|fault| ["--fault", fault])).map(str::to_owned).collect();
        let report = run::report(&args)?;
        let title = anstyle::Style::new().bold().underline();
        say(&format!("{title}{what}{title:#}\n\n$ {}\n{}\n", report.command, text::render(&report)));
        ensure!(report.verdict == verdict, "the run should have come to `{verdict}`");
    }
    say("Now try yours: fairvec init path/to/verifier.js && fairvec run\n");
    Ok(Exit::Success)
}
