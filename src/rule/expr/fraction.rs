//! Exact arithmetic, written once over `i128` and `BigInt`.

use std::cmp::Ordering;
use std::marker::PhantomData;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::float::FloatCore;
use num_traits::{CheckedAdd, CheckedMul, CheckedSub, Signed, ToPrimitive, checked_pow};

use super::eval::{Arithmetic, Calculator};
use super::{Binary, Constant, Rounding, Unary};

/// An integer type that says when it overflows.
pub trait Whole:
    Clone
    + Integer
    + Signed
    + CheckedAdd
    + CheckedSub
    + CheckedMul
    + ToPrimitive
    + From<i128>
    + Into<BigInt>
    + TryFrom<BigInt>
{
}
impl Whole for i128 {}
impl Whole for BigInt {}

/// A numerator over a positive denominator. It is never reduced: expressions are short, and the
/// greatest common divisor would cost more than all the rest.
#[derive(Clone, Debug)]
pub struct Fraction<I>(I, I);

impl<I: Whole> Fraction<I> {
    fn of(whole: I) -> Self {
        Self(whole, I::one())
    }

    pub(super) fn order(&self, other: &Self) -> Option<Ordering> {
        Some(self.0.checked_mul(&other.1)?.cmp(&other.0.checked_mul(&self.1)?))
    }

    pub(super) fn widened(&self) -> Fraction<BigInt> {
        Fraction(self.0.clone().into(), self.1.clone().into())
    }

    fn negated(self) -> Option<Self> {
        Some(Self(I::zero().checked_sub(&self.0)?, self.1))
    }

    /// `self * base^exponent`.
    fn scaled(self, base: i128, exponent: i32) -> Option<Self> {
        let factor = checked_pow(I::from(base), usize::try_from(exponent.unsigned_abs()).ok()?)?;
        Some(match exponent {
            0.. => Self(self.0.checked_mul(&factor)?, self.1),
            _ => Self(self.0, self.1.checked_mul(&factor)?),
        })
    }

    fn rounded(self, mode: Rounding) -> Option<I> {
        if self.1.is_one() {
            return Some(self.0);
        }
        let (floor, rest) = self.0.div_mod_floor(&self.1);
        let against_half = || rest.cmp(&(self.1.clone() - rest.clone()));
        let up = match mode {
            Rounding::Floor => false,
            Rounding::Ceil => !rest.is_zero(),
            Rounding::Trunc => !rest.is_zero() && floor.is_negative(),
            Rounding::HalfUp => against_half().is_ge(),
            Rounding::HalfEven => against_half().is_gt() || against_half().is_eq() && floor.is_odd(),
        };
        if up { floor.checked_add(&I::one()) } else { Some(floor) }
    }

    fn to_precision(&self, digits: u8) -> Option<Self> {
        if self.0.is_zero() {
            return Some(self.clone());
        }
        let mut size = if self.0.is_negative() { self.clone().negated()? } else { self.clone() };
        // Bring it to 1 or more and under 10.
        let (ten, mut exponent) = (I::from(10), 0);
        while size.0 < size.1 {
            (size.0, exponent) = (size.0.checked_mul(&ten)?, exponent - 1);
        }
        while let Some(wider) = size.1.checked_mul(&ten).filter(|wider| *wider <= size.0) {
            (size.1, exponent) = (wider, exponent + 1);
        }
        let places = i32::from(digits) - 1;
        let kept =
            Self::of(size.scaled(10, places)?.rounded(Rounding::HalfUp)?).scaled(10, exponent - places)?;
        if self.0.is_negative() { kept.negated() } else { Some(kept) }
    }

    pub(super) fn double(&self) -> f64 {
        let nearest = match self.1.is_one() {
            true => self.0.to_i64().map_or_else(|| self.0.to_f64(), |small| small.to_f64()),
            false => BigRational::new_raw(self.0.clone().into(), self.1.clone().into()).to_f64(),
        };
        nearest.unwrap_or(f64::NAN)
    }

    pub(super) fn whole(&self) -> Option<I> {
        if self.1.is_one() {
            return Some(self.0.clone());
        }
        self.0.is_multiple_of(&self.1).then(|| self.0.div_floor(&self.1))
    }

    pub(super) fn decimal(&self, places: usize) -> String {
        let (top, bottom): (BigInt, BigInt) = (self.0.clone().into(), self.1.clone().into());
        let sign = if top.is_negative() { "-" } else { "" };
        let (whole, rest) = top.abs().div_rem(&bottom);
        let (digits, lost) = (rest * num_traits::pow(BigInt::from(10), places)).div_rem(&bottom);
        let text = format!("{sign}{whole}.{digits:0>places$}");
        match lost.is_positive() {
            true => text + "…",
            false => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        }
    }
}

/// [`Arithmetic::Exact`] or [`Arithmetic::Integer`].
pub(super) struct Fractions<I>(pub Arithmetic, pub PhantomData<I>);

impl<I: Whole> Calculator for Fractions<I> {
    type Value = Fraction<I>;

    fn arithmetic(&self) -> Arithmetic {
        self.0
    }

    fn wide(&self, value: BigInt) -> Option<Fraction<I>> {
        value.try_into().ok().map(Fraction::of)
    }

    fn fractional(&self, value: f64) -> Option<Fraction<I>> {
        Constant::of(value).map(|constant| self.constant(&constant))
    }

    fn constant(&self, constant: &Constant) -> Fraction<I> {
        Fraction((*constant.exact.numer()).into(), (*constant.exact.denom()).into())
    }

    fn integer(&self, value: i128) -> Fraction<I> {
        Fraction::of(value.into())
    }

    fn unary(&self, op: Unary, a: Fraction<I>) -> Option<Fraction<I>> {
        match op {
            Unary::Abs if !a.0.is_negative() => Some(a),
            Unary::Abs | Unary::Negate => a.negated(),
            Unary::Round(mode) => a.rounded(mode).map(Fraction::of),
            Unary::Precision(digits) => a.to_precision(digits),
            Unary::Nearest | Unary::Sqrt if a.0.is_zero() => Some(a),
            Unary::Nearest | Unary::Sqrt => {
                let double = if op == Unary::Sqrt { a.double().sqrt() } else { a.double() };
                let (mantissa, exponent, sign) = Some(double).filter(|it| it.is_finite())?.integer_decode();
                self.integer(i128::from(mantissa) * i128::from(sign)).scaled(2, exponent.into())
            }
        }
    }

    #[inline(always)]
    fn binary(&self, op: Binary, a: Fraction<I>, b: Fraction<I>) -> Option<Fraction<I>> {
        let times = |p: &I, q: &I| if q.is_one() { Some(p.clone()) } else { p.checked_mul(q) };
        let (left, right, both) = (|| times(&a.0, &b.1), || times(&b.0, &a.1), || times(&a.1, &b.1));
        let value = match op {
            Binary::Add => Fraction(left()?.checked_add(&right()?)?, both()?),
            Binary::Subtract => Fraction(left()?.checked_sub(&right()?)?, both()?),
            Binary::Multiply => Fraction(times(&a.0, &b.0)?, both()?),
            Binary::Divide | Binary::Remainder if b.0.is_zero() => return None,
            Binary::Divide if b.0.is_negative() => {
                Fraction(left()?, I::zero().checked_sub(&right()?)?).negated()?
            }
            Binary::Divide => Fraction(left()?, right()?),
            Binary::Remainder if (-I::one()) == right()? => Fraction::of(I::zero()),
            Binary::Remainder => Fraction(left()? % right()?, both()?),
            Binary::Min | Binary::Max if (left()? <= right()?) == (op == Binary::Min) => a,
            Binary::Min | Binary::Max => b,
        };
        let Arithmetic::Integer(width) = self.0 else { return Some(value) };
        let whole = value.rounded(Rounding::Trunc)?;
        let Some(width) = width else { return Some(Fraction::of(whole)) };
        let half = I::from(1 << (width - 1));
        Some(Fraction::of(whole.checked_add(&half)?.mod_floor(&I::from(1 << width)) - half))
    }
}
