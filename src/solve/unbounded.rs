//! One bound of a query without a horizon: the graph's verdicts, then component after component.

use std::cell::RefCell;

use super::answer::Side;
use super::ladder::{Ladder, Report};
use super::order::Order;
use super::settings::{Budget, Method, Settings, Stop};
use super::single::Single;
use super::store::{FINE_BITS, Grade, Store};
use super::witness::Witness;
use crate::graph::{Components, Objective, Status};
use crate::number::{Arithmetic, Big, Rational, Wide};

/// Below this, the rounding of doubles between components soon adds up to too much.
const FINEST_FLOAT: f64 = 1e-13;

/// The values of the `reported` states; and if there is a `witness`, a chain that has them.
pub fn solve(
    objective: &Objective,
    reported: &[u32],
    settings: &Settings,
    budget: &Budget,
    mut witness: Option<&mut Witness>,
) -> Side {
    let (model, verdict) = (objective.model, objective.decide());
    if let Some(witness) = &mut witness {
        witness.record_verdict(objective, &verdict);
    }
    let statuses = verdict.statuses;
    drop(verdict.proofs);
    let closed = statuses.iter().map(|&status| status != Status::Open).collect();
    let mut components = Components::find(
        closed,
        reported.iter().copied(),
        |state| model.neighbours(state),
        |state| model.predecessors().of(state),
    );
    if settings.trace {
        components.merge();
    }
    let mut run = |grade| {
        Run { objective, settings, budget, store: Store::new(statuses.clone(), grade), witness: witness.as_deref_mut() }
            .solve(&mut components, reported)
    };
    let side = match (settings.exact, settings.precision >= FINEST_FLOAT) {
        (true, _) => run(Grade::Exact),
        (_, false) => run(Grade::Fine),
        _ => match run(Grade::Float) {
            side if side.error <= settings.precision || side.stop.is_some() => side,
            side => Some(run(Grade::Fine))
                .filter(|fine| fine.error <= side.error)
                .unwrap_or(Side { stop: Some(Stop::Budget), ..side }),
        },
    };
    if let Some(witness) = witness {
        witness.components = components;
    }
    side
}

struct Run<'a> {
    objective: &'a Objective<'a>,
    settings: &'a Settings,
    budget: &'a Budget<'a>,
    store: Store,
    witness: Option<&'a mut Witness>,
}

impl Run<'_> {
    fn solve(mut self, components: &mut Components, reported: &[u32]) -> Side {
        let (objective, settings, grade) = (self.objective, self.settings, self.store.grade());
        // Errors add up along a path. Larger components share most of the precision, single states the rest.
        let precision = if grade == Grade::Exact { 1e-6 } else { settings.precision - 2.0 * f64::EPSILON };
        let goals =
            [0.8 * precision / self.depth(components) as f64, 0.1 * precision / components.state_count() as f64];
        let single_goal = if grade == Grade::Fine { goals[1] } else { goals[1].max(precision * 1e-7) };
        let mut singles = (
            Single::<f64>::new(objective, 53),
            Single::<Wide>::new(objective, 53),
            Single::<Big>::new(objective, FINE_BITS),
            Single::<Rational>::new(objective, 64),
        );
        let (trace, mut traced, mut total) = (RefCell::default(), Vec::new(), Report::default());
        let is_plain = settings.method == Method::Auto && !settings.trace;
        for index in 0..components.len() {
            let component = components.get_mut(index);
            if index % 4096 == 4095 && settings.monitor.is_cancelled() {
                total.stop = Some(Stop::Cancelled);
                break;
            }
            if let &mut [state] = component
                && (is_plain || !settings.trace && !objective.model.neighbours(state).contains(&state))
            {
                let (store, witness) = (&mut self.store, &mut self.witness);
                let is_solved = match grade {
                    Grade::Float => {
                        singles.0.solve(state, store, precision * 0.01, witness.as_deref_mut())
                            || singles.1.solve(state, store, precision * 0.01, witness.as_deref_mut())
                    }
                    Grade::Fine => singles.2.solve(state, store, single_goal, witness.as_deref_mut()),
                    Grade::Exact => singles.3.solve(state, store, 0.0, witness.as_deref_mut()),
                };
                if is_solved {
                    continue;
                }
            }
            let order = Order::of(component, objective, &mut self.store);
            if settings.trace {
                traced.extend(
                    reported
                        .iter()
                        .filter(|&&state| self.store.statuses[state as usize] == Status::Open)
                        .map(|&state| self.store.places[state as usize]),
                );
            }
            let goal = if order.states.len() == 1 && is_plain { single_goal } else { goals[0] };
            let (store, witness, report) = (&mut self.store, self.witness.as_deref_mut(), Report::default());
            let ladder = Ladder {
                objective,
                settings,
                budget: self.budget,
                order: &order,
                store,
                witness,
                goal,
                trace: &trace,
                traced: &traced,
                report,
                fallback: None,
            };
            let report = ladder.solve();
            total = Report {
                iterations: total.iterations.max(report.iterations),
                arithmetic: total.arithmetic.max(report.arithmetic),
                stop: total.stop.or(report.stop),
            };
        }
        total.arithmetic =
            total.arithmetic.max([Arithmetic::Double, Arithmetic::Big, Arithmetic::Exact][grade as usize]);
        self.side(reported, total, trace.into_inner())
    }

    /// The most components on one path that go to the ladder by plan.
    fn depth(&mut self, components: &Components) -> u32 {
        let model = self.objective.model;
        let counts = |component: &[u32]| {
            component.len() > 1
                || self.settings.method != Method::Auto && model.neighbours(component[0]).contains(&component[0])
        };
        if components.iter().filter(|component| counts(component)).count() < 2 {
            return 1;
        }
        let depths = &mut self.store.places;
        let deepen = |component: &[u32]| {
            let below =
                component.iter().flat_map(|&state| model.neighbours(state)).map(|&next| depths[next as usize]).max();
            let depth = below.unwrap_or(0) + u32::from(counts(component));
            component.iter().for_each(|&state| depths[state as usize] = depth);
            depth
        };
        components.iter().map(deepen).max().unwrap_or(1)
    }

    fn side(&self, reported: &[u32], report: Report, iterates: Vec<Vec<Wide>>) -> Side {
        let (store, mut side) = (&self.store, Side { report, stop: report.stop, ..Side::default() });
        let status = |state: u32| store.statuses[state as usize];
        side.values.reserve_exact(reported.len());
        for &state in reported {
            let error = if status(state) == Status::Open { f64::INFINITY } else { store.error(state) };
            match status(state) {
                Status::Infinite => side.push_infinite(self.settings.exact),
                _ if self.settings.exact => side.push(&store.get::<Rational>(state, 64), error, true),
                _ => side.push(&store.get::<Wide>(state, 53), error, false),
            }
            if self.objective.query.is_probability() && status(state) != Status::One {
                side.keep_last_below_one();
            }
        }
        for iterate in iterates {
            let mut open = iterate.into_iter();
            side.trace.push(
                reported
                    .iter()
                    .zip(&side.values)
                    .map(
                        |(&state, &fixed)| {
                            if status(state) == Status::Solved { open.next().unwrap_or(fixed) } else { fixed }
                        },
                    )
                    .collect(),
            );
        }
        side
    }
}
