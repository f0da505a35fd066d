//! The values after 0, 1, 2 … steps, with a running bound on their rounding error.

use super::block::Block;
use super::kernel::rounding;
use super::operator::Scratch;
use super::settings::{Budget, Stop};
use super::store::{Grade, Store, compound};
use crate::graph::{Objective, Status, reachable};
use crate::number::{Arithmetic, Scalar, Wide};

pub struct Sweeps<'a, S> {
    store: Store,
    states: Vec<u32>,
    careful: Option<Stage<'a, S>>,
    /// Does the sweeps of wide numbers while all values fit in doubles, after scaling by `lift`.
    quick: Option<Stage<'a, f64>>,
    is_quick: bool,
    lift: Wide,
    objective: &'a Objective<'a>,
    bits: u32,
    pub steps: u64,
    pub error: f64,
}

struct Stage<'a, S> {
    block: Block<'a, S>,
    current: Vec<S>,
    previous: Vec<S>,
    scratch: Scratch<S>,
}

/// Whether a double is so far inside the range that one more step cannot leave it unnoticed.
#[inline(always)]
fn is_safe(value: f64) -> bool {
    (value == 0.0) | (1e-150..1e240).contains(&value)
}

impl<'a, S: Scalar> Stage<'a, S> {
    fn new(objective: &'a Objective<'a>, states: &[u32], store: &Store, lift: Wide, bits: u32) -> Self {
        let mut block = Block::<S>::new(objective, bits);
        block.load(states, &[], store);
        let lifted = block.known.iter().map(|known| known.times(&lift.convert(bits)));
        let current: Vec<S> = states.iter().map(|_| S::zero()).chain(lifted).collect();
        Self { previous: current.clone(), current, scratch: block.scratch(), block }
    }

    /// One sweep. Gives the relative error that it adds.
    fn advance(&mut self, budget: &Budget) -> Result<f64, Stop> {
        let size = if S::ARITHMETIC == Arithmetic::Exact {
            self.current.iter().map(|value| value.convert::<crate::number::Rational>(0).bit_length()).max()
        } else {
            None
        };
        budget.spend(
            (self.block.pass_cost() + 16.0)
                * size.map_or(1.0, |bits| Budget::rate::<S>(bits as u32) / Budget::rate::<S>(64)),
        )?;
        std::mem::swap(&mut self.current, &mut self.previous);
        let Self { block, current, previous, scratch } = self;
        let doubt = block.sweep(previous, current, scratch);
        Ok(rounding::<S>(block.traits.longest_row, block.bits).approx() + doubt)
    }
}

impl<'a, S: Scalar> Sweeps<'a, S> {
    pub fn new(objective: &'a Objective<'a>, reported: &[u32], bits: u32) -> Self {
        let mut store = Store::new(objective.stops(), Grade::Float);
        let closed = store.statuses.iter().map(|&status| status != Status::Open).collect();
        let mut states = reachable(closed, reported.iter().copied(), |state| objective.model.neighbours(state));
        states.sort_unstable();
        states.iter().zip(0..).for_each(|(&state, place)| store.places[state as usize] = place);
        let lift = if objective.query.is_probability() { Wide::from_parts(1.0, 780) } else { Wide::ONE };
        let quick = (S::ARITHMETIC == Arithmetic::Wide)
            .then(|| Stage::new(objective, &states, &store, lift, 53))
            .filter(|stage| !stage.block.traits.out_of_range);
        let careful = quick.is_none().then(|| Stage::new(objective, &states, &store, Wide::ONE, bits));
        Self { store, states, careful, is_quick: quick.is_some(), quick, lift, objective, bits, steps: 0, error: 0.0 }
    }

    /// The work of one sweep.
    pub fn cost(&self) -> f64 {
        self.quick
            .as_ref()
            .map(|stage| stage.block.pass_cost())
            .or(self.careful.as_ref().map(|stage| stage.block.pass_cost()))
            .unwrap_or(0.0)
            + 16.0
    }

    pub fn advance(&mut self, budget: &Budget) -> Result<(), Stop> {
        let mut added = 0.0;
        if let Some(quick) = self.quick.as_mut().filter(|_| self.is_quick) {
            added = quick.advance(budget)?;
            self.is_quick = quick.current.iter().fold(true, |all, &value| all & is_safe(value));
            if !self.is_quick {
                let careful = self
                    .careful
                    .get_or_insert_with(|| Stage::new(self.objective, &self.states, &self.store, Wide::ONE, self.bits));
                careful.current =
                    quick.previous.iter().map(|value| value.to_wide().over(&self.lift).convert(self.bits)).collect();
            }
        }
        if let Some(careful) = self.careful.as_mut().filter(|_| !self.is_quick) {
            added = careful.advance(budget)?;
            if let Some(quick) = self.quick.as_mut().filter(|_| self.steps.is_multiple_of(16)) {
                let lifted = careful
                    .current
                    .iter()
                    .map(|value| value.to_wide().times(&self.lift).as_f64().filter(|&value| is_safe(value)));
                self.is_quick = lifted.collect::<Option<Vec<f64>>>().map(|values| quick.current = values).is_some();
            }
        }
        (self.steps, self.error) = (self.steps + 1, compound(self.error, added));
        Ok(())
    }

    /// Whether it is certain that no further step changes anything.
    pub fn has_ended(&self) -> bool {
        self.states.is_empty()
            || S::ARITHMETIC == Arithmetic::Exact
                && self.steps > 0
                && self.careful.as_ref().is_some_and(|stage| stage.current == stage.previous)
    }

    #[inline]
    pub fn value(&self, state: u32) -> S {
        let place = self.store.places[state as usize] as usize;
        match (&self.quick, &self.careful) {
            _ if self.store.statuses[state as usize] != Status::Open => self.store.get(state, self.bits),
            (Some(quick), _) if self.is_quick => quick.current[place].to_wide().over(&self.lift).convert(self.bits),
            (_, careful) => careful.as_ref().map_or_else(S::zero, |stage| stage.current[place].clone()),
        }
    }

    /// Goes on from other values.
    pub fn restart(&mut self, value: impl Fn(u32) -> S) {
        if let Some(stage) = &mut self.careful {
            stage.current.iter_mut().zip(&self.states).for_each(|(current, &state)| *current = value(state));
            self.is_quick = false;
        }
    }

    pub fn states(&self) -> &[u32] {
        &self.states
    }
}
