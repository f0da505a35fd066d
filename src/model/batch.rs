//! Rows as they are produced, in any order and on many threads, and their assembly into a model.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use sprs::CsMatI;

use super::{Lowered, Model, RowLabel, Shapes, States};

/// Whose rows are being added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub state: u32,
    /// From [`Batch::action`], or 0 for none.
    pub action: u32,
    /// Tells the choices of one state apart; the compiler uses the number of the statement.
    pub origin: u32,
}

/// Two choices of one state that have the same action, or of which one has none.
pub struct Clash {
    pub state: u32,
    pub action: Option<String>,
    pub origins: [u32; 2],
}

#[derive(Default)]
pub struct Batch {
    pub shapes: Shapes<f64>,
    /// Each row's choice, shape, and the end of its successors.
    rows: Vec<(Choice, u32, u32)>,
    successors: Vec<u32>,
    actions: Names,
}

/// Numbers names from 1.
#[derive(Default)]
struct Names {
    list: Vec<String>,
    numbers: FxHashMap<String, u32>,
}

impl Names {
    fn number(&mut self, name: &str) -> u32 {
        self.numbers.get(name).copied().unwrap_or_else(|| {
            self.list.push(name.into());
            self.numbers.insert(name.into(), self.list.len() as u32);
            self.list.len() as u32
        })
    }
}

impl Batch {
    pub fn action(&mut self, name: Option<&str>) -> u32 {
        name.map_or(0, |name| self.actions.number(name))
    }

    /// Adds the `lowered` rows to a choice; `rename` gives the state for each of their successors.
    #[inline]
    pub fn push(&mut self, choice: Choice, lowered: &Lowered, rename: impl Fn(u32) -> u32) {
        let mut end = self.successors.len();
        self.successors.extend(lowered.successors.iter().map(|&successor| rename(successor)));
        for &(shape, length) in &lowered.rows {
            end += length;
            self.rows.push((choice, shape, end as u32));
        }
    }

    /// Takes back the rows just added to this choice.
    pub fn retract(&mut self, choice: Choice) {
        while self.rows.pop_if(|row| row.0 == choice).is_some() {}
        self.successors.truncate(self.rows.last().map_or(0, |row| row.2 as usize));
    }

    pub fn entry_count(&self) -> usize {
        self.successors.len()
    }

    fn successors(&self, row: usize) -> &[u32] {
        &self.successors[row.checked_sub(1).map_or(0, |before| self.rows[before].2 as usize)..self.rows[row].2 as usize]
    }
}

impl Model {
    /// Sorts the rows by state. A state's choices keep their order. The model has no sets or costs yet.
    pub(crate) fn assemble(
        states: Arc<States>,
        mut batches: Vec<Batch>,
        continuous: bool,
        mut clash: impl FnMut(Clash),
    ) -> Self {
        let count = states.len();
        let (mut shapes, mut actions) = (Shapes::default(), Names::default());
        shapes.reserve_for(batches.iter().map(|batch| &batch.shapes));
        let mut first_row = vec![0u32; count + 2];
        for batch in &mut batches {
            let shift = shapes.append(std::mem::take(&mut batch.shapes));
            let renumbered: Vec<u32> =
                std::iter::once(0).chain(batch.actions.list.iter().map(|name| actions.number(name))).collect();
            for (choice, shape, _) in &mut batch.rows {
                first_row[choice.state as usize + 2] += 1;
                (choice.action, *shape) = (renumbered[choice.action as usize], *shape + shift);
            }
        }
        (2..count + 2).for_each(|state| first_row[state] += first_row[state - 1]);
        let mut order = vec![(0u32, 0u32); first_row[count + 1] as usize];
        for (index, batch) in batches.iter().enumerate() {
            for (row, (choice, ..)) in batch.rows.iter().enumerate() {
                let next = &mut first_row[choice.state as usize + 1];
                order[*next as usize] = (index as u32, row as u32);
                *next += 1;
            }
        }
        first_row.pop();

        let mut labels = Vec::with_capacity(order.len());
        let mut starts = Vec::with_capacity(order.len() + 1);
        let mut successors = Vec::with_capacity(batches.iter().map(Batch::entry_count).sum());
        // The last choice seen with each action, and the last one of all.
        let mut latest: Vec<Option<Choice>> = vec![None; actions.list.len() + 1];
        let mut previous: Option<Choice> = None;
        for (batch, row) in order {
            let batch = &batches[batch as usize];
            let (choice, shape, _) = batch.rows[row as usize];
            let opens = previous != Some(choice);
            if opens && previous.is_some_and(|previous| previous.state == choice.state) {
                let rivals = [latest[choice.action as usize], latest[0], previous.filter(|_| choice.action == 0)];
                if let Some(rival) = rivals.into_iter().flatten().find(|rival| rival.state == choice.state) {
                    let action = (rival.action == choice.action && choice.action > 0)
                        .then(|| actions.list[choice.action as usize - 1].clone());
                    clash(Clash { state: choice.state, action, origins: [rival.origin, choice.origin] });
                }
            }
            (latest[choice.action as usize], previous) = (Some(choice), Some(choice));
            labels.push(RowLabel { shape, tag: choice.action << 1 | u32::from(opens) });
            starts.push(successors.len() as u32);
            successors.extend_from_slice(batch.successors(row as usize));
        }
        starts.push(successors.len() as u32);
        let marks = vec![(); successors.len()];
        let successors = CsMatI::new((labels.len(), count), starts, successors, marks);
        let (targets, costs, predecessors) = (Vec::new(), Vec::new(), OnceLock::new());
        Self {
            states,
            first_row,
            successors,
            labels,
            shapes,
            actions: actions.list,
            targets,
            start: None,
            costs,
            continuous,
            predecessors,
            has_full_support: OnceLock::new(),
        }
    }
}
