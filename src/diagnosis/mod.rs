//! From wrong answers to causes. A cause is named only if the reference with that fault predicts all of
//! the verifier's answers on the op, the right ones as well as the wrong: a wrong cause is worse than none.

mod fit;
mod shared;

use std::collections::HashMap;

use rayon::prelude::*;

use fit::{Fit, rule_of};

use crate::check::{Fingerprint, Observation, Tally};
use crate::explain::Trace;
use crate::faults::{self, Fault, Gauge, reach_of};
use crate::output::counted;
use crate::reference::Rule;
use crate::report::{Cause, Example, Finding, Got};
use crate::scheme::Library;
use crate::vectors::{Reach, Vector, family};
use crate::verifier::Subject;

/// If more than this many single faults, or pairs, fit, the answers say too little to name any.
const MOST_FITS: [usize; 2] = [24, 96];

/// One op of one verifier, after its vectors have been asked.
pub struct Case<'a> {
    /// The op.
    pub subject: &'a Subject,
    /// The verifier's label.
    pub verifier: String,
    /// What came back.
    pub tally: &'a Tally,
    /// Makes all its vectors again.
    pub replay: &'a (dyn Fn() -> Box<dyn Iterator<Item = Vector> + Send + 'a> + Sync),
    /// The ops that it might be following instead.
    pub library: &'a Library,
}

/// The faults that fit a case.
struct Suspects<'a> {
    case: &'a Case<'a>,
    /// The rule, with its lists in the order in which they are compared.
    rule: Rule,
    faults: Vec<Fault>,
    fits: Vec<Fit>,
    /// Whether the fits account for the crashes too.
    with_crashes: bool,
}

/// The findings of all cases.
pub fn diagnose<'a>(cases: &'a [Case<'a>]) -> Vec<Finding> {
    let mut all: Vec<Suspects> =
        cases.par_iter().filter(|case| case.tally.failures.count > 0).map(Suspects::of).collect();
    // Where several fit, the one that fits most ops is the likeliest, and then they read as one problem.
    let mut support: HashMap<String, usize> = HashMap::new();
    for suspects in &all {
        let names: std::collections::HashSet<_> =
            suspects.fits.iter().flatten().map(|&at| &suspects.faults[at].name).collect();
        names.into_iter().for_each(|name| *support.entry(name.clone()).or_default() += 1);
    }
    for Suspects { faults, fits, .. } in &mut all {
        let rank = |&at: &usize| (support[&faults[at].name], !faults[at].is_rival());
        fits.sort_by_key(|fit| {
            std::cmp::Reverse(
                fit.iter()
                    .map(rank)
                    .fold((0, 0), |sum, (ops, plain)| (sum.0 + ops, sum.1 + usize::from(plain))),
            )
        });
    }
    all.par_iter().flat_map_iter(Suspects::findings).collect()
}

impl<'a> Suspects<'a> {
    fn of(case: &'a Case<'a>) -> Self {
        let op = &case.subject.op;
        let mut faults = faults::with_rivals(op, case.library);
        let mut rule = op.rule.clone();
        if case.subject.reading.sorted {
            faults.retain(|fault| !fault.name.starts_with("list-"));
            rule.collect.iter_mut().for_each(|collect| collect.sort = true);
        }
        let mut suspects = Self { case, rule, faults, fits: Vec::new(), with_crashes: true };
        suspects.search();
        if suspects.fits.is_empty()
            && case.tally.observations.iter().any(|seen| matches!(seen.wrong, Some(Got::Crash(_))))
        {
            suspects.with_crashes = false;
            suspects.search();
        }
        suspects
    }

    /// Whether a fault is to account for this. A crash may be a throw that nothing caught.
    fn is_evidence(&self, seen: &Observation) -> bool {
        seen.wrong
            .as_ref()
            .is_none_or(|got| !got.is_breakdown() || self.with_crashes && matches!(got, Got::Crash(_)))
    }

    fn search(&mut self) {
        let evidence: Vec<&Observation> =
            self.case.tally.observations.iter().filter(|seen| self.is_evidence(seen)).collect();
        self.fits = fit::fits(&self.rule, &self.faults, &evidence, &|fits| self.confirmed(fits));
    }

    /// Those fits that also hold for the vectors that were not kept: they must fail just the same ones.
    fn confirmed(&self, mut fits: Vec<Fit>) -> Vec<Fit> {
        let tally = self.case.tally;
        if fits.first().is_some_and(|fit| fits.len() > MOST_FITS[fit.len() - 1]) {
            return Vec::new();
        }
        if !tally.is_partial {
            return fits;
        }
        // Edge vectors are all kept, and have been judged one by one.
        let mut seen = tally.failures;
        let is_settled = |seen: &&Observation| {
            seen.wrong.is_some() && (seen.vector.edge.is_some() || !self.is_evidence(seen))
        };
        tally.observations.iter().filter(is_settled).for_each(|settled| seen.remove(&settled.vector));
        let rules: Vec<Rule> = fits.iter().map(|fit| rule_of(&self.rule, &self.faults, fit)).collect();
        let unknown = tally.family(family::ORDINARY.name).skipped
            + tally.observations.iter().filter(|seen| !self.is_evidence(seen)).count() as u64;
        let mut predicted = vec![(Fingerprint::default(), 0); fits.len()];
        for vector in
            (self.case.replay)().filter(|vector| vector.edge.is_none()).take_while(|_| !rules.is_empty())
        {
            if fairvec_harness::interrupted() {
                return Vec::new();
            }
            for (rule, (fails, open)) in rules.iter().zip(&mut predicted) {
                match rule.run(&vector.input, &vector.forged) {
                    Err(faults::ANYTHING) => *open += 1,
                    outcome if vector.is_failed_by(&outcome) => fails.add(&vector),
                    _ => {}
                }
            }
        }
        // Where some outcomes are open or were not seen, only the numbers can be compared.
        let mut holds = predicted.into_iter().map(|(fails, open)| {
            fails == seen
                || unknown + open > 0
                    && fails.count <= seen.count + unknown
                    && seen.count <= fails.count + open
        });
        fits.retain(|_| holds.next() == Some(true));
        fits
    }

    fn findings(&self) -> Vec<Finding> {
        let failing = || self.case.tally.observations.iter().filter(|seen| seen.wrong.is_some());
        let (answered, rest): (Vec<_>, Vec<_>) = failing().partition(|seen| {
            self.is_evidence(seen) && (!self.fits.is_empty() || !seen.wrong.iter().any(Got::is_breakdown))
        });
        let unkept = self.case.tally.failures.count - failing().count() as u64;
        let mut findings: Vec<Finding> = match self.fits.first() {
            Some(fit) => fit.iter().map(|&at| self.named(fit, at, &answered, unkept)).collect(),
            None => self.unnamed(&answered, unkept).into_iter().collect(),
        };
        for kind in ["crash", "hang", "no reply"] {
            let of_kind: Vec<_> =
                rest.iter().copied().filter(|seen| seen.wrong.iter().any(|got| got.kind() == kind)).collect();
            findings.extend(self.unnamed(&of_kind, if answered.is_empty() { unkept } else { 0 }));
        }
        findings
    }

    fn named(&self, fit: &Fit, at: usize, failing: &[&Observation], unkept: u64) -> Finding {
        let (op, fault, faulty) =
            (&self.case.subject.op, &self.faults[at], rule_of(&self.rule, &self.faults, fit));
        // A failure is this fault's doing if it would be otherwise without it.
        let others: Fit = fit.iter().copied().filter(|&other| other != at).collect();
        let without = rule_of(&self.rule, &self.faults, &others);
        let run = |rule: &Rule, seen: &Observation| rule.run(&seen.vector.input, &seen.vector.forged);
        let own: Vec<&Observation> =
            failing.iter().copied().filter(|seen| run(&without, seen) != run(&faulty, seen)).collect();
        let example = own.iter().min_by_key(|seen| (seen.vector.catches(&without), seen.vector.complexity()));

        let gauge = Gauge::new(op);
        let observed = || {
            reach_of(
                self.case
                    .tally
                    .observations
                    .iter()
                    .map(|seen| (&seen.vector, own.iter().any(|own| std::ptr::eq(*own, seen)))),
                true,
            )
        };
        let reach = gauge.reach(fault).or_else(observed).unwrap_or(Reach::Share(1.0));
        let rivals = self.fits[1..].iter().filter(|other| !other.contains(&at));
        let rivals: Vec<Vec<&Fault>> = rivals
            .map(|other| other.iter().filter(|at| !others.contains(at)).map(|&at| &self.faults[at]).collect())
            .collect();
        let widest = rivals
            .iter()
            .take(MOST_FITS[0])
            .flatten()
            .filter_map(|rival| gauge.reach(rival))
            .fold(reach, Reach::wider);
        let joined = |rival: &Vec<&Fault>| {
            rival.iter().map(|fault| fault.name.as_str()).collect::<Vec<_>>().join(" with ")
        };
        let is_ordinary = |seen: &&&Observation| seen.vector.edge.is_none();
        Finding {
            cause: Some(Cause { name: fault.name.clone(), widest }),
            clause: Some(fault.clause),
            fix: Some(fault.fix),
            also_fits: rivals.iter().take(MOST_FITS[0]).map(joined).collect(),
            reach: Some(reach),
            count: own.len() as u64
                + unkept * own.iter().filter(is_ordinary).count() as u64
                    / failing.iter().filter(is_ordinary).count().max(1) as u64,
            example: example.and_then(|seen| self.example(seen, Some(&faulty))),
            ..Finding::new(&op.name, &self.case.verifier, fault.says.clone())
        }
    }

    #[expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]
    fn unnamed(&self, failing: &[&Observation], unkept: u64) -> Option<Finding> {
        let (op, tally) = (&self.case.subject.op, self.case.tally);
        let simplest = failing.iter().min_by_key(|seen| seen.vector.complexity())?;
        let got = simplest.wrong.as_ref()?;
        let passing: Vec<&Observation> =
            tally.observations.iter().filter(|seen| seen.wrong.is_none()).collect();
        let count = failing.len() as u64 + unkept;

        let ordinary = tally.family(family::ORDINARY.name);
        let by_chance = failing.iter().filter(|seen| seen.vector.edge.is_none()).count() as u64 + unkept;
        let judged = failing
            .iter()
            .map(|seen| (&seen.vector, true))
            .chain(passing.iter().map(|seen| (&seen.vector, false)));
        let reach = match by_chance {
            0 => reach_of(judged, true),
            _ => Some(Reach::share(by_chance as f64 / (ordinary.passed + ordinary.diverged) as f64)),
        };
        let mut shared = shared::shared(&op.rule, failing, &passing);
        if failing
            .iter()
            .any(|seen| seen.vector.is_failed_by(&self.rule.run(&seen.vector.input, &seen.vector.forged)))
        {
            shared.insert(
                0,
                "a stored answer differs from the reference's, so the vector file may have been edited"
                    .to_owned(),
            );
        }
        let (says, clause) = match got {
            Got::Crash(_) => ("The verifier crashes on", "7.6"),
            Got::Hang(_) => ("The verifier hangs on", "7.6"),
            Got::Unanswered(_) => ("The verifier ignores, and never answers,", "7.6"),
            _ => (
                "No known fault, or pair of faults, predicts the answers to",
                simplest.vector.family().clause,
            ),
        };
        let failure = |seen: &&Observation| {
            let got = seen.wrong.iter().map(|got| {
                if let Got::Answer(answer) = got { answer.to_string() } else { got.kind().to_owned() }
            });
            (
                seen.vector.family().name,
                seen.vector.id(op),
                crate::output::shortened(&got.collect::<String>(), 200),
            )
        };
        Some(Finding {
            clause: Some(clause).filter(|_| by_chance == 0 || got.is_breakdown()),
            shared,
            reach,
            count,
            example: self.example(simplest, None),
            failures: failing.iter().map(failure).collect(),
            ..Finding::new(&op.name, &self.case.verifier, format!("{says} {}.", counted(count, "vector")))
        })
    }

    fn example(&self, seen: &Observation, faulty: Option<&Rule>) -> Option<Box<Example>> {
        let (op, vector) = (&self.case.subject.op, &seen.vector);
        Some(Box::new(Example {
            id: vector.id(op),
            family: vector.family().name,
            note: vector.edge.as_ref().map(|edge| edge.note.clone()),
            input: op.rule.params.iter().map(|param| param.name.clone()).zip(vector.input.clone()).collect(),
            forged: vector.forged.clone(),
            expected: vector.expected.clone(),
            got: seen.wrong.clone()?,
            repeat: String::new(),
            explain: String::new(),
            right: Trace::of(&self.rule, &vector.input, &vector.forged),
            faulty: faulty.map(|faulty| Trace::of(faulty, &vector.input, &vector.forged)),
        }))
    }
}
