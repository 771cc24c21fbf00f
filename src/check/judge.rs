//! Whether a reply is right, wrong or no evidence either way.

use std::sync::LazyLock;

use fairvec_harness::Reply;
use regex::Regex;

use crate::output::shortened;
use crate::reference::{Answer, Input, Rule};
use crate::report::{Gap, Got};
use crate::secrets;
use crate::vectors::Vector;
use crate::verifier::Subject;

/// How much is kept of what a verifier says.
const KEPT_TEXT: usize = 2000;
/// A form or a column may well take no more characters or items than this.
const USUAL_LEN: usize = 255;

pub(super) const ODD_SEED: &str =
    "the verifier refuses a seed that is not 64 hex digits, as it may (clause 1.1)";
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

/// What one vector comes to.
#[derive(Clone, Debug)]
pub enum Judgement {
    /// The right answer, or the refusal that was due.
    Passed,
    /// Anything else that the verifier did.
    Diverged(Got),
    /// It was not tested, and why.
    Unasked(Gap, String),
}

/// Compares a reply with what the vector expects.
pub fn judge(subject: &Subject, vector: &Vector, reply: Reply<'_>) -> Judgement {
    Judgement::Diverged(match reply {
        Reply::Result(result) => return judge_result(subject, vector, result),
        Reply::Skip(why) => return Judgement::Unasked(gap_of_skip(subject, vector), shortened(&why, 200)),
        Reply::Unasked(why) => return Judgement::Unasked(Gap::Lost, why),
        Reply::Refusal(ref why) | Reply::Crash(ref why)
            if let Some(sign) = unreachable_sign(subject, why) =>
        {
            return Judgement::Unasked(
                Gap::Lost,
                format!("the verifier could not reach its server ({sign})"),
            );
        }
        Reply::Refusal(_) if let Some(allowed) = refusal(vector) => return allowed,
        Reply::Refusal(why) => Got::Refusal(shortened(&why, KEPT_TEXT)),
        Reply::Malformed(line) => Got::Malformed(shortened(&line, KEPT_TEXT)),
        Reply::Crash(how) => Got::Crash(how),
        Reply::Hang(how) => Got::Hang(how),
        Reply::Unanswered(how) => Got::Unanswered(how),
    })
}

/// What a refusal comes to, where the rule demands or allows one.
fn refusal(vector: &Vector) -> Option<Judgement> {
    match vector.expected {
        None => Some(Judgement::Passed),
        Some(_) => vector.may_refuse().then(|| Judgement::Unasked(Gap::Uncarried, ODD_SEED.to_owned())),
    }
}

/// The words of a failure that show that a server could not be reached.
fn unreachable_sign<'a>(subject: &Subject, failure: &'a str) -> Option<&'a str> {
    let by_status = || subject.network_statuses().iter().copied().find(|status| failure.starts_with(status));
    UNREACHABLE.find(failure).map(|sign| sign.as_str()).or_else(by_status)
}

fn judge_result(subject: &Subject, vector: &Vector, result: &str) -> Judgement {
    let expected = vector.expected.as_ref();
    // An answer far longer than the right one is not worth its memory.
    let is_huge = |answer: &Answer| {
        result.len() > KEPT_TEXT
            && answer.to_string().len() > KEPT_TEXT + 4 * expected.map_or(0, |right| right.to_string().len())
    };
    Judgement::Diverged(match subject.reading.answer(result, expected) {
        Ok(answer) if expected.is_some_and(|right| right.accepts(&answer)) => return Judgement::Passed,
        _ if let Some(allowed) = refusal(vector).filter(|_| subject.reading.is_refusal(result)) => {
            return allowed;
        }
        Ok(answer) if subject.blames_locale(vector, &answer) => {
            return Judgement::Unasked(Gap::Uncarried, LOCALE.to_owned());
        }
        Ok(answer) if secrets::is_echoed_in(&answer) => {
            Got::Malformed(shortened(&secrets::hide(result), KEPT_TEXT))
        }
        Ok(answer) if is_huge(&answer) => Got::Malformed(shortened(&answer.to_string(), KEPT_TEXT)),
        Ok(answer) => Got::Answer(answer),
        Err(why) => Got::Malformed(secrets::hide(&why)),
    })
}

/// A verifier's own reason for a skip is not taken on trust: the input must be one that an interface may lack.
fn gap_of_skip(subject: &Subject, vector: &Vector) -> Gap {
    if subject.body(vector).is_err() || refusal(vector).is_some() || is_exotic(&subject.op.rule, vector) {
        Gap::Uncarried
    } else if vector.forged.is_empty() {
        Gap::Declined
    } else {
        Gap::Unforged
    }
}

/// Whether a typed input is one that many a form, column or type has no room for.
fn is_exotic(rule: &Rule, vector: &Vector) -> bool {
    let is_wide = |number: i128| !(0..=i32::MAX.into()).contains(&number);
    let mut inputs = rule.params.iter().zip(&vector.input);
    vector.reach() == crate::vectors::Reach::Typed
        && inputs.any(|(param, input)| match input {
            Input::Text(hex) if param.kind.is_hex() => hex.contains(|c| !matches!(c, '0'..='9' | 'a'..='f')),
            Input::Text(text) if param.kind.is_seed() => {
                text.len() > USUAL_LEN || text.contains(char::is_control)
            }
            Input::List(items) => items.len() > USUAL_LEN || items.iter().any(|&item| is_wide(item.into())),
            number => number.integer().is_some_and(is_wide),
        })
}
