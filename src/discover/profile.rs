//! What kind of thing an op is, as far as choosing among ops depends on it.

use super::rounds;
use crate::rule::Kind;
use crate::scheme::Op;
use crate::value::Value;

/// The part that an op plays in a casino's scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// From the seeds to what a player sees.
    Game,
    /// From the seeds to the bytes or fractions that games are made of.
    Stream,
    /// The hash of one seed: a commitment, or a link of a chain.
    Link,
    /// Arithmetic on a digest or a bet, with no seed.
    Formula,
}

#[derive(Clone, Debug)]
pub(super) struct Profile {
    pub scheme: String,
    /// The op's name without the scheme and any variant: `limbo` for `stake/limbo-1e8`.
    pub job: String,
    /// The name of its first input, which for most ops is the casino's seed.
    pub seed: String,
    pub role: Role,
    pub gives_list: bool,
    /// Whether it goes on from the draws to a whole game, as with a pay table.
    pub is_whole: bool,
    /// Whether it is from the user's own scheme file.
    pub is_own: bool,
}

impl Profile {
    pub fn of(op: &Op) -> Self {
        let params = &op.rule.params;
        let example = rounds::ordinary(op, 1).pop().and_then(|round| round.expected).unwrap_or(Value::Null);
        let item = if let Value::List(items) = &example { items.first() } else { Some(&example) };
        let is_text = matches!(item, Some(Value::Text(_))) && op.rule.labels().is_empty();
        let is_fraction = item.and_then(Value::number).is_some_and(|number| number > 0.0 && number < 1.0);
        let role = if !params.iter().any(|param| param.kind.is_seed() && param.name != "digest") {
            Role::Formula
        } else if is_text && params.len() == 1 {
            Role::Link
        } else if is_text || is_fraction || params.iter().any(|param| matches!(param.kind, Kind::List(_))) {
            Role::Stream
        } else {
            Role::Game
        };
        Self {
            scheme: op.scheme_name().to_owned(),
            job: op.game().to_owned(),
            seed: params.first().map(|param| param.name.clone()).unwrap_or_default(),
            role,
            gives_list: matches!(example, Value::List(_)),
            is_whole: op.rule.is_composite(),
            is_own: !op.is_built_in(),
        }
    }

    /// The operator's name, without the version of its scheme. `dice-sha512` is nobody's name.
    pub fn operator(&self) -> &str {
        self.scheme
            .strip_suffix(char::is_numeric)
            .and_then(|rest| rest.strip_suffix("-v"))
            .unwrap_or(&self.scheme)
    }

    /// Whether a slip in code for the other op could have turned it into this one.
    pub fn is_counterpart_of(&self, other: &Self) -> bool {
        (&self.seed, self.role, self.gives_list) == (&other.seed, other.role, other.gives_list)
            && self.is_whole == other.is_whole
            && (self.role == Role::Link || self.job == other.job)
    }
}
