//! The bets of one game, from the files to their part of the report.

use std::collections::HashSet;
use std::ops::ControlFlow::{Break, Continue};

use anyhow::Result;

use super::chain::{self, Chain};
use super::check::Checker;
use super::findings::Writer;
use super::nonces::Nonces;
use super::reached::Reached;
use super::reading::Reading;
use super::tally::{Summary, Tally};
use super::{Oracle, Replay, calibrate, misses};
use crate::diagnosis::Finding;
use crate::edges::{self, Turns};
use crate::exam::Unasked;
use crate::history::{self, Batch, Bet, History, Wanted, as_digest, commits_to, plain};
use crate::random::SeededRng;
use crate::report::Report;
use crate::value::Value;

/// How many bets show how the results are to be read.
const SAMPLE: usize = 200;
const SLOW_SAMPLE: usize = 20;

pub(super) struct Game<'a> {
    pub replay: &'a Replay<'a>,
    pub oracle: Oracle<'a>,
    pub options: &'a history::Options,
}

impl Game<'_> {
    /// Checks the bets, and gives the number of those that are of other games.
    pub fn add_to(&self, report: &mut Report, nonces: &mut Nonces) -> Result<u64> {
        let (&Self { replay, oracle, options }, op, fields) = (self, self.oracle.op, self.fields());
        let wanted = Wanted {
            op: &op.name,
            params: &op.rule.params,
            fields: fields.clone(),
            is_chained: replay.chain.is_some(),
        };
        let history = History::open(replay.files, options, &wanted)?;
        let chain =
            replay.chain.map(|(previous, links)| Chain::new(previous, op, links, &history, replay.progress));
        let (chain, turns) = (chain.transpose()?, Turns::of(&op.rule));
        let sample = self.sample(&history, chain.as_ref())?;
        let (reading, checks_commitments) =
            (self.reading(&history, &sample)?, self.has_commitments(&history, &sample));
        let reached = oracle.has_rule.then(|| Reached::new(&op.rule, edges::targets(op), &turns));
        let checker = Checker {
            oracle,
            reading: &reading,
            chain: chain.as_ref(),
            checks_commitments,
            reached: reached.as_ref(),
        };

        let (mut tally, mut others) = (Tally::default(), 0);
        let work = |batch: Batch| Ok((Summary::of(oracle, checker.check(batch.bets)?), batch.others));
        history.read(work, |(summary, of_others)| {
            (replay.progress)(summary.len(), "bets");
            tally.add(summary, nonces);
            others += of_others;
            if fairvec_harness::interrupted() { Break(()) } else { Continue(()) }
        })?;
        report.findings.extend(self.findings(&history, Checker { reached: None, ..checker }, &mut tally)?);

        let unasked =
            |why: String| Unasked { reach: None, ..Unasked::chosen(&op.name, &replay.label(), why) };
        let skips = tally.unasked.iter().map(|((gap, why), &count)| Unasked {
            count,
            gap: *gap,
            ..unasked(why.clone())
        });
        report.unasked.extend(skips.chain(self.unchecked(&reading, &fields).into_iter().map(unasked)));
        // With several games, each line says which it is about.
        let of_op = |line: String| {
            if std::ptr::eq(options, replay.options) { line } else { format!("{}: {line}", op.name) }
        };
        report.unreached.extend(
            reached.iter().filter(|_| tally.counts.passed > 0).flat_map(Reached::unreached).map(of_op),
        );
        report.notes.extend(reading.note().map(of_op).into_iter().chain(self.notes(&history, checker)));
        let result = replay.result(report, &op.name);
        result.counts = tally.counts;
        result.skips.extend(tally.unasked.into_iter().map(|((_, why), count)| (why, count)));
        Ok(others)
    }

    fn findings(
        &self,
        history: &History<'_>,
        checker: Checker<'_>,
        tally: &mut Tally,
    ) -> Result<Vec<Finding>> {
        let (&Replay { library, progress, .. }, label) = (self.replay, self.replay.label());
        let writer = Writer { oracle: self.oracle, reading: checker.reading, label: &label };
        let breaks = checker.chain.map(|chain| chain.breaks(progress)).unwrap_or_default();
        let strays = breaks.iter().filter_map(chain::Break::position);
        let accounted: HashSet<u64> = strays.clone().chain(tally.broken.0.iter().copied()).collect();
        let mut findings = match tally.misses.count {
            0 => Vec::new(),
            _ => misses::findings(history, (&checker, &writer), (tally, &accounted), library, progress)?,
        };
        // A bet whose hash is out of the chain diverges, though its result may follow from that hash.
        let is_miss = |row: &u64| tally.misses.cases.iter().any(|case| case.position == *row);
        let out_of_chain = (strays.filter(|row| !is_miss(row)).count() as u64).min(tally.counts.passed);
        tally.counts.passed -= out_of_chain;
        tally.counts.diverged += out_of_chain;

        // A hash in the place of its seed breaks no commitment.
        let pasted = findings.iter().filter(|it| it.name() == Some(super::guess::HASH_FOR_SEED));
        let pasted: HashSet<u64> = pasted.flat_map(|it| it.rows.iter().flatten()).copied().collect();
        let ((mut broken, seed), (failed, failure)) =
            (std::mem::take(&mut tally.broken), std::mem::take(&mut tally.failed));
        broken.retain(|row| !pasted.contains(row));
        findings
            .extend(seed.filter(|_| !broken.is_empty()).map(|seed| writer.broken_commitment(broken, &seed)));
        findings.extend(writer.broken_chain(&breaks));
        findings.extend(failure.map(|failure| writer.failed(failed, failure)));
        Ok(findings)
    }

    /// Says which commitments were not checked.
    fn notes(&self, history: &History<'_>, checker: Checker<'_>) -> impl Iterator<Item = String> {
        let commitments = match (history.commitment_heading(), self.oracle.position_of("server_seed")) {
            (Some(heading), _) if !checker.checks_commitments => {
                Some(format!("{heading:?} holds no hash of a seed, so no commitment was checked."))
            }
            (None, Some(_)) if history.listed_seeds().next().is_none() => {
                Some("The history has no commitments, so none was checked.".to_owned())
            }
            _ => None,
        };
        let no_end = "No published end of the chain was checked: give it with --link GAME=HASH.";
        commitments
            .into_iter()
            .chain(checker.chain.filter(|chain| !chain.has_published_end()).map(|_| no_end.to_owned()))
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
        let (blank, places) = Reading::blank(self.oracle.op, &self.replay.shape)?;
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
