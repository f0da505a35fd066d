//! A component of one state, solved in closed form. Most components are of this kind.

use super::block::Block;
use super::kernel::{optimise, rounding};
use super::operator::Scratch;
use super::store::{Store, compound};
use super::values::Values;
use super::witness::Witness;
use crate::graph::Objective;
use crate::model::{Aim, Kind};
use crate::number::{Arithmetic, Scalar};

pub struct Single<'a, S> {
    block: Block<'a, S>,
    values: Values<S>,
    scratch: Scratch<S>,
}

impl<'a, S: Scalar> Single<'a, S> {
    pub fn new(objective: &'a Objective<'a>, bits: u32) -> Self {
        let block = Block::new(objective, bits);
        Self { values: Values { main: Vec::new(), extra: Vec::new() }, scratch: block.scratch(), block }
    }

    /// Stores the state's value and says so, if it can be proven to `goal` here.
    #[inline]
    pub fn solve(&mut self, state: u32, store: &mut Store, goal: f64, witness: Option<&mut Witness>) -> bool {
        store.places[state as usize] = 0;
        self.block.load(&[state], &[], store);
        self.scratch.fit(&self.block);
        self.values.main.clear();
        self.values.main.push(S::zero());
        self.values.main.extend_from_slice(&self.block.known);
        let (traits, mut doubt) = (self.block.traits, 0.0);
        let slip = rounding::<S>(2 * traits.longest_row, self.block.bits);
        let solved = match traits.has_own_loops {
            _ if traits.out_of_range => None,
            false => Some((self.block.step(0, &self.values.main, &mut self.scratch, &mut doubt), slip)),
            true => self.with_loops(slip),
        };
        let Some((value, error)) = solved.map(|(value, error)| (value, error.approx() + doubt)) else { return false };
        if error > goal || !value.is_above_zero() || !value.in_range() {
            return false;
        }
        if let Some(witness) = witness {
            self.values.main[0] = value.clone();
            witness.record_best(&self.block, &mut self.values, &mut self.scratch, store);
        }
        store.set(state, &value, compound(traits.inherited, error));
        true
    }

    /// Each row's value is a ratio, found by Dinkelbach's method; the residual's sign on either
    /// side then proves the result. Gives up at a distribution that never leaves.
    fn with_loops(&mut self, slip: S) -> Option<(S, S)> {
        let Self { block, values, scratch } = self;
        let (aim, one, mut leaves) = (block.objective.nature, S::from_f64(1.0, block.bits), true);
        let start = if aim == Aim::Max {
            S::zero()
        } else {
            block.known.iter().fold(one.clone(), |sum, known| sum.plus(known).plus(known))
        };
        let value = block.best(0, |row| {
            let (shape, mut previous) = (block.shape(row), None);
            values.main[0] = start.clone();
            for _ in 0..if shape.kind == Kind::Point { 1 } else { 32 } {
                let keys = block.gains(block.columns(row), 0, row, values, &block.entry_costs, &mut scratch.keys);
                let weights = optimise(&shape, keys, aim, &mut scratch.weights, block.bits);
                let (mut reward, mut known, mut leaving) =
                    (block.row_cost(row).times(shape.scale), S::zero(), S::zero());
                for ((weight, &column), entry) in weights.iter().zip(block.columns(row)).zip(block.entries(row)) {
                    block.entry_costs.get(entry).into_iter().for_each(|cost| reward.add_product(weight, cost));
                    if column > 0 {
                        known.add_product(weight, &values.main[column as usize]);
                        leaving = leaving.plus(weight);
                    }
                }
                if let Some((factor, loss)) = &block.discount {
                    (known, leaving) = (known.times(factor), leaving.times(factor).plus(&loss.times(shape.scale)));
                }
                leaves &= leaving.is_above_zero();
                values.main[0] = if leaves { reward.plus(&known).over(&leaving) } else { break };
                if previous.replace(values.main[0].clone()).as_ref() == Some(&values.main[0]) {
                    break;
                }
            }
            values.main[0].clone()
        });
        if !leaves || !block.traits.has_sets {
            return leaves.then_some((value, slip));
        }
        let margin =
            if S::ARITHMETIC == Arithmetic::Exact { return None } else { slip.times(&S::from_f64(6.0, block.bits)) };
        let mut residual = |side: Aim, factor: S| {
            values.main[0] = value.times(&factor);
            block.best(0, |row| block.residual_bound(0, row, values, side, &S::zero(), scratch))
        };
        let is_bracketed = residual(Aim::Max, one.plus(&margin)).is_below_zero()
            && residual(Aim::Min, one.minus(&margin)).is_above_zero();
        is_bracketed.then(|| (value.clone(), margin.plus(&slip)))
    }
}
