//! Why an answer is what it is: the chains that attain its bounds, and what follows from them.

mod chain;
mod fold;
mod width;

pub use width::{Share, Width};

use crate::compile::Program;
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::graph::{Components, Status, shortest_path};
use crate::model::{Adjacency, Bound, Model, Query};
use crate::number::{Scalar, Wide};
use crate::solve::{Answer, Method, Settings, Witness, reported, solve_with_witnesses};

/// An answer at every state, with a precise chain for each bound that has those very values.
pub struct Explanation<'a> {
    /// The answer, in which a state's place is its number.
    pub answer: Answer,
    /// The states that the settings ask about.
    pub reported: Vec<u32>,
    program: &'a Program,
    query: &'a Query,
    settings: Settings,
    witnesses: [Witness; 2],
}

/// One line of a policy: an action, and some states that take it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PolicyRule {
    /// The action's name.
    pub action: String,
    /// The states as a pattern of the language, such as `wear(x) if x >= 75`.
    pub states: String,
}

/// Why a value is infinite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trap {
    /// A shortest path in the extreme chain, from a reported state into `states`.
    pub path: Vec<u32>,
    /// States that the chain never leaves.
    pub states: Vec<u32>,
}

/// Solves a query without a horizon, and keeps the extreme chains.
pub fn explain<'a>(
    program: &'a Program,
    query: &'a Query,
    settings: &Settings,
) -> Result<Explanation<'a>, Diagnostics> {
    if !query.is_stationary() {
        let error = Diagnostic::general(
            Code::Query,
            format!("no single chain explains `{}`: its rows may resolve anew at each step", query.text),
        );
        return Err(error.help("explain the query without `within`, or `time to` in place of a quantile").into());
    }
    let (model, reported) = (program.model(), reported(program.model(), settings)?.to_vec());
    let states = Some((0..model.state_count() as u32).collect());
    let settings = Settings { states, method: Method::Auto, trace: false, ..settings.clone() };
    let mut witnesses: [Witness; 2] = Default::default();
    let answer = solve_with_witnesses(model, query, &settings, witnesses.each_mut().map(Some))?.remove(0);
    Ok(Explanation { answer, reported, program, query, settings, witnesses })
}

impl Explanation<'_> {
    fn model(&self) -> &Model {
        self.program.model()
    }

    fn values(&self, bound: Bound) -> &[Wide] {
        if bound == Bound::Lower { &self.answer.lower.values } else { &self.answer.upper.values }
    }

    /// The action that a state takes, if it has several. One without a name goes by its position.
    pub fn action(&self, bound: Bound, state: u32) -> Option<String> {
        let (model, (row, _)) = (self.model(), self.witnesses[bound as usize].step(self.model(), state)?);
        model.choices(state).nth(1)?;
        let (position, name) = (model.choices(state).position(|choice| choice.contains(&row))?, model.action(row));
        let is_unique = model.choices(state).filter(|choice| model.action(choice.start) == name).count() == 1;
        Some(name.filter(|_| is_unique).map_or_else(|| format!("{}#{position}", name.unwrap_or_default()), Into::into))
    }

    /// The controller's policy, with the states of a family folded into ranges.
    pub fn policy(&self, bound: Bound) -> Vec<PolicyRule> {
        let rules = fold::fold(&self.model().states, |state| self.action(bound, state));
        rules.into_iter().map(|(action, states)| PolicyRule { action, states }).collect()
    }

    /// The successors that a state gives a positive probability, or rate. None if the query stops there.
    pub fn distribution(&self, bound: Bound, state: u32) -> Vec<(u32, Wide)> {
        let model = self.model();
        let Some((row, weights)) = self.witnesses[bound as usize].step(model, state) else { return Vec::new() };
        let moves = model
            .successors(row)
            .iter()
            .zip(weights)
            .filter(|(next, weight)| weight.is_above_zero() && (!model.continuous || **next != state));
        moves.map(|(&next, weight)| (next, weight.over(&model.shape(row).scale.to_wide()))).collect()
    }

    /// Whether a state has more than one way to move, and the query goes on from it.
    pub fn has_a_choice(&self, state: u32) -> bool {
        let (model, rows) = (self.model(), self.model().rows(state));
        self.witnesses[0].step(model, state).is_some()
            && (rows.len() > 1 || model.shape(rows.start).kind != crate::model::Kind::Point)
    }

    /// Why the bound is infinite at the first reported state at which it is.
    pub fn trap(&self, bound: Bound) -> Option<Trap> {
        let (count, statuses) = (self.model().state_count(), &self.witnesses[bound as usize].statuses);
        let from = *self.reported.iter().find(|&&state| self.values(bound)[state as usize].is_infinite())?;
        let moves = self.witnesses[bound as usize].moves(self.model());
        let sources = Adjacency::reversed(count, |state| moves.of(state));
        let is_finite = statuses.iter().map(|&status| status != Status::Infinite).collect();
        let components =
            Components::find(is_finite, std::iter::once(from), |state| moves.of(state), |state| sources.of(state));
        let mut homes: Vec<Option<&[u32]>> = vec![None; count];
        for component in components.iter() {
            component.iter().for_each(|&state| homes[state as usize] = Some(component));
            let stays = |&next: &u32| homes[next as usize].is_some_and(|home| home[0] == component[0]);
            if !component.iter().flat_map(|&state| moves.of(state)).all(stays) {
                component.iter().for_each(|&state| homes[state as usize] = None);
            }
        }
        let path = shortest_path(count, from, |state| homes[state as usize].is_some(), |state| moves.of(state))?;
        let mut states = homes[*path.last()? as usize]?.to_vec();
        states.sort_unstable();
        Some(Trap { path, states })
    }
}
