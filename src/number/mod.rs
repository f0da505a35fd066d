//! Arithmetic: exact rationals for models, and a ladder of floats for solving.

mod big;
mod binomial;
mod digits;
mod elementary;
mod proven;
mod rational;
mod scalar;
mod wide;

pub(crate) use big::Big;
pub(crate) use binomial::clopper_pearson;
pub(crate) use digits::leading_digits;
pub(crate) use elementary::{exp, log, sqrt};
pub use rational::Rational;
pub(crate) use rational::{MAX_DIGITS, power_of_ten};
pub(crate) use scalar::{Arithmetic, Scalar};
pub use wide::Wide;
