//! Changes to a source text. They leave every other character as it is, and on its line.

use oxc_span::Span;

#[derive(Default)]
pub struct Edits(Vec<(Span, String)>);

impl Edits {
    pub fn insert(&mut self, at: u32, text: impl Into<String>) {
        self.replace(Span::empty(at), text);
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }
}

/// Insertions at one place keep the order in which they are given, and go before a replacement that starts there.
pub fn apply(source: &str, sets: &[&Edits]) -> String {
    let mut edits: Vec<_> = sets.iter().flat_map(|set| &set.0).collect();
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut out, mut copied) = (String::with_capacity(source.len()), 0);
    for (span, text) in edits {
        out.extend([&source[copied..span.start as usize], text]);
        out.extend(span.source_text(source).matches('\n'));
        copied = span.end as usize;
    }
    out + &source[copied..]
}
