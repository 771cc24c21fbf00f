//! The names that an expression may use where it stands.

use std::sync::Arc;

use super::inputs::Inputs;
use super::tables::Tables;
use crate::document::{Checked, Node, Toml, suggest};
use crate::rule::Kind;
use crate::rule::expr::Expr;

#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub inputs: &'a Inputs,
    tables: &'a Tables,
    /// What each step so far has named, and `x`, `range` or `block` where they are known.
    names: Vec<(String, Expr)>,
    /// How many slots the inputs and those steps take.
    slots: usize,
}

impl<'a> Scope<'a> {
    pub fn new(inputs: &'a Inputs, tables: &'a Tables) -> Self {
        Self { inputs, tables, names: Vec::new(), slots: inputs.params.len() }
    }

    /// Gives the next slot a name.
    pub fn push(&mut self, name: &str) -> Expr {
        let expr = Expr::Name(self.slots, name.into());
        self.slots += 1;
        self.alias(name, expr.clone());
        expr
    }

    /// Lets a name stand for an expression.
    pub fn alias(&mut self, name: &str, expr: Expr) {
        self.names.push((name.to_owned(), expr));
    }

    /// This scope with one more name, if there is something for it to stand for.
    pub fn with(&self, name: &str, expr: Option<Expr>) -> Self {
        let mut scope = self.clone();
        scope.names.extend(expr.map(|expr| (name.to_owned(), expr)));
        scope
    }

    /// This scope with one more name, unless the scheme has its own use for that name.
    pub fn with_spare(&self, name: &str, expr: Option<Expr>) -> Self {
        let steps = self.names.iter().map(|(known, _)| known);
        let mut own = steps.chain(self.tables.keys()).chain(&self.inputs.known);
        self.with(name, expr.filter(|_| own.all(|known| known != name)))
    }

    /// What a name stands for, or what would be right in its place.
    pub fn find(&self, name: &str) -> Result<Expr, String> {
        let named =
            |name: &str| self.names.iter().rfind(|(known, _)| known == name).map(|(_, expr)| expr.clone());
        let found = named(name)
            .or_else(|| self.tables.get(name).cloned().map(Expr::Table))
            .or_else(|| self.inputs.find(name));
        found.ok_or_else(|| match name {
            "x" => "`x` is the word that `read` gave, and there is none here".to_owned(),
            "range" => "`range` needs a `collect` with `each`, `remove`, `shuffle` or `forward`".to_owned(),
            _ if named("x").is_some() && (name.len() == 1 || ["hash", "float", "word"].contains(&name)) => {
                "unknown name; the word that `read` gave is `x`, and a constant is written out".to_owned()
            }
            _ => {
                let known = self
                    .names
                    .iter()
                    .map(|(name, _)| name)
                    .chain(self.tables.keys())
                    .chain(&self.inputs.known);
                format!(
                    "unknown name (an input of your own is declared under [inputs]); {}",
                    suggest(name, known)
                )
            }
        })
    }

    /// The kind of the input that an expression names, if it names one.
    pub fn kind(&self, expr: &Expr) -> Option<&'a Kind> {
        Some(&self.inputs.params.get(expr.slot()?)?.kind)
    }

    /// A formula in quotes, or a whole number.
    pub fn expression(&self, node: &Node) -> Checked<Arc<Expr>> {
        if let Some(value) = node.as_whole() {
            return Ok(Arc::new(Expr::constant(i128::from(value))));
        }
        if let Toml::Float(value) = node.value {
            return node.fail(format!("a number with a point goes in quotes, as a formula: \"{value}\""));
        }
        self.parse(node, 0, node.text()?).map(Arc::new)
    }

    /// An expression that starts at `offset` in a string of the file.
    pub fn parse(&self, node: &Node, offset: usize, text: &str) -> Checked<Expr> {
        let expr = Expr::parse(text, &|name| self.find(name));
        let expr = expr.or_else(|error| {
            node.fail_within(offset + error.span.start..offset + error.span.end, error.message)
        })?;
        let is_no_number = |operand: &&Expr| {
            self.kind(operand).is_some_and(|it| !matches!(it, Kind::Integer(_) | Kind::Amount | Kind::Nonce))
        };
        let operands = expr.parts().into_iter().filter(|part| part.is_arithmetic()).flat_map(Expr::operands);
        match operands.into_iter().find(is_no_number).map(Expr::to_string) {
            Some(name) => {
                let start = offset + text.find(&name).unwrap_or(0);
                node.fail_within(start..start + name.len(), "this input is not a number")
            }
            None => Ok(expr),
        }
    }
}
