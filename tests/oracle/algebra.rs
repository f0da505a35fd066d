//! Exact linear algebra on a library that imcc itself does not use.

use num_rational::BigRational;
use num_traits::{One, Zero};

pub type Q = BigRational;

pub fn ratio(num: i64, den: i64) -> Q {
    Q::new(num.into(), den.into())
}

/// Solves equations whose last number is the right side, if they have one solution.
pub fn gauss(mut rows: Vec<Vec<Q>>) -> Option<Vec<Q>> {
    for column in 0..rows.len() {
        let found = (column..rows.len()).find(|&row| !rows[row][column].is_zero())?;
        rows.swap(column, found);
        let pivot: Vec<Q> = rows[column].iter().map(|value| value / &rows[column][column]).collect();
        for row in rows.iter_mut().filter(|row| !row[column].is_zero()) {
            let factor = row[column].clone();
            row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= &factor * pivot);
        }
        rows[column] = pivot;
    }
    Some(rows.into_iter().filter_map(|mut row| row.pop()).collect())
}

/// The vertices of the distributions over `size` entries that meet each `factors · p <= limit`:
/// the feasible points at which `size - 1` of those are tight.
pub fn vertices(size: usize, mut halves: Vec<(Vec<Q>, Q)>) -> Vec<Vec<Q>> {
    halves.extend((0..size).map(|at| (unit(size, at, -1), Q::zero())));
    let mut found: Vec<Vec<Q>> = Vec::new();
    for tight in (0u32..1 << halves.len()).filter(|set| set.count_ones() as usize == size - 1) {
        let chosen = halves.iter().enumerate().filter(|(at, _)| tight >> at & 1 == 1);
        let equations = chosen.map(|(_, (factors, limit))| [&factors[..], std::slice::from_ref(limit)].concat());
        let point = gauss(equations.chain([vec![Q::one(); size + 1]]).collect());
        let is_inside = |point: &Vec<Q>| {
            halves.iter().all(|(factors, limit)| factors.iter().zip(point).map(|(a, b)| a * b).sum::<Q>() <= *limit)
        };
        found.extend(point.filter(is_inside));
    }
    found.sort();
    found.dedup();
    found
}

pub fn unit(size: usize, at: usize, value: i64) -> Vec<Q> {
    (0..size).map(|other| ratio(if other == at { value } else { 0 }, 1)).collect()
}
