//! How often honest play takes a turn, under the game parameters that allow it.
#![expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]

use super::play::{Key, Player};
use super::search::Found;

/// How many values of each word are tried.
const TRIES: u64 = 8;
/// A round of more words than this is weighed by its length.
const MAX_WORDS: usize = 64;

/// The chance that so many of a player's picks are among the items drawn, with so many others left undrawn.
pub(super) fn of_hits(hits: usize, picks: usize, drawn: usize, undrawn: usize) -> f64 {
    let choose = |n: usize, k: usize| (0..k).map(|at| (n - at) as f64 / (at + 1) as f64).product::<f64>();
    choose(drawn, hits) * choose(undrawn, picks - hits) / choose(drawn + undrawn, picks)
}

/// The ordinary rounds that were played.
pub(super) struct Sample {
    pub rounds: usize,
    /// How many settings they were shared among.
    pub settings: usize,
    /// The fewest and the most words that one of them read.
    lengths: (usize, usize),
}

impl Sample {
    pub fn new(settings: usize) -> Self {
        Self { rounds: 0, settings: settings.max(1), lengths: (usize::MAX, 0) }
    }

    pub fn add(&mut self, words: usize) {
        (self.rounds, self.lengths) =
            (self.rounds + 1, (self.lengths.0.min(words), self.lengths.1.max(words)));
    }

    /// The share of a turn that so many of the rounds took.
    pub fn share(&self, hits: usize, has_one_setting: bool) -> f64 {
        hits as f64 / self.rounds as f64 * if has_one_setting { self.settings as f64 } else { 1.0 }
    }

    /// The share of a turn that none of the rounds took, from a round that does.
    pub fn unseen(&self, player: &Player<'_>, found: &Found, key: Key) -> f64 {
        let (words, script, (fewest, most)) = (&found.played.words, found.played.script(), self.lengths);
        if words.len() > MAX_WORDS {
            // The chance of a longer round falls by the same factor with each further word.
            let stretch =
                words.len().saturating_sub(fewest) as f64 / most.saturating_sub(fewest).max(1) as f64;
            return self.share(1, true).powf(stretch.max(1.0));
        }
        let takes = |changes: &[(usize, u64)]| {
            let mut script = script.clone();
            changes.iter().for_each(|&(at, word)| script[at] = Some(word));
            player.play(&found.inputs, &script).takes(key)
        };
        // Each word has a share of its values that keep the turn. These are spread over its range and its remainders.
        let kept = |at: usize| {
            let last = player.last_word(&words[at].0);
            let tries = TRIES.min(last.saturating_add(1));
            let values =
                (0..tries).map(|nth| (last / TRIES / 2 * 2 * nth + last / TRIES / 4 * 2 + nth).min(last));
            (values.filter(|&word| takes(&[(at, word)])).count() as f64).max(0.5) / tries as f64
        };
        // A word that differs from the rest, as the one left turn of a plinko ball does, could stand at any place.
        let len = words.len();
        let breaks = |from: usize, to: usize| !takes(&[(to % len, words[from].1)]);
        let odd = (0..len).find(|&at| breaks(at, at + 1) && breaks(at, at + 2));
        let moves = |odd: usize| {
            (0..len).filter(|&at| breaks(odd, at) && takes(&[(at, words[odd].1), (odd, words[at].1)])).count()
        };
        ((0..len).map(kept).product::<f64>() * (1 + odd.map_or(0, moves)) as f64).min(self.share(3, true))
    }
}
