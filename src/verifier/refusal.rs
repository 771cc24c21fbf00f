//! A refusal that is given as a value, by code that does not throw.

use super::locator::members;
use super::{Found, ResultLocator};
use crate::value::Value;

/// How languages write that there is no value.
const NOTHING: [&str; 5] = ["null", "undefined", "None", "nil", ""];
/// What code leaves in the place of an answer when it reports a failure beside it.
const BLANKS: [&str; 6] = ["0", "-1", "\"\"", "[]", "false", "\"NaN\""];

/// Whether a result holds no answer, and says so. `example` is an answer of the op's type.
pub(super) fn is_in(result: &str, locator: &ResultLocator, example: &Value) -> bool {
    let is_nothing =
        |text: &str| NOTHING.contains(&text) || text == "false" && !matches!(example, Value::Bool(_));
    let whole = locator.whole(result);
    match locator.find(result) {
        Ok(found) if is_nothing(found.text()) => !whole.is_empty(),
        Ok(Found::Json(json)) if BLANKS.contains(&&*json) => reports_failure(&whole),
        Ok(found) => reports_failure(found.text()),
        Err(_) => !whole.is_empty() && is_nothing(&whole) || reports_failure(&whole),
    }
}

/// Whether JSON is an object such as `{"ok": false}` or `{"error": "bad seed"}`.
fn reports_failure(json: &str) -> bool {
    members(json).into_iter().flatten().any(|(key, value)| match key.to_lowercase().as_str() {
        "ok" | "success" | "valid" | "isvalid" | "is_valid" => value == "false",
        "error" | "errors" | "err" => value != "null" && !BLANKS.contains(&value),
        _ => false,
    })
}
