//! A precise chain that attains one bound at every state.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::block::Block;
use super::classes::Classes;
use super::kernel::{dot, optimise};
use super::linear::Solver;
use super::operator::Scratch;
use super::policy::Policy;
use super::store::Store;
use super::values::Values;
use crate::graph::{Components, Move, Objective, Proof, Status, Verdict};
use crate::model::{Adjacency, Aim, Bound, Fit, Model, Shape};
use crate::number::{Arithmetic, Rational, Scalar, Wide};

/// For each state at which the query goes on, a row and its weights.
#[derive(Default)]
pub struct Witness {
    rows: Vec<Option<u32>>,
    /// One per entry of the model, on its row's scale.
    weights: Vec<Wide>,
    /// For each entry, `v(y) - v(x)` where the proof needed more digits of it than the values have,
    /// or else infinity. Empty while there is none.
    rises: Vec<Wide>,
    pub statuses: Vec<Status>,
    /// The components that were solved, each in the order of its places.
    pub(super) components: Components,
    /// For some large components, by their first states, a solver that has this very chain's factors.
    pub(super) solvers: FxHashMap<u32, Solver<f64>>,
}

impl Witness {
    pub fn rise(&self, entry: usize) -> Option<Wide> {
        self.rises.get(entry).copied().filter(|rise| !rise.is_infinite())
    }

    /// The row that the state takes, and its weights.
    pub fn step(&self, model: &Model, state: u32) -> Option<(usize, &[Wide])> {
        let row = self.rows[state as usize]? as usize;
        Some((row, &self.weights[model.entries(row..row + 1)]))
    }

    /// The moves that have a weight.
    pub fn moves(&self, model: &Model) -> Adjacency {
        Adjacency::collect(model.state_count(), |state| {
            let entries = self
                .step(model, state)
                .into_iter()
                .flat_map(|(row, weights)| model.successors(row).iter().zip(weights));
            entries.filter(|(_, weight)| weight.is_above_zero()).map(|(&next, _)| next)
        })
    }

    fn record<S: Scalar>(&mut self, block: &Block<S>, place: usize, row: usize, weights: &[S], store: &Store) {
        let (model, source, mut weights) = (block.objective.model, block.source(row), weights.iter());
        self.rows[block.states[place] as usize] = Some(source as u32);
        let unit = unit(model, source, block.shape(row).scale);
        for (entry, &next) in model.entries(source..source + 1).zip(model.successors(source)) {
            let weight = (store.statuses[next as usize] != Status::Infinite).then(|| weights.next()).flatten();
            self.weights[entry] = weight.map_or(Wide::ZERO, |weight| weight.to_wide().times(&unit));
        }
    }

    pub(super) fn record_policy<S: Scalar>(
        &mut self,
        block: &Block<S>,
        policy: &Policy<S>,
        classes: Option<&Classes>,
        values: &Values<S>,
        store: &Store,
    ) {
        if block.objective.bound == Bound::Lower && (!values.extra.is_empty() || S::ARITHMETIC >= Arithmetic::Big) {
            self.record_rises(block, values, store);
        }
        let mut policy = Cow::Borrowed(policy);
        classes.into_iter().for_each(|classes| policy.to_mut().route(block, classes));
        (0..block.len()).for_each(|place| {
            self.record(block, place, policy.row(place), policy.weights(block, policy.row(place)), store)
        });
    }

    fn record_rises<S: Scalar>(&mut self, block: &Block<S>, values: &Values<S>, store: &Store) {
        let model = block.objective.model;
        self.rises.resize(model.transition_count(), Wide::INFINITY);
        for (place, row) in (0..block.len()).flat_map(|place| block.rows(place).map(move |row| (place, row))) {
            let source = block.source(row);
            let entries = model
                .entries(source..source + 1)
                .zip(model.successors(source))
                .filter(|(_, next)| store.statuses[**next as usize] != Status::Infinite);
            for ((entry, _), &column) in entries.zip(block.columns(row)) {
                let rise = |part: &[S]| part.get(column as usize).map_or(S::zero(), |next| next.minus(&part[place]));
                self.rises[entry] = rise(&values.main).plus(&rise(&values.extra)).to_wide();
            }
        }
    }

    /// Records the best step of a block of one state.
    pub(super) fn record_best<S: Scalar>(
        &mut self,
        block: &Block<S>,
        values: &mut Values<S>,
        scratch: &mut Scratch<S>,
        store: &Store,
    ) {
        if block.row_count() > 1 {
            return self.record_policy(block, &Policy::greedy(block, values), None, values, store);
        }
        let keys = block.gains(block.columns(0), 0, 0, values, &block.entry_costs, &mut scratch.keys);
        self.record(
            block,
            0,
            0,
            optimise(&block.shape(0), keys, block.objective.nature, &mut scratch.weights, block.bits),
            store,
        );
    }

    /// Records steps for the states that the graph has decided, from the searches that decided them.
    pub(super) fn record_verdict(&mut self, objective: &Objective, verdict: &Verdict) {
        let (stops, arrives) = (objective.stops(), objective.leader == Aim::Min);
        self.statuses.clone_from(&verdict.statuses);
        self.rows.resize(stops.len(), None);
        self.weights.resize(objective.model.transition_count(), Wide::ZERO);
        for state in (0..stops.len() as u32).filter(|&state| stops[state as usize] == Status::Open) {
            let status = verdict.statuses[state as usize];
            for proof in verdict.proofs.iter().filter(|_| status != Status::Open) {
                match proof {
                    Proof::Arrival(region) if arrives && status == Status::Infinite => {
                        self.force(objective, state, false, |_, _, next| region.outward(state, next))
                    }
                    Proof::Arrival(region) if status == Status::One => {
                        self.force(objective, state, true, |_, _, next| region.inward(state, next))
                    }
                    Proof::FreeArrival(region) => self.force(objective, state, true, |row, at, next| {
                        objective.if_costly(Move::Banned, region.inward(state, next), row, at)
                    }),
                    Proof::Gain(region) if status == Status::Zero => {
                        self.force(objective, state, false, |row, at, next| {
                            objective.if_costly(Move::Wanted, region.outward(state, next), row, at)
                        })
                    }
                    Proof::Endless(region, known) if region.contains(state) => {
                        self.force(objective, state, true, |row, at, next| {
                            objective.endless(known, region.inward(state, next), row, at, next)
                        })
                    }
                    Proof::Risk(region) if region.contains(state) => {
                        self.force(objective, state, true, |_, _, next| region.inward(state, next))
                    }
                    _ => continue,
                }
                break;
            }
        }
    }

    /// Records a step that is good for the helpers if they `win`, and that is not if they do not.
    fn force(&mut self, objective: &Objective, state: u32, win: bool, mean: impl Fn(usize, usize, u32) -> Move) {
        let (model, game) = (objective.model, objective.game());
        let is_good = |mut rows: std::ops::Range<usize>| {
            if game.nature_helps {
                rows.any(|row| game.row_step(row, &mean))
            } else {
                rows.all(|row| game.row_step(row, &mean))
            }
        };
        let mut choices = model.choices(state).filter(|choice| is_good(choice.clone()) == win).flatten();
        let Some(row) = choices.find(|&row| game.row_step(row, &mean) == win) else { return };
        let is = |kind: Move| {
            let mean = &mean;
            move |at: usize| mean(row, at, model.successors(row)[at]) == kind
        };
        let has = |kind: Move| (0..model.successors(row).len()).any(is(kind));
        let (wanted, banned) = match win {
            true if has(Move::Winning) => (Some(Move::Winning), None),
            true => (Some(Move::Wanted), Some(Move::Banned)),
            false if has(Move::Banned) => (Some(Move::Banned), None),
            false => (None, Some(Move::Wanted)),
        };
        let (wanted, banned) =
            (|at| wanted.is_some_and(|kind| is(kind)(at)), |at| banned.is_some_and(|kind| is(kind)(at)));
        let weights: Vec<Wide> = match model.shape(row) {
            shape if shape.fit == Fit::Exact => steer(&shape, wanted, banned, 53).iter().map(f64::to_wide).collect(),
            _ => model.with_exact_shape(row, |shape| {
                steer(&shape, wanted, banned, 64)
                    .iter()
                    .map(|weight: &Rational| weight.to_wide().times(&unit(model, row, shape.scale)))
                    .collect()
            }),
        };
        self.rows[state as usize] = Some(row as u32);
        self.weights[model.entries(row..row + 1)].copy_from_slice(&weights);
    }
}

/// What turns a weight out of `scale` into one on the scale of the model's own row.
fn unit<S: Scalar>(model: &Model, row: usize, scale: &S) -> Wide {
    model.shape(row).scale.to_wide().over(&scale.to_wide())
}

/// Weights that give the `banned` entries as little as possible, and then the `wanted` ones as much.
pub(super) fn steer<S: Scalar>(
    shape: &Shape<S>,
    wanted: impl Fn(usize) -> bool,
    banned: impl Fn(usize) -> bool,
    bits: u32,
) -> Vec<S> {
    // In a polytope the penalty has to outweigh every trade, so it grows until it does.
    let mut penalty = S::from_f64(-2.0, bits);
    loop {
        let keys: Vec<S> = (0..shape.lower.len())
            .map(|at| if banned(at) { penalty.clone() } else { S::from_f64(wanted(at).into(), bits) })
            .collect();
        let mut buffer = keys.clone();
        let weights = optimise(shape, &keys, Aim::Max, &mut buffer, bits).to_vec();
        let marks: Vec<S> = (0..keys.len()).map(|at| S::from_f64(banned(at).into(), bits)).collect();
        penalty = penalty.times(&penalty).negated();
        if !dot(&weights, &marks).is_above_zero()
            || !penalty.in_range()
            || !shape.polytope.is_some_and(|polytope| polytope.can_avoid(&banned))
        {
            return weights;
        }
    }
}
