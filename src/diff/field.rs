//! A word of the digest as a number, and the questions that set it.

use std::sync::Arc;

use super::chain::Chain;
use super::pair::{Pair, Round};
use crate::rule::{Digest, Endian, top_word};
use crate::value::Value;
use crate::vector::family::{DIGEST_PATTERNS, EXTREME_WORDS};
use crate::vector::{Edge, Family, Reach};

/// How many digests show whether a hex digit is read.
const TRIALS: usize = 10;
/// How many words show whether a result only rises or only falls with a word.
const SAMPLES: u64 = 64;

/// Where a word lies in the blocks of a round, laid end to end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Field {
    pub at: usize,
    pub bits: usize,
    pub endian: Endian,
}

/// The digests that a forged round has, and the word that it aims at.
#[derive(Clone)]
pub(super) struct Spot {
    pub chain: Arc<Chain>,
    pub bytes: Arc<[u8]>,
    pub field: Option<Field>,
}

/// A question that is still to be asked: its digests, and its word.
pub(super) type Probe = (Vec<u8>, Option<Field>);

impl Field {
    pub fn top(self) -> u64 {
        top_word(self.bits)
    }

    /// The bytes that hold it, as a digest.
    fn window(self, bytes: &[u8]) -> Digest {
        Digest::new(&bytes[self.at / 8..(self.at + self.bits).div_ceil(8)])
    }

    pub fn get(self, bytes: &[u8]) -> u64 {
        self.window(bytes).word(self.at % 8, self.bits, self.endian)
    }

    /// Some digests with this word in its place.
    pub fn probe(self, rest: &[u8], word: u64) -> Probe {
        let (mut bytes, mut window) = (rest.to_vec(), self.window(rest));
        window.set_word(self.at % 8, self.bits, self.endian, word);
        bytes[self.at / 8..][..window.bytes().len()].copy_from_slice(window.bytes());
        (bytes, Some(self))
    }
}

/// Both sides, under one setting of the game parameters.
pub(super) struct Lab<'p, 'a> {
    pub pair: &'p mut Pair<'a>,
    pub chain: Arc<Chain>,
}

impl Lab<'_, '_> {
    /// Random digests for so many blocks.
    pub fn random(&mut self, blocks: usize) -> Vec<u8> {
        let mut bytes = vec![0; blocks.min(self.chain.size().0) * self.chain.size().1];
        self.pair.rng.fill(&mut bytes);
        bytes
    }

    /// Random digests for an ordinary round, and for one more block in case a word is rejected.
    pub fn rest(&mut self) -> Vec<u8> {
        self.random(self.chain.usual_blocks + 1)
    }

    /// Asks both sides with each of these digests.
    pub fn ask(
        &mut self,
        family: &'static Family,
        name: &str,
        probes: Vec<Probe>,
    ) -> Result<&[Round], String> {
        let edge = Edge::new(family, name, Reach::share(0.0));
        self.ask_edges(probes.into_iter().map(|probe| (edge.clone(), probe)).collect())
    }

    /// The same, where each has an edge of its own.
    pub fn ask_edges(&mut self, probes: Vec<(Arc<Edge>, Probe)>) -> Result<&[Round], String> {
        let mut vectors = Vec::new();
        for (edge, (bytes, field)) in probes {
            let (input, forged) = self.chain.forge(&bytes, &mut self.pair.rng);
            let spot = Spot { chain: self.chain.clone(), bytes: bytes.into(), field };
            vectors.push((self.pair.vector(input, forged, Some(edge)), Some(spot)));
        }
        self.pair.ask(vectors)
    }

    /// Asks both sides with each of these words.
    pub fn ask_words(
        &mut self,
        (family, name): (&'static Family, &str),
        (field, rest): (Field, &[u8]),
        words: impl IntoIterator<Item = u64>,
    ) -> Result<&[Round], String> {
        self.ask(family, name, words.into_iter().map(|word| field.probe(rest, word)).collect())
    }

    /// For each hex digit of the first block, on how many of some digests it changes the start of a side's result.
    fn sensitivity(&mut self) -> Result<Vec<usize>, String> {
        let (digits, mut probes) = (self.chain.size().1 * 2, Vec::new());
        for _ in 0..TRIALS {
            let rest = self.rest();
            probes.push((rest.clone(), None));
            for field in (0..digits).map(|digit| Field { at: digit * 4, bits: 4, endian: Endian::Big }) {
                probes.push(field.probe(&rest, field.get(&rest) ^ self.pair.rng.word(&(1..=15))));
            }
        }
        let probes = probes.into_iter().map(|(bytes, _)| (bytes, None)).collect();
        let rounds = self.ask(&DIGEST_PATTERNS, "a random digest", probes)?;
        let changes = |digit: usize| {
            rounds.chunks(digits + 1).filter(|trial| firsts(&trial[0]) != firsts(&trial[digit + 1])).count()
        };
        Ok((0..digits).map(changes).collect())
    }

    /// The words that the first draw may be made of, the likeliest first.
    pub fn fields(&mut self) -> Result<Vec<Field>, String> {
        let of_first = self.sensitivity()?;
        let (block_bits, most) = (self.chain.size().1 * 8, of_first.iter().copied().max().unwrap_or(0));
        let is_read = |digit: &usize| of_first[*digit] * 3 > most.max(3);
        // If no digit often changes the result, as with a jackpot, the word is taken to be at the start.
        let first = (0..of_first.len()).find(is_read).unwrap_or(0);
        let run = (first..of_first.len()).take_while(is_read).count();
        let big = |at: usize, bits: usize| Field { at, bits: bits.min(block_bits - at), endian: Endian::Big };
        let little = |bits: usize| Field { at: first * 4 / bits * bits, bits, endian: Endian::Little };
        let mut scaled = [big(first * 4, 64), little(32), little(64)]
            .into_iter()
            .filter(|it| it.at + it.bits <= block_bits);
        if let Some(field) =
            scaled.find_map(|field| self.is_monotone(field).map(|is| is.then_some(field)).transpose())
        {
            return field.map(|field| vec![field]);
        }
        // A remainder depends on all the digits of its word, or on the last ones if it is by a power of two.
        let end = (first + run.max(1)) * 4;
        let widths = [run * 4, 32, 52, 64].into_iter().filter(|&bits| (8..=end.min(64)).contains(&bits));
        let mut fields: Vec<Field> = widths.map(|bits| big(end - bits, bits)).collect();
        fields.extend(
            [big(0, 32), big(0, 52), big(0, 64), little(32)]
                .into_iter()
                .filter(|_| run * 4 < 8 || run * 4 > 64),
        );
        fields.extend((run * 4 == 32).then(|| little(32)));
        Ok(indexmap::IndexMap::<_, _>::from_iter(
            fields.into_iter().map(|it| ((it.at, it.bits, it.endian == Endian::Big), it)),
        )
        .into_values()
        .collect())
    }

    /// Whether the first result keeps to runs, or to one direction, as the word rises.
    fn is_monotone(&mut self, field: Field) -> Result<bool, String> {
        let (rest, words) = (self.rest(), (0..SAMPLES).map(|nth| field.top() / SAMPLES * nth));
        let words: Vec<u64> =
            words.map(|word| word + self.pair.rng.word(&(0..=field.top() / SAMPLES - 1))).collect();
        let rounds = self.ask_words((&EXTREME_WORDS, "a word"), (field, &rest), words)?;
        let firsts: Vec<Option<Value>> =
            rounds.iter().map(|round| first_leaf(round.answers[0].value())).collect();
        let count = |test: fn(&Option<Value>, &Option<Value>) -> bool| {
            firsts.windows(2).filter(|it| test(&it[0], &it[1])).count()
        };
        let rises = count(|a, b| a.iter().zip(b).any(|(a, b)| a.order(b).is_lt()));
        let changes = count(|a, b| a != b);
        Ok(changes > 0 && (changes <= 16 || rises.min(changes - rises) <= 4))
    }
}

/// The first number or text of a result, which the first draw makes.
pub(super) fn first_leaf(result: Option<&Value>) -> Option<Value> {
    result?.leaves().first().map(|&leaf| leaf.clone())
}

/// That of each side.
pub(super) fn firsts(round: &Round) -> [Option<Value>; 2] {
    round.answers.each_ref().map(|answer| first_leaf(answer.value()))
}
