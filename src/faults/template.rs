//! A wrong formula written as text, with names for the parts that it takes from the right one.

use crate::rule::expr::Expr;

/// No value has this slot, so it marks a name that is still to be filled in.
const OPEN: usize = usize::MAX;

pub(super) struct WrongFormula(Expr);

impl WrongFormula {
    pub fn new(text: &str) -> Self {
        let open = |name: &str| Ok(if name == "x" { Expr::Word } else { Expr::Name(OPEN, name.into()) });
        Self(Expr::parse(text, &open).expect("the catalogue's formulas are valid"))
    }

    /// The formula with its names filled in.
    pub fn with(&self, parts: &[(&str, &Expr)]) -> Expr {
        self.0.rewrite(&mut |part| match part {
            Expr::Name(OPEN, name) => {
                parts.iter().find(|(key, _)| *key == &**name).map(|&(_, part)| part.clone())
            }
            _ => None,
        })
    }
}
