//! Results that ordinary rounds seldom give, such as a jackpot.

use indexmap::IndexMap;

use super::plan::{Plan, Shape, Words, share};
use super::sites::{Rank, Site};
use super::steps::{Stairs, last_word, period};
use super::survey::spread;
use crate::reference::expr::{Binary, Expr, Unary};
use crate::reference::{Answer, Gather, Rule};
use crate::vectors::family::{FLOOR_EDGES, RARE_RESULTS};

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
    expr.has(|part| {
        matches!(part, Expr::Unary(Unary::Round(_), _) | Expr::Binary(Binary::Min | Binary::Max, _))
            && part.has_word()
    })
}

/// Whether [`listed`] can work a formula out on every word.
pub(super) fn is_listable(rule: &Rule, site: &Site) -> bool {
    rule.map.as_ref().is_some_and(|map| !map.string && has_plateaus(&map.expr))
        && last_word(rule, site).is_some_and(|last| last < MAX_LISTED)
}

/// Each result of a formula, from working it out on every word.
fn listed(rule: &Rule, site: &Site) -> Option<Vec<Class>> {
    let (map, last) = (rule.map.as_ref()?, last_word(rule, site).filter(|_| is_listable(rule, site))?);
    let mut classes: IndexMap<u64, Vec<Words>> = IndexMap::new();
    for word in 0..=last {
        let runs = classes.entry(map.value(&site.vars(word.into())).to_bits()).or_default();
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

pub(super) fn add(rule: &Rule, site: &Site, plans: &mut Vec<Plan>) {
    let (Rank::Main, Some(last)) = (site.rank, last_word(rule, site)) else { return };
    let plan = |family, note: &str, words| {
        Plan::reads(rule, site, family, note, Vec::new(), words).modulo(rule, site)
    };
    let stairs = Stairs::new(rule, site);
    let mut classes = stairs.as_ref().map(steps).or_else(|| listed(rule, site)).unwrap_or_default();
    classes.retain(|(result, _)| result.is_finite());
    classes.sort_by(|a, b| a.0.total_cmp(&b.0));
    if stairs.is_none() {
        let runs = classes.iter().flat_map(|(_, runs)| runs);
        let ends: Vec<Words> =
            runs.flat_map(|run| [*run.start(), *run.end()]).map(|word| word..=word).collect();
        plans.push(plan(&FLOOR_EDGES, "the first or last word of a result", spread(&ends, 4 * MAX_RESULTS)));
    }
    if classes.len() > MAX_RESULTS {
        classes.drain(1..classes.len() - 1);
    }
    // The lowest and the highest word have vectors already.
    classes.retain(|(_, words)| period(rule, site).is_some() || *words != [0..=0] && *words != [last..=last]);
    for (result, words) in &classes {
        let rare = plan(&RARE_RESULTS, &format!("result {}", Answer::Number(*result)), spread(words, 8));
        let is_rare = share(words, 1) / share([&(0..=last)], 1) < RARE;
        plans.extend(is_rare.then(|| rare.copies(2).mined(true)));
    }
    if rule.collect.as_ref().is_some_and(|collect| collect.gather == Gather::Sum) {
        extreme_sums(rule, site, last, plans);
    }
}

/// Rounds in which every draw gives its least result, or every draw its greatest.
fn extreme_sums(rule: &Rule, site: &Site, last: u64, plans: &mut Vec<Plan>) {
    let (Some(map), Some(collect), Some(bits)) = (&rule.map, &rule.collect, rule.word_bits()) else { return };
    let classes = match Stairs::new(rule, site) {
        Some(stairs) => steps(&stairs),
        None => (0..=last.min(1 << 12))
            .map(|word| (map.value(&site.vars(word.into())), vec![word..=word]))
            .collect(),
    };
    let by_result = |a: &&Class, b: &&Class| a.0.total_cmp(&b.0);
    let (least, greatest) = (classes.iter().min_by(by_result), classes.iter().max_by(by_result));
    let draws = collect.count(&site.inputs).ok().and_then(|draws| i32::try_from(draws).ok()).unwrap_or(0);
    for (name, (_, words)) in
        [("least", least), ("greatest", greatest)].into_iter().filter_map(|(n, c)| Some((n, c?)))
    {
        let chance = (share(words, bits) / share([&(0..=last)], bits)).powi(draws);
        let shape = Shape::EveryDraw(words[0].clone());
        let plan = Plan::block(&RARE_RESULTS, format!("{}the {name} sum", site.label), chance, shape);
        plans.push(Plan { params: Some(site.inputs.clone()), period: period(rule, site), ..plan });
    }
}
