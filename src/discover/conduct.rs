//! What a function is seen to do, whether or not its answers fit an op.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;
use serde_json::Value as Json;

use super::asker::{Asker, Seen, request};
use super::candidate::Candidate;
use super::names::COMMITMENT;
use super::search::Search;
use super::{Code, Role};
use crate::value::Value;
use crate::vector::Vector;

/// How many shapes of a function, each with another result, have their seed edited.
const SHAPES_EDITED: usize = 4;
/// On how many rounds. Both edits change a coin's side on a quarter of them.
const ROUNDS_EDITED: usize = 24;
/// Results whose first differences lie further apart than this differ where the edits were.
const SAME_PLACE: usize = 12;
/// On how many rounds the functions that a match calls are noted.
const ROUNDS_TRACED: usize = 2;
/// How many of a file's quoted words are tried as the name of a game.
const MAX_WORDS: usize = 200;

#[derive(Default)]
pub(super) struct Conduct {
    /// The most seeds that one call was seen to hash. A hash that shows only in the results counts for one.
    pub seeds_hashed: usize,
    /// The digests of the first round, in each shape that fits or else takes the function furthest.
    /// That round has the same seeds for every function.
    pub digests: Vec<HashSet<String>>,
    pub makes_hmac: bool,
    /// The origins of the functions that it runs.
    pub calls: HashSet<String>,
    /// Whether it ever gives anything but null.
    pub gives_value: bool,
    /// Whether its result changes with the seed, an echo of the seed aside.
    pub follows_seed: bool,
    /// Whether its result has a number that changes with the seed, or by itself.
    pub gives_numbers: bool,
    /// For a function that is told which game to play, the games that it plays and that fit no op.
    pub other_games: Vec<String>,
}

impl Conduct {
    pub fn watch(asker: &mut Asker<'_>, search: &Search, code: &Code) -> Self {
        let mut conduct = Self::default();
        if asker.greeting().is_none() {
            return conduct;
        }
        let mut traced: Vec<&Candidate> = search.found.iter().map(|(candidate, _)| candidate).collect();
        let mut furthest = traced.clone();
        if traced.iter().all(|candidate| candidate.profile.role == Role::Link) {
            let shapes = telling_shapes(asker, search);
            let most = shapes.first().map(|shape| progress(asker, shape));
            conduct.seeds_hashed = most.map_or(0, |(seeds, _)| seeds);
            if traced.is_empty() {
                traced.extend(shapes.first());
                furthest.extend(shapes.iter().filter(|shape| Some(progress(asker, shape)) == most));
            }
            let mut results = HashSet::new();
            let is_new = |shape: &&Candidate| results.insert(asker.results(&shape.binding, shape.first(1)));
            let different: Vec<_> = shapes.into_iter().filter(is_new).take(SHAPES_EDITED).collect();
            different.into_iter().for_each(|shape| conduct.edit_seed(asker, shape));
        }
        for seen in furthest.iter().filter_map(|shape| asker.seen(&shape.binding, &shape.rounds[0])) {
            conduct.digests.push(seen.shown.hashes.iter().map(|hash| hash.digest.clone()).collect());
            conduct.makes_hmac |= seen.shown.hashes.iter().any(|hash| hash.key.is_some());
        }
        let mut requests = IndexSet::new();
        for shape in traced {
            requests
                .extend(shape.first(ROUNDS_TRACED).iter().filter_map(|round| request(&shape.binding, round)));
        }
        if !asker.is_broken() {
            let seen = asker.watch(&Vec::from_iter(requests), "calls");
            conduct.calls.extend(seen.into_iter().flat_map(|seen| seen.shown.calls));
        }
        if !asker.has_given_up() {
            conduct.other_games = other_games(asker, search, code);
        }
        conduct
    }

    /// Whether it made this digest in the first round.
    pub fn makes(&self, digest: &str) -> bool {
        self.digests.iter().any(|digests| digests.contains(digest))
    }

    /// Whether in some shape it makes only digests that pass this test.
    pub fn makes_only(&self, test: impl Fn(&str) -> bool) -> bool {
        self.digests.iter().any(|digests| digests.iter().all(|digest| test(digest)))
    }

    /// Edits each end of the seed. A hash makes both edits change the same part of the result, whereas a
    /// change of encoding keeps them apart, and code that reads the start of a digest feels only one.
    fn edit_seed(&mut self, asker: &mut Asker<'_>, shape: &Candidate) {
        let variants =
            |round: &Vector| [round.clone(), round.clone(), edited(round, false), edited(round, true)];
        let rounds: Vec<Vector> = shape.first(ROUNDS_EDITED).iter().flat_map(variants).collect();
        let requests: Option<Vec<Json>> = rounds.iter().map(|round| request(&shape.binding, round)).collect();
        let Some(requests) = requests.filter(|_| !asker.has_given_up()) else { return };
        let without_echo = |(seen, round): (Seen, &Vector)| {
            Some(seen.result?.replace(round.input[0].text().unwrap_or_default(), ""))
        };
        let results: Vec<_> =
            asker.watch(&requests, "hashes").into_iter().zip(&rounds).map(without_echo).collect();
        let mut chaotic = 0;
        for results in results.chunks(4) {
            let [Some(plain), Some(again), Some(first), Some(last)] = results else { continue };
            self.gives_value |= plain != "null";
            self.follows_seed |= plain != first || plain != last;
            self.gives_numbers |= [again, first, last].iter().any(|other| numbers(other) != numbers(plain));
            let shared = |other: &str| plain.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
            let do_both_tell = plain == again && plain != first && plain != last;
            chaotic += usize::from(do_both_tell && shared(first).abs_diff(shared(last)) < SAME_PLACE);
        }
        // A commitment among the arguments is a hash that the function did not make.
        let is_given_hash = shape.check.shape.args.as_ref().is_some_and(|args| args.contains(COMMITMENT));
        self.seeds_hashed = self.seeds_hashed.max(usize::from(chaotic >= 2 && !is_given_hash));
    }
}

/// The shapes that pass seeds, with those that take the function furthest first.
fn telling_shapes<'s>(asker: &Asker<'_>, search: &'s Search) -> Vec<&'s Candidate> {
    let is_seeded =
        |shape: &&Candidate| shape.profile.role != Role::Formula && !shape.binding.subject.takes_digest;
    let mut shapes: Vec<&Candidate> = search.callable.values().filter(is_seeded).collect();
    shapes.sort_by_cached_key(|shape| Reverse((progress(asker, shape), shape.profile.role == Role::Game)));
    shapes
}

/// How far a shape takes a function: how many seeds it hashes, and whether it then gives a result.
fn progress(asker: &Asker<'_>, shape: &Candidate) -> (usize, bool) {
    (seeds_hashed(asker, shape), asker.results(&shape.binding, shape.first(1))[0].is_some())
}

/// How many of the first round's seeds are in a key or a message, as text or decoded from hex. A third does not
/// count, since any function hashes one that it is given for its nonce.
fn seeds_hashed(asker: &Asker<'_>, shape: &Candidate) -> usize {
    let Some(seen) = asker.seen(&shape.binding, &shape.rounds[0]) else { return 0 };
    let hashed = || seen.shown.hashes.iter().flat_map(|hash| hash.key.iter().chain([&hash.message]));
    let is_hashed = |seed: &&str| {
        let start: String = seed.chars().take(16).collect();
        hashed().any(|bytes| bytes.contains(&start) || bytes.contains(&hex::encode(&start)))
    };
    let inputs = shape.binding.op().rule.params.iter().zip(&shape.rounds[0].input);
    let seeds = inputs.filter(|(param, _)| param.kind.is_seed() && param.pinned.is_none());
    seeds.filter_map(|(_, input)| input.text()).filter(is_hashed).take(2).count()
}

/// The round with another character at one end of its first input.
fn edited(round: &Vector, at_end: bool) -> Vector {
    let mut round = round.clone();
    if let Some(Value::Text(seed)) = round.input.first_mut() {
        let mut letters: Vec<char> = seed.chars().collect();
        if let Some(letter) = if at_end { letters.last_mut() } else { letters.first_mut() } {
            *letter = if letter.is_ascii_digit() { 'e' } else { '1' };
        }
        *seed = letters.into_iter().collect();
    }
    round
}

/// The numbers in a result's JSON, with those that are text such as `"1.44x"`.
fn numbers(json: &str) -> Vec<&str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""x?(-?[\d,.]{1,20}) ?[x%]?"|"(?:\\.|[^"\\])*"|(-?\d[\d.e+-]*)"#)
            .expect("a valid pattern")
    });
    TOKEN.captures_iter(json).filter_map(|token| Some(token.get(1).or(token.get(2))?.as_str())).collect()
}

/// Passes each quoted word and key of the file where a match passes its game's name, and keeps those
/// to which the function gives an answer of their own.
fn other_games(asker: &mut Asker<'_>, search: &Search, code: &Code) -> Vec<String> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"["']([\w-]{3,24})["']|\b(\w{3,24}):"#).expect("a valid pattern"));
    let Some((shape, found)) = search.found.iter().find(|(_, found)| found.names_its_game()) else {
        return Vec::new();
    };
    let is_matched =
        |word: &&str| search.found.iter().any(|(_, it)| it.profile.job.eq_ignore_ascii_case(word));
    let words = WORD.captures_iter(&code.0).filter_map(|word| Some(word.get(1).or(word.get(2))?.as_str()));
    let words: IndexSet<&str> = words.filter(|word| !is_matched(word)).collect();
    let own_name =
        Regex::new(&format!("(?i)\"{}\"", regex::escape(&found.profile.job))).expect("a valid pattern");
    let mut answers = |word: &str| -> Vec<Option<String>> {
        let renamed = |round| {
            let mut request = request(&shape.binding, round)?;
            let input = own_name.replace(&request["input"].to_string(), format!("\"{word}\"")).into_owned();
            request["input"] = serde_json::from_str(&input).ok()?;
            Some(request)
        };
        let requests: Vec<Json> = shape.first(ROUNDS_TRACED).iter().filter_map(renamed).collect();
        let seen = asker.watch(&requests, "hashes");
        seen.into_iter()
            .map(|seen| Some(numbers(&seen.result?).join(" ") + &seen.shown.hashes.len().to_string()))
            .collect()
    };
    let to_nonsense = answers("no-such-game");
    let is_game = |word: &&str| {
        Some(answers(word)).is_some_and(|it| it != to_nonsense && it.iter().any(Option::is_some))
    };
    words.into_iter().take(MAX_WORDS).filter(is_game).map(str::to_owned).collect()
}
