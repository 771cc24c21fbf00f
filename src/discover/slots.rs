//! Fills a function's parameters by their names.

use super::names::{argument_for, is_game_name, is_hash_name, leaves};

/// What a function may call its hash, on Node, in the browser, in Python and on the JVM.
const HASHES: [&str; 6] = ["sha256", "sha512", "SHA-256", "SHA-512", "HmacSHA256", "HmacSHA512"];

/// The constants of one call, each as it is written in `args`.
pub(super) struct Constants {
    game: String,
    hash: String,
    /// For a parameter that no input is left for, such as a bet or a claimed result.
    filler: Option<String>,
}

impl Constants {
    /// The choices worth trying for these parameters and this game.
    pub fn choices(params: &[String], game: &str, wants_fillers: bool) -> Vec<Self> {
        let has = |test: fn(&str) -> bool| params.iter().flat_map(|param| leaves(param)).any(test);
        let quoted = |text: &str| format!("\"{text}\"");
        let capitalised = game.get(..1).map_or(String::new(), |first| first.to_uppercase() + &game[1..]);
        let games = [game, &game.to_uppercase(), &capitalised].map(quoted);
        let fillers = ["0", "[]", "1", &games[0]].map(|filler| Some(filler.to_owned()));
        let mut choices = Vec::new();
        for game in &games[..if has(is_game_name) { games.len() } else { 1 }] {
            for hash in &HASHES[..if has(is_hash_name) { HASHES.len() } else { 1 }] {
                for filler in if wants_fillers { &fillers[..] } else { &[None] } {
                    choices.push(Self { game: game.clone(), hash: quoted(hash), filler: filler.clone() });
                }
            }
        }
        choices
    }
}

/// An object as it is written in `args`.
pub(super) fn object<K: AsRef<str>>(fields: impl Iterator<Item = (K, String)>) -> String {
    let field =
        |(key, arg): (K, String)| if arg == key.as_ref() { arg } else { format!("{}: {arg}", key.as_ref()) };
    format!("{{{}}}", fields.map(field).collect::<Vec<_>>().join(", "))
}

/// An argument for each parameter, up to the first that nothing is left for. Each input goes where a name
/// asks for it, or else to the next parameter whose name asks for nothing. `convert` puts it in its form.
pub(super) fn fill(
    params: &[String],
    inputs: &[&str],
    constants: &Constants,
    convert: impl Fn(&str) -> String,
) -> Vec<String> {
    let mut placed = Vec::new();
    let mut asked_for = |name: &str| match name {
        _ if is_game_name(name) => Some(constants.game.clone()),
        _ if is_hash_name(name) => Some(constants.hash.clone()),
        _ => {
            let arg = argument_for(name, inputs).filter(|arg| !placed.contains(arg))?;
            placed.push(arg);
            Some(convert(arg))
        }
    };
    let named: Vec<_> = params.iter().flat_map(|param| leaves(param)).map(&mut asked_for).collect();
    let mut unplaced = inputs.iter().filter(|input| !placed.contains(input)).map(|input| convert(input));
    let mut values =
        named.into_iter().map(|arg| arg.or_else(|| unplaced.next()).or_else(|| constants.filler.clone()));

    let argument = |param: &String| {
        let fields: Vec<_> =
            leaves(param).zip(values.by_ref()).filter_map(|(key, arg)| Some((key, arg?))).collect();
        let items = || fields.iter().map(|(_, arg)| arg.as_str()).collect::<Vec<_>>().join(", ");
        match param.chars().next() {
            Some('{') => Some(object(fields.iter().cloned())),
            Some('[') => Some(format!("[{}]", items())),
            _ => (!fields.is_empty()).then(items),
        }
    };
    params.iter().map_while(argument).collect()
}
