//! Shows numbers, and other people's text, to a person.

use std::fmt;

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

/// Text made [`visible`] line by line.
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
pub fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = grouped(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// A number with commas between its thousands.
pub fn grouped(number: impl fmt::Display) -> String {
    let mut text = number.to_string();
    let whole = text.find('.').unwrap_or(text.len());
    (1..whole).rev().filter(|at| (whole - at).is_multiple_of(3)).for_each(|at| text.insert(at, ','));
    text
}
