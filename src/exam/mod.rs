//! Examines an implementation on its ops: asks the vectors, names the causes, and weighs what went unasked.

mod ask;
mod gaps;
mod reaim;
mod recheck;
mod supply;
mod unasked;

use std::sync::{Mutex, OnceLock};

use ask::Probes;
pub use ask::{Progress, ask_all};
use reaim::Rehashed;
pub use recheck::recheck;
use supply::Supply;
pub use supply::{Extent, Selection};
pub use unasked::Unasked;

use crate::diagnosis::{self, Case, Finding, Unsteady};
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
            unasked: gaps::unasked(self, &tally, findings.iter().any(|finding| finding.cause.is_some())),
            undefined: self.supply.undefined().iter().map(|edges| format!("{name}: {edges}")).collect(),
            is_unsteady: self.unsteady.get().is_some(),
            tally,
            findings,
        }
    }
}

/// The outcome of each exam, once it has been asked. A verifier may be found to follow any op of `library`.
pub fn conclude(exams: &[Exam<'_>], library: &Library) -> Vec<Outcome> {
    let tallies: Vec<Tally> = exams.iter().map(|exam| std::mem::take(&mut *lock(&exam.tally))).collect();
    let cases = exams.iter().zip(&tallies).map(|(exam, tally)| Case {
        subject: exam.subject,
        tally,
        replay: Box::new(|visit| exam.supply.vectors().for_each(visit)),
        library,
        unsteady: exam.unsteady.get().copied(),
        is_reaimed: exam.rehashed.get().is_some(),
        is_cut_short: exam.implementation.was_interrupted(),
    });
    let findings = diagnosis::diagnose(&cases.collect::<Vec<_>>());
    exams
        .iter()
        .zip(tallies)
        .zip(findings)
        .map(|((exam, tally), findings)| exam.outcome(tally, findings))
        .collect()
}
