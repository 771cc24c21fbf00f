//! One op as one verifier takes it.

use anyhow::{Result, ensure};

use super::args::Args;
use super::command::CommandLine;
use super::{Check, Reading, Unsendable, locale};
use crate::reference::{Answer, Rule};
use crate::scheme::{Library, Op};
use crate::vectors::{Vector, write_ascii};

/// One op as one verifier takes it.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The op, with the verifier's fixed inputs pinned.
    pub op: Op,
    /// How to read its results.
    pub reading: Reading,
    pub(super) put: Put,
}

/// How a vector is put to a verifier.
#[derive(Clone, Debug)]
pub(super) enum Put {
    Protocol,
    Function { name: String, args: Args },
    Command(CommandLine),
}

impl Check {
    /// One op as this verifier takes it.
    pub fn subject(&self, op: &Op, library: &Library) -> Result<Subject> {
        let (pins, is_protocol) = (self.pins()?, self.speaks_protocol(library));
        // A verifier on the protocol has many ops, and a pin is for those that have its input.
        for (name, _) in pins.iter().filter(|_| !is_protocol) {
            let is_input = op.rule.params.iter().any(|param| param.name == *name);
            ensure!(is_input, "{} has no input {name:?} to set", op.name);
        }
        let op = op.pinned(&pins)?;
        let put = if is_protocol { Put::Protocol } else { self.put(&op.rule)? };
        Ok(Subject { reading: Reading::new(self, &op, &put)?, op, put })
    }

    fn put(&self, rule: &Rule) -> Result<Put> {
        let Some(function) = self.function() else {
            return CommandLine::parse(&self.command, self.stdin.as_deref(), rule).map(Put::Command);
        };
        Ok(Put::Function { name: function.name.to_owned(), args: Args::parse(self.args.as_deref(), rule)? })
    }

    /// A subject that is only for asking: the op is taken as it is, and results are left as JSON.
    pub fn raw_subject(&self, op: &Op) -> Result<Subject> {
        Ok(Subject { put: self.put(&op.rule)?, op: op.clone(), reading: Reading::RAW })
    }
}

impl Subject {
    /// Whether the verifier is handed each digest, and so needs no forging and does no hashing.
    pub fn takes_digest(&self) -> bool {
        matches!(&self.put, Put::Function { args, .. } if args.takes_digest())
    }

    /// Whether a command's wrong answer is just what it gives once a locale has garbled its input.
    pub fn blames_locale(&self, vector: &Vector, answer: &Answer) -> bool {
        let Put::Command(line) = &self.put else { return false };
        let mut answers =
            locale::garbled(&vector.input).filter_map(|input| self.op.rule.run(&input, &[]).ok());
        let is_garbled = answers.any(|mut spoilt| {
            self.reading.order(&mut spoilt);
            spoilt == *answer
        });
        is_garbled && locale::is_narrow(&line.words)
    }

    /// How a command that is an HTTP client ends when it reaches no server. It may say nothing else.
    pub fn network_statuses(&self) -> &'static [&'static str] {
        let Put::Command(line) = &self.put else { return &[] };
        match std::path::Path::new(&line.words[0]).file_stem().and_then(|name| name.to_str()) {
            Some("curl") => &["exited with status 6", "exited with status 7", "exited with status 28"],
            Some("wget") => &["exited with status 4"],
            _ => &[],
        }
    }

    /// The request for a vector, or why it cannot be made. For a command, it only tells runs apart.
    pub fn body(&self, vector: &Vector) -> Result<Vec<u8>, Unsendable> {
        let mut body = Vec::with_capacity(192);
        match &self.put {
            Put::Protocol => vector.write_request(&self.op, &mut body),
            Put::Function { name, args } => {
                body.extend_from_slice(b"\"op\":");
                write_ascii(&mut body, name);
                body.push(b',');
                args.write(&self.op.rule, vector, &mut body)?;
                if !vector.forged.is_empty() && !args.takes_digest() {
                    vector.write_forged(&mut body);
                }
            }
            Put::Command(line) => {
                let invocation = line.invocation(&vector.input)?;
                body.extend(format!("{invocation:?}").bytes());
            }
        }
        Ok(body)
    }
}
