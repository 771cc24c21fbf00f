//! The digests that the numbers in a source may stand for. No search finds a band of 40 words in 2^40 by itself.

use std::sync::Arc;

use indexmap::IndexSet;
use num_bigint::BigUint;

use super::field::{Field, Lab, Probe};
use crate::rule::Endian;
use crate::text::grouped;
use crate::value::Value;
use crate::vector::family::RARE_RESULTS;
use crate::vector::{Edge, Reach};

/// Ordinary rounds meet the multiples of a number below this.
const LEAST_DIVISOR: u64 = 32;

fn whole(literals: &[f64]) -> impl Iterator<Item = u64> {
    literals.iter().filter(|it| it.fract() == 0.0).filter_map(|&it| num_traits::cast(it))
}

/// Up to `most` words, in order, with their neighbours: each number itself, as a share of all words, and as the
/// first digits of the word.
pub(super) fn words(literals: &[f64], field: Field, most: usize) -> Vec<u64> {
    let all = Value::from(field.top()).number().unwrap_or(0.0) + 1.0;
    let shares = |&literal: &f64| {
        let totals = literals.iter().filter(move |total| **total > literal && total.log10().fract() == 0.0);
        [literal].into_iter().chain(totals.map(move |total| literal / total)).filter(|share| *share < 1.0)
    };
    let shares = literals.iter().flat_map(shares).filter_map(|share| num_traits::cast(share * all));
    let shifts = (4..field.bits).step_by(4).filter(|_| field.endian == Endian::Big);
    let shifted = |number: u64| shifts.clone().filter_map(move |shift| number.checked_mul(1 << shift));
    let words =
        whole(literals).chain(whole(literals).filter(|&it| it >= 1 << 16).flat_map(shifted)).chain(shares);
    let words = words.flat_map(|word: u64| [word.saturating_sub(1), word, word.saturating_add(1)]);
    let words: IndexSet<u64> = words.filter(|&word| word <= field.top()).collect();
    let mut words = Vec::from_iter(words.into_iter().take(most));
    words.sort_unstable();
    words
}

/// Asks with a multiple of each number: for the word, or with none, for the whole first digest.
pub(super) fn ask_multiples(lab: &mut Lab<'_, '_>, field: Option<Field>) -> Result<(), String> {
    let (literals, len, mut probes) =
        (lab.pair.literals(), lab.chain.size().1, Vec::<(Arc<Edge>, Probe)>::new());
    for divisor in whole(&literals).filter(|&it| it >= LEAST_DIVISOR).flat_map(|it| [it; 2]) {
        let mut bytes = lab.rest();
        let what = if let Some(field) = field {
            bytes = field.probe(&bytes, field.get(&bytes) / divisor * divisor).0;
            "word"
        } else {
            let multiple = (BigUint::from_bytes_be(&bytes[..len]) / divisor * divisor).to_bytes_be();
            bytes.splice(..len, std::iter::repeat_n(0, len - multiple.len()).chain(multiple));
            "digest"
        };
        let reach = Reach::share(1.0 / Value::from(divisor).number().unwrap_or(1.0));
        let edge =
            Edge::new(&RARE_RESULTS, format!("a {what} that is a multiple of {}", grouped(divisor)), reach);
        probes.push((edge, (bytes, field)));
    }
    lab.ask_edges(probes).map(drop)
}
