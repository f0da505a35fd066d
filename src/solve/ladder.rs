//! Solves one component in the cheapest arithmetic that can prove it.

use std::any::Any;
use std::cell::RefCell;

use super::block::Block;
use super::evaluate::Mode;
use super::linear::Solver;
use super::order::Order;
use super::policy::Unit;
use super::policy_iteration::{Means, Search};
use super::settings::{Budget, Method, Setback, Settings, Stop};
use super::store::{Grade, Store, compound};
use super::value_iteration::iterate;
use super::values::Values;
use super::witness::Witness;
use crate::graph::Objective;
use crate::model::Bound;
use crate::number::{Arithmetic, Big, Rational, Scalar, Wide};

/// Big floats give way to rationals after this many doublings of their precision.
const DOUBLINGS: u32 = 6;
/// Only components of more states than this leave their factors to a witness.
const LENDER: usize = 1000;

pub struct Ladder<'a> {
    pub objective: &'a Objective<'a>,
    pub settings: &'a Settings,
    pub budget: &'a Budget<'a>,
    pub order: &'a Order<'a>,
    pub store: &'a mut Store,
    pub witness: Option<&'a mut Witness>,
    /// The error that this component may add.
    pub goal: f64,
    /// The iterates of the last attempt, at the places that are `traced`.
    pub trace: &'a RefCell<Vec<Vec<Wide>>>,
    pub traced: &'a [u32],
    pub report: Report,
    /// The best values of the attempts that fell short, with their error.
    pub fallback: Option<(Vec<Big>, f64)>,
}

/// How a component was solved.
#[derive(Clone, Copy, Debug, Default)]
pub struct Report {
    pub iterations: u64,
    pub arithmetic: Arithmetic,
    pub stop: Option<Stop>,
}

impl Ladder<'_> {
    /// Stores the component's values: proven to the goal, or else with their true error.
    pub fn solve(mut self) -> Report {
        if let Err(stop) = self.climb() {
            let (values, error) = self.fallback.take().unwrap_or((Vec::new(), f64::INFINITY));
            // The search may not have reached a state yet, but its value is not 0.
            let unknown = Big::from_f64(1e-300, 64);
            for (place, &state) in self.order.states.iter().enumerate() {
                self.store.set(
                    state,
                    values.get(place).filter(|value| value.is_above_zero()).unwrap_or(&unknown),
                    error,
                );
            }
            self.report.stop = Some(stop);
        }
        self.report
    }

    fn climb(&mut self) -> Result<(), Stop> {
        let outcome = self.in_floats();
        let outcome = match outcome {
            Err(Setback::Stiff | Setback::Range) if self.store.grade() != Grade::Exact => self.in_big_floats(),
            other => other,
        };
        match outcome {
            Err(Setback::Stiff | Setback::Range) => self.attempt::<Rational>(Mode::Plain, 64),
            other => other,
        }
        .map_err(|setback| if let Setback::Stop(stop) = setback { stop } else { Stop::Budget })
    }

    fn in_floats(&mut self) -> Result<(), Setback> {
        let modes = if self.settings.method == Method::ValueIteration && self.store.grade() != Grade::Exact {
            &[Mode::Plain][..]
        } else {
            &[Mode::Plain, Mode::Anchored]
        };
        let (mut outcome, mut is_wide) = (Err(Setback::Stiff), false);
        for &mode in modes.iter().filter(|_| self.goal > 1e-15).collect::<Vec<_>>() {
            if !is_wide {
                outcome = self.attempt::<f64>(mode, 53);
                is_wide = outcome == Err(Setback::Range);
            }
            // Times that overflow are far too long for plain numbers of any range.
            if is_wide
                && (mode == Mode::Anchored
                    || modes.len() == 1
                    || self.objective.query.measure != crate::model::Measure::Time)
            {
                outcome = self.attempt::<Wide>(mode, 53);
            }
            let is_good_start = self.store.grade() == Grade::Exact
                && self.fallback.as_ref().is_some_and(|(_, error)| *error <= self.goal);
            if is_good_start || !matches!(outcome, Err(Setback::Stiff | Setback::Range)) {
                break;
            }
        }
        outcome
    }

    fn in_big_floats(&mut self) -> Result<(), Setback> {
        // A residual needs as many digits as the values span.
        let sizes = self.fallback.iter().flat_map(|(values, _)| values).map(Big::top).filter(|&top| top > i64::MIN / 8);
        let span = if self.objective.query.is_probability() { 0 } else { sizes.max().unwrap_or(0).max(0) };
        let first = (span + 128).min(1 << 24) as u32;
        for bits in (0..=DOUBLINGS).map(|doublings| first << doublings) {
            match self.attempt::<Big>(Mode::Plain, bits) {
                Err(Setback::Stiff | Setback::Range) => {}
                other => return other,
            }
        }
        Err(Setback::Stiff)
    }

    fn attempt<S: Scalar>(&mut self, mode: Mode, bits: u32) -> Result<(), Setback> {
        let entries: usize = self.order.states.iter().map(|&state| self.objective.model.neighbours(state).len()).sum();
        let number = (size_of::<S>() + if bits > 128 { bits as usize / 8 } else { 0 }) as f64;
        let needed = self.order.states.len() as f64 * (40.0 + 10.0 * number) + entries as f64 * (8.0 + 2.0 * number);
        crate::memory::reserve(needed).map_err(Stop::Memory)?;
        let mut block = Block::<S>::new(self.objective, bits);
        block.load(self.order.states, &self.order.ranks, self.store);
        if block.traits.out_of_range {
            return Err(Setback::Range);
        }
        let (trace, traced) = (self.trace, self.traced);
        trace.borrow_mut().clear();
        let watch = |value: &dyn Fn(usize) -> Wide| {
            if !traced.is_empty() && trace.borrow().len() * traced.len() < 10_000_000 {
                trace.borrow_mut().push(traced.iter().map(|&place| value(place as usize)).collect());
            }
        };
        let means = Means { settings: self.settings, budget: self.budget, watch: &watch };
        // Rounding the known values on the way in, and a pair of numbers on the way out.
        let conversions = 2.0 * S::roundoff(bits).approx();
        let (guess, goal) = (self.guess(&block), self.goal - conversions);
        let (values, error, stop) = if self.settings.method == Method::ValueIteration
            && self.store.grade() != Grade::Exact
            && S::ARITHMETIC != Arithmetic::Exact
        {
            let end = iterate(&block, guess, goal, means)?;
            self.report.iterations = end.sweeps;
            (end.values, end.error, end.stop)
        } else {
            self.search(Search::new(&block, guess, mode, means), goal)?
        };
        self.report.arithmetic = S::ARITHMETIC;
        let total = compound(block.traits.inherited, error + conversions);
        if error <= goal && (self.store.grade() != Grade::Exact || S::ARITHMETIC == Arithmetic::Exact) {
            self.order
                .states
                .iter()
                .enumerate()
                .for_each(|(place, &state)| self.store.set(state, &values.get(place), total));
            return Ok(());
        }
        if self.fallback.as_ref().is_none_or(|(_, old)| total <= *old) {
            let fine =
                |part: &[S], place: usize| part.get(place).map_or(Big::zero(), |value| value.convert(bits.max(256)));
            self.fallback = Some((
                (0..block.len()).map(|place| fine(&values.main, place).plus(&fine(&values.extra, place))).collect(),
                total.max(1e-70),
            ));
        }
        Err(stop.map_or(Setback::Stiff, Setback::Stop))
    }

    /// Policy iteration and its proof: the values, their error, and what cut it short.
    fn search<S: Scalar>(
        &mut self,
        mut search: Search<S>,
        goal: f64,
    ) -> Result<(Values<S>, f64, Option<Stop>), Setback> {
        let (block, is_anchored) = (search.block, search.evaluator.mode == Mode::Anchored);
        let number = |value: f64| S::from_f64(value, block.bits);
        if is_anchored && !block.has_no_free_loops(&mut search.policy) {
            return Err(Setback::Stiff);
        }
        // A large block may well be solved iteratively, and then each digit has a price.
        let is_thrifty =
            block.len() > 200 && self.settings.method == Method::Auto && self.store.grade() != Grade::Exact;
        let rough = (block.len() > 200 && S::ARITHMETIC == Arithmetic::Double)
            .then(|| number(goal * 1e-5))
            .filter(|bonus| *bonus > search.least_bonus());
        (search.unit, search.threshold) = match S::ARITHMETIC {
            Arithmetic::Exact => (Unit::Cost, S::zero()),
            _ if is_anchored => (Unit::Terms, number(block.forest_ease(goal) / 8.0)),
            _ if block.traits.has_free_rows => (Unit::Value, rough.clone().unwrap_or_else(|| search.least_bonus())),
            _ => (Unit::Cost, number(if is_thrifty { goal / 3.0 } else { goal.min(1e-7) / 8.0 })),
        };
        // The visits under the upper chain can use its factors.
        let lends = self.witness.is_some()
            && self.objective.bound == Bound::Upper
            && block.len() > LENDER
            && !is_anchored
            && !block.traits.has_free_rows;
        search.evaluator.solver.keeps_factors |= lends;
        let stop = match search.converge() {
            Err(Setback::Stop(stop)) if search.solves > 0 => Some(stop),
            other => other.map(|()| None)?,
        };
        self.report.iterations = search.solves - 1;
        if let Some(witness) = &mut self.witness {
            witness.record_policy(block, &search.policy, search.classes.as_ref(), &search.values, self.store);
            witness.solvers.remove(&block.states[0]);
            if let Some(solver) = (&mut search.evaluator.solver as &mut dyn Any)
                .downcast_mut::<Solver<f64>>()
                .filter(|solver| lends && solver.has_factors())
            {
                witness.solvers.insert(block.states[0], std::mem::replace(solver, Solver::new(false, 53)));
            }
        }
        let mut error = match S::ARITHMETIC {
            Arithmetic::Exact if stop.is_none() => return Ok((search.values, 0.0, None)),
            _ if block.traits.has_free_rows => f64::INFINITY,
            _ => block.residual_error(&search.values),
        };
        if is_anchored && error > goal {
            error = error.min(block.forest_error(&search.values, goal));
        }
        if is_anchored || !block.traits.has_free_rows || S::ARITHMETIC == Arithmetic::Exact {
            return Ok((search.values, error, stop));
        }
        let mut values = search.values.clone();
        for bonus in rough.into_iter().chain([search.least_bonus()]) {
            match search.enclose(&values, &bonus) {
                Ok(enclosure) => {
                    if enclosure.error(&values.main) > goal && stop.is_none() {
                        let middles = enclosure
                            .lower
                            .iter()
                            .zip(&enclosure.upper)
                            .map(|(lower, upper)| lower.plus(upper).times(&number(0.5)));
                        values = Values::new(block, middles);
                    }
                    error = enclosure.error(&values.main);
                }
                Err(Setback::Stop(stop)) => return Ok((values, error, Some(stop))),
                Err(_) => {}
            }
            if error <= goal {
                break;
            }
        }
        Ok((values, error, stop))
    }

    /// Values to take the first policy from.
    fn guess<S: Scalar>(&self, block: &Block<S>) -> Values<S> {
        match self.fallback.as_ref().filter(|_| S::ARITHMETIC >= Arithmetic::Big) {
            Some((values, _)) => Values::new(block, values.iter().map(|value| value.convert(block.bits))),
            None => block.guess(),
        }
    }
}
