//! The stages of a call, up to the one at which the verifier leaves the rule.

use maud::{Markup, html};

use crate::faults::Stage;

pub(super) fn draw(left_at: Stage) -> Markup {
    let position = Stage::OF_A_CALL.iter().position(|&stage| stage == left_at);
    html! {
        ol.stages aria-label={ "The verifier leaves the rule " (left_at.place()) } {
            @for (nth, stage) in Stage::OF_A_CALL.iter().enumerate() {
                li.diverged[Some(nth) == position] { (stage) }
            }
            @if position.is_none() { li.diverged { (left_at) } }
        }
    }
}
