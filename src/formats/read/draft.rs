//! A model whose rows are read, and which takes its labels and rewards.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Declared;
use super::rows::{MOST_FAULTS, Rows};
use crate::diagnostic::{Checked, Code, Diagnostic, Diagnostics, Span, counted};
use crate::formats::{free_name, one_line};
use crate::memory;
use crate::model::{Cost, Model, States};
use crate::number::Rational;

const MAX_REWARDS: usize = 1000;

pub struct Draft {
    pub model: Model,
    labels: Vec<(String, Vec<u32>)>,
    label_numbers: FxHashMap<String, usize>,
}

/// A reward for a state, for one of its choices, or for one transition of that choice.
pub struct Charge {
    pub state: u32,
    pub position: Option<u32>,
    pub successor: Option<u32>,
    pub amount: [Rational; 2],
}

/// The faults of all pieces, in reading order.
pub fn faults<'a>(pieces: impl Iterator<Item = &'a Rows>) -> Result<(), Diagnostics> {
    let faults: Vec<_> = pieces.flat_map(|rows| &rows.faults).take(MOST_FAULTS).cloned().collect();
    if faults.is_empty() { Ok(()) } else { Err(Diagnostics(faults)) }
}

/// `amount`, if it can be a cost.
#[inline]
pub fn reward(amount: [Rational; 2], span: Span) -> Checked<[Rational; 2]> {
    let (code, complaint) = match &amount {
        [lower, _] if lower.sign().is_lt() => (Code::NegativeCost, "is below 0, and costs are never negative"),
        [lower, upper] if lower > upper => (Code::ReversedInterval, "is the start of an interval that ends below it"),
        _ => return Ok(amount),
    };
    Err(Diagnostic::new(code, span, format!("the reward {} {complaint}", amount[0].to_readable())))
}

/// Refuses a count of states that the transitions cannot account for, before memory is spent on it.
pub fn check_states(states: Declared, transitions: usize) -> Checked<()> {
    let message = match states.count {
        0 => "the model has no states".into(),
        count if count > 2 * transitions + 1 => {
            format!("the file declares {}, but has only {}", states.spelled(), counted(transitions, "transition"))
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::new(Code::Format, states.span, message))
}

impl Draft {
    /// Joins pieces that have no faults.
    pub fn new(states: Declared, pieces: Vec<Rows>) -> Checked<Self> {
        check_states(states, pieces.iter().map(|rows| rows.transitions).sum())?;
        let batches = pieces.into_iter().map(|rows| rows.batch).collect();
        // Choices go by position, so two with one name are no clash.
        let model = Model::assemble(Arc::new(States::numbered(states.count as u32)), batches, false, |_| {});
        Ok(Self { model, labels: Vec::new(), label_numbers: FxHashMap::default() })
    }

    /// The states that have a label, in any order.
    pub fn label(&mut self, name: &str) -> &mut Vec<u32> {
        let number = self.label_numbers.get(name).copied().unwrap_or_else(|| {
            self.label_numbers.insert(name.into(), self.labels.len());
            self.labels.push((name.into(), Vec::new()));
            self.labels.len() - 1
        });
        &mut self.labels[number].1
    }

    /// Adds a cost. Each charge names a choice that exists; those of one choice's transitions come together.
    pub fn add_cost(&mut self, name: &str, charges: &[Charge], span: Span) -> Checked<()> {
        let model = &self.model;
        if model.costs.len() == MAX_REWARDS {
            return Err(Diagnostic::new(Code::Limit, span, "the model is past the limit of 1,000 reward structures"));
        }
        memory::reserve(4.0 * (model.row_count() + model.transition_count()) as f64).map_err(|lack| lack.at(span))?;
        let wanted = one_line(if name.is_empty() { "reward" } else { name });
        let taken: FxHashSet<&str> = model.costs.iter().map(|cost| cost.name.as_str()).collect();
        let mut cost = Cost::new(free_name(&wanted, |name| taken.contains(name)), model);
        let same_choice = |a: &Charge, b: &Charge| {
            a.successor.is_some() && b.successor.is_some() && (a.state, a.position) == (b.state, b.position)
        };
        for group in charges.chunk_by(same_choice) {
            let (first, rows) = (&group[0], model.rows(group[0].state));
            let Some(row) = first.position.map(|position| rows.start + position as usize) else {
                rows.for_each(|row| cost.add_to_row(row, &first.amount));
                continue;
            };
            let (successors, entries) = (model.successors(row), model.entries(row..row + 1));
            // An action's reward is written on each of its transitions, and is cheaper to solve as one.
            let is_uniform = group.iter().map(|charge| charge.successor).eq(successors.iter().copied().map(Some))
                && group.iter().all(|charge| charge.amount == first.amount);
            if first.successor.is_none() || is_uniform {
                cost.add_to_row(row, &first.amount);
                continue;
            }
            for charge in group {
                // A transition that can get no weight has no entry.
                if let Some(at) = charge.successor.and_then(|next| successors.binary_search(&next).ok()) {
                    cost.add_to_entry(model, entries.start + at, &charge.amount);
                }
            }
        }
        self.model.costs.push(cost);
        Ok(())
    }

    pub fn finish(mut self) -> Model {
        // `s` is the family of the states, and shares its namespace with targets.
        let mut taken = FxHashSet::from_iter(["s".to_string()]);
        for (name, mut states) in self.labels {
            states.sort_unstable();
            states.dedup();
            match name.as_str() {
                "init" | "deadlock" if states.is_empty() => {}
                "init" => self.model.start = Some(states.into()),
                _ => {
                    let is_other = |other: &str| other != name && self.label_numbers.contains_key(other);
                    let name = free_name(&one_line(&name), |name| taken.contains(name) || is_other(name));
                    taken.insert(name.clone());
                    self.model.targets.push((name, states.into()));
                }
            }
        }
        self.model
    }
}
