//! The one trait that every numerical algorithm is written against.

use std::fmt::Debug;

use dashu_ratio::RBig;

use super::{Big, Rational, Wide};

/// The kinds of number, from fastest to most careful.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Arithmetic {
    #[default]
    Double,
    Wide,
    Big,
    Exact,
}

/// A number to solve with.
///
/// Each operation and conversion has a relative error of at most `roundoff(bits)`, where `bits` is
/// the precision that its operands were made with. Only [`Big`] reads `bits`.
pub(crate) trait Scalar: Clone + PartialOrd + Debug + Send + Sync + 'static {
    const ARITHMETIC: Arithmetic;

    fn zero() -> Self;
    fn from_f64(value: f64, bits: u32) -> Self;
    fn from_wide(value: Wide, bits: u32) -> Self;
    fn from_big(value: &Big, bits: u32) -> Self;
    fn from_rational(value: &Rational, bits: u32) -> Self;
    fn convert<T: Scalar>(&self, bits: u32) -> T;
    fn roundoff(bits: u32) -> Self;

    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    /// The quotient. `other` must not be 0.
    fn over(&self, other: &Self) -> Self;

    /// One over the number, in its own precision.
    #[inline(always)]
    fn reciprocal(&self) -> Self {
        Self::from_f64(1.0, 1).over(self)
    }

    /// An absolute allowance for underflow; 0 where the exponent cannot run out.
    fn underflow() -> Self {
        Self::zero()
    }

    /// Whether this is a number, and so far inside the range that proofs can use it.
    fn in_range(&self) -> bool {
        true
    }

    /// The slice itself if these numbers are doubles, for kernels that only doubles have.
    fn doubles(_: &[Self]) -> Option<&[f64]> {
        None
    }

    fn doubles_mut(_: &mut [Self]) -> Option<&mut [f64]> {
        None
    }

    #[inline(always)]
    fn to_wide(&self) -> Wide {
        self.convert(53)
    }

    #[inline(always)]
    fn approx(&self) -> f64 {
        self.convert(53)
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        Self::zero().minus(self)
    }

    #[inline(always)]
    fn magnitude(&self) -> Self {
        if self.is_below_zero() { self.negated() } else { self.clone() }
    }

    #[inline(always)]
    fn is_above_zero(&self) -> bool {
        *self > Self::zero()
    }

    #[inline(always)]
    fn is_below_zero(&self) -> bool {
        *self < Self::zero()
    }

    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    /// The number, or else 0, without a branch where that matters.
    #[inline(always)]
    fn kept_if(&self, keep: bool) -> Self {
        if keep { self.clone() } else { Self::zero() }
    }

    /// Adds `a * b`.
    #[inline(always)]
    fn add_product(&mut self, a: &Self, b: &Self) {
        *self = self.plus(&a.times(b));
    }
}

impl Scalar for f64 {
    const ARITHMETIC: Arithmetic = Arithmetic::Double;

    #[inline(always)]
    fn zero() -> Self {
        0.0
    }
    #[inline(always)]
    fn from_f64(value: f64, _: u32) -> Self {
        value
    }
    #[inline]
    fn from_wide(value: Wide, _: u32) -> Self {
        value.to_f64()
    }
    fn from_big(value: &Big, _: u32) -> Self {
        value.to_wide().to_f64()
    }
    fn from_rational(value: &Rational, _: u32) -> Self {
        value.to_f64()
    }
    #[inline(always)]
    fn convert<T: Scalar>(&self, bits: u32) -> T {
        T::from_f64(*self, bits)
    }
    #[inline(always)]
    fn roundoff(_: u32) -> Self {
        f64::EPSILON * 0.501
    }
    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        self + other
    }
    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self - other
    }
    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        self * other
    }
    #[inline(always)]
    fn over(&self, other: &Self) -> Self {
        self / other
    }
    /// Weights in doubles are at least 1e-60, so this outweighs any product that underflows.
    #[inline(always)]
    fn underflow() -> Self {
        1e-240
    }
    #[inline(always)]
    fn in_range(&self) -> bool {
        (1e-210..1e240).contains(&self.abs()) || *self == 0.0
    }
    #[inline(always)]
    fn doubles(values: &[Self]) -> Option<&[f64]> {
        Some(values)
    }
    #[inline(always)]
    fn doubles_mut(values: &mut [Self]) -> Option<&mut [f64]> {
        Some(values)
    }
    #[inline(always)]
    fn magnitude(&self) -> Self {
        self.abs()
    }
    #[inline(always)]
    fn kept_if(&self, keep: bool) -> Self {
        f64::from_bits(self.to_bits() & u64::from(keep).wrapping_neg())
    }
}

impl Scalar for Rational {
    const ARITHMETIC: Arithmetic = Arithmetic::Exact;

    fn zero() -> Self {
        Self::ZERO
    }
    fn from_f64(value: f64, _: u32) -> Self {
        RBig::try_from(value).unwrap_or_default().into()
    }
    fn from_wide(value: Wide, _: u32) -> Self {
        Big::from_wide(value, 64).to_rational()
    }
    fn from_big(value: &Big, _: u32) -> Self {
        value.to_rational()
    }
    fn from_rational(value: &Rational, _: u32) -> Self {
        value.clone()
    }
    fn convert<T: Scalar>(&self, bits: u32) -> T {
        T::from_rational(self, bits)
    }
    fn roundoff(_: u32) -> Self {
        Self::ZERO
    }
    fn plus(&self, other: &Self) -> Self {
        if other.is_zero() { self.clone() } else { self + other }
    }
    fn minus(&self, other: &Self) -> Self {
        if other.is_zero() { self.clone() } else { self - other }
    }
    fn times(&self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() { Self::ZERO } else { self * other }
    }
    fn over(&self, other: &Self) -> Self {
        self / other
    }
    fn is_above_zero(&self) -> bool {
        self.sign().is_gt()
    }
    fn is_below_zero(&self) -> bool {
        self.sign().is_lt()
    }
}
