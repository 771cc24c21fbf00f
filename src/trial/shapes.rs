//! The shapes that are worth trying: ways to pass the inputs, and ways to read a result.

use std::sync::LazyLock;

use fairvec_harness::Greeting;
use regex::Regex;

use crate::reference::{Answer, Kind, Param, Rule};
use crate::verifier::{Check, json_paths, placeholder_name};

/// Parts of parameter names, and the inputs that they suggest. The first that fits wins.
const HINTS: [(&str, &[&str]); 14] = [
    ("commit|hashed|seedhash", &["sha256(server_seed)"]),
    ("client|player|user|public", &["client_seed", "salt"]),
    ("server|secret|house|private", &["server_seed", "game_hash"]),
    ("salt", &["salt", "client_seed"]),
    ("roundseed|gameseed", &["round_seed", "game_hash"]),
    ("nonce|round|bet(id|n)|index", &["nonce"]),
    ("hash|digest|hex|hmac", &["game_hash", "digest", "digest()"]),
    ("seed|key", &["server_seed", "round_seed", "game_hash"]),
    ("mine|bomb", &["mines"]),
    ("row|pin", &["rows"]),
    ("segment|size|range|max", &["segments", "n", "ranges"]),
    ("count|num|flip|len", &["count", "flips", "counts", "mines", "rows"]),
    ("amount|stake|wager|bet", &["amount"]),
    ("cursor|offset", &["cursor", "0"]),
];

fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// The argument that a parameter of this name most likely wants.
fn argument_for(name: &str, inputs: &[&str]) -> Option<String> {
    static PATTERNS: LazyLock<Vec<Regex>> =
        LazyLock::new(|| HINTS.iter().filter_map(|(pattern, _)| Regex::new(pattern).ok()).collect());
    let name = plain(name);
    let is_usable = |arg: &&&str| match **arg {
        "sha256(server_seed)" => inputs.contains(&"server_seed"),
        "digest()" | "0" => true,
        input => inputs.contains(&input),
    };
    let hinted = || {
        HINTS
            .iter()
            .zip(&*PATTERNS)
            .filter(|(_, pattern)| pattern.is_match(&name))
            .find_map(|((_, args), _)| args.iter().find(is_usable))
    };
    let named = || inputs.iter().find(|input| name.len() > 2 && plain(input).starts_with(&name));
    inputs
        .iter()
        .find(|input| plain(input) == name)
        .or_else(hinted)
        .or_else(named)
        .map(|arg| (*arg).to_owned())
}

/// Every order of up to four items, the given one first.
fn orders<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    if !(2..=4).contains(&items.len()) {
        return vec![items.to_vec()];
    }
    let from = |first: usize| {
        orders(&[&items[..first], &items[first + 1..]].concat())
            .into_iter()
            .map(move |rest| [&items[first..=first], &rest].concat())
    };
    (0..items.len()).flat_map(from).collect()
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |all, word| {
        all + &word.chars().take(1).collect::<String>().to_uppercase() + word.get(1..).unwrap_or("")
    })
}

/// The values of `args` to try for a function, the plainest first.
pub(super) fn arguments(rule: &Rule, function: &str, greeting: &Greeting) -> Vec<Option<String>> {
    let free: Vec<&Param> = rule.params.iter().filter(|param| param.pinned.is_none()).collect();
    let inputs: Vec<&str> = free.iter().map(|param| param.name.as_str()).collect();
    let all = inputs.join(", ");
    let object = |fields: Vec<(String, String)>| {
        let field = |(key, arg): (String, String)| if key == arg { key } else { format!("{key}: {arg}") };
        format!("{{{}}}", fields.into_iter().map(field).collect::<Vec<_>>().join(", "))
    };
    let params = greeting.params.get(function).map_or(&[][..], Vec::as_slice);
    let hinted = |name: &String| match name.strip_prefix('{') {
        Some(keys) => Some(object(
            keys.trim_end_matches('}')
                .split(',')
                .filter_map(|key| Some((key.to_owned(), argument_for(key, &inputs)?)))
                .collect(),
        )),
        None => argument_for(name, &inputs),
    };
    let mut layouts = vec![all.clone(), params.iter().map_while(hinted).collect::<Vec<_>>().join(", ")];
    for key in [camel_case, str::to_owned, |name: &str| name.trim_end_matches("_seed").to_owned()] {
        layouts.push(object(inputs.iter().map(|&name| (key(name), name.to_owned())).collect()));
    }
    let game: Vec<&str> =
        free.iter().filter(|param| param.kind.bounds().is_some()).map(|param| param.name.as_str()).collect();
    layouts.extend([
        format!("sha256(server_seed), {all}"),
        format!("{all}, 0"),
        [&["digest()"], &game[..]].concat().join(", "),
    ]);
    if let Some((owner, _)) = function.rsplit_once('.') {
        layouts.extend((1..=inputs.len()).map(|built| {
            [&[&*format!("new({})", inputs[..built].join(", "))], &inputs[built..]].concat().join(", ")
        }));
        layouts.push(format!("new({})", layouts[2]));
        let setters = greeting.ops.iter().filter_map(|name| name.strip_prefix(owner)?.strip_prefix(".set"));
        let setters: Vec<(&str, String)> =
            setters.filter_map(|what| Some((what, argument_for(what, &inputs)?))).collect();
        let rest = inputs
            .iter()
            .copied()
            .filter(|input| setters.iter().all(|(_, arg)| arg != input))
            .collect::<Vec<_>>()
            .join(", ");
        let steps: String = setters.iter().map(|(what, arg)| format!(".set{what}({arg}), ")).collect();
        layouts.extend([format!("{steps}{rest}"), format!("new({rest}), {steps}")]);
    }

    let forms: [(&str, fn(&Kind) -> bool); 6] = [
        ("bytes", |kind| kind.is_hex() || *kind == Kind::Seed),
        ("bytes", Kind::is_seed),
        ("text", |kind| matches!(kind, Kind::Nonce | Kind::Amount)),
        ("big", |kind| matches!(kind, Kind::Nonce | Kind::Integer(_))),
        ("number", |kind| *kind == Kind::Amount),
        ("hundredths", |kind| kind.bounds().is_some_and(|bounds| *bounds.span().end() == 9999)),
    ];
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"digest\(\)|\w+:?").expect("a valid pattern"));
    let convert = |layout: &String, (form, applies): (&str, fn(&Kind) -> bool)| {
        let is_key = layout.contains('{') && !layout.contains(':');
        let wrap = |word: &regex::Captures<'_>| match free.iter().find(|param| param.name == word[0]) {
            Some(param) if applies(&param.kind) && is_key => format!("{0}: {form}({0})", &word[0]),
            Some(param) if applies(&param.kind) => format!("{form}({})", &word[0]),
            None if &word[0] == "digest()" && form == "bytes" => "bytes(digest())".to_owned(),
            _ => word[0].to_owned(),
        };
        WORD.replace_all(layout, wrap).into_owned()
    };
    let converted: Vec<String> =
        forms.iter().flat_map(|&form| layouts.iter().map(move |layout| convert(layout, form))).collect();
    layouts.splice(2..2, orders(&inputs).iter().map(|order| order.join(", ")));
    let distinct: indexmap::IndexSet<String> = layouts
        .into_iter()
        .chain(converted)
        .map(|args| args.trim_end_matches([',', ' ']).to_owned())
        .collect();
    distinct.into_iter().map(|args| (args != all).then_some(args)).collect()
}

/// The ways to try of passing the inputs to a command: at its placeholders in each order, or if it has none,
/// after its arguments or on its stdin.
pub(super) fn command_lines(check: &Check, rule: &Rule) -> Vec<Check> {
    let is_input = |word: &&String| {
        placeholder_name(word).is_some_and(|name| rule.params.iter().any(|param| param.name == name))
    };
    let placed: Vec<&str> =
        check.command.iter().filter(is_input).filter_map(|word| placeholder_name(word)).collect();
    let with = |command: Vec<String>, stdin: Option<String>| Check { command, stdin, ..check.clone() };
    if check.stdin.is_some() || check.command.iter().any(|word| placeholder_name(word).is_some()) {
        let reordered = |order: Vec<&str>| {
            let mut names = placed.iter().zip(order);
            let mut rename = |word: &String| {
                names.next().map(|(old, new)| word.replace(&format!("{{{old}"), &format!("{{{new}")))
            };
            with(
                check
                    .command
                    .iter()
                    .map(|word| is_input(&word).then(|| rename(word)).flatten().unwrap_or(word.clone()))
                    .collect(),
                check.stdin.clone(),
            )
        };
        return orders(&placed).into_iter().map(reordered).collect();
    }
    let names: Vec<String> = rule
        .params
        .iter()
        .filter(|param| param.pinned.is_none())
        .map(|param| format!("{{{}}}", param.name))
        .collect();
    let appended = |words: Vec<String>| with([check.command.clone(), words].concat(), None);
    let flags = names
        .iter()
        .flat_map(|name| [format!("--{}", name.trim_matches(['{', '}']).replace('_', "-")), name.clone()]);
    let mut lines: Vec<Check> =
        orders(&names).into_iter().take(if names.len() == 3 { 6 } else { 1 }).map(appended).collect();
    lines.extend([appended(flags.collect()), with(check.command.clone(), Some(names.join("\\n") + "\\n"))]);
    lines
}

/// The ways to try of reading results like these, the plainest first.
pub(super) fn readings(check: &Check, results: &[&str], expected: &Answer) -> Vec<Check> {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:^|[^\w])([A-Za-z][A-Za-z _]*[:=]?) *[\[0-9a-ftTF-]").expect("a valid pattern")
    });
    let plain = Check { pattern: None, field: None, unit: None, base: None, sorted: false, ..check.clone() };
    let mut picks = vec![plain.clone()];
    let result = results.first().copied().unwrap_or_default();
    picks.extend(json_paths(result).into_iter().map(|path| Check { field: Some(path), ..plain.clone() }));
    if check.function().is_none() {
        let value = match expected {
            Answer::Number(_) => "([0-9][0-9.e+-]*)",
            Answer::List(_) => r"(\[.*\]|\w.*)",
            _ => r"(\w+)",
        };
        let lines = result.lines().rev().take(40).flat_map(|line| LABEL.captures_iter(line).take(8));
        picks.extend(
            lines.map(|label| Check {
                pattern: Some(format!("{} *{value}", label[1].trim())),
                ..plain.clone()
            }),
        );
    }
    let conversions: Vec<(Option<f64>, Option<i32>, bool)> = match expected {
        Answer::Number(_) => {
            [None, Some(0.01), Some(1e-3), Some(1e-4), Some(1e-6)].map(|unit| (unit, None, false)).into()
        }
        Answer::List(_) => [false, true]
            .into_iter()
            .flat_map(|sorted| [None, Some(0), Some(1)].map(|base| (None, base, sorted)))
            .collect(),
        _ => vec![(None, None, false)],
    };
    let convert = |pick: &Check| {
        conversions
            .iter()
            .map(|&(unit, base, sorted)| Check { unit, base, sorted, ..pick.clone() })
            .collect::<Vec<_>>()
    };
    picks.iter().flat_map(convert).collect()
}
