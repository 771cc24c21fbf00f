//! Ways to get the parser of pasted hex wrong (clause 1.6).

use std::sync::Arc;

use super::{Catalogue, Hook, Row, Scope, unless};
use crate::rule::{Kind, is_js_space, pasted_digits};
use crate::value::{NoResult, Value};

type Test<T> = fn(T) -> bool;

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    let seeds = &catalogue.rule.inputs_where(|kind| *kind == Kind::PastedHex);

    let fix = "Trim as JavaScript does: U+FEFF goes, U+0085 and U+001C to U+001F stay.";
    let mut group = catalogue.group(Scope::Inputs, "1.6", fix);
    let trims: [Row<Test<char>>; 5] = [
        ("not-trimmed", "do not trim the hex seed", |_| false),
        ("trimmed-ascii", "trim the hex seed as Java does", |c| c <= ' '),
        ("trimmed-unicode", "trim the hex seed as Rust or Go does", char::is_whitespace),
        ("stripped", "trim the hex seed as Python does", |c| {
            c.is_whitespace() || ('\u{1c}'..' ').contains(&c)
        }),
        ("trimmed-kotlin", "trim the hex seed as Kotlin does", |c| {
            c != '\u{85}' && c.is_whitespace() || ('\u{1c}'..' ').contains(&c)
        }),
    ];
    for (name, does, is_space) in trims {
        group.text(seeds, format!("hex-{name}"), format!("You {does}."), move |seed| {
            let trimmed = seed.trim_matches(is_space);
            unless(trimmed.contains(is_js_space), trimmed.into())
        });
    }

    let mut group = catalogue.group(Scope::Inputs, "1.6", "Drop one leading 0x or 0X.");
    group.text(seeds, "hex-prefix-refused", "You refuse a seed that starts with 0x.", |seed| {
        unless(seed.contains(['x', 'X']), seed.into())
    });
    group.text(seeds, "hex-capital-prefix-refused", "You take 0x before a seed, but not 0X.", |seed| {
        unless(seed.contains('X'), seed.into())
    });
    group.text(seeds, "hex-prefix-dropped-anywhere", "You drop 0x wherever it stands in a seed.", |seed| {
        Ok(seed.replace("0x", "").replace("0X", ""))
    });
    group.text(
        seeds,
        "hex-prefix-stripped",
        "You strip every leading 0 and x, as `lstrip(\"0x\")` does.",
        |seed| {
            let stripped = seed.trim_matches(is_js_space).trim_start_matches(['0', 'x']);
            unless(stripped.contains('X'), stripped.into())
        },
    );
    group.text(
        seeds,
        "hex-prefix-unanchored",
        "You drop the first 0x of a seed, wherever it stands.",
        |seed| {
            let dropped = seed.to_lowercase().replacen("0x", "", 1);
            unless(dropped.contains('x'), dropped)
        },
    );
    let mut group = catalogue.group(Scope::Inputs, "1.6", "Take hex digits in either case.");
    group.text(seeds, "hex-capitals-refused", "You refuse the hex digits A to F.", |seed| {
        unless(seed.contains(|c| ('A'..='F').contains(&c)), seed.into())
    });

    let fix = "Check that the seed is exactly 64 hex digits before you decode it.";
    let mut group = catalogue.group(Scope::Inputs, "1.6", fix);
    group.text(
        seeds,
        "hex-stops-quietly",
        "You stop quietly at the first bad pair of digits, as Buffer.from does.",
        |seed| Ok(buffer_from(pasted_digits(seed))),
    );
    group.text(seeds, "hex-odd-digit-dropped", "You drop the last digit of a seed of odd length.", |seed| {
        let digits: Vec<char> = pasted_digits(seed).chars().collect();
        Ok(digits[..digits.len() / 2 * 2].iter().collect())
    });
    group.text(seeds, "hex-odd-length-padded", "You put a 0 before a seed of odd length.", |seed| {
        let digits = pasted_digits(seed);
        Ok(if digits.len() % 2 == 1 { format!("0{digits}") } else { seed.into() })
    });
    group.text(
        seeds,
        "hex-bad-digits-accepted",
        "You read each pair with parseInt, which accepts bad digits.",
        |seed| {
            let digits: Vec<char> = pasted_digits(seed).chars().collect();
            unless(
                digits.len() % 2 == 1,
                digits.chunks(2).map(|pair| format!("{:02x}", parse_int(pair))).collect(),
            )
        },
    );
    group.text(
        seeds,
        "hex-inner-spaces-accepted",
        "You skip spaces inside a seed, as bytes.fromhex does.",
        |seed| Ok(pasted_digits(seed).replace(|c: char| c.is_ascii_whitespace(), "")),
    );

    for (name, does, checks) in
        [("alone", "check nothing", false), ("and-length", "check only the length", true)]
    {
        let says = format!("You hand the seed straight to Buffer.from, and {does}.");
        let fix = "Trim the seed, drop one 0x, and check that 64 hex digits are left.";
        let Some(&position) = seeds.first() else { break };
        catalogue.group(Scope::Inputs, "1.6", fix).add(
            format!("hex-by-buffer-{name}"),
            says,
            move |mutant| {
                Arc::make_mut(&mut mutant.rule.params)[position].kind =
                    if checks { Kind::CheckedHex } else { Kind::Hex };
                mutant.hooks.push(Hook::Inputs(Arc::new(move |inputs| {
                    inputs[position] = Value::Text(buffer_from(&inputs[position].typed()));
                    Ok(())
                })));
            },
        );
    }

    let checked = catalogue.rule.inputs_where(|kind| matches!(kind, Kind::PastedHex | Kind::CheckedHex));
    let Some(&position) = checked.first() else { return };
    let mut group = catalogue.group(Scope::Inputs, "1.6", "Refuse a seed that is not exactly 32 bytes.");
    let lengths: [Row<Test<usize>>; 3] = [
        ("length-unchecked", "of any length", |_| true),
        ("long-accepted", "of more than 32 bytes", |digits| digits >= 64),
        ("short-accepted", "of less than 32 bytes", |digits| digits <= 64),
    ];
    for (name, what, accepts) in lengths {
        group.add(format!("seed-{name}"), format!("You accept a seed {what}."), move |mutant| {
            Arc::make_mut(&mut mutant.rule.params)[position].kind = Kind::Hex;
            mutant.hooks.push(Hook::Inputs(Arc::new(move |inputs| {
                let digits = pasted_digits(&inputs[position].typed()).to_owned();
                // Some HMACs refuse an empty key by themselves.
                if digits.is_empty() && accepts(0) {
                    return Err(NoResult::Unpredictable);
                }
                inputs[position] =
                    unless(good_pairs(&digits) != digits || !accepts(digits.len()), Value::Text(digits))?;
                Ok(())
            })));
        });
    }
}

/// The digits that Node's `Buffer.from(text, "hex")` decodes. It looks only at each character's low byte.
fn buffer_from(text: &str) -> String {
    let low_bytes: String = text.encode_utf16().map(|unit| char::from(unit.to_le_bytes()[0])).collect();
    good_pairs(&low_bytes).into()
}

/// The whole pairs of hex digits at the start of some text.
fn good_pairs(digits: &str) -> &str {
    &digits[..digits.bytes().take_while(u8::is_ascii_hexdigit).count() / 2 * 2]
}

/// What JavaScript stores in a byte array for `parseInt(pair, 16)`.
fn parse_int(pair: &[char]) -> u32 {
    let digit = |at: usize| pair.get(at).and_then(|c| c.to_digit(16));
    match (pair[0], digit(0), digit(1)) {
        (_, Some(high), Some(low)) => high * 16 + low,
        (_, Some(only), None) | ('+' | ' ', _, Some(only)) => only,
        ('-', _, Some(only)) => (256 - only) % 256,
        _ => 0,
    }
}
