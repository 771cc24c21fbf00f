//! Forges the same digests in both sides: first whole patterns, and then the words of each setting.

use std::sync::Arc;

use super::chain::Chain;
use super::field::{Lab, Probe};
use super::pair::Pair;
use super::{borders, literals, words};
use crate::rule::Kind;
use crate::value::Value;
use crate::vector::family::{CONDITIONS, DIGEST_PATTERNS, EXHAUSTED, REJECTED_WINDOWS};

/// Under how many settings of the game parameters the digests are explored.
const MAX_SETTINGS: usize = 12;
/// The length of the client seed that is drawn anew for each question.
const SEED_LEN: usize = 16;
/// With how many random endings each run of digits is asked.
const ENDINGS: usize = 4;

/// The bytes of a word that is made equal to another.
pub(super) const TIED_LEN: usize = 4;

/// Explores the digests, or says why they go unasked. The outer error is a side that could not be reached.
pub(super) fn explore(pair: &mut Pair<'_>) -> Result<Result<(), String>, String> {
    let unforgeable = pair.sides.iter().find_map(|side| side.implementation.why_unforgeable());
    let is_given = pair.op.rule.params.iter().any(|param| param.name == "digest");
    if let Some(why) = unforgeable
        .filter(|_| !is_given)
        .or(pair.is_slow().then_some("forged digests, since each call is slow"))
    {
        return Ok(Err(why.to_owned()));
    }
    let settings = settings(pair);
    for (nth, input) in settings.iter().enumerate() {
        let mut chain = match Chain::of(pair, input.clone()) {
            Ok(chain) => chain,
            Err(why) => return Ok(Err(why.to_owned())),
        };
        chain.extend(pair);
        let mut lab = Lab { pair, chain: Arc::new(chain) };
        if nth == 0
            && let Err(why) = takes(&mut lab)?
        {
            return Ok(Err(why));
        }
        // The first settings get the most, and all together no more than about three would.
        let share = if nth < 2 { settings.len().min(2) } else { settings.len() * 2 };
        patterns(&mut lab, share)?;
        ties(&mut lab)?;
        literals::ask_multiples(&mut lab, None)?;
        let fields = lab.fields()?;
        for (place, &field) in fields.iter().enumerate() {
            let share = if place == 0 { share } else { share * 4 };
            let field = borders::search(&mut lab, field, share)?;
            words::ask(&mut lab, field, share)?;
            literals::ask_multiples(&mut lab, Some(field))?;
        }
    }
    Ok(Ok(()))
}

/// The inputs of a round for each setting, or for some if there are many: the last and the first come first.
fn settings(pair: &mut Pair<'_>) -> Vec<Vec<Value>> {
    let rule = &pair.op.rule;
    let answered =
        pair.rounds.iter().filter(|round| round.answers.iter().all(|answer| answer.value().is_some()));
    let parameters = rule.inputs_where(Kind::is_game_parameter);
    let mut all: Vec<&Vec<Value>> = answered.map(|round| &round.vector.input).collect();
    let order = |a: &&Vec<Value>, b: &&Vec<Value>| {
        parameters
            .iter()
            .map(|&at| a[at].order(&b[at]))
            .find(|order| order.is_ne())
            .unwrap_or(std::cmp::Ordering::Equal)
    };
    all.sort_by(order);
    all.dedup_by(|a, b| order(&&**a, &&**b).is_eq());
    // The greatest setting comes first, and the least next.
    let last = usize::from(!all.is_empty());
    all.rotate_right(last);
    let rest = all.iter().skip(2).step_by(all.len().saturating_sub(2).div_ceil(MAX_SETTINGS - 2).max(1));
    let chosen: Vec<Vec<Value>> = all.iter().take(2).chain(rest).map(|&input| input.clone()).collect();
    let with_seeds = |setting: Vec<Value>| {
        let mut input = rule.inputs_like(&setting, &mut pair.rng);
        for at in rule
            .inputs_where(|kind| *kind == Kind::Text)
            .into_iter()
            .filter(|&at| rule.params[at].pinned.is_none())
        {
            input[at] = pair.rng.hex(SEED_LEN).into();
        }
        input
    };
    chosen.into_iter().map(with_seeds).collect()
}

/// Whether forging takes in each side: one that ignored it would seem to differ on every forged digest.
fn takes(lab: &mut Lab<'_, '_>) -> Result<Result<(), String>, String> {
    let mut vectors = Vec::new();
    for nth in 0..48 {
        let mut bytes = lab.rest();
        // A result that is nearly always the same may change only at an extreme.
        [0x00, 0xff].get(nth).inspect(|&&byte| bytes[..8].fill(byte));
        let (input, forged) = lab.chain.forge(&bytes, &mut lab.pair.rng);
        if forged.is_empty() {
            return Ok(Ok(()));
        }
        let (other, again) = lab.chain.forge(&bytes, &mut lab.pair.rng);
        let rounds = [(input.clone(), forged), (other, again), (input, Vec::new())];
        vectors.extend(rounds.map(|(input, forged)| (lab.pair.vector(input, forged, None), None)));
    }
    let rounds = lab.pair.try_out(vectors)?;
    let shown = lab.pair.hashes(&rounds[2].vector);
    for (side, name) in lab.pair.names().into_iter().enumerate() {
        let answers = || rounds.chunks(3).map(|trial| [0, 1, 2].map(|nth| &trial[nth].answers[side]));
        let follows_digest = answers().all(|[forged, other, _]| forged.repeats(other));
        let has_changed = answers().any(|[forged, _, real]| !forged.repeats(real));
        let is_seen = shown[side].iter().any(|hashed| hashed.digest == rounds[0].vector.forged[0].real);
        if !follows_digest || !has_changed && !is_seen {
            return Ok(Err(format!("forged digests, since a probe showed that they do not take in {name}")));
        }
    }
    Ok(Ok(()))
}

/// Digests of one repeated byte, and runs of the lowest and of the highest digit.
fn patterns(lab: &mut Lab<'_, '_>, share: usize) -> Result<(), String> {
    let (blocks, len) = lab.chain.size();
    let filled = [0x00, 0x01, 0x0f, 0x7f, 0x80, 0xf0, 0xfe].map(|byte| (vec![byte; lab.rest().len()], None));
    lab.ask(&DIGEST_PATTERNS, "a digest of one repeated byte", filled.into())?;
    for (family, name, digit) in
        [(&DIGEST_PATTERNS, "leading zeros", 0x0), (&REJECTED_WINDOWS, "a run of the highest words", 0xf)]
    {
        let (all, mut probes) = (if digit == 0 { len * 2 } else { blocks * len * 2 }, Vec::<Probe>::new());
        for digits in (1..all).filter(|digits| *digits <= len * 4 || digits % 4 == 0).step_by(share.min(4)) {
            for _ in 0..ENDINGS {
                let mut bytes = lab.random(digits.div_ceil(len * 2) + lab.chain.usual_blocks);
                bytes[..digits / 2].fill(digit * 0x11);
                if digits % 2 == 1 {
                    bytes[digits / 2] = bytes[digits / 2] & 0x0f | digit << 4;
                }
                probes.push((bytes, None));
            }
        }
        lab.ask(family, name, probes)?;
    }
    let highest = (1..=blocks).map(|count| (vec![0xff; count * len], None)).collect();
    lab.ask(&EXHAUSTED, "whole digests of the highest words", highest).map(drop)
}

/// Digests in which two of the first words are equal, as keys of a sort may be.
fn ties(lab: &mut Lab<'_, '_>) -> Result<(), String> {
    let (words, mut probes) = ((lab.chain.size().1 / TIED_LEN).min(8), Vec::<Probe>::new());
    for (first, second) in (0..words).flat_map(|second| (0..second).map(move |first| (first, second))) {
        let mut bytes = lab.rest();
        bytes.copy_within(first * TIED_LEN..(first + 1) * TIED_LEN, second * TIED_LEN);
        probes.push((bytes, None));
    }
    lab.ask(&CONDITIONS, "two equal words of 32 bits", probes).map(drop)
}
