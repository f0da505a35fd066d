//! The vertices of a small constrained row, by the double description method.

use super::Constraint;
use crate::number::Rational;

/// With more vertices than this, the simplex method is the better way to search a row.
const MOST: usize = 96;

/// The vertices, which are none if the row is empty; or `None` if there are too many to list.
pub fn vertices(bounds: &[(Rational, Rational)], constraints: &[Constraint]) -> Option<Vec<Vec<Rational>>> {
    let count = bounds.len();
    let unit = |at: usize, value: Rational| {
        (0..count).map(|other| if other == at { value.clone() } else { Rational::ZERO }).collect()
    };
    let sides = bounds.iter().enumerate().flat_map(|(at, (lower, upper))| {
        [
            Constraint { factors: unit(at, Rational::integer(-1)), limit: -lower },
            Constraint { factors: unit(at, Rational::ONE), limit: upper.clone() },
        ]
    });
    (count <= 12 && 3 * count + constraints.len() <= 128).then_some(())?;
    // A vertex, and a bit for each half-space that it lies on the border of. The simplex comes first.
    let mut corners: Vec<(Vec<Rational>, u128)> =
        (0..count).map(|at| (unit(at, Rational::ONE), ((1 << count) - 1) ^ (1 << at))).collect();
    for (index, half) in sides.chain(constraints.iter().cloned()).enumerate() {
        let bit = 1 << (count + index);
        let excess: Vec<Rational> = corners.iter().map(|(point, _)| half.excess(point)).collect();
        let mut kept = Vec::new();
        for (inner, (point, borders)) in corners.iter().enumerate().filter(|&(at, _)| excess[at].sign().is_le()) {
            kept.push((point.clone(), borders | if excess[inner].is_zero() { bit } else { 0 }));
            for outer in (0..corners.len()).filter(|&at| excess[at].sign().is_gt() && !excess[inner].is_zero()) {
                let shared = borders & corners[outer].1;
                if corners.iter().filter(|(_, other)| other & shared == shared).count() == 2 {
                    let share = &excess[inner] / &(&excess[inner] - &excess[outer]);
                    let cut = point.iter().zip(&corners[outer].0).map(|(from, to)| from + &(&share * &(to - from)));
                    kept.push((cut.collect(), shared | bit));
                }
            }
        }
        corners = Some(kept).filter(|kept| kept.len() <= MOST)?;
    }
    Some(corners.into_iter().map(|(point, _)| point).collect())
}
