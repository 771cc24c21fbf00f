//! Forges the digests of a round so that they meet a target (clause 7.5).

use super::steps::has_steps;
use super::target::{DigestPattern, DigestTarget, Words};
use super::turns::forge_named_digests;
use crate::engine::{Hooks, WordPosition};
use crate::random::SeededRng;
use crate::rule::expr::Vars;
use crate::rule::{Digest, DrawView, Endian, Forgery, Formula, Multiple, Rule, Stream, top_word};
use crate::scheme::Op;
use crate::value::{NoResult, Outcome, Value};
use crate::vector::Vector;

/// How many requests show whether a forgery takes.
const PROBES: usize = 32;
/// How many seeds are tried for one vector.
const ATTEMPTS: usize = 4;
/// How many more are tried in search of a round that a word beside a step decides.
const DECIDING_ATTEMPTS: usize = 32;

impl DigestTarget<'_> {
    /// The words to plant for each of its vectors.
    fn scripts(&self) -> Vec<Vec<Words>> {
        let scripts = match &self.pattern {
            // A digest that is itself the answer is never forged.
            _ if self.bits().is_none() => Vec::new(),
            DigestPattern::Reads { before, last, .. } => {
                last.iter().map(|last| [before.as_slice(), std::slice::from_ref(last)].concat()).collect()
            }
            _ => vec![Vec::new()],
        };
        scripts.into_iter().flat_map(|script| std::iter::repeat_n(script, self.copies)).collect()
    }

    /// Forged vectors that meet the target, each with seeds of its own.
    pub fn forge(&self, rule: &Rule, rng: &mut SeededRng) -> Vec<Vector> {
        self.forge_noting(rule, rng, &mut None)
    }

    /// Forges the target. If the rule leaves such a round undefined, `undefined` gets the reason.
    pub(super) fn forge_noting(
        &self,
        rule: &Rule,
        rng: &mut SeededRng,
        undefined: &mut Option<&'static str>,
    ) -> Vec<Vector> {
        let (mut vectors, is_composite) = (Vec::new(), rule.is_composite());
        for script in self.scripts() {
            let mut why = None;
            let mut attempt = || {
                let (input, forged) = self.plant(rule, self.inputs(rule, rng), &script, rng)?;
                let vector = Vector::try_new(rule, input, forged, Some(self.edge.clone()));
                vector.inspect_err(|&reason| why = Some(reason)).ok().filter(|it| rule.keeps_pins(&it.input))
            };
            let mut vector = (0..ATTEMPTS).find_map(|_| attempt());
            // In a whole game the other draws may hide this one, as a dart's distance hides its wedge.
            if is_composite && vector.as_ref().is_some_and(|it| self.hides_step(rule, it)) {
                let mut others = (0..DECIDING_ATTEMPTS).filter_map(|_| attempt());
                vector = others.find(|it| !self.hides_step(rule, it)).or(vector);
            }
            *undefined = undefined.or(why.filter(|_| vector.is_none()));
            vectors.extend(vector);
        }
        vectors
    }

    /// Whether its word is beside a step, and yet the word across that step gives the vector's answer too.
    fn hides_step(&self, rule: &Rule, vector: &Vector) -> bool {
        let (Some(step), &DigestPattern::Reads { draw, .. }) = (self.step, &self.pattern) else {
            return false;
        };
        if !has_steps(&step.map) {
            return false;
        }
        let rounds = [0, -1, 1].map(|by| {
            let mut shift = Shift { step, draw, by, is_due: false, drawn: None };
            (rule.run_with(&vector.input, &vector.forged, &mut [&mut shift]), shift.drawn)
        });
        let mut across = rounds[1..].iter().filter(|(_, drawn)| *drawn != rounds[0].1).peekable();
        across.peek().is_some() && across.all(|(outcome, _)| *outcome == rounds[0].0)
    }

    /// The digests to forge so that a round with these inputs meets it.
    pub(super) fn forge_on(
        &self,
        rule: &Rule,
        input: Vec<Value>,
        rng: &mut SeededRng,
    ) -> Option<Vec<Forgery>> {
        self.plant(rule, input, self.scripts().first()?, rng).map(|(_, forged)| forged)
    }

    fn plant(
        &self,
        rule: &Rule,
        mut input: Vec<Value>,
        script: &[Words],
        rng: &mut SeededRng,
    ) -> Option<(Vec<Value>, Vec<Forgery>)> {
        let step = self.step?;
        let mut planter = Planter {
            step,
            pattern: &self.pattern,
            period: self.period,
            script: script.iter(),
            rng,
            blocks: Vec::new(),
        };
        drop(rule.run_with(&input, &[], &mut [&mut planter]));
        let mut forged = planter.blocks;
        // The formula's exception would hide the word.
        let is_hidden = |block: &Forgery| {
            step.map.excepted(&Vars { digest: Some(&block.digest), ..Vars::of(&input) }).is_some()
        };
        if planter.script.len() > 0 || !script.is_empty() && forged.iter().any(is_hidden) {
            return None;
        }
        // Planting a word may move the start of a sliding read.
        if step.read.slide.is_some() {
            let mut words = Vec::<(WordPosition, i128)>::new();
            drop(rule.run_with(&input, &forged, &mut [&mut words]));
            self.is_met_by(&words).then_some(())?;
        }
        if let Stream::Given(position) = step.stream {
            input[*position] = forged.pop()?.digest.to_string().into();
        }
        forged.retain(|block| block.real != block.digest);
        Some((input, forged))
    }
}

/// Rewrites the blocks of one stream just before they are read.
struct Planter<'a> {
    step: DrawView<'a>,
    pattern: &'a DigestPattern,
    period: Option<u64>,
    script: std::slice::Iter<'a, Words>,
    rng: &'a mut SeededRng,
    blocks: Vec<Forgery>,
}

impl Hooks for Planter<'_> {
    fn block(&mut self, stream: usize, digest: &mut Digest) {
        let real = *digest;
        match self.pattern {
            _ if stream != self.step.draw.stream => return,
            DigestPattern::Random => self.rng.fill(digest.bytes_mut()),
            // Where rejection goes on from block to block, it needs a real one to end in.
            DigestPattern::Filled(byte) if self.blocks.is_empty() || !self.step.is_endless() => {
                digest.bytes_mut().fill(*byte)
            }
            _ if !self.blocks.is_empty() => {}
            DigestPattern::Zeros(bits) => digest.set_word(0, *bits, Endian::Big, 0),
            DigestPattern::Multiple(multiple) => make_multiple(digest, *multiple),
            _ => {}
        }
        self.blocks.push(Forgery { real, digest: *digest });
    }

    fn reading(&mut self, position: &WordPosition, digest: &mut Digest) {
        if position.step == self.step.id
            && position.at + position.bits <= digest.bits()
            && let Some(block) = self.blocks.last_mut()
            && let Some(words) = match self.pattern {
                DigestPattern::Reads { draw, .. } if *draw == position.draw => self.script.next(),
                DigestPattern::EveryDraw(words) => Some(words),
                _ => None,
            }
        {
            let word = position.ordinary_word(self.rng.word(words), self.period);
            digest.set_word(position.at, position.bits, self.step.read.endian, word);
            block.digest = *digest;
        }
    }
}

/// Adds to the word of one draw, and keeps what the draw then comes to.
struct Shift<'a> {
    step: DrawView<'a>,
    draw: usize,
    by: i128,
    is_due: bool,
    drawn: Option<Outcome>,
}

impl Hooks for Shift<'_> {
    fn word(&mut self, position: &WordPosition, word: i128) -> Result<i128, NoResult> {
        self.is_due = (position.step, position.draw) == (self.step.id, self.draw);
        Ok(if self.is_due { (word + self.by).clamp(0, top_word(position.bits).into()) } else { word })
    }

    fn worked_out(&mut self, _: &Formula, _: &Vars<'_>, outcome: &Outcome) {
        if std::mem::take(&mut self.is_due) {
            self.drawn = Some(outcome.clone());
        }
    }
}

/// Takes the remainder off the last bits that count.
fn make_multiple(digest: &mut Digest, multiple: Multiple) {
    let (at, bits) = multiple.bits.map_or((digest.bits() - 32, 32), |bits| (0, bits));
    if multiple.bits.is_none() {
        digest.set_word(at, bits, Endian::Big, 1 << 31);
    }
    digest.set_word(at, bits, Endian::Big, digest.word(at, bits, Endian::Big) - multiple.remainder(digest));
}

/// Rounds with forged digests whose answers differ from the real ones, and so show a forgery.
pub fn probes(op: &Op) -> Vec<Vector> {
    let (rule, mut rng) = (&op.rule, SeededRng::new(&["probes", &op.name]));
    let shows = |probe: &Vector| !probe.forged.is_empty() && probe.is_failed_by(&rule.run(&probe.input, &[]));
    let anything = DigestTarget::anything(rule);
    let random = (0..PROBES * 20).flat_map(|_| {
        let mut probes = anything.forge(rule, &mut rng);
        if anything.bits().is_none() && rule.is_composite() {
            let inputs = rule.ordinary_inputs(&mut rng);
            let forged = forge_named_digests(rule, &inputs, |real| {
                Digest::from_hex(&rng.hex(real.bits() / 4)).unwrap_or(*real)
            });
            probes.extend(Vector::new(rule, inputs, forged, None));
        }
        probes
    });
    let mut probes: Vec<Vector> = random.filter(shows).take(PROBES).collect();
    if probes.len() < PROBES {
        // Where nearly every round has one result, only a digest that is aimed at another shows anything.
        let aimed = super::targets(op).into_iter().flat_map(|target| target.forge(rule, &mut rng));
        probes.extend(aimed.filter(shows).take(PROBES - probes.len()));
    }
    probes
}
