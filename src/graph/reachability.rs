//! The reachability condition of Krak and De Bock, and plain searches along possible moves.

use petgraph::visit::{Bfs, VisitMap};

use super::Game;
use super::components::{Lists, Marks};
use super::worklist::tidy;
use crate::model::Model;

/// Whether every chain reaches a target with positive probability from every state.
#[derive(Clone, Debug)]
pub struct Reachability {
    /// The target's name.
    pub target: String,
    /// The states that break the condition. A chain that gets to one can stay among them for ever.
    pub stuck: Vec<u32>,
    /// The other states from which some chain misses the target, by getting to those.
    pub at_risk: Vec<u32>,
    /// The stuck states from which no chain reaches the target at all.
    pub cut_off: Vec<u32>,
}

impl Reachability {
    /// The verdict for each target of the model.
    pub fn of(model: &Model) -> Vec<Self> {
        let verdict = |(target, states): &(String, crate::model::StateSet)| {
            let goal = model.mask(states);
            let (in_goal, as_is) = (|state: u32| goal[state as usize], |meant, _, _, _| meant);
            let [against, along] =
                [false, true].map(|helps| Game { model, controller_helps: helps, nature_helps: helps });
            let forced = against.possibly(in_goal, |_| false, as_is);
            let all = || 0..model.state_count() as u32;
            let stuck: Vec<u32> = all().filter(|&state| !forced.contains(state)).collect();
            let (mut at_risk, mut cut_off) = (Vec::new(), Vec::new());
            if !stuck.is_empty() {
                let (risk, possible) = (
                    along.possibly(|state| !forced.contains(state), in_goal, as_is),
                    along.possibly(in_goal, |_| false, as_is),
                );
                at_risk.extend(all().filter(|&state| forced.contains(state) && risk.contains(state)));
                cut_off.extend(all().filter(|&state| !possible.contains(state)));
            }
            Self { target: target.clone(), stuck, at_risk, cut_off }
        };
        model.targets.iter().map(verdict).collect()
    }

    /// Whether the condition holds.
    pub fn holds(&self) -> bool {
        self.stuck.is_empty()
    }
}

/// The states that are not `closed` and that `roots` lead to, nearest first.
pub fn reachable<'a>(
    closed: Vec<bool>,
    roots: impl Iterator<Item = u32>,
    successors: impl Copy + Fn(u32) -> &'a [u32],
) -> Vec<u32> {
    let mut discovered = Marks(closed);
    let stack = roots.filter(|&root| discovered.visit(root)).collect();
    let (mut search, mut found) = (Bfs { stack, discovered }, Vec::new());
    let mut layer = search.stack.len();
    while let Some(state) = search.next(Lists(successors)) {
        found.push(state);
        tidy(&mut search.stack, &mut layer);
    }
    found
}

/// A shortest path from `from` to a state at which it `ends`, both included.
pub fn shortest_path<'a>(
    count: usize,
    from: u32,
    ends: impl Fn(u32) -> bool,
    successors: impl Copy + Fn(u32) -> &'a [u32],
) -> Option<Vec<u32>> {
    let order = reachable(vec![false; count], std::iter::once(from), successors);
    let mut parents = vec![None; count];
    for &state in &order {
        if ends(state) {
            let mut path: Vec<u32> =
                std::iter::successors(Some(state), |&on| parents[on as usize].filter(|_| on != from)).collect();
            path.reverse();
            return Some(path);
        }
        successors(state).iter().for_each(|&next| _ = parents[next as usize].get_or_insert(state));
    }
    None
}
