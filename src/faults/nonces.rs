//! Ways to get a nonce or a game parameter wrong.

use super::{Catalogue, Row, Scope, unless};
use crate::rule::{Bounds, Kind, Rule};
use crate::value::Value;

/// A name, how the nonce is written, and the writing.
type Spelling = Row<fn(i64) -> String>;

const SPELLINGS: [Spelling; 9] = [
    ("as-float", "as a float (7.0)", |nonce| format!("{nonce}.0")),
    ("as-java-double", "as a JVM double (7.0, 1.0E7)", |nonce| match scientific(nonce) {
        (_, ..7) => format!("{nonce}.0"),
        (digits, exponent) if digits.len() == 1 => format!("{digits}.0E{exponent}"),
        (digits, exponent) => format!("{digits}E{exponent}"),
    }),
    ("as-go-float", "as Go prints a float64 (1e+06)", |nonce| match scientific(nonce) {
        (_, ..6) => nonce.to_string(),
        (digits, exponent) => format!("{digits}e+{exponent:02}"),
    }),
    ("grouped-commas", "with commas between thousands (1,000)", |nonce| grouped(nonce, ",")),
    ("grouped-dots", "with dots between thousands (1.000)", |nonce| grouped(nonce, ".")),
    ("grouped-spaces", "with no-break spaces between thousands", |nonce| grouped(nonce, "\u{a0}")),
    ("in-arabic-digits", "in the digits of an Arabic locale", |nonce| {
        nonce.to_string().chars().filter_map(|digit| char::from_u32(0x660 + digit.to_digit(10)?)).collect()
    }),
    ("in-hex", "in hex", |nonce| format!("{nonce:x}")),
    (
        "zero-is-empty",
        "as nothing when it is 0",
        |nonce| if nonce == 0 { String::new() } else { nonce.to_string() },
    ),
];

fn scientific(nonce: i64) -> (String, u32) {
    (
        format!("{nonce:e}").split('e').next().unwrap_or_default().to_owned(),
        nonce.checked_ilog10().unwrap_or(0),
    )
}

fn grouped(nonce: i64, separator: &str) -> String {
    match nonce {
        ..1000 => nonce.to_string(),
        _ => format!("{}{separator}{:03}", grouped(nonce / 1000, separator), nonce % 1000),
    }
}

/// A name, what the verifier does, and the nonce that it uses, if it does not throw.
type Change = Row<fn(i64) -> Option<i64>>;

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    reason = "these casts are the faults"
)]
const WIDTHS: [Change; 5] = [
    ("wraps-at-int32", "hold the nonce in a signed 32-bit integer, which wraps", |nonce| {
        Some((nonce as i32).into())
    }),
    ("wraps-at-uint32", "hold the nonce in an unsigned 32-bit integer", |nonce| Some(nonce & 0xffff_ffff)),
    ("held-at-int32", "hold a large nonce at 2^31 - 1", |nonce| Some(nonce.min(i32::MAX.into()))),
    ("over-int32-refused", "refuse a nonce of 2^31 or more", |nonce| {
        i32::try_from(nonce).ok().map(i64::from)
    }),
    ("as-float32", "hold the nonce in a 32-bit float", |nonce| Some(nonce as f32 as i64)),
];

const SHIFTS: [Change; 4] = [
    ("one-higher", "add one to the nonce", |nonce| Some(nonce + 1)),
    ("one-lower", "take one from the nonce", |nonce| Some(nonce - 1)),
    ("zero-refused", "refuse a nonce of 0 as missing", |nonce| (nonce != 0).then_some(nonce)),
    ("zero-is-one", "use 1 in place of a nonce of 0", |nonce| Some(nonce.max(1))),
];

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    let rule = catalogue.rule;
    let nonces = &rule.inputs_where(|kind| *kind == Kind::Nonce);
    let integer = |input: &Value| input.whole().and_then(|whole| i64::try_from(whole).ok()).unwrap_or(0);
    for (changes, fix) in [
        (&SHIFTS[..], "Use the nonce as it is given; 0 is a nonce like any other."),
        (&WIDTHS, "Hold the nonce in a 64-bit integer or a double."),
    ] {
        let mut group = catalogue.group(Scope::Inputs, "1.3", fix);
        for &(name, does, change) in changes {
            group.input(nonces, format!("nonce-{name}"), format!("You {does}."), move |nonce| {
                change(integer(nonce)).map(Value::from).ok_or(super::THROWS)
            });
        }
    }
    let mut group =
        catalogue.group(Scope::Inputs, "1.3", "Write the nonce as a plain decimal integer, with no locale.");
    for (name, how, spell) in SPELLINGS {
        let says = format!("You write the nonce {how}.");
        group.input(nonces, format!("nonce-{name}"), says, move |nonce| {
            Ok(Value::Text(spell(integer(nonce))))
        });
    }

    for (position, param) in rule.params.iter().enumerate() {
        let (name, label) = (&param.name, param.name.replace('_', "-"));
        if matches!(&param.kind, Kind::Integer(bounds) if bounds.offers(0)) || param.kind == Kind::Amount {
            let fix = "Test for a missing value, not for a false one.";
            let says = format!("You refuse 0 for `{name}`, as if it were missing.");
            catalogue.group(Scope::Inputs, "1.7", fix).input(
                &[position],
                format!("{label}-zero-refused"),
                says,
                |input| unless(input.whole() == Some(0), input.clone()),
            );
        }
        let Some(bounds) = param.kind.bounds() else { continue };
        if matches!(param.kind, Kind::Integer(_)) && rule.is_in_digest(position) {
            let says = format!("You add one to `{name}`.");
            let mut group = catalogue.group(Scope::Inputs, "2.4", "Use the value as it is given.");
            group.input(&[position], format!("{label}-one-higher"), says, move |input| {
                Ok(Value::from(integer(input) + 1))
            });
            let says = format!("You hold `{name}` in one byte.");
            group.input(&[position], format!("{label}-wraps-at-256"), says, move |input| {
                Ok(Value::from(integer(input) % 256))
            });
        }
        let (&min, &max, span) = (bounds.accepted.start(), bounds.accepted.end(), bounds.span());
        let mut group =
            catalogue.group(Scope::Inputs, "1.7", "Take and refuse exactly the values that the rule does.");
        let mut accepts = |fault: &str, does: String, accepted: std::ops::RangeInclusive<i64>| {
            if accepted != bounds.accepted {
                group.add(format!("{label}-{fault}"), format!("You {does}."), move |mutant| {
                    accept(&mut mutant.rule, position, &accepted)
                });
            }
        };
        accepts("least-refused", format!("refuse {} for `{name}`", span.start()), span.start() + 1..=max);
        accepts("greatest-refused", format!("refuse {} for `{name}`", span.end()), min..=span.end() - 1);
        accepts("unchecked", format!("do not check `{name}`"), i64::MIN..=i64::MAX);
        if max < i64::MAX {
            accepts("too-low-accepted", format!("accept a value below {min} for `{name}`"), i64::MIN..=max);
            accepts("too-high-accepted", format!("accept a value above {max} for `{name}`"), min..=i64::MAX);
        }
        if min > i64::MIN {
            accepts("one-too-low-accepted", format!("accept {} for `{name}`", min - 1), min - 1..=max);
        }
        if *span.end() > i32::MAX.into() {
            accepts("over-int32-refused", format!("refuse 2^31 or more for `{name}`"), min..=i32::MAX.into());
        }
    }
}

fn accept(rule: &mut Rule, position: usize, values: &std::ops::RangeInclusive<i64>) {
    if let Kind::Integer(Bounds { accepted, .. }) | Kind::List(Bounds { accepted, .. }) =
        &mut std::sync::Arc::make_mut(&mut rule.params)[position].kind
    {
        accepted.clone_from(values);
    }
}
