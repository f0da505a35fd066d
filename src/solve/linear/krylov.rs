//! BiCGSTAB with a diagonal incomplete factorisation, for chains that mix fast or would fill in.
//!
//! Its accuracy is normwise, so each round solves for a correction relative to the present values.

use std::fmt;

use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::matrix_free::bicgstab::{BicgParams, bicgstab, bicgstab_scratch};
use faer::matrix_free::{IdentityPrecond, InitialGuessStatus, LinOp};
use faer::{ColMut, ColRef, MatMut, MatRef, Par};

use super::{Allowance, Chain};
use crate::number::Scalar;
use crate::solve::kernel::sum_pairs;
use crate::solve::settings::{Budget, Setback};

/// The work of one iteration.
fn step_cost<S>(chain: &Chain<S>) -> f64 {
    2.0 * chain.matrix.nnz() as f64 + 20.0 * chain.len() as f64
}

/// A guess at the work of a solve. States are numbered from the exits, so sweeps carry values
/// outward at once; weight that flows against that order has to be brought in level by level.
pub fn estimate<S: Scalar>(chain: &Chain<S>) -> f64 {
    let (mut levels, mut against) = (vec![0u32; chain.len()], 0.0);
    for state in 0..chain.len() {
        let (columns, weights) = chain.row(state);
        let nearest =
            columns.first().filter(|&&column| (column as usize) < state && !chain.exits[state].is_above_zero());
        levels[state] = nearest.map_or(0, |&column| levels[column as usize] + 1);
        against += sum_pairs(columns, weights, |&column, weight| weight.kept_if(column as usize > state)).approx();
    }
    let (depth, against) = (levels.into_iter().max().unwrap_or(0) as f64, (against / chain.len() as f64).min(0.5));
    step_cost(chain) * (8.0 + depth * (against / (1.0 - against)).powi(2))
}

/// Improves `x` until every residual is within its allowance, and says whether `work` was enough for that.
pub fn solve(
    chain: &Chain<f64>,
    b: &[f64],
    x: &mut [f64],
    allowance: Allowance,
    mut work: f64,
    budget: &Budget,
) -> Result<bool, Setback> {
    let count = chain.len();
    let step = |state: usize, x: &[f64]| b[state] + gather(chain.row(state), x);
    let (mut best, mut setbacks, mut patience, mut residuals) = (f64::INFINITY, 0, 100.0, vec![0.0; count]);
    (0..count).for_each(|state| x[state] = step(state, x));
    loop {
        let mut excess = 0f64;
        for state in 0..count {
            let (columns, weights) = chain.row(state);
            let flow = sum_pairs(columns, weights, |&column, weight| weight * (x[column as usize] - x[state]));
            residuals[state] = b[state] + flow - chain.exits[state] * x[state];
            let allowed =
                allowance(state, x[state]).max(4.0 * f64::EPSILON * (x[state].abs() + b[state].abs())).max(1e-280);
            excess =
                if residuals[state].is_finite() { excess.max(residuals[state].abs() / allowed) } else { f64::INFINITY };
        }
        (setbacks, best) = (if excess < 0.5 * best { 0 } else { setbacks + 1 }, best.min(excess));
        let steps = (work / step_cost(chain)).min(patience);
        if excess <= 1.0 || steps < 1.0 || setbacks > 3 || excess == f64::INFINITY {
            x.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
            return Ok(excess <= 1.0);
        }
        budget.spend(step_cost(chain))?;
        let taken = correct(chain, x, &mut residuals, (0.1 / excess).clamp(1e-11, 0.1), steps as usize);
        work -= (taken + 2) as f64 * step_cost(chain);
        budget.spend(taken as f64 * step_cost(chain))?;
        patience *= if taken as f64 >= patience { 2.0 } else { 1.0 };
    }
}

#[inline(always)]
fn gather((columns, weights): (&[u32], &[f64]), x: &[f64]) -> f64 {
    sum_pairs(columns, weights, |&column, weight| weight * x[column as usize])
}

/// Adds to `x` a correction that cuts the residuals by the factor `gain`. Gives the iterations taken.
fn correct(chain: &Chain<f64>, x: &mut [f64], residuals: &mut [f64], gain: f64, most: usize) -> usize {
    let count = chain.len();
    let is_positive = x.iter().all(|&value| value > 1e-280);
    let scales: Vec<f64> =
        (0..count).map(|state| if is_positive { x[state] + residuals[state].abs() } else { 1.0 }).collect();
    let operator = Preconditioned::new(chain, &scales);
    (0..count).for_each(|state| residuals[state] /= scales[state]);
    operator.lower.substitute(0..count, residuals, &operator.reciprocals);
    let (mut correction, identity, mut taken) = (vec![0.0; count], IdentityPrecond { dim: count }, 1);
    let parameters = BicgParams {
        // Told that the guess is zero, faer leaves its first residual unset.
initial_guess: InitialGuessStatus::MaybeNonZero,
        abs_tolerance: 0.0,
        rel_tolerance: gain,
        max_iters: most,
        ..Default::default()
    };
    let mut memory = MemBuffer::new(bicgstab_scratch(identity, identity, &operator, 1, Par::Seq));
    let (out, right) = (ColMut::from_slice_mut(&mut correction).as_mat_mut(), ColRef::from_slice(residuals).as_mat());
    // Whether it has converged is judged from the true residuals.
    let _ = bicgstab(
        out,
        identity,
        identity,
        &operator,
        right,
        parameters,
        |_| taken += 1,
        Par::Seq,
        MemStack::new(&mut memory),
    );
    (0..count).for_each(|state| correction[state] /= operator.reciprocals[state]);
    operator.upper.substitute((0..count).rev(), &mut correction, &operator.reciprocals);
    if correction.iter().all(|value| value.is_finite()) {
        (0..count).for_each(|state| x[state] += correction[state] * scales[state]);
    }
    taken
}

/// `(D - L)⁻¹ (I - L - U) (D - U)⁻¹ D`, which Eisenstat's trick applies in one pass over each triangle.
struct Preconditioned {
    lower: Triangle,
    upper: Triangle,
    pivots: Vec<f64>,
    reciprocals: Vec<f64>,
}

struct Triangle {
    starts: Vec<u32>,
    columns: Vec<u32>,
    weights: Vec<f64>,
}

impl Triangle {
    #[inline(always)]
    fn row(&self, state: usize) -> (&[u32], &[f64]) {
        let entries = self.starts[state] as usize..self.starts[state + 1] as usize;
        (&self.columns[entries.clone()], &self.weights[entries])
    }

    /// Solves with `D` less this triangle, in place.
    #[inline(always)]
    fn substitute(&self, order: impl Iterator<Item = usize>, x: &mut [f64], reciprocals: &[f64]) {
        order.for_each(|state| x[state] = (x[state] + gather(self.row(state), x)) * reciprocals[state]);
    }
}

impl Preconditioned {
    fn new(chain: &Chain<f64>, scales: &[f64]) -> Self {
        let (count, entries) = (chain.len(), chain.matrix.nnz());
        let [mut lower, mut upper] = [(); 2].map(|()| Triangle {
            starts: vec![0],
            columns: Vec::with_capacity(entries),
            weights: Vec::with_capacity(entries),
        });
        let (mut pivots, mut reciprocals) = (Vec::with_capacity(count), Vec::<f64>::with_capacity(count));
        for state in 0..count {
            let (columns, weights) = chain.row(state);
            let (split, unit) = (columns.partition_point(|&column| (column as usize) < state), scales[state].recip());
            for (triangle, part) in [(&mut lower, 0..split), (&mut upper, split..columns.len())] {
                triangle.columns.extend_from_slice(&columns[part.clone()]);
                triangle.weights.extend(part.map(|at| weights[at] * scales[columns[at] as usize] * unit));
                triangle.starts.push(triangle.columns.len() as u32);
            }
            // In long rows, little weight comes straight back, and looking for it would not pay.
            let returning = |&earlier: &u32, weight: &f64| {
                let (columns, weights) = upper.row(earlier as usize);
                columns
                    .binary_search(&(state as u32))
                    .map_or(0.0, |at| weight * weights[at] * reciprocals[earlier as usize])
            };
            let (columns, weights) = lower.row(state);
            let pivot =
                (1.0 - if entries < 7 * count { sum_pairs(columns, weights, returning) } else { 0.0 }).max(1e-12);
            pivots.push(pivot);
            reciprocals.push(pivot.recip());
        }
        Self { lower, upper, pivots, reciprocals }
    }
}

impl fmt::Debug for Preconditioned {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a preconditioned chain of {} states", self.pivots.len())
    }
}

impl LinOp<f64> for Preconditioned {
    fn apply_scratch(&self, _: usize, _: Par) -> StackReq {
        StackReq::new::<f64>(self.pivots.len())
    }

    fn nrows(&self) -> usize {
        self.pivots.len()
    }

    fn ncols(&self) -> usize {
        self.pivots.len()
    }

    fn apply(&self, out: MatMut<f64>, given: MatRef<f64>, _: Par, stack: &mut MemStack) {
        let (Some(out), Some(given)) = (out.col_mut(0).try_as_col_major_mut(), given.col(0).try_as_col_major()) else {
            return;
        };
        let (out, given, count) = (out.as_slice_mut(), given.as_slice(), self.pivots.len());
        let (mut inner, _) = stack.make_with(count, |state| given[state] * self.pivots[state]);
        self.upper.substitute((0..count).rev(), &mut inner, &self.reciprocals);
        (0..count).for_each(|state| {
            out[state] = given[state] * self.pivots[state] + (1.0 - 2.0 * self.pivots[state]) * inner[state]
        });
        self.lower.substitute(0..count, out, &self.reciprocals);
        out.iter_mut().zip(&*inner).for_each(|(out, inner)| *out += inner);
    }

    fn conj_apply(&self, out: MatMut<f64>, given: MatRef<f64>, parallelism: Par, stack: &mut MemStack) {
        self.apply(out, given, parallelism, stack);
    }
}
