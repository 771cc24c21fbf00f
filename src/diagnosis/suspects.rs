//! The faults that fit one case.

use super::Case;
use super::fit::{self, Fit};
use crate::faults::{self, Fault, Mutant, Scope};
use crate::observation::{Fingerprint, Got, Observation};
use crate::value::NoResult;
use crate::vector::family::ORDINARY;

/// If more than this many single faults, or pairs, fit, the answers say too little to name any.
const MOST_FITS: [usize; 2] = [24, 96];

/// On how many failures the rule of another op is tried.
const SAMPLE: usize = 12;

pub(super) struct Suspects<'a> {
    pub case: &'a Case<'a>,
    /// The rule, with its lists in the order in which they are compared.
    pub right: Mutant,
    pub faults: Vec<Fault>,
    pub fits: Vec<Fit>,
    /// Whether the fits account for the crashes too. A crash may be a throw that nothing caught.
    with_crashes: bool,
}

impl<'a> Suspects<'a> {
    pub fn of(case: &'a Case<'a>) -> Self {
        let (mut right, mut faults) =
            (Mutant::from(&case.subject.op.rule), faults::known(&case.subject.op, case.library, &[]));
        if case.subject.is_sorted {
            faults.retain(|fault| fault.scope != Scope::Order);
            right = right.sorted();
        }
        // Another casino's rule is a suspect only if it predicts some failure, so each casino costs a few rounds.
        let failures: Vec<_> = case.tally.observations.iter().filter(|seen| seen.wrong.is_some()).collect();
        let sample = || failures.iter().step_by(failures.len().div_ceil(SAMPLE).max(1));
        faults.retain(|fault| {
            !fault.is_another_rule() || fit::predicts_any(&fault.add_to(right.clone()), sample().copied())
        });
        let crashes = case.tally.observations.iter().any(|seen| matches!(seen.wrong, Some(Got::Crash(_))));
        let mut suspects = Self { case, right, faults, fits: Vec::new(), with_crashes: crashes };
        if case.unsteady.is_some() {
            return suspects;
        }
        suspects.search();
        // A table is blamed only where no one fault of the catalogue fits.
        if suspects.fits.first().is_none_or(|fit| fit.len() > 1)
            && let Some(cells) =
                super::cells::inferred(&case.subject.op.rule, &suspects.right, &case.tally.observations)
        {
            suspects.faults.push(cells);
            suspects.search();
        }
        if suspects.fits.is_empty() && crashes {
            suspects.with_crashes = false;
            suspects.search();
        }
        suspects
    }

    /// Whether a fault must account for an observation.
    pub fn is_evidence(&self, seen: &Observation) -> bool {
        match &seen.wrong {
            Some(Got::Crash(_)) => self.with_crashes,
            got => !got.iter().any(Got::is_breakdown),
        }
    }

    /// The rule with these faults.
    pub fn rule_with(&self, fit: &[usize]) -> Mutant {
        fit.iter().fold(self.right.clone(), |mutant, &at| self.faults[at].add_to(mutant))
    }

    fn search(&mut self) {
        let evidence: Vec<_> =
            self.case.tally.observations.iter().filter(|seen| self.is_evidence(seen)).collect();
        self.fits = fit::fits(&self.right, &self.faults, &evidence, &|fits| match fits.first() {
            Some(fit) if fits.len() > MOST_FITS[fit.len() - 1] => Vec::new(),
            Some(_) if self.case.tally.is_partial && self.case.is_cut_short => Vec::new(),
            Some(_) if self.case.tally.is_partial => self.confirmed(fits),
            _ => fits,
        });
    }

    /// The fits that also hold for the ordinary vectors that were not kept: a fit must fail just the same ones.
    fn confirmed(&self, fits: Vec<Fit>) -> Vec<Fit> {
        let tally = self.case.tally;
        let (mut failed, mut unseen) = (tally.failures, tally.family(ORDINARY.name).skipped);
        for seen in tally.observations.iter().filter(|seen| seen.wrong.is_some()) {
            // Edge vectors are all kept, and have been judged one by one.
            if seen.vector.edge.is_some() || !self.is_evidence(seen) {
                failed.remove(&seen.vector);
                unseen += u64::from(seen.vector.edge.is_none());
            }
        }
        let mut trials: Vec<_> =
            fits.iter().map(|fit| (self.rule_with(fit), Fingerprint::default(), 0)).collect();
        (self.case.replay)(&mut |vector| {
            for (rule, predicted, open) in trials.iter_mut().filter(|_| vector.edge.is_none()) {
                match rule.run(&vector.input, &vector.forged) {
                    Err(NoResult::Unpredictable) => *open += 1,
                    outcome if vector.is_failed_by(&outcome) => predicted.add(&vector),
                    _ => {}
                }
            }
        });
        let holds = |(_, predicted, open): &(Mutant, Fingerprint, u64)| match unseen + open {
            0 => *predicted == failed,
            // Where some outcomes are open or were not seen, only the numbers can be compared.
            _ => predicted.count <= failed.count + unseen && failed.count <= predicted.count + open,
        };
        fits.into_iter().zip(&trials).filter(|(_, trial)| holds(trial)).map(|(fit, _)| fit).collect()
    }
}
