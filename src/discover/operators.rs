//! Chooses among ops that fit equally, and keeps a project to one operator where one fits.
//!
//! Operators' rules are often one slip apart: Duel's commitment is Stake's with the seed decoded from hex.

use std::cmp::Reverse;
use std::path::Path;

use super::names::mentions;
use super::{Dossier, Match, Profile, Role};
use crate::scheme::Op;

/// The schemes of a project, as its games and names show them.
pub(super) struct Operators<'a> {
    /// Of every op on trial.
    pub profiles: Vec<Profile>,
    /// The op of each match that hashes the seeds of a round itself, and so shows whose rule it follows.
    votes: Vec<&'a Profile>,
}

impl<'a> Operators<'a> {
    pub fn new(dossiers: &'a [Dossier], ops: &[&Op]) -> Self {
        let matches = dossiers.iter().flat_map(|dossier| &dossier.fits).flatten();
        let tells =
            |found: &&Match| matches!(found.profile.role, Role::Game | Role::Stream) && !found.takes_digest();
        let votes = matches.filter(tells).map(|found| &found.profile).collect();
        Self { profiles: ops.iter().map(|op| Profile::of(op)).collect(), votes }
    }

    /// The matches that may be written, the best first. Where the rule that fits may be the wrong one,
    /// the first has a doubt.
    pub fn choose(&self, dossier: &Dossier, equals: &[Match]) -> Vec<Match> {
        let mut equals = self.of_named_seed(dossier, equals);
        equals.sort_by_cached_key(|found| Reverse(self.preference(found)));
        let rivals: Vec<_> = equals.iter().map(|found| self.rival(dossier, found, &equals)).collect();
        let is_at_home = |at: usize| {
            let profile = &equals[at].profile;
            let is_home = match profile.role {
                Role::Formula => self.votes.iter().any(|vote| vote.scheme == profile.scheme),
                _ => self.homes(dossier, profile).iter().any(|home| home.scheme == profile.scheme),
            };
            is_home && rivals[at].is_none() || is_vouched_for(dossier, profile, rivals[at])
        };
        let (home, mut abroad): (Vec<usize>, Vec<usize>) = (0..equals.len()).partition(|&at| is_at_home(at));
        // Arithmetic on a number or a digest is common, so only its name can make it an operator's formula.
        abroad.retain(|&at| equals[at].profile.role != Role::Formula || is_named(&equals[at]));
        let taken = |places: &[usize]| places.iter().map(|&at| equals[at].clone()).collect::<Vec<_>>();
        if !home.is_empty() {
            return [taken(&home), taken(&abroad)].concat();
        }
        let mut chosen = taken(&abroad);
        let doubt = match rivals.iter().flatten().next() {
            Some(rival) => {
                Some(format!("it does not follow {}, as the rest of the project does", rival.scheme))
            }
            None => is_ambiguous(&chosen).then(|| "nothing says whose rule it means to follow".to_owned()),
        };
        if let Some(first) = chosen.first_mut() {
            first.doubt = first.doubt.take().or(doubt);
        }
        chosen
    }

    /// The one hash of a seed is both a commitment and a link of a chain. Names say which is meant.
    fn of_named_seed(&self, dossier: &Dossier, equals: &[Match]) -> Vec<Match> {
        let name = dossier.check.name();
        let names = format!("{name} {}", dossier.params.join(" "));
        let has_games = |seed: &str| self.votes.iter().any(|vote| vote.seed == seed);
        let seed = match () {
            () if ["prev", "chain"].iter().any(|word| mentions(name, word)) => "game_hash",
            () if mentions(name, "commit") || mentions(&names, "server") && has_games("server_seed") => {
                "server_seed"
            }
            () => return equals.to_vec(),
        };
        let is_meant = |found: &&Match| found.profile.role != Role::Link || found.profile.seed == seed;
        let meant: Vec<Match> = equals.iter().filter(is_meant).cloned().collect();
        if meant.is_empty() { equals.to_vec() } else { meant }
    }

    fn support(&self, profile: &Profile) -> usize {
        self.votes
            .iter()
            .filter(|vote| (&vote.scheme, &vote.seed) == (&profile.scheme, &profile.seed))
            .count()
    }

    /// The ops, among those with the same kind of seed as `like`, of the scheme that the function's file
    /// is named for, or else of the schemes that most games follow.
    fn homes(&self, dossier: &Dossier, like: &Profile) -> Vec<&Profile> {
        let file = dossier.check.function().and_then(|function| Path::new(&function.place).file_name());
        let file = file.map(|name| name.to_string_lossy()).unwrap_or_default();
        let standing = |profile: &Profile| (mentions(&file, profile.operator()), self.support(profile));
        let alike = || self.profiles.iter().filter(|profile| profile.seed == like.seed);
        let best = alike().map(standing).max().filter(|&best| best != (false, 0));
        alike().filter(|profile| Some(standing(profile)) == best).collect()
    }

    /// The op of the project's own operator that the function should then have fitted, and does not.
    fn rival(&self, dossier: &Dossier, found: &Match, equals: &[Match]) -> Option<&Profile> {
        let homes = self.homes(dossier, &found.profile);
        let is_home = homes.iter().any(|home| home.scheme == found.profile.scheme);
        homes.into_iter().find(|home| {
            let is_other_version = is_home && home.operator() == found.profile.operator();
            let fits_too = equals.iter().any(|other| other.profile.scheme == home.scheme);
            found.profile.is_counterpart_of(home) && !fits_too && !is_other_version
        })
    }

    /// A shape with no doubt wins, then a user's own op, one that needs fewer options, one that the function
    /// is named for, and that of the commonest scheme.
    fn preference(&self, found: &Match) -> impl Ord + use<> {
        let options = Reverse(crate::options::entries(&found.check.shape).len());
        let is_named_or_hashes = is_named(found) || !found.takes_digest();
        let plain = (found.doubt.is_none(), found.profile.is_own, is_named_or_hashes, options);
        (plain, is_named(found), self.support(&found.profile))
    }
}

/// Whether the function or its file is named for the op: by four letters, since names are often cut short.
fn is_named(found: &Match) -> bool {
    mentions(&found.check.label(), &found.profile.job.chars().take(4).collect::<String>())
}

/// Whether the user chose this operator, or the function's name, path or comment names it and not its rival.
fn is_vouched_for(dossier: &Dossier, profile: &Profile, rival: Option<&Profile>) -> bool {
    let singles_out = |text: &str| {
        mentions(text, profile.operator()) && rival.is_none_or(|rival| !mentions(text, rival.operator()))
    };
    let name = dossier.check.name();
    profile.is_own
        || dossier.check.ops.iter().any(|pattern| pattern.starts_with(&profile.scheme))
        || [name, &dossier.check.label(), &dossier.surroundings].into_iter().any(singles_out)
}

/// Without its hashing, one operator's curve is much like another's, and they part only on rare rounds.
fn is_ambiguous(chosen: &[Match]) -> bool {
    let [first, rest @ ..] = chosen else { return false };
    let is_as_likely =
        |other: &Match| other.profile.scheme != first.profile.scheme && is_named(other) == is_named(first);
    first.takes_digest() && rest.iter().any(is_as_likely)
}
