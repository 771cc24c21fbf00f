//! From the rounds on which two sides differ to findings: one for each stage, and for each input that decides.
#![expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]

use indexmap::IndexMap;

use super::digests::TIED_LEN;
use super::field::{Field, Spot, first_leaf};
use super::known::Follower;
use super::pair::{Pair, Round};
use super::seeds::{self, Region};
use crate::diagnosis::{Example, Finding, joined, plainer_inputs};
use crate::engine::Trace;
use crate::faults::Stage;
use crate::observation::{Got, Hashed};
use crate::suite::reach_of;
use crate::text::{counted, grouped, shortened};
use crate::value::{NoResult, Value};
use crate::vector::family::{CONDITIONS, Input};
use crate::vector::{Reach, Vector};

/// How many separate forged differences of one finding are measured.
const MEASURED: usize = 12;
/// How often plainer inputs are asked.
const SHRINKS: usize = 12;

const TIED: &str = "they differ where two words of the digest are equal, as when a sort breaks a tie";

/// What differences have in common: their stage, and the input that they aim at.
type Kind = (Option<Stage>, Option<Input>);

pub(super) fn of(pair: &mut Pair<'_>, followers: &[Follower<'_>]) -> Result<Vec<Finding>, String> {
    let mut groups: IndexMap<_, Vec<usize>> = IndexMap::new();
    let is_common = pair.ordinary().any(Round::differs);
    let (mut tied, ties_differ) = (Vec::new(), !is_common && share_of_ties(pair).is_some());
    for (at, round) in pair.rounds.iter().enumerate().filter(|(_, round)| round.differs()) {
        if ties_differ && round.spot.as_ref().is_some_and(has_tie) {
            tied.push(at);
            continue;
        }
        // Where ordinary rounds differ, a round with an odd input may differ just as they do.
        let input = round.vector.family().input.filter(|_| !is_common);
        groups
            .entry((round.spot.as_ref().map(|spot| spot.field.map(|_| round.vector.family().name)), input))
            .or_default()
            .push(at);
    }
    let mut kinds: IndexMap<Kind, (Vec<usize>, Vec<String>)> = IndexMap::new();
    for ((family, input), mut rounds) in groups {
        rounds.sort_by_cached_key(|&at| complexity(&pair.rounds[at]));
        let (stage, evidence) = stage(pair, rounds[0], input)?;
        // Forged digests show a common difference again in many ways.
        let common = kinds.keys().next().copied().filter(|_| is_common && family.is_some());
        // Odd inputs of several kinds can show one and the same difference in the hashing.
        let input = input.filter(|&input| stage == Some(Stage::Input) && input != Input::Other);
        kinds.entry(common.unwrap_or((stage, input))).or_insert((Vec::new(), evidence)).0.extend(rounds);
    }
    let of_ties = (!tied.is_empty()).then(|| (Some(Stage::Collect), (tied, vec![TIED.to_owned()])));
    let kinds = kinds.into_iter().map(|((stage, _), found)| (stage, found)).chain(of_ties);
    kinds.map(|(stage, (rounds, evidence))| finding(pair, followers, stage, rounds, evidence)).collect()
}

fn is_aimed_at_tie(round: &Round) -> bool {
    *round.vector.family() == CONDITIONS
}

fn has_tie(spot: &Spot) -> bool {
    let words = Vec::from_iter(spot.bytes.chunks(TIED_LEN).take(8));
    (1..words.len()).any(|at| words[..at].contains(&words[at]))
}

/// The share of rounds in which two equal words make the sides differ, if several ties do.
fn share_of_ties(pair: &Pair<'_>) -> Option<f64> {
    let (differ, agree): (Vec<&Round>, Vec<_>) =
        pair.rounds.iter().filter(|it| is_aimed_at_tie(it)).partition(|it| it.differs());
    // Eight words make 28 pairs.
    (differ.len() >= 3)
        .then(|| 28.0 * differ.len() as f64 / (differ.len() + agree.len()) as f64 / 2_f64.powi(32))
}

fn complexity(round: &Round) -> impl Ord + use<> {
    let aimed = round.spot.as_ref().map(|spot| {
        let run = spot.bytes.iter().take_while(|it| **it == 0xff).count();
        // A run of the highest words is the plainest of the patterns.
        (!is_aimed_at_tie(round), spot.field.is_none(), spot.field.is_none() && run < 2, run)
    });
    (aimed, round.vector.complexity())
}

/// The first hash of each side that the other does not compute, if each has one.
fn other_hashes(pair: &Pair<'_>, vector: &Vector) -> Option<[Hashed; 2]> {
    let [left, right] = pair.hashes(vector);
    let own = |own: &[Hashed], others: &[Hashed]| {
        // A side may also check a commitment, which is a plain hash of one seed.
        let is_commitment = |it: &Hashed| {
            it.call.key.is_none()
                && own.len() > 1
                && vector.input.iter().any(|seed| seed.typed().as_bytes() == it.call.message)
        };
        own.iter()
            .find(|it| others.iter().all(|other| other.digest != it.digest) && !is_commitment(it))
            .cloned()
    };
    Some([own(&left, &right)?, own(&right, &left)?])
}

/// The stage at which the sides part in a round, and what shows it.
fn stage(
    pair: &mut Pair<'_>,
    at: usize,
    input: Option<Input>,
) -> Result<(Option<Stage>, Vec<String>), String> {
    let (vector, answers, spot) = {
        let it = &pair.rounds[at];
        (it.vector.clone(), it.answers.clone(), it.spot.clone())
    };
    let again = pair.try_out(vec![(vector.clone(), None)])?.remove(0);
    if let Some(side) = (0..2).find(|&side| !again.answers[side].repeats(&answers[side])) {
        return Ok((
            Some(Stage::State),
            vec![format!("asked again, {} gives another answer", pair.names()[side])],
        ));
    }
    let is_odd = input.is_some_and(|input| input != Input::Other);
    if other_hashes(pair, &vector).is_some() {
        return Ok((Some(if is_odd { Stage::Input } else { Stage::Hash }), Vec::new()));
    }
    let [left, right] = answers.each_ref().map(|answer| answer.value());
    if is_odd || input.is_some() && (left.is_none() || right.is_none()) {
        return Ok((Some(Stage::Input), vec!["no ordinary round differs".to_owned()]));
    }
    let has_seeds = pair.op.rule.params.iter().any(|param| param.kind.is_seed());
    if has_seeds && spot.is_none() && pair.hashes(&vector).iter().any(Vec::is_empty) {
        return Ok((None, Vec::new()));
    }
    let mut evidence = Vec::from_iter(has_seeds.then(|| "both compute the same hashes".to_owned()));
    let is_list = left.iter().chain(&right).any(|it| it.leaves().len() > 1);
    if let Some(spot) = spot.filter(|spot| rejects(pair, spot, is_list).unwrap_or(false)) {
        let word = spot
            .field
            .map_or("the first word".to_owned(), |field| format!("the word {}", field.get(&spot.bytes)));
        evidence.push(format!("a side passes over {word}, and reads on"));
        return Ok((Some(Stage::Read), evidence));
    }
    let is_later = is_list
        && (first_leaf(left) == first_leaf(right)
            || left.map(|it| it.leaves().len()) != right.map(|it| it.leaves().len()));
    Ok((Some(if is_later && vector.forged.is_empty() { Stage::Collect } else { Stage::Map }), evidence))
}

/// Whether a side rejects a word at a spot: it is a run of the highest words, or what follows it decides.
fn rejects(pair: &mut Pair<'_>, spot: &Spot, is_list: bool) -> Result<bool, String> {
    let Some(field) = spot.field else {
        return Ok(spot.bytes.starts_with(&[0xff; 2]) && spot.bytes[2..].contains(&0xff));
    };
    if is_list {
        return Ok(field.get(&spot.bytes) > field.top() - (field.top() >> 8));
    }
    let mut vectors = Vec::new();
    for _ in 0..8 {
        let mut rest = spot.bytes.to_vec();
        pair.rng.fill(&mut rest);
        let (input, forged) = spot.chain.forge(&field.probe(&rest, field.get(&spot.bytes)).0, &mut pair.rng);
        vectors.push((pair.vector(input, forged, None), None));
    }
    let rounds = pair.try_out(vectors)?;
    let changes = |side: usize| {
        rounds.iter().filter(|round| !round.answers[side].repeats(&rounds[0].answers[side])).count()
    };
    Ok(changes(0).max(changes(1)) >= 2)
}

/// The plainest input found on which the sides still differ.
fn shrunk(pair: &Pair<'_>, mut best: Round) -> Result<Round, String> {
    let gives = |round: &Round| round.answers.each_ref().map(|answer| answer.value().is_some());
    for round in 0..SHRINKS {
        let (nonces, most) = if pair.is_slow() { (2, 2) } else { (if round == 0 { 400 } else { 0 }, 400) };
        let inputs = plainer_inputs(&pair.op.rule, &best.vector, nonces)
            .into_iter()
            .flat_map(|it| it.into_iter().take(most));
        let vectors = inputs.map(|input| (pair.vector(input, Vec::new(), best.vector.edge.clone()), None));
        match pair
            .try_out(vectors.collect())?
            .into_iter()
            .find(|it| it.differs() && gives(it) == gives(&best))
        {
            Some(plainer) if !pair.is_slow() || round < 2 => best = plainer,
            _ => break,
        }
    }
    Ok(best)
}

/// The regions around some forged differences, each with one of its spots, the widest first.
fn regions(pair: &mut Pair<'_>, rounds: &[usize]) -> Result<Vec<(Region, Spot)>, String> {
    let spots: Vec<Spot> = rounds.iter().filter_map(|&at| pair.rounds[at].spot.clone()).collect();
    let word: Option<Field> =
        pair.rounds.iter().rev().filter_map(|it| it.spot.as_ref()?.field).min_by_key(|it| it.at);
    let mut regions: Vec<(Region, Spot)> = Vec::new();
    let mut tries = 0;
    for spot in spots {
        let has_it = |(region, other): &(Region, Spot)| match spot.field {
            Some(_) => region.words.iter().all(|(field, words)| {
                field.at / 8 < spot.bytes.len() && words.contains(&field.get(&spot.bytes))
            }),
            None => {
                other.field.is_none()
                    || region.words.iter().all(|(field, words)| words.contains(&field.get(&spot.bytes)))
            }
        };
        if tries < MEASURED && !regions.iter().any(has_it) {
            tries += 1;
            regions.extend(seeds::region(pair, &spot, word)?.map(|region| (region, spot)));
        }
    }
    regions.sort_by(|a, b| b.0.share().total_cmp(&a.0.share()));
    Ok(regions)
}

fn finding(
    pair: &mut Pair<'_>,
    followers: &[Follower<'_>],
    stage: Option<Stage>,
    mut rounds: Vec<usize>,
    mut evidence: Vec<String>,
) -> Result<Finding, String> {
    rounds.sort_by_cached_key(|&at| complexity(&pair.rounds[at]));
    let ordinary = rounds.iter().filter(|&&at| pair.rounds[at].vector.edge.is_none()).count();
    let first = &pair.rounds[rounds[0]];
    let mut shown = Round {
        vector: first.vector.clone(),
        answers: first.answers.clone(),
        verdict: first.verdict.clone(),
        spot: first.spot.clone(),
    };
    let mut reach = (ordinary > 0).then(|| Reach::share(ordinary as f64 / pair.ordinary().count() as f64));
    if evidence == [TIED] {
        reach = share_of_ties(pair).map(Reach::share);
    } else if shown.spot.is_some() && stage != Some(Stage::State) {
        let regions = regions(pair, &rounds)?;
        // Some edges, such as the multiples of a number, know their own reach.
        let aimed = rounds.iter().map(|&at| pair.rounds[at].vector.reach().weight()).fold(0.0, f64::max);
        let measured: f64 = regions.iter().map(|(region, _)| region.share()).sum();
        // A round that starts with a run of one byte is at least as common as that run.
        let run = shown
            .spot
            .iter()
            .flat_map(|spot| spot.bytes.chunk_by(u8::eq).next())
            .map(<[u8]>::len)
            .sum::<usize>();
        let of_run = if regions.is_empty() && run > 1 { 256_f64.powf(-(run as f64) - 3.0) } else { 0.0 };
        reach = Some(measured.max(aimed).max(of_run)).filter(|share| *share > 0.0).map(Reach::share);
        if let Some((region, spot)) = regions.first() {
            evidence.push(describe(&regions));
            shown = seeds::real_round(pair, spot, region)?.unwrap_or(shown);
        } else if reach.is_none() {
            evidence.push("no ordinary round differs, and nothing shows how rare this is".to_owned());
        }
    } else if reach.is_none() {
        let real = pair.rounds.iter().enumerate().filter(|(_, round)| round.spot.is_none());
        reach = reach_of(real.map(|(at, round)| (&round.vector, rounds.contains(&at))), true);
    }
    let is_steady =
        stage != Some(Stage::State) && !shown.answers.iter().any(|answer| answer.got().is_breakdown());
    if is_steady && shown.vector.forged.is_empty() {
        shown = shrunk(pair, shown)?;
    }
    let names = pair.names();
    let hashes = other_hashes(pair, &shown.vector).into_iter().flatten().zip(names);
    evidence.extend(hashes.map(|(hashed, name)| {
        format!(
            "{name} takes the {}{} of {}",
            if hashed.call.key.is_some() { "HMAC-" } else { "" },
            hashed.call.hash,
            joined(&hashed.call)
        )
    }));
    for follower in followers.iter().filter(|follower| follower.keeps_to_rule(&shown) == Some(true)) {
        evidence.push(format!("here {} gives the result of {}", names[follower.side], follower.op.name));
    }

    let op = pair.op;
    let failure = |&at: &usize| {
        let Round { vector, answers, .. } = &pair.rounds[at];
        let both = answers
            .each_ref()
            .map(|it| it.value().map_or(it.got().kind().to_owned(), |it| shortened(&it.json(), 100)));
        (vector.family().name, vector.id(op), both.join(" against "))
    };
    let place = stage.map_or(String::new(), |stage| format!(" at the stage {stage}"));
    let says = format!("The two differ in {}.", counted(rounds.len(), "round"));
    Ok(Finding {
        stage,
        evidence,
        reach,
        count: rounds.len() as u64,
        example: Some(Box::new(example(pair, &shown))),
        failures: rounds.iter().map(failure).collect(),
        ..Finding::new(&op.name, &pair.label(), format!("a difference{place} in {}", op.name), says)
    })
}

/// What is known of how many digests show a difference.
fn describe(regions: &[(Region, Spot)]) -> String {
    let (field, words) = &regions[0].0.words[0];
    let (run, more) = (regions[0].0.words.len(), regions.len() - 1);
    let range = match words.start() == words.end() {
        true => grouped(words.start()),
        false => format!("from {} to {}", grouped(words.start()), grouped(words.end())),
    };
    let word = format!("{} bits at hex digit {}", field.bits, field.at / 4);
    let which = if run == 1 {
        format!("the word of {word} is")
    } else {
        format!("{run} words in a row, from that of {word}, are")
    };
    let more = if more == 0 { String::new() } else { format!(", and at {}", counted(more, "more place")) };
    format!("they differ where {which} {range}{more}. There may be more, so the reach is at least this")
}

fn example(pair: &Pair<'_>, round: &Round) -> Example {
    let (op, vector) = (pair.op, &round.vector);
    let left = match round.answers[0].got() {
        Got::Answer(answer) => Some(answer),
        Got::Refusal(_) => None,
        other => Some(Value::Text(other.to_string())),
    };
    Example {
        id: vector.id(op),
        family: vector.family().name,
        note: vector.edge.as_ref().filter(|_| round.spot.is_some()).map(|edge| edge.note().to_owned()),
        input: op.rule.params.iter().map(|param| param.name.clone()).zip(vector.input.clone()).collect(),
        forged: vector.forged.clone(),
        expected: left,
        got: round.answers[1].got(),
        in_unit: None,
        sides: Some(pair.names().map(str::to_owned)),
        repeat: String::new(),
        explain: String::new(),
        needs_whole_run: true,
        faults: Vec::new(),
        pins: Vec::new(),
        right: Trace { events: Vec::new(), outcome: Err(NoResult::Unpredictable) },
        faulty: None,
    }
}
