//! One op as one verifier takes it.

use anyhow::Result;

use super::args::Args;
use super::command::CommandLine;
use super::decoder::ResultDecoder;
use super::endpoint::RequestTemplate;
use super::page::{Form, Round};
use super::{Check, Unsendable, Verifier};
use crate::implementation::Subject;
use crate::scheme::{Op, Pins};
use crate::value::Value;
use crate::vector::Vector;
use crate::vector::json::write_ascii;

#[derive(Clone, Debug)]
pub struct Binding {
    pub subject: Subject,
    pub(super) call: CallShape,
    /// With none, a result is JSON of the op's own type.
    pub(super) decoder: Option<ResultDecoder>,
}

/// How a vector is put to a verifier.
#[derive(Clone, Debug)]
pub(super) enum CallShape {
    Protocol,
    Function { name: String, args: Args },
    Command(CommandLine),
    Endpoint(RequestTemplate),
    Page(Box<Form>),
}

impl Check {
    /// One op as this verifier takes it.
    pub fn bind(&self, op: &Op) -> Result<Binding> {
        let pins = Pins::parse(&self.shape.set)?;
        // A verifier on the protocol has many ops, and a pin is for those that have its input.
        pins.require_used((!self.speaks_protocol()).then_some(op))?;
        let mut binding = self.bind_inputs(&pins.apply(op)?)?;
        binding.subject.label = self.label();
        binding.subject.is_sorted |= self.shape.sorted;
        binding.decoder = (!self.speaks_protocol())
            .then(|| ResultDecoder::new(self, &binding.subject.op.rule))
            .transpose()?;
        binding.subject.unit = binding.decoder.as_ref().map(|it| it.format.unit.clone()).unwrap_or_default();
        Ok(binding)
    }

    /// A list of inputs as this verifier takes it. Its results are read as whatever they are.
    pub fn bind_untyped(&self, op: &Op) -> Result<Binding> {
        let pins = Pins::parse(&self.shape.set)?;
        pins.require_used(Some(op))?;
        let mut binding = self.bind_inputs(&pins.apply(op)?)?;
        binding.subject.label = self.label();
        binding.subject.is_sorted = self.shape.sorted;
        binding.decoder = Some(ResultDecoder::untyped(self, &op.rule)?);
        Ok(binding)
    }

    /// A binding that is only for making requests. The op is taken as it is.
    pub fn bind_inputs(&self, op: &Op) -> Result<Binding> {
        let call = match &self.verifier {
            Verifier::Protocol(_) => CallShape::Protocol,
            Verifier::CommandLine(words) => {
                CallShape::Command(CommandLine::parse(words, self.shape.stdin.as_deref(), &op.rule)?)
            }
            Verifier::Endpoint(endpoint) => CallShape::Endpoint(RequestTemplate::parse(endpoint, &op.rule)?),
            Verifier::Page(page) => CallShape::Page(Box::new(Form::parse(page, &op.rule)?)),
            Verifier::Function(function) => CallShape::Function {
                name: function.name.clone(),
                args: Args::parse(self.shape.args.as_deref(), &op.rule)?,
            },
        };
        let takes_digest = matches!(&call, CallShape::Function { args, .. } if args.takes_digest());
        Ok(Binding {
            subject: Subject { takes_digest, ..Subject::new(op.clone(), String::new()) },
            call,
            decoder: None,
        })
    }
}

impl Binding {
    pub fn op(&self) -> &Op {
        &self.subject.op
    }

    /// The answer in a result, if it has one.
    pub fn answer(&self, result: &str) -> Option<Value> {
        self.decoder.as_ref()?.answer(result, None).ok()
    }

    /// What to do in a page for a vector.
    pub fn round(&self, vector: &Vector) -> Result<Round, Unsendable> {
        if let CallShape::Page(form) = &self.call {
            form.round(vector)
        } else {
            Err("the verifier is no page")
        }
    }

    /// The request for a vector, or why it cannot be made. Off the line protocol, it only tells requests apart.
    pub fn body(&self, vector: &Vector) -> Result<Vec<u8>, Unsendable> {
        let mut body = Vec::with_capacity(192);
        match &self.call {
            CallShape::Protocol => vector.write_request(self.op(), &mut body),
            CallShape::Function { name, args } => {
                body.extend_from_slice(b"\"op\":");
                write_ascii(&mut body, name);
                body.push(b',');
                args.write(&self.op().rule, vector, &mut body)?;
                if let Some(items) = vector.expected.as_ref().and_then(|expected| expected.items()) {
                    body.extend(format!(",\"items\":{}", items.len()).bytes());
                }
                if !vector.forged.is_empty() && !self.subject.takes_digest {
                    vector.write_forged(&mut body);
                }
            }
            CallShape::Command(line) => {
                let invocation = line.invocation(&vector.input)?;
                body.extend(format!("{invocation:?}").bytes());
            }
            CallShape::Page(form) => write_ascii(&mut body, &form.round(vector)?),
            CallShape::Endpoint(template) => {
                body.extend(format!("{:?}", template.request(&vector.input)?).bytes())
            }
        }
        Ok(body)
    }
}
