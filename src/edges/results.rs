//! Results that ordinary rounds seldom give, such as a jackpot.

use indexmap::IndexMap;

use super::scan::spread;
use super::steps::{Stairs, last_word, period};
use super::target::{DigestPattern, DigestTarget, Words, count};
use crate::engine::{DrawSite, Rank};
use crate::rule::Rule;
use crate::rule::expr::{Binary, Expr, Function, Unary};
use crate::value::Value;
use crate::vector::family::{FLOOR_EDGES, RARE_RESULTS};
use crate::vector::{Edge, Reach};

/// A thousand ordinary rounds may well miss a result that is rarer than this.
const RARE: f64 = 1.0 / 200.0;
/// Of more results than this, only the least and the greatest get vectors of their own.
const MAX_RESULTS: usize = 64;
/// A formula that is no staircase is worked out on every word, if there are no more than this.
const MAX_LISTED: u64 = 1 << 20;

/// A result, and the runs of words that give it. After a remainder, a word stands for all that leave the same.
type Class = (f64, Vec<Words>);

/// Whether the formula can give one result for neighbouring words.
fn has_plateaus(expr: &Expr) -> bool {
    expr.has(&|part| {
        matches!(part, Expr::Unary(Unary::Round(_), _) | Expr::Binary(Binary::Min | Binary::Max, _))
            && part.has_word()
    })
}

/// Whether [`listed`] can work a formula out on every word.
pub(super) fn is_listable(site: &DrawSite<'_>) -> bool {
    !site.step.map.string
        && site.step.map.expr.is_curve()
        && has_plateaus(&site.step.map.expr)
        && last_word(site).is_some_and(|last| last < MAX_LISTED)
}

/// Each result of a formula, from working it out on every word.
fn listed(site: &DrawSite<'_>) -> Option<Vec<Class>> {
    let last = last_word(site).filter(|_| is_listable(site))?;
    let mut classes: IndexMap<u64, Vec<Words>> = IndexMap::new();
    for word in 0..=last {
        let runs = classes.entry(site.number(word).to_bits()).or_default();
        match runs.last_mut().filter(|run| run.end() + 1 == word) {
            Some(run) => *run = *run.start()..=word,
            None => runs.push(word..=word),
        }
    }
    Some(classes.into_iter().map(|(bits, runs)| (f64::from_bits(bits), runs)).collect())
}

/// The lowest steps of a staircase, and its highest.
fn steps(stairs: &Stairs<'_>) -> Vec<Class> {
    let after = |place: u64| stairs.first(place, place, |height| height > stairs.height(place));
    let lowest = std::iter::successors(Some(0), |&start| after(start)).take(MAX_RESULTS + 1);
    let last_defined = stairs.first(0, stairs.top, f64::is_infinite).map_or(stairs.top, |place| place - 1);
    let mut starts: Vec<u64> = lowest.chain(stairs.reaching(stairs.height(last_defined))).collect();
    starts.sort_unstable();
    starts.dedup();
    let class = |start: u64| {
        let ends = [start, after(start).map_or(stairs.top, |next| next - 1)].map(|place| stairs.word(place));
        (stairs.height(start), vec![ends[0].min(ends[1])..=ends[0].max(ends[1])])
    };
    starts.into_iter().map(class).collect()
}

pub(super) fn add<'a>(rule: &Rule, site: &DrawSite<'a>, targets: &mut Vec<DigestTarget<'a>>) {
    let (Rank::Main, Some(last)) = (site.rank, last_word(site)) else { return };
    let target =
        |family, name: &str, words| DigestTarget::reads(site, family, name, Vec::new(), words).modulo(site);
    let stairs = Stairs::new(site);
    let mut classes = stairs.as_ref().map(steps).or_else(|| listed(site)).unwrap_or_default();
    classes.retain(|(result, _)| result.is_finite());
    classes.sort_by(|a, b| a.0.total_cmp(&b.0));
    if stairs.is_none() {
        let runs = classes.iter().flat_map(|(_, runs)| runs);
        let ends: Vec<Words> =
            runs.flat_map(|run| [*run.start(), *run.end()]).map(|word| word..=word).collect();
        targets.push(target(
            &FLOOR_EDGES,
            "the first or last word of a result",
            spread(&ends, 4 * MAX_RESULTS),
        ));
    }
    if classes.len() > MAX_RESULTS {
        classes.drain(1..classes.len() - 1);
    }
    // The lowest and the highest word have vectors already.
    classes.retain(|(_, words)| period(site).is_some() || *words != [0..=0] && *words != [last..=last]);
    for (result, words) in &classes {
        let rare =
            target(&RARE_RESULTS, &format!("result {}", Value::Number(*result).json()), spread(words, 8));
        let is_rare = count(words) / count([&(0..=last)]) < RARE;
        targets.extend(is_rare.then(|| rare.copies(2).mined(true)));
    }
    if matches!(*rule.body.result.expr, Expr::Call(Function::Sum, _)) {
        extreme_sums(site, last, targets);
    }
}

/// Rounds in which every draw gives its least result, or every draw its greatest.
fn extreme_sums<'a>(site: &DrawSite<'a>, last: u64, targets: &mut Vec<DigestTarget<'a>>) {
    let Some(collect) = &site.step.collect else { return };
    let classes = match Stairs::new(site) {
        Some(stairs) => steps(&stairs),
        None => (0..=last.min(1 << 12)).map(|word| (site.number(word), vec![word..=word])).collect(),
    };
    let by_result = |a: &&Class, b: &&Class| a.0.total_cmp(&b.0);
    let (least, greatest) = (classes.iter().min_by(by_result), classes.iter().max_by(by_result));
    let draws =
        collect.count.get(&site.vars(0)).ok().and_then(|draws| i32::try_from(draws).ok()).unwrap_or(0);
    for (name, (_, words)) in
        [("least", least), ("greatest", greatest)].into_iter().filter_map(|(n, c)| Some((n, c?)))
    {
        let chance = (count(words) / count([&(0..=last)])).powi(draws);
        let pattern = DigestPattern::EveryDraw(words[0].clone());
        let edge = Edge::new(&RARE_RESULTS, format!("{}the {name} sum", site.label), Reach::share(chance));
        let target = DigestTarget::block(Some(site.step), edge, pattern);
        targets.push(DigestTarget { params: Some(site.inputs.clone()), period: period(site), ..target });
    }
}
