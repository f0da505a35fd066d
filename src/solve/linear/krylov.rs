//! BiCGSTAB with a diagonal incomplete factorisation, for chains that mix fast or would fill in.
//!
//! Its accuracy is normwise, so each round solves for a correction relative to the present values.

use std::borrow::Cow;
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

/// The most steps from an exit, and the mean weight that goes to later states.
fn survey<S: Scalar>(chain: &Chain<S>) -> (f64, f64) {
    let (mut levels, mut against) = (vec![0u32; chain.len()], 0.0);
    for state in 0..chain.len() {
        let (columns, weights) = chain.row(state);
        let nearest =
            columns.first().filter(|&&column| (column as usize) < state && !chain.exits[state].is_above_zero());
        levels[state] = nearest.map_or(0, |&column| levels[column as usize] + 1);
        against += sum_pairs(columns, weights, |&column, weight| weight.kept_if(column as usize > state)).approx();
    }
    (levels.into_iter().max().unwrap_or(0) as f64, (against / chain.len() as f64).min(0.5))
}

/// What is known of how chains like the present one converge.
#[derive(Clone, Copy)]
pub struct Outlook {
    /// A guess at the work of a solve.
    pub work: f64,
    /// The share of the dropped fill that is charged to the pivots.
    lumping: f64,
}

impl Outlook {
    /// States are numbered from the exits, so sweeps carry values outward at once; weight that flows
    /// against that order has to be brought in level by level. Lumping pays only if there are many levels.
    pub fn of<S: Scalar>(chain: &Chain<S>) -> Self {
        let (depth, against) = survey(chain);
        let steps = 8.0 + 0.5 * depth * (against / (1.0 - against)).powi(2);
        Self {
            work: step_cost(chain) * steps,
            lumping: if depth < 16.0 { 0.0 } else { 1.0 - (0.3 * (1.0 - 2.0 * against)).max(1.0 / depth).max(0.003) },
        }
    }
}

/// Improves `x` until every residual is within its allowance, and says whether `work` was enough for that.
///
/// BiCGSTAB can break down. It then goes on without lumping, and last with plain sweeps, which cannot.
pub fn solve(
    chain: &Chain<f64>,
    b: &[f64],
    x: &mut [f64],
    allowance: Allowance,
    outlook: Outlook,
    mut work: f64,
    budget: &Budget,
) -> Result<bool, Setback> {
    let sweep = |x: &mut [f64]| (0..x.len()).for_each(|state| x[state] = b[state] + gather(chain.row(state), x));
    let (mut best, mut kept, mut setbacks, mut patience, mut residuals) =
        (f64::INFINITY, Vec::new(), 0, 100.0, vec![0.0; x.len()]);
    sweep(x);
    loop {
        let mut excess = 0f64;
        for (state, residual) in residuals.iter_mut().enumerate() {
            let (columns, weights) = chain.row(state);
            *residual = b[state]
                + sum_pairs(columns, weights, |&column, weight| weight * (x[column as usize] - x[state]))
                - chain.exits[state] * x[state];
            let allowed =
                allowance(state, x[state]).max(4.0 * f64::EPSILON * (x[state].abs() + b[state].abs())).max(1e-280);
            excess = if residual.is_finite() { excess.max(residual.abs() / allowed) } else { f64::INFINITY };
        }
        setbacks = if excess < 0.7 * best { 0 } else { setbacks + 1 };
        let steps = (work / step_cost(chain)).min(patience);
        if excess <= 1.0 {
            return Ok(true);
        } else if excess < best {
            best = excess;
            x.clone_into(&mut kept);
        } else if !kept.is_empty() && (excess > 1e4 * best || steps < 1.0) {
            x.copy_from_slice(&kept);
        }
        if steps < 1.0 || setbacks > 8 || kept.is_empty() {
            return Ok(false);
        }
        let taken = if setbacks % 3 == 2 || excess > 1e4 * best {
            (0..steps as usize).for_each(|_| sweep(x));
            steps / 3.0
        } else {
            let lumping = if setbacks < 2 { outlook.lumping } else { 0.0 };
            correct(chain, x, &mut residuals, lumping, (0.1 / excess).clamp(1e-11, 0.1), steps as usize) as f64
        };
        work -= (taken + 2.0) * step_cost(chain);
        budget.spend((taken + 2.0) * step_cost(chain))?;
        patience *= if taken >= patience { 2.0 } else { 1.0 };
    }
}

#[inline(always)]
fn gather((columns, weights): (&[u32], &[f64]), x: &[f64]) -> f64 {
    sum_pairs(columns, weights, |&column, weight| weight * x[column as usize])
}

/// Adds to `x` a correction that cuts the residuals by the factor `gain`. Gives the iterations taken.
fn correct(chain: &Chain<f64>, x: &mut [f64], residuals: &mut [f64], lumping: f64, gain: f64, most: usize) -> usize {
    let count = chain.len();
    // Values of one size need no scaling.
    let (smallest, largest) =
        x.iter().fold((f64::INFINITY, 0f64), |(least, most), &value| (least.min(value), most.max(value)));
    let scales: Option<Vec<f64>> = (smallest > 1e-280 && largest > 1e4 * smallest)
        .then(|| x.iter().zip(&*residuals).map(|(value, residual)| value + residual.abs()).collect());
    let (operator, scale) = (Preconditioned::new(chain, scales.as_deref(), lumping), |state: usize| {
        scales.as_ref().map_or(1.0, |scales| scales[state])
    });
    operator.forward(residuals, |state, residual| residual / scale(state));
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
    operator.backward(&mut correction, |state, value| value * operator.pivots[state]);
    if correction.iter().all(|value| value.is_finite()) {
        (0..count).for_each(|state| x[state] += correction[state] * scale(state));
    }
    taken
}

/// `(D - L)⁻¹ (I - L - U) (D - U)⁻¹ D`, which Eisenstat's trick applies in one pass over each triangle.
struct Preconditioned<'a> {
    starts: &'a [u32],
    /// Where each row's upper triangle starts.
    splits: Vec<u32>,
    columns: &'a [u32],
    weights: Cow<'a, [f64]>,
    pivots: Vec<f64>,
    reciprocals: Vec<f64>,
}

impl<'a> Preconditioned<'a> {
    /// The fill that the factorisation drops is mostly charged to the pivots instead. It is then
    /// nearly exact on errors that are smooth, which are those that sweeps are slow on.
    fn new(chain: &'a Chain<f64>, scales: Option<&[f64]>, lumping: f64) -> Self {
        let (count, starts, columns) = (chain.len(), chain.matrix.indptr().into_raw_storage(), chain.matrix.indices());
        let mut weights = Cow::Borrowed(chain.matrix.data());
        let (mut splits, mut pivots, mut reciprocals) =
            (Vec::with_capacity(count), Vec::with_capacity(count), Vec::with_capacity(count));
        // For each row, the share of its pivot that goes on to later states.
        let mut onward = vec![0.0; count];

        for state in 0..count {
            let (start, end) = (starts[state] as usize, starts[state + 1] as usize);
            if let Some(scales) = scales {
                let (weights, unit) = (weights.to_mut(), scales[state].recip());
                (start..end).for_each(|at| weights[at] *= scales[columns[at] as usize] * unit);
            }
            let split = start + columns[start..end].iter().take_while(|&&column| (column as usize) < state).count();
            let later: f64 = weights[split..end].iter().sum();
            let pivot = (1.0 - lumping * gather((&columns[start..split], &weights[start..split]), &onward))
                .max(later)
                .max(1e-3);
            onward[state] = later / pivot;
            splits.push(split as u32);
            pivots.push(pivot);
            reciprocals.push(pivot.recip());
        }
        Self { starts, splits, columns, weights, pivots, reciprocals }
    }

    /// Solves with `D` less one triangle, whose rows lie between `firsts` and `ends`. `right` gives the right side.
    #[inline(always)]
    fn substitute(
        &self,
        order: impl Iterator<Item = usize>,
        [firsts, ends]: [&[u32]; 2],
        x: &mut [f64],
        right: impl Fn(usize, f64) -> f64,
    ) {
        let weights = &self.weights[..];
        for state in order {
            let entries = firsts[state] as usize..ends[state] as usize;
            x[state] = (right(state, x[state]) + gather((&self.columns[entries.clone()], &weights[entries]), x))
                * self.reciprocals[state];
        }
    }

    #[inline(always)]
    fn forward(&self, x: &mut [f64], right: impl Fn(usize, f64) -> f64) {
        self.substitute(0..x.len(), [self.starts, &self.splits], x, right);
    }

    #[inline(always)]
    fn backward(&self, x: &mut [f64], right: impl Fn(usize, f64) -> f64) {
        self.substitute((0..x.len()).rev(), [&self.splits, &self.starts[1..]], x, right);
    }
}

impl fmt::Debug for Preconditioned<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a preconditioned chain of {} states", self.pivots.len())
    }
}

impl LinOp<f64> for Preconditioned<'_> {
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
        let (mut inner, _) = stack.make_with(count, |_| 0.0);
        self.backward(&mut inner, |state, _| given[state] * self.pivots[state]);
        self.forward(out, |state, _| {
            given[state] * self.pivots[state] + (1.0 - 2.0 * self.pivots[state]) * inner[state]
        });
        out.iter_mut().zip(&*inner).for_each(|(out, inner)| *out += inner);
    }

    fn conj_apply(&self, out: MatMut<f64>, given: MatRef<f64>, parallelism: Par, stack: &mut MemStack) {
        self.apply(out, given, parallelism, stack);
    }
}
