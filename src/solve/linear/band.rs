//! Elimination without subtractions for a chain whose moves stay near the diagonal.

use super::chain::{Extent, Rows};
use super::{add_multiple, normalise};
use crate::number::Scalar;
use crate::solve::kernel::dot;
use crate::solve::settings::Setback;

pub struct Band<S> {
    /// For each row, `below` multipliers and the reciprocal of its pivot.
    multipliers: Vec<S>,
    /// For each row, `above` chances.
    chances: Vec<S>,
    below: usize,
    above: usize,
}

impl<S: Scalar> Band<S> {
    pub fn factor(chain: &impl Rows<S>, extent: Extent) -> Result<Self, Setback> {
        let mut multipliers = Vec::with_capacity(chain.len() * (extent.below + 1));
        let chances = eliminate(chain, extent, |_, row| multipliers.extend_from_slice(row))?;
        Ok(Self { multipliers, chances, below: extent.below, above: extent.above })
    }

    /// Solves without keeping the multipliers.
    pub fn solve_once(chain: &impl Rows<S>, extent: Extent, b: &[S], x: &mut [S]) -> Result<(), Setback> {
        let chances = eliminate(chain, extent, |state, row| forward(state, row, b, x))?;
        backward(&chances, extent.above, x);
        Ok(())
    }

    pub fn solve(&self, b: &[S], x: &mut [S]) {
        self.multipliers.chunks_exact(self.below + 1).enumerate().for_each(|(state, row)| forward(state, row, b, x));
        backward(&self.chances, self.above, x);
    }

    pub fn solve_transposed(&self, b: &[S], x: &mut [S]) {
        let (below, above) = (self.below, self.above);
        x.clone_from_slice(b);
        for state in 0..x.len() {
            let here = x[state].clone();
            add_multiple(&mut x[state + 1..], &here, &self.chances[state * above..][..above]);
        }
        for (state, row) in self.multipliers.chunks_exact(below + 1).enumerate().rev() {
            let (here, reach) = (x[state].times(&row[below]), below.min(state));
            add_multiple(&mut x[state - reach..state], &here, &row[below - reach..]);
            x[state] = here;
        }
    }
}

/// Gives the chances, and shows `each` row's multipliers.
#[inline(always)]
fn eliminate<S: Scalar>(
    chain: &impl Rows<S>,
    Extent { below, above, .. }: Extent,
    mut each: impl FnMut(usize, &[S]),
) -> Result<Vec<S>, Setback> {
    let (width, mut chances) = (below + 1 + above, Vec::with_capacity(chain.len() * above));
    // Only the last rows' exits are needed, so their places are used over and over.
    let (mut row, mut exits) = (vec![S::zero(); width + 1], vec![S::zero(); below.next_power_of_two()]);
    let last = exits.len() - 1;
    for state in 0..chain.len() {
        row.fill(S::zero());
        let exit = chain.moves(state, |column, weight| row[column as usize + below - state] = weight);
        row[width] = exit;
        for at in below.saturating_sub(state)..below {
            let (earlier, factor) = (state + at - below, row[at].clone());
            add_multiple(&mut row[at + 1..], &factor, &chances[earlier * above..][..above]);
            row[width].add_product(&factor, &exits[earlier & last]);
        }
        row[below] = normalise(&mut row[below + 1..])?;
        each(state, &row[..=below]);
        chances.extend(row[below + 1..width].iter().cloned());
        exits[state & last] = row[width].clone();
    }
    Ok(chances)
}

#[inline(always)]
fn forward<S: Scalar>(state: usize, multipliers: &[S], b: &[S], x: &mut [S]) {
    let below = multipliers.len() - 1;
    let reach = below.min(state);
    x[state] = b[state].plus(&dot(&multipliers[below - reach..below], &x[state - reach..])).times(&multipliers[below]);
}

fn backward<S: Scalar>(chances: &[S], above: usize, x: &mut [S]) {
    for state in (0..x.len()).rev() {
        let reach = above.min(x.len() - state - 1);
        x[state] = x[state].plus(&dot(&chances[state * above..][..reach], &x[state + 1..]));
    }
}
