//! Reads the Unified Markov Binary format, version 1.

use std::path::Path;

use rayon::prelude::*;

use super::Declared;
use super::archive::{Archive, Numbers, Offsets, Wholes, damaged};
use super::draft::{Charge, Draft, check_states, faults, reward};
use super::rows::{Action, Rows};
use super::umb_index::{Annotation, Index, System};
use crate::diagnostic::{Checked, Code, Diagnostic, Diagnostics, Span};
use crate::formats::disk;
use crate::model::Model;
use crate::number::Rational;

/// States are handed to threads in runs of this length.
const PIECE: usize = 1 << 13;
/// A binary file has no lines to point at.
const NOWHERE: Span = Span { start: 0, end: 0 };

pub fn umb(path: &Path, normalize: bool) -> Result<Model, Diagnostics> {
    let bytes = disk::read_bytes(path)?;
    disk::reserve(path, 3.0 * bytes.len() as f64)?;
    read(&bytes, normalize).map_err(|mut found| {
        for diagnostic in &mut found.0 {
            diagnostic.message = format!("{}: {}", path.display(), diagnostic.message);
            diagnostic.labels.clear();
        }
        found
    })
}

fn read(bytes: &[u8], normalize: bool) -> Result<Model, Diagnostics> {
    let archive = Archive::open(bytes)?;
    let index = Index::parse(archive.get("index.json").ok_or_else(|| damaged("`index.json` is missing".into()))?)?;
    let matrix = Matrix::new(&archive, &index.transition_system)?;
    let read_piece = |piece: usize| {
        let mut rows = Rows::new(normalize);
        let read =
            (piece * PIECE..matrix.states.count).take(PIECE).try_for_each(|state| matrix.state(state, &mut rows));
        rows.finish(read);
        rows
    };
    let rows: Vec<Rows> = (0..matrix.states.count.div_ceil(PIECE)).into_par_iter().map(read_piece).collect();
    faults(rows.iter())?;
    let mut draft = Draft::new(matrix.states, rows)?;

    let initial = archive.set("state-is-initial.bin", matrix.states)?;
    if let Some(count) = index.transition_system.initial_states {
        Declared::new(count, "initial state", NOWHERE)?.confirm(initial.len())?;
    }
    draft.label("init").extend(initial);
    for (key, value) in &index.annotations.aps {
        let label = Annotation::parse(key, value)?;
        if label.values.name != "bool" || label.applies_to != ["states"] {
            return Err(damaged(format!("the label `{key}` is no truth value of states")).into());
        }
        let states = archive.set(&format!("annotations/aps/{key}/states/values.bin"), matrix.states)?;
        draft.label(label.alias.as_ref().unwrap_or(key)).extend(states);
    }
    for (key, value) in &index.annotations.rewards {
        let structure = Annotation::parse(key, value)?;
        // Tools give a structure without a name a number for its key.
        let unaliased = if key.bytes().all(|c| c.is_ascii_digit()) { "" } else { key };
        let charges = matrix.charges(&archive, key, &structure)?;
        draft.add_cost(structure.alias.as_deref().unwrap_or(unaliased), &charges, NOWHERE)?;
    }
    Ok(draft.finish())
}

struct Matrix<'a> {
    states: Declared,
    choice_count: usize,
    branch_count: usize,
    choices: Offsets<'a>,
    branches: Offsets<'a>,
    successors: Wholes<'a>,
    probabilities: Numbers<'a>,
    is_chain: bool,
    actions: &'a [[u8; 4]],
    action_names: Vec<&'a str>,
}

impl<'a> Matrix<'a> {
    fn new(archive: &Archive<'a>, system: &System) -> Checked<Self> {
        let probability_type = system.probabilities()?;
        let states = Declared::new(system.states, "state", NOWHERE)?;
        let choice_count = Declared::new(system.choices, "choice", NOWHERE)?.count;
        let branch_count = Declared::new(system.branches, "transition", NOWHERE)?.count;
        let missing = |name: &str| damaged(format!("`{name}` is missing"));
        let (targets, weights) = ("branch-to-target.bin", "branch-to-probability.bin");
        let probabilities =
            archive.numbers(weights, branch_count, probability_type)?.ok_or_else(|| missing(weights))?;
        check_states(states, branch_count)?;

        let mut action_names = Vec::new();
        if let Some(text) = archive.get("actions/choices/strings.bin") {
            let (name, count) =
                ("actions/choices/string-mapping.bin", Declared::new(system.actions, "action", NOWHERE)?);
            let offsets = archive.offsets(name, count.count, text.len())?;
            let names: Result<_, _> = (0..count.count).map(|index| str::from_utf8(&text[offsets.run(index)])).collect();
            action_names = names.map_err(|_| damaged("the name of an action is not UTF-8".into()))?;
        }
        Ok(Self {
            states,
            choice_count,
            branch_count,
            choices: archive.offsets("state-to-choices.bin", states.count, choice_count)?,
            branches: archive.offsets("choice-to-branches.bin", choice_count, branch_count)?,
            successors: Wholes(archive.array(targets, branch_count, 8)?.ok_or_else(|| missing(targets))?),
            probabilities,
            is_chain: system.players == 0,
            actions: archive.array("actions/choices/values.bin", choice_count, 4)?.unwrap_or_default().as_chunks().0,
            action_names,
        })
    }

    fn state(&self, state: usize, rows: &mut Rows) -> Checked<()> {
        for (position, choice) in (0..).zip(self.choices.run(state)) {
            let number = self.actions.get(choice).map_or(0, |&bytes| u32::from_le_bytes(bytes));
            let action = match self.action_names.get(number as usize) {
                _ if self.is_chain && position > 0 => {
                    return Err(damaged(format!("state {state} has several choices, but the model has no player")));
                }
                _ if self.is_chain => Action::None,
                Some(name) => Action::Named(name),
                None if self.action_names.is_empty() => Action::Named(""),
                None => return Err(damaged(format!("choice {choice} has the action {number}, which is not declared"))),
            };
            rows.open(state as u32, position, action, NOWHERE);
            for branch in self.branches.run(choice) {
                let successor = self.states.admit(self.successors.at(branch), NOWHERE)?;
                rows.add(successor, self.probabilities.at(branch)?, NOWHERE);
            }
        }
        Ok(())
    }

    fn charges(&self, archive: &Archive, key: &str, structure: &Annotation) -> Checked<Vec<Charge>> {
        let places = [("states", self.states.count), ("choices", self.choice_count), ("branches", self.branch_count)];
        if let Some(other) = structure.applies_to.iter().find(|name| places.iter().all(|(place, _)| place != name)) {
            return Err(damaged(format!("the rewards `{key}` apply to `{other}`, which a model does not have")));
        }
        let [of_states, of_choices, of_branches] = places.map(|(place, count)| {
            let name = format!("annotations/rewards/{key}/{place}/values.bin");
            let applies = structure.applies_to.iter().any(|name| name == place);
            if applies { archive.numbers(&name, count, &structure.values) } else { Ok(None) }
        });
        let (of_states, of_choices, of_branches) = (of_states?, of_choices?, of_branches?);
        let mut charges = Vec::new();
        let mut charge_state = |state: u32| -> Checked<()> {
            let mut charge = |position, successor, amount| -> Checked<()> {
                let amount = reward(amount, NOWHERE)?;
                charges.extend((!amount[1].is_zero()).then_some(Charge { state, position, successor, amount }));
                Ok(())
            };
            of_states.iter().try_for_each(|amounts| charge(None, None, amounts.at(state as usize)?))?;
            for (position, choice) in (0..).zip(self.choices.run(state as usize)) {
                of_choices.iter().try_for_each(|amounts| charge(Some(position), None, amounts.at(choice)?))?;
                let Some(amounts) = &of_branches else { continue };
                let mut branches: Vec<_> = self.branches.run(choice).map(|at| (self.successors.at(at), at)).collect();
                branches.sort_unstable();
                for parallel in branches.chunk_by(|a, b| a.0 == b.0) {
                    charge(Some(position), Some(parallel[0].0 as u32), self.mean(amounts, parallel)?)?;
                }
            }
            Ok(())
        };
        (0..self.states.count as u32)
            .try_for_each(|state| charge_state(state).map_err(|error| error.at_state(&format!("s({state})"))))?;
        Ok(charges)
    }

    /// The reward of the one entry that branches to the same state become.
    fn mean(&self, amounts: &Numbers, branches: &[(u64, usize)]) -> Checked<[Rational; 2]> {
        let first = amounts.at(branches[0].1)?;
        if branches[1..].iter().all(|&(_, at)| amounts.at(at).is_ok_and(|amount| amount == first)) {
            return Ok(first);
        }
        let (mut total, mut sums) = (Rational::ZERO, [Rational::ZERO; 2]);
        for &(successor, at) in branches {
            let ([weight, upper], amount) = (self.probabilities.at(at)?, reward(amounts.at(at)?, NOWHERE)?);
            if weight != upper {
                let message = format!("several uncertain branches lead to `s({successor})`, with different rewards");
                return Err(Diagnostic::general(Code::Unsupported, message));
            }
            (total, sums) = (&total + &weight, [0, 1].map(|end| &sums[end] + &(&weight * &amount[end])));
        }
        Ok(if total.is_zero() { sums } else { sums.map(|sum| &sum / &total) })
    }
}
