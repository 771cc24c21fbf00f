//! Bisects a word to find where a round goes from one band, or one side of a condition, to the next.

use std::collections::{HashMap, HashSet};

use super::Witness;
use super::play::{Key, Kind, Played, Script};
use super::search::Search;
use crate::edges::count;
use crate::engine::WordPosition;
use crate::value::Value;
use crate::vector::family::BAND_EDGES;
use crate::vector::{Edge, Reach};

/// For how many tables one word gets vectors, where they all have a border there.
const MAX_ALIKE: usize = 6;
/// The most words and turns that bisection goes through.
const WORK: usize = 6_000_000;

/// The bands and orders of a round, and whether it is defined.
type Way = (Vec<Key>, bool);

fn way(played: &Played) -> Way {
    (
        played.turns.iter().filter(|turn| turn.kind == Kind::Bounded).map(|turn| turn.key).collect(),
        played.outcome.is_ok(),
    )
}

/// The turns that one way takes more often than the other.
fn gained(way: &Way, other: &Way) -> Vec<Key> {
    let times = |way: &Way, key: &Key| way.0.iter().filter(|it| *it == key).count();
    let parting = way.0.iter().zip(&other.0).take_while(|(a, b)| a == b).count();
    way.0[parting..].iter().filter(|key| times(way, key) > times(other, key)).copied().take(4).collect()
}

/// One word of one round.
struct Line<'s, 'a> {
    search: &'s mut Search<'a>,
    inputs: Vec<Value>,
    /// All the words of the round.
    script: Script,
    at: usize,
    /// The last word of each band but the last.
    borders: Vec<u64>,
}

impl Line<'_, '_> {
    fn play(&mut self, word: u64) -> Played {
        self.script[self.at] = Some(word);
        self.search.play(&self.inputs, &self.script)
    }

    fn split(&mut self, low: (u64, &Way), high: (u64, &Way), limit: usize) {
        if low.1 == high.1 || self.search.work > limit {
            return;
        }
        if high.0 - low.0 == 1 {
            return self.borders.push(low.0);
        }
        let middle = low.0.midpoint(high.0);
        let between = way(&self.play(middle));
        self.split(low, (middle, &between), limit);
        self.split((middle, &between), high, limit);
    }

    /// A script that plants just this line's word.
    fn alone(&self, word: u64) -> Script {
        let mut script = vec![None; self.at];
        script.push(Some(word));
        script
    }

    /// Adds a witness for the "first" or "last" word of a band, named for what sets it apart from a word of another.
    fn add_end(&mut self, end: &str, word: u64, neighbour: u64, share: f64) {
        let other = way(&self.play(neighbour));
        self.script[self.at] = Some(word);
        let mut played = self.search.player.play_named(&self.inputs, &self.script);
        let own = way(&played);
        let key = gained(&own, &other).first().or(own.0.first()).copied().filter(|_| own.1);
        let Some((key, (_, name))) = key.and_then(|key| played.names.remove_entry(&key)) else { return };
        let name = format!("{name}: the {end} word, {word}");
        let (edge, scripts) =
            (Edge::new(&BAND_EDGES, name, Reach::share(share)), vec![self.alone(word), self.script.clone()]);
        let end = played.words.get(self.at).map(|(position, _)| (position.step, word));
        self.search.extra.push(Witness { edge, key, inputs: self.inputs.clone(), scripts, end });
    }
}

/// Bisects the first word of each step, in each real round in which that word makes a difference that is new.
pub(super) fn bisect(search: &mut Search<'_>) {
    let (rule, limit) = (search.player.rule, search.work + WORK);
    let (draws, mut differences, mut alike) = (rule.draws(), HashSet::new(), HashMap::<_, usize>::new());
    for round in 0..search.found.len() {
        let (inputs, played) = (search.found[round].inputs.clone(), &search.found[round].played);
        let (words, script, is_bounded) = (played.words.clone(), played.script(), !way(played).0.is_empty());
        // A draw from a pool moves all the later items too, and its own steps are those of a curve.
        for step in
            draws.iter().filter(|step| is_bounded && step.pool().is_none() && step.ranges_slot().is_none())
        {
            let is_kept = |&(position, word): &(WordPosition, u64)| {
                position.step == step.id && position.limit.is_none_or(|it| i128::from(word) < it)
            };
            let Some(at) = words.iter().position(is_kept) else { continue };
            let last = search.player.last_word(&words[at].0);
            let mut line =
                Line { search, inputs: inputs.clone(), script: script.clone(), at, borders: Vec::new() };
            let [low, high] = [0, last].map(|word| way(&line.play(word)));
            if low == high
                || line.search.is_full()
                || !differences.insert((step.id, gained(&low, &high), gained(&high, &low)))
            {
                continue;
            }
            line.split((0, &low), (last, &high), limit);
            let (borders, all) = (std::mem::take(&mut line.borders), count([&(0..=last)]));
            let firsts = [0].into_iter().chain(borders.iter().map(|border| border + 1));
            for (first, end) in firsts.zip(borders.iter().copied().chain([last])) {
                let (middle, width) = (first.midpoint(end), count([&(first..=end)]) / all);
                let (played, script) = (line.play(middle), line.alone(middle));
                line.search.keep(&inputs, script, played, Some(width));
            }
            // Any of the step's draws may be the one that meets an end.
            let share = words.iter().filter(|word| is_kept(word)).map(|_| 1.0 / all).sum();
            line.add_end("first", 0, last, share);
            line.add_end("last", last, 0, share);
            for border in borders {
                let times = alike.entry((step.id, border)).or_default();
                *times += 1;
                if *times <= MAX_ALIKE {
                    line.add_end("last", border, border + 1, share);
                    line.add_end("first", border + 1, border, share);
                }
            }
        }
    }
}
