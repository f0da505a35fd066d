//! Quantiles of the hitting time: the first step at which the probability of a hit reaches a level.

use super::answer::Side;
use super::ladder::Report;
use super::settings::{Budget, Settings, Stop};
use super::sweeps::Sweeps;
use super::unbounded;
use crate::graph::Objective;
use crate::model::{Aim, Bound, Measure, Model, Query};
use crate::number::{Big, Rational, Scalar, Wide};

pub fn solve(
    model: &Model,
    query: &Query,
    level: &Rational,
    bound: Bound,
    reported: &[u32],
    settings: &Settings,
    budget: &Budget,
) -> Side {
    // An early quantile goes with a high probability.
    let query =
        Query { measure: Measure::Probability, controller: query.controller.map(Aim::opposite), ..query.clone() };
    let objective = Objective::new(model, &query, if bound == Bound::Lower { Bound::Upper } else { Bound::Lower });
    let mut race = Race {
        objective: &objective,
        level,
        settings,
        budget,
        steps: vec![None; reported.len()],
        waiting: Vec::new(),
        report: Report::default(),
    };
    let ended = race.enter(reported).and_then(|()| {
        let is_done = race.run::<Wide>(53)? || race.run::<Big>(256)?;
        if is_done { Ok(true) } else { race.run::<Rational>(64) }
    });
    let mut side = Side { report: race.report, stop: ended.err(), ..Side::default() };
    race.waiting.iter().for_each(|&(at, _)| race.steps[at] = Some(race.report.iterations + 1));
    for steps in race.steps {
        match steps {
            Some(steps) => side.push(&Rational::integer(steps as i64), 0.0, settings.exact),
            None => side.push_infinite(settings.exact),
        }
    }
    side.error = if side.stop.is_some() { f64::INFINITY } else { 0.0 };
    side
}

struct Race<'a> {
    objective: &'a Objective<'a>,
    level: &'a Rational,
    settings: &'a Settings,
    budget: &'a Budget<'a>,
    /// For each reported state, its quantile, if it has been found.
    steps: Vec<Option<u64>>,
    /// The reported states that will reach the level and have not yet, with their places in the report.
    waiting: Vec<(usize, u32)>,
    report: Report,
}

impl Race<'_> {
    fn limits(&self, states: &[u32], exact: bool) -> Result<Side, Stop> {
        let settings = Settings { exact, precision: 1e-7, trace: false, ..self.settings.clone() };
        let side = unbounded::solve(self.objective, states, &settings, self.budget, None);
        side.stop.map_or(Ok(side), Err)
    }

    /// Keeps the states whose probability ever reaches the level.
    fn enter(&mut self, reported: &[u32]) -> Result<(), Stop> {
        self.waiting = reported.iter().copied().enumerate().collect();
        let (limits, level) = (self.limits(reported, false)?, self.level.to_wide());
        let ratio = |at: usize| limits.values[at].over(&level).to_f64() - 1.0;
        let is_clear = |at: usize| limits.values[at] == Wide::ONE || ratio(at).abs() > 2.0 * limits.error + 1e-15;
        self.waiting.retain(|&(at, _)| !is_clear(at) || ratio(at) >= 0.0);
        let close: Vec<u32> = self.waiting.iter().filter(|&&(at, _)| !is_clear(at)).map(|&(_, state)| state).collect();
        if close.is_empty() {
            return Ok(());
        }
        let mut sweeps = Sweeps::<Rational>::new(self.objective, &close, 64);
        let states = sweeps.states().to_vec();
        let limits: Vec<Rational> = self.limits(&states, true)?.fractions.into_iter().flatten().collect();
        let place = |state: u32| states.partition_point(|&other| other < state);
        // A state attains its limit in finitely many steps if it keeps it when those that do not yet
        // are a hair short of theirs. The hair is finer than any gap between two choices.
        let size: usize =
            limits.iter().map(Rational::bit_length).max().unwrap_or(0) + self.objective.model.shapes.longest_number();
        let longest = states.iter().map(|&state| self.objective.model.neighbours(state).len()).max().unwrap_or(0);
        let short =
            &Rational::ONE - &Rational::from_wide(Wide::from_parts(1.0, -((size * (longest + 2) + 64) as i64)), 64);
        let mut attains: Vec<bool> = limits.iter().map(Rational::is_zero).collect();
        while close.iter().any(|&state| limits[place(state)] == *self.level && !attains[place(state)]) {
            sweeps.restart(|state| {
                if attains[place(state)] { limits[place(state)].clone() } else { &limits[place(state)] * &short }
            });
            sweeps.advance(self.budget)?;
            let now: Vec<bool> =
                states.iter().zip(&limits).map(|(&state, limit)| sweeps.value(state) == *limit).collect();
            if std::mem::replace(&mut attains, now) == attains {
                break;
            }
        }
        let reaches = |at: usize| limits[at] > *self.level || limits[at] == *self.level && attains[at];
        self.waiting.retain(|(_, state)| close.binary_search(state).is_err() || reaches(place(*state)));
        Ok(())
    }

    /// Sweeps until all have reached the level, or until rounding leaves it open whether one has.
    fn run<S: Scalar>(&mut self, bits: u32) -> Result<bool, Stop> {
        let states: Vec<u32> = self.waiting.iter().map(|&(_, state)| state).collect();
        let (mut sweeps, level, mut is_clear) =
            (Sweeps::<S>::new(self.objective, &states, bits), S::from_rational(self.level, bits), true);
        while is_clear && !self.waiting.is_empty() {
            let blur = level.times(
                &S::from_f64(2.0 * sweeps.error.min(1e9), bits).plus(&S::roundoff(bits).times(&S::from_f64(4.0, bits))),
            );
            let (below, above) = (level.minus(&blur), level.plus(&blur));
            self.report = Report { iterations: sweeps.steps, arithmetic: S::ARITHMETIC, stop: None };
            self.waiting.retain(|&(at, state)| {
                let value = sweeps.value(state);
                // Once a state is in doubt at some step, only a finer arithmetic can place it.
                is_clear &= value < below || value >= above;
                self.steps[at] = (value >= above).then_some(sweeps.steps);
                value < above
            });
            if is_clear && !self.waiting.is_empty() {
                if self.settings.max_iterations.is_some_and(|most| sweeps.steps >= most) {
                    return Err(Stop::Iterations);
                }
                sweeps.advance(self.budget)?;
            }
        }
        Ok(self.waiting.is_empty())
    }
}
