//! The derive stage: from inputs to digests (clause 2).

use super::{Digest, Endian, Forgery, Hash, Input, Rule, Stop, Watch};

/// Where a rule's digests come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// The input at this position is the digest.
    Given(usize),
    /// A hash of the inputs.
    Hashed(Derive),
}

/// One hash or HMAC.
#[derive(Clone, Debug, PartialEq)]
pub struct Derive {
    /// The hash function.
    pub hash: Hash,
    /// The key of an HMAC, or `None` for a plain hash (clause 2.1).
    pub key: Option<Template>,
    /// The message (clause 2.2).
    pub message: Template,
    /// The counter of the first block (clause 2.4).
    pub first_block: u64,
}

/// How a key or a message is put together.
pub type Template = Vec<Part>;

/// A piece of a key or a message.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Fixed text.
    Literal(String),
    /// A value, in some form.
    Field(Field, Form),
}

/// A value that a template can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// The input at this position.
    Input(usize),
    /// The block counter.
    Block,
    /// The inner digest (clause 2.5).
    Inner,
}

/// How a value becomes bytes (clause 2.3).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Text as UTF-8, a number in plain decimal, a digest in hex.
    Text,
    /// Hex text decoded.
    Bytes,
    /// A number in this many bytes.
    Binary(usize, Endian),
}

impl Derive {
    /// The parts of its key and message.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.key.iter().flatten().chain(&self.message)
    }

    /// The form in which it first uses a field, if it does.
    pub fn form_of(&self, wanted: Field) -> Option<Form> {
        self.parts().find_map(|part| match part {
            Part::Field(field, form) if *field == wanted => Some(*form),
            _ => None,
        })
    }
}

/// Makes the digests of one round.
pub(super) struct Blocks<'a> {
    pub rule: &'a Rule,
    pub inputs: &'a [Input],
    pub forged: &'a [Forgery],
    pub inner: Option<Digest>,
}

impl Blocks<'_> {
    /// Block `index` of the round, counted from 0.
    pub fn get(&mut self, index: u64, watch: &mut impl Watch) -> Result<Digest, Stop> {
        if let (Some(inner), None) = (&self.rule.inner, self.inner) {
            self.inner = Some(self.hash(inner, 0, watch)?);
        }
        let mut digest = match &self.rule.source {
            Some(Source::Hashed(derive)) => {
                let counter = derive.first_block + index;
                self.hash(derive, self.rule.slips.counter.map_or(counter, |slip| slip(counter)), watch)?
            }
            Some(Source::Given(position)) => (self.inputs[*position].text().and_then(Digest::from_hex))
                .filter(|digest| digest.bits() == 256)
                .ok_or(Stop::Undefined("the digest is not 64 hex digits"))?,
            None => return Err(Stop::Undefined("the rule has no digest")),
        };
        watch.block(&mut digest);
        Ok(self.rule.slips.digest.map_or(digest, |slip| slip(&digest)))
    }

    fn hash(&self, derive: &Derive, block: u64, watch: &mut impl Watch) -> Result<Digest, Stop> {
        let mut key = derive.key.as_ref().map(|key| self.render(key, block)).transpose()?;
        if let (Some(slip), Some(key)) = (self.rule.slips.key, &mut key) {
            slip(key, derive.hash);
        }
        let mut message = self.render(&derive.message, block)?;
        self.rule.slips.message.inspect(|slip| slip(&mut message));
        let real = derive.hash.of(key.as_deref(), &message);
        let digest =
            self.forged.iter().find(|forgery| forgery.real == real).map_or(real, |forgery| forgery.digest);
        watch.hashed(derive.hash, key.as_deref(), &message, &real);
        Ok(digest)
    }

    fn render(&self, template: &Template, block: u64) -> Result<Vec<u8>, Stop> {
        let mut out = Vec::with_capacity(128);
        let text = |text: &str, out: &mut Vec<u8>| match self.rule.slips.text {
            Some(encode) => out.extend(encode(text)),
            None => out.extend(text.as_bytes()),
        };
        let number = |number: i128, form: Form, out: &mut Vec<u8>| match form {
            Form::Binary(len, Endian::Little) => out.extend(&number.to_le_bytes()[..len]),
            Form::Binary(len, Endian::Big) => out.extend(&number.to_be_bytes()[16 - len..]),
            Form::Text | Form::Bytes => text(itoa::Buffer::new().format(number), out),
        };
        for part in template {
            match *part {
                Part::Literal(ref literal) => text(literal, &mut out),
                Part::Field(Field::Block, form) => number(block.into(), form, &mut out),
                Part::Field(Field::Inner, Form::Text) => {
                    self.inner.iter().for_each(|d| text(&d.to_string(), &mut out))
                }
                Part::Field(Field::Inner, _) => out.extend(self.inner.iter().flat_map(Digest::bytes)),
                Part::Field(Field::Input(position), form) => match (&self.inputs[position], form) {
                    // Some libraries wrap such a number and others throw.
                    (Input::Integer(value), Form::Binary(len, _)) if i128::from(*value) >> (8 * len) != 0 => {
                        return Err(Stop::Undefined("the number does not fit in its bytes"));
                    }
                    (Input::Integer(value), _) => number((*value).into(), form, &mut out),
                    (Input::Text(hex), Form::Bytes) => {
                        out.extend(self.rule.params[position].kind.decode(hex)?)
                    }
                    (Input::Text(typed), _) => text(typed, &mut out),
                    (list, _) => text(&list.to_string(), &mut out),
                },
            }
        }
        Ok(out)
    }
}
