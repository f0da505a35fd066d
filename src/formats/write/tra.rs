//! Writes PRISM's `.tra` file and its companions.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::flat::{Flat, Spelling, State, respell};
use super::rounding::shortest;
use crate::compile::Program;
use crate::diagnostic::{Checked, Code, Diagnostic};
use crate::formats::companions::{Companion, Role};
use crate::model::Family;
use crate::number::{Rational, Scalar};

/// The lines that a run of states adds to each file.
#[derive(Clone, Default)]
struct Piece {
    transitions: String,
    labels: String,
    states: String,
    /// For each cost, the lines for states and those for transitions.
    rewards: Vec<[String; 2]>,
}

pub fn tra(program: &Program, path: &Path, notes: &mut Vec<String>) -> Checked<Vec<(PathBuf, Vec<u8>)>> {
    let flat = Flat::new(program, ".tra", notes)?;
    flat.require_precise_costs()?;
    let model = flat.model;
    let actions = respell(model.actions.iter().map(String::as_str), Spelling::Bare, notes);
    let costs = respell(model.costs.iter().map(|cost| cost.name.as_str()), Spelling::Quoted, notes);
    let labels = respell(flat.labels.iter().map(|label| label.0), Spelling::Quoted, notes);
    // The indices of a lone family can serve as PRISM's variables.
    let is_variable = |name: &str| name.is_ascii() && crate::syntax::quote(name) == name;
    let family = match model.states.families() {
        [family] if !family.indices.is_empty() && family.indices.iter().all(|index| is_variable(&index.0)) => {
            Some(family)
        }
        _ => None,
    };
    let empty = Piece { rewards: vec![Default::default(); costs.len()], ..Piece::default() };
    let pieces = flat.fold(|| empty.clone(), |piece, state| piece.add(&state, &flat, &actions, family))?;
    let joined = |part: &dyn Fn(&Piece) -> &str| pieces.iter().map(part).collect::<String>();

    let states = model.state_count().to_string();
    let counts = if flat.is_mdp { format!("{states} {}", flat.choice_count) } else { states.clone() };
    let kind = [if flat.has_intervals { "I" } else { "" }, if flat.is_mdp { "MDP" } else { "DTMC" }].concat();
    let transitions =
        format!("# Transitions ({kind})\n{counts} {}\n{}", flat.transition_count, joined(&|piece| &piece.transitions));
    let labels: Vec<_> = labels.iter().enumerate().map(|(index, name)| format!("{index}=\"{name}\"")).collect();
    let variables = family.map_or(vec!["s"], |family| family.indices.iter().map(|index| index.0.as_str()).collect());
    let mut companions = vec![
        (None, Role::Labels, format!("# Labels\n{}\n{}", labels.join(" "), joined(&|piece| &piece.labels))),
        (None, Role::States, format!("# States\n({})\n{}", variables.join(","), joined(&|piece| &piece.states))),
    ];
    for (index, name) in costs.iter().enumerate() {
        let number = (costs.len() > 1).then_some(index + 1);
        let parts = [(Role::StateRewards, "State", &states), (Role::TransitionRewards, "Transition", &counts)];
        for (part, (role, title, counts)) in parts.into_iter().enumerate() {
            let lines = joined(&|piece| &piece.rewards[index][part]);
            // PRISM refuses transition rewards for an interval chain, even an empty list of them.
            if role == Role::StateRewards || !lines.is_empty() || Companion::new(path, number, role).path.exists() {
                let head =
                    format!("# Reward structure \"{name}\"\n# {title} rewards\n{counts} {}\n", lines.lines().count());
                companions.push((number, role, head + &lines));
            }
        }
    }
    let (companions, texts): (Vec<_>, Vec<_>) =
        companions.into_iter().map(|(number, role, text)| (Companion::new(path, number, role), text)).unzip();
    check_neighbours(path, &companions)?;
    let files = companions.into_iter().map(|companion| companion.path).zip(texts).chain([(path.into(), transitions)]);
    Ok(files.map(|(path, text)| (path, text.into_bytes())).collect())
}

/// Refuses to mix the new files with those of another model.
fn check_neighbours(tra: &Path, written: &[Companion]) -> Checked<()> {
    let shared = written.iter().find_map(|new| Some((&new.path, new.rival(tra)?)));
    let message = match (shared, Companion::find(tra)?.into_iter().find(|old| !written.contains(old))) {
        (Some((path, rival)), _) => format!("{} would be read as a part of {}", path.display(), rival.display()),
        (_, Some(old)) => format!("the old file {} would be read as a part of {}", old.path.display(), tra.display()),
        _ => return Ok(()),
    };
    Err(Diagnostic::general(Code::Export, message).help("move it away, or export under another name"))
}

impl Piece {
    fn add(&mut self, state: &State, flat: &Flat, actions: &[String], family: Option<&Family>) -> Checked<()> {
        let number = state.number;
        let labels: String = flat.labels_of(number).map(|index| format!(" {index}")).collect();
        if !labels.is_empty() {
            let _ = writeln!(self.labels, "{number}:{labels}");
        }
        let values = family.map_or([number.into()][..].into(), |family| family.values(number));
        let _ = writeln!(self.states, "{number}:({})", values.iter().map(i64::to_string).collect::<Vec<_>>().join(","));
        let reward = |lines: &mut String, place: &dyn std::fmt::Display, amount: &Rational| -> Checked<()> {
            if !amount.is_zero() {
                let _ = writeln!(lines, "{place} {}", shortest(flat.double(amount)?));
            }
            Ok(())
        };
        for ([lines, _], [amount, _]) in self.rewards.iter_mut().zip(&state.costs) {
            reward(lines, &number, amount)?;
        }
        for (position, choice) in state.choices.iter().enumerate() {
            let source = if flat.is_mdp { format!("{number} {position}") } else { number.to_string() };
            let action = choice.action.map_or(String::new(), |index| format!(" {}", actions[index]));
            for (at, (next, ends)) in choice.successors.iter().zip(flat.doubles(&choice.bounds)?).enumerate() {
                let _ = match ends.map(shortest) {
                    [lower, upper] if flat.has_intervals => {
                        writeln!(self.transitions, "{source} {next} [{lower},{upper}]{action}")
                    }
                    [point, _] => writeln!(self.transitions, "{source} {next} {point}{action}"),
                };
                for (index, [_, lines]) in self.rewards.iter_mut().enumerate() {
                    let own = choice.transition_costs[index].get(at).map_or(Rational::ZERO, |amount| amount[0].clone());
                    reward(lines, &format_args!("{source} {next}"), &choice.costs[index][0].plus(&own))?;
                }
            }
        }
        Ok(())
    }
}
