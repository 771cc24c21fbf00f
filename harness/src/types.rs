//! The requests, replies and limits that a caller exchanges with the harness.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

/// The longest reply line, and the most that is kept of a command's stdout (7.3).
pub const MAX_REPLY_BYTES: usize = 16 << 20;

/// Hangs in a whole run, after which nothing more is asked (7.6).
pub(crate) const MAX_HANGS_IN_RUN: u32 = 6;

/// How long to wait, and how many processes may run.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The longest silence while replies are owed.
    pub timeout: Duration,
    /// The longest wait for a process to start.
    pub greeting_timeout: Duration,
    /// The most processes that answer at once.
    pub jobs: usize,
}

/// What a verifier says of itself (7.1).
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq)]
pub struct Greeting {
    /// The ops that the verifier answers.
    pub ops: Vec<String>,
    /// Whether the verifier takes forged digests.
    #[serde(default)]
    pub forged: bool,
    /// Whether the verifier shows its hashes when it is asked to.
    #[serde(default)]
    pub hashes: bool,
    /// For an op, the parameter names of the function behind it.
    #[serde(default)]
    pub params: BTreeMap<String, Vec<String>>,
    /// For an op, where the function behind it was written, as `FILE#ID` or `CLASS#METHOD`.
    #[serde(default)]
    pub origins: BTreeMap<String, String>,
    /// The numbers that are written in the compiled code of its only op.
    #[serde(default)]
    pub numbers: Vec<String>,
}

/// A question for a verifier.
pub trait Request: Send {
    /// The caller's index of the op, for budgets and breaches.
    fn op(&self) -> usize;
    /// ASCII `"op":…,"input":…`, without the braces and the id.
    fn body(&self) -> &[u8];
}

/// What became of a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply<'a> {
    /// The JSON text of `result` as it was written, or a command's stdout.
    Result(&'a str),
    /// The verifier refused the input.
    Refusal(String),
    /// The request could not be put to the code.
    Skip(String),
    /// The line, shortened, that was meant as the reply.
    Malformed(String),
    /// How the process died, and the end of its stderr.
    Crash(String),
    /// The process fell silent.
    Hang(String),
    /// The process lived on and ignored this request.
    Unanswered(String),
    /// The request was never asked or never settled, for one of a few fixed reasons. Counts as skipped.
    Unasked(String),
}

/// What a verifier did that belongs to no one request.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    /// Oddities to tell the user, which do not affect the verdict.
    pub notes: Vec<String>,
    /// Faults that make the run diverge.
    pub breaches: Vec<Breach>,
}

/// A fault against the protocol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    /// The [`Request::op`] at fault, where that is known.
    pub op: Option<usize>,
    /// What happened.
    pub what: String,
}

/// The reasons for [`Reply::Unasked`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Unasked {
    Interrupted,
    OpSpent,
    RunSpent,
    NoProcess,
}

impl From<Unasked> for Reply<'_> {
    fn from(reason: Unasked) -> Self {
        let sentence = match reason {
            Unasked::Interrupted => "the run was interrupted",
            Unasked::OpSpent => "the verifier crashed or fell silent too often on this op",
            Unasked::RunSpent => "the verifier crashed or fell silent too often in this run",
            Unasked::NoProcess => "the verifier could not be started again",
        };
        Reply::Unasked(sentence.to_owned())
    }
}
