//! The verifier, for the questions that diagnosis has after the run.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Rehashed;
use crate::implementation::{Implementation, Question};
use crate::observation::{Got, Hashed, Judgement, Observation, Tally};
use crate::sync::lock;
use crate::vector::Vector;

/// The most questions for one op: where each takes a process or a request, and where they are cheap.
const BUDGETS: [usize; 2] = [18, 20_000];

/// Gives the implementation to question, which it may have to start.
pub trait Summon: Sync {
    fn summon(&self) -> Option<&dyn Implementation>;
}

impl Summon for Option<&dyn Implementation> {
    fn summon(&self) -> Option<&dyn Implementation> {
        *self
    }
}

pub struct Witness<'a> {
    summon: &'a dyn Summon,
    /// The index of the op in the implementation.
    subject: usize,
    is_slow: bool,
    /// Whether forged digests are known to take.
    pub can_forge: bool,
    /// How it hashes, if that is known to be wrong.
    pub rehashed: Option<&'a Rehashed<'a>>,
    /// How many more questions it gets.
    left: AtomicUsize,
}

impl<'a> Witness<'a> {
    /// A verifier that has crashed or hung gets no questions, as each more would cost a process or a timeout.
    pub fn new(summon: &'a dyn Summon, subject: usize, is_slow: bool, tally: &Tally) -> Self {
        let has_broken = tally.observations.iter().flat_map(|seen| &seen.wrong).any(Got::is_breakdown);
        let left = if has_broken { 0 } else { BUDGETS[usize::from(!is_slow)] };
        Self { summon, subject, is_slow, can_forge: false, rehashed: None, left: left.into() }
    }

    /// So many questions, or a few where each is slow.
    pub(super) fn share(&self, questions: usize) -> usize {
        if self.is_slow { questions.min(3) } else { questions }.min(self.left.load(Relaxed))
    }

    /// Whether there are questions enough for experiments with forged digests.
    pub(super) fn can_experiment(&self) -> bool {
        self.can_forge && !self.is_slow && self.share(1) > 0
    }

    fn implementation(&self) -> Option<&'a dyn Implementation> {
        (self.share(1) > 0).then(|| self.summon.summon())?
    }

    /// What comes of each of these vectors, unless it cannot be asked.
    pub(super) fn ask(&self, mut vectors: Vec<Vector>) -> Vec<Option<Observation>> {
        let answers = Mutex::new(vec![None; vectors.len()]);
        if let Some(implementation) = (!vectors.is_empty()).then(|| self.implementation()).flatten() {
            vectors.truncate(self.left.load(Relaxed));
            self.left.fetch_sub(vectors.len(), Relaxed);
            let subject = implementation.subjects()[self.subject];
            vectors.iter_mut().flat_map(|it| &mut it.expected).for_each(|right| subject.order(right));
            self.rehashed.inspect(|rehashed| rehashed.aim(&|it| self.hashes(it), &mut vectors));
            let key = |vector: &Vector| (vector.input.clone(), vector.forged.clone());
            let places: HashMap<_, _> = vectors.iter().map(key).zip(0..).collect();
            let mut questions = vectors
                .into_iter()
                .filter(|vector| {
                    (self.can_forge || vector.forged.is_empty()) && !implementation.was_interrupted()
                })
                .map(|vector| Question { subject: self.subject, mark: self.subject, vector });
            // A verifier that can no longer be reached has given its evidence.
            drop(implementation.ask(&mut questions, &|Question { vector, .. }, response| {
                let wrong = match response.judge(&vector) {
                    Judgement::Passed => None,
                    Judgement::Diverged(got) if got.is_breakdown() => return self.left.store(0, Relaxed),
                    Judgement::Diverged(got) => Some(got),
                    Judgement::Unasked(..) => return,
                };
                let place: usize = places[&key(&vector)];
                lock(&answers)[place] = Some(Observation { vector, wrong });
            }));
        }
        std::mem::take(&mut lock(&answers))
    }

    /// The hashes that it computes for each of these vectors, if it can show them.
    pub(super) fn hashes(&self, vectors: &[&Vector]) -> Option<Vec<Vec<Hashed>>> {
        self.implementation().filter(|_| !self.is_slow)?.hashes(self.subject, vectors)
    }
}
