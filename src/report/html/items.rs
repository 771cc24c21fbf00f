//! The right list above the verifier's, from just before the first item that differs.

use maud::{Markup, html};

use super::{SIDES, figure};
use crate::diagnosis::Example;
use crate::observation::Got;
use crate::text::{counted, shortened, visible};
use crate::value::Value;

/// How many items are shown before the first that differs, and from it on.
const BEFORE: usize = 8;
const AFTER: usize = 12;

pub(super) fn draw(example: &Example) -> Option<Markup> {
    let (Some(Value::List(right)), Got::Answer(Value::List(got))) = (&example.expected, &example.got) else {
        return None;
    };
    let head = right.iter().zip(got).take_while(|(right, got)| right == got).count();
    let row = |items: &[Value], others: &[Value]| {
        let shown = head.saturating_sub(BEFORE)..items.len().min(head + AFTER);
        html! {
            div.strip {
                @if shown.start > 0 { span.more { "…" } }
                @for at in shown.clone() {
                    span.item.differs[others.get(at) != Some(&items[at])] { (visible(&shortened(&items[at].typed(), 24))) }
                }
                @if shown.end < items.len() { span.more { "…" } }
            }
            p.note { (counted(items.len(), "item")) }
        }
    };
    let caption = format!("The lists part at item {}", head + 1);
    Some(figure("bytes", &caption, SIDES.into_iter().zip([row(right, got), row(got, right)])))
}
