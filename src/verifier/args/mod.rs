//! The arguments of a function, such as `client_seed, bytes(server_seed), {n: nonce}`, as a host takes them.

mod convert;
mod parse;

use anyhow::{Context, Result};

use self::convert::{Conversion, Passed};
use super::{Unsendable, require_all_inputs};
use crate::rule::{Kind, Rule};
use crate::vector::Vector;
use crate::vector::json::write_ascii;

/// The step that builds an instance for one call.
const NEW: &str = "new";
/// The step that builds an instance for all the calls that give its constructor the same arguments.
const NEW_SHARED: &str = "new shared";

/// The arguments of a call, and the calls that come before it on the same instance.
#[derive(Clone, Debug)]
pub(super) struct Args {
    call: Vec<Arg>,
    steps: Vec<(String, Vec<Arg>)>,
}

#[derive(Clone, Debug)]
enum Arg {
    /// JSON to pass as it is.
    Literal(serde_json::Value),
    /// Something of the round, converted by each in turn.
    Round(Origin, Vec<Conversion>),
    List(Vec<Arg>),
    Object(Vec<(String, Arg)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    /// The input at this position.
    Input(usize),
    /// The round's one digest.
    Digest,
}

impl Args {
    /// Parses a list. With none, the arguments are the op's inputs that are not pinned, in order.
    pub fn parse(text: Option<&str>, rule: &Rule) -> Result<Self> {
        let Some(text) = text else {
            let free = (0..rule.params.len()).filter(|&at| rule.params[at].pinned.is_none());
            let call = free.map(|at| Arg::Round(Origin::Input(at), Vec::new())).collect();
            return Ok(Self { call, steps: Vec::new() });
        };
        let mut args = parse::parse(text, rule).context("bad `args`")?;
        for (name, given) in &mut args.steps {
            // An empty `new()` is how a user asks for a new instance on each call.
            if name == NEW && !given.is_empty() && given.iter().all(|arg| arg.is_setting(rule)) {
                NEW_SHARED.clone_into(name);
            }
        }
        require_all_inputs(rule, |at| {
            args.passes(Origin::Input(at)) || args.takes_digest() && rule.is_in_digest(at)
        })?;
        Ok(args)
    }

    /// Whether the function is given the digest, and so does no hashing.
    pub fn takes_digest(&self) -> bool {
        self.passes(Origin::Digest)
    }

    fn passes(&self, origin: Origin) -> bool {
        let in_steps = self.steps.iter().flat_map(|(_, args)| args);
        self.call.iter().chain(in_steps).any(|arg| arg.passes(origin))
    }

    /// Appends `"input":[…]` and any steps, or says why the vector cannot be put to the function.
    pub fn write(&self, rule: &Rule, vector: &Vector, out: &mut Vec<u8>) -> Written {
        let mut writer = Writer { rule, vector, out };
        writer.out.extend_from_slice(b"\"input\":");
        writer.list(&self.call)?;
        if self.steps.is_empty() {
            return Ok(());
        }
        writer.out.extend_from_slice(b",\"steps\":");
        writer.each(*b"[]", &self.steps, |writer, (name, args)| {
            writer.out.push(b'[');
            write_ascii(writer.out, name);
            writer.out.push(b',');
            writer.list(args)?;
            writer.out.push(b']');
            Ok(())
        })
    }
}

impl Arg {
    /// Whether it outlasts a round: a constant, a fixed input or a game parameter, as opposed to a seed.
    fn is_setting(&self, rule: &Rule) -> bool {
        match self {
            Self::Literal(_) => true,
            Self::Round(Origin::Input(at), _) => {
                rule.params[*at].pinned.is_some() || rule.params[*at].kind.is_game_parameter()
            }
            Self::Round(Origin::Digest, _) => false,
            Self::List(args) => args.iter().all(|arg| arg.is_setting(rule)),
            Self::Object(fields) => fields.iter().all(|(_, arg)| arg.is_setting(rule)),
        }
    }

    fn passes(&self, wanted: Origin) -> bool {
        match self {
            Self::Literal(_) => false,
            Self::Round(origin, _) => *origin == wanted,
            Self::List(args) => args.iter().any(|arg| arg.passes(wanted)),
            Self::Object(fields) => fields.iter().any(|(_, arg)| arg.passes(wanted)),
        }
    }
}

type Written = Result<(), Unsendable>;

/// Writes JSON straight into a request, since this runs for every vector.
struct Writer<'a> {
    rule: &'a Rule,
    vector: &'a Vector,
    out: &'a mut Vec<u8>,
}

impl Writer<'_> {
    fn each<T>(&mut self, ends: [u8; 2], items: &[T], write: impl Fn(&mut Self, &T) -> Written) -> Written {
        self.out.push(ends[0]);
        for (nth, item) in items.iter().enumerate() {
            if nth > 0 {
                self.out.push(b',');
            }
            write(self, item)?;
        }
        self.out.push(ends[1]);
        Ok(())
    }

    fn list(&mut self, args: &[Arg]) -> Written {
        self.each(*b"[]", args, Self::arg)
    }

    fn arg(&mut self, arg: &Arg) -> Written {
        match arg {
            Arg::Literal(json) => write_ascii(self.out, json),
            Arg::Round(Origin::Input(at), conversions)
                if conversions.is_empty() && self.rule.params[*at].kind != Kind::Amount =>
            {
                write_ascii(self.out, &self.vector.input[*at]);
            }
            Arg::Round(origin, conversions) => {
                let value = match origin {
                    Origin::Input(at) => Passed::input(self.rule, self.vector, *at),
                    Origin::Digest => Passed::digest(self.rule, self.vector)?,
                };
                conversions.iter().try_fold(value, Passed::convert)?.write(self.out);
            }
            Arg::List(args) => self.list(args)?,
            Arg::Object(fields) => self.each(*b"{}", fields, |writer, (key, arg)| {
                write_ascii(writer.out, key);
                writer.out.push(b':');
                writer.arg(arg)
            })?,
        }
        Ok(())
    }
}
