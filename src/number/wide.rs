//! Doubles with a 64-bit exponent.

use std::cmp::Ordering;
use std::fmt;

use super::{Arithmetic, Big, Rational, Scalar};

/// A number with the 53 bits of a double and no limit to its range that a model can meet.
///
/// Results come in this type, so that a time of `1e602` is not infinite and a probability of
/// `1e-900` is not 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wide {
    /// 0, not finite, or of a magnitude in `[2^-256, 2^256)`.
    mantissa: f64,
    /// The value is `mantissa * 2^(512 * block)`.
    block: i64,
}

const fn two_to(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

const BLOCK: f64 = two_to(512);
const BLOCK_INVERSE: f64 = two_to(-512);
const FAR: i64 = 1 << 60;

impl Wide {
    /// 0.
    pub const ZERO: Self = Self { mantissa: 0.0, block: -FAR };
    /// 1.
    pub const ONE: Self = Self { mantissa: 1.0, block: 0 };
    /// The value of a time or cost that is truly infinite.
    pub const INFINITY: Self = Self { mantissa: f64::INFINITY, block: FAR };

    #[inline(always)]
    fn new(mantissa: f64, block: i64) -> Self {
        if (two_to(-256)..two_to(256)).contains(&mantissa.abs()) {
            Self { mantissa, block }
        } else {
            Self::rescaled(mantissa, block)
        }
    }

    fn rescaled(mantissa: f64, block: i64) -> Self {
        if mantissa == 0.0 {
            Self::ZERO
        } else if !mantissa.is_finite() {
            Self { mantissa, block: FAR }
        } else if mantissa.abs() < 1.0 {
            Self::new(mantissa * BLOCK, block - 1)
        } else {
            Self::new(mantissa * BLOCK_INVERSE, block + 1)
        }
    }

    /// `mantissa * 2^exponent`, for a mantissa below `2^500`.
    pub(crate) fn from_parts(mantissa: f64, exponent: i64) -> Self {
        Self::new(mantissa * two_to(exponent.rem_euclid(512)), exponent.div_euclid(512))
    }

    /// The mantissa and the power of two that it is scaled by.
    pub(crate) fn parts(self) -> (f64, i64) {
        (self.mantissa, if self.block.abs() == FAR { 0 } else { self.block * 512 })
    }

    /// The nearest double, which is 0 or infinite if the value is outside their range.
    #[inline]
    pub fn to_f64(self) -> f64 {
        let step = if self.block < 0 { BLOCK_INVERSE } else { BLOCK };
        (0..self.block.abs().min(3)).fold(self.mantissa, |value, _| value * step)
    }

    /// The value as a double, unless that would lose digits.
    #[inline]
    pub fn as_f64(self) -> Option<f64> {
        Some(self.to_f64()).filter(|value| value.is_normal() || self.block.abs() == FAR)
    }

    /// Whether the value is infinite.
    pub fn is_infinite(self) -> bool {
        self.mantissa.is_infinite()
    }

    /// The decimal logarithm of the magnitude.
    pub fn log10(self) -> f64 {
        let (mantissa, exponent) = self.parts();
        mantissa.abs().log10() + exponent as f64 * std::f64::consts::LOG10_2
    }

    /// The value rounded to `digits` significant digits, with an exponent where that is shorter
    /// or where zeros would pose as digits.
    pub fn to_digits(self, digits: usize) -> String {
        if !self.mantissa.is_finite() || self.mantissa == 0.0 {
            return self.mantissa.to_string();
        }
        let (figures, exponent) = match self.as_f64() {
            Some(value) => {
                let text = format!("{:.*e}", digits - 1, value.abs());
                let (figures, exponent) = text.split_once('e').unwrap_or((&text, "0"));
                (figures.replace('.', ""), exponent.parse().unwrap_or(0))
            }
            None => Big::from_wide(self.magnitude(), 192).to_figures(digits),
        };
        let sign = if self.mantissa < 0.0 { "-" } else { "" };
        let joined = |whole: &str, fraction: &str| match fraction.trim_end_matches('0') {
            "" => format!("{sign}{whole}"),
            fraction => format!("{sign}{whole}.{fraction}"),
        };
        if (0..digits as i64).contains(&exponent) {
            let (whole, fraction) = figures.split_at(exponent as usize + 1);
            joined(whole, fraction)
        } else if (-4..0).contains(&exponent) {
            joined("0", &("0".repeat((-1 - exponent) as usize) + &figures))
        } else {
            format!("{}e{exponent}", joined(&figures[..1], &figures[1..]))
        }
    }
}

/// Enough digits to read back as the same value.
impl fmt::Display for Wide {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.as_f64().filter(|value| value.is_finite()) {
            Some(value) => {
                let mut buffer = zmij::Buffer::new();
                let text = buffer.format_finite(value);
                f.write_str(text.strip_suffix(".0").unwrap_or(text))
            }
            None => f.write_str(&self.to_digits(17)),
        }
    }
}

impl From<f64> for Wide {
    #[inline]
    fn from(value: f64) -> Self {
        Self::new(value, 0)
    }
}

impl From<&Rational> for Wide {
    fn from(value: &Rational) -> Self {
        value.to_wide()
    }
}

impl PartialOrd for Wide {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match self.block.cmp(&other.block) {
            Ordering::Equal => self.mantissa.partial_cmp(&other.mantissa),
            Ordering::Greater => self.mantissa.partial_cmp(&0.0),
            Ordering::Less => 0.0.partial_cmp(&other.mantissa),
        }
    }
}

impl Scalar for Wide {
    const ARITHMETIC: Arithmetic = Arithmetic::Wide;

    #[inline(always)]
    fn zero() -> Self {
        Self::ZERO
    }
    #[inline(always)]
    fn from_f64(value: f64, _: u32) -> Self {
        value.into()
    }
    #[inline(always)]
    fn from_wide(value: Wide, _: u32) -> Self {
        value
    }
    fn from_big(value: &Big, _: u32) -> Self {
        value.to_wide()
    }
    fn from_rational(value: &Rational, _: u32) -> Self {
        match value.to_f64() {
            near if near.is_normal() || value.is_zero() => near.into(),
            _ => Big::from_rational(value, 128).to_wide(),
        }
    }
    #[inline(always)]
    fn convert<T: Scalar>(&self, bits: u32) -> T {
        T::from_wide(*self, bits)
    }
    #[inline(always)]
    fn roundoff(bits: u32) -> Self {
        f64::roundoff(bits).into()
    }
    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        match self.block - other.block {
            0 => Self::new(self.mantissa + other.mantissa, self.block),
            1 => Self::new(self.mantissa + other.mantissa * BLOCK_INVERSE, self.block),
            -1 => Self::new(self.mantissa * BLOCK_INVERSE + other.mantissa, other.block),
            2.. => *self,
            _ => *other,
        }
    }
    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }
    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.block + other.block)
    }
    #[inline(always)]
    fn over(&self, other: &Self) -> Self {
        Self::new(self.mantissa / other.mantissa, self.block - other.block)
    }
    #[inline(always)]
    fn negated(&self) -> Self {
        Self { mantissa: -self.mantissa, ..*self }
    }
    #[inline(always)]
    fn magnitude(&self) -> Self {
        Self { mantissa: self.mantissa.abs(), ..*self }
    }
    #[inline(always)]
    fn is_above_zero(&self) -> bool {
        self.mantissa > 0.0
    }
    #[inline(always)]
    fn in_range(&self) -> bool {
        self.mantissa.is_finite()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wide(text: &str) -> Wide {
        Rational::parse(text).unwrap().to_wide()
    }

    #[test]
    fn the_range_goes_beyond_doubles() {
        assert_eq!(wide("3e400").times(&wide("2e400")).to_digits(15), "6e800");
        assert_eq!(wide("1e-400").plus(&wide("1e-401")).to_digits(15), "1.1e-400");
        assert!(wide("1e-900") > Wide::ZERO && wide("-1e900") < wide("-1") && wide("1e900") < Wide::INFINITY);
        assert_eq!((wide("1e400").as_f64(), wide("1e300").as_f64()), (None, Some(1e300)));
    }

    #[test]
    fn digits_are_never_padded_with_zeros() {
        for (text, shown) in
            [("1234567", "1.235e6"), ("1234", "1234"), ("0.00012345", "0.0001234"), ("9.99999e999", "1e1000")]
        {
            assert_eq!(wide(text).to_digits(4), shown);
        }
    }
}
