//! The value of a formula before its last rounding, by the rule and by the verifier, on a number line.

use maud::{Markup, html};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::{SIDES, figure};
use crate::engine::{Event, Trace, show_outcome};
use crate::text::{shortened, visible};

/// The decimal places to which values are compared.
const PLACES: usize = 24;

/// A formula, its value before the last rounding, and what it gives.
struct Worked<'a> {
    formula: &'a str,
    value: &'a str,
    gives: String,
}

fn worked(trace: &Trace) -> impl Iterator<Item = Worked<'_>> {
    trace.events.iter().filter_map(|step| match step {
        Event::Formula { formula, exact, computed, outcome } => {
            Some(Worked { formula, value: computed.as_ref().unwrap_or(exact), gives: show_outcome(outcome) })
        }
        _ => None,
    })
}

/// A decimal, in units of its last place.
fn scaled(decimal: &str) -> Option<BigInt> {
    let decimal = decimal.trim_end_matches('…');
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
    format!("{whole}{fraction:0<PLACES$.PLACES$}").parse().ok()
}

/// The whole number nearest to the first value, and how far each lies from it, if both are beside it.
fn around(values: [&str; 2]) -> Option<(BigInt, [f64; 2])> {
    let (one, [right, faulty]) = (scaled("1")?, values.map(scaled));
    let whole = (right.as_ref()? + &one / 2_u8).div_floor(&one);
    let offset = |value: BigInt| Some((value - &whole * &one).to_f64()? / one.to_f64()?);
    let offsets = [offset(right?)?, offset(faulty?)?];
    offsets.iter().all(|offset| offset.abs() <= 1.0).then_some((whole, offsets))
}

pub(super) fn draw(right: &Trace, faulty: &Trace) -> Option<Markup> {
    let sides: [Worked; 2] = worked(right).zip(worked(faulty)).find(|(a, b)| a.gives != b.gives)?.into();
    // A formula with no rounding gives its value, and has no step to fall on either side of.
    let is_rounded = sides.iter().any(|side| side.value != side.gives.trim_matches('"'));
    let line = around([sides[0].value, sides[1].value]).filter(|_| is_rounded);
    if line.is_none() && sides[0].formula == sides[1].formula {
        return None;
    }
    let row = |nth: usize| {
        let Worked { formula, value, gives } = &sides[nth];
        html! {
            @if let Some((whole, offsets)) = &line {
                // The farther value is near the end, and none that is off the mark looks to be on it.
                @let (offset, farthest) = (offsets[nth], offsets[0].abs().max(offsets[1].abs()));
                @let shift = if offset == 0.0 { 0.0 } else { (offset.abs() / farthest * 40.0).max(4.0) };
                div.line {
                    span.tick { (whole) }
                    span.point.differs[nth > 0]
                        style=(format!("left:{:.0}%", 50.0 + shift.copysign(offset))) {}
                }
            }
            p.note.code {
                (visible(&shortened(formula, 200))) br;
                @if is_rounded { (shortened(value, 60)) " " }
                "gives " b { (shortened(gives, 60)) }
            }
        }
    };
    let caption = match &line {
        Some((whole, _)) => format!("The value before the last rounding, magnified around {whole}"),
        None => "The formula".to_owned(),
    };
    Some(figure("floor", &caption, SIDES.into_iter().zip([row(0), row(1)])))
}
