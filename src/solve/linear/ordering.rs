//! An order of elimination that keeps the fill small, and the fronts that follow from it.

use faer::Side;
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, SymbolicCholeskyRaw, SymmetricOrdering, factorize_symbolic_cholesky,
};

use super::{Chain, FLOP, Rows, SPARSE_OVERHEAD};
use crate::model::Adjacency;
use crate::number::Scalar;
use crate::solve::settings::{Budget, Setback};

/// The place of a front's first pivot, the number of its pivots, and its border.
pub type Front<'a> = (usize, usize, &'a [u32]);

/// A front is a run of pivots with the later states that their rows and columns reach.
pub struct Ordering {
    /// The states in the order of elimination.
    pub states: Vec<u32>,
    /// Where each front's pivots start in that order, and where the last ones end.
    pub starts: Vec<u32>,
    /// The later states of each front, by their places in that order.
    pub borders: Adjacency,
    pub children: Adjacency,
    /// For each front, its entries of the matrix; and for each entry, its row and column in its front.
    pub entries: Adjacency,
    pub cells: Vec<(u32, u32)>,
    /// The multiplications of one elimination, what they cost in doubles, and the numbers that it holds.
    pub products: f64,
    pub work: f64,
    pub numbers: f64,
    pattern: (Vec<u32>, Vec<u32>),
}

impl Ordering {
    pub fn new<S: Scalar>(chain: &Chain<S>, budget: &Budget) -> Result<Self, Setback> {
        let count = chain.len();
        budget.spend(count as f64 * SPARSE_OVERHEAD)?;
        let (starts, earlier) = upper_pattern(chain);
        let mut parameters = CholeskySymbolicParams {
            supernodal_flop_ratio_threshold: SupernodalThreshold::FORCE_SUPERNODAL,
            ..Default::default()
        };
        parameters.supernodal_params.relax = Some(&[(4, 1.0), (10, 0.3), (32, 0.08), (usize::MAX, 0.02)]);
        let pattern = SymbolicSparseColMatRef::new_checked(count, count, &starts, None, &earlier);
        let too_large = Setback::Stop(crate::solve::Stop::Budget);
        let symbolic = factorize_symbolic_cholesky(pattern, Side::Upper, SymmetricOrdering::Amd, parameters)
            .map_err(|_| too_large)?;
        let (SymbolicCholeskyRaw::Supernodal(fronts), Some(permutation)) = (symbolic.raw(), symbolic.perm()) else {
            return Err(too_large);
        };
        let narrow = |numbers: &[usize]| numbers.iter().map(|&number| number as u32).collect::<Vec<u32>>();
        let (states, places) = (narrow(permutation.arrays().0), narrow(permutation.arrays().1));
        let mut starts = narrow(fronts.supernode_begin());
        starts.push(count as u32);
        let front_count = starts.len() - 1;
        let borders = Adjacency::collect(front_count, |front| {
            fronts.supernode(front as usize).pattern().iter().map(|&place| place as u32)
        });

        let front_of: Vec<u32> =
            (0..front_count).flat_map(|front| (starts[front]..starts[front + 1]).map(move |_| front as u32)).collect();
        let children = Adjacency::grouped(
            front_count,
            (0..front_count as u32).map(|front| borders.of(front).first().map(|&place| front_of[place as usize])),
        );
        let mut cells: Vec<(u32, u32)> = Vec::with_capacity(chain.matrix.nnz());
        (0..count).for_each(|state| {
            cells.extend(chain.row(state).0.iter().map(|&column| (places[state], places[column as usize])))
        });
        let entries = Adjacency::grouped(
            front_count,
            cells.iter().map(|&(row, column)| Some(front_of[row.min(column) as usize])),
        );
        let (mut slots, mut products, mut numbers, mut largest) = (vec![0u32; count], 0.0, 0.0, 0f64);
        for front in 0..front_count {
            let (pivots, border) = (starts[front]..starts[front + 1], borders.of(front as u32));
            pivots
                .clone()
                .chain(border.iter().copied())
                .zip(0..)
                .for_each(|(place, slot)| slots[place as usize] = slot);
            for &entry in entries.of(front as u32) {
                let (row, column) = cells[entry as usize];
                cells[entry as usize] = (slots[row as usize], slots[column as usize]);
            }
            let (size, rest) = ((pivots.len() + border.len()) as f64, border.len() as f64);
            (products, numbers, largest) = (
                products + (size.powi(3) - rest.powi(3)) / 3.0,
                numbers + size * size - rest * rest,
                largest.max(size),
            );
        }
        let (work, pattern) = (
            products * FLOP + 6.0 * numbers,
            (chain.matrix.indptr().into_raw_storage().to_vec(), chain.matrix.indices().to_vec()),
        );
        Ok(Self {
            states,
            starts,
            borders,
            children,
            entries,
            cells,
            products,
            work,
            numbers: numbers + 3.0 * largest * largest,
            pattern,
        })
    }

    pub fn fronts(&self) -> impl DoubleEndedIterator<Item = Front<'_>> {
        self.starts
            .windows(2)
            .enumerate()
            .map(|(front, ends)| (ends[0] as usize, (ends[1] - ends[0]) as usize, self.borders.of(front as u32)))
    }

    /// Whether the chain has the pattern that this was made for.
    pub fn fits<S>(&self, chain: &Chain<S>) -> bool {
        self.pattern.0 == chain.matrix.indptr().into_raw_storage() && self.pattern.1 == chain.matrix.indices()
    }
}

/// For each state, itself and the earlier states that it has an entry to or from.
fn upper_pattern<S: Scalar>(chain: &Chain<S>) -> (Vec<usize>, Vec<usize>) {
    let sources = Adjacency::reversed(chain.len(), |state| chain.row(state as usize).0);
    let (mut starts, mut earlier, mut column) =
        (vec![0], Vec::with_capacity(chain.matrix.nnz() + chain.len()), Vec::new());
    for state in 0..chain.len() {
        column.clear();
        column.extend(
            chain
                .row(state)
                .0
                .iter()
                .chain(sources.of(state as u32))
                .map(|&other| other as usize)
                .filter(|&other| other < state),
        );
        column.sort_unstable();
        column.dedup();
        earlier.extend(column.iter().copied().chain([state]));
        starts.push(earlier.len());
    }
    (starts, earlier)
}
