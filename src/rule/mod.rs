//! A casino's rule as data: a short list of steps over streams of digests. The engine runs it.
//!
//! Clause numbers are those of `spec/stages.md`.

mod digest;
mod draw;
pub mod expr;
mod formula;
mod ordinary;
mod param;
mod stream;

use std::sync::Arc;

use indexmap::IndexSet;

pub use digest::{Digest, Endian, Forgery, Hash, top_word};
pub use draw::{
    BlockEnd, Collect, Count, DOUBLE_BITS, Draw, DrawIndex, DrawView, Exhausted, Pick, Pool, Read,
};
use expr::{Entry, Expr, Function, Vars};
pub use formula::{Exception, Formula, Multiple};
pub use param::{Bounds, Kind, MAX_DRAWS, Param, is_js_space, pasted_digits};
pub use stream::{Encoding, Hashing, Part, Seeding, Stream, Template, show_template};

use crate::value::Value;

/// How one op gets from its inputs to its result.
///
/// Expressions find a value by its *slot*: the inputs come first, and then what each step so far has named.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// The inputs, in positional order.
    pub params: Arc<[Param]>,
    /// What must hold of the inputs for a casino to offer the bet. No other inputs are asked.
    pub offered: Option<Arc<Expr>>,
    pub streams: Vec<Stream>,
    pub body: Block,
    /// What is not established of it (clause 6.4).
    pub open: Arc<[OpenPoint]>,
}

/// A part of a rule that can be read in more than one way.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenPoint {
    pub name: String,
    /// The whole rule under each other reading. A round on which one of these gives another outcome is undefined.
    pub rivals: Vec<Rule>,
}

/// Some steps, and the value that they come to.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub steps: Vec<Step>,
    pub result: Formula,
}

/// One value of a round, under a name that later steps can use.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub name: Arc<str>,
    pub action: Action,
}

/// How a step gets its value.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "a rule has few steps, and most of them draw")]
pub enum Action {
    /// The first digest of the stream at this index, in hex (clauses 2.5 and 2.6).
    Digest(usize),
    Draw(Draw),
    Let(Formula),
    Repeat(Repeat),
}

/// A list of what a block comes to, each time that it is run. The block has two more slots: the list so far,
/// and how many times it has run.
#[derive(Clone, Debug, PartialEq)]
pub struct Repeat {
    /// The most times that the block runs.
    pub times: Arc<Expr>,
    /// The block stops as soon as this is false.
    pub condition: Option<Arc<Expr>>,
    pub body: Block,
}

impl Block {
    /// Each step, with those inside a repeat after it.
    pub fn all_steps(&self) -> Vec<&Step> {
        let mut all = Vec::new();
        for step in &self.steps {
            all.push(step);
            if let Action::Repeat(repeat) = &step.action {
                all.extend(repeat.body.all_steps());
            }
        }
        all
    }

    fn draws_mut(&mut self) -> Vec<&mut Draw> {
        let mut draws = Vec::new();
        for step in &mut self.steps {
            match &mut step.action {
                Action::Draw(draw) => draws.push(draw),
                Action::Repeat(repeat) => draws.extend(repeat.body.draws_mut()),
                Action::Digest(_) | Action::Let(_) => {}
            }
        }
        draws
    }

    /// Each formula: those of the draws, and those around them.
    pub fn formulas(&self) -> Vec<&Formula> {
        let mut formulas = Vec::new();
        for step in &self.steps {
            match &step.action {
                Action::Draw(draw) => formulas.extend([&draw.map].into_iter().chain(&draw.meaning)),
                Action::Let(formula) => formulas.push(formula),
                Action::Repeat(repeat) => formulas.extend(repeat.body.formulas()),
                Action::Digest(_) => {}
            }
        }
        formulas.push(&self.result);
        formulas
    }

    /// The formulas of [`Block::formulas`], in the same order, to change.
    pub fn formulas_mut(&mut self) -> Vec<&mut Formula> {
        let mut formulas = Vec::new();
        for step in &mut self.steps {
            match &mut step.action {
                Action::Draw(draw) => formulas.extend([&mut draw.map].into_iter().chain(&mut draw.meaning)),
                Action::Let(formula) => formulas.push(formula),
                Action::Repeat(repeat) => formulas.extend(repeat.body.formulas_mut()),
                Action::Digest(_) => {}
            }
        }
        formulas.push(&mut self.result);
        formulas
    }

    /// Each expression that gives a value, a count, a pool or a condition, to change.
    pub fn expressions_mut(&mut self) -> Vec<&mut Arc<Expr>> {
        let mut all = Vec::new();
        for step in &mut self.steps {
            match &mut step.action {
                Action::Draw(draw) => {
                    all.extend(
                        [&mut draw.map].into_iter().chain(&mut draw.meaning).map(|formula| &mut formula.expr),
                    );
                    if let Some(Collect { count: Count::Number(count) | Count::Each(count), pool }) =
                        &mut draw.collect
                    {
                        all.extend([count].into_iter().chain(pool.iter_mut().map(|pool| &mut pool.items)));
                    }
                }
                Action::Let(formula) => all.push(&mut formula.expr),
                Action::Repeat(Repeat { times, condition, body }) => {
                    all.extend([times].into_iter().chain(condition).chain(body.expressions_mut()))
                }
                Action::Digest(_) => {}
            }
        }
        all.push(&mut self.result.expr);
        all
    }
}

impl Rule {
    /// Each step that draws, in the order of [`Draw::id`].
    pub fn draws(&self) -> Vec<DrawView<'_>> {
        let steps = self.body.all_steps().into_iter();
        let draws =
            steps.filter_map(|step| if let Action::Draw(draw) = &step.action { Some(draw) } else { None });
        draws.map(|draw| DrawView { draw, stream: &self.streams[draw.stream] }).collect()
    }

    /// The draws of [`Rule::draws`], to change.
    pub fn draws_mut(&mut self) -> Vec<&mut Draw> {
        self.body.draws_mut()
    }

    /// The expressions of [`Block::expressions_mut`], in the same order.
    pub fn expressions(&self) -> Vec<Arc<Expr>> {
        self.body.clone().expressions_mut().into_iter().map(|expr| expr.clone()).collect()
    }

    /// Replaces the outermost parts that `replace` has an answer for, in each of its expressions.
    pub fn rewrite(&mut self, mut replace: impl FnMut(&Expr) -> Option<Expr>) {
        self.body.expressions_mut().into_iter().for_each(|expr| *expr = Arc::new(expr.rewrite(&mut replace)));
    }

    /// The name of the step that has a formula, or "result".
    pub fn step_of(&self, formula: &Formula) -> &str {
        let has_it = |step: &&Step| match &step.action {
            Action::Draw(Draw { map: own, .. }) | Action::Let(own) => own == formula,
            Action::Repeat(repeat) => repeat.body.result == *formula,
            Action::Digest(_) => false,
        };
        self.body.all_steps().into_iter().find(has_it).map_or("result", |step| &step.name)
    }

    /// Each table that it uses, once.
    pub fn tables(&self) -> Vec<Arc<Entry>> {
        let mut tables = Vec::new();
        for part in self.expressions().iter().flat_map(|expr| expr.parts()) {
            if let Expr::Table(table) = part
                && !tables.contains(table)
            {
                tables.push(table.clone());
            }
        }
        tables
    }

    /// The texts in its tables and formulas, which are the names that a result can hold.
    pub fn labels(&self) -> IndexSet<String> {
        let (expressions, mut labels) = (self.expressions(), IndexSet::new());
        for part in expressions.iter().flat_map(|expr| expr.parts()) {
            match part {
                Expr::Literal(value) => {
                    labels.extend(value.leaves().into_iter().filter_map(Value::text).map(str::to_owned))
                }
                // A weighted pick from a record gives the key.
                Expr::Table(table) => labels.extend(table.cells().into_iter().filter_map(|cell| {
                    let key = cell.path.last().filter(|key| key.parse::<u64>().is_err());
                    cell.value.text().or(key.map(|key| &**key)).map(str::to_owned)
                })),
                _ => {}
            }
        }
        labels
    }

    /// Whether it has turns beyond those of one draw and its arithmetic: tables, conditions, or more steps that draw.
    pub fn is_composite(&self) -> bool {
        let is_simple = |part: &Expr| {
            part.is_arithmetic()
                || part.slot().is_some()
                || matches!(part, Expr::Literal(_))
                || matches!(part, Expr::Call(Function::Sum | Function::Sort, list) if list.len() == 1)
        };
        let is_generated = self.streams.iter().any(|stream| matches!(stream, Stream::Generated(..)));
        let repeats = self.body.steps.iter().any(|step| matches!(step.action, Action::Repeat(_)));
        is_generated
            || repeats
            || self.draws().len() > 1
            || self.expressions().iter().any(|expr| expr.has(&|part| !is_simple(part)))
    }

    /// Each stream that hashes, the first to be opened first.
    pub fn hashings(&self) -> impl Iterator<Item = &Hashing> {
        self.streams.iter().filter_map(Stream::hashing)
    }

    /// Whether a number in the result is given as decimal text (clause 6.2).
    pub fn gives_decimal_text(&self) -> bool {
        self.body.formulas().iter().any(|formula| formula.string)
    }

    /// Whether a round computes any hash, or seeds a generator.
    pub fn hashes(&self) -> bool {
        self.streams.iter().any(|stream| !matches!(stream, Stream::Given(_)))
    }

    /// The positions of the inputs whose kind passes the test.
    pub fn inputs_where(&self, test: impl Fn(&Kind) -> bool) -> Vec<usize> {
        (0..self.params.len()).filter(|&position| test(&self.params[position].kind)).collect()
    }

    /// Whether the input at a position goes into a digest, or is one.
    pub fn is_in_digest(&self, position: usize) -> bool {
        self.streams.contains(&Stream::Given(position))
            || self.hashings().any(|hashing| hashing.fields().any(|(field, _)| field.uses_slot(position)))
    }

    /// Whether the input at a position is used as the bytes that its hex stands for (clause 2.3).
    pub fn takes_bytes(&self, position: usize) -> bool {
        let is_decoded = |(field, encoding): (&Expr, Encoding)| {
            field.slot() == Some(position) && matches!(encoding, Encoding::Bytes | Encoding::Lossy)
        };
        self.streams.contains(&Stream::Given(position))
            || self.hashings().flat_map(Hashing::fields).any(is_decoded)
    }

    /// Whether these inputs give each pinned one its value.
    pub fn keeps_pins(&self, inputs: &[Value]) -> bool {
        self.params
            .iter()
            .zip(inputs)
            .all(|(param, input)| param.pinned.as_ref().is_none_or(|pinned| pinned == input))
    }

    /// Whether a casino offers the bet with these inputs.
    pub fn offers(&self, inputs: &[Value]) -> bool {
        self.offered.as_ref().is_none_or(|offered| offered.holds(&Vars::of(inputs)) == Ok(true))
    }

    /// The names of the inputs, with commas between them.
    pub fn input_names(&self) -> String {
        self.params.iter().map(|param| param.name.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// Puts named inputs in positional order, or says what is missing, unknown or of the wrong type.
    pub fn arrange<K: AsRef<str>>(&self, mut named: Vec<(K, Value)>) -> Result<Vec<Value>, String> {
        let mut inputs = Vec::with_capacity(named.len());
        for Param { name, kind, .. } in self.params.iter() {
            let found = named.iter().position(|(key, _)| key.as_ref() == name);
            let found =
                found.ok_or_else(|| format!("`{name}` is missing; the inputs are {}", self.input_names()))?;
            let input = named.swap_remove(found).1;
            kind.admits(&input).map_err(|right| format!("`{name}` must be {right}"))?;
            inputs.push(input);
        }
        match named.first() {
            Some((key, _)) => {
                Err(format!("{:?} is not an input; the inputs are {}", key.as_ref(), self.input_names()))
            }
            None => Ok(inputs),
        }
    }
}
