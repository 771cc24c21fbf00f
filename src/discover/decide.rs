//! Says what becomes of each function of a project. One that may be a verifier is never dropped.

use std::collections::HashSet;

use super::names::{mentions, takes_seeds};
use super::operators::Operators;
use super::{Dossier, Match, Role};
use crate::scheme::Op;
use crate::text::shortened;

/// Names of games besides those of the ops.
pub(super) const GAME_WORDS: [&str; 6] = ["roll", "spin", "flip", "shuffle", "multiplier", "outcome"];

/// What becomes of a function. One that does several jobs has a fate for each.
pub enum Fate {
    /// It is checked against the first of these ops, which all fit equally.
    Checked(Vec<Match>),
    /// It stays in the config with no op, for this reason, until the user assigns or dismisses it.
    Unassigned(String),
    /// A function that is checked calls it, so it is checked as part of that.
    Helper,
    /// It calls a game that is checked, and adds no hash and no number of its own.
    Wrapper,
    /// Nothing suggests that it is a verifier.
    Unrelated,
}

/// The fates of each of these functions, which were tried on these ops.
pub fn decide(dossiers: &[Dossier], ops: &[&Op]) -> Vec<Vec<Fate>> {
    let operators = Operators::new(dossiers, ops);
    let choose = |dossier: &Dossier| -> Vec<Vec<Match>> {
        let jobs = dossier.fits.iter().map(|equals| operators.choose(dossier, equals));
        jobs.filter(|equals| !equals.is_empty()).collect()
    };
    let chosen: Vec<_> = dossiers.iter().map(choose).collect();
    let firsts =
        dossiers.iter().zip(&chosen).flat_map(|(dossier, jobs)| jobs.iter().map(move |it| (dossier, &it[0])));
    let games = operators.profiles.iter().filter(|profile| profile.role == Role::Game);
    let project = Project {
        checked: firsts.filter(|(_, found)| found.doubt.is_none()).collect(),
        games: games.map(|profile| profile.job.as_str()).collect(),
    };
    dossiers.iter().zip(&chosen).map(|(dossier, jobs)| project.fates(dossier, jobs)).collect()
}

struct Project<'a> {
    /// Each match that has no doubt, with its function.
    checked: Vec<(&'a Dossier, &'a Match)>,
    /// The names of the games among the ops.
    games: HashSet<&'a str>,
}

impl Project<'_> {
    fn fates(&self, dossier: &Dossier, jobs: &[Vec<Match>]) -> Vec<Fate> {
        let mut fates: Vec<Fate> = jobs.iter().map(|equals| self.of_match(dossier, equals)).collect();
        let conduct = &dossier.conduct;
        let is_link = |equals: &Vec<Match>| {
            equals[0].profile.role == Role::Link && equals[0].check.shape.field.is_some()
        };
        if jobs.is_empty() {
            fates.push(self.of_unmatched(dossier));
        } else if jobs.iter().all(is_link) && conduct.gives_numbers {
            fates.push(Fate::Unassigned("gives numbers beside its hash, and they fit no op".to_owned()));
        } else if !conduct.other_games.is_empty() {
            let games = shortened(&conduct.other_games.join(", "), 200);
            fates.push(Fate::Unassigned(format!("also plays games that fit no op: {games}")));
        }
        fates
    }

    fn of_match(&self, dossier: &Dossier, equals: &[Match]) -> Fate {
        let found = &equals[0];
        // Half of a game, such as its curve without the minimum, fits the op on most rounds.
        let is_part_of =
            |caller: &Match| caller.score() > found.score() || found.takes_digest() && !caller.takes_digest();
        if self.callers(dossier).any(|caller| found.doubt.is_some() || is_part_of(caller)) {
            return Fate::Helper;
        }
        let Some(doubt) = &found.doubt else { return Fate::Checked(equals.to_vec()) };
        Fate::Unassigned(format!("fits {}{}, but {doubt}, which may be a bug", found.op(), found.shape()))
    }

    fn of_unmatched(&self, dossier: &Dossier) -> Fate {
        let conduct = &dossier.conduct;
        let name = own_name(dossier);
        let is_setter = name.starts_with("set") && !conduct.gives_value;
        let is_named_for_game = self.games.iter().chain(&GAME_WORDS).any(|game| mentions(name, game));
        let has_game =
            self.checked.iter().any(|(_, found)| matches!(found.profile.role, Role::Game | Role::Stream));
        let stands_beside_hashes_only = !has_game && !self.checked.is_empty();
        let why = if conduct.seeds_hashed > 0 {
            "hashes its seeds"
        } else if takes_seeds(&dossier.params) && !is_setter {
            "takes the seeds"
        } else if is_named_for_game && conduct.gives_numbers
            || stands_beside_hashes_only && (is_named_for_game || conduct.gives_numbers || conduct.makes_hmac)
        {
            "looks like a game"
        } else {
            return if self.callers(dossier).next().is_some() { Fate::Helper } else { Fate::Unrelated };
        };
        match &dossier.complaint {
            _ if self.callers(dossier).next().is_some() || self.is_abstract(dossier) => Fate::Helper,
            _ if self.is_wrapper(dossier) => Fate::Wrapper,
            Some(complaint) => {
                let first_line = shortened(complaint.lines().next().unwrap_or_default(), 200);
                Fate::Unassigned(format!("{why}, and every call failed ({first_line})"))
            }
            None => Fate::Unassigned(format!("{why}, and its answers fit no op")),
        }
    }

    /// The matches whose checks run this function, and depend on it.
    fn callers<'s>(&'s self, callee: &'s Dossier) -> impl Iterator<Item = &'s Match> {
        // Games that one factory makes, or that inherit one method, share an origin and do different things.
        let is_twin = |other: &Dossier| other.origin == callee.origin && other.check != callee.check;
        let is_known = !callee.origin.is_empty() && !self.checked.iter().any(|(other, _)| is_twin(other));
        let calls_it = move |(caller, found): &&(&Dossier, &Match)| {
            // A function that gives the results of several games at once is checked on only one of them.
            let is_beside =
                found.check.shape.field.is_some() && self.is_named_for_another_game(callee, found);
            is_known
                && caller.check != callee.check
                && caller.conduct.calls.contains(&callee.origin)
                && !is_beside
        };
        self.checked.iter().filter(calls_it).map(|(_, found)| *found)
    }

    /// Whether it is a method of a base class that works only in the subclasses, where it is checked.
    fn is_abstract(&self, dossier: &Dossier) -> bool {
        let is_inherited = self.checked.iter().any(|(other, _)| other.origin == dossier.origin);
        is_inherited
            && !dossier.origin.is_empty()
            && dossier.complaint.is_some()
            && !self.names_a_game(dossier)
    }

    fn names_a_game(&self, dossier: &Dossier) -> bool {
        let name = dossier.check.name();
        self.games.iter().any(|game| mentions(name, game))
    }

    fn is_named_for_another_game(&self, dossier: &Dossier, found: &Match) -> bool {
        // A roll and a die are two names for one game.
        let is_die = |game: &str| ["roll", "dice"].contains(&game);
        let is_same = |game: &str| game == found.profile.job || is_die(game) && is_die(&found.profile.job);
        let mut named = self.games.iter().filter(|game| mentions(own_name(dossier), game)).peekable();
        named.peek().is_some() && !named.any(|game| is_same(game))
    }

    /// Whether it only compares, prints or labels what checked functions compute.
    fn is_wrapper(&self, dossier: &Dossier) -> bool {
        let conduct = &dossier.conduct;
        let is_called =
            |other: &Dossier| other.origin != dossier.origin && conduct.calls.contains(&other.origin);
        let wraps = |(other, found): &(&Dossier, &Match)| match found.profile.role {
            Role::Game => is_called(other) && !self.is_named_for_another_game(dossier, found),
            // A test of the commitment often hashes the seed in a line of its own.
            Role::Link => {
                let is_only_hash = conduct.makes_only(|digest| other.conduct.makes(digest))
                    && (is_called(other) || conduct.digests.iter().all(|digests| !digests.is_empty()));
                is_only_hash
                    && !conduct.follows_seed
                    && !takes_seeds(&dossier.params)
                    && !self.names_a_game(dossier)
            }
            Role::Stream | Role::Formula => false,
        };
        let is_checked = |digest: &str| self.checked.iter().any(|(other, _)| other.conduct.makes(digest));
        let adds_nothing = !conduct.gives_numbers && conduct.makes_only(is_checked);
        dossier.complaint.is_none() && adds_nothing && self.checked.iter().any(wraps)
    }
}

/// A function's name without its class.
fn own_name(dossier: &Dossier) -> &str {
    dossier.check.name().rsplit('.').next().unwrap_or_default()
}
