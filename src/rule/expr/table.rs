//! A lookup table, in which every entry knows its own place, so that an edge or a finding can name it.

use std::sync::{Arc, OnceLock};

use num_traits::CheckedAdd;

use super::{Arithmetic, Constant};
use crate::value::Value;

/// A table, a row of one, or a cell.
#[derive(Debug)]
pub struct Entry {
    /// The table's name, and then the key at each level.
    pub path: Vec<Arc<str>>,
    pub value: Value,
    pub members: Vec<Entry>,
    bands: OnceLock<Option<Bands>>,
    /// The bands of its weights, summed in doubles and in floats.
    weights: [OnceLock<Option<Bands>>; 2],
}

/// Ascending limits, each with the position of its row.
#[derive(Debug)]
pub struct Bands(pub Vec<(Constant, usize)>);

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || (&self.path, &self.value) == (&other.path, &other.value)
    }
}

impl Entry {
    pub fn table(name: &str, value: Value) -> Arc<Self> {
        Arc::new(Self::new(vec![name.into()], value))
    }

    fn new(path: Vec<Arc<str>>, value: Value) -> Self {
        let member = |(at, member): (usize, &Value)| {
            let key = if let Value::Record(fields) = &value { fields[at].0.clone() } else { at.to_string() };
            Self::new([&path[..], &[key.into()]].concat(), member.clone())
        };
        let members = value.members().into_iter().enumerate().map(member).collect();
        Self { path, value, members, bands: OnceLock::new(), weights: Default::default() }
    }

    /// As a formula would look it up: `payouts[16][high][0]`.
    pub fn name(&self) -> String {
        self.path
            .iter()
            .enumerate()
            .map(|(depth, key)| if depth == 0 { key.to_string() } else { format!("[{key}]") })
            .collect()
    }

    /// Each entry below it that has no members.
    pub fn cells(&self) -> Vec<&Self> {
        if self.members.is_empty() { vec![self] } else { self.members.iter().flat_map(Self::cells).collect() }
    }

    /// Its value, with each cell that `change` has an answer for replaced.
    pub fn edited(&self, change: &impl Fn(&Self) -> Option<Value>) -> Value {
        let members = self.members.iter().map(|member| member.edited(change));
        change(self).unwrap_or_else(|| match &self.value {
            Value::List(_) => members.collect(),
            Value::Record(fields) => {
                Value::Record(fields.iter().map(|(key, _)| key.clone()).zip(members).collect())
            }
            cell => cell.clone(),
        })
    }

    /// The number in a column of each row, where each row is a pair. A record's fields are rows of key and number.
    fn column(&self, column: usize) -> Option<Vec<Constant>> {
        let cell = |row: &Self| match (&self.value, row.value.items()) {
            (Value::Record(_), _) if column == 1 => Constant::of(row.value.number()?),
            (Value::List(_), Some(pair @ [_, _])) => Constant::of(pair[column].number()?),
            _ => None,
        };
        self.members.iter().map(cell).collect::<Option<Vec<_>>>().filter(|column| !column.is_empty())
    }

    /// For rows of a least value and a prize, in any order: the least values (clause 4.9).
    pub fn bands(&self) -> Option<&Bands> {
        let bands = || {
            let mut limits: Vec<_> = self.column(0)?.into_iter().zip(0..).collect();
            // Of rows with one least value, the first wins.
            limits.sort_by_key(|(limit, row)| (limit.exact, std::cmp::Reverse(*row)));
            Some(Bands(limits))
        };
        self.bands.get_or_init(bands).as_ref()
    }

    /// For rows of an item and its weight: the running sums, added up in order in this arithmetic (clause 4.10).
    pub fn weights(&self, arithmetic: Arithmetic) -> Option<&Bands> {
        let narrow = |sum: f64| arithmetic.narrow(sum);
        let sums = || {
            let mut sum = Constant::of(0.0)?;
            let add = |(weight, row): (Constant, usize)| {
                let exact = sum.exact.checked_add(&weight.exact).filter(|_| weight.double >= 0.0)?;
                sum = Constant { exact, double: narrow(sum.double + narrow(weight.double)) };
                Some((sum.clone(), row))
            };
            self.column(1)?.into_iter().zip(0..).map(add).collect::<Option<_>>().map(Bands)
        };
        self.weights[usize::from(arithmetic == Arithmetic::Single)].get_or_init(sums).as_ref()
    }
}
