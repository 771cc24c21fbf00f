//! The search for what is wrong with one op: faults as far as they predict, and then the place of the rest.

use std::borrow::Cow;

use rayon::prelude::*;

use super::clue::{Agreement, Clue};
use super::fit::{self, Fit, Fitter, LEAST_EVIDENCE};
use super::hashes::{Alignment, spread};
use super::place::{self, Placed};
use super::{Case, cells, numbers, refute};
use crate::faults::{self, Fault, Mutant, Scope};
use crate::observation::{Fingerprint, Got, Observation};
use crate::value::NoResult;
use crate::vector::Vector;
use crate::vector::family::ORDINARY;

/// If more than this many single faults, or pairs, fit, the answers say too little to name any.
const MOST_FITS: [usize; 2] = [24, 96];
/// The most faults that are named on one op.
const MOST_FAULTS: usize = 8;
/// How often fresh vectors are asked in the hope of refuting what fits.
const MOST_TRIALS: usize = 3;
/// For how many rounds of a plain op the verifier's hashes are read.
const MOST_VIEWED: usize = 8000;

pub(super) struct Inquiry<'a> {
    pub case: &'a Case<'a>,
    /// The rule, with its lists in the order in which they are compared.
    pub right: Mutant,
    pub faults: Cow<'a, [Fault]>,
    pub clues: Vec<Clue>,
    /// How the verifier's hashes line up with the rule's, if they are in view.
    pub alignment: Option<Alignment>,
    /// The sets of faults that explain the most, each as well as the others.
    pub fits: Vec<Fit>,
    /// The faults that fitted the run's own vectors, and have been set aside for a better account.
    pub set_aside: Vec<String>,
    /// The failures that the fits leave, in groups.
    pub placed: Vec<Placed>,
    /// Whether the fits hold for the ordinary vectors that were not kept.
    pub explains_unkept: bool,
    measured: Vec<f64>,
    trials: usize,
}

impl<'a> Inquiry<'a> {
    pub fn of(case: &'a Case<'a>) -> Self {
        let right = Mutant::from(&case.subject.op.rule);
        let clue = |seen: &Observation| Clue::new(case.subject, seen.clone(), false);
        let mut inquiry = Self {
            case,
            right: if case.subject.is_sorted { right.sorted() } else { right },
            faults: Cow::Borrowed(&[]),
            clues: case.tally.observations.iter().map(clue).collect(),
            alignment: None,
            fits: Vec::new(),
            set_aside: Vec::new(),
            placed: Vec::new(),
            explains_unkept: false,
            measured: Vec::new(),
            trials: 0,
        };
        if inquiry.has_evidence() {
            inquiry.take_faults(case.profile.faults().into());
            inquiry.read_hashes();
            if let Some(plain) = place::plain(&inquiry) {
                let fits = inquiry.fitter(&[]).singles().concat();
                inquiry.set_aside = fits.into_iter().map(|at| inquiry.faults[at].name.clone()).collect();
                inquiry.placed.push(plain);
            } else {
                inquiry.search();
            }
        }
        inquiry.place_the_rest();
        inquiry
    }

    pub fn has_evidence(&self) -> bool {
        self.clues.len() >= LEAST_EVIDENCE && !(self.case.is_cut_short && self.case.tally.is_partial)
    }

    pub fn rule_with(&self, fit: &[usize]) -> Mutant {
        fit::rule_with(&self.right, &self.faults, fit)
    }

    /// The rule with the faults that have been named.
    pub fn best_rule(&self) -> Mutant {
        self.rule_with(self.fits.first().map_or(&[], Vec::as_slice))
    }

    fn fitter<'s>(&'s self, known: &'s [usize]) -> Fitter<'s> {
        Fitter::new(&self.right, &self.faults, known, &self.clues)
    }

    /// Asks more vectors, and gives a clue for each that was answered.
    pub fn ask(&self, vectors: Vec<Vector>) -> Vec<Option<Clue>> {
        let answers = self.case.witness.ask(vectors).into_iter();
        let mut clues: Vec<_> = answers.map(|seen| Some(Clue::new(self.case.subject, seen?, true))).collect();
        self.add_views(clues.iter_mut().flatten().collect());
        clues
    }

    fn add_views(&self, clues: Vec<&mut Clue>) {
        let Some(alignment) = self.alignment.filter(|_| !clues.is_empty()) else { return };
        let shown = self.case.witness.hashes(&Vec::from_iter(clues.iter().map(|clue| &clue.seen.vector)));
        for (clue, shown) in clues.into_iter().zip(shown.unwrap_or_default()) {
            clue.view = Some(alignment.view(&shown));
        }
    }

    fn read_hashes(&mut self) {
        let (witness, observations) = (&self.case.witness, &self.case.tally.observations);
        let find = || Alignment::find(&self.right, observations, &|vectors| witness.hashes(vectors));
        self.alignment = witness.rehashed.and_then(|it| it.alignment()).or_else(find);
        let mut clues = std::mem::take(&mut self.clues);
        let (failing, passing): (Vec<_>, Vec<_>) = clues.iter_mut().partition(|clue| clue.is_failure());
        // Where a pass is right by luck, its hashes still count.
        let passing = passing.into_iter().take(if failing.len() > 100 { usize::MAX } else { 0 });
        self.add_views(
            failing.into_iter().chain(passing).take(self.case.profile.affordable(MOST_VIEWED)).collect(),
        );
        self.clues = clues;
    }

    /// Sets the faults to try. Another casino's rule is one only if it predicts some failure, so each costs little.
    fn take_faults(&mut self, all: Cow<'a, [Fault]>) {
        let failures = spread(&Vec::from_iter(self.clues.iter().filter(|clue| clue.is_failure())), 12);
        let is_suspect = |fault: &&Fault| match fault.is_another_rule() {
            true => {
                let faulty = fault.add_to(self.right.clone());
                failures.iter().any(|clue| !clue.compare(&faulty).contradicts())
            }
            false => !self.case.subject.is_sorted || fault.scope != Scope::Order,
        };
        self.faults = all.iter().filter(is_suspect).cloned().collect();
    }

    /// Adds the faults whose numbers are measured on the open failures, and renumbers `known` to match.
    fn widen(&mut self, known: &mut [Vec<usize>]) {
        let fit = leads(known);
        let (rule, open) = (self.rule_with(&fit), self.fitter(&fit).open);
        let (measured, cells) = (numbers::measure(self, &rule, &open), cells::inferred(&rule, &self.clues));
        self.measured.extend(measured);
        let profile = self.case.profile;
        let mut all = faults::suspects(profile.op, profile.library, &self.measured);
        all.extend(self.faults.iter().filter(|fault| fault.is_of_cells()).cloned().chain(cells));
        let earlier = std::mem::take(&mut self.faults);
        self.take_faults(all.into());
        for at in known.iter_mut().flatten() {
            let fault = &earlier[*at];
            *at = self.faults.iter().position(|it| it.name == fault.name).unwrap_or_else(|| {
                self.faults.to_mut().push(fault.clone());
                self.faults.len() - 1
            });
        }
    }

    /// Names one fault after another until all is explained, or until no more is.
    fn search(&mut self) {
        // For each bug so far: the faults that explain it equally.
        let mut known: Vec<Vec<usize>> = Vec::new();
        while known.len() < MOST_FAULTS {
            let mut fits = self.unrefuted(&leads(&known), |fitter| fitter.singles());
            if fits.is_empty() {
                self.widen(&mut known);
                fits = self.unrefuted(&leads(&known), |fitter| fitter.singles());
            }
            if fits.is_empty() && known.is_empty() {
                fits = self.unrefuted(&[], |fitter| fitter.pairs());
            }
            if !fits.is_empty() {
                self.fits = self.confirmed(with_alternatives(fits, &known));
                self.explains_unkept = !self.fits.is_empty();
                return;
            }
            let next = self.fitter(&leads(&known)).partial(self.case.profile.affordable(200));
            if next.is_empty() {
                break;
            }
            known.push(next);
        }
        if !known.is_empty() {
            let pairs = self.unrefuted(&leads(&known), |fitter| fitter.pairs());
            self.fits = with_alternatives(if pairs.is_empty() { vec![leads(&known)] } else { pairs }, &known);
            self.explains_unkept = !self.confirmed(self.fits[..1].to_vec()).is_empty();
        }
    }

    /// What `find` gives, once fresh vectors have had their chance to refute it.
    fn unrefuted(&mut self, known: &[usize], find: impl Fn(&Fitter<'_>) -> Vec<Fit>) -> Vec<Fit> {
        let mut fits = find(&self.fitter(known));
        fits.sort_by_key(|fit| fit.iter().any(|&at| self.faults[at].is_unusual));
        if !fits.is_empty() && self.trials < MOST_TRIALS {
            self.trials += 1;
            let fresh = self.ask(refute::vectors(self, &fits));
            self.clues.extend(fresh.into_iter().flatten());
            let fitter = self.fitter(known);
            let (kept, refuted): (Vec<_>, Vec<_>) =
                fits.into_iter().partition(|fit| fitter.unpredicted(&self.rule_with(fit)).is_some());
            let names: Vec<_> = refuted.concat().into_iter().map(|at| self.faults[at].name.clone()).collect();
            self.set_aside.extend(names);
            fits = kept;
        }
        let usual: Vec<&Fit> =
            fits.iter().filter(|fit| fit.iter().all(|&at| !self.faults[at].is_unusual)).collect();
        if fits.first().is_some_and(|fit| usual.len() > MOST_FITS[fit.len() - known.len() - 1]) {
            return Vec::new();
        }
        // An unusual fault that no vector tells from a usual one is only another name for it.
        let first = usual.first().map(|fit| self.rule_with(fit));
        let is_own = |fit: &&Fit| {
            usual.contains(fit)
                || first.as_ref().is_none_or(|first| refute::could_part(self, first, &self.rule_with(fit)))
        };
        fits.par_iter().filter(is_own).cloned().collect()
    }

    /// Places the failures that the fits leave. A fault may be a mere part of a bug of the same stage that is left,
    /// as a limit one too low is of any lower limit, and then its name is taken back.
    fn place_the_rest(&mut self) {
        let plain = std::mem::take(&mut self.placed);
        loop {
            let rule = self.best_rule();
            let is_taken = |at: &usize| plain.iter().any(|placed| placed.clues.contains(at));
            let rest: Vec<usize> =
                (0..self.clues.len()).filter(|at| plain.is_empty() || !is_taken(at)).collect();
            let placed = place::groups(self, &rule, &rest);
            let fit = self.fits.first().cloned().unwrap_or_default();
            let is_refuted = placed.is_empty() && !self.explains_unkept
                || self.clues.iter().any(|clue| clue.is_fresh && clue.compare(&rule).contradicts())
                    && placed.is_empty();
            let Some(&doubted) = fit.iter().find(|&&at| is_refuted || self.may_be_part(at, &fit, &placed))
            else {
                self.placed = plain.into_iter().chain(placed).collect();
                return;
            };
            self.set_aside.push(self.faults[doubted].name.clone());
            self.fits.retain(|fit| fit.contains(&doubted));
            self.fits.iter_mut().for_each(|fit| fit.retain(|&at| at != doubted));
            self.fits.retain(|fit| !fit.is_empty());
            self.explains_unkept = false;
        }
    }

    fn may_be_part(&self, at: usize, fit: &[usize], placed: &[Placed]) -> bool {
        let fault = &self.faults[at];
        let alike = placed.iter().filter(|it| it.stage.is_none_or(|stage| stage == fault.stage));
        let left: Vec<&Clue> = alike.flat_map(|it| &it.clues).map(|&at| &self.clues[at]).collect();
        let left: Vec<&Clue> =
            left.into_iter().filter(|it| !it.seen.wrong.iter().any(Got::is_breakdown)).collect();
        if left.is_empty() || fault.scope == Scope::Clamp || fault.is_of_cells() {
            return false;
        }
        let others: Vec<usize> = fit.iter().copied().filter(|&other| other != at).collect();
        let (with, without) = (self.rule_with(fit), self.rule_with(&others));
        let is_own =
            |clue: &&Clue| clue.compare(&without).contradicts() && !clue.compare(&with).contradicts();
        let own: Vec<&Clue> = self.clues.iter().filter(is_own).collect();
        let ordinary = |clues: &[&Clue]| clues.iter().filter(|clue| clue.is_ordinary()).count();
        let throws = |clues: &[&Clue]| clues.iter().any(|clue| clue.answer().is_none());
        match fault.scope {
            Scope::Inputs => throws(&own) && throws(&left),
            _ => ordinary(&own) < 30.max(20 * ordinary(&left)),
        }
    }

    /// The fits that also hold for the ordinary vectors that were not kept: a fit must fail just the same ones.
    fn confirmed(&self, fits: Vec<Fit>) -> Vec<Fit> {
        let tally = self.case.tally;
        if !tally.is_partial {
            return fits;
        }
        let (mut failed, mut unseen, best) =
            (tally.failures, tally.family(ORDINARY.name).skipped, self.rule_with(&fits[0]));
        for clue in self.clues.iter().filter(|clue| clue.is_failure() && !clue.is_fresh) {
            // Edge vectors are all kept, and have been judged one by one.
            if !clue.is_ordinary() || clue.compare(&best).answer == Agreement::Ignores {
                failed.remove(&clue.seen.vector);
                unseen += u64::from(clue.is_ordinary());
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

/// The first fault for each bug.
fn leads(known: &[Vec<usize>]) -> Fit {
    let mut fit: Fit = known.iter().map(|equals| equals[0]).collect();
    fit.sort_unstable();
    fit
}

/// Some fits, and the first of them with each of a bug's other faults in the place of its first.
fn with_alternatives(mut fits: Vec<Fit>, known: &[Vec<usize>]) -> Vec<Fit> {
    for equals in known {
        for &other in &equals[1..] {
            let mut fit: Fit = fits[0].iter().map(|&at| if at == equals[0] { other } else { at }).collect();
            fit.sort_unstable();
            fits.push(fit);
        }
    }
    fits
}
