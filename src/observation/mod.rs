//! What an implementation did with each vector, and what that comes to.

mod tally;

use std::fmt;

use serde::Serialize;

pub use tally::{Counts, Fingerprint, Observation, Skipped, Tally};

use crate::engine::HashCall;
use crate::rule::Digest;
use crate::value::Value;
use crate::vector::{Given, Ruling, Vector};

const ODD_SEED: &str = "the verifier refuses a seed that is not 64 hex digits, as it may (clause 1.1)";

/// What a verifier did with a vector.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Got {
    /// An answer, in the op's own unit.
    Answer(Value),
    /// A refusal, with its words.
    Refusal(String),
    /// Output that is no answer.
    Malformed(String),
    /// The process died, in this way.
    Crash(String),
    /// The process fell silent.
    Hang(String),
    /// The process lived on, but never replied.
    Unanswered(String),
}

/// One hash that a verifier has shown itself to compute (clause 7.7).
#[derive(Clone, Debug)]
pub struct Hashed {
    pub call: HashCall,
    /// What it comes to, before any forging.
    pub digest: Digest,
}

/// Why something went unasked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gap {
    /// The user's own options leave it out.
    Chosen,
    /// The verifier's interface cannot carry the input.
    Uncarried,
    /// The verifier refused an input that the rule lets it refuse.
    Excused,
    /// The vector needs a forged digest, which does not reach this verifier.
    Unforged,
    /// A slow verifier got a small set of vectors.
    LeftOut,
    /// The verifier skipped an input that its users could enter.
    Declined,
    /// The verifier could not be reached, or broke down so often that the run gave up.
    Lost,
}

/// What came of a question, before it is judged.
#[derive(Clone, Debug)]
pub enum Response {
    Got(Got),
    /// The question never got to the code, for this reason.
    Unasked(Gap, String),
}

/// What one vector comes to.
#[derive(Clone, Debug)]
pub enum Judgement {
    /// The right answer, or the refusal that was due.
    Passed,
    Diverged(Got),
    /// The vector was not tested, for this reason.
    Unasked(Gap, String),
}

impl Response {
    pub fn judge(self, vector: &Vector) -> Judgement {
        let got = match self {
            Self::Got(got) => got,
            Self::Unasked(gap, why) => return Judgement::Unasked(gap, why),
        };
        let ruling = match &got {
            Got::Answer(answer) => vector.judge(Given::Answer(answer)),
            Got::Refusal(_) => vector.judge(Given::Refusal),
            _ => Ruling::Wrong,
        };
        match ruling {
            Ruling::Right => Judgement::Passed,
            Ruling::Wrong => Judgement::Diverged(got),
            Ruling::Excused => Judgement::Unasked(Gap::Excused, ODD_SEED.to_owned()),
        }
    }
}

impl Got {
    /// Whether the verifier did not reply at all.
    pub fn is_breakdown(&self) -> bool {
        matches!(self, Self::Crash(_) | Self::Hang(_) | Self::Unanswered(_))
    }

    /// What kind of thing it is, in a word or two.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Answer(_) => "wrong answer",
            Self::Refusal(_) => "refusal",
            Self::Malformed(_) => "malformed reply",
            Self::Crash(_) => "crash",
            Self::Hang(_) => "hang",
            Self::Unanswered(_) => "no reply",
        }
    }
}

impl fmt::Display for Got {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Answer(answer) => f.write_str(&answer.json()),
            Self::Refusal(how)
            | Self::Malformed(how)
            | Self::Crash(how)
            | Self::Hang(how)
            | Self::Unanswered(how) => {
                write!(f, "{}: {how}", self.kind())
            }
        }
    }
}
