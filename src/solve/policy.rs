//! An action for each state and an extreme point for each action, and the step that improves them.

use super::block::Block;
use super::classes::Classes;
use super::kernel::{dot, optimise, rounding, sum_pairs, vectorised};
use super::operator::{Scratch, Work, spilled};
use super::values::Values;
use crate::memory::{AHEAD, prefetch};
use crate::model::{Aim, Kind};
use crate::number::Scalar;

#[derive(Clone)]
pub struct Policy<S> {
    /// For each state, the first row of its action.
    pub choices: Vec<u32>,
    /// At the first row of each action, the row that it uses. Empty if no action has several.
    picks: Vec<u32>,
    /// One per entry. Empty if every row is one distribution.
    weights: Vec<S>,
    /// For each class, the member that all others move to for free.
    pub exits: Vec<u32>,
}

/// Who may change the policy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Movers {
    Both,
    Controller,
    Nature,
}

/// What becomes of the distribution that an action has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stance {
    /// It stays unless another is clearly better.
    Hold,
    /// The best one replaces it.
    Take,
    /// It stays, and the best one is only measured.
    Probe,
}

/// What a gain is measured against. Each suits one proof.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// The row's cost.
    Cost,
    /// The state's value, times the chance of a step that is no free loop.
    Value,
    /// The sum of the sizes of the residual's terms.
    Terms,
}

/// One round of improvement.
pub struct Round<'r, S> {
    pub block: &'r Block<'r, S>,
    pub values: &'r mut Values<S>,
    /// Whether each state takes its new value at once, so that a gain carries outward within the round.
    pub relaxes: bool,
    /// Whether it goes towards the exits instead.
    pub is_inward: bool,
    /// The entries' costs.
    pub costs: &'r [S],
    pub classes: Option<&'r Classes>,
    pub movers: Movers,
    pub unit: Unit,
    /// The policy changes only for a gain of more units than this. Without it, there is no policy yet.
    pub threshold: Option<&'r S>,
}

#[derive(Default)]
pub struct Progress {
    pub changes: usize,
    /// The largest gain, in units.
    pub gain: f64,
}

impl<S: Scalar> Policy<S> {
    /// The policy that is best for one step from `values`.
    pub fn greedy(block: &Block<S>, values: &mut Values<S>) -> Self {
        let mut policy = Self {
            choices: (0..block.len()).map(|state| block.rows(state).start as u32).collect(),
            picks: (0..if block.traits.has_mixtures { block.row_count() as u32 } else { 0 }).collect(),
            weights: vec![S::zero(); if block.traits.has_sets { block.entry_count() } else { 0 }],
            exits: Vec::new(),
        };
        let mut round = Round {
            block,
            values,
            relaxes: false,
            is_inward: false,
            costs: &block.entry_costs,
            classes: None,
            movers: Movers::Both,
            unit: Unit::Cost,
            threshold: None,
        };
        policy.improve(&mut round);
        policy
    }

    /// The row that the action with this first row uses.
    #[inline(always)]
    pub fn pick(&self, choice: usize) -> usize {
        self.picks.get(choice).map_or(choice, |&row| row as usize)
    }

    #[inline(always)]
    pub fn row(&self, state: usize) -> usize {
        self.pick(self.choices[state] as usize)
    }

    #[inline(always)]
    pub fn weights<'w>(&'w self, block: &'w Block<S>, row: usize) -> &'w [S] {
        let shape = block.shape(row);
        if shape.kind == Kind::Point { shape.lower } else { &self.weights[block.entries(row)] }
    }

    /// Starts loading the row's weights.
    #[inline(always)]
    pub fn fetch(&self, block: &Block<S>, row: usize) {
        prefetch(&self.weights, &[block.entries(row).start as u32]);
    }

    #[inline(always)]
    pub fn adopt(&mut self, block: &Block<S>, choice: usize, row: usize, weights: &[S]) {
        if let Some(pick) = self.picks.get_mut(choice) {
            *pick = row as u32;
        }
        if !self.weights.is_empty() {
            self.weights[block.entries(row).start..][..weights.len()].clone_from_slice(weights);
        }
    }

    /// The state that this one moves to for free in place of using a row.
    #[inline(always)]
    pub fn jump(&self, classes: Option<&Classes>, state: usize) -> Option<u32> {
        Some(*self.exits.get(classes?.of(state)?)?).filter(|&exit| exit as usize != state)
    }

    pub fn improve(&mut self, round: &mut Round<S>) -> Progress {
        let (mut scratch, mut progress) = (round.block.scratch(), Progress::default());
        let mut rivals: Vec<(f64, u32)> = self.exits.iter().map(|&exit| (0.0, exit)).collect();
        vectorised::<S, _>(
            #[inline(always)]
            || {
                for turn in 0..round.block.len() {
                    let state = if round.is_inward { round.block.len() - 1 - turn } else { turn };
                    round.block.fetch(
                        if round.is_inward { state.wrapping_sub(AHEAD) } else { state + AHEAD },
                        &round.values.main,
                    );
                    let jumps = self.jump(round.classes, state).is_some();
                    let (residual, gain) = self.improve_state(round, state, jumps, &mut scratch);
                    if round.relaxes && (progress.changes > 0 || gain.is_some() || round.is_inward) {
                        let value = round.values.extra.get_mut(state).unwrap_or(&mut round.values.main[state]);
                        *value = value.plus(&residual);
                    }
                    let Some(gain) = gain else { continue };
                    (progress.changes, progress.gain) = (progress.changes + 1, progress.gain.max(gain));
                    if let Some(class) = round
                        .classes
                        .and_then(|classes| classes.of(state))
                        .filter(|&class| jumps && gain >= rivals[class].0)
                    {
                        rivals[class] = (gain, state as u32);
                    }
                }
            },
        );
        self.exits = rivals.into_iter().map(|(_, exit)| exit).collect();
        progress
    }

    /// The state's new residual, and the gain if its step changes. A state that `jumps` has a residual of 0 to beat.
    #[inline(always)]
    fn improve_state(
        &mut self,
        round: &Round<S>,
        state: usize,
        jumps: bool,
        scratch: &mut Scratch<S>,
    ) -> (S, Option<f64>) {
        let (block, current) = (round.block, self.choices[state] as usize);
        let objective = block.objective;
        // A leader keeps a distribution for every action, since the controller answers to all of them.
        let holds_all = round.movers == Movers::Controller || objective.nature == objective.leader && block.is_game();
        let (mut held, mut gain, mut rival): (S, _, Option<(S, usize)>) = (S::zero(), None, None);
        for choice in block.choices(state) {
            let (first, is_current) = (choice.start, choice.start == current && !jumps);
            if !is_current && round.movers == Movers::Nature {
                continue;
            }
            let stance = match round.threshold {
                Some(_) if is_current || holds_all => Stance::Hold,
                Some(_) => Stance::Probe,
                None => Stance::Take,
            };
            let (residual, gained) = self.improve_choice(round, state, choice, stance, scratch);
            if is_current {
                (held, gain) = (residual, gained);
            } else if rival.as_ref().is_none_or(|(best, _)| objective.controller.prefers(&residual, best)) {
                rival = Some((residual, first));
            }
        }
        let aim = if jumps { objective.leader } else { objective.controller };
        if let Some((residual, first)) = rival
            && let Some(change) = round.change(aim, self.pick(first), &residual, &held)
        {
            if round.threshold.is_some() && !holds_all {
                self.take_best(round, state, first, scratch);
            }
            let row = self.pick(first);
            let keys = block.gains(block.columns(row), state, row, round.values, round.costs, &mut scratch.keys);
            if let Some(gained) = round.worth(state, row, keys, self.weights(block, row), &change) {
                self.choices[state] = first as u32;
                return (residual, Some(gain.map_or(gained, |gain| gain.max(gained))));
            }
        }
        (held, gain)
    }

    #[inline(never)]
    fn take_best(&mut self, round: &Round<S>, state: usize, first: usize, scratch: &mut Scratch<S>) {
        if let Some(rows) = round.block.choices(state).find(|rows| rows.start == first) {
            self.improve_choice(round, state, rows, Stance::Take, scratch);
        }
    }

    /// The action's residual after the rows have had their say, and their gain.
    #[inline(always)]
    fn improve_choice(
        &mut self,
        round: &Round<S>,
        state: usize,
        rows: std::ops::Range<usize>,
        stance: Stance,
        scratch: &mut Scratch<S>,
    ) -> (S, Option<f64>) {
        let (block, first, picked) = (round.block, rows.start, self.pick(rows.start));
        let aim: Aim = block.objective.nature;
        let (mut best, mut held, mut gain): (Option<S>, Option<S>, _) = (None, None, None);
        for turn in rows {
            // The row that is held goes first.
            let row = if turn == first {
                picked
            } else if turn == picked {
                first
            } else {
                turn
            };
            let is_held = stance == Stance::Hold && row == picked;
            block.on_row(
                row,
                scratch,
                #[inline(always)]
                |Work { shape, columns, keys, weights }| {
                    let (keys, drift) = (
                        &*block.gains(columns, state, row, round.values, round.costs, keys),
                        block.drift(state, row, round.values),
                    );
                    if is_held {
                        let kept =
                            if shape.kind == Kind::Point { shape.lower } else { &self.weights[block.entries(row)] };
                        held = Some(dot(keys, kept).over(shape.scale).plus(&drift));
                        best.clone_from(&held);
                        if round.movers == Movers::Controller || shape.kind == Kind::Point {
                            return;
                        }
                    }
                    let weights = optimise(&shape, keys, aim, weights, block.bits);
                    let offered = dot(keys, weights).over(shape.scale).plus(&drift);
                    if best.as_ref().is_some_and(|best| !aim.prefers(&offered, best)) {
                        return;
                    }
                    if let Some(held) = &held {
                        let change = round.change(aim, row, &offered, held);
                        let Some(gained) = change
                            .and_then(|change| round.worth(state, row, &spilled(keys), &spilled(weights), &change))
                        else {
                            return;
                        };
                        gain = Some(gained);
                    }
                    if stance != Stance::Probe {
                        self.adopt(block, first, row, weights);
                    }
                    best = Some(offered);
                },
            );
            if round.movers == Movers::Controller {
                break;
            }
        }
        (best.unwrap_or_else(S::zero), gain)
    }
}

impl<S: Scalar> Round<'_, S> {
    /// By how much a player prefers the residual that `row` offers, unless that is plainly too little.
    ///
    /// Where rows can be free, it must also be better than 0. A free loop offers exactly 0, and would
    /// otherwise beat a held residual that is nothing but rounding.
    #[inline(always)]
    fn change(&self, aim: Aim, row: usize, offered: &S, held: &S) -> Option<S> {
        let towards = |change: S| if aim == Aim::Max { change } else { change.negated() };
        let change = towards(offered.minus(held));
        match (self.threshold, self.unit) {
            (None, _) => Some(change).filter(S::is_above_zero),
            (Some(threshold), Unit::Cost) => (change > threshold.times(self.block.row_cost(row))).then_some(change),
            _ => Some(change.smaller(towards(offered.clone()))).filter(S::is_above_zero),
        }
    }

    /// The size of a change of the residual in units, if it is past both the threshold and rounding.
    #[inline(never)]
    fn worth(&self, state: usize, row: usize, keys: &[S], weights: &[S], change: &S) -> Option<f64> {
        let Some(threshold) = self.threshold else { return Some(0.0) };
        let block = self.block;
        let scale = block.shape(row).scale;
        let terms = sum_pairs(keys, weights, |key, weight| key.magnitude().times(weight))
            .over(scale)
            .plus(&block.drift(state, row, self.values).magnitude());
        let unit = match self.unit {
            Unit::Cost => block.row_cost(row).clone(),
            Unit::Terms => terms.clone(),
            Unit::Value => {
                let counted = (0..keys.len()).filter(|&at| block.counts(None, state, row, at));
                counted
                    .fold(S::zero(), |sum, at| sum.plus(&weights[at]))
                    .over(scale)
                    .times(&self.values.get(state).magnitude())
            }
        };
        let least = threshold.times(&unit).larger(rounding::<S>(keys.len(), block.bits).times(&terms));
        (*change > least)
            .then(|| if unit.is_above_zero() { change.to_wide().over(&unit.to_wide()).to_f64() } else { f64::INFINITY })
    }
}
