//! The parts of an expression that are no arithmetic: names, conditions and lists.

use std::borrow::Cow;

use super::{Arithmetic, Expr, Function, Vars};
use crate::value::{NoResult, Value};

const NO_LIST: NoResult = NoResult::Undefined("the value is not a list of numbers");

impl Expr {
    /// Why an expression that divides by zero, or overflows a double, has no value.
    pub const NO_NUMBER: NoResult = NoResult::Undefined("the formula has no defined, finite value");

    /// Whether it surely gives a number, which [`Expr::eval`] then works out with no loss.
    pub fn is_arithmetic(&self) -> bool {
        match self {
            Self::Constant(_) | Self::Word | Self::Range | Self::Block | Self::Digest(_) => true,
            Self::Unary(..) | Self::Binary(..) | Self::Fused(_) => true,
            Self::Name(..) | Self::Literal(_) | Self::Compare(..) | Self::If(_) | Self::Call(..) => false,
        }
    }

    /// The expression's value, of any type. A number is rounded to a double.
    pub fn value<'a>(&'a self, arithmetic: Arithmetic, vars: &Vars<'a>) -> Result<Cow<'a, Value>, NoResult> {
        Ok(Cow::Owned(match self {
            Self::Name(slot, _) => {
                return vars.get(*slot).map(Cow::Borrowed).ok_or(NoResult::Undefined("a name has no value"));
            }
            Self::Literal(value) => return Ok(Cow::Borrowed(value)),
            Self::If(parts) => return Self::branch(parts, arithmetic, vars)?.value(arithmetic, vars),
            Self::Compare(comparison, pair) if !pair.iter().any(Self::is_arithmetic) => {
                let (a, b) = (pair[0].value(arithmetic, vars)?, pair[1].value(arithmetic, vars)?);
                let order = a.number().zip(b.number()).and_then(|(a, b)| a.partial_cmp(&b));
                comparison.holds(order.unwrap_or_else(|| a.order(&b))).into()
            }
            Self::Compare(..) => (self.eval(arithmetic, vars).ok_or(Self::NO_NUMBER)?.double() != 0.0).into(),
            Self::Call(function, arguments) => function.call(arguments[0].value(arithmetic, vars)?)?,
            _ => {
                let number = self.eval(arithmetic, vars).map(|number| number.double());
                number.filter(|number| number.is_finite()).ok_or(Self::NO_NUMBER)?.into()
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
}

impl Function {
    fn call(self, argument: Cow<'_, Value>) -> Result<Value, NoResult> {
        match self {
            Self::Sum => {
                let mut items = argument.items().ok_or(NO_LIST)?.iter();
                items.try_fold(0.0, |sum, item| Some(sum + item.number()?)).map(Value::Number).ok_or(NO_LIST)
            }
            Self::Sort => {
                let mut list = argument.into_owned();
                list.sort();
                Ok(list)
            }
        }
    }
}
