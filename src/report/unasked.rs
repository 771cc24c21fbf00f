//! What a run did not ask, and so cannot vouch for.

use serde::Serialize;

use crate::vectors::Reach;

/// Why something went unasked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// The user's own options leave it out.
    Chosen,
    /// The verifier's interface cannot carry the input, or the rule lets the verifier refuse it.
    Uncarried,
    /// It takes a forged digest, which does not reach this verifier.
    Unforged,
    /// A slow verifier got a small set of vectors.
    LeftOut,
    /// The verifier skipped an input that its users could enter.
    Declined,
    /// The verifier could not be reached, or broke down so often that the run gave up.
    Lost,
}

/// Something of one op that went unasked, for one reason.
#[derive(Clone, Debug, Serialize)]
pub struct Unasked {
    /// The op.
    pub op: String,
    /// The verifier.
    pub verifier: String,
    /// What went unasked, or why.
    pub why: String,
    /// How many vectors, or 0 if it is no number of vectors, as the order of a list is not.
    pub count: u64,
    /// How often real play meets a bug that this could hide, unless it cannot or nothing tells.
    pub reach: Option<Reach>,
    /// The edge or the fault that has that reach.
    #[serde(skip)]
    pub hides: Option<String>,
    /// The kind of reason.
    #[serde(skip)]
    pub gap: Gap,
}

impl Unasked {
    /// A part of an op that the user's options leave out, and that any round has.
    pub fn chosen(op: &str, verifier: &str, why: impl Into<String>) -> Self {
        let (op, verifier, why) = (op.to_owned(), verifier.to_owned(), why.into());
        Self { op, verifier, why, count: 0, reach: Some(Reach::Share(1.0)), hides: None, gap: Gap::Chosen }
    }

    /// Whether the run is no pass because of it.
    pub fn is_serious(&self) -> bool {
        match self.gap {
            Gap::Chosen | Gap::Uncarried => false,
            Gap::Lost => true,
            Gap::Unforged | Gap::LeftOut | Gap::Declined => {
                self.reach.is_some_and(|it| !it.is_below(Reach::SERIOUS))
            }
        }
    }
}
