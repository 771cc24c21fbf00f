//! Rules that draw from a seeded generator, whose seed is a digest or the text of a message.

use super::draft::{Draft, Keys, Point, Reading, keys, quoted};
use super::lists::{Draws, Outline, Way};
use super::numbers::{self, Pair};
use super::sample::Sample;
use super::search::{Found, Lead};
use super::shape::{Shape, real};
use super::source::{Source, plus};
use super::word::Word;
use super::{forms, points};
use crate::generator::{Algorithm, Generator, Output, Seed};
use crate::rule::Hash;
use crate::value::Value;

/// Each generator, with its name and constants in a scheme, and the bits of its words.
const GENERATORS: [(&str, &str, Algorithm, usize); 8] = [
    ("seedrandom", "", Algorithm::Seedrandom, 32),
    ("python", "", Algorithm::Python, 32),
    ("php", "", Algorithm::Php, 31),
    ("mt19937", "", Algorithm::Mt19937, 32),
    ("java", "", Algorithm::Java, 32),
    ("lcg", "[1664525, 1013904223, 4294967296]", lcg(1_664_525, 1_013_904_223, 32), 32),
    ("lcg", "[1103515245, 12345, 2147483648]", lcg(1_103_515_245, 12_345, 31), 31),
    ("xorshift32", "[13, 17, 5]", Algorithm::Xorshift { bits: 32, shifts: [13, 17, 5] }, 32),
];
/// The ranges of well-known games. A bound that the results come close to is tried as well.
const USUAL_BOUNDS: [u64; 10] = [37, 38, 52, 100, 101, 1000, 10_000, 10_001, 100_000, 1_000_000];
/// On how many rounds a generator is tried.
const ROUNDS: usize = 12;

const fn lcg(multiplier: u64, increment: u64, bits: u32) -> Algorithm {
    Algorithm::Lcg { multiplier, increment, modulus: 1 << bits }
}

/// How a lead's generator is seeded and asked.
#[derive(Clone, Copy, Debug)]
pub struct Generated {
    /// Its position in [`GENERATORS`].
    generator: usize,
    seeding: Seeding,
    output: Output,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Seeding {
    /// The message itself, with no hash.
    Message,
    /// The digest as hex text.
    Digest,
    /// The number that eight hex digits of the digest spell, from this one on.
    Digits(usize),
}

/// The generators that give the results when a source seeds them.
pub fn try_source(source: &Source, sample: &Sample, outline: &Outline) -> Found {
    let mut found = Found::default();
    let is_text = source.key.is_none() && source.hash == Some(Hash::Sha256);
    let seedings =
        [Seeding::Digits(0), Seeding::Digits(source.bits() / 8 - 4), Seeding::Digest, Seeding::Message];
    for seeding in seedings.into_iter().take(if source.has_counter() { 0 } else { 3 + usize::from(is_text) })
    {
        for (generator, (.., algorithm, bits)) in GENERATORS.iter().enumerate() {
            let seeded = sample
                .rounds
                .iter()
                .take(ROUNDS)
                .map(|round| seeded(algorithm, seeding, source, &round.inputs));
            let Some(seeded) = seeded.collect::<Option<Vec<_>>>() else { continue };
            for output in
                [Output::Word, Output::Double, Output::Below].into_iter().filter(|&it| algorithm.offers(it))
            {
                let shapes = fit(&seeded, output, *bits, outline);
                let draws =
                    (!outline.direct.is_empty()).then_some(Draws { way: Way::Each, is_spread: false });
                let generated = Some(Generated { generator, seeding, output });
                found.leads.extend((!shapes.is_empty()).then(|| Lead {
                    shapes,
                    draws,
                    generated,
                    ..Lead::of(source)
                }));
                found.tried += super::search::KINDS;
            }
        }
    }
    found
}

fn seeded(algorithm: &Algorithm, seeding: Seeding, source: &Source, inputs: &[Value]) -> Option<Generator> {
    let text = match seeding {
        Seeding::Message => String::from_utf8(source.message(inputs)?).ok()?,
        _ => source.digest(inputs, 0)?.to_string(),
    };
    let seed = match seeding {
        Seeding::Digits(at) => Seed::Integer(u32::from_str_radix(&text[at..at + 8], 16).ok()?.into()),
        _ => Seed::Text(&text),
    };
    Generator::new(algorithm, seed).ok()
}

/// The shapes that take each generator's first output to its round's result, or to the first item of its list.
fn fit(seeded: &[Generator], output: Output, bits: usize, outline: &Outline) -> Vec<Shape> {
    let (extent, rounds) =
        (outline.extent, || seeded.iter().cloned().zip(outline.results.iter().map(|items| items[0])));
    if output == Output::Below {
        let least = extent.width() + 1;
        let bounds = USUAL_BOUNDS
            .into_iter()
            .filter(|bound| (least..least * 4).contains(bound))
            .chain(least..least + 4);
        let shapes = bounds.flat_map(|range| [0, 1].map(|base| (range, base)));
        let gives = |&(range, base): &(u64, i64)| {
            rounds().all(|(mut generator, result)| {
                generator.below(range).is_some_and(|it| real(it) + real(base) == result)
            })
        };
        return shapes.filter(gives).map(|(range, base)| Shape::Remainder { range, base }).collect();
    }
    let word = Word::new(0, if output == Output::Double { 53 } else { bits });
    let first = |generator: &mut Generator| match output {
        Output::Double => num_traits::cast(generator.double() * word.count()).unwrap_or(0),
        _ => generator.word(),
    };
    let mut pairs: Vec<Pair> =
        rounds().map(|(mut generator, result)| (first(&mut generator), result)).collect();
    numbers::shapes(&mut pairs, &word, extent)
}

impl Generated {
    /// The draft of its lead. No vector can aim at a generator's words, so their arithmetic needs no open point.
    pub fn draft(self, lead: &Lead, sample: &Sample) -> Draft {
        let (name, constants, _, bits) = &GENERATORS[self.generator];
        let mut all = lead.source.keys("inner", sample);
        all.insert("derive.generator".into(), quoted(name));
        all.extend(keys([("derive.constants", constants)]).into_iter().filter(|_| !constants.is_empty()));
        all.extend(match self.seeding {
            Seeding::Digits(at) => keys([("derive.seed", format!("\"from_hex(inner[{at}:{}])\"", at + 8))]),
            Seeding::Digest => keys([("derive.message", "\"{inner}\"")]),
            Seeding::Message => keys([("derive.message", all["inner.message"].clone())]),
        });
        all.retain(|key, _| self.seeding != Seeding::Message || !key.starts_with("inner."));
        all.extend(lead.draws.map(|draws| points::collect(draws, sample)).unwrap_or_default());
        let reading = |&shape: &Shape| {
            let (mut keys, output) = match (self.output, shape.span()) {
                (Output::Below, Some((range, base))) => (
                    keys([("read.bound", range.to_string()), ("map.exact", format!("\"x{}\"", plus(base)))]),
                    "below",
                ),
                (Output::Double, _) => (plainest(shape, "1"), "double"),
                _ => (plainest(shape, &format!("2^{bits}")), "word"),
            };
            let label = Vec::from_iter(keys.values().map(|value| value.trim_matches('"'))).join(", ");
            keys.insert("read.output".into(), quoted(output));
            Reading::new(label, keys)
        };
        let mut points =
            vec![Point { name: points::FORMULA, readings: lead.shapes.iter().map(reading).collect() }];
        if let Some(&Shape::Curve(curve)) = lead.shapes.first() {
            points.push(Point { name: points::BOUNDS, readings: points::bounds(curve, sample) });
        }
        Draft { keys: all, points }
    }
}

/// The first form of a shape, for an output that is below `words`.
fn plainest(shape: Shape, words: &str) -> Keys {
    let forms =
        forms::readings(shape, &Word::new(0, 32), false).into_iter().take(1).flat_map(|form| form.keys);
    let spelt = |formula: String| match words {
        "1" => formula.replace("x / words", "x").replace("(x + 1)", "x").replace("words", "1"),
        _ => formula.replace("words", words),
    };
    forms.map(|(key, formula)| (key, spelt(formula))).collect()
}
