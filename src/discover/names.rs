//! What people call an op's inputs, and the orders that they take them in.

/// Parts of the names of parameters, and the arguments that they suggest. The first that fits wins.
const HINTS: [(&[&str], &[&str]); 16] = [
    (&["commit", "hashed", "seedhash"], &[COMMITMENT]),
    (&["client", "player", "user", "public"], &["client_seed", "salt"]),
    (&["server", "secret", "house", "private"], &["server_seed", "game_hash"]),
    (&["salt"], &["salt", "client_seed"]),
    (&["roundseed", "gameseed"], &["round_seed", "game_hash"]),
    (&["nonce", "round", "betid", "betn", "index"], &["nonce"]),
    (&["hash", "digest", "hex", "hmac"], &["game_hash", "digest", DIGEST]),
    (&["seed", "key"], &["server_seed", "round_seed", "game_hash"]),
    (&["risk", "difficulty", "level"], &["risk", "difficulty"]),
    (&["pick", "select", "chosen"], &["picks"]),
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

/// Whether a word starts anywhere in a text where a word of a name can: `Duel` in `verifyDuelLimbo`.
pub(super) fn mentions(text: &str, word: &str) -> bool {
    let (bytes, word) = (text.as_bytes(), word.to_ascii_lowercase());
    let starts_word =
        |at: usize| at == 0 || !bytes[at - 1].is_ascii_alphabetic() || bytes[at].is_ascii_uppercase();
    text.to_ascii_lowercase().match_indices(&word).any(|(at, _)| !word.is_empty() && starts_word(at))
}

/// The names in a parameter: its own, or those of a destructured `{a,b}` or `[a,b]`.
pub(super) fn leaves(param: &str) -> impl Iterator<Item = &str> {
    param.split(['{', '}', '[', ']', ',']).filter(|name| !name.is_empty())
}

/// Whether a parameter of this name says which game to play.
pub(super) fn is_game_name(name: &str) -> bool {
    let name = plain(name);
    name == "game" || ["name", "type", "kind", "mode"].contains(&name.trim_start_matches("game"))
}

/// Whether a parameter of this name says which hash to use.
pub(super) fn is_hash_name(name: &str) -> bool {
    mentions(name, "alg") || ["digestmod", "hashname", "hashtype", "digestname"].contains(&&*plain(name))
}

/// Who supplies a seed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    /// A server seed or a game hash, which is secret until the round is over.
    House,
    /// A client seed or a salt.
    Public,
}

/// The side whose seed a name plainly stands for. `key` and `seed` could be either.
pub(super) fn side_of(name: &str) -> Option<Side> {
    let name = plain(name);
    let name = name.trim_start_matches("set");
    let is_of = |owners: &[&str]| {
        let is_seed = |owner: &&str| {
            name == *owner || name.contains(owner) && (name.contains("seed") || name.ends_with("key"))
        };
        owners.iter().any(is_seed)
    };
    if is_of(&["client", "player", "user", "public"]) || name.contains("salt") || ["c", "cs"].contains(&name)
    {
        Some(Side::Public)
    } else if is_of(&["server", "house", "casino", "secret", "private"])
        || ["gamehash", "roundseed", "ss"].contains(&name)
    {
        Some(Side::House)
    } else {
        None
    }
}

/// Whether a name is that of some seed.
pub(super) fn is_seed_name(name: &str) -> bool {
    side_of(name).is_some() || mentions(name, "seed") || plain(name) == "hash"
}

/// Whether these parameters are those of a round: a secret seed, and a public one or a nonce.
pub(super) fn takes_seeds(params: &[String]) -> bool {
    let names = || params.iter().flat_map(|param| leaves(param));
    let is_public = |name: &str| side_of(name) == Some(Side::Public);
    names().any(|name| {
        is_seed_name(name)
            && !is_public(name)
            && !mentions(name, "hashed")
            && !plain(name).ends_with("seedhash")
    }) && names().any(|name| is_public(name) && name.len() > 2 || mentions(name, "nonce"))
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
