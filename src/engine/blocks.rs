//! From a stream's key and message to its digests (clause 2).

use super::{HashCall, Hooks, Round};
use crate::generator::{Generator, Seed};
use crate::rule::expr::{Arithmetic, Expr, Vars};
use crate::rule::{Digest, Encoding, Endian, Kind, Part, Rule, Seeding, Stream, Template};
use crate::value::{NoResult, Value};

impl Round<'_, '_> {
    /// Block `index` of a stream, counted from 0, or what is forged in its place.
    pub(super) fn digest(&mut self, stream: usize, index: u64) -> Result<Digest, NoResult> {
        let vars = Vars { named: &self.named, ..Vars::of(self.inputs) };
        let hashing = match &self.rule.streams[stream] {
            Stream::Hashed(hashing) => hashing,
            Stream::Generated(..) => return Ok(Digest::new(&[])),
            Stream::Given(slot) => {
                let digest = vars.get(*slot).and_then(Value::text).and_then(Digest::from_hex);
                return digest
                    .filter(|it| it.bits() == 256)
                    .ok_or(NoResult::Undefined("the digest is not 64 hex digits"));
            }
        };
        let block =
            self.hooks.iter_mut().fold(hashing.first_block + index, |counter, hook| hook.counter(counter));
        let mut render = |template| render(self.rule, template, &Vars { block, ..vars }, self.hooks);
        let key = hashing.key.as_ref().map(&mut render).transpose()?;
        let mut call = HashCall { hash: hashing.hash, key, message: render(&hashing.message)? };
        self.hooks.iter_mut().for_each(|hook| hook.hashing(&mut call));
        let mut real = call.digest();
        self.hooks.iter_mut().for_each(|hook| hook.hashed(stream, &call, &mut real));
        Ok(self.forged.iter().find(|forgery| forgery.real == real).map_or(real, |forgery| forgery.digest))
    }

    /// A stream's generator, newly seeded, if it has one.
    pub(super) fn generator(&mut self, stream: usize) -> Result<Option<Box<Generator>>, NoResult> {
        let Stream::Generated(algorithm, seeding) = &self.rule.streams[stream] else { return Ok(None) };
        let (vars, mut text) = (Vars { named: &self.named, ..Vars::of(self.inputs) }, String::new());
        let seed = match seeding {
            Seeding::Integer(expr) => {
                let whole = expr.eval(Arithmetic::Exact, &vars).and_then(|number| number.integer());
                Seed::Integer(whole.ok_or(NoResult::Undefined("the generator's seed is not a whole number"))?)
            }
            Seeding::Text(template) => {
                text += &String::from_utf8_lossy(&render(self.rule, template, &vars, self.hooks)?);
                Seed::Text(&text)
            }
        };
        Generator::new(algorithm, seed)
            .map(|generator| Some(Box::new(generator)))
            .map_err(NoResult::Undefined)
    }
}

fn render(
    rule: &Rule,
    template: &Template,
    vars: &Vars<'_>,
    hooks: &mut [&mut dyn Hooks],
) -> Result<Vec<u8>, NoResult> {
    let mut out = Vec::with_capacity(128);
    let mut add_text =
        |text: &str, out: &mut Vec<u8>| match hooks.iter_mut().find_map(|hook| hook.encode(text)) {
            Some(bytes) => out.extend(bytes),
            None => out.extend(text.as_bytes()),
        };
    for part in template {
        let (field, encoding) = match part {
            Part::Literal(literal) => {
                add_text(literal, &mut out);
                continue;
            }
            Part::Field(field, encoding) => (field, *encoding),
        };
        let number = match field {
            Expr::Block => vars.block.into(),
            _ => match (&*field.value(Arithmetic::Exact, vars)?, encoding) {
                (Value::Text(hex), Encoding::Bytes | Encoding::Lossy) => {
                    let param = field.slot().and_then(|slot| rule.params.get(slot));
                    let bytes = param.map_or(&Kind::Hex, |param| &param.kind).decode(hex)?;
                    match encoding {
                        Encoding::Lossy => out.extend(String::from_utf8_lossy(&bytes).bytes()),
                        _ => out.extend(bytes),
                    }
                    continue;
                }
                (value, Encoding::Hex) => {
                    add_text(&hex::encode(value.typed().as_bytes()), &mut out);
                    continue;
                }
                (number @ Value::Number(_), _) if field.is_arithmetic() => number
                    .integer()
                    .ok_or(NoResult::Undefined("a number in the message is not whole, or is past 2^53"))?
                    .into(),
                (number @ Value::Number(_), _) if let Some(whole) = number.whole() => whole,
                (other, _) => {
                    add_text(&other.typed(), &mut out);
                    continue;
                }
            },
        };
        match encoding {
            // Some libraries wrap such a number and others throw. All wrap a counter.
            Encoding::Binary(len, _) if number >> (8 * len) != 0 && *field != Expr::Block => {
                return Err(NoResult::Undefined("the number does not fit in its bytes"));
            }
            Encoding::Binary(len, Endian::Little) => out.extend(&number.to_le_bytes()[..len]),
            Encoding::Binary(len, Endian::Big) => out.extend(&number.to_be_bytes()[16 - len..]),
            _ => add_text(itoa::Buffer::new().format(number), &mut out),
        }
    }
    Ok(out)
}
