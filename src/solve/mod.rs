//! Values, proofs and witnesses.
//!
//! Every query is the equation `v(x) = best over actions, best over the row, of Σ p(y) (c + g v(y))`
//! with some states fixed by the graph. `unbounded` solves it component by component; `horizon`
//! and `quantile` apply its right side step by step.

mod anchor;
mod answer;
mod block;
mod classes;
mod evaluate;
mod exact;
mod guess;
mod horizon;
mod jumps;
mod kernel;
mod ladder;
mod linear;
mod operator;
mod order;
mod policy;
mod policy_iteration;
mod proof;
mod proper;
mod quantile;
mod settings;
mod single;
mod store;
mod sweeps;
mod unbounded;
mod value_iteration;
mod values;
mod visits;
mod witness;

use std::sync::Arc;
use std::time::Instant;

pub use answer::{Answer, Side};
pub use settings::{Method, Monitor, Settings, Stop};
pub(crate) use visits::visits;
pub(crate) use witness::Witness;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::graph::Objective;
use crate::memory;
use crate::model::{Bound, Measure, Model, Query};
use settings::Budget;

/// Below this many transitions, a second thread costs more than it saves.
const PARALLEL: usize = 2000;

/// Answers a query of this model: once, or once for each horizon of a curve.
///
/// The only errors are settings that do not fit and a lack of memory. An answer that falls short of
/// the precision says so in [`Answer::stop`].
pub fn solve(model: &Model, query: &Query, settings: &Settings) -> Result<Vec<Answer>, Diagnostics> {
    solve_with_witnesses(model, query, settings, [None, None])
}

pub(crate) fn solve_with_witnesses(
    model: &Model,
    query: &Query,
    settings: &Settings,
    witnesses: [Option<&mut Witness>; 2],
) -> Result<Vec<Answer>, Diagnostics> {
    let (started, reported) = (Instant::now(), reported(model, settings)?);
    let horizons = query.horizons.as_ref().map(|(horizons, _)| horizons);
    let listed =
        reported.len() as f64 * horizons.map_or(1.0, |horizons| (horizons.end() - horizons.start() + 1) as f64);
    let per_bound = 200.0 * model.state_count() as f64 + 32.0 * model.transition_count() as f64;
    memory::reserve(per_bound / 4.0 + 32.0 * listed).map_err(|shortage| {
        Diagnostic::general(
            Code::Limit,
            format!("`{}` is past the limit of this machine: it needs {shortage}", query.text),
        )
        .help("report fewer states or horizons")
    })?;

    let bound = |bound: Bound, witness: Option<&mut Witness>| {
        let (objective, budget) =
            (Objective::new(model, query, bound), Budget::new(settings, model.transition_count()));
        match (&query.measure, horizons) {
            (Measure::Quantile(level), _) => {
                vec![quantile::solve(model, query, level, bound, &reported, settings, &budget)]
            }
            (_, Some(horizons)) => horizon::solve(&objective, horizons, &reported, settings, &budget),
            (_, None) => vec![unbounded::solve(&objective, &reported, settings, &budget, witness)],
        }
    };
    let [lower_witness, upper_witness] = witnesses;
    let is_one_number = upper_witness.is_none()
        && model.is_precise()
        && Objective::new(model, query, Bound::Lower).cost.is_none_or(|cost| cost.is_precise())
        && (query.controller.is_some() || !model.has_actions());
    let (lower, upper) = if is_one_number {
        let sides = bound(Bound::Lower, lower_witness);
        (sides.clone(), sides)
    } else if model.transition_count() < PARALLEL || memory::reserve(2.0 * per_bound).is_err() {
        (bound(Bound::Lower, lower_witness), bound(Bound::Upper, upper_witness))
    } else {
        rayon::join(|| bound(Bound::Lower, lower_witness), || bound(Bound::Upper, upper_witness))
    };

    let method = match settings.method {
        _ if horizons.is_some() || matches!(query.measure, Measure::Quantile(_)) => "sweeps",
        Method::ValueIteration if !settings.exact => "value-iteration",
        _ => "policy-iteration",
    };
    let seconds = started.elapsed().as_secs_f64();
    let answer = |(index, (mut lower, mut upper)): (usize, (Side, Side))| {
        // Values that rounding has crossed are each as good an estimate of the other.
        let are_proven = lower.error.max(upper.error) < 1e-3;
        lower
            .values
            .iter_mut()
            .zip(&mut upper.values)
            .filter(|(low, high)| are_proven && low > high)
            .for_each(|(low, high)| std::mem::swap(low, high));
        let (horizon, error) = (horizons.map(|horizons| horizons.start() + index as u64), lower.error.max(upper.error));
        let stop = (error > if settings.exact { 0.0 } else { settings.precision })
            .then(|| lower.stop.or(upper.stop).unwrap_or(Stop::Budget));
        Answer {
            query: query.text_within(horizon.unwrap_or(0)),
            horizon,
            states: reported.clone(),
            lower,
            upper,
            error,
            stop,
            method,
            seconds,
        }
    };
    Ok(lower.into_iter().zip(upper).enumerate().map(answer).collect())
}

pub(crate) fn reported(model: &Model, settings: &Settings) -> Result<Arc<[u32]>, Box<Diagnostic>> {
    if !(Settings::FINEST..1.0).contains(&settings.precision) {
        return Err(Diagnostic::general(
            Code::Query,
            format!("the precision lies between 1e-15 and 1, and this is {}", settings.precision),
        ));
    }
    let Some(mut states) = settings.states.clone() else {
        return Ok(model.start.clone().unwrap_or_else(|| (0..model.state_count() as u32).collect()));
    };
    states.sort_unstable();
    states.dedup();
    match states.last().filter(|&&last| last as usize >= model.state_count()) {
        Some(last) => {
            Err(Diagnostic::general(Code::UnknownState, format!("there is no state number {last} to report")))
        }
        None => Ok(states.into()),
    }
}
