//! Examines an implementation on its ops: asks the vectors, names the causes, and weighs what went unasked.

mod ask;
mod gaps;
mod recheck;
mod supply;
mod unasked;

use std::sync::{Mutex, OnceLock};

use ask::Probes;
pub use ask::{Progress, ask_all};
pub use recheck::recheck;
use supply::Supply;
pub use supply::{Extent, Selection};
pub use unasked::Unasked;

use crate::diagnosis::{self, Case, Finding, Profile, Rehashed, Summon, Unsteady, Witness};
use crate::implementation::{Implementation, Subject};
use crate::observation::Tally;
use crate::scheme::Library;
use crate::sync::lock;

/// One op of one implementation, being examined.
pub struct Exam<'a> {
    implementation: &'a dyn Implementation,
    /// The index of `subject` in the implementation.
    index: usize,
    subject: &'a Subject,
    supply: Supply<'a>,
    pub tally: Mutex<Tally>,
    probes: Mutex<Probes>,
    /// How its answers change from call to call, if they do.
    unsteady: OnceLock<Unsteady>,
    /// How the verifier hashes, if that is known to be wrong.
    rehashed: OnceLock<Rehashed<'a>>,
}

/// What an exam found.
pub struct Outcome {
    pub tally: Tally,
    pub findings: Vec<Finding>,
    pub unasked: Vec<Unasked>,
    /// Why the exam cannot vouch for the op.
    pub untested: Vec<String>,
    /// The edges on which the rule gives no result.
    pub undefined: Vec<String>,
    pub is_unsteady: bool,
}

impl<'a> Exam<'a> {
    /// An exam for each subject of an implementation.
    pub fn all(implementation: &'a dyn Implementation, selection: &'a Selection) -> Vec<Self> {
        let exam = |(index, subject)| {
            let (tally, probes, unsteady, rehashed) = Default::default();
            let supply = Supply::new(implementation, index, selection);
            Self { implementation, index, subject, supply, tally, probes, unsteady, rehashed }
        };
        implementation.subjects().into_iter().enumerate().map(exam).collect()
    }

    /// What was wrong with a stored file of its vectors.
    pub fn take_error(&self) -> Option<anyhow::Error> {
        lock(&self.supply.error).take()
    }

    fn outcome(&self, tally: Tally, findings: Vec<Finding>) -> Outcome {
        let (name, counts) = (&self.subject.op.name, tally.counts());
        // Refusing what must be refused shows nothing, as a verifier that refuses everything does so too.
        let checked =
            counts.diverged + if self.supply.is_repeat() { counts.passed } else { tally.values_passed };
        let unknown = |id| format!("no vector has the id {id:?}; give the --seed and --random of its run");
        let untested = (checked == 0).then(|| format!("no vector with a result was checked on {name}"));
        Outcome {
            untested: untested
                .into_iter()
                .chain(self.supply.unknown_ids().into_iter().map(unknown))
                .collect(),
            unasked: gaps::unasked(self, &tally, findings.iter().any(Finding::is_predicted)),
            undefined: self.supply.undefined().iter().map(|edges| format!("{name}: {edges}")).collect(),
            is_unsteady: self.unsteady.get().is_some(),
            tally,
            findings,
        }
    }
}

/// An implementation in a new process, which is started only if diagnosis has a question.
struct Fresh<'a> {
    implementation: &'a dyn Implementation,
    started: OnceLock<Option<Box<dyn Implementation + Send + 'a>>>,
}

impl Summon for Fresh<'_> {
    fn summon(&self) -> Option<&dyn Implementation> {
        let fresh = self.started.get_or_init(|| self.implementation.afresh());
        Some(fresh.as_deref().map_or(self.implementation, |fresh| fresh))
    }
}

/// The outcome of each exam, once it has been asked. A verifier may be found to follow any op of `library`.
pub fn conclude(exams: &[Exam<'_>], library: &Library) -> Vec<Outcome> {
    let Some(&Exam { implementation, .. }) = exams.first() else { return Vec::new() };
    let can_forge: Vec<bool> = exams.iter().map(Exam::can_forge).collect();
    let tallies: Vec<Tally> = exams.iter().map(|exam| std::mem::take(&mut *lock(&exam.tally))).collect();
    let profiles: Vec<Profile> = exams.iter().map(|exam| Profile::new(&exam.subject.op, library)).collect();
    let (nobody, fresh) = (None, Fresh { implementation, started: OnceLock::new() });
    let cases = exams.iter().zip(&tallies).zip(&profiles).map(|((exam, tally), profile)| {
        // What a verifier says whose answers come and go is no evidence.
        let summon: &dyn Summon = if exam.unsteady.get().is_some() { &nobody } else { &fresh };
        let mut witness = Witness::new(summon, exam.index, implementation.is_slow(), tally);
        (witness.can_forge, witness.rehashed) = (can_forge[exam.index], exam.rehashed.get());
        Case {
            subject: exam.subject,
            profile,
            tally,
            replay: Box::new(|visit| exam.supply.vectors().for_each(visit)),
            witness,
            recheck: Box::new(|seen| exam.unsteady.get().copied().or_else(|| recheck::one(exam, seen))),
            only: exam.supply.only(),
            is_cut_short: implementation.was_interrupted(),
        }
    });
    let findings = diagnosis::diagnose(&cases.collect::<Vec<_>>());
    exams
        .iter()
        .zip(tallies)
        .zip(findings)
        .map(|((exam, tally), findings)| exam.outcome(tally, findings))
        .collect()
}
