//! Puts the vectors of some ops to one verifier: the real seeds first, and then, where forging takes, the rest.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fairvec_harness::{Reply, StartError};
use sha2::{Digest, Sha256};

use super::lock;
use super::supply::Supply;
use super::tally::{Judgement, Tally, judge};
use crate::edges::probes;
use crate::vectors::{Vector, write_ascii};
use crate::verifier::{Link, Subject};

/// One op of one verifier, being checked.
pub(super) struct Job<'a> {
    pub subject: &'a Subject,
    pub supply: Supply<'a>,
    pub tally: Mutex<Tally>,
    /// How many of its vectors are forged.
    forged: AtomicUsize,
    /// How many probes were sent, and how many came back as forged.
    probes: [AtomicUsize; 2],
}

impl<'a> Job<'a> {
    pub fn new(subject: &'a Subject, supply: Supply<'a>) -> Self {
        Self {
            subject,
            supply,
            tally: Mutex::default(),
            forged: AtomicUsize::new(0),
            probes: Default::default(),
        }
    }

    /// Why its forged vectors cannot be asked, if they cannot (clause 7.5).
    fn unforgeable(&self, link: &Link) -> Option<&'static str> {
        let [sent, taken] = self.probes.each_ref().map(|count| count.load(Relaxed));
        // A verifier that is wrong on real seeds is wrong on some probes too, and fails either way.
        let is_faulty = lock(&self.tally).counts().diverged > 0;
        match link.greeting() {
            None => Some("forged digests cannot reach a command line"),
            Some(greeting) if !greeting.forged => {
                Some("the verifier does not take forged digests (clause 7.5)")
            }
            Some(_) if sent > 0 && (taken == sent || is_faulty && taken * 5 >= sent * 2) => None,
            Some(_) if fairvec_harness::interrupted() => Some("the run was interrupted"),
            Some(_) => Some("a probe showed that forged digests do not take in this verifier (clause 7.5)"),
        }
    }
}

/// Asks all the vectors of all the jobs, and adds them to `digest`.
pub(super) fn ask_all(
    link: &mut Link,
    jobs: &[Job<'_>],
    digest: &mut Sha256,
    progress: &(dyn Fn(&str) + Sync),
) -> Result<(), StartError> {
    let on_reply = |((at, is_probe), vector): ((usize, bool), Vector), reply: Reply<'_>| {
        let job: &Job<'_> = &jobs[at];
        match judge(job.subject, &vector, reply) {
            judgement if is_probe => {
                drop(job.probes[1].fetch_add(matches!(judgement, Judgement::Passed).into(), Relaxed))
            }
            judgement => lock(&job.tally).record(vector, judgement),
        }
        progress(&job.subject.op.name);
    };

    let (digest, mut line) = (Mutex::new(digest), Vec::new());
    let all = jobs
        .iter()
        .enumerate()
        .flat_map(|(at, job)| job.supply.vectors().map(move |vector| (at, job, vector)));
    let real = all.filter_map(|(at, job, vector)| {
        line.clear();
        vector.write_request(&job.subject.op, &mut line);
        write_ascii(&mut line, &vector.expected);
        lock(&digest).update(&line);
        if !vector.forged.is_empty() {
            job.forged.fetch_add(1, Relaxed);
        }
        vector.forged.is_empty().then_some((at, job.subject, ((at, false), vector)))
    });
    // Probes have a budget of their own, since a verifier that they crash has done nothing wrong.
    let forges = link.greeting().is_some_and(|greeting| greeting.forged);
    let probed = jobs.iter().enumerate().filter(|(_, job)| forges && job.forged.load(Relaxed) > 0).flat_map(
        |(at, job)| {
            let probes = probes(&job.subject.op);
            job.probes[0].store(probes.len(), Relaxed);
            probes.into_iter().map(move |mut probe| {
                probe.expected.iter_mut().for_each(|expected| job.subject.reading.order(expected));
                (jobs.len() + at, job.subject, ((at, true), probe))
            })
        },
    );
    link.ask(real.chain(probed), &on_reply)?;

    let reasons: Vec<_> = jobs.iter().map(|job| job.unforgeable(link)).collect();
    let all = jobs.iter().enumerate().flat_map(|(at, job)| {
        job.supply
            .vectors()
            .filter(|vector| !vector.forged.is_empty())
            .take(job.forged.load(Relaxed))
            .map(move |vector| (at, vector))
    });
    let forged = all.filter_map(|(at, vector)| match reasons[at] {
        Some(why) => (on_reply(((at, false), vector), Reply::Skip(why.to_owned())), None).1,
        None => Some((at, jobs[at].subject, ((at, false), vector))),
    });
    link.ask(forged, &on_reply)
}
