//! Writes the Unified Markov Binary format, version 1.

use serde_json::{Map, Value, json};

use super::Bounds;
use super::flat::{Flat, State};
use crate::compile::Program;
use crate::diagnostic::Checked;
use crate::formats::free_name;

const PLACES: [&str; 3] = ["states", "choices", "branches"];

/// What a run of states adds to each array.
#[derive(Clone, Default)]
struct Piece {
    choices_per_state: Vec<u32>,
    branches_per_choice: Vec<u32>,
    successors: Vec<u8>,
    probabilities: Vec<u8>,
    actions: Vec<u8>,
    /// For each cost and each of the `PLACES`.
    rewards: Vec<[Vec<u8>; 3]>,
}

pub fn umb(program: &Program, notes: &mut Vec<String>) -> Checked<Vec<u8>> {
    let flat = Flat::new(program, ".umb", notes)?;
    flat.require_precise_costs()?;
    let model = flat.model;
    let empty = Piece { rewards: vec![Default::default(); model.costs.len()], ..Piece::default() };
    let pieces = flat.fold(|| empty.clone(), |piece, state| piece.add(&state, &flat))?;
    let joined = |part: &dyn Fn(&Piece) -> &[u8]| pieces.iter().map(part).collect::<Vec<_>>().concat();
    let runs = |part: fn(&Piece) -> &[u32]| offsets(pieces.iter().flat_map(part).map(|&length| length as usize));
    let set = |states: &[u32]| {
        let mut bits = vec![0; model.state_count().div_ceil(64) * 8];
        states.iter().for_each(|&state| bits[state as usize / 8] |= 1 << (state % 8));
        bits
    };

    let mut members: Vec<(String, Vec<u8>)> = Vec::new();
    members.extend(flat.is_mdp.then(|| ("state-to-choices.bin".into(), runs(|piece| &piece.choices_per_state))));
    members.push(("choice-to-branches.bin".into(), runs(|piece| &piece.branches_per_choice)));
    members.push(("branch-to-target.bin".into(), joined(&|piece| &piece.successors)));
    members.push(("branch-to-probability.bin".into(), joined(&|piece| &piece.probabilities)));
    members.push(("state-is-initial.bin".into(), set(&flat.labels[0].1)));
    // Action 0 is the one without a name.
    let has_actions = flat.is_mdp && !model.actions.is_empty();
    if has_actions {
        let lengths = std::iter::once(0).chain(model.actions.iter().map(String::len));
        members.push(("actions/choices/values.bin".into(), joined(&|piece| &piece.actions)));
        members.push(("actions/choices/string-mapping.bin".into(), offsets(lengths)));
        members.push(("actions/choices/strings.bin".into(), model.actions.concat().into_bytes()));
    }
    let (mut labels, mut rewards) = (Map::new(), Map::new());
    for (name, states) in &flat.labels[1..] {
        let key = identifier(name, &labels);
        members.push((format!("annotations/aps/{key}/states/values.bin"), set(states)));
        labels.insert(key, json!({ "alias": name, "applies-to": ["states"], "type": { "type": "bool", "size": 1 } }));
    }
    for (index, cost) in model.costs.iter().enumerate() {
        let key = identifier(&cost.name, &rewards);
        let arrays =
            PLACES.into_iter().enumerate().map(|(at, place)| (place, joined(&|piece| &piece.rewards[index][at])));
        let mut places = Vec::new();
        for (place, values) in arrays.filter(|(place, values)| *place == "states" || values.iter().any(|&c| c != 0)) {
            members.push((format!("annotations/rewards/{key}/{place}/values.bin"), values));
            places.push(place);
        }
        rewards.insert(key, json!({ "alias": cost.name, "applies-to": places, "type": number_type(false) }));
    }
    let groups = [("aps", labels), ("rewards", rewards)].into_iter().filter(|(_, group)| !group.is_empty());
    let index = json!({
        "format-version": 1,
        "format-revision": 0,
        "file-data": { "tool": "imcc", "tool-version": env!("CARGO_PKG_VERSION") },
        "transition-system": {
            "time": "discrete",
            "#players": u8::from(flat.is_mdp),
            "#states": model.state_count(),
            "#initial-states": flat.labels[0].1.len(),
            "#choices": flat.choice_count,
            "#choice-actions": if has_actions { model.actions.len() + 1 } else { 0 },
            "#branches": flat.transition_count,
            "#branch-actions": 0,
            "#observations": 0,
            "branch-probability-type": number_type(flat.has_intervals),
        },
        "annotations": groups.collect::<Value>(),
    });
    members.insert(0, ("index.json".into(), format!("{index:#}\n").into_bytes()));
    Ok(archive(members).expect("short names and writing to memory cannot fail"))
}

impl Piece {
    fn add(&mut self, state: &State, flat: &Flat) -> Checked<()> {
        let reward = |array: &mut Vec<u8>, amount: Option<&Bounds>| {
            amount.map_or(Ok(0.0), |amount| flat.double(&amount[0])).map(|amount| array.extend(amount.to_le_bytes()))
        };
        self.choices_per_state.push(state.choices.len() as u32);
        for ([of_states, ..], amount) in self.rewards.iter_mut().zip(&state.costs) {
            reward(of_states, Some(amount))?;
        }
        for choice in &state.choices {
            self.branches_per_choice.push(choice.successors.len() as u32);
            self.actions.extend(choice.action.map_or(0, |index| index as u32 + 1).to_le_bytes());
            self.successors.extend(choice.successors.iter().flat_map(|&state| u64::from(state).to_le_bytes()));
            for ends in flat.doubles(&choice.bounds)? {
                self.probabilities.extend(ends[..=flat.has_intervals.into()].iter().flat_map(|end| end.to_le_bytes()));
            }
            for (index, [_, of_choices, of_branches]) in self.rewards.iter_mut().enumerate() {
                reward(of_choices, Some(&choice.costs[index]))?;
                let amounts = &choice.transition_costs[index];
                (0..choice.successors.len()).try_for_each(|at| reward(of_branches, amounts.get(at)))?;
            }
        }
        Ok(())
    }
}

fn number_type(is_interval: bool) -> Value {
    if is_interval {
        json!({ "type": "double-interval", "size": 128 })
    } else {
        json!({ "type": "double", "size": 64 })
    }
}

/// A folder name for an annotation, in the characters that the format allows.
fn identifier(name: &str, taken: &Map<String, Value>) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
    let wanted: String = name.chars().take(40).map(plain).collect();
    free_name(&wanted, |key| key.is_empty() || taken.contains_key(key))
}

/// Where runs of these lengths start, and where the last one ends.
fn offsets(lengths: impl Iterator<Item = usize>) -> Vec<u8> {
    let ends = lengths.scan(0, |end, length| {
        *end += length as u64;
        Some(*end)
    });
    std::iter::once(0).chain(ends).flat_map(u64::to_le_bytes).collect()
}

fn archive(members: Vec<(String, Vec<u8>)>) -> std::io::Result<Vec<u8>> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_ustar();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        builder.append_data(&mut header, name, &bytes[..])?;
    }
    builder.into_inner()
}
