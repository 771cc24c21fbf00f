//! Finds out by trial which ops a verifier implements, and in what shape. `run` never acts on the outcome.
//!
//! A [`Trial`] makes a [`Dossier`] of each function: the ops that its answers fit, and what it was seen to do.
//! [`decide`] weighs all the dossiers of a project, and says what becomes of each function.

mod arguments;
mod asker;
mod candidate;
mod code;
mod command_lines;
mod conduct;
mod decide;
mod doubts;
pub mod folder;
mod hint;
mod keys;
mod names;
mod operators;
pub mod page;
pub mod pairs;
mod profile;
mod readings;
mod rounds;
mod salts;
mod search;
mod slots;

use fairvec_harness::StartError;

use self::asker::Asker;
use self::code::Code;
use self::conduct::Conduct;
pub use self::decide::{Fate, decide};
pub use self::hint::hint;
use self::profile::{Profile, Role};
use self::search::{Contender, Search};
use crate::options::words_for;
use crate::scheme::Op;
use crate::text::shell_line;
use crate::verifier::{Check, CheckOptions, Patience};

/// The least score at which a shape is taken to be the function's own, so that no other need be tried.
const FITS: usize = 750;

/// An op that a verifier implements.
#[derive(Clone, Debug)]
pub struct Match {
    /// How to check it.
    pub check: Check,
    /// How many of the rounds that were tried it got right.
    pub right: usize,
    /// How many were tried.
    pub tried: usize,
    /// What could be a bug in its shape, with only the answers to speak for it.
    pub doubt: Option<String>,
    profile: Profile,
}

impl Match {
    /// The name of its op.
    pub fn op(&self) -> &str {
        &self.check.ops[0]
    }

    /// The share that it got right, in thousandths.
    pub fn score(&self) -> usize {
        self.right * 1000 / self.tried.max(1)
    }

    /// The options of its shape, as a clause to follow the name of its op, or nothing.
    pub fn shape(&self) -> String {
        let words = words_for(&CheckOptions::from(&self.check).without_secrets().shape);
        if words.is_empty() { String::new() } else { format!(" with {}", shell_line(words)) }
    }

    fn takes_digest(&self) -> bool {
        self.check.shape.args.as_ref().is_some_and(|args| args.contains(names::DIGEST))
    }

    /// Whether the function is told by an argument which game to play.
    fn names_its_game(&self) -> bool {
        let quoted = format!("\"{}\"", self.profile.job);
        self.check.shape.args.as_ref().is_some_and(|args| args.to_lowercase().contains(&quoted))
    }

    /// Whether the two are about different games of one function, or different fields of its result.
    fn is_apart_from(&self, other: &Self) -> bool {
        let are_other_fields = match (&self.check.shape.field, &other.check.shape.field) {
            (Some(own), Some(theirs)) => !own.starts_with(theirs) && !theirs.starts_with(own),
            _ => false,
        };
        self.profile.job != other.profile.job && (self.names_its_game() || are_other_fields)
    }
}

/// All that a trial found out about one function.
pub struct Dossier {
    /// The function, with the options that the user gave.
    pub check: Check,
    /// How it failed, if it never gave a result.
    pub complaint: Option<String>,
    /// Where it was written, or nothing if the host cannot tell.
    origin: String,
    params: Vec<String>,
    /// The source around its name.
    surroundings: String,
    /// For each job that it does, the ops that fit best, all equally well.
    fits: Vec<Vec<Match>>,
    conduct: Conduct,
}

impl Dossier {
    /// Whether an HMAC in its file may be its work.
    pub fn may_use_hmac(&self) -> bool {
        let is_link = |found: &Match| found.profile.role == Role::Link;
        let matches = || self.fits.iter().flatten();
        self.conduct.makes_hmac
            || !matches().all(is_link)
            || matches().count() == 0 && self.conduct.seeds_hashed > 0
    }
}

/// A verifier on trial.
pub struct Trial<'a> {
    check: &'a Check,
    asker: Asker<'a>,
    code: Code,
    targets: Vec<Contender>,
    reader: readings::Reader,
}

impl<'a> Trial<'a> {
    /// Starts a verifier, to try it on these ops. The options that `check` has are tried first.
    pub fn start(check: &'a Check, ops: &[&Op], patience: Patience) -> Result<Self, StartError> {
        let asker = Asker::start(check, patience)?;
        let code = Code::read(check, asker.functions());
        Ok(Self {
            targets: Contender::all(check, ops, &code),
            check,
            asker,
            code,
            reader: Default::default(),
        })
    }

    /// The functions to try: the one named, the methods of a class that is named, or else all.
    /// A command is one function with an empty name.
    pub fn functions(&self) -> &[String] {
        self.asker.functions()
    }

    /// The source file in which a function was written, if the host can tell.
    pub fn file_of(&self, function: &str) -> Option<&str> {
        Some(self.asker.greeting()?.origins.get(function)?.rsplit_once('#')?.0)
    }

    fn search(&mut self, function: &str) -> Result<Search, StartError> {
        self.asker.begin()?;
        let check = self.check.with_function(function);
        let mut search = Search::run(&mut self.asker, &mut self.reader, &check, &self.targets)?;
        let surroundings = self.code.around(function);
        for (candidate, found) in &mut search.found {
            found.doubt = doubts::doubt(&mut self.asker, self.check, candidate, found, &surroundings);
        }
        Ok(search)
    }

    /// Tries a function on every op, and watches what it does.
    pub fn examine(&mut self, function: &str) -> Result<Dossier, StartError> {
        let search = self.search(function)?;
        let complaint = self.asker.complaint().map(str::to_owned);
        let conduct = Conduct::watch(&mut self.asker, &search, &self.code);
        let origin = self.asker.greeting().and_then(|greeting| greeting.origins.get(function).cloned());
        Ok(Dossier {
            check: self.check.with_function(function),
            complaint,
            origin: origin.unwrap_or_default(),
            params: search.params,
            surroundings: self.code.around(function),
            fits: by_job(search.found.into_iter().map(|(_, found)| found)),
            conduct,
        })
    }
}

/// Groups matches, which come best first, by the job that they are about, and keeps the best of each.
fn by_job(matches: impl Iterator<Item = Match>) -> Vec<Vec<Match>> {
    let mut jobs: Vec<Vec<Match>> = Vec::new();
    for found in matches {
        match jobs.iter_mut().find(|equals| !found.is_apart_from(&equals[0])) {
            Some(equals) if equals[0].score() == found.score() => equals.push(found),
            Some(_) => {}
            None => jobs.push(vec![found]),
        }
    }
    jobs
}
