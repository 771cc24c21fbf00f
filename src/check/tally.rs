//! What came of one op's vectors, in bounded memory.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use fairvec_harness::Reply;

use crate::output::shortened;
use crate::reference::Answer;
use crate::report::{Counts, Got};
use crate::vectors::Vector;
use crate::verifier::Subject;

/// How many ordinary vectors are kept for diagnosis as they come, and how many more of those that fail.
const KEPT_ORDINARY: usize = 1024;
/// How many edge vectors are kept. Only a stored file can have more.
const KEPT_EDGES: usize = 20_000;
/// How many reasons for skipping are told apart.
const KEPT_REASONS: usize = 12;

/// How much is kept of what a verifier says.
const KEPT_TEXT: usize = 2000;

const ODD_SEED: &str = "the verifier refuses a seed that is not 64 hex digits, as it may (clause 1.1)";
const LOCALE: &str = "the command's locale garbles text that is not ASCII; run it under a UTF-8 one";

/// What one vector comes to.
#[derive(Clone, Debug)]
pub enum Judgement {
    /// The right answer, or the refusal that was due.
    Passed,
    /// Anything else that the verifier did.
    Diverged(Got),
    /// It was not tested, and why.
    Skipped(String),
    /// The run gave up before it got to it, and why. It counts as skipped.
    Unasked(String),
}

/// A vector that was tested.
#[derive(Clone, Debug)]
pub struct Observation {
    /// The vector.
    pub vector: Vector,
    /// What the verifier did, if that was wrong.
    pub wrong: Option<Got>,
}

/// Which vectors fail, in a form that does not grow with their number or depend on their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint {
    /// How many.
    pub count: u64,
    sum: u64,
}

impl Fingerprint {
    fn of(vector: &Vector) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&vector.input, &vector.forged).hash(&mut hasher);
        hasher.finish()
    }

    /// Adds a vector.
    pub fn add(&mut self, vector: &Vector) {
        (self.count, self.sum) = (self.count + 1, self.sum.wrapping_add(Self::of(vector)));
    }

    /// Takes out a vector that was added.
    pub fn remove(&mut self, vector: &Vector) {
        (self.count, self.sum) = (self.count - 1, self.sum.wrapping_sub(Self::of(vector)));
    }
}

/// The results of one op.
#[derive(Debug, Default)]
pub struct Tally {
    /// The counts of each family.
    pub families: Vec<(&'static str, Counts)>,
    /// How many vectors were skipped for each reason.
    pub skips: BTreeMap<String, u64>,
    /// Every edge vector that was tested, and some of the ordinary ones.
    pub observations: Vec<Observation>,
    /// Whether that is all that were tested.
    pub is_partial: bool,
    /// All the vectors that failed.
    pub failures: Fingerprint,
    /// How many of the skipped ones the run gave up on.
    pub unasked: u64,
    /// How many passed by giving a value, not by refusing.
    pub values_passed: u64,
    /// How many are kept of the edges, the first ordinary vectors, and the later failures.
    kept: [usize; 3],
}

/// Compares a reply with what the vector expects.
pub fn judge(subject: &Subject, vector: &Vector, reply: Reply<'_>) -> Judgement {
    Judgement::Diverged(match reply {
        Reply::Result(result) => return judge_result(subject, vector, result),
        Reply::Skip(why) => return Judgement::Skipped(shortened(&why, 200)),
        Reply::Unasked(why) => return Judgement::Unasked(why),
        Reply::Refusal(_) if vector.expected.is_none() => return Judgement::Passed,
        Reply::Refusal(_) if vector.may_refuse() => return Judgement::Skipped(ODD_SEED.to_owned()),
        Reply::Refusal(why) => Got::Refusal(shortened(&why, KEPT_TEXT)),
        Reply::Malformed(line) => Got::Malformed(shortened(&line, KEPT_TEXT)),
        Reply::Crash(how) => Got::Crash(how),
        Reply::Hang(how) => Got::Hang(how),
        Reply::Unanswered(how) => Got::Unanswered(how),
    })
}

fn judge_result(subject: &Subject, vector: &Vector, result: &str) -> Judgement {
    let expected = vector.expected.as_ref();
    // An answer far longer than the right one is not worth its memory.
    let is_huge = |answer: &Answer| {
        result.len() > KEPT_TEXT
            && answer.to_string().len() > KEPT_TEXT + 4 * expected.map_or(0, |right| right.to_string().len())
    };
    Judgement::Diverged(match subject.reading.answer(result, expected) {
        Ok(answer) if expected == Some(&answer) => return Judgement::Passed,
        Ok(answer) if subject.blames_locale(vector, &answer) => return Judgement::Skipped(LOCALE.to_owned()),
        Ok(answer) if is_huge(&answer) => Got::Malformed(shortened(&answer.to_string(), KEPT_TEXT)),
        Ok(answer) => Got::Answer(answer),
        Err(why) => Got::Malformed(why),
    })
}

impl Tally {
    /// Counts a vector.
    pub fn record(&mut self, vector: Vector, judgement: Judgement) {
        let family = vector.family().name;
        let at = self.families.iter().rposition(|(name, _)| *name == family).unwrap_or_else(|| {
            self.families.push((family, Counts::default()));
            self.families.len() - 1
        });
        let counts = &mut self.families[at].1;
        self.unasked += u64::from(matches!(judgement, Judgement::Unasked(_)));
        let wrong = match judgement {
            Judgement::Skipped(why) | Judgement::Unasked(why) => {
                counts.skipped += 1;
                let has_room = self.skips.len() < KEPT_REASONS || self.skips.contains_key(&why);
                *self.skips.entry(if has_room { why } else { "other reasons".to_owned() }).or_default() += 1;
                return;
            }
            Judgement::Passed => {
                counts.passed += 1;
                self.values_passed += u64::from(vector.expected.is_some());
                None
            }
            Judgement::Diverged(got) => {
                counts.diverged += 1;
                self.failures.add(&vector);
                Some(got)
            }
        };
        let wanted =
            [(vector.edge.is_some(), KEPT_EDGES), (true, KEPT_ORDINARY), (wrong.is_some(), KEPT_ORDINARY)];
        match wanted.iter().zip(&mut self.kept).find(|((wanted, most), kept)| *wanted && **kept < *most) {
            Some((_, kept)) => *kept += 1,
            // Crashes and hangs are few, and each must be shown.
            None if wrong.as_ref().is_some_and(Got::is_breakdown)
                && self.observations.len() < 2 * KEPT_EDGES => {}
            None => return self.is_partial = true,
        }
        self.observations.push(Observation { vector, wrong });
    }

    /// The counts of all families together.
    pub fn counts(&self) -> Counts {
        self.families.iter().map(|(_, counts)| *counts).sum()
    }

    /// The counts of one family.
    pub fn family(&self, name: &str) -> Counts {
        self.families.iter().filter(|(found, _)| *found == name).map(|(_, counts)| *counts).sum()
    }
}
