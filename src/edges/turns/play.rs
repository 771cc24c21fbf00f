//! Plays one round with some of its words planted, and records the turns that it takes.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ptr;

use indexmap::IndexSet;

use crate::engine::{Hooks, WordPosition};
use crate::rule::expr::{Arithmetic, Comparison, Expr, Note, Vars};
use crate::rule::{Digest, DrawView, Endian, Forgery, Rule, top_word};
use crate::value::{NoResult, Outcome, Value};
use crate::vector::family::{self, Family};

/// A number up to this is one of a few cases, such as a hand's points, and each of them is a turn of its own.
pub const SMALL: f64 = 16.0;

/// Tells one turn of a rule from its others.
pub type Key = u64;
/// The word to plant at each read of a round, in order, where there is one.
pub type Script = Vec<Option<u64>>;

/// A way that a round can go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Turn {
    pub key: Key,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A cell, a label or the like, which must have a vector.
    Needed,
    /// A band, or an order of two numbers. It must have a vector, and so must the words at its ends.
    Bounded,
    /// A combination of turns, which has a vector if ordinary rounds come upon it.
    Combined,
}

/// A small number that was compared with a limit, such as the scatters of a spin.
#[derive(Clone, Copy)]
pub struct Count {
    /// The address of the comparison.
    pub test: usize,
    pub value: f64,
    /// How many words had been read by then.
    pub after: usize,
}

pub struct Played {
    pub outcome: Outcome,
    pub turns: Vec<Turn>,
    pub counts: Vec<Count>,
    pub words: Vec<(WordPosition, u64)>,
    pub forged: Vec<Forgery>,
    /// The first list that a step names.
    pub list: Vec<Value>,
    /// The family and the name of each turn, if they were asked for.
    pub names: HashMap<Key, (&'static Family, String)>,
}

impl Played {
    pub fn takes(&self, key: Key) -> bool {
        self.outcome.is_ok() && self.turns.iter().any(|turn| turn.key == key)
    }

    /// A script that plants all of its words again.
    pub fn script(&self) -> Script {
        self.words.iter().map(|&(_, word)| Some(word)).collect()
    }
}

/// Plays rounds of one rule.
pub struct Player<'a> {
    pub rule: &'a Rule,
    labels: IndexSet<String>,
    /// The byte order of each step that draws.
    endians: Vec<Endian>,
    periods: Vec<Option<u64>>,
}

impl<'a> Player<'a> {
    pub fn new(rule: &'a Rule) -> Self {
        let period = |draw: &DrawView<'_>| {
            let modulus = draw.map.modulus()?.eval(Arithmetic::Exact, &Vars::default())?;
            u64::try_from(modulus.whole()?).ok().filter(|&period| period > 0)
        };
        Self {
            rule,
            periods: rule.draws().iter().map(period).collect(),
            labels: rule.labels(),
            endians: rule.draws().iter().map(|draw| draw.read.endian).collect(),
        }
    }

    /// The constant by which a step reduces its words, if it takes such a remainder.
    pub fn period(&self, step: usize) -> Option<u64> {
        self.periods[step]
    }

    /// The last word that need be tried: the highest that is kept, or the highest remainder.
    pub fn last_word(&self, position: &WordPosition) -> u64 {
        let limit = position.limit.and_then(|limit| u64::try_from(limit).ok()).filter(|&limit| limit > 0);
        let end = self.period(position.step).into_iter().chain(limit).min();
        end.map_or(u64::MAX, |end| end - 1).min(top_word(position.bits))
    }

    /// Each word that a round keeps, or its remainder, with the id of its step.
    pub fn drawn<'p>(&'p self, played: &'p Played) -> impl Iterator<Item = (usize, u64)> + 'p {
        let kept = played.words.iter().filter(|(at, word)| at.limit.is_none_or(|it| i128::from(*word) < it));
        kept.map(|(at, word)| (at.step, self.period(at.step).map_or(*word, |period| word % period)))
    }

    pub fn play(&self, inputs: &[Value], script: &[Option<u64>]) -> Played {
        self.record(inputs, script, false)
    }

    /// A round with the names of its turns, which take time to write.
    pub fn play_named(&self, inputs: &[Value], script: &[Option<u64>]) -> Played {
        self.record(inputs, script, true)
    }

    fn record(&self, inputs: &[Value], script: &[Option<u64>], is_named: bool) -> Played {
        let recorder = RefCell::new(Recorder { names: is_named.then(HashMap::new), ..Recorder::default() });
        let read = Cell::new(0);
        let mut planter = Planter {
            read: &read,
            script,
            player: self,
            words: Vec::new(),
            blocks: Vec::new(),
            list: Vec::new(),
        };
        let outcome = self.rule.run_noted(
            inputs,
            &[],
            &mut [&mut planter],
            Some(&|note| recorder.borrow_mut().note(note, read.get())),
        );
        let mut recorder = recorder.into_inner();
        let texts = outcome
            .iter()
            .filter(|_| !self.labels.is_empty())
            .flat_map(Value::leaves)
            .filter_map(Value::text);
        for label in texts.filter(|text| self.labels.contains(*text)) {
            recorder.add(Kind::Needed, label, &family::TABLE_CELLS, || format!("the label {label}"));
        }
        let forged = planter.blocks.into_iter().filter(|block| block.real != block.digest).collect();
        Played {
            outcome,
            turns: recorder.turns,
            counts: recorder.counts,
            words: planter.words,
            forged,
            list: planter.list,
            names: recorder.names.unwrap_or_default(),
        }
    }
}

struct Planter<'a> {
    /// How many words have been read.
    read: &'a Cell<usize>,
    script: &'a [Option<u64>],
    player: &'a Player<'a>,
    words: Vec<(WordPosition, u64)>,
    /// Each block, and what it has been made into.
    blocks: Vec<Forgery>,
    list: Vec<Value>,
}

impl Hooks for Planter<'_> {
    fn block(&mut self, _: usize, digest: &mut Digest) {
        self.blocks.extend((!self.script.is_empty()).then_some(Forgery { real: *digest, digest: *digest }));
    }

    fn reading(&mut self, position: &WordPosition, digest: &mut Digest) {
        if let Some(&Some(word)) = self.script.get(self.words.len())
            && position.at + position.bits <= digest.bits()
            && position.bits <= 64
            && let Some(block) = self.blocks.iter_mut().rfind(|block| block.digest == *digest)
        {
            let word = position.ordinary_word(word, self.player.period(position.step));
            digest.set_word(position.at, position.bits, self.player.endians[position.step], word);
            block.digest = *digest;
        }
    }

    fn word(&mut self, position: &WordPosition, word: i128) -> Result<i128, NoResult> {
        self.words.push((*position, word.try_into().unwrap_or(0)));
        self.read.set(self.words.len());
        Ok(word)
    }

    fn named(&mut self, _: &str, value: &Value) {
        if self.list.is_empty() {
            self.list = value.items().unwrap_or_default().to_vec();
        }
    }
}

/// Turns the notes of a round into its turns. A table's entry or a test is told from others by its address.
#[derive(Default)]
struct Recorder {
    turns: Vec<Turn>,
    counts: Vec<Count>,
    names: Option<HashMap<Key, (&'static Family, String)>>,
    /// The last cell or case.
    last: Key,
    /// The cells that were used since a count was last compared with a limit.
    cells: Vec<Key>,
    is_in_band: bool,
}

impl Recorder {
    fn add(
        &mut self,
        kind: Kind,
        identity: impl Hash,
        family: &'static Family,
        name: impl FnOnce() -> String,
    ) -> Key {
        let mut hasher = DefaultHasher::new();
        (kind, identity).hash(&mut hasher);
        let key = hasher.finish();
        self.turns.push(Turn { key, kind });
        self.names.as_mut().map(|names| names.entry(key).or_insert_with(|| (family, name())));
        key
    }

    fn name(&self, key: Key) -> String {
        self.names
            .as_ref()
            .and_then(|names| names.get(&key))
            .map(|(_, name)| name.clone())
            .unwrap_or_default()
    }

    fn combine(&mut self, first: Key, second: Key) {
        let name = if self.names.is_some() {
            format!("{}, and {}", self.name(first), self.name(second))
        } else {
            String::new()
        };
        self.add(Kind::Combined, (first, second), &family::CONDITIONS, || name);
    }

    /// A test whose left side is one of a few cases: that case, alone and after what came just before.
    fn case(&mut self, kind: Kind, test: &Expr, left: f64) -> Option<Key> {
        let left = Some(left).filter(|left| left.fract() == 0.0 && left.abs() <= SMALL)?;
        let name = || format!("{} is {left}", test.operands()[0]);
        let case = self.add(kind, (ptr::from_ref(test), left.to_bits()), &family::CONDITIONS, name);
        let last = std::mem::replace(&mut self.last, case);
        if last != 0 {
            self.combine(last, case);
        }
        Some(case)
    }

    fn note(&mut self, note: Note<'_>, words_read: usize) {
        let was_in_band = std::mem::replace(&mut self.is_in_band, matches!(note, Note::Band(_)));
        match note {
            // The band's row stands for its prize.
            Note::Cell(_) if was_in_band => {}
            Note::Cell(entry) => {
                self.last =
                    self.add(Kind::Needed, ptr::from_ref(entry), &family::TABLE_CELLS, || entry.name());
                self.cells.extend(entry.members.is_empty().then_some(self.last));
            }
            Note::Band(row) => {
                _ = self.add(Kind::Bounded, ptr::from_ref(row), &family::TABLE_CELLS, || row.name())
            }
            Note::Compared(test, [left, right], order) => {
                let name = || {
                    format!(
                        "{} {} {}",
                        test.operands()[0],
                        if order.is_lt() {
                            "is below"
                        } else if order.is_eq() {
                            "equals"
                        } else {
                            "is above"
                        },
                        test.operands()[1]
                    )
                };
                // A limit that comes from a table is another border for each of its cells.
                let cell = test.operands()[1].lookup().map(|_| self.last);
                self.add(Kind::Bounded, (ptr::from_ref(test), cell, order), &family::CONDITIONS, name);
                let is_limit = !matches!(test, Expr::Compare(Comparison::Equal | Comparison::Unequal, _))
                    && right.fract() == 0.0;
                if is_limit && (left - right).abs() == 1.0 {
                    let name = || format!("{}, by one", name());
                    self.add(Kind::Needed, (ptr::from_ref(test), order, "by one"), &family::CONDITIONS, name);
                }
                let is_limit = is_limit && right.abs() <= SMALL;
                let kind = if is_limit { Kind::Needed } else { Kind::Combined };
                if let Some(case) = self.case(kind, test, left).filter(|_| is_limit) {
                    self.counts.push(Count {
                        test: ptr::from_ref(test).addr(),
                        value: left,
                        after: words_read,
                    });
                    // A cell that goes into a count shows only where that count is on the brink, as two scatters are.
                    let cells = std::mem::take(&mut self.cells);
                    cells
                        .into_iter()
                        .filter(|_| (left - right).abs() <= 1.0)
                        .for_each(|cell| self.combine(cell, case));
                }
            }
            Note::Tested(test, left, holds) => {
                self.add(Kind::Needed, (ptr::from_ref(test), holds), &family::CONDITIONS, || {
                    format!("{test} is {holds}")
                });
                left.number().and_then(|left| self.case(Kind::Combined, test, left));
            }
            Note::Tie(sort) => {
                _ = self.add(Kind::Needed, ptr::from_ref(sort), &family::CONDITIONS, || {
                    "equal keys in a sort".to_owned()
                })
            }
            Note::Repeated(name, count, is_capped) => {
                let kind = if is_capped { Kind::Needed } else { Kind::Combined };
                self.add(kind, (name, count), &family::BONUS_ROUNDS, || {
                    format!("{count} {name}{}", if is_capped { ", the most" } else { "" })
                });
            }
            Note::Product(bits) => {
                let limit = [31, 32, 53].into_iter().rfind(|&limit| bits > limit);
                let name = || {
                    limit.map_or("a product below 2^31".to_owned(), |limit| {
                        format!("a product past 2^{limit}")
                    })
                };
                self.add(Kind::Needed, limit, &family::GENERATOR_STATES, name);
            }
            Note::Missing(..) => {}
        }
    }
}
