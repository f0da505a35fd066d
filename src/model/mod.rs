//! A valid model: states, their rows, named sets and costs. It knows no text and no query's answer.

mod adjacency;
mod batch;
mod bounds;
mod cost;
mod kinds;
mod polytope;
mod query;
mod shape;
mod states;
mod vertices;
mod view;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use sprs::CsMatI;

pub(crate) use adjacency::Adjacency;
pub(crate) use batch::{Batch, Choice, Clash};
pub(crate) use bounds::{Entry, Fault};
pub(crate) use cost::Cost;
pub(crate) use kinds::{Lowered, RowKind};
pub(crate) use polytope::{Constraint, Polytope};
pub(crate) use query::{Aim, Measure};
pub use query::{Bound, Query};
pub(crate) use shape::{Fit, Kind, Shape, Shapes};
pub use states::Names;
pub(crate) use states::{Family, Level, States, spell, unrank};
pub use view::RowView;

use crate::number::Rational;

/// The most states that a model may have.
pub(crate) const MAX_STATES: usize = 100_000_000;
/// The most entries, or steps of `for` loops, that a model may have.
pub(crate) const MAX_ENTRIES: usize = 1_000_000_000;

/// States in ascending order.
pub(crate) type StateSet = Arc<[u32]>;

/// A Markov chain or decision process whose rows are sets of distributions.
///
/// A state has one *choice* per action. A choice is the convex hull of its *rows*, and a row is a
/// list of successors together with a shape that bounds their weights.
#[derive(Debug)]
pub struct Model {
    pub(crate) states: Arc<States>,
    first_row: Vec<u32>,
    /// One matrix row per row, one column per state. Every entry can get a positive weight.
    successors: CsMatI<(), u32>,
    labels: Vec<RowLabel>,
    pub(crate) shapes: Shapes<f64>,
    pub(crate) actions: Vec<String>,
    pub(crate) targets: Vec<(String, StateSet)>,
    pub(crate) start: Option<StateSet>,
    pub(crate) costs: Vec<Cost>,
    /// Whether rows hold rates. A row's scale is then one unit of time, not its total weight.
    pub(crate) continuous: bool,
    predecessors: OnceLock<Adjacency>,
    has_full_support: OnceLock<bool>,
}

#[derive(Clone, Copy, Debug)]
struct RowLabel {
    shape: u32,
    /// The action's index plus one, or 0 for none; then one bit for whether the row opens a choice.
    tag: u32,
}

impl Model {
    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// The number of entries in all rows.
    pub fn transition_count(&self) -> usize {
        self.successors.nnz()
    }

    /// A state as the language writes it, without quotes.
    pub fn state_name(&self, state: u32) -> String {
        self.states.name(state)
    }

    /// The names of all states.
    pub fn names(&self) -> Names {
        Names(self.states.clone())
    }

    /// Each target's name and states, in order.
    pub fn targets(&self) -> impl Iterator<Item = (&str, &[u32])> {
        self.targets.iter().map(|(name, states)| (name.as_str(), &states[..]))
    }

    /// Whether some state has several actions.
    pub fn has_actions(&self) -> bool {
        self.labels.len() > self.first_row.windows(2).filter(|pair| pair[0] < pair[1]).count()
            && (0..self.state_count() as u32).any(|state| self.choices(state).nth(1).is_some())
    }

    /// Whether every choice is one distribution.
    pub fn is_precise(&self) -> bool {
        self.shapes.are_points() && self.labels.iter().all(|label| label.tag & 1 == 1)
    }

    pub(crate) fn row_count(&self) -> usize {
        self.labels.len()
    }

    #[inline]
    pub(crate) fn rows(&self, state: u32) -> Range<usize> {
        self.first_row[state as usize] as usize..self.first_row[state as usize + 1] as usize
    }

    /// The rows of each of the state's actions.
    #[inline]
    pub(crate) fn choices(&self, state: u32) -> impl Iterator<Item = Range<usize>> {
        split_choices(self.rows(state), |row| self.labels[row].tag & 1 == 1)
    }

    /// The places of these rows' entries among all entries.
    #[inline]
    pub(crate) fn entries(&self, rows: Range<usize>) -> Range<usize> {
        let starts = self.successors.indptr().into_raw_storage();
        starts[rows.start] as usize..starts[rows.end] as usize
    }

    #[inline]
    pub(crate) fn successors(&self, row: usize) -> &[u32] {
        &self.successors.indices()[self.entries(row..row + 1)]
    }

    /// The successors in all rows of a state, with repeats.
    #[inline]
    pub(crate) fn neighbours(&self, state: u32) -> &[u32] {
        &self.successors.indices()[self.entries(self.rows(state))]
    }

    pub(crate) fn predecessors(&self) -> &Adjacency {
        self.predecessors.get_or_init(|| Adjacency::reversed(self.state_count(), |state| self.neighbours(state)))
    }

    /// Whether no row can leave out any of its successors, so that the graph alone says what can happen.
    #[inline]
    pub(crate) fn has_full_support(&self) -> bool {
        *self.has_full_support.get_or_init(|| self.shapes.have_full_support())
    }

    #[inline]
    pub(crate) fn shape_id(&self, row: usize) -> u32 {
        self.labels[row].shape
    }

    #[inline]
    pub(crate) fn shape(&self, row: usize) -> Shape<'_, f64> {
        self.shapes.get(self.shape_id(row), self.successors(row).len())
    }

    /// Gives `read` the row's shape in exact numbers.
    pub(crate) fn with_exact_shape<T>(&self, row: usize, read: impl FnOnce(Shape<Rational>) -> T) -> T {
        let (mut exact, length) = (Shapes::default(), self.successors(row).len());
        let id = self.shapes.convert(self.shape_id(row), length, |_| true, &mut exact, 0);
        read(exact.get(id, length))
    }

    pub(crate) fn action_id(&self, row: usize) -> Option<usize> {
        (self.labels[row].tag as usize >> 1).checked_sub(1)
    }

    pub(crate) fn action(&self, row: usize) -> Option<&str> {
        Some(&self.actions[self.action_id(row)?])
    }

    /// Whether some distribution of the row gives nothing to the entries at the `banned` positions.
    #[inline]
    pub(crate) fn can_avoid(&self, row: usize, banned: impl Fn(usize) -> bool) -> bool {
        let exactly = || self.with_exact_shape(row, |shape| shape.can_avoid(&banned) == Some(true));
        self.shape(row).can_avoid(&banned).unwrap_or_else(exactly)
    }

    /// Whether some distribution gives nothing to the `banned` entries and something to a `wanted` one.
    #[inline]
    pub(crate) fn can_reach(&self, row: usize, wanted: impl Fn(usize) -> bool, banned: impl Fn(usize) -> bool) -> bool {
        let length = self.successors(row).len();
        (0..length).any(|at| wanted(at) && !banned(at))
            && match self.shape(row).polytope {
                Some(polytope) => polytope.can_reach(wanted, banned),
                None => self.can_avoid(row, banned),
            }
    }

    /// Whether each state is in `set`.
    pub(crate) fn mask(&self, set: &[u32]) -> Vec<bool> {
        let mut mask = vec![false; self.state_count()];
        set.iter().for_each(|&state| mask[state as usize] = true);
        mask
    }
}

/// Cuts `rows` before each row that `opens` a choice.
#[inline]
pub(crate) fn split_choices(rows: Range<usize>, opens: impl Fn(usize) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut start = rows.start;
    std::iter::from_fn(move || {
        let first = Some(start).filter(|&first| first < rows.end)?;
        start = (first + 1..rows.end).find(|&row| opens(row)).unwrap_or(rows.end);
        Some(first..start)
    })
}
