//! Which column holds what: by the user's word, or else by its name.

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use csv::ByteRecord;
use regex::Regex;

use super::number::Shown;
use super::table::{Table, cell};

/// What a column can hold beside an input of the op or a field of its result.
pub const RESULT: &str = "result";
/// The hash of the server seed.
pub const COMMITMENT: &str = "commitment";
/// What joins a bet to a list of seeds that has no hashes.
pub const SEED_ID: &str = "seed_id";
/// The number of a game in a chain.
pub const GAME: &str = "game";
/// The name of the game, in a file that has several.
pub const GAME_NAME: &str = "game_name";

/// The [`plain`] names that each goes by. A later pattern counts only if no column has an earlier one.
const NAMES: [(&str, &[&str]); 9] = [
    ("server_seed", &["(revealed|unhashed|plain)?serverseed(revealed|unhashed|plain|seed)?", "server"]),
    ("client_seed", &["(client|player)seed(seed)?", "client"]),
    ("game_hash", &["gamehash", "hash"]),
    ("nonce", &["nonce"]),
    (RESULT, &["(game|bet|dice|roll)?(result|roll|outcome)|multiplier|bust(edat)?|crashpoint"]),
    (COMMITMENT, &["hashedserverseed|(server)?seed(hash(ed)?|sha256)|serverhash|commit(ment)?", "hash"]),
    (SEED_ID, &["seed(pair)?(id|ref|name)"]),
    (GAME, &["game(id|number|no)?", "id|round(id)?"]),
    (GAME_NAME, &["game(name|type|unique)?"]),
];

/// A name in lower case, with only its letters and digits.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The names that a column goes by: its last key, its last two, and its last without a unit in brackets.
fn forms(column: &str) -> Vec<String> {
    let keys: Vec<&str> = column.trim().trim_end_matches('.').rsplit('.').take(2).collect();
    let (last, parent) = (keys[0], keys.get(1).map_or(String::new(), |key| plain(key)));
    if parent.starts_with("next") || parent.starts_with("prev") {
        return Vec::new();
    }
    let bare = last
        .split_once(['(', '['])
        .filter(|(_, aside)| !plain(aside).contains("hash") && !plain(aside).contains("sha"));
    [plain(last), parent + &plain(last)].into_iter().chain(bare.map(|(name, _)| plain(name))).collect()
}

/// Those of some columns that are named like `name`.
pub fn named_like<'a>(name: &str, columns: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
    static KNOWN: LazyLock<Vec<Vec<Regex>>> = LazyLock::new(|| {
        let whole = |pattern: &&str| Regex::new(&format!("^({pattern})$")).expect("a valid pattern");
        NAMES.iter().map(|(_, patterns)| patterns.iter().map(whole).collect()).collect()
    });
    let forms: Vec<Vec<String>> = columns.into_iter().map(forms).collect();
    let those = |is_it: &dyn Fn(&str) -> bool| {
        Vec::from_iter((0..forms.len()).filter(|&at| forms[at].iter().any(|form| is_it(form))))
    };
    let Some(known) = NAMES.iter().position(|(known, _)| *known == name) else {
        let name = plain(name);
        let longer = [format!("{name}level"), format!("{name}count"), format!("numberof{name}")];
        return those(&|form| form == name || longer.iter().any(|longer| longer == form));
    };
    KNOWN[known]
        .iter()
        .map(|it| those(&|form| it.is_match(form)))
        .find(|it| !it.is_empty())
        .unwrap_or_default()
}

/// Whether a column is the one that the user calls `wanted`: by its whole path, or the end of it.
pub fn is_called(column: &str, wanted: &str) -> bool {
    let ends = column.match_indices('.').map(|(at, _)| &column[at..]);
    column == wanted
        || [column].into_iter().chain(ends).any(|end| !plain(end).is_empty() && plain(end) == plain(wanted))
}

/// The keys and values in a cell such as `rows=8;risk=high` or `{"rows": 8}`.
fn settings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = text.split([';', ',', '&', '|']).filter_map(|pair| pair.split_once(['=', ':']));
    pairs.map(|(key, value)| [key, value].map(|it| it.trim_matches([' ', '"', '{', '}'])).into())
}

/// Where a value stands in a row.
#[derive(Clone, Debug, Default)]
pub(super) struct Source {
    /// Columns that hold the value, and must agree where they are filled.
    pub columns: Vec<usize>,
    /// Which part of the cell to take: an index into a list, or a key among settings.
    item: Option<String>,
    /// What to add to the number.
    offset: i32,
}

impl Source {
    pub fn of(columns: Vec<usize>) -> Option<Self> {
        (!columns.is_empty()).then(|| Self { columns, ..Self::default() })
    }

    /// Reads the user's `COLUMN`, `COLUMN.ITEM` or `COLUMN+N`. A column of a CSV file is also known by its position.
    pub fn chosen(table: &Table, text: &str) -> Option<Self> {
        static PARTS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^(.+?)(?:\.(\w+))?([+-]\d+)?$").expect("a valid pattern"));
        let called = |wanted: &str| {
            let those = |is_it: &dyn Fn(usize, &str) -> bool| {
                Self::of((0..table.columns.len()).filter(|&at| is_it(at, &table.columns[at])).collect())
            };
            those(&|_, column| column == wanted)
                .or_else(|| those(&|_, column| is_called(column, wanted)))
                .or_else(|| those(&|at, _| wanted.parse() == Ok(at + 1)))
        };
        let in_parts = || {
            let parts = PARTS.captures(text).filter(|parts| parts[1].len() < text.len())?;
            let offset = parts.get(3).map_or(Ok(0), |it| it.as_str().parse()).ok()?;
            Some(Self { item: parts.get(2).map(|it| it.as_str().to_owned()), offset, ..called(&parts[1])? })
        };
        let has_offset = text.trim_end_matches(char::is_numeric).ends_with(['+', '-']);
        let whole = Self::of(Vec::from_iter(table.columns.get_index_of(text)));
        whole.or_else(|| called(text).filter(|_| !has_offset)).or_else(in_parts).or_else(|| called(text))
    }

    /// The setting of this name in a column of cells such as `rows=8;risk=high`, or of JSON in text.
    pub fn among_settings(table: &Table, name: &str) -> Option<Self> {
        let keys =
            |at: usize| table.sample.iter().filter_map(move |row| cell(row, at).ok()).flat_map(settings);
        (0..table.columns.len()).find_map(|at| {
            let (key, _) = keys(at).find(|(key, _)| !named_like(name, [*key]).is_empty())?;
            Some(Self { columns: vec![at], item: Some(key.to_owned()), offset: 0 })
        })
    }

    /// Its text in a row, which is empty if the row has none.
    pub fn text<'a>(&self, table: &Table, row: &'a ByteRecord) -> Result<Cow<'a, str>> {
        let mut found: Option<(usize, &str)> = None;
        for &column in &self.columns {
            match (found, cell(row, column)?) {
                (_, "") => {}
                (None, text) => found = Some((column, text)),
                (Some((first, own)), text) if own != text => bail!(
                    "the columns {:?} and {:?} differ: say which counts with --column",
                    table.columns[first],
                    table.columns[column]
                ),
                _ => {}
            }
        }
        let mut text = found.map_or("", |(_, text)| text);
        if let Some(item) = &self.item {
            let part = match item.parse() {
                Ok(nth) => super::items(text).nth(nth),
                Err(_) => {
                    settings(text).find(|(key, _)| key.eq_ignore_ascii_case(item)).map(|(_, value)| value)
                }
            };
            text = part.unwrap_or_default();
        }
        if self.offset == 0 || text.trim().is_empty() {
            return Ok(text.into());
        }
        let number = Shown::parse(text, '.').with_context(|| format!("{text:?} is no number to add to"))?;
        Ok((number.times_ten_to(0) + f64::from(self.offset)).to_string().into())
    }
}
