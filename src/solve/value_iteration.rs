//! Value iteration: the iterated lower or upper expectation, `h ← 1 + T h` from `h = 1`.

use super::block::Block;
use super::evaluate::Mode;

use super::policy::Unit;
use super::policy_iteration::{Means, Search};
use super::proof::Enclosure;
use super::settings::{Setback, Stop};
use super::values::Values;
use crate::model::{Aim, Measure};
use crate::number::Scalar;

pub struct Outcome<S> {
    pub values: Values<S>,
    pub error: f64,
    pub sweeps: u64,
    pub stop: Option<Stop>,
}

/// Sweeps until `goal` is proven, the sweeps change nothing, or a limit is met.
pub fn iterate<S: Scalar>(block: &Block<S>, guess: Values<S>, goal: f64, means: Means) -> Result<Outcome<S>, Setback> {
    let (count, mut scratch) = (block.len(), block.scratch());
    let mut values = start(block, guess, means)?;
    let (mut next, mut enclosure) = (values.clone(), None);
    // The relative change at which a proof is tried.
    let mut calm = goal;
    for sweeps in 0.. {
        (means.watch)(&|state| values.main[state].to_wide());
        block.sweep(&values.main, &mut next.main, &mut scratch);
        let change = |(old, new): (&S, &S)| {
            if new.is_above_zero() { new.minus(old).magnitude().over(new).approx() } else { 1.0 }
        };
        let change = values.main[..count].iter().zip(&next.main).map(change).fold(0.0, f64::max);
        let limit = means.settings.max_iterations.is_some_and(|most| sweeps >= most).then_some(Stop::Iterations);
        let stop = limit.or(means.budget.spend(block.pass_cost() + 16.0).err());
        let is_still = change <= 4.0 * S::roundoff(block.bits).approx();
        if change <= calm || is_still || stop.is_some() {
            let error = error(block, &values, &mut enclosure, means)
                .or_else(|setback| stop.map(|_| f64::INFINITY).ok_or(setback))?;
            if error <= goal || is_still || stop.is_some() {
                return Ok(Outcome { values, error, sweeps, stop: stop.filter(|_| error > goal) });
            }
            calm = change * (goal / error).clamp(0.01, 0.95);
        }
        if !next.main[..count].iter().all(S::in_range)
            || sweeps > count as u64 && !next.main[..count].iter().all(S::is_above_zero)
        {
            return Err(Setback::Range);
        }
        std::mem::swap(&mut values, &mut next);
    }
    Err(Stop::Iterations.into())
}

/// From below; but a minimiser who must arrive and can loop for free has smaller fixed points, so
/// then from the value of a strategy that arrives.
fn start<S: Scalar>(block: &Block<S>, guess: Values<S>, means: Means) -> Result<Values<S>, Setback> {
    let objective = block.objective;
    if objective.leader == Aim::Min && block.traits.has_free_rows && block.traits.may_stall {
        let mut search = Search::new(block, guess, Mode::Plain, Means { watch: &|_| (), ..means });
        search.classes = None;
        if search.policy.make_proper(block, None, true) {
            let fixed = block.with_fixed(Aim::Min, &search.policy);
            let mut answer = Search::new(&fixed, search.values, Mode::Plain, search.means);
            (answer.unit, answer.threshold) = (Unit::Value, answer.least_bonus());
            return answer.converge().map(|()| answer.values);
        }
        return Err(Setback::Stiff);
    }
    let first = if objective.query.measure == Measure::Time && !objective.model.continuous { 1.0 } else { 0.0 };
    Ok(Values::new(block, (0..block.len()).map(|_| S::from_f64(first, block.bits))))
}

fn error<S: Scalar>(
    block: &Block<S>,
    values: &Values<S>,
    enclosure: &mut Option<Enclosure<S>>,
    means: Means,
) -> Result<f64, Setback> {
    if !block.traits.has_free_rows {
        return Ok(block.residual_error(values));
    }
    if enclosure.is_none() && values.main[..block.len()].iter().all(S::is_above_zero) {
        let mut search = Search::new(block, values.clone(), Mode::Plain, Means { watch: &|_| (), ..means });
        (search.unit, search.threshold) = (Unit::Value, search.least_bonus());
        search.converge()?;
        *enclosure = Some(search.enclose(&search.values.clone(), &search.least_bonus())?);
    }
    Ok(enclosure.as_ref().map_or(f64::INFINITY, |enclosure| enclosure.error(&values.main)))
}
