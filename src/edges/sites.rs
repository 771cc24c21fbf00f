//! The draws of a round that are worth aiming at.

use crate::random::Dice;
use crate::reference::expr::{Arithmetic, Expr, Vars};
use crate::reference::{Count, Gather, Input, Kind, Pick, Rule};
use crate::vectors::ordinary_inputs;

/// One draw, with the game parameters that it is made under.
#[derive(Clone, Debug)]
pub struct Site {
    /// Inputs with those parameters. Their seeds are of no account.
    pub inputs: Vec<Input>,
    /// Which draw of the round it is, from 0.
    pub draw: usize,
    /// Its `range`.
    pub range: i64,
    /// How much attention it gets.
    pub rank: Rank,
    /// What sets it apart from the op's other sites, such as "range 37, draw 8, ". It may be empty.
    pub label: String,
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

impl Site {
    /// What the word is reduced by here, if the formula takes a remainder.
    pub fn modulus(&self, rule: &Rule) -> Option<u64> {
        let modulus = crate::faults::modulus(rule)?.eval(Arithmetic::Exact, &self.vars(0))?;
        u64::try_from(modulus.whole()?).ok().filter(|&modulus| modulus > 0)
    }

    /// What a formula sees here, for a word.
    pub fn vars(&self, x: i128) -> Vars<'_> {
        Vars { x, range: self.range, inputs: &self.inputs }
    }
}

/// The sites of a rule. One that reads no words has none.
pub fn sites(rule: &Rule) -> Vec<Site> {
    let Some(read) = rule.read.as_ref().filter(|read| read.bits.is_some()) else { return Vec::new() };
    let mut inputs = ordinary_inputs(rule, &mut Dice::new(&["sites"]));
    let is_free = |position: usize| rule.params[position].pinned.is_none();
    let bounds = |position: usize| rule.params[position].kind.bounds().filter(|_| is_free(position));
    let per_block = read.per_block.unwrap_or_else(|| read.words_in(rule.digest_bits()));
    let site = |inputs: &[Input], draw, range, rank, label: String| {
        let label = if draw == 0 { label } else { format!("{label}draw {}, ", draw + 1) };
        Site { inputs: inputs.to_vec(), draw, range, rank, label }
    };
    let mut sites = Vec::new();

    if let Some(Count::Each(position)) = rule.collect.as_ref().map(|collect| collect.count) {
        let Some(bounds) = bounds(position) else {
            let Input::List(ranges) = &inputs[position] else { return sites };
            return ranges
                .first()
                .map(|&range| site(&inputs, 0, range, Rank::Main, String::new()))
                .into_iter()
                .collect();
        };
        let usual = if bounds.values.is_empty() { vec![*bounds.span().end()] } else { bounds.values.clone() };
        let unusual = [2, 8, 16, 31, 32].into_iter().flat_map(|power| (1 << power) - 1..=(1 << power) + 1);
        let unusual: Vec<i64> =
            unusual.filter(|range| bounds.offers(*range) && !usual.contains(range)).collect();
        let ranked = usual.iter().map(|&range| (range, 0, Rank::Main));
        let later = [per_block - 1, per_block]
            .into_iter()
            .filter(|&draw| draw > 0)
            .map(|draw| (usual[0], draw, Rank::Later));
        for (range, draw, rank) in
            ranked.chain(later).chain(unusual.iter().map(|&range| (range, 0, Rank::Unusual)))
        {
            inputs[position] = Input::List(vec![range; per_block + 2]);
            sites.push(site(&inputs, draw, range, rank, format!("range {range}, ")));
        }
        return sites;
    }

    if let Some(Count::Input(position)) = rule.collect.as_ref().map(|collect| collect.count)
        && let Some(bounds) = bounds(position)
    {
        // A sorted board that is nearly full hides which item a draw took.
        let (min, max) = bounds.span().into_inner();
        let is_sorted = rule.collect.as_ref().is_some_and(|collect| collect.sort);
        let middle = Some(min.midpoint(max)).filter(|&middle| is_sorted && bounds.offers(middle));
        inputs[position] = Input::Integer(middle.unwrap_or(max.min(min.max(24))).max(min));
        if !inputs[position]
            .integer()
            .and_then(|count| count.try_into().ok())
            .is_some_and(|count| bounds.offers(count))
        {
            inputs[position] = Input::Integer(max);
        }
    }
    let count = rule.collect.as_ref().map_or(1, |collect| collect.count(&inputs).unwrap_or(0));
    let draws: Vec<(usize, i64)> = match rule.collect.as_ref().map(|collect| &collect.gather) {
        Some(Gather::Pick(items, how)) => {
            let ranges = (2..=items.end() - items.start() + 1).rev().enumerate();
            ranges.take(if *how == Pick::Shuffle { 64 } else { count.min(64) }).collect()
        }
        _ => (0..count)
            .filter(|&draw| [0, per_block - 1, per_block, count - 1].contains(&draw))
            .map(|draw| (draw, 0))
            .collect(),
    };

    let formulas = [read.below.as_ref(), rule.map.as_ref().map(|map| &map.expr)];
    let in_formula = |at: usize| {
        formulas
            .iter()
            .flatten()
            .any(|expr| expr.has(|part| matches!(part, Expr::Input(found, _) if *found == at)))
    };
    let mut settings = Vec::new();
    for position in
        rule.inputs_where(|kind| matches!(kind, Kind::Integer(_))).into_iter().filter(|&at| in_formula(at))
    {
        let Some(bounds) = bounds(position) else { continue };
        let ends = <[i64; 2]>::from(bounds.span().into_inner());
        for &value in if bounds.values.is_empty() { &ends[..] } else { &bounds.values[..] } {
            let mut inputs = inputs.clone();
            inputs[position] = Input::Integer(value);
            settings.push((inputs, format!("{} {value}, ", rule.params[position].name)));
        }
    }
    if settings.is_empty() {
        settings.push((inputs, String::new()));
    }
    for (nth, (inputs, label)) in settings.iter().enumerate() {
        for &(draw, range) in draws.iter().take(if nth == 0 { usize::MAX } else { 1 }) {
            sites.push(site(
                inputs,
                draw,
                range,
                if draw == 0 { Rank::Main } else { Rank::Later },
                label.clone(),
            ));
        }
    }
    sites
}
