//! Fills a block from the model or from another block, and notes its traits.

use super::{Block, Flagged, Row, Traits};
use crate::graph::{Objective, Status};
use crate::memory::{AHEAD, prefetch};
use crate::model::{Aim, Fit, Kind};
use crate::number::{Arithmetic, Scalar};
use crate::solve::store::Store;

/// Values this many places apart are unlikely to be in a near cache together.
const FAR: usize = 10_000;

impl<S: Scalar> Block<'_, S> {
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
        self.traits.is_scattered = self.looks_scattered();
        let is_moderate = |number: &S| number.approx() > 1e-60;
        self.traits.out_of_range |= S::ARITHMETIC == Arithmetic::Double
            && (self.discount.as_ref().is_some_and(|(a, b)| !is_moderate(a) || !is_moderate(b))
                || self.objective.cost.is_some_and(|cost| !cost.is_moderate()));
    }

    /// Whether most of a sample of states have a neighbour that is far away.
    fn looks_scattered(&self) -> bool {
        let count = self.len();
        let has_far = |&place: &usize| {
            let mut columns = self.neighbours(place as u32).iter().map(|&column| column as usize);
            columns.any(|column| column < count && place.abs_diff(column) >= FAR)
        };
        count > 4 * FAR && (0..count).step_by(count / 64).filter(has_far).count() > 32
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
}
