//! Binary floats of any precision.

use std::cmp::Ordering;

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::{Arithmetic, Rational, Scalar, Wide};

/// `mantissa * 2^exponent`. An operation keeps as many bits as its more precise operand asks for.
#[derive(Clone, Debug)]
pub(crate) struct Big {
    mantissa: IBig,
    exponent: i64,
    bits: u32,
}

fn length(integer: &IBig) -> i64 {
    integer
        .as_sign_words()
        .1
        .last()
        .map_or(0, |top| (integer.as_sign_words().1.len() * size_of_val(top) * 8) as i64 - top.leading_zeros() as i64)
}

impl Big {
    fn new(mantissa: IBig, exponent: i64, bits: u32) -> Self {
        let excess = (length(&mantissa) - bits as i64).max(0);
        Self { mantissa: mantissa >> excess as usize, exponent: exponent + excess, bits }
    }

    /// The magnitude is below `2^top`, and at least half of that.
    pub(crate) fn top(&self) -> i64 {
        if self.mantissa.is_zero() { i64::MIN / 4 } else { self.exponent + length(&self.mantissa) }
    }

    pub(crate) fn to_rational(&self) -> Rational {
        match usize::try_from(self.exponent) {
            Ok(shift) => (&self.mantissa << shift).into(),
            Err(_) => RBig::from_parts(self.mantissa.clone(), UBig::ONE << -self.exponent as usize).into(),
        }
    }

    /// The nearest whole number.
    pub(crate) fn round(&self) -> IBig {
        match usize::try_from(self.exponent) {
            Ok(shift) => &self.mantissa << shift,
            Err(_) => ((&self.mantissa >> (-self.exponent - 1) as usize) + IBig::ONE) >> 1,
        }
    }

    /// The leading decimal digits of a positive number, and the exponent of the first.
    pub(crate) fn to_figures(&self, digits: usize) -> (String, i64) {
        let mut exponent = self.to_wide().log10().floor() as i64 - 1;
        loop {
            let shift = exponent + 1 - digits as i64;
            let ten = Self::from_f64(10.0, self.bits);
            let power = (0..64).rev().fold(Self::from_f64(1.0, self.bits), |power, bit| {
                let square = power.times(&power);
                if shift.unsigned_abs().bit(bit) { square.times(&ten) } else { square }
            });
            let figures = if shift < 0 { self.times(&power) } else { self.over(&power) }.round().to_string();
            if figures.len() <= digits {
                return (figures, exponent);
            }
            exponent += 1;
        }
    }
}

impl PartialEq for Big {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Big {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let (sign, other_sign) = (self.mantissa.cmp(&IBig::ZERO), other.mantissa.cmp(&IBig::ZERO));
        Some(if sign != other_sign { sign.cmp(&other_sign) } else { self.minus(other).mantissa.cmp(&IBig::ZERO) })
    }
}

impl Scalar for Big {
    const ARITHMETIC: Arithmetic = Arithmetic::Big;

    fn zero() -> Self {
        Self { mantissa: IBig::ZERO, exponent: 0, bits: 0 }
    }
    fn from_f64(value: f64, bits: u32) -> Self {
        Self::from_wide(value.into(), bits)
    }
    fn from_wide(value: Wide, bits: u32) -> Self {
        let (mantissa, exponent) = value.parts();
        if !mantissa.is_normal() {
            return Self { bits, ..Self::zero() };
        }
        let raw = mantissa.abs().to_bits();
        let digits = (raw & ((1 << 52) - 1) | 1 << 52) as i64;
        let zeros = digits.trailing_zeros() as i64;
        let exponent = exponent + (raw >> 52) as i64 - 1075 + zeros;
        Self::new(((digits >> zeros) * mantissa.signum() as i64).into(), exponent, bits)
    }
    fn from_big(value: &Big, bits: u32) -> Self {
        Self::new(value.mantissa.clone(), value.exponent, bits)
    }
    fn from_rational(value: &Rational, bits: u32) -> Self {
        let big = value.to_big();
        let whole = |mantissa: IBig| Self { mantissa, exponent: 0, bits };
        match big.denominator().is_one() {
            true => Self::new(big.numerator().clone(), 0, bits),
            false => whole(big.numerator().clone()).over(&whole(big.denominator().clone().into())),
        }
    }
    fn convert<T: Scalar>(&self, bits: u32) -> T {
        T::from_big(self, bits)
    }
    fn to_wide(&self) -> Wide {
        let excess = (length(&self.mantissa) - 120).max(0);
        Wide::from_parts((&self.mantissa >> excess as usize).to_f64().value(), self.exponent + excess)
    }
    fn roundoff(bits: u32) -> Self {
        Self { mantissa: IBig::ONE, exponent: 2 - bits as i64, bits }
    }
    fn plus(&self, other: &Self) -> Self {
        let bits = self.bits.max(other.bits);
        let (large, small) = if self.top() >= other.top() { (self, other) } else { (other, self) };
        if large.top() - small.top() > bits as i64 + 2 || small.mantissa.is_zero() {
            return Self { bits, ..large.clone() };
        }
        let (high, low) = if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        Self::new((&high.mantissa << (high.exponent - low.exponent) as usize) + &low.mantissa, low.exponent, bits)
    }
    fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }
    fn times(&self, other: &Self) -> Self {
        Self::new(&self.mantissa * &other.mantissa, self.exponent + other.exponent, self.bits.max(other.bits))
    }
    fn over(&self, other: &Self) -> Self {
        let bits = self.bits.max(other.bits);
        let divisor_length = (&other.mantissa).unsigned_abs().bit_len() as i64;
        let shift = (bits as i64 + 2 + divisor_length - length(&self.mantissa)).max(0);
        let quotient = (&self.mantissa << shift as usize) / &other.mantissa;
        Self::new(quotient, self.exponent - shift - other.exponent, bits)
    }
    fn negated(&self) -> Self {
        Self { mantissa: -&self.mantissa, ..*self }
    }
    fn is_above_zero(&self) -> bool {
        self.mantissa > IBig::ZERO
    }
    fn is_below_zero(&self) -> bool {
        self.mantissa < IBig::ZERO
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_operation_stays_within_the_stated_roundoff() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut draw = || {
            let text = format!("{}e{}", random.i128(..) | 1, random.i32(-40..40));
            Big::from_rational(&Rational::parse(&text).unwrap(), 96)
        };
        let roundoff = Big::roundoff(96).to_rational();
        for _ in 0..2000 {
            let (a, b) = (draw(), draw());
            let (x, y) = (a.to_rational(), b.to_rational());
            assert_eq!(a.partial_cmp(&b), x.partial_cmp(&y));
            for (got, want) in
                [(a.plus(&b), &x + &y), (a.minus(&b), &x - &y), (a.times(&b), &x * &y), (a.over(&b), &x / &y)]
            {
                assert!((&got.to_rational() - &want).magnitude() <= &want.magnitude() * &roundoff);
            }
        }
    }
}
