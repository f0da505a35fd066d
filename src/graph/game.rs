//! What the controller and the rows can force, each of them helping or opposing.

use super::Worklist;
use crate::model::Model;

#[derive(Clone, Copy)]
pub struct Game<'a> {
    pub model: &'a Model,
    pub controller_helps: bool,
    pub nature_helps: bool,
}

/// What an entry means to the players who help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// Any chance of it is enough.
    Winning,
    /// It needs a chance, in a step that has no chance of a banned move.
    Wanted,
    Neutral,
    Banned,
}

/// A set of states, with the order in which they joined it or were lost.
pub struct Region {
    ranks: Vec<u32>,
}

const OPEN: u32 = u32::MAX;
/// A state that is lost in round `r` has the rank `LOST + r`.
const LOST: u32 = 3 << 30;

impl Region {
    #[inline]
    pub fn contains(&self, state: u32) -> bool {
        self.ranks[state as usize] < LOST
    }

    /// The move from a state inside to `next`, in the step that made it join.
    #[inline]
    pub fn inward(&self, state: u32, next: u32) -> Move {
        match self.ranks[next as usize] {
            OPEN => Move::Neutral,
            LOST.. => Move::Banned,
            rank if rank < self.ranks[state as usize] => Move::Wanted,
            _ => Move::Neutral,
        }
    }

    /// The move from a state outside to `next`, in the step that failed.
    pub fn outward(&self, state: u32, next: u32) -> Move {
        match (self.ranks[next as usize], self.ranks[state as usize]) {
            (rank, own) if rank == own => Move::Neutral,
            (rank @ LOST.., own) if rank < own => Move::Banned,
            _ => Move::Wanted,
        }
    }
}

/// Adjusts the meaning of the entry at a position of a row, which leads to a state.
pub trait Meaning: Fn(Move, usize, usize, u32) -> Move {}
impl<F: Fn(Move, usize, usize, u32) -> Move> Meaning for F {}

impl Game<'_> {
    /// Whether the helpers can force a good step from `state`. `mean` is given a row, a position and its state.
    #[inline]
    pub fn step(&self, state: u32, mean: impl Fn(usize, usize, u32) -> Move) -> bool {
        let good_choice = |mut rows: std::ops::Range<usize>| match self.nature_helps {
            true => rows.any(|row| self.row_step(row, &mean)),
            false => rows.all(|row| self.row_step(row, &mean)),
        };
        match self.controller_helps {
            true => self.model.choices(state).any(good_choice),
            false => !self.model.rows(state).is_empty() && self.model.choices(state).all(good_choice),
        }
    }

    /// Whether some distribution of the row makes a good step, or every one if the rows oppose.
    #[inline(always)]
    pub fn row_step(&self, row: usize, mean: &impl Fn(usize, usize, u32) -> Move) -> bool {
        let (model, successors) = (self.model, self.model.successors(row));
        let seen = successors.iter().enumerate().fold(0u8, |seen, (at, &next)| seen | 1 << mean(row, at, next) as u8);
        let [winning, wanted, neutral, banned] =
            [Move::Winning, Move::Wanted, Move::Neutral, Move::Banned].map(|kind| seen & 1 << kind as u8 != 0);
        if !winning && !wanted {
            false
        } else if model.has_full_support() {
            winning || !banned
        } else {
            self.set_step(row, [winning, neutral, banned], &|at| mean(row, at, successors[at]))
        }
    }

    /// The same for a row that has a winning or a wanted move, and may be able to leave out some moves.
    #[inline(never)]
    fn set_step(&self, row: usize, [winning, neutral, banned]: [bool; 3], mean: &impl Fn(usize) -> Move) -> bool {
        let (model, is) = (self.model, |kind: Move| move |at: usize| mean(at) == kind);
        if self.nature_helps {
            winning || !banned || model.can_reach(row, is(Move::Wanted), is(Move::Banned))
        } else if winning && !model.can_avoid(row, is(Move::Winning)) {
            true
        } else if banned && (!winning || model.can_reach(row, is(Move::Banned), is(Move::Winning))) {
            false
        } else {
            !neutral || !model.can_avoid(row, |at| is(Move::Wanted)(at) || is(Move::Winning)(at))
        }
    }

    fn worklist(&self) -> Worklist<'_> {
        Worklist::new(
            self.model.predecessors(),
            (0..self.model.state_count() as u32).map(|state| self.model.neighbours(state).len()),
        )
    }

    /// Adds to `region` every open state from which a good step can be forced, starting the search at `first`.
    fn grow(
        &self,
        region: &mut Region,
        clock: &mut u32,
        worklist: &mut Worklist,
        first: &[u32],
        is_open: impl Fn(u32) -> bool,
        mean: &impl Meaning,
    ) {
        worklist.spread(first.iter().copied(), |state| {
            let is_new = region.ranks[state as usize] == OPEN && is_open(state);
            let joins = is_new && self.step(state, |row, at, next| mean(region.inward(state, next), row, at, next));
            if joins {
                *clock += 1;
                region.ranks[state as usize] = *clock;
            }
            joins
        });
    }

    /// The `goal`, and the states outside `barred` from which the helpers can force a chance of a wanted move.
    pub fn possibly(&self, goal: impl Fn(u32) -> bool, barred: impl Fn(u32) -> bool, mean: impl Meaning) -> Region {
        let states = 0..self.model.state_count() as u32;
        let mut region = Region { ranks: states.clone().map(|state| if goal(state) { 0 } else { OPEN }).collect() };
        self.grow(
            &mut region,
            &mut 0,
            &mut self.worklist(),
            &states.collect::<Vec<_>>(),
            |state| !barred(state),
            &mean,
        );
        region
    }

    /// The `goal`, and the states from which the helpers can force wanted moves for ever or until
    /// the goal, and never a banned move or a `barred` state.
    ///
    /// When states are lost, only those that relied on them are searched again.
    pub fn almost_surely(
        &self,
        goal: impl Fn(u32) -> bool,
        barred: impl Fn(u32) -> bool,
        mean: impl Meaning,
    ) -> Region {
        let states = 0..self.model.state_count() as u32;
        let mut region = Region {
            ranks: states
                .clone()
                .map(|state| {
                    if goal(state) {
                        0
                    } else if barred(state) {
                        LOST
                    } else {
                        OPEN
                    }
                })
                .collect(),
        };
        let (mut worklist, mut clock, mut open) = (self.worklist(), 0, states.collect::<Vec<_>>());
        for round in 1.. {
            self.grow(&mut region, &mut clock, &mut worklist, &open, |_| true, &mean);
            let lost: Vec<u32> = open.drain(..).filter(|&state| region.ranks[state as usize] == OPEN).collect();
            if lost.is_empty() {
                break;
            }
            lost.iter().for_each(|&state| region.ranks[state as usize] = LOST + round);
            worklist.spread(lost.iter().flat_map(|&state| self.model.predecessors().of(state)).copied(), |state| {
                let relied = (1..LOST).contains(&region.ranks[state as usize]);
                let falls =
                    relied && !self.step(state, |row, at, next| mean(region.inward(state, next), row, at, next));
                if falls {
                    region.ranks[state as usize] = OPEN;
                    open.push(state);
                }
                falls
            });
        }
        region
    }
}
