//! Ways to gather the draws of a round wrongly (clause 5).

use super::{Catalogue, Scope, THROWS};
use crate::reference::{Answer, Collect, Count, Gather, Pick, Rule, Stop};

fn stage(rule: &mut Rule) -> Option<&mut Collect> {
    rule.collect.as_mut()
}

/// JavaScript and Python count a negative index from the end, and `splice` drops a fraction.
pub(super) fn stray_index(index: &Answer, len: usize) -> Result<usize, Stop> {
    let index: isize = index.number().and_then(num_traits::cast).ok_or(THROWS)?;
    let at = if index < 0 { len.checked_add_signed(index) } else { Some(index.unsigned_abs()) };
    at.filter(|&at| at < len).ok_or(THROWS)
}

pub(super) fn add(catalogue: &mut Catalogue<'_>) {
    let Some(collect) = &catalogue.rule.collect else { return };
    let mut group = catalogue.group(Scope::Round, "5.1", "Make exactly as many draws as the rule does.");
    group.stage(stage, "one-draw-short", "You make one draw too few.", |collect| collect.off_by[0] = -1);
    if !matches!(collect.count, Count::Each(_)) {
        group.stage(stage, "one-draw-over", "You make one draw too many.", |collect| collect.off_by[0] = 1);
    }

    if let Gather::Pick(_, right) = collect.gather {
        let clause = if right == Pick::Remove { "5.3" } else { "5.4" };
        let mut group = catalogue.group(Scope::Round, clause, "Pick the items as the rule does.");
        for (like, how, name, does) in [
            (
                Pick::Remove,
                Pick::SwapRemove,
                "gap-filled-from-the-end",
                "move the last item into the place of the drawn one",
            ),
            (
                Pick::Remove,
                Pick::SwapFirst,
                "gap-filled-from-the-start",
                "swap the drawn item with the first one left",
            ),
            (
                Pick::Remove,
                Pick::Replace,
                "drawn-with-replacement",
                "leave a drawn item in, so that it can come up again",
            ),
            (
                Pick::Shuffle,
                Pick::Remove,
                "removed-not-shuffled",
                "remove items one by one, where the rule shuffles",
            ),
            (
                Pick::Shuffle,
                Pick::ShuffleAll,
                "shuffle-from-all",
                "swap each place with any other, not one at or before it",
            ),
            (
                Pick::Shuffle,
                Pick::ShuffleKeepLast,
                "shuffle-keeps-the-last",
                "keep the end of the shuffled list",
            ),
        ] {
            if like == right {
                group.stage(stage, name, format!("You {does}."), move |collect| {
                    if let Gather::Pick(_, pick) = &mut collect.gather {
                        *pick = how;
                    }
                });
            }
        }
        let mut group = catalogue.group(Scope::Round, clause, "Draw from all the items that are left.");
        let says = "You draw from one item fewer than are left, so the last is never drawn.";
        group.stage(stage, "draw-bound-one-lower", says, |collect| collect.off_by[1] = -1);
    }

    if collect.gather == Gather::Sum {
        return;
    }
    let mut group = catalogue.group(
        Scope::Order,
        "5.5",
        "Give the list in the order of the rule; sort numbers as numbers.",
    );
    let (name, says) = match collect.sort {
        true => ("list-unsorted", "You give the list as drawn, where the rule sorts it."),
        false => ("list-sorted", "You sort the list, where the rule gives it as drawn."),
    };
    group.stage(stage, name, says, |collect| collect.sort ^= true);
    let reorder = |order: fn(&mut Vec<Answer>)| {
        move |mut answer| {
            if let Answer::List(items) = &mut answer {
                order(items);
            }
            Ok(answer)
        }
    };
    let says = "You sort the list as text, as JavaScript's `sort` does by default.";
    group.result("list-sorted-as-text", says, reorder(|items| items.sort_by_cached_key(Answer::to_string)));
    group.result("list-reversed", "You give the list in reverse.", reorder(|items| items.reverse()));
}
