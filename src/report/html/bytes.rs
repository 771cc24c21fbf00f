//! The bytes of a key or a message, around where the verifier's part from the rule's.

use maud::{Markup, html};

use super::{SIDES, figure};
use crate::engine::{Event, HashCall, Trace};
use crate::text::{counted, is_hidden};

/// How many bytes are shown before the first that differs, and from it on.
const BEFORE: usize = 8;
const AFTER: usize = 16;

/// Each key and message that a round hashes. A plain hash has an empty key.
fn hashed(trace: &Trace) -> impl Iterator<Item = (&'static str, &[u8])> {
    let parts = trace.events.iter().filter_map(|step| match step {
        Event::Hash(HashCall { key, message, .. }, _) => {
            Some([("key", key.as_deref().unwrap_or_default()), ("message", message.as_slice())])
        }
        _ => None,
    });
    parts.flatten()
}

fn common<'a>(a: impl Iterator<Item = &'a u8>, b: impl Iterator<Item = &'a u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

pub(super) fn draw(right: &Trace, faulty: &Trace) -> Option<Markup> {
    let mut parts = hashed(right).zip(hashed(faulty)).enumerate();
    let (nth, ((what, right), (_, faulty))) = parts.find(|(_, (a, b))| a != b)?;
    let head = common(right.iter(), faulty.iter());
    let tail = common(right[head..].iter().rev(), faulty[head..].iter().rev());
    let row = |bytes: &[u8]| {
        let shown = head.saturating_sub(BEFORE)..bytes.len().min(head + AFTER);
        html! {
            div.strip {
                @if shown.start > 0 { span.more { "…" } }
                @for at in shown.clone() {
                    span.byte.differs[(head..bytes.len() - tail).contains(&at)] {
                        (format!("{:02x}", bytes[at])) small { (character(&bytes[at..])) }
                    }
                }
                @if shown.end < bytes.len() { span.more { "…" } }
            }
            p.note { (counted(bytes.len(), "byte")) }
        }
    };
    let hash = if nth < 2 { "that is hashed".to_owned() } else { format!("of hash {}", nth / 2 + 1) };
    let caption = format!("The {what} {hash} differs at byte {head}");
    Some(figure("bytes", &caption, SIDES.into_iter().zip([row(right), row(faulty)])))
}

/// The character that starts at the first byte in UTF-8, if it can be seen.
fn character(bytes: &[u8]) -> char {
    let first =
        bytes[..bytes.len().min(4)].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
    match first {
        Some(' ') => '␣',
        Some(c) if !is_hidden(c) => c,
        _ => '·',
    }
}
