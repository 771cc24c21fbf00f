//! Seeded generators that casinos draw from, each bit for bit as its own library computes it.

mod java;
mod lcg;
mod php;
mod python;
mod seedrandom;
#[cfg(test)]
mod tests;
mod twister;
mod xorshift;

use num_bigint::BigInt;

use twister::Twister;

/// A generator together with the way it is seeded.
#[derive(Clone, Debug, PartialEq)]
pub enum Algorithm {
    /// The default ARC4 of the npm package seedrandom.
    Seedrandom,
    /// Python's `random.Random(seed)`.
    Python,
    /// PHP's `mt_srand(seed)`.
    Php,
    /// The reference Mersenne Twister, seeded by `init_genrand`.
    Mt19937,
    /// `java.util.Random(seed)`.
    Java,
    /// `state = (multiplier * state + increment) % modulus`, with a modulus of 1 to 2^64.
    Lcg { multiplier: u64, increment: u64, modulus: u128 },
    /// Marsaglia's xorshift on 32 or 64 bits, which shifts left, right and left.
    Xorshift { bits: u32, shifts: [u32; 3] },
}

/// What a generator starts from.
#[derive(Clone, Debug)]
pub enum Seed<'a> {
    Integer(BigInt),
    Text(&'a str),
}

/// A kind of draw: one for each drawing method of [`Generator`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Word,
    Double,
    Below,
}

impl Algorithm {
    /// Whether the real library has a draw of this kind.
    pub fn offers(&self, output: Output) -> bool {
        match output {
            Output::Word => true,
            Output::Double => matches!(self, Self::Seedrandom | Self::Python | Self::Mt19937 | Self::Java),
            Output::Below => matches!(self, Self::Python | Self::Php | Self::Java),
        }
    }
}

/// A seeded generator. All kinds of draw advance one state, so they can be mixed as in the real library.
#[derive(Clone)]
pub struct Generator(State);

#[derive(Clone)]
enum State {
    Seedrandom(Box<seedrandom::Arc4>),
    Python(Box<Twister>),
    Php(Box<Twister>),
    Mt19937(Box<Twister>),
    Java(java::Random),
    Lcg(lcg::Lcg),
    Xorshift(xorshift::Xorshift),
}

impl Generator {
    /// Seeds a generator, or says why the seed or the constants have no meaning for it.
    pub fn new(algorithm: &Algorithm, seed: Seed) -> Result<Self, &'static str> {
        Ok(Self(match (algorithm, &seed) {
            (Algorithm::Seedrandom, _) => State::Seedrandom(Box::new(seedrandom::Arc4::new(&seed))),
            (Algorithm::Python, _) => State::Python(Box::new(python::seeded(&seed))),
            (_, Seed::Text(_)) => return Err("this generator is seeded with an integer, not with text"),
            (Algorithm::Php, Seed::Integer(seed)) => State::Php(Box::new(php::seeded(seed)?)),
            (Algorithm::Mt19937, Seed::Integer(seed)) => State::Mt19937(Box::new(Twister::new(seed)?)),
            (Algorithm::Java, Seed::Integer(seed)) => State::Java(java::Random::new(seed)?),
            (&Algorithm::Lcg { multiplier, increment, modulus }, Seed::Integer(seed)) => {
                State::Lcg(lcg::Lcg::new(multiplier, increment, modulus, seed)?)
            }
            (&Algorithm::Xorshift { bits, shifts }, Seed::Integer(seed)) => {
                State::Xorshift(xorshift::Xorshift::new(bits, shifts, seed)?)
            }
        }))
    }

    /// The next raw output, unsigned: 31 bits for PHP, the state for an LCG or xorshift, and otherwise 32 bits.
    pub fn word(&mut self) -> u64 {
        match &mut self.0 {
            State::Seedrandom(arc4) => arc4.word().into(),
            State::Python(twister) | State::Mt19937(twister) => twister.word().into(),
            State::Php(twister) => php::word(twister).into(),
            State::Java(random) => random.word(),
            State::Lcg(lcg) => lcg.word(),
            State::Xorshift(xorshift) => xorshift.word(),
        }
    }

    /// The next double in [0, 1), or NaN if the algorithm does not offer [`Output::Double`].
    pub fn double(&mut self) -> f64 {
        match &mut self.0 {
            State::Seedrandom(arc4) => arc4.double(),
            State::Python(twister) | State::Mt19937(twister) => twister.double(),
            State::Java(random) => random.double(),
            State::Php(_) | State::Lcg(_) | State::Xorshift(_) => f64::NAN,
        }
    }

    /// The next integer in [0, n). Nothing is drawn, and `None` is returned, if the algorithm does not offer
    /// [`Output::Below`] or `n` is out of its range: 0, past 2^31 - 1 for Java, or past 2^32 for PHP.
    pub fn below(&mut self, n: u64) -> Option<u64> {
        match &mut self.0 {
            State::Python(twister) => python::below(twister, n),
            State::Php(twister) => php::below(twister, n),
            State::Java(random) => random.below(n),
            State::Seedrandom(_) | State::Mt19937(_) | State::Lcg(_) | State::Xorshift(_) => None,
        }
    }
}

/// The bits of `seed` in an integer of 32 or 64 bits, if it fits there as either signed or unsigned.
fn bit_pattern(seed: &BigInt, bits: u32) -> Option<u64> {
    let seed = i128::try_from(seed).ok()?;
    let count = 1_i128 << bits;
    (-count / 2..count).contains(&seed).then(|| u64::try_from(seed.rem_euclid(count)).ok())?
}

/// A 53-bit numerator over 2^53.
#[expect(clippy::cast_precision_loss, reason = "a double holds 53 bits exactly")]
fn fraction(numerator: u64) -> f64 {
    numerator as f64 / (1_u64 << 53) as f64
}
