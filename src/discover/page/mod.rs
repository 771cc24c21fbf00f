//! Finds the games of a page: for each, the fields, the button and the result, or else the function.
//!
//! A field gets an input only by its name or label, so the answers never decide which seed goes where.

mod layout;

use std::cmp::Reverse;
use std::sync::LazyLock;

use fairvec_harness::{StartError, interrupted};
use indexmap::IndexMap;
use regex::Regex;

use self::layout::{Layout, names_a_game};
use super::names::takes_seeds;
use super::profile::{Profile, Role};
use super::{Dossier, Trial, rounds};
use crate::scheme::{Op, Pins};
use crate::vector::Vector;
use crate::verifier::{Check, Driver, Patience, Round};

/// How many rounds show which parts of a page follow the seeds.
const ROUNDS: usize = 5;
/// How many of those parts are tried as the result.
const MAX_RESULTS: usize = 6;

/// One game of a page.
pub enum Game {
    Fits(Box<Dossier>),
    /// It takes seeds, but no op could be matched to it, for this reason.
    FitsNothing(Box<Check>, String),
}

/// Tries a page on these ops, under each choice of game that it offers.
pub fn games(check: &Check, ops: &[&Op], patience: Patience) -> Result<Vec<Game>, StartError> {
    let check = &check.with_page(|page| page.is_confined = true);
    let Some(page) = check.page() else { return Ok(Vec::new()) };
    if page.read.is_some() || page.call.is_some() {
        return Ok(vec![Game::Fits(Box::new(Trial::start(check, ops, patience)?.examine("")?))]);
    }
    check.guard_secrets();
    let plays = |op: &&Op| Profile::of(op).role == Role::Game;
    let ops: Vec<&Op> = ops.iter().copied().filter(plays).collect();
    let driver = Driver::open(page, &check.dir, patience.limits(check))?;
    let mut scout = Scout { driver, ops: &ops, patience };

    let first = scout.layout(check)?;
    let mut games = Vec::new();
    for choice in first.choices(check, &ops) {
        games.extend(scout.by_form(&choice)?);
    }
    if games.is_empty() {
        games.extend(scout.by_form(check)?);
    }
    if games.is_empty() {
        for function in first.functions.iter().filter(|function| takes_seeds(&function.params)) {
            // A function that fits nothing and is named for no game is taken for a helper.
            let is_kept = |game: &Game| matches!(game, Game::Fits(_)) || names_a_game(&function.name, &ops);
            games.extend(scout.by_call(check, function)?.filter(is_kept));
        }
    }
    if !first.missing.is_empty() && !games.iter().any(|game| matches!(game, Game::Fits(_))) {
        let scripts = first.missing.join(", ");
        return Err(StartError(format!("no op fits, and it could not load {scripts}; see --map")));
    }
    Ok(games)
}

struct Scout<'a> {
    driver: Driver,
    ops: &'a [&'a Op],
    patience: Patience,
}

impl<'a> Scout<'a> {
    fn layout(&mut self, check: &Check) -> Result<Layout, StartError> {
        self.driver.reset();
        self.driver.scout(check.page().map(Round::of_choices).unwrap_or_default(), "survey")
    }

    /// The ways to pass inputs that `place` finds, each with its ops. Those with the most inputs come first.
    fn ways(
        &self,
        check: &Check,
        place: impl Fn(&[&str]) -> Option<Vec<String>>,
    ) -> IndexMap<Vec<String>, Vec<&'a Op>> {
        let mut ways: IndexMap<Vec<String>, Vec<&Op>> = IndexMap::new();
        for &op in self.ops {
            let Ok(pinned) = Pins::parse(&check.shape.set).and_then(|pins| pins.apply(op)) else { continue };
            let free = pinned.rule.params.iter().filter(|param| param.pinned.is_none());
            let inputs: Vec<&str> = free.map(|param| param.name.as_str()).collect();
            // A salt may be fixed in the page's code, where a trial looks for it.
            let unsalted: Vec<&str> = inputs.iter().copied().filter(|input| *input != "salt").collect();
            if let Some(way) = place(&inputs).or_else(|| place(&unsalted)) {
                ways.entry(way).or_default().push(op);
            }
        }
        ways.sort_by_cached_key(|way, ops| Reverse((way.len(), ops.len())));
        ways
    }

    /// The game that the page's form plays under the choices of `check`, if it has fields for seeds.
    fn by_form(&mut self, check: &Check) -> Result<Option<Game>, StartError> {
        let layout = self.layout(check)?;
        let mut unmatched = None;
        for (fill, ops) in self.ways(check, |inputs| layout.fill(inputs)) {
            for click in layout.clicks(check).into_iter().take_while(|_| !interrupted()) {
                let reading = |read: &str| {
                    check.with_page(|page| {
                        page.fill.extend(fill.iter().cloned());
                        (page.click, page.read) = (click.clone(), Some(read.to_owned()));
                    })
                };
                let (results, why) = match self.results(&reading("body"), &ops) {
                    Ok(results) if results.is_empty() => {
                        (results, "shows nothing that follows them".to_owned())
                    }
                    Ok(results) => (results, "its answers fit no op".to_owned()),
                    Err(StartError(why)) => (Vec::new(), why),
                };
                for read in &results {
                    if let Some(game) = self.trial(&reading(read), &ops)? {
                        return Ok(Some(game));
                    }
                }
                let kept = Box::new(reading(results.first().map_or("body", String::as_str)));
                unmatched.get_or_insert(Game::FitsNothing(kept, format!("takes the seeds, and {why}")));
            }
        }
        Ok(unmatched)
    }

    fn by_call(&mut self, check: &Check, function: &layout::Function) -> Result<Option<Game>, StartError> {
        let mut unmatched = None;
        for (args, ops) in self.ways(check, |inputs| function.arguments(inputs)) {
            let call =
                check.with_page(|page| page.call = Some(format!("{}({})", function.name, args.join(", "))));
            if let Some(game) = self.trial(&call, &ops)? {
                return Ok(Some(game));
            }
            let why = "takes the seeds, and its answers fit no op".to_owned();
            unmatched.get_or_insert(Game::FitsNothing(Box::new(call), why));
        }
        Ok(unmatched)
    }

    fn trial(&self, check: &Check, ops: &[&Op]) -> Result<Option<Game>, StartError> {
        let dossier = Trial::start(check, ops, self.patience)?.examine("")?;
        Ok((!dossier.fits.is_empty()).then(|| Game::Fits(Box::new(dossier))))
    }

    /// Selectors for the parts of the page that change from round to round, the likeliest result first.
    fn results(&mut self, check: &Check, ops: &[&Op]) -> Result<Vec<String>, StartError> {
        static HASH: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("(?i)[0-9a-f]{32}").expect("a valid pattern"));
        static NAMED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("(?i)result|out|roll|multiplier|answer").expect("a valid pattern"));
        // A salt that has no field is fixed in the page's code, and any value lets a round be made.
        let salt = (!check.placeholder_names().contains(&"salt")).then(|| "salt=00".to_owned());
        let pins = [check.shape.set.clone(), Vec::from_iter(salt)].concat();
        let pinned =
            Pins::parse(&pins).and_then(|pins| pins.apply(ops[0])).unwrap_or_else(|_| ops[0].clone());
        let binding = check.bind_inputs(&pinned).map_err(|error| StartError(format!("{error:#}")))?;
        let mut texts: IndexMap<String, Vec<String>> = IndexMap::new();
        self.driver.reset();
        let rounds = rounds::ordinary(&pinned, ROUNDS);
        for round in rounds.iter().filter_map(|vector| binding.round(vector).ok()) {
            for (selector, text) in self.driver.scout::<Vec<(String, String)>>(round.unread(), "texts")? {
                texts.entry(selector).or_default().push(text);
            }
        }
        let is_echo = |shown: &[String]| {
            let echoes =
                |at: usize| rounds.iter().zip(shown).all(|(round, text)| round.input[at].typed() == *text);
            (0..pinned.rule.params.len()).any(echoes)
        };
        texts.retain(|_, shown| {
            shown.len() == rounds.len() && shown.iter().any(|it| *it != shown[0]) && !is_echo(shown)
        });
        // An item of a list or a cell of a table is seldom the whole result, and a page puts its result last.
        let is_item =
            |selector: &str| selector.rsplit_once(" > ").is_some_and(|(list, _)| texts.contains_key(list));
        let mut selectors: Vec<String> = texts.keys().rev().cloned().collect();
        selectors.sort_by_cached_key(|it| {
            let has_hash = HASH.is_match(&texts[it][0]);
            (Reverse(hits(ops, &rounds, &texts[it])), has_hash, is_item(it), !NAMED.is_match(it))
        });
        selectors.truncate(MAX_RESULTS);
        Ok(selectors)
    }
}

/// How many digits of one op's answers the texts have, since a short answer is in any text by chance.
/// It only says what to try first.
fn hits(ops: &[&Op], rounds: &[Vector], texts: &[String]) -> usize {
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
    let of_op = |op: &&Op| {
        let shown = |(round, text): (&Vector, &String)| {
            let answer = digits(&op.rule.run(&round.input, &[]).ok()?.json());
            let answer = answer.trim_end_matches('0');
            digits(text).contains(answer).then_some(answer.len())
        };
        rounds.iter().zip(texts).filter_map(shown).sum::<usize>()
    };
    let takes_the_rounds = |op: &&&Op| op.rule.params == ops[0].rule.params;
    ops.iter().filter(takes_the_rounds).map(of_op).max().unwrap_or(0)
}
