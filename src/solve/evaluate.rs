//! The values of one policy, with differences as accurate as the mode can make them.

use sprs::CsMatI;

use super::kernel::dot;
use super::linear::{Chain, Solver};
use super::policy::Unit;
use super::policy_iteration::Search;
use super::settings::Setback;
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
    solver: Solver<S>,

    /// For each state, one over the weight with which it is left.
    stays: Vec<S>,
    /// The anchor with its row and its exit. In the solver's chain it has an exit alone.
    anchor: (usize, Vec<(u32, S)>, S),
    exits: Vec<S>,
}

impl<S: Scalar> Evaluator<S> {
    pub fn new(mode: Mode, bits: u32) -> Self {
        let (solver, anchor) = (Solver::new(mode == Mode::Anchored, bits), (usize::MAX, Vec::new(), S::zero()));
        Self { mode, solver, stays: Vec::new(), anchor, exits: Vec::new() }
    }

    pub fn has_chain(&self) -> bool {
        self.solver.has_chain()
    }

    pub fn is_direct(&self) -> bool {
        self.solver.is_direct() || S::ARITHMETIC == Arithmetic::Exact
    }

    pub fn elimination_work(&self) -> Option<f64> {
        self.solver.elimination_work()
    }

    pub fn forget_chain(&mut self) {
        self.solver.forget_chain();
    }
}

impl<S: Scalar> Search<'_, S> {
    /// Sets the values to those of the policy, leaving residuals of at most `slack` units.
    pub fn evaluate(&mut self, slack: f64) -> Result<(), Setback> {
        let count = self.block.len();
        self.spend_pass(1.0)?;
        if !self.evaluator.has_chain() {
            let chain = self.chain()?;
            if S::ARITHMETIC == Arithmetic::Exact {
                let rewards = self.rewards();
                return super::exact::solve(chain, &rewards, &mut self.values.main[..count], self.means.budget);
            }
            let chain = if self.evaluator.mode == Mode::Anchored { self.evaluator.cast_anchor(chain) } else { chain };
            self.evaluator.solver.set_chain(chain);
        }
        match self.evaluator.mode {
            Mode::Plain => self.solve_plainly(slack)?,
            Mode::Anchored => self.solve_from_anchor()?,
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
        self.check_range()
    }

    fn check_range(&self) -> Result<(), Setback> {
        (0..self.block.len()).map(|state| self.values.get(state)).try_for_each(|value| match value {
            _ if value.is_below_zero() && value.in_range() => Err(Setback::Stiff),
            _ if value.is_above_zero() && value.in_range() => Ok(()),
            _ => Err(if S::ARITHMETIC == Arithmetic::Double { Setback::Range } else { Setback::Stiff }),
        })
    }

    /// The policy's chain of jumps, in which a discount is a chance to exit.
    fn chain(&mut self) -> Result<Chain<S>, Setback> {
        let (block, count) = (self.block, self.block.len());
        let most = (0..count).map(|state| block.columns(self.policy.row(state)).len()).sum();
        let (mut starts, mut columns, mut weights) =
            (Vec::with_capacity(count + 1), Vec::with_capacity(most), Vec::with_capacity(most));
        let (mut exits, mut row) = (Vec::with_capacity(count), Vec::<(u32, S)>::new());
        self.evaluator.stays.clear();
        self.evaluator.stays.reserve_exact(count);
        for state in 0..count {
            let (chosen, mut exit) = (self.policy.row(state), S::zero());
            row.clear();
            if let Some(next) = self.policy.jump(self.classes.as_ref(), state) {
                row.push((next, S::from_f64(1.0, block.bits)));
            } else {
                for (&column, weight) in block.columns(chosen).iter().zip(self.policy.weights(block, chosen)) {
                    let weight =
                        block.discount.as_ref().map_or_else(|| weight.clone(), |(factor, _)| weight.times(factor));
                    if column as usize >= count {
                        exit = exit.plus(&weight);
                    } else if column as usize != state {
                        row.push((column, weight));
                    }
                }
                block.discount.iter().for_each(|(_, loss)| exit.add_product(loss, block.shape(chosen).scale));
                row.sort_unstable_by_key(|(column, _)| *column);
            }
            let leaving = row.iter().fold(exit.clone(), |sum, (_, weight)| sum.plus(weight));
            let stay = leaving.is_above_zero().then(|| leaving.reciprocal()).ok_or(Setback::Stiff)?;
            starts.push(columns.len() as u32);
            columns.extend(row.iter().map(|(column, _)| *column));
            weights.extend(row.iter().map(|(_, weight)| weight.times(&stay)));
            exits.push(exit.times(&stay));
            self.evaluator.stays.push(stay);
        }
        starts.push(columns.len() as u32);
        Ok(Chain { matrix: CsMatI::new((count, count), starts, columns, weights), exits })
    }

    /// For each state, `of_row` per jump; a free jump within a class has 0.
    #[inline(always)]
    fn per_jump(&self, mut of_row: impl FnMut(usize, usize) -> S) -> Vec<S> {
        let of_state = |(state, stay): (usize, &S)| match self.policy.jump(self.classes.as_ref(), state) {
            Some(_) => S::zero(),
            None => of_row(state, self.policy.row(state)).times(stay),
        };
        self.evaluator.stays.iter().enumerate().map(of_state).collect()
    }

    /// What each jump brings in: its costs, and the known values that it may end at.
    fn rewards(&self) -> Vec<S> {
        let block = self.block;
        self.per_jump(|_, row| {
            let (weights, mut known) = (self.policy.weights(block, row), S::zero());
            for (weight, &column) in
                weights.iter().zip(block.columns(row)).filter(|(_, column)| **column as usize >= block.len())
            {
                known.add_product(weight, &self.values.main[column as usize]);
            }
            let known = block.discount.as_ref().map_or(known.clone(), |(factor, _)| known.times(factor));
            let moves = self.costs.get(block.entries(row)).map_or(S::zero(), |costs| dot(weights, costs));
            block.row_cost(row).times(block.shape(row).scale).plus(&moves).plus(&known)
        })
    }

    fn solve_plainly(&mut self, slack: f64) -> Result<(), Setback> {
        let (block, count, rewards) = (self.block, self.block.len(), self.rewards());
        let is_timed = self.unit == Unit::Cost && S::ARITHMETIC <= Arithmetic::Wide;
        let costs = if is_timed {
            self.per_jump(|_, row| block.row_cost(row).times(block.shape(row).scale))
        } else {
            Vec::new()
        };
        let allowance = |state: usize, value: f64| slack * costs.get(state).map_or(value.abs(), S::approx);
        self.values.extra.clear();
        self.evaluator.solver.solve(&rewards, &mut self.values.main[..count], &allowance, self.means.budget)?;
        drop(rewards);
        // A plain number's last digit moves the residual by this share of the cost.
        let length = costs
            .iter()
            .zip(&self.values.main)
            .fold(S::zero(), |most, (cost, value)| most.larger(value.magnitude().over(cost)));
        let blur = length.times(&S::roundoff(block.bits)).approx();
        if 16.0 * blur <= slack {
            return Ok(());
        }
        self.check_range()?;
        self.values.extra.resize(self.values.main.len(), S::zero());
        let (mut keys, mut previous) = (block.scratch().keys, if blur < 1e6 { f64::INFINITY } else { 0.0 });
        while previous > 0.0 {
            self.spend_pass(1.0)?;
            let residuals = self.per_jump(|state, row| {
                let gains = block.gains(block.columns(row), state, row, &self.values, &self.costs, &mut keys);
                dot(self.policy.weights(block, row), gains)
                    .plus(&block.drift(state, row, &self.values).times(block.shape(row).scale))
            });
            let worst = residuals
                .iter()
                .zip(&costs)
                .fold(S::zero(), |most, (residual, cost)| most.larger(residual.magnitude().over(cost)))
                .approx();
            if worst <= slack {
                return Ok(());
            }
            previous = if worst < previous / 8.0 { worst } else { break };
            let mut corrections = vec![S::zero(); count];
            self.evaluator.solver.solve(
                &residuals,
                &mut corrections,
                &|state, value| allowance(state, value) / 2.0,
                self.means.budget,
            )?;
            for ((main, extra), correction) in self.values.main.iter_mut().zip(&mut self.values.extra).zip(corrections)
            {
                let rest = extra.plus(&correction);
                let sum = main.plus(&rest);
                (*extra, *main) = (rest.minus(&sum.minus(main)), sum);
            }
        }
        Err(Setback::Stiff)
    }

    /// With `m` the reward until the anchor or an exit, and `q` the chance that the exit comes
    /// first, `v - v(anchor) = m - q v(anchor)`. Each part is found without a subtraction.
    fn solve_from_anchor(&mut self) -> Result<(), Setback> {
        let (count, mut rewards) = (self.block.len(), self.rewards());
        let Evaluator { solver, anchor: (anchor, row, exit), exits, .. } = &mut self.evaluator;
        let own_reward = std::mem::replace(&mut rewards[*anchor], S::zero());
        let mut solve = |right: &[S]| {
            let mut solution = vec![S::zero(); count];
            solver.solve(right, &mut solution, &|_, _| 0.0, self.means.budget).map(|()| solution)
        };
        let (gathered, escapes) = (solve(&rewards)?, solve(exits)?);
        let next = |first: &S, of: &[S]| {
            row.iter().fold(first.clone(), |sum, (column, weight)| sum.plus(&weight.times(&of[*column as usize])))
        };
        let escape = next(exit, &escapes);
        if !escape.is_above_zero() || !escape.in_range() {
            return Err(if S::ARITHMETIC == Arithmetic::Double { Setback::Range } else { Setback::Stiff });
        }
        let level = next(&own_reward, &gathered).over(&escape);
        rewards.fill(S::zero());
        rewards[*anchor] = level.clone();
        let (returns, half) = (solve(&rewards)?, S::from_f64(0.5, self.block.bits));
        self.values.extra.resize(self.values.main.len(), S::zero());
        for state in 0..count {
            (self.values.main[state], self.values.extra[state]) = match escapes[state] < half {
                true => (level.clone(), gathered[state].minus(&escapes[state].times(&level))),
                false => (S::zero(), gathered[state].plus(&returns[state])),
            };
        }
        Ok(())
    }
}

impl<S: Scalar> Evaluator<S> {
    /// Chooses the anchor, and gives the chain that stops there.
    fn cast_anchor(&mut self, chain: Chain<S>) -> Chain<S> {
        let (count, anchor) = (chain.len(), most_visited(&chain, self.anchor.0.min(chain.len() - 1)));
        let Chain { matrix, mut exits } = chain;
        let (starts, columns, mut weights) = matrix.into_raw_storage();
        let row = (starts[anchor] as usize..starts[anchor + 1] as usize)
            .map(|at| (columns[at], std::mem::replace(&mut weights[at], S::zero())));
        self.anchor = (anchor, row.collect(), std::mem::replace(&mut exits[anchor], S::zero()));
        self.exits.clone_from(&exits);
        exits[anchor] = S::from_f64(1.0, 64);
        Chain { matrix: CsMatI::new((count, count), starts, columns, weights), exits }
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
