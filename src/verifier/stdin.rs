//! What a command reads: text with placeholders in it.

use std::sync::LazyLock;

use regex::Regex;

use super::Unsendable;
use super::command::{PLACEHOLDER, Placeholder};
use crate::rule::Rule;
use crate::value::Value;

pub(super) static ANYWHERE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(PLACEHOLDER).expect("a valid pattern"));

#[derive(Clone, Debug)]
pub(super) struct StdinTemplate {
    slots: Vec<Slot>,
    end: String,
}

/// A placeholder, and what is around it.
#[derive(Clone, Debug)]
struct Slot {
    /// The fixed text since the slot before.
    lead: String,
    placeholder: Placeholder,
    /// The characters on either side of it. The start of the text counts as a line break.
    neighbours: [char; 2],
}

impl StdinTemplate {
    pub fn parse(text: &str, rule: &Rule) -> Self {
        let mut text = text.replace("\\n", "\n").replace("\\t", "\t");
        // A prompt waits for the end of its line.
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let (mut slots, mut from) = (Vec::new(), 0);
        for found in ANYWHERE.captures_iter(&text) {
            let Some(placeholder) = Placeholder::of(&found, rule) else { continue };
            let span = found.get_match().range();
            let neighbours = [text[..span.start].chars().next_back(), text[span.end..].chars().next()];
            let neighbours = neighbours.map(|neighbour| neighbour.unwrap_or('\n'));
            slots.push(Slot { lead: text[from..span.start].to_owned(), placeholder, neighbours });
            from = span.end;
        }
        Self { slots, end: text[from..].to_owned() }
    }

    pub fn placeholders(&self) -> impl Iterator<Item = Placeholder> {
        self.slots.iter().map(|slot| slot.placeholder)
    }

    pub fn fill(&self, inputs: &[Value]) -> Result<Vec<u8>, Unsendable> {
        let mut filled = String::new();
        for slot in &self.slots {
            let raw = inputs[slot.placeholder.at].text().filter(|_| !slot.placeholder.is_json);
            if raw.is_some_and(|text| !slot.carries(text)) {
                return Err("the text would not survive the template for stdin; {name:json} sends any text");
            }
            filled += &slot.lead;
            filled += &slot.placeholder.text(inputs);
        }
        Ok((filled + &self.end).into_bytes())
    }
}

impl Slot {
    /// Whether any reader would get this text back. Readers of lines differ on where a line ends and
    /// on a byte order mark, and readers of words or fields on much more.
    fn carries(&self, text: &str) -> bool {
        let ends_line = |c: char| c.is_control() && c != '\t' || matches!(c, '\u{2028}' | '\u{2029}');
        let ends_word = |c: char| {
            c.is_whitespace() || self.neighbours.contains(&c) || matches!(c, '"' | '\'' | '\\' | '\u{feff}')
        };
        let is_line = !text.contains(ends_line) && !text.starts_with('\u{feff}');
        let is_word = !text.is_empty() && !text.contains(ends_word);
        is_line && (is_word || self.neighbours == ['\n'; 2])
    }
}
