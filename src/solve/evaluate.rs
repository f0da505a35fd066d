//! The values of one policy, with differences as accurate as the mode can make them.

use super::anchor::Anchor;
use super::jumps::{Jumps, Rewards};
use super::kernel::dot;
use super::linear::{Rows, Solver};
use super::policy::Unit;
use super::policy_iteration::Search;
use super::settings::Setback;
use super::values::Values;
use crate::number::{Arithmetic, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Plain numbers; and pairs of them, by refinement, where times are long.
    Plain,
    /// Offsets from the value of the most visited state.
    Anchored,
}

pub struct Evaluator<S> {
    pub mode: Mode,
    pub solver: Solver<S>,
    /// Those of the policy's [`Jumps`]; empty once the policy has changed.
    stays: Vec<S>,
    anchor: Option<Anchor<S>>,
}

impl<S: Scalar> Evaluator<S> {
    pub fn new(mode: Mode, bits: u32) -> Self {
        Self { mode, solver: Solver::new(mode == Mode::Anchored, bits), stays: Vec::new(), anchor: None }
    }

    pub fn has_chain(&self) -> bool {
        !self.stays.is_empty() && S::ARITHMETIC != Arithmetic::Exact
    }

    pub fn forget_chain(&mut self) {
        self.stays.clear();
        self.solver.forget_chain();
    }
}

impl<S: Scalar> Search<'_, S> {
    /// Sets the values to those of the policy, leaving residuals of at most `slack` units.
    pub fn evaluate(&mut self, slack: f64) -> Result<(), Setback> {
        self.spend_pass(1.0)?;
        let Self { block, policy, classes, values, costs, evaluator, means, .. } = self;
        let (count, is_new) = (block.len(), !evaluator.has_chain());
        let jumps = Jumps { block, policy, classes: classes.as_ref(), stays: &[] };
        let rewards =
            jumps.measure(&values.main, costs, &mut evaluator.stays).inspect_err(|_| evaluator.forget_chain())?;
        let jumps = Jumps { stays: &evaluator.stays, ..jumps };
        if S::ARITHMETIC == Arithmetic::Exact {
            return super::exact::solve(&jumps.stored(), &rewards.amounts, &mut values.main[..count], means.budget);
        }
        if evaluator.mode == Mode::Anchored && is_new {
            let near = evaluator.anchor.take().map_or(count - 1, |anchor| anchor.state);
            evaluator.anchor = Some(Anchor::cast(jumps.stored().into_owned(), near));
        }
        match &evaluator.anchor {
            Some(anchor) => anchor.solve(&mut evaluator.solver, rewards.amounts, values, means.budget)?,
            None => self.solve_plainly(rewards, slack)?,
        }
        if let Some(classes) = &self.classes {
            for (state, exit) in
                (0..count).filter_map(|state| Some((state, self.policy.jump(Some(classes), state)? as usize)))
            {
                for part in [&mut self.values.main, &mut self.values.extra].into_iter().filter(|part| !part.is_empty())
                {
                    part[state] = part[exit].clone();
                }
            }
        }
        self.values.check_range(count)
    }

    fn solve_plainly(&mut self, rewards: Rewards<S>, slack: f64) -> Result<(), Setback> {
        let Rewards { amounts: mut right, least_cost } = rewards;
        let Self { block, policy, classes, values, costs, evaluator: Evaluator { solver, stays, .. }, means, .. } =
            self;
        let (count, jumps) = (block.len(), Jumps { block, policy, classes: classes.as_ref(), stays });
        let is_timed = self.unit == Unit::Cost && S::ARITHMETIC <= Arithmetic::Wide;
        let allowance = |slack: f64| {
            let jumps = &jumps;
            move |state: usize, value: f64| slack * if is_timed { jumps.cost(state).approx() } else { value.abs() }
        };
        // The proof for free rows solves with the same chain again.
        solver.keeps_factors |= self.unit == Unit::Value;
        values.extra.clear();
        solver.solve(&jumps, &right, &mut values.main[..count], allowance(slack), means.budget)?;
        let most_costs = |amounts: &[S]| {
            (0..count).fold(S::zero(), |most, state| most.larger(amounts[state].magnitude().over(&jumps.cost(state))))
        };
        // A plain number's last digit moves the residual by this share of the cost.
        let blur = |length: f64| length * S::roundoff(block.bits).approx();
        let largest = || values.main[..count].iter().fold(S::zero(), |most, value| most.larger(value.magnitude()));
        if !is_timed || 16.0 * blur(largest().approx() / least_cost) <= slack {
            return Ok(());
        }
        let blur = blur(most_costs(&values.main).approx());
        if 16.0 * blur <= slack {
            return Ok(());
        }
        values.check_range(count)?;
        values.extra.resize(values.main.len(), S::zero());
        let (mut keys, mut previous) = (block.scratch().keys, if blur < 1e6 { f64::INFINITY } else { 0.0 });
        while previous > 0.0 {
            means.budget.spend(block.pass_cost())?;
            for (state, residual) in right.iter_mut().enumerate() {
                *residual = jumps.per_jump(state, |row| {
                    let gains = block.gains(block.columns(row), state, row, values, costs, &mut keys);
                    dot(policy.weights(block, row), gains)
                        .plus(&block.drift(state, row, values).times(block.shape(row).scale))
                });
            }
            let worst = most_costs(&right).approx();
            if worst <= slack {
                return Ok(());
            }
            previous = if worst < previous / 8.0 { worst } else { break };
            let mut corrections = vec![S::zero(); count];
            solver.solve(&jumps, &right, &mut corrections, allowance(slack / 2.0), means.budget)?;
            for ((main, extra), correction) in values.main.iter_mut().zip(&mut values.extra).zip(corrections) {
                let rest = extra.plus(&correction);
                let sum = main.plus(&rest);
                (*extra, *main) = (rest.minus(&sum.minus(main)), sum);
            }
        }
        Err(Setback::Stiff)
    }
}

impl<S: Scalar> Values<S> {
    /// Checks that the first `count` values are positive, and that proofs can use them.
    fn check_range(&self, count: usize) -> Result<(), Setback> {
        (0..count).map(|state| self.get(state)).try_for_each(|value| match value {
            _ if value.is_above_zero() && value.in_range() => Ok(()),
            _ if value.is_below_zero() && value.in_range() => Err(Setback::Stiff),
            _ => Err(if S::ARITHMETIC == Arithmetic::Double { Setback::Range } else { Setback::Stiff }),
        })
    }
}
