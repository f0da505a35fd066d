//! A block's values, and the residual of its equations in differences.
//!
//! With `Δ = v(y) - v(x)`, a row's residual is `scale · (c - (1 - g) v(x)) + Σ weight · (c(y) + g Δ)`.
//! Loops drop out of it, nothing cancels in `1 - p(x, x)`, and rates enter as they are.

use super::block::Block;
use super::kernel::{dot, optimise, rounding, sum_pairs};
use super::operator::{Scratch, Work, spilled};
use crate::model::{Aim, Fit};
use crate::number::Scalar;

/// One value per column. Where doubles would lose the differences, a value is `main + extra`.
#[derive(Clone)]
pub struct Values<S> {
    pub main: Vec<S>,
    /// Empty, or as long as `main`.
    pub extra: Vec<S>,
}

impl<S: Scalar> Values<S> {
    pub fn new(block: &Block<S>, of_states: impl Iterator<Item = S>) -> Self {
        let mut main = Vec::with_capacity(block.len() + block.known.len());
        main.extend(of_states.chain(block.known.iter().cloned()));
        Self { main, extra: Vec::new() }
    }

    #[inline(always)]
    pub fn get(&self, column: usize) -> S {
        self.extra.get(column).map_or_else(|| self.main[column].clone(), |extra| self.main[column].plus(extra))
    }
}

impl<S: Scalar> Block<'_, S> {
    /// Writes `c(y) + g Δ` for the row's `columns` to the start of `keys`, with `costs` as the entries' costs.
    #[inline(always)]
    pub fn gains<'k>(
        &self,
        columns: &[u32],
        state: usize,
        row: usize,
        values: &Values<S>,
        costs: &[S],
        keys: &'k mut [S],
    ) -> &'k mut [S] {
        let (Values { main, extra }, keys) = (values, &mut keys[..columns.len()]);
        for at in 0..keys.len() {
            keys[at] = main[columns[at] as usize].minus(&main[state]);
        }
        if let Some(here) = extra.get(state) {
            for at in 0..keys.len() {
                keys[at] = keys[at].plus(&extra[columns[at] as usize].minus(here));
            }
        }
        self.adjust(row, keys, costs);
        keys
    }

    /// The part of the residual, per unit of scale, that does not depend on the weights.
    #[inline(always)]
    pub fn drift(&self, state: usize, row: usize, values: &Values<S>) -> S {
        match &self.discount {
            Some((_, loss)) => self.row_cost(row).minus(&loss.times(&values.get(state))),
            None => self.row_cost(row).clone(),
        }
    }

    /// A proven bound on the row's best residual per unit of scale: from above for `Aim::Max`, from
    /// below for `Aim::Min`. Each term of the residual is first drawn back by the share `ease` of its size.
    ///
    /// The keys are pushed out by more than their rounding errors. The optimum is monotone in the
    /// keys, so it is pushed out too, whichever distribution attains it.
    #[inline(never)]
    pub fn residual_bound(
        &self,
        state: usize,
        row: usize,
        values: &Values<S>,
        side: Aim,
        ease: &S,
        scratch: &mut Scratch<S>,
    ) -> S {
        self.on_row(
            row,
            scratch,
            #[inline(always)]
            |work| self.bound_row(state, row, values, side, ease, work),
        )
    }

    #[inline(always)]
    fn bound_row(&self, state: usize, row: usize, values: &Values<S>, side: Aim, ease: &S, work: Work<S>) -> S {
        let (Work { shape, columns, keys, weights }, bits) = (work, self.bits);
        let (slip, outward) =
            (
                rounding::<S>(0, bits),
                |value: &S, by: S| if side == Aim::Max { value.plus(&by) } else { value.minus(&by) },
            );
        let keys = self.gains(columns, state, row, values, &[], keys);
        let costs = self.entry_costs.get(self.entries(row));
        for (at, (key, &column)) in keys.iter_mut().zip(columns).enumerate() {
            let mut size = key.magnitude();
            if let Some(costs) = costs {
                (*key, size) = (key.plus(&costs[at]), size.plus(&costs[at]));
            }
            let parts = values
                .extra
                .get(state)
                .map_or(size.clone(), |here| size.plus(&values.extra[column as usize].minus(here).magnitude()));
            let margin = slip.times(&parts).plus(&S::underflow().kept_if(parts.is_above_zero()));
            *key = outward(key, margin.minus(&ease.times(&size)));
        }
        let weights = optimise(&shape, keys, self.objective.nature, weights, bits);
        let error = rounding::<S>(keys.len(), bits)
            .times(&sum_pairs(keys, weights, |key, weight| key.magnitude().times(weight)));
        let error = match shape.fit {
            Fit::Exact => error,
            _ => error.plus(&self.doubt(row, &spilled(keys), &error.times(&S::from_f64(64.0, bits)))),
        };
        let size = self.discount.as_ref().map_or(self.row_cost(row).clone(), |(_, loss)| {
            self.row_cost(row).plus(&loss.times(&values.get(state).magnitude()))
        });
        let drift = outward(&self.drift(state, row, values), slip.minus(ease).times(&size));
        outward(&dot(keys, weights), error).over(shape.scale).plus(&drift)
    }
}
