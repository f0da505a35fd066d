//! Makes a policy proper: under it, the chain leaves the block. Only then has it a linear system.

use super::block::Block;
use super::classes::Classes;
use super::kernel::{dot, optimise};
use super::policy::Policy;
use crate::graph::Worklist;
use crate::model::{Adjacency, Aim};
use crate::number::Scalar;

/// What a player does in the search for a way out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Keep,
    /// Keeps to the policy where that leads out, and changes it elsewhere.
    Help,
    Oppose,
}

/// What counts as a way out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Exit,
    /// An exit, or a move that costs something.
    AnyChange,
    /// A move that costs something, or an exit to a value above 0.
    Gain,
}

/// Grows the set of states that have a way out, from the known values backwards.
struct Escape<'e, S> {
    block: &'e Block<'e, S>,
    classes: Option<&'e Classes>,
    goal: Goal,
    out: Vec<bool>,
    order: Vec<u32>,
}

impl<S: Scalar> Policy<S> {
    /// Changes the policy where it stalls, and says whether that worked. If `against_all`, the
    /// leader is made safe from every answer, not only the follower's present one.
    pub fn make_proper(&mut self, block: &Block<S>, classes: Option<&Classes>, against_all: bool) -> bool {
        let (traits, objective) = (block.traits, block.objective);
        // A maximiser who never gains has the value 0, from which improvement would spread a state at a time.
        let seeks_gain = objective.leader == Aim::Max && traits.has_free_rows && block.leader_has_a_say();
        if !(traits.may_stall || seeks_gain && against_all) {
            return true;
        }
        let (mut goal, mut helpers) = (if seeks_gain { Goal::Gain } else { Goal::Exit }, [Role::Help; 2]);
        if block.is_game() {
            if against_all {
                let leads = [objective.controller, objective.nature].map(|aim| aim == objective.leader);
                let is_safe = objective.leader == Aim::Max && !seeks_gain
                    || Escape::new(block, None, goal)
                        .run(self, leads.map(|leads| if leads { Role::Help } else { Role::Oppose }));
                if !is_safe || !traits.may_stall {
                    return is_safe;
                }
                helpers = leads.map(|leads| if leads { Role::Keep } else { Role::Help });
            }
            // A minimiser who follows may still be in a loop that costs something, and must be led out of it.
            goal = Goal::Exit;
        }
        if !self.exits.is_empty() && Escape::new(block, classes, goal).run(self, [Role::Keep; 2]) {
            return true;
        }
        let mut escape = Escape::new(block, None, goal);
        let is_proper = escape.run(self, helpers);
        self.exits = vec![0; classes.map_or(0, |classes| classes.count)];
        for &state in escape.order.iter().rev() {
            if let Some(class) = classes.and_then(|classes| classes.of(state as usize)) {
                self.exits[class] = state;
            }
        }
        is_proper
    }

    /// Gives the members of each class rows that lead to its exit for nothing, in place of the jump.
    pub fn route(&mut self, block: &Block<S>, classes: &Classes) {
        let mut out: Vec<bool> = (0..block.len()).map(|state| self.jump(Some(classes), state).is_none()).collect();
        let predecessors = Adjacency::reversed(block.len(), |state| block.neighbours(state));
        worklist(block, &predecessors).spread(0..block.len() as u32, |state| {
            let state = state as usize;
            let rows = block
                .choices(state)
                .filter(|_| !out[state])
                .flat_map(|choice| choice.clone().map(move |row| (choice.start, row)));
            for (choice, row) in rows.collect::<Vec<_>>() {
                let (leaves, nears) = (
                    |at: usize| block.counts(Some(classes), state, row, at),
                    |at: usize| out.get(block.columns(row)[at] as usize) == Some(&true),
                );
                let weights = super::witness::steer(&block.shape(row), nears, leaves, block.bits);
                if (0..weights.len()).all(|at| !leaves(at) || !weights[at].is_above_zero())
                    && (0..weights.len()).any(|at| nears(at) && weights[at].is_above_zero())
                {
                    self.adopt(block, choice, row, &weights);
                    (self.choices[state], out[state]) = (choice as u32, true);
                    return true;
                }
            }
            false
        });
        self.exits.clear();
    }
}

impl<S: Scalar> Block<'_, S> {
    /// Whether it is certain that no policy can stay in the block for nothing.
    pub fn has_no_free_loops(&self, policy: &mut Policy<S>) -> bool {
        !self.traits.may_stall
            || !self.traits.has_free_rows
            || Escape::new(self, None, Goal::AnyChange).run(policy, [Role::Oppose; 2])
    }
}

fn worklist<'w, S: Scalar>(block: &Block<S>, predecessors: &'w Adjacency) -> Worklist<'w> {
    Worklist::new(predecessors, (0..block.len() as u32).map(|state| block.neighbours(state).len()))
}

impl<'e, S: Scalar> Escape<'e, S> {
    fn new(block: &'e Block<'e, S>, classes: Option<&'e Classes>, goal: Goal) -> Self {
        Self { block, classes, goal, out: vec![false; block.len()], order: Vec::with_capacity(block.len()) }
    }

    /// Whether all states have a way out, given the roles of the controller and of nature.
    fn run(&mut self, policy: &mut Policy<S>, roles: [Role; 2]) -> bool {
        let (block, kept) = (self.block, roles.map(|role| if role == Role::Help { Role::Keep } else { role }));
        // States are numbered from the exits, so a few passes mostly find them all.
        let mut stuck: Vec<u32> = (0..block.len() as u32).collect();
        loop {
            let before = stuck.len();
            stuck.retain(|&state| !self.join(policy, state as usize, kept));
            if stuck.is_empty() {
                return true;
            } else if stuck.len() > before - before.div_ceil(8) {
                break;
            }
        }
        let jumps: Vec<Option<u32>> = (0..block.len()).map(|state| policy.jump(self.classes, state)).collect();
        let moves = |state: u32| {
            if jumps[state as usize].is_some() { jumps[state as usize].as_slice() } else { block.neighbours(state) }
        };
        let predecessors = Adjacency::reversed(block.len(), moves);
        let mut worklist = worklist(block, &predecessors);
        for roles in [kept, roles] {
            worklist.spread(stuck.iter().copied(), |state| self.join(policy, state as usize, roles));
        }
        self.order.len() == block.len()
    }

    fn join(&mut self, policy: &mut Policy<S>, state: usize, [controller, nature]: [Role; 2]) -> bool {
        if self.out[state] {
            return false;
        }
        let (block, current) = (self.block, policy.choices[state] as usize);
        let mut held = block.choices(state).filter(|choice| choice.start == current);
        self.out[state] = match (policy.jump(self.classes, state), controller) {
            (Some(exit), _) => self.out[exit as usize],
            (None, Role::Oppose) => block.choices(state).all(|choice| self.leads_out(policy, choice, nature)),
            (None, Role::Keep) => held.any(|choice| self.leads_out(policy, choice, nature)),
            (None, Role::Help) => {
                let found =
                    held.chain(block.choices(state)).find(|choice| self.leads_out(policy, choice.clone(), nature));
                found.map(|choice| policy.choices[state] = choice.start as u32).is_some()
            }
        };
        self.order.extend(self.out[state].then_some(state as u32));
        self.out[state]
    }

    fn leads_out(&self, policy: &mut Policy<S>, mut rows: std::ops::Range<usize>, nature: Role) -> bool {
        let (block, choice, picked) = (self.block, rows.start, policy.pick(rows.start));
        let is_out = |row: usize, at: usize| {
            let column = block.columns(row)[at] as usize;
            let is_there = self
                .out
                .get(column)
                .copied()
                .unwrap_or_else(|| self.goal != Goal::Gain || block.known[column - block.len()].is_above_zero());
            is_there || self.goal != Goal::Exit && block.is_costly(row, at)
        };
        if nature == Role::Oppose {
            return rows.all(|row| block.shape(row).can_avoid(|at| is_out(row, at)) == Some(false));
        }
        if policy
            .weights(block, picked)
            .iter()
            .enumerate()
            .any(|(at, weight)| weight.is_above_zero() && is_out(picked, at))
        {
            return true;
        }
        nature == Role::Help
            && rows.any(|row| {
                let keys: Vec<S> =
                    (0..block.columns(row).len()).map(|at| S::from_f64(is_out(row, at).into(), block.bits)).collect();
                let mut buffer = keys.clone();
                let weights = optimise(&block.shape(row), &keys, Aim::Max, &mut buffer, block.bits);
                let leads_out = dot(weights, &keys).is_above_zero();
                if leads_out {
                    policy.adopt(block, choice, row, weights);
                }
                leads_out
            })
    }
}
