//! What a reply amounts to: an answer, a refusal, a breakdown, or no evidence at all.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::LazyLock;

use fairvec_harness::Reply;
use regex::Regex;

use super::binding::CallShape;
use super::{Binding, locale};
use crate::observation::{Gap, Got, Response};
use crate::rule::Rule;
use crate::secrets;
use crate::text::shortened;
use crate::value::Value;
use crate::vector::{Given, Reach, Ruling, Vector};

/// How much is kept of what a verifier says.
const KEPT_TEXT: usize = 2000;
/// A form or a column may well take no more characters or items than this.
const USUAL_LEN: usize = 255;

const LOCALE: &str = "the command's locale garbles text that is not ASCII; run it under a UTF-8 one";

/// What runtimes and HTTP clients say when a server is down, overloaded or not to be found.
static UNREACHABLE: LazyLock<Regex> = LazyLock::new(|| {
    let codes = "E(CONN(REFUSED|RESET|ABORTED)|NOTFOUND|AI_AGAIN|TIMEDOUT|(HOST|NET)UNREACH)|UND_ERR_(SOCKET|CONNECT)";
    let classes =
        "(Connect|UnknownHost|NoRouteToHost|HttpConnectTimeout)Exception|Connect(ion)?(Refused|Reset)?Error";
    let words = "connection (refused|reset|timed out)|(network|host) is unreachable|no route to host\
        |could(n't| not) (connect to|resolve host)|failed to connect|name or service not known\
        |failure in name resolution|bad gateway|service (temporarily )?unavailable|gateway time-?out\
        |too many requests|(http|response code|status code|returned error)[a-z ]*:? ?(429|50[234])";
    Regex::new(&format!(r"\b({codes}|{classes}|(?i:{words})\b)")).expect("a valid pattern")
});

impl Binding {
    pub(super) fn response(&self, vector: &Vector, reply: Reply<'_>) -> Response {
        Response::Got(match reply {
            Reply::Result(result) => return self.decode(vector, result),
            Reply::Skip(why) => return Response::Unasked(self.gap_of_skip(vector), shortened(&why, 200)),
            Reply::Unasked(why) => return Response::Unasked(Gap::Lost, secrets::hide(&why)),
            Reply::Refusal(ref why) | Reply::Crash(ref why)
                if let Some(sign) = self.unreachable_sign(why) =>
            {
                return Response::Unasked(
                    Gap::Lost,
                    format!("the verifier could not reach its server ({sign})"),
                );
            }
            Reply::Refusal(why) => Got::Refusal(shortened(&why, KEPT_TEXT)),
            Reply::Malformed(line) => Got::Malformed(shortened(&line, KEPT_TEXT)),
            Reply::Crash(how) => Got::Crash(how),
            Reply::Hang(how) => Got::Hang(how),
            Reply::Unanswered(how) => Got::Unanswered(how),
        })
    }

    fn decode(&self, vector: &Vector, result: &str) -> Response {
        let expected = vector.expected.as_ref();
        let mut answer = match &self.decoder {
            Some(decoder) => decoder.answer(result, expected),
            None => serde_json::from_str(result).map_err(|_| shortened(result.trim(), 200)),
        };
        answer.iter_mut().for_each(|answer| self.subject.order(answer));
        if let Some(decoder) = self.decoder.as_ref().filter(|decoder| !decoder.is_typed()) {
            return Response::Got(match answer {
                _ if decoder.is_refusal(result) => Got::Refusal(String::new()),
                Ok(answer) if !secrets::is_echoed_in(&answer) => Got::Answer(answer),
                Ok(_) => Got::Malformed(shortened(&secrets::hide(result), KEPT_TEXT)),
                Err(why) => Got::Malformed(secrets::hide(&why)),
            });
        }
        // On the protocol only `error` refuses (clause 7.3). Where no refusal is due, a `null` is a wrong answer.
        let is_refusal = || {
            vector.judge(Given::Refusal) != Ruling::Wrong
                && self.decoder.iter().any(|it| it.is_refusal(result))
        };
        // An answer far longer than the right one is not worth its memory.
        let is_huge = |answer: &Value| {
            result.len() > KEPT_TEXT
                && answer.json().len() > KEPT_TEXT + 4 * expected.map_or(0, |right| right.json().len())
        };
        Response::Got(match answer {
            Ok(answer) if vector.judge(Given::Answer(&answer)) == Ruling::Right => Got::Answer(answer),
            _ if is_refusal() => Got::Refusal(String::new()),
            Ok(answer) if self.is_garbled_by_locale(vector, &answer) => {
                return Response::Unasked(Gap::Uncarried, LOCALE.to_owned());
            }
            Ok(answer) if secrets::is_echoed_in(&answer) => {
                Got::Malformed(shortened(&secrets::hide(result), KEPT_TEXT))
            }
            Ok(answer) if is_huge(&answer) => Got::Malformed(shortened(&answer.json(), KEPT_TEXT)),
            Ok(answer) => Got::Answer(answer),
            Err(why) => Got::Malformed(secrets::hide(&why)),
        })
    }

    /// Whether a command's wrong answer is just what it gives once a locale has garbled its input.
    fn is_garbled_by_locale(&self, vector: &Vector, answer: &Value) -> bool {
        let CallShape::Command(line) = &self.call else { return false };
        let mut answers =
            locale::garbled(&vector.input).filter_map(|input| self.op().rule.run(&input, &[]).ok());
        let is_garbled = answers.any(|mut spoilt| {
            self.subject.order(&mut spoilt);
            spoilt == *answer
        });
        is_garbled && locale::is_narrow(&line.words)
    }

    /// The words of a failure that show that a server could not be reached.
    fn unreachable_sign<'a>(&self, failure: &'a str) -> Option<&'a str> {
        let program = if let CallShape::Command(line) = &self.call {
            Path::new(&line.words[0]).file_stem()
        } else {
            None
        };
        // An HTTP client that is told to be silent gives only its exit status.
        let statuses: &[&str] = match program.and_then(OsStr::to_str) {
            Some("curl") => &["exited with status 6", "exited with status 7", "exited with status 28"],
            Some("wget") => &["exited with status 4"],
            _ => &[],
        };
        UNREACHABLE
            .find(failure)
            .map(|sign| sign.as_str())
            .or_else(|| statuses.iter().copied().find(|it| failure.starts_with(it)))
    }

    /// A verifier's own reason for a skip is not taken on trust: the input must be one that an interface may lack.
    fn gap_of_skip(&self, vector: &Vector) -> Gap {
        if self.body(vector).is_err()
            || vector.judge(Given::Refusal) != Ruling::Wrong
            || is_exotic(&self.op().rule, vector)
        {
            Gap::Uncarried
        } else if vector.forged.is_empty() {
            Gap::Declined
        } else {
            Gap::Unforged
        }
    }
}

/// Whether a typed input is one that many a form, column or type has no room for.
fn is_exotic(rule: &Rule, vector: &Vector) -> bool {
    let is_wide = |number: i128| !(0..=i32::MAX.into()).contains(&number);
    let mut inputs = rule.params.iter().zip(&vector.input);
    vector.reach() == Reach::Typed
        && inputs.any(|(param, input)| match input {
            Value::Text(hex) if param.kind.is_hex() => hex.contains(|c| !matches!(c, '0'..='9' | 'a'..='f')),
            Value::Text(text) if param.kind.is_seed() => {
                text.len() > USUAL_LEN || text.contains(char::is_control)
            }
            Value::List(items) => {
                items.len() > USUAL_LEN || items.iter().filter_map(Value::whole).any(is_wide)
            }
            number => number.whole().is_some_and(is_wide),
        })
}
