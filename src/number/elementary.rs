//! `exp`, `log` and `sqrt`, rounded to 256 bits and then taken as exact.

use dashu_base::SquareRoot;
use dashu_float::FBig;
use dashu_float::round::mode::HalfEven;
use dashu_int::IBig;

use super::{MAX_DIGITS, Rational};

type Float = FBig<HalfEven, 2>;

const BITS: usize = 256;
/// Arguments are rounded to this many bits, so that their own rounding does not show.
const WORKING_BITS: usize = BITS + 64;

/// `e^x`, or `None` if that has too many digits.
pub(crate) fn exp(x: &Rational) -> Option<Rational> {
    let fits = x.to_f64().abs() < MAX_DIGITS as f64 * std::f64::consts::LN_10;
    fits.then(|| rounded(float(x).exp())).filter(|value| !value.is_oversized())
}

/// The natural logarithm of a positive number.
pub(crate) fn log(x: &Rational) -> Rational {
    let excess = x - &Rational::ONE;
    rounded(if excess.to_f64().abs() < 0.5 { float(&excess).ln_1p() } else { float(x).ln() })
}

/// The square root of a number that is not negative; exact if the number is a square.
pub(crate) fn sqrt(x: &Rational) -> Rational {
    let big = x.to_big();
    let (num, den) = (IBig::from(big.numerator().sqrt()), IBig::from(big.denominator().sqrt()));
    let root = &Rational::from(num) / &Rational::from(den);
    if &root * &root == *x { root } else { rounded(float(x).sqrt()) }
}

fn float(x: &Rational) -> Float {
    let big = x.to_big();
    let part = |integer: IBig| Float::from(integer).with_precision(WORKING_BITS).value();
    part(big.numerator().clone()) / part(big.denominator().clone().into())
}

fn rounded(value: Float) -> Rational {
    let (mantissa, exponent) = value.with_precision(BITS).value().into_repr().into_parts();
    let power = Rational::from(IBig::ONE << exponent.unsigned_abs());
    if exponent < 0 { &Rational::from(mantissa) / &power } else { &Rational::from(mantissa) * &power }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_values() {
        let number = |text| Rational::parse(text).unwrap();
        assert_eq!(exp(&Rational::ZERO), Some(Rational::ONE));
        assert_eq!(log(&Rational::ONE), Rational::ZERO);
        assert_eq!(sqrt(&number("0.01")), number("0.1"));
        assert_eq!(sqrt(&Rational::ZERO), Rational::ZERO);
        assert_eq!(sqrt(&number("2")).to_f64(), std::f64::consts::SQRT_2);
        assert_eq!(log(&number("10")).to_f64(), std::f64::consts::LN_10);
        assert_eq!((&Rational::ONE - &exp(&number("-1e-17")).unwrap()).to_f64(), 1e-17);
        assert_eq!(exp(&number("1e9")), None);
    }
}
