//! Values as offsets from that of the most visited state, which keeps the differences of a stiff chain.

use sprs::CsMatI;

use super::linear::{Chain, Rows, Solver};
use super::settings::{Budget, Setback};
use super::values::Values;
use crate::number::{Arithmetic, Scalar};

pub struct Anchor<S> {
    pub state: usize,
    /// The chain that stops at the anchor.
    stopped: Chain<S>,
    /// The anchor's own row and exit, and the exits of the other states.
    row: Vec<(u32, S)>,
    exit: S,
    exits: Vec<S>,
}

impl<S: Scalar> Anchor<S> {
    /// Looks for the anchor from the state `near`.
    pub fn cast(chain: Chain<S>, near: usize) -> Self {
        let (count, state) = (chain.len(), most_visited(&chain, near));
        let Chain { matrix, mut exits } = chain;
        let (starts, columns, mut weights) = matrix.into_raw_storage();
        let row = (starts[state] as usize..starts[state + 1] as usize)
            .map(|at| (columns[at], std::mem::replace(&mut weights[at], S::zero())))
            .collect();
        let exit = std::mem::replace(&mut exits[state], S::zero());
        let mut stopped = Chain { matrix: CsMatI::new((count, count), starts, columns, weights), exits: exits.clone() };
        stopped.exits[state] = S::from_f64(1.0, 64);
        Self { state, stopped, row, exit, exits }
    }

    /// With `m` the reward until the anchor or an exit, and `q` the chance that the exit comes
    /// first, `v - v(anchor) = m - q v(anchor)`. Each part is found without a subtraction.
    pub fn solve(
        &self,
        solver: &mut Solver<S>,
        mut rewards: Vec<S>,
        values: &mut Values<S>,
        budget: &Budget,
    ) -> Result<(), Setback> {
        let (count, own_reward) = (rewards.len(), std::mem::replace(&mut rewards[self.state], S::zero()));
        let mut solve = |right: &[S]| {
            let mut solution = vec![S::zero(); count];
            solver.solve(&self.stopped, right, &mut solution, |_, _| 0.0, budget).map(|()| solution)
        };
        let (gathered, escapes) = (solve(&rewards)?, solve(&self.exits)?);
        let next = |first: &S, of: &[S]| {
            self.row.iter().fold(first.clone(), |sum, (column, weight)| sum.plus(&weight.times(&of[*column as usize])))
        };
        let escape = next(&self.exit, &escapes);
        if !escape.is_above_zero() || !escape.in_range() {
            return Err(if S::ARITHMETIC == Arithmetic::Double { Setback::Range } else { Setback::Stiff });
        }
        let level = next(&own_reward, &gathered).over(&escape);
        rewards.fill(S::zero());
        rewards[self.state] = level.clone();
        let (returns, half) = (solve(&rewards)?, S::from_f64(0.5, 64));
        values.extra.resize(values.main.len(), S::zero());
        for state in 0..count {
            (values.main[state], values.extra[state]) = match escapes[state] < half {
                true => (level.clone(), gathered[state].minus(&escapes[state].times(&level))),
                false => (S::zero(), gathered[state].plus(&returns[state])),
            };
        }
        Ok(())
    }
}

/// Walks the chain, with a fixed seed, until one stretch returns to the favourite of the last.
fn most_visited<S: Scalar>(chain: &Chain<S>, start: usize) -> usize {
    let (mut visits, mut seed) = (vec![0u32; chain.len()], 0x2545_f491_4f6c_dd1d_u64);
    let (mut state, mut favourite) = (start, start);
    for stretch in 0..64 {
        let previous = favourite;
        visits.fill(0);
        for _ in 0..chain.len() / 8 + 500 {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let ((columns, weights), mut draw) = (chain.row(state), (seed >> 11) as f64 / (1u64 << 53) as f64);
            let hit = weights.iter().position(|weight| (draw -= weight.approx(), draw < 0.0).1);
            state = hit.map_or(favourite, |at| columns[at] as usize);
            visits[state] += 1;
            favourite = if visits[state] > visits[favourite] { state } else { favourite };
        }
        if stretch > 0 && 4 * visits[previous] >= visits[favourite] {
            break;
        }
    }
    favourite
}
