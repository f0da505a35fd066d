//! Expected visits under a witness: the transposed system of its chain, component by component.

use sprs::CsMatI;

use super::Witness;
use super::linear::{Chain, Solver};
use super::settings::{Budget, Setback, Settings};
use crate::graph::{Components, Objective, reachable};
use crate::number::{Scalar, Wide};

/// For each state of the `components`, the discounted steps or time spent there when starting at `from`.
pub fn visits(
    objective: &Objective,
    witness: &Witness,
    components: &Components,
    from: u32,
    settings: &Settings,
) -> Option<Vec<Wide>> {
    let (model, budget) = (objective.model, Budget::new(settings, objective.model.transition_count()));
    let factor = objective.discount().map_or(Wide::ONE, Scalar::to_wide);
    let loss = objective.discount().map_or(Wide::ZERO, |factor| (&crate::Rational::ONE - factor).to_wide());
    let moves = |state: u32| {
        witness.step(model, state).into_iter().flat_map(move |(row, weights)| {
            let unit = factor.over(&model.shape(row).scale.to_wide());
            model
                .successors(row)
                .iter()
                .zip(weights)
                .filter(move |(next, _)| **next != state)
                .map(move |(&next, weight)| (next, weight.times(&unit)))
        })
    };
    let leaving = |state: u32| moves(state).fold(loss, |sum, (_, weight)| sum.plus(&weight));
    // Until a state's component is done, its number is that of the jumps into it from earlier ones.
    let (mut visits, mut places) = (vec![Wide::ZERO; model.state_count()], vec![u32::MAX; model.state_count()]);
    visits[from as usize] = Wide::ONE;
    for component in components.iter().rev() {
        let mut states = component.to_vec();
        component.iter().for_each(|&state| places[state as usize] = 0);
        if component.len() > 1 {
            if component.len() > 1000 {
                let exits = component
                    .iter()
                    .copied()
                    .filter(|&state| moves(state).any(|(next, _)| places[next as usize] == u32::MAX));
                let order = reachable(places.iter().map(|&place| place == u32::MAX).collect(), exits, |state| {
                    model.predecessors().of(state)
                });
                states = Some(order).filter(|order| order.len() == states.len()).unwrap_or(states);
            }
            states.iter().zip(0..).for_each(|(&state, place)| places[state as usize] = place);
            let (mut starts, mut entries, mut exits) = (vec![0], Vec::new(), Vec::new());
            for &state in &states {
                let (first, stay, mut exit) = (entries.len(), leaving(state).reciprocal(), loss);
                for (next, weight) in moves(state) {
                    if places[next as usize] == u32::MAX {
                        exit = exit.plus(&weight)
                    } else {
                        entries.push((places[next as usize], weight.times(&stay)))
                    }
                }
                entries[first..].sort_unstable_by_key(|(place, _)| *place);
                starts.push(entries.len() as u32);
                exits.push(exit.times(&stay));
            }
            let entered: Vec<Wide> = states.iter().map(|&state| visits[state as usize]).collect();
            let jumps = jumps::<f64>(&starts, &entries, &exits, &entered, &budget)
                .or_else(|_| jumps::<Wide>(&starts, &entries, &exits, &entered, &budget));
            states.iter().zip(jumps.ok()?).for_each(|(&state, jumps)| visits[state as usize] = jumps);
        }
        for &state in &states {
            let spent = visits[state as usize].over(&leaving(state));
            moves(state)
                .filter(|(next, _)| places[*next as usize] == u32::MAX)
                .for_each(|(next, weight)| visits[next as usize].add_product(&spent, &weight));
            visits[state as usize] = spent;
        }
        states.iter().for_each(|&state| places[state as usize] = u32::MAX);
    }
    Some(visits)
}

/// The jumps from each state of one component, given those that have `entered` it.
fn jumps<S: Scalar>(
    starts: &[u32],
    entries: &[(u32, Wide)],
    exits: &[Wide],
    entered: &[Wide],
    budget: &Budget,
) -> Result<Vec<Wide>, Setback> {
    let (count, total) = (exits.len(), entered.iter().fold(Wide::ZERO, |sum, part| sum.plus(part)));
    let (columns, weights) = entries.iter().map(|(place, weight)| (*place, S::from_wide(*weight, 53))).unzip();
    let mut solver = Solver::new(true, 53);
    solver.set_chain(Chain {
        matrix: CsMatI::new((count, count), starts.to_vec(), columns, weights),
        exits: exits.iter().map(|exit| exit.convert(53)).collect(),
    });
    let (right, mut jumps): (Vec<S>, _) =
        (entered.iter().map(|part| part.over(&total).convert(53)).collect(), vec![S::zero(); count]);
    solver.solve_transposed(&right, &mut jumps, 1e-7 / count as f64, budget)?;
    let jumps: Vec<Wide> = jumps.iter().map(S::to_wide).collect();
    // Whatever comes in goes out again; a solve that lost digits shows here.
    let left = jumps.iter().zip(exits).fold(Wide::ZERO, |sum, (jumps, exit)| sum.plus(&jumps.times(exit)));
    if (left.to_f64() - 1.0).abs() < 1e-6 {
        Ok(jumps.iter().map(|jumps| jumps.times(&total)).collect())
    } else {
        Err(Setback::Range)
    }
}
