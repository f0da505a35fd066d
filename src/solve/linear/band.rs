//! Elimination without subtractions for a chain whose moves stay near the diagonal.

use super::{Chain, add_multiple, normalise};
use crate::number::Scalar;
use crate::solve::kernel::dot;
use crate::solve::settings::Setback;

/// Each row holds `below` multipliers, the reciprocal of its pivot, and `above` chances.
pub struct Band<S> {
    rows: Vec<S>,
    below: usize,
    above: usize,
}

impl<S: Scalar> Band<S> {
    pub fn factor(chain: &Chain<S>, below: usize, above: usize) -> Result<Self, Setback> {
        let width = below + 1 + above;
        let (mut rows, mut exits) = (Vec::with_capacity(chain.len() * width), Vec::<S>::with_capacity(chain.len()));
        let mut row = vec![S::zero(); width + 1];
        for state in 0..chain.len() {
            let (columns, weights) = chain.row(state);
            row.fill(S::zero());
            columns
                .iter()
                .zip(weights)
                .for_each(|(&column, weight)| row[column as usize + below - state] = weight.clone());
            row[width] = chain.exits[state].clone();
            for at in below.saturating_sub(state)..below {
                let (earlier, factor) = (state + at - below, row[at].clone());
                add_multiple(&mut row[at + 1..], &factor, &rows[earlier * width + below + 1..(earlier + 1) * width]);
                row[width].add_product(&factor, &exits[earlier]);
            }
            row[below] = normalise(&mut row[below + 1..])?;
            rows.extend(row[..width].iter().cloned());
            exits.push(row[width].clone());
        }
        Ok(Self { rows, below, above })
    }

    pub fn solve_transposed(&self, b: &[S], x: &mut [S]) {
        let (below, rows) = (self.below, self.rows.chunks_exact(self.below + 1 + self.above));
        x.clone_from_slice(b);
        for (state, row) in rows.clone().enumerate() {
            let here = x[state].clone();
            add_multiple(&mut x[state + 1..], &here, &row[below + 1..]);
        }
        for (state, row) in rows.enumerate().rev() {
            let (here, reach) = (x[state].times(&row[below]), below.min(state));
            add_multiple(&mut x[state - reach..state], &here, &row[below - reach..]);
            x[state] = here;
        }
    }

    pub fn solve(&self, b: &[S], x: &mut [S]) {
        let (below, rows) = (self.below, self.rows.chunks_exact(self.below + 1 + self.above));
        for (state, row) in rows.clone().enumerate() {
            let reach = below.min(state);
            x[state] = b[state].plus(&dot(&row[below - reach..below], &x[state - reach..])).times(&row[below]);
        }
        for (state, row) in rows.enumerate().rev() {
            let reach = self.above.min(x.len() - state - 1);
            x[state] = x[state].plus(&dot(&row[below + 1..below + 1 + reach], &x[state + 1..]));
        }
    }
}
