//! The default generator of the npm package seedrandom: ARC4, with its first 256 bytes dropped.

use num_bigint::BigInt;

use super::Seed;

const WIDTH: usize = 256;

#[derive(Clone)]
pub(super) struct Arc4 {
    permutation: [u8; WIDTH],
    i: u8,
    j: u8,
}

impl Arc4 {
    pub(super) fn new(seed: &Seed) -> Self {
        let key = match seed {
            Seed::Text(text) => key(text),
            // seedrandom ends every seed that is not a string with a NUL.
            Seed::Integer(integer) => key(&(as_javascript_prints(integer) + "\0")),
        };
        let mut permutation = [0; WIDTH];
        permutation.iter_mut().zip(0..=u8::MAX).for_each(|(slot, byte)| *slot = byte);
        let mut j = 0_u8;
        for i in 0..WIDTH {
            j = j.wrapping_add(key[i % key.len()]).wrapping_add(permutation[i]);
            permutation.swap(i, j.into());
        }
        let mut arc4 = Self { permutation, i: 0, j: 0 };
        for _ in 0..WIDTH {
            arc4.byte();
        }
        arc4
    }

    /// `rng.int32() >>> 0`.
    pub(super) fn word(&mut self) -> u32 {
        u32::from_be_bytes(std::array::from_fn(|_| self.byte()))
    }

    /// `rng()`: bytes are read as a binary fraction until it has 53 significant bits, and the rest is cut off.
    #[expect(clippy::cast_precision_loss, reason = "the numerator is cut to the 53 bits that a double holds")]
    pub(super) fn double(&mut self) -> f64 {
        let (mut numerator, mut denominator) = (0_u64, 1_f64);
        while numerator < 1 << 52 {
            numerator = numerator << 8 | u64::from(self.byte());
            denominator *= 256.0;
        }
        let excess = numerator.ilog2() - 52;
        (numerator >> excess << excess) as f64 / denominator
    }

    fn byte(&mut self) -> u8 {
        self.i = self.i.wrapping_add(1);
        self.j = self.j.wrapping_add(self.at(self.i));
        self.permutation.swap(self.i.into(), self.j.into());
        self.at(self.at(self.i).wrapping_add(self.at(self.j)))
    }

    fn at(&self, index: u8) -> u8 {
        self.permutation[usize::from(index)]
    }
}

/// The low byte of each UTF-16 unit. Units past the 256th are mixed into the bytes that are already there.
fn key(text: &str) -> Vec<u8> {
    let mut key = Vec::new();
    let mut smear = 0_u8;
    for (position, unit) in text.encode_utf16().enumerate() {
        if position < WIDTH {
            key.push(0_u8);
        }
        let byte = &mut key[position % WIDTH];
        smear ^= byte.wrapping_mul(19);
        *byte = smear.wrapping_add(unit.to_le_bytes()[0]);
    }
    if key.is_empty() { vec![0] } else { key }
}

/// `String(Number(integer))`: the shortest digits of the nearest double, with an exponent from 10^21 up.
fn as_javascript_prints(integer: &BigInt) -> String {
    let number: f64 = integer.to_string().parse().unwrap_or(f64::NAN);
    if number.is_infinite() {
        number.to_string().replace("inf", "Infinity")
    } else if number.abs() >= 1e21 {
        format!("{number:e}").replace('e', "e+")
    } else {
        number.to_string()
    }
}
