//! Ways to get from the right bits to the wrong number (clauses 3.1 and 4.1).
#![expect(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss,
    reason = "these casts are the faults"
)]

use std::sync::Arc;

use super::{Catalogue, Hook, Row, Scope, unless};
use crate::rule::{Digest, DrawView, top_word};
use crate::value::NoResult;

/// A name, what the verifier does, and the number that it takes a word of some width for.
type Misreading = Row<fn(u64, usize) -> Result<i128, NoResult>>;

const SIGNS: [Misreading; 5] =
    [
        ("word-signed", "read a word as a signed integer", |word, bits| Ok(signed(word, bits))),
        ("word-made-absolute", "read a word as signed and take its absolute value", |word, bits| {
            Ok(signed(word, bits).abs())
        }),
        ("word-sign-masked", "drop the top bit of a word", |word, bits| {
            Ok(i128::from(word) & !(1 << (bits - 1)))
        }),
        ("bytes-signed", "add up signed bytes", |word, bits| {
            Ok(pieces(word, bits, 8).fold(0, |sum, b| sum * 256 + signed(b, 8)))
        }),
        ("bytes-sign-extended", "join bytes without masking off their sign", |word, bits| {
            let joined = pieces(word, bits, 8).fold(0, |sum, byte| sum << 8 | signed(byte, 8));
            Ok(joined & ((1 << bits) - 1))
        }),
    ];

const WIDE: [Misreading; 5] = [
    ("top-32-bits", "use only the first 32 bits of a word", |word, bits| Ok(top(word, bits, 32))),
    ("word-wraps-at-int32", "build the word with 32-bit shifts", |word, _| Ok(signed(word, 32))),
    ("word-wraps-at-uint32", "keep only the low 32 bits", |word, _| Ok((word & 0xffff_ffff).into())),
    ("high-half-signed", "read the first 32 bits as signed", |word, bits| Ok(signed(word, bits))),
    ("low-half-signed", "read the last 32 bits as signed", |word, _| {
        Ok(i128::from(word >> 32 << 32) + signed(word, 32))
    }),
];

const ROUNDINGS: [Misreading; 13] = [
    ("byte-loop", "add up a word byte by byte in a double, which rounds more than once", |word, bits| {
        Ok(summed(word, bits, 8))
    }),
    ("digit-loop", "add up a word hex digit by hex digit in a double", |word, bits| {
        Ok(summed(word, bits, 4))
    }),
    ("top-53-bits", "keep the top 53 bits of a word, where the rule rounds all of it", |word, bits| {
        Ok(top(word, bits, 53))
    }),
    ("top-52-bits", "keep the top 52 bits of a word", |word, bits| Ok(top(word, bits, 52))),
    ("top-48-bits", "keep the top 48 bits of a word", |word, bits| Ok(top(word, bits, 48))),
    ("top-56-bits", "keep the top 56 bits of a word", |word, bits| Ok(top(word, bits, 56))),
    ("low-bit-dropped", "halve the word to make it fit a signed integer", |word, _| Ok((word & !1).into())),
    ("low-bit-added-late", "round half the word, double it and add its last bit", |word, _| {
        Ok(((word >> 1) as f64 * 2.0 + (word & 1) as f64) as i128)
    }),
    ("sign-corrected-late", "round the word as a signed integer and then correct its sign", |word, bits| {
        let rounded = signed(word, bits) as f64;
        Ok(if rounded < 0.0 { rounded + (1_i128 << bits) as f64 } else { rounded } as i128)
    }),
    ("word-rounded-down", "cut a word to a double, where the rule rounds to the nearest", |word, _| {
        Ok(top(word, width(word), 53))
    }),
    ("tie-rounded-up", "round a tie up, not to even", |word, _| {
        let lost = width(word).saturating_sub(53);
        Ok((i128::from(word) + (1 << lost >> 1)) >> lost << lost)
    }),
    ("one-throws", "throw when a word rounds up to 1.0, as dividing by zero does", |word, bits| {
        unless(word as f64 >= (1_i128 << bits) as f64, word.into())
    }),
    ("one-held-below", "hold a word that rounds up to 1.0 just below it", |word, bits| {
        Ok(i128::from(word).min((1 << bits) - (1 << bits.saturating_sub(53))))
    }),
];

fn signed(word: u64, bits: usize) -> i128 {
    i128::from(word) << (128 - bits) >> (128 - bits)
}

fn width(word: u64) -> usize {
    64 - word.leading_zeros() as usize
}

fn top(word: u64, bits: usize, kept: usize) -> i128 {
    let lost = bits.saturating_sub(kept);
    (word >> lost << lost).into()
}

/// The word in pieces of `size` bits, the most significant first.
fn pieces(word: u64, bits: usize, size: usize) -> impl Iterator<Item = u64> {
    (0..bits.div_ceil(size)).rev().map(move |place| word >> (place * size) & ((1 << size) - 1))
}

fn summed(word: u64, bits: usize, size: usize) -> i128 {
    pieces(word, bits, size).fold(0.0, |sum, piece| sum * f64::from(1 << size) + piece as f64) as i128
}

/// Hex in which each byte below 0x10 has lost its zero.
pub(super) fn unpadded(hex: &str) -> String {
    let pairs = (0..hex.len()).step_by(2).filter_map(|at| hex.get(at..at + 2));
    pairs.map(|pair| pair.strip_prefix('0').unwrap_or(pair)).collect()
}

pub(super) const PAD_FIX: &str = "Write two hex digits for every byte, leading zeros included.";
pub(super) const UNPADDED: (&str, &str) = ("hex-unpadded", "You write a byte below 0x10 as one hex digit.");
pub(super) const ZEROS_DROPPED: (&str, &str) =
    ("leading-zeros-dropped", "You drop the leading zeros of the hex, as BigInteger.toString(16) does.");

pub(super) fn add(catalogue: &mut Catalogue<'_>, draw: DrawView<'_>) {
    let Some(bits) = draw.read.bits else { return };
    let mut group = catalogue.group(Scope::Round, "2.6", PAD_FIX);
    let unpad = Hook::Block(|digest| Digest::from_hex(&unpadded(&digest.to_string())).unwrap_or(*digest));
    group.hook(UNPADDED.0, UNPADDED.1, unpad);
    let trim =
        Hook::Block(|digest| Digest::from_hex(digest.to_string().trim_start_matches('0')).unwrap_or(*digest));
    group.hook(ZEROS_DROPPED.0, ZEROS_DROPPED.1, trim);

    let wide = WIDE.iter().filter(|(name, ..)| bits % 8 != 0 || *name != "high-half-signed").collect();
    // Where several fit equally, the first is named, so the likelier come first.
    for (applies, misreadings, clause, fix) in [
        (
            bits % 8 == 0,
            Vec::from_iter(&SIGNS),
            "3.1",
            "Mask each byte with 0xff, and keep the word unsigned.",
        ),
        (
            bits > 53,
            Vec::from_iter(&ROUNDINGS),
            "4.1",
            "Round once: add the two halves of the word as doubles.",
        ),
        (bits > 32, wide, "3.1", "Keep every bit of the word, unsigned: multiply, or use a wider type."),
    ] {
        let mut group = catalogue.group(Scope::Curve, clause, fix);
        for &(name, does, misread) in misreadings.into_iter().filter(|_| applies) {
            // An earlier fault may have taken the word out of its range. What that added is carried over.
            let hook = move |word: i128, bits| {
                let unsigned = word as u64 & top_word(bits);
                Ok(misread(unsigned, bits)? + word - i128::from(unsigned))
            };
            group.hook(name, format!("You {does}."), Hook::Word(Arc::new(hook)));
        }
    }
    if bits > 24 {
        let narrow = Hook::Word(Arc::new(|word, _| Ok(word as f32 as i128)));
        let mut group = catalogue.group(Scope::Curve, "4.1", "Use a double, not a float.");
        group.hook("word-through-float32", "You pass the word through a 32-bit float.", narrow);
    }
    let mut group = catalogue.group(Scope::Curve, "3.1", "0 is a word like any other.");
    group.hook(
        "zero-word-throws",
        "You throw on a word of 0.",
        Hook::Word(Arc::new(|word, _| unless(word == 0, word))),
    );
}
