//! The steps of a formula whose word is wider than 64 bits, found by bisecting the digest itself (clause 3.1).

use std::collections::{HashSet, VecDeque};

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::Maker;
use crate::engine::{DrawSite, HashCall, Rank};
use crate::rule::expr::{Arithmetic, Binary, Expr};
use crate::rule::{Digest, Forgery, Rule};
use crate::value::{Outcome, Value};
use crate::vector::family::FLOOR_EDGES;
use crate::vector::{Edge, Reach, Vector};

/// The most steps of one draw that get vectors.
const MAX_STEPS: usize = 96;
/// The words are first tried at this many even distances.
const SAMPLES: u32 = 32;
/// The most rounds that are tried in search of real seeds for the remainders.
const MAX_SEARCHED: u64 = 300_000;

pub(super) fn is_wide(site: &DrawSite<'_>) -> bool {
    site.step.map.expr.has(&|part| matches!(part, Expr::Digest(_)))
}

/// The wide word of one draw.
struct WideWord<'a> {
    rule: &'a Rule,
    stream: usize,
    bits: usize,
    /// What the word is reduced by, if the formula takes a remainder.
    period: Option<BigInt>,
}

impl<'a> WideWord<'a> {
    fn new(rule: &'a Rule, site: &DrawSite<'_>) -> Self {
        let period = site.step.map.expr.parts().into_iter().find_map(|part| match part {
            Expr::Binary(Binary::Remainder, pair) if pair[0].has_word() => {
                pair[1].eval(Arithmetic::Exact, &site.vars(0))?.integer().filter(|it| *it > BigInt::ZERO)
            }
            _ => None,
        });
        Self { rule, stream: site.step.draw.stream, bits: site.step.read.start + site.bits, period }
    }

    /// How many words, or remainders, there are.
    fn count(&self) -> BigInt {
        self.period.clone().unwrap_or_else(|| BigInt::from(1) << self.bits)
    }

    fn real_digest(&self, inputs: &[Value]) -> Option<Digest> {
        let mut hashes: Vec<(usize, HashCall, Digest)> = Vec::new();
        drop(self.rule.run_with(inputs, &[], &mut [&mut hashes]));
        hashes.into_iter().find(|(stream, ..)| *stream == self.stream).map(|(.., real)| real)
    }

    /// The forgery that gives a digest this word, or this remainder.
    fn forge(&self, real: Digest, word: &BigInt) -> Vec<Forgery> {
        let (old, rest) = (real.leading(Some(self.bits)), real.bits() - self.bits);
        let new = self.period.as_ref().map_or(word.clone(), |period| (&old >> 1) / period * period + word);
        let whole = real.leading(None) + ((new - old) << rest);
        let digest = Digest::from_hex(&format!("{whole:0digits$x}", digits = real.bits() / 4));
        Vec::from_iter(digest.map(|digest| Forgery { real, digest }))
    }

    /// The words on both sides of each step, as far as [`MAX_STEPS`] go, in a round with these inputs.
    fn beside_steps(&self, inputs: &[Value]) -> Vec<BigInt> {
        let Some(real) = self.real_digest(inputs) else { return Vec::new() };
        let outcome = |word: &BigInt| -> Outcome { self.rule.run(inputs, &self.forge(real, word)) };
        let last: BigInt = self.count() - 1;
        let samples: Vec<BigInt> = (0..=SAMPLES).map(|nth| &last * nth / SAMPLES).collect();
        let mut spans: VecDeque<_> =
            samples.windows(2).map(|ends| (ends[0].clone(), ends[1].clone())).collect();
        let mut words = vec![BigInt::ZERO, last];
        while let Some((mut low, end)) = spans.pop_front().filter(|_| words.len() < 2 * MAX_STEPS) {
            let (before, mut high) = (outcome(&low), end.clone());
            if before == outcome(&high) {
                continue;
            }
            while &high - &low > BigInt::from(1) {
                let middle: BigInt = (&low + &high) / 2;
                if outcome(&middle) == before { low = middle } else { high = middle }
            }
            spans.push_back((high.clone(), end));
            words.extend([low, high]);
        }
        words.sort();
        words.dedup();
        words
    }

    /// Real inputs for as many of these remainders as a short search finds.
    fn real_seeds(&self, words: &[BigInt], mut inputs: impl FnMut() -> Vec<Value>) -> Vec<Vec<Value>> {
        let Some(period) = self.period.as_ref().filter(|&period| *period < MAX_SEARCHED.into()) else {
            return Vec::new();
        };
        let (mut wanted, mut found): (HashSet<_>, _) = (words.iter().collect(), Vec::new());
        for _ in 0..MAX_SEARCHED {
            let inputs = inputs();
            let word = self.real_digest(&inputs).map(|real| real.leading(Some(self.bits)) % period);
            found.extend(word.is_some_and(|word| wanted.remove(&word)).then_some(inputs));
            if wanted.is_empty() {
                break;
            }
        }
        found
    }
}

pub(super) fn add(maker: &mut Maker<'_>) {
    let rule = maker.rule;
    for site in rule.draw_sites().iter().filter(|site| site.rank == Rank::Main && is_wide(site)) {
        let (wide, name) = (WideWord::new(rule, site), format!("{}a wide word beside a step", site.label));
        let mut rng = maker.rng(&FLOOR_EDGES, &name);
        let mut inputs = || rule.inputs_like(&site.inputs, &mut rng);
        let words = wide.beside_steps(&inputs());
        let share = words.len().to_f64().zip(wide.count().to_f64()).map_or(0.0, |(some, all)| some / all);
        let edge = Edge::new(&FLOOR_EDGES, name, Reach::share(share));
        for word in &words {
            let inputs = inputs();
            let forged = wide.real_digest(&inputs).map(|real| wide.forge(real, word));
            maker
                .vectors
                .extend(forged.and_then(|forged| Vector::new(rule, inputs, forged, Some(edge.clone()))));
        }
        wide.real_seeds(&words, inputs).into_iter().for_each(|inputs| maker.add(inputs, &edge));
    }
}
