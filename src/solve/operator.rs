//! The right side of a block's equations, one row at a time.

use smallvec::SmallVec;

use super::block::Block;
use super::kernel::{self, dot, optimise, vectorised};
use crate::memory::AHEAD;
use crate::model::{Aim, Fit, Kind, Shape};
use crate::number::{Arithmetic, Scalar};

/// Room for one row.
pub struct Scratch<S> {
    pub keys: Vec<S>,
    pub weights: Vec<S>,
}

impl<S: Scalar> Scratch<S> {
    #[inline]
    pub fn fit(&mut self, block: &Block<S>) {
        if self.keys.len() < block.traits.longest_row {
            self.keys.resize(block.traits.longest_row, S::zero());
            self.weights.resize(block.traits.longest_row, S::zero());
        }
    }
}

/// A row, with a key and a weight to fill in for each of its columns.
pub struct Work<'w, S> {
    pub shape: Shape<'w, S>,
    pub columns: &'w [u32],
    pub keys: &'w mut [S],
    pub weights: &'w mut [S],
}

/// A copy to hand to a function that is not inlined, so that the original can stay in registers.
#[inline(always)]
pub fn spilled<S: Scalar>(numbers: &[S]) -> SmallVec<[S; 8]> {
    if numbers.len() > 8 {
        return numbers.to_vec().into();
    }
    SmallVec::from_buf_and_len(
        std::array::from_fn(|at| numbers.get(at).cloned().unwrap_or_else(S::zero)),
        numbers.len(),
    )
}

impl<S: Scalar> Block<'_, S> {
    pub fn scratch(&self) -> Scratch<S> {
        let mut scratch = Scratch { keys: Vec::new(), weights: Vec::new() };
        scratch.fit(self);
        scratch
    }

    /// Runs `body` on a row. For short intervals in doubles it is compiled once per length, so that
    /// its loops unroll and the row stays in registers.
    #[inline(always)]
    pub fn on_row<T>(&self, row: usize, scratch: &mut Scratch<S>, body: impl FnOnce(Work<S>) -> T) -> T {
        let ((shapes, id), columns) = (self.shapes(row), self.columns(row));
        macro_rules! unrolled {
            ($kind:expr, $($length:literal)*) => {
                match columns.len() {
                    $($length => {
                        let [keys, weights]: &mut [[S; $length]; 2] = &mut std::array::from_fn(|_| std::array::from_fn(|_| S::zero()));
                        return body(Work { shape: shapes.get_as($kind, id, $length), columns: &columns[..$length], keys, weights });
                    })*
                    _ => {}
                }
            };
        }
        if const { matches!(S::ARITHMETIC, Arithmetic::Double) } {
            match shapes.kind(id) {
                Kind::Box => unrolled!(Kind::Box, 2 3 4 8),
                Kind::Point => unrolled!(Kind::Point, 2 4),
                _ => {}
            }
        }
        let length = columns.len();
        body(Work {
            shape: shapes.get(id, length),
            columns,
            keys: &mut scratch.keys[..length],
            weights: &mut scratch.weights[..length],
        })
    }

    /// The best of `measure` over the state's actions and their rows.
    #[inline(always)]
    pub fn best(&self, state: usize, mut measure: impl FnMut(usize) -> S) -> S {
        let better = |aim: Aim, old: Option<S>, new: S| match old {
            Some(old) if !aim.prefers(&new, &old) => old,
            _ => new,
        };
        let (mut overall, mut of_choice, rows) = (None, None, self.rows(state));
        for row in rows.clone() {
            let value = measure(row);
            if rows.len() == 1 {
                return value;
            }
            let value = better(self.objective.nature, of_choice.take(), value);
            if self.ends_choice(row) {
                overall = Some(better(self.objective.controller, overall, value));
            } else {
                of_choice = Some(value);
            }
        }
        overall.unwrap_or_else(S::zero)
    }

    /// One step at every state. Gives the relative error that rounded rows add.
    pub fn sweep(&self, from: &[S], to: &mut [S], scratch: &mut Scratch<S>) -> f64 {
        let mut doubt = 0.0;
        vectorised::<S, _>(
            #[inline(always)]
            || {
                for (state, value) in to[..self.len()].iter_mut().enumerate() {
                    self.fetch(state + AHEAD, from);
                    *value = self.step(state, from, scratch, &mut doubt);
                }
            },
        );
        doubt
    }

    /// One step from `values`, without differences: every term is positive, so the relative error
    /// is that of a sum. `doubt` is raised to what rounded rows add to it.
    #[inline(always)]
    pub fn step(&self, state: usize, values: &[S], scratch: &mut Scratch<S>, doubt: &mut f64) -> S {
        self.best(
            state,
            #[inline(always)]
            |row| {
                self.on_row(
                    row,
                    scratch,
                    #[inline(always)]
                    |Work { shape, columns, keys, weights }| {
                        for at in 0..keys.len() {
                            keys[at] = values[columns[at] as usize].clone();
                        }
                        self.adjust(row, keys, &self.entry_costs);
                        let weights = optimise(&shape, keys, self.objective.nature, weights, self.bits);
                        let mut sum = dot(keys, weights);
                        sum.add_product(shape.scale, self.row_cost(row));
                        if shape.fit != Fit::Exact {
                            *doubt = doubt.max(self.relative_doubt(row, &spilled(keys), &sum));
                        }
                        match self.objective.model.continuous {
                            true => sum.over(&weights.iter().fold(S::zero(), |total, weight| total.plus(weight))),
                            false => sum.over(shape.scale),
                        }
                    },
                )
            },
        )
    }

    #[inline(never)]
    pub fn doubt(&self, row: usize, keys: &[S], enough: &S) -> S {
        kernel::doubt(&self.shape(row), keys, self.objective.nature, enough, self.bits)
    }

    fn relative_doubt(&self, row: usize, keys: &[S], sum: &S) -> f64 {
        let enough = kernel::rounding::<S>(64 * keys.len(), self.bits).times(sum);
        match self.doubt(row, keys, &enough) {
            doubt if !doubt.is_above_zero() => 0.0,
            doubt if doubt < *sum => doubt.over(&sum.minus(&doubt)).approx(),
            _ => f64::INFINITY,
        }
    }

    /// Discounts the row's keys and adds its entries' `costs`, if there are any.
    #[inline(always)]
    pub fn adjust(&self, row: usize, keys: &mut [S], costs: &[S]) {
        if let Some((factor, _)) = &self.discount {
            for key in keys.iter_mut() {
                *key = key.times(factor);
            }
        }
        if !costs.is_empty() {
            let costs = &costs[self.entries(row).start..][..keys.len()];
            for at in 0..keys.len() {
                keys[at] = keys[at].plus(&costs[at]);
            }
        }
    }
}
