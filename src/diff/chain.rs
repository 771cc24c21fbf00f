//! The hashes of a round as the two sides have shown them, from which those of other seeds can be worked out.

use indexmap::IndexMap;

use super::pair::Pair;
use crate::engine::HashCall;
use crate::observation::Hashed;
use crate::random::SeededRng;
use crate::rule::{Digest, Forgery, Kind};
use crate::value::Value;

/// The most blocks that are forged in one round.
const MAX_BLOCKS: usize = 40;

pub(super) struct Chain {
    /// The round that was shown.
    pub input: Vec<Value>,
    /// The position of the seed that is drawn anew for each question, as a side may cache by its seeds.
    seed: usize,
    /// Each hash, with those whose digests go into later ones. With none, the seed is itself the one block.
    calls: Vec<Hashed>,
    /// The positions in `calls` of the hashes whose digests are read.
    blocks: Vec<usize>,
    /// How many of those an ordinary round reads.
    pub usual_blocks: usize,
}

pub(super) fn contains(whole: &[u8], part: &[u8]) -> bool {
    !part.is_empty() && whole.windows(part.len()).any(|window| window == part)
}

/// The ways in which a seed or a digest can stand in what is hashed: as text, and as the bytes that hex spells.
fn forms(text: &str) -> [Vec<u8>; 2] {
    [text.into(), hex::decode(text).unwrap_or_default()]
}

fn parts(call: &HashCall) -> impl Iterator<Item = &Vec<u8>> {
    call.key.iter().chain([&call.message])
}

fn has(call: &HashCall, text: &str) -> bool {
    forms(text).iter().any(|form| parts(call).any(|part| contains(part, form)))
}

/// The hashes of one side that both compute, or all of them if the other side shows none.
fn common([left, right]: [Vec<Hashed>; 2]) -> Vec<Hashed> {
    let is_in = |hashed: &Hashed, others: &[Hashed]| others.iter().any(|other| other.digest == hashed.digest);
    let shared = left.iter().filter(|it| right.is_empty() || is_in(it, &right));
    shared.chain(right.iter().filter(|_| left.is_empty())).cloned().collect()
}

impl Chain {
    /// The chain of a round, or why there is none.
    pub fn of(pair: &Pair<'_>, input: Vec<Value>) -> Result<Self, &'static str> {
        let params = &pair.op.rule.params;
        let shown = pair.hashes(&pair.vector(input.clone(), Vec::new(), None));
        if shown.iter().all(Vec::is_empty) {
            let seed = params.iter().position(|param| param.name == "digest");
            let seed = seed.ok_or("forged digests, since neither side shows its hashes")?;
            return Ok(Self { input, seed, calls: Vec::new(), blocks: Vec::new(), usual_blocks: 1 });
        }
        let calls = common(shown);
        let is_hashed =
            |&at: &usize| calls.iter().any(|it| has(&it.call, input[at].text().unwrap_or_default()));
        // A player can paste any client seed, so that is the one to search.
        let mut seeds = pair.op.rule.inputs_where(Kind::is_seed);
        seeds.sort_by_key(|&at| params[at].kind != Kind::Text);
        let seed = seeds.into_iter().filter(|&at| params[at].pinned.is_none()).find(is_hashed);
        let seed = seed.ok_or("forged digests, since the two have no hash of a seed in common")?;
        let mut chain = Self { input, seed, calls: Vec::new(), blocks: Vec::new(), usual_blocks: 0 };
        chain.add(calls);
        chain.usual_blocks = chain.blocks.len();
        Ok(chain)
    }

    /// Adds hashes, and works out which of them are blocks: those that depend on the seed, and go into no other.
    fn add(&mut self, shown: Vec<Hashed>) {
        let all = std::mem::take(&mut self.calls).into_iter().chain(shown);
        self.calls = IndexMap::<_, _>::from_iter(all.map(|it| (it.digest, it))).into_values().collect();
        let (old, new) = (self.reals(self.seed_text()), self.reals(&"0".repeat(self.seed_text().len())));
        let is_inner =
            |at: usize| self.calls.iter().any(|other| has(&other.call, &self.calls[at].digest.to_string()));
        self.blocks = (0..self.calls.len())
            .filter(|&at| old[at] != new[at] && !is_inner(at))
            .take(MAX_BLOCKS)
            .collect();
    }

    /// Adds the blocks that either side goes on to when each word of those so far is as high as can be.
    pub fn extend(&mut self, pair: &mut Pair<'_>) {
        while !self.calls.is_empty() && self.blocks.len() < MAX_BLOCKS {
            let (known, reals) = (self.blocks.len(), self.blocks.iter().map(|&at| self.calls[at].digest));
            let forged =
                reals.map(|real| Forgery { real, digest: Digest::new(&vec![0xff; real.bytes().len()]) });
            let shown = pair.hashes(&pair.vector(self.input.clone(), forged.collect(), None)).concat();
            // A hash of one side alone that no forgery brings about, such as a block made in advance, is left alone.
            let unforged = pair.hashes(&pair.vector(self.input.clone(), Vec::new(), None));
            let is_new = |hashed: &&Hashed| {
                let times = |all: &[Hashed]| all.iter().filter(|other| other.digest == hashed.digest).count();
                times(&shown) > times(&unforged.concat())
            };
            self.add(shown.iter().filter(is_new).cloned().collect());
            if self.blocks.len() <= known {
                break;
            }
        }
    }

    fn seed_text(&self) -> &str {
        self.input[self.seed].text().unwrap_or_default()
    }

    /// How many blocks it has, and the bytes in each.
    pub fn size(&self) -> (usize, usize) {
        match self.blocks.first() {
            Some(&first) => (self.blocks.len(), self.calls[first].digest.bytes().len()),
            None => (usize::from(self.calls.is_empty()), 32),
        }
    }

    /// The digest of each hash under another seed of the same length.
    fn reals(&self, seed: &str) -> Vec<Digest> {
        self.reals_up_to(seed, self.calls.len())
    }

    fn reals_up_to(&self, seed: &str, count: usize) -> Vec<Digest> {
        let (mut swaps, mut digests) = (vec![(forms(self.seed_text()), forms(seed))], Vec::new());
        for (at, hashed) in self.calls[..count].iter().enumerate() {
            let mut call = hashed.call.clone();
            for part in call.key.iter_mut().chain([&mut call.message]) {
                for (old, new) in swaps.iter().flat_map(|(old, new)| old.iter().zip(new)) {
                    let start = (old.len() == new.len() && !old.is_empty())
                        .then(|| part.windows(old.len()).position(|it| it == old));
                    start.flatten().inspect(|&start| part[start..start + new.len()].copy_from_slice(new));
                }
            }
            digests.push(call.digest());
            if !self.blocks.contains(&at) {
                swaps.push((forms(&hashed.digest.to_string()), forms(&digests[at].to_string())));
            }
        }
        digests
    }

    /// The round with a seed drawn anew.
    pub fn new_input(&self, rng: &mut SeededRng) -> Vec<Value> {
        let mut input = self.input.clone();
        input[self.seed] = rng.hex(self.seed_text().len()).into();
        input
    }

    /// The real digests of the first blocks of such a round.
    pub fn real_blocks(&self, input: &[Value], count: usize) -> Vec<Digest> {
        let (seed, blocks) =
            (input[self.seed].text().unwrap_or_default(), &self.blocks[..count.min(self.blocks.len())]);
        match blocks.last() {
            Some(last) => {
                let reals = self.reals_up_to(seed, last + 1);
                blocks.iter().map(|&at| reals[at]).collect()
            }
            None => Vec::from_iter(Digest::from_hex(seed)),
        }
    }

    /// A round with a new seed whose blocks start with these bytes, which must fill whole blocks.
    pub fn forge(&self, bytes: &[u8], rng: &mut SeededRng) -> (Vec<Value>, Vec<Forgery>) {
        let (mut input, wanted) = (self.new_input(rng), bytes.chunks(self.size().1).map(Digest::new));
        if self.calls.is_empty() {
            input[self.seed] = hex::encode(&bytes[..32]).into();
            return (input, Vec::new());
        }
        let reals = self.real_blocks(&input, wanted.len()).into_iter();
        let forged = reals.zip(wanted).filter(|(real, digest)| real.bits() == digest.bits());
        (input, forged.map(|(real, digest)| Forgery { real, digest }).collect())
    }
}
