//! How often honest play gets to an edge.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::text::grouped;
use crate::value::Value;

/// Below this share, all the casinos there are will never play such a round.
const NEVER: f64 = 1e-16;

/// The reach of a vector, a fault or a finding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// This share of honest rounds.
    Share(f64),
    /// Anyone can bring it about by what they enter.
    Typed,
}

impl Reach {
    /// What goes unasked in a pass may hide no bug that real play meets this often.
    pub const SERIOUS: Self = Self::Share(1e-6);

    /// A share, kept above 0 and to the digits that are worth stating.
    pub fn share(share: f64) -> Self {
        Self::Share(format!("{:.2e}", share.clamp(1e-300, 1.0)).parse().unwrap_or(1.0))
    }

    /// A share for ranking, in which what a player can type counts as one round in 1,000.
    pub fn weight(self) -> f64 {
        match self {
            Self::Share(share) => share,
            Self::Typed => 1e-3,
        }
    }

    /// The one that ranks higher.
    pub fn wider(self, other: Self) -> Self {
        if other.weight() > self.weight() { other } else { self }
    }

    /// Whether it is rarer than `limit`. What a player can type never is.
    pub fn is_below(self, limit: Self) -> bool {
        matches!((self, limit), (Self::Share(share), Self::Share(limit)) if share < limit)
    }
}

/// In words that a person can weigh.
impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let &Self::Share(share) = self else { return f.write_str("any player can type this") };
        let rounds: f64 = format!("{:.1e}", 1.0 / share).parse().map_err(|_| fmt::Error)?;
        match share {
            0.995.. => f.write_str("every round"),
            0.1.. => write!(f, "{:.0}% of rounds", share * 100.0),
            ..NEVER => write!(f, "no real round will ever get here (1 in 10^{:.0})", rounds.log10()),
            _ => match [(1e12, " trillion"), (1e9, " billion"), (1e6, " million")]
                .iter()
                .find(|(unit, _)| rounds >= *unit)
            {
                Some((unit, word)) => write!(f, "1 round in {}{word}", grouped(rounds / unit)),
                None => write!(f, "1 round in {}", grouped(rounds)),
            },
        }
    }
}

/// From `1e-9`, `1/1000000` or `2^-35`.
impl FromStr for Reach {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().replace(['_', ','], "").parse::<f64>().ok();
        let share = match (text.split_once('/'), text.split_once('^')) {
            (Some((one, rounds)), _) => number(one).zip(number(rounds)).map(|(one, rounds)| one / rounds),
            (_, Some((base, exponent))) => {
                number(base).zip(number(exponent)).map(|(base, exponent)| base.powf(exponent))
            }
            _ => text.trim().parse().ok(),
        };
        let share = share.filter(|share| *share > 0.0 && *share <= 1.0);
        share
            .map(Self::Share)
            .ok_or("expected a share of rounds above 0 and up to 1, such as 1e-9, 1/1000000 or 2^-35")
    }
}

impl Serialize for Reach {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Share(share) => Value::Number(*share).serialize(serializer),
            Self::Typed => serializer.serialize_str("typed"),
        }
    }
}

impl<'de> Deserialize<'de> for Reach {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::Number(share) if share > 0.0 && share <= 1.0 => Ok(Self::Share(share)),
            Value::Text(text) if text == "typed" => Ok(Self::Typed),
            _ => Err(de::Error::custom("a reach is a share above 0 and up to 1, or \"typed\"")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_as_words() {
        let words = |share| Reach::share(share).to_string();
        assert_eq!(words(1.0), "every round");
        assert_eq!(words(0.5), "50% of rounds");
        assert_eq!(words(0.0463), "1 round in 22");
        assert_eq!(words(1.0 / 8000.0), "1 round in 8,000");
        assert_eq!(words(2_f64.powi(-20)), "1 round in 1 million");
        assert_eq!(words(2_f64.powi(-32)), "1 round in 4.3 billion");
        assert_eq!(words(4.4e-34), "no real round will ever get here (1 in 10^33)");
    }

    #[test]
    fn what_a_player_can_type_is_never_tolerated() {
        assert!(!Reach::Typed.is_below("1".parse().unwrap()));
        assert!(Reach::Share(1e-10).is_below("1/1,000,000".parse().unwrap()));
    }
}
