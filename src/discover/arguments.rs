//! The values of `args` that are worth trying for a function.

use fairvec_harness::Greeting;
use indexmap::IndexSet;

use super::names::{COMMITMENT, DIGEST, SPELLINGS, argument_for, orders};
use super::slots::{self, Constants};
use crate::rule::{Kind, Param, Rule};
use crate::verifier::Check;

/// First the op's own order and what the names of the parameters suggest, then all the rest.
pub(super) const TIERS: usize = 2;

/// A way to convert inputs: for each kind, the conversion that it gets.
type Style = fn(&Kind) -> Option<&'static str>;

const STYLES: [Style; 8] = [
    |_| None,
    |kind| (kind.is_hex() || *kind == Kind::Seed).then_some("bytes"),
    |kind| kind.is_seed().then_some("bytes"),
    |kind| matches!(kind, Kind::Nonce | Kind::Amount).then_some("text"),
    |kind| matches!(kind, Kind::Nonce | Kind::Integer(_)).then_some("big"),
    |kind| (*kind == Kind::Amount).then_some("number"),
    |kind| is_percentage(kind).then_some("hundredths"),
    |kind| if *kind == Kind::Amount { Some("number") } else { is_percentage(kind).then_some("hundredths") },
];

/// Whether it counts hundredths of a percent, as a roll, a target and a chance do.
fn is_percentage(kind: &Kind) -> bool {
    kind.bounds().is_some_and(|bounds| matches!(bounds.span().end(), 9999 | 10_000))
}

/// The check with each value of `args` in a tier, the plainest first.
pub(super) fn checks(
    check: &Check,
    rule: &Rule,
    game: &str,
    params: &[String],
    greeting: &Greeting,
    tier: usize,
) -> Vec<Check> {
    let function = check.name();
    let inputs: Vec<&Param> = rule.params.iter().filter(|param| param.pinned.is_none()).collect();
    let names: Vec<&str> = inputs.iter().map(|input| input.name.as_str()).collect();
    let layouts = |style| Layouts { inputs: &inputs, names: &names, game, params, style };
    let plain = names.join(", ");

    let mut tried: IndexSet<String> = IndexSet::new();
    if tier == 0 {
        tried.extend(check.shape.args.clone());
        tried.insert(plain.clone());
        tried.extend(layouts(STYLES[0]).by_name(params, false).iter().map(|call| call.join(", ")));
        // Every op that could take the digest is tried at once, or the first to fit would hide a better one.
        let takes_digest = params.first().is_some_and(|first| argument_for(first, &[]) == Some(DIGEST));
        tried.extend(takes_digest.then(|| DIGEST.to_owned()));
    } else {
        let changes = |style: Style| inputs.iter().any(|input| style(&input.kind).is_some());
        let styles = STYLES[1..].iter().copied().filter(|&style| changes(style));
        for layouts in [STYLES[0]].into_iter().chain(styles).map(layouts) {
            let calls = layouts.calls().into_iter().filter(|call| layouts.has_room_for(call.len()));
            tried.extend(calls.map(|call| call.join(", ")));
            tried.extend(layouts.on_instance(function, greeting));
        }
    }
    tried
        .into_iter()
        .map(|args| check.reshaped(|shape| shape.args = (args != plain).then_some(args)))
        .collect()
}

/// The ways to lay out an op's inputs, in one style, for one function.
struct Layouts<'a> {
    inputs: &'a [&'a Param],
    names: &'a [&'a str],
    /// The name of the op's game.
    game: &'a str,
    /// The function's parameters.
    params: &'a [String],
    style: Style,
}

impl Layouts<'_> {
    /// An argument in this style.
    fn arg(&self, arg: &str) -> String {
        let input = self.inputs.iter().find(|input| input.name == arg).map(|input| &input.kind);
        let kind = input.or((arg == DIGEST).then_some(&Kind::Hex));
        kind.and_then(self.style).map_or_else(|| arg.to_owned(), |form| format!("{form}({arg})"))
    }

    fn args(&self, args: &[&str]) -> Vec<String> {
        args.iter().map(|arg| self.arg(arg)).collect()
    }

    /// All the inputs in one object, under each spelling of their names.
    fn objects(&self) -> [String; 3] {
        SPELLINGS.map(|spell| slots::object(self.names.iter().map(|&name| (spell(name), self.arg(name)))))
    }

    fn has_room_for(&self, count: usize) -> bool {
        let is_open = self.params.last().is_none_or(|last| last.starts_with(['.', '*']));
        is_open || count <= self.params.len()
    }

    /// What the names of these parameters suggest, under each choice of constants.
    fn by_name(&self, params: &[String], wants_fillers: bool) -> Vec<Vec<String>> {
        let fill = |constants| slots::fill(params, self.names, &constants, |arg| self.arg(arg));
        Constants::choices(params, self.game, wants_fillers).into_iter().map(fill).collect()
    }

    /// The seeds in one object whose keys are not known, with the nonce in it or after it, and then the rest.
    fn seeds_first(&self) -> Vec<Vec<String>> {
        let [_, rest @ ..] = self.params else { return Vec::new() };
        let seeds = self.inputs.iter().take_while(|input| input.kind.is_seed()).count();
        let mut calls = Vec::new();
        for (spell, count) in SPELLINGS.iter().flat_map(|spell| [(spell, seeds + 1), (spell, seeds)]) {
            let keys: Vec<String> = self.names.iter().take(count).map(|name| spell(name)).collect();
            calls.extend(self.by_name(&[&[format!("{{{}}}", keys.join(","))], rest].concat(), true));
        }
        calls
    }

    /// The first inputs in one list, for a parameter such as `seeds`.
    fn seeds_listed(&self) -> Vec<Vec<String>> {
        let Some(at) = self.params.iter().position(|param| ["seeds", "inputs"].contains(&param.as_str()))
        else {
            return Vec::new();
        };
        let with_list = |count| {
            let mut params = self.params.to_vec();
            params[at] = format!("[{}]", self.names[..count].join(","));
            self.by_name(&params, false)
        };
        (2..=self.names.len().min(3)).flat_map(with_list).collect()
    }

    /// The arguments of a plain call.
    fn calls(&self) -> Vec<Vec<String>> {
        let orders = orders(self.names);
        let mut calls = self.by_name(self.params, false);
        calls.extend(orders.iter().map(|order| self.args(order)));
        calls.extend(self.objects().map(|object| vec![object]));
        calls.extend(self.by_name(self.params, true));
        calls.extend(self.seeds_first());
        calls.extend(self.seeds_listed());
        calls.extend(orders.iter().take(2).map(|order| self.args(&[&[COMMITMENT], &order[..]].concat())));
        // A cursor, before or after the parameters of the game.
        for at in [self.names.len().min(3), self.names.len()] {
            calls.push(self.args(&[&self.names[..at], &["0"], &self.names[at..]].concat()));
        }
        let game = self.inputs.iter().filter(|input| input.kind.bounds().is_some());
        let game: Vec<&str> = game.map(|input| input.name.as_str()).collect();
        calls.extend([self.args(&[DIGEST]), self.args(&[&[DIGEST], &game[..]].concat())]);
        calls
    }

    /// For a method: the inputs shared out among the constructor, the setters and the call.
    fn on_instance(&self, method: &str, greeting: &Greeting) -> Vec<String> {
        let Some((owner, _)) = method.rsplit_once('.') else { return Vec::new() };
        let setters = greeting.ops.iter().filter_map(|name| {
            let what = name.strip_prefix(owner)?.strip_prefix(".set")?;
            let arg = argument_for(what, self.names)?;
            Some((format!(".set{what}({})", self.arg(arg)), arg))
        });
        let mut layouts = Vec::from(self.objects().map(|object| format!("new({object})")));
        let constructor = greeting.params.get(&format!("{owner}.new")).map_or(&[][..], Vec::as_slice);
        let all = [constructor, self.params].concat();
        for args in [false, true].into_iter().flat_map(|wants_fillers| self.by_name(&all, wants_fillers)) {
            let (built, rest) = args.split_at(constructor.len().min(args.len()));
            let new = (!built.is_empty()).then(|| format!("new({})", built.join(", ")));
            layouts.push([new.as_slice(), rest].concat().join(", "));
        }
        for (steps, set) in [(Vec::new(), Vec::new()), setters.unzip()] {
            let rest: Vec<&str> = self.names.iter().copied().filter(|name| !set.contains(name)).collect();
            for args in orders(&rest).iter().take(2).map(|order| self.args(order)) {
                for built in (0..=args.len()).filter(|built| self.has_room_for(args.len() - built)) {
                    let new = (built > 0).then(|| format!("new({})", args[..built].join(", ")));
                    layouts.push([new.as_slice(), &steps, &args[built..]].concat().join(", "));
                }
            }
        }
        layouts
    }
}
