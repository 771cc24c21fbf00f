//! Writing files, and showing other people's text.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};

/// Whether a path is a log that others write to as well, so that it is added to and never replaced.
pub fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|stream| path.starts_with(stream))
        || std::env::var_os("GITHUB_STEP_SUMMARY").is_some_and(|summary| path == summary)
}

/// Writes a file whole or not at all, making its folder if need be.
pub fn replace_file<T>(path: &Path, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    let attempt = || {
        if is_stream(path) {
            return write(&mut File::options().create(true).append(true).open(path)?);
        }
        // A pipe or a link is written through, and stays what it is.
        if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return write(&mut File::create(path)?);
        }
        let dir = path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(dir)?;
        let mut draft =
            tempfile::Builder::new().prefix(".fairvec").make_in(dir, |path| File::create_new(path))?;
        fairvec_harness::remove_on_signal(draft.path());
        let value = write(draft.as_file_mut())?;
        draft.persist(path)?;
        Ok(value)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Whether a character would move the cursor, reorder the line or not show at all.
pub fn is_hidden(c: char) -> bool {
    let unseen = matches!(c, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    unseen || c.is_control() || c.is_whitespace() && c != ' '
}

/// Text from a user or a verifier as one line that is safe in a terminal, XML and Markdown code:
/// each hidden character is written as its JSON escape.
pub fn visible(text: &str) -> String {
    let show = |c: char| match c {
        '\n' => "\\n".to_owned(),
        '\t' => "\\t".to_owned(),
        _ if is_hidden(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.into(),
    };
    text.chars().map(show).collect()
}

/// The same, keeping its lines.
pub fn visible_lines(text: &str) -> String {
    text.lines().map(visible).collect::<Vec<_>>().join("\n")
}

/// `text`, cut to about `len` characters.
pub fn shortened(text: &str, len: usize) -> String {
    match text.char_indices().nth(len) {
        Some((end, _)) => format!("{}… ({} characters)", &text[..end], text.chars().count()),
        None => text.to_owned(),
    }
}

/// Words as a command line for a POSIX shell.
pub fn shell_line<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quote = |word: &str| {
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=,@+#".contains(c);
        if word.chars().all(plain) && !word.is_empty() && !word.starts_with(['#', '=']) {
            word.to_owned()
        } else if word.contains(is_hidden) {
            let byte = |byte: u8| {
                if byte.is_ascii_alphanumeric() { char::from(byte).into() } else { format!("\\x{byte:02x}") }
            };
            format!("$'{}'", word.bytes().map(byte).collect::<String>())
        } else {
            format!("'{}'", word.replace('\'', "'\\''"))
        }
    };
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// `count` with commas, and the noun in the singular or the plural.
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = crate::vectors::grouped(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
