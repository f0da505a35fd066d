//! The system `x = b + F x` of a chain without loops, row by row or as a matrix.

use std::borrow::Cow;

use sprs::CsMatI;

use crate::number::Scalar;

/// The rows of `F`. Each sums to 1 with its exit.
pub trait Rows<S: Scalar> {
    fn len(&self) -> usize;

    /// Shows `each` the state's moves, in any order, and gives its exit.
    fn moves(&self, state: usize, each: impl FnMut(u32, S)) -> S;

    /// Starts loading the state's row and the `values` that it reads, if there is such a state.
    #[inline(always)]
    fn fetch<T>(&self, _state: usize, _values: &[T]) {}

    fn stored(&self) -> Cow<'_, Chain<S>> {
        let (count, most) = (self.len(), Extent::of(self).entries);
        let (mut starts, mut columns, mut weights) =
            (Vec::with_capacity(count + 1), Vec::with_capacity(most), Vec::with_capacity(most));
        let (mut exits, mut row) = (Vec::with_capacity(count), Vec::new());
        for state in 0..count {
            exits.push(self.moves(state, |column, weight| row.push((column, weight))));
            row.sort_unstable_by_key(|(column, _)| *column);
            starts.push(columns.len() as u32);
            for (column, weight) in row.drain(..) {
                columns.push(column);
                weights.push(weight);
            }
        }
        starts.push(columns.len() as u32);
        Cow::Owned(Chain { matrix: CsMatI::new((count, count), starts, columns, weights), exits })
    }
}

#[derive(Clone)]
pub struct Chain<S> {
    pub matrix: CsMatI<S, u32>,
    pub exits: Vec<S>,
}

impl<S> Chain<S> {
    #[inline(always)]
    pub fn row(&self, state: usize) -> (&[u32], &[S]) {
        let starts = self.matrix.indptr().into_raw_storage();
        let entries = starts[state] as usize..starts[state + 1] as usize;
        (&self.matrix.indices()[entries.clone()], &self.matrix.data()[entries])
    }
}

impl<S: Scalar> Rows<S> for Chain<S> {
    fn len(&self) -> usize {
        self.exits.len()
    }

    #[inline(always)]
    fn moves(&self, state: usize, mut each: impl FnMut(u32, S)) -> S {
        let (columns, weights) = self.row(state);
        columns.iter().zip(weights).for_each(|(&column, weight)| each(column, weight.clone()));
        self.exits[state].clone()
    }

    fn stored(&self) -> Cow<'_, Self> {
        Cow::Borrowed(self)
    }
}

impl<S: Scalar> Chain<S> {
    /// The transposed matrix in doubles, with whatever exits make its rows sum to 1.
    pub fn transposed(&self) -> Chain<f64> {
        let matrix = self.matrix.map(S::approx).transpose_into().to_other_storage();
        Chain { exits: matrix.outer_iterator().map(|row| 1.0 - row.data().iter().sum::<f64>()).collect(), matrix }
    }
}

/// The number of entries, and how far they reach below and above the diagonal.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub entries: usize,
    pub below: usize,
    pub above: usize,
}

impl Extent {
    pub fn of<S: Scalar>(chain: &(impl Rows<S> + ?Sized)) -> Self {
        let mut extent = Self::default();
        for state in 0..chain.len() {
            chain.moves(state, |column, _| {
                extent.entries += 1;
                extent.below = extent.below.max(state.saturating_sub(column as usize));
                extent.above = extent.above.max((column as usize).saturating_sub(state));
            });
        }
        extent
    }
}
