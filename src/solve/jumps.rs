//! A policy's chain of jumps: loops are left out, and a discount is a chance to exit.

use super::block::Block;
use super::classes::Classes;
use super::kernel::dot;
use super::linear::Rows;
use super::policy::Policy;
use super::settings::Setback;
use crate::memory::{AHEAD, prefetch};
use crate::number::{Arithmetic, Scalar};

pub struct Jumps<'a, S> {
    pub block: &'a Block<'a, S>,
    pub policy: &'a Policy<S>,
    pub classes: Option<&'a Classes>,
    /// For each state, one over the weight with which it is left.
    pub stays: &'a [S],
}

pub struct Rewards<S> {
    pub amounts: Vec<S>,
    /// In floats, the least [`Jumps::cost`].
    pub least_cost: f64,
}

impl<S: Scalar> Jumps<'_, S> {
    /// Writes what belongs in `stays`, and gives what each jump brings in: its row's cost, its
    /// entries' `costs`, and the known `values` that it may end at.
    pub fn measure(&self, values: &[S], costs: &[S], stays: &mut Vec<S>) -> Result<Rewards<S>, Setback> {
        let (block, mut rewards) =
            (self.block, Rewards { amounts: Vec::with_capacity(self.block.len()), least_cost: f64::INFINITY });
        stays.clear();
        stays.reserve_exact(block.len());
        for state in 0..block.len() {
            self.fetch::<S>(state + AHEAD, &[]);
            let (row, mut inner) = (self.policy.row(state), S::zero());
            let exit = self.weigh(state, |_, weight| inner = inner.plus(&weight));
            let leaving = exit.plus(&inner);
            let stay = leaving.is_above_zero().then(|| leaving.reciprocal()).ok_or(Setback::Stiff)?;
            let mut reward = S::zero();
            if self.policy.jump(self.classes, state).is_none() {
                let (weights, cost) =
                    (self.policy.weights(block, row), block.row_cost(row).times(block.shape(row).scale));
                if exit.is_above_zero() {
                    let known =
                        weights.iter().zip(block.columns(row)).filter(|(_, column)| **column as usize >= block.len());
                    known.for_each(|(weight, &column)| reward.add_product(weight, &values[column as usize]));
                    block.discount.iter().for_each(|(factor, _)| reward = reward.times(factor));
                }
                let moves = costs.get(block.entries(row)).map_or(S::zero(), |costs| dot(weights, costs));
                reward = cost.plus(&moves).plus(&reward).times(&stay);
                if S::ARITHMETIC <= Arithmetic::Wide {
                    rewards.least_cost = rewards.least_cost.smaller(cost.times(&stay).approx());
                }
            }
            rewards.amounts.push(reward);
            stays.push(stay);
        }
        Ok(rewards)
    }

    /// The state's moves and its exit, on the scale of its row.
    #[inline(always)]
    fn weigh(&self, state: usize, mut each: impl FnMut(u32, S)) -> S {
        let (block, row, mut exit) = (self.block, self.policy.row(state), S::zero());
        if let Some(next) = self.policy.jump(self.classes, state) {
            each(next, S::from_f64(1.0, block.bits));
            return exit;
        }
        for (&column, weight) in block.columns(row).iter().zip(self.policy.weights(block, row)) {
            let weight = block.discount.as_ref().map_or_else(|| weight.clone(), |(factor, _)| weight.times(factor));
            if column as usize >= block.len() {
                exit = exit.plus(&weight);
            } else if column as usize != state {
                each(column, weight);
            }
        }
        block.discount.iter().for_each(|(_, loss)| exit.add_product(loss, block.shape(row).scale));
        exit
    }

    /// What `of_row` gives for the state's row, per jump; a free jump within a class has 0.
    #[inline(always)]
    pub fn per_jump(&self, state: usize, of_row: impl FnOnce(usize) -> S) -> S {
        match self.policy.jump(self.classes, state) {
            Some(_) => S::zero(),
            None => of_row(self.policy.row(state)).times(&self.stays[state]),
        }
    }

    /// The cost of the state's row, per jump.
    #[inline(always)]
    pub fn cost(&self, state: usize) -> S {
        self.per_jump(state, |row| self.block.row_cost(row).times(self.block.shape(row).scale))
    }
}

impl<S: Scalar> Rows<S> for Jumps<'_, S> {
    fn len(&self) -> usize {
        self.block.len()
    }

    #[inline(always)]
    fn fetch<T>(&self, state: usize, values: &[T]) {
        let block = self.block;
        if state < block.len() && (block.traits.has_actions || block.traits.is_scattered) {
            let row = self.policy.row(state);
            self.policy.fetch(block, row);
            if block.traits.is_scattered && !values.is_empty() {
                prefetch(values, block.columns(row));
            }
        }
    }

    #[inline(always)]
    fn moves(&self, state: usize, mut each: impl FnMut(u32, S)) -> S {
        let stay = &self.stays[state];
        self.weigh(state, |column, weight| each(column, weight.times(stay))).times(stay)
    }
}
