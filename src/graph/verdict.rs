//! Decides, for one bound of one query, where the value is 0, 1 or infinite.

use super::{Game, Move, Region};
use crate::model::{Aim, Bound, Cost, Measure, Model, Query};
use crate::number::{Rational, Scalar, Wide};

/// One bound of one query as an equation: `v = best over actions, best over rows, of Σ p (c + g v)`.
#[derive(Clone)]
pub struct Objective<'a> {
    pub model: &'a Model,
    pub query: &'a Query,
    pub bound: Bound,
    pub controller: Aim,
    pub nature: Aim,
    /// The player who must not stall: the minimiser if the target has to be reached, else the maximiser.
    pub leader: Aim,
    pub cost: Option<&'a Cost>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Positive and finite, and for a probability below 1.
    Open,
    Solved,
    Zero,
    One,
    Infinite,
}

pub struct Verdict {
    pub statuses: Vec<Status>,
    /// The searches that decided them, in order.
    pub proofs: Vec<Proof>,
}

/// A search by the players with the leader's aim.
pub enum Proof {
    /// The target, almost surely. Outside, a time is infinite; inside, a probability is 1.
    Arrival(Region),
    /// The target, almost surely and for nothing. Inside, the value is 0.
    FreeArrival(Region),
    /// A chance of the target or of a cost. Outside, the value is 0.
    Gain(Region),
    /// Costs for ever, or a chance of a state known to be infinite. Inside, the value is infinite.
    Endless(Region, Vec<bool>),
    /// A chance of the last region. Inside, the value is infinite.
    Risk(Region),
}

impl<'a> Objective<'a> {
    pub fn new(model: &'a Model, query: &'a Query, bound: Bound) -> Self {
        let nature = if bound == Bound::Lower { Aim::Min } else { Aim::Max };
        let must_arrive =
            !query.is_probability() && query.target.is_some() && query.discount.is_none() && query.horizons.is_none();
        let cost = if let Measure::Cost(index) = query.measure { Some(&model.costs[index]) } else { None };
        Self {
            model,
            query,
            bound,
            controller: query.controller.unwrap_or(nature),
            nature,
            leader: if must_arrive { Aim::Min } else { Aim::Max },
            cost,
        }
    }

    /// The game in which the players with the leader's aim help.
    pub fn game(&self) -> Game<'a> {
        Game {
            model: self.model,
            controller_helps: self.controller == self.leader,
            nature_helps: self.nature == self.leader,
        }
    }

    pub fn discount(&self) -> Option<&'a Rational> {
        self.query.discount.as_ref()
    }

    #[inline]
    fn is_costly(&self, row: usize, at: usize) -> bool {
        self.cost.map_or(self.query.measure == Measure::Time, |cost| {
            let entry = self.model.entries(row..row + 1).start + at;
            cost.of_row::<Wide>(row, self.bound, 0).is_above_zero()
                || cost.of_entry::<Wide>(entry, self.bound, 0).is_above_zero()
        })
    }

    /// Makes the moves that cost something mean `instead`, unless they are banned.
    #[inline]
    pub fn if_costly(&self, instead: Move, meant: Move, row: usize, at: usize) -> Move {
        if meant != Move::Banned && self.is_costly(row, at) { instead } else { meant }
    }

    /// The statuses of the states at which the query stops; all others are open.
    pub fn stops(&self) -> Vec<Status> {
        let mut statuses = vec![Status::Open; self.model.state_count()];
        self.query.stops().for_each(|state| statuses[state as usize] = Status::Zero);
        if self.query.is_probability() {
            self.query
                .target
                .iter()
                .flat_map(|target| target.iter())
                .for_each(|&state| statuses[state as usize] = Status::One);
        }
        statuses
    }

    pub fn decide(&self) -> Verdict {
        let (game, stops) = (self.game(), self.stops());
        let stops_at = |state: u32| stops[state as usize] != Status::Open;
        let as_is = |meant, _, _, _| meant;
        let mut verdict = Verdict { statuses: stops.clone(), proofs: Vec::new() };
        if self.leader == Aim::Min {
            let finite = game.almost_surely(stops_at, |_| false, as_is);
            verdict.settle(Status::Infinite, |state| !finite.contains(state));
            verdict.proofs.push(Proof::Arrival(finite));
            if self.cost.is_some() {
                let free = game.almost_surely(
                    stops_at,
                    |_| false,
                    |meant, row, at, _| self.if_costly(Move::Banned, meant, row, at),
                );
                verdict.settle(Status::Zero, |state| free.contains(state));
                verdict.proofs.push(Proof::FreeArrival(free));
            }
            return verdict;
        }
        let is_hit = |state: u32| stops[state as usize] == Status::One;
        let gain = game.possibly(is_hit, stops_at, |meant, row, at, _| self.if_costly(Move::Wanted, meant, row, at));
        verdict.settle(Status::Zero, |state| !gain.contains(state));
        let sure =
            self.query.is_probability().then(|| game.almost_surely(is_hit, |state| !gain.contains(state), as_is));
        verdict.proofs.push(Proof::Gain(gain));
        if let Some(sure) = sure {
            verdict.settle(Status::One, |state| sure.contains(state));
            verdict.proofs.push(Proof::Arrival(sure));
        }
        while !self.query.is_probability() && self.discount().is_none() {
            let known: Vec<bool> = verdict.statuses.iter().map(|&status| status == Status::Infinite).collect();
            let endless = game.almost_surely(
                |state| known[state as usize],
                stops_at,
                |meant, row, at, next| self.endless(&known, meant, row, at, next),
            );
            let risk = game.possibly(|state| endless.contains(state), stops_at, as_is);
            if !verdict.settle(Status::Infinite, |state| risk.contains(state)) {
                break;
            }
            verdict.proofs.extend([Proof::Endless(endless, known), Proof::Risk(risk)]);
        }
        verdict
    }

    /// What a move means in the search for endless costs.
    #[inline]
    pub fn endless(&self, known: &[bool], meant: Move, row: usize, at: usize, next: u32) -> Move {
        if known[next as usize] { Move::Winning } else { self.if_costly(Move::Wanted, meant, row, at) }
    }
}

impl Verdict {
    /// Gives `status` to the open states that it `applies` to, and says whether there were any.
    fn settle(&mut self, status: Status, applies: impl Fn(u32) -> bool) -> bool {
        let settled = (0..).zip(&mut self.statuses).filter(|(state, old)| **old == Status::Open && applies(*state));
        settled.map(|(_, old)| *old = status).count() > 0
    }
}
