//! Text with places for inputs, each of which is encoded as its place needs.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Unsendable;
use super::command::Placeholder;
use super::stdin::ANYWHERE;
use crate::rule::Rule;
use crate::value::Value;

/// All but the characters that mean nothing anywhere in a URL (RFC 3986, section 2.3).
pub(super) const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// How an input is written at its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    /// As a player types it.
    Plain,
    /// In the path of a URL.
    Path,
    /// In a query or a form.
    Percent,
    /// As a JSON value.
    Json,
    /// Between the quotes of a JSON string.
    InJsonString,
}

#[derive(Clone, Debug)]
pub(super) struct Template {
    /// Each place, after the fixed text that leads up to it.
    slots: Vec<(String, Placeholder, Encoding)>,
    end: String,
}

impl Template {
    /// `encoding_after` is given all the text before a place, and says how to encode the input there.
    pub fn parse(text: &str, rule: &Rule, encoding_after: impl Fn(&str) -> Encoding) -> Self {
        let (mut slots, mut from) = (Vec::new(), 0);
        for found in ANYWHERE.captures_iter(text) {
            let Some(placeholder) = Placeholder::of(&found, rule) else { continue };
            let span = found.get_match().range();
            slots.push((text[from..span.start].to_owned(), placeholder, encoding_after(&text[..span.start])));
            from = span.end;
        }
        Self { slots, end: text[from..].to_owned() }
    }

    pub fn placeholders(&self) -> impl Iterator<Item = Placeholder> {
        self.slots.iter().map(|(_, placeholder, _)| *placeholder)
    }

    pub fn fill(&self, inputs: &[Value]) -> Result<String, Unsendable> {
        let mut filled = String::new();
        for (lead, placeholder, encoding) in &self.slots {
            filled += lead;
            filled += &encoding.encode(*placeholder, inputs)?;
        }
        Ok(filled + &self.end)
    }
}

impl Encoding {
    fn encode(self, placeholder: Placeholder, inputs: &[Value]) -> Result<String, Unsendable> {
        let text = placeholder.text(inputs);
        // Servers and proxies merge, resolve or refuse such segments before a verifier sees them.
        let is_odd_segment = || {
            matches!(&*text, "" | "." | "..") || text.contains(|c: char| c.is_control() || "/\\".contains(c))
        };
        Ok(match self {
            Self::Plain => text,
            Self::Path if is_odd_segment() => return Err("the text would not survive in the path of a URL"),
            Self::Path | Self::Percent => utf8_percent_encode(&text, RESERVED).to_string(),
            Self::Json => Placeholder { is_json: true, ..placeholder }.text(inputs),
            Self::InJsonString => {
                let quoted = serde_json::Value::from(text).to_string();
                quoted[1..quoted.len() - 1].to_owned()
            }
        })
    }
}
