//! The stages of a round, at one of which a verifier leaves the rule.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Input,
    Hash,
    Read,
    Map,
    Collect,
    /// What is kept from one call to the next.
    State,
}

impl Stage {
    /// The stages of one call, in order.
    pub const OF_A_CALL: [Self; 5] = [Self::Input, Self::Hash, Self::Read, Self::Map, Self::Collect];

    /// The stage that a clause of `spec/stages.md` is about.
    pub(super) fn of_clause(clause: &str) -> Self {
        match clause.as_bytes() {
            [b'1', ..] => Self::Input,
            b"2.6" | b"4.1" | [b'3', ..] => Self::Read,
            [b'2', ..] => Self::Hash,
            [b'5', ..] => Self::Collect,
            _ => Self::Map,
        }
    }

    pub fn is_before_digest(self) -> bool {
        matches!(self, Self::Input | Self::Hash)
    }

    /// Where in a round it is, to end a sentence.
    pub fn place(self) -> &'static str {
        match self {
            Self::Input => "in taking an input",
            Self::Hash => "in what you hash",
            Self::Read => "in reading words from the digest",
            Self::Map => "on the way from a word to a result",
            Self::Collect => "in gathering the draws",
            Self::State => "in what you keep between calls",
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
