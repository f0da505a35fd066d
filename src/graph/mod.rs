//! Exact answers that need no arithmetic: where a value is 0, 1 or infinite, and in which order to solve.

mod components;
mod game;
mod reachability;
mod verdict;
mod worklist;

pub(crate) use components::Components;
pub(crate) use game::{Game, Move, Region};
pub use reachability::Reachability;
pub(crate) use reachability::{reachable, shortest_path};
pub(crate) use verdict::{Objective, Proof, Status, Verdict};
pub(crate) use worklist::Worklist;
