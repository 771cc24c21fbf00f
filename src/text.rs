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

/// Words as a command line to paste into this system's shells.
pub fn shell_line<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quote = if cfg!(windows) { windows_word } else { unix_word };
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Whether every shell passes a word on as it is. `#` makes a pattern in zsh with `extendedglob`. PowerShell
/// expands a word that starts with `@`, and splits a flag with one dash at a `.` or `:`.
fn is_bare(word: &str, more: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=,@+".contains(c) || more.contains(c);
    let is_split = word.starts_with('-') && !word.starts_with("--") && word.contains(['.', ':', ',']);
    !word.is_empty() && word.chars().all(is_plain) && !word.starts_with(['=', '@', ',']) && !is_split
}

/// A word for sh, bash and zsh, and for PowerShell wherever one spelling suits them all.
fn unix_word(word: &str) -> String {
    let suits_double_quotes = !word.contains(['"', '$', '`', '\\', '!']);
    if is_bare(word, "") {
        word.to_owned()
    } else if word.contains(is_hidden) || word.contains('\'') && !suits_double_quotes {
        posix_line([word])
    } else if word.contains('\'') {
        format!("\"{word}\"")
    } else {
        format!("'{word}'")
    }
}

/// A word for cmd.exe and PowerShell. Only PowerShell's single quotes keep `$` and a backtick as they are.
fn windows_word(word: &str) -> String {
    let word = visible(word);
    if is_bare(&word, "\\#") {
        word
    } else if word.contains(['$', '`']) {
        format!("'{}'", word.replace('\'', "''"))
    } else {
        format!("\"{}\"", word.replace('"', "\"\""))
    }
}

/// Words as a command line for a POSIX shell. Baselines store it, so it is the same on every system.
pub fn posix_line<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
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

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::*;

    const WORDS: [&str; 14] = [
        "fair.mjs#roll",
        "{server_seed}",
        "--nonce={nonce}",
        "a b",
        "it's",
        r#"{"seed": 1}"#,
        r"Roll: (\S+)$",
        r"src\fair.js",
        "stake/*",
        "@scope/name",
        "-Dfile.encoding=UTF-8",
        "37,52",
        "é",
        "",
    ];

    /// Pastes the words into a real shell, and asserts that a program gets each as it is.
    fn assert_arrive(shell: &[&str], quote: fn(&str) -> String) {
        let line = format!("/usr/bin/printf '[%s]' {}", WORDS.map(quote).join(" "));
        let output =
            Command::new(shell[0]).args(&shell[1..]).arg(&line).output().expect("source tools/setup");
        let expected = WORDS.map(|word| format!("[{word}]")).concat();
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{shell:?}: {line}\n{output:?}");
    }

    #[test]
    fn a_unix_line_suits_sh_zsh_and_powershell() {
        assert_arrive(&["sh", "-c"], unix_word);
        assert_arrive(&["zsh", "-f", "-o", "extendedglob", "-c"], unix_word);
        assert_arrive(&["pwsh", "-NoProfile", "-Command"], unix_word);
    }

    #[test]
    fn a_windows_line_suits_powershell_and_has_the_double_quotes_of_cmd() {
        assert_arrive(&["pwsh", "-NoProfile", "-Command"], windows_word);
        assert_eq!(windows_word("{server_seed}"), r#""{server_seed}""#);
    }
}
