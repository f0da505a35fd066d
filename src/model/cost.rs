//! What steps cost.

use rustc_hash::FxHashMap;

use super::{Bound, Model};
use crate::number::{Arithmetic, Rational, Scalar, Wide};

/// A named cost. Rows and entries refer to a table of amounts, in which 0 is the amount nothing.
#[derive(Debug)]
pub struct Cost {
    pub name: String,
    /// For each row, what taking it costs.
    rows: Vec<u32>,
    /// For each entry, what the move costs on top. Empty if none does.
    entries: Vec<u32>,
    amounts: Vec<([Rational; 2], [Wide; 2])>,
    /// Remembers amounts and their sums, so that a family shares them.
    known: FxHashMap<[(i64, u32, u8); 2], u32>,
    is_moderate: bool,
}

impl Cost {
    pub fn new(name: String, model: &Model) -> Self {
        let amounts = vec![([Rational::ZERO; 2], [Wide::ZERO; 2])];
        Self {
            name,
            rows: vec![0; model.row_count()],
            entries: Vec::new(),
            amounts,
            known: FxHashMap::default(),
            is_moderate: true,
        }
    }

    pub fn add_to_row(&mut self, row: usize, amount: &[Rational; 2]) {
        self.rows[row] = self.sum(self.rows[row], amount);
    }

    pub fn add_to_entry(&mut self, model: &Model, entry: usize, amount: &[Rational; 2]) {
        self.entries.resize(model.transition_count(), 0);
        self.entries[entry] = self.sum(self.entries[entry], amount);
    }

    fn sum(&mut self, id: u32, amount: &[Rational; 2]) -> u32 {
        if amount[1].is_zero() {
            return id;
        }
        let [lower, upper] = &self.amounts[id as usize].0;
        let sum = if id == 0 { amount.clone() } else { [lower.plus(&amount[0]), upper.plus(&amount[1])] };
        let next = self.amounts.len() as u32;
        let id = sum[0].small().zip(sum[1].small()).map_or(next, |key| *self.known.entry(key.into()).or_insert(next));
        if id == next {
            let near = [sum[0].to_wide(), sum[1].to_wide()];
            self.is_moderate &= near.iter().all(|end| *end == Wide::ZERO || (1e-100..1e100).contains(&end.to_f64()));
            self.amounts.push((sum, near));
        }
        id
    }

    pub fn has_entry_costs(&self) -> bool {
        !self.entries.is_empty()
    }

    pub fn is_precise(&self) -> bool {
        self.amounts.iter().all(|([lower, upper], _)| lower == upper)
    }

    #[inline]
    fn amount<S: Scalar>(&self, id: u32, bound: Bound, bits: u32) -> S {
        let (exact, near) = &self.amounts[id as usize];
        match S::ARITHMETIC {
            Arithmetic::Double | Arithmetic::Wide => S::from_wide(near[bound as usize], bits),
            _ => S::from_rational(&exact[bound as usize], bits),
        }
    }

    #[inline]
    pub fn of_row<S: Scalar>(&self, row: usize, bound: Bound, bits: u32) -> S {
        self.amount(self.rows[row], bound, bits)
    }

    #[inline]
    pub fn of_entry<S: Scalar>(&self, entry: usize, bound: Bound, bits: u32) -> S {
        self.amount(self.entries.get(entry).copied().unwrap_or(0), bound, bits)
    }

    /// Whether every amount is 0 or far inside the range of doubles.
    pub fn is_moderate(&self) -> bool {
        self.is_moderate
    }
}
