//! Where one table has each part of a bet, and how a row becomes those parts.

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, bail};
use csv::ByteRecord;
use regex::Regex;

use super::columns::{COMMITMENT, GAME, GAME_NAME, RESULT, SEED_ID, Source, named_like, plain};
use super::number::Shown;
use super::table::{Table, cell};
use super::{Bet, Options, Wanted};
use crate::rule::{Kind, Param, pasted_digits};
use crate::text::shortened;
use crate::value::Value;

/// A column that may hold the result, or one field of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResultColumn {
    pub field: Option<String>,
    pub heading: String,
    /// Whether the user named it.
    pub is_chosen: bool,
}

pub(super) struct Layout {
    pub table: Table,
    /// For each input of the op.
    pub inputs: Vec<Option<Source>>,
    pub results: Vec<(ResultColumn, Source)>,
    pub commitment: Option<Source>,
    pub seed_id: Option<Source>,
    pub game: Option<Source>,
    /// What a row must hold to be a bet of this game.
    filters: Vec<Filter>,
}

struct Filter {
    source: Source,
    /// The [`plain`] form of the value.
    value: String,
    /// Whether the value is only that of the first rows, so that no other can be passed over.
    is_assumed: bool,
}

impl Layout {
    pub fn of(table: Table, options: &Options, wanted: &Wanted<'_>) -> Result<Self> {
        let by_name = |name: &str| named_like(name, table.columns.iter().map(String::as_str));
        let chosen = |name: &str| options.column(name).and_then(|column| Source::chosen(&table, column));
        let source = |name: &str| match options.column(name) {
            Some("") => None,
            _ => chosen(name).or_else(|| Source::of(by_name(name))),
        };
        let input = |Param { name, kind, pinned }: &Param| {
            let in_settings = || kind.is_game_parameter().then(|| Source::among_settings(&table, name))?;
            pinned.is_none().then(|| source(name).or_else(in_settings))?
        };
        let inputs: Vec<_> = wanted.params.iter().map(input).collect();
        let is_input = |at: &usize| inputs.iter().flatten().any(|source| source.columns.contains(at));
        let columns_of = |field: Option<&String>| {
            let (name, field) = (field.map_or(RESULT, String::as_str), field.cloned());
            let column = |source: Source, is_chosen| {
                let heading = table.columns[source.columns[0]].trim().to_owned();
                (ResultColumn { field: field.clone(), heading, is_chosen }, source)
            };
            let named =
                by_name(name).into_iter().filter(|at| !is_input(at) && options.column(name) != Some(""));
            match chosen(name) {
                Some(source) => vec![column(source, true)],
                None => named.filter_map(|at| Some(column(Source::of(vec![at])?, false))).collect(),
            }
        };
        let mut results: Vec<_> = wanted.fields.iter().flat_map(|field| columns_of(Some(field))).collect();
        if results.is_empty() || chosen(RESULT).is_some() {
            results = columns_of(None);
        }
        let mut filters = Vec::new();
        for (column, value) in options.filters()? {
            let filter = |source| Filter { source, value: plain(value), is_assumed: false };
            filters.extend(Source::chosen(&table, column).map(filter));
        }
        if filters.is_empty() && !results.is_empty() {
            filters.extend(game_filter(&table, by_name(GAME_NAME), wanted.op));
        }
        let has_seed = wanted.params.iter().any(|param| param.name == "server_seed");
        let commitment = source(COMMITMENT).filter(|it| has_seed && !it.columns.iter().any(is_input));
        let (seed_id, game) = (source(SEED_ID), source(GAME).filter(|_| wanted.is_chained));
        Ok(Self { table, inputs, results, commitment, seed_id, game, filters })
    }

    /// Whether a row is a bet, and not a blank, a total or a remark.
    pub fn is_bet(&self, row: &ByteRecord) -> bool {
        let is_filled = |source: &&Source| {
            source.columns.iter().any(|&at| row.get(at).is_some_and(|cell| !cell.trim_ascii().is_empty()))
        };
        let sources = || self.inputs.iter().chain([&self.commitment, &self.seed_id]).flatten();
        let has_number =
            |source: &Source| row.get(source.columns[0]).is_some_and(|it| it.iter().any(u8::is_ascii_digit));
        let says_total = |cell: &[u8]| {
            cell.len() < 16
                && ["total", "totals", "grandtotal", "sum"].contains(&&*plain(&String::from_utf8_lossy(cell)))
        };
        match (&self.game, sources().count()) {
            _ if !sources().all(|it| is_filled(&it))
                && row.iter().find(|it| !it.is_empty()).is_some_and(says_total) =>
            {
                false
            }
            (Some(game), _) => has_number(game),
            (None, 1) => sources().any(has_number),
            (None, _) => sources().filter(is_filled).count() > 1,
        }
    }

    /// Whether a bet is of the game that is replayed.
    pub fn is_of_the_game(&self, row: &ByteRecord) -> Result<bool> {
        for Filter { source, value, is_assumed } in &self.filters {
            let own = source.text(&self.table, row)?;
            if own.eq_ignore_ascii_case(value) || plain(&own) == *value || *is_assumed && own.is_empty() {
                continue;
            } else if *is_assumed {
                let column = self.table.columns[source.columns[0]].trim();
                bail!("it has bets of several games: choose one, as with --where \"{column}={own}\"");
            }
            return Ok(false);
        }
        Ok(true)
    }

    pub fn trimmed(&self, source: Option<&Source>, row: &ByteRecord) -> Result<String> {
        source.map_or(Ok(String::new()), |source| Ok(source.text(&self.table, row)?.trim().to_owned()))
    }

    /// The inputs that a row has, and [`Value::Null`] for each other.
    pub fn inputs(&self, params: &[Param], row: &ByteRecord) -> Result<Vec<Value>> {
        // A player may type spaces around a seed, so they are dropped only where other cells have them too.
        let is_padded = || row.iter().filter(|cell| cell.trim_ascii().len() < cell.len()).count() > 1;
        let input = |(param, source): (&Param, &Option<Source>)| {
            let text = source.as_ref().map_or(Ok(Cow::from("")), |source| source.text(&self.table, row))?;
            let keeps_spaces = param.kind == Kind::Text && text.trim().len() < text.len() && !is_padded();
            match (&param.pinned, source) {
                (Some(pinned), _) => Ok(pinned.clone()),
                (None, None) => Ok(Value::Null),
                _ => input(param, if keeps_spaces { &text } else { text.trim() }),
            }
        };
        params.iter().zip(&self.inputs).map(input).collect()
    }

    pub fn bet(&self, params: &[Param], position: u64, row: &ByteRecord) -> Result<Bet> {
        let game = |source: &Source| {
            let text = source.text(&self.table, row)?;
            let number =
                whole(text.trim().trim_start_matches('#')).and_then(|number| u64::try_from(number).ok());
            number.with_context(|| format!("{text:?} is not the number of a game"))
        };
        Ok(Bet {
            position,
            inputs: self.inputs(params, row)?,
            shown: self.results.iter().map(|(_, it)| self.trimmed(Some(it), row)).collect::<Result<_>>()?,
            commitment: self.trimmed(self.commitment.as_ref(), row)?,
            game: self.game.as_ref().map(game).transpose()?,
        })
    }
}

/// Keeps the bets of other games from being held against the op, if a column names each bet's game.
fn game_filter(table: &Table, columns: Vec<usize>, op: &str) -> Option<Filter> {
    let own = op.rsplit('/').next().unwrap_or_default();
    let names = |at: usize| {
        let cells = table.sample.iter().filter_map(move |row| cell(row, at).ok());
        cells.map(plain).filter(|name| name.starts_with(char::is_alphabetic))
    };
    let filter = |at, value, is_assumed| Some(Filter { source: Source::of(vec![at])?, value, is_assumed });
    let is_ours = |name: &String| [own, own.split('-').next().unwrap_or(own)].map(plain).contains(name);
    let ours = columns.iter().find_map(|&at| filter(at, names(at).find(is_ours)?, false));
    // Names with digits in them may be the ids of single rounds.
    let is_word = |name: &String| name.chars().all(char::is_alphabetic);
    ours.or_else(|| {
        columns
            .iter()
            .filter(|&&at| names(at).all(|it| is_word(&it)))
            .find_map(|&at| filter(at, names(at).next()?, true))
    })
}

fn whole(text: &str) -> Option<i64> {
    let grouped_by_dots = || Shown::parse(text, ',').filter(|_| !text.ends_with(".000"));
    let number = |shown: Shown<'_>| Value::from(shown.times_ten_to(0)).integer();
    text.parse().ok().or_else(|| number(Shown::parse(text, '.')?)).or_else(|| number(grouped_by_dots()?))
}

/// An input from its cell.
fn input(param: &Param, text: &str) -> Result<Value> {
    static UNREVEALED: LazyLock<Regex> = LazyLock::new(|| {
        let words =
            r"(?i)^[\W_]*(null|none|n/?a|hidden|pending|active|unknown|(un|not ?(yet )?)revealed.*)?[\W_]*$";
        Regex::new(words).expect("a valid pattern")
    });
    static ROUNDED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\d([.,]\d+)?E\+\d+$").expect("a valid pattern"));
    let Param { name, kind, .. } = param;
    if kind.is_seed() && text.len() < 24 && text.contains('+') && ROUNDED.is_match(text) {
        bail!("a spreadsheet has rounded `{name}` to {text}: export it as text");
    }
    let input = match kind {
        Kind::Text => text.into(),
        _ if text.is_empty() || kind.is_seed() && text.len() < 32 && UNREVEALED.is_match(text) => {
            return Ok(Value::Null);
        }
        Kind::Hex | Kind::HexOf(_) | Kind::CheckedHex => pasted_digits(text).to_ascii_lowercase().into(),
        Kind::Nonce | Kind::Integer(_) => whole(text).map_or(Value::Null, Value::from),
        Kind::Choice(names) => {
            names.iter().find(|name| plain(name) == plain(text)).map_or(text, String::as_str).into()
        }
        Kind::List(_) | Kind::Picks(..) => {
            super::items(text).map(|it| whole(it).map_or(Value::Null, Value::from)).collect()
        }
        _ => text.into(),
    };
    kind.admits(&input)
        .map_err(|right| anyhow!("`{name}` is {:?}, and must be {right}", shortened(text, 80)))?;
    Ok(input)
}
