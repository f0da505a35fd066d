//! One component's equations in one arithmetic, with its states numbered from 0.
//!
//! A column below the number of states is a state of the block. Each later column is a known value.

use std::any::Any;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::store::Store;
use crate::graph::{Objective, Status};
use crate::memory::{AHEAD, prefetch};
use crate::model::{Aim, Fit, Kind, Measure, Shape, Shapes, split_choices};
use crate::number::{Arithmetic, Rational, Scalar};

/// Values this many places apart are unlikely to be in a near cache together.
const FAR: usize = 10_000;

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

    /// Takes the rows of `states`, which are all the open states that they lead to. Whatever would
    /// give weight to an infinite state is left out, as no minimiser would choose it.
    pub fn load(&mut self, states: &[u32], ranks: &[u32], store: &Store) {
        let model = self.objective.model;
        self.clear(states);
        ranks.clone_into(&mut self.ranks);
        let is_infinite = |next: u32| store.statuses[next as usize] == Status::Infinite;
        for (place, &state) in states.iter().enumerate() {
            self.first_row.push(self.rows.len() as u32);
            if let Some(&later) = states.get(place + AHEAD).filter(|_| !ranks.is_empty()) {
                prefetch(&store.statuses, model.neighbours(later));
                prefetch(&store.places, model.neighbours(later));
                prefetch(ranks, model.neighbours(later));
            }
            let is_safe = !model.neighbours(state).iter().any(|&next| is_infinite(next));
            let is_usable = |&row: &usize| is_safe || model.can_avoid(row, |at| is_infinite(model.successors(row)[at]));
            for choice in model.choices(state) {
                let first = self.rows.len();
                if is_safe
                    || self.objective.nature == Aim::Min
                    || !choice.clone().flat_map(|row| model.successors(row)).any(|&next| is_infinite(next))
                {
                    choice
                        .filter(is_usable)
                        .for_each(|row| self.load_row(place, row, self.rows.len() == first, is_safe, store));
                }
                self.traits.has_actions |= self.rows.len() > first && first > self.first_row[place] as usize;
                self.traits.has_mixtures |= self.rows.len() > first + 1;
            }
        }
        self.close();
        let is_far = |&place: &usize| {
            self.neighbours(place as u32).iter().any(|&column| {
                (FAR..self.len()).contains(&place.abs_diff(column as usize)) && (column as usize) < self.len()
            })
        };
        self.traits.is_scattered =
            self.len() > 4 * FAR && (0..self.len()).step_by(self.len() / 64).filter(is_far).count() > 32;
        let is_moderate = |number: &S| number.approx() > 1e-60;
        self.traits.out_of_range |= S::ARITHMETIC == Arithmetic::Double
            && (self.discount.as_ref().is_some_and(|(a, b)| !is_moderate(a) || !is_moderate(b))
                || self.objective.cost.is_some_and(|cost| !cost.is_moderate()));
    }

    fn clear(&mut self, states: &[u32]) {
        states.clone_into(&mut self.states);
        self.first_row.clear();
        self.rows.clear();
        self.columns.clear();
        self.row_costs.clear();
        self.entry_costs.clear();
        self.known.clear();
        self.traits = Traits::default();
        if self.own.len() > 1 << 12 {
            self.own.clear();
            self.converted.clear();
        }
        if states.len() > 1 {
            let model = self.objective.model;
            self.copies_rows =
                states.len() > 10_000 && 2 * model.shapes.len() > model.row_count() && !states.is_sorted();
            self.first_row.reserve_exact(states.len() + 1);
            self.rows.reserve_exact(states.iter().map(|&state| model.rows(state).len()).sum::<usize>() + 1);
            self.columns.reserve_exact(states.iter().map(|&state| model.neighbours(state).len()).sum());
        }
    }

    fn close(&mut self) {
        self.first_row.push(self.rows.len() as u32);
        self.rows.push(Row { start: self.columns.len() as u32, shape: Flagged(0), source: Flagged::new(0, true) });
    }

    #[inline]
    fn load_row(&mut self, place: usize, source: usize, opens_choice: bool, is_safe: bool, store: &Store) {
        let Objective { model, bound, cost, .. } = *self.objective;
        let (successors, id, start) = (model.successors(source), model.shape_id(source), self.columns.len());
        let keep = |at: usize| is_safe || store.statuses[successors[at] as usize] != Status::Infinite;
        for &next in successors {
            match store.statuses[next as usize] {
                Status::Open => self.columns.push(store.places[next as usize]),
                Status::Infinite => {}
                status => {
                    let value: S = store.get(next, self.bits);
                    self.traits.out_of_range |= !value.in_range() || status == Status::Solved && !value.is_above_zero();
                    self.traits.inherited = self.traits.inherited.max(store.error(next));
                    self.columns.push((self.states.len() + self.known.len()) as u32);
                    self.known.push(value);
                }
            }
        }
        let (length, mut convert) =
            (self.columns.len() - start, || model.shapes.convert(id, successors.len(), keep, &mut self.own, self.bits));
        let (shape, is_own) = match (length == successors.len(), self.shared) {
            (true, Some(shared)) if self.copies_rows && length <= 8 && shared.kind(id) != Kind::Polytope => {
                (self.own.push_copy(&shared.get(id, length)), true)
            }
            (true, Some(_)) => (id, false),
            (true, None) => (*self.converted.entry(id).or_insert_with(convert), true),
            (false, _) => (convert(), true),
        };
        let row = Row {
            start: start as u32,
            shape: Flagged::new(shape, is_own),
            source: Flagged::new(source as u32, opens_choice),
        };
        self.rows.push(row);
        if let Some(cost) = cost {
            self.row_costs.push(cost.of_row(source, bound, self.bits));
            let kept =
                model.entries(source..source + 1).enumerate().filter(|&(at, _)| cost.has_entry_costs() && keep(at));
            self.entry_costs.extend(kept.map(|(_, entry)| cost.of_entry(entry, bound, self.bits)));
        }
        self.note(place, row, length);
    }

    /// Adds the row that was pushed last to the traits.
    #[inline]
    fn note(&mut self, place: usize, row: Row, length: usize) {
        let (shape, columns, mut traits) =
            (self.shape_of(row, length), &self.columns[row.start as usize..], self.traits);
        let is_ahead = |at: usize| match self.ranks.get(columns[at] as usize) {
            Some(&rank) => rank < self.ranks[place],
            None => !(place..self.states.len()).contains(&(columns[at] as usize)),
        };
        traits.may_stall = traits.may_stall || self.discount.is_none() && shape.can_avoid(is_ahead) != Some(false);
        traits.has_own_loops = traits.has_own_loops || columns.contains(&(place as u32));
        traits.longest_row = traits.longest_row.max(length);
        traits.has_sets |= shape.kind != Kind::Point;
        traits.has_polytopes |= shape.kind == Kind::Polytope;
        traits.has_free_rows |= !self.row_cost(self.rows.len() - 1).is_above_zero();
        traits.out_of_range |= shape.fit == Fit::Extreme;
        self.traits = traits;
    }

    /// A block of the given rows alone. Each has its state and whether it opens a choice; where it
    /// comes with weights, those are its only distribution.
    pub fn restricted<'w>(&self, rows: impl Iterator<Item = (usize, usize, bool, Option<&'w [S]>)>) -> Self {
        let mut block = Self {
            states: self.states.clone(),
            ranks: self.ranks.clone(),
            own: self.own.clone(),
            known: self.known.clone(),
            ..Self::new(self.objective, self.bits)
        };
        for (place, old, opens_choice, weights) in rows {
            let mut row = Row {
                start: block.columns.len() as u32,
                source: Flagged::new(self.source(old) as u32, opens_choice),
                ..self.rows[old]
            };
            let kept = || {
                (0..)
                    .zip(self.entries(old))
                    .filter(|&(at, _)| weights.is_none_or(|weights| weights[at].is_above_zero()))
            };
            if let Some(weights) = weights {
                let numbers = [self.shape(old).scale.clone(), S::zero()]
                    .into_iter()
                    .chain(kept().map(|(at, _)| weights[at].clone()));
                row.shape = Flagged::new(block.own.push(Kind::Point, Fit::Exact, numbers), true);
            }
            block.traits.has_actions |= opens_choice && block.first_row.len() > place;
            block.traits.has_mixtures |= !opens_choice;
            block.first_row.resize(place + 1, block.rows.len() as u32);
            block.rows.push(row);
            block.columns.extend(kept().map(|(_, entry)| self.columns[entry]));
            block.entry_costs.extend(kept().filter_map(|(_, entry)| self.entry_costs.get(entry).cloned()));
            block.row_costs.extend(self.row_costs.get(old).cloned());
            block.note(place, row, kept().count());
        }
        block.close();
        block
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
