//! One sweep over candidate seeds, for all the goals that share a digest.

use rayon::prelude::*;

use super::goal::Goal;
use super::kernel::{self, Job, Level, SLOT_LEN, Sha, Sieve, Slot};
use crate::engine::HashCall;
use crate::random::SeededRng;
use crate::rule::{Digest, Hash, Kind, Part};
use crate::value::Value;

/// How many candidates there are.
pub const SPACE: u64 = 1 << 48;
/// A step tries as many candidates as all before it, within these bounds, so that common goals
/// are gone before they can slow the search for rare ones.
const STEP: [u64; 2] = [1 << 8, 1 << 24];
/// A step is shared among the threads in this many pieces.
const PIECES: u32 = 64;

/// A goal is given up after this many times the candidates that it should need.
const GIVE_UP_AFTER: f64 = 20.0;

/// A search in progress.
pub struct Pass<'a> {
    /// What is still to be found.
    pub goals: Vec<Goal<'a>>,
    /// How many candidates have been tried.
    pub searched: u64,
    /// How many of them were tried for these goals, and not by an earlier run.
    tried: u64,
    /// The hashes of two candidates, which tell this pass from any other.
    hashes: [Vec<Hashed>; 2],
    job: Option<Job>,
    stride: u64,
}

/// A hash, and what comes out.
type Hashed = (HashCall, Digest);

/// A goal's round, less the candidate.
struct CandidateRound {
    inputs: Vec<Value>,
    /// The input that carries the candidate, and whether it is decoded from hex.
    carrier: (usize, bool),
}

impl CandidateRound {
    fn of(goal: &Goal<'_>) -> Option<Self> {
        let rule = &goal.op.rule;
        let mut inputs = goal.target.inputs(rule, &mut SeededRng::new(&["mine"]));
        // Seeds depend on their names alone, so that ops with the same hash share a pass.
        for (input, param) in
            inputs.iter_mut().zip(rule.params.iter()).filter(|(_, param)| param.pinned.is_none())
        {
            let mut rng = SeededRng::new(&["mine", &param.name]);
            match param.kind {
                Kind::Text => *input = Value::Text(rng.hex(kernel::best_offset(Sha::Sha256) + SLOT_LEN)),
                Kind::Nonce => *input = Value::from(1),
                _ if param.kind.is_seed() => *input = param.ordinary_value(&mut rng),
                _ => {}
            }
        }
        let free =
            rule.inputs_where(Kind::is_seed).into_iter().filter(|&at| rule.params[at].pinned.is_none());
        // The kernels are fastest with a fixed key.
        let in_key = |at: usize| {
            rule.hashings()
                .flat_map(|d| d.key.iter().flatten())
                .any(|part| matches!(part, Part::Field(field, _) if field.uses_slot(at)))
        };
        let at = free.min_by_key(|&at| (rule.params[at].kind != Kind::Text, in_key(at)))?;
        Some(Self { inputs, carrier: (at, rule.takes_bytes(at)) })
    }

    fn with(&self, candidate: u64) -> Vec<Value> {
        let (mut inputs, (at, as_bytes)) = (self.inputs.clone(), self.carrier);
        let spelt = kernel::spell(candidate);
        let end = if as_bytes { hex::encode(spelt) } else { String::from_utf8_lossy(&spelt).into_owned() };
        if let Value::Text(text) = &mut inputs[at] {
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
    let ((a, digest), (b, _)) = (&first[varying], &second[varying]);
    let [key, other_key] = [a, b].map(|call| call.key.clone().unwrap_or_default());
    let slot = match (&differing(&key, &other_key)[..], &differing(&a.message, &b.message)[..]) {
        (key, []) if key.len() == SLOT_LEN => Slot::Key(key[0]),
        ([], message) if message.len() == SLOT_LEN && a.key.is_none() => Slot::Plain(message[0]),
        ([], message) if message.len() == SLOT_LEN => Slot::Message(message[0]),
        _ => return None,
    };
    let then = match (first.get(varying + 1), second.get(varying + 1)) {
        (Some((outer, _)), Some((other, _))) => {
            let is_rekeyed = outer.hash == a.hash && outer.key.as_deref() == Some(digest.bytes());
            Some((is_rekeyed && outer.message == other.message).then(|| outer.message.clone())?)
        }
        _ => None,
    };
    let sha = match a.hash {
        Hash::Sha256 => Sha::Sha256,
        Hash::Sha512 => Sha::Sha512,
        _ => return None,
    };
    Some(Job { sha, key, message: a.message.clone(), slot, then })
}

impl<'a> Pass<'a> {
    /// As few passes as will cover these goals. One with no seed to vary is left out.
    pub fn group(goals: impl IntoIterator<Item = Goal<'a>>) -> Vec<Self> {
        let mut passes: Vec<Self> = Vec::new();
        for goal in goals {
            let Some(round) = CandidateRound::of(&goal) else { continue };
            let hashes = [0, SPACE - 1].map(|candidate| goal.hashes(&round.with(candidate)));
            match passes.iter_mut().find(|pass| pass.hashes == hashes) {
                Some(pass) => pass.goals.push(goal),
                None => passes.push(Self {
                    goals: vec![goal],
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
        self.hashes[0].last().map_or(String::new(), |(_, digest)| digest.to_string()[..16].to_owned())
    }

    /// Whether the multi-lane kernels do its hashing. They take SHA-256, SHA-512 and their HMACs, in which the seed stands once.
    pub fn uses_kernel(&self) -> bool {
        self.job.is_some()
    }

    /// The pass's hash and the candidate's place in the message, if it is one plain hash that no kernel takes.
    fn plain_hash(&self) -> Option<(HashCall, usize)> {
        let [[(a @ HashCall { key: None, .. }, _)], [(b, _)]] = self.hashes.each_ref().map(Vec::as_slice)
        else {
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
        let Some(round) = self.goals.first().and_then(CandidateRound::of) else { return 1.0 };
        let (len, sieve) = (if self.uses_kernel() { 1_u32 << 14 } else { 1 << 7 }, Sieve::new(1));
        let start = std::time::Instant::now();
        (0..PIECES).into_par_iter().for_each(|_| self.sweep(&round, &sieve, 0..len.into(), &mut |_, _| {}));
        f64::from(len) * f64::from(PIECES) / start.elapsed().as_secs_f64()
    }

    /// Tries the next candidates, counted from `origin`, and takes out the goals that they hit.
    ///
    /// The lowest candidate wins, so the finds are the same on any machine and number of threads.
    pub fn advance(&mut self, origin: u64) -> Vec<(Goal<'a>, Vec<Value>)> {
        let rounds: Vec<CandidateRound> = self.goals.iter().filter_map(CandidateRound::of).collect();
        let mut sieve = Sieve::new(self.goals.iter().map(|goal| goal.places().end).max().unwrap_or(1));
        self.goals.iter().for_each(|goal| goal.admit(&mut sieve));
        let (start, len) = (origin + self.searched, self.stride / u64::from(PIECES));
        let pieces = (0..u64::from(PIECES)).into_par_iter().map(|piece| {
            let mut hits: Vec<Option<Vec<Value>>> = vec![None; self.goals.len()];
            self.sweep(
                &rounds[0],
                &sieve,
                start + piece * len..start + (piece + 1) * len,
                &mut |candidate, digest| {
                    for ((goal, round), hit) in self.goals.iter().zip(&rounds).zip(&mut hits) {
                        if hit.is_none() && goal.fits(digest) {
                            *hit = Some(round.with(candidate)).filter(|inputs| goal.is_met_by(inputs));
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

        let mut found: Vec<(Goal, Vec<Value>)> = Vec::new();
        let (mut left, mut is_crowded) = (Vec::new(), false);
        // Edges come before faults, and a fault needs no seeds of its own once any find shows it.
        for (goal, hit) in self.goals.drain(..).zip(hits.unwrap_or_default()) {
            let is_taken = |inputs: &Vec<Value>| {
                found.iter().any(|(other, theirs)| {
                    (&other.op.name, other.edge.family, theirs) == (&goal.op.name, goal.edge.family, inputs)
                })
            };
            match hit {
                Some(inputs) if !goal.is_covered_by(&found) && !is_taken(&inputs) => {
                    found.push((goal, inputs))
                }
                hit => {
                    is_crowded |= hit.is_some() && goal.catches.is_none();
                    left.push(goal);
                }
            }
        }
        // Edges that wait for a round of their own get one a step, so the steps stay short for them.
        let most = if self.uses_kernel() { STEP[1] } else { STEP[1] >> 5 };
        self.stride = if is_crowded { self.stride } else { (self.stride * 2).min(most) };
        self.goals.extend(left.into_iter().filter(|goal| !goal.is_covered_by(&found)));
        found
    }

    /// Takes out the goals that should long since have been hit, and so cannot be.
    #[expect(clippy::cast_precision_loss, reason = "a chance is an estimate")]
    pub fn give_up(&mut self) -> Vec<Goal<'a>> {
        let tried = self.tried as f64;
        self.goals.extract_if(.., |goal| tried * goal.chance > GIVE_UP_AFTER).collect()
    }

    fn sweep(
        &self,
        round: &CandidateRound,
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
                hit(candidate, &hashed.digest());
            }),
            None => candidates.for_each(|candidate| {
                self.goals[0]
                    .hashes(&round.with(candidate))
                    .last()
                    .inspect(|(_, block)| hit(candidate, block));
            }),
        }
    }
}
