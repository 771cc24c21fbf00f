//! The one loop that asks: the real seeds first, and then, where forging takes, the forged vectors.

use std::collections::HashMap;
use std::sync::Mutex;

use sha2::{Digest, Sha256};

use super::Exam;
use crate::diagnosis::{Rehashed, Witness};
use crate::edges;
use crate::implementation::Question;
use crate::observation::{Gap, Got, Judgement, Response};
use crate::sync::lock;
use crate::value::Value;
use crate::vector::Vector;
use crate::vector::family::ORDINARY;
use crate::vector::json::write_ascii;

/// So many ops are asked at a time, so that memory does not grow with their number.
const OPS_AT_ONCE: usize = 8;

/// Is called with the op's name for each vector that is done.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);

/// What is known of whether forged digests take in a verifier (clause 7.5).
#[derive(Default)]
pub(super) struct Probes {
    /// How many forged vectors wait for the outcome.
    waiting: usize,
    sent: usize,
    /// How many probes were answered as their forged digests say.
    taken: usize,
    /// The wrong answers to each probe's inputs, asked with its forged digests and without.
    missed: HashMap<Vec<Value>, Vec<Value>>,
}

impl Probes {
    fn record(&mut self, probe: Vector, judgement: Judgement) {
        match judgement {
            Judgement::Diverged(Got::Answer(answer)) => {
                self.missed.entry(probe.input).or_default().push(answer)
            }
            Judgement::Passed if !probe.forged.is_empty() => self.taken += 1,
            _ => {}
        }
    }
}

impl Exam<'_> {
    fn skip(&self, vector: Vector, gap: Gap, why: &str) {
        lock(&self.tally).record(vector, Judgement::Unasked(gap, why.to_owned()));
    }

    /// The vectors with real seeds that are to be asked. All are counted and added to `digest` on the way.
    fn real(&self, digest: &Mutex<Sha256>) -> impl Iterator<Item = Vector> + Send {
        let (mut line, mut why_not) = (Vec::new(), self.supply.sieve());
        self.supply.vectors().filter_map(move |vector| {
            line.clear();
            vector.write_request(&self.subject.op, &mut line);
            write_ascii(&mut line, &vector.expected);
            lock(digest).update(&line);
            match why_not(&vector) {
                Some((gap, why)) => self.skip(vector, gap, why),
                None if vector.forged.is_empty() => return Some(vector),
                None => lock(&self.probes).waiting += 1,
            }
            None
        })
    }

    /// The probes, if there are forged vectors to ask.
    fn probes(&self) -> Vec<Vector> {
        let mut state = lock(&self.probes);
        let probes = if state.waiting > 0 { edges::probes(&self.subject.op) } else { Vec::new() };
        state.sent = probes.len();
        // A verifier that is often wrong shows a forgery by giving another wrong answer than without it.
        let is_faulty = lock(&self.tally).family(ORDINARY.name).diverged > 0;
        let unforged = |probe: &Vector| Vector { forged: Vec::new(), expected: None, ..probe.clone() };
        [probes.clone(), probes.iter().filter(|_| is_faulty).map(unforged).collect()].concat()
    }

    /// Why the forged vectors cannot be asked, if they cannot.
    fn why_unforgeable(&self) -> Option<&'static str> {
        let (probes, tally) = (lock(&self.probes), lock(&self.tally));
        let taken = probes.taken
            + probes.missed.values().filter(|both| matches!(&both[..], [a, b] if a != b)).count();
        // A verifier that is wrong on real seeds is wrong on some probes too, and fails either way.
        let is_faulty = tally.failures.count > 0 || self.supply.is_repeat();
        self.implementation.why_unforgeable().or(
            // With no probe, no forged digest changes an answer, so it does not matter whether one takes.
            if taken == probes.sent || is_faulty && taken * 3 >= probes.sent {
                None
            } else if self.implementation.was_interrupted() {
                Some("the run was interrupted")
            } else if tally.values_passed == 0 || tally.is_right_only_by_chance() {
                Some("with so few right answers, no probe can show that forging takes")
            } else {
                Some("a probe showed that forged digests do not take in this verifier (clause 7.5)")
            },
        )
    }

    /// Whether probes have shown that forged digests take.
    pub(super) fn can_forge(&self) -> bool {
        lock(&self.probes).sent > 0 && self.why_unforgeable().is_none()
    }

    /// What is left to ask after the probes: the forged vectors, or else real seeds under a faulty hashing.
    fn rest(&self) -> Vec<Vector> {
        let is_wanted = |it: &Vector| !it.forged.is_empty() && self.subject.op.rule.keeps_pins(&it.input);
        let waiting = lock(&self.probes).waiting;
        let forged = self.supply.vectors().filter(is_wanted).take(waiting);
        let Some(why) = self.why_unforgeable() else { return forged.collect() };
        forged.for_each(|vector| self.skip(vector, Gap::Unforged, why));
        self.rehashed.get().map(Rehashed::real_seeds).unwrap_or_default()
    }

    /// Some vectors that did not come straight from the supply, as they are to be asked.
    fn prepared(&self, mut vectors: Vec<Vector>) -> Vec<Question> {
        vectors.iter_mut().flat_map(|it| &mut it.expected).for_each(|right| self.subject.order(right));
        let show = |vectors: &[&Vector]| self.implementation.hashes(self.index, vectors);
        self.rehashed.get().inspect(|rehashed| rehashed.aim(&show, &mut vectors));
        vectors.into_iter().map(|vector| self.question(vector)).collect()
    }

    fn question(&self, vector: Vector) -> Question {
        Question { subject: self.index, mark: self.index, vector }
    }
}

/// Asks the vectors of all the exams of one implementation, and adds them to `digest`.
pub fn ask_all(exams: &[Exam<'_>], digest: &Mutex<Sha256>, progress: Progress<'_>) -> Result<(), String> {
    for some in exams.chunks(OPS_AT_ONCE) {
        ask_some(some, exams, digest, progress)?;
        if exams.len() > OPS_AT_ONCE {
            some.iter().for_each(|exam| lock(&exam.tally).forget_if_clean());
        }
    }
    Ok(())
}

/// Asks `exams`, which are some of `all`.
fn ask_some(
    exams: &[Exam<'_>],
    all: &[Exam<'_>],
    digest: &Mutex<Sha256>,
    progress: Progress<'_>,
) -> Result<(), String> {
    let implementation = exams[0].implementation;
    let on_response = &|Question { subject, mark, vector }, response: Response| {
        let (exam, judgement) = (&all[subject], response.judge(&vector));
        match mark == subject {
            true => lock(&exam.tally).record(vector, judgement),
            false => lock(&exam.probes).record(vector, judgement),
        }
        progress(&exam.subject.op.name);
    };
    implementation
        .ask(&mut exams.iter().flat_map(|exam| exam.real(digest).map(|it| exam.question(it))), on_response)?;
    for exam in exams.iter().filter(|exam| !exam.supply.is_repeat()) {
        let mut tally = lock(&exam.tally);
        tally.withdraw_allowed_refusals();
        let summon = Some(implementation);
        let mut witness = Witness::new(&summon, exam.index, implementation.is_slow(), &tally);
        witness.can_forge = implementation.why_unforgeable().is_none();
        if let Some(rehashed) = Rehashed::find(&exam.subject.op, &tally, &witness) {
            exam.rehashed.get_or_init(|| rehashed);
        }
    }
    if implementation.why_unforgeable().is_none() {
        // Probes have marks of their own, since a verifier that they crash has done nothing wrong.
        let probes = exams.iter().flat_map(|exam| exam.prepared(exam.probes()));
        let probes = Vec::from_iter(probes.map(|it| Question { mark: all.len() + it.subject, ..it }));
        implementation.ask(&mut probes.into_iter(), on_response)?;
    }
    let rest: Vec<_> = exams.iter().flat_map(|exam| exam.prepared(exam.rest())).collect();
    implementation.ask(&mut rest.into_iter(), on_response)
}
