//! The reference implementation: a rule is a few general stages, and this runs them.
//!
//! Clause numbers are those of `spec/stages.md`.

mod collect;
mod derive;
mod digest;
pub mod expr;
mod hooks;
mod map;
mod param;
mod read;
mod value;

use std::borrow::Cow;
use std::sync::Arc;

pub use collect::{Collect, Count, Gather, Pick};
use derive::Blocks;
pub use derive::{Derive, Field, Form, Part, Source, Template};
pub use digest::{Digest, Endian, Forgery, Hash, top_word};
use expr::Vars;
pub use hooks::{Slips, Watch, WordSlip};
pub use map::{Instant, Map, Win};
pub use param::{Bounds, Kind, MAX_DRAWS, Param, is_js_space, pasted_digits};
pub use read::{BlockEnd, Exhausted, Read, Spot};
use read::{Drawn, Stream};
pub use value::{Answer, Input, MAX_SAFE_INTEGER, Outcome, Stop};

/// How one op gets from its inputs to its result. Every stage is optional.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// The inputs, in positional order.
    pub params: Arc<[Param]>,
    /// A digest that `source` builds on (clause 2.5).
    pub inner: Option<Derive>,
    /// Where the digests come from.
    pub source: Option<Source>,
    /// How words are read. With none, the digest is the result (clause 2.6).
    pub read: Option<Read>,
    /// How a word, or with no digest the inputs, become a result.
    pub map: Option<Map>,
    /// How several draws are gathered. With none, there is one.
    pub collect: Option<Collect>,
    /// A bet, which takes the place of all other stages.
    pub win: Option<Win>,
    /// What a fault changes between the stages.
    pub slips: Slips,
}

impl Rule {
    /// The outcome of a round. `inputs` has a value for each of `params`, of the type that it admits.
    pub fn run(&self, inputs: &[Input], forged: &[Forgery]) -> Outcome {
        self.run_watched(inputs, forged, &mut ())
    }

    /// The same, with each step shown to `watch`.
    pub fn run_watched(&self, inputs: &[Input], forged: &[Forgery], watch: &mut impl Watch) -> Outcome {
        let mut inputs = Cow::Borrowed(inputs);
        for slip in &self.slips.inputs {
            slip(inputs.to_mut())?;
        }
        let answer = self.run_stages(&inputs, forged, watch)?;
        self.slips.results.iter().try_fold(answer, |answer, slip| slip(answer))
    }

    fn run_stages(&self, inputs: &[Input], forged: &[Forgery], watch: &mut impl Watch) -> Outcome {
        for (param, input) in self.params.iter().zip(inputs) {
            param.kind.check(input)?;
        }
        let mut blocks = Blocks { rule: self, inputs, forged, inner: None };
        let read = match (&self.win, &self.source, &self.read) {
            (Some(win), ..) => return win.apply(inputs),
            (_, None, _) => return self.map_word(&Vars { inputs, ..Vars::default() }, watch),
            (_, _, None) => return blocks.get(0, watch).map(|digest| Answer::Text(digest.to_string())),
            (_, _, Some(read)) => read,
        };
        let mut stream = Stream::open(read, blocks, watch)?;
        let mut draw = |range| match stream.draw(&Vars { x: 0, range, inputs }, watch)? {
            Drawn::Done(answer) => Ok(answer),
            Drawn::Word(x) => match self.instant(&stream.digest) {
                Some(answer) => Ok(answer),
                None => self.map_word(&Vars { x, range, inputs }, watch),
            },
        };
        match &self.collect {
            Some(collect) => collect.apply(inputs, &self.slips, draw),
            None => draw(0),
        }
    }

    fn map_word(&self, vars: &Vars<'_>, watch: &mut impl Watch) -> Outcome {
        let outcome = self.map.as_ref().ok_or(Stop::Undefined("the rule has no map"))?.apply(vars);
        watch.mapped(vars, &outcome);
        outcome
    }

    /// The instant result of a digest, if it has one (clause 4.6).
    pub fn instant(&self, digest: &Digest) -> Option<Answer> {
        let instant = self.map.as_ref()?.instant?;
        let rest = match instant.bits {
            Some(bits) => digest.word(0, bits, Endian::Big) % u64::from(instant.divisor),
            None => digest.remainder(instant.divisor),
        };
        (rest == 0).then_some(Answer::Number(instant.result))
    }

    /// Its main hash, unless the digest is given or there is none.
    pub fn derive(&self) -> Option<&Derive> {
        if let Some(Source::Hashed(derive)) = &self.source { Some(derive) } else { None }
    }

    /// Its hashes, the inner one first.
    pub fn derives(&self) -> impl Iterator<Item = &Derive> {
        self.inner.iter().chain(self.derive())
    }

    /// The size of its digests.
    pub fn digest_bits(&self) -> usize {
        self.derive().map_or(256, |derive| derive.hash.bits())
    }

    /// The width of its words, if it reads words.
    pub fn word_bits(&self) -> Option<usize> {
        self.read.as_ref()?.bits
    }

    /// Whether it has a block counter (clause 2.4).
    pub fn has_blocks(&self) -> bool {
        self.derive().is_some_and(|derive| derive.form_of(Field::Block).is_some())
    }

    /// Whether a draw that reaches the end of a block goes on in the next (clause 3.5).
    pub fn is_endless(&self) -> bool {
        self.has_blocks() && self.read.as_ref().is_some_and(|read| read.per_block.is_none())
    }

    /// The positions of the inputs whose kind passes the test.
    pub fn inputs_where(&self, test: impl Fn(&Kind) -> bool) -> Vec<usize> {
        (0..self.params.len()).filter(|&position| test(&self.params[position].kind)).collect()
    }

    /// Whether the input at a position is used as the bytes that its hex stands for (clause 2.3).
    pub fn takes_bytes(&self, position: usize) -> bool {
        self.source == Some(Source::Given(position))
            || self.derives().any(|derive| derive.form_of(Field::Input(position)) == Some(Form::Bytes))
    }

    /// Whether these inputs give each pinned one its value.
    pub fn keeps_pins(&self, inputs: &[Input]) -> bool {
        self.params
            .iter()
            .zip(inputs)
            .all(|(param, input)| param.pinned.as_ref().is_none_or(|pinned| pinned == input))
    }

    /// Puts named inputs in positional order, or says what is missing, unknown or of the wrong type.
    pub fn arrange<K: AsRef<str>>(&self, mut named: Vec<(K, Input)>) -> Result<Vec<Input>, String> {
        let all = || self.params.iter().map(|param| param.name.as_str()).collect::<Vec<_>>().join(", ");
        let mut inputs = Vec::with_capacity(named.len());
        for Param { name, kind, .. } in self.params.iter() {
            let found = named.iter().position(|(key, _)| key.as_ref() == name);
            let input = named
                .swap_remove(found.ok_or_else(|| format!("`{name}` is missing; the inputs are {}", all()))?)
                .1;
            kind.admits(&input).map_err(|right| format!("`{name}` must be {right}"))?;
            inputs.push(input);
        }
        match named.first() {
            Some((key, _)) => Err(format!("{:?} is not an input; the inputs are {}", key.as_ref(), all())),
            None => Ok(inputs),
        }
    }
}
