//! Compares lists as lists.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::{Group, Placed};
use crate::diagnosis::hashes::spread;
use crate::engine::Event;
use crate::faults::Stage;
use crate::text::counted;
use crate::value::Value;

/// How many failures are compared.
const SAMPLE: usize = 100;
/// The furthest shift that is looked for.
const MAX_SHIFT: usize = 16;

/// The right list, and the verifier's.
type Pair = (Vec<Value>, Vec<Value>);

struct Lists(Vec<Pair>);

impl Lists {
    /// Whether a relation holds in nearly every round, over so many items that it is no chance.
    fn all(&self, holds: impl Fn(&[Value], &[Value]) -> bool) -> bool {
        let holding: Vec<&Pair> = self.0.iter().filter(|(right, got)| holds(right, got)).collect();
        holding.len() * 20 >= self.0.len() * 19
            && holding.iter().map(|(_, got)| got.len()).sum::<usize>() >= 24
    }

    fn any(&self, holds: impl Fn(&[Value], &[Value]) -> bool) -> bool {
        self.0.iter().any(|(right, got)| holds(right, got))
    }

    /// The first position at which any round differs.
    fn first_difference(&self) -> usize {
        let alike =
            |(right, got): &Pair| right.iter().zip(got).take_while(|(right, got)| right == got).count();
        self.0.iter().map(alike).min().unwrap_or(0)
    }
}

fn sorted(items: &[Value]) -> Vec<Value> {
    let mut items = items.to_vec();
    items.sort_by(Value::order);
    items
}

fn has_repeats(items: &[Value]) -> bool {
    items.iter().collect::<HashSet<_>>().len() < items.len()
}

/// Whether `late` is what `early` has after so many items, as far as both go.
fn is_shifted(early: &[Value], late: &[Value], by: usize) -> bool {
    early.iter().skip(by).zip(late).all(|(early, late)| early == late)
}

pub(super) fn place(group: &Group<'_>) -> Option<Placed> {
    let pair = |clue: &&crate::diagnosis::clue::Clue| {
        let (right, got) = clue.answers(group.rule)?;
        Some((right.items()?.to_vec(), got.items()?.to_vec()))
    };
    let lists = Lists(spread(&group.failures, SAMPLE).iter().map(pair).collect::<Option<_>>()?);
    let evidence = format!("that is so in the {} that were compared", counted(lists.0.len(), "failing list"));
    let found = |name: &str, clause, says: &str, fix| {
        Some(Placed::at(Stage::Collect).because(name, clause, says, fix).showing(evidence.clone()))
    };
    let (count_fix, order_fix) =
        ("Make exactly as many draws as the rule does.", "Give the list in the order of the rule.");
    let drops_repeats = |right: &[Value], got: &[Value]| {
        let distinct: IndexSet<&Value> = right.iter().collect();
        !has_repeats(got) && distinct.len() < right.len() && got.iter().take(distinct.len()).eq(distinct)
    };
    if lists.all(drops_repeats) {
        let says = "You leave out an item that has come up before, and the rule lets it repeat.";
        return found("repeats-dropped", "5.1", says, "Keep each draw, whatever came before it.");
    }
    let is_within = |part: &[Value], whole: &[Value]| {
        let mut whole = whole.iter();
        part.len() < whole.len() && part.iter().all(|item| whole.any(|other| other == item))
    };
    if lists.all(|right, got| is_within(got, right))
        || lists.0.iter().all(|(right, got)| got.is_empty() && !right.is_empty())
    {
        return found("list-short", "5.1", "Your list is the right one with items missing.", count_fix);
    }
    if lists.all(|right, got| is_within(right, got)) {
        return found("list-long", "5.1", "Your list is the right one with more items.", count_fix);
    }
    let is_long = |by: usize| {
        lists.0.iter().map(|(right, got)| right.len().min(got.len()).saturating_sub(by)).sum::<usize>() >= 48
    };
    for by in (1..=MAX_SHIFT).filter(|&by| is_long(by)) {
        for (name, how, is_late) in [("list-late", "late", true), ("list-early", "early", false)] {
            if lists.all(
                |right, got| if is_late { is_shifted(right, got, by) } else { is_shifted(got, right, by) },
            ) {
                let says =
                    format!("Your list starts {} {how}: it is the right one, shifted.", counted(by, "item"));
                let placed = found(name, "3.1", &says, "Read the first word for the first item.")?;
                return Some(Placed { stage: Some(Stage::Read), ..placed });
            }
        }
    }
    // A whole deck has the same items however it is shuffled.
    let has_choice = lists.any(|right, _| sorted(right) != sorted(&lists.0[0].0));
    if has_choice && lists.all(|right, got| sorted(right) == sorted(got)) {
        return found(
            "list-in-other-order",
            "5.5",
            "Your list has the right items in another order.",
            order_fix,
        );
    }
    later_block(group, &lists).or_else(|| pool(group, &lists))
}

/// The place of lists that are right for as long as the first block lasts.
fn later_block(group: &Group<'_>, lists: &Lists) -> Option<Placed> {
    let (draws, first) = (group.rule.rule.draws(), lists.first_difference());
    let [draw] = &draws[..] else { return None };
    let is_at_end = first >= draw.draws_in_block() && first.is_multiple_of(draw.draws_in_block());
    (is_at_end
        && draw.stream.has_blocks()
        && lists.0.len() >= 8
        && !draw.pool().is_some_and(|it| it.pick.draws_all))
    .then_some(())?;
    let evidence = format!(
        "the first {} are right in each failing list, and a new block is due there",
        counted(first, "item")
    );
    let says = format!("Your list goes wrong at item {}, where the rule takes a new block.", first + 1);
    let placed = Placed::default().because(
        "later-block-wrong",
        "2.4",
        says,
        "Move to the next block as the rule does.",
    );
    let clue = group.simplest();
    let blocks =
        clue.trace(group.rule).events.iter().filter(|event| matches!(event, Event::Hash(..))).count();
    let stage =
        clue.view.as_ref().map(|view| if view.aligned.len() < blocks { Stage::Hash } else { Stage::Read });
    Some(Placed { stage: stage.or(Some(Stage::Hash)), ..placed.showing(evidence) })
}

/// The place of lists that no picks from the rule's pool could give.
fn pool(group: &Group<'_>, lists: &Lists) -> Option<Placed> {
    let draws = group.rule.rule.draws();
    let [draw] = &draws[..] else { return None };
    // The rows of a tower are each drawn from a pool, and may well repeat.
    draw.pool().filter(|_| !lists.any(|right, _| right.iter().any(|item| !item.members().is_empty())))?;
    let all = group.inquiry.clues.iter().filter_map(|clue| clue.seen.vector.expected.as_ref()?.items());
    let known: HashSet<&Value> = all.flatten().collect();
    let found =
        |name: &str, says: String, fix| Some(Placed::at(Stage::Collect).because(name, "5.3", says, fix));
    if let Some(stray) = lists.0.iter().flat_map(|(_, got)| got).find(|item| !known.contains(item)) {
        let says = format!(
            "Your list can hold {}, which the rule's pool does not.",
            crate::text::shortened(&stray.json(), 40)
        );
        return found(
            "item-not-in-pool",
            says,
            "Fill the pool as the rule does, and draw only from what is in it.",
        );
    }
    if lists.any(|right, got| has_repeats(got) && !has_repeats(right)) {
        return found(
            "item-drawn-twice",
            "An item can come up twice in your list.".into(),
            "Take each drawn item out of the pool.",
        );
    }
    let first = lists.first_difference();
    (first > 0 && lists.0.len() >= 8 && group.ordinary().0 > 0).then_some(())?;
    let says = format!(
        "Your list is right up to item {first}, and then you pick from other items than the rule has left."
    );
    found("pool-differs-after-draw", says, "Take each drawn item out of the pool as the rule does.")
}
