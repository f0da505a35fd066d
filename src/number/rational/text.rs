//! Rationals from and to decimal text.

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::{MAX_DIGITS, POWERS_OF_TEN, Rational};
use crate::number::{Scalar, leading_digits};

impl Rational {
    /// Reads a decimal such as `-0.25`, `.5`, `1e-30` or `1_000`.
    ///
    /// Gives `None` for other text, and for a number of more than 100,000 digits.
    pub fn parse(text: &str) -> Option<Self> {
        let (number, length) = Self::parse_prefix(text.as_bytes())?;
        (length == text.len()).then_some(number)
    }

    /// Reads the decimal that `text` starts with, and gives its length in bytes.
    #[inline(always)]
    pub(crate) fn parse_prefix(text: &[u8]) -> Option<(Self, usize)> {
        Self::parse_short(text).or_else(|| Self::parse_any(text))
    }

    /// The same for nearly every number in a large file: one digit, and perhaps a point and a few more.
    #[inline(always)]
    pub(crate) fn parse_short(text: &[u8]) -> Option<(Self, usize)> {
        let (whole, (fraction, places), length) = match text {
            [whole, b'.', rest @ ..] => leading_digits(rest).map(|digits| (whole, digits, 2 + digits.1))?,
            [whole, ..] => (whole, (0, 0), 1),
            [] => return None,
        };
        let is_complete = whole.is_ascii_digit() && !matches!(text.get(length), Some(b'0'..=b'9' | b'_' | b'e' | b'E'));
        let num = || (whole - b'0') as i64 * POWERS_OF_TEN[places] as i64 + fraction as i64;
        is_complete.then(|| (Self::from_small(num(), 1, places as u8), length))
    }

    fn parse_any(text: &[u8]) -> Option<(Self, usize)> {
        let negative = text.first() == Some(&b'-');
        let start = usize::from(negative || text.first() == Some(&b'+'));
        let mut digits = Digits::default();
        let mut end = digits.read(text, start);
        let whole_digits = digits.count;
        if text.get(end) == Some(&b'.') {
            end = digits.read(text, end + 1);
        }
        if digits.count == 0 {
            return None;
        }
        let written = &text[start..end];
        let mut shift = whole_digits as i64 - digits.count as i64;
        if matches!(text.get(end), Some(b'e' | b'E')) {
            let sign = text.get(end + 1).filter(|c| matches!(c, b'+' | b'-'));
            let mut exponent = Digits::default();
            let after = exponent.read(text, end + 1 + usize::from(sign.is_some()));
            if exponent.count > 0 {
                let size = exponent.value.filter(|&e| e < 1 << 40)?;
                shift += if sign == Some(&b'-') { -size } else { size };
                end = after;
            }
        }
        let number = match (digits.value, u8::try_from(-shift)) {
            (Some(num), Ok(exp)) => Self::from_small(num, 1, exp),
            _ => Self::long_decimal(written, shift)?,
        };
        Some((if negative { -&number } else { number }, end))
    }

    #[cold]
    fn long_decimal(written: &[u8], shift: i64) -> Option<Self> {
        let digits: String = written.iter().filter(|c| c.is_ascii_digit()).map(|&c| c as char).collect();
        if digits.len() > MAX_DIGITS || shift.unsigned_abs() > MAX_DIGITS as u64 {
            return None;
        }
        let digits: IBig = digits.parse().ok()?;
        let power = UBig::from(10u8).pow(shift.unsigned_abs() as usize);
        let number = if shift < 0 { RBig::from_parts(digits, power) } else { RBig::from(digits * power) };
        Some(Self::from(number)).filter(|n| !n.is_oversized())
    }

    /// The shortest decimal that reads back as `value`: `0.1` gives a tenth. `None` unless finite.
    pub fn from_shortest(value: f64) -> Option<Self> {
        value.is_finite().then(|| Self::parse(zmij::Buffer::new().format_finite(value)))?
    }

    /// The number as a terminating decimal, if it is one.
    pub(crate) fn to_decimal(&self) -> Option<String> {
        let (digits, places) = match self.small() {
            Some((num, 1, exp)) => (num.unsigned_abs().to_string(), exp as usize),
            _ => {
                let big = self.to_big();
                let twos = big.denominator().trailing_zeros().unwrap_or(0);
                let mut rest = big.denominator() >> twos;
                let fives = rest.remove(&UBig::from(5u8)).unwrap_or(0);
                if !rest.is_one() {
                    return None;
                }
                let places = twos.max(fives);
                let scaled = big.numerator().unsigned_abs() * UBig::from(10u8).pow(places);
                ((scaled / big.denominator()).to_string(), places)
            }
        };
        let sign = if self.sign().is_lt() { "-" } else { "" };
        let padded = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = padded.split_at(padded.len() - places);
        Some(match fraction.trim_end_matches('0') {
            "" => format!("{sign}{whole}"),
            fraction => format!("{sign}{whole}.{fraction}"),
        })
    }

    /// The number as model text: a decimal where that is exact, a fraction otherwise.
    pub fn to_literal(&self) -> String {
        self.to_decimal().unwrap_or_else(|| self.to_string())
    }

    /// The number as a short decimal for a message; `…` marks that digits were left out.
    pub(crate) fn to_readable(&self) -> String {
        match self.to_decimal() {
            Some(text) if text.len() <= 24 => text,
            _ => {
                let near = self.to_wide().to_digits(12);
                let exact = Self::parse(&near).as_ref() == Some(self);
                if exact || near.contains('e') { near } else { near + "…" }
            }
        }
    }
}

/// A run of digits being read; `value` is `None` once it overflows.
struct Digits {
    value: Option<i64>,
    count: usize,
}

impl Default for Digits {
    fn default() -> Self {
        Self { value: Some(0), count: 0 }
    }
}

impl Digits {
    #[inline]
    fn read(&mut self, text: &[u8], start: usize) -> usize {
        let (mut value, mut fits) = (self.value.unwrap_or(0) as u64, self.value.is_some());
        let mut at = start;
        while let Some(&c) = text.get(at) {
            if c.is_ascii_digit() {
                fits &= value < i64::MAX as u64 / 10;
                value = value.wrapping_mul(10).wrapping_add((c - b'0') as u64);
                self.count += 1;
            } else if c != b'_' || at == start {
                break;
            }
            at += 1;
        }
        self.value = fits.then_some(value as i64);
        at
    }
}
