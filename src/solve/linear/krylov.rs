//! BiCGSTAB with a diagonal incomplete factorisation, for chains that mix fast or would fill in.
//!
//! Its accuracy is normwise, so each round solves for a correction relative to the present values.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::matrix_free::bicgstab::{BicgParams, bicgstab, bicgstab_scratch};
use faer::matrix_free::{IdentityPrecond, InitialGuessStatus};
use faer::{ColMut, ColRef, Par};

use super::Allowance;
use super::chain::Rows;
use super::incomplete::Preconditioned;
use crate::memory::AHEAD;
use crate::number::Scalar;
use crate::solve::settings::{Budget, Setback};

/// The buffers of a solve. Kept from one chain to the next, they leave no gaps in memory.
#[derive(Default)]
pub struct Workspace {
    residuals: Vec<f64>,
    /// The best values so far.
    kept: Vec<f64>,
    correction: Vec<f64>,
    scratch: Option<MemBuffer>,
    /// Only the one that suits the rows' length is used.
    operators: (Preconditioned<2>, Preconditioned<3>, Preconditioned<16>),
}

/// What is known of how chains like the present one converge.
#[derive(Clone, Copy)]
pub struct Outlook {
    /// A guess at the work of a solve.
    pub work: f64,
    /// The work of one iteration.
    pub step: f64,
    entries: usize,
    /// The share of the dropped fill that is charged to the pivots.
    lumping: f64,
}

impl Outlook {
    /// States are numbered from the exits, so sweeps carry values outward at once; weight that flows
    /// against that order has to be brought in level by level. Lumping pays only if there are many levels.
    pub fn of<S: Scalar>(chain: &impl Rows<S>, entries: usize) -> Self {
        let (depth, against) = survey(chain);
        let steps = 8.0 + 0.5 * depth * (against / (1.0 - against)).powi(2);
        let step = entries as f64 + 10.0 * chain.len() as f64;
        let lumping = if depth < 16.0 { 0.0 } else { 1.0 - (0.3 * (1.0 - 2.0 * against)).max(1.0 / depth).max(0.003) };
        Self { work: step * steps, step, entries, lumping }
    }
}

/// The most steps from an exit, and the mean weight that goes to later states.
fn survey<S: Scalar>(chain: &impl Rows<S>) -> (f64, f64) {
    let (mut levels, mut against) = (vec![0u32; chain.len()], 0.0);
    for state in 0..chain.len() {
        let mut nearest = state;
        let exit = chain.moves(state, |column, weight| {
            nearest = nearest.min(column as usize);
            against += weight.approx().kept_if(column as usize > state);
        });
        levels[state] = if nearest < state && !exit.is_above_zero() { levels[nearest] + 1 } else { 0 };
    }
    (levels.into_iter().max().unwrap_or(0) as f64, (against / chain.len() as f64).min(0.5))
}

/// One try at iterating, and the most work that it may take.
pub struct Attempt<'a> {
    pub outlook: Outlook,
    pub work: f64,
    pub space: &'a mut Workspace,
}

/// Improves `x` until every residual is within its allowance, and says whether `work` was enough for that.
///
/// BiCGSTAB can break down. It then goes on without lumping, and last with plain sweeps, which cannot.
pub fn solve<S: Scalar>(
    chain: &impl Rows<S>,
    b: &[f64],
    x: &mut [f64],
    allowance: impl Allowance,
    Attempt { outlook, mut work, space }: Attempt,
    budget: &Budget,
) -> Result<bool, Setback> {
    let Workspace { residuals, kept, correction, scratch, operators } = space;
    let (mut best, mut setbacks, mut patience) = (f64::INFINITY, 0, 200.0);
    residuals.resize(x.len(), 0.0);
    kept.clear();
    if !is_level(x) {
        sweep(chain, b, x);
    }
    loop {
        let mut excess = 0f64;
        for (state, residual) in residuals.iter_mut().enumerate() {
            chain.fetch(state + AHEAD, x);
            let (here, mut rise, mut sum, mut length) = (x[state], 0.0, 0.0, 0);
            let exit = chain.moves(state, |column, weight| {
                let (weight, next) = (weight.approx(), x[column as usize]);
                (rise, sum, length) = (rise + weight * (next - here), sum + weight * next, length + 1);
            });
            // Differences keep more digits, except in a transposed chain's rows that sum to more than 1.
            let (step, roundings) =
                if exit.is_below_zero() { (sum - here, 4 + length) } else { (rise - exit.approx() * here, 4) };
            *residual = b[state] + step;
            let noise = roundings as f64 * f64::EPSILON * (here.abs() + b[state].abs());
            let allowed = allowance(state, here).larger(noise).larger(1e-280);
            if !residual.is_finite() {
                excess = f64::INFINITY;
            } else if residual.abs() > excess * allowed {
                excess = residual.abs() / allowed;
            }
        }
        setbacks = if excess < 0.7 * best { 0 } else { setbacks + 1 };
        let steps = (work / outlook.step).min(patience);
        if excess <= 1.0 {
            return Ok(true);
        } else if excess < best {
            best = excess;
            x.clone_into(kept);
        } else if !kept.is_empty() && (excess > 1e4 * best || steps < 1.0) {
            x.copy_from_slice(kept);
        }
        if steps < 1.0 || setbacks > 8 || kept.is_empty() {
            return Ok(false);
        }
        let taken = if setbacks % 3 == 2 || excess > 1e4 * best {
            (0..steps as usize / 2).for_each(|_| sweep(chain, b, x));
            steps / 3.0
        } else {
            let lumping = if setbacks < 2 { outlook.lumping } else { 0.0 };
            let (gain, entries, most) = ((0.15 / excess).clamp(1e-11, 0.1), outlook.entries, steps as usize);
            let step = Correction { residuals, correction, scratch, entries, lumping, gain, most };
            (match entries / chain.len() {
                ..=4 => step.apply(chain, &mut operators.0, x),
                5..=24 => step.apply(chain, &mut operators.1, x),
                _ => step.apply(chain, &mut operators.2, x),
            }) as f64
        };
        work -= (taken + 4.0) * outlook.step;
        budget.spend((taken + 4.0) * outlook.step)?;
        patience *= if taken >= patience { 2.0 } else { 1.0 };
    }
}

/// Whether the values are positive and of one size.
fn is_level(x: &[f64]) -> bool {
    let (least, most) = range(x);
    least > 1e-280 && most <= 1e4 * least
}

fn range(x: &[f64]) -> (f64, f64) {
    x.iter().fold((f64::INFINITY, 0.0), |(least, most), &value| (value.smaller(least), value.larger(most)))
}

fn sweep<S: Scalar>(chain: &impl Rows<S>, b: &[f64], x: &mut [f64]) {
    for state in 0..x.len() {
        chain.fetch(state + AHEAD, x);
        let mut sum = b[state];
        chain.moves(state, |column, weight| sum += weight.approx() * x[column as usize]);
        x[state] = sum;
    }
}

/// One run of BiCGSTAB, which is to cut the residuals by the factor `gain` in at `most` so many iterations.
struct Correction<'a> {
    residuals: &'a mut [f64],
    correction: &'a mut Vec<f64>,
    scratch: &'a mut Option<MemBuffer>,
    entries: usize,
    lumping: f64,
    gain: f64,
    most: usize,
}

impl Correction<'_> {
    /// Adds the correction to `x`, and gives the iterations taken.
    fn apply<S: Scalar, const N: usize>(
        self,
        chain: &impl Rows<S>,
        operator: &mut Preconditioned<N>,
        x: &mut [f64],
    ) -> usize {
        let Self { residuals, correction, scratch, .. } = self;
        let (smallest, largest) = range(x);
        let scales: Vec<f64> = match smallest > 1e-280 && largest > 1e4 * smallest {
            true => x.iter().zip(&*residuals).map(|(value, residual)| value + residual.abs()).collect(),
            false => Vec::new(),
        };
        operator.load(chain, self.entries, &scales, self.lumping, residuals);
        correction.clear();
        correction.resize(x.len(), 0.0);
        let (operator, identity, mut taken) = (&*operator, IdentityPrecond { dim: x.len() }, 1);
        let parameters = BicgParams {
            // Told that the guess is zero, faer leaves its first residual unset.
            initial_guess: InitialGuessStatus::MaybeNonZero,
            abs_tolerance: 0.0,
            rel_tolerance: self.gain,
            max_iters: self.most,
            ..Default::default()
        };
        let scratch =
            scratch.get_or_insert_with(|| MemBuffer::new(bicgstab_scratch(identity, identity, operator, 1, Par::Seq)));
        let (out, right) = (ColMut::from_slice_mut(correction).as_mat_mut(), ColRef::from_slice(residuals).as_mat());
        let (count_step, stack) = (|_: faer::MatRef<f64>| taken += 1, MemStack::new(scratch));
        // Whether it has converged is judged from the true residuals.
        let _ = bicgstab(out, identity, identity, operator, right, parameters, count_step, Par::Seq, stack);
        operator.finish(correction);
        if correction.iter().fold(true, |all, value| all & value.is_finite()) {
            (0..x.len()).for_each(|state| x[state] += correction[state] * scales.get(state).unwrap_or(&1.0));
        }
        taken
    }
}
