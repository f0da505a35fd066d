//! Expected visits under a witness: the transposed system of its chain, component by component.

use super::Witness;
use super::linear::{Rows, Solver};
use super::settings::{Budget, Setback, Settings};
use crate::graph::{Components, Objective, Status};
use crate::model::{Adjacency, Model};
use crate::number::{Rational, Scalar, Wide};

const OUTSIDE: u32 = u32::MAX;

/// For each state, the discounted steps or time spent there when starting at `from`, until the value is 0.
pub fn visits(objective: &Objective, witness: &Witness, from: u32, settings: &Settings) -> Option<Vec<Wide>> {
    let (model, budget) = (objective.model, Budget::new(settings, objective.model.transition_count()));
    let factor = objective.discount().map_or(Wide::ONE, Scalar::to_wide);
    let loss = objective.discount().map_or(Wide::ZERO, |factor| (&Rational::ONE - factor).to_wide());
    let (walk, sure) = (Walk { model, witness, factor, loss }, sure_components(model, witness));
    // Until a state's component is done, its number is that of the jumps into it from earlier ones.
    let (mut visits, mut places) = (vec![Wide::ZERO; model.state_count()], vec![OUTSIDE; model.state_count()]);
    visits[from as usize] = Wide::ONE;
    let mut stays = Vec::new();
    for states in witness.components.iter().rev().chain(sure.iter().rev()) {
        if states.iter().all(|&state| visits[state as usize] == Wide::ZERO) {
            continue;
        }
        states.iter().zip(0..).for_each(|(&state, place)| places[state as usize] = place);
        stays.clear();
        stays.extend(states.iter().map(|&state| walk.stay(state)));
        let part = Part { walk, states, places: &places, stays: &stays };
        if states.len() > 1 {
            let entered: Vec<Wide> = states.iter().map(|&state| visits[state as usize]).collect();
            let lent = witness.solvers.get(&states[0]);
            let jumps =
                part.jumps::<f64>(lent, &entered, &budget).or_else(|_| part.jumps::<Wide>(None, &entered, &budget));
            states.iter().zip(jumps.ok()?).for_each(|(&state, jumps)| visits[state as usize] = jumps);
        }
        for (&state, stay) in states.iter().zip(&stays) {
            let spent = visits[state as usize].times(stay);
            walk.moves(
                state,
                |next| places[next as usize] == OUTSIDE,
                |next, weight| visits[next as usize].add_product(&spent, &weight),
            );
            visits[state as usize] = spent;
        }
        states.iter().for_each(|&state| places[state as usize] = OUTSIDE);
    }
    Some(visits)
}

/// The components of the states whose probability the graph has found to be 1. They lead to no others.
fn sure_components(model: &Model, witness: &Witness) -> Components {
    let is_sure = |state: u32| witness.statuses[state as usize] == Status::One && witness.step(model, state).is_some();
    let states = 0..model.state_count() as u32;
    if !states.clone().any(is_sure) {
        return Components::default();
    }
    let moves = witness.moves(model);
    let sources = Adjacency::reversed(model.state_count(), |state| moves.of(state));
    let closed = states.clone().map(|state| !is_sure(state)).collect();
    Components::find(closed, states.filter(|&state| is_sure(state)), |state| moves.of(state), |state| sources.of(state))
}

/// A witness's chain, in which the discount is the `loss` of each step.
#[derive(Clone, Copy)]
struct Walk<'a> {
    model: &'a Model,
    witness: &'a Witness,
    factor: Wide,
    loss: Wide,
}

impl Walk<'_> {
    /// Shows `each` the state's moves to other states that are `wanted`.
    #[inline(always)]
    fn moves(&self, state: u32, wanted: impl Fn(u32) -> bool, mut each: impl FnMut(u32, Wide)) {
        let Some((row, weights)) = self.witness.step(self.model, state) else { return };
        let unit = self.factor.over(&self.model.shape(row).scale.to_wide());
        let moves = self.model.successors(row).iter().zip(weights).filter(|&(&next, _)| next != state && wanted(next));
        moves.for_each(|(&next, weight)| each(next, weight.times(&unit)));
    }

    /// The steps, or the time, per visit.
    fn stay(&self, state: u32) -> Wide {
        let mut leaving = self.loss;
        self.moves(state, |_| true, |_, weight| leaving = leaving.plus(&weight));
        leaving.reciprocal()
    }
}

/// The jumps within one component.
struct Part<'a> {
    walk: Walk<'a>,
    states: &'a [u32],
    places: &'a [u32],
    stays: &'a [Wide],
}

impl<S: Scalar> Rows<S> for Part<'_> {
    fn len(&self) -> usize {
        self.states.len()
    }

    #[inline(always)]
    fn moves(&self, place: usize, mut each: impl FnMut(u32, S)) -> S {
        let is_inside = |next: u32| self.places[next as usize] != OUTSIDE;
        self.walk.moves(self.states[place], is_inside, |next, weight| {
            each(self.places[next as usize], weight.times(&self.stays[place]).convert(53))
        });
        self.exit(place).convert(53)
    }
}

impl Part<'_> {
    #[inline(always)]
    fn exit(&self, place: usize) -> Wide {
        let (mut exit, is_outside) = (self.walk.loss, |next: u32| self.places[next as usize] == OUTSIDE);
        self.walk.moves(self.states[place], is_outside, |_, weight| exit = exit.plus(&weight));
        exit.times(&self.stays[place])
    }

    /// The jumps from each state, given those that have `entered` it.
    fn jumps<S: Scalar>(
        &self,
        lent: Option<&Solver<S>>,
        entered: &[Wide],
        budget: &Budget,
    ) -> Result<Vec<Wide>, Setback> {
        let (count, total) = (entered.len(), entered.iter().fold(Wide::ZERO, |sum, part| sum.plus(part)));
        let (right, mut jumps): (Vec<S>, _) =
            (entered.iter().map(|part| part.over(&total).convert(53)).collect(), vec![S::zero(); count]);
        match lent {
            Some(solver) => solver.substitute_transposed(&right, &mut jumps)?,
            None => Solver::solve_transposed(&self.stored(), &right, &mut jumps, 1e-7 / count as f64, budget)?,
        }
        // Whatever comes in goes out again; a solve that lost digits shows here.
        let left = (0..count).fold(Wide::ZERO, |sum, place| sum.plus(&jumps[place].to_wide().times(&self.exit(place))));
        if (left.to_f64() - 1.0).abs() < 1e-6 {
            Ok(jumps.iter().map(|jumps| jumps.to_wide().larger(Wide::ZERO).times(&total)).collect())
        } else {
            Err(Setback::Range)
        }
    }
}
