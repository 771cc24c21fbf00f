//! The edges of a rule. They belong to stages, so a user's scheme gets them with no new code.

mod amounts;
mod curve;
mod digests;
mod maker;
mod parameters;
mod plan;
mod rejections;
mod results;
mod seeds;
mod sites;
mod steps;
mod survey;
mod surveyed;
mod walk;

use std::collections::HashSet;

use indexmap::IndexMap;

use maker::Maker;
pub use parameters::is_offered;
pub use plan::{Plan, Shape, Words, probes, share};
pub use sites::{Rank, Site, sites};
pub use steps::period;
pub use survey::{Survey, Thoroughness};
pub use surveyed::{survey_table, surveys};

use crate::mine::{self, Finds};
use crate::scheme::Op;
use crate::vectors::Vector;

/// The digests that an op should be tried on, which can be forged or searched for.
pub fn plans(op: &Op) -> Vec<Plan> {
    let mut plans = Vec::new();
    digests::patterns(&op.rule, &mut plans);
    for (site, survey) in surveys(op) {
        digests::words(&op.rule, &site, &mut plans);
        rejections::add(&op.rule, &site, &mut plans);
        curve::add(&op.rule, &site, survey.as_deref(), &mut plans);
        results::add(&op.rule, &site, &mut plans);
    }
    plans.retain(|plan| !matches!(&plan.shape, Shape::Reads { last, .. } if last.is_empty()));
    plans
}

/// Whether a formula has steps that get no vectors, because it does not only rise or only fall.
pub fn has_unaimed_steps(op: &Op) -> bool {
    let has_steps = op.rule.map.as_ref().is_some_and(steps::has_steps);
    has_steps
        && sites(&op.rule)
            .iter()
            .all(|site| steps::Stairs::new(&op.rule, site).is_none() && !results::is_listable(&op.rule, site))
}

/// The edges of an op.
pub struct Edges {
    /// Their vectors.
    pub vectors: Vec<Vector>,
    /// Those that get no vector since the rule gives no result there, in a sentence for each reason.
    pub undefined: Vec<String>,
}

/// The edges of an op, with the vectors that have real seeds first.
pub fn vectors(op: &Op, seed: &str, finds: &Finds) -> Edges {
    let plans = plans(op);
    let Edges { mut vectors, undefined } = unmined(op, seed, &plans);
    let real = mine::real_seeds(op, &plans, finds);
    vectors.extend(
        real.into_iter().filter_map(|(edge, input)| Vector::new(&op.rule, input, Vec::new(), Some(edge))),
    );
    vectors.sort_by_key(|vector| !vector.forged.is_empty());
    let mut seen = HashSet::new();
    vectors.retain(|vector| seen.insert((vector.input.clone(), vector.family().name)));
    Edges { vectors, undefined }
}

/// The edges of an op, with the vectors that take no search.
pub fn unmined(op: &Op, seed: &str, plans: &[Plan]) -> Edges {
    let mut maker = Maker::new(op, seed, plans);
    seeds::add(&mut maker);
    parameters::add(&mut maker);
    amounts::add(&mut maker);
    let mut undefined: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for plan in plans {
        let (mut dice, mut why) = (maker.dice(plan.edge.family, &plan.edge.note), None);
        maker.vectors.extend(plan.forge_noting(&op.rule, &mut dice, &mut why));
        why.inspect(|why| undefined.entry(why).or_default().push(&plan.edge.note));
    }
    let sentence = |(why, notes): (&str, Vec<&str>)| match notes.len() {
        ..=3 => format!("{why}, on: {}", notes.join("; ")),
        all => format!("{why}, on: {}; and {} more", notes[..3].join("; "), all - 3),
    };
    Edges { vectors: maker.vectors, undefined: undefined.into_iter().map(sentence).collect() }
}
