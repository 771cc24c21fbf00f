//! Real seeds for the cells and conditions that only forged words have reached, found by playing whole rounds.

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;

use crate::edges::{Played, Turns, Witness, with_new_seeds};
use crate::random::SeededRng;
use crate::rule::Kind;
use crate::scheme::Op;
use crate::value::Value;
use crate::vector::Edge;

/// A batch is this many pieces of this many rounds.
const BATCH: [u64; 2] = [8, 256];
/// A turn is given up after this many times the rounds that it should need.
const GIVE_UP_AFTER: f64 = 12.0;
/// Playing a round takes a hundred times as long as a kernel's hash, so rarer turns are left to forging.
const LEAST_REACH: f64 = 2.5e-7;

/// An edge, and inputs that meet it.
type Hit = (Arc<Edge>, Vec<Value>);

/// Searches for each turn of an op down to a share of rounds, unless `known` has it. The finds of each batch are
/// given to `go_on` with the number of words read so far, and the search ends when that is false.
pub fn search(op: &Op, least: f64, known: &[Hit], go_on: &mut dyn FnMut(Vec<Hit>, usize) -> bool) {
    let (rule, turns) = (&op.rule, Turns::of(&op.rule));
    let Some(player) = turns.player() else { return };
    let known: HashSet<&str> = known.iter().map(|(edge, _)| edge.name.as_str()).collect();
    let is_wanted = |it: &&Witness| {
        it.lacks_real_seeds()
            && it.edge.reach.weight() >= least.max(LEAST_REACH)
            && !known.contains(&*it.edge.name)
    };
    let mut wanted: Vec<&Witness> = turns.witnesses.iter().filter(is_wanted).collect();
    wanted.sort_by(|a, b| a.edge.reach.weight().total_cmp(&b.edge.reach.weight()));
    let (parameters, mut used) = (rule.inputs_where(Kind::is_game_parameter), HashSet::new());
    let meets = |played: &Played, witness: &Witness| {
        played.takes(witness.key)
            && witness.end.is_none_or(|end| player.drawn(played).any(|word| word == end))
    };
    // A reach may be far too high, so a turn gets at least the rounds that this one would need.
    let doubted = least.max(LEAST_REACH) * 100.0;
    let (mut batch, mut tried, mut work) = (0, 0.0, 0);
    while let Some(&commonest) = wanted.last() {
        let ends: HashSet<_> = wanted.iter().filter_map(|witness| witness.end).collect();
        let keys: HashSet<_> = wanted.iter().filter(|it| it.end.is_none()).map(|it| it.key).collect();
        let piece = |piece: u64| {
            let (mut rng, mut words) = (SeededRng::new(&["turns", "real"]).part(batch * BATCH[0] + piece), 0);
            let is_hit = |inputs: &Vec<Value>| {
                let played = player.play(inputs, &[]);
                words += 8 + played.words.len();
                played.turns.iter().any(|turn| keys.contains(&turn.key))
                    || player.drawn(&played).any(|word| ends.contains(&word))
            };
            (
                (0..BATCH[1])
                    .map(|_| with_new_seeds(rule, &commonest.inputs, &mut rng))
                    .filter(is_hit)
                    .collect::<Vec<_>>(),
                words,
            )
        };
        let (hits, words): (Vec<_>, Vec<usize>) = (0..BATCH[0]).into_par_iter().map(piece).unzip();
        let mut finds = Vec::new();
        // Seeds that are rare under one setting are often so under the others, as a ball that always goes left is.
        for mut inputs in hits.into_iter().flatten() {
            let mut last = None;
            wanted.retain(|witness| {
                parameters.iter().for_each(|&at| inputs[at] = witness.inputs[at].clone());
                last.take_if(|(played, _)| *played != inputs);
                let (_, played) = last.get_or_insert_with(|| (inputs.clone(), player.play(&inputs, &[])));
                // One round makes one vector, so it stands for one turn.
                let is_found = meets(played, witness) && rule.offers(&inputs) && used.insert(inputs.clone());
                finds.extend(is_found.then(|| (witness.edge.clone(), inputs.clone())));
                !is_found
            });
        }
        (batch, work) = (batch + 1, work + words.iter().sum::<usize>());
        let is_still_first = wanted.last().is_some_and(|first| std::ptr::eq(*first, commonest));
        tried = if is_still_first {
            tried + f64::from(u32::try_from(BATCH[0] * BATCH[1]).unwrap_or(0))
        } else {
            0.0
        };
        if tried * commonest.edge.reach.weight().min(doubted) > GIVE_UP_AFTER {
            (_, tried) = (wanted.pop(), 0.0);
        }
        if !go_on(finds, work) {
            return;
        }
    }
}
