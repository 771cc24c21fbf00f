//! One thing that is wrong with one op.

use std::fmt;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use crate::explain::Trace;
use crate::output::counted;
use crate::reference::{Answer, Forgery, Input};
use crate::vectors::Reach;

/// What a verifier did in place of the right thing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Got {
    /// It gave this, in the op's own unit.
    Answer(Answer),
    /// It refused, in these words.
    Refusal(String),
    /// It gave something that is no answer.
    Malformed(String),
    /// It died, in this way.
    Crash(String),
    /// It fell silent.
    Hang(String),
    /// It lived on, but never replied.
    Unanswered(String),
}

/// Whether a finding fails the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// It does.
    Fails,
    /// Its cause is rarer than the gate cares about.
    Tolerated,
    /// The baseline accepts it.
    Accepted,
}

/// A fault that predicts all of a verifier's answers on an op.
#[derive(Clone, Debug)]
pub struct Cause {
    /// The fault's name.
    pub name: String,
    /// The widest reach of it and of those that fit as well.
    pub widest: Reach,
}

/// The simplest vector that shows a finding.
#[derive(Clone, Debug, Serialize)]
pub struct Example {
    /// Its id.
    pub id: String,
    /// Its family.
    pub family: &'static str,
    /// Its edge, unless it is ordinary.
    pub note: Option<String>,
    /// Its inputs.
    pub input: IndexMap<String, Input>,
    /// Its forged digests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forged: Vec<Forgery>,
    /// The right answer, or `None` for a refusal.
    pub expected: Option<Answer>,
    /// What the verifier did.
    pub got: Got,
    /// The command that asks it again.
    pub repeat: String,
    /// The command that shows its steps.
    pub explain: String,
    /// Whether only the whole run shows the failure again, and the vector's id does not.
    #[serde(skip)]
    pub needs_whole_run: bool,
    /// The faults that together give the wrong answer.
    #[serde(skip)]
    pub faults: Vec<String>,
    /// The inputs that are fixed, each as `NAME=VALUE`.
    #[serde(skip)]
    pub pins: Vec<String>,
    /// Its steps by the rule.
    #[serde(skip)]
    pub right: Trace,
    /// Its steps by the faulty rule, if the cause is known.
    #[serde(skip)]
    pub faulty: Option<Trace>,
}

/// One thing that is wrong with one op of one verifier.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The op.
    pub op: String,
    /// The fault, if one fits.
    #[serde(serialize_with = "name_only")]
    pub cause: Option<Cause>,
    /// The verifier.
    pub verifier: String,
    /// Whether it fails the run.
    pub standing: Standing,
    /// What is wrong, in a sentence.
    pub says: String,
    /// The clause of the spec.
    pub clause: Option<&'static str>,
    /// What to do, if the cause is known.
    pub fix: Option<&'static str>,
    /// Other faults, or pairs of them, that fit the answers as well.
    pub also_fits: Vec<String>,
    /// With no cause: what the failing vectors share that the passing ones lack.
    pub shared: Vec<String>,
    /// Options under which the answers would be right.
    pub hint: Option<String>,
    /// How often honest play gets there, unless no vector is to blame.
    pub reach: Option<Reach>,
    /// How many vectors show it.
    pub count: u64,
    /// The simplest of them.
    pub example: Option<Box<Example>>,
    /// Unless a fault predicts them: the family, id and wrong answer of those that were kept, for a baseline.
    #[serde(skip)]
    pub failures: Vec<(&'static str, String, String)>,
}

fn name_only<S: Serializer>(cause: &Option<Cause>, serializer: S) -> Result<S::Ok, S::Error> {
    cause.as_ref().map(|cause| &cause.name).serialize(serializer)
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
            Self::Answer(answer) => write!(f, "{answer}"),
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

impl Finding {
    /// A finding with no cause and no vector yet.
    pub fn new(op: &str, verifier: &str, says: String) -> Self {
        Self {
            op: op.to_owned(),
            cause: None,
            verifier: verifier.to_owned(),
            standing: Standing::Fails,
            says,
            clause: None,
            fix: None,
            also_fits: Vec::new(),
            shared: Vec::new(),
            hint: None,
            reach: None,
            count: 0,
            example: None,
            failures: Vec::new(),
        }
    }

    /// A breach of the protocol that no one vector causes.
    pub fn breach(op: &str, verifier: &str, what: String) -> Self {
        Self {
            clause: Some("7.6"),
            ..Self::new(op, verifier, format!("The verifier breaks the protocol: {what}"))
        }
    }

    /// The name of its cause, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.cause.as_ref().map(|cause| cause.name.as_str())
    }

    /// A heading for the problem that it leads.
    pub fn title(&self) -> String {
        let what = match (self.name(), &self.example) {
            (Some(name), _) if self.also_fits.is_empty() => name.to_owned(),
            (Some(name), _) => format!("{name}, or {}", counted(self.also_fits.len(), "other fault")),
            (None, Some(example)) if example.got.is_breakdown() => {
                format!("{} on {}", example.got.kind(), self.op)
            }
            (None, Some(_)) => format!("unknown cause on {}", self.op),
            (None, None) if self.clause.is_none() => format!("stale baseline entry on {}", self.op),
            (None, None) => self.op.clone(),
        };
        let reach = match self.reach {
            // With no fault to measure, only the edges that happen to fail speak of a rare one's reach.
            Some(reach) if self.cause.is_none() && reach.weight() < 1e-3 => format!(": {reach}, as a guess"),
            reach => reach.map(|reach| format!(": {reach}")).unwrap_or_default(),
        };
        match self.standing {
            Standing::Fails => format!("{what}{reach}"),
            Standing::Tolerated => format!("{what}{reach} (tolerated)"),
            Standing::Accepted => format!("{what}{reach} (accepted by the baseline)"),
        }
    }

    /// What there is to say of a problem, as labelled facts. The text is not yet safe to print.
    pub fn facts(problem: &[&Self]) -> Vec<(&'static str, String)> {
        let Some(lead) = problem.first() else { return Vec::new() };
        let is_shared = problem.iter().all(|finding| finding.verifier == lead.verifier);
        let place = |finding: &&Self| {
            let verifier = if is_shared { String::new() } else { format!(" of {}", finding.verifier) };
            format!("{}{verifier} ({})", finding.op, counted(finding.count, "vector"))
        };
        let mut facts = Vec::new();
        facts.extend(lead.hint.iter().map(|hint| ("Try", hint.clone())));
        facts.extend(lead.fix.map(|fix| ("Fix", fix.to_owned())));
        if !lead.also_fits.is_empty() {
            facts.push(("Or", format!("these fit the answers equally: {}", lead.also_fits.join(", "))));
        }
        facts.extend(lead.shared.iter().map(|shared| ("Pattern", shared.clone())));
        let Some(example) = &lead.example else { return facts };
        facts.push(("Shows on", problem.iter().map(place).collect::<Vec<_>>().join(", ")));
        let json =
            |input: &Input| crate::output::shortened(&serde_json::to_string(input).unwrap_or_default(), 140);
        facts
            .extend(example.input.iter().map(|(name, input)| ("Input", format!("{name} = {}", json(input)))));
        if let Some(first) = example.forged.first() {
            let more = if example.forged.len() > 1 {
                format!(" and {} more", example.forged.len() - 1)
            } else {
                String::new()
            };
            facts.push(("Forged", format!("{}{more}", first.digest)));
        }
        facts.extend(example.note.iter().map(|note| ("Edge", note.clone())));
        let right = example.expected.as_ref().map_or("a refusal".to_owned(), Answer::to_string);
        facts.push(("Right", crate::output::shortened(&right, 300)));
        facts.push((
            "Yours",
            crate::output::shortened(
                &example.got.to_string(),
                if example.got.is_breakdown() { 3000 } else { 300 },
            ),
        ));
        facts.push(("Repeat", example.repeat.clone()));
        facts.extend((!example.needs_whole_run).then(|| ("Steps", example.explain.clone())));
        facts
    }

    /// What is wrong, with its clause.
    pub fn sentence(&self) -> String {
        match self.clause {
            Some(clause) => format!("{} (clause {clause}).", self.says.trim_end_matches('.')),
            None => self.says.clone(),
        }
    }
}
