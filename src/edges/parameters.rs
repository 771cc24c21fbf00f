//! The edges of game parameters, lists of draws and bets.

use super::Maker;
use crate::reference::{Bounds, Input, Kind, MAX_DRAWS, Rule, Spot, Watch};
use crate::vectors::family::{BETS, BLOCK_BOUNDARIES, LONG_STREAMS, PARAMETERS, REFUSALS, THRESHOLDS};
use crate::vectors::{Edge, Reach, ordinary_inputs};

/// Whether a casino offers this bet: one that cannot win is not on offer (clause 4.7).
pub fn is_offered(rule: &Rule, inputs: &[Input]) -> bool {
    let (Some(_), [_, target, side], Some(rolls)) = (&rule.win, inputs, rule.params[0].kind.bounds()) else {
        return true;
    };
    let hopeless = if side.text() == Some("under") { *rolls.span().start() } else { *rolls.span().end() };
    *target != Input::Integer(hopeless) || rule.params[1].pinned.is_some()
}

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
                    notable(bounds).into_iter().map(Input::Integer),
                );
                maker.vary(
                    &REFUSALS,
                    "out of range",
                    Reach::Typed,
                    position,
                    refused(bounds).map(Input::Integer),
                );
            }
            Kind::List(bounds) => lists(maker, position, bounds),
            _ => {}
        }
    }
    if let (Some(_), Some(rolls)) = (&rule.win, rule.params[0].kind.bounds()) {
        let edge = Edge::new(&BETS, "target on or beside the roll", Reach::share(3.0 / size(rolls)));
        for (roll, side) in notable(rolls).into_iter().flat_map(|roll| [(roll, "under"), (roll, "over")]) {
            for target in (roll - 1..=roll + 1)
                .filter(|&target| rule.params[1].kind.bounds().is_some_and(|b| b.offers(target)))
            {
                maker.add(vec![Input::Integer(roll), Input::Integer(target), side.into()], &edge);
            }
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
    let mut vary = |family, note: &str, lists: Vec<Vec<i64>>| {
        maker.vary(family, note, Reach::Typed, position, lists.into_iter().map(Input::List));
    };
    vary(&REFUSALS, "out of range", refused(bounds).flat_map(|bad| [vec![bad], vec![usual, bad]]).collect());
    let Some(read) = &rule.read else { return };
    let per_block = read.words_in(rule.digest_bits());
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
    struct First(Option<i128>);
    impl Watch for First {
        fn word(&mut self, _: &Spot, word: i128) {
            self.0.get_or_insert(word);
        }
    }
    let mut dice = maker.dice(&THRESHOLDS, "solved");
    let reach = Reach::share(0.5 / crate::reference::Answer::whole(half).number().unwrap_or(1.0));
    let edges = ["above", "on", "below"]
        .map(|place| Edge::new(&THRESHOLDS, format!("range solved for a word {place} the limit"), reach));
    for _ in 0..16 {
        let (mut input, mut first) = (ordinary_inputs(maker.rule, &mut dice), First(None));
        input[position] = Input::List(vec![half]);
        drop(maker.rule.run_watched(&input, &[], &mut first));
        let Some(word) = first.0.and_then(|word| i64::try_from(word).ok()).filter(|&word| word > half) else {
            continue;
        };
        for (range, edge) in (word - 1..).zip(&edges).filter(|&(range, _)| bounds.offers(range)) {
            input[position] = Input::List(vec![range, half]);
            maker.add(input.clone(), edge);
        }
    }
}
