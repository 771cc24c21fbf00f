//! Writes the JSON Schemas of the TOML files from the declarations of their keys.

use serde_json::{Map, Value, json};

use super::fresh::assert_fresh;
use crate::config::Config;
use crate::document::keys::Takes;

/// If `inherits`, each key may also be `false`.
fn schema(takes: &Takes, inherits: bool) -> Value {
    let entry = |takes: &Takes| match takes {
        Takes::Flag => schema(takes, inherits),
        _ if inherits => json!({ "anyOf": [schema(takes, true), { "const": false }] }),
        _ => schema(takes, false),
    };
    match takes {
        Takes::Text => json!({ "type": "string" }),
        Takes::Matching(pattern, _) => json!({ "type": "string", "pattern": pattern }),
        Takes::Flag => json!({ "type": "boolean" }),
        Takes::Number => json!({ "type": "number" }),
        Takes::Integer(range) => {
            json!({ "type": "integer", "minimum": range.start(), "maximum": range.end() })
        }
        Takes::Word(words) => json!({ "enum": words }),
        Takes::Words => schema(&Takes::Text.list(), false),
        Takes::List(item) => json!({ "type": "array", "items": schema(item, inherits) }),
        // JSON has no infinity, and editors put null in its place.
        Takes::Pair(item) => {
            json!({ "type": "array", "items": { "anyOf": [schema(item, false), { "type": "null" }] }, "minItems": 2, "maxItems": 2 })
        }
        Takes::Table(keys, _) => {
            let described = keys.iter().map(|key| {
                let mut value = entry(&key.takes);
                value["description"] = json!(key.about);
                (key.name.clone(), value)
            });
            json!({ "type": "object", "properties": described.collect::<Map<_, _>>(), "additionalProperties": false })
        }
        Takes::Named(takes) => json!({ "type": "object", "additionalProperties": entry(takes) }),
        Takes::Either(all) => {
            json!({ "anyOf": all.iter().map(|takes| schema(takes, inherits)).collect::<Vec<_>>() })
        }
        Takes::Anything => json!({}),
    }
}

#[test]
fn the_schemas_of_toml_files_are_fresh() {
    for (name, title, required, keys) in [
        ("config", "`fairvec.toml`", &["format"][..], schema(&Config::keys(), false)),
        ("scheme", "A scheme file", &["format", "name", "ops"], schema(&crate::scheme::keys::FILE, true)),
    ] {
        let mut file = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": title, "required": required });
        file.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        assert_fresh(&format!("spec/schemas/{name}.schema.json"), format!("{file:#}\n").as_bytes());
    }
}
