//! Floating-point arithmetic, bit for bit as JavaScript does it.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::eval::{Arithmetic, Calculator};
use super::{Binary, Constant, Rounding, Unary};

/// Doubles, or with `SINGLE`, doubles narrowed to `f32` after each step, which gives `f32`'s results.
pub(super) struct Doubles<const SINGLE: bool>;

impl<const SINGLE: bool> Doubles<SINGLE> {
    #[expect(clippy::cast_possible_truncation, reason = "losing these bits is the point")]
    pub(super) fn narrow(value: f64) -> f64 {
        if SINGLE { f64::from(value as f32) } else { value }
    }
}

impl<const SINGLE: bool> Calculator for Doubles<SINGLE> {
    type Value = f64;

    fn arithmetic(&self) -> Arithmetic {
        if SINGLE { Arithmetic::Single } else { Arithmetic::Double }
    }

    fn wide(&self, value: BigInt) -> Option<f64> {
        value.to_f64().map(Self::narrow)
    }

    fn fractional(&self, value: f64) -> Option<f64> {
        Some(Self::narrow(value))
    }

    fn constant(&self, constant: &Constant) -> f64 {
        Self::narrow(constant.double)
    }

    #[expect(clippy::cast_precision_loss, reason = "the one rounding of clause 4.1")]
    fn integer(&self, value: i128) -> f64 {
        // The processor converts 64 bits in one instruction; 128 take a library call.
        Self::narrow(u64::try_from(value).map_or_else(|_| wide(value), |word| word as f64))
    }

    fn unary(&self, op: Unary, a: f64) -> Option<f64> {
        Some(match op {
            Unary::Negate => -a,
            Unary::Abs => a.abs(),
            Unary::Nearest => a,
            Unary::Sqrt => Self::narrow(a.sqrt()),
            Unary::Round(Rounding::Floor) => a.floor(),
            Unary::Round(Rounding::Ceil) => a.ceil(),
            Unary::Round(Rounding::Trunc) => a.trunc(),
            Unary::Round(Rounding::HalfEven) => a.round_ties_even(),
            Unary::Round(Rounding::HalfUp) if a.fract() == -0.5 => a.ceil(),
            Unary::Round(Rounding::HalfUp) => a.round(),
            Unary::Precision(digits) => Self::narrow(to_precision(a, digits)),
        })
    }

    #[inline(always)]
    fn binary(&self, op: Binary, a: f64, b: f64) -> Option<f64> {
        Some(Self::narrow(match op {
            Binary::Add => a + b,
            Binary::Subtract => a - b,
            Binary::Multiply => a * b,
            Binary::Divide => a / b,
            Binary::Remainder => a % b,
            Binary::Min | Binary::Max if a.is_nan() || b.is_nan() => f64::NAN,
            Binary::Min => std::cmp::min_by(a, b, f64::total_cmp),
            Binary::Max => std::cmp::max_by(a, b, f64::total_cmp),
        }))
    }

    fn fused(&self, a: f64, b: f64, c: f64) -> Option<f64> {
        Some(a.mul_add(b, c))
    }
}

#[cold]
#[inline(never)]
#[expect(clippy::cast_precision_loss, reason = "the one rounding of clause 4.1")]
fn wide(value: i128) -> f64 {
    value as f64
}

/// `Number(value.toPrecision(digits))`, for 1 to 15 digits.
fn to_precision(value: f64, digits: u8) -> f64 {
    if value == 0.0 || !value.is_finite() {
        return value + 0.0;
    }
    // Powers of ten are exact up to 10^22, and a fused multiply-add gives what the product lost.
    let least = (1..digits).fold(1.0, |power, _| power * 10.0);
    let mut scales = std::iter::successors(Some(1.0), |scale| Some(scale * 10.0)).take(23);
    if let Some(scale) = scales.find(|scale| value.abs() * scale > least) {
        let scaled = value.abs() * scale;
        if scaled < least * 10.0 {
            let rounded_up_to_a_tie = scaled.fract() == 0.5 && value.abs().mul_add(scale, -scaled) < 0.0;
            let kept = if rounded_up_to_a_tie { scaled.floor() } else { scaled.round() };
            return (kept / scale).copysign(value);
        }
    }
    // With more whole digits than are kept, the fraction plays no part.
    if let Some(whole) = value.abs().to_i128().filter(|_| (least * 10.0..1e38).contains(&value.abs())) {
        let unit = 10_i128.pow(whole.ilog10() + 1 - u32::from(digits));
        return wide((whole + unit / 2) / unit * unit).copysign(value);
    }
    // Rust rounds a tie to even, so step off it first. Only a number with a short expansion can be one.
    let exact = format!("{value:.800e}");
    let rest = exact.trim_start_matches('-')[usize::from(digits) + 1..].split('e').next();
    let tie = rest.is_some_and(|rest| rest.trim_end_matches('0') == "5");
    let value = if tie { value.abs().next_up().copysign(value) } else { value };
    format!("{value:.*e}", usize::from(digits) - 1).parse().unwrap_or(f64::NAN)
}
