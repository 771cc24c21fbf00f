//! The edges of a rule. They belong to its inputs and its draw sites, so a user's scheme needs no new code.

mod amounts;
mod curve;
mod digests;
mod forge;
mod maker;
mod near;
mod parameters;
mod rejections;
mod results;
mod scan;
mod scanned;
mod seeds;
mod steps;
mod target;
mod turns;
mod walk;
mod wide;

use indexmap::IndexMap;

pub use forge::probes;
use maker::Maker;
pub use near::near_steps;
pub use scan::{BoundaryScan, Thoroughness};
#[cfg(test)]
pub use scanned::scan_table;
pub use scanned::scans;
pub use target::{DigestPattern, DigestTarget, Words, count};
pub use turns::{Key, Played, Player, Turns, Witness, with_new_seeds};

use crate::scheme::Op;
use crate::text::visible;
use crate::vector::Vector;

/// The edges of an op.
pub struct Edges {
    pub vectors: Vec<Vector>,
    /// The edges that get no vector since the rule gives no result there, in a sentence for each reason.
    pub undefined: Vec<String>,
}

/// The digests that an op should be tried on, which can be forged or searched for.
pub fn targets(op: &Op) -> Vec<DigestTarget<'_>> {
    let mut targets = digests::patterns(&op.rule);
    for (site, scan) in scans(op) {
        digests::words(&site, &mut targets);
        rejections::add(&site, &mut targets);
        scan.inspect(|scan| curve::add(&site, scan, &mut targets));
        results::add(&op.rule, &site, &mut targets);
    }
    targets.retain(|target| !matches!(&target.pattern, DigestPattern::Reads { last, .. } if last.is_empty()));
    targets
}

/// Whether a formula has steps that get no vectors, because it neither only rises nor only falls.
pub fn has_unaimed_steps(op: &Op) -> bool {
    let sites = op.rule.draw_sites();
    sites.chunk_by(|a, b| a.step.id == b.step.id).any(|sites| {
        steps::has_steps(&sites[0].step.map)
            && !wide::is_wide(&sites[0])
            && sites.iter().all(|site| steps::Stairs::new(site).is_none() && !results::is_listable(site))
    })
}

/// The edges of an op, with the vectors that take no search.
pub fn unmined(op: &Op, seed: &str, targets: &[DigestTarget<'_>]) -> Edges {
    let mut maker = Maker::new(op, seed, targets);
    seeds::add(&mut maker);
    parameters::add(&mut maker);
    amounts::add(&mut maker);
    wide::add(&mut maker);
    let mut undefined: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for target in targets {
        let (mut rng, mut why) = (maker.rng(target.edge.family, &target.edge.name), None);
        maker.vectors.extend(target.forge_noting(&op.rule, &mut rng, &mut why));
        why.inspect(|why| undefined.entry(why).or_default().push(target.edge.note()));
    }
    let found = Turns::of(&op.rule);
    turns::add(&mut maker, &found);
    found.undefined.iter().for_each(|(why, name)| undefined.entry(why).or_default().push(name));
    let sentence = |(why, notes): (&str, Vec<&str>)| match notes.len() {
        ..=3 => format!("{why}, on: {}", notes.join("; ")),
        all => format!("{why}, on: {}; and {} more", notes[..3].join("; "), all - 3),
    };
    let open = op.rule.open.iter().map(|point| {
        let readings = point.rivals.len() + 1;
        format!(
            "any round on which the {readings} readings of an open point differ: {}",
            visible(&point.name)
        )
    });
    Edges { vectors: maker.vectors, undefined: open.chain(undefined.into_iter().map(sentence)).collect() }
}
