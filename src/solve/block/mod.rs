//! One component's equations in one arithmetic, with its states numbered from 0.
//!
//! A column below the number of states is a state of the block. Each later column is a known value.

mod load;

use std::any::Any;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::graph::Objective;
use crate::memory::prefetch;
use crate::model::{Measure, Shape, Shapes, split_choices};
use crate::number::{Rational, Scalar};

pub struct Block<'a, S> {
    pub objective: &'a Objective<'a>,
    pub bits: u32,
    pub states: Vec<u32>,
    /// As in [`Order`](super::order::Order).
    pub ranks: Vec<u32>,
    /// Whether rows that share no numbers are copied, so that a pass reads memory in order.
    copies_rows: bool,
    first_row: Vec<u32>,
    /// Ends in one more, which only marks where the entries end.
    rows: Vec<Row>,
    columns: Vec<u32>,
    /// The model's shapes, if they are in this arithmetic.
    shared: Option<&'a Shapes<S>>,
    own: Shapes<S>,
    converted: FxHashMap<u32, u32>,
    /// What every row costs, if `row_costs` is empty.
    step_cost: S,
    row_costs: Vec<S>,
    /// Empty if no entry has a cost.
    pub entry_costs: Vec<S>,
    pub known: Vec<S>,
    /// `g` and `1 - g`.
    pub discount: Option<(S, S)>,
    pub traits: Traits,
}

#[derive(Clone, Copy)]
struct Row {
    start: u32,
    /// The shape, flagged if it is one of the block's own.
    shape: Flagged,
    /// The row of the model, flagged if it opens a choice.
    source: Flagged,
}

/// A number below `2^31`, and one bit.
#[derive(Clone, Copy)]
struct Flagged(u32);

impl Flagged {
    #[inline(always)]
    fn new(number: u32, flag: bool) -> Self {
        Self(number << 1 | u32::from(flag))
    }

    #[inline(always)]
    fn number(self) -> u32 {
        self.0 >> 1
    }

    #[inline(always)]
    fn flag(self) -> bool {
        self.0 & 1 == 1
    }
}

/// What is worth knowing of a block as a whole.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub longest_row: usize,
    /// The largest error of a known value.
    pub inherited: f64,
    pub has_actions: bool,
    pub has_sets: bool,
    pub has_polytopes: bool,
    /// Whether some action has several rows.
    pub has_mixtures: bool,
    pub has_free_rows: bool,
    pub has_own_loops: bool,
    /// Whether some row can avoid every state of a lower rank and every known value.
    pub may_stall: bool,
    /// Whether its rows read values from all over, and more of them than a cache holds.
    pub is_scattered: bool,
    /// Whether some number is outside the range in which this arithmetic's proofs hold.
    pub out_of_range: bool,
}

impl<'a, S: Scalar> Block<'a, S> {
    pub fn new(objective: &'a Objective<'a>, bits: u32) -> Self {
        let convert = |number: &Rational| S::from_rational(number, bits);
        Self {
            objective,
            bits,
            states: Vec::new(),
            ranks: Vec::new(),
            copies_rows: false,
            first_row: Vec::new(),
            rows: Vec::new(),
            columns: Vec::new(),
            shared: (&objective.model.shapes as &dyn Any).downcast_ref(),
            own: Shapes::default(),
            converted: FxHashMap::default(),
            step_cost: S::from_f64(f64::from(objective.query.measure == Measure::Time), bits),
            row_costs: Vec::new(),
            entry_costs: Vec::new(),
            known: Vec::new(),
            discount: objective.discount().map(|factor| (convert(factor), convert(&(&Rational::ONE - factor)))),
            traits: Traits::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn row_count(&self) -> usize {
        self.rows.len() - 1
    }

    pub fn entry_count(&self) -> usize {
        self.columns.len()
    }

    /// The work of one pass over all rows.
    pub fn pass_cost(&self) -> f64 {
        self.entry_count() as f64
            * super::settings::Budget::rate::<S>(self.bits)
            * if self.traits.has_polytopes { 1000.0 } else { 1.0 }
    }

    pub fn leader_has_a_say(&self) -> bool {
        let (traits, objective) = (self.traits, self.objective);
        traits.has_actions && objective.controller == objective.leader
            || (traits.has_sets || traits.has_mixtures) && objective.nature == objective.leader
    }

    /// Whether the controller and the rows both have a say and pull opposite ways.
    pub fn is_game(&self) -> bool {
        self.traits.has_actions
            && (self.traits.has_sets || self.traits.has_mixtures)
            && self.objective.controller != self.objective.nature
    }

    #[inline(always)]
    pub fn rows(&self, state: usize) -> Range<usize> {
        self.first_row[state] as usize..self.first_row[state + 1] as usize
    }

    #[inline(always)]
    pub fn choices(&self, state: usize) -> impl Iterator<Item = Range<usize>> {
        split_choices(self.rows(state), |row| self.rows[row].source.flag())
    }

    #[inline(always)]
    pub fn entries(&self, row: usize) -> Range<usize> {
        self.rows[row].start as usize..self.rows[row + 1].start as usize
    }

    #[inline(always)]
    pub fn columns(&self, row: usize) -> &[u32] {
        &self.columns[self.entries(row)]
    }

    /// The columns of all rows of a state.
    #[inline(always)]
    pub fn neighbours(&self, state: u32) -> &[u32] {
        let rows = self.rows(state as usize);
        &self.columns[self.rows[rows.start].start as usize..self.rows[rows.end].start as usize]
    }

    /// Starts loading the `values` that a state will read, if there is such a state and that pays.
    #[inline(always)]
    pub fn fetch<T>(&self, state: usize, values: &[T]) {
        if self.traits.is_scattered && state < self.len() {
            prefetch(values, self.neighbours(state as u32));
        }
    }

    pub fn source(&self, row: usize) -> usize {
        self.rows[row].source.number() as usize
    }

    #[inline(always)]
    fn shape_of(&self, row: Row, length: usize) -> Shape<'_, S> {
        self.shared.filter(|_| !row.shape.flag()).unwrap_or(&self.own).get(row.shape.number(), length)
    }

    #[inline(always)]
    pub fn shape(&self, row: usize) -> Shape<'_, S> {
        self.shape_of(self.rows[row], self.entries(row).len())
    }

    #[inline(always)]
    pub fn shapes(&self, row: usize) -> (&Shapes<S>, u32) {
        let row = self.rows[row];
        (self.shared.filter(|_| !row.shape.flag()).unwrap_or(&self.own), row.shape.number())
    }

    #[inline(always)]
    pub fn ends_choice(&self, row: usize) -> bool {
        self.rows[row + 1].source.flag()
    }

    #[inline(always)]
    pub fn row_cost(&self, row: usize) -> &S {
        self.row_costs.get(row).unwrap_or(&self.step_cost)
    }

    /// Whether the move at this position of the row costs something.
    #[inline]
    pub fn is_costly(&self, row: usize, at: usize) -> bool {
        self.row_cost(row).is_above_zero()
            || self.entry_costs.get(self.rows[row].start as usize + at).is_some_and(S::is_above_zero)
    }
}
