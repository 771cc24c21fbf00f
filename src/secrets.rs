//! Keeps secrets out of reports, which get published.
//!
//! A command is shown with the values of its variables, and of options that look like secrets, masked.
//! Those values are also taken out of what a verifier says. Inputs and results are never changed.

use std::collections::BTreeSet;
use std::sync::{LazyLock, PoisonError, RwLock};

use fairvec_harness::{Remarks, Reply};
use regex::{Captures, Regex};

use crate::text::posix_line;
use crate::value::Value;

const MASK: &str = "***";
/// A shorter secret is masked in its command only, since in other text it would match by chance.
const MIN_SECRET_LEN: usize = 4;
/// The shortest value that is hidden when it is less surely a secret, such as that of any variable.
const MIN_VALUE_LEN: usize = 6;

/// What the name of a variable, option, header or query parameter holds if its value is a secret.
const SECRET_NAME: &str = r"(?x:
    (?i: token | secret | passw | passphrase | credential | authoriz | cookie | bearer | signature )
    | (?i: (?: api | access | private ) [_-]? key | [_-] pwd \b )
    | (?: \b | _ ) (?i: key | auth | pass | jwt | dsn | sig | pat | session [_-]? id ) (?: \b | _ )
    | [a-z] (?: Key | Auth ) \b
)";

/// A pattern in which `NAME` stands for [`SECRET_NAME`].
fn regex(pattern: &str) -> Regex {
    Regex::new(&pattern.replace("NAME", SECRET_NAME)).expect("a valid pattern")
}

static IS_SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| regex("NAME"));
/// `name=value`, `--name=value`, `-Dname=value`, `-eNAME=value` or `--env=name=value`.
static ASSIGNMENT: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?s)^(?<flag>--env=|-D|-e|--?)?(?<name>[A-Za-z_][\w.-]*)=(?<value>.+)$"));
/// Secrets that their surroundings give away in any text: a URL's password, and an HTTP credential.
static CREDENTIALS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [r"://[^\s/:@]*:([^\s/]+)@", r#"(?i:\bbearer|authorization["']?:\s*["']?\w+) +([\w.~+/=-]{4,})"#]
        .map(regex)
});
/// Secrets inside a word of a command: a URL's token, a query parameter, a header, and a quoted field.
static FIELDS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"https?://([^\s/:@]+)@",
        r#"[?&;][\w.-]*NAME[\w.-]*=([^\s&;#"']+)"#,
        r"^(?:-H|--header=)?[\w-]*NAME[\w-]*:\s*(?:(?i:bearer|basic|token) +)?([^\n,]+)$",
        r#"NAME[\w-]*["']?\s*[:=]\s*["']([^"']+)["']"#,
    ]
    .map(regex)
});
/// A word of a shell script with its quotes, or the end of one of its commands.
static SHELL_WORD: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?s)(?:[^\s;&|()<>'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|[;&|(\n]"#));
/// What stands for a value that is elsewhere: an input's placeholder, or the mask.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| regex(r"^(\{[\w:-]+\}|\*\*\*)$"));
/// A shell's variable, or the `$` of `$(…)`.
static EXPANSION: LazyLock<Regex> = LazyLock::new(|| regex(r"^\$(\w+|\{\w+\})?$"));

/// The commands of this process's verifiers, in the order of the config, and the secrets in them.
#[derive(Default)]
struct Known {
    commands: Vec<Vec<String>>,
    values: BTreeSet<String>,
}

static KNOWN: LazyLock<RwLock<Known>> = LazyLock::new(|| {
    let mut masker = Masker::default();
    for (name, value) in std::env::vars_os() {
        let value = value.to_string_lossy();
        masker.matches(&*CREDENTIALS, &value);
        if IS_SECRET_NAME.is_match(&name.to_string_lossy()) {
            masker.value(&value, MIN_VALUE_LEN);
        }
    }
    RwLock::new(Known { commands: Vec::new(), values: masker.found })
});

/// Masks secrets, and keeps the values that it masked.
#[derive(Default)]
struct Masker {
    found: BTreeSet<String>,
    /// Whether a `$` is sure to start an expansion, and not a password.
    expands: bool,
}

impl Masker {
    fn value(&mut self, value: &str, min_len: usize) -> String {
        if PLACEHOLDER.is_match(value) || self.expands && EXPANSION.is_match(value) {
            return value.to_owned();
        }
        self.matches(&*CREDENTIALS, value);
        // A verifier may print a value that has several lines one by one, or quote it as JSON.
        let quoted = serde_json::Value::from(value).to_string();
        let forms = value.lines().chain([&quoted[1..quoted.len() - 1]]);
        self.found.extend(forms.filter(|form| form.len() >= min_len).map(str::to_owned));
        MASK.to_owned()
    }

    /// Masks the first group of each match.
    fn matches(&mut self, patterns: &[Regex], text: &str) -> String {
        patterns.iter().fold(text.to_owned(), |text, pattern| {
            let mask = |found: &Captures<'_>| {
                let (all, secret) = (found.get_match(), found.get(1).expect("a group in each pattern"));
                let masked = self.value(secret.as_str(), MIN_SECRET_LEN);
                [&text[all.start()..secret.start()], &masked, &text[secret.end()..all.end()]].concat()
            };
            pattern.replace_all(&text, mask).into_owned()
        })
    }

    fn fields(&mut self, text: &str) -> String {
        let text = self.matches(&*FIELDS, text);
        self.matches(&*CREDENTIALS, &text)
    }

    /// `sets_variables` says whether `name=value` sets a variable at the start, as it does in a shell.
    fn words(&mut self, words: &[String], mut sets_variables: bool) -> Vec<String> {
        let (is_shell, mut previous, mut masked) = (sets_variables, "", Vec::new());
        for (at, word) in words.iter().enumerate() {
            let is_option_value =
                previous.starts_with('-') && !previous.contains('=') && !word.starts_with("--");
            let is_script = is_option_value
                && previous.ends_with('c')
                && words[..at].iter().any(|program| program.ends_with("sh"));
            masked.push(match word.split_once(':') {
                _ if is_option_value
                    && !previous.starts_with("--no-")
                    && IS_SECRET_NAME.is_match(previous) =>
                {
                    self.value(word, MIN_SECRET_LEN)
                }
                _ if is_script => self.script(word, true),
                Some((user, password)) if ["-u", "--user"].contains(&previous) => {
                    format!("{user}:{}", self.value(password, MIN_SECRET_LEN))
                }
                _ => self.word(word, sets_variables),
            });
            sets_variables = match word.rsplit('/').next().unwrap_or(word) {
                "env" | "export" | "cross-env" | "sudo" | "-e" | "--env" => true,
                ";" | "&" | "|" | "(" | "\n" => is_shell,
                _ => sets_variables && (word.starts_with('-') || word.contains('=') || previous == "-u"),
            };
            previous = word;
        }
        masked
    }

    fn word(&mut self, word: &str, sets_variables: bool) -> String {
        if let Some(found) = ASSIGNMENT.captures(word) {
            let (name, value) = (&found["name"], &found["value"]);
            let is_capitals = |name: &str| !name.contains(char::is_lowercase);
            let is_variable = match found.name("flag").map(|flag| flag.as_str()) {
                Some("-D" | "--env=") => true,
                Some("-e") => is_capitals(name),
                Some(_) => false,
                None => sets_variables || is_capitals(name),
            };
            let is_secret = IS_SECRET_NAME.is_match(&word[..word.len() - value.len()]);
            if is_variable || is_secret {
                self.fields(value);
                let masked = self.value(value, if is_secret { MIN_SECRET_LEN } else { MIN_VALUE_LEN });
                return [&word[..word.len() - value.len()], &masked].concat();
            }
        }
        // A word with spaces may be a command for another program to run, as with `ssh` or `env -S`.
        let word = self.fields(word);
        if word.contains(' ') { self.script(&word, false) } else { word }
    }

    /// Masks each word of a script, and leaves the others as they were written.
    fn script(&mut self, script: &str, is_shell: bool) -> String {
        let spans: Vec<_> = SHELL_WORD.find_iter(script).collect();
        let unquoted =
            |text: &str| shlex::split(text).and_then(|mut words| words.pop()).unwrap_or(text.into());
        let words: Vec<String> = spans.iter().map(|span| unquoted(span.as_str())).collect();
        if !is_shell && words == [script] {
            return script.to_owned();
        }
        let expanded = std::mem::replace(&mut self.expands, is_shell && !script.contains('\''));
        let (masked, mut shown) = (self.words(&words, is_shell), script.to_owned());
        self.expands = expanded;
        for at in (0..words.len()).rev().filter(|&at| masked[at] != words[at]) {
            let is_bare = spans[at].as_str() == words[at];
            let word = if is_bare { masked[at].clone() } else { posix_line([&masked[at]]) };
            shown.replace_range(spans[at].range(), &word);
        }
        shown
    }
}

/// Notes a verifier's command, and the templates of its arguments or input, before anything is shown.
pub fn learn<'a>(command: &[String], templates: impl IntoIterator<Item = &'a String>) {
    let mut masker = Masker::default();
    masker.words(command, false);
    for template in templates {
        masker.fields(template);
    }
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    known.values.extend(masker.found);
    if !known.commands.iter().any(|earlier| earlier == command) {
        known.commands.push(command.to_vec());
    }
}

/// Notes a value that is known to be a secret.
pub fn learn_value(value: &str) {
    let mut masker = Masker::default();
    masker.value(value, MIN_SECRET_LEN);
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).values.extend(masker.found);
}

/// The words of a command as they may be shown.
pub fn masked_command(command: &[String]) -> Vec<String> {
    Masker::default().words(command, false)
}

/// The template of a function's arguments or of a command's input as it may be shown.
pub fn masked_template(template: &str) -> String {
    Masker::default().fields(template)
}

/// The name of a command in reports. Commands that differ only in masked values are numbered, since
/// findings and baselines tell verifiers apart by name.
pub fn label(command: &[String]) -> String {
    let (known, masked) = (KNOWN.read().unwrap_or_else(PoisonError::into_inner), masked_command(command));
    let mut alike = known.commands.iter().filter(|other| masked_command(other) == masked);
    match alike.position(|other| other == command) {
        None | Some(0) => posix_line(masked),
        Some(earlier) => format!("{} #{}", posix_line(masked), earlier + 1),
    }
}

/// The label for a name in a baseline, which may be a whole command with its secrets.
pub fn relabel(stored: &str) -> String {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner).commands.clone();
    let command = known.into_iter().find(|command| posix_line(command) == stored);
    let command = command.or_else(|| shlex::split(stored).filter(|words| masked_command(words) != *words));
    command.map_or(stored.to_owned(), |command| label(&command))
}

/// What a verifier said, without the secrets that it echoes.
pub fn hide(text: &str) -> String {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    // Longer values go first, since one may hold another.
    let mut values: Vec<&String> = known.values.iter().collect();
    values.sort_by_key(|value| std::cmp::Reverse(value.len()));
    let mut text = text.to_owned();
    for value in values {
        if text.contains(value.as_str()) {
            text = text.replace(value.as_str(), MASK);
        }
        // Long text is cut at a `…`, which may fall inside a secret.
        if text.contains('…') {
            for (cut, _) in value.char_indices().filter(|(cut, _)| *cut >= MIN_VALUE_LEN).rev() {
                let tail = &value[value.floor_char_boundary(value.len() - cut)..];
                text = text.replace(&format!("{}…", &value[..cut]), &format!("{MASK}…"));
                text = text.replace(&format!("…{tail}"), &format!("…{MASK}"));
            }
        }
    }
    Masker::default().matches(&*CREDENTIALS, &text)
}

/// Whether a wrong answer is a message that holds a secret. Digits and hex are results, whatever they spell.
pub fn is_echoed_in(answer: &Value) -> bool {
    match answer {
        Value::Text(text) => text.contains(|c: char| !c.is_ascii_hexdigit()) && hide(text) != *text,
        Value::List(items) => items.iter().any(is_echoed_in),
        _ => false,
    }
}

/// A reply without secrets. A result is left as it is, since it has yet to be judged.
pub fn hide_in_reply(mut reply: Reply<'_>) -> Reply<'_> {
    match &mut reply {
        Reply::Result(_) | Reply::Unasked(_) => {}
        Reply::Refusal(text)
        | Reply::Skip(text)
        | Reply::Malformed(text)
        | Reply::Crash(text)
        | Reply::Hang(text)
        | Reply::Unanswered(text) => *text = hide(text),
    }
    reply
}

/// Remarks on a verifier without secrets.
pub fn hide_in_remarks(mut remarks: Remarks) -> Remarks {
    for text in remarks.notes.iter_mut().chain(remarks.breaches.iter_mut().map(|breach| &mut breach.what)) {
        *text = hide(text);
    }
    remarks
}
