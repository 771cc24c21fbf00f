//! Puts the vectors of some ops to one verifier: the real seeds first, and then, where forging takes, the
//! rest.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use fairvec_harness::{Reply, StartError};
use sha2::{Digest, Sha256};

use super::supply::Supply;
use super::tally::{Judgement, Tally, judge};
use super::{Progress, Settings, lock};
use crate::edges::probes;
use crate::vectors::{Vector, write_ascii};
use crate::verifier::{Check, Link, Subject};

/// One op of one verifier, being checked.
pub(super) struct Job<'a> {
    pub check: &'a Check,
    pub subject: &'a Subject,
    pub supply: Supply<'a>,
    pub tally: Mutex<Tally>,
    /// How many of its vectors are forged.
    forged: AtomicUsize,
    probes_sent: AtomicUsize,
    /// How many probes were answered as their forged digests say.
    probes_taken: AtomicUsize,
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
        let (tally, forged, probes_sent, probes_taken) = Default::default();
        Self { check, subject, supply, tally, forged, probes_sent, probes_taken }
    }

    /// Its vectors with real seeds. All its vectors are counted and added to `digest` on the way.
    fn real(&self, digest: &Mutex<Sha256>) -> impl Iterator<Item = Vector> + Send {
        let mut line = Vec::new();
        self.supply.vectors().filter(move |vector| {
            line.clear();
            vector.write_request(&self.subject.op, &mut line);
            write_ascii(&mut line, &vector.expected);
            lock(digest).update(&line);
            if !vector.forged.is_empty() {
                self.forged.fetch_add(1, Relaxed);
            }
            vector.forged.is_empty()
        })
    }

    /// Its forged vectors, once [`Job::real`] has counted them.
    fn forged(&self) -> impl Iterator<Item = Vector> + Send {
        self.supply.vectors().filter(|vector| !vector.forged.is_empty()).take(self.forged.load(Relaxed))
    }

    /// Its probes, if it has forged vectors.
    fn probes(&self) -> Vec<Vector> {
        let mut probes = if self.forged.load(Relaxed) > 0 { probes(&self.subject.op) } else { Vec::new() };
        probes
            .iter_mut()
            .flat_map(|probe| &mut probe.expected)
            .for_each(|right| self.subject.reading.order(right));
        self.probes_sent.store(probes.len(), Relaxed);
        probes
    }

    /// Why its forged vectors cannot be asked, if they cannot (clause 7.5).
    fn unforgeable(&self, link: &Link) -> Option<&'static str> {
        let (sent, taken) = (self.probes_sent.load(Relaxed), self.probes_taken.load(Relaxed));
        // A verifier that is wrong on real seeds is wrong on some probes too, and fails either way.
        let counts = lock(&self.tally).counts();
        let (is_faulty, is_lost) =
            (counts.diverged > 0 || self.supply.is_repeat(), counts.diverged > counts.passed);
        match link.greeting() {
            None => Some("forged digests cannot reach a command line"),
            Some(greeting) if !greeting.forged => {
                Some("the verifier does not take forged digests (clause 7.5)")
            }
            Some(_) if sent > 0 && (taken == sent || is_faulty && taken * 3 >= sent) => None,
            Some(_) if fairvec_harness::interrupted() => Some("the run was interrupted"),
            Some(_) if is_lost => Some("with so many wrong answers, no probe can show that forging takes"),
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
            (Purpose::Probe(_), Judgement::Passed) => _ = job.probes_taken.fetch_add(1, Relaxed),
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

    let forges = link.greeting().is_some_and(|greeting| greeting.forged);
    let real = (0..jobs.len()).flat_map(|at| jobs[at].real(digest).map(question(Purpose::Vector(at))));
    let probed = (0..jobs.len()).filter(|_| forges);
    let probes = probed.flat_map(|at| jobs[at].probes().into_iter().map(question(Purpose::Probe(at))));
    link.ask(real.chain(probes), &on_reply)?;

    let mut forgeable = Vec::new();
    for (at, job) in jobs.iter().enumerate() {
        match job.unforgeable(link) {
            Some(why) => job
                .forged()
                .for_each(|vector| on_reply((Purpose::Vector(at), vector), Reply::Skip(why.into()))),
            None => forgeable.push(at),
        }
    }
    link.ask(
        forgeable.into_iter().flat_map(|at| jobs[at].forged().map(question(Purpose::Vector(at)))),
        &on_reply,
    )
}
