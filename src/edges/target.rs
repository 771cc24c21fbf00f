//! A target says what a round's digests should look like. It can be forged at once, or searched for.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::steps::period;
use crate::engine::{DrawSite, Rank, WordPosition};
use crate::random::SeededRng;
use crate::rule::{DrawView, Multiple, Rule, top_word};
use crate::value::Value;
use crate::vector::{Edge, Family, Reach, family};

/// How many random rounds show how many answers an op has.
pub(super) const TRIALS: usize = 64;
/// With this many possible answers, a wrong digest seldom gives the right one by chance.
const ENOUGH_ANSWERS: usize = 8;

/// Words from the first to the last.
pub type Words = RangeInclusive<u64>;

/// An edge that lies in the digest.
#[derive(Clone, Debug)]
pub struct DigestTarget<'a> {
    pub edge: Arc<Edge>,
    /// The step that reads the digest, unless the digest is itself the result.
    pub step: Option<DrawView<'a>>,
    /// Inputs with the game parameters to use, if they matter.
    pub params: Option<Vec<Value>>,
    pub pattern: DigestPattern,
    /// If the formula uses only the word's remainder by this, the pattern's last words are such remainders.
    pub period: Option<u64>,
    /// How many vectors to forge for each alternative.
    pub copies: usize,
    /// Whether it is worth a search for real seeds.
    pub mined: bool,
}

#[derive(Clone, Debug)]
pub enum DigestPattern {
    /// The stream's draw of this index reads a word from each of `before`, which are rejected, and then one
    /// from any of `last`, which are in ascending order.
    Reads { draw: usize, before: Vec<Words>, last: Vec<Words> },
    /// Each draw of the step reads one of these words.
    EveryDraw(Words),
    /// The first block starts with this many zero bits.
    Zeros(usize),
    /// Each byte of the first block is this.
    Filled(u8),
    /// The first block is a multiple of a number.
    Multiple(Multiple),
    /// Each block is random.
    Random,
}

/// How many words lie in these ranges.
#[expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]
pub fn count<'a>(words: impl IntoIterator<Item = &'a Words>) -> f64 {
    words.into_iter().map(|words| (words.end() - words.start()) as f64 + 1.0).sum()
}

impl<'a> DigestTarget<'a> {
    /// A target for the first block, whatever the game parameters.
    pub(super) fn block(step: Option<DrawView<'a>>, edge: Arc<Edge>, pattern: DigestPattern) -> Self {
        Self { edge, step, params: None, pattern, period: None, copies: 1, mined: true }
    }

    /// A target that any digest meets, in a round with many draws and many possible answers.
    pub fn anything(rule: &'a Rule) -> Self {
        let edge = Edge::new(&family::ORDINARY, "any digest", Reach::Share(1.0));
        let any = Self::block(
            rule.draws().into_iter().min_by_key(|draw| draw.read.output.is_some()),
            edge,
            DigestPattern::Random,
        );
        let main = rule.draw_sites().into_iter().filter(|site| site.rank == Rank::Main);
        let all: Vec<Self> = main.map(|site| Self { params: Some(site.inputs), ..any.clone() }).collect();
        let variety = |it: &Self| if all.len() > 1 { it.answers(rule).len().min(ENOUGH_ANSWERS) } else { 0 };
        all.iter().min_by_key(|target| Reverse(variety(target))).cloned().unwrap_or(any)
    }

    /// A target for the words that a site reads.
    pub fn reads(
        site: &DrawSite<'a>,
        family: &'static Family,
        name: &str,
        before: Vec<Words>,
        mut last: Vec<Words>,
    ) -> Self {
        last.sort_by_key(|words| *words.start());
        last.dedup();
        let (edge, pattern) = (
            Edge::new(family, format!("{}{name}", site.label), Reach::Typed),
            DigestPattern::Reads { draw: site.draw, before, last },
        );
        let target = Self {
            params: Some(site.inputs.clone()),
            mined: false,
            ..Self::block(Some(site.step), edge, pattern)
        };
        if site.rank == Rank::Unusual { target } else { target.measured() }
    }

    /// This target, with its edge's reach worked out from its words.
    fn measured(self) -> Self {
        Self { edge: Arc::new(Edge { reach: Reach::share(self.share()), ..Edge::clone(&self.edge) }), ..self }
    }

    /// This target, for a formula that may use nothing of the word but its remainder.
    pub fn modulo(self, site: &DrawSite<'_>) -> Self {
        let target = Self { period: period(site), ..self };
        if target.edge.reach == Reach::Typed { target } else { target.measured() }
    }

    /// This target, with plainer words for its edge than its name.
    pub(super) fn worded(self, wording: &str) -> Self {
        Self { edge: Arc::new(Edge { wording: Some(wording.to_owned()), ..Edge::clone(&self.edge) }), ..self }
    }

    pub fn copies(self, copies: usize) -> Self {
        Self { copies, ..self }
    }

    pub(super) fn mined(self, mined: bool) -> Self {
        Self { mined, ..self }
    }

    /// The width of the words that its step reads, if it reads any.
    pub fn bits(&self) -> Option<usize> {
        self.step?.read.bits
    }

    /// The share of rounds that meet it.
    pub fn share(&self) -> f64 {
        let DigestPattern::Reads { before, last, .. } = &self.pattern else {
            return self.edge.reach.weight();
        };
        let all = count([&(0..=top_word(self.bits().unwrap_or(1)))]);
        let rejected: f64 = before.iter().map(|words| count([words]) / all).product();
        rejected * (count(last) / self.period.map_or(all, |period| count([&(1..=period)])))
    }

    /// Whether a word, or its remainder, lies in one of these ranges, which are in ascending order.
    pub fn holds(&self, ranges: &[Words], word: u64) -> bool {
        let word = self.period.map_or(word, |period| word % period);
        // A few ranges may overlap. The thousands that a search gets for a fault do not.
        let first = if ranges.len() > 32 { ranges.partition_point(|words| *words.end() < word) } else { 0 };
        ranges[first..].iter().take_while(|words| *words.start() <= word).any(|words| words.contains(&word))
    }

    /// Whether the words that a round reads meet it.
    pub fn is_met_by(&self, words: &[(WordPosition, i128)]) -> bool {
        let own = words.iter().filter(|(position, _)| self.step.is_some_and(|step| step.id == position.step));
        let mut own = own.filter_map(|(position, word)| Some((position.draw, u64::try_from(*word).ok()?)));
        match &self.pattern {
            DigestPattern::Reads { draw, before, last } => {
                let mut own = own.filter(|(nth, _)| nth == draw).map(|(_, word)| word);
                before.iter().all(|words| own.next().is_some_and(|word| words.contains(&word)))
                    && own.next().is_some_and(|word| self.holds(last, word))
            }
            DigestPattern::EveryDraw(each) => {
                own.all(|(_, word)| self.holds(std::slice::from_ref(each), word))
            }
            _ => true,
        }
    }

    /// A target for each of its alternatives, with the reach of that one alone.
    pub fn split(&self) -> Vec<Self> {
        let (DigestPattern::Reads { draw, before, last }, Reach::Share(_)) = (&self.pattern, self.edge.reach)
        else {
            return vec![self.clone()];
        };
        let alone = |(nth, words): (usize, &Words)| {
            let pattern =
                DigestPattern::Reads { draw: *draw, before: before.clone(), last: vec![words.clone()] };
            let name = if nth == 0 { self.edge.name.clone() } else { format!("{} {nth}", self.edge.name) };
            Self { edge: Edge::new(self.edge.family, name, Reach::Typed), pattern, ..self.clone() }.measured()
        };
        last.iter().enumerate().map(alone).collect()
    }

    /// Inputs with random seeds and this target's game parameters.
    pub fn inputs(&self, rule: &Rule, rng: &mut SeededRng) -> Vec<Value> {
        match &self.params {
            Some(params) => rule.inputs_like(params, rng),
            None => rule.ordinary_inputs(rng),
        }
    }

    /// How often each answer comes up in some random rounds with its game parameters.
    pub(super) fn answers(&self, rule: &Rule) -> HashMap<Value, usize> {
        let (mut rng, mut counts) = (SeededRng::new(&["answers"]), HashMap::new());
        for answer in (0..TRIALS).filter_map(|_| rule.run(&self.inputs(rule, &mut rng), &[]).ok()) {
            *counts.entry(answer).or_default() += 1;
        }
        counts
    }
}
