//! Reads a function's templates off the hashes that it shows (clause 7.7).

use super::source::{Piece, Source};
use crate::observation::Hashed;
use crate::rule::Digest;
use crate::rule::Encoding::{self, Bytes, Text};
use crate::value::Value;

/// How many of a round's hashes are looked at. Those after them only count on.
const MAX_HASHES: usize = 4;
/// An input that is shorter than this could be in a message by chance.
const LEAST_LEN: usize = 4;

/// The sources that would make the first hashes of a round with these inputs, which must be long and unalike.
pub fn sources(hashes: &[Hashed], inputs: &[Value]) -> Vec<Source> {
    let (mut all, mut plain) = (Vec::new(), Vec::<(Source, Digest)>::new());
    for Hashed { call, digest } in hashes.iter().take(MAX_HASHES) {
        let under = |inner: Option<&(Source, Digest)>| {
            let pieces = |bytes: &[u8]| pieces(bytes, inputs, inner.map(|(_, digest)| digest));
            let key = call.key.as_deref().map_or(Some(None), |key| pieces(key).map(Some))?;
            let source = Source { hash: Some(call.hash), ..Source::new(key, pieces(&call.message)?) };
            let is_used =
                source.key.iter().flatten().chain(&source.message).any(|it| matches!(it, Piece::Inner(_)));
            (is_used == inner.is_some())
                .then(|| Source { inner: inner.map(|(it, _)| Box::new(it.clone())), ..source })
        };
        let Some(source) = plain.iter().rev().map(Some).chain([None]).find_map(under) else { continue };
        plain.extend(source.inner.is_none().then(|| (source.clone(), *digest)));
        all.extend(counted(&source).into_iter().chain([source]));
    }
    all
}

/// Some bytes as the inputs that are in them, with fixed text between, unless that is no text.
fn pieces(mut bytes: &[u8], inputs: &[Value], inner: Option<&Digest>) -> Option<Vec<Piece>> {
    let encodings = || [Text].into_iter().chain(Encoding::NAMED.map(|(_, encoding)| encoding));
    let forms = (0..inputs.len()).flat_map(|input| {
        let shifted = [1, -1].map(|by| Piece::Shifted { input, by, counts: false });
        encodings().map(move |encoding| Piece::Input(input, encoding)).chain(shifted)
    });
    let spelt = |piece: Piece| {
        let mut spelt = Vec::new();
        piece.write(inputs, 0, inner, &mut spelt)?;
        (spelt.len() >= LEAST_LEN).then_some((piece, spelt))
    };
    let mut forms = Vec::from_iter(forms.chain([Text, Bytes].map(Piece::Inner)).filter_map(spelt));
    forms.sort_by_key(|(_, spelt)| std::cmp::Reverse(spelt.len()));
    let mut pieces = Vec::new();
    while !bytes.is_empty() {
        let form_at = |at: usize| Some((at, forms.iter().find(|(_, spelt)| bytes[at..].starts_with(spelt))?));
        let (at, form) =
            (0..bytes.len()).find_map(form_at).map_or((bytes.len(), None), |(at, form)| (at, Some(form)));
        let text = str::from_utf8(&bytes[..at]).ok()?;
        pieces.extend((at > 0).then(|| Piece::Literal(text.to_owned().into())));
        pieces.extend(form.map(|(piece, _)| piece.clone()));
        bytes = &bytes[at + form.map_or(0, |(_, spelt)| spelt.len())..];
    }
    Some(pieces)
}

/// The source with a counter in the place of each 0 or 1 in the fixed text of its message.
fn counted(source: &Source) -> Vec<Source> {
    let mut all = Vec::new();
    for (at, piece) in source.message.iter().enumerate() {
        let Piece::Literal(text) = piece else { continue };
        for (place, digit) in text.rmatch_indices(['0', '1']).take(2) {
            let [before, after] =
                [&text[..place], &text[place + 1..]].map(|it| Piece::Literal(it.to_owned().into()));
            let message =
                [&source.message[..at], &[before, Piece::Counter(Text), after], &source.message[at + 1..]];
            all.push(Source {
                message: message.concat(),
                first_block: i64::from(digit == "1"),
                ..source.clone()
            });
        }
    }
    all
}
