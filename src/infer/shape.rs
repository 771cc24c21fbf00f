//! The kinds of formula that turn a word into a result, each with the numbers that are fitted to the rounds.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// `x % range + base`. With a range of 0, the word itself.
    Remainder {
        range: u64,
        base: i64,
    },
    /// The word as a fraction, times `range`, rounded down or to the nearest, plus `base`.
    Scaled {
        range: u64,
        base: i64,
        is_rounded: bool,
    },
    /// `floor(x / divisor)`, of a narrow word that is below a multiple of the divisor.
    Quotient {
        divisor: u64,
    },
    Curve(Curve),
    /// The word as a fraction from 0 to 1.
    Fraction,
}

/// The multiplier of a crash or limbo game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Curve {
    pub slope: Slope,
    /// What stands for 1.00x, such as 100.
    pub unit: f64,
    /// That unit less the house edge, such as 99.
    pub numerator: f64,
    /// Whether it is rounded to the nearest, and not down.
    pub is_rounded: bool,
}

/// How a multiplier depends on the fraction u.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slope {
    /// `numerator / (1 - u)`
    Rising,
    /// `numerator / u`
    Falling,
    /// The rising curve plus the edge, so that it starts at 1.00x.
    Lifted,
}

/// A whole number as a double. It is exact up to 2^53, and the search allows for the rounding of larger ones.
pub fn real(whole: impl num_traits::ToPrimitive) -> f64 {
    whole.to_f64().unwrap_or(f64::NAN)
}

impl Curve {
    /// Its result for a fraction, with no least or greatest.
    pub fn at(&self, fraction: f64) -> f64 {
        let value = match self.slope {
            Slope::Rising => self.numerator / (1.0 - fraction),
            Slope::Falling => self.numerator / fraction,
            Slope::Lifted => self.numerator / (1.0 - fraction) + self.unit - self.numerator,
        };
        if self.is_rounded { value.round() } else { value.floor() }
    }
}

impl Shape {
    /// How many results it has, and the least of them, if it picks among whole numbers.
    pub fn span(&self) -> Option<(u64, i64)> {
        match *self {
            Self::Remainder { range, base } | Self::Scaled { range, base, is_rounded: false } => {
                Some((range, base))
            }
            _ => None,
        }
    }

    /// Whether it takes the word as a whole number, and not as a fraction whose low bits seldom matter.
    pub fn is_of_whole_word(&self) -> bool {
        matches!(self, Self::Remainder { .. } | Self::Quotient { .. })
    }

    /// The same way to pick, as an index below another range.
    pub fn index_below(self, range: u64) -> Self {
        match self {
            Self::Remainder { .. } => Self::Remainder { range, base: 0 },
            _ => Self::Scaled { range, base: 0, is_rounded: false },
        }
    }

    /// Its result for one of so many words, but for the last bit of a double.
    pub fn at(&self, word: u64, words: f64) -> f64 {
        match *self {
            Self::Remainder { range, base } => real(word.checked_rem(range).unwrap_or(word)) + real(base),
            Self::Scaled { range, base, is_rounded } => {
                (real(word) / words * real(range) + if is_rounded { 0.5 } else { 0.0 }).floor() + real(base)
            }
            Self::Quotient { divisor } => real(word / divisor),
            Self::Curve(curve) => curve.at(real(word) / words).max(curve.unit),
            Self::Fraction => real(word) / words,
        }
    }

    /// How many bits it takes to name its numbers. Each is a further hypothesis that the rounds must pay for.
    /// A range is named by its digits, or by how far it is above `width`, that of the results.
    pub fn cost(&self, width: u64) -> f64 {
        let of = |number: f64| {
            let digits = number.abs().to_string().replace('.', "").trim_matches('0').len();
            3.0 + real(digits) * 10_f64.log2()
        };
        match *self {
            Self::Remainder { range, base } | Self::Scaled { range, base, .. } => {
                let above = real(range.saturating_sub(width).max(1));
                1.0 + of(real(range)).min((above * (above + 1.0)).log2())
                    + if matches!(base, 0 | 1) { 1.0 } else { of(real(base)) }
            }
            Self::Curve(curve) => of(curve.numerator) + 3.0,
            Self::Quotient { divisor } => of(real(divisor)),
            Self::Fraction => 0.0,
        }
    }
}

/// The limits below which a casino may keep words for a remainder, in ascending order: the last multiple of the
/// range, and round numbers that keep most words.
pub fn limits(range: u64, bits: usize) -> Vec<u128> {
    let (words, range) = (1_u128 << bits, u128::from(range));
    let tens = (0..20).map(|power| 10_u128.pow(power)).filter(|&ten| ten <= words);
    let round = tens.flat_map(|ten| [ten, words - words.checked_rem(range * ten).unwrap_or(0)]);
    let mut all = Vec::from_iter(round.filter(|limit| limit * 100 >= words * 85 && bits <= 32));
    all.extend([words, words - 1].into_iter().filter_map(|top| Some(top - top.checked_rem(range)?)));
    all.retain(|limit| (words / 2..words).contains(limit));
    all.sort_unstable();
    all.dedup();
    all
}
