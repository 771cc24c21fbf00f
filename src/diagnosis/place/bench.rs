//! Experiments on the words of a round, with forged digests.

use crate::diagnosis::clue::Clue;
use crate::diagnosis::inquiry::Inquiry;
use crate::edges::{DigestTarget, with_new_seeds};
use crate::engine::{Event, Hooks, Rank, WordPosition};
use crate::faults::Mutant;
use crate::observation::Got;
use crate::random::SeededRng;
use crate::rule::{Digest, Forgery};
use crate::value::Value;
use crate::vector::Vector;
use crate::vector::family::THRESHOLDS;

/// Into how many parts each step of a bisection cuts the words. One batch of questions costs about what one does.
const PARTS: u64 = 32;
/// With how many other digests a word is asked, to see whether the answer is that word's alone.
const FILLINGS: usize = 6;

/// The blocks and words of a round, to be asked again with changes.
pub(super) struct Bench<'a> {
    inquiry: &'a Inquiry<'a>,
    input: &'a [Value],
    pub blocks: Vec<Digest>,
    /// Each word, with the position of its block.
    pub words: Vec<(usize, WordPosition, i128)>,
    rng: SeededRng,
}

/// Puts blocks in the place of a round's own.
struct Planter<'a> {
    blocks: std::slice::Iter<'a, Digest>,
    /// The words to read, if the blocks are to be changed so that these are read.
    words: std::slice::Iter<'a, u64>,
    rule: &'a crate::rule::Rule,
    forged: Vec<Forgery>,
}

impl Hooks for Planter<'_> {
    fn block(&mut self, _: usize, digest: &mut Digest) {
        let real = *digest;
        self.blocks
            .next()
            .inspect(|new| digest.bytes_mut().iter_mut().zip(new.bytes()).for_each(|(old, new)| *old = *new));
        self.forged.push(Forgery { real, digest: *digest });
    }

    fn reading(&mut self, position: &WordPosition, digest: &mut Digest) {
        if let (Some(&word), Some(block)) = (self.words.next(), self.forged.last_mut())
            && position.at + position.bits <= digest.bits()
        {
            digest.set_word(position.at, position.bits, self.rule.draws()[position.step].read.endian, word);
            block.digest = *digest;
        }
    }
}

impl<'a> Bench<'a> {
    pub fn new(inquiry: &'a Inquiry<'a>, rule: &Mutant, clue: &'a Clue) -> Option<Self> {
        let (mut blocks, mut words) = (Vec::new(), Vec::new());
        for event in clue.trace(rule).events {
            match event {
                Event::Block(digest) => blocks.push(digest),
                Event::Word(position, word) => words.push((blocks.len().checked_sub(1)?, position, word)),
                _ => {}
            }
        }
        let (input, rng) = (
            &clue.seen.vector.input,
            inquiry.case.profile.rng(&clue.seen.vector.id(inquiry.case.profile.op)),
        );
        (inquiry.case.witness.can_experiment() && !words.is_empty()).then_some(Self {
            inquiry,
            input,
            blocks,
            words,
            rng,
        })
    }

    /// A vector with new seeds that reads these blocks, and these words first.
    pub fn vector(&mut self, blocks: &[Digest], words: &[u64]) -> Option<Vector> {
        let rule = &self.inquiry.case.subject.op.rule;
        let input = with_new_seeds(rule, self.input, &mut self.rng);
        let mut planter = Planter { blocks: blocks.iter(), words: words.iter(), rule, forged: Vec::new() };
        drop(rule.run_with(&input, &[], &mut [&mut planter]));
        Vector::new(rule, input, planter.forged, None)
    }

    /// Whether the rule reads a bit of a block.
    pub fn is_read(&self, block: usize, bit: usize) -> bool {
        self.words.iter().any(|(own, position, _)| {
            *own == block && (position.at..position.at + position.bits).contains(&bit)
        })
    }

    /// The blocks, with those bits drawn anew that `changes` holds for and that the rule does not read.
    pub fn with_other_bits(&mut self, changes: impl Fn(usize, usize) -> bool) -> Vec<Digest> {
        let mut blocks = self.blocks.clone();
        for (nth, block) in blocks.iter_mut().enumerate() {
            for bit in (0..block.bits()).filter(|&bit| changes(nth, bit)) {
                if !self.is_read(nth, bit) {
                    block.set_word(bit, 1, crate::rule::Endian::Big, self.rng.word(&(0..=1)));
                }
            }
        }
        blocks
    }

    /// Asks vectors, of which some may not exist.
    pub fn ask(&self, vectors: Vec<Option<Vector>>) -> Vec<Option<Clue>> {
        let mut answers = self.inquiry.ask(vectors.iter().flatten().cloned().collect()).into_iter();
        vectors.iter().map(|vector| vector.as_ref().and_then(|_| answers.next()?)).collect()
    }
}

/// The first word that the verifier rejects, if it rejects just the words from some word on. A word is rejected if
/// the answer depends on the rest of the digest.
pub fn own_limit(inquiry: &Inquiry<'_>, rule: &Mutant) -> Option<u64> {
    let (right, mut rng) = (&inquiry.case.subject.op.rule, inquiry.case.profile.rng("limit"));
    let sites = if inquiry.case.witness.can_experiment() { right.draw_sites() } else { Vec::new() };
    let site = sites
        .iter()
        .find(|site| site.rank == Rank::Main && site.draw == 0 && site.step.read.below.is_some())?;
    let first = |clue: &Clue| match (clue.answer(), &clue.seen.wrong) {
        (Some(answer), _) => answer.leaves().first().map(|&leaf| leaf.clone()),
        (_, got) => got.as_ref().map(Got::kind).map(Value::from),
    };
    (site.step.pool().is_none() && rule.rule.draws().len() == 1).then_some(())?;
    let mut rejects = |words: &[u64]| -> Option<Vec<bool>> {
        let target = |&word: &u64| {
            DigestTarget::reads(site, &THRESHOLDS, "", Vec::new(), vec![word..=word]).copies(FILLINGS)
        };
        let vectors: Vec<Vec<Vector>> =
            words.iter().map(|word| target(word).forge(right, &mut rng)).collect();
        let mut answers = inquiry.ask(vectors.concat()).into_iter();
        let varies = |vectors: &Vec<Vector>| {
            let firsts: Vec<_> =
                answers.by_ref().take(vectors.len()).flatten().map(|clue| first(&clue)).collect();
            (firsts.len() > 1).then(|| firsts.iter().any(|other| *other != firsts[0]))
        };
        vectors.iter().map(varies).collect()
    };
    let (mut kept, mut rejected) = (1, site.top());
    (rejects(&[kept, rejected])? == [false, true]).then_some(())?;
    while rejected - kept > 1 {
        let words: Vec<u64> =
            (kept + 1..rejected).step_by(usize::try_from((rejected - kept).div_ceil(PARTS)).ok()?).collect();
        let first = rejects(&words)?.iter().position(|&is_rejected| is_rejected).unwrap_or(words.len());
        (kept, rejected) = (
            first.checked_sub(1).map_or(kept, |at| words[at]),
            words.get(first).copied().unwrap_or(rejected),
        );
    }
    Some(rejected)
}
