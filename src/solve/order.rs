//! The order in which a component's states are numbered.

use super::store::Store;
use crate::graph::{Objective, Status};

/// A large component keeps the model's order if no state is more steps than this from an exit.
const SHALLOW: usize = 12;
const LARGE: usize = 10_000;

pub struct Order<'a> {
    pub states: &'a [u32],
    /// For each place, its rank by distance from the exits. Empty if that is the place itself.
    pub ranks: Vec<u32>,
}

impl<'a> Order<'a> {
    /// Orders the states and gives each its place in `store`.
    ///
    /// They go breadth-first from the exits, so that a sweep carries values outward at once. Where
    /// all are near an exit that gains little, and the model's order reads memory in sequence.
    pub fn of(states: &'a mut [u32], objective: &Objective, store: &mut Store) -> Self {
        let (layers, depth) = breadth_first(states, objective, store);
        states.copy_from_slice(&layers);
        if depth > SHALLOW || states.len() <= LARGE {
            return Self { states, ranks: Vec::new() };
        }
        states.sort_unstable();
        let ranks =
            states.iter().zip(0..).map(|(&state, place)| std::mem::replace(&mut store.places[state as usize], place));
        Self { ranks: ranks.collect(), states }
    }
}

/// The states from the exits on, and the number of layers. For a probability, only exits that gain count.
fn breadth_first(component: &[u32], objective: &Objective, store: &mut Store) -> (Vec<u32>, usize) {
    const WAITING: u32 = u32::MAX;
    let (model, Store { statuses, places, .. }) = (objective.model, store);
    let is_exit = |next: &u32| match statuses[*next as usize] {
        Status::Zero => !objective.query.is_probability(),
        status => matches!(status, Status::One | Status::Solved),
    };
    component.iter().for_each(|&state| places[state as usize] = WAITING);
    let (mut order, has_exit) =
        (Vec::with_capacity(component.len()), |&state: &u32| model.neighbours(state).iter().any(is_exit));
    if component.len() > places.len() / 8 {
        order.extend((0..places.len() as u32).filter(|&state| places[state as usize] == WAITING).filter(has_exit));
    } else {
        order.extend(component.iter().copied().filter(has_exit));
        order.sort_unstable();
    }
    order.iter().zip(0..).for_each(|(&state, place)| places[state as usize] = place);
    let (mut done, mut others, mut depth, mut layer_end) = (0, component.iter(), 0, 0);
    while order.len() < component.len() {
        if done == layer_end {
            (depth, layer_end) = (depth + 1, order.len());
            // Sorted, a wide layer reads memory in order.
            if layer_end - done > LARGE {
                order[done..].sort_unstable();
                order[done..].iter().zip(done as u32..).for_each(|(&state, place)| places[state as usize] = place);
            }
        }
        let found = order.get(done).map_or_else(
            || others.next().map(std::slice::from_ref).unwrap_or_default(),
            |&state| model.predecessors().of(state),
        );
        done += usize::from(done < order.len());
        for &state in found {
            if places[state as usize] == WAITING {
                places[state as usize] = order.len() as u32;
                order.push(state);
            }
        }
    }
    (order, depth)
}
