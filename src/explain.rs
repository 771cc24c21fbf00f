//! Each step of one round, for a person to follow.

use crate::output::{shortened, visible};
use crate::reference::expr::{Arithmetic, Expr, Vars};
use crate::reference::{Digest, Forgery, Hash, Input, Outcome, Rule, Spot, Stop, Watch};

/// The steps of a round, and how it ends.
#[derive(Clone, Debug)]
pub struct Trace {
    /// The steps, in order.
    pub steps: Vec<Step>,
    /// The outcome.
    pub outcome: Outcome,
}

/// One step.
#[derive(Clone, Debug)]
pub enum Step {
    /// A hash or an HMAC.
    Hash {
        /// The function.
        hash: Hash,
        /// The key, if it is an HMAC.
        key: Option<Vec<u8>>,
        /// The message.
        message: Vec<u8>,
        /// What comes out.
        real: Digest,
    },
    /// The block that the next reads are from. It differs from the hash before it if it is forged.
    Block(Digest),
    /// Raw bytes are read.
    Bytes(Spot),
    /// A word is read, and taken for this number.
    Word(Spot, i128),
    /// A formula is worked out.
    Map {
        /// The formula.
        formula: String,
        /// Its value before the last rounding, in exact arithmetic.
        exact: String,
        /// The same in the rule's own arithmetic, if that is not exact.
        computed: Option<String>,
        /// What it gives in the end.
        outcome: Outcome,
    },
}

struct Recorder<'a>(&'a Rule, Vec<Step>);

impl Watch for Recorder<'_> {
    fn hashed(&mut self, hash: Hash, key: Option<&[u8]>, message: &[u8], real: &Digest) {
        self.1.push(Step::Hash {
            hash,
            key: key.map(<[u8]>::to_vec),
            message: message.to_vec(),
            real: *real,
        });
    }

    fn block(&mut self, digest: &mut Digest) {
        self.1.push(Step::Block(self.0.slips.digest.map_or(*digest, |slip| slip(digest))));
    }

    fn reading(&mut self, spot: &Spot, _: &mut Digest) {
        self.1.extend(self.0.word_bits().is_none().then_some(Step::Bytes(*spot)));
    }

    fn word(&mut self, spot: &Spot, word: i128) {
        self.1.push(Step::Word(*spot, word));
    }

    fn mapped(&mut self, vars: &Vars<'_>, outcome: &Outcome) {
        let Some(map) = &self.0.map else { return };
        let unrounded = map.expr.unrounded();
        let value = |arithmetic| {
            unrounded
                .unwrap_or(&map.expr)
                .eval(arithmetic, vars)
                .map_or("undefined".to_owned(), |value| value.decimal(24))
        };
        let bound = map
            .expr
            .rewrite(&mut |part| (*part == Expr::Range).then(|| Expr::constant(i128::from(vars.range))));
        self.1.push(Step::Map {
            formula: bound.to_string(),
            exact: value(Arithmetic::Exact),
            computed: (map.arithmetic != Arithmetic::Exact).then(|| value(map.arithmetic)),
            outcome: outcome.clone(),
        });
    }
}

/// An outcome in words.
pub fn show_outcome(outcome: &Outcome) -> String {
    match outcome {
        Ok(answer) => answer.to_string(),
        Err(Stop::Refused(why)) => format!("refused: {why}"),
        Err(Stop::Undefined(why)) => format!("undefined: {why}"),
    }
}

impl Trace {
    /// Runs a round and keeps its steps.
    pub fn of(rule: &Rule, inputs: &[Input], forged: &[Forgery]) -> Self {
        let mut recorder = Recorder(rule, Vec::new());
        let outcome = rule.run_watched(inputs, forged, &mut recorder);
        Self { steps: recorder.1, outcome }
    }

    /// The steps as labelled lines, which are safe to print.
    pub fn lines(&self) -> Vec<(String, String)> {
        let mut lines: Vec<(String, String)> = Vec::new();
        let (mut hashed, mut block) = (None, None);
        for step in &self.steps {
            let mut add = |label: &str, text: String| lines.push((label.to_owned(), text));
            match step {
                Step::Hash { hash, key, message, real } => {
                    for (label, bytes) in key.iter().map(|key| ("key", key)).chain([("message", message)]) {
                        let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
                        text.inspect(|text| add(label, format!("\"{}\"", visible(&shortened(text, 200)))));
                        add(&format!("{label} bytes"), shortened(&hex::encode(bytes), 400));
                    }
                    add(&format!("{}{hash}", if key.is_some() { "HMAC-" } else { "" }), real.to_string());
                    hashed = Some(real);
                }
                Step::Block(digest) => {
                    if hashed != Some(digest) {
                        add(
                            if hashed.is_some() { "digest in its place" } else { "digest" },
                            digest.to_string(),
                        );
                    }
                    block = Some(digest);
                }
                Step::Bytes(spot) => add(
                    &format!("read {}", spot.draw + 1),
                    format!("{} bytes from byte {}", spot.bits / 8, spot.at / 8),
                ),
                Step::Word(spot, word) => {
                    let digits = block.map(Digest::to_string).unwrap_or_default();
                    let digits = digits.get(spot.at / 4..(spot.at + spot.bits).div_ceil(4)).unwrap_or("…");
                    let fate = match spot.limit {
                        Some(limit) if *word < limit => format!(", kept: below {limit}"),
                        Some(limit) => format!(", rejected: not below {limit}"),
                        None => String::new(),
                    };
                    add(&format!("word at digit {}", spot.at / 4), format!("{digits} = {word}{fate}"));
                }
                Step::Map { formula, exact, computed, outcome } => {
                    let gives = show_outcome(outcome);
                    add("formula", formula.clone());
                    if *exact != gives {
                        add("exact value", exact.clone());
                    }
                    computed.iter().for_each(|computed| add("as computed", computed.clone()));
                    add("gives", gives);
                }
            }
        }
        lines.push(("result".to_owned(), show_outcome(&self.outcome)));
        lines
    }
}
