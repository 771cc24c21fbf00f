//! The limits on a result's size and depth, which are the same in every host (7.7).

use serde_json::{Value, json};

const MAX_SIZE: usize = 1 << 20;
const MAX_DEPTH: usize = 32;

/// Values on each side of each limit, and what a host must give for a function that returns the value.
pub fn cases() -> Vec<(Value, Value)> {
    let cut = || json!({"$cut": true});
    let kept = |value: Value| (value.clone(), value);
    let text = |length| "x".repeat(length);
    let nest = |inner| (0..MAX_DEPTH).fold(inner, |inner, _| json!([inner]));
    // With its quotes and its comma, each item takes 1,024 characters.
    let list = |count| json!(vec![text(1021); count]);
    vec![
        kept(json!(text(MAX_SIZE))),
        (json!(text(MAX_SIZE + 1)), cut()),
        (json!({"$bytes": "00".repeat(MAX_SIZE + 1)}), cut()),
        kept(list(MAX_SIZE / 1024)),
        (list(MAX_SIZE / 1024 + 1), cut()),
        kept(nest(json!(1))),
        (nest(json!([1])), nest(cut())),
        (json!({"a": 1, "b": text(MAX_SIZE + 1)}), json!({"a": 1, "b": cut()})),
        (json!({text(MAX_SIZE + 1): 1}), cut()),
    ]
}
