//! Fresh vectors that could show a fit to be wrong: where it parts from the rule, and from its rivals.

use super::fit::Fit;
use super::hashes::spread;
use super::inquiry::Inquiry;
use crate::edges::{BoundaryScan, DigestTarget, Thoroughness};
use crate::engine::Rank;
use crate::faults::{Fault, Mutant, Scope};
use crate::vector::Vector;
use crate::vector::family::ARITHMETIC_TRAPS;

/// How many fits are told apart.
const MOST_RIVALS: usize = 16;
/// How many vectors are asked on which rivals differ, and how many on which the first fit does from the rule.
const MOST_VECTORS: usize = 200;

pub(super) fn vectors(inquiry: &Inquiry<'_>, fits: &[Fit]) -> Vec<Vector> {
    let (profile, witness) = (inquiry.case.profile, &inquiry.case.witness);
    let most = witness.share(profile.affordable(MOST_VECTORS));
    if most == 0 {
        return Vec::new();
    }
    let fits = &fits[..fits.len().min(MOST_RIVALS)];
    let faults = fits.iter().flatten().map(|&at| &inquiry.faults[at]);
    let slight: Vec<&Fault> =
        faults.filter(|it| it.scope == Scope::Curve && witness.can_experiment()).collect();
    let traps = traps(inquiry, &slight[..slight.len().min(MOST_RIVALS / 2)]);
    let near_steps = if slight.is_empty() { &[] } else { profile.near_steps() };

    let rules: Vec<Mutant> = fits.iter().map(|fit| inquiry.rule_with(fit)).collect();
    let (mut between_rivals, mut from_rule) = (Vec::new(), Vec::new());
    for vector in
        profile.fresh_edges().iter().chain(&traps).filter(|it| witness.can_forge || it.forged.is_empty())
    {
        let mut outcomes = rules.iter().map(|rule| rule.run(&vector.input, &vector.forged));
        match outcomes.next() {
            Some(first) if outcomes.any(|other| other != first) => between_rivals.push(vector),
            Some(first) if first != inquiry.right.run(&vector.input, &vector.forged) => {
                from_rule.push(vector)
            }
            _ => {}
        }
    }
    let chosen = [spread(&between_rivals, most), spread(&from_rule, most)].concat();
    chosen.into_iter().chain(near_steps).cloned().collect()
}

/// Words that each of these faults gets wrong beside the lowest steps.
fn traps(inquiry: &Inquiry<'_>, faults: &[&Fault]) -> Vec<Vector> {
    let (rule, mut rng) = (&inquiry.case.subject.op.rule, inquiry.case.profile.rng("traps"));
    let sites = if faults.len() > 1 { rule.draw_sites() } else { Vec::new() };
    let Some(site) = sites.iter().find(|site| site.rank == Rank::Main) else { return Vec::new() };
    let runs = BoundaryScan::all_witnesses(rule, site, faults, Thoroughness::LowestSteps);
    let ends = runs
        .iter()
        .flat_map(|runs| spread(&Vec::from_iter(runs), 24))
        .flat_map(|run| [*run.start(), *run.end()]);
    let target =
        DigestTarget::reads(site, &ARITHMETIC_TRAPS, "a trap", Vec::new(), ends.map(|it| it..=it).collect());
    target.modulo(site).forge(rule, &mut rng)
}

/// Whether any vector tells two faulty rules apart, even one that cannot be asked.
pub(super) fn could_part(inquiry: &Inquiry<'_>, a: &Mutant, b: &Mutant) -> bool {
    let profile = inquiry.case.profile;
    let mut vectors = profile.near_steps().iter().chain(profile.fresh_edges().iter().rev());
    vectors.any(|vector| a.run(&vector.input, &vector.forged) != b.run(&vector.input, &vector.forged))
}
