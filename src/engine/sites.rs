//! The draws of a round that are worth aiming at. Edges and mining see a rule as a list of these.

use super::Hooks;
use crate::random::SeededRng;
use crate::rule::expr::{Arithmetic, Vars};
use crate::rule::{Count, DrawView, Kind, Rule, top_word};
use crate::value::Value;

/// One draw of a round, with the game parameters that it is made under.
#[derive(Clone, Debug)]
pub struct DrawSite<'a> {
    /// The step that makes it.
    pub step: DrawView<'a>,
    /// The width of its words.
    pub bits: usize,
    /// Inputs with those parameters. Their seeds are of no account.
    pub inputs: Vec<Value>,
    /// What the steps before it have named, in one round with these inputs.
    pub named: Vec<Value>,
    /// How many draws its stream has served before it.
    pub draw: usize,
    /// How many things it picks from, or 0 if it is no pick.
    pub range: i64,
    pub rank: Rank,
    /// What sets it apart from the op's other sites, such as "range 37, draw 8, ". It may be empty.
    pub label: String,
}

/// How many rounds are played in search of one that gets to a step.
const TRIES: usize = 64;

/// Keeps how many draws a step's stream had served, and what had been named, when the step first began.
struct Arrival {
    step: usize,
    found: Option<(usize, Vec<Value>)>,
}

impl Hooks for Arrival {
    fn drawing(&mut self, step: usize, served: usize, named: &[Value]) {
        if step == self.step {
            self.found.get_or_insert_with(|| (served, named.to_vec()));
        }
    }
}

/// How much attention a site gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// A first draw under usual parameters: every edge, and real seeds.
    Main,
    /// A later draw.
    Later,
    /// Parameters that are allowed, but that no known game uses.
    Unusual,
}

impl DrawSite<'_> {
    /// The highest word.
    pub fn top(&self) -> u64 {
        top_word(self.bits)
    }

    /// What the word is reduced by here, if the formula takes a remainder.
    pub fn modulus(&self) -> Option<u64> {
        let modulus = self.step.map.modulus()?.eval(Arithmetic::Exact, &self.vars(0))?;
        u64::try_from(modulus.whole()?).ok().filter(|&modulus| modulus > 0)
    }

    /// What a formula sees here, for a word.
    pub fn vars(&self, x: i128) -> Vars<'_> {
        Vars { x, range: self.range, named: &self.named, ..Vars::of(&self.inputs) }
    }

    /// The number that a word gives here.
    pub fn number(&self, word: u64) -> f64 {
        self.step.map.number(&self.vars(word.into()))
    }

    /// The same step's draw of another index and range, under other inputs.
    fn moved(&self, inputs: &[Value], (draw, range): (usize, i64), rank: Rank, label: &str) -> Self {
        let label = if draw == 0 { label.to_owned() } else { format!("{label}draw {}, ", draw + 1) };
        Self { inputs: inputs.to_vec(), draw, range, rank, label, ..self.clone() }
    }
}

impl Rule {
    /// The sites of each step that reads words.
    pub fn draw_sites(&self) -> Vec<DrawSite<'_>> {
        let mut sites = Vec::new();
        for step in self.draws() {
            let Some(bits) = step.read.bits else { continue };
            let inputs = self.ordinary_inputs(&mut SeededRng::new(&["sites"]));
            let first = DrawSite {
                step,
                bits,
                inputs,
                named: Vec::new(),
                draw: 0,
                range: 0,
                rank: Rank::Main,
                label: String::new(),
            };
            sites.extend(match step.ranges_slot().filter(|&slot| slot < self.params.len()) {
                Some(position) => self.sites_by_range(first, position),
                None => self.sites_by_parameter(first),
            });
        }
        if !self.is_composite() {
            return sites;
        }
        sites.into_iter().filter_map(|site| self.placed(site)).collect()
    }

    /// What a round with these game parameters has done when it first gets to a step, if one does.
    fn arrival(&self, step: usize, setting: &[Value]) -> Option<Arrival> {
        let mut rng = SeededRng::new(&["arrival"]);
        (0..TRIES).find_map(|_| {
            let mut arrival = Arrival { step, found: None };
            drop(self.run_with(&self.inputs_like(setting, &mut rng), &[], &mut [&mut arrival]));
            arrival.found.is_some().then_some(arrival)
        })
    }

    /// A site of one step among several, counted from the start of its stream.
    fn placed<'a>(&self, site: DrawSite<'a>) -> Option<DrawSite<'a>> {
        let (served, named) = self.arrival(site.step.id, &site.inputs)?.found?;
        let label = if self.draws().len() > 1 {
            format!("{}, {}", site.step.name, site.label)
        } else {
            site.label.clone()
        };
        Some(DrawSite { draw: served + site.draw, named, label, ..site })
    }

    /// The bounds of the game parameter at a position, unless it is pinned.
    fn free_bounds(&self, position: usize) -> Option<&crate::rule::Bounds> {
        self.params.get(position).filter(|param| param.pinned.is_none())?.kind.bounds()
    }

    /// Where the input at `position` lists the range of each draw: a site for each range worth trying.
    fn sites_by_range<'a>(&self, first: DrawSite<'a>, position: usize) -> Vec<DrawSite<'a>> {
        let Some(bounds) = self.free_bounds(position) else {
            let range = first.inputs[position].items().and_then(|ranges| ranges.first()?.integer());
            return Vec::from_iter(range.map(|range| DrawSite { range, ..first }));
        };
        let per_block = first.step.draws_in_block();
        let usual = if bounds.values.is_empty() { vec![*bounds.span().end()] } else { bounds.values.clone() };
        let main = usual.iter().map(|&range| (0, range, Rank::Main));
        let later = [per_block - 1, per_block].into_iter().filter(|&draw| draw > 0);
        let unusual = [2, 8, 16, 31, 32].into_iter().flat_map(|power| (1 << power) - 1..=(1 << power) + 1);
        let unusual = unusual.filter(|range| bounds.offers(*range) && !usual.contains(range));
        let mut inputs = first.inputs.clone();
        main.chain(later.map(|draw| (draw, usual[0], Rank::Later)))
            .chain(unusual.map(|range| (0, range, Rank::Unusual)))
            .map(|(draw, range, rank)| {
                inputs[position] = vec![range; per_block + 2].into();
                first.moved(&inputs, (draw, range), rank, &format!("range {range}, "))
            })
            .collect()
    }

    /// The first site of a step under each setting that gives its formulas other numbers. The one with the most
    /// draws comes first, since it has every range that the others have.
    fn distinct_settings<'a>(
        &self,
        first: &DrawSite<'a>,
        given: Vec<(Vec<Value>, String)>,
    ) -> Vec<(DrawSite<'a>, String)> {
        let (step, choices) = (first.step, self.inputs_where(|kind| matches!(kind, Kind::Choice(_))));
        let mut all = given.clone();
        for &at in choices.iter().filter(|&&at| self.params[at].pinned.is_none()) {
            let Kind::Choice(names) = &self.params[at].kind else { continue };
            all.extend(names.iter().map(|name| {
                let mut inputs = given[0].0.clone();
                inputs[at] = name.as_str().into();
                (inputs, format!("{}{name}, ", given[0].1))
            }));
        }
        let arrive = |(inputs, label): (Vec<Value>, String)| {
            let named = self.arrival(step.id, &inputs).filter(|_| self.offers(&inputs))?.found?.1;
            Some((DrawSite { inputs, named, ..first.clone() }, label))
        };
        let mut sites: Vec<_> = all.into_iter().filter_map(arrive).collect();
        sites.sort_by_cached_key(|(site, _)| std::cmp::Reverse(notable_draws(site).len()));
        let slots: Vec<usize> = step
            .read
            .below
            .iter()
            .chain([&step.map.expr])
            .flat_map(|it| it.parts())
            .filter_map(|it| it.slot())
            .collect();
        let mut seen = std::collections::HashSet::new();
        sites.retain(|(site, _)| {
            seen.insert(Vec::from_iter(
                slots.iter().map(|&slot| site.vars(0).get(slot).and_then(Value::whole)),
            ))
        });
        sites
    }

    /// The notable draws of a long round, and the first draw under each value of a parameter in its formulas.
    fn sites_by_parameter<'a>(&self, mut first: DrawSite<'a>) -> Vec<DrawSite<'a>> {
        let step = first.step;
        if let Some(Count::Number(count)) = step.collect.as_ref().map(|collect| &collect.count)
            && let Some(position) = count.slot()
            && let Some(bounds) = self.free_bounds(position)
        {
            // A sorted board that is nearly full hides which item a draw took.
            let (min, max) = bounds.span().into_inner();
            let middle =
                Some(min.midpoint(max)).filter(|&middle| self.body.result.sorts() && bounds.offers(middle));
            let many = middle.unwrap_or(max.min(min.max(24)));
            first.inputs[position] = if bounds.offers(many) { many } else { max }.into();
        }
        let formulas = [step.read.below.as_ref(), Some(&step.map.expr)];
        let mut settings = Vec::new();
        for position in self.inputs_where(|kind| matches!(kind, Kind::Integer(_))) {
            let is_used = formulas.iter().flatten().any(|expr| expr.uses_slot(position));
            let Some(bounds) = self.free_bounds(position).filter(|_| is_used) else { continue };
            let ends = <[i64; 2]>::from(bounds.span().into_inner());
            for &value in if bounds.values.is_empty() { &ends[..] } else { &bounds.values[..] } {
                let mut inputs = first.inputs.clone();
                inputs[position] = value.into();
                settings.push((inputs, format!("{} {value}, ", self.params[position].name)));
            }
        }
        if settings.is_empty() {
            settings.push((first.inputs.clone(), String::new()));
        }
        if self.is_composite() {
            let mut found = self.distinct_settings(&first, settings).into_iter();
            let Some((widest, label)) = found.next() else { return Vec::new() };
            settings = [(widest.inputs.clone(), label)]
                .into_iter()
                .chain(found.map(|(site, label)| (site.inputs, label)))
                .collect();
            first = widest;
        }
        let (draws, mut sites) = (notable_draws(&first), Vec::new());
        for (nth, (inputs, label)) in settings.iter().enumerate() {
            for &draw in draws.iter().take(if nth == 0 { usize::MAX } else { 1 }) {
                sites.push(first.moved(
                    inputs,
                    draw,
                    if draw.0 == 0 { Rank::Main } else { Rank::Later },
                    label,
                ));
            }
        }
        sites
    }
}

/// The index and range of each draw from a pool, or else of the draws at the ends of a step and of its first block.
fn notable_draws(site: &DrawSite<'_>) -> Vec<(usize, i64)> {
    let (step, vars) = (site.step, site.vars(0));
    let count = step.collect.as_ref().map_or(1, |collect| collect.count.get(&vars).unwrap_or(0));
    if let Some(Count::Each(list)) = step.collect.as_ref().map(|collect| &collect.count) {
        let ranges = list
            .value(Arithmetic::Exact, &vars)
            .map(|list| Vec::from_iter(list.leaves().into_iter().filter_map(Value::integer)));
        return ranges.unwrap_or_default().into_iter().enumerate().take(64).collect();
    }
    let Some(pool) = step.pool() else {
        let ends = [0, step.draws_in_block() - 1, step.draws_in_block(), count.saturating_sub(1)];
        return (0..count).filter(|draw| ends.contains(draw)).map(|draw| (draw, 0)).collect();
    };
    let items =
        pool.items.value(Arithmetic::Exact, &vars).ok().and_then(|it| it.items()?.len().try_into().ok());
    let ranges = (2..=items.unwrap_or(0)).rev().enumerate();
    ranges.take(if pool.pick.draws_all { 64 } else { count.min(64) }).collect()
}
