//! Finds a round for each turn of a rule.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::play::{Count, Key, Kind, Played, Player, SMALL, Script, Turn};
use super::{Turns, Witness, bands, estimate};
use crate::random::SeededRng;
use crate::rule::expr::Expr;
use crate::rule::{self, Rule, top_word};
use crate::value::{NoResult, Value};
use crate::vector::family::{BAND_EDGES, PARAMETERS};
use crate::vector::{Edge, Reach};

/// The most combinations of game parameters that are each tried in turn. Beyond that they are drawn at random.
const MAX_SETTINGS: usize = 2000;
/// The most witnesses of one rule.
const MAX_WITNESSES: usize = 12_000;
/// Ordinary rounds end after this many without a new turn.
const PATIENCE: usize = 2000;
/// The most words and turns that ordinary rounds go through, and then changed ones.
const WORK: [usize; 2] = [500_000, 500_000];
/// A turn that ordinary rounds took no more often than this may have rarer ones beside it.
const RARE: usize = 8;
/// How often the words of such a round are changed.
const CHANGES: usize = 48;
/// To raise a count, so many of the words before it are changed, so many times.
const CLIMB: (usize, usize) = (8, 320);

/// A round that was the first to take some turn.
pub(super) struct Found {
    pub inputs: Vec<Value>,
    /// Empty for a real round.
    pub script: Script,
    pub played: Played,
    /// The share of rounds that take the turn, if that is known from bisection or by counting.
    pub width: Option<f64>,
}

/// What is known of a turn.
struct Seen {
    /// The position of its round among those that were found.
    round: usize,
    kind: Kind,
    /// How many ordinary rounds took it, and the last of them.
    hits: (usize, usize),
    /// The setting of those rounds, if they all had one.
    setting: Option<usize>,
}

pub(super) struct Search<'a> {
    pub player: Player<'a>,
    pub found: Vec<Found>,
    seen: IndexMap<Key, Seen>,
    undefined: IndexMap<Key, (&'static str, String)>,
    /// The witnesses of the ends of bands, and of settings.
    pub extra: Vec<Witness>,
    pub work: usize,
    /// The work of a round beside its words and turns.
    overhead: usize,
    rng: SeededRng,
}

pub(super) fn search(rule: &Rule) -> Turns {
    let loops: usize = rule
        .expressions()
        .iter()
        .flat_map(|expr| expr.parts())
        .filter(|part| matches!(part, Expr::For(..)))
        .count();
    let (found, seen, undefined, extra) = Default::default();
    let mut search = Search {
        player: Player::new(rule),
        found,
        seen,
        undefined,
        extra,
        work: 0,
        overhead: 8 + 12 * loops,
        rng: SeededRng::new(&["turns"]),
    };
    let settings = rule.settings(MAX_SETTINGS).unwrap_or_default();
    let sample = search.ordinary_rounds(&settings);
    search.chosen_picks(&settings);
    bands::bisect(&mut search);
    search.higher_counts();
    search.changed_words();
    search.witnesses(&sample)
}

impl Search<'_> {
    pub fn play(&mut self, inputs: &[Value], script: &[Option<u64>]) -> Played {
        let played = self.player.play(inputs, script);
        self.work += self.overhead + played.words.len() + played.turns.len();
        played
    }

    /// Keeps a round if it takes a new turn, and says whether it does. A forged round adds no combination.
    pub fn keep(&mut self, inputs: &[Value], script: Script, played: Played, width: Option<f64>) -> bool {
        let is_new = |turn: &&Turn| {
            !self.seen.contains_key(&turn.key) && (script.is_empty() || turn.kind != Kind::Combined)
        };
        let new: Vec<Turn> = played.turns.iter().filter(is_new).copied().collect();
        match (new.last(), &played.outcome) {
            (Some(turn), Err(NoResult::Undefined(why)))
                if turn.kind != Kind::Combined && !self.undefined.contains_key(&turn.key) =>
            {
                let name = self.player.play_named(inputs, &script).names.remove(&turn.key);
                self.undefined.extend(name.map(|(_, name)| (turn.key, (*why, name))));
                false
            }
            (Some(_), Ok(_) | Err(NoResult::Refused(_))) if !self.is_full() => {
                let round = self.found.len();
                self.seen.extend(new.into_iter().map(|Turn { key, kind }| {
                    (key, Seen { round, kind, hits: (0, usize::MAX), setting: None })
                }));
                self.found.push(Found { inputs: inputs.to_vec(), script, played, width });
                true
            }
            _ => false,
        }
    }

    pub fn is_full(&self) -> bool {
        self.found.len() + self.extra.len() >= MAX_WITNESSES
    }

    /// Plays each setting in turn until new turns stop coming.
    fn ordinary_rounds(&mut self, settings: &[Vec<Value>]) -> estimate::Sample {
        let (rule, mut sample, mut last_new) = (self.player.rule, estimate::Sample::new(settings.len()), 0);
        let patience = if rule.streams.is_empty() && !settings.is_empty() {
            0
        } else {
            PATIENCE.max(sample.settings * 20)
        };
        while sample.rounds < settings.len() || sample.rounds < last_new + patience && self.work < WORK[0] {
            let (round, setting) = (sample.rounds, sample.rounds % sample.settings);
            let inputs = match settings.get(setting) {
                Some(setting) => rule.inputs_like(setting, &mut self.rng),
                None => rule.ordinary_inputs(&mut self.rng),
            };
            let played = self.play(&inputs, &[]);
            let turns = played.turns.clone();
            sample.add(played.words.len());
            if self.keep(&inputs, Vec::new(), played, None) {
                last_new = round;
            } else if round < settings.len() && settings.len() > 1 {
                let edge = Edge::new(&PARAMETERS, "each combination", Reach::Typed);
                self.extra.push(Witness { edge, key: 0, inputs, scripts: Vec::new(), end: None });
            }
            for turn in turns {
                if let Some(seen) = self.seen.get_mut(&turn.key).filter(|seen| seen.hits.1 != round) {
                    seen.setting =
                        Some(setting).filter(|_| seen.hits.0 == 0 || seen.setting == Some(setting));
                    seen.hits = (seen.hits.0 + 1, round);
                }
            }
        }
        sample
    }

    /// A player's picks are an input, so they can be chosen to hit any number of the items that a real round draws.
    fn chosen_picks(&mut self, settings: &[Vec<Value>]) {
        let rule = self.player.rule;
        for (at, param) in rule.params.iter().enumerate().filter(|(_, param)| param.pinned.is_none()) {
            let rule::Kind::Picks(numbers, _) = &param.kind else { continue };
            for setting in settings {
                let mut inputs = rule.inputs_like(setting, &mut self.rng);
                let (drawn, len) = (self.play(&inputs, &[]).list, inputs[at].members().len());
                let (hit, missed): (Vec<Value>, Vec<Value>) =
                    numbers.clone().take(4096).map(Value::from).partition(|it| drawn.contains(it));
                for hits in (0..=len.min(hit.len())).filter(|hits| len - hits <= missed.len()) {
                    inputs[at] = [&missed[..len - hits], &hit[..hits]].concat().into();
                    let played = self.play(&inputs, &[]);
                    let share = estimate::of_hits(hits, len, hit.len(), missed.len());
                    self.keep(&inputs, Vec::new(), played, Some(share));
                }
            }
        }
    }

    /// Raises each count from the highest that has been seen, one word at a time, as from four scatters to five.
    fn higher_counts(&mut self) {
        let mut highest = IndexMap::<usize, (Count, usize)>::new();
        for (round, found) in self.found.iter().enumerate() {
            for &count in &found.played.counts {
                let best = highest.entry(count.test).or_insert((count, round));
                *best = if count.value > best.0.value { (count, round) } else { *best };
            }
        }
        let (mut queue, limit) = (Vec::from_iter(highest.into_values()), self.work + WORK[1]);
        while let Some((count, round)) = queue.pop() {
            let Found { inputs, played, .. } = &self.found[round];
            let (inputs, words, script) = (inputs.clone(), played.words.clone(), played.script());
            let recent = (count.after.saturating_sub(CLIMB.0)..count.after).filter(|_| count.value < SMALL);
            for at in recent.cycle().take(CLIMB.1) {
                if self.work > limit {
                    return;
                }
                let mut script = script.clone();
                script[at] = Some(self.rng.word(&(0..=top_word(words[at].0.bits.min(64)))));
                let Some(round) = self.try_script(&inputs, script) else { continue };
                let counts = &self.found[round].played.counts;
                if let Some(&higher) =
                    counts.iter().find(|it| it.test == count.test && it.value > count.value)
                {
                    queue.push((higher, round));
                    break;
                }
            }
        }
    }

    /// Changes the words of each rare round, and of each new round that this finds.
    fn changed_words(&mut self) {
        let mut rounds: Vec<_> = self
            .seen
            .values()
            .filter(|seen| seen.hits.0 <= RARE)
            .map(|seen| (seen.hits.0, seen.round))
            .collect();
        rounds.sort_unstable();
        let mut taken = HashSet::new();
        let mut queue: Vec<usize> =
            rounds.into_iter().map(|(_, round)| round).filter(|&it| taken.insert(it)).rev().collect();
        // The extremes of each setting come first, since they lie furthest out.
        let settings = self.player.rule.settings(MAX_SETTINGS / 8).unwrap_or_default();
        let limit = self.work + WORK[1];
        for inputs in settings
            .iter()
            .filter(|_| !self.found.iter().all(|it| it.played.words.is_empty()))
            .cloned()
            .collect::<Vec<_>>()
        {
            let words = self.play(&inputs, &[]).words;
            for is_top in [false, true] {
                let script = words.iter().map(|(position, _)| {
                    // The very lowest and highest words have vectors of their own, with their own reach.
                    let last = self.player.last_word(position);
                    let margin = if self.player.period(position.step).is_some() { 0 } else { last / 1021 };
                    Some(if is_top { last - margin } else { margin })
                });
                queue.extend(self.try_script(&inputs, script.collect()));
            }
        }
        while let Some(round) = queue.pop().filter(|_| self.work < limit) {
            let Found { inputs, played, width: None, .. } = &self.found[round] else { continue };
            let (inputs, words, script) = (inputs.clone(), played.words.clone(), played.script());
            if words.len() < 2 || words.len() > 1000 {
                continue;
            }
            // Words that go round and round make a bonus trigger again and again.
            let periods = (1..=words.len().min(16)).filter(|_| {
                self.player
                    .rule
                    .body
                    .all_steps()
                    .iter()
                    .any(|it| matches!(&it.action, rule::Action::Repeat(it) if it.condition.is_some()))
            });
            for period in periods.collect::<Vec<_>>() {
                self.try_script(&inputs, script[..period].iter().copied().cycle().take(16_384).collect());
            }
            for nth in 0..CHANGES {
                let (mut script, at) = (script.clone(), nth * words.len().div_ceil(CHANGES) % words.len());
                let (top, old) = (top_word(words[at].0.bits), words[at].1);
                // A small change moves a draw to the next item or so, and a large one anywhere.
                let near = old.saturating_sub(top / 8)..=old.saturating_add(top / 8).min(top);
                script[at] = Some(self.rng.word(&if nth * 2 < CHANGES { 0..=top } else { near }));
                queue.extend(self.try_script(&inputs, script));
            }
        }
    }

    /// The position of the round with this script, if it takes a new turn.
    fn try_script(&mut self, inputs: &[Value], script: Script) -> Option<usize> {
        let played = self.play(inputs, &script);
        let script = played.script();
        (!script.is_empty() && self.keep(inputs, script, played, None)).then(|| self.found.len() - 1)
    }

    /// A real round is one witness, of its rarest turn. A forged one is a witness of each turn that it was first to
    /// take, since each of those needs real seeds of its own.
    fn witnesses(mut self, sample: &estimate::Sample) -> Turns {
        let mut turns: Vec<(&Key, &Seen)> = self.seen.iter().collect();
        turns.sort_by_key(|(_, seen)| (seen.round, seen.kind == Kind::Combined, seen.hits.0));
        let mut witnesses = Vec::new();
        for turns in turns.chunk_by(|a, b| a.1.round == b.1.round) {
            let found = &self.found[turns[0].1.round];
            let mut names = self.player.play_named(&found.inputs, &found.script).names;
            for &(&key, seen) in if found.script.is_empty() { &turns[..1] } else { turns } {
                let Some((family, name)) = names.remove(&key) else { continue };
                let share = match (seen.hits.0, found.width) {
                    (0, Some(width)) => width,
                    (0, None) => sample.unseen(&self.player, found, key),
                    (hits, _) => sample.share(hits, seen.setting.is_some()),
                };
                let whole = (!found.script.is_empty()).then(|| found.played.script());
                let alone = found.width.and(whole.as_ref()).map(|_| found.script.clone());
                let scripts = alone.into_iter().chain(whole).collect();
                witnesses.push(Witness {
                    edge: Edge::new(family, name, Reach::share(share)),
                    key,
                    inputs: found.inputs.clone(),
                    scripts,
                    end: None,
                });
            }
        }
        let is_cut = self.is_full();
        self.extra.sort_by_key(|witness| witness.edge.family == &BAND_EDGES);
        witnesses.append(&mut self.extra);
        let undefined = self
            .undefined
            .into_iter()
            .filter(|(key, _)| !self.seen.contains_key(key))
            .map(|(_, why)| why)
            .collect();
        Turns { rule: None, witnesses, undefined, is_cut }
    }
}
