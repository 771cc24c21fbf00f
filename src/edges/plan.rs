//! A plan says what a digest should look like. It can be forged at once, or searched for.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::sites::{Rank, Site, sites};
use super::steps::period;
use crate::random::Dice;
use crate::reference::{Digest, Endian, Forgery, Input, Instant, Rule, Source, Spot, Watch, top_word};
use crate::scheme::Op;
use crate::vectors::{Edge, Family, Reach, Vector, family, ordinary_inputs};

/// How many requests show whether a forgery takes (clause 7.5).
const PROBES: usize = 32;
/// How many random rounds show how many answers an op has.
pub(super) const TRIALS: usize = 64;
/// With this many possible answers, a wrong digest seldom gives the right one by chance.
const ENOUGH_ANSWERS: usize = 8;

/// Words from the first to the last.
pub type Words = RangeInclusive<u64>;

/// An edge that lies in the digest.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The edge.
    pub edge: Arc<Edge>,
    /// Inputs with the game parameters to use, if they matter.
    pub params: Option<Vec<Input>>,
    /// The digest.
    pub shape: Shape,
    /// If the formula uses only the word's remainder by this, the shape's last words are such remainders.
    pub period: Option<u64>,
    /// How many vectors to forge for each alternative.
    pub copies: usize,
    /// Whether it is worth a search for real seeds.
    pub mined: bool,
}

/// What a digest looks like.
#[derive(Clone, Debug)]
pub enum Shape {
    /// A draw reads a word from each of `before`, and then one from any of `last`.
    Reads {
        /// Which draw.
        draw: usize,
        /// The words that come first, and are rejected.
        before: Vec<Words>,
        /// Alternatives, in ascending order.
        last: Vec<Words>,
    },
    /// Each draw reads one of these words.
    EveryDraw(Words),
    /// The first block starts with this many zero bits.
    Zeros(usize),
    /// Each byte of the first block is this.
    Filled(u8),
    /// The first block gives the instant result.
    Instant,
    /// Each block is random.
    Random,
}

/// The share of all words of a width that lie in these ranges.
#[expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]
pub fn share<'a>(words: impl IntoIterator<Item = &'a Words>, bits: usize) -> f64 {
    words.into_iter().map(|words| (words.end() - words.start()) as f64 + 1.0).sum::<f64>()
        / (top_word(bits) as f64 + 1.0)
}

impl Plan {
    /// A plan for the first block, whatever the game parameters.
    pub(super) fn block(family: &'static Family, note: impl Into<String>, share: f64, shape: Shape) -> Self {
        Self {
            edge: Edge::new(family, note, Reach::share(share)),
            params: None,
            shape,
            period: None,
            copies: 1,
            mined: true,
        }
    }

    /// A plan that any digest meets, in a round with many draws and many possible answers.
    pub fn anything(rule: &Rule) -> Self {
        let plan =
            |params| Self { params, ..Self::block(&family::ORDINARY, "any digest", 1.0, Shape::Random) };
        let main = sites(rule).into_iter().filter(|site| site.rank == Rank::Main);
        let plans: Vec<Self> = main.map(|site| plan(Some(site.inputs))).collect();
        let variety =
            |plan: &Self| if plans.len() > 1 { plan.answers(rule).len().min(ENOUGH_ANSWERS) } else { 0 };
        plans.iter().min_by_key(|plan| Reverse(variety(plan))).cloned().unwrap_or_else(|| plan(None))
    }

    /// How often each answer, as JSON, comes up in some random rounds with its game parameters.
    pub(super) fn answers(&self, rule: &Rule) -> HashMap<String, usize> {
        let (mut dice, mut counts) = (Dice::new(&["answers"]), HashMap::new());
        for answer in (0..TRIALS).filter_map(|_| rule.run(&self.inputs(rule, &mut dice), &[]).ok()) {
            *counts.entry(answer.to_string()).or_default() += 1;
        }
        counts
    }

    /// A plan for the words that a site reads.
    pub(super) fn reads(
        rule: &Rule,
        site: &Site,
        family: &'static Family,
        note: &str,
        before: Vec<Words>,
        mut last: Vec<Words>,
    ) -> Self {
        last.sort_by_key(|words| *words.start());
        last.dedup();
        let bits = rule.word_bits().unwrap_or(1);
        let honest = before.iter().map(|words| share([words], bits)).product::<f64>() * share(&last, bits);
        let reach = if site.rank == Rank::Unusual { Reach::Typed } else { Reach::share(honest) };
        Self {
            edge: Edge::new(family, format!("{}{note}", site.label), reach),
            params: Some(site.inputs.clone()),
            shape: Shape::Reads { draw: site.draw, before, last },
            period: None,
            copies: 1,
            mined: false,
        }
    }

    /// This plan, for a formula that may use nothing of the word but its remainder.
    pub(super) fn modulo(mut self, rule: &Rule, site: &Site) -> Self {
        self.period = period(rule, site);
        if let (Some(_), Some(bits), Reach::Share(_)) = (self.period, rule.word_bits(), self.edge.reach) {
            self.edge = Edge::new(self.edge.family, &self.edge.note, Reach::share(self.share(bits)));
        }
        self
    }

    /// The share of rounds that meet it, where words have this width.
    pub fn share(&self, bits: usize) -> f64 {
        let Shape::Reads { before, last, .. } = &self.shape else { return self.edge.reach.weight() };
        let all = self.period.map_or(1.0, |period| share([&(1..=period)], bits));
        before.iter().map(|words| share([words], bits)).product::<f64>() * share(last, bits) / all
    }

    /// Whether a word, or its remainder, lies in one of these ranges, which are in ascending order.
    pub fn holds(&self, ranges: &[Words], word: u64) -> bool {
        let word = self.period.map_or(word, |period| word % period);
        // A few ranges may overlap. The thousands that a search gets for a fault do not.
        let first = if ranges.len() > 32 { ranges.partition_point(|words| *words.end() < word) } else { 0 };
        ranges[first..].iter().take_while(|words| *words.start() <= word).any(|words| words.contains(&word))
    }

    /// A plan for each of its alternatives, with the reach of that one alone.
    pub fn split(&self, bits: usize) -> Vec<Self> {
        let (Shape::Reads { draw, before, last }, Reach::Share(_)) = (&self.shape, self.edge.reach) else {
            return vec![self.clone()];
        };
        let alone = |(nth, words): (usize, &Words)| {
            let shape = Shape::Reads { draw: *draw, before: before.clone(), last: vec![words.clone()] };
            let plan = Self { shape, ..self.clone() };
            let note = if nth == 0 { self.edge.note.clone() } else { format!("{} {nth}", self.edge.note) };
            Self { edge: Edge::new(self.edge.family, note, Reach::share(plan.share(bits))), ..plan }
        };
        last.iter().enumerate().map(alone).collect()
    }

    /// Whether the words that a round reads, each with its draw, are those that it plans.
    pub fn is_met_by(&self, words: &[(usize, u64)]) -> bool {
        match &self.shape {
            Shape::Reads { draw, before, last } => {
                let mut own = words.iter().filter(|(nth, _)| nth == draw).map(|(_, word)| word);
                before.iter().all(|words| own.next().is_some_and(|word| words.contains(word)))
                    && own.next().is_some_and(|&word| self.holds(last, word))
            }
            Shape::EveryDraw(each) => {
                words.iter().all(|&(_, word)| self.holds(std::slice::from_ref(each), word))
            }
            _ => true,
        }
    }

    /// The same with more vectors.
    pub(super) fn copies(self, copies: usize) -> Self {
        Self { copies, ..self }
    }

    /// The same, worth a search if `mined`.
    pub(super) fn mined(self, mined: bool) -> Self {
        Self { mined, ..self }
    }

    /// Inputs with random seeds and this plan's game parameters.
    pub fn inputs(&self, rule: &Rule, dice: &mut Dice) -> Vec<Input> {
        let mut inputs = ordinary_inputs(rule, dice);
        if let Some(params) = &self.params {
            for position in rule.inputs_where(|kind| kind.bounds().is_some()) {
                inputs[position] = params[position].clone();
            }
        }
        inputs
    }

    /// The words to plant for each of its vectors.
    fn scripts(&self, rule: &Rule) -> Vec<Vec<Words>> {
        let scripts = match &self.shape {
            // A digest that is itself the answer is never forged.
            _ if rule.word_bits().is_none() => Vec::new(),
            Shape::Reads { before, last, .. } => {
                last.iter().map(|last| [before.as_slice(), std::slice::from_ref(last)].concat()).collect()
            }
            _ => vec![Vec::new()],
        };
        scripts.into_iter().flat_map(|script| std::iter::repeat_n(script, self.copies)).collect()
    }

    /// Its vectors, each with seeds of its own.
    pub fn forge(&self, rule: &Rule, dice: &mut Dice) -> Vec<Vector> {
        self.forge_noting(rule, dice, &mut None)
    }

    /// Its vectors. If the rule leaves a planned round undefined, `undefined` gets the reason.
    pub(super) fn forge_noting(
        &self,
        rule: &Rule,
        dice: &mut Dice,
        undefined: &mut Option<&'static str>,
    ) -> Vec<Vector> {
        let mut vectors = Vec::new();
        for script in self.scripts(rule) {
            let mut why = None;
            let vector = (0..4).find_map(|_| {
                let (input, forged) = self.plant(rule, self.inputs(rule, dice), &script, dice)?;
                let vector = Vector::try_new(rule, input, forged, Some(self.edge.clone()));
                vector.inspect_err(|&reason| why = Some(reason)).ok().filter(|it| rule.keeps_pins(&it.input))
            });
            *undefined = undefined.or(why.filter(|_| vector.is_none()));
            vectors.extend(vector);
        }
        vectors
    }

    /// The digests to forge so that a round with these inputs meets it.
    pub(super) fn forge_on(&self, rule: &Rule, input: Vec<Input>, dice: &mut Dice) -> Option<Vec<Forgery>> {
        self.plant(rule, input, self.scripts(rule).first()?, dice).map(|(_, forged)| forged)
    }

    fn plant(
        &self,
        rule: &Rule,
        mut input: Vec<Input>,
        script: &[Words],
        dice: &mut Dice,
    ) -> Option<(Vec<Input>, Vec<Forgery>)> {
        let mut planter =
            Planter { rule, shape: &self.shape, script: script.iter(), dice, blocks: Vec::new() };
        drop(rule.run_watched(&input, &[], &mut planter));
        let mut forged = planter.blocks;
        // The instant result would hide the word.
        if planter.script.len() > 0
            || !script.is_empty() && forged.iter().any(|block| rule.instant(&block.digest).is_some())
        {
            return None;
        }
        if let Some(Source::Given(position)) = rule.source {
            input[position] = Input::Text(forged.pop()?.digest.to_string());
        }
        forged.retain(|block| block.real != block.digest);
        Some((input, forged))
    }
}

/// Rewrites the digests of a round just before they are read.
struct Planter<'a> {
    rule: &'a Rule,
    shape: &'a Shape,
    script: std::slice::Iter<'a, Words>,
    dice: &'a mut Dice,
    blocks: Vec<Forgery>,
}

impl Watch for Planter<'_> {
    fn block(&mut self, digest: &mut Digest) {
        let (real, last) = (*digest, digest.bits() - 32);
        match (self.shape, self.rule.map.as_ref().and_then(|map| map.instant)) {
            (Shape::Random, _) => self.dice.fill(digest.bytes_mut()),
            // Where rejection goes on from block to block, it needs a real one to end in.
            (Shape::Filled(byte), _) if self.blocks.is_empty() || !self.rule.is_endless() => {
                digest.bytes_mut().fill(*byte)
            }
            _ if !self.blocks.is_empty() => {}
            (Shape::Zeros(bits), _) => digest.set_word(0, *bits, Endian::Big, 0),
            (Shape::Instant, Some(Instant { divisor, bits: Some(bits), .. })) => {
                let word = digest.word(0, bits, Endian::Big);
                digest.set_word(0, bits, Endian::Big, word - word % u64::from(divisor));
            }
            (Shape::Instant, Some(instant)) => {
                digest.set_word(last, 32, Endian::Big, 1 << 31);
                digest.set_word(last, 32, Endian::Big, (1 << 31) - digest.remainder(instant.divisor));
            }
            _ => {}
        }
        self.blocks.push(Forgery { real, digest: *digest });
    }

    fn reading(&mut self, spot: &Spot, digest: &mut Digest) {
        if let (Some(read), Some(block)) = (&self.rule.read, self.blocks.last_mut())
            && spot.at + spot.bits <= digest.bits()
            && let Some(words) = match self.shape {
                Shape::Reads { draw, .. } if *draw == spot.draw => self.script.next(),
                Shape::EveryDraw(words) => Some(words),
                _ => None,
            }
        {
            digest.set_word(spot.at, spot.bits, read.endian, self.dice.word(words));
            block.digest = *digest;
        }
    }
}

/// Rounds with forged digests whose answers differ from the real ones, and so show a forgery (clause 7.5).
pub fn probes(op: &Op) -> Vec<Vector> {
    let (rule, mut dice) = (&op.rule, Dice::new(&["probes", &op.name]));
    let shows = |probe: &Vector| !probe.forged.is_empty() && probe.is_failed_by(&rule.run(&probe.input, &[]));
    let plan = Plan::anything(rule);
    let random = (0..PROBES * 20).flat_map(|_| plan.forge(rule, &mut dice));
    let mut probes: Vec<Vector> = random.filter(shows).take(PROBES).collect();
    if probes.len() < PROBES {
        // Where nearly every round has one result, only a digest that is aimed at another shows anything.
        let aimed = super::plans(op).into_iter().flat_map(|plan| plan.forge(rule, &mut dice));
        probes.extend(aimed.filter(shows).take(PROBES - probes.len()));
    }
    probes
}
