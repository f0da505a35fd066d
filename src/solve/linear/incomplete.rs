//! A chain's matrix between the two halves of its diagonal incomplete factorisation.

use std::fmt;

use faer::dyn_stack::{MemStack, StackReq};
use faer::matrix_free::LinOp;
use faer::{MatMut, MatRef, Par};

use super::chain::Rows;
use crate::memory::AHEAD;
use crate::number::Scalar;

/// Some entries of one row, filled up with zeros. Pieces of one size need no branch on a row's length.
struct Piece<const N: usize> {
    row: u32,
    columns: [u32; N],
    weights: [f64; N],
}

/// With each row divided by its pivot, `(I - L)⁻¹ A (I - U)⁻¹`. Eisenstat's trick applies it in one
/// pass over each triangle.
#[derive(Default)]
pub struct Preconditioned<const N: usize> {
    lower: Vec<Piece<N>>,
    upper: Vec<Piece<N>>,
    /// The diagonal of `A`, less that of both triangles.
    rest: Vec<f64>,
}

impl<const N: usize> Preconditioned<N> {
    /// Becomes the matrix for unknowns in units of `scales`, if there are any. `right` becomes its right side.
    ///
    /// The share `lumping` of the fill that the factorisation drops is charged to the pivots. It is
    /// then nearly exact on errors that are smooth, which are those that sweeps are slow on.
    pub fn load<S: Scalar>(
        &mut self,
        chain: &impl Rows<S>,
        entries: usize,
        scales: &[f64],
        lumping: f64,
        right: &mut [f64],
    ) {
        let (count, usual) = (chain.len(), (entries + chain.len() * N) / (2 * N));
        for triangle in [&mut self.lower, &mut self.upper] {
            triangle.clear();
            triangle.reserve_exact(usual);
        }
        self.rest.clear();
        self.rest.reserve_exact(count);
        // For each row, the share of its pivot that goes on to later states.
        let mut onward = vec![0.0; if lumping > 0.0 { count } else { 0 }];
        // A row's earlier entries fill this from the start, and its later ones from the end.
        let mut row = Vec::new();
        for state in 0..count {
            chain.fetch(state + AHEAD, scales);
            let unit = scales.get(state).map_or(1.0, |scale| scale.recip());
            let (mut earlier, mut later) = (0, row.len());
            chain.moves(state, |column, weight| {
                if earlier == later {
                    later += widen(&mut row, earlier);
                }
                let weight =
                    scales.get(column as usize).map_or(weight.approx(), |scale| weight.approx() * scale * unit);
                let is_later = usize::from(column as usize > state);
                later -= is_later;
                row[if is_later == 1 { later } else { earlier }] = (column, weight);
                earlier += 1 - is_later;
            });
            let (earlier, later) = (&row[..earlier], &row[later..]);
            let mut pivot = 1.0;
            if lumping > 0.0 {
                let ahead: f64 = later.iter().map(|(_, weight)| weight).sum();
                let fill: f64 = earlier.iter().map(|&(column, weight)| weight * onward[column as usize]).sum();
                pivot = (1.0 - lumping * fill).max(ahead).max(1e-3);
                onward[state] = ahead / pivot;
            }
            let reciprocal = pivot.recip();
            cut(state, earlier, reciprocal, &mut self.lower);
            cut(state, later, reciprocal, &mut self.upper);
            self.rest.push(reciprocal - 2.0);
            right[state] *= unit * reciprocal;
        }
        substitute(self.lower.iter(), right);
    }

    /// Turns a solution into one of the chain's own system, in units of the scales.
    pub fn finish(&self, x: &mut [f64]) {
        substitute(self.upper.iter().rev(), x);
    }
}

/// Opens a gap at `at`, and gives its length.
#[cold]
fn widen(row: &mut Vec<(u32, f64)>, at: usize) -> usize {
    let more = row.len() + 16;
    row.splice(at..at, std::iter::repeat_n((0, 0.0), more));
    more
}

/// Adds a row's entries, times `factor`, to `pieces`.
#[inline(always)]
fn cut<const N: usize>(state: usize, entries: &[(u32, f64)], factor: f64, pieces: &mut Vec<Piece<N>>) {
    for entries in entries.chunks(N) {
        let entry = |at: usize| entries[at.min(entries.len() - 1)];
        let weights = std::array::from_fn(|at| (entry(at).1 * factor).kept_if(at < entries.len()));
        pieces.push(Piece { row: state as u32, columns: std::array::from_fn(|at| entry(at).0), weights });
    }
}

#[inline(always)]
fn substitute<'a, const N: usize>(pieces: impl Iterator<Item = &'a Piece<N>>, x: &mut [f64]) {
    for piece in pieces {
        let mut terms: [f64; N] = std::array::from_fn(|at| piece.weights[at] * x[piece.columns[at] as usize]);
        let mut width = N;
        while width > 1 {
            let half = width / 2;
            width -= half;
            (0..half).for_each(|at| terms[at] += terms[at + width]);
        }
        x[piece.row as usize] += terms[0];
    }
}

impl<const N: usize> fmt::Debug for Preconditioned<N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a preconditioned chain of {} states", self.rest.len())
    }
}

impl<const N: usize> LinOp<f64> for Preconditioned<N> {
    fn apply_scratch(&self, _: usize, _: Par) -> StackReq {
        StackReq::new::<f64>(self.rest.len())
    }

    fn nrows(&self) -> usize {
        self.rest.len()
    }

    fn ncols(&self) -> usize {
        self.rest.len()
    }

    fn apply(&self, out: MatMut<f64>, given: MatRef<f64>, _: Par, stack: &mut MemStack) {
        let (Some(out), Some(given)) = (out.col_mut(0).try_as_col_major_mut(), given.col(0).try_as_col_major()) else {
            return;
        };
        let (out, given) = (out.as_slice_mut(), given.as_slice());
        // The first guess is zero.
        if given.iter().all(|&value| value == 0.0) {
            return out.fill(0.0);
        }
        let (mut inner, _) = stack.make_with(given.len(), |state| given[state]);
        self.finish(&mut inner);
        for ((out, given), (inner, rest)) in out.iter_mut().zip(given).zip(inner.iter().zip(&self.rest)) {
            *out = given + rest * inner;
        }
        substitute(self.lower.iter(), out);
        out.iter_mut().zip(&*inner).for_each(|(out, inner)| *out += inner);
    }

    fn conj_apply(&self, out: MatMut<f64>, given: MatRef<f64>, parallelism: Par, stack: &mut MemStack) {
        self.apply(out, given, parallelism, stack);
    }
}
