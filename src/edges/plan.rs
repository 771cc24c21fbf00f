//! A plan says what a digest should look like. It can be forged at once, or searched for.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::sites::{Rank, Site, sites};
use crate::random::Dice;
use crate::reference::{Digest, Endian, Forgery, Input, Instant, Rule, Source, Spot, Watch, top_word};
use crate::scheme::Op;
use crate::vectors::{Edge, Family, Reach, Vector, family, ordinary_inputs};

/// How many requests show whether a forgery takes (clause 7.5).
const PROBES: usize = 32;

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
            copies: 1,
            mined: true,
        }
    }

    /// A plan that any digest meets, in a round with many draws.
    pub fn anything(rule: &Rule) -> Self {
        let params = sites(rule).into_iter().next().map(|site| site.inputs);
        Self { params, ..Self::block(&family::ORDINARY, "any digest", 1.0, Shape::Random) }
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
            copies: 1,
            mined: false,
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

    /// Its vectors, each with seeds of its own.
    pub fn forge(&self, rule: &Rule, dice: &mut Dice) -> Vec<Vector> {
        let scripts: Vec<(usize, Vec<Words>)> = match &self.shape {
            // A digest that is itself the answer is never forged.
            _ if rule.word_bits().is_none() => Vec::new(),
            Shape::Reads { draw, before, last } => last
                .iter()
                .map(|last| (*draw, [before.as_slice(), std::slice::from_ref(last)].concat()))
                .collect(),
            _ => vec![(0, Vec::new())],
        };
        let mut vectors = Vec::new();
        for (draw, script) in scripts.iter().flat_map(|script| std::iter::repeat_n(script, self.copies)) {
            vectors.extend((0..4).find_map(|_| self.forge_one(rule, *draw, script, dice)));
        }
        vectors
    }

    fn forge_one(&self, rule: &Rule, draw: usize, script: &[Words], dice: &mut Dice) -> Option<Vector> {
        let mut input = self.inputs(rule, dice);
        let mut planter =
            Planter { rule, shape: &self.shape, draw, script: script.iter(), dice, blocks: Vec::new() };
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
        Vector::new(rule, input, forged, Some(self.edge.clone()))
            .filter(|vector| rule.keeps_pins(&vector.input))
    }
}

/// Rewrites the digests of a round just before they are read.
struct Planter<'a> {
    rule: &'a Rule,
    shape: &'a Shape,
    draw: usize,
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
            && spot.draw == self.draw
            && spot.at + spot.bits <= digest.bits()
            && let Some(words) = self.script.next()
        {
            digest.set_word(spot.at, spot.bits, read.endian, self.dice.word(words));
            block.digest = *digest;
        }
    }
}

/// Ordinary rounds with every digest forged, whose answers differ from the real ones (clause 7.5).
pub fn probes(op: &Op) -> Vec<Vector> {
    let (rule, mut dice) = (&op.rule, Dice::new(&["probes", &op.name]));
    let plan = Plan::anything(rule);
    let forged = (0..PROBES * 20).flat_map(|_| plan.forge(rule, &mut dice));
    forged
        .filter(|probe| !probe.forged.is_empty() && probe.is_failed_by(&rule.run(&probe.input, &[])))
        .take(PROBES)
        .collect()
}
