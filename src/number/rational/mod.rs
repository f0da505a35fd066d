//! Exact rational numbers that stay off the heap while they are small.

mod text;

use std::cmp::Ordering;
use std::fmt;
use std::num::NonZeroU64;
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::Arc;

use dashu_base::{BitTest, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

/// The most decimal digits that a model's number may have above or below its fraction bar.
pub(crate) const MAX_DIGITS: usize = 100_000;
const MAX_BITS: usize = MAX_DIGITS * 33_220 / 10_000;

/// An exact rational number.
///
/// ```
/// use imcc::Rational;
/// let sum = &Rational::parse("0.7").unwrap() + &Rational::ratio(1, 3);
/// assert_eq!(sum.to_string(), "31/30");
/// ```
#[derive(Clone)]
pub struct Rational(Repr);

#[derive(Clone)]
enum Repr {
    /// `num / (den * 10^exp)`, not in lowest terms, so that decimals never need a gcd. The second word
    /// holds `den`, and `exp` above it: a copy of narrower fields would stall on their stores.
    Small(i64, NonZeroU64),
    Big(Arc<RBig>),
}

#[inline(always)]
fn unpack(below: NonZeroU64) -> (u32, u8) {
    (below.get() as u32, (below.get() >> 32) as u8)
}

const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut i = 1;
    while i < powers.len() {
        powers[i] = powers[i - 1] * 10;
        i += 1;
    }
    powers
};

/// `10^exp`, if it fits.
#[inline]
pub(crate) fn power_of_ten(exp: u8) -> Option<i128> {
    POWERS_OF_TEN.get(exp as usize).copied()
}

impl Rational {
    /// 0.
    pub const ZERO: Self = Self::integer(0);
    /// 1.
    pub const ONE: Self = Self::integer(1);

    /// A whole number.
    pub const fn integer(num: i64) -> Self {
        Self::from_small(num, 1, 0)
    }

    #[inline(always)]
    const fn from_small(num: i64, den: u32, exp: u8) -> Self {
        Self(Repr::Small(num, NonZeroU64::new((exp as u64) << 32 | den as u64).expect("a denominator is not 0")))
    }

    /// `num / den`. Panics if `den` is 0.
    pub fn ratio(num: i64, den: i64) -> Self {
        &Self::integer(num) / &Self::integer(den)
    }

    /// `num / (den * 10^exp)` from wide parts, if that fits the small form.
    #[inline]
    fn narrow(num: i128, den: u64, exp: u32) -> Option<Self> {
        let exp = u8::try_from(exp).ok()?;
        Some(Self::from_small(num.try_into().ok()?, den.try_into().ok()?, exp))
    }

    /// The parts of `num / (den * 10^exp)`, if the number is held that way.
    #[inline]
    pub(crate) fn small(&self) -> Option<(i64, u32, u8)> {
        match self.0 {
            Repr::Small(num, below) => Some((num, unpack(below).0, unpack(below).1)),
            Repr::Big(_) => None,
        }
    }

    pub(crate) fn to_big(&self) -> Arc<RBig> {
        match &self.0 {
            &Repr::Small(num, below) => {
                let (den, exp) = unpack(below);
                Arc::new(RBig::from_parts(num.into(), UBig::from(10u8).pow(exp as usize) * den))
            }
            Repr::Big(big) => big.clone(),
        }
    }

    /// The nearest double.
    pub fn to_f64(&self) -> f64 {
        if let Some((num, den, exp @ 0..=15)) = self.small() {
            let den = den as i128 * POWERS_OF_TEN[exp as usize];
            if num.unsigned_abs() < 1 << 53 && den < 1 << 53 {
                return num as f64 / den as i64 as f64;
            }
        }
        self.to_big().to_f64().value()
    }

    /// The number as an `i64`, if it is whole and fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.small() {
            Some((num, 1, 0)) => Some(num),
            _ => self.to_integer()?.try_into().ok(),
        }
    }

    pub(crate) fn to_integer(&self) -> Option<IBig> {
        let big = self.to_big();
        big.denominator().is_one().then(|| big.numerator().clone())
    }

    /// How the number compares with 0.
    #[inline]
    pub fn sign(&self) -> Ordering {
        match &self.0 {
            Repr::Small(num, _) => num.cmp(&0),
            Repr::Big(big) => big.numerator().cmp(&IBig::ZERO),
        }
    }

    /// Whether the number is 0.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.sign().is_eq()
    }

    pub(crate) fn floor(&self) -> Self {
        self.to_big().floor().into()
    }

    pub(crate) fn ceil(&self) -> Self {
        self.to_big().ceil().into()
    }

    /// The length in bits of the longer of numerator and denominator.
    pub(crate) fn bit_length(&self) -> usize {
        let big = self.to_big();
        big.numerator().unsigned_abs().bit_len().max(big.denominator().bit_len())
    }

    /// Whether the number has more than [`MAX_DIGITS`] digits.
    #[inline]
    pub(crate) fn is_oversized(&self) -> bool {
        self.small().is_none() && self.bit_length() > MAX_BITS
    }

    /// `self^exponent`, or `None` if that is oversized. A negative exponent needs a nonzero base.
    pub(crate) fn pow(&self, exponent: &IBig) -> Option<Self> {
        let size = exponent.unsigned_abs();
        let length = self.bit_length();
        let size = match length {
            // 0, 1 and -1 have powers of any size.
            0 | 1 if !size.is_zero() => 2 - usize::from(size.bit(0)),
            _ => usize::try_from(size).ok().filter(|s| s.saturating_mul(length - 1) <= MAX_BITS)?,
        };
        let big = self.to_big();
        let power = Self::from(RBig::from_parts(big.numerator().pow(size), big.denominator().pow(size)));
        Some(if *exponent < IBig::ZERO { &Self::ONE / &power } else { power }).filter(|p| !p.is_oversized())
    }

    /// Both numerators over one small denominator `den * 10^exp`.
    #[inline(always)]
    fn align(&self, other: &Self) -> Option<(i128, i128, u64, u32)> {
        match (self.small()?, other.small()?) {
            ((a, 1, a_exp @ ..=18), (b, 1, b_exp @ ..=18)) => {
                let exp = a_exp.max(b_exp);
                let raise = |num: i64, own: u8| num as i128 * (POWERS_OF_TEN[(exp - own) as usize] as i64) as i128;
                Some((raise(a, a_exp), raise(b, b_exp), 1, exp.into()))
            }
            (a, b) => Self::align_fractions(a, b),
        }
    }

    #[inline(never)]
    fn cmp_big(&self, other: &Self) -> Ordering {
        self.to_big().cmp(&other.to_big())
    }

    #[inline(never)]
    fn align_fractions(
        (a, a_den, a_exp): (i64, u32, u8),
        (b, b_den, b_exp): (i64, u32, u8),
    ) -> Option<(i128, i128, u64, u32)> {
        let (mut a, mut b, mut den) = (a as i128, b as i128, a_den as u64);
        if a_den != b_den {
            let common = a_den.gcd(b_den);
            a *= (b_den / common) as i128;
            b *= (a_den / common) as i128;
            den *= (b_den / common) as u64;
        }
        match a_exp.cmp(&b_exp) {
            Ordering::Less => a = a.checked_mul(power_of_ten(b_exp - a_exp)?)?,
            Ordering::Greater => b = b.checked_mul(power_of_ten(a_exp - b_exp)?)?,
            Ordering::Equal => {}
        }
        Some((a, b, den, a_exp.max(b_exp) as u32))
    }
}

impl From<RBig> for Rational {
    fn from(big: RBig) -> Self {
        match (big.numerator().try_into(), big.denominator().try_into()) {
            (Ok(num), Ok(den)) => Self::from_small(num, den, 0),
            _ => Self(Repr::Big(Arc::new(big))),
        }
    }
}

impl From<IBig> for Rational {
    fn from(integer: IBig) -> Self {
        RBig::from(integer).into()
    }
}

impl From<i64> for Rational {
    fn from(integer: i64) -> Self {
        Self::integer(integer)
    }
}

impl Add for &Rational {
    type Output = Rational;
    #[inline]
    fn add(self, other: Self) -> Rational {
        self.align(other)
            .and_then(|(a, b, den, exp)| Rational::narrow(a.checked_add(b)?, den, exp))
            .unwrap_or_else(|| (&*self.to_big() + &*other.to_big()).into())
    }
}

impl Sub for &Rational {
    type Output = Rational;
    #[inline]
    fn sub(self, other: Self) -> Rational {
        self.align(other)
            .and_then(|(a, b, den, exp)| Rational::narrow(a.checked_sub(b)?, den, exp))
            .unwrap_or_else(|| (&*self.to_big() - &*other.to_big()).into())
    }
}

impl Mul for &Rational {
    type Output = Rational;
    #[inline]
    fn mul(self, other: Self) -> Rational {
        let small = || {
            let ((a, a_den, a_exp), (b, b_den, b_exp)) = (self.small()?, other.small()?);
            Rational::narrow(a as i128 * b as i128, a_den as u64 * b_den as u64, a_exp as u32 + b_exp as u32)
        };
        small().unwrap_or_else(|| (&*self.to_big() * &*other.to_big()).into())
    }
}

impl Div for &Rational {
    type Output = Rational;
    /// Panics if `other` is 0.
    fn div(self, other: Self) -> Rational {
        let small = || {
            let (a, b, ..) = self.align(other)?;
            let (a, b) = (i64::try_from(a).ok()?, i64::try_from(b).ok().filter(|&b| b != 0)?);
            let common = a.unsigned_abs().gcd(b.unsigned_abs());
            let num = (a.unsigned_abs() / common) as i128 * (a.signum() * b.signum()) as i128;
            Rational::narrow(num, b.unsigned_abs() / common, 0)
        };
        small().unwrap_or_else(|| (&*self.to_big() / &*other.to_big()).into())
    }
}

impl Neg for &Rational {
    type Output = Rational;
    fn neg(self) -> Rational {
        match self.0 {
            Repr::Small(num, below) if num != i64::MIN => Rational(Repr::Small(-num, below)),
            _ => (-&*self.to_big()).into(),
        }
    }
}

impl Ord for Rational {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        match self.align(other) {
            Some((a, b, ..)) => a.cmp(&b),
            None => self.cmp_big(other),
        }
    }
}

impl PartialOrd for Rational {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Rational {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Rational {}

impl Default for Rational {
    fn default() -> Self {
        Self::ZERO
    }
}

/// A fraction in lowest terms, such as `70/37`.
impl fmt::Display for Rational {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.to_big())
    }
}

impl fmt::Debug for Rational {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_read_exactly() {
        for (text, fraction) in [("0.25", "1/4"), (".5", "1/2"), ("1_000", "1000"), ("-12e2", "-1200"), ("5E-1", "1/2")]
        {
            assert_eq!(Rational::parse(text).unwrap().to_string(), fraction);
        }
        assert_eq!(Rational::parse("9223372036854775808").unwrap().to_string(), "9223372036854775808");
        for text in ["", ".", "e5", "1e", "1e999999999", "0x1", "nan"] {
            assert_eq!(Rational::parse(text), None, "{text}");
        }
    }

    #[test]
    fn the_small_form_agrees_with_big_arithmetic() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut draw = || {
            let num = random.i64(..) >> random.u32(0..64);
            let den = (random.u32(..) >> random.u32(0..32)).max(1);
            Rational::from_small(num, den, random.u8(0..45))
        };
        for _ in 0..5000 {
            let (a, b) = (draw(), draw());
            let (x, y) = (&*a.to_big(), &*b.to_big());
            assert_eq!(*(&a + &b).to_big(), x + y);
            assert_eq!(*(&a - &b).to_big(), x - y);
            assert_eq!(*(&a * &b).to_big(), x * y);
            assert!(b.is_zero() || *(&a / &b).to_big() == x / y);
            assert_eq!(a.cmp(&b), x.cmp(y));
            assert!(a.to_decimal().is_none_or(|text| Rational::parse(&text).as_ref() == Some(&a)));
        }
    }
}
