//! Tries sources, words and shapes on the rounds, the usual ones first.

use std::collections::HashMap;
use std::mem::discriminant;

use rayon::prelude::*;

use super::generators::{self, Generated};
use super::lists::{Draws, Outline, Way};
use super::numbers::{self, Extent, Pair};
use super::sample::{Sample, Seen};
use super::shape::{Shape, real};
use super::source::{Digests, Source};
use super::templates;
use super::word::Word;
use crate::rule::Hash;

/// The greatest rarity of a whole rule: the sum of those of its template, hash, word and way to draw.
pub const MAX_RARITY: usize = 2;
/// A lead is sought on so many rounds, and then held against so many.
const ROUNDS: [usize; 2] = [12, 96];
/// How many kinds of formula are fitted to each word.
pub const KINDS: usize = 4;

/// A rule that seems to give the results.
#[derive(Clone, Debug)]
pub struct Lead {
    pub source: Source,
    /// With no word, the digest is the result.
    pub word: Option<Word>,
    /// The formulas that fit, all of one kind.
    pub shapes: Vec<Shape>,
    pub draws: Option<Draws>,
    /// With this, the source only seeds a generator.
    pub generated: Option<Generated>,
}

impl Lead {
    /// The lead whose result is the digest of a source.
    pub fn of(source: &Source) -> Self {
        Self { source: source.clone(), word: None, shapes: Vec::new(), draws: None, generated: None }
    }

    /// How many bits it takes to name its numbers, once the results are known.
    pub fn cost(&self, sample: &Sample) -> f64 {
        let width = Extent::of(sample.rounds.iter().flat_map(Seen::numbers)).width();
        self.shapes.iter().map(|shape| shape.cost(width)).fold(0.0, f64::max)
    }

    /// Whether two leads differ in no more than the readings of an open point.
    fn is_like(&self, other: &Self) -> bool {
        let place = |lead: &Self| {
            let is_exact = lead.shapes.first().is_some_and(Shape::is_of_whole_word);
            lead.word.map(|word| Word { bits: if is_exact { word.bits } else { 0 }, ..word })
        };
        let kind = |lead: &Self| lead.shapes.first().map(discriminant);
        (place(self), kind(self), self.draws) == (place(other), kind(other), other.draws)
    }
}

pub struct Search<'a> {
    sample: &'a Sample,
    /// There is none unless the results are numbers or lists of numbers.
    outline: Option<Outline>,
    words: HashMap<(usize, bool, usize), Vec<Word>>,
}

/// What some sources gave.
#[derive(Default)]
pub struct Found {
    pub leads: Vec<Lead>,
    /// How many rules were tried, each with any numbers.
    pub tried: usize,
}

impl<'a> Search<'a> {
    pub fn new(sample: &'a Sample) -> Self {
        let of_hash =
            |(_, hash): (_, Hash)| (0..=MAX_RARITY).map(move |it| (Self::key(hash, it), Word::all(hash, it)));
        Self {
            sample,
            outline: Outline::of(sample),
            words: Hash::NAMED.into_iter().flat_map(of_hash).collect(),
        }
    }

    fn key(hash: Hash, rarity: usize) -> (usize, bool, usize) {
        (hash.bits(), hash == Hash::Keccak256, rarity)
    }

    /// More bits than the results can hold, whatever their rule.
    pub fn most_bits(&self) -> f64 {
        match &self.outline {
            Some(Outline { results, extent, .. }) if extent.is_whole => {
                8.0 + real(results.iter().map(Vec::len).sum::<usize>()) * real(extent.width() + 1).log2()
            }
            _ => f64::INFINITY,
        }
    }

    /// Tries each rule of just this rarity.
    pub fn of_rarity(&self, rarity: usize) -> Found {
        self.each_source(rarity, |source, left| self.try_source(source, left))
    }

    /// Tries each generator, seeded from each usual source.
    pub fn of_generators(&self) -> Found {
        let Some(outline) = self.outline.as_ref().filter(|it| !it.is_sorted && it.results.len() > 1) else {
            return Found::default();
        };
        self.each_source(0, |source, _| generators::try_source(source, self.sample, outline))
    }

    /// Tries every word and way to draw on each source of up to this rarity that passes a test.
    pub fn of_sources_where(&self, rarity: usize, test: impl Fn(&Source) -> bool + Sync) -> Found {
        self.each_source(
            rarity,
            |source, _| if test(source) { self.of_source(source) } else { Found::default() },
        )
    }

    /// Tries the words and ways to draw on one source, up to the first rarity that gives a lead.
    pub fn of_source(&self, source: &Source) -> Found {
        let mut all = Found::default();
        for rarity in 0..=MAX_RARITY {
            if all.leads.is_empty() {
                all = all.and(self.try_source(source, rarity));
            }
        }
        all
    }

    /// Visits each source of up to this rarity, with how much of the rarity it leaves.
    fn each_source(&self, rarity: usize, visit: impl Fn(&Source, usize) -> Found + Sync) -> Found {
        let with_hashes = |(template, own): &(Source, usize)| {
            let hashes = (0..=(rarity - own).min(1)).flat_map(|more| {
                templates::under_each_hash(template, more).into_iter().map(move |source| (source, own + more))
            });
            hashes.map(|(source, used)| visit(&source, rarity - used)).fold(Found::default(), Found::and)
        };
        templates::all(self.sample, rarity).par_iter().map(with_hashes).reduce(Found::default, Found::and)
    }

    /// Tries the words and ways to draw of just this rarity.
    fn try_source(&self, source: &Source, rarity: usize) -> Found {
        let (mut digests, mut found) = (Digests::new(source, self.sample), Found::default());
        let Some(outline) = &self.outline else {
            let result = self.sample.rounds[0].result.text().filter(|text| text.len() * 4 == source.bits());
            let is_digest =
                result.is_some_and(|text| digests.get(0, 0).is_some_and(|it| it.to_string() == text));
            let lead = || Lead::of(source);
            return Found { leads: Vec::from_iter((is_digest && rarity == 0).then(lead)), tried: 1 };
        };
        let words = |rarity| &self.words[&Self::key(source.hash.unwrap_or(Hash::Sha256), rarity)];
        let layouts = &[false, true][..1 + usize::from(source.has_counter())];
        let mut add = |word: &Word, shapes: Vec<Shape>, draws| {
            if !shapes.is_empty() {
                found.add(Lead { word: Some(*word), shapes, draws, ..Lead::of(source) });
            }
        };
        let mut tried = 0;
        for word in words(rarity).iter().filter(|word| outline.direct.is_empty() || !word.is_wide()) {
            let fitted = if outline.is_sorted { Vec::new() } else { self.fit(outline, word, &mut digests) };
            tried += KINDS * (outline.direct.len() * layouts.len()).max(1);
            if outline.direct.is_empty() {
                add(word, fitted, None);
                continue;
            }
            let shapes = if outline.is_sorted { &outline.guesses } else { &fitted };
            let ways = outline.direct.iter().flat_map(|&way| shapes.iter().map(move |&shape| (way, shape)));
            for (draws, shape) in Self::drawn(outline, ways, layouts, word, &mut digests) {
                add(word, vec![shape], Some(draws));
            }
        }
        // A shuffle or a sum takes many hashes to try, so it counts as rare.
        for word in
            rarity.checked_sub(1).map_or(&[][..], |it| words(it)).iter().filter(|word| !word.is_wide())
        {
            tried += outline.hidden.len().div_ceil(4) * layouts.len();
            for (draws, shape) in
                Self::drawn(outline, outline.hidden.iter().copied(), layouts, word, &mut digests)
            {
                add(word, vec![shape], Some(draws));
            }
        }
        Found { tried, ..found }
    }

    /// The shapes that take the first word of each round to its result, or to the first item of its list.
    fn fit(&self, outline: &Outline, word: &Word, digests: &mut Digests<'_>) -> Vec<Shape> {
        let mut shapes = Vec::new();
        for most in ROUNDS {
            let rounds = outline.results.iter().map(|items| items[0]).enumerate().take(most);
            shapes = if word.is_wide() {
                let pair = |(round, result)| Some((digests.get(round, 0)?.leading(Some(word.bits)), result));
                numbers::wide_remainders(rounds.map_while(pair), outline.extent).unwrap_or_default()
            } else {
                let mut pairs = Vec::<Pair>::with_capacity(most);
                pairs.extend(
                    rounds.map_while(|(round, result)| Some((word.read(digests.get(round, 0)?, 0)?, result))),
                );
                if pairs.len() < 2 { Vec::new() } else { numbers::shapes(&mut pairs, word, outline.extent) }
            };
            if shapes.is_empty() || outline.results.len() <= most {
                break;
            }
        }
        shapes
    }

    /// Those of some ways to draw that give the results.
    fn drawn(
        outline: &Outline,
        ways: impl Iterator<Item = (Way, Shape)>,
        layouts: &[bool],
        word: &Word,
        digests: &mut Digests<'_>,
    ) -> Vec<(Draws, Shape)> {
        let (mut firsts, mut found) = (None, Vec::new());
        for (way, shape) in ways {
            let rounds = 0..outline.results.len().min(ROUNDS[0]);
            let firsts: &Vec<u64> = firsts.get_or_insert_with(|| {
                rounds.map_while(|round| word.read(digests.get(round, 0)?, 0)).collect()
            });
            if outline.allows(way, shape, firsts, word) {
                let all = layouts.iter().map(|&is_spread| Draws { way, is_spread });
                found.extend(
                    all.filter(|&it| outline.is_drawn_by(it, shape, word, digests)).map(|it| (it, shape)),
                );
            }
        }
        found
    }
}

impl Found {
    pub fn and(mut self, other: Self) -> Self {
        self.leads.extend(other.leads);
        Self { tried: self.tried + other.tried, ..self }
    }

    /// Adds a lead of the source of all its others, a shape at a time.
    fn add(&mut self, lead: Lead) {
        for &shape in &lead.shapes {
            let alone = Lead { shapes: vec![shape], ..lead.clone() };
            match self.leads.iter_mut().find(|known| known.is_like(&alone)) {
                Some(known) if known.shapes.contains(&shape) => {}
                Some(known) => known.shapes.push(shape),
                None => self.leads.push(alone),
            }
        }
    }
}
