//! Finds why bets miss. A cause is given only where chance would not fit as well.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::chance::{Odds, bits_of_choice, bits_of_fit};
use super::check::Case;
use super::guess::Guess;
use super::oracle::Oracle;
use super::reading::Reading;
use crate::diagnosis::spread;
use crate::faults;
use crate::history::hashes_of;
use crate::rule::Hash;
use crate::scheme::Library;
use crate::value::Value;

/// A wrong guess is taken once in 2 to this power, at most.
const MARGIN: f64 = 6.0;
/// The most causes in one history, and the most seed pairs that are tried for each.
const MAX_CAUSES: usize = 12;
const NEAR_PAIRS: usize = 24;
/// How many misses each guess is tried on first, and how many give the worth of one.
const SCREENED: usize = 32;
const WEIGHED: usize = 8;
/// So many bets bear out an unusual fault, or a rule that holds only for a stretch.
const SEVERAL: usize = 3;
pub(super) const EVERYWHERE: Range<u64> = 0..u64::MAX;

pub(super) struct Cause {
    pub guess: Guess,
    /// The positions at which it holds. It is the whole history unless the rule changes.
    pub stretch: Range<u64>,
    /// By how many bits it fits better than chance would, unless chance has no part in it.
    pub bits: Option<f64>,
    /// The faults that fit the same bets.
    pub also_fits: Vec<String>,
}

pub(super) struct Inquiry<'a> {
    oracle: Oracle<'a>,
    reading: &'a Reading,
    /// Bets that match, in order.
    matches: &'a [Case],
    /// The inputs of each seed pair, with the position of its first bet if it has any.
    pairs: Vec<(Option<u64>, &'a [Value])>,
    /// The usual faults, and the others.
    faults: [Vec<Guess>; 2],
    odds: RefCell<HashMap<Vec<Value>, Odds>>,
}

/// A guess, with whether it fits each of the misses.
struct Fit {
    cause: Cause,
    fits: Vec<bool>,
}

impl Fit {
    fn count(&self) -> usize {
        self.fits.iter().filter(|fits| **fits).count()
    }
}

impl<'a> Inquiry<'a> {
    pub fn new(
        oracle: Oracle<'a>,
        reading: &'a Reading,
        library: &Library,
        matches: &'a [Case],
        pairs: Vec<(Option<u64>, &'a [Value])>,
    ) -> Self {
        let suspects =
            if oracle.verifier.is_some() { Vec::new() } else { faults::suspects(oracle.op, library, &[]) };
        let (unusual, usual): (Vec<_>, Vec<_>) = suspects.into_iter().partition(|fault| fault.is_unusual);
        let guess = |fault: faults::Fault| {
            let mutant = fault.apply(&oracle.op.rule);
            Guess::Fault(Arc::new((fault, mutant)))
        };
        let faults = [usual, unusual].map(|faults| faults.into_par_iter().map(guess).collect());
        Self { oracle, reading, matches, pairs, faults, odds: RefCell::default() }
    }

    /// The causes of some misses, in the order in which a miss is to be put down to them.
    pub fn causes(&self, misses: &[Case]) -> Vec<Cause> {
        let (mut left, mut causes) = (Vec::from_iter(misses), Vec::new());
        while !left.is_empty() && causes.len() < MAX_CAUSES {
            let is_sound = |fit: &Fit| fit.cause.bits.is_none_or(|bits| bits >= MARGIN);
            // Of those that fit as many bets, the first is the plainest.
            let Some(Fit { cause, fits }) =
                self.fits(&left).into_iter().filter(is_sound).min_by_key(|it| Reverse(it.count()))
            else {
                break;
            };
            left = left.into_iter().zip(fits).filter(|(_, fits)| !fits).map(|(case, _)| case).collect();
            causes.push(cause);
        }
        causes
    }

    /// The causes that fit one miss, however weakly.
    pub fn possible(&self, miss: &Case) -> Vec<Cause> {
        self.fits(&[miss]).into_iter().map(|fit| fit.cause).collect()
    }

    /// The best guess of each kind.
    fn fits(&self, misses: &[&Case]) -> Vec<Fit> {
        let oracle = self.oracle;
        let seeds =
            self.pairs.iter().filter_map(|(_, inputs)| inputs[oracle.position_of("server_seed")?].text());
        let hashes =
            Guess::HashForSeed(Arc::new(seeds.flat_map(|seed| hashes_of(seed, Hash::Sha256)).collect()));
        let mut slips =
            Vec::from_iter(oracle.position_of("nonce").into_iter().flat_map(|_| [1, -1].map(Guess::Nonce)));
        slips.extend(oracle.position_of("server_seed").map(|_| Guess::SeedHashed));
        let rule = Vec::from_iter((oracle.has_rule && oracle.verifier.is_some()).then_some(Guess::Rule));
        let kinds = [vec![hashes], vec![Guess::Rounded], rule, slips, self.other_seeds(misses[0])];
        let of_bets = kinds.into_iter().filter_map(|guesses| self.best(&guesses, guesses.len(), misses));
        of_bets
            .chain(
                self.faults
                    .iter()
                    .zip([1, SEVERAL])
                    .flat_map(|(faults, least)| self.of_faults(faults, least, misses)),
            )
            .collect()
    }

    /// The seed pairs nearest to a miss, each in whole and a seed at a time.
    fn other_seeds(&self, miss: &Case) -> Vec<Guess> {
        let (params, mut pairs) = (&self.oracle.op.rule.params, self.pairs.clone());
        pairs.sort_by_key(|(first, _)| first.map_or(u64::MAX, |first| first.abs_diff(miss.position)));
        let (mut seen, mut guesses) = (HashSet::new(), Vec::new());
        for (first, inputs) in pairs.into_iter().take(if self.oracle.is_slow() { 3 } else { NEAR_PAIRS }) {
            let is_seed = |at: &usize| params[*at].kind.is_seed() && inputs[*at] != Value::Null;
            let all = Vec::from_iter((0..params.len()).filter(is_seed));
            for own in [&all[..]].into_iter().chain(all.chunks(1)) {
                let names = Vec::from_iter(own.iter().map(|&at| params[at].name.as_str())).join(" and ");
                let source =
                    first.map_or("a record in the list of seeds".to_owned(), |first| format!("bet {first}"));
                let seeds = Vec::from_iter(own.iter().map(|&at| (at, inputs[at].clone())));
                if seen.insert(seeds.clone()) {
                    guesses.push(Guess::Seeds { seeds, source: format!("the {names} of {source}") });
                }
            }
        }
        guesses
    }

    /// Faults that no matching bet refutes, and those that hold only from or up to some bet.
    fn of_faults(&self, faults: &[Guess], least: usize, misses: &[&Case]) -> Vec<Fit> {
        let (oracle, reading) = (self.oracle, self.reading);
        let all = Vec::from_iter(self.matches);
        let first = spread(&all, SCREENED);
        let holds = |guess: &&Guess| {
            [&first, &all].iter().all(|it| !guess.fits(oracle, reading, it).contains(&false))
        };
        let unrefuted: Vec<Guess> = faults.par_iter().filter(holds).cloned().collect();
        // Many faults give one result, and so have one chance between them.
        let result = |guess: &Guess| {
            if let Guess::Fault(it) = guess { it.1.run(&misses[0].inputs, &[]).ok() } else { None }
        };
        let chances = |faults: &[Guess]| faults.par_iter().map(result).collect::<HashSet<_>>().len();
        let everywhere =
            self.best(&unrefuted, chances(&unrefuted), misses).filter(|fit| fit.count() >= least);
        let in_stretch =
            (unrefuted.len() < faults.len()).then(|| self.best(faults, chances(faults), misses)).flatten();
        let in_stretch = in_stretch.filter(|fit| fit.count() >= SEVERAL).and_then(|mut fit| {
            let own = Vec::from_iter(
                misses.iter().zip(&fit.fits).filter(|(_, fits)| **fits).map(|(case, _)| case.position),
            );
            let verdicts = all.iter().zip(fit.cause.guess.fits(oracle, reading, &all));
            let refuting = Vec::from_iter(verdicts.filter(|(_, fits)| !fits).map(|(case, _)| case.position));
            fit.cause.stretch = match (*refuting.first()?, *refuting.last()?) {
                (_, last) if last < own[0] => last + 1..u64::MAX,
                (first, _) if first > own[own.len() - 1] => 0..first,
                _ => return None,
            };
            Some(fit)
        });
        everywhere.into_iter().chain(in_stretch).collect()
    }

    /// The guess that fits the most misses, weighed as one of `tried`.
    fn best(&self, guesses: &[Guess], tried: usize, misses: &[&Case]) -> Option<Fit> {
        let (oracle, reading, first) = (self.oracle, self.reading, spread(misses, SCREENED));
        let try_out = |guess: &Guess| {
            let may_fit = guesses.len() < SCREENED || guess.fits(oracle, reading, &first).contains(&true);
            if may_fit { guess.fits(oracle, reading, misses) } else { Vec::new() }
        };
        let all: Vec<Vec<bool>> = guesses.par_iter().map(try_out).collect();
        let (at, fits) =
            all.iter().enumerate().min_by_key(|(_, fits)| Reverse(fits.iter().filter(|it| **it).count()))?;
        let own = Vec::from_iter(misses.iter().zip(fits).filter(|(_, fits)| **fits).map(|(case, _)| *case));
        let rivals = guesses
            .iter()
            .zip(&all)
            .skip(at + 1)
            .filter(|(it, theirs)| *theirs == fits && matches!(it, Guess::Fault(_)));
        let (guess, also_fits) =
            (guesses[at].clone(), rivals.map(|(it, _)| it.name().to_owned()).take(8).collect());
        own.first()?;
        // A bet that is listed twice is no more evidence than one.
        let different = |cases: &[&Case]| cases.iter().map(|case| &case.inputs).collect::<HashSet<_>>().len();
        let bits = (!guess.is_certain()).then(|| {
            let each = Vec::from_iter(spread(&own, WEIGHED).into_iter().map(|case| self.bits(case)));
            bits_of_fit(&each, different(&own), tried) - bits_of_choice(different(misses), different(&own))
        });
        Some(Fit { cause: Cause { guess, stretch: EVERYWHERE, bits, also_fits }, fits: fits.clone() })
    }

    fn bits(&self, case: &Case) -> f64 {
        let game = self
            .oracle
            .op
            .rule
            .params
            .iter()
            .zip(&case.inputs)
            .filter(|(param, _)| param.kind.is_game_parameter());
        let mut odds = self.odds.borrow_mut();
        let odds = odds.entry(game.map(|(_, input)| input.clone()).collect());
        odds.or_insert_with(|| Odds::of(self.oracle, self.reading, case)).bits(self.reading, case)
    }
}
