//! One thing that is wrong with one op.

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use crate::engine::Trace;
use crate::faults::Stage;
use crate::observation::Got;
use crate::rule::Forgery;
use crate::text::{counted, shortened, visible_lines};
use crate::value::Value;
use crate::vector::Reach;

/// Whether a finding fails the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Fails,
    /// The cause is rarer than the gate cares about.
    Tolerated,
    /// The baseline lists it.
    Accepted,
}

/// Why a verifier is wrong on an op.
#[derive(Clone, Debug)]
pub struct Cause {
    pub name: String,
    /// The widest reach among this fault and the others that fit as well.
    pub widest: Reach,
    /// Whether it is a fault that predicts each wrong answer. Any other cause says only what was seen.
    pub is_predicted: bool,
}

/// The two answers of an example as the verifier gives them, where its unit or base is not the op's.
#[derive(Clone, Debug, Serialize)]
pub struct InUnit {
    pub expected: Option<Value>,
    pub got: Option<Value>,
}

/// The plainest round that shows a finding.
#[derive(Clone, Debug, Serialize)]
pub struct Example {
    pub id: String,
    pub family: &'static str,
    /// The edge that it aims at, unless it is ordinary.
    pub note: Option<String>,
    pub input: IndexMap<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forged: Vec<Forgery>,
    /// The right answer, or `None` for a refusal.
    pub expected: Option<Value>,
    pub got: Got,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_unit: Option<InUnit>,
    /// Where two implementations are compared: the one that gave `expected`, and the one that gave `got`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sides: Option<[String; 2]>,
    /// The command that asks the vector again.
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
    /// The round by the rule.
    #[serde(skip)]
    pub right: Trace,
    /// The round by the faulty rule, or the hashes that the verifier has shown, if either is known.
    #[serde(skip)]
    pub faulty: Option<Trace>,
}

/// One thing that is wrong with one op of one verifier.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub op: String,
    /// What its title calls it.
    #[serde(skip)]
    pub heading: String,
    #[serde(serialize_with = "name_only")]
    pub cause: Option<Cause>,
    /// Where the verifier leaves the rule, if anything shows that.
    pub stage: Option<Stage>,
    pub verifier: String,
    pub standing: Standing,
    /// What is wrong, in a sentence.
    pub says: String,
    /// The clause of the spec.
    pub clause: Option<&'static str>,
    /// What to do, if the cause is known.
    pub fix: Option<&'static str>,
    /// Other faults, or pairs of them, that fit the answers as well.
    pub also_fits: Vec<String>,
    /// The faults that fit the run's own vectors, and that a baseline may therefore have.
    #[serde(skip)]
    pub set_aside: Vec<String>,
    /// What the cause and the stage rest on.
    pub evidence: Vec<String>,
    /// With no fault: what the failing vectors share that the passing ones lack.
    pub shared: Vec<String>,
    /// Options under which the answers would be right.
    pub hint: Option<String>,
    /// How often honest play gets there, unless no vector is to blame.
    pub reach: Option<Reach>,
    /// Whether only the edges that happen to fail speak of that.
    #[serde(skip)]
    pub is_reach_guessed: bool,
    /// How many vectors show it.
    pub count: u64,
    /// In a history: the positions of its bets, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Vec<u64>>,
    /// The simplest vector that shows it.
    pub example: Option<Box<Example>>,
    /// The family, id and wrong answer of those vectors that were kept, for a baseline.
    #[serde(skip)]
    pub failures: Vec<(&'static str, String, String)>,
}

/// One labelled thing to say of a problem. The text is not yet safe to print.
pub struct Fact {
    pub label: &'static str,
    pub text: String,
    pub style: Style,
}

#[derive(Clone, Copy)]
pub enum Style {
    Prose,
    /// Our own prose, with code in backticks.
    Backticks,
    Code,
}

fn name_only<S: Serializer>(cause: &Option<Cause>, serializer: S) -> Result<S::Ok, S::Error> {
    cause.as_ref().map(|cause| &cause.name).serialize(serializer)
}

/// The first of some positions, with a run of them as `4 to 9`.
fn in_runs(mut rows: Vec<u64>) -> String {
    const SHOWN: usize = 12;
    rows.sort_unstable();
    let runs = rows.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => Vec::from_iter(run.iter().map(u64::to_string)).join(", "),
    });
    let mut runs = Vec::from_iter(runs.take(SHOWN + 1));
    runs.iter_mut().skip(SHOWN).for_each(|run| "and more, which --json lists".clone_into(run));
    runs.join(", ")
}

impl Finding {
    /// A finding with no cause and no vector yet.
    pub fn new(op: &str, verifier: &str, heading: String, says: String) -> Self {
        Self {
            op: op.to_owned(),
            heading,
            cause: None,
            stage: None,
            set_aside: Vec::new(),
            evidence: Vec::new(),
            is_reach_guessed: false,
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
            rows: None,
            example: None,
            failures: Vec::new(),
        }
    }

    /// A breach of the protocol that no one vector causes.
    pub fn breach(op: &str, verifier: &str, what: String) -> Self {
        Self {
            clause: Some("7.6"),
            ..Self::new(op, verifier, op.to_owned(), format!("The verifier breaks the protocol: {what}"))
        }
    }

    /// The name of its cause, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.cause.as_ref().map(|cause| cause.name.as_str())
    }

    /// Whether a fault predicts each of its wrong answers.
    pub fn is_predicted(&self) -> bool {
        self.cause.as_ref().is_some_and(|cause| cause.is_predicted)
    }

    /// Whether another finding is taken to be the same bug, on another op or in another verifier.
    pub fn is_same_problem(&self, other: &Self) -> bool {
        self.cause.is_some()
            && self.rows.is_none()
            && (self.name(), self.standing, &self.hint) == (other.name(), other.standing, &other.hint)
            && (self.is_predicted() || self.says == other.says)
    }

    /// A heading for the problem that it leads.
    pub fn title(&self) -> String {
        let what = &self.heading;
        let is_of_pair = self.example.as_ref().is_some_and(|example| example.sides.is_some());
        let reach = match self.reach {
            // With no rule to go by, nothing shows that the forged rounds are the only ones to differ.
            Some(Reach::Share(share)) if is_of_pair && share < 1e-16 => {
                format!(": seen only with forged digests, in at least 1 round in 10^{:.0}", -share.log10())
            }
            Some(reach) if self.is_reach_guessed && reach.weight() < 1e-3 => format!(": {reach}, as a guess"),
            reach => reach.map(|reach| format!(": {reach}")).unwrap_or_default(),
        };
        match self.standing {
            Standing::Fails => format!("{what}{reach}"),
            Standing::Tolerated => format!("{what}{reach} (tolerated)"),
            Standing::Accepted => format!("{what}{reach} (accepted by the baseline)"),
        }
    }

    /// What there is to say of a problem: some findings with one cause.
    pub fn facts(problem: &[&Self]) -> Vec<Fact> {
        let Some(lead) = problem.first() else { return Vec::new() };
        let mut places: IndexMap<&str, Vec<String>> = IndexMap::new();
        for Self { verifier, op, count, .. } in problem {
            places.entry(verifier).or_default().push(format!("{op} ({})", counted(count, "vector")));
        }
        let mut facts = Vec::new();
        let mut add = |label, style, text: &str| {
            facts.extend((!text.is_empty()).then(|| Fact { label, text: text.to_owned(), style }))
        };
        add("Try", Style::Code, lead.hint.as_deref().unwrap_or_default());
        add("Fix", Style::Backticks, lead.fix.unwrap_or_default());
        if !lead.also_fits.is_empty() {
            add("Or", Style::Prose, &format!("these fit the answers equally: {}", lead.also_fits.join(", ")));
        }
        lead.stage.inspect(|stage| add("Stage", Style::Prose, &format!("{stage}: {}", stage.place())));
        lead.evidence.iter().for_each(|evidence| add("Evidence", Style::Prose, evidence));
        lead.shared.iter().for_each(|shared| add("Pattern", Style::Prose, shared));
        let rows = Vec::from_iter(problem.iter().flat_map(|finding| finding.rows.iter().flatten().copied()));
        add("Bets", Style::Prose, &in_runs(rows));
        let Some(example) = &lead.example else { return facts };
        for (verifier, ops) in places.into_iter().filter(|_| lead.rows.is_none()) {
            add("Shows on", Style::Prose, &format!("{} of {}", ops.join(", "), shortened(verifier, 100)));
        }
        for (name, input) in &example.input {
            add("Input", Style::Code, &format!("{name} = {}", shortened(&input.json(), 140)));
        }
        match &example.forged[..] {
            [] => {}
            [only] => add("Forged", Style::Code, &only.digest.to_string()),
            [first, more @ ..] => {
                add("Forged", Style::Code, &format!("{} and {} more", first.digest, more.len()))
            }
        }
        add("Edge", Style::Prose, example.note.as_deref().unwrap_or_default());
        let both = |ops: String, own: Option<&Value>| match own.map(Value::json).filter(|own| *own != ops) {
            Some(own) => format!("{} ({} in the op's unit)", shortened(&own, 300), shortened(&ops, 300)),
            None => shortened(&ops, if example.got.is_breakdown() { 3000 } else { 300 }),
        };
        let (right, in_unit) = (example.expected.as_ref(), example.in_unit.as_ref());
        let right = right.map_or("a refusal".to_owned(), Value::json);
        let right = both(right, in_unit.and_then(|it| it.expected.as_ref()));
        let got = both(example.got.to_string(), in_unit.and_then(|it| it.got.as_ref()));
        if let Some([left, other]) = &example.sides {
            let labels = if lead.rows.is_some() { ["Results"; 2] } else { ["Left", "Right"] };
            add(labels[0], Style::Code, &format!("{right} from {}", shortened(left, 100)));
            add(labels[1], Style::Code, &format!("{got} from {}", shortened(other, 100)));
        } else {
            add("Right", Style::Code, &right);
            add("Yours", Style::Code, &got);
        }
        add("Repeat", Style::Code, &example.repeat);
        add("Steps", Style::Code, &example.explain);
        facts
    }

    /// The facts of a problem as plain lines, which are safe to print.
    pub fn lines(problem: &[&Self]) -> String {
        let line = |fact: Fact| {
            format!("{:9} {}", fact.label, visible_lines(&fact.text).replace('\n', "\n          "))
        };
        Self::facts(problem).into_iter().map(line).collect::<Vec<_>>().join("\n")
    }

    /// What is wrong, with its clause.
    pub fn sentence(&self) -> String {
        match self.clause {
            Some(clause) => format!("{} (clause {clause}).", self.says.trim_end_matches('.')),
            None => self.says.clone(),
        }
    }
}
