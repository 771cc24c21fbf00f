//! TOML files that users write, read so that each mistake gets its line and a pointer at the spot.

pub mod keys;

use std::ops::{Range, RangeInclusive};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Context, anyhow, ensure};
use indexmap::IndexMap;
use regex::Regex;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::value::Value;

/// The most bytes in a scheme or config file.
pub const MAX_DOCUMENT_LEN: u64 = 1 << 20;

/// What is wrong in a file, and where.
#[derive(Debug)]
pub struct Mistake {
    /// The bytes at fault.
    pub span: Range<usize>,
    /// What is wrong, and what would be right.
    pub message: String,
}

/// A value, or a mistake in the file.
pub type Checked<T> = Result<T, Mistake>;

/// A value in a file.
#[derive(Clone, Debug)]
pub struct Node {
    pub value: Toml,
    /// Where it stands.
    pub span: Range<usize>,
    /// Where its key stands.
    pub key_span: Range<usize>,
}

/// A TOML value.
#[derive(Clone, Debug)]
pub enum Toml {
    Text(String),
    Integer(i64),
    Float(f64),
    Bool(bool),
    List(Vec<Node>),
    Table(IndexMap<String, Node>),
}

/// Reads a text file that is no longer than `limit` bytes.
pub fn read_text(path: &Path, limit: u64) -> anyhow::Result<String> {
    use std::io::Read;
    let (name, mut bytes) = (path.display(), Vec::new());
    (std::fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)))
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() as u64 <= limit,
        "{name} is larger than {} MiB, the limit for such a file",
        limit >> 20
    );
    let text = String::from_utf8(bytes).map_err(|_| anyhow!("{name} is not UTF-8 text: save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// The known word that `word` is most likely a misspelling of, as a question, or else all of them.
pub fn suggest<S: AsRef<str>>(word: &str, known: impl IntoIterator<Item = S>) -> String {
    let known: Vec<String> = known.into_iter().map(|word| word.as_ref().to_owned()).collect();
    let plain = |word: &str| {
        word.chars().take(100).filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase()
    };
    let distance = |other: &str| strsim::damerau_levenshtein(&plain(word), &plain(other));
    match known.iter().min_by_key(|other| distance(other)) {
        Some(near) if distance(near) <= near.len().div_ceil(4) => format!("did you mean `{near}`?"),
        Some(_) if known.len() > 50 => format!("there are {} and more", known[..50].join(", ")),
        Some(_) => format!("the choices are {}", known.join(", ")),
        None => "there are none".to_owned(),
    }
}

/// Patterns in a line that TOML refuses, and what would be right.
const HINTS: [(&str, &str); 8] = [
    ("^```", "take out the fence that was copied with the text"),
    (r"[\u00a0\u200b\u202f\u3000]", "this line has a space that is not a plain one: type it again"),
    (r"^[^\x22']*//|[\x22'\]}]\s*//", "a comment starts with #"),
    ("[`“”‘’]", "text goes in straight quotes"),
    (r"\d,\d{3}\b", "a number has no commas: write 1000000 or 1_000_000"),
    (r"=\s*[\d.]+\s*[*^/]", "a formula goes in quotes"),
    (r"(^|[{,])\s*\x22?\w+\x22?:\s", "write key = value, not key: value"),
    (r"=\s*\x22[^\x22]*\\", "write a backslash twice, or put the text in single quotes"),
];

impl Mistake {
    fn in_syntax(error: &toml::de::Error, text: &str) -> Self {
        let span = error.span().unwrap_or(0..0);
        let start = text[..text.floor_char_boundary(span.start)].rfind('\n').map_or(0, |end| end + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        let hint = HINTS.iter().find(|(hint, _)| Regex::new(hint).is_ok_and(|hint| hint.is_match(line)));
        let advice = hint.map(|(_, advice)| format!("; {advice}")).unwrap_or_default();
        Self { span, message: format!("{}{advice}", error.message()) }
    }

    /// The message with the line of `text` that it is about.
    pub fn render(&self, name: &str, text: &str) -> anyhow::Error {
        let span = text.floor_char_boundary(self.span.start)..text.ceil_char_boundary(self.span.end);
        let snippet = Snippet::source(text).path(name).annotation(AnnotationKind::Primary.span(span));
        let report = Level::ERROR.no_name().primary_title(&self.message).element(snippet);
        anyhow!(Renderer::plain().render(&[report]))
    }
}

impl Node {
    /// Parses a whole file, whose `format` must be `version`.
    pub fn parse(text: &str, version: i64) -> Checked<Self> {
        let table = DeTable::parse(text).map_err(|error| Mistake::in_syntax(&error, text))?;
        let root = Self::from_toml(&Spanned::new(0..0, DeValue::Table(table.into_inner())), 0..0)?;
        match root.get("format") {
            Some(Self { value: Toml::Integer(found), .. }) if *found == version => Ok(root),
            Some(other) => {
                other.fail(format!("this fairvec reads `format = {version}`; a later one needs an upgrade"))
            }
            None => root.fail(format!("the file must start with `format = {version}`")),
        }
    }

    fn from_toml(toml: &Spanned<DeValue<'_>>, key_span: Range<usize>) -> Checked<Self> {
        let span = toml.span();
        let mistake = |message: &str| Mistake { span: span.clone(), message: message.to_owned() };
        let value = match toml.get_ref() {
            DeValue::String(text) => Toml::Text(text.to_string()),
            DeValue::Boolean(value) => Toml::Bool(*value),
            DeValue::Float(float) => {
                Toml::Float(float.as_str().parse().map_err(|_| mistake("not a number"))?)
            }
            DeValue::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix())
                .map(Toml::Integer)
                .map_err(|_| mistake("this is too large for a number; if it is text, put it in quotes"))?,
            DeValue::Datetime(_) => {
                return Err(mistake("this reads as a date; if it is text, put it in quotes"));
            }
            DeValue::Array(items) => Toml::List(
                items.iter().map(|item| Self::from_toml(item, item.span())).collect::<Checked<_>>()?,
            ),
            DeValue::Table(table) => {
                let mut entries: Vec<_> = table.iter().collect();
                entries.sort_by_key(|(key, _)| key.span().start);
                let entry = |(key, value): (&Spanned<_>, _)| {
                    Ok((format!("{}", key.get_ref()), Self::from_toml(value, key.span())?))
                };
                Toml::Table(entries.into_iter().map(entry).collect::<Checked<_>>()?)
            }
        };
        Ok(Self { value, span, key_span })
    }

    /// A mistake at this value.
    pub fn fail<T>(&self, message: impl Into<String>) -> Checked<T> {
        Err(Mistake { span: self.span.clone(), message: message.into() })
    }

    /// A mistake at its key.
    pub fn fail_key<T>(&self, message: impl Into<String>) -> Checked<T> {
        Err(Mistake { span: self.key_span.clone(), message: message.into() })
    }

    /// A mistake at some bytes of this string.
    pub fn fail_within<T>(&self, within: Range<usize>, message: impl Into<String>) -> Checked<T> {
        // With escapes or triple quotes the offsets do not carry over, so the whole string is marked.
        let start = self.span.start + 1;
        let plain = self.text()?.len() + 2 == self.span.len();
        let span = if plain { start + within.start..start + within.end } else { self.span.clone() };
        Err(Mistake { span, message: message.into() })
    }

    /// The entries of a table.
    pub fn entries(&self) -> Checked<&IndexMap<String, Self>> {
        if let Toml::Table(entries) = &self.value {
            Ok(entries)
        } else {
            self.fail("expected a table, { key = value }")
        }
    }

    /// The value of a key of this table.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().ok()?.get(key)
    }

    /// The value of a key that this table must have.
    pub fn need(&self, key: &str) -> Checked<&Self> {
        self.get(key).map_or_else(|| self.fail(format!("`{key}` is missing")), Ok)
    }

    /// The value of a key, read by `read`, if it is there.
    pub fn optional<'a, T>(
        &'a self,
        key: &str,
        read: impl FnOnce(&'a Self) -> Checked<T>,
    ) -> Checked<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// The one of these keys that this table has, if any.
    pub fn one_of<'k>(&self, keys: &[&'k str]) -> Checked<Option<(&'k str, &Self)>> {
        let mut found = keys.iter().filter_map(|&key| Some((key, self.get(key)?)));
        match (found.next(), found.next()) {
            (Some((first, _)), Some((second, node))) => {
                node.fail_key(format!("give `{first}` or `{second}`, not both"))
            }
            (found, _) => Ok(found),
        }
    }

    /// Whether it is `false`, which takes an inherited key away.
    pub fn is_off(&self) -> bool {
        matches!(self.value, Toml::Bool(false))
    }

    /// Whether this table has a key that is true.
    pub fn flag(&self, key: &str) -> bool {
        matches!(self.get(key), Some(Self { value: Toml::Bool(true), .. }))
    }

    /// Whether this table has a key whose value is this word.
    pub fn is(&self, key: &str, word: &str) -> bool {
        self.get(key).is_some_and(|node| node.text().is_ok_and(|text| text == word))
    }

    /// The value of a key of this table, if it is a whole number of this type.
    pub fn whole<T: TryFrom<i64>>(&self, key: &str) -> Option<T> {
        self.get(key)?.as_whole()?.try_into().ok()
    }

    pub fn as_whole(&self) -> Option<i64> {
        if let Toml::Integer(value) = self.value { Some(value) } else { self.value().ok()?.integer() }
    }

    pub fn text(&self) -> Checked<&str> {
        if let Toml::Text(text) = &self.value { Ok(text) } else { self.fail("expected text in quotes") }
    }

    /// What its text stands for among these.
    pub fn choice<T: Clone>(&self, choices: &[(&str, T)]) -> Checked<T> {
        let text = self.text()?;
        match choices.iter().find(|(name, _)| *name == text) {
            Some((_, value)) => Ok(value.clone()),
            None => {
                self.fail(format!("unknown value; {}", suggest(text, choices.iter().map(|(name, _)| name))))
            }
        }
    }

    pub fn number(&self) -> Checked<f64> {
        self.value().ok().and_then(|value| value.number()).map_or_else(|| self.fail("expected a number"), Ok)
    }

    pub fn integer<T: TryFrom<i64>>(&self, range: RangeInclusive<i64>) -> Checked<T> {
        match self.as_whole().filter(|value| range.contains(value)).and_then(|value| value.try_into().ok()) {
            Some(value) => Ok(value),
            None => self.fail(format!("expected a whole number from {} to {}", range.start(), range.end())),
        }
    }

    /// The items of a list, each read by `read`.
    pub fn list<'a, T>(&'a self, read: impl FnMut(&'a Self) -> Checked<T>) -> Checked<Vec<T>> {
        let Toml::List(items) = &self.value else { return self.fail("expected a list, [a, b]") };
        items.iter().map(read).collect()
    }

    /// The value as JSON would hold it.
    pub fn value(&self) -> Checked<Value> {
        Ok(match &self.value {
            Toml::Text(text) => text.as_str().into(),
            Toml::Integer(value) => (*value).into(),
            Toml::Float(value) if value.is_nan() => return self.fail("expected a number"),
            Toml::Float(value) => (*value).into(),
            Toml::Bool(value) => (*value).into(),
            Toml::List(_) => self.list(Self::value)?.into(),
            Toml::Table(entries) => {
                let field = |(key, node): (&String, &Self)| Ok((key.clone(), node.value()?));
                Value::Record(entries.iter().map(field).collect::<Checked<_>>()?)
            }
        })
    }
}
