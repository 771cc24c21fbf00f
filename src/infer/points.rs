//! From a lead to a draft: its keys, and the readings of each point that ordinary rounds may leave open.

use indexmap::IndexSet;

use super::draft::{Draft, Keys, Point, Reading, keys, quoted};
use super::forms;
use super::lists::{Count, Draws, Way};
use super::numbers::Extent;
use super::sample::{Sample, Seen};
use super::search::Lead;
use super::shape::{Curve, Shape, Slope, limits, real};
use super::source::Digests;
use super::word::{WIDTHS, Word};
use crate::rule::{Endian, Multiple};
use crate::value::Value;

pub const WIDTH: &str = "the width of the word";
pub const FORMULA: &str = "the formula and its arithmetic";
pub const BOUNDS: &str = "the least and greatest result";
pub const LIMIT: &str = "which words are rejected";
pub const FALLBACK: &str = "when rejection gives up";

/// A word is hardly ever so narrow that it has fewer values than this for each result, or than 2^24 for a curve.
const WORDS_PER_RESULT: f64 = 16.0;
/// The multipliers at which casinos cap a game.
const CAPS: [f64; 4] = [1e3, 1e4, 1e6, 1e9];
/// One crash game in so many busts at once, at the casinos that have such busts.
const USUAL_DIVISORS: [u32; 6] = [101, 33, 25, 20, 50, 100];

pub fn draft(lead: &Lead, sample: &Sample) -> Draft {
    if let Some(generated) = lead.generated {
        return generated.draft(lead, sample);
    }
    let mut draft = Draft { keys: lead.source.keys("derive", sample), points: Vec::new() };
    let (Some(word), Some(&shape)) = (&lead.word, lead.shapes.first()) else { return draft };
    draft.keys.extend(word.keys());
    draft.keys.extend(lead.draws.map(|draws| collect(draws, sample)).unwrap_or_default());
    let mut add = |name, readings: Vec<Reading>| draft.points.push(Point { name, readings });
    let pool = lead.draws.and_then(|draws| if let Way::Pool(pick) = draws.way { Some(pick) } else { None });
    let formulas = lead.shapes.iter().flat_map(|&shape| {
        let items = pool.zip(shape.span()).map(|(pick, (size, first))| {
            let items = format!("[{first}, {}]", real(first) + real(size) - 1.0);
            (format!("collect.{}", pick.name), items)
        });
        forms::readings(shape, word, pool.is_some()).into_iter().map(move |mut reading| {
            reading.label.extend(items.iter().map(|(_, items)| format!(" of {items}")));
            reading.keys.extend(items.clone());
            reading
        })
    });
    add(WIDTH, widths(word, shape, lead.draws));
    add(FORMULA, formulas.collect());
    let range = match shape {
        Shape::Remainder { range, .. } => Some(range).filter(|_| !word.is_wide()),
        _ => word.modulus,
    };
    let limits = match shape {
        Shape::Quotient { divisor } => Some(multiples(divisor, word, sample)),
        _ => range.map(|range| rejections(range, word.bits, pool.is_some())),
    };
    if let Some(limits) = limits {
        add(LIMIT, limits);
        add("what follows a rejected word", next_words(lead, word));
        add(FALLBACK, fallbacks(sample));
    }
    if let Shape::Curve(curve) = shape {
        add(BOUNDS, bounds(curve, sample));
        add("an instant bust", busts(curve, lead, word, sample));
    }
    draft
}

/// The keys of several draws, all but the items of a pool.
pub fn collect(Draws { way, is_spread }: Draws, sample: &Sample) -> Keys {
    let listed = || {
        sample
            .count_input()
            .map_or_else(|| Count::Fixed(sample.rounds[0].result.members().len()), Count::Input)
    };
    let mut all = Keys::from_iter(keys([("read.per_block", 1)]).into_iter().filter(|_| is_spread));
    match if let Way::Sum(count) = way { count } else { listed() } {
        Count::Fixed(count) => all.extend(keys([("collect.count", count)])),
        Count::Input(input) => {
            let counts = Extent::of(sample.values(input).into_iter().filter_map(Value::number));
            let name = &sample.names[input];
            all.insert(
                format!("inputs.{name}"),
                format!("{{ min = {}, max = {} }}", counts.least, counts.greatest),
            );
            all.insert("collect.count".into(), quoted(name));
        }
    }
    all.extend(keys([("collect.sum", true)]).into_iter().filter(|_| matches!(way, Way::Sum(_))));
    // A history may show a board in order that the casino's code does not sort.
    all.extend(keys([("collect.sort", "\"any\"")]).into_iter().filter(|_| sample.is_sorted()));
    all
}

/// The low bits of a fraction seldom matter. The narrowest usual width comes first: a vector beside one of its steps
/// is not also beside a step of a wider word, where the width and the arithmetic could only matter together.
fn widths(word: &Word, shape: Shape, draws: Option<Draws>) -> Vec<Reading> {
    let is_fixed = shape.is_of_whole_word() || word.modulus.is_some();
    // The high bits of a little-endian word are its last, so another width has another start.
    let (is_little, end) = (word.endian == Endian::Little && !is_fixed, word.start + word.bits);
    let is_possible = |bits: &usize| !is_fixed && (!is_little || bits.is_multiple_of(8) && *bits <= end);
    let mut widths = Vec::from_iter(WIDTHS.into_iter().filter(is_possible).chain([word.bits]));
    widths.sort_by_key(|&bits| if bits < 32 { 128 - bits } else { bits });
    widths.dedup();
    // Where words follow each other, the width is how far apart they are.
    if draws.is_some_and(|draws| !draws.is_spread) {
        widths.sort_by_key(|&bits| bits != word.bits);
    }
    let least =
        if let Shape::Scaled { range, .. } = shape { real(range) * WORDS_PER_RESULT } else { 2_f64.powi(24) };
    let reading = |bits: usize| {
        let mut keys = keys([("read.bits", bits)]);
        keys.extend(is_little.then(|| ("read.start".to_owned(), (end - bits).to_string())));
        Reading {
            is_likely: Word::new(0, bits).count() >= least,
            ..Reading::new(format!("{bits} bits"), keys)
        }
    };
    widths.into_iter().map(reading).collect()
}

fn below(limit: &str) -> Reading {
    Reading::new(format!("from {limit} up"), keys([("read.below", quoted(limit))]))
}

/// The limits that end a quotient's range, somewhere past the greatest result.
fn multiples(divisor: u64, word: &Word, sample: &Sample) -> Vec<Reading> {
    let greatest = Extent::of(sample.rounds.iter().flat_map(Seen::numbers)).greatest;
    let limits = (1..=100).map(|more| (greatest + f64::from(more)) * real(divisor));
    limits.take_while(|&limit| limit <= word.count()).map(|limit| below(&limit.to_string())).collect()
}

fn rejections(range: u64, bits: usize, is_pool: bool) -> Vec<Reading> {
    let (words, name) = (1_u128 << bits, if is_pool { "range".to_owned() } else { range.to_string() });

    let fair = [format!("words - words % {name}"), format!("words - 1 - (words - 1) % {name}")];
    let mut all = Vec::from_iter(fair.iter().filter(|_| is_pool).map(|limit| below(limit)));
    for limit in limits(if is_pool { 0 } else { range }, bits) {
        let is_fair = words - limit <= range.into();
        // Nobody rejects one wide word in a hundred for the sake of a round number.
        let is_likely =
            is_fair || bits <= 24 && limit * 10 >= words * 9 && limit % u128::from(range.max(1)) == 0;
        all.push(Reading { is_likely, ..below(&limit.to_string()) });
    }
    all.sort_by_key(|reading| !reading.is_likely);
    all.insert(all.iter().filter(|reading| reading.is_likely).count(), Reading::new("none", Keys::new()));
    all
}

fn next_words(lead: &Lead, word: &Word) -> Vec<Reading> {
    let step = |label: &str, bits: usize| Reading::new(label, keys([("read.step", bits)]));
    let mut all = vec![Reading::new("the next word", Keys::new())];
    if lead.draws.is_none_or(|draws| draws.is_spread) {
        all.extend((word.bits > 8).then(|| step("the word one byte on", 8)));
        all.extend((word.endian == Endian::Big).then(|| step("the word one hex digit on", 4)));
    }
    all.extend(
        (lead.draws.is_none() && lead.source.has_counter()).then(|| step("a new digest", lead.source.bits())),
    );
    all
}

/// With no key, a round that runs out of words is never asked. Only a forged round can show what it gives.
fn fallbacks(sample: &Sample) -> Vec<Reading> {
    let mut all = vec![Reading::new("with the last word, if ever", Keys::new())];
    all.extend(
        [4, 8].map(|tries| Reading::new(format!("after {tries} words"), keys([("read.tries", tries)]))),
    );
    let has_run_out =
        |probe: &&Seen| probe.forged.iter().all(|it| it.digest.bytes().iter().all(|&byte| byte == 0xff));
    for probe in sample.probes.iter().filter(has_run_out).take(1) {
        let ends = ["refuse", "tail", "last"]
            .map(quoted)
            .into_iter()
            .chain(probe.result.number().map(|it| it.to_string()));
        all.extend(ends.map(|end| Reading::new(format!("with {end}"), keys([("read.exhausted", end)]))));
    }
    all
}

pub fn bounds(curve: Curve, sample: &Sample) -> Vec<Reading> {
    let seen = Extent::of(sample.rounds.iter().chain(&sample.probes).flat_map(Seen::numbers));
    let is_below = curve.slope != Slope::Lifted && curve.numerator < curve.unit;
    let mut floors =
        Vec::from_iter(is_below.then_some((curve.unit, true)).into_iter().chain([(f64::NEG_INFINITY, true)]));
    floors.extend((seen.least > curve.unit).then_some((seen.least, false)));
    let mut caps = Vec::from_iter(
        [f64::INFINITY].into_iter().chain(CAPS.map(|cap| cap * curve.unit)).map(|it| (it, true)),
    );
    // A cap that no list has lies at or above the greatest result so far.
    if caps.iter().all(|&(cap, _)| cap != seen.greatest) && seen.greatest < 1e12 * curve.unit {
        caps.push((seen.greatest, seen.greatest > CAPS[0] * curve.unit));
    }
    let reading = |(least, is_usual): (f64, bool), (greatest, is_likely): (f64, bool)| {
        let clamp = format!("[{least}, {greatest}]");
        let is_bounded = least.is_finite() || greatest.is_finite();
        let keys = keys([("map.clamp", &clamp)]).into_iter().filter(|_| is_bounded).collect();
        Reading { is_likely: is_usual && is_likely, ..Reading::new(clamp.clone(), keys) }
    };
    floors.into_iter().flat_map(|floor| caps.iter().map(move |&cap| reading(floor, cap))).collect()
}

/// The busts that explain each round that fell short of the curve. If none did, a curve that never falls below 1.00x
/// by itself may still have one.
fn busts(curve: Curve, lead: &Lead, word: &Word, sample: &Sample) -> Vec<Reading> {
    let (mut digests, mut busted, mut spared) = (Digests::new(&lead.source, sample), Vec::new(), Vec::new());
    let mut results = IndexSet::new();
    for (round, seen) in sample.rounds.iter().enumerate() {
        let (Some(digest), Some(result)) = (digests.get(round, 0), seen.result.number()) else { continue };
        let due = word.read(digest, 0).map_or(0.0, |first| curve.at(real(first) / word.count()));
        if result > curve.unit * 1.01 {
            spared.push(*digest);
        } else if result < due - 1.0 {
            busted.push(*digest);
            results.insert(result.to_string());
        }
    }
    let (mut divisors, mut widths, mut all) =
        (IndexSet::from(USUAL_DIVISORS), vec![None, Some(52)], Vec::new());
    if busted.is_empty() {
        all.push(Reading::new("none", Keys::new()));
        let is_needed = curve.slope == Slope::Lifted || curve.numerator >= curve.unit;
        results.extend([curve.unit, 0.0].iter().filter(|_| is_needed).map(f64::to_string));
    } else {
        divisors.extend(5..=200);
        widths.push(Some(32));
    }
    for multiple in
        widths.into_iter().flat_map(|bits| divisors.iter().map(move |&divisor| Multiple { divisor, bits }))
    {
        let divides = |digest| multiple.remainder(digest) == 0;
        for result in results.iter().filter(|_| busted.iter().all(divides) && !spared.iter().any(divides)) {
            let (divisor, bits) = (multiple.divisor, multiple.bits.map(|bits| format!(", bits = {bits}")));
            let instant = format!("{{ divisor = {divisor}{}, result = {result} }}", bits.unwrap_or_default());
            let of = multiple.bits.map_or("the digest".to_owned(), |bits| format!("{bits} bits"));
            let reading =
                Reading::new(format!("{result} if {divisor} divides {of}"), keys([("map.instant", instant)]));
            all.push(Reading { is_likely: divisor >= 10, ..reading });
        }
    }
    all
}
