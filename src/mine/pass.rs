//! One sweep over candidate seeds, for all the targets that share a digest.

use rayon::prelude::*;

use super::kernel::{self, Job, Level, SLOT_LEN, Sha, Sieve, Slot};
use super::target::{Target, is_in_sight};
use crate::random::Dice;
use crate::reference::{Digest, Field, Hash, Input, Kind, Part, Spot, Watch};
use crate::vectors::{Vector, ordinary_value};

/// How many candidates there are.
pub const SPACE: u64 = 1 << 48;
/// A step tries as many candidates as all before it, within these bounds, so that common targets
/// are gone before they can slow the search for rare ones.
const STEP: [u64; 2] = [1 << 8, 1 << 24];
/// A step is shared among the threads in this many pieces.
const PIECES: u32 = 64;

/// A target is given up after this many times the candidates that it should need.
const GIVE_UP_AFTER: f64 = 20.0;

/// A search in progress.
pub struct Pass<'a> {
    /// What is still to be found.
    pub targets: Vec<Target<'a>>,
    /// How many candidates have been tried.
    pub searched: u64,
    /// How many of them were tried for these targets, and not by an earlier run.
    tried: u64,
    /// The hashes of two candidates, which tell this pass from any other.
    hashes: [Vec<Hashed>; 2],
    job: Option<Job>,
    stride: u64,
}

#[derive(Clone, Debug, PartialEq)]
struct Hashed {
    hash: Hash,
    key: Option<Vec<u8>>,
    message: Vec<u8>,
    digest: Digest,
}

impl Watch for Vec<Hashed> {
    fn hashed(&mut self, hash: Hash, key: Option<&[u8]>, message: &[u8], digest: &Digest) {
        self.push(Hashed { hash, key: key.map(<[u8]>::to_vec), message: message.to_vec(), digest: *digest });
    }
}

/// Each word that a round reads, with its draw.
struct Words(Vec<(usize, u64)>);

impl Watch for Words {
    fn word(&mut self, spot: &Spot, word: i128) {
        self.0.extend(u64::try_from(word).map(|word| (spot.draw, word)));
    }
}

/// The hashes that lead to a target's block: the inner one, if there is one, and its own.
fn hashes(target: &Target<'_>, inputs: &[Input]) -> Vec<Hashed> {
    let (rule, mut all) = (&target.op.rule, Vec::new());
    drop(rule.run_watched(inputs, &[], &mut all));
    let inner = rule.inner.iter().count();
    let is_wanted = |nth: usize| nth < inner || nth == inner + target.block();
    all.into_iter().enumerate().filter(|(nth, _)| is_wanted(*nth)).map(|(_, hashed)| hashed).collect()
}

/// A target's round, less the candidate.
struct Round {
    inputs: Vec<Input>,
    /// The input that carries the candidate, and whether it is decoded from hex.
    carrier: (usize, bool),
}

impl Round {
    fn of(target: &Target<'_>) -> Option<Self> {
        let rule = &target.op.rule;
        let mut inputs = target.plan.inputs(rule, &mut Dice::new(&["mine"]));
        // Seeds depend on their names alone, so that ops with the same hash share a pass.
        for (input, param) in
            inputs.iter_mut().zip(rule.params.iter()).filter(|(_, param)| param.pinned.is_none())
        {
            let mut dice = Dice::new(&["mine", &param.name]);
            match param.kind {
                Kind::Text => *input = Input::Text(dice.hex(kernel::best_offset(Sha::Sha256) + SLOT_LEN)),
                Kind::Nonce => *input = Input::Integer(1),
                _ if param.kind.is_seed() => *input = ordinary_value(param, &mut dice),
                _ => {}
            }
        }
        let free =
            rule.inputs_where(Kind::is_seed).into_iter().filter(|&at| rule.params[at].pinned.is_none());
        // The kernels are fastest with a fixed key.
        let in_key = |at: usize| {
            rule.derives()
                .flat_map(|d| d.key.iter().flatten())
                .any(|part| matches!(part, Part::Field(Field::Input(found), _) if *found == at))
        };
        let at = free.min_by_key(|&at| (rule.params[at].kind != Kind::Text, in_key(at)))?;
        Some(Self { inputs, carrier: (at, rule.takes_bytes(at)) })
    }

    fn with(&self, candidate: u64) -> Vec<Input> {
        let (mut inputs, (at, as_bytes)) = (self.inputs.clone(), self.carrier);
        let spelt = kernel::spell(candidate);
        let end = if as_bytes { hex::encode(spelt) } else { String::from_utf8_lossy(&spelt).into_owned() };
        if let Input::Text(text) = &mut inputs[at] {
            text.replace_range(text.len() - end.len().., &end);
        }
        inputs
    }
}

/// The positions at which two keys or messages differ.
fn differing(a: &[u8], b: &[u8]) -> Vec<usize> {
    (0..a.len()).filter(|&at| b.get(at) != Some(&a[at])).collect()
}

/// The job for the kernels, from the hashes of two candidates that differ in every digit, if they can do it.
fn job([first, second]: &[Vec<Hashed>; 2]) -> Option<Job> {
    let varying = first.iter().zip(second).position(|(a, b)| a != b)?;
    let (a, b) = (&first[varying], &second[varying]);
    let slot =
        match (&differing(a.key.as_ref()?, b.key.as_ref()?)[..], &differing(&a.message, &b.message)[..]) {
            (key, []) if key.len() == SLOT_LEN => Slot::Key(key[0]),
            ([], message) if message.len() == SLOT_LEN => Slot::Message(message[0]),
            _ => return None,
        };
    let then = match (first.get(varying + 1), second.get(varying + 1)) {
        (Some(outer), Some(other)) => {
            let is_rekeyed = outer.hash == a.hash && outer.key.as_deref() == Some(a.digest.bytes());
            Some((is_rekeyed && outer.message == other.message).then(|| outer.message.clone())?)
        }
        _ => None,
    };
    let sha = if a.hash == Hash::Sha256 { Sha::Sha256 } else { Sha::Sha512 };
    Some(Job { sha, key: a.key.clone()?, message: a.message.clone(), slot, then })
}

impl<'a> Pass<'a> {
    /// As few passes as will cover these targets. One with no seed to vary is left out.
    pub fn group(targets: impl IntoIterator<Item = Target<'a>>) -> Vec<Self> {
        let mut passes: Vec<Self> = Vec::new();
        for target in targets {
            let Some(round) = Round::of(&target) else { continue };
            let hashes = [0, SPACE - 1].map(|candidate| hashes(&target, &round.with(candidate)));
            match passes.iter_mut().find(|pass| pass.hashes == hashes) {
                Some(pass) => pass.targets.push(target),
                None => passes.push(Self {
                    targets: vec![target],
                    searched: 0,
                    tried: 0,
                    job: job(&hashes),
                    hashes,
                    stride: STEP[0],
                }),
            }
        }
        passes
    }

    /// A name that stays the same from run to run.
    pub fn name(&self) -> String {
        self.hashes[0].last().map_or(String::new(), |hashed| hashed.digest.to_string()[..16].to_owned())
    }

    /// Whether the multi-lane kernels do its hashing. They take HMACs in which the seed stands once.
    pub fn uses_kernel(&self) -> bool {
        self.job.is_some()
    }

    /// Its hash and where the candidate stands in the message, if it is one plain hash with the seed in it once.
    fn plain_hash(&self) -> Option<(Hashed, usize)> {
        let [[a @ Hashed { key: None, .. }], [b]] = self.hashes.each_ref().map(Vec::as_slice) else {
            return None;
        };
        let slot = differing(&a.message, &b.message);
        (slot.len() == SLOT_LEN).then(|| (a.clone(), slot[0]))
    }

    /// Whether it tries a candidate without playing its round.
    pub fn is_fast(&self) -> bool {
        self.uses_kernel() || self.plain_hash().is_some()
    }

    /// How many candidates it tries in a second on all threads, measured in a moment.
    pub fn rate(&self) -> f64 {
        let Some(round) = self.targets.first().and_then(Round::of) else { return 1.0 };
        let (len, sieve) = (if self.uses_kernel() { 1_u32 << 14 } else { 1 << 7 }, Sieve::new(1));
        let start = std::time::Instant::now();
        (0..PIECES).into_par_iter().for_each(|_| self.sweep(&round, &sieve, 0..len.into(), &mut |_, _| {}));
        f64::from(len) * f64::from(PIECES) / start.elapsed().as_secs_f64()
    }

    /// Tries the next candidates, counted from `origin`, and takes out the targets that they hit.
    ///
    /// The lowest candidate wins, so the finds are the same on any machine and number of threads.
    pub fn advance(&mut self, origin: u64) -> Vec<(Target<'a>, Vec<Input>)> {
        let rounds: Vec<Round> = self.targets.iter().filter_map(Round::of).collect();
        let mut sieve = Sieve::new(self.targets.iter().map(|target| target.places().end).max().unwrap_or(1));
        self.targets.iter().for_each(|target| target.admit(&mut sieve));
        let (start, len) = (origin + self.searched, self.stride / u64::from(PIECES));
        let pieces = (0..u64::from(PIECES)).into_par_iter().map(|piece| {
            let mut hits: Vec<Option<Vec<Input>>> = vec![None; self.targets.len()];
            self.sweep(
                &rounds[0],
                &sieve,
                start + piece * len..start + (piece + 1) * len,
                &mut |candidate, digest| {
                    for ((target, round), hit) in self.targets.iter().zip(&rounds).zip(&mut hits) {
                        if hit.is_none() && target.fits(digest) {
                            *hit = Some(round.with(candidate)).filter(|inputs| target.is_hit_by(inputs));
                        }
                    }
                },
            );
            hits
        });
        let hits = pieces
            .reduce_with(|low, high| low.into_iter().zip(high).map(|(low, high)| low.or(high)).collect());
        self.searched += self.stride;
        self.tried += self.stride;

        let mut found: Vec<(Target, Vec<Input>)> = Vec::new();
        let (mut left, mut is_crowded) = (Vec::new(), false);
        // Edges come before faults, and a fault needs no seeds of its own once any find shows it.
        for (target, hit) in self.targets.drain(..).zip(hits.unwrap_or_default()) {
            let is_taken = |inputs: &Vec<Input>| {
                found.iter().any(|(other, theirs)| {
                    (&other.op.name, other.edge.family, theirs)
                        == (&target.op.name, target.edge.family, inputs)
                })
            };
            match hit {
                Some(inputs) if !target.is_covered_by(&found) && !is_taken(&inputs) => {
                    found.push((target, inputs))
                }
                hit => {
                    is_crowded |= hit.is_some() && target.catches.is_none();
                    left.push(target);
                }
            }
        }
        // Edges that wait for a round of their own get one a step, so the steps stay short for them.
        let most = if self.uses_kernel() { STEP[1] } else { STEP[1] >> 5 };
        self.stride = if is_crowded { self.stride } else { (self.stride * 2).min(most) };
        self.targets.extend(left.into_iter().filter(|target| !target.is_covered_by(&found)));
        found
    }

    /// Takes out the targets that should long since have been hit, and so cannot be.
    #[expect(clippy::cast_precision_loss, reason = "a chance is an estimate")]
    pub fn give_up(&mut self) -> Vec<Target<'a>> {
        let tried = self.tried as f64;
        self.targets.extract_if(.., |target| tried * target.chance > GIVE_UP_AFTER).collect()
    }

    fn sweep(
        &self,
        round: &Round,
        sieve: &Sieve,
        candidates: std::ops::Range<u64>,
        hit: &mut dyn FnMut(u64, &Digest),
    ) {
        match &self.job {
            Some(job) => kernel::search(Level::best(), job, sieve, candidates, &mut |candidate, bytes| {
                hit(candidate, &Digest::new(bytes))
            }),
            None if let Some((mut hashed, offset)) = self.plain_hash() => candidates.for_each(|candidate| {
                hashed.message[offset..][..SLOT_LEN].copy_from_slice(&kernel::spell(candidate));
                hit(candidate, &hashed.hash.of(None, &hashed.message));
            }),
            None => candidates.for_each(|candidate| {
                hashes(&self.targets[0], &round.with(candidate))
                    .last()
                    .inspect(|block| hit(candidate, &block.digest));
            }),
        }
    }
}

impl Target<'_> {
    /// Whether the reference, and not the kernel, confirms that this round is a hit.
    pub fn is_hit_by(&self, inputs: &[Input]) -> bool {
        let rule = &self.op.rule;
        if self.taken.iter().any(|taken| taken == inputs) {
            return false;
        }
        if !is_in_sight(rule, &self.plan) {
            let mut words = Words(Vec::new());
            return rule.run_watched(inputs, &[], &mut words).is_ok() && self.plan.is_met_by(&words.0);
        }
        let vector = Vector::new(rule, inputs.to_vec(), Vec::new(), None);
        vector.is_some_and(|vector| self.catches.as_ref().is_none_or(|faulty| vector.catches(faulty)))
            && hashes(self, inputs).last().is_some_and(|block| self.fits(&block.digest))
    }

    fn is_covered_by(&self, found: &[(Target<'_>, Vec<Input>)]) -> bool {
        let rounds =
            found.iter().filter(|(other, _)| other.op.name == self.op.name && self.catches.is_some());
        let mut vectors =
            rounds.filter_map(|(_, inputs)| Vector::new(&self.op.rule, inputs.clone(), Vec::new(), None));
        vectors.any(|vector| self.catches.iter().any(|faulty| vector.catches(faulty)))
    }
}
