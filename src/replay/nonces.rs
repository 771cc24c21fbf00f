//! Which nonces each seed pair has used, to find those that are repeated or missing, in bounded memory.

use std::collections::HashMap;

use crate::text::{counted, grouped};

/// The most words that are kept. A history with more is looked at in parts of this size.
const MAX_WORDS: usize = 900_000;
/// How many repeats and gaps are shown.
const SHOWN: usize = 5;

#[derive(Default)]
pub(super) struct Nonces {
    /// For a seed pair and a nonce's sixty-fourth, a bit for each nonce that a bet has used.
    used: HashMap<(u64, u64), u64>,
    /// The positions of the bets that have the seeds and the nonce of an earlier one.
    pub repeats: Vec<u64>,
    first_repeats: Vec<String>,
    gaps: u64,
    missing: u64,
    first_gaps: Vec<String>,
    is_in_parts: bool,
}

impl Nonces {
    /// Records a bet. `pair` is a hash of its seeds.
    pub fn add(&mut self, pair: u64, nonce: u64, position: u64) {
        if self.used.len() >= MAX_WORDS {
            self.find_gaps();
            self.is_in_parts = true;
        }
        let (word, bit) = (self.used.entry((pair, nonce / 64)).or_default(), 1 << (nonce % 64));
        if *word & bit != 0 {
            self.repeats.push(position);
            if self.first_repeats.len() < SHOWN {
                self.first_repeats.push(format!("nonce {nonce} at bet {position}"));
            }
        }
        *word |= bit;
    }

    /// Counts the gaps among the nonces so far, and forgets those.
    fn find_gaps(&mut self) {
        let mut words = Vec::from_iter(self.used.drain());
        words.sort_unstable();
        for of_pair in words.chunk_by(|a, b| a.0.0 == b.0.0) {
            let nonces = of_pair.iter().flat_map(|&((_, nth), word)| {
                let words = std::iter::successors(Some(word), |word| {
                    Some(word & (word - 1)).filter(|&rest| rest != 0)
                });
                words.map(move |word| nth * 64 + u64::from(word.trailing_zeros()))
            });
            for (before, after) in
                nonces.clone().zip(nonces.skip(1)).filter(|(before, after)| after - before > 1)
            {
                (self.gaps, self.missing) = (self.gaps + 1, self.missing.saturating_add(after - before - 1));
                if self.first_gaps.len() < SHOWN {
                    let last = if after - before > 2 { format!(" to {}", after - 1) } else { String::new() };
                    self.first_gaps.push(format!("{}{last}", before + 1));
                }
            }
        }
    }

    pub fn notes(&mut self) -> Vec<String> {
        self.find_gaps();
        let count = self.repeats.len() as u64;
        let listed = |first: &[String], all| {
            first.join(", ") + if all > first.len() as u64 { ", and more" } else { "" }
        };
        let repeats = format!(
            "Repeated nonces: {} the seeds and nonce of an earlier one, and so its digest ({}).",
            counted(count, "bet") + if count == 1 { " has" } else { " have" },
            listed(&self.first_repeats, count)
        );
        let gaps = format!(
            "{} in the nonces of a seed pair, with {} left out ({}). Bets on other games leave gaps too.",
            counted(self.gaps, "gap"),
            grouped(self.missing),
            listed(&self.first_gaps, self.gaps)
        );
        let parts =
            format!("Repeats and gaps were looked for among {} seed pairs at a time.", grouped(MAX_WORDS));
        let notes = [(count > 0, repeats), (self.gaps > 0, gaps), (self.is_in_parts, parts)];
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
    }
}
