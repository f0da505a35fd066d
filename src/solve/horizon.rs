//! Queries with `within`: one sweep per step, ending early once the rest is proven not to matter.

use std::ops::RangeInclusive;

use super::answer::Side;
use super::ladder::Report;
use super::settings::{Budget, Settings, Stop};
use super::sweeps::Sweeps;
use super::unbounded;
use crate::graph::{Move, Objective, Status};
use crate::number::{Big, Rational, Scalar, Wide};

/// One bound for each of the horizons.
pub fn solve(
    objective: &Objective,
    horizons: &RangeInclusive<u64>,
    reported: &[u32],
    settings: &Settings,
    budget: &Budget,
) -> Vec<Side> {
    let sure =
        if objective.query.is_probability() { steps_to_certainty(objective, *horizons.end()) } else { Vec::new() };
    let curve = Curve { objective, horizons, reported, settings, budget, sure };
    let sides = if settings.exact { curve.run::<Rational>(64) } else { curve.run::<Wide>(53) };
    sides
        .or_else(|| (7..20).find_map(|size| curve.run::<Big>(1 << size)))
        .or_else(|| curve.run::<Rational>(64))
        .unwrap_or_default()
}

struct Curve<'a> {
    objective: &'a Objective<'a>,
    horizons: &'a RangeInclusive<u64>,
    reported: &'a [u32],
    settings: &'a Settings,
    budget: &'a Budget<'a>,
    /// For a probability, the steps within which each state surely hits.
    sure: Vec<u64>,
}

impl Curve<'_> {
    /// The results, unless this arithmetic rounds too much.
    fn run<S: Scalar>(&self, bits: u32) -> Option<Vec<Side>> {
        let (mut sweeps, mut sides) = (Sweeps::<S>::new(self.objective, self.reported, bits), Vec::new());
        let (last, goal) = (*self.horizons.end(), self.settings.precision - 2.0 * f64::EPSILON);
        // The values without a horizon. All later values lie between the present ones and these.
        let mut limit: Option<Side> = None;
        let (gap, stop) = loop {
            if self.horizons.contains(&sweeps.steps) {
                sides.push(self.side(&sweeps, sweeps.steps, sweeps.error, None));
            }
            if sweeps.steps == last || sweeps.has_ended() {
                break (sweeps.error, None);
            }
            let is_long = last / 4 > sweeps.steps && last > 10_000 && !self.settings.exact;
            if is_long && limit.is_none() && sweeps.steps >= 1024 {
                let settings = Settings {
                    precision: self.settings.precision / 8.0,
                    trace: false,
                    max_iterations: None,
                    ..self.settings.clone()
                };
                limit = Some(unbounded::solve(self.objective, self.reported, &settings, self.budget, None));
            }
            let gap = || limit.as_ref().map_or(f64::INFINITY, |limit| self.gap(&sweeps, limit));
            if sweeps.steps.is_multiple_of(64) && limit.is_some() {
                let is_endless = limit.iter().flat_map(|limit| &limit.values).any(|value| value.is_infinite());
                if gap() <= goal {
                    break (gap(), None);
                } else if is_endless && (last - sweeps.steps) as f64 * sweeps.cost() > self.budget.left() {
                    break (f64::INFINITY, Some(Stop::Budget));
                }
            }
            let capped = self.settings.max_iterations.is_some_and(|most| sweeps.steps >= most);
            if let Err(stop) = if capped { Err(Stop::Iterations) } else { sweeps.advance(self.budget) } {
                break (limit.as_ref().map_or(f64::INFINITY, |limit| self.gap(&sweeps, limit)), Some(stop));
            }
            (sweeps.error <= goal).then_some(())?;
        };
        let later = (sweeps.steps + 1).max(*self.horizons.start())..=last;
        sides.extend(later.map(|horizon| self.side(&sweeps, horizon, gap, stop)));
        Some(sides)
    }

    /// The relative error of the present values as values for any later horizon.
    fn gap<S: Scalar>(&self, sweeps: &Sweeps<S>, limit: &Side) -> f64 {
        let gap = |(&state, &limit): (&u32, &Wide)| match sweeps.value(state).to_wide() {
            now if now == limit => 0.0,
            now if now.is_above_zero() => limit.minus(&now).magnitude().over(&now).to_f64(),
            _ => f64::INFINITY,
        };
        let widest = self.reported.iter().zip(&limit.values).map(gap).fold(0.0, f64::max);
        if limit.error < 0.01 {
            1.05 * (widest + limit.error + sweeps.error + f64::EPSILON) * (1.0 + widest)
        } else {
            f64::INFINITY
        }
    }

    fn side<S: Scalar>(&self, sweeps: &Sweeps<S>, horizon: u64, error: f64, stop: Option<Stop>) -> Side {
        let mut side = Side {
            report: Report { iterations: sweeps.steps, arithmetic: S::ARITHMETIC, stop },
            stop,
            ..Side::default()
        };
        for &state in self.reported {
            match self.sure.get(state as usize) {
                Some(&steps) if steps <= horizon => side.push(&Rational::ONE, 0.0, self.settings.exact),
                sure => {
                    side.push(&sweeps.value(state), error, self.settings.exact);
                    sure.into_iter().for_each(|_| side.keep_last_below_one());
                }
            }
        }
        side
    }
}

/// For each state, the fewest steps within which the maximisers can force a hit, if that is at most `most`.
fn steps_to_certainty(objective: &Objective, most: u64) -> Vec<u64> {
    let (model, game, stops) = (objective.model, objective.game(), objective.stops());
    let mut steps: Vec<u64> = stops.iter().map(|&status| if status == Status::One { 0 } else { u64::MAX }).collect();
    let mut layer: Vec<u32> = objective.query.target.iter().flat_map(|target| target.iter().copied()).collect();
    for step in (1..=most).take(model.state_count()) {
        layer = layer.iter().flat_map(|&state| model.predecessors().of(state)).copied().collect();
        layer.sort_unstable();
        layer.dedup();
        let is_open = |state: u32| stops[state as usize] == Status::Open && steps[state as usize] == u64::MAX;
        layer.retain(|&state| {
            is_open(state)
                && game.step(state, |_, _, next| if steps[next as usize] < step { Move::Wanted } else { Move::Banned })
        });
        layer.iter().for_each(|&state| steps[state as usize] = step);
    }
    steps
}
