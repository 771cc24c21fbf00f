//! The Rust API: a user's test checks a closure against an op.

mod closure;

use std::fmt;
use std::sync::Mutex;

use closure::Closure;
pub use closure::{Answer, Round};

use crate::diagnosis::Finding;
use crate::exam::{self, Exam, Outcome, Selection, Unasked};
use crate::implementation::Subject;
use crate::scheme::{Library, Op, Pins};
use crate::text::visible_lines;
use crate::value::{NoResult, Value};

/// The vectors of the op with this name, such as `stake/dice`. `fairvec list` shows the built-in ops.
pub fn op(name: &str) -> Suite {
    Suite { name: name.to_owned(), schemes: Vec::new(), pins: Vec::new(), selection: Selection::default() }
}

/// An op, and the vectors to check it on.
#[derive(Clone, Debug)]
#[must_use]
pub struct Suite {
    name: String,
    schemes: Vec<String>,
    pins: Vec<String>,
    selection: Selection,
}

/// What came of a check.
#[derive(Debug)]
#[must_use = "call `assert_conforms` or `result`"]
pub struct Checked(Result<u64, Error>);

/// Why there is no pass, or no result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// No op has this name. The text suggests another.
    UnknownOp(String),
    /// A scheme has a mistake. The text shows its line.
    BadScheme(String),
    /// An input is missing, unknown, or of another type.
    BadInput(String),
    /// The rule refuses these inputs (clause 6.3).
    Refused(&'static str),
    /// The rule does not say what these inputs give (clause 6.4).
    Undefined(&'static str),
    /// The function is wrong.
    Diverges(Vec<Problem>),
    /// Nothing is known to be wrong, but too much went unchecked for a pass.
    Untested(String),
}

/// One thing that is wrong with a function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The name of the fault, if one predicts all the answers.
    pub cause: Option<String>,
    /// What is wrong, its fix and an example, for a person.
    pub description: String,
}

impl Suite {
    /// Adds the ops of a scheme file's text, such as `include_str!("my-casino.toml")`.
    pub fn scheme(mut self, text: &str) -> Self {
        self.schemes.push(text.trim_start_matches('\u{feff}').to_owned());
        self
    }

    /// Gives every vector this value for an input that the function has fixed in its code.
    pub fn set(mut self, input: &str, value: impl Into<Value>) -> Self {
        self.pins.push(format!("{input}={}", value.into().typed()));
        self
    }

    /// Asks this many ordinary rounds beside the edges. The default is 1,000.
    pub fn random(mut self, count: u64) -> Self {
        self.selection.recipe.random = count;
        self
    }

    /// Draws the vectors from another seed.
    pub fn seed(mut self, seed: &str) -> Self {
        seed.clone_into(&mut self.selection.recipe.seed);
        self
    }

    /// What the rule gives for one round, whose inputs are under their names.
    pub fn answer<'a>(&self, inputs: impl IntoIterator<Item = (&'a str, Value)>) -> Result<Value, Error> {
        let (_, op) = self.load()?;
        let inputs = op.rule.arrange(inputs.into_iter().collect()).map_err(Error::BadInput)?;
        op.rule.run(&inputs, &[]).map_err(|none| match none {
            NoResult::Refused(why) => Error::Refused(why),
            NoResult::Undefined(why) => Error::Undefined(why),
            NoResult::Unpredictable => Error::Undefined("a fault leaves the result open"),
        })
    }

    /// Asks a function every vector that has real seeds. It refuses a round with `None`, an `Err` or a panic.
    pub fn check<A: Answer>(&self, function: impl FnMut(&Round<'_>) -> A + Send) -> Checked {
        Checked(self.load().and_then(|(library, op)| {
            let closure = Closure::new(Subject::new(op, "the function".to_owned()), function);
            let exams = Exam::all(&closure, &self.selection);
            exam::ask_all(&exams, &Mutex::default(), &|_| {}).map_err(Error::BadInput)?;
            exam::conclude(&exams, &library).into_iter().map(verdict).sum()
        }))
    }

    fn load(&self) -> Result<(Library, Op), Error> {
        let mut library = Library::built_in().clone();
        for text in &self.schemes {
            library.add("the scheme", text).map_err(|error| Error::BadScheme(format!("{error:#}")))?;
        }
        let op = library.get(&self.name).ok_or_else(|| Error::UnknownOp(library.unknown(&self.name)))?;
        let pinned =
            Pins::parse(&self.pins).and_then(|pins| pins.require_used([op]).and_then(|()| pins.apply(op)));
        Ok((library.clone(), pinned.map_err(|error| Error::BadInput(format!("{error:#}")))?))
    }
}

fn verdict(outcome: Outcome) -> Result<u64, Error> {
    let problem = |finding: &Finding| Problem {
        cause: finding.name().map(str::to_owned),
        description: format!(
            "{}\n{}\n{}",
            visible_lines(&finding.title()),
            finding.sentence(),
            Finding::lines(&[finding])
        ),
    };
    let serious = outcome
        .unasked
        .into_iter()
        .filter(Unasked::is_serious)
        .map(|gap| gap.why.clone() + &Unasked::reach_clause(&[gap]));
    match outcome.untested.into_iter().chain(serious).next() {
        _ if !outcome.findings.is_empty() => {
            Err(Error::Diverges(outcome.findings.iter().map(problem).collect()))
        }
        Some(why) => Err(Error::Untested(why)),
        None => Ok(outcome.tally.counts().passed),
    }
}

impl Checked {
    /// How many vectors passed, or why the function does not.
    pub fn result(self) -> Result<u64, Error> {
        self.0
    }

    /// Panics with the diagnosis unless the function passes.
    #[track_caller]
    pub fn assert_conforms(self) {
        if let Err(error) = self.0 {
            panic!("{error}");
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownOp(text) | Self::BadScheme(text) | Self::BadInput(text) => f.write_str(text),
            Self::Refused(why) => NoResult::Refused(why).fmt(f),
            Self::Undefined(why) => NoResult::Undefined(why).fmt(f),
            Self::Diverges(problems) => {
                problems.iter().try_for_each(|it| write!(f, "diverges: {}\n\n", it.description))
            }
            Self::Untested(why) => write!(f, "untested: {why}"),
        }
    }
}

impl std::error::Error for Error {}
