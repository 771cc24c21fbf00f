//! Real bets as vectors: each is held against a rule or a verifier, and each miss gets its cause where one fits.

mod calibrate;
mod causes;
mod chain;
mod chance;
mod check;
mod findings;
mod guess;
mod misses;
mod nonces;
mod one;
mod oracle;
mod reached;
mod reading;
mod tally;

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow::{Break, Continue};
use std::path::PathBuf;

use anyhow::{Result, ensure};

pub use one::{compare, why_round_misses};
pub use oracle::Oracle;

use crate::edges::{self, Turns};
use crate::exam::Unasked;
use crate::history::{self, Batch, Bet, History, Wanted, as_digest, commits_to, plain};
use crate::observation::Gap;
use crate::random::SeededRng;
use crate::report::{OpResult, Report};
use crate::scheme::{Library, Op};
use crate::value::Value;
use crate::verifier::{NumberFormat, Shape};
use chain::Chain;
use check::Checker;
use findings::Writer;
use reached::Reached;
use reading::Reading;
use tally::{Summary, Tally};

/// How many bets show how the results are to be read.
const SAMPLE: usize = 200;
const SLOW_SAMPLE: usize = 20;

/// Is told that so many more things, of this name, are done.
pub type Progress<'a> = &'a (dyn Fn(u64, &'static str) + Sync);

/// What the user says of how results are shown.
pub struct FileShape<'a> {
    /// Only `unit`, `base`, `rename` and `sorted` count.
    pub shape: &'a Shape,
    pub is_rounded: bool,
}

pub struct Replay<'a> {
    pub files: &'a [PathBuf],
    pub options: &'a history::Options,
    pub shape: FileShape<'a>,
    pub oracle: Oracle<'a>,
    /// The op that gives each link of a chain, and the links that the user knows, as `GAME=HASH`.
    pub chain: Option<(&'a Op, &'a [String])>,
    pub library: &'a Library,
}

fn fingerprint<'a>(values: impl Iterator<Item = &'a Value>) -> u64 {
    let mut hasher = DefaultHasher::new();
    values.for_each(|value| value.hash(&mut hasher));
    hasher.finish()
}

/// A reading with no columns yet, and the unit if the user gave it.
fn blank_reading(op: &Op, FileShape { shape, is_rounded }: &FileShape<'_>) -> Result<(Reading, Option<i32>)> {
    let unit = NumberFormat::new(shape, &op.rule)?.unit;
    let renames = shape.rename.iter().filter_map(|text| text.rsplit_once('='));
    let words =
        op.aliases().chain(renames).map(|(theirs, ours)| (theirs.to_owned(), ours.to_owned())).collect();
    let is_sorted = shape.sorted || op.is_order_free;
    let reading = Reading { parts: Vec::new(), shift: unit.shift, words, is_sorted, is_rounded: *is_rounded };
    Ok((reading, shape.unit.and(unit.places.try_into().ok())))
}

impl Replay<'_> {
    /// The report, whose verdict is not yet settled. An error is wrong usage or a bad file.
    pub fn report(&self, progress: Progress<'_>) -> Result<Report> {
        let (oracle, op) = (self.oracle, self.oracle.op);
        let fields = self.fields();
        let wanted = Wanted {
            op: &op.name,
            params: &op.rule.params,
            fields: fields.clone(),
            is_chained: self.chain.is_some(),
        };
        let history = History::open(self.files, self.options, &wanted)?;
        let chain = self
            .chain
            .map(|(previous, links)| Chain::new(previous, op, links, &history, progress))
            .transpose()?;
        let sample = self.sample(&history, chain.as_ref())?;
        let reading = self.reading(&history, &sample)?;
        let turns = Turns::of(&op.rule);
        let reached = oracle.has_rule.then(|| Reached::new(&op.rule, edges::targets(op), &turns));
        let checks_commitments = self.has_commitments(&history, &sample);
        let checker = Checker {
            oracle,
            reading: &reading,
            chain: chain.as_ref(),
            checks_commitments,
            reached: reached.as_ref(),
        };

        let mut tally = Tally::default();
        let work = |batch: Batch| Ok((Summary::of(oracle, checker.check(batch.bets)?), batch.others));
        history.read(work, |(summary, others)| {
            progress(summary.len(), "bets");
            tally.add(summary);
            tally.counts.skipped += others;
            tally.skip(Gap::Chosen, "they are of other games".to_owned(), others);
            if fairvec_harness::interrupted() { Break(()) } else { Continue(()) }
        })?;
        ensure!(tally.counts.total() > 0, "the files hold no bets");

        let label = Vec::from_iter(self.files.iter().map(|file| file.display().to_string())).join(", ");
        let (writer, mut report) = (Writer { oracle, reading: &reading, label: &label }, Report::of_bets());
        let breaks = chain.as_ref().map(|chain| chain.breaks(progress)).unwrap_or_default();
        let strays = breaks.iter().filter_map(chain::Break::position);
        let accounted: HashSet<u64> = strays.clone().chain(tally.broken.0.iter().copied()).collect();
        if tally.misses.count > 0 {
            let checker = Checker { reached: None, ..checker };
            report.findings = misses::findings(
                &history,
                (&checker, &writer),
                (&tally, &accounted),
                self.library,
                progress,
            )?;
        }
        // A bet whose hash is out of the chain diverges, though its result may follow from that hash.
        let is_miss = |row: &u64| tally.misses.cases.iter().any(|case| case.position == *row);
        let out_of_chain = (strays.filter(|row| !is_miss(row)).count() as u64).min(tally.counts.passed);
        (tally.counts.passed, tally.counts.diverged) =
            (tally.counts.passed - out_of_chain, tally.counts.diverged + out_of_chain);
        let pasted = report
            .findings
            .iter()
            .filter(|it| it.name() == Some("hash-for-seed"))
            .flat_map(|it| it.rows.iter().flatten());
        let pasted: HashSet<u64> = pasted.copied().collect();
        let (mut broken, first) = std::mem::take(&mut tally.broken);
        broken.retain(|row| !pasted.contains(row));
        report.findings.extend(
            first.filter(|_| !broken.is_empty()).map(|first| writer.broken_commitment(broken, &first)),
        );
        report.findings.extend(writer.broken_chain(&breaks));
        let (failed, first) = std::mem::take(&mut tally.failed);
        report.findings.extend(first.map(|first| writer.failed(failed, first)));

        let unasked = |why: String| Unasked { reach: None, ..Unasked::chosen(&op.name, &label, why) };
        let skips = tally.unasked.iter().map(|((gap, why), &count)| Unasked {
            count,
            gap: *gap,
            ..unasked(why.clone())
        });
        report.unasked.extend(skips.chain(self.unchecked(&reading, &fields).into_iter().map(unasked)));
        report.untested.extend(fairvec_harness::interrupted().then(|| "the run was interrupted".to_owned()));
        report.untested.extend(
            (tally.counts.skipped == tally.counts.total()).then(|| "no bet could be checked".to_owned()),
        );
        report.list_serious_gaps();
        report.unreached =
            reached.iter().filter(|_| tally.counts.passed > 0).flat_map(Reached::unreached).collect();
        let commitments = match (history.commitment_heading(), oracle.position_of("server_seed")) {
            (Some(heading), _) if !checks_commitments => {
                Some(format!("{heading:?} holds no hash of a seed, so no commitment was checked."))
            }
            (None, Some(_)) if history.listed_seeds().next().is_none() => {
                Some("The history has no commitments, so none was checked.".to_owned())
            }
            _ => None,
        };
        let no_end = chain.filter(|chain| !chain.has_published_end());
        let no_end = no_end
            .map(|_| "No published end of the chain was checked: give it with --link GAME=HASH.".to_owned());
        report
            .notes
            .extend(reading.note().into_iter().chain(commitments).chain(no_end).chain(tally.nonces.notes()));
        let skips = tally.unasked.into_iter().map(|((_, why), count)| (why, count)).collect();
        let (op, families, passing) = (op.name.clone(), Default::default(), Vec::new());
        report.ops.push(OpResult {
            op,
            verifier: label.clone(),
            counts: tally.counts,
            families,
            skips,
            passing,
        });
        Ok(report)
    }

    /// The fields of the result, if that is a record.
    fn fields(&self) -> Vec<String> {
        let mut rng = SeededRng::new(&["fields"]);
        let rounds = Vec::from_iter((0..4).map(|_| self.oracle.op.rule.ordinary_inputs(&mut rng)));
        match self.oracle.answers(&rounds).into_iter().find_map(Result::ok) {
            Some(Value::Record(fields)) => fields.into_iter().map(|(name, _)| name).collect(),
            _ => Vec::new(),
        }
    }

    /// The first bets that have all their inputs.
    fn sample(&self, history: &History<'_>, chain: Option<&Chain<'_>>) -> Result<Vec<Bet>> {
        let (mut sample, len) = (Vec::new(), if self.oracle.is_slow() { SLOW_SAMPLE } else { SAMPLE });
        history.read(Ok, |Batch { mut bets, .. }| {
            chain.inspect(|chain| chain.fill(&mut bets));
            let is_whole =
                |bet: &Bet| !bet.inputs.contains(&Value::Null) && bet.shown.iter().any(|it| !it.is_empty());
            sample.extend(bets.into_iter().filter(is_whole).take(len - sample.len()));
            if sample.len() < len { Continue(()) } else { Break(()) }
        })?;
        Ok(sample)
    }

    fn reading(&self, history: &History<'_>, sample: &[Bet]) -> Result<Reading> {
        let answers = self.oracle.answers(&Vec::from_iter(sample.iter().map(|bet| &bet.inputs)));
        let samples =
            sample.iter().zip(answers).filter_map(|(bet, answer)| Some((bet.shown.clone(), answer.ok()?)));
        let (blank, places) = blank_reading(self.oracle.op, &self.shape)?;
        calibrate::calibrate(&blank, places, &history.result_columns(), &Vec::from_iter(samples))
    }

    /// A column that is only called `hash` may hold anything, so it counts if it is some seed's hash.
    fn has_commitments(&self, history: &History<'_>, sample: &[Bet]) -> bool {
        let is_kept = |bet: &Bet| {
            let seed = self.oracle.position_of("server_seed").and_then(|at| bet.inputs[at].text());
            seed.zip(as_digest(&bet.commitment)).is_some_and(|(seed, digest)| commits_to(&digest, seed))
        };
        history
            .commitment_heading()
            .is_none_or(|heading| plain(heading).contains("seed") || !plain(heading).ends_with("hash"))
            || sample.iter().any(is_kept)
    }

    /// What of each result went unchecked.
    fn unchecked(&self, reading: &Reading, fields: &[String]) -> Vec<String> {
        let is_shown = |field: &&String| {
            reading.parts.iter().any(|it| it.column.field.as_ref().is_none_or(|it| it == *field))
        };
        let lacks =
            |field| format!("the history has no column for `{field}`: name one with --column {field}=COLUMN");
        let order = (reading.is_sorted && !self.oracle.op.is_order_free)
            .then_some("the order of the items, which the history sorts");
        let digits = reading.is_rounded.then_some("the digits that the history rounds away");
        fields
            .iter()
            .filter(|field| !is_shown(field))
            .map(lacks)
            .chain(order.into_iter().chain(digits).map(str::to_owned))
            .collect()
    }
}
