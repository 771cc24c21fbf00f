//! The edges of game parameters, lists of draws and bets.

use super::Maker;
use crate::engine::WordPosition;
use crate::rule::expr::Expr;
use crate::rule::{Bounds, Kind, MAX_DRAWS};
use crate::value::Value;
use crate::vector::family::{BETS, BLOCK_BOUNDARIES, LONG_STREAMS, PARAMETERS, REFUSALS, THRESHOLDS};
use crate::vector::{Edge, Reach};

/// The most combinations of game parameters that are each asked. With other inputs beside them, a fifth as many.
const MAX_COMBINATIONS: usize = 10_000;

pub(super) fn add(maker: &mut Maker<'_>) {
    let rule = maker.rule;
    for (position, param) in rule.params.iter().enumerate() {
        match &param.kind {
            Kind::Integer(bounds) => {
                maker.vary(
                    &PARAMETERS,
                    "in range",
                    Reach::Typed,
                    position,
                    notable(bounds).into_iter().map(Value::from),
                );
                maker.vary(
                    &REFUSALS,
                    "out of range",
                    Reach::Typed,
                    position,
                    refused(bounds).map(Value::from),
                );
            }
            Kind::List(bounds) => lists(maker, position, bounds),
            Kind::Choice(names) if rule.hashes() => {
                maker.vary(
                    &PARAMETERS,
                    "each name",
                    Reach::Typed,
                    position,
                    names.iter().map(|name| name.as_str().into()),
                );
            }
            Kind::Picks(numbers, counts) => {
                let ends =
                    |len| [numbers.clone().take(len).collect(), numbers.clone().rev().take(len).collect()];
                let lens = [counts.start(), counts.end()].map(|&len| usize::try_from(len).unwrap_or(0));
                maker.vary(
                    &PARAMETERS,
                    "the lowest or the highest numbers",
                    Reach::Typed,
                    position,
                    lens.into_iter().flat_map(ends),
                );
            }
            _ => {}
        }
    }
    combinations(maker);
    let compared = rule.body.result.expr.parts().into_iter().find_map(|part| match part {
        Expr::Compare(_, pair) => pair[0].slot().zip(pair[1].slot()),
        _ => None,
    });
    compared.inspect(|&(roll, target)| bets(maker, roll, target));
}

/// A rule that draws nothing is a table in all but name, and a verifier may hold it as one: each cell is asked.
fn combinations(maker: &mut Maker<'_>) {
    let (rule, edge) = (maker.rule, Edge::new(&PARAMETERS, "each combination", Reach::Typed));
    let is_settled = rule.params.iter().all(|param| param.kind.is_game_parameter());
    let most = if is_settled { MAX_COMBINATIONS } else { MAX_COMBINATIONS / 5 };
    for input in rule.streams.is_empty().then(|| rule.settings(most)).flatten().unwrap_or_default() {
        maker.add(input, &edge);
    }
}

/// Where the result compares two inputs, such as a roll and a target: the second on and beside the first.
fn bets(maker: &mut Maker<'_>, roll: usize, target: usize) {
    let params = &maker.rule.params;
    let bounds = |slot: usize| params.get(slot).and_then(|param| param.kind.bounds());
    let (Some(rolls), Some(targets)) = (bounds(roll), bounds(target)) else { return };
    let edge = Edge::new(&BETS, "target on or beside the roll", Reach::share(3.0 / size(rolls)));
    let sides = params.iter().enumerate().flat_map(|(slot, param)| match &param.kind {
        Kind::Choice(names) => Vec::from_iter(names.iter().map(|name| (slot, name.as_str()))),
        _ => Vec::new(),
    });
    let mut input = maker.inputs(&mut maker.rng(&BETS, &edge.name));
    for (value, (side, name)) in
        notable(rolls).into_iter().flat_map(|value| std::iter::repeat(value).zip(sides.clone()))
    {
        for beside in (value - 1..=value + 1).filter(|&beside| targets.offers(beside)) {
            (input[roll], input[target], input[side]) = (value.into(), beside.into(), name.into());
            maker.add(input.clone(), &edge);
        }
    }
}

#[expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]
fn size(bounds: &Bounds) -> f64 {
    (bounds.span().end() - bounds.span().start() + 1) as f64
}

/// Every value if there are few; else both ends, and the powers of two and ten with their neighbours.
fn notable(bounds: &Bounds) -> Vec<i64> {
    let (min, max) = bounds.span().into_inner();
    let powers = (0..=53).map(|power| 1 << power).chain((1..=15).map(|power| 10_i64.pow(power)));
    let around = powers.chain([min, max]).flat_map(|value| value - 1..=value + 1);
    let mut values: Vec<i64> = if max - min < 32 { (min..=max).collect() } else { around.collect() };
    values.extend(&bounds.values);
    values.retain(|&value| bounds.offers(value));
    values.sort_unstable();
    values.dedup();
    values
}

fn refused(bounds: &Bounds) -> impl Iterator<Item = i64> {
    let (min, max) = bounds.span().into_inner();
    let outside = [min - 1, min - 2, min - 38, max + 1, max + 2, max * 2];
    outside.into_iter().filter(|value| !bounds.accepted.contains(value))
}

fn lists(maker: &mut Maker<'_>, position: usize, bounds: &Bounds) {
    let rule = maker.rule;
    let (min, max) = bounds.span().into_inner();
    let usual = bounds.values.first().copied().unwrap_or(max);
    let mut vary = |family, name: &str, lists: Vec<Vec<i64>>| {
        maker.vary(family, name, Reach::Typed, position, lists.into_iter().map(Value::from));
    };
    vary(&REFUSALS, "out of range", refused(bounds).flat_map(|bad| [vec![bad], vec![usual, bad]]).collect());
    let Some(step) = rule.draws().into_iter().find(|step| step.ranges_slot() == Some(position)) else {
        return;
    };
    let (read, per_block) = (&step.read, step.words_in_block());
    if read.bits.is_none() {
        let block = i64::try_from(per_block).unwrap_or(0);
        // Single bytes lead up to an offset that no one read reaches; the last read shows where the stream
        // stands.
        let lead = |offset: i64| {
            if bounds.offers(offset) {
                vec![offset]
            } else {
                vec![min; (offset / min.max(1)).try_into().unwrap_or(0)]
            }
        };
        for offset in 0..=block {
            let sizes = (min..=max).filter(|&size| bounds.offers(size));
            let reads = sizes.map(|size| [lead(offset), vec![size, 4.clamp(min, max)]].concat());
            vary(&BLOCK_BOUNDARIES, &format!("a read at offset {offset}"), reads.collect());
        }
        return vary(
            &LONG_STREAMS,
            "300 blocks",
            vec![vec![max; 300], vec![(block / 2 + 1).clamp(min, max); 260]],
        );
    }
    vary(
        &PARAMETERS,
        "each size of range",
        notable(bounds).into_iter().map(|range| vec![range, range, range, usual]).collect(),
    );
    let lengths = [1, 2, 3]
        .into_iter()
        .flat_map(|blocks| blocks * per_block - 1..=blocks * per_block + 1)
        .filter(|&len| len > 0);
    vary(&BLOCK_BOUNDARIES, "draws up to the end of a block", lengths.map(|len| vec![usual; len]).collect());
    vary(&LONG_STREAMS, "260 blocks", vec![vec![usual; (260 * per_block).min(MAX_DRAWS)]]);
    if bounds.offers(1) {
        let places = 0..=per_block.min(16);
        vary(
            &PARAMETERS,
            "a range of 1",
            places.map(|before| [vec![usual; before], vec![1, usual, 1, 1, max]].concat()).collect(),
        );
    }
    // Just past half of all words, about every other word is rejected.
    let half = read
        .bits
        .and_then(|bits| 1_i64.checked_shl((bits - 1).try_into().ok()?))
        .map(|half| half.saturating_add(1));
    if let Some(half) = half.filter(|&half| read.below.is_some() && bounds.offers(half)) {
        vary(
            &BLOCK_BOUNDARIES,
            "rejections across blocks",
            [1, 2, 3, 4, 8, 256].map(|blocks| vec![half; (blocks * per_block).min(MAX_DRAWS)]).into(),
        );
        solved_ranges(maker, position, bounds, half);
    }
}

/// The range is an input, so it can be chosen to put a real word on and beside the limit.
fn solved_ranges(maker: &mut Maker<'_>, position: usize, bounds: &Bounds, half: i64) {
    let mut rng = maker.rng(&THRESHOLDS, "solved");
    let reach = Reach::share(0.5 / Value::from(half).number().unwrap_or(1.0));
    let edges = ["above", "on", "below"]
        .map(|place| Edge::new(&THRESHOLDS, format!("range solved for a word {place} the limit"), reach));
    for _ in 0..16 {
        let (mut input, mut words) =
            (maker.rule.ordinary_inputs(&mut rng), Vec::<(WordPosition, i128)>::new());
        input[position] = Value::from(vec![half]);
        drop(maker.rule.run_with(&input, &[], &mut [&mut words]));
        let Some(word) =
            words.first().and_then(|&(_, word)| i64::try_from(word).ok()).filter(|&word| word > half)
        else {
            continue;
        };
        for (range, edge) in (word - 1..).zip(&edges).filter(|&(range, _)| bounds.offers(range)) {
            input[position] = Value::from(vec![range, half]);
            maker.add(input.clone(), edge);
        }
    }
}
