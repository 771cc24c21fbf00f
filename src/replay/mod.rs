//! Real bets as vectors: each is held against a rule or a verifier, and each miss gets its cause where one fits.

mod calibrate;
mod causes;
mod chain;
mod chance;
mod check;
mod findings;
mod game;
mod guess;
mod misses;
mod nonces;
mod one;
mod oracle;
mod reached;
mod reading;
mod tally;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::{Result, ensure};

pub use one::{compare, why_round_misses};
pub use oracle::Oracle;
pub use reading::FileShape;

use crate::exam::Unasked;
use crate::history::{self, plain};
use crate::observation::Counts;
use crate::report::{OpResult, Report};
use crate::scheme::{Library, Op};
use crate::value::Value;
use game::Game;
use nonces::Nonces;

/// Is told that so many more things, of this name, are done.
pub type Progress<'a> = &'a (dyn Fn(u64, &'static str) + Sync);

pub struct Replay<'a> {
    pub files: &'a [PathBuf],
    pub options: &'a history::Options,
    pub shape: FileShape<'a>,
    /// The op that gives each link of a chain, and the links that the user knows, as `GAME=HASH`.
    pub chain: Option<(&'a Op, &'a [String])>,
    pub library: &'a Library,
    pub progress: Progress<'a>,
}

fn fingerprint<'a>(values: impl Iterator<Item = &'a Value>) -> u64 {
    let mut hasher = DefaultHasher::new();
    values.for_each(|value| value.hash(&mut hasher));
    hasher.finish()
}

impl Replay<'_> {
    /// The report, whose verdict is not yet settled. With several oracles, each gets the bets that name its game.
    /// An error is wrong usage or a bad file.
    pub fn report(&self, oracles: &[Oracle<'_>]) -> Result<Report> {
        let (mut report, mut nonces) = (Report::of_bets(), Nonces::default());
        if let &[oracle] = oracles {
            let others =
                Game { replay: self, oracle, options: self.options }.add_to(&mut report, &mut nonces)?;
            self.skip(
                &mut report,
                &oracle.op.name,
                "they are of other games, or --where leaves them out",
                others,
            );
        } else {
            let (column, games) = history::games(self.files, self.options)?;
            for (name, count) in games {
                let is_it =
                    |oracle: &&Oracle<'_>| oracle.op.name.rsplit('/').next().map(plain) == Some(plain(&name));
                match Vec::from_iter(oracles.iter().filter(is_it))[..] {
                    [] => self.skip(&mut report, &name, "no op that is chosen has this game's name", count),
                    [&oracle, ref others @ ..] => {
                        ensure!(
                            others.is_empty(),
                            "several ops are named like the game {name:?}: choose one casino's"
                        );
                        let options = &self.options.of_game(&column, &name);
                        Game { replay: self, oracle, options }.add_to(&mut report, &mut nonces)?;
                    }
                }
            }
        }
        let counts: Counts = report.ops.iter().map(|op| op.counts).sum();
        ensure!(counts.total() > 0, "the files hold no bets");
        report.untested.extend(fairvec_harness::interrupted().then(|| "the run was interrupted".to_owned()));
        report
            .untested
            .extend((counts.skipped == counts.total()).then(|| "no bet could be checked".to_owned()));
        report.list_serious_gaps();
        report.notes.extend(nonces.notes());
        nonces.repeats.sort_unstable();
        Ok(Report { repeats: nonces.repeats, ..report })
    }

    /// What reports call the history.
    fn label(&self) -> String {
        Vec::from_iter(self.files.iter().map(|file| file.display().to_string())).join(", ")
    }

    /// Counts some bets as unasked.
    fn skip(&self, report: &mut Report, op: &str, why: &str, count: u64) {
        if count > 0 {
            report.unasked.push(Unasked { count, reach: None, ..Unasked::chosen(op, &self.label(), why) });
            let result = self.result(report, op);
            result.counts.skipped += count;
            result.skips.insert(why.to_owned(), count);
        }
    }

    /// The results of an op in a report.
    fn result<'r>(&self, report: &'r mut Report, op: &str) -> &'r mut OpResult {
        let at = report.ops.iter().position(|it| it.op == op).unwrap_or_else(|| {
            report.ops.push(OpResult { op: op.to_owned(), verifier: self.label(), ..OpResult::default() });
            report.ops.len() - 1
        });
        &mut report.ops[at]
    }
}
