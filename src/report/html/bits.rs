//! The bits of a word that a double cannot hold.

use maud::{Markup, html};

use super::digest::Parting;
use super::{SIDES, figure};
use crate::text::grouped;

const PRECISION: u32 = f64::MANTISSA_DIGITS;

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    reason = "this is the rounding shown"
)]
fn rounded(word: i128) -> i128 {
    word as f64 as i128
}

fn width(word: i128) -> u32 {
    i128::BITS - word.leading_zeros()
}

pub(super) fn draw(parting: &Parting<'_>) -> Option<Markup> {
    let word = parting.reads().next()?.word?;
    let taken = parting.reads().filter_map(|read| Some((read.word?, read.is_rounded)));
    let taken: Vec<i128> =
        taken.map(|(word, is_rounded)| if is_rounded { rounded(word) } else { word }).collect();
    let lost = width(word).saturating_sub(PRECISION);
    let is_to_blame = taken.first() != taken.get(1) && taken.iter().any(|taken| *taken != word);
    if lost == 0 || !is_to_blame || !parting.is_same_place() || taken.iter().any(|taken| *taken < 0) {
        return None;
    }
    let places = taken.iter().copied().map(width).fold(width(word), u32::max);
    let row = |value: i128| {
        html! {
            div.digits {
                @for place in (0..places).rev() {
                    span.lost[place < lost].differs[(value ^ word) >> place & 1 == 1] { (value >> place & 1) }
                }
            }
            @if value != word {
                @let sign = if value > word { '+' } else { '−' };
                p.note { "the word " (sign) " " (grouped(value.abs_diff(word))) }
            }
        }
    };
    let caption = format!(
        "The word has {} bits and a double holds {PRECISION}: the last {lost} are rounded away",
        width(word)
    );
    let rows = SIDES.into_iter().zip(taken.iter().copied().map(row));
    Some(figure("bits", &caption, [("Word", row(word))].into_iter().chain(rows)))
}
