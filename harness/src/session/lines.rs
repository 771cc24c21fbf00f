//! Cuts a stream into lines, in bounded memory (7.1).

use crate::MAX_REPLY_BYTES;

/// How much of the end of an overlong line is kept, since a reply may follow with no newline before it.
const KEPT_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct Lines {
    partial: Vec<u8>,
}

impl Lines {
    /// Calls `each` with every line that `chunk` completes. An overlong line is cut, with a note.
    pub fn split(&mut self, chunk: &[u8], mut each: impl FnMut(&str)) {
        let first = memchr::memchr(b'\n', chunk).unwrap_or(chunk.len());
        self.partial.extend_from_slice(&chunk[..first]);
        if self.partial.len() > MAX_REPLY_BYTES {
            let start = String::from_utf8_lossy(&self.partial[..100]);
            each(&format!("{}… (longer than {} MiB)", clean(&start), MAX_REPLY_BYTES >> 20));
            self.partial.drain(..self.partial.len() - KEPT_BYTES);
        }
        let Some(last) = memchr::memrchr(b'\n', chunk) else { return };
        each(&self.take_partial());
        let whole = String::from_utf8_lossy(&chunk[first..last]);
        whole.split('\n').skip(1).for_each(|line| each(clean(line)));
        self.partial.extend_from_slice(&chunk[last + 1..]);
    }

    /// The line that has no newline yet.
    pub fn take_partial(&mut self) -> String {
        clean(&String::from_utf8_lossy(&std::mem::take(&mut self.partial))).to_owned()
    }
}

fn clean(line: &str) -> &str {
    line.strip_prefix('\u{feff}').unwrap_or(line).trim_ascii()
}
