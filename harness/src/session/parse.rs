//! Tells greetings, replies and logs apart (7.1, 7.3, 7.4).

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::text::{abridge, shorten};
use crate::{Greeting, Reply};

const ANSWER_KEYS: [&str; 3] = ["result", "error", "skip"];
/// Keys that mark an object as a log, since a logger's record may have an `id` and an `error` too.
const LOG_KEYS: [&str; 9] =
    ["level", "levelname", "lvl", "severity", "msg", "log", "logger", "event", "debug"];
/// How many places in a line are tried as the start of an object.
const STARTS_TRIED: usize = 8;

type Object<'a> = BTreeMap<String, &'a RawValue>;

pub enum Line<'a> {
    Reply(u64, Reply<'a>),
    WithoutId,
    Log,
}

/// The greeting on this line or what is wrong with it; `None` for a log.
pub fn greeting(line: &str) -> Option<Result<Greeting, String>> {
    let malformed = |why: &str| {
        let form = r#"{"fairvec":1,"ops":["dice-sha512/roll"]}"#;
        Err(format!(
            "sent a malformed greeting ({}): {}\nA greeting looks like {form}",
            shorten(why),
            shorten(line)
        ))
    };
    if !line.contains("fairvec") {
        return None;
    }
    let Some((text, object)) = object(line) else {
        let meant = line.starts_with('{') && loose_fields(line).any(|(key, _)| key == "fairvec");
        return meant.then(|| malformed("it is not JSON"));
    };
    let version = object.get("fairvec")?.get();
    if integer(version) != Some(1) {
        let version = shorten(version);
        return Some(Err(format!(
            "greeted with protocol version {version}, and only version 1 is known here"
        )));
    }
    Some(serde_json::from_str(text).or_else(|error| malformed(&error.to_string())))
}

/// Splits replies that follow each other with no newline, at `}{"id"`, which no JSON value can contain.
pub fn split_replies(line: &str) -> impl Iterator<Item = &str> {
    let braces = memchr::memchr_iter(b'}', line.as_bytes()).map(|at| at + 1);
    let ends = braces.filter(|at| line[*at..].starts_with("{\"id\"")).chain([line.len()]);
    ends.scan(0, |start, end| Some(&line[std::mem::replace(start, end)..end]))
}

pub fn reply(line: &str) -> Line<'_> {
    if let Some((id, result)) = plain_result(line) {
        return Line::Reply(id, Reply::Result(result));
    }
    match object(line).map(|(text, object)| (from_object(text, &object), text.len() == line.len())) {
        // A reply that is cut short can end in an inner object.
        None | Some((Line::Log, false)) => from_broken(line),
        Some((found, _)) => found,
    }
}

/// A fast path for the usual line, `{"id":…,"result":…}`, which builds no object.
fn plain_result(line: &str) -> Option<(u64, &str)> {
    let rest = line.strip_prefix("{\"id\":")?.strip_suffix('}')?.trim_ascii_start();
    let (id, rest) = rest.split_at(rest.bytes().position(|byte| byte == b',')?);
    let result = rest[1..].trim_ascii_start().strip_prefix("\"result\":")?;
    Some((id.parse().ok()?, serde_json::from_str::<&RawValue>(result).ok()?.get()))
}

/// The JSON object that ends the line. Any text before the object is a log that lacked its newline.
fn object(line: &str) -> Option<(&str, Object<'_>)> {
    if !line.ends_with('}') {
        return None;
    }
    let first_starts = line.match_indices('{').take(STARTS_TRIED);
    let last_starts = line.rmatch_indices('{').take(STARTS_TRIED);
    let mut texts = first_starts.chain(last_starts).map(|(at, _)| &line[at..]);
    texts.find_map(|text| Some((text, serde_json::from_str(text).ok()?)))
}

fn from_object<'a>(text: &str, object: &Object<'a>) -> Line<'a> {
    let has = |key: &&str| object.contains_key(*key);
    if LOG_KEYS.iter().any(has) || !(ANSWER_KEYS.iter().any(has) || object.len() == 1) {
        return Line::Log;
    }
    let Some(id) = object.get("id").and_then(|id| integer(id.get())) else {
        return if has(&"result") { Line::WithoutId } else { Line::Log };
    };
    let words = |raw: &str| abridge(&serde_json::from_str(raw).unwrap_or_else(|_| raw.to_owned()));
    let given = ANSWER_KEYS.map(|key| object.get(key).map(|raw| raw.get()).filter(|raw| *raw != "null"));
    let reply = match given {
        [Some(result), None, None] => Reply::Result(result),
        [None, Some(error), None] => Reply::Refusal(words(error)),
        [None, None, Some(why)] => Reply::Skip(words(why)),
        [None, None, None] if has(&"result") => Reply::Result("null"),
        _ => Reply::Malformed(shorten(text)),
    };
    Line::Reply(id, reply)
}

/// Classifies a line that is not JSON. A line that opens like a reply counts as a malformed reply.
fn from_broken(line: &str) -> Line<'_> {
    if !line.starts_with('{') {
        return Line::Log;
    }
    let has_any = |keys: &[&str]| loose_fields(line).any(|(key, _)| keys.contains(&key));
    let cut_short = loose_fields(line).all(|(key, _)| key == "id");
    if has_any(&LOG_KEYS) || !(has_any(&ANSWER_KEYS) || cut_short) {
        return Line::Log;
    }
    let id = loose_fields(line).find(|(key, _)| *key == "id");
    match id.and_then(|(_, rest)| integer(rest.split([',', '}']).next()?)) {
        Some(id) => Line::Reply(id, Reply::Malformed(shorten(line))),
        None if has_any(&["result"]) => Line::WithoutId,
        None => Line::Log,
    }
}

/// Each key, however it is quoted, and the text after its colon or equals sign.
fn loose_fields(line: &str) -> impl Iterator<Item = (&str, &str)> {
    line.match_indices([':', '=']).filter_map(|(at, _)| {
        let padding = [' ', '"', '\''];
        let to_key_end = line[..at].trim_end_matches(padding);
        let before = to_key_end.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let is_key = before.trim_end_matches(padding).ends_with(['{', ',']);
        is_key.then(|| (&to_key_end[before.len()..], &line[at + 1..]))
    })
}

/// Reads `7`, `7.0`, `"7"` or `1.0E7`, since some languages echo an integer as a double or a string.
fn integer(text: &str) -> Option<u64> {
    let number: f64 = text.trim_matches([' ', '"', '\'']).parse().ok()?;
    number.to_string().parse().ok()
}
