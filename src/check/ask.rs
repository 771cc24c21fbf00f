//! Puts the vectors of some ops to one verifier: the real seeds first, and then, where forging takes, the
//! rest.

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use fairvec_harness::{Reply, StartError};
use sha2::{Digest, Sha256};

use super::judge::{Judgement, judge};
use super::reaim::Rehashed;
use super::recheck::Unsteady;
use super::supply::Supply;
use super::tally::Tally;
use super::{Progress, Settings, lock};
use crate::edges::probes;
use crate::reference::{Answer, Input};
use crate::report::{Gap, Got};
use crate::vectors::family::ORDINARY;
use crate::vectors::{Vector, write_ascii};
use crate::verifier::{Check, Link, Subject};

/// One op of one verifier, being checked.
pub(super) struct Job<'a> {
    pub check: &'a Check,
    pub subject: &'a Subject,
    pub supply: Supply<'a>,
    pub tally: Mutex<Tally>,
    /// How its answers change from call to call, if they do.
    pub unsteady: OnceLock<Unsteady>,
    /// How the verifier hashes, if that is known to be wrong.
    rehashed: OnceLock<Rehashed<'a>>,
    /// How many of its vectors are forged.
    forged: AtomicUsize,
    probes_sent: AtomicUsize,
    /// How many probes were answered as their forged digests say.
    probes_taken: AtomicUsize,
    /// The wrong answers to each probe's inputs, asked with its forged digests and without.
    probes_missed: Mutex<HashMap<Vec<Input>, Vec<Answer>>>,
}

/// What a request is for: the position of its job.
#[derive(Clone, Copy)]
enum Purpose {
    Vector(usize),
    Probe(usize),
}

impl<'a> Job<'a> {
    pub fn new(check: &'a Check, subject: &'a Subject, settings: &'a Settings) -> Self {
        let supply = Supply::new(subject, settings, check.is_command_line(&settings.library));
        let (tally, unsteady, rehashed, forged, probes_sent, probes_taken, probes_missed) =
            Default::default();
        Self {
            check,
            subject,
            supply,
            tally,
            unsteady,
            rehashed,
            forged,
            probes_sent,
            probes_taken,
            probes_missed,
        }
    }

    /// Whether its edge vectors were made anew for the way in which the verifier hashes.
    pub fn is_reaimed(&self) -> bool {
        self.rehashed.get().is_some()
    }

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
                None => _ = self.forged.fetch_add(1, Relaxed),
            }
            None
        })
    }

    /// Its forged vectors, once [`Job::real`] has counted them.
    fn forged(&self) -> impl Iterator<Item = Vector> + Send {
        let is_wanted = |it: &Vector| !it.forged.is_empty() && self.subject.op.rule.keeps_pins(&it.input);
        self.supply.vectors().filter(is_wanted).take(self.forged.load(Relaxed))
    }

    /// A vector that was not made by the supply, as it is to be asked.
    fn prepared(&self, mut vector: Vector) -> Vector {
        vector.expected.iter_mut().for_each(|right| self.subject.reading.order(right));
        match self.rehashed.get() {
            Some(rehashed) if !vector.forged.is_empty() => rehashed.aim(vector),
            _ => vector,
        }
    }

    /// Its probes, if it has forged vectors.
    fn probes(&self) -> Vec<Vector> {
        let probes = if self.forged.load(Relaxed) > 0 { probes(&self.subject.op) } else { Vec::new() };
        self.probes_sent.store(probes.len(), Relaxed);
        // A verifier that is often wrong shows a forgery by giving another wrong answer than without it.
        let is_faulty = lock(&self.tally).family(ORDINARY.name).diverged > 0;
        let twins = probes.iter().filter(|_| is_faulty).map(|probe| Vector {
            forged: Vec::new(),
            expected: None,
            ..probe.clone()
        });
        [probes.clone(), twins.collect()].concat()
    }

    /// Why its forged vectors cannot be asked, if they cannot (clause 7.5).
    fn unforgeable(&self, link: &Link) -> Option<&'static str> {
        let changed =
            lock(&self.probes_missed).values().filter(|both| matches!(&both[..], [a, b] if a != b)).count();
        let (sent, taken) = (self.probes_sent.load(Relaxed), self.probes_taken.load(Relaxed) + changed);
        // A verifier that is wrong on real seeds is wrong on some probes too, and fails either way.
        let tally = lock(&self.tally);
        let is_faulty = tally.failures.count > 0 || self.supply.is_repeat();
        match link.greeting() {
            None => Some("forged digests cannot reach a command line"),
            Some(greeting) if !greeting.forged => {
                Some("the verifier does not take forged digests (clause 7.5)")
            }
            // With no probe, no forged digest changes an answer, so it does not matter whether one takes.
            Some(_) if taken == sent || is_faulty && taken * 3 >= sent => None,
            Some(_) if fairvec_harness::interrupted() => Some("the run was interrupted"),
            Some(_) if tally.values_passed == 0 || tally.is_right_only_by_chance() => {
                Some("with so few right answers, no probe can show that forging takes")
            }
            Some(_) => Some("a probe showed that forged digests do not take in this verifier (clause 7.5)"),
        }
    }
}

/// Asks all the vectors of all the jobs, and adds them to `digest`.
pub(super) fn ask_all(
    link: &mut Link,
    jobs: &[Job<'_>],
    digest: &Mutex<Sha256>,
    progress: Progress<'_>,
) -> Result<(), StartError> {
    let on_reply = |(purpose, vector): (Purpose, Vector), reply: Reply<'_>| {
        let (Purpose::Vector(at) | Purpose::Probe(at)) = purpose;
        let job = &jobs[at];
        match (purpose, judge(job.subject, &vector, reply)) {
            (Purpose::Vector(_), judgement) => lock(&job.tally).record(vector, judgement),
            (Purpose::Probe(_), Judgement::Diverged(Got::Answer(answer))) => {
                lock(&job.probes_missed).entry(vector.input).or_default().push(answer);
            }
            (Purpose::Probe(_), Judgement::Passed) if !vector.forged.is_empty() => {
                _ = job.probes_taken.fetch_add(1, Relaxed)
            }
            (Purpose::Probe(_), _) => {}
        }
        progress(&job.subject.op.name);
    };
    let question = |purpose: Purpose| {
        // Probes have a budget of their own, since a verifier that they crash has done nothing wrong.
        let (at, budget) = match purpose {
            Purpose::Vector(at) => (at, at),
            Purpose::Probe(at) => (at, jobs.len() + at),
        };
        move |vector| (budget, jobs[at].subject, (purpose, vector))
    };
    let prepared = |at: usize| move |vector| jobs[at].prepared(vector);

    link.ask(
        (0..jobs.len()).flat_map(|at| jobs[at].real(digest).map(question(Purpose::Vector(at)))),
        &on_reply,
    )?;
    for job in jobs.iter().filter(|job| !job.supply.is_repeat()) {
        let mut tally = lock(&job.tally);
        tally.withdraw_allowed_refusals();
        if let Some(rehashed) = Rehashed::find(&job.subject.op, &tally) {
            job.rehashed.get_or_init(|| rehashed);
        }
    }
    if link.greeting().is_some_and(|greeting| greeting.forged) {
        let probes =
            |at: usize| jobs[at].probes().into_iter().map(prepared(at)).map(question(Purpose::Probe(at)));
        link.ask((0..jobs.len()).flat_map(probes), &on_reply)?;
    }

    let mut rest: Vec<(usize, Box<dyn Iterator<Item = Vector> + Send>)> = Vec::new();
    for (at, job) in jobs.iter().enumerate() {
        match job.unforgeable(link) {
            Some(why) => {
                job.forged().for_each(|vector| job.skip(vector, Gap::Unforged, why));
                rest.push((at, Box::new(job.rehashed.get().into_iter().flat_map(Rehashed::real_seeds))));
            }
            None => rest.push((at, Box::new(job.forged()))),
        }
    }
    let rest = rest
        .into_iter()
        .flat_map(|(at, vectors)| vectors.map(prepared(at)).map(question(Purpose::Vector(at))));
    link.ask(rest, &on_reply)
}
