//! From the tables of an op to the steps of its rule. The keys have been checked against their declarations.

use std::sync::Arc;

use super::inputs::{Inputs, require_name};
use super::scope::Scope;
use super::tables::Tables;
use super::{inherit, stages, streams};
use crate::document::{Checked, Node, Toml};
use crate::rule::expr::{Arithmetic, Comparison, Expr, Function};
use crate::rule::{Action, Block, Formula, Kind, Param, Repeat, Rule, Step, Stream};

/// The most steps in an op, those inside repeats included.
const MAX_STEPS: usize = 64;
/// What the op's own draw, or digest, is called in its steps and its result.
const DRAWN: &str = "drawn";

/// A rule, and the table of each of its draws with all that the draw inherits.
pub(super) struct Lowered {
    pub rule: Rule,
    pub draws: Vec<Node>,
}

/// An op's inputs are those that it names, so it is read once to find them, and then again with just those.
pub(super) fn lower(op: &Node, tables: &Tables) -> Checked<Lowered> {
    let all = Inputs::all(op)?;
    if op.flag("win") {
        return Ok(Lowered { rule: bet(op, all.used(None, op)?.params.into())?, draws: Vec::new() });
    }
    let draft = Lowering::rule(op, &all, tables)?.rule;
    Lowering::rule(op, &all.used(Some(&draft), op)?, tables)
}

struct Lowering<'a> {
    op: &'a Node,
    streams: Vec<Stream>,
    /// The index of the stream of the op's own `derive`, once a step has used it.
    shared: Option<usize>,
    /// The names outside any repeat, which that stream may use.
    outermost: Scope<'a>,
    draws: Vec<Node>,
    steps: usize,
}

/// A block that is being read.
struct Open<'a> {
    scope: Scope<'a>,
    steps: Vec<Step>,
    is_outermost: bool,
}

impl Open<'_> {
    fn add(&mut self, name: &str, action: Action) -> Expr {
        self.steps.push(Step { name: name.into(), action });
        self.scope.push(name)
    }
}

impl<'a> Lowering<'a> {
    fn rule(op: &'a Node, inputs: &'a Inputs, tables: &'a Tables) -> Checked<Lowered> {
        let scope = Scope::new(inputs, tables);
        let offered = op.optional("offered", |node| scope.expression(node))?;
        let mut lowering = Self {
            op,
            streams: Vec::new(),
            shared: None,
            outermost: scope.clone(),
            draws: Vec::new(),
            steps: 0,
        };
        let mut open = Open { scope, steps: Vec::new(), is_outermost: true };
        if let Some(inner) = op.get("inner") {
            lowering.digest("inner", inner, &mut open)?;
        }
        let is_named =
            ["steps", "result"].iter().filter_map(|key| op.get(key)).any(|node| mentions(node, DRAWN));
        let is_own_stage_run = is_named
            || op.get("steps").is_none() && (op.get("result").is_none() || op.get("derive").is_some());
        if let Some(idle) = op.get("collect").filter(|_| !is_own_stage_run) {
            return idle.fail_key("no step names `drawn`, so this has no effect: move it into a step, or write `collect = false`");
        }
        let drawn = is_own_stage_run.then(|| lowering.stages(DRAWN, op, false, &mut open)).transpose()?;
        let body = lowering.block(op, open, drawn.map(|drawn| (DRAWN, drawn)))?;
        let params = inputs.params.as_slice().into();
        let rule = Rule { params, offered, streams: lowering.streams, body, open: Arc::default() };
        Ok(Lowered { rule, draws: lowering.draws })
    }

    /// The `steps` and the `result` of an op or a repeat. With no `result`, the last value is the result.
    fn block(
        &mut self,
        owner: &'a Node,
        mut open: Open<'a>,
        mut last: Option<(&'a str, Formula)>,
    ) -> Checked<Block> {
        let name = |open: &mut Open<'a>, last: Option<(&str, Formula)>| match last {
            // A name for a row of a table stays a lookup, so that the cells that are used through it are known.
            Some((name, formula))
                if formula == Formula::plain(Expr::clone(&formula.expr))
                    && (formula.expr.lookup().is_some() || formula.expr.slot().is_some()) =>
            {
                open.scope.alias(name, Expr::clone(&formula.expr));
            }
            Some((name, formula)) => _ = open.add(name, Action::Let(formula)),
            None => {}
        };
        for (key, node) in owner.optional("steps", Node::entries)?.into_iter().flatten() {
            name(&mut open, last.take());
            require_name(key, node)?;
            self.steps += 1;
            if self.steps > MAX_STEPS {
                return node.fail_key(format!("an op has {MAX_STEPS} steps at most"));
            }
            last = Some((key, self.step(key, node, &mut open)?));
        }
        let result = match owner.get("result") {
            Some(result) => {
                name(&mut open, last);
                stages::value(result, &open.scope)?
            }
            None => last
                .map_or_else(|| owner.fail("give some `steps` or a `result`"), |(_, formula)| Ok(formula))?,
        };
        Ok(Block { steps: open.steps, result })
    }

    /// Adds what a step has to do first, and gives the formula of its value.
    fn step(&mut self, name: &'a str, node: &'a Node, open: &mut Open<'a>) -> Checked<Formula> {
        if open.is_outermost {
            self.outermost = open.scope.clone();
        }
        let only = |keys: &[&str], kind: &str| match node
            .entries()?
            .iter()
            .find(|(key, _)| !keys.contains(&key.as_str()))
        {
            Some((_, stray)) => stray.fail_key(format!(
                "this does not belong in a step that {kind}, which takes {}",
                keys.join(", ")
            )),
            None => Ok(()),
        };
        let has = |keys: &[&str]| keys.iter().any(|key| node.get(key).is_some());
        if !matches!(node.value, Toml::Table(_)) {
            stages::value(node, &open.scope)
        } else if has(&["repeat"]) {
            only(
                &["repeat", "while", "index", "steps", "result", "derive", "read", "map", "collect"],
                "repeats",
            )?;
            let repeat = self.repeat(name, node, &open.scope)?;
            Ok(Formula::plain(open.add(name, Action::Repeat(repeat))))
        } else if has(&["double", "exact"]) {
            only(
                &["double", "exact", "clamp", "string", "undefined_from", "undefined_if"],
                "works out a formula",
            )?;
            stages::value(node, &open.scope)
        } else if has(&["hash", "hmac"]) {
            only(&["hash", "hmac", "key", "message"], "hashes")?;
            self.digest(name, node, open).map(Formula::plain)
        } else {
            only(&["derive", "read", "map", "collect"], "draws")?;
            self.stages(name, &inherit::stages(self.op, node)?, has(&["derive"]), open)
        }
    }

    fn repeat(&mut self, name: &'a str, node: &'a Node, outer: &Scope<'a>) -> Checked<Repeat> {
        let (times, mut scope) = (outer.expression(node.need("repeat")?)?, outer.clone());
        scope.push(name);
        let index = node.optional("index", |index| require_name(index.text()?, index).and(index.text()))?;
        scope.push(index.unwrap_or_default());
        let condition = node.optional("while", |condition| scope.expression(condition))?;
        let mut open = Open { scope, steps: Vec::new(), is_outermost: false };
        let has = |keys: &[&str]| keys.iter().any(|key| node.get(key).is_some());
        let draws = has(&["derive", "read", "map", "collect"]) || !has(&["steps", "result"]);
        let drawn = draws
            .then(|| self.stages(DRAWN, &inherit::stages(self.op, node)?, has(&["derive"]), &mut open))
            .transpose()?;
        Ok(Repeat { times, condition, body: self.block(node, open, drawn.map(|drawn| (DRAWN, drawn)))? })
    }

    fn digest(&mut self, name: &str, node: &Node, open: &mut Open<'a>) -> Checked<Expr> {
        self.streams.push(Stream::Hashed(streams::hashing(node, &open.scope)?));
        Ok(open.add(name, Action::Digest(self.streams.len() - 1)))
    }

    /// Runs `derive`, `read`, `map` and `collect`, as far as the table has them.
    fn stages(
        &mut self,
        name: &str,
        table: &Node,
        has_own_stream: bool,
        open: &mut Open<'a>,
    ) -> Checked<Formula> {
        super::checks::stages_are_there(table)?;
        let Some(derive) = table.get("derive") else { return stages::value(table.need("map")?, &open.scope) };
        let stream = match self.shared.filter(|_| !has_own_stream) {
            Some(shared) => shared,
            None => {
                self.streams.push(streams::stream(
                    derive,
                    if has_own_stream || open.is_outermost { &open.scope } else { &self.outermost },
                )?);
                self.streams.len() - 1
            }
        };
        self.shared = self.shared.or((!has_own_stream).then_some(stream));
        if table.get("read").is_none() {
            return Ok(Formula::plain(open.add(name, Action::Digest(stream))));
        }
        let mut draw = stages::draw(table, &self.streams[stream], &open.scope)?;
        (draw.id, draw.name, draw.stream, draw.restarts) =
            (self.draws.len(), name.into(), stream, has_own_stream);
        self.draws.push(table.clone());
        let drawn = open.add(name, Action::Draw(draw));
        let is_on = |key| table.get("collect").is_some_and(|collect| collect.get(key).is_some());
        Ok(match [("sum", Function::Sum), ("sort", Function::Sort)].into_iter().find(|(key, _)| is_on(key)) {
            Some((_, function)) => Formula {
                arithmetic: Arithmetic::Double,
                ..Formula::plain(Expr::Call(function, vec![drawn]))
            },
            None => Formula::plain(drawn),
        })
    }
}

/// Whether any text inside a value has this word.
pub(super) fn mentions(node: &Node, word: &str) -> bool {
    match &node.value {
        Toml::Text(text) => text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|found| found == word),
        // Inside a repeat that draws, the name is that repeat's own.
        Toml::Table(entries)
            if entries.contains_key("repeat")
                && ["derive", "read", "map", "collect"].iter().any(|key| entries.contains_key(*key)) =>
        {
            false
        }
        Toml::Table(entries) => entries.values().any(|entry| mentions(entry, word)),
        _ => false,
    }
}

/// A bet on "under" wins below the target, and one on "over" above it (clause 4.7).
fn bet(op: &Node, params: Arc<[Param]>) -> Checked<Rule> {
    let kinds: Vec<_> = params.iter().map(|param| &param.kind).collect();
    let ([Kind::Integer(rolls), Kind::Integer(_), Kind::Choice(_)], None, None) =
        (&kinds[..], op.get("derive"), op.get("map"))
    else {
        return op
            .need("win")?
            .fail_key("`win` takes three `inputs` (roll, target, side) and no other stage");
    };
    let [lowest, highest] =
        <[i64; 2]>::from(rolls.span().into_inner()).map(|roll| Expr::constant(i128::from(roll)));
    if lowest == highest {
        return op.need("inputs")?.fail("a roll takes two values at least");
    }
    let [roll, target, side] = [0, 1, 2].map(|slot| Expr::Name(slot, params[slot].name.as_str().into()));
    let is_under = side.compare(Comparison::Equal, Expr::literal("under"));
    let by_side = |under, over| is_under.clone().choose(under, over);
    let [below, above] =
        [Comparison::Less, Comparison::Greater].map(|how| roll.clone().compare(how, target.clone()));
    // No casino offers a bet that cannot win.
    let offered = target.compare(Comparison::Unequal, by_side(lowest, highest));
    let body = Block { steps: Vec::new(), result: Formula::plain(by_side(below, above)) };
    Ok(Rule { params, offered: Some(Arc::new(offered)), streams: Vec::new(), body, open: Arc::default() })
}
