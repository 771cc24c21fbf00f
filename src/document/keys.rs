//! The keys that a file may have. One declaration checks a file, and gives its JSON Schema.

use std::ops::RangeInclusive;

use regex::Regex;

use super::{Checked, Node, Toml, suggest};

/// A key of a table.
#[derive(Clone, Debug)]
pub struct Key {
    pub name: String,
    pub takes: Takes,
    /// Help for an editor, which only the schema uses.
    #[cfg_attr(not(test), expect(dead_code, reason = "a test writes the schemas"))]
    pub about: String,
    /// The inherited keys that this one is an alternative to, and so drops.
    pub displaces: &'static [&'static str],
}

/// What a value may be.
#[derive(Clone, Debug)]
pub enum Takes {
    Text,
    /// Text that matches this pattern, and the pattern in words.
    Matching(&'static str, &'static str),
    Flag,
    Number,
    Integer(RangeInclusive<i64>),
    /// One of these words.
    Word(Vec<&'static str>),
    /// The words of a command.
    Words,
    List(Box<Takes>),
    /// The least and the greatest of something.
    Pair(Box<Takes>),
    /// A table of these keys, and an example of its contents.
    Table(Vec<Key>, &'static str),
    /// A table whose keys the user chooses.
    Named(Box<Takes>),
    /// The first of these that has the value's type.
    Either(Vec<Takes>),
    /// Whatever its reader takes.
    Anything,
}

pub fn key(name: &str, takes: Takes, about: &str) -> Key {
    Key { name: name.to_owned(), takes, about: about.to_owned(), displaces: &[] }
}

impl Key {
    pub fn displacing(self, displaces: &'static [&'static str]) -> Self {
        Self { displaces, ..self }
    }
}

impl Takes {
    pub fn list(self) -> Self {
        Self::List(Box::new(self))
    }

    /// The keys, if it is a table of known keys.
    pub fn keys(&self) -> &[Key] {
        if let Self::Table(keys, _) = self { keys } else { &[] }
    }

    /// The declaration of one of its keys.
    pub fn key(&self, name: &str) -> Option<&Key> {
        self.keys().iter().find(|key| key.name == name)
    }

    fn has_type_of(&self, node: &Node) -> bool {
        matches!(
            (self, &node.value),
            (Self::Text | Self::Matching(..) | Self::Word(_), Toml::Text(_))
                | (Self::Flag, Toml::Bool(_))
                | (Self::Number | Self::Integer(_), Toml::Integer(_) | Toml::Float(_))
                | (Self::List(_) | Self::Pair(_), Toml::List(_))
                | (Self::Table(..) | Self::Named(_), Toml::Table(_))
        )
    }

    /// Checks a value and all inside it. If `inherits`, any key may be `false`, which takes it away.
    pub fn check(&self, node: &Node, inherits: bool) -> Checked<()> {
        let check_entry = |takes: &Self, entry: &Node| {
            if inherits && entry.is_off() { Ok(()) } else { takes.check(entry, inherits) }
        };
        match self {
            Self::Text => node.text().map(drop),
            Self::Matching(pattern, words) => {
                match Regex::new(pattern).is_ok_and(|it| node.text().is_ok_and(|text| it.is_match(text))) {
                    true => Ok(()),
                    false => node.text().and_then(|_| node.fail(*words)),
                }
            }
            Self::Flag if !self.has_type_of(node) => node.fail("expected true or false"),
            Self::Number => node.number().map(drop),
            Self::Integer(range) => node.integer::<i64>(range.clone()).map(drop),
            Self::Word(words) if !words.contains(&node.text()?) => {
                node.fail(format!("unknown value; {}", suggest(node.text()?, words)))
            }
            Self::Words if node.text().is_ok() => node
                .fail(r#"no shell is involved, so a command is a list of words: ["node", "verifier.mjs"]"#),
            Self::Words => node.list(Node::text).map(drop),
            Self::List(item) => node.list(|node| item.check(node, inherits)).map(drop),
            Self::Pair(item) => {
                match node.list(|node| item.check(node, inherits).and_then(|()| node.number()))?[..] {
                    [least, greatest] if least < greatest => Ok(()),
                    _ => node.fail("expected [least, greatest], the second above the first"),
                }
            }
            Self::Table(_, example) if !self.has_type_of(node) => {
                node.fail(format!("expected a table, such as {{ {example} }}"))
            }
            Self::Table(keys, _) => {
                node.entries()?.iter().try_for_each(|(name, entry)| match self.key(name) {
                    Some(key) => check_entry(&key.takes, entry),
                    None => entry.fail_key(format!(
                        "unknown key; {}",
                        suggest(name, keys.iter().map(|key| &key.name))
                    )),
                })
            }
            Self::Named(takes) => node.entries()?.values().try_for_each(|entry| check_entry(takes, entry)),
            Self::Either(all) => {
                all.iter().find(|takes| takes.has_type_of(node)).unwrap_or(&all[0]).check(node, inherits)
            }
            Self::Flag | Self::Word(_) | Self::Anything => Ok(()),
        }
    }
}
