//! Exact numbers to the doubles that other tools compute with.

use super::Bounds;
use super::flat::Flat;
use crate::diagnostic::Checked;
use crate::number::{Rational, Scalar};

/// Beside a bound this close to 1, a double's last digit is more than a billionth of the other entries.
const NEARLY_ONE: f64 = 1.0 - 1e-7;

impl Flat<'_> {
    /// The nearest double, unless that would lose more than its last digit.
    pub fn double(&self, number: &Rational) -> Checked<f64> {
        let near = number.to_f64();
        match near.is_normal() || number.is_zero() {
            true => Ok(near),
            false => Err(self.refusal(&format!("{}, which is out of the range of doubles", number.to_readable()))),
        }
    }

    /// A row in doubles. Intervals are rounded outward, so that they still hold every distribution.
    pub fn doubles(&self, row: &[Bounds]) -> Checked<Vec<[f64; 2]>> {
        let is_point = row.iter().all(|[lower, upper]| lower == upper);
        let round = |at: usize, end: usize| {
            let exact = &row[at][end];
            let near = self.double(exact)?;
            // A reader takes a double for its shortest decimal.
            let read = if is_point { None } else { Rational::from_shortest(near).filter(|read| read != exact) };
            let Some(read) = read else { return Ok(near) };
            if near > NEARLY_ONE && !is_implied(row, at, end) {
                let what = format!("the bound {}, which is too close to 1 for doubles", exact.to_readable());
                return Err(self.refusal(&what));
            }
            Ok(match end {
                0 if read > *exact => near.next_down(),
                1 if read < *exact => near.next_up(),
                _ => near,
            })
        };
        (0..row.len()).map(|at| Ok([round(at, 0)?, round(at, 1)?])).collect()
    }
}

/// Whether the other entries enforce this end of an entry anyway.
fn is_implied(row: &[Bounds], at: usize, end: usize) -> bool {
    let others = row.iter().enumerate().filter(|&(other, _)| other != at);
    let left = others.fold(Rational::ONE, |left, (_, bounds)| left.minus(&bounds[1 - end]));
    if end == 0 { row[at][0] <= left } else { row[at][1] >= left }
}

/// The shortest decimal that reads back as `value`.
pub fn shortest(value: f64) -> String {
    zmij::Buffer::new().format_finite(value).trim_end_matches(".0").into()
}
