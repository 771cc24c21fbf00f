//! What people call an op's inputs, and the orders that they take them in.

/// Parts of the names of parameters, and the arguments that they suggest. The first that fits wins.
const HINTS: [(&[&str], &[&str]); 14] = [
    (&["commit", "hashed", "seedhash"], &[COMMITMENT]),
    (&["client", "player", "user", "public"], &["client_seed", "salt"]),
    (&["server", "secret", "house", "private"], &["server_seed", "game_hash"]),
    (&["salt"], &["salt", "client_seed"]),
    (&["roundseed", "gameseed"], &["round_seed", "game_hash"]),
    (&["nonce", "round", "betid", "betn", "index"], &["nonce"]),
    (&["hash", "digest", "hex", "hmac"], &["game_hash", "digest", DIGEST]),
    (&["seed", "key"], &["server_seed", "round_seed", "game_hash"]),
    (&["mine", "bomb"], &["mines"]),
    (&["row", "pin"], &["rows"]),
    (&["segment", "size", "range", "max"], &["segments", "n", "ranges"]),
    (&["count", "num", "flip", "len"], &["count", "flips", "counts", "mines", "rows"]),
    (&["amount", "stake", "wager", "bet"], &["amount"]),
    (&["cursor", "offset"], &["cursor", "0"]),
];

pub(super) const COMMITMENT: &str = "sha256(server_seed)";
pub(super) const DIGEST: &str = "digest()";

fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// The argument that a parameter of this name most likely wants.
pub(super) fn argument_for<'a>(name: &str, inputs: &[&'a str]) -> Option<&'a str> {
    let name = plain(name);
    let is_usable = |arg: &&str| match *arg {
        COMMITMENT => inputs.contains(&"server_seed"),
        DIGEST | "0" => true,
        input => inputs.contains(&input),
    };
    let same = inputs.iter().copied().find(|input| plain(input) == name);
    let fitting = HINTS.iter().filter(|(parts, _)| parts.iter().any(|part| name.contains(part)));
    let hinted = fitting.flat_map(|(_, args)| args.iter().copied()).find(is_usable);
    let shortened = inputs.iter().copied().find(|input| name.len() > 2 && plain(input).starts_with(&name));
    same.or(hinted).or(shortened)
}

/// The ways to spell an input's name as a key or a flag: `serverSeed`, `server_seed` and `server`.
pub(super) const SPELLINGS: [fn(&str) -> String; 3] =
    [camel_case, str::to_owned, |name| name.trim_end_matches("_seed").to_owned()];

fn camel_case(name: &str) -> String {
    let mut camel = String::new();
    for word in name.split('_') {
        let mut letters = word.chars();
        if !camel.is_empty() {
            camel.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        }
        camel.extend(letters);
    }
    camel
}

/// Every order of the first three items, the given one first. The rest stay at the end.
pub(super) fn orders<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let moves: &[&[usize]] = match items.len() {
        0 | 1 => &[&[]],
        2 => &[&[0, 1], &[1, 0]],
        _ => &[&[0, 1, 2], &[1, 0, 2], &[0, 2, 1], &[1, 2, 0], &[2, 0, 1], &[2, 1, 0]],
    };
    let order =
        |moved: &&[usize]| moved.iter().map(|&at| &items[at]).chain(&items[moved.len()..]).cloned().collect();
    moves.iter().map(order).collect()
}
