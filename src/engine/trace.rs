//! Each step of one round, for a person to follow.

use super::{HashCall, Hooks, WordPosition};
use crate::rule::expr::{Arithmetic, Expr, Vars};
use crate::rule::{Digest, Forgery, Formula, Rule};
use crate::text::{shortened, visible};
use crate::value::{NoResult, Outcome, Value};

/// What happens in a round, and how it ends.
#[derive(Clone, Debug)]
pub struct Trace {
    pub events: Vec<Event>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// A hash, and what really comes out.
    Hash(HashCall, Digest),
    /// The block that the next reads are from. It differs from the hash before it if it is forged.
    Block(Digest),
    /// Raw bytes are read.
    Bytes(WordPosition),
    /// A word is read, and taken for this number.
    Word(WordPosition, i128),
    /// A step has its value.
    Named(String, Value),
    /// Arithmetic is worked out.
    Formula {
        formula: String,
        /// The formula's value before the last rounding, in exact arithmetic.
        exact: String,
        /// The unrounded value in the rule's own arithmetic, if that is not exact.
        computed: Option<String>,
        outcome: Outcome,
    },
}

impl Hooks for Vec<Event> {
    fn hashed(&mut self, _: usize, call: &HashCall, real: &mut Digest) {
        self.push(Event::Hash(call.clone(), *real));
    }

    fn block(&mut self, _: usize, digest: &mut Digest) {
        self.push(Event::Block(*digest));
    }

    fn reading(&mut self, position: &WordPosition, _: &mut Digest) {
        self.push(Event::Bytes(*position));
    }

    fn word(&mut self, position: &WordPosition, word: i128) -> Result<i128, NoResult> {
        // What was announced as a read has turned out to be a word.
        if let Some(read) = self.iter().rposition(|event| matches!(event, Event::Bytes(_))) {
            self.remove(read);
        }
        self.push(Event::Word(*position, word));
        Ok(word)
    }

    fn named(&mut self, name: &str, value: &Value) {
        self.push(Event::Named(name.to_owned(), value.clone()));
    }

    fn worked_out(&mut self, formula: &Formula, vars: &Vars<'_>, outcome: &Outcome) {
        if !formula.expr.is_arithmetic() {
            return;
        }
        let value = |arithmetic| {
            let value = formula.expr.unrounded().unwrap_or(&formula.expr).eval(arithmetic, vars);
            value.map_or("undefined".to_owned(), |value| value.decimal(24))
        };
        let range = Expr::constant(i128::from(vars.range));
        self.push(Event::Formula {
            formula: formula
                .expr
                .rewrite(&mut |part| (*part == Expr::Range).then(|| range.clone()))
                .to_string(),
            exact: value(Arithmetic::Exact),
            computed: (formula.arithmetic != Arithmetic::Exact).then(|| value(formula.arithmetic)),
            outcome: outcome.clone(),
        });
    }
}

/// An outcome in words.
pub fn show_outcome(outcome: &Outcome) -> String {
    outcome.as_ref().map_or_else(NoResult::to_string, Value::json)
}

impl Trace {
    /// Runs a round of a rule, and keeps what happens.
    pub fn of(rule: &Rule, inputs: &[Value], forged: &[Forgery]) -> Self {
        Self::record(|recorder| {
            rule.unless_open(rule.run_with(inputs, forged, &mut [recorder]), inputs, forged)
        })
    }

    /// Keeps what happens in a round that `run` shows to a hook.
    pub fn record(run: impl FnOnce(&mut dyn Hooks) -> Outcome) -> Self {
        let mut events = Vec::new();
        let outcome = run(&mut events);
        Self { events, outcome }
    }

    /// The blocks that the round reads from.
    pub fn blocks(&self) -> impl Iterator<Item = &Digest> {
        self.events
            .iter()
            .filter_map(|event| if let Event::Block(digest) = event { Some(digest) } else { None })
    }

    /// The events as labelled lines, which are safe to print.
    pub fn lines(&self) -> Vec<(String, String)> {
        let mut lines: Vec<(String, String)> = Vec::new();
        let (mut hashed, mut block) = (None, None);
        for event in &self.events {
            let mut add = |label: &str, text: String| lines.push((label.to_owned(), text));
            match event {
                Event::Hash(HashCall { hash, key, message }, real) => {
                    for (label, bytes) in key.iter().map(|key| ("key", key)).chain([("message", message)]) {
                        let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
                        text.inspect(|text| add(label, format!("\"{}\"", visible(&shortened(text, 200)))));
                        add(&format!("{label} bytes"), shortened(&hex::encode(bytes), 400));
                    }
                    add(&format!("{}{hash}", if key.is_some() { "HMAC-" } else { "" }), real.to_string());
                    hashed = Some(real);
                }
                Event::Block(digest) => {
                    if hashed != Some(digest) {
                        add(
                            if hashed.is_some() { "digest in its place" } else { "digest" },
                            digest.to_string(),
                        );
                    }
                    block = Some(digest);
                }
                Event::Bytes(position) => add(
                    &format!("read {}", position.draw + 1),
                    format!("{} bytes from byte {}", position.bits / 8, position.at / 8),
                ),
                Event::Word(position, word) => {
                    let digits = block.map(Digest::to_string).unwrap_or_default();
                    let digits =
                        digits.get(position.at / 4..(position.at + position.bits).div_ceil(4)).unwrap_or("…");
                    let fate = match position.limit {
                        Some(limit) if *word < limit => format!(", kept: below {limit}"),
                        Some(limit) => format!(", rejected: not below {limit}"),
                        None => String::new(),
                    };
                    add(&format!("word at digit {}", position.at / 4), format!("{digits} = {word}{fate}"));
                }
                Event::Named(name, value) => add(name, visible(&shortened(&value.json(), 400))),
                Event::Formula { formula, exact, computed, outcome } => {
                    let gives = show_outcome(outcome);
                    add("formula", visible(formula));
                    if *exact != gives {
                        add("exact value", exact.clone());
                    }
                    computed.iter().for_each(|computed| add("as computed", computed.clone()));
                    add("gives", gives);
                }
            }
        }
        lines.push(("result".to_owned(), visible(&show_outcome(&self.outcome))));
        lines
    }
}
