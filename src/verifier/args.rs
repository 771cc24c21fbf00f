//! The arguments of a function, such as `client_seed, bytes(server_seed), {n: nonce}`.

use std::iter::Peekable;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;

use crate::document::suggest;
use crate::explain::{Step, Trace};
use crate::reference::{Answer, Digest, Hash, Input, Kind, MAX_SAFE_INTEGER, Rule};
use crate::vectors::{Vector, write_ascii};

/// The most bytes in a list of arguments. It also bounds how deep one can nest.
const MAX_LEN: usize = 1000;

/// The arguments of a call, and of the calls that come before it on the same instance.
#[derive(Clone, Debug)]
pub(super) struct Args {
    call: Vec<Arg>,
    steps: Vec<(String, Vec<Arg>)>,
}

#[derive(Clone, Debug)]
enum Arg {
    /// JSON to pass as it is.
    Literal(serde_json::Value),
    Input(usize),
    /// The round's first digest, in hex.
    Digest,
    Converted(Conversion, Box<Arg>),
    List(Vec<Arg>),
    Object(Vec<(String, Arg)>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Conversion {
    Bytes,
    Text,
    Big,
    Number,
    Hundredths,
    Sha256,
}

const CONVERSIONS: [(&str, Conversion); 6] = [
    ("bytes", Conversion::Bytes),
    ("text", Conversion::Text),
    ("big", Conversion::Big),
    ("number", Conversion::Number),
    ("hundredths", Conversion::Hundredths),
    ("sha256", Conversion::Sha256),
];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(\\.|[^"\\])*"|'[^']*'|-?[0-9][0-9.]*|\.?[\w$]+|\S"#).expect("a valid pattern")
});

struct Parser<'a> {
    tokens: Peekable<std::vec::IntoIter<&'a str>>,
    rule: &'a Rule,
    steps: Vec<(String, Vec<Arg>)>,
}

impl<'a> Parser<'a> {
    fn take(&mut self, token: &str) -> bool {
        self.tokens.next_if_eq(&token).is_some()
    }

    /// Items up to `end`, which is empty for the end of the text.
    fn items<T>(
        &mut self,
        end: &str,
        item: impl Fn(&mut Self, &'a str) -> Result<Option<T>>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        loop {
            match self.tokens.next().unwrap_or_default() {
                token if token == end => return Ok(items),
                "" => bail!("`{end}` is missing"),
                token => items.extend(item(self, token)?),
            }
            let next = self.tokens.peek().copied().unwrap_or_default();
            ensure!(self.take(",") || next == end || next.is_empty(), "expected `,` before {next:?}");
        }
    }

    fn list(&mut self, end: &str) -> Result<Vec<Arg>> {
        self.items(end, |parser, token| {
            if !(token == "new" || token.starts_with('.')) || !parser.take("(") {
                return parser.arg(token).map(Some);
            }
            let args = parser.list(")")?;
            parser.steps.push((token.trim_start_matches('.').to_owned(), args));
            Ok(None)
        })
    }

    fn arg(&mut self, token: &'a str) -> Result<Arg> {
        let names = || self.rule.params.iter().map(|param| param.name.as_str());
        let quoted = |token: &str| {
            token.get(1..token.len().saturating_sub(1)).filter(|_| token.starts_with('\'')).map(Into::into)
        };
        let literal =
            |token: &str| quoted(token).or_else(|| serde_json::from_str::<serde_json::Value>(token).ok());
        Ok(match token {
            "[" => Arg::List(self.list("]")?),
            "{" => Arg::Object(self.items("}", |parser, key| {
                let value = if parser.take(":") { parser.tokens.next().unwrap_or_default() } else { key };
                let key = literal(key)
                    .and_then(|key| key.as_str().map(str::to_owned))
                    .unwrap_or_else(|| key.to_owned());
                Ok(Some((key, parser.arg(value)?)))
            })?),
            _ if self.take("(") => match (token, <[Arg; 1]>::try_from(self.list(")")?)) {
                ("digest", Err(none)) if none.is_empty() && self.rule.source.is_some() => Arg::Digest,
                ("digest", _) => bail!("digest() takes nothing, and needs an op that has a digest"),
                (_, one) => {
                    let known =
                        || suggest(token, CONVERSIONS.iter().map(|(name, _)| *name).chain(["digest", "new"]));
                    let conversion = CONVERSIONS.iter().find(|(name, _)| *name == token);
                    let conversion =
                        conversion.with_context(|| format!("unknown form {token:?}; {}", known()))?.1;
                    let [arg] = one.ok().with_context(|| format!("{token}(…) takes one input"))?;
                    ensure!(
                        matches!(arg, Arg::Input(_) | Arg::Digest | Arg::Converted(..)),
                        "{token}(…) takes an input"
                    );
                    Arg::Converted(conversion, Box::new(arg))
                }
            },
            _ => (names()
                .position(|name| name == token)
                .map(Arg::Input)
                .or_else(|| literal(token).map(Arg::Literal)))
            .with_context(|| format!("{token:?} is not an input of the op; {}", suggest(token, names())))?,
        })
    }
}

/// A value on its way to the host.
enum Value {
    Plain(Input),
    /// Hex that stands for bytes.
    Hex(String),
    Tagged(&'static str, String),
    Double(f64),
}

impl Arg {
    fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::Converted(_, arg) => arg.any(test),
            Self::List(args) => args.iter().any(|arg| arg.any(test)),
            Self::Object(fields) => fields.iter().any(|(_, arg)| arg.any(test)),
            _ => test(self),
        }
    }

    fn value(&self, rule: &Rule, vector: &Vector) -> Result<Value, &'static str> {
        const NO_NUMBER: &str = "the input cannot be given as a number";
        let (conversion, value) = match self {
            Self::Converted(conversion, arg) => (*conversion, arg.value(rule, vector)?),
            &Self::Input(at) => {
                return Ok(match (&rule.params[at].kind, vector.input[at].clone()) {
                    (Kind::Amount, Input::Text(digits)) => Value::Tagged("$big", digits),
                    (kind, Input::Text(hex)) if kind.is_hex() && rule.takes_bytes(at) => Value::Hex(hex),
                    (_, input) => Value::Plain(input),
                });
            }
            _ => return first_block(rule, vector).map(|digest| Value::Hex(digest.to_string())),
        };
        let bytes = || match &value {
            Value::Hex(hex) | Value::Tagged("$bytes", hex) => {
                hex::decode(hex).map_err(|_| "the text cannot be given as bytes")
            }
            other => Ok(other.text().into_bytes()),
        };
        let whole = || {
            value.text().parse::<i64>().ok().filter(|whole| whole.abs() <= MAX_SAFE_INTEGER).ok_or(NO_NUMBER)
        };
        Ok(match conversion {
            Conversion::Bytes => Value::Tagged("$bytes", hex::encode(bytes()?)),
            Conversion::Sha256 => Value::Hex(Hash::Sha256.of(None, &bytes()?).to_string()),
            Conversion::Text => Value::Plain(Input::Text(value.text())),
            Conversion::Big => {
                Value::Tagged("$big", value.text().parse::<i128>().map_err(|_| NO_NUMBER)?.to_string())
            }
            Conversion::Number => Value::Plain(Input::Integer(whole()?)),
            Conversion::Hundredths => {
                Value::Double(Answer::whole(whole()?).number().ok_or(NO_NUMBER)? / 100.0)
            }
        })
    }

    fn write(&self, rule: &Rule, vector: &Vector, out: &mut Vec<u8>) -> Result<(), &'static str> {
        match self {
            Self::Literal(json) => write_ascii(out, json),
            &Self::Input(at) if rule.params[at].kind != Kind::Amount => write_ascii(out, &vector.input[at]),
            Self::List(args) => write_list(args, rule, vector, out)?,
            Self::Object(fields) => write_each(*b"{}", fields, out, |(key, arg), out| {
                write_ascii(out, key);
                out.push(b':');
                arg.write(rule, vector, out)
            })?,
            _ => match self.value(rule, vector)? {
                Value::Plain(input) => write_ascii(out, &input),
                Value::Hex(hex) => write_ascii(out, &hex),
                Value::Double(double) => write_ascii(out, &double),
                Value::Tagged(tag, text) => write_ascii(out, &serde_json::json!({ tag: text })),
            },
        }
        Ok(())
    }
}

impl Value {
    fn text(&self) -> String {
        match self {
            Self::Plain(input) => input.to_string(),
            Self::Hex(text) | Self::Tagged(_, text) => text.clone(),
            Self::Double(double) => double.to_string(),
        }
    }
}

fn first_block(rule: &Rule, vector: &Vector) -> Result<Digest, &'static str> {
    let steps = Trace::of(rule, &vector.input, &vector.forged).steps.into_iter();
    match steps
        .filter_map(|step| if let Step::Block(digest) = step { Some(digest) } else { None })
        .collect::<Vec<_>>()[..]
    {
        [only] => Ok(only),
        _ => Err("the round cannot be given as one digest"),
    }
}

fn write_each<T>(
    brackets: [u8; 2],
    items: &[T],
    out: &mut Vec<u8>,
    write: impl Fn(&T, &mut Vec<u8>) -> Result<(), &'static str>,
) -> Result<(), &'static str> {
    out.push(brackets[0]);
    for (nth, item) in items.iter().enumerate() {
        out.extend((nth > 0).then_some(b','));
        write(item, out)?;
    }
    out.push(brackets[1]);
    Ok(())
}

fn write_list(args: &[Arg], rule: &Rule, vector: &Vector, out: &mut Vec<u8>) -> Result<(), &'static str> {
    write_each(*b"[]", args, out, |arg, out| arg.write(rule, vector, out))
}

impl Args {
    /// Parses a list. With none, the arguments are the op's inputs that are not pinned, in order.
    pub fn parse(text: Option<&str>, rule: &Rule) -> Result<Self> {
        let Some(text) = text else {
            let free = (0..rule.params.len()).filter(|&at| rule.params[at].pinned.is_none());
            return Ok(Self { call: free.map(Arg::Input).collect(), steps: Vec::new() });
        };
        ensure!(text.len() <= MAX_LEN, "`args` has {MAX_LEN} bytes at most");
        let tokens: Vec<&str> = TOKEN.find_iter(text).map(|token| token.as_str()).collect();
        let mut parser = Parser { tokens: tokens.into_iter().peekable(), rule, steps: Vec::new() };
        let args = Self { call: parser.list("").context("bad `args`")?, steps: parser.steps };
        let is_hashed = |at: usize| rule.params[at].kind.bounds().is_none();
        super::require_all_inputs(rule, |at| {
            args.any(&|arg| matches!(arg, Arg::Input(found) if *found == at))
                || args.takes_digest() && is_hashed(at)
        })?;
        Ok(args)
    }

    fn any(&self, test: &impl Fn(&Arg) -> bool) -> bool {
        self.call.iter().chain(self.steps.iter().flat_map(|(_, args)| args)).any(|arg| arg.any(test))
    }

    /// Whether the function is given the digest, and so does no hashing.
    pub fn takes_digest(&self) -> bool {
        self.any(&|arg| matches!(arg, Arg::Digest))
    }

    /// Appends `"input":[…]` and any steps, or says why the vector cannot be put to the function.
    pub fn write(&self, rule: &Rule, vector: &Vector, out: &mut Vec<u8>) -> Result<(), &'static str> {
        out.extend_from_slice(b"\"input\":");
        write_list(&self.call, rule, vector, out)?;
        if !self.steps.is_empty() {
            out.extend_from_slice(b",\"steps\":");
            write_each(*b"[]", &self.steps, out, |(name, args), out| {
                out.push(b'[');
                write_ascii(out, name);
                out.push(b',');
                write_list(args, rule, vector, out).map(|()| out.push(b']'))
            })?;
        }
        Ok(())
    }
}
