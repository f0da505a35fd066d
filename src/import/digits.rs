//! How finely a table is printed.

use super::moves::Row;
use super::notation::{Printed, unit};
use super::{Uncertainty, Values};
use crate::number::Rational;

pub struct Digits {
    /// The last decimal place that any number has.
    pub finest: i32,
    /// Whether each number shows its own last digit. Spreadsheets drop the zeros at the end, so
    /// that is only known of a table that has some.
    pub are_own: bool,
}

impl Digits {
    pub fn of(rows: &[Row], uncertainty: Option<&Uncertainty>, values: Values) -> Self {
        if let Some(&Uncertainty::Rounded(Some(places))) = uncertainty {
            return Self { finest: i32::from(places) + if values == Values::Percent { 2 } else { 0 }, are_own: false };
        }
        let numbers = rows.iter().flat_map(|row| &row.moves).map(|step| &step.value);
        let finest = numbers.clone().filter_map(|number| number.places).max().unwrap_or(0);
        let is_coarser =
            |number: &Printed| !number.value.is_zero() && number.places.is_some_and(|places| places < finest);
        Self { finest, are_own: numbers.clone().any(|number| number.is_padded) && numbers.clone().any(is_coarser) }
    }

    /// By how much the true value may differ from the printed one.
    pub fn radius(&self, number: &Printed) -> Rational {
        let place = |own| if self.are_own && !number.value.is_zero() { own } else { self.finest };
        number.places.map_or(Rational::ZERO, |own| half_unit(place(own)))
    }
}

pub fn half_unit(place: i32) -> Rational {
    &unit(place + 1) * &Rational::integer(5)
}
