//! The ways in which casinos put their inputs into a key and a message.
//!
//! Each choice has a *rarity*: 0 if it is usual, and 1 if not. That of a whole is the sum of its parts'.

use super::sample::Sample;
use super::source::{Piece, Source};
use crate::rule::Encoding::{self, Binary, Bytes, Hex, Lossy, Text};
use crate::rule::Endian::{Big, Little};
use crate::rule::Hash;

/// Some choices, each with its rarity.
type Choices<T> = Vec<(T, usize)>;

const USUAL_SEPARATORS: [&str; 7] = [":", "-", "", "_", ",", "|", "."];
const RARE_SEPARATORS: [&str; 6] = ["/", " ", ";", "+", "#", "::"];
/// How many of the usual separators are tried two to a template.
const MIXED: usize = 4;
const BINARY: [Encoding; 4] = [Binary(8, Big), Binary(4, Big), Binary(8, Little), Binary(4, Little)];
/// The most inputs that are put in every order.
const MAX_INPUTS: usize = 4;

/// What is hashed, before it is put in an order.
#[derive(Clone, Default)]
struct Parts {
    pieces: Vec<Piece>,
    inner: Option<Source>,
}

/// Each source of up to this rarity, with SHA-256 for its hash.
pub fn all(sample: &Sample, most: usize) -> Choices<Source> {
    let mut inputs = sample.hashed_inputs();
    inputs.truncate(MAX_INPUTS);
    // A fourth input makes ten times as many.
    let most = if inputs.len() == MAX_INPUTS { most.min(1) } else { most };
    let mut sources = Vec::new();
    for (parts, rarity) in parts(sample, &inputs).into_iter().filter(|(_, rarity)| *rarity <= most) {
        for (source, more) in arranged(&parts, most - rarity) {
            sources.push((source, rarity + more));
        }
    }
    let simple = sources.iter().filter(|(source, rarity)| *rarity < most && source.inner.is_none());
    let again =
        simple.flat_map(|(source, rarity)| hashed_again(source).into_iter().map(move |it| (it, rarity + 1)));
    let again = Vec::from_iter(again);
    sources.extend(again);
    sources.extend(of_their_own_kind(sample, &inputs).into_iter().map(|source| (source, 0)));
    sources
}

/// A source under each hash. An inner hash is the same one, or SHA-256.
pub fn under_each_hash(source: &Source, rarity: usize) -> Vec<Source> {
    let is_usual = |hash| matches!(hash, Hash::Sha256 | Hash::Sha512);
    let hashes =
        Hash::NAMED.into_iter().map(|(_, hash)| hash).filter(|&it| usize::from(!is_usual(it)) == rarity);
    let mut all = Vec::new();
    for hash in hashes.filter(|&hash| source.hash.is_some() || hash == Hash::Sha256) {
        let outer = Source { hash: source.hash.and(Some(hash)), ..source.clone() };
        if let Some(inner) = source.inner.clone().filter(|_| hash != Hash::Sha256) {
            all.push(Source {
                inner: Some(Box::new(Source { hash: Some(hash), ..*inner })),
                ..outer.clone()
            });
        }
        all.push(outer);
    }
    all
}

/// The forms in which one input may be hashed. `None` leaves it out.
fn forms(sample: &Sample, input: usize, is_one_of_two: bool) -> Choices<Option<Piece>> {
    let (name, form) = (&sample.names[input], |encoding| Some(Piece::Input(input, encoding)));
    let mut forms = vec![(form(Text), 0), (None, 1)];
    if sample.rounds[0].inputs[input].number().is_some() {
        let shifted = |by, counts| (Some(Piece::Shifted { input, by, counts }), 1);
        forms.extend([shifted(1, false), shifted(-1, false)]);
        forms.extend(sample.lengths().into_iter().flat_map(|_| [shifted(0, true), shifted(1, true)]));
        forms.extend(BINARY.map(|encoding| (form(encoding), 1)));
    } else if sample.is_hex(input) {
        let is_secret = input == 0 || is_one_of_two;
        forms.push((form(Bytes), usize::from(!is_secret || name == "client_seed")));
        forms.extend((input > 0 && is_one_of_two).then(|| (form(Lossy), 1)));
    }
    forms.extend((name == "client_seed").then(|| (form(Hex), 1)));
    forms
}

/// Each choice of a form for every input, and each with one seed hashed first: alone, or with the nonce.
fn parts(sample: &Sample, inputs: &[usize]) -> Choices<Parts> {
    let mut all = vec![(Parts::default(), 0)];
    for &input in inputs {
        let forms = forms(sample, input, inputs.len() <= 2);
        let with_each = |(parts, rarity): (Parts, usize)| {
            forms.iter().map(move |(form, more)| {
                (Parts { pieces: [&parts.pieces, form.as_slice()].concat(), inner: None }, rarity + more)
            })
        };
        all = all.into_iter().flat_map(with_each).collect();
    }
    all.retain(|(parts, _)| !parts.pieces.is_empty());
    let nonce = sample.position("nonce").map(|nonce| Piece::Input(nonce, Text));
    let mut nested = Vec::new();
    for (parts, _) in all.iter().filter(|(_, rarity)| *rarity == 0) {
        let is_secret = |piece: &Piece| matches!(*piece, Piece::Input(input, _) if !["client_seed", "nonce"].contains(&&*sample.names[input]));
        for (at, secret) in parts.pieces.iter().enumerate().filter(|(_, piece)| is_secret(piece)) {
            let keyed =
                nonce.iter().map(|nonce| Source::new(Some(vec![secret.clone()]), vec![nonce.clone()]));
            for inner in keyed.chain([Source::new(None, vec![secret.clone()])]) {
                for encoding in [Text, Bytes] {
                    let mut pieces = parts.pieces.clone();
                    pieces[at] = Piece::Inner(encoding);
                    nested.push((Parts { pieces, inner: Some(inner.clone()) }, 1));
                }
            }
        }
    }
    [all, nested].concat()
}

fn orders(pieces: &[Piece]) -> Vec<Vec<Piece>> {
    let led_by = |first: usize| {
        let rest = orders(&[&pieces[..first], &pieces[first + 1..]].concat());
        rest.into_iter().map(move |rest| [&pieces[first..=first], &rest].concat())
    };
    if pieces.is_empty() { vec![Vec::new()] } else { (0..pieces.len()).flat_map(led_by).collect() }
}

/// The parts in each order, with and without a counter, split in each way into a key and a message.
fn arranged(parts: &Parts, most: usize) -> Choices<Source> {
    let mut all = Vec::new();
    let counts = parts.pieces.iter().any(|piece| matches!(piece, Piece::Shifted { counts: true, .. }));
    for order in orders(&parts.pieces) {
        let len = order.len();
        let mut counted = vec![(order.clone(), 0, 0)];
        for place in (1..=len).rev().filter(|_| !counts) {
            let with = |encoding| [&order[..place], &[Piece::Counter(encoding)], &order[place..]].concat();
            counted.extend([0, 1].map(|first| (with(Text), first, usize::from(place < len))));
            counted.extend(BINARY.iter().filter(|_| place == len).map(|&encoding| (with(encoding), 0, 1)));
        }
        for (pieces, first_block, rarity) in counted.into_iter().filter(|(.., rarity)| *rarity <= most) {
            for split in 0..pieces.len() {
                let rarity = rarity + usize::from(pieces[split..] == [Piece::Counter(Text)] && len > 1);
                let Some(left) = most.checked_sub(rarity) else { continue };
                for (source, more) in separated(&pieces[..split], &pieces[split..], left) {
                    all.push((
                        Source { first_block, inner: parts.inner.clone().map(Box::new), ..source },
                        rarity + more,
                    ));
                }
            }
        }
    }
    all
}

/// A key, which may be empty, and a message, with each choice of separators.
fn separated(key: &[Piece], message: &[Piece], most: usize) -> Choices<Source> {
    let is_binary = |piece: &Piece| matches!(piece, Piece::Input(_, Binary(..)) | Piece::Counter(Binary(..)));
    let gaps = key.len().saturating_sub(1) + message.len() - 1;
    let same = |separator| vec![separator; gaps];
    let mut choices: Choices<Vec<&'static str>> = USUAL_SEPARATORS.map(|it| (same(it), 0)).into();
    if gaps == 0 || key.iter().chain(message).any(is_binary) {
        choices = vec![(same(""), 0)];
        choices.extend((gaps > 0).then(|| (same(":"), 1)));
    } else if most > 0 {
        choices.extend(RARE_SEPARATORS.map(|it| (same(it), 1)));
        let some = &USUAL_SEPARATORS[..if gaps > 1 { MIXED } else { 0 }];
        for (&usual, &odd) in
            some.iter().flat_map(|a| some.iter().map(move |b| (a, b))).filter(|(a, b)| a != b)
        {
            choices.push(([&same(usual)[1..], &[odd]].concat(), 1));
            choices.extend((gaps > 2).then(|| ([&[odd], &same(usual)[1..]].concat(), 1)));
        }
    }
    let source = |(separators, rarity): (Vec<&'static str>, usize)| {
        let mut separators = separators.into_iter();
        let mut join = |pieces: &[Piece]| {
            let mut joined = Vec::with_capacity(pieces.len() * 2);
            for piece in pieces {
                let separator = if joined.is_empty() { None } else { separators.next() };
                joined.extend(
                    separator.map(|text| Piece::Literal(text.into())).into_iter().chain([piece.clone()]),
                );
            }
            joined
        };
        (Source::new((!key.is_empty()).then(|| join(key)), join(message)), rarity)
    };
    choices.into_iter().filter(|(_, rarity)| *rarity <= most).map(source).collect()
}

/// Sources for which the first digest of another is a seed: hashed once more, or the key of a counter's HMAC.
fn hashed_again(source: &Source) -> Vec<Source> {
    let mut inner = source.clone();
    if let Some(last @ Piece::Counter(Text)) = inner.message.last_mut().filter(|_| source.first_block == 0) {
        *last = Piece::Literal("0".into());
    }
    // The seed of a round is nearly always an HMAC under one secret, or a plain hash.
    if inner.has_counter() || inner.key.as_ref().is_some_and(|key| !matches!(key[..], [Piece::Input(0, _)])) {
        return Vec::new();
    }
    let (text, bytes) = (|| vec![Piece::Inner(Text)], || vec![Piece::Inner(Bytes)]);
    let outers = [
        Source::new(None, text()),
        Source::new(None, bytes()),
        Source::new(None, vec![Piece::Inner(Text), Piece::Literal(":".into()), Piece::Counter(Text)]),
        Source::new(Some(text()), vec![Piece::Counter(Text)]),
        Source::new(Some(bytes()), vec![Piece::Counter(Text)]),
        Source::new(Some(bytes()), vec![Piece::Counter(Binary(8, Little))]),
    ];
    outers.map(|outer| Source { inner: Some(Box::new(inner.clone())), ..outer }).into()
}

/// A seed that is itself the digest, and seeds that each stand between two copies of the nonce.
fn of_their_own_kind(sample: &Sample, inputs: &[usize]) -> Vec<Source> {
    let given = inputs.iter().filter(|&&input| sample.is_hex(input) && inputs.len() == 1);
    let mut all = Vec::from_iter(
        given.map(|&it| Source { hash: None, ..Source::new(None, vec![Piece::Input(it, Bytes)]) }),
    );
    if let [Some(server), Some(client), Some(nonce)] =
        ["server_seed", "client_seed", "nonce"].map(|it| sample.position(it))
    {
        let (nonce, colon) = (Piece::Input(nonce, Text), Piece::Literal(":".into()));
        let wrapped =
            |seed| vec![nonce.clone(), colon.clone(), Piece::Input(seed, Text), colon.clone(), nonce.clone()];
        all.extend(
            [(server, client), (client, server)]
                .map(|(key, text)| Source::new(Some(wrapped(key)), wrapped(text))),
        );
    }
    all
}
