//! Limits how much of a verifier's output is kept or shown.

const SHOWN_BYTES: usize = 300;

/// The start of `text`, short enough for a message.
pub fn shorten(text: &str) -> String {
    let end = text.floor_char_boundary(SHOWN_BYTES);
    let more = if end < text.len() { "…" } else { "" };
    format!("{}{more}", &text[..end])
}

/// The start and the end of an error's text, since its root cause comes last.
pub fn abridge(text: &str) -> String {
    let start = text.floor_char_boundary(SHOWN_BYTES);
    let end = text.ceil_char_boundary(text.len().saturating_sub(2 * SHOWN_BYTES));
    if start < end { format!("{}…{}", &text[..start], &text[end..]) } else { text.to_owned() }
}

/// The last bytes of a stream.
pub struct Tail {
    bytes: Vec<u8>,
    limit: usize,
}

impl Tail {
    pub fn new(limit: usize) -> Self {
        Self { bytes: Vec::new(), limit }
    }

    pub fn push(&mut self, more: &[u8]) {
        // Trimming only now and then keeps the copying in proportion to the stream.
        if self.bytes.len() > self.limit + self.limit / 2 {
            self.bytes.drain(..self.bytes.len() - self.limit);
        }
        self.bytes.extend_from_slice(more);
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes[self.bytes.len().saturating_sub(self.limit)..]).into_owned()
    }
}
