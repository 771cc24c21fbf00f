//! What a run did not ask, and so cannot vouch for.

use serde::Serialize;

use crate::observation::Gap;
use crate::vector::Reach;

/// Something of one op that went unasked, for one reason.
#[derive(Clone, Debug, Serialize)]
pub struct Unasked {
    pub op: String,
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
    #[serde(skip)]
    pub gap: Gap,
}

impl Unasked {
    /// A part of an op that the user's options leave out, and that any round has.
    pub fn chosen(op: &str, verifier: &str, why: impl Into<String>) -> Self {
        let (op, verifier, why) = (op.to_owned(), verifier.to_owned(), why.into());
        Self { op, verifier, why, count: 0, reach: Some(Reach::Share(1.0)), hides: None, gap: Gap::Chosen }
    }

    /// The widest reach of some gaps, as a clause to end a sentence, or nothing.
    pub fn reach_clause(gaps: &[Self]) -> String {
        let reaches = gaps.iter().filter_map(|gap| Some((gap.reach?, gap.hides.as_ref())));
        match reaches.max_by(|a, b| a.0.weight().total_cmp(&b.0.weight())) {
            Some((reach, Some(hidden))) => format!(" (reach: {reach}, for {hidden})"),
            Some((reach, None)) => format!(" (reach: {reach})"),
            None => String::new(),
        }
    }

    /// Whether the run is no pass because of it.
    pub fn is_serious(&self) -> bool {
        match self.gap {
            Gap::Chosen | Gap::Uncarried | Gap::Excused => false,
            Gap::Lost => true,
            Gap::Unforged | Gap::LeftOut | Gap::Declined => {
                self.reach.is_some_and(|it| !it.is_below(Reach::SERIOUS))
            }
        }
    }
}
