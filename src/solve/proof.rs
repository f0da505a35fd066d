//! The three proofs of a relative error. `docs/methods.md` gives each argument.
//!
//! A proof trusts nothing of the search: it checks residuals, rounding included, on the block itself.

use std::borrow::Cow;

use super::block::Block;
use super::classes::Classes;
use super::evaluate::Mode;
use super::kernel::rounding;
use super::policy::{Policy, Unit};
use super::policy_iteration::{Means, Search};
use super::settings::Setback;
use super::values::Values;
use crate::memory::AHEAD;
use crate::model::Aim;
use crate::number::Scalar;

impl<S: Scalar> Block<'_, S> {
    /// One sweep, if every row has a cost: where each residual is within `d` of its row's cost,
    /// the values are within `d` of the truth. Gives the least such `d`.
    pub fn residual_error(&self, values: &Values<S>) -> f64 {
        let (mut scratch, mut worst, zero) = (self.scratch(), S::zero(), S::zero());
        let aim = self.objective.controller;
        let picks_any_row = !self.traits.has_mixtures || aim == self.objective.nature;
        for state in 0..self.len() {
            self.fetch(state + AHEAD, &values.main);
            let mut bound =
                |row, side| self.residual_bound(state, row, values, side, &zero, &mut scratch).over(self.row_cost(row));
            let mut favourite: Option<(usize, S)> = None;
            let ahead = self.best(state, |row| {
                let offer = bound(row, aim);
                if favourite.as_ref().is_none_or(|(_, best)| aim.prefers(&offer, best)) {
                    favourite = Some((row, offer.clone()));
                }
                offer
            });
            // A player who picks among all rows does at least as well as with any one of them.
            let behind = match favourite.filter(|_| picks_any_row) {
                Some((row, _)) => bound(row, aim.opposite()),
                None => self.best(state, |row| bound(row, aim.opposite())),
            };
            let (above, below) = if aim == Aim::Max { (ahead, behind) } else { (behind, ahead) };
            // This comparison fails only if one of them is no number.
            worst =
                if below <= above { above.larger(below.negated()) } else { S::from_f64(1.0, self.bits) }.larger(worst);
        }
        Some(worst.approx() * (1.0 + 1e-9)).filter(|&error| error < 1.0).unwrap_or(f64::INFINITY)
    }

    /// For each state, whether its residual is surely on the inner side of 0, and whether strictly.
    fn signs<'v>(&'v self, values: &'v Values<S>, side: Aim, ease: S) -> impl Iterator<Item = (bool, bool)> + 'v {
        let mut scratch = self.scratch();
        (0..self.len()).map(move |state| {
            self.fetch(state + AHEAD, &values.main);
            let bound = self.best(state, |row| self.residual_bound(state, row, values, side, &ease, &mut scratch));
            let inward = if side == Aim::Max { bound.negated() } else { bound };
            (inward >= S::zero(), inward > S::underflow())
        })
    }

    /// The matrix-forest test, for a block without free loops: if changing each term by the share
    /// `ε` can give each residual either sign, the error is at most `((1 + ε) / (1 - ε))^n - 1`.
    pub fn forest_error(&self, values: &Values<S>, goal: f64) -> f64 {
        let passes = |ease: &f64| {
            [Aim::Min, Aim::Max]
                .into_iter()
                .all(|side| self.signs(values, side, S::from_f64(*ease, self.bits)).all(|(holds, _)| holds))
        };
        let ease = [1e-6, 1e-3, 1.0].map(|share| share * self.forest_ease(goal)).into_iter().find(passes);
        ease.map_or(f64::INFINITY, |ease| (2.01 * ease * (self.len() + 1) as f64).exp_m1())
    }

    /// The largest `ε` that proves `goal`.
    pub fn forest_ease(&self, goal: f64) -> f64 {
        goal.min(0.01) / (2.1 * (self.len() + 1) as f64)
    }

    /// Whether `values` are all at least the truth, for `Aim::Max`, or all at most.
    ///
    /// On the side that the leader's strategy has to guarantee, a free loop would pass with any
    /// constant; there the residual must be strict, at one member of each class at least.
    fn is_bound(&self, values: &Values<S>, side: Aim, classes: Option<&Classes>) -> bool {
        let needs_strict = side != self.objective.leader;
        let mut strict: Vec<Option<(bool, S)>> = vec![None; classes.map_or(0, |classes| classes.count)];
        let holds = self.signs(values, side, S::zero()).enumerate().all(|(state, (holds, is_strict))| {
            match classes.and_then(|classes| classes.of(state)) {
                Some(class) if needs_strict => {
                    let (any, value) = strict[class].get_or_insert_with(|| (false, values.get(state)));
                    *any |= is_strict;
                    *value == values.get(state)
                }
                _ => holds && (is_strict || !needs_strict),
            }
        });
        holds && strict.into_iter().flatten().all(|(any, _)| any)
    }

    /// The block in which the players with this aim keep to `policy`.
    pub fn with_fixed(&self, aim: Aim, policy: &Policy<S>) -> Self {
        let choices = (0..self.len()).flat_map(|state| self.choices(state).map(move |choice| (state, choice)));
        let choices = choices.filter(|(state, choice)| {
            self.objective.controller != aim || policy.choices[*state] as usize == choice.start
        });
        if self.objective.nature == aim {
            self.restricted(choices.map(|(state, choice)| {
                (state, policy.pick(choice.start), true, Some(policy.weights(self, policy.pick(choice.start))))
            }))
        } else {
            self.restricted(
                choices
                    .flat_map(|(state, choice)| choice.clone().map(move |row| (state, row, row == choice.start, None))),
            )
        }
    }
}

/// Vectors that the true values are proven to lie between.
pub struct Enclosure<S> {
    pub lower: Vec<S>,
    pub upper: Vec<S>,
}

impl<S: Scalar> Enclosure<S> {
    /// The relative error of `values`.
    pub fn error(&self, values: &[S]) -> f64 {
        let error = |((lower, upper), value): ((&S, &S), &S)| match lower.is_above_zero() {
            true => upper.minus(value).larger(value.minus(lower)).over(lower).approx() * (1.0 + 1e-9),
            false => f64::INFINITY,
        };
        self.lower.iter().zip(&self.upper).zip(values).map(error).fold(0.0, f64::max)
    }
}

impl<S: Scalar> Search<'_, S> {
    /// The smallest bonus that outweighs rounding.
    pub fn least_bonus(&self) -> S {
        rounding::<S>(self.block.traits.longest_row + 8, self.block.bits).times(&S::from_f64(16.0, self.block.bits))
    }

    /// Two vectors, from the problems in which each step earns, or pays, the share `bonus` of its state's value.
    pub fn enclose(&mut self, centre: &Values<S>, bonus: &S) -> Result<Enclosure<S>, Setback> {
        let (block, leader) = (self.block, self.block.objective.leader);
        self.means = Means { watch: &|_| (), ..self.means };
        let guaranteed = self.shifted(centre, bonus, leader.opposite())?;
        let fixed = (block.is_game() && block.traits.may_stall)
            .then(|| block.with_fixed(leader.opposite(), &Policy::greedy(block, &mut centre.clone())));
        let conceded = match &fixed {
            Some(fixed) => {
                Search::new(fixed, centre.clone(), Mode::Plain, self.means).shifted(centre, bonus, leader)?
            }
            None => self.shifted(centre, bonus, leader)?,
        };
        self.spend_pass(4.0)?;
        if !block.is_bound(&guaranteed, leader.opposite(), self.classes.as_ref())
            || !block.is_bound(&conceded, leader, None)
        {
            return Err(Setback::Stiff);
        }
        let (lower, upper) = if leader == Aim::Max { (guaranteed, conceded) } else { (conceded, guaranteed) };
        Ok(Enclosure { lower: lower.main[..block.len()].to_vec(), upper: upper.main[..block.len()].to_vec() })
    }

    fn shifted(&mut self, centre: &Values<S>, bonus: &S, side: Aim) -> Result<Values<S>, Setback> {
        let block = self.block;
        let mut costs = block.entry_costs.clone();
        costs.resize(block.entry_count(), S::zero());
        for state in 0..block.len() {
            let amount = centre.main[state].times(&if side == Aim::Max { bonus.clone() } else { bonus.negated() });
            for row in block.rows(state) {
                let counted = costs[block.entries(row)]
                    .iter_mut()
                    .enumerate()
                    .filter(|&(at, _)| block.counts(self.classes.as_ref(), state, row, at));
                counted.for_each(|(_, cost)| *cost = cost.plus(&amount));
            }
        }
        (self.costs, self.unit, self.threshold) =
            (Cow::Owned(costs), Unit::Value, bonus.times(&S::from_f64(0.25, block.bits)));
        self.converge()?;
        Ok(self.values.clone())
    }
}
