//! Inputs that a verifier has fixed in its code, so that every vector must give them one value.

use anyhow::{Context, Result, bail, ensure};
use indexmap::{IndexMap, IndexSet};

use super::Op;
use crate::document::suggest;
use crate::rule::Param;

/// The text of each fixed input, under its name.
pub struct Pins<'a>(IndexMap<&'a str, &'a str>);

impl<'a> Pins<'a> {
    /// Reads `NAME=VALUE` settings.
    pub fn parse(settings: &'a [String]) -> Result<Self> {
        let mut pins = IndexMap::new();
        for text in settings {
            let (name, value) =
                text.split_once('=').with_context(|| format!("`set` is NAME=VALUE, not {text:?}"))?;
            ensure!(
                pins.insert(name.trim(), value).is_none_or(|earlier| earlier == value),
                "`set` fixes {:?} twice",
                name.trim()
            );
        }
        Ok(Self(pins))
    }

    /// Refuses a fixed input that none of these ops has.
    pub fn require_used<'o>(&self, ops: impl IntoIterator<Item = &'o Op>) -> Result<()> {
        let names: IndexSet<&str> =
            ops.into_iter().flat_map(|op| op.rule.params.iter()).map(|it| it.name.as_str()).collect();
        match self.0.keys().find(|name| !names.is_empty() && !names.contains(*name)) {
            Some(name) => bail!("there is no input {name:?} to set; {}", suggest(name, &names)),
            None => Ok(()),
        }
    }

    /// A copy of an op whose vectors give these inputs their values. Names that the op lacks are ignored.
    pub fn apply(&self, op: &Op) -> Result<Op> {
        let mut op = op.clone();
        op.rule.params = self.pin(op.rule.params.to_vec())?.into();
        Ok(op)
    }

    /// Gives those of some inputs that are fixed their values.
    pub fn pin(&self, mut params: Vec<Param>) -> Result<Vec<Param>> {
        for param in &mut params {
            if let Some(text) = self.0.get(param.name.as_str()) {
                param.pinned =
                    Some(param.kind.parse(text).or_else(|right| bail!("`{}` must be {right}", param.name))?);
            }
        }
        Ok(params)
    }
}
