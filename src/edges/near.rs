//! Words at each distance from the steps of a formula. Which of them a verifier gets wrong shows how far its own
//! steps lie from the rule's, and so how often real play is wrong.
#![expect(clippy::cast_precision_loss, reason = "a reach is an estimate")]

use super::steps::Stairs;
use super::target::{DigestTarget, Words};
use super::walk::Walk;
use crate::engine::Rank;
use crate::random::SeededRng;
use crate::rule::Rule;
use crate::rule::expr::Arithmetic;
use crate::text::counted;
use crate::vector::family::{ARITHMETIC_TRAPS, FLOOR_EDGES};
use crate::vector::{Edge, Reach};

/// How many steps are sampled, each as often as real play lands on it.
const STEPS: usize = 12;
/// How many of the words that come closest to a step are taken.
const CLOSE_CALLS: usize = 128;

pub fn near_steps(rule: &Rule) -> Vec<DigestTarget<'_>> {
    let (mut targets, mut rng) = (Vec::new(), SeededRng::new(&["near"]));
    let sites = rule.draw_sites();
    let Some((site, stairs)) =
        sites.iter().filter(|site| site.rank == Rank::Main).find_map(|site| Some((site, Stairs::new(site)?)))
    else {
        return targets;
    };
    let mut add = |family, name: String, share: f64, words: Vec<Words>| {
        let target = DigestTarget::reads(site, family, "", Vec::new(), words).modulo(site);
        targets.push(DigestTarget { edge: Edge::new(family, name, Reach::share(share)), ..target });
    };
    let step_at = |place: u64| {
        let height = stairs.height(place);
        let end = stairs.first(place, place, |found| found > height).map_or(stairs.top, |next| next - 1);
        Some((stairs.reaching(height)?, end))
    };
    let steps: Vec<(u64, u64)> = (0..STEPS).filter_map(|_| step_at(rng.word(&(0..=stairs.top)))).collect();
    let span = |a: u64, b: u64| stairs.word(a).min(stairs.word(b))..=stairs.word(a).max(stairs.word(b));
    for (near, far) in [(0, 1)].into_iter().chain((0..31).map(|power| (1 << (2 * power), 4 << (2 * power)))) {
        let wide: Vec<_> = steps.iter().filter(|(first, last)| last - first >= far).collect();
        let share: f64 = wide.iter().map(|(first, last)| (far - near) as f64 / (last - first) as f64).sum();
        let starts = wide.iter().map(|(first, _)| span(first + near, first + far - 1)).collect();
        let ends = wide.iter().map(|(_, last)| span(last - near, last - (far - 1))).collect();
        for (end, words) in [("start", starts), ("end", ends)].into_iter().filter(|_| !wide.is_empty()) {
            let name = format!("within {} of the {end} of a step", counted(far, "word"));
            add(&FLOOR_EDGES, name, share / STEPS as f64, words);
        }
    }

    let value = stairs.map.expr.unrounded().unwrap_or(&stairs.map.expr);
    let distance = |&word: &u64| {
        let value =
            value.eval(Arithmetic::Double, &stairs.site.vars(word.into())).map_or(0.5, |it| it.double());
        (value - value.round()).abs().to_bits()
    };
    let starts = Walk::new(&stairs, 0).stretch(0);
    let mut words: Vec<u64> =
        starts.iter().flat_map(|step| [step.at - 1, step.at]).map(|at| stairs.word(at)).collect();
    words.sort_by_cached_key(distance);
    words.truncate(CLOSE_CALLS);
    let share = words.len() as f64 / stairs.top as f64;
    add(
        &ARITHMETIC_TRAPS,
        "among the words that come closest to a step".into(),
        share,
        words.into_iter().map(|it| it..=it).collect(),
    );
    targets
}
