//! Finds out by trial which ops a verifier implements, and in what shape. `run` never acts on the outcome.

mod shapes;

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;

use fairvec_harness::{Limits, Reply, StartError};
use regex::Regex;

use crate::check::Settings;
use crate::mine::Finds;
use crate::output::shell_line;
use crate::random::Dice;
use crate::reference::{Input, Kind};
use crate::scheme::Op;
use crate::vectors::{Vector, ordinary_value};
use crate::verifier::{Check, Language, Link, Subject, option_words};

/// Each shape is first tried on this many rounds: for a function, and for a command, which is slower.
const GLANCE: [usize; 2] = [4, 2];
/// One that gets any of them right is tried on this many.
const LOOK: [usize; 2] = [32, 12];

/// An op that a verifier implements.
#[derive(Clone, Debug)]
pub struct Match {
    /// How to check it.
    pub check: Check,
    /// How many of the rounds that were tried it got right.
    pub right: usize,
    /// How many were tried.
    pub tried: usize,
}

impl Match {
    /// Its score in thousandths.
    pub fn score(&self) -> usize {
        self.right * 1000 / self.tried.max(1)
    }
}

/// Rounds with a small nonce, in case it is taken for a count. An input has the same values in every op,
/// so that one call answers for all the ops that take the same inputs.
fn rounds(op: &Op, count: usize) -> Vec<Vector> {
    let round = |nth: u64| {
        let value = |param: &crate::reference::Param| {
            let mut dice = Dice::new(&["trial", &param.name]).part(nth);
            if param.kind == Kind::Nonce && param.pinned.is_none() {
                Input::Integer(dice.integer(1..=30))
            } else {
                ordinary_value(param, &mut dice)
            }
        };
        Vector::new(&op.rule, op.rule.params.iter().map(value).collect(), Vec::new(), None)
            .filter(|vector| vector.expected.is_some())
    };
    (0..1000).filter_map(round).take(count).collect()
}

/// A shape on trial.
struct Candidate {
    /// Which function it is of.
    function: usize,
    check: Check,
    subject: Subject,
}

struct Trial {
    link: Link,
    /// The result of each request that has been made.
    results: HashMap<Vec<u8>, Option<String>>,
}

impl Trial {
    /// The results of some rounds for each candidate. No request is made twice.
    fn ask(&mut self, asked: &[(&Candidate, &[Vector])]) -> Result<Vec<Vec<Option<String>>>, StartError> {
        let bodies: Vec<Vec<_>> = asked
            .iter()
            .map(|(candidate, rounds)| {
                rounds.iter().map(|round| candidate.subject.body(round).ok()).collect()
            })
            .collect();
        let mut questions = Vec::new();
        for ((candidate, rounds), bodies) in asked.iter().zip(&bodies) {
            for (round, body) in
                rounds.iter().zip(bodies).filter_map(|(round, body)| Some((round, body.as_ref()?)))
            {
                if !self.results.contains_key(body) {
                    self.results.insert(body.clone(), None);
                    questions.push((candidate.function, &candidate.subject, (body, round.clone())));
                }
            }
        }
        let results = Mutex::new(&mut self.results);
        self.link.ask(questions.into_iter(), &|(body, _), reply| {
            if let Reply::Result(result) = reply
                && result.len() < 1 << 16
            {
                results
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .insert(body.clone(), Some(result.to_owned()));
            }
        })?;
        let result = |body: &Option<Vec<u8>>| self.results.get(body.as_ref()?)?.clone();
        Ok(bodies.iter().map(|bodies| bodies.iter().map(result).collect()).collect())
    }

    /// The reading under which most of these results are right, if any is.
    fn best_reading(candidate: &Candidate, rounds: &[Vector], results: &[Option<String>]) -> Option<Match> {
        let given: Vec<&str> = results.iter().flatten().map(String::as_str).collect();
        let readings = shapes::readings(
            &candidate.check,
            &given,
            rounds.first().filter(|_| !given.is_empty())?.expected.as_ref()?,
        );
        let score = |check: Check| {
            let reading = candidate.subject.reading.with(&check, &candidate.subject.op.rule).ok()?;
            let is_right = |(round, result): &(&Vector, &Option<String>)| {
                let mut expected = round.expected.clone();
                expected.iter_mut().for_each(|expected| reading.order(expected));
                result.as_ref().and_then(|result| reading.answer(result, expected.as_ref()).ok()) == expected
            };
            Some(Match {
                right: rounds.iter().zip(results).filter(is_right).count(),
                tried: rounds.len(),
                check,
            })
        };
        readings
            .into_iter()
            .filter_map(score)
            .filter(|found| found.right > 0)
            .min_by_key(|found| std::cmp::Reverse(found.right))
    }

    /// For each function and op, the best shape, if it is right more often than chance allows.
    fn run(&mut self, candidates: &[Candidate], is_slow: bool) -> Result<Vec<Match>, StartError> {
        let mut by_op: HashMap<(&str, &[String]), Vec<Vector>> = HashMap::new();
        fn key(candidate: &Candidate) -> (&str, &[String]) {
            (&candidate.subject.op.name, &candidate.check.set)
        }
        for candidate in candidates {
            by_op
                .entry(key(candidate))
                .or_insert_with(|| rounds(&candidate.subject.op, LOOK[usize::from(is_slow)]));
        }
        let mut alive: Vec<&Candidate> = candidates.iter().collect();
        let mut matches = Vec::new();
        for (count, is_last) in [(GLANCE, false), (LOOK, true)] {
            let some = |candidate| {
                &by_op[&key(candidate)][..by_op[&key(candidate)].len().min(count[usize::from(is_slow)])]
            };
            let asked: Vec<_> = alive.iter().map(|&candidate| (candidate, some(candidate))).collect();
            let results = self.ask(&asked)?;
            (alive, matches) = (asked.iter().zip(&results))
                .filter_map(|(&(candidate, rounds), results)| {
                    let found = Self::best_reading(candidate, rounds, results)?;
                    // A verifier with a bug still matches; one that always gives the commonest answer does not.
                    let commonest = rounds
                        .iter()
                        .map(|a| rounds.iter().filter(|b| a.expected == b.expected).count())
                        .max()?;
                    (!is_last || found.right * 3 >= rounds.len() + 2 * commonest + 2)
                        .then_some((candidate, found))
                })
                .unzip();
        }

        let mut best: Vec<(&Candidate, Match)> = Vec::new();
        for (candidate, found) in alive.into_iter().zip(matches) {
            match best.iter_mut().find(|(other, _)| {
                (other.function, &other.check.ops) == (candidate.function, &candidate.check.ops)
            }) {
                Some(slot) if found.right > slot.1.right => *slot = (candidate, found),
                Some(_) => {}
                None => best.push((candidate, found)),
            }
        }
        // Rival rules agree on nearly all rounds, and only the seeds that were mined for them tell them apart.
        for at in 0..best.len() {
            let (candidate, op) = (best[at].0, &best[at].0.subject.op);
            let has_rival = best.iter().filter(|(other, _)| other.function == candidate.function).count() > 1;
            let mined = Finds::built_in()
                .of(op)
                .filter_map(|(_, input)| Vector::new(&op.rule, input, Vec::new(), None));
            let mined: Vec<Vector> = mined.filter(|_| has_rival).take(64).collect();
            let results = self.ask(&[(candidate, &mined)])?;
            best[at].1.right +=
                Self::best_reading(candidate, &mined, &results[0]).map_or(0, |found| found.right);
            best[at].1.tried += mined.len();
        }
        Ok(best.into_iter().map(|(_, found)| found).collect())
    }
}

/// Texts in a source file that look like a salt which is fixed in the code.
fn salts(check: &Check) -> Vec<String> {
    static SALT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"["'`]((?:0x)?[0-9a-f]{32,64})["'`]"#).expect("a valid pattern"));
    let file = check
        .function()
        .filter(|function| function.language != Language::Jvm)
        .map(|function| check.dir.join(function.place));
    let source = file.and_then(|file| crate::document::read_text(&file, 16 << 20).ok()).unwrap_or_default();
    SALT.captures_iter(&source).map(|salt| format!("salt={}", &salt[1])).take(4).collect()
}

/// Each of `ops` that a function or a command implements. With no function named, all in the file are tried.
pub fn matches(check: &Check, ops: &[&Op], settings: &Settings) -> Result<Vec<Match>, StartError> {
    let named: Vec<String> = check
        .function()
        .map(|function| function.name.to_owned())
        .into_iter()
        .filter(|name| !name.is_empty())
        .collect();
    // Wrong arguments can send a function into a long loop.
    let limits =
        Limits { timeout: settings.timeout.unwrap_or(Duration::from_secs(3)), ..settings.limits(check) };
    let limits = Limits { jobs: settings.jobs.unwrap_or(rayon::current_num_threads()), ..limits };
    let link = Link::open(check, &named, check.function().is_none(), limits)?;
    // A name may be that of a class, whose methods are then tried.
    let is_wanted =
        |name: &&String| named.iter().all(|wanted| *name == wanted || name.contains(&format!("{wanted}.")));
    if let Some(wanted) = named
        .first()
        .filter(|_| !link.greeting().iter().flat_map(|greeting| &greeting.ops).any(|name| is_wanted(&name)))
    {
        return Err(link.lacks(wanted));
    }
    let mut shapes: Vec<(usize, Check, &Op)> = Vec::new();
    let pins = [check.set.clone()].into_iter().chain(salts(check).into_iter().map(|salt| vec![salt]));
    for (op, set) in pins.flat_map(|set| ops.iter().map(move |op| (*op, set.clone()))) {
        let check = Check { ops: vec![op.name.clone()], set, ..check.clone() };
        let Ok(pinned) = check.pins().and_then(|pins| op.pinned(&pins)) else { continue };
        let Some(greeting) = link.greeting() else {
            shapes
                .extend(shapes::command_lines(&check, &pinned.rule).into_iter().map(|check| (0, check, op)));
            continue;
        };
        for (nth, name) in greeting.ops.iter().filter(is_wanted).enumerate() {
            let layouts = shapes::arguments(&pinned.rule, name, greeting).into_iter();
            shapes.extend(layouts.map(|args| (nth, Check { args, ..check.with_function(name) }, op)));
        }
    }
    let candidate = |(function, check, op): (usize, Check, &Op)| {
        Some(Candidate { function, subject: check.subject(op, &settings.library).ok()?, check })
    };
    let candidates: Vec<Candidate> = shapes.into_iter().filter_map(candidate).collect();
    Trial { link, results: HashMap::new() }.run(&candidates, check.function().is_none())
}

/// The options under which a verifier that got nearly everything wrong would be right, if there are any.
pub fn hint(check: &Check, op: &Op, settings: &Settings) -> Option<String> {
    let found = matches(check, &[settings.library.get(&op.name)?], settings).ok()?;
    let found = found.into_iter().find(|found| {
        found.score() >= 900 && found.check.function().map(|f| f.name) == check.function().map(|f| f.name)
    })?;
    let (old, new) = (check.options(), found.check.options());
    let added: Vec<_> = new.iter().filter(|option| !old.contains(option)).cloned().collect();
    let dropped = old
        .iter()
        .filter(|(key, _)| new.iter().all(|(kept, _)| kept != key))
        .map(|(key, _)| format!("drop --{key}"));
    let changes: Vec<String> = (!added.is_empty())
        .then(|| format!("use {}", shell_line(option_words(&added))))
        .into_iter()
        .chain(dropped)
        .collect();
    (!changes.is_empty())
        .then(|| format!("the answers are right in another shape: {}", changes.join(" and ")))
}
