//! A verifier's own words for labels, booleans and the keys of a record: `rename`.

use std::collections::HashMap;

use anyhow::{Context, Result};

use crate::rule::Rule;

#[derive(Clone, Debug, Default)]
pub struct Words {
    /// Each label of the op, under its lower case.
    labels: HashMap<String, String>,
    /// The verifier's word, and the op's.
    renames: Vec<(String, String)>,
}

/// A key without what languages spell differently: `playerPoints` is `player_points`.
pub fn plain_key(key: &str) -> String {
    key.replace(['_', '-', ' '], "").to_lowercase()
}

impl Words {
    pub fn new(renames: &[String], rule: &Rule) -> Result<Self> {
        let pair = |text: &String| {
            let (theirs, ours) =
                text.rsplit_once('=').with_context(|| format!("`rename` is THEIRS=OURS, not {text:?}"))?;
            Ok((theirs.to_owned(), ours.to_owned()))
        };
        let (all, mut labels) = (rule.labels(), HashMap::new());
        // Labels that differ only in case must be given exactly.
        for label in all
            .iter()
            .filter(|label| all.iter().filter(|other| other.eq_ignore_ascii_case(label)).count() == 1)
        {
            labels.insert(label.to_lowercase(), label.clone());
        }
        Ok(Self { labels, renames: renames.iter().map(pair).collect::<Result<_>>()? })
    }

    /// The op's word for a whole word of the verifier's.
    pub fn renamed<'a>(&'a self, theirs: &'a str) -> &'a str {
        self.renames.iter().find(|(word, _)| word == theirs).map_or(theirs, |(_, ours)| ours)
    }

    /// The label that a verifier's text stands for, in any case. A part may be renamed too, as the suit of a card is.
    pub fn label(&self, theirs: &str) -> Option<String> {
        let in_parts = || {
            self.renames
                .iter()
                .filter(|(word, _)| !word.is_empty())
                .fold(theirs.to_owned(), |text, (word, ours)| text.replace(word, ours))
        };
        let whole = Some(self.renamed(theirs))
            .filter(|_| !self.labels.is_empty() || self.renamed(theirs) != theirs)?;
        let known =
            self.labels.get(&whole.to_lowercase()).or_else(|| self.labels.get(&in_parts().to_lowercase()));
        known.cloned().or((whole != theirs).then(|| whole.to_owned()))
    }
}
