//! The parts of an expression that are no arithmetic: names, conditions, lists and tables (clauses 4.8 to 4.10).

use std::borrow::Cow;
use std::cmp::Ordering;

use super::eval::Items;
use super::{Arithmetic, Constant, Entry, Expr, Function, Note, Vars};
use crate::value::{NoResult, Value};

type Worked<'a> = Result<Cow<'a, Value>, NoResult>;

const NO_LIST: NoResult = NoResult::Undefined("a value that must be a list is none");
const NO_MEMBER: NoResult = NoResult::Undefined("a list or a table has nothing under that key");
const NO_NAME: NoResult = NoResult::Undefined("a name has no value");
const UNKNOWN_CELL: NoResult = NoResult::Undefined("the table's cell is not known");
const TOO_LONG: NoResult = NoResult::Undefined("a list has 4,096 items at most, and a text as many bytes");
const MAX_LEN: usize = 4096;

impl Expr {
    /// Why an expression that divides by zero, or overflows a double, has no value.
    pub const NO_NUMBER: NoResult = NoResult::Undefined("the formula has no defined, finite value");

    /// Whether it surely gives a number, which [`Expr::eval`] then works out with no loss.
    pub fn is_arithmetic(&self) -> bool {
        matches!(
            self,
            Self::Constant(_)
                | Self::Word
                | Self::Range
                | Self::Block
                | Self::Digest(_)
                | Self::Unary(..)
                | Self::Binary(..)
                | Self::Fused(_)
        )
    }

    /// Whether it is arithmetic on the word and on names, with no table, list or condition inside.
    pub fn is_curve(&self) -> bool {
        !self.has(&|part| !part.is_arithmetic() && part.slot().is_none())
    }

    /// The expression's value, of any type. A number is rounded to a double.
    pub fn value<'a>(&'a self, arithmetic: Arithmetic, vars: &Vars<'a>) -> Worked<'a> {
        Ok(Cow::Owned(match self {
            Self::Name(slot, _) => return vars.get(*slot).map(Cow::Borrowed).ok_or(NO_NAME),
            Self::Item(depth, _) => {
                return std::iter::successors(vars.items, |items| items.1)
                    .nth(*depth)
                    .map(|items| Cow::Borrowed(items.0))
                    .ok_or(NO_NAME);
            }
            Self::Literal(value) => return Ok(Cow::Borrowed(value)),
            _ if let Some(entry) = self.entry(arithmetic, vars) => return used(entry?, vars),
            Self::If(parts) => return Self::branch(parts, arithmetic, vars)?.value(arithmetic, vars),
            Self::Compare(comparison, pair) => {
                self.compared(pair, |order| comparison.holds(order), arithmetic, vars)?.into()
            }
            Self::For(_, parts) => {
                let mut items = Vec::new();
                Self::for_each(parts, arithmetic, vars, &mut |vars| {
                    parts[2].value(arithmetic, vars).map(|it| items.push(it.into_owned()))
                })?;
                Value::List(items)
            }
            Self::Record(names, fields) => {
                let field = |(name, field): (&String, &'a Self)| {
                    Ok((name.clone(), field.value(arithmetic, vars)?.into_owned()))
                };
                Value::Record(names.iter().zip(fields).map(field).collect::<Result<_, _>>()?)
            }
            Self::Call(function @ (Function::Band { .. } | Function::Weighted { .. }), pair) => {
                return pick(*function, pair, arithmetic, vars);
            }
            Self::Call(function, arguments)
                if !matches!(function, Function::Sum | Function::Product | Function::FromHex) =>
            {
                return self.call(
                    *function,
                    arguments.iter().map(|it| it.value(arithmetic, vars)).collect::<Result<_, _>>()?,
                    vars,
                );
            }
            _ => {
                let number = self.eval(arithmetic, vars).map(|number| number.double());
                number.filter(|number| number.is_finite()).ok_or(Self::NO_NUMBER)?.into()
            }
        }))
    }

    /// The entry that it stands for, if it is a lookup in a table.
    pub fn entry<'a>(
        &'a self,
        arithmetic: Arithmetic,
        vars: &Vars<'_>,
    ) -> Option<Result<&'a Entry, NoResult>> {
        let pair = match self {
            Self::Table(table) => return Some(Ok(table)),
            Self::Call(Function::Index, pair) => pair,
            _ => return None,
        };
        Some(pair[0].entry(arithmetic, vars)?.and_then(|outer| {
            let key = pair[1].value(arithmetic, vars)?;
            match outer.value.position(&key) {
                Some(at) => Ok(&outer.members[at]),
                None if outer.value == Value::Null => Err(UNKNOWN_CELL),
                None => {
                    vars.note(Note::Missing(outer, &key));
                    Err(NO_MEMBER)
                }
            }
        }))
    }

    /// Whether a condition is true, in exact arithmetic.
    pub fn holds(&self, vars: &Vars<'_>) -> Result<bool, NoResult> {
        self.holds_in(Arithmetic::Exact, vars)
    }

    fn holds_in(&self, arithmetic: Arithmetic, vars: &Vars<'_>) -> Result<bool, NoResult> {
        match *self.value(arithmetic, vars)? {
            Value::Bool(holds) => Ok(holds),
            _ => Err(NoResult::Undefined("a condition is neither true nor false")),
        }
    }

    /// The branch of an `if` that its condition chooses.
    pub(super) fn branch<'a>(
        parts: &'a [Self; 3],
        arithmetic: Arithmetic,
        vars: &Vars<'_>,
    ) -> Result<&'a Self, NoResult> {
        Ok(if parts[0].holds_in(arithmetic, vars)? { &parts[1] } else { &parts[2] })
    }

    /// Calls `each` with each item of a `for` that meets its condition.
    pub(super) fn for_each(
        [list, condition, _]: &[Self; 3],
        arithmetic: Arithmetic,
        vars: &Vars<'_>,
        each: &mut dyn FnMut(&Vars<'_>) -> Result<(), NoResult>,
    ) -> Result<(), NoResult> {
        for item in list.value(arithmetic, vars)?.items().ok_or(NO_LIST)? {
            let vars = Vars { items: Some(&Items(item, vars.items)), ..*vars };
            if condition.holds_in(arithmetic, &vars)? {
                each(&vars)?;
            }
        }
        Ok(())
    }

    fn compared(
        &self,
        pair: &[Self; 2],
        holds: impl Fn(Ordering) -> bool,
        arithmetic: Arithmetic,
        vars: &Vars<'_>,
    ) -> Result<bool, NoResult> {
        let (numbers, order) = if pair.iter().any(Self::is_arithmetic) {
            let (a, b) =
                pair[0].eval(arithmetic, vars).zip(pair[1].eval(arithmetic, vars)).ok_or(Self::NO_NUMBER)?;
            ([a.double(), b.double()], a.order(&b))
        } else {
            match (&*pair[0].value(arithmetic, vars)?, &*pair[1].value(arithmetic, vars)?) {
                (&Value::Number(a), &Value::Number(b)) => ([a, b], a.partial_cmp(&b)),
                (a, b) => {
                    let holds = holds(a.order(b));
                    vars.note(Note::Tested(self, a, holds));
                    return Ok(holds);
                }
            }
        };
        let order = order.ok_or(Self::NO_NUMBER)?;
        vars.note(Note::Compared(self, numbers, order));
        Ok(holds(order))
    }

    fn call<'a>(&self, function: Function, mut all: Vec<Cow<'a, Value>>, vars: &Vars<'_>) -> Worked<'a> {
        if let (Function::Index, [Cow::Borrowed(outer), key]) = (function, &all[..]) {
            return outer.position(key).and_then(|at| outer.member(at)).map(Cow::Borrowed).ok_or(NO_MEMBER);
        }
        let list = |at: usize| all[at].items().ok_or(NO_LIST);
        let whole = |at: usize| {
            all[at].integer().ok_or(NoResult::Undefined("a value that must be a whole number is none"))
        };
        let value = match function {
            Function::List => all.drain(..).map(Cow::into_owned).collect(),
            Function::Range => (whole(0)?..=whole(1)?).take(MAX_LEN + 1).collect(),
            Function::Index => {
                all[0].position(&all[1]).and_then(|at| all[0].member(at)).ok_or(NO_MEMBER)?.clone()
            }
            Function::Slice => {
                let [from, to] = [whole(1)?, whole(2)?].map(|at| usize::try_from(at).unwrap_or(usize::MAX));
                let of_text = all[0].text().and_then(|text| text.get(from..to)).map(Value::from);
                of_text.or_else(|| Some(all[0].items()?.get(from..to)?.to_vec().into())).ok_or(NO_MEMBER)?
            }
            Function::In => {
                let holds = list(1)?.iter().any(|item| item.accepts(&all[0]));
                vars.note(Note::Tested(self, &all[0], holds));
                holds.into()
            }
            Function::Len => {
                all[0].text().map_or_else(|| list(0).map(<[Value]>::len), |text| Ok(text.len()))?.into()
            }
            Function::Least => list(0)?.iter().min_by(|a, b| a.order(b)).ok_or(NO_MEMBER)?.clone(),
            Function::Greatest => list(0)?.iter().max_by(|a, b| a.order(b)).ok_or(NO_MEMBER)?.clone(),
            Function::Sort => {
                let (items, keys) = (list(0)?, list(all.len() - 1)?);
                let mut pairs: Vec<_> = keys.get(..items.len()).ok_or(NO_MEMBER)?.iter().zip(items).collect();
                pairs.sort_by(|a, b| a.0.order(b.0));
                if vars.watcher.is_some() && pairs.windows(2).any(|two| two[0].0 == two[1].0) {
                    vars.note(Note::Tie(self));
                }
                pairs.into_iter().map(|(_, item)| item.clone()).collect()
            }
            Function::Join if all[0].items().is_none() => {
                all.iter().map(|it| it.typed()).collect::<String>().into()
            }
            Function::Join => flattened(all.iter().map(Cow::as_ref))?,
            Function::Flatten => flattened(list(0)?.iter())?,
            Function::Refuse => return Err(NoResult::Refused("the rule refuses this round")),
            _ => return Err(NoResult::Undefined("the rule leaves this round open")),
        };
        let len = value.text().map_or(value.items().map_or(0, <[Value]>::len), str::len);
        if len > MAX_LEN { Err(TOO_LONG) } else { Ok(Cow::Owned(value)) }
    }
}

fn flattened<'a>(lists: impl Iterator<Item = &'a Value>) -> Result<Value, NoResult> {
    let lists: Vec<&[Value]> = lists.map(Value::items).collect::<Option<_>>().ok_or(NO_LIST)?;
    Ok(lists.into_iter().flatten().take(MAX_LEN + 1).cloned().collect())
}

fn used<'a>(entry: &'a Entry, vars: &Vars<'_>) -> Worked<'a> {
    vars.note(Note::Cell(entry));
    if entry.value == Value::Null { Err(UNKNOWN_CELL) } else { Ok(Cow::Borrowed(&entry.value)) }
}

/// `band(rows, number)` or `weighted(rows, number)`.
fn pick<'a>(function: Function, pair: &'a [Expr], arithmetic: Arithmetic, vars: &Vars<'_>) -> Worked<'a> {
    let rows = pair[0].entry(arithmetic, vars).unwrap_or(Err(NO_LIST))?;
    let number = pair[1].eval(arithmetic, vars).ok_or(Expr::NO_NUMBER)?;
    let is_past = |limit: &Constant, or_on: bool| {
        let order =
            Expr::Constant(limit.clone()).eval(arithmetic, vars).and_then(|limit| number.order(&limit));
        order.is_some_and(|order| order.is_gt() || or_on && order.is_eq())
    };
    let (row, column) = match function {
        Function::Band { strict } => {
            let bands =
                &rows.bands().ok_or(NoResult::Undefined("each row of a band is [least value, prize]"))?.0;
            let reached = bands[..bands.partition_point(|(least, _)| is_past(least, !strict))].last();
            // Code that tests with `>` gives the lowest prize to what passes no row.
            (reached.or(bands.first().filter(|_| strict)), 1)
        }
        _ => {
            let sums = &rows
                .weights(arithmetic)
                .ok_or(NoResult::Undefined("each weighted row is [item, weight]"))?
                .0;
            (
                sums.get(sums.partition_point(|(sum, _)| {
                    is_past(sum, function == Function::Weighted { strict: true })
                })),
                0,
            )
        }
    };
    let row = &rows.members[row.ok_or(NoResult::Undefined("the number falls into no row of the table"))?.1];
    vars.note(Note::Band(row));
    match row.members.get(column) {
        Some(cell) => used(cell, vars),
        None => Ok(Cow::Owned(row.path.last().map_or(Value::Null, |key| (**key).into()))),
    }
}
