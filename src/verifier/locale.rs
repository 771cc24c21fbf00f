//! Whether a command's locale, and not its code, spoils text that is not ASCII.

use std::sync::LazyLock;
use std::time::Duration;

use fairvec_harness::{Invocation, Launch, Limits, Reply, run_each};
use regex::Regex;

use crate::value::Value;

/// Whether a command runs in a locale that is not UTF-8, by its own words or for want of one on this system.
pub(super) fn is_narrow(command: &[String]) -> bool {
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b(?:LC_ALL|LC_CTYPE|LANG)=(\S*)|\benv (?:-i|-|--ignore-environment) ")
            .expect("a valid pattern")
    });
    static SYSTEM_IS_NARROW: LazyLock<bool> = LazyLock::new(system_is_narrow);
    // Windows programs take no notice of a locale in the environment.
    if cfg!(windows) {
        return true;
    }
    match SETTING.captures_iter(&command.join(" ")).last() {
        Some(setting) => !setting.get(1).is_some_and(|locale| is_utf8(locale.as_str())),
        None => *SYSTEM_IS_NARROW,
    }
}

/// Whether a command reads its stdin in a code page: on Windows, or where its own words name one. Code pages are
/// many, and a runtime may fail on a byte that one lacks, so what becomes of the text cannot be predicted.
pub(super) fn has_code_page(command: &[String]) -> bool {
    static SETTING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)=(?:cp|windows-)\d+$").expect("a valid pattern"));
    cfg!(windows) || command.iter().any(|word| SETTING.is_match(word))
}

fn is_utf8(name: &str) -> bool {
    name.to_lowercase().replace('-', "").contains("utf8")
}

/// Asks `locale` what a child gets. The locale that the environment names may not be installed.
fn system_is_narrow() -> bool {
    let timeout = Duration::from_secs(5);
    let question = Invocation { args: vec!["charmap".into()], stdin: None };
    let (launch, mut charmap) = (Launch { program: "locale".into(), ..Launch::default() }, None);
    let limits = Limits { timeout, greeting_timeout: timeout, jobs: 1 };
    // Without that program there is no answer, which is handled below.
    drop(run_each(&launch, limits, [((), question)].into_iter(), |(), reply| {
        charmap = if let Reply::Result(name) = reply { Some(name.to_owned()) } else { None };
    }));
    charmap.is_some_and(|name| !is_utf8(&name))
}

/// Each way in which a runtime in the C locale may see the inputs, if that is not as they are.
pub(super) fn garbled(inputs: &[Value]) -> impl Iterator<Item = Vec<Value>> {
    let spoil = |input: &Value, mark: char| match input {
        Value::Text(text) => {
            Value::Text(text.bytes().map(|byte| if byte.is_ascii() { byte.into() } else { mark }).collect())
        }
        _ => input.clone(),
    };
    [char::REPLACEMENT_CHARACTER, '?']
        .into_iter()
        .map(move |mark| inputs.iter().map(|input| spoil(input, mark)).collect::<Vec<_>>())
        .filter(move |spoilt| spoilt != inputs)
}
