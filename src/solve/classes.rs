//! Free end components: sets of states that the leader, playing alone, can roam for nothing.
//!
//! Their members share one value, and any constant satisfies their equations. So they are solved
//! as one state, which is left by one member's row.

use super::block::Block;
use crate::graph::{Components, Worklist};
use crate::model::Adjacency;
use crate::number::Scalar;

const NONE: u32 = u32::MAX;

pub struct Classes {
    of_states: Vec<u32>,
    pub count: usize,
}

impl Classes {
    /// The classes of more than one state, if there are any. Where rounded rows leave it in doubt
    /// whether they can stay, they are taken not to, so every class found is a true one.
    pub fn find<S: Scalar>(block: &Block<S>) -> Option<Self> {
        let (count, traits) = (block.len(), block.traits);
        if !block.leader_has_a_say() || block.is_game() || !traits.may_stall || !traits.has_free_rows || count == 1 {
            return None;
        }
        let predecessors = Adjacency::reversed(count, |state| block.neighbours(state));
        let mut worklist = Worklist::new(&predecessors, (0..count as u32).map(|state| block.neighbours(state).len()));
        let mut classes = Self { of_states: vec![0; count], count: 1 };
        loop {
            worklist.spread(0..count as u32, |state| {
                let is_alone =
                    classes.of(state as usize).is_some() && classes.free_moves(block, state as usize).next().is_none();
                classes.of_states[state as usize] |= if is_alone { NONE } else { 0 };
                is_alone
            });
            let moves =
                Adjacency::collect(count, |state| classes.free_moves(block, state as usize).collect::<Vec<_>>());
            let reversed = Adjacency::reversed(count, |state| moves.of(state));
            let closed = classes.of_states.iter().map(|&class| class == NONE).collect();
            let components =
                Components::find(closed, 0..count as u32, |state| moves.of(state), |state| reversed.of(state));
            classes.count = 0;
            for members in components.iter() {
                members.iter().for_each(|&state| classes.of_states[state as usize] = classes.count as u32);
                classes.count += 1;
            }
            if (0..count as u32).all(|state| {
                moves.of(state).iter().all(|&next| classes.of(next as usize) == classes.of(state as usize))
            }) {
                return (classes.count > 0).then_some(classes);
            }
        }
    }

    #[inline]
    pub fn of(&self, column: usize) -> Option<usize> {
        self.of_states.get(column).filter(|&&class| class != NONE).map(|&class| class as usize)
    }

    /// The other states that a member can move to in a step that stays in its class and is free.
    fn free_moves<'s, S: Scalar>(&'s self, block: &'s Block<S>, state: usize) -> impl Iterator<Item = u32> + 's {
        block.rows(state).filter(move |_| self.of(state).is_some()).flat_map(move |row| {
            let (shape, columns) = (block.shape(row), block.columns(row));
            let counts = move |at: usize| block.counts(Some(self), state, row, at);
            let (can_stay, support) =
                (shape.can_avoid(counts) == Some(true), shape.polytope.map(|polytope| polytope.support(counts)));
            let usable = (0..if can_stay { columns.len() } else { 0 })
                .filter(move |&at| !counts(at) && support.as_ref().is_none_or(|support| support[at]));
            usable.map(move |at| columns[at]).filter(move |&next| next as usize != state)
        })
    }
}

impl<S: Scalar> Block<'_, S> {
    /// Whether the move at this position is anything but a free one to the state itself or within its class.
    #[inline]
    pub fn counts(&self, classes: Option<&Classes>, state: usize, row: usize, at: usize) -> bool {
        let next = self.columns(row)[at] as usize;
        let stays = next == state
            || classes.is_some_and(|classes| classes.of(state).is_some() && classes.of(state) == classes.of(next));
        !stays || self.discount.is_some() || self.is_costly(row, at)
    }
}
