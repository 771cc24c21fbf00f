//! The catalogue of faults. A fault belongs to a part of a rule, so every op with that part has it.
//!
//! A fault edits the rule, or hooks into the engine, and the resulting [`Mutant`] runs like any rule.

mod arithmetic;
mod bounds;
mod catalogue;
mod cells;
mod collect;
mod derive;
mod encodings;
mod formula;
mod mutant;
mod nonces;
mod other_rules;
mod pasted;
mod read;
mod rejection;
mod reorder;
mod results;
mod seeds;
mod stage;
mod template;
mod turns;
mod unusual;
mod words;

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use catalogue::{Catalogue, Group};
pub use cells::wrong_cells;
pub use mutant::Mutant;
use mutant::{Hook, THROWS};
pub use other_rules::other_rules;
pub use stage::Stage;

use crate::document::suggest;
use crate::rule::expr::{Binary, Expr};
use crate::rule::{DrawView, Formula, Rule};
use crate::scheme::{Library, Op};
use crate::value::NoResult;

/// One way to get a rule wrong.
#[derive(Clone)]
pub struct Fault {
    /// A stable name, the same on every op. Baselines store it.
    pub name: String,
    /// What the verifier does, as a sentence to its author.
    pub says: String,
    /// The clause that it breaks.
    pub clause: &'static str,
    pub fix: &'static str,
    pub stage: Stage,
    pub scope: Scope,
    /// Faults of one group are other choices for one thing, so that no verifier has two of them.
    pub group: usize,
    /// Whether doubles in place of exact arithmetic is all that it is.
    pub is_doubles_for_exact: bool,
    /// Whether it is made only for diagnosis, so that no vector aims at it.
    pub is_unusual: bool,
    effect: Arc<dyn Fn(&mut Mutant) + Send + Sync>,
}

/// What a fault acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The inputs, so that a player can bring it about at will.
    Inputs,
    /// The way from one word to its number. A slight fault of this kind shows only beside a step.
    Curve,
    /// The bounds of that number.
    Clamp,
    /// The order of a list.
    Order,
    /// Anything else.
    Round,
}

impl Scope {
    /// Whether trying single words shows all that such a fault does.
    pub fn is_of_one_word(self) -> bool {
        matches!(self, Self::Curve | Self::Clamp)
    }
}

impl Fault {
    /// The rule with this fault.
    pub fn apply(&self, rule: &Rule) -> Mutant {
        self.add_to(rule.into())
    }

    /// A mutant with this fault too. Of two faults, add the earlier in the catalogue first.
    pub fn add_to(&self, mut mutant: Mutant) -> Mutant {
        let (hooks, params) = (mutant.hooks.len(), Arc::clone(&mutant.rule.params));
        (self.effect)(&mut mutant);
        mutant.is_edited |= mutant.hooks.len() == hooks || !Arc::ptr_eq(&params, &mutant.rule.params);
        mutant
    }
}

/// The rule with all of these faults, which are in the order of the catalogue.
pub fn combined<'a>(rule: &Rule, faults: impl IntoIterator<Item = &'a Fault>) -> Mutant {
    faults.into_iter().fold(rule.into(), |mutant, fault| fault.add_to(mutant))
}

/// The faults of an op, which its vectors aim at. Some may turn out never to change its result.
///
/// Its own casino's other rules for the game are among them. No other casino's are, so adding one moves no vector.
pub fn of(op: &Op) -> Vec<Fault> {
    let is_variant = |other: &&Op| other.scheme_name() == op.scheme_name() && other.game() == op.game();
    let variants = other_rules(op, Library::built_in().ops().iter().filter(is_variant));
    let faults = [variants, catalogued(op, None)].concat();
    faults.into_iter().filter(|fault| !op.is_order_free || fault.scope != Scope::Order).collect()
}

/// The usual faults of an op, and with `measured` numbers, the unusual ones too.
pub fn catalogued(op: &Op, measured: Option<&[f64]>) -> Vec<Fault> {
    let (rule, mut catalogue) = (&op.rule, Catalogue::new(&op.rule, measured));
    let draws = rule.draws();
    let (mut reads, mut formulas) = (Vec::<DrawView>::new(), Vec::<&Formula>::new());
    draws
        .iter()
        .filter(|draw| draw.read.output.is_none())
        .for_each(|&draw| reads.extend(reads.iter().all(|it| it.read != draw.read).then_some(draw)));
    for formula in rule.body.formulas() {
        let has_numbers =
            formula.expr.has(&|part| part.is_arithmetic()) && (rule.hashes() || rule.offered.is_none());
        let is_of_bytes = draws.iter().any(|it| it.read.is_of_bytes() && it.map == *formula);
        let is_meaning = draws.iter().any(|it| it.meaning.as_ref() == Some(formula));
        formulas.extend(
            (has_numbers && !is_of_bytes && !is_meaning && !formulas.contains(&formula)).then_some(formula),
        );
    }
    // The faults of a rule's first formula, and of its first way to read, have the plain names.
    let suffix = |nth: usize, step: &str| {
        if nth == 0 { String::new() } else { format!("-in-{}", step.replace('_', "-")) }
    };
    let curves = || {
        formulas
            .iter()
            .enumerate()
            .filter(|(_, formula)| formula.expr.is_arithmetic() && formula.expr.is_curve())
    };

    // Faults that replace a whole formula come first, so that a second fault can edit the replacement.
    for (nth, formula) in curves() {
        catalogue.suffix = suffix(nth, rule.step_of(formula));
        reorder::add(&mut catalogue, formula);
    }
    catalogue.suffix.clear();
    [seeds::add, nonces::add, pasted::add, encodings::add, derive::add]
        .iter()
        .for_each(|add| add(&mut catalogue));
    // A border on the wrong side is likelier than a constant that is off by just as much.
    turns::add(&mut catalogue);
    for (nth, &draw) in reads.iter().enumerate() {
        catalogue.suffix = suffix(nth, &draw.name);
        [read::add, rejection::add, words::add].iter().for_each(|add| add(&mut catalogue, draw));
    }
    for (nth, formula) in formulas.iter().enumerate() {
        catalogue.suffix = suffix(nth, rule.step_of(formula));
        if formula.expr.has_word()
            || formula.expr.has(&|part| matches!(part, Expr::Binary(Binary::Divide, _)))
            || !rule.is_composite()
        {
            [arithmetic::add, bounds::add].iter().for_each(|add| add(&mut catalogue, formula));
        }
        formula::add(&mut catalogue, formula);
    }
    for (nth, &draw) in draws.iter().filter(|draw| draw.collect.is_some()).enumerate() {
        catalogue.suffix = suffix(nth, &draw.name);
        collect::add(&mut catalogue, draw);
    }
    catalogue.suffix.clear();
    bounds::bets(&mut catalogue);
    results::add(&mut catalogue);
    if measured.is_some() {
        unusual::hashing(&mut catalogue);
        for (nth, &draw) in reads.iter().enumerate() {
            catalogue.suffix = suffix(nth, &draw.name);
            unusual::reading(&mut catalogue, draw);
        }
        for (nth, formula) in formulas.iter().enumerate() {
            catalogue.suffix = suffix(nth, rule.step_of(formula));
            unusual::formula(&mut catalogue, formula);
        }
        for (nth, &draw) in draws.iter().filter(|draw| draw.collect.is_some()).enumerate() {
            catalogue.suffix = suffix(nth, &draw.name);
            unusual::collecting(&mut catalogue, draw);
        }
        catalogue.suffix.clear();
        unusual::results(&mut catalogue);
    }
    catalogue.into_faults()
}

/// Every fault that diagnosis tries on an op: other rules, the usual faults, and the unusual ones.
pub fn suspects(op: &Op, library: &Library, measured: &[f64]) -> Vec<Fault> {
    let usual: HashSet<String> = catalogued(op, None).into_iter().map(|fault| fault.name).collect();
    let all = catalogued(op, Some(measured)).into_iter();
    let all = all.map(|fault| Fault { is_unusual: !usual.contains(&fault.name), ..fault });
    other_rules(op, library.ops()).into_iter().chain(all).collect()
}

/// Every fault of an op that these names could mean, in the order of the catalogue.
pub fn known(op: &Op, library: &Library, names: &[String]) -> Vec<Fault> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:\d+\^)?\d+(?:\.\d+)?(?:e-?\d+)?").expect("a valid pattern"));
    let number = |text: &str| match text.split_once('^') {
        Some((base, power)) => Some(base.parse::<f64>().ok()?.powi(power.parse().ok()?)),
        None => text.parse().ok(),
    };
    let numbers = names.iter().flat_map(|name| NUMBER.find_iter(name)).filter_map(|it| number(it.as_str()));
    let numbers: Vec<f64> = numbers.flat_map(|number| [number, -number]).collect();
    let cells = names.iter().filter_map(|name| cells::named(&op.rule, name));
    suspects(op, library, &numbers).into_iter().chain(cells).collect()
}

/// For each op, its faults of these names. Each name must be that of a fault of some op.
pub fn named(ops: &[&Op], library: &Library, names: &[String]) -> anyhow::Result<Vec<Vec<Fault>>> {
    let known: Vec<_> =
        ops.iter().map(|op| if names.is_empty() { Vec::new() } else { known(op, library, names) }).collect();
    let all = || known.iter().flatten().map(|fault| &fault.name);
    if let Some(unknown) = names.iter().find(|name| !all().any(|known| known == *name)) {
        let lacks = if let [op] = ops {
            format!("{} has no fault", op.name)
        } else {
            "none of these ops has the fault".to_owned()
        };
        anyhow::bail!("{lacks} {unknown:?}; {}", suggest(unknown, all()));
    }
    Ok(known
        .into_iter()
        .map(|faults| faults.into_iter().filter(|it| names.contains(&it.name)).collect())
        .collect())
}

/// A row of a table of faults: a name, what the verifier does, and the change that this makes.
type Row<F> = (&'static str, &'static str, F);

/// `value`, unless the verifier throws.
fn unless<T>(throws: bool, value: T) -> Result<T, NoResult> {
    if throws { Err(THROWS) } else { Ok(value) }
}
